//! Finds the change: from `--diff`, from `--base`, or from what the CI service says.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result};
use crate::forge::{self, GitHub, Proposal};
use crate::gate::extension;
use crate::repo::{Checkout, History, Tip};

#[derive(Args)]
pub struct ChangeOptions {
    /// Judge what changed since the merge base with REV; `none` skips such checks [default: the pull request's base]
    #[arg(long, value_name = "REV", conflicts_with = "diff")]
    pub base: Option<String>,
    /// Judge the change in this unified diff
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
}

pub enum Lookup {
    Found(Found),
    /// This run is about no change, for this reason.
    None(&'static str),
    /// A local run that named none.
    Unasked,
    Failed(Error),
}

impl Lookup {
    pub fn found(&self) -> Option<&Found> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

pub struct Found {
    pub change: Change,
    pub base: Option<String>,
    /// Whether the change ends at the working tree rather than at `HEAD`.
    is_local: bool,
}

pub struct Finder<'a> {
    pub checkout: &'a Checkout,
    pub coverage: &'a Coverage,
    pub github: Option<&'a GitHub>,
    history: std::cell::OnceCell<Result<History>>,
}

impl<'a> Finder<'a> {
    pub fn new(checkout: &'a Checkout, coverage: &'a Coverage, github: Option<&'a GitHub>) -> Self {
        Finder { checkout, coverage, github, history: Default::default() }
    }

    pub fn history(&self) -> Result<&History> {
        let open = || self.checkout.history(self.github.and_then(GitHub::credentials).as_ref());
        self.history.get_or_init(open).as_ref().map_err(Error::clone)
    }

    pub fn find(&self, options: &ChangeOptions) -> Lookup {
        let from = |base: Result<String>, is_local| {
            let base = base?;
            Ok(Found { change: self.since(&base, is_local)?, base: Some(base), is_local })
        };
        let history = || self.history();
        let found = match (&options.diff, options.base.as_deref(), forge::proposal(self.github)) {
            (Some(path), ..) => self.read(path).map(|change| Found { change, base: None, is_local: true }),
            (_, Some("none"), _) => return Lookup::None("`--base none` was given"),
            (_, Some(revision), _) => from(history().and_then(|history| history.merge_base(revision)), true),
            (.., Proposal::Local) => return Lookup::Unasked,
            (.., Proposal::None) => return Lookup::None("this run is not for a pull request"),
            (.., Proposal::Unknown) => Err(Error::new("this CI run doesn't say which change it is for")
                .help("pass `--base REV` or `--diff FILE`, or `--base none` if there is no change to judge")),
            (.., Proposal::Since(commit)) => from(history().and_then(|history| history.ensure(&commit)), false),
            (.., Proposal::PullRequest { head, branch, base }) => {
                from(history().and_then(|history| history.pull_request_base(head.as_deref(), branch.as_deref(), base.as_deref())), false)
            }
        };
        found.map_or_else(Lookup::Failed, Lookup::Found)
    }

    /// From an earlier commit to wherever `found` ends.
    pub fn since_commit(&self, commit: &str, found: Option<&Found>) -> Result<Change> {
        self.since(&self.history()?.ensure(commit)?, found.is_none_or(|found| found.is_local))
    }

    /// On a pull request, files that the build left lying around are not the author's change.
    fn since(&self, base: &str, is_local: bool) -> Result<Change> {
        let extensions: foldhash::HashSet<&str> = self
            .coverage
            .files
            .iter()
            .filter_map(|file| extension(&file.path))
            .chain(["yml", "yaml"])
            .collect();
        let is_source = |path: &str| extension(path).is_some_and(|own| extensions.contains(own));
        Ok(self.inside_root(self.history()?.diff(
            base,
            if is_local { Tip::WorkingTree(&is_source) } else { Tip::Commit("HEAD") },
        )?))
    }

    fn inside_root(&self, change: Change) -> Change {
        change.relative_to(
            &self
                .checkout
                .below_top(self.checkout.root())
                .map(|path| path + "/")
                .unwrap_or_default(),
        )
    }

    /// From the pull request's head to the merge commit that was measured.
    pub fn since_head(&self, head: &str) -> Option<Change> {
        let history = self.history().ok()?;
        let is_checked_out = history.commit("HEAD").ok()?? == head;
        let is_merged = || {
            history
                .parents()
                .is_ok_and(|parents| parents.get(1).is_some_and(|second| second == head))
        };
        if is_checked_out {
            return Some(Change::default());
        }
        is_merged()
            .then(|| history.diff(&history.ensure(head).ok()?, Tip::Commit("HEAD")).ok())?
            .map(|change| self.inside_root(change))
    }

    fn read(&self, path: &Path) -> Result<Change> {
        let bytes = crate::report::read_all(path)
            .map_err(|cause| cause.help("write it with `git diff BASE > FILE`"))?;
        let change = Change::parse(&bytes).map_err(|cause| {
            Error::new(format!("{}: {cause}", path.display()))
                .help("write it again with `git diff --no-color BASE > FILE`")
        })?;
        // `git diff` names files from the top level, and with `--relative` from where it ran.
        let paths = || change.files.iter().filter_map(|file| file.path.as_deref());
        let root = self.checkout.prefix();
        let is_here =
            |path: &str| self.coverage.file(path).is_some() || self.checkout.has_file(path);
        let mut above = root.match_indices('/').map(|(at, _)| &root[at + 1..]).rev().skip(1);
        let fits_better = |prefix: &&str| {
            paths().any(|path| !is_here(path) && path.strip_prefix(*prefix).is_some_and(is_here))
        };
        let is_from_top = || {
            let top = self.checkout.top();
            top.is_some_and(|top| paths().all(|path| top.join(path).exists()))
        };
        Ok(match above.find(fits_better) {
            Some(prefix) => change.relative_to(prefix),
            None if self.checkout.below_top(self.checkout.root()).is_some() && is_from_top() => {
                self.inside_root(change)
            }
            None => change,
        })
    }
}
