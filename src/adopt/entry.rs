//! An entry of `reports` that still finds and places the next run's report.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::paths::Reason;
use crate::report::PlacedPath;
use crate::spelling::{is_absolute, normalise};

pub struct Entry {
    pub path: String,
    pub root: Option<String>,
    /// The directory of the package that it measures, unless that is the whole project.
    pub package: Option<String>,
    /// Whether `path` has a `*` for a name that one run had.
    pub is_for_every_run: bool,
}

/// `None` if nothing in the path looks like one run's name.
pub fn glob_for_every_run(path: &str) -> Option<String> {
    // A GUID; a date, with its time; a hash; a run's number or a Unix time; what `mktemp` makes.
    static OF_ONE_RUN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u)
            [[:xdigit:]]{8} (?:-[[:xdigit:]]{4}){3} -[[:xdigit:]]{12}
          | 20\d\d [-_.]? [01]\d [-_.]? [0-3]\d (?:[-_.:T\x20]?\d+)* Z?
          | [[:xdigit:]]{12,} | \d{6,} (?:[-_.]\d+)* | \btmp\.[[:alnum:]]{10}\b";
        Regex::new(pattern).expect("it is valid")
    });
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_of_one_run = |own: &str| OF_ONE_RUN.is_match(own) || is_numbered_run(own);
    if is_absolute(path) || !OF_ONE_RUN.is_match(name) && !directory.split('/').any(is_of_one_run) {
        return None;
    }
    // The rest of such a directory's name is as likely a user's or a host's.
    let directories = directory.split_terminator('/');
    let mut parts: Vec<_> =
        directories.map(|own| if is_of_one_run(own) { "*" } else { own }).collect();
    let name = OF_ONE_RUN.replace_all(name, "*");
    parts.push(&name);
    Some(parts.join("/"))
}

/// Short names that tell of one run only as a whole directory's: a counter, a temporary name, or an
/// abbreviated commit.
fn is_numbered_run(directory: &str) -> bool {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix-u)^(?:
            \d+ | (?:run|job|pr|pipeline|attempt|pid|pytest|tmp|temp) (?:[-_.]\d+)+ | build[-_.]\d{3,}
          | pytest-of-[\w.-]+)$";
        Regex::new(pattern).expect("it is valid")
    });
    let is_commit = |word: &str| {
        word.len() >= 7
            && word.bytes().all(|byte| byte.is_ascii_hexdigit())
            && word.bytes().any(|byte| byte.is_ascii_digit())
            && word != "ed25519"
    };
    let random = directory.trim_start_matches('.').strip_prefix("tmp").unwrap_or_default();
    let is_temporary = random.len() >= 6
        && !random.contains('-')
        && random.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    is_temporary || NUMBERED.is_match(directory) || directory.split(['-', '_', '.']).any(is_commit)
}

/// The one directory that all these relative paths were inferred to start in. Writing it down
/// keeps them there when another package gets files of the same names.
pub fn root_of<'a>(placed: impl Iterator<Item = &'a PlacedPath>) -> Option<String> {
    let mut roots = BTreeSet::new();
    for PlacedPath { written, placement, .. } in placed {
        let written = normalise(written);
        if let (Reason::Inferred { .. }, Some(path)) = (placement.reason, &placement.path)
            && !is_absolute(&written)
        {
            roots.insert(path.strip_suffix(&written)?.strip_suffix('/')?);
        }
    }
    if roots.len() == 1 { roots.first().map(|root| (*root).to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_of_one_run_becomes_a_wildcard() {
        for (path, expected) in [
            ("T/3f2a9c1e-7b44-4c0d-9e55-0a1b2c3d4e5f/c.xml", Some("T/*/c.xml")),
            ("T/ann_box_2026-03-01_09_15_00/c.xml", Some("T/*/c.xml")),
            ("out/lcov-20260301T091500Z.info", Some("out/lcov-*.info")),
            ("runs/9182736450/lcov.info", Some("runs/*/lcov.info")),
            ("0c1d2e3f4a5b6c7d.info", Some("*.info")),
            ("tmp.Xk3vQ9aLp0/c.out", Some("*/c.out")),
            ("out/1234/c.xml", Some("out/*/c.xml")),
            ("out/a1b2c3d/c.xml", Some("out/*/c.xml")),
            ("out/main-a1b2c3d/c.xml", Some("out/*/c.xml")),
            ("out/tmp.Xy12Ab/c.xml", Some("out/*/c.xml")),
            ("out/tmpk3_x9a1z/c.xml", Some("out/*/c.xml")),
            ("pytest-of-ci/pytest-7/c.xml", Some("*/*/c.xml")),
            ("out/run-12/c.xml", Some("out/*/c.xml")),
            ("tmp/tmp_coverage/build-64/ed25519/defaced/v2/py3.11/c.xml", None),
            ("build/net8.0/x86_64/py312/shard-12/facade/c.xml", None),
            ("/runs/9182736450/lcov.info", None),
        ] {
            assert_eq!(glob_for_every_run(path).as_deref(), expected, "{path}");
        }
    }
}
