//! Path globs: anchored at the root, with `*` stopping at `/`.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use globset::{ErrorKind, GlobBuilder, GlobMatcher};

/// A compiled glob takes tens of kilobytes, so only this many are kept.
const MOST_MATCHERS: usize = 256;
/// Of all the remembered matches together.
const MOST_REMEMBERED: usize = 4 << 20;
/// Indexing the paths costs about as much as reading them all this many times.
const SCANS_PER_INDEX: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Glob(String);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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

/// A path that the glob matches holds a text from each of these lists.
fn fixed_parts(glob: &str) -> Vec<Vec<&str>> {
    // `/**/` may stand for one slash, or at the start for none.
    fn between_wildcards(text: &str) -> impl Iterator<Item = &str> {
        text.split("**").flat_map(|part| part.trim_matches('/').split(['*', '?']))
    }
    let special = ['[', '{', '\\'];
    let (start, mut rest) = glob.split_at(glob.find(special).unwrap_or(glob.len()));
    let mut parts: Vec<_> = between_wildcards(start).map(|part| vec![part]).collect();
    while let Some((group, after)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'))
        && !group.contains(special)
    {
        let longest = |choice| between_wildcards(choice).max_by_key(|part| part.len());
        parts.push(group.split(',').filter_map(longest).collect());
        let (plain, later) = after.split_at(after.find(special).unwrap_or(after.len()));
        parts.extend(between_wildcards(plain).map(|part| vec![part]));
        rest = later;
    }
    if let Some(last) = rest.rfind([']', '}', '\\']) {
        parts.extend(between_wildcards(&rest[last + 1..]).map(|part| vec![part]));
    }
    parts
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

    /// Whether it may match a path below the directory, whose files are not known.
    pub fn may_match_under(&self, directory: &str) -> bool {
        let mut parts = self.0.split('/');
        for name in directory.split('/') {
            match parts.next() {
                None => return !has_wildcard(&self.0),
                // A group may hold slashes, so what follows it can't be lined up.
                Some(part) if part.contains("**") || part.contains('{') => return true,
                Some(part)
                    if has_wildcard(part)
                        && build(part).is_ok_and(|own| own.compile_matcher().is_match(name)) => {}
                Some(part) if part == name => {}
                Some(_) => return false,
            }
        }
        true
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
/// for all the globs that share it. Globs that start with a wildcard are tried only on the paths
/// that hold their fixed text. Thousands of rules therefore cost little more than one.
pub struct GlobIndex<'a> {
    paths: Vec<&'a str>,
    matchers: RefCell<HashMap<String, Option<GlobMatcher>>>,
    matches: RefCell<HashMap<String, Rc<[usize]>>>,
    remembered: Cell<usize>,
    /// How many paths have been read for want of `by_trigram`.
    scanned: Cell<usize>,
    /// The paths that hold each run of three bytes, in order.
    by_trigram: OnceCell<HashMap<&'a [u8], Vec<u32>>>,
}

impl<'a> GlobIndex<'a> {
    pub fn new(paths: Vec<&'a str>) -> Self {
        debug_assert!(paths.is_sorted());
        let (matchers, matches, remembered, scanned, by_trigram) = Default::default();
        GlobIndex { paths, matchers, matches, remembered, scanned, by_trigram }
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
        self.without(self.matching_any(&globs.positive), &globs.negative)
    }

    fn matching_any(&self, globs: &[Glob]) -> Vec<usize> {
        if let [only] = globs {
            return self.matching(only).to_vec();
        }
        let mut indexes = HashSet::default();
        for glob in globs {
            indexes.extend(self.matching(glob).iter().copied());
        }
        let mut indexes = Vec::from_iter(indexes);
        indexes.sort_unstable();
        indexes
    }

    fn without(&self, mut indexes: Vec<usize>, negative: &[Glob]) -> Vec<usize> {
        let mut left_out = HashSet::default();
        for glob in negative {
            let matching = self.matching(glob);
            // Through the shorter list, since either many globs or many rules may come here.
            if matching.len() < indexes.len() {
                left_out.extend(matching.iter().copied());
            } else {
                indexes.retain(|index| matching.binary_search(index).is_err());
            }
        }
        indexes.retain(|index| !left_out.contains(index));
        indexes
    }

    pub fn matching(&self, glob: &Glob) -> Rc<[usize]> {
        if let Some(known) = self.matches.borrow().get(&glob.0) {
            return known.clone();
        }
        let found: Rc<[usize]> = self.search(&glob.0).into();
        if self.remembered.get() + found.len() <= MOST_REMEMBERED {
            self.remembered.update(|count| count + found.len());
            self.matches.borrow_mut().insert(glob.0.clone(), found.clone());
        }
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
        let mut found = self.candidates(&rest, beneath);
        if found.is_empty() {
            return found;
        }
        let mut matchers = self.matchers.borrow_mut();
        if matchers.len() >= MOST_MATCHERS {
            matchers.clear();
        }
        let matcher = matchers
            .entry(rest)
            .or_insert_with_key(|rest| Some(build(rest).ok()?.compile_matcher()));
        let Some(matcher) = matcher else { return Vec::new() };
        found.retain(|&index| matcher.is_match(&self.paths[index][prefix.len()..]));
        found
    }

    /// Those of the paths that hold the glob's fixed text.
    fn candidates(&self, glob: &str, among: Range<usize>) -> Vec<usize> {
        let parts = fixed_parts(glob);
        let mut found = self.by_rarest_part(&parts, &among).unwrap_or_else(|| among.collect());
        self.scanned.update(|count| count + found.len());
        for choices in &parts {
            found.retain(|&index| choices.iter().any(|text| self.paths[index].contains(text)));
        }
        found
    }

    /// `None` if reading all the paths in the range is as quick.
    fn by_rarest_part(&self, parts: &[Vec<&str>], among: &Range<usize>) -> Option<Vec<usize>> {
        if self.scanned.get() < SCANS_PER_INDEX * self.paths.len() {
            return None;
        }
        let by_trigram = self.by_trigram.get_or_init(|| by_trigram(&self.paths));
        let may_hold = |text: &&str| {
            let holders = |trigram| by_trigram.get(trigram).map_or(&[][..], Vec::as_slice);
            text.as_bytes().windows(3).map(holders).min_by_key(|holders| holders.len())
        };
        let size = |lists: &Vec<&[u32]>| lists.iter().map(|list| list.len()).sum::<usize>();
        let lists = parts.iter().filter_map(|choices| choices.iter().map(may_hold).collect());
        let rarest = lists.min_by_key(size).filter(|rarest| size(rarest) < among.len())?;
        let mut found: Vec<_> = rarest.into_iter().flatten().map(|&at| at as usize).collect();
        found.retain(|index| among.contains(index));
        found.sort_unstable();
        found.dedup();
        Some(found)
    }
}

fn by_trigram<'a>(paths: &[&'a str]) -> HashMap<&'a [u8], Vec<u32>> {
    let mut holders = HashMap::<_, Vec<u32>>::default();
    for (index, path) in (0..).zip(paths) {
        for trigram in path.as_bytes().windows(3) {
            let list = holders.entry(trigram).or_default();
            if list.last() != Some(&index) {
                list.push(index);
            }
        }
    }
    holders
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn no_path_that_matches_is_passed_over(
            paths in prop::collection::btree_set("(ab|abc|b|,)(/(ab|abc|b)){0,3}", 1..30),
            glob in r"(ab|abc|b|/|/|,|\*|\*\*|/\*\*/|\?|\[ab\]|\[\]/\]|\\a|\{abc,b/\*\*\}|\{\*\*/ab,\}|\{ab,\{b,c\}\}){1,5}",
        ) {
            let Ok(matcher) = build(&glob).map(|glob| glob.compile_matcher()) else { return Ok(()) };
            let index = GlobIndex::new(paths.iter().map(String::as_str).collect());
            for scanned in [0, usize::MAX / 2] {
                index.scanned.set(scanned);
                let candidates = index.candidates(&glob, 0..paths.len());
                for (at, path) in paths.iter().enumerate() {
                    prop_assert!(!matcher.is_match(path) || candidates.contains(&at), "{}", path);
                }
            }
        }
    }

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
