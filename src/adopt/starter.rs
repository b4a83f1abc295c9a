//! The policy that `covkeeper init` writes: short, commented, and met by today's coverage.

use std::collections::{BTreeMap, BTreeSet};

use super::ratchet::floor_under;
use crate::coverage::{Coverage, Figure, MeasuredFile, Metric};

/// Directories that hold other people's code, or tests.
const NOT_THE_PRODUCT: [&str; 20] = [
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "vendor",
    "vendored",
    "external",
    "extern",
    "deps",
    "_deps",
    "node_modules",
    "test",
    "tests",
    "unittest",
    "unittests",
    "__tests__",
    "spec",
    "testdata",
    "benches",
    "CMakeFiles",
];
const TEST_FILES: [&str; 4] = ["_test.", "_unittest.", ".test.", ".spec."];
const MOST_RULES: usize = 12;

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn exclusion(path: &str) -> Option<String> {
    let (directories, name) = path.rsplit_once('/').unwrap_or(("", path));
    match directories.split('/').enumerate().find(|(_, part)| NOT_THE_PRODUCT.contains(part)) {
        Some((0, part)) => Some(format!("{part}/**")),
        Some((_, part)) => Some(format!("**/{part}/**")),
        None => {
            TEST_FILES.iter().find(|mark| name.contains(**mark)).map(|mark| format!("**/*{mark}*"))
        }
    }
}

/// Globs with their figures: the directories under `prefix`, and the files directly in it.
fn areas(files: &[&MeasuredFile], prefix: &str, metric: Metric) -> BTreeMap<String, Figure> {
    let mut areas = BTreeMap::<String, Figure>::new();
    for (rest, file) in
        files.iter().filter_map(|file| Some((file.path.strip_prefix(prefix)?, file)))
    {
        let glob = rest
            .split_once('/')
            .map_or(format!("{prefix}*"), |(directory, _)| format!("{prefix}{directory}/**"));
        *areas.entry(glob).or_default() += file.figures.get(metric).unwrap_or_default();
    }
    areas.retain(|_, figure| figure.total > 0);
    areas
}

fn main_areas(files: &[&MeasuredFile], metric: Metric) -> BTreeMap<String, Figure> {
    let mut found = areas(files, "", metric);
    let total: Figure = found.values().copied().sum();
    // One `src` that holds nearly everything says less than its parts do.
    while let Some(glob) = found
        .iter()
        .find(|(glob, figure)| glob.ends_with("**") && figure.total > total.total / 5 * 4)
        .map(|(glob, _)| glob.clone())
    {
        let parts = areas(files, glob.trim_end_matches("**"), metric);
        if found.len() + parts.len() > MOST_RULES || parts.keys().all(|part| !part.ends_with("**"))
        {
            break;
        }
        found.remove(&glob);
        found.extend(parts);
    }
    let mut by_size: Vec<_> = found.into_iter().collect();
    by_size.sort_by_key(|(_, figure)| std::cmp::Reverse(figure.total));
    by_size.into_iter().take(MOST_RULES).collect()
}

pub fn policy(coverage: &Coverage, reports: &[String], remaps: &[String]) -> String {
    let mut excluded: BTreeSet<String> =
        coverage.files.iter().filter_map(|file| exclusion(&file.path)).collect();
    let mut files: Vec<_> =
        coverage.files.iter().filter(|file| exclusion(&file.path).is_none()).collect();
    if files.is_empty() {
        (files, excluded) = (coverage.files.iter().collect(), BTreeSet::new());
    }
    let totals: crate::coverage::Figures = files.iter().map(|file| &file.figures).sum();
    let (metric, total) = totals.iter().next().unwrap_or((Metric::Lines, Figure::default()));
    let list = |items: &mut dyn Iterator<Item = &String>| {
        items.map(|item| format!("  - {}\n", quoted(item))).collect::<String>()
    };

    let mut out = "# The coverage gate. `covkeeper check` judges it; `covkeeper ratchet` raises its floors.\nversion: 1\n".to_owned();
    if !reports.is_empty() {
        out += &format!(
            "\n# Read when a command names no report. Each entry must match.\nreports:\n{}",
            list(&mut reports.iter())
        );
    }
    if !remaps.is_empty() {
        let pair = |(from, to): (&str, &str)| format!("  {}: {}\n", quoted(from), quoted(to));
        out += &format!(
            "\nremap:\n{}",
            remaps.iter().filter_map(|remap| remap.split_once('=')).map(pair).collect::<String>()
        );
    }
    if !excluded.is_empty() {
        out += &format!(
            "\n# Vendored code and tests count toward nothing.\nexclude:\n{}",
            list(&mut excluded.iter())
        );
    }
    let floor = |figure| floor_under(figure).unwrap_or_default().to_json();
    out += &format!(
        "\n# Floors just under today's figures, so that coverage can't slip.\nrules:\n  - name: project\n    {metric}: {}\n",
        floor(total)
    );
    let areas = main_areas(&files, metric);
    for (glob, figure) in areas.iter().filter(|_| areas.len() > 1) {
        let name = glob.strip_suffix("/**").map_or(glob.as_str(), |directory| {
            if directory == "project" { glob } else { directory }
        });
        out += &format!(
            "  - name: {}\n    paths: {}\n    {metric}: {}\n",
            quoted(if name == "*" { "top level" } else { name }),
            quoted(glob),
            floor(*figure)
        );
    }
    if files.iter().all(|file| file.has_detail(Metric::Lines)) {
        out += "\n# New code is held to a higher standard; up to three uncovered lines pass anyway.\npatch:\n  lines: {min: 80, grace: 3}\n";
    }
    out
}
