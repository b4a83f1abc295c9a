//! A rule as separate demands, and whether another rule makes each as strictly, whatever its paths.

use crate::coverage::{Metric, Percent};
use crate::gate::weakening::{Bound, LimitScope, Loosening};
use crate::policy::{Level, Limits, PatchLimits, Per, Requirement, Rule};

#[derive(Clone, Copy)]
pub enum Demand<'a> {
    Limit { limit: Limit, in_patch: bool },
    Unmeasured { level: Level, in_patch: bool },
    UnmeasuredCode { level: Level, in_patch: bool },
    Required(&'a Requirement),
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub metric: Metric,
    key: &'static str,
    pub bound: Bound,
    pub kind: LimitKind,
    /// Of a `min`: an allowance, as a cap is.
    pub grace: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LimitKind {
    /// Lower is looser, and so is a larger unit, in which good files hide bad ones.
    Floor,
    /// Higher is looser, and so is a smaller unit, since each gets the whole allowance.
    Cap,
    /// Higher is looser, and so is any other unit: a new one has no baseline to fall from.
    Drop,
}

pub fn demands(rule: &Rule) -> Vec<Demand<'_>> {
    // `loosened` judges `suites`, `per` and `severity` with each demand, and the caller the rest.
    let Rule {
        name: _,
        paths: _,
        suites: _,
        per: _,
        severity: _,
        limits,
        require,
        unmeasured,
        unmeasured_code,
        optional: _,
        has_status: _,
        patch,
    } = rule;
    let mut demands: Vec<_> =
        each_limit(limits).map(|limit| Demand::Limit { limit, in_patch: false }).collect();
    demands.extend(unmeasured.map(|level| Demand::Unmeasured { level, in_patch: false }));
    demands.extend(unmeasured_code.map(|level| Demand::UnmeasuredCode { level, in_patch: false }));
    if let Some(PatchLimits { limits, unmeasured, unmeasured_code }) = patch {
        demands
            .extend(unmeasured_code.map(|level| Demand::UnmeasuredCode { level, in_patch: true }));
        demands.extend(unmeasured.map(|level| Demand::Unmeasured { level, in_patch: true }));
        demands.extend(each_limit(limits).map(|limit| Demand::Limit { limit, in_patch: true }));
    }
    demands.extend(require.iter().map(Demand::Required));
    demands
}

fn each_limit(all: &[Limits]) -> impl Iterator<Item = Limit> {
    all.iter().flat_map(
        |&Limits { metric, min, below_base, max_uncovered, max_drop, max_lost, grace }| {
            let keys = [
                (
                    "min",
                    min.map(Bound::Percent).or(below_base.map(Bound::BelowBase)),
                    LimitKind::Floor,
                ),
                ("max_uncovered", max_uncovered.map(Bound::Count), LimitKind::Cap),
                ("max_drop", max_drop.map(Bound::Percent), LimitKind::Drop),
                ("max_lost", max_lost.map(Bound::Count), LimitKind::Cap),
            ];
            keys.into_iter().filter_map(move |(key, bound, kind)| {
                let grace = if kind == LimitKind::Floor { grace } else { 0 };
                Some(Limit { metric, key, bound: bound?, kind, grace })
            })
        },
    )
}

impl Demand<'_> {
    /// How `new` asks less than `old`, which made this demand.
    pub fn loosened(self, old: &Rule, new: &Rule) -> Vec<Loosening> {
        let mut found = Vec::new();
        match self {
            Demand::Limit { limit, in_patch } => {
                let (scope, limits) = match (in_patch, &new.patch) {
                    (false, _) => (LimitScope::Rule, &new.limits[..]),
                    (true, Some(patch)) => (LimitScope::Patch, &patch.limits[..]),
                    (true, None) => (LimitScope::Patch, &[][..]),
                };
                found = limit.loosened(scope, limits);
                if found.is_empty() {
                    found.extend(
                        limit
                            .counterpart(limits)
                            .and_then(|after| after.loosened_by_unit(old.per, new.per)),
                    );
                }
                let is_now_per_function = new.per == Per::Function && old.per != Per::Function;
                if found.is_empty()
                    && is_now_per_function
                    && !in_patch
                    && !limit.metric.counts_functions()
                {
                    found.push(Loosening::OnlyFunctions);
                }
            }
            Demand::Unmeasured { level, in_patch } => {
                let after = if in_patch {
                    new.patch.as_ref().and_then(|patch| patch.unmeasured)
                } else {
                    new.unmeasured
                };
                if after < Some(level) {
                    found.push(Loosening::UnmeasuredRelaxed { in_patch });
                }
            }
            Demand::UnmeasuredCode { level, in_patch } => {
                let after = if in_patch {
                    new.patch.as_ref().and_then(|patch| patch.unmeasured_code)
                } else {
                    new.unmeasured_code
                };
                if after < Some(level) {
                    found.push(Loosening::UnmeasuredCodeRelaxed { in_patch });
                }
            }
            Demand::Required(required) => {
                let alike = new.require.iter().filter(|other| other.pattern == required.pattern);
                match alike.map(|other| loosened_requirement(required, other)).min_by_key(Vec::len)
                {
                    Some(closest) => found = closest,
                    None => {
                        found.push(Loosening::NotRequired { pattern: required.pattern.to_string() })
                    }
                }
            }
        }
        let is_among_old =
            !new.suites.is_empty() && new.suites.iter().all(|own| old.suites.contains(own));
        if !old.suites.is_empty() && !is_among_old {
            found.push(Loosening::MoreSuites);
        }
        if new.severity < old.severity {
            found.push(Loosening::OnlyWarns);
        }
        found
    }
}

impl Limit {
    /// Whether it allows nothing at all, which is the same on any unit.
    pub fn is_absolute(self) -> bool {
        match self.kind {
            LimitKind::Floor => {
                self.grace == 0 && matches!(self.bound, Bound::Percent(Percent(0 | 10_000)))
            }
            LimitKind::Cap => self.bound == Bound::Count(0),
            LimitKind::Drop => false,
        }
    }

    fn counterpart(self, new: &[Limits]) -> Option<Limit> {
        each_limit(new).find(|other| (other.metric, other.key) == (self.metric, self.key))
    }

    fn loosened(self, scope: LimitScope, new: &[Limits]) -> Vec<Loosening> {
        let Limit { metric, key, bound, kind, grace } = self;
        let loosening = |key, before, after| Loosening::Limit {
            scope: scope.clone(),
            metric,
            key,
            before,
            after,
        };
        let Some(after) = self.counterpart(new) else {
            // Where nothing may be uncovered, every floor and cap is met.
            let allows_nothing = |other: &Limits| {
                other.metric == metric
                    && (other.max_uncovered == Some(0)
                        || other.min == Some(Percent(10_000)) && other.grace == 0)
            };
            let is_implied =
                matches!(key, "min" | "max_uncovered") && new.iter().any(allows_nothing);
            return if is_implied { Vec::new() } else { vec![loosening(key, bound, None)] };
        };
        let mut found = Vec::new();
        let is_looser = match (bound, after.bound) {
            (Bound::Percent(before), Bound::Percent(after)) if kind == LimitKind::Floor => {
                after < before
            }
            (Bound::Percent(before), Bound::Percent(after))
            | (Bound::BelowBase(before), Bound::BelowBase(after)) => after > before,
            (Bound::Count(before), Bound::Count(after)) => after > before,
            // The base's figure may be anything from 0 to 100.
            (Bound::Percent(before), Bound::BelowBase(_)) => before > Percent(0),
            (Bound::BelowBase(slack), Bound::Percent(after)) => after.0 + slack.0 < 10_000,
            _ => true,
        };
        if is_looser {
            found.push(loosening(key, bound, Some(after.bound)));
        }
        if after.grace > grace {
            found.push(loosening("grace", Bound::Count(grace), Some(Bound::Count(after.grace))));
        }
        found
    }

    fn loosened_by_unit(self, old: Per, new: Per) -> Option<Loosening> {
        let fineness = |per| match per {
            Per::Total => (0, 0),
            Per::Owner => (1, 0),
            Per::Directory { depth } => (1, depth.unwrap_or(usize::MAX)),
            Per::File => (2, 0),
            Per::Function => (3, 0),
        };
        // Owners and directories cut across each other, so some units grow and some shrink.
        let is_across = matches!(
            (old, new),
            (Per::Owner, Per::Directory { .. }) | (Per::Directory { .. }, Per::Owner)
        );
        if self.is_absolute() {
            None
        } else if (is_across || fineness(new) < fineness(old)) && self.kind != LimitKind::Cap {
            Some(Loosening::LargerUnits)
        } else if (is_across || fineness(new) > fineness(old))
            && (self.kind != LimitKind::Floor || self.grace > 0)
        {
            Some(Loosening::SmallerUnits)
        } else {
            None
        }
    }
}

fn loosened_requirement(old: &Requirement, new: &Requirement) -> Vec<Loosening> {
    let Requirement { pattern, any_function, all_instances, min_hits, limits } = old;
    let pattern = || pattern.to_string();
    let loosened =
        |limit: Limit| limit.loosened(LimitScope::Function { pattern: pattern() }, &new.limits);
    let mut found: Vec<_> = each_limit(limits).flat_map(loosened).collect();
    if new.any_function && !any_function {
        found.push(Loosening::AnyMatchIsEnough { pattern: pattern() });
    }
    if *all_instances && !new.all_instances {
        found.push(Loosening::AnyInstanceIsEnough { pattern: pattern() });
    }
    if new.min_hits < *min_hits {
        found.push(Loosening::FewerHits {
            pattern: pattern(),
            before: *min_hits,
            after: new.min_hits,
        });
    }
    found
}
