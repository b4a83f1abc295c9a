//! GitHub workflow commands that pin findings to their files.

use std::cmp::Reverse;

use super::function_name::quoted;
use super::outline;
use super::published::{Finding, Span, Verdict};
use super::terminal::printable;
use crate::gate::{Code, Severity};
use crate::wording::abridged;

/// The runner keeps ten of each level for a step. One warning is left for a failure to comment.
const LEVELS: [(Severity, &str, usize); 2] =
    [(Severity::Error, "error", 10), (Severity::Warning, "warning", 9)];
/// The runner cuts a message at 4,096 characters.
const LONGEST_MESSAGE: usize = 1000;

pub fn annotations(verdict: &Verdict) -> String {
    if let Some(error) = &verdict.error {
        return command("error", &[("title", "Coverage gate could not decide".to_owned())], error);
    }
    let mut out = String::new();
    for (severity, level, most) in LEVELS {
        let mut findings: Vec<&Finding> = verdict
            .with_severity(severity)
            .filter(|own| own.rule.is_some() || own.path.is_some())
            .collect();
        // What can't be counted (a function that never ran, a missing report) is the worst.
        findings.sort_by_key(|finding| Reverse(finding.needed.unwrap_or(u64::MAX)));
        out.extend(
            findings.into_iter().flat_map(|finding| of_finding(verdict, level, finding)).take(most),
        );
    }
    let notes = [outline::override_note(verdict), outline::refactored_note(verdict)];
    for note in notes.into_iter().flatten().chain(outline::disclosures(verdict)) {
        out += &command("notice", &[("title", "Coverage".to_owned())], &printable(&note));
    }
    out
}

/// One for each of its spans, longest first; or one for the finding itself.
fn of_finding<'a>(
    verdict: &'a Verdict,
    level: &'a str,
    finding: &'a Finding,
) -> impl Iterator<Item = String> + 'a {
    let mut spans: Vec<Option<&Span>> =
        finding.spans.iter().filter(|span| span.line > 0).map(Some).collect();
    spans.sort_by_key(|span| Reverse(span.map(|span| span.end - span.line)));
    spans.extend(spans.is_empty().then_some(None));
    spans.into_iter().map(move |span| annotation(verdict, level, finding, span))
}

fn annotation(verdict: &Verdict, level: &str, finding: &Finding, span: Option<&Span>) -> String {
    let mut properties = Vec::new();
    let path = span.map(|span| &*span.path).or(finding.file());
    let lines = span.map(|span| span.head.unwrap_or((span.line, span.end)));
    properties.extend(path.map(|path| ("file", verdict.repository_path(path))));
    properties.extend(
        lines
            .map(|lines| lines.0)
            .or(finding.head_line)
            .or(finding.line)
            .map(|line| ("line", line.to_string())),
    );
    properties.extend(lines.map(|lines| ("endLine", lines.1.to_string())));
    properties.push((
        "title",
        format!(
            "Coverage: {}",
            abridged(finding.rule.as_deref().unwrap_or(finding.code.name()), 200)
        ),
    ));
    let advice = outline::advice(finding).map(|advice| format!("; {advice}")).unwrap_or_default();
    let state = match finding.code {
        Code::CoverageLost => "No longer runs",
        Code::CodeNotMeasured => "Not measured",
        _ => "Not covered",
    };
    let lead = span.map(|span| {
        format!(
            "{state}{}; ",
            span.function.as_ref().map(|name| format!(" in {}", quoted(name))).unwrap_or_default()
        )
    });
    command(
        level,
        &properties,
        &printable(&format!("{}{}{advice}", lead.unwrap_or_default(), finding.message)),
    )
}

pub fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let escape = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "##\\[")
    };
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", escape(&printable(value)).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    let lines: Vec<_> = message.lines().map(printable).collect();
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        escape(&abridged(&lines.join("\n"), LONGEST_MESSAGE))
    )
}
