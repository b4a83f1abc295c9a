//! Policy and evidence to a finished verdict. Nothing here reads a file, the clock or the network.

mod checks;
mod code;
mod documentation;
mod evidence;
mod exclude;
mod exclude_in_source;
mod explain;
mod finding;
mod flaky;
mod follow;
mod judge;
mod latin1;
mod markers;
mod misfit;
mod misplaced;
mod missing;
mod naming;
mod next;
mod overrides;
mod patch;
mod paths;
mod problem;
mod regression;
mod require;
mod scoped;
mod shield;
mod size;
mod span;
mod staleness;
mod suggest;
mod suites;
mod survivor;
mod threshold;
mod touched;
mod unbuilt;
mod unmeasured;
mod verdict;
mod waiver;
mod weakened;
mod weakening;

pub use code::{Code, Scope, Severity, Status};
pub use documentation::is_documentation;
pub use evidence::{
    Baseline, BaselineSearch, Cause, ChangeSince, Evidence, MissingBaseline, Outlines, Piece,
    PullRequestCode, Reason, UnplacedNamesake,
};
pub use exclude::{exclude_files, exclude_within_files};
pub use exclude_in_source::{exclude_in_source, may_exclude_in_source};
pub use explain::{Bearing, FileExclusion, bearing, exclusion_of};
pub use finding::{Finding, Place};
pub use flaky::PastRun;
pub use judge::judge;
pub use latin1::confirm_latin1;
pub use markers::ChangedMarks;
pub use misfit::{StaleReport, may_hide_misfit, misfit};
pub use naming::{FilesToName, name_functions};
pub use overrides::{Override, OverrideSearch};
pub use problem::{Absence, IdleRule, Lack, Problem, Shortfall};
pub use regression::files_with_losses;
pub use span::Span;
pub use suggest::similar_functions;
pub use suites::{MeasuredPart, SuiteCoverage, inputs_among, suite_sets};
pub use unmeasured::sources_needed;
pub use verdict::{RuleResult, Skipped, SuiteResult, Verdict};
pub use weakening::{Bound, LimitScope, Loosening, MarkerPlace, Weakening};
