//! Merges all the reports into one model, and notices what only their combination shows.

use std::collections::BTreeSet;
use std::collections::btree_map::Entry;

use rayon::prelude::*;

use super::draft::drain;
use super::find::Source;
use super::intake::{Intake, LeftOut, Outcome, Passage, Placing, Purpose};
use super::pool;
use super::provenance::{Notes, Provenance, Route};
use crate::coverage::Model;
use crate::diagnostic::{Error, Result, Warning};
use crate::paths::{Directions, Placer, check_together};
use crate::spelling::is_absolute;
use crate::wording::listed;

#[derive(Default)]
pub struct Loaded {
    pub model: Model,
    pub warnings: Vec<Warning>,
    pub provenance: Provenance,
    pub left_out: Vec<LeftOut>,
}

impl Loaded {
    /// Adds reports that were read apart.
    pub fn absorb(&mut self, mut other: Loaded) {
        for (path, file) in other.model {
            match self.model.entry(path) {
                Entry::Vacant(place) => _ = place.insert(file),
                Entry::Occupied(mut known) => known.get_mut().merge(&file),
            }
        }
        self.warnings.append(&mut other.warnings);
        self.left_out.append(&mut other.left_out);
        self.provenance.placed |= other.provenance.placed;
        if self.provenance.commit != other.provenance.commit {
            self.provenance.commit = None;
        }
    }
}

/// A model for each group, though their paths are checked together. `placing` has the directions
/// of all their sources, in order.
pub fn load<'a>(
    groups: &[&[Source]],
    placing: &'a Placing<'a>,
    purpose: Purpose<'a>,
) -> Result<Vec<Loaded>> {
    let mut first = 0;
    let with_directions = |sources: &&[Source]| {
        first += sources.len();
        &placing.directions[first - sources.len()..first]
    };
    let directions: Vec<_> = groups.iter().map(with_directions).collect();
    let read = |(sources, directions)| read_group(sources, directions, placing, purpose);
    let read: Vec<_> = groups.par_iter().copied().zip(directions).map(read).collect();
    let read = read.into_iter().collect::<Result<Vec<_>>>()?;
    let mut together = Vec::new();
    if !matches!(purpose, Purpose::Inspecting) {
        let outcomes = read.iter().flat_map(|(_, outcomes)| outcomes);
        together = check_together(&outcomes.map(|outcome| &outcome.standing).collect::<Vec<_>>())?;
    }
    let finish = |(sources, (model, outcomes)): (&&[Source], _)| {
        finish_group(sources, model, outcomes, std::mem::take(&mut together), purpose)
    };
    groups.iter().zip(read).map(finish).collect()
}

fn read_group<'a>(
    sources: &[Source],
    directions: &[&'a Directions],
    placing: &'a Placing<'a>,
    purpose: Purpose<'a>,
) -> Result<(Model, Vec<Outcome>)> {
    let intake = Intake { model: Default::default(), placing, purpose };
    let mut outcomes = pool::merge_shards(&intake, sources, directions).unwrap_or_default();
    let planned: Vec<_> = (0..sources.len())
        .filter(|at| !outcomes.contains_key(at))
        .map(|at| (at, Passage::of(&sources[at], at == 0 && outcomes.is_empty())))
        .collect();
    for batch in planned.chunk_by(|(_, a), (_, b)| *a != Passage::Alone && *b != Passage::Alone) {
        let merge = |&(at, passage): &(usize, _)| {
            Ok((at, intake.merge(&sources[at], directions[at], passage)?))
        };
        let results: Vec<_> = batch.par_iter().map(merge).collect();
        outcomes.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let mut outcomes: Vec<_> = outcomes.into_values().collect();
    let mut model = Model::from_iter(drain(&intake.model));
    if outcomes.iter().any(|outcome| outcome.was_placed) {
        rename_aliases(&mut model, &placing.placer)?;
    }
    leave_out_foreign_listings(&mut model, &mut outcomes);
    Ok((model, outcomes))
}

fn finish_group(
    sources: &[Source],
    model: Model,
    mut outcomes: Vec<Outcome>,
    together: Vec<Warning>,
    purpose: Purpose<'_>,
) -> Result<Loaded> {
    let own = outcomes.iter().flat_map(|outcome| outcome.warnings.clone());
    let warnings: Vec<_> = own.chain(together).collect();
    if model.is_empty() && !matches!(purpose, Purpose::Inspecting) {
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
