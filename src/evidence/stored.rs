//! A stored baseline's snapshots, and which of them stand for each view of today's run.

use super::workspace::Workspace;
use crate::coverage::Model;
use crate::diagnostic::{Error, Result};
use crate::gate::MeasuredPart;
use crate::repo::{Store, Stored};
use crate::report::{self, Loaded, Purpose, Source};

/// By suite; `None` for the reports of no suite.
pub type LoadedParts = Vec<(Option<String>, Loaded)>;

/// The root that it was saved for, if that is known and is not this run's.
pub fn other_root(workspace: &Workspace, stored: &Stored) -> Option<String> {
    let own = workspace.root_below_top().unwrap_or_default();
    stored.root.clone().filter(|root| *root != own)
}

fn advice(name: &str) -> String {
    format!("save it again, or delete it with `git push origin :{name}`")
}

pub fn source(store: &Store<'_>, stored: &Stored, suite: &Option<String>) -> Result<Source> {
    let name = store.name_of(&stored.commit);
    let label = suite.as_ref().map_or(name.clone(), |suite| format!("{name}, suite {suite}"));
    match stored.contents.snapshots.get(suite) {
        Some(bytes) if report::is_snapshot(bytes) => Ok(Source::Bytes(label, bytes.clone())),
        _ => Err(Error::new(format!("{label}: the snapshot is corrupt")).help(advice(&name))),
    }
}

pub fn load(workspace: &Workspace, store: &Store<'_>, stored: &Stored) -> Result<LoadedParts> {
    let mut suites = Vec::from_iter(stored.contents.snapshots.keys().cloned());
    if suites.is_empty() {
        suites.push(None);
    }
    load_suites(workspace, store, stored, suites)
}

pub fn load_suites(
    workspace: &Workspace,
    store: &Store<'_>,
    stored: &Stored,
    suites: Vec<Option<String>>,
) -> Result<LoadedParts> {
    let sources: Vec<_> =
        suites.iter().map(|suite| source(store, stored, suite)).collect::<Result<_>>()?;
    let groups = Vec::from_iter(sources.chunks(1));
    let loaded = workspace.load_apart(&workspace.checkout, &groups, Purpose::Comparing).map_err(
        |cause| {
            let advice = advice(&store.name_of(&stored.commit));
            cause.help(format!("upgrade covkeeper if it is newer; else {advice}"))
        },
    )?;
    Ok(suites.into_iter().zip(loaded).collect())
}

pub fn merged(parts: LoadedParts) -> Loaded {
    let all = parts.into_iter().map(|(_, loaded)| loaded).reduce(|mut all, part| {
        all.absorb(part);
        all
    });
    all.unwrap_or_default()
}

/// What a run measured for a rule that names `suites`; `today` are this run's parts.
///
/// A baseline may predate those suites. What it has under no name of today's then stands in, but only
/// for files that no other suite measures, since whose tests ran those can't be told.
pub fn of_suites(
    parts: &LoadedParts,
    suites: &[String],
    today: &[MeasuredPart],
    is_wanted: &dyn Fn(&str) -> bool,
) -> Model {
    let is_named = |suite: &Option<String>| {
        suites.is_empty() || suite.as_ref().is_some_and(|name| suites.contains(name))
    };
    let lacks_some = parts.iter().filter(|(suite, _)| is_named(suite)).count() < suites.len();
    let others = Vec::from_iter(today.iter().filter(|part| !part.is_among(suites)));
    let mut model = Model::new();
    for (suite, loaded) in parts {
        let is_unclaimed = suite.is_none() || !today.iter().any(|part| part.suite == *suite);
        if !(is_named(suite) || lacks_some && is_unclaimed) {
            continue;
        }
        for (path, file) in loaded.model.iter().filter(|(path, _)| is_wanted(path)) {
            if is_named(suite) || !others.iter().any(|part| part.measures(path)) {
                model
                    .entry(path.clone())
                    .and_modify(|known| known.merge(file))
                    .or_insert_with(|| file.clone());
            }
        }
    }
    model
}
