//! The verdict for a terminal: failures, then a table, then one closing line.

use anstyle::Style;

use super::columns::{Row, table};
use super::function_name::quoted;
use super::outline::{self, heading};
use super::published::{Finding, Span, Verdict};
use super::terminal::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, printable, wrap};
use crate::coverage::Metric;
use crate::gate::{Code, Severity, Status};
use crate::wording::{abridged, counted};

const MOST_GROUPS: usize = 12;
/// For each kind of finding in a rule, so that a hundred files can't hide one function.
const MOST_OF_A_KIND: usize = 10;
const MOST_RULES: usize = 20;
const MOST_DIRECTORIES: usize = 15;
const LONGEST_MESSAGE: usize = 1200;

pub fn verdict(verdict: &Verdict, width: usize) -> String {
    if let Some(error) = &verdict.error {
        let reason: String = error.lines().map(|line| format!("{}\n", printable(line))).collect();
        return format!("{reason}\n{} could not decide\n", paint(BAD, "ERROR"));
    }
    let mut out = String::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Waived] {
        let findings: Vec<&Finding> = verdict.with_severity(severity).collect();
        let groups: Vec<_> = findings.chunk_by(|a, b| heading(a) == heading(b)).collect();
        groups
            .iter()
            .take(MOST_GROUPS)
            .for_each(|group| out += &rule_findings(verdict, group, width));
        if let Some(rest) = groups.get(MOST_GROUPS..).filter(|rest| !rest.is_empty()) {
            let (findings, rules) =
                (counted(rest.concat().len(), "more finding"), counted(rest.len(), "rule"));
            out += &format!(
                "{}\n\n",
                paint(FAINT, format!("… and {findings} in {rules}; `--format json` lists all"))
            );
        }
    }
    for (title, spans) in [
        ("Changed lines that did not run", &verdict.uncovered),
        ("Lines outside the change that stopped running", &verdict.lost),
    ] {
        if !outline::is_listed(verdict, spans) {
            out += &format!("{}\n{}\n", paint(STRONG, title), places(spans, 2, width));
        }
    }
    out += &table(&rows(verdict), &outline::shown_metrics(verdict), width, true);
    let notes = outline::change_notes(verdict).into_iter().chain(outline::uncounted_notes(verdict));
    out.extend(notes.map(|note| paint(FAINT, wrap(&note, 0, 2, width)) + "\n"));
    if let Some(note) = outline::override_note(verdict).or(outline::possible_override_note(verdict))
    {
        out += &format!("\n{}\n", wrap(&abridged(&note, LONGEST_MESSAGE), 0, 2, width));
    }
    let word = if verdict.passed { paint(GOOD, "PASSED") } else { paint(BAD, "FAILED") };
    let lines =
        verdict.totals.get(Metric::Lines).map(|figure| format!("; lines at {}", figure.rate()));
    out + &format!("\n{word}  {}{}\n", outline::outcome(verdict), lines.unwrap_or_default())
}

fn rule_findings(verdict: &Verdict, findings: &[&Finding], width: usize) -> String {
    let (word, style) = match findings[0].severity {
        Severity::Error => ("FAIL", BAD),
        Severity::Warning => ("WARN", DOUBTFUL),
        Severity::Waived => ("WAIVED", FAINT),
    };
    let name = heading(findings[0]);
    let mut out = format!("{} {}\n", paint(style, word), paint(STRONG, printable(name)));
    let mut kinds: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match kinds
            .iter_mut()
            .find(|kind| (kind[0].code, kind[0].metric) == (finding.code, finding.metric))
        {
            Some(kind) => kind.push(finding),
            None => kinds.push(vec![finding]),
        }
    }
    for kind in kinds {
        kind.iter().take(MOST_OF_A_KIND).for_each(|finding| out += &entry(finding, width));
        if kind.len() > MOST_OF_A_KIND {
            let rest = crate::wording::number((kind.len() - MOST_OF_A_KIND) as u64);
            out += &format!(
                "  {}\n",
                paint(FAINT, format!("… and {rest} more like these; `--format json` lists all"))
            );
        }
    }
    if findings[0].code == Code::PolicyWeakened && findings[0].severity == Severity::Error {
        out += &format!("  {}\n", wrap(&outline::after_weakening(verdict), 2, 2, width));
    }
    out + "\n"
}

fn entry(finding: &Finding, width: usize) -> String {
    // The remedy for all weakenings follows the last.
    let message =
        if finding.code == Code::PolicyWeakened { finding.cause() } else { &finding.message };
    let mut out = format!("  {}\n", wrap(&abridged(message, LONGEST_MESSAGE), 2, 4, width));
    let mut detail = |style: Style, text: String| {
        out += &format!("    {}\n", paint(style, wrap(&text, 4, 6, width)))
    };
    if let Some(place) = outline::location(finding) {
        detail(FAINT, format!("at {place}"));
    }
    if let Some(advice) = outline::advice(finding) {
        detail(Style::new(), advice);
    }
    for (target, metric) in finding
        .next
        .iter()
        .zip(finding.metric.into_iter().cycle())
        .filter(|_| finding.reason.is_none())
    {
        let place = if target.line > 0 {
            format!("{}:{}", target.path, target.line)
        } else {
            target.path.clone()
        };
        let gain = match metric {
            Metric::Functions => String::new(),
            _ => format!(" for {}", counted(target.uncovered, metric.noun())),
        };
        detail(Style::new(), format!("test {}{gain}, at {place}", quoted(&target.function)));
    }
    if let Some(reason) = &finding.reason {
        detail(Style::new(), format!("{}: {reason}", outline::waiver_label(finding)));
    }
    out + &places(&finding.spans, 4, width)
}

fn places(spans: &[Span], indent: usize, width: usize) -> String {
    let groups = outline::grouped(spans);
    let line = |same: &&[Span]| {
        let mut ranges: Vec<_> = same
            .iter()
            .take(MOST_OF_A_KIND)
            .map(|span| outline::range((span.line, span.end)))
            .collect();
        ranges.extend((same.len() > MOST_OF_A_KIND).then(|| "…".to_owned()));
        let lines =
            if same[0].line == 0 { String::new() } else { format!(":{}", ranges.join(",")) };
        let function = same[0]
            .function
            .as_ref()
            .map(|name| format!(" in {}", quoted(name)))
            .unwrap_or_default();
        format!(
            "{:indent$}{}\n",
            "",
            wrap(&format!("{}{lines}{function}", same[0].path), indent, indent + 2, width)
        )
    };
    let rest = groups
        .len()
        .checked_sub(MOST_OF_A_KIND + 1)
        .map(|rest| format!("… and {}", counted(rest + 1, "more place")));
    groups
        .iter()
        .take(MOST_OF_A_KIND)
        .map(line)
        .chain(rest.map(|text| format!("{:indent$}{}\n", "", paint(FAINT, text))))
        .collect()
}

fn rows(verdict: &Verdict) -> Vec<Row> {
    let (failed, warned) = (Some(('✗', BAD)), Some(('!', DOUBTFUL)));
    let mut rules: Vec<_> = verdict.rules.iter().collect();
    rules.sort_by_key(|rule| rule.status);
    let mut rows = vec![Row::Heading("Rule")];
    let overridden = outline::overridden_rules(verdict);
    for rule in rules.iter().take(MOST_RULES) {
        let mark = match rule.status {
            Status::Failed => failed,
            Status::Warned => warned,
            _ if overridden.contains(&*rule.name) => warned,
            Status::Passed => Some(('✓', GOOD)),
            Status::Skipped => Some(('-', FAINT)),
        };
        let (figures, before) = outline::rule_figures(rule);
        rows.push(Row::Figures { mark, label: rule.name.clone(), figures, before });
    }
    if rules.len() > MOST_RULES {
        rows.push(Row::Note(format!("… and {}", counted(rules.len() - MOST_RULES, "more rule"))));
    }
    rows.extend([Row::Note(String::new()), Row::Heading("Directory")]);
    for (directory, worst) in outline::shown_directories(verdict, MOST_DIRECTORIES) {
        let mark = worst.and_then(|worst| if worst == Severity::Error { failed } else { warned });
        rows.push(Row::Figures {
            mark,
            label: directory.path.clone(),
            figures: directory.metrics,
            before: directory.baseline,
        });
    }
    if verdict.directories.len() > MOST_DIRECTORIES {
        let rest = counted(verdict.directories.len() - MOST_DIRECTORIES, "more directory");
        rows.push(Row::Note(format!("… and {rest}; `covkeeper summary` lists all")));
    }
    let before = verdict.baseline.as_ref().map(|baseline| baseline.totals);
    rows.push(Row::Figures {
        mark: None,
        label: "Total".to_owned(),
        figures: verdict.totals,
        before,
    });
    rows.extend(verdict.patch.map(|figures| Row::plain("Changed code", figures)));
    rows
}
