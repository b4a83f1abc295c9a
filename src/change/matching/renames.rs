//! Names that were changed at their declaration and all their uses, to a name that was not in use.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::pairs::{Pairs, UnitId};
use super::tokens::EditedUnits;
use crate::source::{Class, Code, Role, Token};

/// The old name's hash and the new one's.
type Rename = (u32, u32);

pub struct Renames<'a> {
    pairs: &'a Pairs<'a>,
    /// With the new units in which each holds.
    local: HashMap<(usize, Rename), Vec<Range<usize>>>,
    /// Of what is declared outside every function.
    global: HashSet<Rename>,
    old_names: Vec<OnceLock<HashSet<u32>>>,
    new_names: Vec<OnceLock<HashSet<u32>>>,
}

impl<'a> Renames<'a> {
    pub fn find(pairs: &'a Pairs<'a>, edited: &[EditedUnits]) -> Self {
        let lazy = || vec![OnceLock::new(); edited.len()];
        let mut renames = Renames {
            pairs,
            local: HashMap::default(),
            global: HashSet::default(),
            old_names: lazy(),
            new_names: lazy(),
        };
        for (file, units) in edited.iter().enumerate() {
            for (&unit, edit) in units {
                let Some(before) = pairs.origin((file, unit)) else { continue };
                let old = pairs.old[before.0].code.tokens_of(before.1);
                for (new, origin) in pairs.new[file].code.tokens_of(unit).iter().zip(&edit.origins)
                {
                    if let Some(old) = origin.map(|at| &old[at])
                        && old.hash != new.hash
                        && old.declares
                        && new.declares
                    {
                        renames.consider((before, old), ((file, unit), new));
                    }
                }
            }
        }
        renames
    }

    fn consider(&mut self, (before, old): (UnitId, &Token), (after, new): (UnitId, &Token)) {
        let (old_code, new_code) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        let rename = (old.hash, new.hash);
        match (scope(old_code, before.1, old), scope(new_code, after.1, new)) {
            (Some(old_scope), Some(new_scope)) => {
                let is_complete = !uses(old_code, old_scope, new.hash)
                    && !uses(new_code, new_scope.clone(), old.hash);
                if is_complete {
                    self.local.entry((after.0, rename)).or_default().push(new_scope);
                }
            }
            (None, None) if self.is_complete(rename, before.0, after.0) => {
                _ = self.global.insert(rename)
            }
            _ => {}
        }
    }

    /// Whether the old file lacks the new name, and the new file the old one.
    fn is_complete(&self, (old, new): Rename, old_file: usize, new_file: usize) -> bool {
        !self.old_names[old_file]
            .get_or_init(|| shared_names(self.pairs.old[old_file].code))
            .contains(&new)
            && !self.new_names[new_file]
                .get_or_init(|| shared_names(self.pairs.new[new_file].code))
                .contains(&old)
    }

    /// Whether `new` is `old` under its new name.
    pub fn explain(&self, (before, old): (UnitId, &Token), (after, new): (UnitId, &Token)) -> bool {
        let rename = (old.hash, new.hash);
        let is_in_scope =
            |scopes: &Vec<Range<usize>>| scopes.iter().any(|scope| scope.contains(&after.1));
        if new.role == Role::Name && self.local.get(&(after.0, rename)).is_some_and(is_in_scope) {
            return true;
        }
        // A local of either name would capture the use.
        let (old_code, new_code) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        let is_captured = || {
            new.role == Role::Name
                && (is_local(old_code, before.1, old.hash) || is_local(new_code, after.1, new.hash))
        };
        self.global.contains(&rename)
            && self.is_complete(rename, before.0, after.0)
            && !is_captured()
    }
}

/// The units in which a declaration is seen; `None` if it is outside every function, or a member.
fn scope(code: &Code, unit: usize, name: &Token) -> Option<Range<usize>> {
    let own = &code.units[unit];
    let is_function = |at: &usize| code.units[*at].class == Class::Function;
    if name.role == Role::Member {
        return None;
    }
    if own.class == Class::Function && own.name != Some(name.hash) {
        return Some(code.subtree(unit));
    }
    let function = code.ancestors(unit).find(is_function)?;
    // A loop's variable is seen in its body, and anything else in the rest of its block.
    let is_loop = own.class != Class::Function
        && code.subtree(unit).len() > 1
        && code.tokens_of(unit).iter().take(1).any(Token::is_for);
    Some(code.subtree(if own.hoists {
        function
    } else if is_loop {
        unit
    } else {
        code.parent(unit)?
    }))
}

fn uses(code: &Code, units: Range<usize>, name: u32) -> bool {
    units
        .flat_map(|unit| code.tokens_of(unit))
        .any(|token| token.role == Role::Name && token.hash == name)
}

fn outermost_function(code: &Code, unit: usize) -> Option<usize> {
    std::iter::once(unit)
        .chain(code.ancestors(unit))
        .filter(|&at| code.units[at].class == Class::Function)
        .last()
}

/// The names that a function declares within itself.
fn locals(code: &Code, function: usize) -> impl Iterator<Item = u32> {
    let tokens = code.subtree(function).flat_map(|unit| code.tokens_of(unit));
    let declared =
        tokens.filter(|token| token.declares && token.role == Role::Name).map(|token| token.hash);
    declared.filter(move |name| Some(*name) != code.units[function].name)
}

fn is_local(code: &Code, unit: usize, name: u32) -> bool {
    outermost_function(code, unit)
        .is_some_and(|function| locals(code, function).any(|local| local == name))
}

/// The names in a file that are not some function's own.
fn shared_names(code: &Code) -> HashSet<u32> {
    let (mut names, mut unit) = (HashSet::default(), 0);
    while unit < code.units.len() {
        let is_function = code.units[unit].class == Class::Function;
        let units = if is_function { code.subtree(unit) } else { unit..unit + 1 };
        let own: HashSet<u32> =
            if is_function { locals(code, unit).collect() } else { HashSet::default() };
        let is_shared = |token: &&Token| {
            token.role == Role::Member || token.role == Role::Name && !own.contains(&token.hash)
        };
        names.extend(
            units
                .clone()
                .flat_map(|unit| code.tokens_of(unit))
                .filter(is_shared)
                .map(|token| token.hash),
        );
        unit = units.end;
    }
    names
}
