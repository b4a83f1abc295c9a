//! The checkout's files, and which of them are not the product.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::recipe::is_manifest;
use crate::source::{is_test, kind_of};
use crate::spelling::{file_name, is_absolute, is_under};

const VENDORED: [&str; 11] = [
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "vendored",
    "_vendor",
    "_deps",
    "node_modules",
    "site-packages",
    "dist-packages",
    "CMakeFiles",
];
/// Deeper in a package, these are as likely its own modules.
const VENDORED_BESIDE_A_MANIFEST: [&str; 4] = ["vendor", "external", "extern", "deps"];
/// At the top, and in no report, these are not what tests are written for.
const AUXILIARY: [&str; 7] =
    ["doc", "docs", "example", "examples", "samples", "benchmarks", "scripts"];

pub struct Project<'a> {
    tracked: HashSet<&'a str>,
    /// Those that git doesn't ignore.
    files: HashSet<&'a str>,
    /// That hold any of `files`, at any depth.
    directories: HashSet<&'a str>,
    with_manifest: HashSet<&'a str>,
}

/// Outermost first.
fn directories_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn is_named_as_build(directory: &str) -> bool {
    let name = file_name(directory).to_ascii_lowercase();
    name.split(['-', '_', '.']).any(|word| {
        matches!(word, "build" | "builddir" | "out" | "target" | "obj" | "debug" | "release")
    })
}

impl<'a> Project<'a> {
    pub fn new(tracked: &'a [String], untracked: &'a [String]) -> Self {
        let tracked: HashSet<&str> = tracked.iter().map(String::as_str).collect();
        let mut directories: HashSet<&str> =
            tracked.iter().flat_map(|path| directories_of(path)).collect();
        let mut files = tracked.clone();
        for path in untracked {
            // A build directory that nobody has told git to ignore.
            let is_built = directories_of(path)
                .any(|own| is_named_as_build(own) && !directories.contains(own));
            if !is_built {
                files.insert(path.trim_end_matches('/'));
                directories.extend(directories_of(path));
            }
        }
        let manifests = files.iter().filter(|path| is_manifest(file_name(path)));
        let with_manifest = manifests.map(|path| parent_of(path)).chain([""]).collect();
        Project { tracked, files, directories, with_manifest }
    }

    pub fn is_tracked(&self, path: &str) -> bool {
        self.tracked.contains(path)
    }

    /// A submodule is listed as one file.
    pub fn has(&self, path: &str) -> bool {
        self.files.contains(path) || directories_of(path).any(|own| self.files.contains(own))
    }

    /// Those that hold any of `measured`, and nothing that git knows. Another machine may call them
    /// something else.
    pub fn build_directories<'p>(&self, measured: &[&'p str]) -> BTreeSet<&'p str> {
        let (own, others): (Vec<&str>, _) = measured.iter().partition(|path| self.has(path));
        // Reports without their sources, or of a bundle alone.
        if own.is_empty() {
            return BTreeSet::new();
        }
        let unknown = |path| directories_of(path).find(|own| !self.directories.contains(own));
        let found = others.into_iter().filter(|path| !is_absolute(path)).filter_map(unknown);
        found
            .filter(|own| self.with_manifest.contains(parent_of(own)) || is_named_as_build(own))
            .collect()
    }

    /// Globs of vendored code, and of the scripts around the product. Files in no report count too,
    /// since under `patch.unmeasured: error` every edit to them would fail.
    pub fn exclusions(&self, measured: &[&str]) -> BTreeSet<String> {
        if measured.iter().all(|path| self.is_vendored(path)) {
            return BTreeSet::new();
        }
        let kinds: HashSet<_> = measured.iter().filter_map(|path| kind_of(path)).collect();
        let measured_files: HashSet<&str> = measured.iter().copied().collect();
        let measured_tops: HashSet<&str> =
            measured.iter().filter_map(|path| directories_of(path).next()).collect();
        let mut globs: BTreeSet<String> =
            measured.iter().filter_map(|path| self.vendored(path)).collect();
        for path in &self.files {
            if measured_files.contains(path)
                || !kind_of(path).is_some_and(|own| kinds.contains(&own))
            {
                continue;
            }
            let top = directories_of(path).next().unwrap_or_default();
            if AUXILIARY.contains(&top) && !measured_tops.contains(top) {
                globs.insert(format!("{top}/**"));
            } else if let Some(glob) = self.vendored(path) {
                globs.insert(glob);
            } else if file_name(path) == "setup.py" {
                // With no other manifest beside it, only a person can tell it from a module.
                globs.insert((*path).to_owned());
            }
        }
        globs
    }

    /// The package below the top that the report is in and measures, else the one that holds all
    /// that it measures.
    pub fn package_of(&self, report: &str, measured: &[&str]) -> Option<String> {
        let own = Vec::from_iter(measured.iter().filter(|path| self.has(path) && !is_test(path)));
        let is_package = |directory: &&str| self.with_manifest.contains(directory);
        let around_report = directories_of(report).filter(is_package);
        let around_report = around_report.filter(|top| own.iter().any(|path| is_under(path, top)));
        let around_files = directories_of(own.first()?).filter(is_package);
        let around_files = around_files.filter(|top| own.iter().all(|path| is_under(path, top)));
        around_report.last().or(around_files.last()).map(str::to_owned)
    }

    /// The manifests and lock files at the top, on which every package may depend. Sorted.
    pub fn settings_at_top(&self) -> Vec<&'a str> {
        let is_lock = |name: &str| {
            name.contains(".lock") || name.contains("-lock.") || name.starts_with("go.")
        };
        let at_top = self.files.iter().copied().filter(|path| !path.contains('/'));
        let mut names = Vec::from_iter(at_top.filter(|name| is_manifest(name) || is_lock(name)));
        names.sort_unstable();
        names
    }

    pub fn is_vendored(&self, path: &str) -> bool {
        self.vendored(path).is_some()
    }

    fn vendored(&self, path: &str) -> Option<String> {
        for directory in directories_of(path) {
            let (parent, name) = (parent_of(directory), file_name(directory));
            if VENDORED.contains(&name) && !parent.is_empty() {
                return Some(format!("**/{name}/**"));
            }
            if VENDORED.contains(&name)
                || VENDORED_BESIDE_A_MANIFEST.contains(&name) && self.with_manifest.contains(parent)
            {
                return Some(format!("{directory}/**"));
            }
        }
        None
    }
}
