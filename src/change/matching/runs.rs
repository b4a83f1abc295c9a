//! Pairs runs of statements that were removed in one place and added unchanged in another.

use foldhash::HashMap;

use super::align::{ALIKE_PERCENT, shared_percent};
use super::names::outermost_function;
use super::pairs::{Pairs, UnitId};
use crate::source::{Class, Code};

/// A short statement such as `return -1` is removed here and added there by chance.
const FEWEST_TOKENS: usize = 8;
/// Without a grammar, nothing shows where a block starts or ends.
const FEWEST_LINES: usize = 4;
/// How many removed copies of a statement are tried as the start of a run.
const MOST_CANDIDATES: usize = 32;

pub fn pair(pairs: &mut Pairs<'_>, may_move: &dyn Fn(usize, usize) -> bool) {
    let mut removed = HashMap::<u64, Vec<UnitId>>::default();
    for file in (0..pairs.old.len()).rev() {
        for unit in pairs.unpaired_old(file).into_iter().rev() {
            removed.entry(pairs.old[file].keys[unit].own).or_default().push((file, unit));
        }
    }
    for file in 0..pairs.new.len() {
        for unit in pairs.unpaired_new(file) {
            let after = (file, unit);
            let Some(candidates) = removed.get_mut(&pairs.new[file].keys[unit].own) else {
                continue;
            };
            while candidates.pop_if(|before| pairs.successor(*before).is_some()).is_some() {}
            let tried = candidates
                .iter()
                .rev()
                .take(MOST_CANDIDATES)
                .filter(|before| may_move(before.0, file));
            let longest = tried
                .map(|&before| (length(pairs, before, after), std::cmp::Reverse(before)))
                .max();
            if let Some((length, std::cmp::Reverse(before))) = longest
                && is_distinctive(pairs, after, length)
                && (length > 1 || !replaces_its_like(pairs, after))
            {
                link(pairs, before, after, length);
            }
        }
    }
}

/// How many units from these on are free and the same. A header doesn't move without its body.
fn length(pairs: &Pairs<'_>, before: UnitId, after: UnitId) -> usize {
    let both = pairs.old[before.0].keys[before.1..].iter().zip(&pairs.new[after.0].keys[after.1..]);
    let is_free = |at: usize| {
        pairs.successor((before.0, before.1 + at)).is_none()
            && pairs.origin((after.0, after.1 + at)).is_none()
    };
    let same =
        both.enumerate().take_while(|(at, (old, new))| old.own == new.own && is_free(*at)).count();
    let code = pairs.new[after.0].code;
    (1..=same).rfind(|length| code.subtree(after.1 + length - 1).len() == 1).unwrap_or(0)
}

/// Whether much the same statement stood in its place. Then it was edited, even if the change also
/// removes its very tokens elsewhere, as when two calls exchange their arguments.
fn replaces_its_like(pairs: &Pairs<'_>, (file, unit): UnitId) -> bool {
    let code = pairs.new[file].code;
    let is_alike_beside = |step: isize| {
        let neighbour = unit.checked_add_signed(step).filter(|&at| at < code.units.len())?;
        let (old_file, old_neighbour) = pairs.origin((file, neighbour))?;
        let old_code = pairs.old[old_file].code;
        let old =
            old_neighbour.checked_add_signed(-step).filter(|&at| at < old_code.units.len())?;
        Some(
            pairs.successor((old_file, old)).is_none()
                && pairs.old[old_file].keys[old].own != pairs.new[file].keys[unit].own
                && shared_percent(old_code.tokens_of(old), code.tokens_of(unit)) >= ALIKE_PERCENT,
        )
    };
    [-1, 1].into_iter().any(|step| is_alike_beside(step) == Some(true))
}

fn is_distinctive(pairs: &Pairs<'_>, (file, first): UnitId, length: usize) -> bool {
    let (code, units) = (pairs.new[file].code, first..first + length);
    if code.is_by_lines {
        return length >= FEWEST_LINES;
    }
    let is_whole_block =
        |unit: usize| code.subtree(unit).len() > 1 && code.subtree(unit).end <= first + length;
    units.clone().any(is_whole_block)
        || units.map(|unit| code.tokens_of(unit).len()).sum::<usize>() >= FEWEST_TOKENS
}

fn link(pairs: &mut Pairs<'_>, before: UnitId, after: UnitId, length: usize) {
    let (old_code, new_code) = (pairs.old[before.0].code, pairs.new[after.0].code);
    let may_change_blocks = finds_another_home(pairs, before, after, length);
    for at in 0..length {
        // Within the run, each unit must still be in the block that it was in.
        let is_outermost = old_code.parent(before.1 + at).is_none_or(|parent| parent < before.1)
            && new_code.parent(after.1 + at).is_none_or(|parent| parent < after.1);
        pairs.link(
            (before.0, before.1 + at),
            (after.0, after.1 + at),
            is_outermost && may_change_blocks,
        );
    }
}

/// Whether it is extracted, inlined or carried elsewhere. Else it only comes under other conditions.
fn finds_another_home(pairs: &Pairs<'_>, before: UnitId, after: UnitId, length: usize) -> bool {
    let home = |code: &Code, (file, unit): UnitId| {
        Some((file, outermost_function(code, code.parent(unit)?)?))
    };
    let (old, new) = (home(pairs.old[before.0].code, before), home(pairs.new[after.0].code, after));
    if old.is_some_and(|old| pairs.successor(old).is_none())
        || new.is_some_and(|new| pairs.origin(new).is_none())
    {
        return true;
    }
    match (old, new) {
        (None, None) => true,
        (Some(old), Some(new)) => pairs.successor(old) != Some(new) && length > 1,
        _ => pairs.new[after.0].code.units[after.1].class == Class::Function,
    }
}
