//! What a baseline says of its suites. `docs/snapshots.md` specifies it; users store these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// From the git top level.
    pub root: String,
    pub suites: BTreeMap<String, Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The one that was really measured.
    pub commit: String,
    /// Whether the checkout was just that commit then.
    pub is_committed: bool,
    /// The globs of its `inputs`.
    pub inputs: Vec<String>,
    /// Of those files' paths and contents.
    pub digest: String,
    /// Its entries under `reports`, with their settings.
    pub reports: Vec<String>,
    /// The ids of the files that it measures outside its inputs.
    pub outside: BTreeMap<String, String>,
}

impl Manifest {
    /// A baseline without suites has an empty text. `name` is its ref's.
    pub fn parse(text: &str, name: &str) -> Result<Manifest> {
        if text.is_empty() {
            return Ok(Manifest::default());
        }
        match serde_json::from_str::<Manifest>(text) {
            Ok(manifest) if manifest.version == VERSION => Ok(manifest),
            _ => Err(Error::new(format!(
                "{name}: its list of suites is damaged, or a later covkeeper wrote it"
            ))
            .help(format!("upgrade covkeeper; else delete it with `git push origin :{name}`"))),
        }
    }

    pub fn into_text(self) -> String {
        if self.suites.is_empty() {
            return String::new();
        }
        serde_json::to_string(&Manifest { version: VERSION, ..self }).expect("its keys are strings")
    }
}
