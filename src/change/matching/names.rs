//! Where each name is used and declared in one version of a file.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::source::{Class, Code, Role};

/// By a name's hash, the units that have it, in order. Members' names are not among them.
type Places = HashMap<u32, Vec<usize>>;

pub struct Names {
    used: Places,
    /// Within a function, and not as the outermost one's own name.
    declared_locally: Places,
    /// Those that are not some function's own.
    shared: HashSet<u32>,
}

impl Names {
    pub fn of(code: &Code) -> Names {
        let (mut used, mut declared_locally) = (Places::default(), Places::default());
        for unit in 0..code.units.len() {
            let function = outermost_function(code, unit);
            for token in code.tokens_of(unit).iter().filter(|token| token.role == Role::Name) {
                used.entry(token.hash).or_default().push(unit);
                if token.declares
                    && function.is_some_and(|at| code.units[at].name != Some(token.hash))
                {
                    declared_locally.entry(token.hash).or_default().push(unit);
                }
            }
        }
        let mut names = Names { used, declared_locally, shared: HashSet::default() };
        for unit in 0..code.units.len() {
            for token in code.tokens_of(unit) {
                if token.role == Role::Member
                    || token.role == Role::Name && !names.is_local(code, unit, token.hash)
                {
                    names.shared.insert(token.hash);
                }
            }
        }
        names
    }

    pub fn is_used_in(&self, units: &Range<usize>, name: u32) -> bool {
        has_place_in(&self.used, units, name)
    }

    /// Whether the function around the unit declares it anywhere.
    pub fn is_local(&self, code: &Code, unit: usize, name: u32) -> bool {
        outermost_function(code, unit).is_some_and(|function| {
            has_place_in(&self.declared_locally, &code.subtree(function), name)
        })
    }

    pub fn is_shared(&self, name: u32) -> bool {
        self.shared.contains(&name)
    }
}

fn has_place_in(places: &Places, units: &Range<usize>, name: u32) -> bool {
    let Some(places) = places.get(&name) else { return false };
    places
        .get(places.partition_point(|&unit| unit < units.start))
        .is_some_and(|unit| units.contains(unit))
}

/// It may be the unit itself.
pub fn outermost_function(code: &Code, unit: usize) -> Option<usize> {
    std::iter::once(unit)
        .chain(code.ancestors(unit))
        .filter(|&at| code.units[at].class == Class::Function)
        .last()
}
