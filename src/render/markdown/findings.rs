//! Findings as a list: for each, the one thing to do, why, and where.

use std::cmp::Reverse;

use super::escape::{code, prose, sentence};
use super::page::Page;
use super::tasks::{self, Task};
use crate::gate::{Code, Severity};
use crate::render::function_name::marked_up;
use crate::render::outline;
use crate::render::published::{Finding, Span, Verdict};
use crate::wording::{abridged, counted, number};

const MOST_TASKS: usize = 6;
/// Outside a fold, the tasks share this many lines for their places.
const MOST_OPEN_PLACES: usize = 6;
/// The places that get no line are linked on the last one, up to this many.
const MOST_LINKED_PLACES: usize = 12;
const MOST_ALSO_MET: usize = 2;

/// The first few tasks, with a fold for whatever that leaves out. No target is given twice.
pub fn brief(page: &mut Page<'_>, verdict: &Verdict, findings: &[&Finding]) {
    let tasks = tasks::most_pressing(verdict, findings, page.most_rows.min(MOST_TASKS));
    let placed = tasks.iter().filter(|task| place_count(task.finding) > 0).count();
    let most_places = MOST_OPEN_PLACES / placed.max(1);
    let open = |task: &Task<'_>| {
        let mut text = item(page, task.finding, most_places);
        text.extend(task.also_met.iter().take(MOST_ALSO_MET).map(|other| also_met(other)));
        text
    };
    let items = Vec::from_iter(tasks.iter().map(open));
    page.list(items.into_iter(), tasks.len(), "finding");

    let told = Vec::from_iter(tasks.iter().flat_map(Task::findings));
    let mut others = findings.to_vec();
    others.retain(|&finding| !told.iter().any(|&own| std::ptr::eq(own, finding)));
    let rests = Vec::from_iter(tasks.iter().filter_map(|task| rest_of(page, task, most_places)));
    let title = if !others.is_empty() {
        counted(others.len(), "more finding")
    } else if !rests.is_empty() {
        "More on these findings".to_owned()
    } else {
        return;
    };
    page.fold(&title, |page| {
        let count = rests.len();
        page.list(rests.into_iter(), count, "finding");
        other_tasks(page, verdict, &others);
    });
}

/// What a task's first lines had no room for.
fn rest_of(page: &Page<'_>, task: &Task<'_>, shown_places: usize) -> Option<String> {
    let finding = task.finding;
    let mut text = String::new();
    if place_count(finding) > shown_places {
        let most = shown_places + page.most_rows;
        for place in places(page, finding, most).iter().skip(shown_places) {
            text += &format!("\n  - {place}");
        }
        text += &omitted_places(finding, most);
    }
    let also = task.also_met.iter().skip(MOST_ALSO_MET).take(page.most_rows);
    text.extend(also.map(|other| also_met(other)));
    if text.is_empty() {
        return None;
    }
    let rule = code(finding.rule.as_deref().unwrap_or_default());
    Some(format!("Rule {rule}, continued — {}{text}", sentence(finding.cause())))
}

fn other_tasks(page: &mut Page<'_>, verdict: &Verdict, findings: &[&Finding]) {
    let (mut items, mut shown) = (Vec::new(), 0);
    for task in tasks::most_pressing(verdict, findings, page.most_rows) {
        let mut text = item(page, task.finding, page.most_rows);
        let also = &task.also_met[..task.also_met.len().min(page.most_rows)];
        text.extend(also.iter().map(|other| also_met(other)));
        items.push(format!("- {text}"));
        shown += 1 + also.len();
    }
    page.paragraph(&items.join("\n"));
    if findings.len() > shown {
        page.paragraph(&format!("… and {}.", counted(findings.len() - shown, "more finding")));
    }
}

fn also_met(other: &Finding) -> String {
    let rule = code(other.rule.as_deref().unwrap_or_default());
    if other.code == Code::BaselineMissing {
        return format!("\n  - The same goes for rule {rule}");
    }
    format!("\n  - That also settles rule {rule}: {}", sentence(other.cause()))
}

pub fn in_full(page: &mut Page<'_>, findings: &[&Finding]) {
    let shown = tasks::of_every_rule(findings, page.most_rows);
    let items: Vec<_> = shown.iter().map(|finding| item(page, finding, page.most_rows)).collect();
    page.list(items.into_iter(), findings.len(), "finding");
}

fn item(page: &Page<'_>, finding: &Finding, most_places: usize) -> String {
    let mut text = String::new();
    if let Some(demand) = demand(finding) {
        text += &format!("**{demand}**");
    }
    if let Some(rule) = &finding.rule {
        text += &format!("{} {}", if text.is_empty() { "Rule" } else { " for rule" }, code(rule));
    }
    if !text.is_empty() {
        text += " — ";
    }
    text += &sentence(finding.cause());
    if place_count(finding) == 0
        && let Some(link) = own_place(page, finding)
    {
        text += &format!(" ({link})");
    }
    if let Some(advice) = outline::advice(finding) {
        text += &format!("; {}", sentence(&advice));
    }
    // An override's reason stands once, above.
    if let Some(reason) = finding.reason.as_ref().filter(|_| !finding.overridden) {
        let label = abridged(&outline::waiver_label(finding), 40);
        return text + &format!("; {}: {}", prose(&label), prose(&abridged(reason, 500)));
    }
    for place in places(page, finding, most_places) {
        text += &format!("\n  - {place}");
    }
    let unlisted = longest_first(&finding.spans).into_iter().skip(most_places);
    let mut linked = 0;
    for same in unlisted.take(MOST_LINKED_PLACES.min(page.most_rows)) {
        text += if linked == 0 { "; also " } else { ", " };
        text += &lines(page, same);
        linked += 1;
    }
    text + &omitted_places(finding, most_places + linked)
}

fn omitted_places(finding: &Finding, shown: usize) -> String {
    match place_count(finding).saturating_sub(shown) {
        0 => String::new(),
        omitted => format!(", and {}", counted(omitted, "more place")),
    }
}

/// What to do about it, in a few words.
fn demand(finding: &Finding) -> Option<String> {
    if finding.severity == Severity::Waived && !finding.overridden {
        return None;
    }
    if let Some(remedy) = &finding.remedy {
        let mut letters = remedy.trim().chars();
        let first: String = letters.next()?.to_uppercase().collect();
        return Some(prose(&abridged(&(first + letters.as_str()), 100)));
    }
    let demand = match finding.code {
        Code::FunctionNotRun => "Test a required function",
        Code::FunctionNotFound | Code::FunctionUnknown => "Find a required function",
        Code::FileNotMeasured => "Measure a file",
        Code::CodeNotMeasured => "Measure unbuilt code",
        Code::NoData => "Supply missing data",
        Code::RuleMatchesNothing => "Fix the paths",
        Code::MarkerInvalid => "Fix a marker",
        _ => return None,
    };
    Some(demand.to_owned())
}

/// A link to the function or the file that the finding is about.
fn own_place(page: &Page<'_>, finding: &Finding) -> Option<String> {
    let path = finding.file()?;
    let (line, in_head) = (finding.line, finding.head_line);
    let label = match in_head.or(line) {
        Some(line) => format!("{path}:{line}"),
        None if finding.function.is_some() => path.to_owned(),
        // The sentence has the path, so only a link adds anything.
        None => return page.url(path, None, None).map(|url| format!("[view]({url})")),
    };
    Some(page.source(&label, path, line.map(|own| (own, own)), in_head.map(|own| (own, own))))
}

fn place_count(finding: &Finding) -> usize {
    outline::grouped(&finding.spans).len() + finding.next.len()
}

/// The code to test, by function, the longest first.
fn places(page: &Page<'_>, finding: &Finding, most: usize) -> Vec<String> {
    let spans = longest_first(&finding.spans).into_iter().map(|same| place(page, same));
    let targets = finding.next.iter().map(|target| {
        let (path, line) = (target.path.clone(), target.line);
        let function = Some(target.function.clone());
        let start = place(page, &[Span { path, line, end: line, function, head: None }]);
        format!("{start} ({} uncovered)", number(target.uncovered))
    });
    spans.chain(targets).take(most).collect()
}

fn longest_first(spans: &[Span]) -> Vec<&[Span]> {
    let mut groups = outline::grouped(spans);
    groups.sort_by_cached_key(|same| Reverse(length(same)));
    groups
}

fn length(spans: &[Span]) -> u64 {
    spans.iter().map(|span| u64::from(span.end.saturating_sub(span.line)) + 1).sum()
}

/// Spans of one function: its name, then its file and lines as links.
fn place(page: &Page<'_>, same: &[Span]) -> String {
    match &same[0].function {
        Some(name) => format!("{} at {}", marked_up(name, 0, code), lines(page, same)),
        None => lines(page, same),
    }
}

fn lines(page: &Page<'_>, same: &[Span]) -> String {
    let Span { path, line, .. } = &same[0];
    match line {
        0 => page.source(path, path, None, None),
        _ => page.ranges(same, &format!("{path}:")),
    }
}

pub fn list_places(page: &mut Page<'_>, spans: &[Span]) {
    let groups = outline::grouped(spans);
    let items: Vec<_> = groups.iter().take(page.most_rows).map(|same| place(page, same)).collect();
    page.list(items.into_iter(), groups.len(), "place");
}
