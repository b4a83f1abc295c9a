//! One self-contained page. The data is JSON, which its script only ever inserts as text.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::outline;
use crate::change::Change;
use crate::coverage::{Coverage, Figures, MeasuredFile, Metric};
use crate::render::published::Verdict;
use crate::wording::{counted, number};

const SOURCE_BYTES: usize = 4 << 20;
const LARGEST_SOURCE: usize = 512 << 10;
const MOST_FUNCTIONS: usize = 20_000;
const MOST_FINDINGS: usize = 500;

pub struct Material<'a> {
    pub coverage: &'a Coverage,
    pub change: Option<&'a Change>,
    /// A source file's text, if it can be read and has at most so many bytes.
    pub read: &'a dyn Fn(&str, usize) -> Option<String>,
}

pub fn page(verdict: &Verdict, material: &Material<'_>) -> String {
    let metrics = outline::distinct_metrics(&verdict.totals);
    let cells = |figures: &Figures| -> Vec<Value> {
        metrics
            .iter()
            .map(|&metric| json!(figures.get(metric).map(|own| [own.covered, own.total])))
            .collect()
    };
    let files = &material.coverage.files;
    let mut notes =
        [outline::change_notes(verdict), outline::uncounted_notes(verdict).collect()].concat();
    notes.extend(verdict.warnings.iter().take(20).map(|warning| warning.message.clone()));
    notes.extend((verdict.findings.len() > MOST_FINDINGS).then(|| {
        format!(
            "Only the first {MOST_FINDINGS} of {} are listed.",
            counted(verdict.findings.len(), "finding")
        )
    }));
    let data = json!({
        "passed": verdict.passed,
        "error": verdict.error,
        "outcome": outline::outcome(verdict),
        "commit": verdict.commit,
        "metrics": metrics.iter().map(|metric| metric.heading()).collect::<Vec<_>>(),
        "totals": cells(&verdict.totals),
        "patch": verdict.patch.and_then(|patch| patch.get(Metric::Lines)),
        "findings": &verdict.findings[..verdict.findings.len().min(MOST_FINDINGS)],
        "files": files.iter().map(|file| json!([file.name(), cells(&file.figures)])).collect::<Vec<_>>(),
        "functions": functions(files, &mut notes),
        "sources": sources(verdict, material, &mut notes),
        "notes": notes,
    });
    // Inside a script element, only `<` can end the data early.
    let data = data.to_string().replace('<', "\\u003c").replace("##[", "#\\u0023[");
    let (before, after) = include_str!("page.html").split_once("/* DATA */").unwrap_or_default();
    format!(
        "{}{data}{}",
        before.replace("/* STYLE */", include_str!("page.css")),
        after.replace("/* SCRIPT */", include_str!("page.js"))
    )
}

/// Those that never ran come first where there are too many.
fn functions(files: &[MeasuredFile], notes: &mut Vec<String>) -> Vec<Value> {
    let mut all: Vec<_> = files
        .iter()
        .enumerate()
        .flat_map(|(at, file)| file.functions.iter().map(move |function| (at, function)))
        .collect();
    all.sort_by_key(|(_, function)| function.hits > 0);
    notes.extend((all.len() > MOST_FUNCTIONS).then(|| {
        format!(
            "{} of {} are listed, those that never ran first.",
            number(MOST_FUNCTIONS as u64),
            counted(all.len(), "function")
        )
    }));
    all.truncate(MOST_FUNCTIONS);
    all.par_iter()
        .map(|&(at, function)| {
            json!([
                crate::wording::abridged(
                    &super::function_name::listed(&function.name(&files[at].data)),
                    300
                ),
                at,
                function.line,
                function.hits
            ])
        })
        .collect()
}

/// By file index. Changed files come first, then those with findings, then the least covered.
fn sources(
    verdict: &Verdict,
    material: &Material<'_>,
    notes: &mut Vec<String>,
) -> serde_json::Map<String, Value> {
    let changed: HashMap<&str, _> = material
        .change
        .iter()
        .flat_map(|change| &change.files)
        .filter_map(|file| Some((file.path.as_deref()?, &file.new_code)))
        .collect();
    let named: HashSet<&str> = verdict
        .findings
        .iter()
        .filter_map(|finding| finding.file())
        .chain(verdict.lost.iter().map(|span| &*span.path))
        .collect();
    let mut files: Vec<_> = material.coverage.files.iter().enumerate().collect();
    files.sort_by_key(|(_, file)| {
        Reverse((
            changed.contains_key(&*file.path),
            named.contains(&*file.path),
            file.figures.get(Metric::Lines).map(|lines| lines.uncovered()),
        ))
    });
    let (mut sources, mut room) = (serde_json::Map::new(), SOURCE_BYTES);
    for (at, file) in &files {
        let Some(text) = (material.read)(&file.path, room.min(LARGEST_SOURCE)) else { continue };
        room = room.saturating_sub(text.len() + 8 * file.data.lines.len());
        let partial = file
            .figures_by_line(Metric::Branches)
            .into_iter()
            .filter(|(_, figure)| figure.uncovered() > 0);
        let source = json!({
            "text": text,
            "hits": file.data.lines.iter().map(|line| (line.number, line.hits)).collect::<Vec<_>>(),
            "branches": partial.map(|(line, figure)| (line, figure.counts())).collect::<Vec<_>>(),
            "changed": changed.get(&*file.path),
            "lost": verdict.lost.iter().filter(|span| span.path == file.path).map(|span| (span.line, span.end)).collect::<Vec<_>>(),
        });
        sources.insert(at.to_string(), source);
    }
    let limits = "The page holds only files of the checkout: 4 MiB in all and 512 KiB for one, changed and failing files first.";
    notes.extend((sources.len() < files.len()).then(|| {
        format!(
            "Source is embedded for {} of {}. {limits}",
            number(sources.len() as u64),
            counted(files.len(), "file")
        )
    }));
    sources
}
