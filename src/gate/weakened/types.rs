//! `types` decides which overload a pattern selects, so any change to it may let a function go.

use foldhash::HashSet;

use crate::gate::weakening::Weakening;
use crate::policy::Policy;
use crate::symbol::{Pattern, Typedef};

/// An entry that only new patterns use loosens nothing.
pub fn changes(old: &[Typedef], before: &Policy, after: &Policy) -> Vec<Weakening> {
    if old == after.types {
        return Vec::new();
    }
    let added = after.types.iter().filter(|typedef| !old.contains(typedef));
    let removed = old.iter().filter(|typedef| !after.types.contains(typedef));
    // Today's patterns, because those know the source's typedefs, which may lead to an entry.
    let earlier: HashSet<&str> = before.patterns().map(Pattern::as_str).collect();
    let kept = after.patterns().filter(|pattern| earlier.contains(pattern.as_str()));
    let used: HashSet<String> = kept.flat_map(Pattern::type_words).collect();
    let changed = added.chain(removed).filter(|typedef| used.contains(typedef.own_name()));
    let mut names: Vec<_> = changed.map(Typedef::name).collect();
    names.sort();
    names.dedup();
    names.into_iter().map(Weakening::TypeChanged).collect()
}
