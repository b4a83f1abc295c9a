//! A diff as data: which lines are new, and where the old ones went.

mod diff;
mod moves;
mod parse;
mod unshown;

use std::collections::BTreeMap;

pub use self::diff::{Diff, Submodule};
use self::moves::Move;

/// The lines from `.0` to `.1`, inclusive.
pub type Range = (u32, u32);

/// One run of removed and added lines, without context.
#[derive(Clone, Debug, Default, PartialEq)]
struct Edit {
    /// The first removed line, or the old line before which the added ones go.
    old_start: u32,
    new_start: u32,
    removed: Vec<Box<[u8]>>,
    added: Vec<Box<[u8]>>,
}

impl Edit {
    fn old_end(&self) -> u32 {
        self.old_start.saturating_add(self.removed.len() as u32)
    }

    fn new_end(&self) -> u32 {
        self.new_start.saturating_add(self.added.len() as u32)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileChange {
    /// `None` if the file is new, or was outside the root.
    pub old_path: Option<String>,
    /// `None` if the file is deleted, or is now outside the root.
    pub path: Option<String>,
    /// The diff says that it changed, but not how.
    pub is_binary: bool,
    /// Added lines that were not merely moved, in order.
    pub new_code: Vec<Range>,
    edits: Vec<Edit>,
    /// Blocks that left this file's old text, by old line.
    moves: Vec<Move>,
    /// How many of its added lines were moved here.
    moved_in: u64,
}

/// A file or directory that changed, although the diff doesn't show how.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unshown {
    /// Empty if it holds the root, and so everything.
    pub path: String,
    /// A clause that says why, and what to do.
    pub cause: String,
}

impl Unshown {
    fn relative_to(self, directory: &str) -> Option<Unshown> {
        let holds_directory =
            self.path.is_empty() || directory.starts_with(&format!("{}/", self.path));
        let path = if holds_directory { "" } else { self.path.strip_prefix(directory)? };
        Some(Unshown { path: path.to_owned(), cause: self.cause })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub files: Vec<FileChange>,
    pub unshown: Vec<Unshown>,
    by_old_path: BTreeMap<String, usize>,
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

    pub fn of_old_path(&self, path: &str) -> Option<&FileChange> {
        self.by_old_path.get(path).map(|&at| &self.files[at])
    }

    pub fn of_path(&self, path: &str) -> Option<&FileChange> {
        self.files.iter().find(|file| file.path.as_deref() == Some(path))
    }

    /// Where a line of `file`'s old text is now; `None` if it was edited or deleted.
    pub fn follow<'a>(&'a self, file: &'a FileChange, line: u32) -> Option<(&'a str, u32)> {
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

impl FileChange {
    /// The new line that takes the place of an edited one, where there is one.
    pub fn replacement(&self, line: u32) -> Option<(&str, u32)> {
        let edit =
            self.edits[..self.edits.partition_point(|edit| edit.old_start <= line)].last()?;
        let new = edit.new_start.checked_add(line - edit.old_start).filter(|&new| {
            line < edit.old_end() && self.touches((new, new)) && new < edit.new_end()
        })?;
        Some((self.path.as_deref()?, new))
    }

    /// The old number of a line that the change left alone.
    pub fn old_line(&self, line: u32) -> Option<u32> {
        let before = self.edits[..self.edits.partition_point(|edit| edit.new_start <= line)].last();
        before.map_or(Some(line), |edit| {
            line.checked_sub(edit.new_end())?.checked_add(edit.old_end())
        })
    }

    /// The file's old text, from its new one; `None` if that is not the text that the diff made.
    pub fn undo(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
        for edit in self.edits.iter().rev() {
            let range = (edit.new_start as usize).checked_sub(1)?..edit.new_end() as usize - 1;
            let current = lines.get(range.clone())?.iter().map(|line| line.trim_ascii_end());
            current.eq(edit.added.iter().map(|line| line.trim_ascii_end())).then_some(())?;
            lines.splice(range, edit.removed.iter().map(|line| &**line));
        }
        Some(lines.join(&b'\n'))
    }

    pub fn touches(&self, (first, last): Range) -> bool {
        let next = self.new_code.get(self.new_code.partition_point(|range| range.1 < first));
        next.is_some_and(|range| range.0 <= last)
    }
}

#[cfg(test)]
mod tests;
