//! A baseline older than the base also holds others' changes, but only in the suites that those touched.

use super::documentation::is_documentation;
use super::evidence::Baseline;
use super::suites::{MeasuredPart, View, inputs_among};
use crate::policy::{GlobIndex, Policy, Suite};

pub enum Staleness<'a> {
    /// The policy has no suites.
    Whole(bool),
    BySuite {
        parts: Vec<&'a MeasuredPart>,
        /// The reports of no suite have no inputs of their own.
        stale: Vec<(&'a MeasuredPart, Option<&'a Suite>)>,
    },
}

impl<'a> Staleness<'a> {
    pub fn of(
        policy: &'a Policy,
        all_parts: &'a [MeasuredPart],
        view: View<'_>,
        baseline: &Baseline,
    ) -> Self {
        let mut changed = Vec::from_iter(baseline.changed_before_base.iter().map(String::as_str));
        changed.sort_unstable();
        let has_code = !changed.iter().all(|path| is_documentation(path));
        if policy.suites.is_empty() {
            return Staleness::Whole(has_code);
        }
        let changed = GlobIndex::new(changed);
        let parts = Vec::from_iter(all_parts.iter().filter(|part| part.is_among(view.suites)));
        let mut stale = Vec::new();
        // What the baseline never had can't have lost anything, unless it had it under another name.
        let is_known = |name: &Option<String>| all_parts.iter().any(|part| part.suite == *name);
        let has_others = !baseline.suites.iter().all(is_known);
        for &part in parts.iter().filter(|part| has_others || baseline.suites.contains(&part.suite))
        {
            let suite = policy.suites.iter().find(|suite| Some(&suite.name) == part.suite.as_ref());
            let is_stale = match suite {
                Some(suite) => {
                    !inputs_among(suite, &changed).is_empty()
                        || changed.paths().iter().any(|path| part.measures(path))
                }
                None => has_code,
            };
            if is_stale {
                stale.push((part, suite));
            }
        }
        Staleness::BySuite { parts, stale }
    }

    pub fn suite_names(&self) -> Vec<String> {
        let Staleness::BySuite { stale, .. } = self else { return Vec::new() };
        stale.iter().filter_map(|(part, _)| part.suite.clone()).collect()
    }

    pub fn concerns(&self, path: &str) -> bool {
        let (parts, stale) = match self {
            Staleness::Whole(is_stale) => return *is_stale,
            Staleness::BySuite { parts, stale } => (parts, stale),
        };
        if parts.iter().any(|part| part.measures(path)) {
            return stale.iter().any(|(part, _)| part.measures(path));
        }
        // It dropped out of the reports, so only the inputs can say whose it was.
        let file = GlobIndex::new(vec![path]);
        stale.iter().any(|(_, suite)| suite.is_none_or(|own| !inputs_among(own, &file).is_empty()))
    }
}
