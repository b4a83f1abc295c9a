//! The repository's history, opened only if a piece of evidence needs it.

use std::cell::OnceCell;

use super::workspace::Workspace;
use crate::diagnostic::{Error, Result};
use crate::forge::CiRun;
use crate::repo::{History, Store};

pub struct Repository<'a> {
    pub workspace: &'a Workspace,
    pub ci: Option<&'a CiRun>,
    history: OnceCell<Result<History>>,
}

/// The stored baselines of one id. The remote is asked for their list only once.
pub struct Baselines<'a> {
    pub repository: &'a Repository<'a>,
    pub id: &'a str,
    store: OnceCell<Store<'a>>,
}

impl<'a> Baselines<'a> {
    pub fn new(repository: &'a Repository<'a>, id: &'a str) -> Self {
        Baselines { repository, id, store: OnceCell::new() }
    }

    pub fn store(&self) -> Result<&Store<'a>> {
        let history = self.repository.history()?;
        Ok(self.store.get_or_init(|| Store::new(history, self.id)))
    }
}

impl<'a> Repository<'a> {
    pub fn new(workspace: &'a Workspace, ci: Option<&'a CiRun>) -> Self {
        Repository { workspace, ci, history: OnceCell::new() }
    }

    pub fn exists(&self) -> bool {
        self.workspace.checkout.top().is_some()
    }

    pub fn history(&self) -> Result<&History> {
        let open = || {
            let credentials = self.ci.and_then(|run| run.workflow.as_ref()?.credentials());
            self.workspace.checkout.history(credentials.as_ref())
        };
        self.history.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// What git's paths have in front of the root's: nothing, or directories that end in `/`.
    pub fn root_prefix(&self) -> String {
        self.workspace.root_below_top().map(|path| path + "/").unwrap_or_default()
    }
}
