//! A finding as it is published: one flat object, whatever the problem.

use serde::{Deserialize, Deserializer, Serialize};

use super::sentence;
use crate::coverage::{Figure, Metric};
use crate::gate::{
    self, Absence, Code, IdleRule, Place, Problem, Scope, Severity, Shortfall, Weakening,
};
use crate::source::RegionKind;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    #[serde(default)]
    pub scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A whole sentence, with the user's text in backticks.
    pub message: String,
    /// The message's two parts, where it says what would put the problem right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, deserialize_with = "known_metric", skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head_line: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<u64>,
    /// The instances of a template that ran too seldom.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<String>,
    /// Of how many matching functions one would have been enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternatives: Option<usize>,
    #[serde(default)]
    pub suggestions: Vec<String>,
    /// Whether the suggestions are the function's own overloads.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overloads: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Whether an override waived it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overridden: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub directory: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// Under `per: owner`, whether it is about the files that nobody owns.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unowned: bool,
    /// For its fingerprint: the glob, pattern or rule that it is about.
    #[serde(skip)]
    pub subject: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub path: String,
    /// 0 for a function whose line the reports don't give.
    pub line: u32,
    pub end: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<(u32, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub function: String,
    pub path: String,
    pub line: u32,
    pub uncovered: u64,
}

fn known_metric<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Metric>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|key| Metric::from_key(&key)))
}

impl From<&gate::Span> for Span {
    fn from(span: &gate::Span) -> Self {
        let gate::Span { path, line, end, function, head } = span.clone();
        Span { path, line, end, function, head }
    }
}

impl From<&gate::Finding> for Finding {
    fn from(finding: &gate::Finding) -> Self {
        let function = finding.place.function();
        let name = function.map(|function| &*function.name).or(finding.problem.unmatched_pattern());
        let remedy = sentence::remedy(&finding.problem);
        let owner = if let Place::Owner(name) = &finding.place { name.clone() } else { None };
        let mut published = Finding {
            code: finding.code(),
            severity: finding.severity,
            scope: finding.scope,
            rule: finding.rule.clone(),
            message: sentence::of(finding),
            cause: remedy.is_some().then(|| sentence::cause(finding)),
            remedy,
            path: finding.place.path().map(str::to_owned),
            line: function.and_then(|function| function.line),
            function: name.map(str::to_owned),
            metric: finding.problem.metric(),
            covered: None,
            total: None,
            limit: None,
            needed: None,
            head_line: function.and_then(|function| function.head_line),
            spans: finding.spans.iter().map(Span::from).collect(),
            next: Vec::new(),
            hits: None,
            instances: Vec::new(),
            alternatives: finding.alternatives.as_ref().map(|alternatives| alternatives.count),
            suggestions: Vec::new(),
            overloads: false,
            reason: finding.waived.as_ref().map(|waived| waived.reason.clone()),
            until: finding
                .waived
                .as_ref()
                .and_then(|waived| waived.until)
                .map(|day| day.to_string()),
            overridden: finding.is_overridden,
            directory: matches!(finding.place, Place::Directory(_)),
            unowned: finding.place == Place::Owner(None),
            subject: owner.clone().or(sentence::subject(&finding.problem)),
            owner,
        };
        published.add_details(&finding.problem);
        published
    }
}

impl Finding {
    fn add_details(&mut self, problem: &Problem) {
        match problem {
            Problem::BelowThreshold { shortfall, minimum, .. } => {
                self.add_shortfall(shortfall, minimum.to_json())
            }
            Problem::TooManyUncovered { shortfall, most } => {
                self.add_shortfall(shortfall, (*most).into())
            }
            Problem::CoverageDropped { after, allowed, needed, .. } => {
                self.add_figure(*after, allowed.to_json(), *needed)
            }
            Problem::CoverageLost { lost, allowed, .. } => {
                (self.limit, self.needed) = (Some((*allowed).into()), Some(lost - allowed))
            }
            Problem::FunctionNotRun { hits, required, .. } => {
                (self.hits, self.limit) = (Some(*hits), Some((*required).into()))
            }
            Problem::InstancesNotRun { short, instances, fewest_hits, required } => {
                self.instances = short.clone();
                let short = short.len() as u64;
                self.add_figure(
                    Figure::new(instances - short, *instances),
                    (*required).into(),
                    short,
                );
                self.hits = Some(*fewest_hits);
            }
            Problem::FunctionNotFound { absence, suggestions, .. } => {
                self.suggestions = suggestions.clone();
                self.overloads = *absence == Absence::NoOverloadFits;
            }
            Problem::FunctionUnknown { suggestions, .. } => self.suggestions = suggestions.clone(),
            Problem::RuleMatchesNothing(IdleRule::NoMatch { meant, .. }) => {
                self.suggestions.extend(meant.clone())
            }
            Problem::WaiverExpired(waiver) => {
                self.function = waiver.function.as_ref().map(ToString::to_string)
            }
            Problem::WaiverUnused { waiver, meant_rule, .. } => {
                self.function = waiver.function.as_ref().map(ToString::to_string);
                self.suggestions.extend(meant_rule.clone());
            }
            Problem::CodeNotMeasured { region, lines } => {
                self.line = Some(lines.0);
                if let RegionKind::Function { name, .. } = region {
                    self.function.clone_from(name);
                }
            }
            Problem::MarkerInvalid(marker) => self.line = Some(marker.line),
            Problem::PolicyWeakened(
                Weakening::MarkerAdded(marker) | Weakening::MarkerWidened(marker),
            ) => self.line = Some(marker.line),
            Problem::NoData { .. }
            | Problem::RuleMatchesNothing(_)
            | Problem::FileNotMeasured
            | Problem::BaselineMissing(_)
            | Problem::BaselineLacksMetric(_)
            | Problem::BaselineLacksFiles(_)
            | Problem::PolicyWeakened(_) => {}
        }
    }

    fn add_shortfall(&mut self, shortfall: &Shortfall, limit: serde_json::Number) {
        self.add_figure(shortfall.figure, limit, shortfall.needed);
        for target in shortfall.next.iter().cloned() {
            self.next.push(Target {
                function: target.function,
                path: target.path,
                line: target.line,
                uncovered: target.uncovered,
            });
        }
    }

    fn add_figure(&mut self, figure: Figure, limit: serde_json::Number, needed: u64) {
        (self.covered, self.total) = (Some(figure.covered), Some(figure.total));
        (self.limit, self.needed) = (Some(limit), Some(needed));
    }

    pub fn cause(&self) -> &str {
        self.cause.as_ref().unwrap_or(&self.message)
    }

    /// As opposed to debt that the change may have found there.
    pub fn is_about_change(&self) -> bool {
        self.scope == Scope::Patch
            || matches!(
                self.code,
                Code::CoverageDropped | Code::CoverageLost | Code::PolicyWeakened
            )
    }

    /// The file that it is about, if it is about one.
    pub fn file(&self) -> Option<&str> {
        if self.directory { None } else { self.path.as_deref() }
    }
}
