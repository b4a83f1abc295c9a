//! What a change does to one file.

use super::comparison::Comparison;

/// The lines from `.0` to `.1`, inclusive.
pub type Range = (u32, u32);

/// `line` comes after all of `ranges`.
pub fn push_line(ranges: &mut Vec<Range>, line: u32) {
    match ranges.last_mut() {
        Some(range) if range.1 + 1 == line => range.1 = line,
        _ => ranges.push((line, line)),
    }
}

/// One run of removed and added lines, without context.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    /// The first removed line, or the old line before which the added ones go.
    pub old_start: u32,
    pub new_start: u32,
    pub removed: Vec<Box<[u8]>>,
    pub added: Vec<Box<[u8]>>,
}

impl Edit {
    /// Where lines are deleted above an edited one, it is the last of both sides that belong together.
    fn is_alike_at_its_end(&self) -> bool {
        let likeness = |old: Option<&Box<[u8]>>, new: Option<&Box<[u8]>>| {
            let (Some(old), Some(new)) = (old, new) else { return 0 };
            let start = old.iter().zip(new.iter()).take_while(|(a, b)| a == b).count();
            let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
            (start + end) * 100 / old.len().max(1)
        };
        likeness(self.removed.last(), self.added.last())
            > likeness(self.removed.first(), self.added.first())
    }

    pub fn old_end(&self) -> u32 {
        self.old_start.saturating_add(self.removed.len() as u32)
    }

    pub fn new_end(&self) -> u32 {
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
    /// In order. Without a comparison, the added lines that were not merely moved.
    pub new_code: Vec<Range>,
    /// Absent where the source could not be had.
    pub comparison: Option<Comparison>,
    pub(super) edits: Vec<Edit>,
    /// Blocks that left this file's old text, by old line.
    pub(super) moves: Vec<Move>,
    /// How many of its added lines were moved here.
    pub(super) moved_in: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub from: u32,
    pub length: u32,
    /// The index of the file that it went to.
    pub file: usize,
    pub to: u32,
}

impl FileChange {
    pub fn is_edited(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The lines that the diff shows as added.
    pub fn added_lines(&self) -> impl Iterator<Item = u32> {
        self.edits.iter().flat_map(|edit| edit.new_start..edit.new_end())
    }

    /// Lets the tokens, and not the diff's lines, say what is new.
    pub fn refine(&mut self, comparison: Comparison) {
        let moved: Vec<u32> =
            self.added_lines().filter(|&line| !self.touches((line, line))).collect();
        self.new_code.clear();
        for &(line, _) in comparison.lines.iter().filter(|(_, fate)| fate.is_new()) {
            push_line(&mut self.new_code, line);
        }
        let blocks = moved.chunk_by(|a, b| a + 1 == *b);
        let kept = blocks.filter(|block| !self.touches((block[0], block[block.len() - 1])));
        self.moved_in = kept.map(|block| block.len() as u64).sum();
        self.comparison = Some(comparison);
    }

    /// How many added lines are not new. The comments and braces of new code go with that.
    pub(super) fn refactored(&self) -> u64 {
        let Some(comparison) = &self.comparison else { return self.moved_in };
        let mut count = 0;
        for edit in self.edits.iter().filter(|edit| !edit.added.is_empty()) {
            let lines = edit.new_start..edit.new_end();
            count += if self.touches((lines.start, lines.end - 1)) {
                lines
                    .filter_map(|line| comparison.fate(line))
                    .filter(|fate| fate.is_old_code())
                    .count()
            } else {
                lines.len()
            };
        }
        self.moved_in.max(count as u64)
    }

    /// The new line that takes the place of an edited one, where there is one.
    pub(super) fn replacement(&self, line: u32) -> Option<u32> {
        let edit =
            self.edits[..self.edits.partition_point(|edit| edit.old_start <= line)].last()?;
        if line >= edit.old_end() || edit.added.is_empty() {
            return None;
        }
        let new = if edit.is_alike_at_its_end() {
            edit.new_end().checked_sub(edit.old_end() - line)?
        } else {
            edit.new_start.checked_add(line - edit.old_start)?
        };
        if !(edit.new_start..edit.new_end()).contains(&new) || !self.touches((new, new)) {
            return None;
        }
        Some(new)
    }

    /// The new lines of the edit that removed an old one. Without any, it ends before it starts.
    pub fn gap_left_by(&self, old_line: u32) -> Option<Range> {
        let edit =
            self.edits[..self.edits.partition_point(|edit| edit.old_start <= old_line)].last()?;
        (old_line < edit.old_end()).then(|| (edit.new_start, edit.new_end().saturating_sub(1)))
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
        let new: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
        let (mut lines, mut done) = (Vec::new(), 0);
        for edit in &self.edits {
            let range = (edit.new_start as usize).checked_sub(1)?..edit.new_end() as usize - 1;
            let current = new.get(range.clone())?.iter().map(|line| line.trim_ascii_end());
            if !current.eq(edit.added.iter().map(|line| line.trim_ascii_end())) {
                return None;
            }
            lines.extend(new.get(done..range.start)?);
            lines.extend(edit.removed.iter().map(|line| &**line));
            done = range.end;
        }
        lines.extend(&new[done..]);
        Some(lines.join(&b'\n'))
    }

    pub fn touches(&self, (first, last): Range) -> bool {
        let next = self.new_code.get(self.new_code.partition_point(|range| range.1 < first));
        next.is_some_and(|range| range.0 <= last)
    }
}
