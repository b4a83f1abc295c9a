//! Reads each report, places its paths in the checkout, and merges it into the model.

use std::collections::btree_map::Entry;
use std::sync::Mutex;

use rayon::prelude::*;

use super::draft::{Draft, lock};
use super::find::Source;
use super::formats::snapshot::Provenance;
use super::formats::{self, genhtml};
use super::input::Input;
use crate::coverage::{Figures, FileCoverage, Model, directory_of};
use crate::diagnostic::{Error, Result, Warning};
use crate::repo::{Origin, Resolver};
use crate::wording::listed;

/// Larger reports are read one at a time, by all threads, so that only one is held beside the model.
const SMALL_REPORT: u64 = 4 << 20;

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

/// Told of each placement, by any thread.
pub type Observer<'a> = Option<&'a (dyn Fn(Placement) + Sync)>;

struct Outcome {
    matched: bool,
    commit: Option<String>,
    /// A path from the report, if none of them is in the checkout.
    unmatched: Option<String>,
    warnings: Vec<Warning>,
}

pub fn load(sources: &[Source], resolver: &Resolver<'_>, observer: Observer<'_>) -> Result<Loaded> {
    let model = Mutex::new(Model::new());
    let is_small = |source: &Source| matches!(source, Source::File(path) if path.metadata().is_ok_and(|file| file.len() < SMALL_REPORT));
    let mut outcomes = Vec::new();
    for batch in sources.chunk_by(|a, b| is_small(a) && is_small(b)) {
        let results: Vec<_> =
            batch.par_iter().map(|source| merge_into(&model, source, resolver, observer)).collect();
        outcomes.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let mut model = std::mem::take(&mut *lock(&model));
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
    Ok(Loaded {
        model,
        warnings,
        provenance: Provenance { commit, placed: outcomes.iter().any(|outcome| outcome.matched) },
    })
}

fn merge_into(
    model: &Mutex<Model>,
    source: &Source,
    resolver: &Resolver<'_>,
    observer: Observer<'_>,
) -> Result<Outcome> {
    let (name, draft) = (source.name(), Draft::default());
    let directory = match source {
        Source::Stdin => {
            read(Input::new(name.clone(), Box::new(std::io::stdin()))?, &draft).map(|()| None)?
        }
        Source::Bytes(_, bytes) => {
            read(Input::new(name.clone(), Box::new(std::io::Cursor::new(bytes.clone())))?, &draft)
                .map(|()| None)?
        }
        Source::File(path) => {
            read(Input::open(path)?, &draft).map(|()| Some(path.with_file_name(".")))?
        }
        Source::Site(path) => genhtml::read_site(path, &draft).map(|()| Some(path.clone()))?,
    };
    let Provenance { commit, placed } = draft.provenance();
    let roots = draft.roots();
    let (files, mut warnings) = draft.finish(&name);
    if files.iter().all(|(_, file)| file.measured.iter().next().is_none()) {
        return Err(Error::new(format!("{name}: the report holds no coverage data")).help(
            "check that the tests ran, and that the code was built with coverage switched on",
        ));
    }
    let written: Vec<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
    let resolution = resolver.resolve(
        &Origin { name: &name, directory: directory.as_deref(), roots: &roots, placed },
        &written,
    )?;
    let example = resolution.paths.iter().flatten().next();
    let unmatched = example.filter(|_| !resolution.matched).cloned();
    warnings.extend(resolution.warning);
    for (observe, (written, path)) in
        observer.iter().cycle().zip(written.iter().zip(&resolution.paths))
    {
        observe(Placement {
            report: name.clone(),
            written: written.replace('\0', ": "),
            path: path.clone(),
        });
    }
    let mut model = lock(model);
    for (path, (_, file)) in resolution.paths.into_iter().zip(files) {
        match path.map(|path| model.entry(path)) {
            Some(Entry::Occupied(mut known)) => known.get_mut().merge(&file),
            Some(Entry::Vacant(new)) => drop(new.insert(file)),
            None => {}
        }
    }
    Ok(Outcome { matched: resolution.matched, commit, unmatched, warnings })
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

/// A directory's totals, from a genhtml index, keep only what other entries don't account for.
fn deduct_listed_files(model: &mut Model) {
    let directories: Vec<String> =
        model.keys().rev().filter(|path| path.ends_with('/')).cloned().collect();
    for directory in directories {
        let beneath = model
            .range(directory.clone()..)
            .skip(1)
            .take_while(|(path, _)| path.starts_with(&directory));
        let beneath: Model = beneath.map(|(path, file)| (path.clone(), file.clone())).collect();
        let beneath = crate::coverage::Coverage::new(beneath);
        let is_direct = |path: &str| directory.strip_suffix('/') == Some(directory_of(path));
        let direct: Figures = beneath
            .files
            .iter()
            .filter(|file| is_direct(&file.path))
            .map(|file| &file.figures)
            .sum();
        let (own, all) = (model[&directory].stated, beneath.totals());
        // A hierarchical index counts the whole subtree in a row; the usual one only the directory.
        let listed = if own.iter().all(|(metric, figure)| all.get(metric) == Some(figure)) {
            all
        } else {
            direct
        };
        let rest = own.iter().map(|(metric, figure)| {
            (metric, figure.without(listed.get(metric).unwrap_or_default()))
        });
        let rest: Figures = rest.collect();
        if rest.iter().all(|(_, figure)| figure.total == 0) {
            model.remove(&directory);
        } else if let Some(entry) = model.get_mut(&directory) {
            *entry = FileCoverage { stated: rest, ..std::mem::take(entry) };
        }
    }
}
