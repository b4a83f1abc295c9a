//! The last fold: old debt, every rule and directory, notes, and how to reproduce the verdict.

use super::escape::{block, code, sentence};
use super::findings;
use super::page::Page;
use crate::coverage::{Figures, Metric};
use crate::diagnostic::WarningCode;
use crate::gate::{Severity, Status};
use crate::render::outline;
use crate::render::published::{Finding, Verdict};

/// `findings` are those that the page hasn't shown yet.
pub fn write(page: &mut Page<'_>, verdict: &Verdict, findings: &[&Finding]) {
    let metrics = outline::shown_metrics(verdict);
    page.fold(&format!("Details: {}", outline::outcome(verdict)), |page| {
        for (severity, heading) in [(Severity::Warning, "Warnings"), (Severity::Waived, "Waived")] {
            let mut own = findings.to_vec();
            own.retain(|finding| finding.severity == severity);
            if !own.is_empty() {
                page.paragraph(&format!("**{heading}**"));
                findings::in_full(page, &own);
            }
        }
        if !outline::is_listed(verdict, &verdict.uncovered) {
            page.paragraph("**New code that never ran**");
            findings::list_places(page, &verdict.uncovered);
        }
        totals(page, verdict, &metrics);
        rules(page, verdict, &metrics);
        directories(page, verdict, &metrics);
        notes(page, verdict);
        reproduction(page, verdict);
    });
}

fn figure_cells((figures, before): (Figures, Option<Figures>), metrics: &[Metric]) -> Vec<String> {
    let cell = |&metric: &Metric| {
        let delta =
            outline::delta(&figures, before.as_ref(), metric).map(|delta| format!(" **{delta}**"));
        figures
            .get(metric)
            .map_or("–".to_owned(), |figure| format!("{figure}{}", delta.unwrap_or_default()))
    };
    metrics.iter().map(cell).collect()
}

fn headings(first: &'static str, metrics: &[Metric]) -> Vec<String> {
    std::iter::once(first.to_owned())
        .chain(metrics.iter().map(|metric| format!(">{}", metric.heading())))
        .collect()
}

fn totals(page: &mut Page<'_>, verdict: &Verdict, metrics: &[Metric]) {
    // A rule for all files shows them already.
    if verdict.rules.iter().any(|rule| !rule.patch_only && rule.metrics == verdict.totals) {
        return;
    }
    let before = verdict.baseline.as_ref().map(|baseline| baseline.totals);
    let cells = figure_cells((verdict.totals, before), metrics);
    let named = metrics.iter().zip(cells).map(|(own, cell)| format!("{} {cell}", own.heading()));
    page.paragraph(&named.collect::<Vec<_>>().join(" · "));
}

fn directories(page: &mut Page<'_>, verdict: &Verdict, metrics: &[Metric]) {
    let mut rows = Vec::new();
    for (directory, worst) in outline::shown_directories(verdict, page.most_rows) {
        let icon = match worst {
            Some(Severity::Error) => "❌ ",
            Some(_) => "⚠️ ",
            None => "",
        };
        let mut cells = figure_cells((directory.metrics, directory.baseline), metrics);
        cells.insert(0, format!("{icon}{}", code(&directory.path)));
        rows.push(cells);
    }
    let count = verdict.directories.len();
    page.table(&headings("Directory", metrics), rows.into_iter(), count, "directory");
}

fn rules(page: &mut Page<'_>, verdict: &Verdict, metrics: &[Metric]) {
    let mut rules: Vec<_> = verdict.rules.iter().collect();
    let overridden = outline::overridden_rules(verdict);
    rules.sort_by_key(|rule| (!overridden.contains(&*rule.name), rule.status));
    let with_required = rules.iter().any(|rule| rule.required.is_some());
    let rows = rules.iter().map(|rule| {
        let icon = match rule.status {
            Status::Failed => "❌",
            _ if overridden.contains(&*rule.name) => "🔓",
            Status::Warned => "⚠️",
            Status::Passed => "✅",
            Status::Skipped => "⏭️",
        };
        let mut cells = figure_cells(outline::rule_figures(rule), metrics);
        for (cell, metric) in cells.iter_mut().zip(metrics) {
            cell.extend(rule.minimums.get(metric.key()).map(|min| format!(", min {min}%")));
        }
        cells.insert(0, format!("{icon} {}", code(&rule.name)));
        if with_required {
            cells.push(rule.required.map_or("–".to_owned(), |met| met.counts()));
        }
        cells
    });
    let mut headings = headings("Rule", metrics);
    if with_required {
        headings.push(">Required functions".to_owned());
    }
    page.table(&headings, rows, rules.len(), "rule");
}

fn notes(page: &mut Page<'_>, verdict: &Verdict) {
    let mut notes = outline::change_notes(verdict);
    notes.extend(outline::uncounted_notes(verdict));
    let unsaid = verdict.warnings.iter().filter(|own| own.code != WarningCode::OverrideUnavailable);
    notes.extend(unsaid.map(|warning| warning.message.clone()));
    page.list(notes.iter().map(|note| sentence(note)), notes.len(), "note");
}

pub fn reproduction(page: &mut Page<'_>, verdict: &Verdict) {
    let commit = page.commit().map(|commit| format!("Commit {commit}. ")).unwrap_or_default();
    let Some(command) = &verdict.command else { return page.paragraph(commit.trim_end()) };
    page.paragraph(&format!("{commit}To reproduce, make the reports and run:"));
    page.paragraph(block("sh", command).trim_end());
}
