//! Large shards of one run, each read only once.
//!
//! They name mostly the same files in the same words, so their sections merge by written path, in
//! a pool apart from the model. Then each shard's paths are placed as a whole, as any report's are,
//! and the pool counts only if the shards agree on where every path goes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::draft::{Draft, FILES_PER_TASK, Slots, lock, move_into};
use super::find::Source;
use super::formats::lcov::survey;
use super::intake::{Intake, Outcome, Purpose, SMALL_REPORT, read_source};
use crate::paths::{Directions, WrittenPath};

/// The outcomes of the sources that it merged, by their indexes. `None` if it merged none: they are
/// then read one by one, which also reports any error in its turn.
pub fn merge_shards(
    intake: &Intake<'_>,
    sources: &[Source],
    directions: &[&Directions],
) -> Option<BTreeMap<usize, Outcome>> {
    // An observer would hear twice of the shards that are read again.
    if sources.len() < 2 || matches!(intake.purpose, Purpose::Explaining(_)) {
        return None;
    }
    let shards: Vec<(usize, &Path)> =
        sources.iter().enumerate().filter_map(|(at, source)| Some((at, shard(source)?))).collect();
    let [(first, _), others @ ..] = &shards[..] else { return None };
    if others.is_empty() {
        return None;
    }
    let pool = Slots::default();
    let read = |at: usize| {
        let draft = Draft::in_pool(pool.clone());
        read_source(&sources[at], &draft).ok()?;
        Some((at, draft))
    };
    let place = |(at, draft): (usize, Draft)| {
        let files = draft.leave_in_pool();
        let written: Vec<_> = files
            .iter()
            .map(|(text, file)| WrittenPath { text, last_line: draft.last_line(file) })
            .collect();
        let (slots, mut outcome) =
            intake.place(&sources[at], directions[at], &written, &[], false).ok()?;
        outcome.warnings.splice(..0, draft.finish(&sources[at].name()).1);
        let files: Vec<_> = files.into_iter().map(|(_, file)| file).zip(slots).collect();
        Some((at, outcome, files))
    };
    let first = read(*first)?;
    let alike: Vec<_> = others.iter().filter(|(_, path)| overlaps(path, &pool)).collect();
    let (first, others) = rayon::join(
        || place(first),
        || alike.par_iter().map(|(at, _)| place(read(*at)?)).collect::<Vec<_>>(),
    );

    let (mut outcomes, mut destinations) = (BTreeMap::new(), HashMap::default());
    for placed in others.into_iter().chain([first]) {
        let (at, outcome, files) = placed?;
        for (file, slot) in files {
            let address = slot.as_ref().map(Arc::as_ptr);
            let (_, known) = destinations.entry(Arc::as_ptr(&file)).or_insert((file, slot));
            if known.as_ref().map(Arc::as_ptr) != address {
                return None;
            }
        }
        outcomes.insert(at, outcome);
    }
    let destinations = Vec::from_iter(destinations.into_values());
    destinations.into_par_iter().with_min_len(FILES_PER_TASK).for_each(|(file, slot)| {
        move_into(slot, std::mem::take(&mut *lock(&file)));
    });
    Some(outcomes)
}

fn shard(source: &Source) -> Option<&Path> {
    let Source::File(path) = source else { return None };
    let is_large = path.metadata().is_ok_and(|file| file.len() >= SMALL_REPORT);
    (is_large && survey::is_possible(path)).then_some(path)
}

/// A shard from another build directory would put a second copy of every file in the pool.
fn overlaps(shard: &Path, pool: &Slots) -> bool {
    let sample = survey::sample(shard).unwrap_or_default();
    let pool = lock(pool);
    2 * sample.iter().filter(|path| pool.contains_key(*path)).count() > sample.len()
}
