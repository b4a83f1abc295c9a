//! Invalid markers, and the markers and names by which a change hides more code.

use foldhash::{HashMap, HashSet};

use super::code::Severity;
use super::evidence::Evidence;
use super::explain::exclusion_of;
use super::finding::{Finding, Place};
use super::problem::Problem;
use super::weakening::{MarkerPlace, Weakening};
use crate::change::{Change, FileChange, LineFate, Trail};
use crate::coverage::{Coverage, Items, MeasuredFile, Metric};
use crate::policy::Policy;
use crate::source::{Mark, is_test, kind_of};

/// The marks in both versions of a changed file.
pub struct ChangedMarks {
    /// Its index in the change.
    pub file: usize,
    pub old: Vec<Mark>,
    pub new: Vec<Mark>,
    pub old_line_count: u32,
}

pub fn invalid(coverage: &Coverage) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &coverage.files {
        for marker in &file.left_out.invalid_markers {
            let finding = Finding::warning(Problem::MarkerInvalid(marker.clone()));
            findings
                .push(Finding { severity: Severity::Error, ..finding.at(Place::of_file(file)) });
        }
    }
    findings
}

pub fn weakenings(policy: &Policy, evidence: &Evidence<'_>) -> Vec<Weakening> {
    let Some(change) = evidence.change() else { return Vec::new() };
    let formerly = FormerlyMarked::of(change, &evidence.changed_marks);
    let mut found = renamed_to_tests(policy, evidence, change);
    for marks in &evidence.changed_marks {
        let file = &change.files[marks.file];
        let Some(path) = file.path.as_deref() else { continue };
        let measured = evidence.coverage.file(path);
        let old_markers: HashSet<u32> = marks.old.iter().map(|mark| mark.line).collect();
        for mark in &marks.new {
            let mut lines = formerly.newly_under(mark, path, file);
            // Where the key is off, a marker still hides code if the report's producer obeys it.
            if !policy.exclude.markers.is_on() && is_still_counted(mark, measured) {
                continue;
            }
            lines.sort_unstable();
            let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { continue };
            let place = MarkerPlace {
                path: path.to_owned(),
                line: mark.line,
                marker: mark.name.clone(),
                reason: mark.reason.clone(),
                lines: (first, last),
            };
            let was_there = file.old_line(mark.line).is_some_and(|old| old_markers.contains(&old));
            found.push(if was_there {
                Weakening::MarkerWidened(place)
            } else {
                Weakening::MarkerAdded(place)
            });
        }
    }
    found
}

/// A name hides code as well as a marker does.
fn renamed_to_tests(policy: &Policy, evidence: &Evidence<'_>, change: &Change) -> Vec<Weakening> {
    if !policy.exclude.tests {
        return Vec::new();
    }
    let kinds: HashSet<_> =
        evidence.coverage.files.iter().filter_map(|file| kind_of(&file.path)).collect();
    let mut found = Vec::new();
    for file in &change.files {
        if let (Some(old), Some(new)) = (&file.old_path, &file.path)
            && is_test(new)
            && exclusion_of(policy, old).is_none()
            && kind_of(old).is_some_and(|kind| kinds.contains(&kind))
        {
            found.push(Weakening::RenamedToTest { old: old.clone(), new: new.clone() });
        }
    }
    found
}

fn is_still_counted(mark: &Mark, file: Option<&MeasuredFile>) -> bool {
    let Some(file) = file else { return false };
    mark.parts.iter().any(|&((first, last), items)| {
        let metric = if items == Items::All { Metric::Lines } else { Metric::Branches };
        match file.figure_within(metric, first, last) {
            Some(figure) if mark.passes_for_covered() => figure.uncovered() > 0,
            Some(figure) => figure.total > 0,
            // Nothing is hidden of a metric that no report has.
            None => true,
        }
    })
}

/// Today's lines whose code was under a marker before, and whether that took all of its items.
struct FormerlyMarked<'a>(HashMap<(&'a str, u32), bool>);

impl<'a> FormerlyMarked<'a> {
    fn of(change: &'a Change, changed: &[ChangedMarks]) -> Self {
        let mut lines = HashMap::<_, bool>::default();
        for marks in changed {
            for &((first, last), items) in marks.old.iter().flat_map(|mark| &mark.parts) {
                for old_line in first..=last.min(marks.old_line_count) {
                    let (path, line, parts) =
                        match change.follow(&change.files[marks.file], old_line) {
                            Trail::Kept { path, line, parts } => (path, line, parts),
                            Trail::Replaced { path, line } => (path, line, &[][..]),
                            Trail::Deleted => continue,
                        };
                    for &line in parts.iter().chain([&line]) {
                        *lines.entry((path, line)).or_default() |= items == Items::All;
                    }
                }
            }
        }
        FormerlyMarked(lines)
    }

    /// The lines with code from which the mark takes more than any marker did.
    fn newly_under(&self, mark: &Mark, path: &'a str, file: &FileChange) -> Vec<u32> {
        let code = file.comparison.as_ref().map_or(&[][..], |comparison| &comparison.lines);
        let mut lines = Vec::new();
        for &((first, last), items) in &mark.parts {
            let from = &code[code.partition_point(|(line, _)| *line < first)..];
            for &(line, fate) in from.iter().take_while(|(line, _)| *line <= last) {
                let was_marked =
                    self.0.get(&(path, line)).is_some_and(|&whole| whole || items != Items::All);
                if !was_marked && fate != LineFate::NotCode {
                    lines.push(line);
                }
            }
        }
        lines
    }
}
