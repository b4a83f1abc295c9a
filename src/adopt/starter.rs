//! The policy that `covkeeper init` writes: short, commented, and met by today's coverage.

use std::collections::BTreeSet;

use super::areas::Areas;
use super::entry::Entry;
use super::project::Project;
use super::ratchet::floor_under;
use super::suites;
use crate::coverage::{Coverage, Figure, Metric};
use crate::paths::Remap;

const HEAD: &str = "\
# The coverage gate. `covkeeper check` judges it; `covkeeper ratchet` raises its floors.
version: 1
";
const PATCH_LINES: &str =
    "  # It is held to a higher standard; up to three uncovered lines pass anyway.
  lines: {min: 80, grace: 3}
";
const TAIL: &str = "  # A file that no test loads is in no report, and so in no percentage.
  unmeasured: error
  # Code that this build leaves out, as for another platform, is only pointed out.
  unmeasured_code: warning
";
pub const WEAKENING: &str = "
# A change that loosens this policy fails, until a maintainer gives its pull request this label.
# The label also lets through a change that misses a limit.
weakening: error
override: {label: coverage-reviewed}
";

/// All but the limits, which depend on what these leave to count.
pub struct Starter<'a> {
    pub project: &'a Project<'a>,
    pub reports: Vec<Entry>,
    pub remaps: &'a [Remap],
    pub excluded_paths: BTreeSet<String>,
    pub excludes_tests: bool,
    pub excludes_marked: bool,
}

/// YAML refuses these, or takes them for a line's end.
pub fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

pub fn quoted(text: &str) -> String {
    let escaped =
        |own: char| if needs_escape(own) { format!("\\u{:04x}", own as u32) } else { own.into() };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

impl Starter<'_> {
    pub fn without_limits(&self) -> String {
        [HEAD, &self.reports(), &self.remap(), &self.exclude()].concat()
    }

    /// `coverage` is the reports as `without_limits` counts them.
    pub fn with_limits(&self, coverage: &Coverage) -> String {
        let has_lines = coverage.files.iter().all(|file| file.has_detail(Metric::Lines));
        let patch = ["\n# New code.\npatch:\n", if has_lines { PATCH_LINES } else { "" }].concat();
        [&self.without_limits(), &rules(coverage, self.project), &patch, TAIL, WEAKENING].concat()
    }

    pub fn suite_count(&self) -> usize {
        suites::by_package(&self.reports).len()
    }

    fn reports(&self) -> String {
        let packages = suites::by_package(&self.reports);
        let loose = self.reports.iter().filter(|own| packages.is_empty() || own.package.is_none());
        let mut out: String = loose.map(|entry| entry_lines(entry, "  ")).collect();
        if !out.is_empty() {
            out.insert_str(
                0,
                "\n# Read when a command names no report. Each entry must match.\nreports:\n",
            );
        }
        out + &suites::text(&packages, self.project)
    }

    fn remap(&self) -> String {
        if self.remaps.is_empty() {
            return String::new();
        }
        let mut out = "\n# Prefixes to replace in the reports' paths.\nremap:\n".to_owned();
        for remap in self.remaps {
            if let Some((from, to)) = remap.to_string().split_once('=') {
                out += &format!("  {}: {}\n", quoted(from), quoted(to));
            }
        }
        out
    }

    fn exclude(&self) -> String {
        let mut out = String::new();
        if self.excludes_tests {
            out += "  # Test files, by each language's convention.\n  tests: true\n";
        }
        if self.excludes_marked {
            out += "  # Code under a comment such as `LCOV_EXCL_LINE` or `pragma: no cover`.\n  markers: true\n";
        }
        if !self.excluded_paths.is_empty() {
            out += "  # Other people's code, and the scripts and examples around the product.\n  paths:\n";
            out.extend(self.excluded_paths.iter().map(|glob| format!("    - {}\n", quoted(glob))));
        }
        if out.is_empty() {
            out
        } else {
            format!("\n# What counts toward nothing.\nexclude:\n{out}")
        }
    }
}

pub fn entry_lines(Entry { path, root, is_for_every_run, .. }: &Entry, indent: &str) -> String {
    let mut out = String::new();
    if *is_for_every_run {
        out += &format!(
            "{indent}# `*` is a name that each run changes. Delete earlier runs, or they count too.\n"
        );
    }
    out + &match root {
        Some(root) => format!(
            "{indent}- path: {}\n{indent}  root: {} # where its relative paths start\n",
            quoted(path),
            quoted(root)
        ),
        None => format!("{indent}- {}\n", quoted(path)),
    }
}

fn rules(coverage: &Coverage, project: &Project<'_>) -> String {
    let areas = Areas::new(&coverage.files, project.build_directories(&coverage.paths()));
    let rule = |name: &str, glob: &str, figure: Figure| {
        let paths = match &areas.without_builds(glob)[..] {
            [only] if only == "**" => String::new(),
            [only] if only == glob => format!("    paths: {}\n", quoted(only)),
            globs => format!(
                "    # Not the build directory, whose name may differ in CI.\n    paths: [{}]\n",
                globs.iter().map(|glob| quoted(glob)).collect::<Vec<_>>().join(", ")
            ),
        };
        let floor = floor_under(figure).unwrap_or_default().to_json();
        format!("  - name: {name}\n{paths}    {}: {floor}\n", areas.metric)
    };
    let mut out =
        "\n# Floors just under today's figures, so that coverage can't slip.\nrules:\n".to_owned();
    out += &rule("project", "**", areas.total());
    let largest = areas.largest();
    if largest.len() > 1 {
        for (glob, figure) in largest {
            let name = match glob.strip_suffix("/**") {
                _ if glob == "*" => "top level",
                Some("project" | "patch" | "top level") | None => &glob,
                Some(directory) => directory,
            };
            out += &rule(&quoted(name), &glob, figure);
        }
    }
    out
}
