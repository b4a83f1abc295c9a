//! The ways in which a change can loosen the policy, as data. `weakened/` finds them.

use crate::coverage::{ExclusionKind, Metric, Percent};
use crate::policy::Waiver;

#[derive(Clone, Debug, PartialEq)]
pub enum Weakening {
    /// `name` is the rule's before the change.
    Rule {
        name: String,
        loosening: Loosening,
    },
    /// A glob or a function pattern.
    Excluded(String),
    ExceptionBranchesExcluded,
    /// A key under `exclude`.
    ExclusionSwitchedOn(ExclusionKind),
    /// Under `exclude.lines` or `exclude.branches`.
    LinePatternAdded(ExclusionKind, String),
    ReasonsOptional,
    /// Under `exclude.tests`.
    RenamedToTest {
        old: String,
        new: String,
    },
    MarkerAdded(MarkerPlace),
    /// It takes out code that it didn't before.
    MarkerWidened(MarkerPlace),
    ReportDropped(String),
    /// Its own `root` or `remap` is another.
    ReportMoved(String),
    SuiteCarried(String),
    /// `paths` are no longer among them.
    InputsNarrowed {
        suite: String,
        paths: Vec<String>,
    },
    ReportJoinsSuite {
        report: String,
        suite: String,
    },
    /// `baseline.flaky`.
    MoreFlaky {
        before: usize,
        after: usize,
    },
    RemapAdded(String),
    RemapRemoved(String),
    /// A name under `types`.
    TypeChanged(String),
    /// A key under `baseline`.
    BaselineOnlyWarns(&'static str),
    /// `weakening` goes from `error` to `warning`.
    NoLongerForbidden,
    /// `key` is under `override`.
    OverrideAllowed {
        key: &'static str,
        name: String,
    },
    WaiverAdded(Box<Waiver>),
    WaiverExtended(Box<Waiver>),
}

impl Weakening {
    /// The source file that it is in, unless it is in the policy.
    pub fn path(&self) -> Option<&str> {
        match self {
            Weakening::MarkerAdded(own) | Weakening::MarkerWidened(own) => Some(&own.path),
            Weakening::RenamedToTest { new, .. } => Some(new),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MarkerPlace {
    pub path: String,
    pub line: u32,
    pub marker: String,
    pub reason: Option<String>,
    /// The first and last of the lines that it newly takes out.
    pub lines: (u32, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Loosening {
    Removed,
    OnlyWarns,
    Optional,
    NoStatus,
    MoreSuites,
    LargerUnits,
    SmallerUnits,
    OnlyFunctions,
    FilesDropped(Vec<String>),
    /// Files were added that lift a missed floor.
    Diluted,
    UnmeasuredRelaxed {
        in_patch: bool,
    },
    UnmeasuredCodeRelaxed {
        in_patch: bool,
    },
    /// `after` is absent if the limit is removed.
    Limit {
        scope: LimitScope,
        metric: Metric,
        key: &'static str,
        before: Bound,
        after: Option<Bound>,
    },
    NotRequired {
        pattern: String,
    },
    AnyMatchIsEnough {
        pattern: String,
    },
    AnyInstanceIsEnough {
        pattern: String,
    },
    FewerHits {
        pattern: String,
        before: u64,
        after: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum LimitScope {
    Rule,
    Patch,
    Function { pattern: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Percent(Percent),
    Count(u64),
    /// `min: base`, with its `slack`.
    BelowBase(Percent),
}
