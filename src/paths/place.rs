//! One report's paths to the checkout's files: by the user's word, then by what is declared, and
//! last by inference.

use super::alias;
use super::convention::{is_dependency, is_system_path};
use super::declared::{GoModules, split_module};
use super::index::Index;
use super::placing::{Placing, spell};
use super::remap::{Directions, Remap};
use super::report::{Origin, Placed, Placement, Reason, WrittenPath};
use super::together::Standing;
use super::tree::Tree;
use crate::diagnostic::Result;
use crate::spelling::{is_absolute, join, normalise};

pub struct Placer<'a> {
    index: Index<'a>,
    /// For every report.
    remaps: &'a [Remap],
    go_modules: GoModules,
}

impl<'a> Placer<'a> {
    pub fn new(tree: &'a dyn Tree, remaps: &'a [Remap]) -> Self {
        Placer { index: Index::new(tree), remaps, go_modules: GoModules::default() }
    }

    pub fn place(&self, origin: &Origin<'_>, written: &[WrittenPath<'_>]) -> Result<Placed> {
        let root = self.index.tree.prefix();
        let spellings: Vec<_> =
            written.iter().map(|path| spell(path.text, origin, self.remaps, root)).collect();
        let mut report = Placing {
            index: &self.index,
            origin,
            remaps: self.remaps,
            written,
            spellings: &spellings,
            placements: vec![None; written.len()],
            standing: Standing { report: origin.name.to_owned(), ..Standing::default() },
            was_tied: false,
            weighed_lengths: Default::default(),
        };
        let outcome = report.run(&self.go_modules);
        self.index.check_disk()?;
        // Without git's listing, only what the disk alone shows can be trusted.
        if let Err(failure) = self.index.check_git()
            && (outcome.is_err() || !report.is_plain())
        {
            return Err(failure);
        }
        outcome?;
        Ok(Placed {
            placements: report.placements.into_iter().flatten().collect(),
            standing: report.standing,
            weighed_lengths: report.weighed_lengths.get(),
        })
    }

    /// A snapshot's paths are final, but one from an earlier release may name a file by an alias.
    pub fn own_names(&self, paths: &[&str]) -> Result<Vec<Placement>> {
        let mut placements: Vec<_> =
            paths.iter().map(|path| Placement::at((*path).to_owned(), Reason::Snapshot)).collect();
        alias::resolve(&self.index, &mut placements, false);
        self.index.check_disk()?;
        Ok(placements)
    }

    /// What a remap makes of a path as a report wrote it, if one applies.
    pub fn remapped(&self, directions: &Directions, written: &str) -> Option<String> {
        directions.remap(self.remaps, &normalise(split_module(written).1))
    }
}

impl Placing<'_, '_> {
    fn run(&mut self, go_modules: &GoModules) -> Result<()> {
        self.by_the_users_word();
        self.by_installed_packages()?;
        self.by_source_roots()?;
        self.by_packages(go_modules)?;
        self.infer_relative()?;
        self.infer_absolute()?;
        self.finish();
        Ok(())
    }

    fn is_plain(&self) -> bool {
        let is_plain = |placement: &Placement| match (placement.reason, &placement.path) {
            (
                Reason::UnderRoot
                | Reason::Remap
                | Reason::EntryRoot
                | Reason::System
                | Reason::Outside,
                _,
            ) => true,
            (Reason::GoModule | Reason::JvmPackage | Reason::Installed, _) => false,
            (_, path) => path.as_ref().is_some_and(|path| self.index.is_on_disk(path)),
        };
        !self.was_tied && self.placements.iter().flatten().all(is_plain)
    }

    fn by_the_users_word(&mut self) {
        for at in 0..self.written.len() {
            let (path, is_remapped) = &self.spellings[at];
            if is_absolute(path) {
                if is_system_path(path) && !path.starts_with(self.index.tree.prefix()) {
                    self.placements[at] = Some(Placement::left_out(Reason::System));
                }
            } else if *is_remapped {
                self.standing.is_matched = true;
                if self.index.exists(path) {
                    self.settle(at, path.clone(), Reason::Remap);
                }
            } else if let Some(root) = &self.origin.directions.root {
                let path = join(root, path);
                if self.index.exists(&path) {
                    self.settle(at, path, Reason::EntryRoot);
                }
            }
        }
    }

    fn finish(&mut self) {
        let is_matched = self.standing.is_matched;
        for at in 0..self.written.len() {
            let (path, is_remapped) = self.spellings[at].clone();
            match (self.placements[at].is_some(), is_matched) {
                (true, _) => {}
                (false, false) => {
                    self.placements[at] = Some(Placement::at(path, Reason::Unmatched))
                }
                (false, true) if is_absolute(&path) => {
                    self.placements[at] = Some(Placement::left_out(Reason::Outside))
                }
                (false, true) => self.settle(
                    at,
                    path,
                    if is_remapped { Reason::Remap } else { Reason::Unmatched },
                ),
            }
        }
        let mut placements: Vec<Placement> = self.placements.drain(..).flatten().collect();
        let spellings: Vec<&str> = self.spellings.iter().map(|(path, _)| path.as_str()).collect();
        let is_windows = self.written.iter().zip(&spellings).any(|(written, path)| {
            written.text.contains('\\') || is_absolute(path) && !path.starts_with('/')
        });
        alias::resolve(self.index, &mut placements, is_windows);
        self.standing.is_matched |= placements.iter().any(|placement| placement.alias.is_some());

        let mut kept = placements.iter().filter_map(|placement| placement.path.as_ref());
        let outside = placements
            .iter()
            .zip(&spellings)
            .filter(|(own, _)| own.path.is_none() && own.reason == Reason::Outside);
        let outside: Vec<&str> = outside.map(|(_, path)| *path).collect();
        if !self.standing.is_matched {
            self.standing.unmatched_path = kept.next().cloned();
        } else if self.standing.warning.is_none()
            && outside.iter().filter(|path| !is_dependency(path)).count() > kept.count()
        {
            self.standing.warning = self
                .left_out_warning(&outside, "if they are the project's, set `--root` or `--remap`");
        }
        self.placements = placements.into_iter().map(Some).collect();
    }
}
