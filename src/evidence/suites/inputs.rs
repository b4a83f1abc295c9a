//! What each suite's inputs hold in the working tree.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use same_file::Handle;
use sha2::{Digest, Sha256};

use super::ReportRequest;
use super::manifest::Record;
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::evidence::workspace::{Workspace, from_here};
use crate::gate::{inputs_among, is_documentation};
use crate::policy::{Glob, GlobIndex, Globs, ReportEntry, Suite};
use crate::render::signature::{SIGNATURE_LENGTH, is_own_output};
use crate::repo::WorkFile;
use crate::report::{self, Source};
use crate::spelling::is_under;
use crate::wording::listed;

/// The files that can be an input: all but ignored files, reports and covkeeper's outputs.
pub struct Inputs<'a> {
    workspace: &'a Workspace,
    files: Vec<WorkFile>,
    /// Each is hashed only if some suite needs it, since an untracked file may be huge.
    hashed: RefCell<HashMap<usize, String>>,
    digests: RefCell<HashMap<&'a Globs, String>>,
}

impl<'a> Inputs<'a> {
    pub fn read(workspace: &'a Workspace, request: &ReportRequest<'_>) -> Result<Self> {
        let checkout = &workspace.checkout;
        let mut reports =
            if request.named.is_empty() { Vec::new() } else { report::find(request.named)? };
        for entry in workspace.policy.report_entries() {
            reports.extend(report::find_if_any(from_here(checkout.root()).join(&entry.path))?);
        }
        let sites = reports.iter().filter(|source| matches!(source, Source::Site(_)));
        let sites = Vec::from_iter(sites.filter_map(|site| checkout.relative(&site.identity()?)));
        let own =
            reports.iter().filter_map(Source::identity).chain(request.own_files.iter().cloned());
        let own: HashSet<String> = own.filter_map(|path| checkout.relative(&path)).collect();
        // The shell has already made the file that this run's output goes to.
        let streams = Vec::from_iter([Handle::stdout(), Handle::stderr()].into_iter().flatten());
        let mut files = checkout.work_files()?;
        files.retain(|WorkFile { path, is_untracked, .. }| {
            !own.contains(path)
                && !sites.iter().any(|site| is_under(path, site))
                && !(*is_untracked && is_report_or_output(&checkout.root().join(path), &streams))
        });
        Ok(Inputs { workspace, files, hashed: RefCell::default(), digests: RefCell::default() })
    }

    pub fn index(&self) -> GlobIndex<'_> {
        GlobIndex::new(self.files.iter().map(|file| &*file.path).collect())
    }

    /// The paths and ids of the files at these indexes.
    pub fn contents(&self, indexes: &[usize]) -> Result<Vec<(&str, String)>> {
        let mut hashed = self.hashed.borrow_mut();
        let is_unknown = |at: &usize| self.files[*at].id.is_none() && !hashed.contains_key(at);
        let unknown = Vec::from_iter(indexes.iter().copied().filter(is_unknown));
        let paths = Vec::from_iter(unknown.iter().map(|&at| &*self.files[at].path));
        hashed.extend(unknown.iter().copied().zip(self.workspace.checkout.hash(&paths)?));
        let content = |at: &usize| {
            let WorkFile { path, id, .. } = &self.files[*at];
            (path.as_str(), id.as_ref().unwrap_or_else(|| &hashed[at]).clone())
        };
        Ok(indexes.iter().map(content).collect())
    }

    /// `index` is `self.index()`, which is costly to make.
    pub fn digest(&self, suite: &'a Suite, index: &GlobIndex<'_>) -> Result<String> {
        if let Some(digest) = self.digests.borrow().get(&suite.inputs) {
            return Ok(digest.clone());
        }
        let mut hasher = Sha256::new();
        for (path, id) in self.contents(&inputs_among(suite, index))? {
            [path, "\0", &id, "\0"].iter().for_each(|text| hasher.update(text));
        }
        let digest = format!("{:x}", hasher.finalize());
        self.digests.borrow_mut().insert(&suite.inputs, digest.clone());
        Ok(digest)
    }

    /// `None` if there is no such file.
    pub fn id_of(&self, path: &str) -> Result<Option<String>> {
        let Some(at) = self.position(path) else { return Ok(None) };
        Ok(self.contents(&[at])?.pop().map(|(_, id)| id))
    }

    /// Of the file, or of the submodule that it is in.
    fn position(&self, path: &str) -> Option<usize> {
        let mut places = std::iter::successors(Some(path), |own| Some(own.rsplit_once('/')?.0));
        places.find_map(|own| self.files.binary_search_by(|file| file.path.as_str().cmp(own)).ok())
    }

    /// The indexes of the files that the suite measures and that are not among its inputs.
    pub fn outside<'p>(
        &self,
        suite: &Suite,
        index: &GlobIndex<'_>,
        measured: impl Iterator<Item = &'p String>,
    ) -> Vec<usize> {
        let inputs = inputs_among(suite, index);
        let mut outside = Vec::from_iter(measured.filter_map(|path| self.position(path)));
        outside.retain(|at| inputs.binary_search(at).is_err());
        outside.dedup();
        outside
    }

    /// The files that differ from the commit, sorted.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let mut paths = self.workspace.checkout.edited()?;
        paths.extend(
            self.files.iter().filter(|file| file.is_untracked).map(|file| file.path.clone()),
        );
        paths.sort_unstable();
        Ok(paths)
    }

    /// What to store of a suite that measures these files, and what would keep it from being carried.
    pub fn record<'p>(
        &self,
        suite: &'a Suite,
        index: &GlobIndex<'_>,
        measured: impl Iterator<Item = &'p String>,
        commit: &str,
        uncommitted: &GlobIndex<'_>,
    ) -> Result<(Record, Vec<Warning>)> {
        let outside = self.contents(&self.outside(suite, index, measured))?;
        let outside =
            BTreeMap::from_iter(outside.into_iter().map(|(path, id)| (path.to_owned(), id)));
        let (name, mut warnings) = (&suite.name, Vec::new());
        let mut warn = |code, message| warnings.push(Warning::new(code, message));
        if !outside.is_empty() {
            warn(
                WarningCode::SuiteInputsIncomplete,
                format!(
                    "the suite `{name}` measures {}, outside its `inputs`, and is not carried once that changes; add it to them",
                    listed(&Vec::from_iter(outside.keys()), 2)
                ),
            );
        }
        if let Some(glob) = idle_input(suite, index) {
            warn(
                WarningCode::SuiteInputsIncomplete,
                format!(
                    "the suite `{name}` is never carried, since its input `{}` matches no file",
                    glob.as_str()
                ),
            );
        }
        let stray = inputs_among(suite, uncommitted).into_iter().map(|at| uncommitted.paths()[at]);
        let stray = Vec::from_iter(stray);
        if !stray.is_empty() {
            warn(
                WarningCode::UncommittedChanges,
                format!(
                    "a clean checkout can't carry the suite `{name}`, whose inputs now hold the uncommitted {}; put what the tests write in `.gitignore`",
                    listed(&stray, 2)
                ),
            );
        }
        let record = Record {
            commit: commit.to_owned(),
            is_committed: stray.is_empty()
                && uncommitted.paths().iter().all(|path| is_documentation(path)),
            inputs: suite.inputs.texts(),
            digest: self.digest(suite, index)?,
            reports: report_texts(suite),
            outside,
        };
        Ok((record, if suite.carry { warnings } else { Vec::new() }))
    }
}

/// A misspelt entry would never show a change.
pub fn idle_input<'s>(suite: &'s Suite, index: &GlobIndex<'_>) -> Option<&'s Glob> {
    suite.inputs.positive.iter().find(|glob| index.matching(glob).is_empty())
}

pub fn report_texts(suite: &Suite) -> Vec<String> {
    let text = |ReportEntry { path, directions }: &ReportEntry| {
        let root = directions.root.iter().map(|root| format!(" root {root}"));
        let remaps = directions.remaps.iter().map(|remap| format!(" remap {remap}"));
        format!("{path}{}", root.chain(remaps).collect::<String>())
    };
    let mut texts = Vec::from_iter(suite.reports.iter().map(text));
    texts.sort_unstable();
    texts
}

/// A file that can't be read stays an input, and hashing it then says why.
fn is_report_or_output(path: &Path, streams: &[Handle]) -> bool {
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return false;
    }
    let Ok(file) = Handle::from_path(path) else { return false };
    let mut head = Vec::new();
    streams.contains(&file)
        || file.as_file().take(SIGNATURE_LENGTH).read_to_end(&mut head).is_ok()
            && is_own_output(&head)
        || report::holds_report(path)
}
