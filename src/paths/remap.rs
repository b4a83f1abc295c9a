//! The user's own word on where a report's paths belong.

use std::str::FromStr;

use crate::spelling::{is_absolute, join, normalise};

/// What an entry of `reports` says of its own reports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directions {
    /// The directory that their relative paths start in; empty for the project's root.
    pub root: Option<String>,
    pub remaps: Vec<Remap>,
}

impl Directions {
    /// The report's own remaps come before those for every report.
    pub(super) fn remap(&self, shared: &[Remap], path: &str) -> Option<String> {
        Remap::apply(&self.remaps, path).or_else(|| Remap::apply(shared, path))
    }
}

/// A prefix to replace in report paths. It matches whole components only.
#[derive(Clone, Debug, PartialEq)]
pub struct Remap {
    from: String,
    to: String,
}

impl Remap {
    pub fn new(from: &str, to: &str) -> Self {
        Remap { from: normalise(&format!("{from}/")), to: normalise(to) }
    }

    /// Applies the longest prefix that fits; the first of equals.
    pub fn apply(all: &[Remap], path: &str) -> Option<String> {
        let fitting = all.iter().rev().filter_map(|remap| Some((remap, remap.rest_of(path)?)));
        let (remap, rest) = fitting.max_by_key(|(remap, _)| remap.from.len())?;
        Some(if rest.is_empty() { remap.to.clone() } else { join(&remap.to, rest) })
    }

    fn rest_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.from.is_empty() {
            return (!is_absolute(path)).then_some(path);
        }
        let whole = (self.from.strip_suffix('/') == Some(path)).then_some("");
        path.strip_prefix(&self.from).or(whole)
    }
}

impl std::fmt::Display for Remap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}={}", if self.from.is_empty() { "./" } else { &self.from }, self.to)
    }
}

impl FromStr for Remap {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((from, to)) if !from.is_empty() => Ok(Remap::new(from, to)),
            _ => Err("write it as FROM=TO, such as `/build/src/=src/`; TO may be empty".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_remap_of_whole_components_applies() {
        let all = [Remap::new("/b", ""), Remap::new("/b/src/", "lib"), Remap::new(".", "app")];
        assert_eq!(Remap::apply(&all, "/b/src/a.c").as_deref(), Some("lib/a.c"));
        assert_eq!(Remap::apply(&all, "/b/src2/a.c").as_deref(), Some("src2/a.c"));
        assert_eq!(Remap::apply(&all, "a.c").as_deref(), Some("app/a.c"));
        assert_eq!(Remap::apply(&all, "/bb/a.c"), None);
    }
}
