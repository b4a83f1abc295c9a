//! An override as it is published: how it was given, and why.

use serde::{Deserialize, Serialize};

use crate::gate;
use crate::policy;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Override {
    /// `label` or `trailer`.
    pub by: String,
    /// The label, or the trailer's key.
    pub name: String,
    pub reason: String,
    /// The one that has the trailer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// What would let a failed run pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PossibleOverrides {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailer: Option<String>,
}

impl From<gate::Override> for Override {
    fn from(given: gate::Override) -> Self {
        match given {
            gate::Override::Label(name) => {
                let reason = format!("the pull request has the label `{name}`");
                Override { by: "label".to_owned(), name, reason, commit: None }
            }
            gate::Override::Trailer { key, reason, commit } => {
                Override { by: "trailer".to_owned(), name: key, reason, commit: Some(commit) }
            }
        }
    }
}

impl From<policy::Overrides> for PossibleOverrides {
    fn from(policy::Overrides { label, trailer }: policy::Overrides) -> Self {
        PossibleOverrides { label, trailer }
    }
}

impl PossibleOverrides {
    /// The way through for a weakened policy, where the base's forbids that.
    pub fn after_weakening(&self) -> String {
        match &self.label {
            Some(label) => format!("undo it, or have a maintainer add the label `{label}`"),
            None => "undo it, or have a maintainer merge it over this check".to_owned(),
        }
    }
}
