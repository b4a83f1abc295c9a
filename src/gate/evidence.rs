//! All that a verdict rests on. `crate::evidence` gathers it, and says of each piece only whether
//! it is there; what a missing piece costs is decided in `missing.rs`.

use jiff::civil::Date;

use super::flaky::PastRun;
use super::markers::ChangedMarks;
use super::misfit::StaleReport;
use super::overrides::OverrideSearch;
use super::owners::Owners;
use super::suites::{MeasuredPart, SuiteCoverage};
use super::verdict::SuiteResult;
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result, Warning};
use crate::policy::Policy;
use crate::source::Outline;

/// By path.
pub type Outlines = foldhash::HashMap<String, Outline>;

pub struct Evidence<'a> {
    /// With the policy's exclusions applied.
    pub coverage: Coverage,
    /// One for each of `suite_sets`.
    pub by_suites: Vec<SuiteCoverage>,
    /// Empty if the policy has no suites.
    pub parts: Vec<MeasuredPart>,
    pub suites: Vec<SuiteResult>,
    /// From reading the reports and the change.
    pub warnings: Vec<Warning>,
    /// Whether any of the reports' files, excluded or not, is on disk.
    pub has_checkout_file: bool,
    pub unplaced_namesakes: Vec<UnplacedNamesake>,
    pub stale_reports: Vec<StaleReport>,
    pub changed_marks: Vec<ChangedMarks>,
    pub today: Date,
    /// Where the root is in the repository, if not at its top.
    pub root: Option<String>,
    pub commit: Piece<String>,
    /// The checkout's files, sorted.
    pub tracked: Piece<&'a [String]>,
    /// Of the changed files, and of those that a rule needs, as far as they are there.
    pub outlines: Piece<Outlines>,
    pub change: Piece<ChangeSince>,
    /// The policy before the change, if that was another.
    pub base_policy: Piece<Policy>,
    pub owners: Piece<Owners>,
    pub baseline: Piece<BaselineSearch>,
    /// Newest first; none unless something was lost.
    pub past: Piece<Vec<PastRun>>,
    pub pull_request: Piece<PullRequestCode>,
    pub overrides: OverrideSearch,
}

pub enum Piece<T> {
    Present(T),
    NotApplicable(Reason),
    Unavailable(Cause),
}

/// Why a piece doesn't apply to a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    BaseNone,
    NoChangeNamed,
    NoPullRequest,
    /// Neither the policy nor an output has a use for it.
    NotNeeded,
    /// There is no such thing: no commit outside git, no earlier policy if it is unchanged.
    NoneExists,
}

/// Why a piece that may apply could not be had.
pub enum Cause {
    /// git, the remote or a file failed.
    Failed(Error),
    /// Nothing failed, but the run was given nothing to find it by.
    Untold(Error),
}

/// A file with new code is in no report, but may be there under another path.
pub struct UnplacedNamesake {
    pub changed: String,
    pub unplaced: String,
    /// Known if the path was left out.
    pub report: Option<String>,
}

pub struct ChangeSince {
    /// Unknown for a diff file.
    pub base: Option<String>,
    pub change: Change,
}

pub enum BaselineSearch {
    Found(Box<Baseline>),
    Missing(MissingBaseline),
}

pub struct Baseline {
    /// With the policy's exclusions applied.
    pub coverage: Coverage,
    /// Those that it was made of; `None` for the reports of no suite.
    pub suites: Vec<Option<String>>,
    /// In step with today's.
    pub by_suites: Vec<SuiteCoverage>,
    pub commit: Option<String>,
    /// How many commits before the base it is.
    pub distance: Option<u32>,
    /// From its own commit to now, if that is not the base.
    pub change: Option<Change>,
    /// The files under the root that differ between its commit and the base.
    pub changed_before_base: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MissingBaseline {
    /// There is no base commit to look one up by.
    NoBase,
    /// `id` is absent for the default one.
    NoneStored {
        base: String,
        id: Option<String>,
    },
    /// Relative to the top level.
    OtherRoot {
        saved_for: String,
    },
    NoFileInCommon {
        is_stored: bool,
    },
}

/// How the checkout relates to the pull request that the run is for.
pub enum PullRequestCode {
    CheckedOut {
        head: String,
        /// From the head to the merge commit that was measured.
        since_head: Piece<Change>,
    },
    /// Other code is checked out, as it is by default under `pull_request_target`.
    NotCheckedOut { head: String },
}

impl<'a> Evidence<'a> {
    /// For the commands that judge no change.
    pub fn of_reports(coverage: Coverage, tracked: Piece<&'a [String]>, today: Date) -> Self {
        Evidence {
            coverage,
            by_suites: Vec::new(),
            parts: Vec::new(),
            suites: Vec::new(),
            owners: Piece::NotApplicable(Reason::NotNeeded),
            past: Piece::NotApplicable(Reason::NotNeeded),
            warnings: Vec::new(),
            has_checkout_file: true,
            unplaced_namesakes: Vec::new(),
            stale_reports: Vec::new(),
            changed_marks: Vec::new(),
            today,
            root: None,
            commit: Piece::NotApplicable(Reason::NotNeeded),
            tracked,
            outlines: Piece::NotApplicable(Reason::NotNeeded),
            change: Piece::NotApplicable(Reason::NoChangeNamed),
            base_policy: Piece::NotApplicable(Reason::NoChangeNamed),
            baseline: Piece::NotApplicable(Reason::NoChangeNamed),
            pull_request: Piece::NotApplicable(Reason::NoPullRequest),
            overrides: OverrideSearch::default(),
        }
    }

    pub fn change(&self) -> Option<&Change> {
        self.change.present().map(|since| &since.change)
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        match self.baseline.present()? {
            BaselineSearch::Found(baseline) => Some(baseline),
            BaselineSearch::Missing(_) => None,
        }
    }

    /// The change that the baseline's lines are followed through.
    pub fn change_since_baseline(&self) -> Option<&Change> {
        self.baseline()?.change.as_ref().or(self.change())
    }

    /// Empty only where `missing.rs` has found that no check needs them.
    pub(super) fn tracked(&self) -> &'a [String] {
        self.tracked.present().copied().unwrap_or(&[])
    }

    pub(super) fn is_tracked(&self, path: &str) -> bool {
        self.tracked().binary_search_by(|tracked| tracked.as_str().cmp(path)).is_ok()
    }
}

impl Baseline {
    /// Taken to be of the base itself, and as yet without files.
    pub fn at(commit: Option<String>) -> Self {
        let (coverage, suites, by_suites, distance, change, changed_before_base) =
            Default::default();
        Baseline { coverage, suites, by_suites, commit, distance, change, changed_before_base }
    }
}

impl<T> Piece<T> {
    pub fn present(&self) -> Option<&T> {
        if let Piece::Present(value) = self { Some(value) } else { None }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Piece<U> {
        self.and_then(|value| Ok(convert(value)))
    }

    /// A piece that follows from this one, and is missing for the same reason.
    pub fn and_then<U>(self, derive: impl FnOnce(T) -> Result<U>) -> Piece<U> {
        match self {
            Piece::Present(value) => derive(value).into(),
            Piece::NotApplicable(reason) => Piece::NotApplicable(reason),
            Piece::Unavailable(cause) => Piece::Unavailable(cause),
        }
    }

    /// From a search that may find that there is no such thing.
    pub fn searched(outcome: Result<Option<T>>) -> Self {
        match outcome {
            Ok(Some(value)) => Piece::Present(value),
            Ok(None) => Piece::NotApplicable(Reason::NoneExists),
            Err(error) => Piece::Unavailable(Cause::Failed(error)),
        }
    }
}

impl<T> From<Result<T>> for Piece<T> {
    fn from(outcome: Result<T>) -> Self {
        Piece::searched(outcome.map(Some))
    }
}

impl Cause {
    pub fn error(&self) -> &Error {
        let (Cause::Failed(error) | Cause::Untold(error)) = self;
        error
    }
}
