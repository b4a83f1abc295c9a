//! The verdict as GitHub Markdown, for the pull-request comment and the job summary.

mod escape;
mod findings;
mod page;

use self::escape::{block, code, sentence};
use self::page::Page;
use super::outline;
use crate::coverage::{Figures, Metric};
use crate::gate::{Code, Severity, Status};
use crate::render::published::Verdict;
use crate::wording::counted;

pub use escape::url_path;

pub struct Options {
    /// The repository's web address, to link sources and commits.
    pub repository: Option<String>,
    /// Tells this gate from the others on the same pull request.
    pub label: Option<String>,
    pub most_rows: usize,
    pub most_bytes: usize,
}

impl Options {
    /// GitHub refuses a comment of over 65,536 characters; this leaves room for the marker.
    pub fn comment(repository: Option<String>) -> Self {
        Options { repository, label: None, most_rows: 25, most_bytes: 64_000 }
    }
}

/// Tables lose whole rows, and say how many, until the page fits.
pub fn verdict(verdict: &Verdict, options: &Options) -> String {
    let mut most_rows = options.most_rows;
    loop {
        let mut page = Page::new(verdict, options.repository.as_deref(), most_rows);
        write(&mut page, verdict, options.label.as_deref());
        if page.text.len() <= options.most_bytes || most_rows == 0 {
            return page.text.trim_end().to_owned() + "\n";
        }
        most_rows /= 2;
    }
}

fn write(page: &mut Page<'_>, verdict: &Verdict, label: Option<&str>) {
    let gate =
        label.map_or("Coverage gate".to_owned(), |label| format!("Coverage gate {}", code(label)));
    if let Some(error) = &verdict.error {
        page.paragraph(&format!("### ⚠️ {gate} could not decide"));
        page.paragraph(block("text", error).trim_end());
        return footer(page, verdict);
    }
    let (icon, word) = if verdict.passed { ("✅", "passed") } else { ("❌", "failed") };
    page.paragraph(&format!("### {icon} {gate} {word}: {}", outline::outcome(verdict)));
    let metrics = outline::shown_metrics(verdict);
    let total = |metric: &Metric| {
        let figure = verdict.totals.get(*metric)?;
        let delta = outline::delta(
            &verdict.totals,
            verdict.baseline.as_ref().map(|baseline| &baseline.totals),
            *metric,
        );
        Some(format!(
            "{} **{}** ({}{})",
            metric.heading(),
            figure.rate(),
            figure.counts(),
            delta.map(|delta| format!(", {delta}")).unwrap_or_default()
        ))
    };
    let changed =
        verdict.patch.and_then(|patch| patch.get(Metric::Lines)).filter(|figure| figure.total > 0);
    let changed =
        changed.map(|figure| format!("Changed lines **{}** ({})", figure.rate(), figure.counts()));
    page.paragraph(
        &changed
            .into_iter()
            .chain(metrics.iter().filter_map(total))
            .collect::<Vec<_>>()
            .join(" · "),
    );
    let weakened: Vec<_> =
        verdict.findings.iter().filter(|finding| finding.code == Code::PolicyWeakened).collect();
    if !weakened.is_empty() {
        page.paragraph("⚠️ **This change weakens the coverage policy:**");
        page.list(
            weakened.iter().map(|finding| sentence(&finding.message)),
            weakened.len(),
            "change",
        );
        if weakened[0].severity == Severity::Error {
            page.paragraph(outline::AFTER_WEAKENING);
        }
    }

    findings::write(page, verdict, Severity::Error);
    for (severity, icon, noun) in
        [(Severity::Warning, "⚠️", "warning"), (Severity::Waived, "🔕", "waived finding")]
    {
        let count = verdict
            .with_severity(severity)
            .filter(|finding| finding.code != Code::PolicyWeakened)
            .count();
        if count > 0 {
            let is_open = verdict.passed && severity == Severity::Warning;
            page.details(&format!("{icon} {}", counted(count, noun)), is_open, |page| {
                findings::write(page, verdict, severity)
            });
        }
    }
    for (title, spans) in [
        ("Changed lines that did not run", &verdict.uncovered),
        ("Lines outside the change that stopped running", &verdict.lost),
    ] {
        if !outline::is_listed(verdict, spans) {
            page.details(title, false, |page| findings::span_table(page, spans));
        }
    }
    directories(page, verdict, &metrics);
    rules(page, verdict, &metrics);
    notes(page, verdict);
    page.paragraph(
        &outline::change_notes(verdict)
            .iter()
            .take(5)
            .map(|note| sentence(note))
            .collect::<Vec<_>>()
            .join(" "),
    );
    footer(page, verdict);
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

fn directories(page: &mut Page<'_>, verdict: &Verdict, metrics: &[Metric]) {
    let count = verdict.directories.len();
    page.details(
        &format!("Coverage of {}", counted(count, "directory")),
        !verdict.passed && count <= 8,
        |page| {
            let shown = outline::shown_directories(verdict, page.most_rows);
            let rows = shown.into_iter().map(|(directory, worst)| {
                let icon =
                    worst.map_or("", |worst| if worst == Severity::Error { "❌ " } else { "⚠️ " });
                [
                    vec![format!("{icon}{}", code(&directory.path))],
                    figure_cells((directory.metrics, directory.baseline), metrics),
                ]
                .concat()
            });
            page.table(&headings("Directory", metrics), rows, count, "directory");
        },
    );
}

fn rules(page: &mut Page<'_>, verdict: &Verdict, metrics: &[Metric]) {
    let mut rules: Vec<_> = verdict.rules.iter().collect();
    rules.sort_by_key(|rule| rule.status);
    let with_required = rules.iter().any(|rule| rule.required.is_some());
    let title =
        format!("{}, {} passed", counted(rules.len(), "rule"), verdict.rules_with(Status::Passed));
    page.details(&title, false, |page| {
        let rows = rules.iter().map(|rule| {
            let icon = match rule.status {
                Status::Failed => "❌",
                Status::Warned => "⚠️",
                Status::Passed => "✅",
                Status::Skipped => "⏭️",
            };
            let mut cells = figure_cells(outline::rule_figures(rule), metrics);
            for (cell, metric) in cells.iter_mut().zip(metrics) {
                cell.extend(rule.minimums.get(metric.key()).map(|min| format!(", min {min}%")));
            }
            cells.insert(0, format!("{icon} {}", code(&rule.name)));
            cells.extend(
                with_required.then(|| rule.required.map_or("–".to_owned(), |met| met.counts())),
            );
            cells
        });
        let mut headings = headings("Rule", metrics);
        headings.extend(with_required.then(|| ">Required functions".to_owned()));
        page.table(&headings, rows, rules.len(), "rule");
    });
}

fn notes(page: &mut Page<'_>, verdict: &Verdict) {
    let warnings = verdict.warnings.iter().map(|warning| sentence(&warning.message));
    let notes: Vec<_> =
        warnings.chain(outline::uncounted_notes(verdict).map(|note| sentence(&note))).collect();
    if !notes.is_empty() {
        page.details(&format!("{} on the reports", counted(notes.len(), "note")), false, |page| {
            page.list(notes.iter().cloned(), notes.len(), "note");
        });
    }
}

fn footer(page: &mut Page<'_>, verdict: &Verdict) {
    let commit = page.commit().map(|commit| format!("Commit {commit}"));
    match (&verdict.command, commit) {
        (Some(command), commit) => {
            page.paragraph(&format!(
                "{}To reproduce, make the reports and run:",
                commit.map(|text| text + ". ").unwrap_or_default()
            ));
            page.paragraph(block("sh", command).trim_end());
        }
        (None, commit) => page.paragraph(&commit.unwrap_or_default()),
    }
}
