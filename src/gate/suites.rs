//! Suites as the gate sees them: their inputs, and the view of the reports that each rule is judged on.

use super::documentation::is_documentation;
use super::evidence::Evidence;
use crate::coverage::Coverage;
use crate::policy::{GlobIndex, Policy, Suite};

/// One suite's reports in this run, or those of no suite.
pub struct MeasuredPart {
    pub suite: Option<String>,
    /// Its files, excluded or not, sorted.
    pub paths: Vec<String>,
}

/// The reports of only some suites, for the rules that name just those.
pub struct SuiteCoverage {
    pub suites: Vec<String>,
    pub coverage: Coverage,
}

/// What a rule is judged on.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// Empty for all suites and reports together.
    pub suites: &'a [String],
    pub coverage: &'a Coverage,
    pub baseline: Option<&'a Coverage>,
}

impl MeasuredPart {
    pub fn measures(&self, path: &str) -> bool {
        self.paths.binary_search_by(|own| own.as_str().cmp(path)).is_ok()
    }

    /// `suites` are a rule's or a view's.
    pub fn is_among(&self, suites: &[String]) -> bool {
        suites.is_empty() || self.suite.as_ref().is_some_and(|name| suites.contains(name))
    }
}

impl Evidence<'_> {
    /// That of the rules that name these suites.
    pub fn view_of(&self, suites: &[String]) -> Option<View<'_>> {
        self.views().find(|view| view.suites == suites)
    }

    /// That of all reports comes first.
    pub(super) fn views(&self) -> impl Iterator<Item = View<'_>> {
        let baseline = self.baseline();
        let all = View {
            suites: &[],
            coverage: &self.coverage,
            baseline: baseline.map(|own| &own.coverage),
        };
        let by_suites = self.by_suites.iter().enumerate().map(move |(at, own)| View {
            suites: &own.suites,
            coverage: &own.coverage,
            baseline: baseline.map(|baseline| &baseline.by_suites[at].coverage),
        });
        std::iter::once(all).chain(by_suites)
    }
}

/// Each set of suites that some rule names.
pub fn suite_sets(policy: &Policy) -> Vec<Vec<String>> {
    let named = policy.rules.iter().filter(|rule| !rule.suites.is_empty());
    let mut sets = Vec::from_iter(named.map(|rule| rule.suites.clone()));
    sets.sort_unstable();
    sets.dedup();
    sets
}

/// The indexes of those files that are the suite's inputs, sorted.
pub fn inputs_among(suite: &Suite, files: &GlobIndex<'_>) -> Vec<usize> {
    let mut inputs = files.covered_by(&suite.inputs);
    if suite.inputs.positive.is_empty() {
        inputs.retain(|&at| !is_documentation(files.paths()[at]));
    }
    inputs
}
