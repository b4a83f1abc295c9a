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
    if is_absolute(path) || !OF_ONE_RUN.is_match(path) {
        return None;
    }
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    // The rest of such a directory's name is as likely a user's or a host's.
    let directories = directory.split_terminator('/');
    let mut parts: Vec<_> =
        directories.map(|own| if OF_ONE_RUN.is_match(own) { "*" } else { own }).collect();
    let name = OF_ONE_RUN.replace_all(name, "*");
    parts.push(&name);
    Some(parts.join("/"))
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
            ("build/net8.0/x86_64/py312/shard-12/facade/c.xml", None),
            ("/runs/9182736450/lcov.info", None),
        ] {
            assert_eq!(glob_for_every_run(path).as_deref(), expected, "{path}");
        }
    }
}
