//! What each suite's inputs hold in the working tree.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use same_file::Handle;
use sha2::{Digest, Sha256};

use super::ReportRequest;
use crate::diagnostic::Result;
use crate::evidence::workspace::{Workspace, from_here};
use crate::gate::inputs_among;
use crate::policy::{Glob, GlobIndex, Globs, Suite};
use crate::render::signature::{SIGNATURE_LENGTH, is_own_output};
use crate::repo::{Mode, WorkFile};
use crate::report::{self, Source};
use crate::spelling::is_under;

/// The files that can be an input: all but ignored files, reports and covkeeper's outputs.
pub struct Inputs<'a> {
    workspace: &'a Workspace,
    files: Vec<WorkFile>,
    /// The indexes of the submodules.
    submodules: Vec<usize>,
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
            let is_known = own.contains(path) || sites.iter().any(|site| is_under(path, site));
            let is_recognised = || is_report_or_output(&checkout.root().join(path), &streams);
            !(is_known || *is_untracked && is_recognised())
        });
        let submodules = (0..files.len()).filter(|&at| files[at].mode == Mode::Submodule).collect();
        Ok(Inputs {
            workspace,
            files,
            submodules,
            hashed: RefCell::default(),
            digests: RefCell::default(),
        })
    }

    pub fn index(&self) -> GlobIndex<'_> {
        GlobIndex::new(self.files.iter().map(|file| &*file.path).collect())
    }

    /// The indexes of the suite's inputs, sorted: what its globs match, the submodules in which they
    /// may, and what the symbolic links among those lead to.
    pub fn of(&self, suite: &Suite, index: &GlobIndex<'_>) -> Vec<usize> {
        let mut inputs = inputs_among(suite, index);
        inputs.extend(suite.inputs.positive.iter().flat_map(|glob| self.submodules_for(glob)));
        let (mut followed, mut next) = (BTreeSet::new(), 0);
        while let Some(&at) = inputs.get(next) {
            next += 1;
            if self.files[at].mode == Mode::Link
                && followed.insert(at)
                && let Some(target) = self.workspace.checkout.link_target(&self.files[at].path)
            {
                inputs.extend(index.at_or_under(&target));
                inputs.extend(self.position(&target));
            }
        }
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    fn submodules_for(&self, glob: &Glob) -> impl Iterator<Item = usize> {
        self.submodules.iter().copied().filter(|&at| glob.may_match_under(&self.files[at].path))
    }

    /// A misspelt entry would never show a change.
    pub fn idle_input<'s>(&self, suite: &'s Suite, index: &GlobIndex<'_>) -> Option<&'s Glob> {
        let is_idle = |glob: &&Glob| {
            index.matching(glob).is_empty() && self.submodules_for(glob).next().is_none()
        };
        suite.inputs.positive.iter().find(is_idle)
    }

    /// The paths and fingerprints of the files at these indexes.
    pub fn contents(&self, indexes: &[usize]) -> Result<Vec<(&str, String)>> {
        let mut hashed = self.hashed.borrow_mut();
        let is_unknown = |at: &usize| self.files[*at].id.is_none() && !hashed.contains_key(at);
        let unknown = Vec::from_iter(indexes.iter().copied().filter(is_unknown));
        let paths = Vec::from_iter(unknown.iter().map(|&at| &*self.files[at].path));
        hashed.extend(unknown.iter().copied().zip(self.workspace.checkout.hash(&paths)?));
        let content = |at: &usize| {
            let WorkFile { path, mode, id, .. } = &self.files[*at];
            (path.as_str(), mode.fingerprint(id.as_ref().unwrap_or_else(|| &hashed[at])))
        };
        Ok(indexes.iter().map(content).collect())
    }

    /// `index` is `self.index()`, which is costly to make.
    pub fn digest(&self, suite: &'a Suite, index: &GlobIndex<'_>) -> Result<String> {
        if let Some(digest) = self.digests.borrow().get(&suite.inputs) {
            return Ok(digest.clone());
        }
        let mut hasher = Sha256::new();
        for (path, id) in self.contents(&self.of(suite, index))? {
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
        let inputs = self.of(suite, index);
        let mut outside = Vec::from_iter(measured.filter_map(|path| self.position(path)));
        outside.retain(|at| inputs.binary_search(at).is_err());
        outside.dedup();
        outside
    }

    /// The files that are not as a commit has them, sorted.
    pub fn differing_from(&self, committed: &[(String, String)]) -> Result<Vec<String>> {
        let mut left = HashMap::from_iter(committed.iter().map(|(path, id)| (path.as_str(), id)));
        let (untracked, tracked): (Vec<_>, Vec<_>) =
            (0..self.files.len()).partition(|&at| self.files[at].is_untracked);
        let mut paths =
            Vec::from_iter(untracked.into_iter().map(|at| self.files[at].path.as_str()));
        for (path, id) in self.contents(&tracked)? {
            if left.remove(path) != Some(&id) {
                paths.push(path);
            }
        }
        // A committed report is there, though it is no input.
        let root = self.workspace.checkout.root();
        paths.extend(left.into_keys().filter(|path| !root.join(path).exists()));
        paths.sort_unstable();
        Ok(paths.into_iter().map(str::to_owned).collect())
    }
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
