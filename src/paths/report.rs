//! What placing is told about one report, and what it answers.

use super::remap::Directions;
use super::together::Standing;

pub struct Origin<'a> {
    /// As the user named it.
    pub name: &'a str,
    /// The report's own path, if it is under the root. A directory's ends in `/`.
    pub path: Option<&'a str>,
    /// The source roots that it declares.
    pub roots: &'a [String],
    pub directions: &'a Directions,
    /// Whether `--remap` would move no other report's paths.
    pub is_only_report: bool,
}

#[derive(Clone, Copy)]
pub struct WrittenPath<'a> {
    pub text: &'a str,
    /// The last line that the report measures in it; 0 if that isn't known.
    pub last_line: u32,
}

pub struct Placed {
    /// For each written path, in order.
    pub placements: Vec<Placement>,
    pub standing: Standing,
    /// If not, any other last lines would have given the same answer.
    pub weighed_lengths: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    /// `None` if it is left out.
    pub path: Option<String>,
    pub reason: Reason,
    /// How the name that the reason gave differed from the file's own.
    pub alias: Option<Alias>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A snapshot's paths were placed when it was made.
    Snapshot,
    Remap,
    EntryRoot,
    SourceRoot,
    GoModule,
    JvmPackage,
    /// A copy in a Python environment.
    Installed,
    /// An absolute path in this very checkout.
    UnderRoot,
    /// With the same prefixes, `fitting` of the report's paths are files of the checkout.
    Inferred {
        fitting: usize,
        hint: Option<Hint>,
    },
    /// Nothing says where it belongs, so it stays as written.
    Unmatched,
    System,
    Outside,
}

/// What chose among places that fit equally well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    ReportDirectory,
    ReportName,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alias {
    Link,
    LetterCase,
    Query,
}

impl Origin<'_> {
    /// The directory that the report is in, if that is under the root.
    pub(super) fn home(&self) -> Option<&str> {
        self.path.map(|path| path.rsplit_once('/').map_or("", |(directory, _)| directory))
    }
}

impl Placement {
    pub fn at(path: String, reason: Reason) -> Self {
        Placement { path: Some(path), reason, alias: None }
    }

    pub(super) fn left_out(reason: Reason) -> Self {
        Placement { path: None, reason, alias: None }
    }
}
