//! A report's paths, as written, to paths relative to the root.

use std::path::Path;

use super::Checkout;
use super::declared::{GoModules, in_any_source_root, is_jvm_source, split_module, under_roots};
use super::prefix::{Index, Mapping};
use super::spelling::{
    Remap, is_absolute, is_dependency, is_system_path, normalise, outside_sandbox,
};
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::wording::{counted, listed};

pub struct Resolver<'a> {
    index: Index<'a>,
    remaps: &'a [Remap],
    go_modules: GoModules,
}

/// The report that the paths are from.
pub struct Origin<'a> {
    pub name: &'a str,
    pub directory: Option<&'a Path>,
    /// The source roots that it declares.
    pub roots: &'a [String],
    /// An earlier run has matched its paths to the checkout, as it was then.
    pub placed: bool,
}

#[derive(Debug)]
pub struct Resolution {
    /// For each path, in order, where it belongs; `None` if it is outside the project.
    pub paths: Vec<Option<String>>,
    /// Whether the report could be placed in the checkout at all.
    pub matched: bool,
    pub warning: Option<Warning>,
    /// A prefix that one file matched by, and that is as likely a dependency's as the project's.
    pub doubtful: Option<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(checkout: &'a Checkout, remaps: &'a [Remap]) -> Self {
        Resolver { index: Index::new(checkout), remaps, go_modules: GoModules::default() }
    }

    pub fn resolve(&self, origin: &Origin<'_>, raw: &[&str]) -> Result<Resolution> {
        if origin.placed {
            let paths = raw.iter().map(|path| Some((*path).to_owned())).collect();
            return Ok(Resolution { paths, matched: true, warning: None, doubtful: None });
        }
        let resolution = self.place(origin, raw);
        // This comes first, since a listing that failed may be why paths look ambiguous.
        self.index.check_complete()?;
        resolution
    }

    fn place(&self, origin: &Origin<'_>, raw: &[&str]) -> Result<Resolution> {
        let (mut written, remapped): (Vec<String>, Vec<bool>) =
            raw.iter().map(|path| self.respell(split_module(path).1)).unzip();
        // A remap is the user's own word on where a file is, so it needs no inference.
        let mut settled: Vec<bool> = written
            .iter()
            .zip(&remapped)
            .map(|(path, &yes)| yes && self.index.exists(path))
            .collect();
        let declared = self.declared(origin, raw, &written, &settled)?;
        let any_declared = declared.iter().any(Option::is_some);
        for (at, path) in
            declared.into_iter().enumerate().filter_map(|(at, path)| Some((at, path?)))
        {
            (written[at], settled[at]) = (path, true);
        }
        let open = written.iter().zip(&settled).filter(|(_, settled)| !**settled);
        let (absolute, relative): (Vec<&str>, Vec<&str>) = open
            .map(|(path, _)| path.as_str())
            .filter(|path| !is_system_path(path) || self.under_root(path))
            .partition(|path| is_absolute(path));

        let (mut absolute_mapping, rival) = self.absolute_mapping(origin, &absolute)?;
        let relative_mapping = self.infer(origin, &relative)?.0;
        // Beside paths that are plainly the project's, a namesake under `/opt` is a dependency's.
        let is_installed = |mapping: &Mapping| {
            is_dependency(&mapping.strip) && mapping.strip != self.root_prefix()
        };
        absolute_mapping.take_if(|mapping| {
            is_installed(mapping) && (relative_mapping.is_some() || any_declared)
        });
        let doubtful = absolute_mapping
            .as_ref()
            .filter(|mapping| is_installed(mapping) && absolute.len() == 1)
            .map(|mapping| mapping.strip.clone());
        let placed_by_remap =
            written.iter().zip(&remapped).any(|(path, &yes)| yes && !is_absolute(path));
        let is_own_directory =
            |path: &&str| path.ends_with('/') && self.index.checkout.root().join(path).is_dir();
        let matched = absolute_mapping.is_some()
            || relative_mapping.is_some()
            || placed_by_remap
            || any_declared
            || relative.iter().any(is_own_directory);

        let place = |(path, settled): (&String, &bool)| {
            let placed = if *settled || !matched {
                return (!(is_system_path(path) || *settled && path.is_empty()))
                    .then(|| path.clone());
            } else if is_absolute(path) {
                absolute_mapping.as_ref()?.apply(path)?
            } else {
                self.place_relative(path, relative_mapping.as_ref())
            };
            // Bazel keeps other repositories under `external/`.
            let is_outside = placed.starts_with("../")
                || placed.starts_with("external/") && !self.index.exists(&placed);
            (!is_outside).then_some(placed)
        };
        let mut paths: Vec<_> = written.iter().zip(&settled).map(place).collect();
        // Windows tools change the case of directories at will.
        for path in paths
            .iter_mut()
            .zip(raw)
            .filter(|(_, raw)| matched && raw.contains('\\'))
            .filter_map(|(path, _)| path.as_mut())
        {
            let namesakes =
                if self.index.exists(path) { &[] } else { self.index.files_named(path) };
            namesakes
                .iter()
                .find(|file| file.eq_ignore_ascii_case(path))
                .into_iter()
                .for_each(|file| *path = (*file).to_owned());
        }
        let warning = left_out_warning(origin, &written, &paths, rival);
        Ok(Resolution { paths, matched, warning, doubtful })
    }

    /// For each path, where a source root, a Go module or a JVM package puts it; empty if outside.
    fn declared(
        &self,
        origin: &Origin<'_>,
        raw: &[&str],
        written: &[String],
        settled: &[bool],
    ) -> Result<Vec<Option<String>>> {
        let open: Vec<usize> =
            (0..written.len()).filter(|&at| !settled[at] && !is_absolute(&written[at])).collect();
        let paths: Vec<&str> = open.iter().map(|&at| written[at].as_str()).collect();
        let place_absolute = |joined: &[String]| {
            let (joined, remapped): (Vec<String>, Vec<bool>) =
                joined.iter().map(|path| self.respell(path)).unzip();
            let foreign: Vec<&str> = joined
                .iter()
                .map(String::as_str)
                .filter(|path| is_absolute(path) && !is_system_path(path))
                .collect();
            // Roots that are ambiguous place nothing, and the paths are then inferred without them.
            let mapping =
                self.absolute_mapping(origin, &foreign).ok().and_then(|(mapping, _)| mapping);
            let place = |(path, remapped): (&String, bool)| match is_absolute(path) {
                true => mapping.as_ref()?.apply(path),
                false => (remapped || self.index.exists(path)).then(|| path.clone()),
            };
            joined.iter().zip(remapped).map(place).collect()
        };
        let mut rooted = under_roots(&self.index, origin.roots, &paths, place_absolute).into_iter();
        let home = std::cell::LazyCell::new(|| {
            origin
                .directory
                .and_then(|directory| self.index.checkout.relative(directory))
                .unwrap_or_default()
        });
        let in_go_module = |path: &str| {
            path.ends_with(".go").then(|| self.go_modules.place(&self.index, path)).flatten()
        };
        let is_import = |path: &str| {
            path.ends_with(".go")
                && path.split_once('/').is_some_and(|(host, _)| host.contains('.') && host != "..")
        };
        // Lazy, because finding the modules takes git's listing.
        let has_go_module = std::cell::LazyCell::new(|| {
            paths.iter().any(|path| {
                in_go_module(path).is_some()
                    || is_import(path) && !self.index.files_named("go.mod").is_empty()
            })
        });
        let mut places = vec![None; written.len()];
        for (&at, path) in open.iter().zip(paths.iter().copied()) {
            let mut files = rooted.next().unwrap_or_default();
            if files.is_empty() && is_jvm_source(path) {
                files = in_any_source_root(&self.index, path, split_module(raw[at]).0, &home);
            } else if files.is_empty()
                && path.ends_with(".go")
                && !self.index.exists(path)
                && *has_go_module
            {
                files.push(in_go_module(path).unwrap_or_default());
            }
            if let [first, _, ..] = &files[..] {
                let message = format!(
                    "{}: `{path}` is ambiguous: the checkout has {}",
                    origin.name,
                    listed(&files, 6)
                );
                return Err(Error::new(message).help(format!("say which is meant, as in `--remap '{path}={first}'` or under `remap` in the policy; a directory's prefix will do")));
            }
            places[at] = files.pop();
        }
        Ok(places)
    }

    /// What a remap makes of a path as a report wrote it, if one applies.
    pub fn remapped(&self, raw: &str) -> Option<String> {
        Remap::apply(self.remaps, &normalise(split_module(raw).1))
    }

    /// The path normalised, and whether a remap changed it.
    fn respell(&self, raw: &str) -> (String, bool) {
        let path = normalise(raw);
        match Remap::apply(self.remaps, &path) {
            Some(remapped) => (remapped, true),
            None if self.under_root(&path) => (path, false),
            None => (outside_sandbox(&path).to_owned(), false),
        }
    }

    fn root_prefix(&self) -> &str {
        self.index.checkout.prefix()
    }

    fn under_root(&self, path: &str) -> bool {
        path.starts_with(self.root_prefix())
    }

    fn absolute_mapping(
        &self,
        origin: &Origin<'_>,
        paths: &[&str],
    ) -> Result<(Option<Mapping>, Option<String>)> {
        let here = Mapping { strip: self.root_prefix().to_owned(), add: String::new() };
        let mut inside = paths.iter().filter_map(|path| path.strip_prefix(&here.strip)).peekable();
        let any_inside = inside.peek().is_some();
        if inside.any(|path| self.index.checkout.has_file(path)) {
            let outside: Vec<_> =
                paths.iter().copied().filter(|path| !self.under_root(path)).collect();
            let rival = self.index.infer(&outside, None).best.pop().map(|mapping| mapping.strip);
            return Ok((Some(here), rival.filter(|strip| !is_dependency(strip))));
        }
        let (mapping, rival) = self.infer(origin, paths)?;
        Ok((mapping.or(any_inside.then_some(here)), rival))
    }

    fn infer(
        &self,
        origin: &Origin<'_>,
        paths: &[&str],
    ) -> Result<(Option<Mapping>, Option<String>)> {
        let directory = origin.directory.filter(|_| !paths.is_empty());
        let home = directory.and_then(|directory| self.index.checkout.relative(directory));
        let mut inference = self.index.infer(paths, home.as_deref());
        if inference.best.len() > 1 {
            return Err(self.ambiguity(origin, paths, &inference.best));
        }
        Ok((inference.best.pop(), inference.rival))
    }

    fn place_relative(&self, path: &str, mapping: Option<&Mapping>) -> String {
        let mapped = mapping.and_then(|mapping| mapping.apply(path));
        if mapped.as_deref() == Some(path) && !path.starts_with("../") {
            return path.to_owned();
        }
        // Recursive builds write each file relative to its own build directory.
        let candidates = mapped.as_deref().into_iter().chain([path.trim_start_matches("../")]);
        let existing = candidates.into_iter().find(|candidate| self.index.exists(candidate));
        existing.or(mapped.as_deref()).unwrap_or(path).to_owned()
    }

    fn ambiguity(&self, origin: &Origin<'_>, paths: &[&str], mappings: &[Mapping]) -> Error {
        let example = |mapping: &Mapping| {
            let pairs = paths.iter().filter_map(|path| Some((*path, mapping.apply(path)?)));
            pairs.filter(|(_, placed)| self.index.exists(placed)).min().unwrap_or_default()
        };
        let (written, placed): (Vec<_>, Vec<_>) = mappings.iter().map(example).unzip();
        let name = origin.name;
        let message = if mappings.iter().all(|mapping| mapping.strip == mappings[0].strip) {
            format!(
                "{name}: `{}` is ambiguous: the checkout has {}",
                written[0],
                listed(&placed, 6)
            )
        } else {
            format!(
                "{name}: the project's root is ambiguous: {} each resemble a file of the checkout",
                listed(&written, 6)
            )
        };
        let Mapping { strip, add } = &mappings[0];
        let from = if strip.is_empty() { "./" } else { strip };
        let to = if add.is_empty() { String::new() } else { format!("{add}/") };
        Error::new(message).help(format!(
            "say which is meant, as in `--remap '{from}={to}'` or `remap: {{\"{from}\": \"{to}\"}}` \
             in the policy"
        ))
    }
}

/// Speaks up where the paths left out look like the project's own rather than its dependencies'.
fn left_out_warning(
    origin: &Origin<'_>,
    written: &[String],
    placed: &[Option<String>],
    rival: Option<String>,
) -> Option<Warning> {
    let left_out = written.iter().zip(placed).filter(|(_, placed)| placed.is_none());
    let mut left_out: Vec<_> =
        left_out.map(|(path, _)| path).filter(|p| !is_system_path(p)).collect();
    let kept = placed.iter().flatten().count();
    let advice = match &rival {
        Some(prefix) => {
            left_out.retain(|path| path.starts_with(prefix));
            format!("if they are the project's, add `--remap '{prefix}='`")
        }
        None if left_out.iter().filter(|path| !is_dependency(path)).count() > kept => {
            "if they are the project's, set `--root` or `--remap`".to_owned()
        }
        None => return None,
    };
    let (count, example) = (counted(left_out.len(), "file"), left_out.iter().min()?);
    let message = format!(
        "{}: left out {count} outside the project, such as `{example}`: {advice}",
        origin.name
    );
    Some(Warning::new(WarningCode::PathsLeftOut, message).at(origin.name))
}
