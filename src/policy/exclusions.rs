//! The policy's `exclude`.

use regex_automata::meta::Regex;

use super::glob::{GlobIndex, Globs};
use crate::source::is_test;
use crate::symbol::Pattern;
use crate::wording::abridged;

#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    pub paths: Globs,
    pub functions: Vec<Pattern>,
    pub exception_branches: bool,
    pub markers: MarkerUse,
    pub trivial: bool,
    pub tests: bool,
    pub lines: Vec<LinePattern>,
    pub branches: Vec<LinePattern>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MarkerUse {
    #[default]
    Ignored,
    Honoured,
    /// One without a reason is an error.
    WithReason,
}

/// A regular expression that is searched in a source line.
#[derive(Clone, Debug)]
pub struct LinePattern {
    text: String,
    expression: Regex,
}

impl Exclusions {
    /// The indexes of the files that go whole, sorted.
    pub fn files_among(&self, files: &GlobIndex<'_>) -> Vec<usize> {
        let mut excluded = files.listed_by(&self.paths);
        if self.tests {
            excluded.extend((0..files.paths().len()).filter(|&at| is_test(files.paths()[at])));
            excluded.sort_unstable();
            excluded.dedup();
        }
        excluded
    }

    /// Whether any is about what a line says, so that no search can spare a file.
    pub fn reads_every_line(&self) -> bool {
        self.trivial || !self.lines.is_empty() || !self.branches.is_empty()
    }
}

impl MarkerUse {
    pub fn is_on(self) -> bool {
        self != MarkerUse::Ignored
    }
}

impl LinePattern {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let invalid = |cause: &str| {
            format!("`{}` is not a valid regular expression: {cause}", abridged(text, 80))
        };
        // YAML reads `"\b"` as a backspace.
        if text.contains(|c: char| c.is_control() && c != '\t') {
            return Err(invalid("it holds a control character; write it in single quotes"));
        }
        let tree = regex_syntax::parse(text).map_err(|error| {
            invalid(error.to_string().lines().last().unwrap_or("").trim_start_matches("error: "))
        })?;
        let expression =
            Regex::builder().build_from_hir(&tree).map_err(|error| invalid(&error.to_string()))?;
        if expression.is_match("") && expression.is_match("int a = f(0);") {
            return Err(format!(
                "`{}` is found in every line; to match a `|`, `*` or `?`, put `\\` before it",
                abridged(text, 80)
            ));
        }
        Ok(LinePattern { text: text.to_owned(), expression })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_found_in(&self, line: &str) -> bool {
        self.expression.is_match(line)
    }

    pub(super) fn compiled_size(&self) -> usize {
        self.expression.memory_usage()
    }
}
