//! Names that were changed at their declaration and all their uses, to a name that was not in use.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::names::Names;
use super::pairs::{Pairs, UnitId};
use super::tokens::EditedUnits;
use crate::source::{Class, Code, Role, Token};

/// The old name's hash and the new one's.
type Rename = (u32, u32);

/// A token, by its unit and its index in that.
pub type TokenId = (UnitId, usize);

pub struct Renames<'a> {
    pairs: &'a Pairs<'a>,
    /// With the new units in which each holds, sorted.
    local: HashMap<(usize, Rename), Vec<Range<usize>>>,
    /// Of parameters, with the names of their functions, whose callers may name them.
    parameters: HashMap<Rename, HashSet<u32>>,
    /// Of what is declared outside every function.
    global: HashMap<Rename, Declarations>,
    old_names: Vec<OnceLock<Names>>,
    new_names: Vec<OnceLock<Names>>,
}

/// Where the change makes one rename, and what those places show.
#[derive(Default)]
struct Declarations {
    units: Vec<UnitId>,
    /// One of them is no override, whose name another class dictates.
    is_own: bool,
    /// One is neither a prototype nor a constructor's assignment, which may both name another's thing.
    is_defined: bool,
    is_prototype: bool,
    is_used: bool,
}

impl Declarations {
    fn are_the_projects(&self) -> bool {
        self.is_own
            && (self.is_defined || self.units.len() > 1 || self.is_used && !self.is_prototype)
    }
}

impl<'a> Renames<'a> {
    pub fn find(pairs: &'a Pairs<'a>, edited: &[EditedUnits]) -> Self {
        let lazy = || edited.iter().map(|_| OnceLock::new()).collect();
        let mut renames = Renames {
            pairs,
            local: HashMap::default(),
            parameters: HashMap::default(),
            global: HashMap::default(),
            old_names: lazy(),
            new_names: lazy(),
        };
        let mut used = HashSet::default();
        for (file, units) in edited.iter().enumerate() {
            for (&unit, edit) in units {
                let Some(before) = pairs.origin((file, unit)) else { continue };
                for (at, origin) in edit.origins.iter().enumerate() {
                    let Some(origin) = *origin else { continue };
                    let (before, after) = ((before, origin), ((file, unit), at));
                    let (old, new) = renames.tokens(before, after);
                    if old.hash != new.hash && old.declares && new.declares {
                        renames.consider(before, after);
                    } else if old.hash != new.hash {
                        used.insert((old.hash, new.hash));
                    }
                }
            }
        }
        for (rename, declarations) in &mut renames.global {
            declarations.is_used = used.contains(rename);
        }
        renames.global.retain(|_, declarations| declarations.are_the_projects());
        renames.local.values_mut().for_each(keep_outermost);
        renames
    }

    fn tokens(&self, (before, origin): TokenId, (after, at): TokenId) -> (&'a Token, &'a Token) {
        let (old, new) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        (&old.tokens_of(before.1)[origin], &new.tokens_of(after.1)[at])
    }

    fn names(&self, before: UnitId, after: UnitId) -> (&Names, &Names) {
        (
            self.old_names[before.0].get_or_init(|| Names::of(self.pairs.old[before.0].code)),
            self.new_names[after.0].get_or_init(|| Names::of(self.pairs.new[after.0].code)),
        )
    }

    fn consider(&mut self, (before, origin): TokenId, (after, at): TokenId) {
        let (old, new) = self.tokens((before, origin), (after, at));
        let (old_code, new_code) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        let (rename, unit, tokens) =
            ((old.hash, new.hash), &new_code.units[after.1], new_code.tokens_of(after.1));
        match (scope(old_code, before.1, old), scope(new_code, after.1, new)) {
            (Some(old_scope), Some(new_scope)) => {
                let (old_names, new_names) = self.names(before, after);
                if old_names.is_used_in(&old_scope, new.hash)
                    || new_names.is_used_in(&new_scope, old.hash)
                {
                    return;
                }
                self.local.entry((after.0, rename)).or_default().push(new_scope);
                if let Some(function) = unit.name {
                    let class = new_code.parent(after.1).and_then(|class| {
                        new_code.tokens_of(class).iter().find(|token| token.declares)
                    });
                    let called_as = if tokens.iter().any(|token| token.is("__init__")) {
                        class.map(|name| name.hash)
                    } else {
                        Some(function)
                    };
                    self.parameters.entry(rename).or_default().extend(called_as);
                }
            }
            (None, None) if self.is_complete(rename, before, after) => {
                let is_prototype = unit.class != Class::Function
                    && tokens.get(at + 1).is_some_and(|next| next.is("("));
                let is_override = unit.name.is_some()
                    && tokens.iter().any(|token| token.is("override") || token.is("Override"));
                let declarations = self.global.entry(rename).or_default();
                declarations.units.push(after);
                declarations.is_own |= !is_override;
                declarations.is_prototype |= is_prototype;
                declarations.is_defined |= !is_prototype && !is_member_of_self(tokens, at);
            }
            _ => {}
        }
    }

    /// Whether the old file lacks the new name, and the new file the old one.
    fn is_complete(&self, (old, new): Rename, before: UnitId, after: UnitId) -> bool {
        let (old_names, new_names) = self.names(before, after);
        !old_names.is_shared(new) && !new_names.is_shared(old)
    }

    /// Whether the new token is the old one under its new name.
    pub fn explain(&self, (before, origin): TokenId, (after, at): TokenId) -> bool {
        let (old, new) = self.tokens((before, origin), (after, at));
        let (old_code, new_code) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        let (rename, tokens) = ((old.hash, new.hash), new_code.tokens_of(after.1));
        let is_in_scope = |scopes: &Vec<Range<usize>>| {
            scopes
                .get(scopes.partition_point(|scope| scope.end <= after.1))
                .is_some_and(|scope| scope.contains(&after.1))
        };
        if new.role == Role::Name && self.local.get(&(after.0, rename)).is_some_and(is_in_scope) {
            return true;
        }
        if let Some(functions) = self.parameters.get(&rename)
            && new.role == Role::Member
            && callee_of_keyword(tokens, at).is_some_and(|callee| functions.contains(&callee.hash))
        {
            return true;
        }
        let Some(declarations) = self.global.get(&rename) else { return false };
        if !self.is_complete(rename, before, after) {
            return false;
        }
        if new.role == Role::Name {
            // A local of either name would capture the use.
            let (old_names, new_names) = self.names(before, after);
            return !old_names.is_local(old_code, before.1, old.hash)
                && !new_names.is_local(new_code, after.1, new.hash);
        }
        // In `def lower(a): return a.lower()`, the second is another type's.
        let is_in_namesake = matches!(declarations.units[..], [(file, unit)] if file == after.0 && new_code.subtree(unit).contains(&after.1) && new_code.units[unit].class == Class::Function);
        !is_in_namesake || new.declares || is_member_of_self(tokens, at)
    }
}

/// Scopes nest or lie apart, so this leaves them in order and apart.
fn keep_outermost(scopes: &mut Vec<Range<usize>>) {
    scopes.sort_by_key(|scope| (scope.start, std::cmp::Reverse(scope.end)));
    scopes.dedup_by(|inner, outer| inner.start < outer.end);
}

fn is_member_of_self(tokens: &[Token], at: usize) -> bool {
    at.checked_sub(2).is_some_and(|owner| tokens[owner].is("self") || tokens[owner].is("this"))
}

/// The `f` of `f(a, size=1)`, from its `size`.
fn callee_of_keyword(tokens: &[Token], at: usize) -> Option<&Token> {
    const FARTHEST: usize = 500;
    if !tokens[..at].last().is_some_and(|mark| mark.is("(") || mark.is(",")) {
        return None;
    }
    let mut depth = 0;
    for before in (1..at).rev().take(FARTHEST) {
        if tokens[before].is(")") {
            depth += 1;
        } else if tokens[before].is("(") && depth == 0 {
            return Some(&tokens[before - 1]);
        } else if tokens[before].is("(") {
            depth -= 1;
        }
    }
    None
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
        && code.tokens_of(unit).first().is_some_and(|word| word.is("for") || word.is("foreach"));
    Some(code.subtree(if own.hoists {
        function
    } else if is_loop {
        unit
    } else {
        code.parent(unit)?
    }))
}
