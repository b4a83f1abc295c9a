//! A report's paths, as written, to paths relative to the root.

use std::path::Path;

use super::Checkout;
use super::prefix::{Index, Mapping};
use super::spelling::{
    Remap, is_absolute, is_dependency, is_system_path, normalise, outside_sandbox,
};
use crate::diagnostic::{Error, Result, Warning};
use crate::wording::{counted, listed};

pub struct Resolver<'a> {
    index: Index<'a>,
    remaps: &'a [Remap],
}

/// The report that the paths are from.
pub struct Origin<'a> {
    pub name: &'a str,
    pub directory: Option<&'a Path>,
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
}

impl<'a> Resolver<'a> {
    pub fn new(checkout: &'a Checkout, remaps: &'a [Remap]) -> Self {
        Resolver { index: Index::new(checkout), remaps }
    }

    pub fn resolve(&self, origin: &Origin<'_>, raw: &[&str]) -> Result<Resolution> {
        if origin.placed {
            let paths = raw.iter().map(|path| Some((*path).to_owned())).collect();
            return Ok(Resolution { paths, matched: true, warning: None });
        }
        let (written, remapped): (Vec<String>, Vec<bool>) =
            raw.iter().map(|path| self.respell(path)).unzip();
        // A remap is the user's own word on where a file is, so it needs no inference.
        let settled: Vec<bool> = written
            .iter()
            .zip(&remapped)
            .map(|(path, &yes)| yes && self.index.exists(path))
            .collect();
        let open = written.iter().zip(&settled).filter(|(_, settled)| !**settled);
        let (absolute, relative): (Vec<&str>, Vec<&str>) = open
            .map(|(path, _)| path.as_str())
            .filter(|path| !is_system_path(path) || self.under_root(path))
            .partition(|path| is_absolute(path));

        let (absolute_mapping, rival) = self.absolute_mapping(origin, &absolute)?;
        let relative_mapping = self.infer(origin, &relative)?.0;
        let placed_by_remap =
            written.iter().zip(&remapped).any(|(path, &yes)| yes && !is_absolute(path));
        let is_own_directory =
            |path: &&str| path.ends_with('/') && self.index.checkout.root().join(path).is_dir();
        let matched = absolute_mapping.is_some()
            || relative_mapping.is_some()
            || placed_by_remap
            || relative.iter().any(is_own_directory);

        let place = |(path, settled): (&String, &bool)| {
            let placed = if *settled || !matched {
                return (!is_system_path(path)).then(|| path.clone());
            } else if is_absolute(path) {
                absolute_mapping.as_ref()?.apply(path)?
            } else {
                self.place_relative(path, relative_mapping.as_ref())
            };
            (!placed.starts_with("../")).then_some(placed)
        };
        let paths: Vec<_> = written.iter().zip(&settled).map(place).collect();
        let warning = left_out_warning(origin, &written, &paths, rival);
        Ok(Resolution { paths, matched, warning })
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
    Some(Warning::new("paths-left-out", message).at(origin.name))
}
