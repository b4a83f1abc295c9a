//! Finds the change: from `--diff`, from `--base`, or from what the CI service says.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashSet;

use super::repository::Repository;
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result};
use crate::forge::github::Workflow;
use crate::forge::{Base, CiRun, Event, PullRequest};
use crate::gate::{Cause, ChangeSince, Piece, Reason};
use crate::repo::Tip;
use crate::source::{extension, kind_of};
use crate::spelling::is_absolute;

const NAME_IT: &str =
    "pass `--base REV` or `--diff FILE`, or `--base none` if there is no change to judge";

#[derive(Clone, Copy)]
pub enum ChangeSource<'a> {
    Diff(&'a Path),
    Base(&'a str),
    /// `--base none`.
    None,
    /// Whatever the CI service says, if this is a CI run.
    Service,
}

/// With its paths as the diff wrote them, so that files outside the root are still in it.
pub struct RawChange {
    pub change: Change,
    pub base: Option<String>,
    /// What those paths have in front of the root's.
    pub prefix: String,
}

impl RawChange {
    pub fn inside_root(self) -> ChangeSince {
        ChangeSince { base: self.base, change: self.change.relative_to(&self.prefix) }
    }
}

pub fn find(
    repository: &Repository<'_>,
    coverage: &Coverage,
    source: ChangeSource<'_>,
) -> Piece<RawChange> {
    let base = match (source, repository.ci) {
        (ChangeSource::Diff(path), _) => return read(repository, coverage, path).into(),
        (ChangeSource::None, _) => return Piece::NotApplicable(Reason::BaseNone),
        (ChangeSource::Service, None) => return Piece::NotApplicable(Reason::NoChangeNamed),
        (ChangeSource::Service, Some(run)) => base_of_run(repository, run),
        (ChangeSource::Base(revision), _) => {
            repository.history().and_then(|history| history.merge_base(revision)).into()
        }
    };
    base.and_then(|base| {
        let change = diff(repository, coverage, &base, source)?;
        if is_on_base(repository, &change, &base)? {
            return Err(Error::new(
                "this run is about a pull request, but its base is checked out",
            )
            .help(
                "check out the pull request's code, or pass `--base none` to judge this checkout",
            ));
        }
        Ok(RawChange { change, base: Some(base), prefix: repository.root_prefix() })
    })
}

fn is_on_base(repository: &Repository<'_>, change: &Change, base: &str) -> Result<bool> {
    if !has_unknown_head(repository.ci) {
        return Ok(false);
    }
    let Some(current) = repository.history()?.commit("HEAD")? else { return Ok(false) };
    let workflow = repository.ci.and_then(|run| run.workflow.as_ref());
    Ok(change.files.is_empty() && current == base
        || workflow.and_then(Workflow::trunk_commit) == Some(&current))
}

/// Whether the run is about a pull request, and nothing says that the checkout is its code.
fn has_unknown_head(ci: Option<&CiRun>) -> bool {
    match ci.map(|run| &run.event) {
        Some(Event::PullRequest(PullRequest { head: None, base, .. })) => {
            !matches!(base, Base::Commit(_))
        }
        _ => false,
    }
}

fn base_of_run(repository: &Repository<'_>, run: &CiRun) -> Piece<String> {
    let untold = |what: &str| {
        Piece::Unavailable(Cause::Untold(
            Error::new(format!("this {} run doesn't say {what}", run.service)).help(NAME_IT),
        ))
    };
    let pull_request = match &run.event {
        Event::PullRequest(pull_request) => pull_request,
        Event::NoPullRequest => return Piece::NotApplicable(Reason::NoPullRequest),
        Event::Untold => return untold("which change it is for"),
        Event::Unreadable(cause) => {
            return Piece::Unavailable(Cause::Failed(Error::new(cause).help(NAME_IT)));
        }
    };
    match &pull_request.base {
        Base::Untold => match pull_request.number {
            Some(number) => untold(&format!("what the base of pull request {number} is")),
            None => untold("what its pull request's base is"),
        },
        // A job that only downloads reports has no checkout, and nothing in it has failed.
        _ if !repository.exists() => {
            let error = Error::new("there is no git checkout to find the pull request's change in");
            Piece::Unavailable(Cause::Untold(
                error.help("check out the repository, or pass the change as `--diff FILE`"),
            ))
        }
        Base::Commit(commit) => {
            repository.history().and_then(|history| history.ensure(commit)).into()
        }
        Base::Target { branch, commit } => {
            let head = pull_request.head.as_deref();
            let history = repository.history();
            history
                .and_then(|history| {
                    history.pull_request_base(head, branch.as_deref(), commit.as_deref())
                })
                .into()
        }
    }
}

/// From `base` to what is judged, with paths from the top level.
pub fn diff(
    repository: &Repository<'_>,
    coverage: &Coverage,
    base: &str,
    source: ChangeSource<'_>,
) -> Result<Change> {
    let history = repository.history()?;
    // On a pull request, files that the build left lying around are not the author's change.
    if matches!(
        (source, repository.ci),
        (ChangeSource::Service, Some(CiRun { event: Event::PullRequest(_), .. }))
    ) {
        return history.diff(base, Tip::Commit("HEAD"));
    }
    let kinds: HashSet<_> = coverage.files.iter().filter_map(|file| kind_of(&file.path)).collect();
    let is_source = |path: &str| {
        matches!(extension(path), Some("yml" | "yaml"))
            || kind_of(path).is_some_and(|kind| kinds.contains(&kind))
    };
    history.diff(base, Tip::WorkingTree(&is_source))
}

fn read(repository: &Repository<'_>, coverage: &Coverage, path: &Path) -> Result<RawChange> {
    let bytes = crate::report::read_all(path)
        .map_err(|cause| cause.help("write it with `git diff BASE > FILE`"))?;
    let change = Change::parse(&bytes).map_err(|cause| {
        Error::new(format!("{}: {cause}", path.display()))
            .help("write it again with `git diff --no-color BASE > FILE`")
    })?;
    let change = without_outside_directories(change, repository, coverage).map_err(|name| {
        Error::new(format!("{}: `{name}` is not a file of this checkout", path.display()))
            .help("run `diff` in the project, as in `diff -ruN ../old .`")
    })?;
    Ok(RawChange { prefix: prefix_of(&change, repository, coverage), change, base: None })
}

/// `diff -r` names files as it was given them: `/work/new/src/a.c`, or `../new/src/a.c`.
fn without_outside_directories(
    change: Change,
    repository: &Repository<'_>,
    coverage: &Coverage,
) -> Result<Change, String> {
    let checkout = &repository.workspace.checkout;
    let paths: Vec<&str> = change.files.iter().filter_map(|file| file.path.as_deref()).collect();
    let is_outside = |path: &&str| {
        (is_absolute(path) || path.starts_with("../")) && coverage.file(path).is_none()
    };
    let Some(first) = paths.iter().copied().find(is_outside) else { return Ok(change) };
    let fitting = |prefix: &&str| {
        let inside = paths.iter().filter_map(|path| path.strip_prefix(*prefix));
        let here = inside.filter(|path| {
            !is_outside(path) && (coverage.file(path).is_some() || checkout.has_file(path))
        });
        (here.count(), Reverse(prefix.len()))
    };
    match first.match_indices('/').map(|(at, _)| &first[..=at]).max_by_key(fitting) {
        Some(prefix) if fitting(&prefix).0 > 0 => {
            let (prefix, unshown) = (prefix.to_owned(), change.unshown.clone());
            let mut change = change.relative_to(&prefix);
            change.unshown = unshown;
            Ok(change)
        }
        _ => Err(first.to_owned()),
    }
}

/// `git diff` names files from the top level, and with `--relative` from where it ran.
fn prefix_of(change: &Change, repository: &Repository<'_>, coverage: &Coverage) -> String {
    let checkout = &repository.workspace.checkout;
    let shown = || change.files.iter().filter_map(|file| file.path.as_deref());
    let paths = || shown().chain(change.unshown.iter().map(|unshown| &*unshown.path));
    let is_here = |path: &str| coverage.file(path).is_some() || checkout.root().join(path).exists();
    let root = checkout.prefix();
    for prefix in root.match_indices('/').map(|(at, _)| &root[at + 1..]).rev().skip(1) {
        if paths().any(|path| path.strip_prefix(prefix).is_some_and(is_here) && !is_here(path)) {
            return prefix.to_owned();
        }
    }
    match checkout.top() {
        Some(top) if paths().all(|path| top.join(path).exists()) => repository.root_prefix(),
        _ => String::new(),
    }
}
