//! The ways in which a change loosens the policy's `suites`.

use super::files::Files;
use super::is_same_path;
use crate::gate::weakening::Weakening;
use crate::policy::{Policy, ReportEntry, Rule, Suite};

pub fn check(old: &Policy, new: &Policy, files: &Files<'_>) -> Vec<Weakening> {
    let mut found = Vec::new();
    for suite in &new.suites {
        let Suite { name, reports, inputs, carry } = suite;
        let Some(before) = predecessor(old, suite) else {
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
            let paths = files.no_longer_inputs(before, suite);
            if !paths.is_empty() {
                found.push(Weakening::InputsNarrowed { suite: name.clone(), paths });
            }
        }
        // Another suite's tests would count toward this one's floor, or be carried by its inputs.
        let has_own_rule = old.rules.iter().any(|rule| rule.suites.contains(&before.name));
        for entry in reports.iter().filter(|entry| !has_entry(&before.reports, entry)) {
            let was_elsewhere =
                old.report_entries().any(|own| is_same_path(&own.path, &entry.path));
            if has_own_rule || *carry && was_elsewhere {
                found.push(Weakening::ReportJoinsSuite {
                    report: entry.path.clone(),
                    suite: name.clone(),
                });
            }
        }
    }
    found
}

/// The old suite with its name, or else with one of its reports.
fn predecessor<'a>(old: &'a Policy, suite: &Suite) -> Option<&'a Suite> {
    let shares_report =
        |own: &&Suite| suite.reports.iter().any(|entry| has_entry(&own.reports, entry));
    old.suites.iter().find(|own| own.name == suite.name).or(old.suites.iter().find(shares_report))
}

fn has_entry(entries: &[ReportEntry], entry: &ReportEntry) -> bool {
    entries.iter().any(|own| is_same_path(&own.path, &entry.path))
}

/// The old policy with its rules naming each suite as the new one does, so that a rename is no change.
pub fn with_new_names(old: &Policy, new: &Policy) -> Vec<Rule> {
    let renamed = |name: &String| {
        let is_its_successor =
            |suite: &&Suite| predecessor(old, suite).is_some_and(|own| own.name == *name);
        let kept = new.suites.iter().find(|suite| suite.name == *name);
        kept.or(new.suites.iter().find(is_its_successor)).map_or(name, |own| &own.name).clone()
    };
    let mut rules = old.rules.clone();
    for rule in &mut rules {
        rule.suites = rule.suites.iter().map(renamed).collect();
        rule.suites.sort_unstable();
    }
    rules
}
