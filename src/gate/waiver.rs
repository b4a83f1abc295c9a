//! Waivers: findings that stay visible but no longer fail, and waivers that no longer earn a place.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::code::Code;
use super::finding::{Finding, FunctionId, Place, Waived};
use super::paths::MOST_SUGGESTED;
use super::problem::Problem;
use super::scoped::ScopedRule;
use super::shield::{ItemPlace, Shields, waived_by};
use super::size;
use super::suites::View;
use crate::coverage::{Query, Selected};
use crate::diagnostic::Result;
use crate::policy::{GlobIndex, Limits, Policy, Rule, Waiver};
use crate::symbol::{Candidate, Pattern, PatternSet};
use crate::wording::nearest;

/// These mean that nothing was checked, so a waiver written for a low figure must not hide them.
pub const ONLY_BY_CODE: [Code; 4] =
    [Code::NoData, Code::RuleMatchesNothing, Code::FunctionNotFound, Code::MarkerInvalid];

/// The policy's waivers that hold today, and which of them have shielded something.
pub struct Waivers<'a> {
    view: View<'a>,
    current: Vec<&'a Waiver>,
    is_used: Vec<Cell<bool>>,
    on_today: Shields,
    on_baseline: Shields,
}

#[derive(Clone, Default)]
pub struct WaiverUse {
    is_needed: bool,
    /// It fits a finding that only a waiver with this `code` shields.
    needs_code: Option<Code>,
}

/// The findings about the waivers themselves.
///
/// Unless `all_checked`, a waiver that shields nothing may be meant for a check that was skipped.
pub fn notices(
    policy: &Policy,
    today: Date,
    uses: &[WaiverUse],
    all_checked: bool,
) -> Vec<Finding> {
    let rule_names: HashSet<&str> = policy.rules.iter().map(|rule| &*rule.name).collect();
    let compares = policy.rules.iter().any(Rule::needs_baseline);
    let (mut notices, mut uses, mut suggestions) = (Vec::new(), uses.iter(), 0..MOST_SUGGESTED);
    for waiver in &policy.waivers {
        if waiver.has_expired(today) {
            notices.push(Finding::warning(Problem::WaiverExpired(Box::new(waiver.clone()))));
            continue;
        }
        let Some(&WaiverUse { is_needed: false, needs_code }) = uses.next() else { continue };
        if !all_checked && (waiver.function.is_none() || compares) {
            continue;
        }
        let mut meant_rule = None;
        if let Some(name) = &waiver.rule
            && !rule_names.contains(name.as_str())
            && suggestions.next().is_some()
        {
            meant_rule = nearest(name, rule_names.iter().copied()).map(str::to_owned);
        }
        let waiver = Box::new(waiver.clone());
        notices.push(Finding::warning(Problem::WaiverUnused { waiver, needs_code, meant_rule }));
    }
    notices
}

impl<'a> Waivers<'a> {
    pub fn new(policy: &'a Policy, view: View<'a>, today: Date) -> Result<Self> {
        let current: Vec<_> =
            policy.waivers.iter().filter(|waiver| !waiver.has_expired(today)).collect();
        let is_used = vec![Cell::new(false); current.len()];
        let (mut on_today, mut on_baseline) = Default::default();
        let baseline = view.baseline.filter(|_| policy.rules.iter().any(Rule::needs_baseline));
        // Only `patch` and the comparisons with a baseline ask about single items.
        let asks = baseline.is_some() || policy.rules.iter().any(|rule| rule.patch.is_some());
        if asks && !current.is_empty() {
            on_today = Shields::on(view.coverage, &current)?;
            if let Some(baseline) = baseline {
                on_baseline = Shields::on(baseline, &current)?;
            }
        }
        Ok(Waivers { view, current, is_used, on_today, on_baseline })
    }

    /// The waiver that takes one of today's items out of the finding.
    pub fn over_item(&self, finding: &Finding, item: ItemPlace) -> Option<usize> {
        self.on_today.over(item, |at| fits_kind(self.current[at], finding))
    }

    /// The same for an item of the baseline, which today's reports may no longer have.
    pub fn over_baseline_item(&self, finding: &Finding, item: ItemPlace) -> Option<usize> {
        self.on_baseline.over(item, |at| fits_kind(self.current[at], finding))
    }

    /// Records that these waivers took items out of a finding.
    pub fn credit(&self, used: &BTreeSet<usize>) -> Waived {
        used.iter().for_each(|&at| self.is_used[at].set(true));
        waived_by(&used.iter().map(|&at| self.current[at]).collect::<Vec<_>>())
    }

    /// Shields whole findings, and adds to `uses`, which has an entry for each waiver that holds.
    pub fn apply(
        &self,
        rules: &[ScopedRule<'_>],
        findings: &mut [Finding],
        uses: &mut Vec<WaiverUse>,
    ) -> Result<()> {
        if self.current.is_empty() {
            return Ok(());
        }
        uses.resize(self.current.len(), WaiverUse::default());
        let mut first_waivers = vec![None; findings.len()];
        let index = FindingIndex::new(findings);
        for (at, named) in self.named_findings(&index)?.enumerate() {
            for index in named {
                let code = findings[index].code();
                if self.current[at].code.is_none() && ONLY_BY_CODE.contains(&code) {
                    uses[at].needs_code = Some(code);
                } else {
                    self.is_used[at].set(true);
                    first_waivers[index].get_or_insert(self.current[at]);
                }
            }
        }
        for (finding, waiver) in findings.iter_mut().zip(first_waivers) {
            if let Some(waiver) = waiver {
                finding.waive(waived_by(&[waiver]));
            }
        }
        let awaiting = self.awaiting_a_change(rules);
        for (at, own) in uses.iter_mut().enumerate() {
            own.is_needed |= self.is_used[at].get() || awaiting.contains(&at);
        }
        Ok(())
    }

    /// For each current waiver, the indexes of the findings that fit all its fields.
    fn named_findings(&self, index: &FindingIndex<'_>) -> Result<impl Iterator<Item = Vec<usize>>> {
        let places = GlobIndex::new(index.by_place.keys().map(String::as_str).collect());
        let mut place_of = vec![None; index.findings.len()];
        for (place, findings) in index.by_place.values().enumerate() {
            findings.iter().for_each(|&at| place_of[at] = Some(place));
        }
        let patterns: Vec<_> =
            self.current.iter().filter_map(|waiver| waiver.function.as_ref()).collect();
        let selections = self.selections(index)?.into_iter();
        let mut selections = selections.zip(index.unmatched_by(&patterns));
        Ok(self.current.iter().map(move |waiver| {
            let at_path = waiver.path.as_ref().map(|glob| places.matching(glob));
            let of_rule = waiver.rule.as_ref();
            let of_rule =
                of_rule.map(|rule| index.by_rule.get(&**rule).map_or(&[][..], Vec::as_slice));
            // From the field that names the fewest.
            let mut named = if waiver.function.is_some() {
                let (selection, unmatched) = selections.next().unwrap_or_default();
                [index.about(&selection), unmatched].concat()
            } else if let Some(at_path) = &at_path
                && of_rule.is_none_or(|of_rule| at_path.len() < of_rule.len())
            {
                at_path
                    .iter()
                    .flat_map(|&at| &index.by_place[places.paths()[at]])
                    .copied()
                    .collect()
            } else if let Some(of_rule) = of_rule {
                of_rule.to_vec()
            } else {
                (0..index.findings.len()).collect()
            };
            if let Some(at_path) = at_path {
                named.retain(|&at| {
                    place_of[at].is_some_and(|own| at_path.binary_search(&own).is_ok())
                });
            }
            named.retain(|&at| fits_kind(waiver, &index.findings[at]));
            named
        }))
    }

    /// For each waiver with a `function`, what it names under its `path`, in the files with findings.
    fn selections(&self, index: &FindingIndex<'_>) -> Result<Vec<Vec<Selected>>> {
        let files = &self.view.coverage.files;
        let with_findings: BTreeSet<usize> = index.by_function.keys().map(|id| id.0).collect();
        let with_findings = Vec::from_iter(with_findings);
        let paths = GlobIndex::new(with_findings.iter().map(|&at| &*files[at].path).collect());
        let mut searches = Vec::new();
        for Waiver { function, path, .. } in &self.current {
            let Some(pattern) = function else { continue };
            let searched = match path {
                Some(glob) => paths.matching(glob).iter().map(|&at| with_findings[at]).collect(),
                None => Cow::Borrowed(&with_findings[..]),
            };
            searches.push((pattern, searched));
        }
        let queries =
            Vec::from_iter(searches.iter().map(|(pattern, files)| Query { pattern, files }));
        size::named_functions("waivers", files, &queries)
    }

    /// Those that name untested code under a `patch` limit, which the next edit to it will need.
    fn awaiting_a_change(&self, rules: &[ScopedRule<'_>]) -> HashSet<usize> {
        if rules.iter().all(|scoped| scoped.rule.patch.is_none()) {
            return HashSet::default();
        }
        let uncovered = self.on_today.over_uncovered(self.view.coverage);
        let mut patch_rules: HashMap<usize, Vec<&Rule>> =
            uncovered.iter().map(|&(_, file)| (file, Vec::new())).collect();
        for scoped in rules.iter().filter(|scoped| scoped.rule.patch.is_some()) {
            for &file in &scoped.indexes {
                patch_rules.entry(file).and_modify(|rules| rules.push(scoped.rule));
            }
        }
        let is_awaited = |&(at, file): &(usize, usize)| {
            let waiver = self.current[at];
            let fits_limit =
                |limits: &Limits| waiver.metric.is_none_or(|metric| metric == limits.metric);
            let fits_code = [Code::BelowThreshold, Code::TooManyUncovered]
                .into_iter()
                .any(|code| fits_code(waiver, code));
            fits_code
                && patch_rules[&file].iter().any(|rule| {
                    waiver.rule.as_ref().is_none_or(|name| *name == rule.name)
                        && rule.patch.iter().flat_map(|patch| &patch.limits).any(fits_limit)
                })
        };
        uncovered.into_iter().filter(is_awaited).map(|(at, _)| at).collect()
    }
}

/// Everything but the path and the function.
fn fits_kind(waiver: &Waiver, finding: &Finding) -> bool {
    (waiver.rule.is_none() || waiver.rule == finding.rule)
        && (waiver.metric.is_none() || waiver.metric == finding.problem.metric())
        && fits_code(waiver, finding.code())
}

fn fits_code(waiver: &Waiver, code: Code) -> bool {
    waiver.code.as_ref().is_none_or(|name| *name == code.name())
}

/// Findings' indexes by what a waiver can name, so that each waiver looks only at its own.
struct FindingIndex<'a> {
    findings: &'a [Finding],
    /// A directory is `src/io/`, so that `src/io/**` covers it too.
    by_place: BTreeMap<String, Vec<usize>>,
    by_function: HashMap<FunctionId, Vec<usize>>,
    by_rule: HashMap<&'a str, Vec<usize>>,
    /// About a pattern that selected no function.
    unmatched: Vec<(usize, &'a str)>,
}

impl<'a> FindingIndex<'a> {
    fn new(findings: &'a [Finding]) -> Self {
        let (by_place, by_function, by_rule, unmatched) = Default::default();
        let mut index = FindingIndex { findings, by_place, by_function, by_rule, unmatched };
        for (at, finding) in findings.iter().enumerate() {
            if let Some(path) = finding.place.path() {
                let closing = if matches!(finding.place, Place::Directory(_)) { "/" } else { "" };
                index.by_place.entry(format!("{path}{closing}")).or_default().push(at);
            }
            if let Some(function) = finding.place.function() {
                index.by_function.entry(function.id).or_default().push(at);
            }
            if let Some(rule) = &finding.rule {
                index.by_rule.entry(rule).or_default().push(at);
            }
            if let Some(pattern) = finding.problem.unmatched_pattern() {
                index.unmatched.push((at, pattern));
            }
        }
        index
    }

    fn about(&self, selection: &[Selected]) -> Vec<usize> {
        let mut found = Vec::new();
        for selected in selection {
            for &at in
                self.by_function.get(&(selected.file, selected.function)).into_iter().flatten()
            {
                // A waiver for one instance of a template doesn't shield the others.
                let mut symbols = self.findings[at]
                    .place
                    .function()
                    .into_iter()
                    .flat_map(|function| &function.symbols);
                if symbols.all(|symbol| selected.symbols.contains(symbol)) {
                    found.push(at);
                }
            }
        }
        found
    }

    /// For each pattern, the findings about a missing function that it names.
    fn unmatched_by(&self, patterns: &[&Pattern]) -> Vec<Vec<usize>> {
        let mut found = vec![Vec::new(); patterns.len()];
        if self.unmatched.is_empty() {
            return found;
        }
        let mut by_text = HashMap::<&str, Vec<usize>>::default();
        for (index, pattern) in patterns.iter().enumerate() {
            by_text.entry(pattern.as_str()).or_default().push(index);
        }
        let set = PatternSet::new(patterns);
        for &(at, name) in &self.unmatched {
            let candidate = Candidate::new(name);
            let mut fitting = set.may_fit(&candidate);
            fitting.extend(set.unconditional());
            fitting.retain(|&index| patterns[index].fit(&candidate).is_some());
            for &index in fitting.iter().chain(by_text.get(name).into_iter().flatten()) {
                found[index].push(at);
            }
        }
        found
    }
}
