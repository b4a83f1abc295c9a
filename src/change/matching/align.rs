//! Pairs units that stand in the same order in both versions.

use imara_diff::{Algorithm, Diff, InternedInput};

use super::keys::Keys;
use super::pairs::{Gap, Pairs};
use crate::source::{Class, Token};

/// The surest first, so that of two like statements the one in the old place is taken for the old one.
const KEYS: [fn(&Keys) -> u64; 3] = [|keys| keys.in_place, |keys| keys.in_parent, |keys| keys.own];
/// How many old units on are tried as the origin of an edited one.
const REACH: usize = 24;
/// From here on, one unit is taken for an edit of the other.
pub const ALIKE_PERCENT: usize = 50;

/// A file's index and some of its units, in order.
type Units<'a> = (usize, &'a [usize]);

/// The ranges of `old` and `new` that differ.
pub fn differences(
    old: impl Iterator<Item = u64>,
    new: impl Iterator<Item = u64>,
) -> Vec<[std::ops::Range<usize>; 2]> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);
    let range = |range: std::ops::Range<u32>| range.start as usize..range.end as usize;
    Diff::compute(Algorithm::Myers, &input)
        .hunks()
        .map(|hunk| [range(hunk.before), range(hunk.after)])
        .collect()
}

/// Pairs the units with the same tokens, and leaves the rest as gaps.
pub fn same(pairs: &mut Pairs<'_>, old: Units<'_>, new: Units<'_>) {
    by_keys(pairs, old, new, &KEYS, &mut |pairs, old, new| {
        pairs.gaps.push(Gap { old: (old.0, old.1.to_vec()), new: (new.0, new.1.to_vec()) })
    });
}

fn by_keys(
    pairs: &mut Pairs<'_>,
    old: Units<'_>,
    new: Units<'_>,
    keys: &[fn(&Keys) -> u64],
    rest: &mut dyn FnMut(&mut Pairs<'_>, Units<'_>, Units<'_>),
) {
    if old.1.is_empty() || new.1.is_empty() {
        return;
    }
    let Some((key, later_keys)) = keys.split_first() else { return rest(pairs, old, new) };
    let (old_keys, new_keys) = (&pairs.old[old.0].keys, &pairs.new[new.0].keys);
    let mut hunks = differences(
        old.1.iter().map(|&at| key(&old_keys[at])),
        new.1.iter().map(|&at| key(&new_keys[at])),
    );
    hunks.push([old.1.len()..old.1.len(), new.1.len()..new.1.len()]);
    let (mut old_at, mut new_at) = (0, 0);
    for [removed, added] in hunks {
        for (&before, &after) in
            old.1[old_at..removed.start].iter().zip(&new.1[new_at..added.start])
        {
            pairs.link((old.0, before), (new.0, after), false);
        }
        (old_at, new_at) = (removed.end, added.end);
        by_keys(pairs, (old.0, &old.1[removed]), (new.0, &new.1[added]), later_keys, rest);
    }
}

/// In each gap, pairs the units that differ only in names, and then those that are much alike.
pub fn altered(pairs: &mut Pairs<'_>) {
    for Gap { mut old, mut new } in std::mem::take(&mut pairs.gaps) {
        old.1.retain(|&unit| pairs.successor((old.0, unit)).is_none());
        new.1.retain(|&unit| pairs.origin((new.0, unit)).is_none());
        by_keys(pairs, (old.0, &old.1), (new.0, &new.1), &[|keys| keys.nameless], &mut by_likeness);
    }
}

fn by_likeness(pairs: &mut Pairs<'_>, old: Units<'_>, new: Units<'_>) {
    let (old_code, new_code) = (pairs.old[old.0].code, pairs.new[new.0].code);
    let likeness = |before: usize, after: usize| {
        let is_function = |class| class == Class::Function;
        if is_function(old_code.units[before].class) != is_function(new_code.units[after].class) {
            return 0;
        }
        shared_percent(old_code.tokens_of(before), new_code.tokens_of(after))
    };
    let mut next = 0;
    for (at, &after) in new.1.iter().enumerate() {
        let scored = (next..old.1.len())
            .take(REACH)
            .map(|index| (likeness(old.1[index], after), std::cmp::Reverse(index)));
        let Some((score, std::cmp::Reverse(index))) = scored.max() else { return };
        let has_better_successor = || {
            new.1[at + 1..].iter().take(REACH).any(|&later| likeness(old.1[index], later) > score)
        };
        if score >= ALIKE_PERCENT && !has_better_successor() {
            pairs.link((old.0, old.1[index]), (new.0, after), false);
            next = index + 1;
        }
    }
}

/// How much of the two is their common start and end.
pub fn shared_percent(old: &[Token], new: &[Token]) -> usize {
    let is_same = |(a, b): &(&Token, &Token)| a.hash == b.hash;
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let ends = (start + end) * 200 / (old.len() + new.len()).max(1);
    if ends >= ALIKE_PERCENT || old.len().min(new.len()) < 8 {
        return ends;
    }
    // A long statement may be edited near both its ends.
    let known: foldhash::HashSet<(u32, u32)> =
        old.windows(2).take(500).map(|pair| (pair[0].hash, pair[1].hash)).collect();
    let shared = new
        .windows(2)
        .take(500)
        .filter(|pair| known.contains(&(pair[0].hash, pair[1].hash)))
        .count();
    shared * 100 / old.len().max(new.len()).min(500)
}
