//! What one save stores, given what another save of the same commit has stored already.

use std::sync::Arc;

use super::progress::{Stage, watched};
use super::stored::{self, LoadedParts};
use super::suites::{Manifest, Part, Record};
use super::workspace::Workspace;
use crate::coverage::Model;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::repo::{Contents, Store, Stored};
use crate::report::{self, Provenance, Source};
use crate::wording::{counted, listed};

/// `parts`, `loaded` and `records` run in step.
pub struct Save<'a> {
    pub workspace: &'a Workspace,
    pub store: &'a Store<'a>,
    pub commit: &'a str,
    pub parts: &'a [Part],
    pub loaded: &'a LoadedParts,
    pub records: Vec<Option<Record>>,
}

#[derive(Default)]
pub struct Outcome {
    pub contents: Contents,
    /// Whether something of the earlier save is in them.
    pub holds_earlier: bool,
    pub warnings: Vec<Warning>,
}

fn replaced(what: &str) -> Warning {
    let message = format!("replaced an earlier save of this commit, {what}");
    Warning::new(WarningCode::BaselineReplaced, message)
}

impl Save<'_> {
    pub fn contents(&self, earlier: Option<&Stored>) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let earlier =
            earlier.map(|own| self.usable(own, &mut outcome.warnings)).transpose()?.flatten();
        let (earlier, mut manifest) =
            earlier.map_or((None, Manifest::default()), |(own, manifest)| (Some(own), manifest));
        let mut snapshots = earlier.map(|own| own.contents.snapshots.clone()).unwrap_or_default();
        outcome.holds_earlier =
            snapshots.keys().any(|suite| self.parts.iter().all(|part| part.suite != *suite));
        for ((part, (_, loaded)), record) in self.parts.iter().zip(self.loaded).zip(&self.records) {
            let mut record = record.clone();
            let known = part.suite.as_ref().and_then(|name| manifest.suites.get(name));
            // Another job measured the suite at this commit, and not merely carried it.
            let is_measured = match (known, &record) {
                (Some(known), Some(own)) => {
                    known.commit == self.commit && known.digest == own.digest
                }
                _ => snapshots.contains_key(&part.suite),
            };
            let snapshot = match (&part.sources[..], earlier.filter(|_| is_measured)) {
                (_, Some(_)) if part.carried.is_some() => {
                    outcome.holds_earlier = true;
                    continue;
                }
                ([Source::Bytes(_, bytes)], _) => bytes.clone(),
                (_, Some(earlier)) => {
                    let merged =
                        self.merged(earlier, &part.suite, &loaded.model, &mut outcome.warnings);
                    if let (Some(_), Some(known), Some(own)) = (&merged, known, &mut record) {
                        own.outside.extend(known.outside.clone());
                    }
                    outcome.holds_earlier |= merged.is_some();
                    self.snapshot(merged.as_ref().unwrap_or(&loaded.model), &loaded.provenance)?
                }
                (_, None) => self.snapshot(&loaded.model, &loaded.provenance)?,
            };
            snapshots.insert(part.suite.clone(), snapshot);
            manifest.suites.extend(part.suite.clone().zip(record));
        }
        manifest.root = self.workspace.root_below_top().unwrap_or_default();
        outcome.contents = Contents { snapshots, manifest: manifest.into_text() };
        Ok(outcome)
    }

    /// `None` if nothing of it can stand beside this save.
    fn usable<'s>(
        &self,
        earlier: &'s Stored,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<(&'s Stored, Manifest)>> {
        let name = self.store.name_of(&earlier.commit);
        if let Some(root) = stored::other_root(self.workspace, earlier) {
            let root = if root.is_empty() {
                "the top level".to_owned()
            } else {
                format!("the root `{root}`")
            };
            return Err(Error::new(format!("{name} holds the baseline of {root}"))
                .help("give each root its own `--baseline-id`, or pass `--replace`"));
        }
        let cause = match Manifest::parse(&earlier.contents.manifest, &name) {
            Ok(_) if earlier.contents.snapshots.is_empty() => {
                "which can't be read: the snapshot is corrupt".to_owned()
            }
            Ok(own) if own.suites.is_empty() == self.workspace.policy.suites.is_empty() => {
                return Ok(Some((earlier, own)));
            }
            Ok(_) => "since only one of the two has suites".to_owned(),
            Err(error) => format!("which can't be read: {}", error.cause()),
        };
        warnings.push(replaced(&cause));
        Ok(None)
    }

    /// The same files again are a second run, which replaces the first. Other files are another job's
    /// share, and both shares are kept. `None` where the new model stands alone.
    fn merged(
        &self,
        earlier: &Stored,
        suite: &Option<String>,
        model: &Model,
        warnings: &mut Vec<Warning>,
    ) -> Option<Model> {
        let mut merged =
            match stored::load_suites(self.workspace, self.store, earlier, vec![suite.clone()]) {
                Ok(loaded) => stored::merged(loaded).model,
                Err(error) => {
                    warnings.push(replaced(&format!("which can't be read: {}", error.cause())));
                    return None;
                }
            };
        if merged.keys().eq(model.keys()) {
            return None;
        }
        let others: Vec<&String> =
            merged.keys().filter(|path| !model.contains_key(*path)).collect();
        let root = self.workspace.checkout.root();
        if others.len() == merged.len() && !others.iter().any(|path| root.join(path).exists()) {
            let example = listed(&others[..1], 1);
            warnings.push(replaced(&format!(
                "whose files, such as {example}, are not in this checkout"
            )));
            return None;
        }
        let message = format!(
            "merged with an earlier save of this commit, which holds {} and not the same ones; `--replace` drops it",
            counted(merged.len(), "file")
        );
        warnings.push(Warning::new(WarningCode::BaselineMerged, message));
        for (path, file) in model {
            merged.entry(path.clone()).or_default().merge(file);
        }
        Some(merged)
    }

    fn snapshot(&self, model: &Model, provenance: &Provenance) -> Result<Arc<[u8]>> {
        let provenance = Provenance { commit: Some(self.commit.to_owned()), ..provenance.clone() };
        let mut bytes = Vec::new();
        let written = watched(self.workspace.watcher, Stage::Named("Compressing"), || {
            report::write_snapshot(model, &provenance, &mut bytes)
        });
        written.map(|()| bytes.into()).map_err(|cause| Error::new(cause.to_string()))
    }
}
