//! A suite as it is published.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::gate::SuiteResult;
use crate::wording::listed;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suite {
    pub name: String,
    pub status: SuiteStatus,
    /// The one that was really measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuiteStatus {
    Fresh,
    Carried,
}

impl From<SuiteResult> for Suite {
    fn from(SuiteResult { name, is_carried, commit }: SuiteResult) -> Self {
        let status = if is_carried { SuiteStatus::Carried } else { SuiteStatus::Fresh };
        Suite { name, status, commit }
    }
}

/// One sentence that names each carried suite, by the commit that it is from.
pub fn carried_note(suites: &[Suite]) -> Option<String> {
    let mut by_commit = BTreeMap::<String, Vec<&str>>::new();
    for suite in suites.iter().filter(|suite| suite.status == SuiteStatus::Carried) {
        let commit = suite.commit.iter().flat_map(|commit| commit.chars().take(7));
        by_commit.entry(commit.collect()).or_default().push(&suite.name);
    }
    let group = |(commit, names): (String, Vec<&str>)| {
        format!("{} from `{commit}`", listed(&names, names.len()))
    };
    let groups = Vec::from_iter(by_commit.into_iter().map(group));
    (!groups.is_empty())
        .then(|| format!("Carried, since the inputs are unchanged: {}.", groups.join("; ")))
}
