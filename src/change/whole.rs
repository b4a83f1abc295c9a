//! A whole change: its files, with the lines that moved between them.

use std::collections::BTreeMap;

use super::comparison::{Comparison, Destination};
use super::diff::{Diff, Submodule};
use super::file::FileChange;
use super::moves;
use super::unshown::{self, Unshown};

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub files: Vec<FileChange>,
    pub unshown: Vec<Unshown>,
    by_old_path: BTreeMap<String, usize>,
}

/// Where a line of an old text is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trail<'a> {
    /// `parts` are the other lines that it was split over.
    Kept {
        path: &'a str,
        line: u32,
        parts: &'a [u32],
    },
    /// It is still there, but is new code or no code, so it can't be lost.
    Replaced {
        path: &'a str,
        line: u32,
    },
    Deleted,
}

impl From<Diff> for Change {
    fn from(Diff { mut files, submodules, mut unshown }: Diff) -> Change {
        moves::detect(&mut files);
        for Submodule { path, .. } in submodules {
            unshown.push(Unshown { path, cause: unshown::SUBMODULE.to_owned() });
        }
        unshown.sort();
        unshown.dedup();
        Change { files, unshown, by_old_path: BTreeMap::new() }.relative_to("")
    }
}

impl Change {
    /// The error names the line of the diff.
    pub fn parse(diff: &[u8]) -> Result<Change, String> {
        Diff::parse(diff).map(Change::from)
    }

    /// With paths relative to `directory`, which is empty or ends in `/`. Others become `None`.
    pub fn relative_to(mut self, directory: &str) -> Change {
        for path in self.files.iter_mut().flat_map(|file| [&mut file.old_path, &mut file.path]) {
            *path =
                path.as_deref().and_then(|path| path.strip_prefix(directory)).map(str::to_owned);
        }
        let old_paths = self
            .files
            .iter()
            .enumerate()
            .filter_map(|(at, file)| Some((file.old_path.clone()?, at)));
        let unshown = self.unshown.into_iter().filter_map(|part| part.relative_to(directory));
        Change { by_old_path: old_paths.collect(), files: self.files, unshown: unshown.collect() }
    }

    pub fn moved_lines(&self) -> u64 {
        self.files.iter().filter(|file| file.path.is_some()).map(|file| file.moved_in).sum()
    }

    pub fn refactored_lines(&self) -> u64 {
        self.files.iter().filter(|file| file.path.is_some()).map(FileChange::refactored).sum()
    }

    pub fn of_old_path(&self, path: &str) -> Option<&FileChange> {
        self.by_old_path.get(path).map(|&at| &self.files[at])
    }

    pub fn of_path(&self, path: &str) -> Option<&FileChange> {
        self.files.iter().find(|file| file.path.as_deref() == Some(path))
    }

    /// Where a line of `file`'s old text is now.
    pub fn follow<'a>(&'a self, file: &'a FileChange, old_line: u32) -> Trail<'a> {
        let trail = match &file.comparison {
            Some(comparison) => self.by_tokens(file, comparison, old_line),
            None => self.by_lines(file, old_line).map(|(path, line)| Trail::Kept {
                path,
                line,
                parts: &[],
            }),
        };
        let replaced = || {
            Some(Trail::Replaced { path: file.path.as_deref()?, line: file.replacement(old_line)? })
        };
        trail.or_else(replaced).unwrap_or(Trail::Deleted)
    }

    fn by_tokens<'a>(
        &'a self,
        file: &'a FileChange,
        comparison: &'a Comparison,
        old_line: u32,
    ) -> Option<Trail<'a>> {
        let Some(Destination { file: target, line, parts }) = comparison.destination(old_line)
        else {
            let (path, line) = self.by_lines(file, old_line)?;
            return Some(Trail::Replaced { path, line });
        };
        let (target, line) = (&self.files[*target], *line);
        let path = target.path.as_deref()?;
        Some(if target.touches((line, line)) {
            Trail::Replaced { path, line }
        } else {
            Trail::Kept { path, line, parts }
        })
    }

    fn by_lines<'a>(&'a self, file: &'a FileChange, line: u32) -> Option<(&'a str, u32)> {
        let moved = file.moves[..file.moves.partition_point(|block| block.from <= line)].last();
        if let Some(block) = moved.filter(|block| line - block.from < block.length) {
            return Some((
                self.files[block.file].path.as_deref()?,
                block.to.checked_add(line - block.from)?,
            ));
        }
        let before = file.edits[..file.edits.partition_point(|edit| edit.old_start <= line)].last();
        let line = before.map_or(Some(line), |edit| {
            line.checked_sub(edit.old_end())?.checked_add(edit.new_end())
        })?;
        Some((file.path.as_deref().filter(|_| !file.is_binary)?, line))
    }
}

impl<'a> Trail<'a> {
    pub fn kept(self) -> Option<(&'a str, u32)> {
        if let Trail::Kept { path, line, .. } = self { Some((path, line)) } else { None }
    }
}
