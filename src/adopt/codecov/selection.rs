//! Globs that select exactly the tracked files that Codecov's patterns do.

use super::globs::{self, literal};
use super::notes::{NoteKind, Notes};
use super::pattern::Pattern;
use crate::policy::{Glob, GlobIndex, Globs, Item};
use crate::wording::{abridged, counted, listed};

/// A pattern that matches these in a directory is taken to match whatever is added there.
const FUTURE_FILES: [&str; 2] = ["~", "~/~.~"];

/// One of Codecov's patterns.
pub struct Selection {
    pub line: usize,
    pub written: String,
    pub is_negative: bool,
    /// Without `!`.
    pub globs: Vec<String>,
    /// The indexes of the tracked files that it matches, sorted.
    pub files: Vec<usize>,
    pattern: Pattern,
}

pub struct Tracked<'a>(GlobIndex<'a>);

impl<'a> Tracked<'a> {
    pub fn new(paths: &'a [String]) -> Self {
        Tracked(GlobIndex::new(paths.iter().map(String::as_str).collect()))
    }

    pub fn paths(&self) -> &[&'a str] {
        self.0.paths()
    }

    /// The sorted indexes of the files that any of the globs matches; `None` if one is invalid.
    pub fn matching(&self, globs: &[String]) -> Option<Vec<usize>> {
        let positive = globs.iter().map(|glob| Glob::parse(glob).ok()).collect::<Option<_>>()?;
        Some(self.0.listed_by(&Globs { positive, negative: Vec::new() }))
    }

    /// For each pattern of a list.
    pub fn select(&self, list: Option<&Item>, notes: &mut Notes<'_>) -> Vec<Selection> {
        let items = list.map_or(&[][..], Item::items);
        items.iter().filter_map(|item| self.select_one(item, notes)).collect()
    }

    fn select_one(&self, item: &Item, notes: &mut Notes<'_>) -> Option<Selection> {
        let (line, written) = (item.line, item.text()?);
        let shown = abridged(&written, 120);
        let mut note = |kind, message: &str| notes.add(kind, line, format!("`{shown}` {message}"));
        let matched = Pattern::parse(&written).and_then(|own| Some((self.files_of(&own)?, own)));
        let Some((files, pattern)) = matched else {
            note(
                NoteKind::ToDo,
                "is invalid as a regular expression, or too long or too slow to run, so it is left out; write it as globs in the policy",
            );
            return None;
        };
        let globs = self.exact_globs(&pattern, &files);
        if files.is_empty() {
            let fate = match globs {
                Some(_) => "; delete it, unless it is for generated files",
                None => ", and no glob can express it, so it is left out",
            };
            let hint = hint(&pattern);
            note(NoteKind::ReadsDifferently, &format!("matches no tracked file{hint}{fate}"));
        } else if globs.is_none() {
            let count = counted(files.len(), "tracked file");
            let message = format!(
                "is a regular expression that no glob can express, so it became a list of what it matches today: {count}"
            );
            note(NoteKind::ReadsDifferently, &message);
        } else if pattern.is_prefix {
            let named = self.0.at_or_under(&pattern.text);
            let others = files.iter().filter(|at| named.binary_search(at).is_err());
            let others = Vec::from_iter(others.map(|&at| self.paths()[at]));
            if !named.is_empty() && !others.is_empty() {
                let others = listed(&others, 2);
                let message = format!(
                    "is a prefix to Codecov, so it also matches {others}; the policy does the same"
                );
                note(NoteKind::ReadsDifferently, &message);
            }
        }
        let globs = globs
            .unwrap_or_else(|| self.listing(&files, |path| pattern.matches(path) == Some(true)));
        Some(Selection { line, written, is_negative: pattern.is_negative, globs, files, pattern })
    }

    fn files_of(&self, pattern: &Pattern) -> Option<Vec<usize>> {
        let mut files = Vec::new();
        for (at, path) in self.paths().iter().enumerate() {
            if pattern.matches(path)? {
                files.push(at);
            }
        }
        Some(files)
    }

    /// The plainest candidate that matches just these files.
    fn exact_globs(&self, pattern: &Pattern, files: &[usize]) -> Option<Vec<String>> {
        let is_path = pattern.is_prefix
            && !pattern.text.is_empty()
            && !pattern.text.contains(['\\', '^', '|', '?', '(']);
        let plain = is_path.then(|| vec![literal(&pattern.text)]);
        let translated = [".", "?"].map(|dot| globs::for_regex(pattern.regex.as_str(), dot));
        let mut candidates = std::iter::once(plain).chain(translated).flatten();
        let mut globs =
            candidates.find(|own| self.matching(own).is_some_and(|own| own == files))?;
        // An idle glob would be warned about on every run.
        if !files.is_empty() {
            globs.retain(|glob| self.matching(std::slice::from_ref(glob)) != Some(Vec::new()));
        }
        Some(globs)
    }

    /// Globs for the tracked files that none of the selections matches.
    pub fn all_but(&self, selections: &[Selection]) -> Vec<String> {
        let is_other =
            |path: &str| selections.iter().all(|own| own.pattern.matches(path) == Some(false));
        let files =
            Vec::from_iter((0..self.paths().len()).filter(|&at| is_other(self.paths()[at])));
        self.listing(&files, is_other)
    }

    /// The files' own paths, or a directory in place of all its files where new ones would match too.
    fn listing(&self, files: &[usize], matches: impl Fn(&str) -> bool) -> Vec<String> {
        let (mut globs, mut rest) = (Vec::new(), files);
        while let Some(&first) = rest.first() {
            let path = self.paths()[first];
            let is_whole = |directory: &&str| {
                let count = self.count_from(first, directory);
                (first == 0 || !self.paths()[first - 1].starts_with(directory))
                    && rest.get(count - 1) == Some(&(first + count - 1))
                    && FUTURE_FILES.iter().all(|name| matches(&format!("{directory}{name}")))
            };
            let directory = path.match_indices('/').map(|(at, _)| &path[..=at]).find(is_whole);
            globs.push(directory.map_or(literal(path), |own| format!("{}**", literal(own))));
            rest = &rest[directory.map_or(1, |own| self.count_from(first, own))..];
        }
        globs
    }

    fn count_from(&self, first: usize, directory: &str) -> usize {
        self.paths()[first..].partition_point(|path| path.starts_with(directory))
    }
}

/// The likely reason why a pattern matches nothing.
fn hint(pattern: &Pattern) -> &'static str {
    let name = pattern.text.rsplit('/').next().unwrap_or_default();
    if pattern.text.starts_with('/') {
        " (to Codecov, no path starts with `/`)"
    } else if pattern.text.split_once('{').is_some_and(|(_, group)| group.contains(',')) {
        " (Codecov takes braces literally)"
    } else if pattern.text.contains('*') && !name.contains(['*', '.', '$']) {
        " (a glob must match the whole path, so a directory needs `/**`)"
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::Content;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn the_globs_match_exactly_the_files_that_the_pattern_does(
            paths in prop::collection::btree_set(r"((a|ab|b|\[a\]|\{b)/){0,3}(a\.c|ab\.c|b_c|!a\.h)", 1..25),
            text in r"(a|b|ab|/|/|\.|\.c|\*|\*\*|\.\*|\?|\[ab\]|\[!a\]|\(a\|b/\)|\(\?!a\)|\$|b\+|\{){1,5}",
        ) {
            let paths = Vec::from_iter(paths);
            let tracked = Tracked::new(&paths);
            let item = Item { line: 1, content: Content::Text(text) };
            let selections = tracked.select(Some(&item), &mut Notes::about("codecov.yml"));
            for own in &selections {
                prop_assert_eq!(tracked.matching(&own.globs), Some(own.files.clone()));
                let others = tracked.matching(&tracked.all_but(&selections)).unwrap();
                prop_assert!((0..paths.len()).all(|at| others.contains(&at) != own.files.contains(&at)));
            }
        }
    }
}
