//! Pairs whole functions first, wherever they are, so that no statement is taken for a namesake in another.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::align;
use super::keys::{Version, mix};
use super::pairs::{Pairs, UnitId};
use crate::source::Class;

/// How a function is recognised, and whether only within its file. The surest come first.
const ROUNDS: [(Key, Reach); 8] = [
    (
        |version, at| mix(version.keys[at].in_place, version.subtree_key(at, |keys| keys.own)),
        Reach::File,
    ),
    (|version, at| version.keys[at].in_place, Reach::File),
    (|version, at| version.subtree_key(at, |keys| keys.own), Reach::File),
    (|version, at| version.subtree_key(at, |keys| keys.own), Reach::Change),
    (
        |version, at| {
            mix(
                name(version, at),
                version.code.parent(at).map_or(0, |parent| version.keys[parent].in_place),
            )
        },
        Reach::File,
    ),
    (name, Reach::ChangeIfAlike),
    (|version, at| version.subtree_key(at, |keys| keys.nameless), Reach::File),
    (|version, at| version.subtree_key(at, |keys| keys.nameless), Reach::ChangeIfAlike),
];

type Key = fn(&Version<'_>, usize) -> u64;

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    File,
    Change,
    /// In another file too, if at least half its statements are the same.
    ChangeIfAlike,
}

fn name(version: &Version<'_>, unit: usize) -> u64 {
    version.code.units[unit].name.unwrap_or(0).into()
}

/// The named functions that are in no other named one.
fn outermost(versions: &[Version<'_>]) -> Vec<UnitId> {
    let mut found = Vec::new();
    for (file, version) in versions.iter().enumerate() {
        let mut unit = 0;
        while let Some(own) = version.code.units.get(unit) {
            if own.class == Class::Function && own.name.is_some() {
                found.push((file, unit));
                unit = own.end as usize;
            } else {
                unit += 1;
            }
        }
    }
    found
}

pub fn pair(pairs: &mut Pairs<'_>, may_move: &dyn Fn(usize, usize) -> bool) {
    let (mut old, mut new) = (outermost(pairs.old), outermost(pairs.new));
    for (key, reach) in ROUNDS {
        let key_of = |versions: &[Version<'_>], (file, unit): UnitId| {
            (key(&versions[file], unit), if reach == Reach::File { file } else { 0 })
        };
        let mut candidates = HashMap::<_, VecDeque<UnitId>>::default();
        for &function in &old {
            candidates.entry(key_of(pairs.old, function)).or_default().push_back(function);
        }
        new.retain(|&after| {
            let Some(alike) = candidates.get_mut(&key_of(pairs.new, after)) else { return true };
            let fits = |&before: &UnitId| {
                may_move(before.0, after.0)
                    && (reach != Reach::ChangeIfAlike || is_alike(pairs, before, after))
            };
            let Some(before) = alike.iter().take(16).position(fits).and_then(|at| alike.remove(at))
            else {
                return true;
            };
            link(pairs, before, after);
            false
        });
        old.retain(|&before| pairs.successor(before).is_none());
    }
}

fn is_alike(pairs: &Pairs<'_>, before: UnitId, after: UnitId) -> bool {
    let (old, new) = (&pairs.old[before.0], &pairs.new[after.0]);
    let known: HashSet<u64> = old.code.subtree(before.1).map(|unit| old.keys[unit].own).collect();
    new.code.subtree(after.1).filter(|&unit| known.contains(&new.keys[unit].own)).count() * 2
        >= new.code.subtree(after.1).len()
}

fn link(pairs: &mut Pairs<'_>, before: UnitId, after: UnitId) {
    pairs.link(before, after, true);
    let (old, new) = (&pairs.old[before.0], &pairs.new[after.0]);
    let old_body: Vec<usize> = old.code.subtree(before.1).skip(1).collect();
    let new_body: Vec<usize> = new.code.subtree(after.1).skip(1).collect();
    let is_same =
        old_body.iter().map(|&at| old.keys[at].own).eq(new_body.iter().map(|&at| new.keys[at].own));
    if is_same {
        old_body
            .into_iter()
            .zip(new_body)
            .for_each(|(old, new)| pairs.link((before.0, old), (after.0, new), false));
    } else {
        align::same(pairs, (before.0, &old_body), (after.0, &new_body));
    }
}

/// The units of paired functions have had their turn, and are no part of the file's other code.
pub fn outside_paired(version: &Version<'_>, is_paired: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut units, mut unit) = (Vec::new(), 0);
    while let Some(own) = version.code.units.get(unit) {
        if is_paired(unit) {
            unit = own.end as usize;
        } else {
            units.push(unit);
            unit += 1;
        }
    }
    units
}
