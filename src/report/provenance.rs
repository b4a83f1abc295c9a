//! What a snapshot says about the reports that it stands for, so that it gets their verdict.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result, Warning};
use crate::paths::{Directions, Placer};
use crate::spelling::{is_absolute, is_under, normalise};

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
    pub fn new(written: &str, outcome: Option<String>) -> Self {
        Route(written.to_owned(), outcome)
    }

    /// The path as written, if it was left out.
    pub fn left_out(&self) -> Option<&str> {
        if self.1.is_none() { Some(&self.0) } else { None }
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
    pub fn check_remaps(
        &self,
        name: &str,
        placer: &Placer<'_>,
        directions: &Directions,
    ) -> Result<()> {
        let missed = self.routes.iter().find_map(|Route(written, outcome)| {
            let wanted = match (placer.remapped(directions, written), &directions.root, outcome) {
                (Some(path), ..) if Some(&path) != outcome.as_ref() => path,
                (None, Some(root), Some(path))
                    if !is_under(path, root) && !is_absolute(&normalise(written)) =>
                {
                    let wanted = crate::spelling::join(root, written);
                    (wanted != *path).then_some(wanted)?
                }
                _ => return None,
            };
            Some((written.replace('\0', ": "), outcome, wanted))
        });
        let Some((written, outcome, wanted)) = missed else { return Ok(()) };
        let fate = match outcome {
            Some(path) => format!("has `{written}` as `{path}`"),
            None => format!("left out `{written}`"),
        };
        Err(Error::new(format!("{name}: the snapshot {fate}, which this run remaps to `{wanted}`"))
            .help(
                "give `covkeeper merge` the same remap or root, or put it in the policy, which both read",
            ))
    }
}
