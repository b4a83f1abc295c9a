//! Places the paths for which the report or the project declares a start.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::advice;
use super::convention::is_system_path;
use super::declared::{self, GoModules, is_go_import, is_jvm_source, split_module};
use super::placing::{Placing, spell};
use super::report::{Origin, Placement, Reason, WrittenPath};
use super::vote::Mapping;
use crate::diagnostic::Result;
use crate::spelling::{is_absolute, join, normalise};

impl Placing<'_, '_> {
    pub fn by_source_roots(&mut self) -> Result<()> {
        let roots: Vec<String> = self
            .origin
            .roots
            .iter()
            .map(|root| normalise(root))
            .filter(|root| !root.is_empty())
            .collect();
        let open = self.open(false);
        if roots.is_empty() || open.is_empty() {
            return Ok(());
        }
        let mut files = vec![BTreeSet::new(); open.len()];
        let joined = |root: &String| {
            open.iter()
                .map(|&at| {
                    spell(
                        &join(root, self.path(at)),
                        self.origin,
                        self.remaps,
                        self.index.tree.prefix(),
                    )
                })
                .collect::<Vec<_>>()
        };
        let joined: Vec<_> = roots.iter().map(joined).collect();
        let mapping = self.mapping_of_roots(&open, &joined);
        for paths in joined {
            for ((path, is_remapped), files) in paths.into_iter().zip(&mut files) {
                let is_certain = roots.len() == 1 && (is_remapped || is_absolute(&path));
                let file = if is_absolute(&path) {
                    mapping.as_ref().and_then(|mapping| mapping.apply(&path))
                } else {
                    Some(path)
                };
                // With one root inside the project, a file that isn't here (a generated one) is under it too.
                files.extend(file.filter(|file| is_certain || self.index.exists(file)));
            }
        }
        for (at, files) in open.into_iter().zip(files) {
            // Two roots may be one directory, through a link.
            let own: BTreeSet<String> = files
                .iter()
                .map(|file| self.index.behind_link(file).unwrap_or(file.clone()))
                .collect();
            if own.len() > 1 {
                return Err(advice::one_name_for_several(
                    self.origin,
                    self.path(at),
                    &Vec::from_iter(own),
                ));
            }
            if let Some(file) = files.into_iter().next() {
                self.settle(at, file, Reason::SourceRoot);
            }
        }
        Ok(())
    }

    /// How the source roots' absolute paths map. Each path is under only one of the roots, so
    /// the others' versions of it are not held against a mapping.
    fn mapping_of_roots(
        &mut self,
        open: &[usize],
        joined: &[Vec<(String, bool)>],
    ) -> Option<Mapping> {
        let mut paths = Vec::new();
        for under_root in joined {
            for ((path, _), &at) in under_root
                .iter()
                .zip(open)
                .filter(|((path, _), _)| is_absolute(path) && !is_system_path(path))
            {
                paths.push(WrittenPath { text: path, last_line: self.written[at].last_line });
            }
        }
        if self.is_built_here(&paths) {
            return Some(self.here());
        }
        let mut shared = self.elect(&paths);
        if shared.best.is_empty() && joined.len() > 1 {
            shared.best.extend(shared.unsupported.take().filter(|mapping| {
                let fitting = paths
                    .iter()
                    .filter_map(|path| mapping.apply(path.text))
                    .filter(|file| self.index.exists(file));
                fitting.count() * 2 > open.len()
            }));
        }
        self.was_tied |= shared.was_tied;
        // Roots that are ambiguous place nothing, and the paths are then inferred without them.
        if shared.best.len() == 1 { shared.best.pop() } else { None }
    }

    pub fn by_packages(&mut self, go_modules: &GoModules) -> Result<()> {
        let index = self.index;
        let mut choices = Vec::new();
        for at in self.open(false) {
            let path = self.path(at);
            if is_jvm_source(path) {
                choices.push((
                    at,
                    Reason::JvmPackage,
                    declared::jvm_files(
                        index,
                        self.origin,
                        path,
                        split_module(self.written[at].text).0,
                    ),
                ));
            } else if path.ends_with(".go") && !index.exists(path) {
                choices.push((at, Reason::GoModule, go_modules.files(index, path)));
            }
        }
        let uses_go_modules = choices.iter().any(|(at, reason, files)| {
            *reason == Reason::GoModule
                && (!files.is_empty() || is_go_import(self.path(*at)) && go_modules.any(index))
        });
        let mut support = HashMap::<String, usize>::default();
        for (at, _, files) in &choices {
            for file in files {
                *support
                    .entry(declared::source_root(file, self.path(*at)).to_owned())
                    .or_default() += 1;
            }
        }
        let with_files = choices.iter().filter(|(_, _, files)| !files.is_empty()).count();
        let mut claimed = HashSet::default();
        for (at, reason, all) in choices {
            let (written, mut files) = (self.path(at), all.clone());
            declared::narrow(&mut files, written, self.origin, |root| {
                support.get(root) == Some(&with_files)
            });
            let is_repeated =
                || (0..self.written.len()).any(|other| other != at && self.path(other) == written);
            match &files[..] {
                [] if reason == Reason::GoModule && uses_go_modules => {
                    if self.standing.foreign_module.is_none() && is_go_import(written) {
                        let modules = go_modules.names(index);
                        self.standing.foreign_module =
                            Some(advice::foreign_module(self.origin, written, &modules));
                    }
                    self.placements[at] = Some(Placement::left_out(Reason::Outside))
                }
                [] => {}
                [file] if claimed.insert(file.clone()) || all.len() == 1 => {
                    self.settle(at, file.clone(), reason)
                }
                _ if files.len() == 1 || is_repeated() => {
                    return Err(advice::one_name_for_several(self.origin, written, &all));
                }
                _ => {
                    let mappings: Vec<_> = files
                        .iter()
                        .map(|file| package_mapping(written, file, self.origin))
                        .collect();
                    return Err(advice::ambiguous(self.origin, written, &files, &mappings));
                }
            }
        }
        Ok(())
    }
}

/// What would put a package's path at `file`. An entry's `root` narrows the search for every path;
/// a remap must name the one path, since the report's others may be under other source roots.
fn package_mapping(written: &str, file: &str, origin: &Origin<'_>) -> Mapping {
    if origin.is_only_report {
        Mapping { strip: written.to_owned(), add: file.to_owned() }
    } else {
        Mapping { strip: String::new(), add: declared::source_root(file, written).to_owned() }
    }
}
