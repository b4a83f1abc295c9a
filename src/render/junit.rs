//! JUnit XML: a test case for each rule.

use std::collections::BTreeMap;

use super::issues::issues;
use super::published::Verdict;
use super::terminal::printable;
use crate::gate::{Severity, Status};

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).replace("##[", "#&#35;[")
}

fn element(name: &str, lines: &[&str]) -> String {
    let Some(first) = lines.first() else { return String::new() };
    let message = if name == "system-out" {
        String::new()
    } else {
        format!(" message=\"{}\"", escaped(first))
    };
    // A line that starts with `::` would be a workflow command in a log.
    let body: Vec<_> = lines
        .iter()
        .map(|line| {
            escaped(line).replacen("::", ":&#58;", usize::from(line.trim_start().starts_with("::")))
        })
        .collect();
    format!("<{name}{message}>{}</{name}>", body.join("\n"))
}

pub fn verdict(verdict: &Verdict) -> String {
    let mut issues: Vec<_> = issues(verdict, None).collect();
    // JUnit has no field for a place.
    for issue in &mut issues {
        if issue.finding.line.is_some() || !issue.finding.spans.is_empty() {
            issue.message += &format!(", at {}:{}", issue.path, issue.line);
        }
    }
    let mut by_rule = BTreeMap::<Option<&str>, [Vec<&str>; 2]>::new();
    for issue in &issues {
        by_rule.entry(issue.finding.rule.as_deref()).or_default()
            [usize::from(issue.finding.severity == Severity::Error)]
        .push(&issue.message);
    }
    let case = |name: &str, content: String| {
        format!(
            "    <testcase classname=\"covkeeper\" name=\"{}\">{content}</testcase>\n",
            escaped(name)
        )
    };
    let mut cases = Vec::new();
    for rule in &verdict.rules {
        let [others, errors] = by_rule.remove(&Some(&*rule.name)).unwrap_or_default();
        let skipped = if rule.status == Status::Skipped { "<skipped/>" } else { "" };
        cases.push(case(
            &rule.name,
            format!("{skipped}{}{}", element("failure", &errors), element("system-out", &others)),
        ));
    }
    let mut failed = verdict.rules_with(Status::Failed);
    if let Some([notes, errors]) = by_rule.get(&None) {
        cases.push(case("the policy", element("failure", errors) + &element("system-out", notes)));
        failed += usize::from(!errors.is_empty());
    }
    cases.extend(verdict.error.iter().map(|error| {
        case("could not decide", element("error", &error.lines().collect::<Vec<_>>()))
    }));
    let notes = Vec::from_iter(super::outline::disclosures(verdict));
    if !notes.is_empty() {
        let notes = Vec::from_iter(notes.iter().map(String::as_str));
        cases.push(case("notes", element("system-out", &notes)));
    }
    let (skipped, errors) =
        (verdict.rules_with(Status::Skipped), u8::from(verdict.error.is_some()));
    let counts = format!(
        "name=\"covkeeper\" tests=\"{}\" failures=\"{failed}\" errors=\"{errors}\"",
        cases.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts} skipped=\"{skipped}\">\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}
