//! The ways in which a change loosens the policy's `suites`.

use super::files::Files;
use super::is_same_path;
use crate::gate::weakening::Weakening;
use crate::policy::{Policy, ReportEntry, Rule, Suite};

/// Which of the old policy's suites each of the new one's succeeds.
pub struct Suites<'a> {
    old: &'a Policy,
    new: &'a Policy,
    files: &'a Files<'a>,
    /// In step with the new suites.
    predecessors: Vec<Option<&'a Suite>>,
}

impl<'a> Suites<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy, files: &'a Files<'a>) -> Self {
        let predecessor = |suite: &Suite| {
            let shares_report =
                |own: &&Suite| suite.reports.iter().any(|entry| has_entry(&own.reports, entry));
            let suites = || old.suites.iter();
            suites()
                .find(|own| own.name == suite.name)
                .or_else(|| suites().find(shares_report))
                .or_else(|| suites().find(|own| files.has_moved(own, suite)))
        };
        Suites { old, new, files, predecessors: new.suites.iter().map(predecessor).collect() }
    }

    fn successor(&self, name: &str) -> Option<&'a Suite> {
        let mut pairs = self.new.suites.iter().zip(&self.predecessors);
        let kept = self.new.suites.iter().find(|suite| suite.name == name);
        kept.or(pairs
            .find(|(_, before)| before.is_some_and(|own| own.name == name))
            .map(|pair| pair.0))
    }

    /// Its reports may have other paths now, since its package has.
    fn follows_its_code(&self, old: &Suite, new: &Suite) -> bool {
        old.reports.len() == new.reports.len() && self.files.has_moved(old, new)
    }

    /// The old policy's entries, less those of a suite that was removed or moved with its code.
    pub fn reports_still_expected(&self) -> impl Iterator<Item = &'a ReportEntry> {
        let is_expected = |old: &&Suite| match self.successor(&old.name) {
            Some(new) => !self.follows_its_code(old, new),
            None => !old.inputs.positive.iter().any(|glob| self.files.was_all_deleted(glob)),
        };
        self.old
            .reports
            .iter()
            .chain(self.old.suites.iter().filter(is_expected).flat_map(|own| &own.reports))
    }

    /// The old rules, naming each suite as the new policy does, so that a rename is no change.
    pub fn old_rules(&self) -> Vec<Rule> {
        let mut rules = self.old.rules.clone();
        for rule in &mut rules {
            for name in &mut rule.suites {
                if let Some(suite) = self.successor(name) {
                    name.clone_from(&suite.name);
                }
            }
            rule.suites.sort_unstable();
        }
        rules
    }

    pub fn weakenings(&self) -> Vec<Weakening> {
        let (old, mut found) = (self.old, Vec::new());
        for (suite, before) in self.new.suites.iter().zip(&self.predecessors) {
            let Suite { name, reports, inputs, carry } = suite;
            let Some(before) = before else {
                // Its reports had to be there before.
                if *carry && reports.iter().any(|entry| has_entry(&old.reports, entry)) {
                    found.push(Weakening::SuiteCarried(name.clone()));
                }
                continue;
            };
            if *carry && !before.carry {
                found.push(Weakening::SuiteCarried(name.clone()));
            }
            if *inputs != before.inputs {
                let paths = self.files.no_longer_inputs(before, suite);
                if !paths.is_empty() {
                    found.push(Weakening::InputsNarrowed { suite: name.clone(), paths });
                }
            }
            if !self.follows_its_code(before, suite) {
                found.extend(self.joined_reports(before, suite));
            }
        }
        found
    }

    /// Another suite's tests would count toward this one's floor, or be carried by its inputs.
    fn joined_reports(&self, before: &Suite, suite: &Suite) -> Vec<Weakening> {
        let has_own_rule = self.old.rules.iter().any(|rule| rule.suites.contains(&before.name));
        let mut found = Vec::new();
        for entry in suite.reports.iter().filter(|entry| !has_entry(&before.reports, entry)) {
            let was_elsewhere =
                self.old.report_entries().any(|own| is_same_path(&own.path, &entry.path));
            if has_own_rule || suite.carry && was_elsewhere {
                let (report, suite) = (entry.path.clone(), suite.name.clone());
                found.push(Weakening::ReportJoinsSuite { report, suite });
            }
        }
        found
    }
}

fn has_entry(entries: &[ReportEntry], entry: &ReportEntry) -> bool {
    entries.iter().any(|own| is_same_path(&own.path, &entry.path))
}
