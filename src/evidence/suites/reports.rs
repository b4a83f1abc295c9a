//! Which suite each report belongs to.

use std::path::PathBuf;

use crate::diagnostic::{Error, Result};
use crate::evidence::workspace::{Workspace, from_here};
use crate::report::{self, Source};

/// What a run has of one suite.
#[derive(Default)]
pub struct Presence {
    pub sources: Vec<Source>,
    /// The first of its entries that matches none of them.
    pub lacking: Option<String>,
    /// One of its reports that is there, but that the command doesn't name.
    pub unnamed: Option<String>,
}

/// The reports of no suite, and those of each of the policy's.
pub fn by_suite(workspace: &Workspace, named: &[PathBuf]) -> Result<(Vec<Source>, Vec<Presence>)> {
    let policy = &workspace.policy;
    let has_loose = !named.is_empty() || !policy.reports.is_empty() || policy.suites.is_empty();
    let mut loose = if has_loose { workspace.sources(named)? } else { Vec::new() };
    if policy.suites.is_empty() {
        return Ok((loose, Vec::new()));
    }
    let given: foldhash::HashSet<_> = loose.iter().filter_map(Source::identity).collect();
    let mut claimed = foldhash::HashMap::<PathBuf, &str>::default();
    let (root, mut presences) = (from_here(workspace.checkout.root()), Vec::new());
    for suite in &policy.suites {
        let mut presence = Presence::default();
        for entry in &suite.reports {
            let mut found = report::find_if_any(root.join(&entry.path))?;
            if !named.is_empty() {
                let is_unnamed =
                    |source: &mut Source| source.identity().is_none_or(|own| !given.contains(&own));
                let unnamed = Vec::from_iter(found.extract_if(.., is_unnamed));
                presence.unnamed = presence.unnamed.or(unnamed.first().map(Source::name));
            }
            if found.is_empty() {
                presence.lacking.get_or_insert_with(|| entry.path.clone());
            }
            for source in found {
                let Some(identity) = source.identity() else { continue };
                match claimed.insert(identity, &suite.name) {
                    Some(other) if other != suite.name => {
                        return Err(claimed_twice(&source, other, &suite.name));
                    }
                    Some(_) => {}
                    None => presence.sources.push(source),
                }
            }
        }
        presences.push(presence);
    }
    loose.retain(|source| source.identity().is_none_or(|own| !claimed.contains_key(&own)));
    Ok((loose, presences))
}

/// One suite's run would pass for the other's.
fn claimed_twice(source: &Source, first: &str, second: &str) -> Error {
    let name = source.name();
    Error::new(format!("{name}: the report belongs to both `{first}` and `{second}`"))
        .help("narrow those suites' `reports`; a rule can name several suites")
}
