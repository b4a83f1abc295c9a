//! The policy: YAML in, a validated `Policy` out.

mod codeowners;
mod document;
mod edit;
mod exclusions;
mod glob;
mod keys;
mod latin1;
mod node;
mod read;
mod review;
mod schema;
mod suites;
mod yaml;

use jiff::civil::Date;

use crate::coverage::{Metric, Percent};
use crate::paths::{Directions, Remap};
use crate::symbol::{Pattern, Typedef};

pub use codeowners::{CODEOWNERS_PATHS, CodeOwners, Dialect};
pub use document::{Content, Item};
pub use edit::{Edit, with_limits};
pub use exclusions::{Exclusions, LinePattern, MarkerUse};
pub use glob::{Glob, GlobIndex, Globs};
pub use latin1::Latin1Texts;
pub use read::{parse, unused_name};
pub use review::{Overrides, rules_with_status};
pub use schema::schema;
pub use suites::Suite;
pub use yaml::LARGEST_POLICY;

/// Where the policy is looked for under the root, in this order.
pub const DEFAULT_PATHS: [&str; 3] = [".covkeeper.yml", ".covkeeper.yaml", ".github/covkeeper.yml"];

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub reports: Vec<ReportEntry>,
    pub suites: Vec<Suite>,
    pub remap: Vec<Remap>,
    pub types: Vec<Typedef>,
    pub exclude: Exclusions,
    /// The top-level `patch` is the last of them.
    pub rules: Vec<Rule>,
    pub baseline: BaselineLevels,
    /// `weakening: error`.
    pub forbids_weakening: bool,
    pub overrides: Overrides,
    pub waivers: Vec<Waiver>,
    pub latin1: Latin1Texts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReportEntry {
    /// A file, a glob or a directory.
    pub path: String,
    pub directions: Directions,
}

#[derive(Clone, Copy, Debug)]
pub struct BaselineLevels {
    pub missing: Level,
    pub stale: Level,
    /// From how many stored baselines flaky items are learned.
    pub flaky: usize,
}

impl Default for BaselineLevels {
    fn default() -> Self {
        BaselineLevels { missing: Level::Warning, stale: Level::Warning, flaky: 0 }
    }
}

/// Limits on changed code.
#[derive(Clone, Debug)]
pub struct PatchLimits {
    pub limits: Vec<Limits>,
    pub unmeasured: Option<Level>,
    pub unmeasured_code: Option<Level>,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub name: String,
    /// With no positive glob, everything.
    pub paths: Globs,
    /// Sorted. With none, all suites and reports together.
    pub suites: Vec<String>,
    pub per: Per,
    pub limits: Vec<Limits>,
    pub require: Vec<Requirement>,
    pub unmeasured: Option<Level>,
    pub unmeasured_code: Option<Level>,
    pub severity: Level,
    pub optional: bool,
    /// `status: true`.
    pub has_status: bool,
    pub patch: Option<PatchLimits>,
}

impl Rule {
    pub fn needs_baseline(&self) -> bool {
        self.limits.iter().any(Limits::needs_baseline)
    }

    /// Whether its `patch` has a `min: base`.
    pub fn has_base_floor(&self) -> bool {
        self.patch.iter().flat_map(|patch| &patch.limits).any(|own| own.below_base.is_some())
    }

    pub fn uses_baseline(&self) -> bool {
        self.needs_baseline() || self.has_base_floor()
    }

    pub fn needs_change(&self) -> bool {
        self.patch.is_some() || self.needs_baseline()
    }

    /// Whether it checks anything that needs neither a change nor a baseline.
    pub fn stands_alone(&self) -> bool {
        let is_absolute = |limits: &Limits| limits.min.is_some() || limits.max_uncovered.is_some();
        self.limits.iter().any(is_absolute)
            || !self.require.is_empty()
            || self.unmeasured.is_some()
            || self.unmeasured_code.is_some()
    }
}

/// The unit on which a rule's limits are judged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Per {
    #[default]
    Total,
    Directory {
        depth: Option<usize>,
    },
    Owner,
    File,
    Function,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Warning,
    #[default]
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub metric: Metric,
    pub min: Option<Percent>,
    /// The `slack` of `min: base`, which stands in place of `min`.
    pub below_base: Option<Percent>,
    pub max_uncovered: Option<u64>,
    /// In percentage points.
    pub max_drop: Option<Percent>,
    pub max_lost: Option<u64>,
    /// `min` is met anyway when at most this many items are uncovered.
    pub grace: u64,
}

impl Limits {
    pub fn minimum(metric: Metric, min: Percent) -> Self {
        Limits { min: Some(min), ..Limits::none(metric) }
    }

    pub fn none(metric: Metric) -> Self {
        Limits {
            metric,
            min: None,
            below_base: None,
            max_uncovered: None,
            max_drop: None,
            max_lost: None,
            grace: 0,
        }
    }

    pub fn needs_baseline(&self) -> bool {
        self.max_drop.is_some() || self.max_lost.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub pattern: Pattern,
    /// `match: any`: one of the matching functions is enough.
    pub any_function: bool,
    /// `instances: all`: every template instance must run.
    pub all_instances: bool,
    pub min_hits: u64,
    /// On the function's own body.
    pub limits: Vec<Limits>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waiver {
    pub function: Option<Pattern>,
    pub path: Option<Glob>,
    pub rule: Option<String>,
    pub metric: Option<Metric>,
    pub code: Option<String>,
    pub reason: String,
    pub until: Option<Date>,
}

impl Waiver {
    pub fn has_expired(&self, today: Date) -> bool {
        self.until.is_some_and(|until| until < today)
    }

    /// What it is for, as a phrase.
    pub fn subject(&self) -> String {
        let parts = [
            self.function.as_ref().map(|pattern| format!("`{pattern}`")),
            self.path.as_ref().map(|glob| format!("`{}`", glob.as_str())),
            self.rule.as_ref().map(|name| format!("rule `{name}`")),
            self.metric.map(|metric| metric.to_string()),
            self.code.as_ref().map(|code| format!("`{code}`")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Policy {
    pub fn rules_with_status(&self) -> Vec<String> {
        self.rules.iter().filter(|rule| rule.has_status).map(|rule| rule.name.clone()).collect()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let required = self.rules.iter().flat_map(|rule| &rule.require);
        required
            .map(|required| &required.pattern)
            .chain(&self.exclude.functions)
            .chain(self.waivers.iter().filter_map(|waiver| waiver.function.as_ref()))
    }

    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Pattern> {
        let required = self.rules.iter_mut().flat_map(|rule| &mut rule.require);
        required
            .map(|required| &mut required.pattern)
            .chain(&mut self.exclude.functions)
            .chain(self.waivers.iter_mut().filter_map(|waiver| waiver.function.as_mut()))
            .chain(&mut self.latin1.patterns)
    }

    /// The top-level ones, and those of every suite.
    pub fn report_entries(&self) -> impl Iterator<Item = &ReportEntry> + Clone {
        self.reports.iter().chain(self.suites.iter().flat_map(|suite| &suite.reports))
    }

    /// Adds the rule that `--min` stands for.
    pub fn add_minimums(&mut self, limits: Vec<Limits>) {
        if !limits.is_empty() {
            let name =
                read::unused_name("--min", |name| self.rules.iter().any(|rule| rule.name == name));
            self.rules.push(Rule { name, limits, ..Rule::default() });
        }
    }
}

pub fn parse_date(text: &str) -> Result<Date, String> {
    let date = text.parse().ok().filter(|_| text.len() == "YYYY-MM-DD".len());
    date.ok_or_else(|| format!("`{text}` is not a date of the form YYYY-MM-DD"))
}
