//! Reads each report, places its paths in the checkout, and merges it into the model.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::directories::deduct_listed_files;
use super::draft::{Draft, Slot, Slots, drain, lock};
use super::find::Source;
use super::formats::{self, genhtml, lcov};
use super::input::Input;
use super::provenance::{Notes, Provenance, Route};
use crate::coverage::{FileCoverage, Model};
use crate::diagnostic::{Error, Result, Warning};
use crate::repo::{Origin, Resolver};
use crate::wording::listed;

const SMALL_REPORT: u64 = 4 << 20;

/// How a report gets into the model, which decides what may be read beside it.
#[derive(Clone, Copy, PartialEq)]
enum Passage {
    /// Held whole until its paths are placed, which for a small one costs little.
    Small,
    /// Its paths are placed first, and then each section merges straight in.
    Surveyed,
    /// Held whole too, and so read alone, by all threads.
    Alone,
}

impl Passage {
    /// The first report becomes the model, so holding it whole costs nothing.
    fn of(source: &Source, is_first: bool) -> Self {
        let Source::File(path) = source else { return Passage::Alone };
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() < SMALL_REPORT) {
            Passage::Small
        } else if !is_first && lcov::survey::is_possible(path) {
            Passage::Surveyed
        } else {
            Passage::Alone
        }
    }
}

pub struct Loaded {
    pub model: Model,
    pub warnings: Vec<Warning>,
    pub provenance: Provenance,
}

/// Where one path of one report ended up.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    pub report: String,
    pub written: String,
    /// `None` if it is outside the project.
    pub path: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Judging,
    /// A baseline may be older than a remap, and can't be made again.
    Comparing,
    /// The provenance gets its notes.
    Saving,
    /// Tells of each placement, from any thread.
    Explaining(&'a (dyn Fn(Placement) + Sync)),
}

struct Outcome {
    matched: bool,
    doubtful: Option<String>,
    commit: Option<String>,
    /// A path from the report, if none of them is in the checkout.
    unmatched: Option<String>,
    warnings: Vec<Warning>,
    /// Only when saving.
    routes: Vec<Route>,
}

pub fn load(sources: &[Source], resolver: &Resolver<'_>, purpose: Purpose<'_>) -> Result<Loaded> {
    let model = Slots::default();
    let mut outcomes = Vec::new();
    let planned: Vec<_> = sources
        .iter()
        .enumerate()
        .map(|(at, source)| (source, Passage::of(source, at == 0)))
        .collect();
    for batch in planned.chunk_by(|(_, a), (_, b)| *a != Passage::Alone && *b != Passage::Alone) {
        let merge = |&(source, passage): &_| merge_into(&model, source, passage, resolver, purpose);
        let results: Vec<_> = batch.par_iter().map(merge).collect();
        outcomes.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let mut model: Model = drain(&model).collect();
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
            Warning::new("report-unmatched", message).at(name)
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
    deduct_listed_files(&mut model);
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

fn merge_into(
    model: &Slots,
    source: &Source,
    passage: Passage,
    resolver: &Resolver<'_>,
    purpose: Purpose<'_>,
) -> Result<Outcome> {
    let name = source.name();
    let directory = match source {
        Source::File(path) => Some(path.with_file_name(".")),
        Source::Site(path) => Some(path.clone()),
        Source::Stdin | Source::Bytes(..) => None,
    };
    let place =
        |written: &[&str], roots: &[String], placed| -> Result<(Vec<Option<Slot>>, Outcome)> {
            let resolution = resolver.resolve(
                &Origin { name: &name, directory: directory.as_deref(), roots, placed },
                written,
            )?;
            let mut routes = Vec::new();
            for (written, path) in written.iter().zip(&resolution.paths) {
                match purpose {
                    Purpose::Saving if !placed => {
                        routes.push(Route::new(resolver, written, path.as_ref()))
                    }
                    Purpose::Explaining(observe) => observe(Placement {
                        report: name.clone(),
                        written: written.replace('\0', ": "),
                        path: path.clone(),
                    }),
                    _ => {}
                }
            }
            let unmatched =
                resolution.paths.iter().flatten().next().filter(|_| !resolution.matched).cloned();
            let outcome = Outcome {
                matched: resolution.matched,
                commit: None,
                doubtful: resolution.doubtful,
                unmatched,
                warnings: resolution.warning.into_iter().collect(),
                routes,
            };
            let mut model = lock(model);
            Ok((
                resolution
                    .paths
                    .into_iter()
                    .map(|path| Some(model.entry(path?).or_default().clone()))
                    .collect(),
                outcome,
            ))
        };

    let surveyed = match (source, passage) {
        (Source::File(path), Passage::Surveyed) => lcov::survey::paths(path),
        _ => None,
    };
    let is_observed = matches!(purpose, Purpose::Explaining(_));
    let (mut draft, mut placed_beforehand) =
        (Draft::beside((!is_observed).then(|| model.clone())), None);
    if let Some(paths) = surveyed {
        let (slots, outcome) =
            place(&paths.iter().map(String::as_str).collect::<Vec<_>>(), &[], false)?;
        (draft, placed_beforehand) =
            (Draft::direct_to(paths.into_iter().zip(slots).collect()), Some(outcome));
    }
    match source {
        Source::Stdin => read(Input::new(name.clone(), Box::new(std::io::stdin()))?, &draft)?,
        Source::Bytes(_, bytes) => {
            read(Input::new(name.clone(), Box::new(std::io::Cursor::new(bytes.clone())))?, &draft)?
        }
        Source::File(path) => read(Input::open(path)?, &draft)?,
        Source::Site(path) => genhtml::read_site(path, &draft)?,
    }
    if draft.measures().iter().next().is_none() {
        return Err(Error::new(format!("{name}: the report holds no coverage data")).help(
            "check that the tests ran, and that the code was built with coverage switched on",
        ));
    }
    let (provenance, roots) = (draft.provenance(), draft.roots());
    let (commit, placed) = (provenance.commit.clone(), provenance.placed);
    let notes = provenance.into_notes(&name);
    if !matches!(purpose, Purpose::Comparing) {
        notes.check_remaps(&name, resolver)?;
    }
    let (files, warnings) = draft.finish(&name);
    let (slots, mut outcome) = match placed_beforehand {
        Some(outcome) if files.is_empty() => (Vec::new(), outcome),
        Some(_) => {
            return Err(Error::new(format!("{name}: the report changed while it was being read")));
        }
        None => {
            place(&files.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>(), &roots, placed)?
        }
    };
    slots.into_par_iter().zip(files).with_min_len(256).for_each(|(slot, (_, file))| {
        match slot.as_deref().map(lock) {
            Some(mut known) if *known == FileCoverage::default() => *known = file,
            Some(mut known) => known.merge(&file),
            None => {}
        }
    });
    if matches!(purpose, Purpose::Saving) {
        outcome.routes.extend(notes.routes);
    }
    Ok(Outcome {
        commit,
        warnings: [notes.warnings, warnings, outcome.warnings].concat(),
        ..outcome
    })
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    match formats::detect(input.head()) {
        Some(format) => (format.read)(input, draft),
        None => Err(formats::explain(&input)),
    }
}

/// One report, with its paths as written.
#[cfg(any(test, feature = "fuzzing"))]
pub fn read_bytes(stream: Box<dyn std::io::Read + Send>) -> Result<Model> {
    let draft = Draft::default();
    read(Input::new("input".to_owned(), stream)?, &draft)?;
    Ok(draft.finish("input").0.into_iter().collect())
}
