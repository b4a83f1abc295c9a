//! `unmeasured_code`: statements in a measured file that no report measures, and so no figure counts.

use super::evidence::Outlines;
use super::finding::{Finding, Place};
use super::problem::Problem;
use super::scoped::ScopedRule;
use super::span::Span;
use crate::change::FileChange;
use crate::coverage::{MeasuredFile, Metric};
use crate::policy::{Level, Policy};
use crate::source::{Outline, Region, RegionKind, is_test};
use crate::symbol::Candidate;

pub struct Unbuilt<'a> {
    pub policy: &'a Policy,
    pub outlines: Option<&'a Outlines>,
}

impl Unbuilt<'_> {
    pub fn under_rule(&self, scoped: &ScopedRule<'_>) -> Vec<Finding> {
        let Some(level) = scoped.rule.unmeasured_code else { return Vec::new() };
        scoped.files().flat_map(|file| self.in_file(scoped, level, file, None)).collect()
    }

    /// With a change, only its new code.
    pub fn in_file(
        &self,
        scoped: &ScopedRule<'_>,
        level: Level,
        file: &MeasuredFile,
        change: Option<&FileChange>,
    ) -> Vec<Finding> {
        let Some(outline) = self.outlines.and_then(|outlines| outlines.get(&file.path)) else {
            return Vec::new();
        };
        // Without any line, the file as a whole is unmeasured.
        let has_no_line = file.data.lines.is_empty() && file.left_out.lines.is_empty();
        if has_no_line || outline.is_renumbered || is_test(&file.path) {
            return Vec::new();
        }
        let mut findings = Vec::new();
        for region in self.unmeasured_regions(file, outline) {
            let mut lines = outline.statements_within(region.first, region.last).to_vec();
            lines.retain(|&line| change.is_none_or(|change| change.touches((line, line))));
            let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { continue };
            let problem =
                Problem::CodeNotMeasured { region: region.kind.clone(), lines: (first, last) };
            let mut finding = scoped.finding_up_to(level, problem).at(Place::of_file(file));
            finding.spans =
                vec![Span::new(&file.path, (first, last), name_of(region).map(str::to_owned))];
            findings.push(finding);
        }
        findings
    }

    /// The outermost ones, since they are the cause.
    fn unmeasured_regions<'o>(&self, file: &MeasuredFile, outline: &'o Outline) -> Vec<&'o Region> {
        let (mut found, mut settled) = (Vec::new(), 0);
        for region in &outline.regions {
            if region.last <= settled {
                continue;
            }
            if self.is_excluded(file, region) {
                settled = region.last;
            } else if !is_measured(file, region) {
                settled = region.last;
                found.push(region);
            }
        }
        found
    }

    fn is_excluded(&self, file: &MeasuredFile, region: &Region) -> bool {
        if matches!(region.kind, RegionKind::Conditional(_)) {
            return false;
        }
        let is_named = |name: &str| {
            self.policy
                .exclude
                .functions
                .iter()
                .any(|pattern| pattern.fit(&Candidate::new(name)).is_some())
        };
        file.excluded
            .iter()
            .any(|function| (region.first..=region.opening_end).contains(&function.line))
            || name_of(region).is_some_and(is_named)
    }
}

fn name_of(region: &Region) -> Option<&str> {
    match &region.kind {
        RegionKind::Function { name, .. } => name.as_deref(),
        RegionKind::Conditional(_) => None,
    }
}

fn is_measured(file: &MeasuredFile, region: &Region) -> bool {
    let has_items = |metric| {
        file.figure_within(metric, region.first, region.last).is_some_and(|figure| figure.total > 0)
    };
    let next_function =
        file.functions.get(file.functions.partition_point(|function| function.line < region.first));
    let omitted = &file.left_out.lines;
    let next_omitted = omitted.get(omitted.partition_point(|&line| line < region.first));
    Metric::ALL.into_iter().any(has_items)
        || next_omitted.is_some_and(|&line| line <= region.last)
        || next_function.is_some_and(|function| function.line <= region.last)
        || file
            .excluded
            .iter()
            .any(|function| (region.first..=region.last).contains(&function.line))
}
