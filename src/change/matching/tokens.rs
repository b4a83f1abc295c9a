//! Within each pair of units, which old token each new one is.

use foldhash::HashMap;

use super::align::differences;
use super::pairs::Pairs;
use crate::source::{Role, Token};

/// A file's units whose tokens are not simply their origin's, by their index.
pub type EditedUnits = HashMap<usize, EditedUnit>;

pub struct EditedUnit {
    /// For each token, the index of the origin's that it is. Two names may be paired that differ.
    pub origins: Vec<Option<usize>>,
    /// The tokens beside which others were only removed.
    pub beside_removal: Vec<usize>,
}

pub fn pair(pairs: &Pairs<'_>, file: usize) -> EditedUnits {
    let (version, mut edited) = (&pairs.new[file], EditedUnits::default());
    for unit in 0..version.keys.len() {
        let Some((old_file, old_unit)) = pairs.origin((file, unit)) else { continue };
        let (old_keys, new_keys) = (pairs.old[old_file].keys[old_unit], version.keys[unit]);
        if old_keys.own == new_keys.own {
            continue;
        }
        let (old, new) =
            (pairs.old[old_file].code.tokens_of(old_unit), version.code.tokens_of(unit));
        let is_only_names = old_keys.nameless == new_keys.nameless && old.len() == new.len();
        let in_order = || EditedUnit {
            origins: (0..new.len()).map(Some).collect(),
            beside_removal: Vec::new(),
        };
        edited.insert(unit, if is_only_names { in_order() } else { by_diff(old, new) });
    }
    edited
}

fn by_diff(old: &[Token], new: &[Token]) -> EditedUnit {
    let mut unit = EditedUnit { origins: Vec::new(), beside_removal: Vec::new() };
    let mut hunks = differences(
        old.iter().map(|token| token.hash.into()),
        new.iter().map(|token| token.hash.into()),
    );
    hunks.push([old.len()..old.len(), new.len()..new.len()]);
    let mut old_at = 0;
    for [removed, added] in hunks {
        unit.origins.extend((old_at..removed.start).map(Some));
        old_at = removed.end;
        if added.is_empty() && !removed.is_empty() && !new.is_empty() {
            // The neighbours that shared a line with them, or else the one after.
            let was_on_line_before =
                removed.start > 0 && old[removed.start - 1].line == old[removed.start].line;
            let was_on_line_after =
                old.get(removed.end).is_some_and(|next| next.line == old[removed.end - 1].line);
            if was_on_line_before {
                unit.beside_removal.push(added.start - 1);
            }
            if was_on_line_after || !was_on_line_before {
                unit.beside_removal.push(added.start.min(new.len() - 1));
            }
        }
        let is_one_name = removed.len() == 1
            && added.len() == 1
            && old[removed.start].role != Role::Other
            && new[added.start].role != Role::Other;
        unit.origins.extend(added.map(|_| is_one_name.then_some(removed.start)));
    }
    unit
}
