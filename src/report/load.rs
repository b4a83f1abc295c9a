//! Merges all the reports into one model, and notices what only their combination shows.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::draft::drain;
use super::find::Source;
use super::intake::{Intake, Passage, Purpose};
use super::pool;
use super::provenance::{Notes, Provenance, Route};
use crate::coverage::Model;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::repo::Resolver;
use crate::wording::listed;

pub struct Loaded {
    pub model: Model,
    pub warnings: Vec<Warning>,
    pub provenance: Provenance,
}

pub fn load<'a>(
    sources: &[Source],
    resolver: &'a Resolver<'a>,
    purpose: Purpose<'a>,
) -> Result<Loaded> {
    let intake = Intake { model: Default::default(), resolver, purpose };
    let mut outcomes = pool::merge_shards(&intake, sources).unwrap_or_default();
    let planned: Vec<_> = (0..sources.len())
        .filter(|at| !outcomes.contains_key(at))
        .map(|at| (at, Passage::of(&sources[at], at == 0 && outcomes.is_empty())))
        .collect();
    for batch in planned.chunk_by(|(_, a), (_, b)| *a != Passage::Alone && *b != Passage::Alone) {
        let merge = |&(at, passage): &(usize, _)| Ok((at, intake.merge(&sources[at], passage)?));
        let results: Vec<_> = batch.par_iter().map(merge).collect();
        outcomes.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let outcomes: Vec<_> = outcomes.into_values().collect();
    let model: Model = drain(&intake.model).collect();
    let mut warnings: Vec<_> =
        outcomes.iter().flat_map(|outcome| outcome.warnings.clone()).collect();
    if outcomes.iter().any(|outcome| outcome.matched) {
        let unmatched = sources
            .iter()
            .zip(&outcomes)
            .filter_map(|(source, outcome)| Some((source.name(), outcome.unmatched.as_ref()?)));
        warnings.extend(unmatched.map(|(name, path)| {
            let message = format!(
                "{name}: none of its files, such as `{path}`, is in the checkout, so its paths stay \
                 as written: add a `--remap` if they are the project's"
            );
            Warning::new(WarningCode::ReportUnmatched, message).at(name)
        }));
    }
    if let Some((source, prefix)) = sources
        .iter()
        .zip(&outcomes)
        .find_map(|(source, outcome)| Some((source, outcome.doubtful.as_ref()?)))
        && outcomes.iter().any(|outcome| outcome.matched && outcome.doubtful.is_none())
    {
        let message = format!(
            "{}: `{prefix}` is ambiguous: its one file may be the project's or a dependency's",
            source.name()
        );
        return Err(Error::new(message).help(format!(
            "leave the report out, or if it is the project's add `--remap '{prefix}='`"
        )));
    }
    if model.is_empty() {
        let names: Vec<_> = sources.iter().map(Source::name).collect();
        return Err(Error::new(format!(
            "there are only system headers and other outside files in {}",
            listed(&names, 3)
        ))
        .help("check that the project itself was built with coverage switched on"));
    }
    let commit = outcomes[0]
        .commit
        .clone()
        .filter(|first| outcomes.iter().all(|outcome| outcome.commit.as_ref() == Some(first)));
    let placed = outcomes.iter().any(|outcome| outcome.matched);
    let routes: BTreeSet<Route> = outcomes.into_iter().flat_map(|outcome| outcome.routes).collect();
    let notes = match purpose {
        Purpose::Saving => Notes { warnings: warnings.clone(), routes: Vec::from_iter(routes) },
        _ => Notes::default(),
    };
    Ok(Loaded { model, warnings, provenance: Provenance { commit, placed, notes } })
}
