//! Who owns each file that a rule may judge.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::evidence::Evidence;
use crate::policy::{CodeOwners, GlobIndex};
use crate::spelling::join;

#[derive(Default)]
pub struct Owners {
    names: Vec<String>,
    by_path: HashMap<String, Vec<usize>>,
}

impl Owners {
    /// Of today's measured files, the baseline's, and those that the baseline's became.
    pub fn among(file: CodeOwners, evidence: &Evidence<'_>) -> Owners {
        let mut paths = BTreeSet::from_iter(evidence.coverage.paths());
        paths.extend(evidence.baseline().into_iter().flat_map(|own| own.coverage.paths()));
        let changed = evidence.change_since_baseline().into_iter().flat_map(|own| &own.files);
        paths.extend(changed.filter_map(|file| file.path.as_deref()));
        let root = evidence.root.as_deref().unwrap_or_default();
        let mut paths = Vec::from_iter(paths.into_iter().map(|path| (join(root, path), path)));
        paths.sort_unstable();
        let owners =
            file.owners_of(&GlobIndex::new(paths.iter().map(|(full, _)| &**full).collect()));
        let by_path = paths.into_iter().map(|(_, path)| path.to_owned()).zip(owners).collect();
        Owners { names: file.names, by_path }
    }

    pub fn of(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_path.get(path).into_iter().flatten().map(|&at| self.names[at].as_str())
    }
}
