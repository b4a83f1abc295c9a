//! Merges all the reports into one model, and notices what only their combination shows.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::draft::drain;
use super::find::Source;
use super::intake::{Intake, LeftOut, Outcome, Passage, Placing, Purpose};
use super::pool;
use super::provenance::{Notes, Provenance, Route};
use crate::coverage::Model;
use crate::diagnostic::{Error, Result, Warning};
use crate::paths::{Placer, check_together};
use crate::spelling::is_absolute;
use crate::wording::listed;

pub struct Loaded {
    pub model: Model,
    pub warnings: Vec<Warning>,
    pub provenance: Provenance,
    pub left_out: Vec<LeftOut>,
}

pub fn load<'a>(
    sources: &[Source],
    placing: &'a Placing<'a>,
    purpose: Purpose<'a>,
) -> Result<Loaded> {
    let intake = Intake { model: Default::default(), placing, purpose };
    let mut outcomes = pool::merge_shards(&intake, sources).unwrap_or_default();
    let planned: Vec<_> = (0..sources.len())
        .filter(|at| !outcomes.contains_key(at))
        .map(|at| (at, Passage::of(&sources[at], at == 0 && outcomes.is_empty())))
        .collect();
    for batch in planned.chunk_by(|(_, a), (_, b)| *a != Passage::Alone && *b != Passage::Alone) {
        let merge = |&(at, passage): &(usize, _)| {
            Ok((at, intake.merge(&sources[at], placing.directions[at], passage)?))
        };
        let results: Vec<_> = batch.par_iter().map(merge).collect();
        outcomes.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let mut outcomes: Vec<_> = outcomes.into_values().collect();
    let mut model: Model = drain(&intake.model).collect();
    if outcomes.iter().any(|outcome| outcome.was_placed) {
        rename_aliases(&mut model, &placing.placer)?;
    }
    leave_out_foreign_listings(&mut model, &mut outcomes);
    let mut warnings: Vec<_> =
        outcomes.iter().flat_map(|outcome| outcome.warnings.clone()).collect();
    let stands_alone = !matches!(purpose, Purpose::Inspecting);
    if stands_alone {
        warnings.extend(check_together(
            &outcomes.iter().map(|outcome| &outcome.standing).collect::<Vec<_>>(),
        )?);
    }
    if model.is_empty() && stands_alone {
        if let Some(error) = outcomes.iter().find_map(|own| own.standing.foreign_module.clone()) {
            return Err(error);
        }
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
    let placed = outcomes.iter().any(|outcome| outcome.standing.is_matched);
    let left_out =
        outcomes.iter_mut().flat_map(|outcome| std::mem::take(&mut outcome.left_out)).collect();
    let routes: BTreeSet<Route> = outcomes.into_iter().flat_map(|outcome| outcome.routes).collect();
    let notes = match purpose {
        Purpose::Saving => Notes { warnings: warnings.clone(), routes: Vec::from_iter(routes) },
        _ => Notes::default(),
    };
    Ok(Loaded { model, warnings, left_out, provenance: Provenance { commit, placed, notes } })
}

/// A snapshot's files go straight into the model, under the names that they were saved with.
fn rename_aliases(model: &mut Model, placer: &Placer<'_>) -> Result<()> {
    let saved: Vec<String> = model.keys().cloned().collect();
    let placements = placer.own_names(&saved.iter().map(String::as_str).collect::<Vec<_>>())?;
    for (saved, placement) in
        saved.iter().zip(placements).filter(|(_, placement)| placement.alias.is_some())
    {
        if let (Some(file), Some(path)) = (model.remove(saved), placement.path) {
            model.entry(path).or_default().merge(&file);
        }
    }
    Ok(())
}

/// gcov writes a listing for each file, so a library's header comes as a report of its own.
fn leave_out_foreign_listings(model: &mut Model, outcomes: &mut [Outcome]) {
    if !outcomes.iter().any(|outcome| outcome.standing.is_matched) {
        return;
    }
    for Outcome { standing, left_out, is_lone_listing, .. } in outcomes {
        if *is_lone_listing
            && let Some(path) = standing.unmatched_path.take_if(|path| is_absolute(path))
        {
            model.remove(&path);
            left_out.push(LeftOut { report: standing.report.clone(), path });
        }
    }
}
