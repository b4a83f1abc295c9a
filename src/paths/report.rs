//! What placing is told about one report, and what it answers.

use super::convention::in_python_package;
use super::remap::Directions;
use super::together::Standing;
use crate::spelling::normalise;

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

    /// Whether `written` is left out, yet may be a file of the project. Among the system's files,
    /// only an installed Python package can be.
    pub fn may_hide_source(&self, written: &str) -> bool {
        self.path.is_none()
            && (self.reason == Reason::Outside || in_python_package(&normalise(written)).is_some())
    }

    pub(super) fn left_out(reason: Reason) -> Self {
        Placement { path: None, reason, alias: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_installed_package_among_the_systems_files_may_hide_a_source() {
        for (written, reason, expected) in [
            ("/usr/lib/python3/dist-packages/shop/a.py", Reason::System, true),
            (r"C:\Program Files\Python\Lib\site-packages\shop\a.py", Reason::System, true),
            ("/usr/include/my-packages/a.h", Reason::System, false),
            ("/opt/stage/a.c", Reason::Outside, true),
        ] {
            assert_eq!(Placement::left_out(reason).may_hide_source(written), expected, "{written}");
        }
        let kept = Placement::at("shop/a.py".to_owned(), Reason::Installed);
        assert!(!kept.may_hide_source("/v/site-packages/shop/a.py"));
    }
}
