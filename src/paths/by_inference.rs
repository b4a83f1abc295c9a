//! Places the paths that nobody has spoken for, by the prefixes that the report as a whole elects.

use super::advice;
use super::convention::is_dependency;
use super::elect::{Election, affinity};
use super::placing::Placing;
use super::report::{Reason, WrittenPath};
use super::together::AtRootByDefault;
use super::vote::{Mapping, Strangers};
use crate::diagnostic::{Error, Result};
use crate::spelling::{file_name, is_under, join};

/// How many machines' or containers' prefixes one report may hold.
const MOST_PREFIXES: usize = 16;

impl Placing<'_, '_> {
    pub fn infer_relative(&mut self) -> Result<()> {
        let mut open = self.open(false);
        if let Some(root) = &self.origin.directions.root {
            self.check_root(root, &open)?;
            for at in open.extract_if(.., |at| !self.spellings[*at].1).collect::<Vec<_>>() {
                self.settle(at, join(root, self.path(at)), Reason::EntryRoot);
            }
        }
        open.retain(|&at| !self.is_installed(at));
        let paths = self.paths(&open);
        let election = self.elect(&paths);
        if self.infer_joined_packages(&open, &election)? {
            return Ok(());
        }
        self.refuse_tie(&election, &paths)?;
        if let Some(mapping) = election.unsupported.as_ref().filter(|_| !self.standing.is_matched) {
            self.refuse_namesakes(mapping, &paths)?;
        }
        let by_default = self.at_root_by_default(&election, &paths);
        self.standing.by_default = by_default;
        self.was_tied |= election.was_tied;
        let Some(mapping) = election.best.first() else {
            // A genhtml index names only directories.
            self.standing.is_matched |= open.iter().any(|&at| {
                self.path(at).strip_suffix('/').is_some_and(|path| self.index.has_directory(path))
            });
            return Ok(());
        };
        for at in open {
            let (path, is_remapped) = &self.spellings[at];
            let file = self.relative_file(at, mapping);
            let reason =
                if *is_remapped && file == *path { Reason::Remap } else { inferred(&election) };
            self.settle(at, file, reason);
        }
        Ok(())
    }

    /// Several packages' tracefiles may have been joined into one. Returns whether they were.
    fn infer_joined_packages(&mut self, open: &[usize], first: &Election) -> Result<bool> {
        let is_package = |mapping: &Mapping| mapping.strip.is_empty() && !mapping.add.is_empty();
        let is_packages =
            |election: &Election| election.votes > 1 && election.best.iter().all(is_package);
        // In one package's own report, the other files are generated ones.
        let is_named = |mapping: &Mapping| affinity(self.origin, &mapping.add) != (0, 0);
        if !is_packages(first) || first.best.iter().any(is_named) {
            return Ok(false);
        }
        let files = |at: usize, packages: &[Mapping]| {
            let files = packages.iter().map(|package| join(&package.add, self.path(at)));
            files.filter(|file| self.index.exists(file)).collect::<Vec<_>>()
        };
        let (mut packages, mut rest) = (first.best.clone(), open.to_vec());
        for _ in 0..MOST_PREFIXES {
            rest.retain(|&at| files(at, &packages).is_empty());
            let election = self.elect(&self.paths(&rest));
            if !is_packages(&election) {
                break;
            }
            packages.extend(election.best);
        }
        let found: Vec<_> = open.iter().map(|&at| (at, files(at, &packages))).collect();
        let fitting = found.iter().filter(|(_, files)| !files.is_empty()).count();
        if fitting <= first.votes || packages.len() == 1 {
            return Ok(false);
        }
        if let Some((at, files)) = found.iter().find(|(_, files)| files.len() > 1) {
            // A tie alone may be one package's report, which a setting can place.
            if packages.len() == first.best.len() {
                return Ok(false);
            }
            return Err(advice::joined_packages(self.origin, self.path(*at), files));
        }
        for (at, mut files) in found {
            if let Some(file) = files.pop() {
                self.settle(at, file, Reason::Inferred { fitting, hint: None });
            }
        }
        Ok(true)
    }

    fn relative_file(&self, at: usize, mapping: &Mapping) -> String {
        let (path, is_remapped) = &self.spellings[at];
        let mapped = mapping.apply(path).unwrap_or_else(|| path.clone());
        // Recursive builds write each file relative to its own build directory.
        let from_root = path.trim_start_matches("../");
        if self.index.exists(&mapped) || !self.index.exists(from_root) {
            return mapped;
        }
        // A file that a package generates is not the root's file of that name.
        let has_directory = path
            .rsplit_once('/')
            .is_some_and(|(directory, _)| self.index.has_directory(&join(&mapping.add, directory)));
        let is_at_home = self.origin.home().is_some_and(|home| is_under(home, &mapping.add));
        let is_in_package = mapping.strip.is_empty() && from_root == path && !is_remapped;
        if is_in_package && (has_directory || is_at_home) { mapped } else { from_root.to_owned() }
    }

    /// A job may have no sources at all; but if the files are elsewhere, the root is a mistake.
    fn check_root(&self, root: &str, open: &[usize]) -> Result<()> {
        if self.placements.iter().flatten().any(|placement| placement.path.is_some()) {
            return Ok(());
        }
        for path in open.iter().map(|&at| self.path(at)) {
            let namesakes = self.index.files_ending(file_name(path));
            if !namesakes.is_empty() && self.index.in_any_case(&join(root, path)).is_none() {
                return Err(advice::wrong_root(self.origin, root, path, namesakes));
            }
        }
        Ok(())
    }

    /// Relative paths stay as written, so a foreign report's namesakes would count as the project's.
    fn refuse_namesakes(&self, mapping: &Mapping, paths: &[WrittenPath<'_>]) -> Result<()> {
        let (namesakes, strangers): (Vec<&str>, Vec<&str>) =
            paths.iter().map(|path| path.text).partition(|path| self.index.exists(path));
        match (namesakes.first(), strangers.first()) {
            (Some(namesake), Some(stranger))
                if Strangers::of(self.index, mapping, paths).all > 2 =>
            {
                Err(advice::unsupported(self.origin, namesake, stranger, mapping))
            }
            _ => Ok(()),
        }
    }

    pub fn infer_absolute(&mut self) -> Result<()> {
        let mut open = self.open(true);
        open.retain(|&at| !self.is_installed(at));
        let paths = self.paths(&open);
        if self.is_built_here(&paths) {
            self.apply(&self.here(), Reason::UnderRoot);
        } else {
            let election = self.elect(&paths);
            self.refuse_tie(&election, &paths)?;
            let by_default = self.at_root_by_default(&election, &paths);
            let is_lone_dependency = election.votes == 1
                && election.best.iter().any(|mapping| is_dependency(&mapping.strip));
            let is_alone = paths.len() == 1;
            self.was_tied |= election.was_tied;
            match election.best.first() {
                // Beside paths that are plainly the project's, a namesake under `/opt` is a dependency's.
                Some(_) if is_lone_dependency && self.standing.is_matched => {}
                Some(mapping) => {
                    if is_lone_dependency && is_alone {
                        self.standing.doubt = Some(self.doubt_about(mapping));
                    }
                    self.standing.by_default = by_default.or(self.standing.by_default.take());
                    self.apply(mapping, inferred(&election));
                }
                None => self.apply(&self.here(), Reason::UnderRoot),
            }
        }
        if self.standing.is_matched {
            self.infer_further_prefixes();
        }
        Ok(())
    }

    /// One tracefile may join the runs of several machines and containers.
    fn infer_further_prefixes(&mut self) {
        for _ in 0..MOST_PREFIXES {
            let mut open = self.open(true);
            open.retain(|&at| !self.is_installed(at));
            let paths = self.paths(&open);
            let election = self.elect(&paths);
            let Some(mapping) = election.best.first() else { return };
            let taken = self.taken();
            let under: Vec<&str> = paths
                .iter()
                .map(|path| path.text)
                .filter(|path| mapping.apply(path).is_some())
                .collect();
            let repeats_a_file = under
                .iter()
                .filter_map(|path| mapping.apply(path))
                .any(|file| taken.contains(&*file));
            if election.best.len() == 1 && election.votes > 1 && !repeats_a_file {
                self.apply(mapping, inferred(&election));
                continue;
            }
            if election.votes > 1 || !is_dependency(&mapping.strip) {
                let advice = format!(
                    "if they are the project's, {}",
                    advice::add(self.origin, &election.best)
                );
                self.standing.warning = self.left_out_warning(&under, &advice);
            }
            return;
        }
    }

    /// To the open absolute paths beneath its prefix.
    fn apply(&mut self, mapping: &Mapping, reason: Reason) {
        for at in self.open(true) {
            if let Some(file) = mapping.apply(self.path(at)) {
                self.settle(at, file, reason);
            }
        }
    }

    fn refuse_tie(&self, election: &Election, paths: &[WrittenPath<'_>]) -> Result<()> {
        if election.best.len() > 1 { Err(self.ambiguity(&election.best, paths)) } else { Ok(()) }
    }

    fn ambiguity(&self, mappings: &[Mapping], paths: &[WrittenPath<'_>]) -> Error {
        let example = |mapping: &Mapping| {
            let mut pairs =
                paths.iter().filter_map(|path| Some((path.text, mapping.apply(path.text)?)));
            pairs.find(|(_, file)| self.index.exists(file)).unwrap_or_default()
        };
        let (mut written, files): (Vec<_>, Vec<_>) = mappings.iter().map(example).unzip();
        if mappings.iter().all(|mapping| mapping.strip == mappings[0].strip) {
            return advice::ambiguous(self.origin, written[0], &files, mappings);
        }
        written.dedup();
        advice::ambiguous_root(self.origin, &written, mappings)
    }

    fn at_root_by_default(
        &self,
        election: &Election,
        paths: &[WrittenPath<'_>],
    ) -> Option<AtRootByDefault> {
        let mapping = election.best.first()?;
        // A report that lies in the root itself is at home there.
        if election.runners_up.is_empty() || self.origin.home() == Some("") {
            return None;
        }
        Some(AtRootByDefault {
            files: paths
                .iter()
                .filter_map(|path| Some((mapping.apply(path.text)?, path.last_line)))
                .collect(),
            other_places: election.runners_up.len(),
            ambiguity: self.ambiguity(&[&election.best[..], &election.runners_up].concat(), paths),
        })
    }

    fn doubt_about(&self, mapping: &Mapping) -> Error {
        let message = format!(
            "{}: `{}` is ambiguous: its one file may be the project's or a dependency's",
            self.origin.name, mapping.strip
        );
        Error::new(message).help(format!(
            "leave the report out; or, if it is the project's, {}",
            advice::add(self.origin, std::slice::from_ref(mapping))
        ))
    }
}

fn inferred(election: &Election) -> Reason {
    Reason::Inferred { fitting: election.votes, hint: election.hint }
}
