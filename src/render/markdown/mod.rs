//! The verdict as Markdown, for the pull-request comment and the job summary.
//!
//! It answers, in this order: did it pass, what is there to do, and what did the change leave
//! untested? All else is folded away.

mod changed;
mod details;
mod escape;
mod findings;
mod overrides;
mod page;
mod site;
mod tasks;

use self::escape::{block, code};
use self::page::Page;
use super::outline;
use crate::coverage::Metric;
use crate::gate::{Code, Severity};
use crate::render::published::{Finding, Verdict};

pub use escape::url_path;
pub use site::Site;

pub struct Options {
    /// To link sources and commits.
    pub site: Option<Site>,
    /// Tells this gate from the others on the same pull request.
    pub label: Option<String>,
    /// Of each list and table in a fold.
    pub most_rows: usize,
    pub most_bytes: usize,
}

impl Options {
    /// GitHub refuses a comment of over 65,536 characters; this leaves room for the marker.
    pub fn comment(site: Option<Site>) -> Self {
        Options { site, label: None, most_rows: 25, most_bytes: 64_000 }
    }
}

/// Tables lose whole rows, and say how many, until the page fits.
pub fn verdict(verdict: &Verdict, options: &Options) -> String {
    let mut most_rows = options.most_rows;
    loop {
        let mut page = Page::new(verdict, options.site.as_ref(), most_rows);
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
        return details::reproduction(page, verdict);
    }
    let (weakenings, others): (Vec<_>, Vec<_>) =
        verdict.findings.iter().partition(|finding| finding.code == Code::PolicyWeakened);
    let (open, folded): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|finding| is_open(verdict, finding));

    let (icon, outcome) = match (verdict.passed, open.is_empty()) {
        (false, _) => ("❌", "failed"),
        _ if verdict.overridden_by.is_some() => ("⚠️", "passed by override"),
        (true, true) => ("✅", "passed"),
        (true, false) => ("⚠️", "passed with warnings"),
    };
    page.paragraph(&format!("### {icon} {gate} {outcome}{}", figures(verdict)));
    overrides::given(page, verdict);
    overrides::weakened(page, verdict, &weakenings);
    findings::brief(page, verdict, &open);
    overrides::possible(page, verdict);
    overrides::unavailable(page, verdict);
    changed::uncovered_files(page, verdict);
    if !open.iter().any(|finding| finding.spans == verdict.lost) {
        changed::lost_lines(page, verdict);
    }
    details::write(page, verdict, &folded);
}

/// What failed or was overridden; and, if nothing did, the warnings that this change caused, and
/// those that say it was compared with nothing.
fn is_open(verdict: &Verdict, finding: &Finding) -> bool {
    match finding.severity {
        Severity::Error => true,
        Severity::Warning => {
            verdict.passed && (finding.is_about_change() || finding.code == Code::BaselineMissing)
        }
        Severity::Waived => finding.overridden,
    }
}

/// `: new lines 60.0% (6/10), total 76.0% (-1.2)`, in the first metric if lines aren't measured.
fn figures(verdict: &Verdict) -> String {
    let Some((metric, total)) = verdict.totals.iter().next() else { return String::new() };
    let items = crate::wording::plural(metric.noun());
    let mut text = match verdict.patch.map(|patch| patch.get(metric)) {
        Some(Some(new)) if new.total > 0 => format!(": new {items} {new}, total"),
        Some(Some(_)) => format!(": no new {items} measured, total"),
        _ if metric == Metric::Lines => ": total".to_owned(),
        _ => format!(": {items}"),
    };
    text += &format!(" {}", total.rate());
    if let Some(baseline) = &verdict.baseline
        && baseline.totals.get(metric).is_some_and(|before| before.total > 0 && total.total > 0)
    {
        let delta = outline::delta(&verdict.totals, Some(&baseline.totals), metric);
        text += &format!(" ({})", delta.as_deref().unwrap_or("±0"));
    }
    text
}
