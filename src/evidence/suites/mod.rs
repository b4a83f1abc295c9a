//! Which reports a run has for each suite: its own, or those carried from an ancestor.

mod carry;
mod inputs;
mod manifest;
mod record;
mod reports;

use std::path::PathBuf;

use self::carry::Carrier;
use self::reports::Presence;
use super::repository::{Baselines, Repository};
use super::workspace::Workspace;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::forge::CiRun;
use crate::gate::SuiteResult;
use crate::policy::Suite;
use crate::report::Source;

pub use manifest::{Manifest, Record};
pub use record::records;

pub struct ReportRequest<'a> {
    /// Empty for the policy's.
    pub named: &'a [PathBuf],
    pub baseline_id: &'a str,
    /// Other files that this run reads or writes, and that are therefore no suite's input.
    pub own_files: &'a [PathBuf],
}

/// One suite's reports, or those of no suite.
pub struct Part {
    pub suite: Option<String>,
    pub sources: Vec<Source>,
    /// Its one source is then the stored snapshot.
    pub carried: Option<Record>,
    pub warning: Option<Warning>,
}

/// Each suite's reports, and any others. An error if a suite is neither here nor can be carried.
pub fn whole_run(baselines: &Baselines<'_>, request: &ReportRequest<'_>) -> Result<Vec<Part>> {
    let workspace = baselines.repository.workspace;
    let (loose, presences) = reports::by_suite(workspace, request.named)?;
    let mut absent = Vec::new();
    for (suite, presence) in workspace.policy.suites.iter().zip(&presences) {
        match presence {
            Presence { sources, .. } if sources.is_empty() && suite.carry => absent.push(suite),
            Presence { sources, lacking: Some(entry), .. } => {
                return Err(lacks_report(suite, entry, !sources.is_empty(), request));
            }
            _ => {}
        }
    }
    let mut carried = Vec::new();
    if !absent.is_empty() {
        carried = Carrier::carry(baselines, request, &absent)?;
    }
    let mut carried = carried.into_iter();
    let mut parts = Vec::from_iter(loose_part(loose));
    for (suite, Presence { sources, unnamed, .. }) in workspace.policy.suites.iter().zip(presences)
    {
        if !sources.is_empty() {
            parts.push(fresh_part(suite, sources));
            continue;
        }
        let warning = unnamed.map(|report| {
            let message = format!(
                "{report}: not read, since it isn't named; the suite `{}` is carried",
                suite.name
            );
            Warning::new(WarningCode::ReportNotNamed, message).at(&report)
        });
        parts.extend(carried.next().map(|part| Part { warning, ..part }));
    }
    Ok(parts)
}

/// Just these reports, by the suites that they belong to.
pub fn of_named(workspace: &Workspace, named: &[PathBuf]) -> Result<Vec<Part>> {
    let (loose, presences) = reports::by_suite(workspace, named)?;
    let suites = workspace.policy.suites.iter().zip(presences);
    let present = suites.filter(|(_, presence)| !presence.sources.is_empty());
    let fresh = present.map(|(suite, presence)| fresh_part(suite, presence.sources));
    Ok(loose_part(loose).into_iter().chain(fresh).collect())
}

/// `head` is the commit that the fresh ones measured.
pub fn results(parts: &[Part], head: Option<&str>) -> Vec<SuiteResult> {
    let result = |Part { suite, carried, .. }: &Part| {
        let commit = carried.as_ref().map(|record| &*record.commit).or(head).map(str::to_owned);
        Some(SuiteResult { name: suite.clone()?, is_carried: carried.is_some(), commit })
    };
    parts.iter().filter_map(result).collect()
}

fn loose_part(sources: Vec<Source>) -> Option<Part> {
    (!sources.is_empty()).then_some(Part { suite: None, sources, carried: None, warning: None })
}

fn fresh_part(suite: &Suite, sources: Vec<Source>) -> Part {
    Part { suite: Some(suite.name.clone()), sources, carried: None, warning: None }
}

fn lacks_report(
    suite: &Suite,
    entry: &str,
    has_others: bool,
    request: &ReportRequest<'_>,
) -> Error {
    let name = &suite.name;
    let place = if request.named.is_empty() { "" } else { " among those that are named" };
    let error = Error::new(format!("the suite `{name}` has no report for `{entry}`{place}"));
    if has_others {
        error.help("half a suite is never judged or carried: run all of it")
    } else {
        error.help("run it; or give it `carry: true`, to use an ancestor's reports while its inputs are unchanged")
    }
}

fn uncertain(suite: &Suite, cause: Error) -> Error {
    let name = &suite.name;
    Error::new(format!(
        "the suite `{name}` has no reports, and can't be carried: {}",
        cause.cause()
    ))
    .help("run it, or mend that")
}

pub struct Affected<'a> {
    /// In the policy's order, each with why it can't be carried.
    pub suites: Vec<(&'a Suite, String)>,
    pub warning: Option<Warning>,
}

/// The suites that must run. When that can't be told, it is all of them.
pub fn affected<'a>(
    workspace: &'a Workspace,
    ci: Option<&CiRun>,
    baseline_id: &str,
) -> Affected<'a> {
    let (all, repository) = (&workspace.policy.suites, Repository::new(workspace, ci));
    let baselines = Baselines::new(&repository, baseline_id);
    let request = ReportRequest { named: &[], baseline_id, own_files: &[] };
    let carrying = Vec::from_iter(all.iter().filter(|suite| suite.carry));
    let obstacles = if carrying.is_empty() {
        Ok(Vec::new())
    } else {
        Carrier::obstacles(&baselines, &request, &carrying)
    };
    let mut obstacles = match obstacles {
        Ok(obstacles) => obstacles.into_iter(),
        Err(cause) => {
            let message = format!(
                "naming every suite, since none is known to be unchanged: {}",
                cause.cause()
            );
            let warning = Some(Warning::new(WarningCode::BaselineUnavailable, message));
            let unknown = |suite| (suite, "it is not known to be unchanged".to_owned());
            return Affected { suites: all.iter().map(unknown).collect(), warning };
        }
    };
    let with_cause = |suite: &'a Suite| {
        if !suite.carry {
            return Some((suite, "it doesn't have `carry: true`".to_owned()));
        }
        Some((suite, obstacles.next().flatten()?))
    };
    Affected { suites: all.iter().filter_map(with_cause).collect(), warning: None }
}
