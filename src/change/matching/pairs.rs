//! Which old unit each new one is, as far as that is known.

use super::keys::Version;
use super::names::outermost_function;
use crate::source::Class;

/// How many units show which body it is.
const MOST_OF_A_BODY: usize = 64;

/// A file's index, and a unit's in it.
pub type UnitId = (usize, usize);

pub struct Pairs<'a> {
    pub old: &'a [Version<'a>],
    pub new: &'a [Version<'a>],
    origins: Vec<Vec<Option<Origin>>>,
    successors: Vec<Vec<Option<(u32, u32)>>>,
    /// Runs of old and new units that lie between the same paired ones, and so may be edits.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy)]
struct Origin {
    file: u32,
    unit: u32,
    has_moved: bool,
}

pub struct Gap {
    pub old: (usize, Vec<usize>),
    pub new: (usize, Vec<usize>),
}

impl<'a> Pairs<'a> {
    pub fn new(old: &'a [Version<'a>], new: &'a [Version<'a>]) -> Self {
        let origins = new.iter().map(|version| vec![None; version.keys.len()]).collect();
        let successors = old.iter().map(|version| vec![None; version.keys.len()]).collect();
        Pairs { old, new, origins, successors, gaps: Vec::new() }
    }

    /// `has_moved` says that it is where it is by a move, so that its surroundings may differ.
    pub fn link(&mut self, old: UnitId, new: UnitId, has_moved: bool) {
        self.origins[new.0][new.1] =
            Some(Origin { file: old.0 as u32, unit: old.1 as u32, has_moved });
        self.successors[old.0][old.1] = Some((new.0 as u32, new.1 as u32));
    }

    pub fn origin(&self, new: UnitId) -> Option<UnitId> {
        self.origins[new.0][new.1].map(|origin| (origin.file as usize, origin.unit as usize))
    }

    pub fn successor(&self, old: UnitId) -> Option<UnitId> {
        self.successors[old.0][old.1].map(|(file, unit)| (file as usize, unit as usize))
    }

    pub fn unpaired_old(&self, file: usize) -> Vec<usize> {
        (0..self.successors[file].len())
            .filter(|&unit| self.successors[file][unit].is_none())
            .collect()
    }

    pub fn unpaired_new(&self, file: usize) -> Vec<usize> {
        (0..self.origins[file].len()).filter(|&unit| self.origins[file][unit].is_none()).collect()
    }

    /// Whether most of the old code that a condition guards was not under it before, as when two
    /// conditions change places.
    pub fn has_changed_bodies(&self, new: UnitId) -> bool {
        let Some((file, unit)) = self.origin(new) else { return false };
        let (code, old_body) = (self.new[new.0].code, self.old[file].code.subtree(unit));
        let is_bare_keyword = code.tokens_of(new.1).len() < 2;
        if code.units[new.1].class != Class::Statement || is_bare_keyword {
            return false;
        }
        let body = code.subtree(new.1).skip(1).take(MOST_OF_A_BODY);
        let origins = body.filter_map(|at| self.origin((new.0, at)));
        let vote = |(from, at): UnitId| if from == file && old_body.contains(&at) { 1 } else { -1 };
        origins.map(vote).sum::<i32>() < 0
    }

    /// Whether braces or indentation have put it into another of the blocks that were there before.
    pub fn has_changed_blocks(&self, new: UnitId) -> bool {
        let Some(Origin { file, unit, has_moved: false }) = self.origins[new.0][new.1] else {
            return false;
        };
        let (old_code, new_code) = (self.old[file as usize].code, self.new[new.0].code);
        let now = new_code.ancestors(new.1).find(|&parent| self.origin((new.0, parent)).is_some());
        let before = old_code
            .ancestors(unit as usize)
            .find_map(|parent| self.successor((file as usize, parent)));
        let is_in_old_block = now == new_code.parent(new.1);
        before != now.map(|parent| (new.0, parent))
            || is_in_old_block && self.lost_its_guard((file as usize, unit as usize))
    }

    /// Whether the `if`, the `try` or the `#ifdef` around it in a function is deleted.
    fn lost_its_guard(&self, (file, unit): UnitId) -> bool {
        let code = self.old[file].code;
        code.parent(unit).is_some_and(|guard| {
            self.successor((file, guard)).is_none()
                && !code.tokens_of(guard).is_empty()
                && outermost_function(code, guard).is_some()
        })
    }
}
