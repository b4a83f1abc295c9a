//! Path globs: anchored at the root, with `*` stopping at `/`.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use globset::{ErrorKind, GlobBuilder, GlobMatcher};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob(String);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Globs {
    pub positive: Vec<Glob>,
    /// Written with `!`; they win in any order.
    pub negative: Vec<Glob>,
}

fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{', '\\'])
}

fn build(text: &str) -> Result<globset::Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build()
}

impl Glob {
    pub fn parse(text: &str) -> Result<Glob, String> {
        let glob = text.trim().trim_start_matches("./").trim_start_matches('/');
        let glob = if matches!(glob, "" | ".") { "**" } else { glob };
        if glob.matches('{').count() > 32 {
            return Err("the glob has more than 32 `{…}` groups".to_owned());
        }
        match glob.contains(['[', '{', '}', '\\']).then(|| build(glob)) {
            // `app/[user-id]` is no valid class, but a fine directory name.
            Some(Err(cause)) if !matches!(cause.kind(), ErrorKind::InvalidRange(..)) => {
                Err(format!("`{text}` is not a valid glob: {}", cause.kind()))
            }
            _ => Ok(Glob(glob.to_owned())),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Globs {
    /// As the policy wrote them.
    pub fn texts(&self) -> Vec<String> {
        let negative = self.negative.iter().map(|glob| format!("!{}", glob.0));
        self.positive.iter().map(|glob| glob.0.clone()).chain(negative).collect()
    }
}

/// Sorted paths to match globs against.
///
/// A glob's literal start is found by bisection, and only the rest (`**/*.cpp`) is compiled, once
/// for all the globs that share it. Thousands of rules therefore cost little more than one.
pub struct GlobIndex<'a> {
    paths: Vec<&'a str>,
    matchers: RefCell<HashMap<String, Option<GlobMatcher>>>,
    matches: RefCell<HashMap<String, Rc<[usize]>>>,
}

impl<'a> GlobIndex<'a> {
    pub fn new(paths: Vec<&'a str>) -> Self {
        debug_assert!(paths.is_sorted());
        GlobIndex { paths, matchers: RefCell::default(), matches: RefCell::default() }
    }

    pub fn paths(&self) -> &[&'a str] {
        &self.paths
    }

    /// The sorted indexes of the paths that a rule covers: all, if it has no positive glob.
    pub fn covered_by(&self, globs: &Globs) -> Vec<usize> {
        match &globs.positive[..] {
            [] => self.without((0..self.paths.len()).collect(), &globs.negative),
            _ => self.listed_by(globs),
        }
    }

    /// As `covered_by`, but none if there is no positive glob.
    pub fn listed_by(&self, globs: &Globs) -> Vec<usize> {
        let mut indexes = Vec::new();
        globs.positive.iter().for_each(|glob| indexes.extend_from_slice(&self.matching(glob)));
        if globs.positive.len() > 1 {
            indexes.sort();
            indexes.dedup();
        }
        self.without(indexes, &globs.negative)
    }

    fn without(&self, mut indexes: Vec<usize>, negative: &[Glob]) -> Vec<usize> {
        for glob in negative {
            let left_out = self.matching(glob);
            indexes.retain(|index| left_out.binary_search(index).is_err());
        }
        indexes
    }

    pub fn matching(&self, glob: &Glob) -> Rc<[usize]> {
        if let Some(known) = self.matches.borrow().get(&glob.0) {
            return known.clone();
        }
        let found: Rc<[usize]> = self.search(&glob.0).into();
        self.matches.borrow_mut().insert(glob.0.clone(), found.clone());
        found
    }

    fn starting_with(&self, prefix: &str) -> Range<usize> {
        let start = self.paths.partition_point(|path| *path < prefix);
        start..start + self.paths[start..].partition_point(|path| path.starts_with(prefix))
    }

    /// The path itself, or everything beneath it; an empty one is the root.
    pub fn at_or_under(&self, path: &str) -> Vec<usize> {
        if path.is_empty() {
            return (0..self.paths.len()).collect();
        }
        let beneath = self.starting_with(&format!("{}/", path.trim_end_matches('/')));
        let itself = self.paths.binary_search(&path).ok().filter(|_| !path.ends_with('/'));
        itself.into_iter().chain(beneath).collect()
    }

    fn search(&self, glob: &str) -> Vec<usize> {
        // Reports that match no checkout keep their absolute paths, and globs lose their `/`.
        let absolute = self.paths.first().is_some_and(|path| path.starts_with('/'))
            && !glob.starts_with(['/', '*']);
        let mut found = if absolute { self.search(&format!("/{glob}")) } else { Vec::new() };
        let literal = self.at_or_under(glob);
        if !has_wildcard(glob) || !literal.is_empty() {
            found.extend(literal);
        } else {
            found.extend(self.expand(glob));
        }
        found.sort();
        found
    }

    fn expand(&self, glob: &str) -> Vec<usize> {
        let directories = glob.match_indices('/').map(|(at, _)| &glob[..=at]);
        let literal =
            directories.take_while(|d| !has_wildcard(d) || !self.starting_with(d).is_empty());
        let prefix = literal.last().unwrap_or("");
        let (beneath, rest) = (self.starting_with(prefix), &glob[prefix.len()..]);
        if rest == "**" || beneath.is_empty() {
            return beneath.collect();
        }
        let rest = if rest.ends_with('/') { format!("{rest}**") } else { rest.to_owned() };
        let mut matchers = self.matchers.borrow_mut();
        let matcher = matchers
            .entry(rest)
            .or_insert_with_key(|rest| Some(build(rest).ok()?.compile_matcher()));
        let matches = |index: &usize| {
            matcher.as_ref().is_some_and(|m| m.is_match(&self.paths[*index][prefix.len()..]))
        };
        beneath.filter(matches).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_are_anchored_and_star_stops_at_a_slash() {
        let paths = [
            "a.c",
            "app/[id]/p.js",
            "app/i/p.js",
            "lib/src/c.c",
            "src-old/d.c",
            "src/a.c",
            "src/io/b.c",
        ];
        let index = GlobIndex::new(paths.to_vec());
        for (glob, expected) in [
            ("*.c", "a.c"),
            ("src/*", "src/a.c"),
            ("src", "src/a.c src/io/b.c"),
            ("./src/", "src/a.c src/io/b.c"),
            ("src/*/", "src/io/b.c"),
            ("src/**/*.c", "src/a.c src/io/b.c"),
            ("**/src/**", "lib/src/c.c src/a.c src/io/b.c"),
            ("{lib,src-old}/**", "lib/src/c.c src-old/d.c"),
            ("app/[id]", "app/[id]/p.js"),
            ("app/[id]/*.js", "app/[id]/p.js"),
            ("app/[h-j]/*.js", "app/i/p.js"),
            ("sr", ""),
        ] {
            let found = index.matching(&Glob::parse(glob).unwrap());
            assert_eq!(
                found.iter().map(|&at| paths[at]).collect::<Vec<_>>().join(" "),
                expected,
                "{glob}"
            );
        }
    }
}
