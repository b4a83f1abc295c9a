//! What a snapshot says about the reports that it stands for, so that it gets their verdict.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result, Warning};
use crate::repo::Resolver;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    pub commit: Option<String>,
    /// Its paths were matched to a checkout, so they are final.
    pub placed: bool,
    pub notes: Notes,
}

/// Stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// From reading the reports.
    pub warnings: Vec<Warning>,
    pub routes: Vec<Route>,
}

/// A path as a report wrote it, and what a remap or else the checkout made of it; `None` if it was
/// left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Route(String, Option<String>);

impl Route {
    pub fn new(resolver: &Resolver<'_>, written: &str, placed: Option<&String>) -> Self {
        Route(written.to_owned(), resolver.remapped(written).or_else(|| placed.cloned()))
    }
}

impl Provenance {
    /// The notes as they bear on this run, which knows the snapshot by `name`.
    pub fn into_notes(self, name: &str) -> Notes {
        let Notes { warnings, mut routes } = self.notes;
        // Paths that aren't final take their route now.
        routes.retain(|Route(_, outcome)| self.placed || outcome.is_none());
        let quoted =
            |own: Warning| Warning::new(own.code, format!("{name}: {}", own.message)).at(name);
        Notes { warnings: warnings.into_iter().map(quoted).collect(), routes }
    }
}

impl Notes {
    /// A remap can no longer move a snapshot's files, and to ignore it could change the verdict.
    pub fn check_remaps(&self, name: &str, resolver: &Resolver<'_>) -> Result<()> {
        let missed = self.routes.iter().find_map(|Route(written, outcome)| {
            let wanted =
                resolver.remapped(written).filter(|path| Some(path) != outcome.as_ref())?;
            Some((written.replace('\0', ": "), outcome, wanted))
        });
        let Some((written, outcome, wanted)) = missed else { return Ok(()) };
        let fate = match outcome {
            Some(path) => format!("has `{written}` as `{path}`"),
            None => format!("left out `{written}`"),
        };
        Err(Error::new(format!("{name}: the snapshot {fate}, which this run remaps to `{wanted}`"))
            .help(
                "give `covkeeper merge` the same remap, or put it in the policy, which both read",
            ))
    }
}
