//! Whether the new policy's rules still make an old rule's demands of its files. Renaming,
//! reordering or splitting a rule weakens nothing, so any of them may stand in.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::demand::{Demand, LimitKind, demands};
use super::files::{FileSet, Files};
use crate::gate::base_floor::BaseFloor;
use crate::gate::weakening::{Bound, Loosening};
use crate::policy::{Globs, Per, Rule};

/// The new policy's rules, and which of the old ones each succeeds.
pub struct Rules<'a> {
    rules: &'a [Rule],
    files: &'a Files<'a>,
    by_name: HashMap<&'a str, usize>,
    covered: Vec<OnceCell<FileSet>>,
    by_paths: HashMap<&'a Globs, Vec<usize>>,
    /// The rules that cover each file, in order.
    by_file: OnceCell<HashMap<usize, Vec<usize>>>,
    /// By the old rule's name.
    successors: HashMap<&'a str, &'a Rule>,
    /// By the new rule's name.
    predecessors: HashMap<&'a str, &'a Rule>,
}

impl<'a> Rules<'a> {
    pub fn new(old: &'a [Rule], new: &'a [Rule], files: &'a Files<'a>) -> Self {
        let mut rules = Rules {
            rules: new,
            files,
            by_name: new.iter().map(|rule| &*rule.name).zip(0..).collect(),
            covered: vec![OnceCell::new(); new.len()],
            by_paths: HashMap::default(),
            by_file: OnceCell::new(),
            successors: HashMap::default(),
            predecessors: HashMap::default(),
        };
        for (at, rule) in new.iter().enumerate() {
            rules.by_paths.entry(&rule.paths).or_default().push(at);
        }
        let (kept, renamed): (Vec<_>, Vec<_>) =
            old.iter().partition(|rule| rules.by_name.contains_key(&*rule.name));
        for rule in kept.into_iter().chain(renamed) {
            if let Some(successor) = rules.successor_of(rule) {
                rules.successors.insert(&rule.name, successor);
                rules.predecessors.insert(&successor.name, rule);
            }
        }
        rules
    }

    /// The old rule that a waiver had to name to shield what one for this name now does. There is
    /// none if the name has gone to other files.
    pub fn old_name(&self, name: &'a str) -> Option<&'a str> {
        let Some(old) = self.predecessors.get(name) else { return Some(name) };
        let new = &self.rules[self.by_name[name]];
        let has_same_files = old.paths == new.paths
            || self.covered_by(new).is_subset(&self.files.formerly_under(&old.paths));
        has_same_files.then_some(&old.name)
    }

    fn covered_by(&self, rule: &Rule) -> &FileSet {
        self.covered[self.by_name[&*rule.name]].get_or_init(|| self.files.under(&rule.paths))
    }

    fn covering(&self, file: usize) -> &[usize] {
        let by_file = self.by_file.get_or_init(|| {
            let mut by_file = HashMap::<usize, Vec<usize>>::default();
            for (at, rule) in self.rules.iter().enumerate() {
                for file in self.files.under(&rule.paths) {
                    by_file.entry(file).or_default().push(at);
                }
            }
            by_file
        });
        by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    /// The rule with its name; else, of the unclaimed ones with its files, the one that is most like it.
    fn successor_of(&self, old: &Rule) -> Option<&'a Rule> {
        if let Some(&at) = self.by_name.get(&*old.name) {
            return Some(&self.rules[at]);
        }
        let files = self.files.formerly_under(&old.paths);
        let has_its_files = |new: &&Rule| {
            new.paths == old.paths || !files.is_empty() && self.covered_by(new).is_superset(&files)
        };
        let differences = |new: &&Rule| {
            demands(old).into_iter().flat_map(|demand| demand.loosened(old, new)).count()
        };
        let mut alike = BTreeSet::from_iter(self.by_paths.get(&old.paths).into_iter().flatten());
        alike.extend(files.first().into_iter().flat_map(|&file| self.covering(file)));
        let unclaimed = alike
            .into_iter()
            .map(|&at| &self.rules[at])
            .filter(|new| !self.predecessors.contains_key(&*new.name));
        unclaimed
            .filter(has_its_files)
            .min_by_key(|new| (differences(new), self.covered_by(new).len()))
    }

    pub fn loosenings(&self, old: &Rule) -> Vec<Loosening> {
        let files = LazyCell::new(|| self.files.formerly_under(&old.paths));
        let Some(new) = self.successors.get(&*old.name) else {
            let went_with_its_code = files.is_empty() && self.files.any_deleted_under(&old.paths);
            let is_taken_over =
                demands(old).into_iter().all(|demand| self.is_taken_over(demand, old, &files));
            return if went_with_its_code || is_taken_over {
                Vec::new()
            } else {
                vec![Loosening::Removed]
            };
        };
        let mut found = Vec::new();
        for demand in demands(old) {
            let mut loosenings = demand.loosened(old, new);
            if new.paths != old.paths {
                loosenings.extend(self.by_paths(demand, old, &files, self.covered_by(new)));
            }
            loosenings.retain(|loosening| !found.contains(loosening));
            if !loosenings.is_empty() && !self.is_taken_over(demand, old, &files) {
                found.extend(loosenings);
            }
        }
        // The one follows the other by default.
        if found.contains(&Loosening::UnmeasuredRelaxed { in_patch: true }) {
            found.retain(|loosening| {
                *loosening != Loosening::UnmeasuredCodeRelaxed { in_patch: true }
            });
        }
        // That goes without saying when all of `patch` does.
        if new.patch.is_none() && old.patch.as_ref().is_some_and(|patch| !patch.limits.is_empty()) {
            found.retain(|loosening| *loosening != Loosening::UnmeasuredRelaxed { in_patch: true });
        }
        if new.suites != old.suites {
            let unmeasured = self.files.only_in(&files, &old.suites, &new.suites);
            let demands_kept =
                demands(old).into_iter().all(|own| self.is_taken_over(own, old, &files));
            if !unmeasured.is_empty() && !demands_kept {
                found.push(Loosening::FilesDropped(unmeasured));
            }
        }
        if old.has_status && !new.has_status {
            found.push(Loosening::NoStatus);
        }
        if new.optional && !old.optional {
            found.push(Loosening::Optional);
        }
        found
    }

    fn by_paths(
        &self,
        demand: Demand<'_>,
        old: &Rule,
        before: &FileSet,
        after: &FileSet,
    ) -> Option<Loosening> {
        let dropped: Vec<String> =
            before.difference(after).map(|&at| self.files.path(at).to_owned()).collect();
        if !dropped.is_empty() {
            return Some(Loosening::FilesDropped(dropped));
        }
        // More files ask more, unless they are what lifts a total over its floor.
        let Demand::Limit { limit, in_patch } = demand else { return None };
        let figure = |files: &FileSet| self.files.figure(files, limit.metric, in_patch);
        let is_diluted = match (limit.kind, limit.bound, old.per) {
            (LimitKind::Floor, Bound::Percent(minimum), Per::Total) => {
                figure(before).needed_for(minimum) > 0 && figure(after).needed_for(minimum) == 0
            }
            // That floor is the figure of all the rule's files, so added ones can also lower it.
            (_, Bound::BelowBase(slack), per) => {
                let [old, new] = [before, after].map(|files| BaseFloor {
                    base: self.files.base_figure(files, limit.metric),
                    slack,
                });
                if per == Per::Total {
                    old.needed_by(figure(before)) > 0 && new.needed_by(figure(after)) == 0
                } else {
                    let mut figures = before.iter().map(|&file| figure(&FileSet::from([file])));
                    figures.any(|own| old.needed_by(own) > 0 && new.needed_by(own) == 0)
                }
            }
            _ => false,
        };
        is_diluted.then_some(Loosening::Diluted)
    }

    /// Whether other rules, alone or together, now make the demand of all these files.
    fn is_taken_over(&self, demand: Demand<'_>, old: &Rule, files: &FileSet) -> bool {
        let kind = match demand {
            Demand::Limit { limit, .. } if !limit.is_absolute() => {
                Some(if limit.grace > 0 { LimitKind::Drop } else { limit.kind })
            }
            _ => None,
        };
        // Other files in a unit can hide these from a percentage; two rules' allowances add up.
        let is_per_file = matches!(old.per, Per::File | Per::Function);
        let follows_base = matches!(demand, Demand::Limit { limit, .. } if matches!(limit.bound, Bound::BelowBase(_)));
        let may_cover_others =
            !follows_base && (is_per_file || matches!(kind, None | Some(LimitKind::Cap)));
        let may_be_split = is_per_file || matches!(kind, None | Some(LimitKind::Floor));
        // A rule that made the same demand before only overlaps, and may cover other files tomorrow.
        let did_before = |new: &Rule| {
            let before = self.predecessors.get(&*new.name);
            before.is_some_and(|before| {
                before.paths == new.paths && demand.loosened(old, before).is_empty()
            })
        };
        let stands_in = |new: &Rule| {
            if !demand.loosened(old, new).is_empty() || did_before(new) {
                return false;
            }
            let covered = self.covered_by(new);
            if new.suites != old.suites
                && !self.files.only_in(covered, &old.suites, &new.suites).is_empty()
            {
                return false;
            }
            (may_cover_others || covered.is_subset(files))
                && (may_be_split || covered.is_superset(files))
        };
        let mut known = HashMap::<usize, bool>::default();
        let is_held = |&file: &usize| {
            let mut covering = self.covering(file).iter();
            covering.any(|&at| *known.entry(at).or_insert_with(|| stands_in(&self.rules[at])))
        };
        !files.is_empty() && files.iter().all(is_held)
    }
}
