//! What a finding can say: one variant for each problem.

use super::base_floor::BaseFloor;
use super::code::Code;
use super::evidence::MissingBaseline;
use super::weakening::Weakening;
use crate::coverage::{ExclusionKind, Figure, InvalidMarker, Metric, Percent};
use crate::policy::Waiver;
use crate::source::RegionKind;

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    BelowThreshold {
        shortfall: Shortfall,
        minimum: Percent,
        /// Where `minimum` comes from, under `min: base`.
        base: Option<BaseFloor>,
    },
    TooManyUncovered {
        shortfall: Shortfall,
        most: u64,
    },
    NoData {
        metric: Metric,
        lack: Lack,
    },
    RuleMatchesNothing(IdleRule),
    FunctionNotRun {
        hits: u64,
        required: u64,
        /// The line of a `return` by which calls may have gone uncounted.
        unmeasured_exit: Option<u32>,
    },
    /// Under `instances: all`. `short` names those that ran too seldom.
    InstancesNotRun {
        short: Vec<String>,
        instances: u64,
        fewest_hits: u64,
        required: u64,
    },
    FunctionNotFound {
        pattern: String,
        absence: Absence,
        suggestions: Vec<String>,
    },
    /// The report counts `unlisted` functions that it doesn't name, as in the file `example`.
    FunctionUnknown {
        pattern: String,
        unlisted: u64,
        example: String,
        suggestions: Vec<String>,
    },
    CoverageDropped {
        metric: Metric,
        before: Figure,
        after: Figure,
        allowed: Percent,
        needed: u64,
    },
    /// `lost` leaves out the `waived` items.
    CoverageLost {
        metric: Metric,
        lost: u64,
        allowed: u64,
        waived: u64,
    },
    FileNotMeasured,
    /// `lines` are the first and last of the statements in it that the check is about.
    CodeNotMeasured {
        region: RegionKind,
        lines: (u32, u32),
    },
    MarkerInvalid(InvalidMarker),
    BaselineMissing(MissingBaseline),
    BaselineLacksMetric(Metric),
    /// It has none of these files, which are all of the rule's that predate the change.
    BaselineLacksFiles(Vec<String>),
    PolicyWeakened(Weakening),
    WaiverExpired(Box<Waiver>),
    WaiverUnused {
        waiver: Box<Waiver>,
        /// It fits a finding that only a waiver with this `code` shields.
        needs_code: Option<Code>,
        /// The rule that its unknown `rule` may be a misspelling of.
        meant_rule: Option<String>,
    },
}

/// How far a figure is from its limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Shortfall {
    pub metric: Metric,
    pub figure: Figure,
    /// How many more items to cover.
    pub needed: u64,
    /// How many items waivers took out of the figure.
    pub waived: u64,
    /// The functions to test next.
    pub next: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub function: String,
    pub path: String,
    pub line: u32,
    /// How many of the finding's items it leaves uncovered.
    pub uncovered: u64,
}

/// What the reports, or the diff, don't give.
#[derive(Clone, Debug, PartialEq)]
pub enum Lack {
    Metric,
    FilesOfDirectory,
    FiguresOfFunctions,
    FigureOfBody,
    FunctionNames { pattern: String },
    ItemsOfChangedFile,
    TextOfDiff,
    ItemsToFollow { path: String },
}

#[derive(Clone, Debug, PartialEq)]
pub enum IdleRule {
    AllExcluded,
    AllNegated {
        glob: String,
    },
    /// It would match under this prefix, which the checkout doesn't have.
    ForeignPaths {
        glob: String,
        prefix: String,
    },
    NoMatch {
        glob: String,
        meant: Option<String>,
    },
}

/// Why a required function wasn't found.
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    Excluded(ExclusionKind),
    /// The suggestions are then its overloads.
    NoOverloadFits,
    OutsideRule {
        path: String,
    },
    /// The source has it, and the reports list no functions.
    NoLineOfItsOwn {
        path: String,
        line: u32,
    },
    InNoReport,
}

impl Problem {
    pub fn code(&self) -> Code {
        match self {
            Problem::BelowThreshold { .. } => Code::BelowThreshold,
            Problem::TooManyUncovered { .. } => Code::TooManyUncovered,
            Problem::NoData { .. } => Code::NoData,
            Problem::RuleMatchesNothing(_) => Code::RuleMatchesNothing,
            Problem::FunctionNotRun { .. } | Problem::InstancesNotRun { .. } => {
                Code::FunctionNotRun
            }
            Problem::FunctionNotFound { .. } => Code::FunctionNotFound,
            Problem::FunctionUnknown { .. } => Code::FunctionUnknown,
            Problem::CoverageDropped { .. } => Code::CoverageDropped,
            Problem::CoverageLost { .. } => Code::CoverageLost,
            Problem::FileNotMeasured => Code::FileNotMeasured,
            Problem::CodeNotMeasured { .. } => Code::CodeNotMeasured,
            Problem::MarkerInvalid(_) => Code::MarkerInvalid,
            Problem::BaselineMissing(_)
            | Problem::BaselineLacksMetric(_)
            | Problem::BaselineLacksFiles(_) => Code::BaselineMissing,
            Problem::PolicyWeakened(_) => Code::PolicyWeakened,
            Problem::WaiverExpired(_) => Code::WaiverExpired,
            Problem::WaiverUnused { .. } => Code::WaiverUnused,
        }
    }

    pub fn metric(&self) -> Option<Metric> {
        match self {
            Problem::NoData { metric, .. }
            | Problem::CoverageDropped { metric, .. }
            | Problem::CoverageLost { metric, .. }
            | Problem::BaselineLacksMetric(metric) => Some(*metric),
            _ => self.shortfall().map(|shortfall| shortfall.metric),
        }
    }

    pub fn shortfall(&self) -> Option<&Shortfall> {
        match self {
            Problem::BelowThreshold { shortfall, .. }
            | Problem::TooManyUncovered { shortfall, .. } => Some(shortfall),
            _ => None,
        }
    }

    pub(super) fn shortfall_mut(&mut self) -> Option<&mut Shortfall> {
        match self {
            Problem::BelowThreshold { shortfall, .. }
            | Problem::TooManyUncovered { shortfall, .. } => Some(shortfall),
            _ => None,
        }
    }

    /// The pattern that selected no function.
    pub fn unmatched_pattern(&self) -> Option<&str> {
        match self {
            Problem::FunctionNotFound { pattern, .. }
            | Problem::FunctionUnknown { pattern, .. }
            | Problem::NoData { lack: Lack::FunctionNames { pattern }, .. } => Some(pattern),
            _ => None,
        }
    }
}
