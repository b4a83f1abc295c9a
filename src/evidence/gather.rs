//! All the evidence for one run of the gate.

use std::path::PathBuf;

use jiff::civil::Date;

use super::change::{self, ChangeSource};
use super::measured::{self, Measured};
use super::repository::{Baselines, Repository};
use super::suites::{self, ReportRequest};
use super::workspace::Workspace;
use super::{
    base_policy, baseline, freshness, overrides, owners, past, pull_request, sources, stale,
    unplaced,
};
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Result, Warning};
use crate::forge::CiRun;
use crate::gate::{Evidence, Outlines, Owners, Piece, Reason, StaleReport};
use crate::report::Purpose;

pub struct Request<'a> {
    pub reports: ReportRequest<'a>,
    pub change: ChangeSource<'a>,
    /// Empty for the stored one.
    pub baseline: &'a [PathBuf],
    pub today: Option<Date>,
    /// Naming the commit takes a run of git, which is much of the time that a small report takes.
    pub names_commit: bool,
}

/// An error means that a report which the user named can't be read; no policy can do without that.
pub fn gather<'a>(
    workspace: &'a Workspace,
    request: &Request<'_>,
    ci: Option<&CiRun>,
) -> Result<Evidence<'a>> {
    let repository = Repository::new(workspace, ci);
    let baselines = Baselines::new(&repository, request.reports.baseline_id);
    let parts = suites::whole_run(&baselines, &request.reports)?;
    let (loaded, commit) = std::thread::scope(|scope| {
        let commit = request.names_commit.then(|| scope.spawn(|| commit(workspace, ci)));
        let loaded = measured::load(workspace, &parts, Purpose::Judging);
        (loaded, commit.map(|thread| thread.join().expect("naming the commit doesn't panic")))
    });
    let (mut has_checkout_file, mut left_out) = (false, Vec::new());
    let measured = measured::count(workspace, loaded?, |all| {
        has_checkout_file = unplaced::has_checkout_file(&workspace.checkout, &all.model);
        left_out = std::mem::take(&mut all.left_out);
    })?;
    let commit = commit.unwrap_or(Piece::NotApplicable(Reason::NotNeeded));
    let suites = suites::results(&parts, commit.present().map(String::as_str));
    let reports = Vec::from_iter(parts.into_iter().flat_map(|part| part.sources));
    let Measured { coverage, by_suites, parts, mut warnings } = measured;

    let found = change::find(&repository, &coverage, request.change);
    let base_policy = match found.present() {
        Some(found) => Piece::searched(base_policy::find(&repository, found)),
        None => Piece::NotApplicable(Reason::NoChangeNamed),
    };
    let overrides = overrides::find(&repository, &found, &base_policy);
    let code_owners = owners::find(&repository, &found, &mut warnings);
    let mut refined = sources::Refined::default();
    let change = found.map(change::RawChange::inside_root).and_then(|mut since| {
        refined = sources::refine(workspace, &coverage, &mut since.change)?;
        Ok(since)
    });
    let stale_reports = stale::find(workspace, &reports, &coverage, &refined.sources)?;
    let mut known = Outlines::default();
    for source in refined.sources {
        warnings.extend(source.warning);
        known.insert(source.path, source.new);
    }
    let outlines = sources::outlines(workspace, &coverage, &by_suites, known, &mut warnings).into();
    let mut unplaced_namesakes = Vec::new();
    if let Some(since) = change.present() {
        unplaced_namesakes =
            unplaced::namesakes(&workspace.checkout, &coverage, &left_out, &since.change);
        if let ChangeSource::Diff(path) = request.change {
            warnings.extend(freshness::of_diff(workspace, &coverage, path, &since.change));
        } else {
            warnings.extend(freshness::of_checkout(workspace, &coverage, &since.change));
        }
        // In CI, file times say only when files were checked out or downloaded.
        if ci.is_none() {
            warnings.extend(freshness::of_reports(workspace, &coverage, &reports, &since.change));
        }
    }
    let search = baseline::Search {
        repository: &repository,
        baselines: &baselines,
        parts: &parts,
        coverage: &coverage,
        source: request.change,
        change: &change,
    };
    let baseline = match request.baseline {
        [] => search.in_store(),
        reports => search.in_reports(reports, &mut warnings)?,
    };
    let mut evidence = Evidence {
        by_suites,
        parts,
        warnings,
        has_checkout_file,
        unplaced_namesakes,
        stale_reports,
        changed_marks: refined.marks,
        outlines,
        root: workspace.root_below_top(),
        commit,
        suites,
        change,
        base_policy,
        overrides,
        baseline,
        pull_request: pull_request::find(&repository),
        ..without_sources(workspace, coverage, request.today)
    };
    evidence.owners = code_owners.map(|file| Owners::among(file, &evidence));
    evidence.past = past::runs(&baselines, &evidence, request.change).into();
    Ok(evidence)
}

/// The change alone, for a command that only shows it.
pub fn named_change(
    workspace: &Workspace,
    coverage: &Coverage,
    source: ChangeSource<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Change>> {
    let mut change = match change::find(&Repository::new(workspace, None), coverage, source) {
        Piece::Present(found) => found.inside_root().change,
        Piece::NotApplicable(_) => return Ok(None),
        Piece::Unavailable(cause) => return Err(cause.error().clone()),
    };
    let changed = sources::refine(workspace, coverage, &mut change)?.sources;
    warnings.extend(stale::misfits(None, coverage, &changed).iter().map(StaleReport::warning));
    warnings.extend(changed.into_iter().filter_map(|source| source.warning));
    Ok(Some(change))
}

/// For the commands that judge no change.
pub fn of_reports(workspace: &Workspace, measured: Measured, today: Option<Date>) -> Evidence<'_> {
    let Measured { coverage, by_suites, parts, mut warnings } = measured;
    let known = Outlines::default();
    let outlines = sources::outlines(workspace, &coverage, &by_suites, known, &mut warnings).into();
    let no_change = Piece::NotApplicable(Reason::NoChangeNamed);
    let code_owners = owners::find(&Repository::new(workspace, None), &no_change, &mut warnings);
    let mut evidence = Evidence {
        by_suites,
        parts,
        outlines,
        warnings,
        root: workspace.root_below_top(),
        ..without_sources(workspace, coverage, today)
    };
    evidence.owners = code_owners.map(|file| Owners::among(file, &evidence));
    evidence
}

fn without_sources(workspace: &Workspace, coverage: Coverage, today: Option<Date>) -> Evidence<'_> {
    let today =
        today.unwrap_or_else(|| jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date());
    Evidence::of_reports(coverage, workspace.checkout.tracked().into(), today)
}

/// A job that only downloads reports has no checkout, but its runner knows the commit.
fn commit(workspace: &Workspace, ci: Option<&CiRun>) -> Piece<String> {
    let own = workspace.checkout.commit();
    match ci.and_then(|run| run.workflow.as_ref()?.commit.clone()) {
        Some(told) if !matches!(own, Ok(Some(_))) => Piece::Present(told),
        _ => Piece::searched(own),
    }
}
