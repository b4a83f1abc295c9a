//! One report while it is being placed: which of its paths are settled, and which are still open.

use std::cell::Cell;

use foldhash::HashSet;

use super::convention::{in_python_package, outside_sandbox};
use super::declared::split_module;
use super::elect::{Election, Electorate};
use super::index::Index;
use super::remap::Remap;
use super::report::{Origin, Placement, Reason, WrittenPath};
use super::together::Standing;
use super::vote::Mapping;
use crate::diagnostic::{Warning, WarningCode};
use crate::spelling::{is_absolute, normalise};
use crate::wording::counted;

pub struct Placing<'a, 't> {
    pub index: &'a Index<'t>,
    pub origin: &'a Origin<'a>,
    /// Those for every report.
    pub remaps: &'a [Remap],
    pub written: &'a [WrittenPath<'a>],
    /// Each path as `spell` gives it.
    pub spellings: &'a [(String, bool)],
    /// `None` while it is open.
    pub placements: Vec<Option<Placement>>,
    pub standing: Standing,
    pub was_tied: bool,
    pub weighed_lengths: Cell<bool>,
}

/// The path normalised and remapped, and whether a remap applied. `root` is the checkout's prefix.
pub fn spell(written: &str, origin: &Origin<'_>, remaps: &[Remap], root: &str) -> (String, bool) {
    let path = normalise(split_module(written).1);
    match origin.directions.remap(remaps, &path) {
        Some(remapped) => (remapped, true),
        None if path.starts_with(root) => (path, false),
        None => (outside_sandbox(&path).to_owned(), false),
    }
}

impl<'a> Placing<'a, '_> {
    pub fn path(&self, at: usize) -> &'a str {
        &self.spellings[at].0
    }

    /// The indexes of the open paths that are absolute, or else relative.
    pub fn open(&self, absolute: bool) -> Vec<usize> {
        (0..self.written.len())
            .filter(|&at| self.placements[at].is_none() && is_absolute(self.path(at)) == absolute)
            .collect()
    }

    /// Whether it is in a Python environment. Only `by_installed_packages` finds such a copy's source.
    pub fn is_installed(&self, at: usize) -> bool {
        let path = self.path(at);
        let Some(module) = in_python_package(path) else { return false };
        // A project may keep a `site-packages` of its own, as a fixture.
        let start = path[..path.len() - module.len() - 1].rfind('/').map_or(0, |slash| slash + 1);
        self.index.tracked_ending(&path[start..]).is_empty()
    }

    pub fn settle(&mut self, at: usize, path: String, reason: Reason) {
        // Bazel keeps other repositories under `external/`.
        let is_outside =
            path.starts_with("../") || path.starts_with("external/") && !self.index.exists(&path);
        self.placements[at] = Some(if is_outside {
            Placement::left_out(Reason::Outside)
        } else {
            Placement::at(path, reason)
        });
        self.standing.is_matched |= !is_outside;
    }

    pub fn paths(&self, open: &[usize]) -> Vec<WrittenPath<'a>> {
        open.iter()
            .map(|&at| WrittenPath { text: self.path(at), last_line: self.written[at].last_line })
            .collect()
    }

    pub fn taken(&self) -> HashSet<&str> {
        self.placements.iter().flatten().filter_map(|placement| placement.path.as_deref()).collect()
    }

    pub fn elect(&self, paths: &[WrittenPath<'_>]) -> Election {
        let taken = std::cell::LazyCell::new(|| self.taken());
        Electorate {
            index: self.index,
            origin: self.origin,
            paths,
            is_taken: &|file| taken.contains(file),
            weighed_lengths: &self.weighed_lengths,
        }
        .elect()
    }

    pub fn here(&self) -> Mapping {
        Mapping { strip: self.index.tree.prefix().to_owned(), add: String::new() }
    }

    pub fn is_built_here(&self, paths: &[WrittenPath<'_>]) -> bool {
        paths
            .iter()
            .filter_map(|path| path.text.strip_prefix(self.index.tree.prefix()))
            .any(|path| self.index.is_on_disk(path))
    }

    pub fn left_out_warning(&self, paths: &[&str], advice: &str) -> Option<Warning> {
        let (name, count, example) =
            (self.origin.name, counted(paths.len(), "file"), paths.iter().min()?);
        let message =
            format!("{name}: left out {count} outside the project, such as `{example}`: {advice}");
        Some(Warning::new(WarningCode::PathsLeftOut, message).at(name))
    }
}
