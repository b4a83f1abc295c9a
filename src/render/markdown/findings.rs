//! The findings of one severity: missed limits, functions that didn't run, and the rest.

use super::escape::{code, prose, sentence};
use super::page::Page;
use crate::gate::{Code, Scope, Severity};
use crate::render::function_name::marked_up;
use crate::render::outline;
use crate::render::published::{
    Finding, Span, Target, Verdict, how_often_it_ran, which_instances_ran_too_seldom,
};
use crate::wording::{abridged, counted, number};

pub fn write(page: &mut Page<'_>, verdict: &Verdict, severity: Severity) {
    let (mut limits, mut functions, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for finding in verdict.with_severity(severity) {
        match finding.code {
            Code::PolicyWeakened => {}
            _ if severity == Severity::Waived => others.push(finding),
            Code::BelowThreshold | Code::TooManyUncovered if limit_cells(finding).is_some() => {
                limits.push(finding)
            }
            Code::FunctionNotRun if finding.function.is_some() => functions.push(finding),
            _ => others.push(finding),
        }
    }
    for findings in [&mut limits, &mut functions, &mut others] {
        keep_every_rule_visible(findings, page.most_rows);
    }
    if !limits.is_empty() {
        let rows: Vec<_> =
            limits.iter().take(page.most_rows).map(|finding| limit_row(page, finding)).collect();
        page.table(
            &["Rule", "Where", "Metric", ">Coverage", ">Limit", "To pass, cover"],
            rows.into_iter(),
            limits.len(),
            "missed limit",
        );
        what_to_test_next(page, &limits);
    }
    if !functions.is_empty() {
        let rows: Vec<_> = functions
            .iter()
            .take(page.most_rows)
            .map(|finding| function_row(page, finding))
            .collect();
        page.table(
            &["Rule", "Required function", "Problem"],
            rows.into_iter(),
            functions.len(),
            "function",
        );
    }
    let items: Vec<_> =
        others.iter().take(page.most_rows).map(|finding| item(page, finding)).collect();
    page.list(items.into_iter(), others.len(), "finding");
    for (title, is_lost) in [
        ("Changed code that is not covered", false),
        ("Code outside the change that stopped running", true),
    ] {
        let findings = verdict
            .with_severity(severity)
            // Its own sentence says where, and it need not be changed code.
            .filter(|finding| finding.code != Code::CodeNotMeasured)
            .filter(|finding| (finding.code == Code::CoverageLost) == is_lost);
        let mut spans: Vec<Span> = findings.flat_map(|finding| finding.spans.clone()).collect();
        spans.sort_by(|a, b| (&a.path, a.line, b.end).cmp(&(&b.path, b.line, a.end)));
        spans.dedup_by(|later, kept| {
            later.path == kept.path && later.function == kept.function && later.end <= kept.end
        });
        if !spans.is_empty() && severity != Severity::Waived {
            page.paragraph(&format!("**{title}**"));
            span_table(page, &spans);
        }
    }
}

fn what_to_test_next(page: &mut Page<'_>, limits: &[&Finding]) {
    let targets = limits
        .iter()
        .filter_map(|finding| Some((finding.metric?, &finding.next)))
        .flat_map(|(metric, next)| next.iter().map(move |target| (metric, target)));
    let mut seen = foldhash::HashSet::default();
    let targets = targets
        .filter(|(_, target)| seen.insert((&target.path, &target.function)))
        .take(page.most_rows.min(6));
    let item = |(metric, target): (crate::coverage::Metric, &Target)| {
        let lines = Some((target.line, target.line)).filter(|_| target.line > 0);
        format!(
            "{} ({})",
            marked_up(&target.function, target.line, |name| page.source(
                name,
                Some(&target.path),
                lines,
                None
            )),
            counted(target.uncovered, metric.noun())
        )
    };
    let items: Vec<_> = targets.map(item).collect();
    if !items.is_empty() {
        page.paragraph(&format!("**Test next:** {}", items.join(", ")));
    }
}

pub fn span_table(page: &mut Page<'_>, spans: &[Span]) {
    const MOST_RANGES: usize = 8;
    let groups = outline::grouped(spans);
    let row = |same: &&[Span]| {
        let link = |span: &Span| {
            page.source(
                &outline::range(span.head.unwrap_or((span.line, span.end))),
                Some(&span.path),
                Some((span.line, span.end)),
                span.head,
            )
        };
        let mut ranges: Vec<_> =
            same.iter().filter(|span| span.line > 0).take(MOST_RANGES).map(link).collect();
        ranges.extend(
            (same.len() > MOST_RANGES).then(|| format!("and {} more", same.len() - MOST_RANGES)),
        );
        vec![
            code(&same[0].path),
            same[0].function.as_deref().map(|name| marked_up(name, 0, code)).unwrap_or_default(),
            ranges.join(", "),
        ]
    };
    let rows: Vec<_> = groups.iter().take(page.most_rows).map(row).collect();
    page.table(&["File", "Function", "Lines"], rows.into_iter(), groups.len(), "place");
}

/// Where rows must be dropped, one rule's thousand files don't crowd out the next rule.
fn keep_every_rule_visible(findings: &mut Vec<&Finding>, most: usize) {
    if findings.len() > most {
        let ranks = findings.chunk_by(|a, b| a.rule == b.rule).flat_map(|same| 0..same.len());
        let mut order: Vec<(usize, usize)> = ranks.zip(0..).collect();
        order.sort_unstable();
        order[..most].sort_by_key(|(_, index)| *index);
        *findings = order.into_iter().map(|(_, index)| findings[index]).collect();
    }
}

fn rule(finding: &Finding) -> String {
    finding.rule.as_deref().map(code).unwrap_or_default()
}

fn linked_function(page: &Page<'_>, name: &str, finding: &Finding) -> String {
    marked_up(name, finding.line.unwrap_or(0), |name| linked(page, name, finding))
}

fn linked(page: &Page<'_>, label: &str, finding: &Finding) -> String {
    page.source(
        label,
        finding.file(),
        finding.line.map(|line| (line, line)),
        finding.head_line.map(|line| (line, line)),
    )
}

/// Metric, coverage, limit, and what to do.
fn limit_cells(finding: &Finding) -> Option<[String; 4]> {
    let (metric, figure, limit) = (finding.metric?, finding.figure()?, finding.limit.as_ref()?);
    let (coverage, limit) = match finding.code {
        Code::BelowThreshold => {
            (format!("**{}** ({})", figure.rate(), figure.counts()), format!("{limit}%"))
        }
        _ => (
            format!("**{} uncovered** ({})", number(figure.uncovered()), figure.counts()),
            format!("at most {limit}"),
        ),
    };
    Some([
        metric.heading().to_owned(),
        coverage,
        limit,
        counted(finding.needed?, &format!("more {}", metric.noun())),
    ])
}

fn limit_row(page: &Page<'_>, finding: &Finding) -> Vec<String> {
    let place = match (&finding.function, &finding.path) {
        (Some(name), _) => linked_function(page, name, finding),
        (None, Some(path)) => linked(page, path, finding),
        _ if finding.scope == Scope::Patch => "changed code".to_owned(),
        _ => "in total".to_owned(),
    };
    [rule(finding), place].into_iter().chain(limit_cells(finding).into_iter().flatten()).collect()
}

fn function_row(page: &Page<'_>, finding: &Finding) -> Vec<String> {
    let name = finding.function.as_deref().unwrap_or_default();
    let required = finding.limit.as_ref().and_then(|limit| limit.as_u64());
    let problem = match (finding.hits, finding.total, required) {
        _ if finding.alternatives.is_some() => finding.message.clone(),
        (Some(hits), None, Some(required)) => how_often_it_ran(hits, required),
        (_, Some(total), Some(required)) if !finding.instances.is_empty() => {
            which_instances_ran_too_seldom(&finding.instances, total, required)
        }
        _ => finding.message.clone(),
    };
    let mut function = linked_function(page, name, finding);
    if function == marked_up(name, finding.line.unwrap_or(0), code) {
        function.extend(outline::location(finding).map(|place| format!(" in {}", code(&place))));
    }
    vec![rule(finding), function, sentence(&problem)]
}

fn item(page: &Page<'_>, finding: &Finding) -> String {
    let mut text =
        finding.rule.as_ref().map(|_| format!("{}: ", rule(finding))).unwrap_or_default();
    text += &sentence(&finding.message);
    text.extend(
        outline::location(finding).map(|place| format!(" ({})", linked(page, &place, finding))),
    );
    text.extend(outline::advice(finding).map(|advice| format!("; {}", sentence(&advice))));
    if let Some(reason) = &finding.reason {
        let label = abridged(&outline::waiver_label(finding), 40);
        text += &format!(" — {}: {}", prose(&label), prose(&abridged(reason, 500)));
    }
    text
}
