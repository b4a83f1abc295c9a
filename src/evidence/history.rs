//! The figures of the commits that were saved, which outlive their baselines.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::repository::{Baselines, Repository};
use super::workspace::Workspace;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result};
use crate::forge::CiRun;
use crate::repo::{Addition, SavedRef, Store};
use crate::report::{self, COMMITS_ON_A_PAGE, Measurement};

/// Newest first by ancestry. Where the clone has all of `HEAD`'s ancestors, only those.
pub fn history(workspace: &Workspace, ci: Option<&CiRun>, id: &str) -> Result<Vec<Measurement>> {
    let repository = Repository::new(workspace, ci);
    let store = Store::new(repository.history()?, id);
    let mut latest = HashMap::default();
    for page in store.pages()? {
        for measurement in read_page(&store, &page)? {
            let order = latest.len();
            let known = latest.entry(measurement.commit.clone()).or_insert((order, None));
            known.1 = Some(measurement);
        }
    }
    if let Some(ancestry) = repository.history()?.ancestry()? {
        return Ok(ancestry.iter().filter_map(|commit| latest.remove(commit)?.1).collect());
    }
    let mut saved = Vec::from_iter(latest.into_values());
    saved.sort_by_key(|(order, _)| *order);
    Ok(children_first(saved.into_iter().filter_map(|(_, measurement)| measurement).collect()))
}

fn read_page(store: &Store<'_>, page: &[u8]) -> Result<Vec<Measurement>> {
    report::read_page(page).map_err(|cause| {
        let name = store.series_name();
        Error::new(format!("{name}: {cause}"))
            .help(format!("upgrade covkeeper; else start afresh with `git push origin :{name}`"))
    })
}

/// By the parents that were stored. Across a commit that never was, by date and then by when each
/// was saved, which is the order that they come in.
fn children_first(saved: Vec<Measurement>) -> Vec<Measurement> {
    let places: HashMap<&str, usize> = saved.iter().map(|own| &*own.commit).zip(0..).collect();
    let parents = |at: usize| saved[at].parents.iter().filter_map(|id| places.get(&**id).copied());
    let mut children_left = vec![0; saved.len()];
    (0..saved.len()).flat_map(parents).for_each(|parent| children_left[parent] += 1);
    let key = |at: usize| (saved[at].date.parse::<jiff::Timestamp>().ok(), at);
    let mut ready =
        BinaryHeap::from_iter((0..saved.len()).filter(|&at| children_left[at] == 0).map(key));
    let mut ordered = Vec::new();
    while let Some((_, at)) = ready.pop() {
        ordered.push(saved[at].clone());
        for parent in parents(at) {
            children_left[parent] -= 1;
            if children_left[parent] == 0 {
                ready.push(key(parent));
            }
        }
    }
    ordered
}

/// Adds the figures of a baseline that was just saved.
pub(super) fn record(
    baselines: &Baselines<'_>,
    commit: &str,
    saved: &SavedRef,
    push: bool,
    coverage: &Coverage,
) -> Result<()> {
    let (history, store) = (baselines.repository.history()?, baselines.store()?);
    let directories = coverage.directories().into_iter();
    let measurement = Measurement {
        commit: commit.to_owned(),
        parents: history.parents_of(commit)?,
        date: history.date_of(commit)?,
        directories: directories.map(|(path, figures)| (path.to_owned(), figures)).collect(),
    };
    store.extend_series(saved, push, &|last_page| {
        let mut page =
            last_page.map(|page| read_page(store, page)).transpose()?.unwrap_or_default();
        if page.last() == Some(&measurement) {
            return Ok(Addition::None);
        }
        if page.is_empty() || page.len() >= COMMITS_ON_A_PAGE {
            return Ok(Addition::NewPage(report::write_page(std::slice::from_ref(&measurement))));
        }
        page.push(measurement.clone());
        Ok(Addition::LastPage(report::write_page(&page)))
    })
}
