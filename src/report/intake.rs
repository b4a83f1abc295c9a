//! Reads one report, places its paths in the checkout, and merges it into the model.

use rayon::prelude::*;

use super::draft::{Draft, Slot, Slots, lock};
use super::find::Source;
use super::formats::{genhtml, lcov, read};
use super::input::Input;
use super::provenance::Route;
use crate::coverage::FileCoverage;
use crate::diagnostic::{Error, Result, Warning};
use crate::repo::{Origin, Resolver};

const SMALL_REPORT: u64 = 4 << 20;

/// How a report gets into the model, which decides what may be read beside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Passage {
    /// Held whole until its paths are placed, which for a small one costs little.
    Small,
    /// Its paths are placed first, and then each section merges straight in.
    Surveyed,
    /// Held whole too, and so read alone, by all threads.
    Alone,
}

impl Passage {
    /// The first report becomes the model, so holding it whole costs nothing.
    pub fn of(source: &Source, is_first: bool) -> Self {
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
    /// Also for a stored baseline or a tracefile, which keep no notes.
    Judging,
    /// A baseline may be older than a remap, and can't be made again.
    Comparing,
    /// The provenance gets its notes.
    Saving,
    /// Tells of each placement, from any thread.
    Explaining(&'a (dyn Fn(Placement) + Sync)),
}

pub struct Outcome {
    pub matched: bool,
    pub doubtful: Option<String>,
    pub commit: Option<String>,
    /// A path from the report, if none of them is in the checkout.
    pub unmatched: Option<String>,
    pub warnings: Vec<Warning>,
    /// Only when saving.
    pub routes: Vec<Route>,
}

/// What all the reports of one load share.
pub struct Intake<'a> {
    pub model: Slots,
    pub resolver: &'a Resolver<'a>,
    pub purpose: Purpose<'a>,
}

impl Intake<'_> {
    pub fn merge(&self, source: &Source, passage: Passage) -> Result<Outcome> {
        let name = source.name();
        let (draft, placed_beforehand) = self.prepare(source, passage)?;
        read_source(source, &draft)?;
        let (provenance, roots) = (draft.provenance(), draft.roots());
        let (commit, placed) = (provenance.commit.clone(), provenance.placed);
        let notes = provenance.into_notes(&name);
        if !matches!(self.purpose, Purpose::Comparing) {
            notes.check_remaps(&name, self.resolver)?;
        }
        let (files, warnings) = draft.finish(&name);
        let (slots, mut outcome) = match placed_beforehand {
            Some(outcome) if files.is_empty() => (Vec::new(), outcome),
            Some(_) => {
                return Err(Error::new(format!(
                    "{name}: the report changed while it was being read"
                )));
            }
            None => {
                let paths: Vec<_> = files.iter().map(|(path, _)| path.as_str()).collect();
                self.place(source, &paths, &roots, placed)?
            }
        };
        slots.into_par_iter().zip(files).with_min_len(256).for_each(|(slot, (_, file))| match slot
            .as_deref()
            .map(lock)
        {
            Some(mut known) if *known == FileCoverage::default() => *known = file,
            Some(mut known) => known.merge(&file),
            None => {}
        });
        if matches!(self.purpose, Purpose::Saving) {
            outcome.routes.extend(notes.routes);
        }
        Ok(Outcome {
            commit,
            warnings: [notes.warnings, warnings, outcome.warnings].concat(),
            ..outcome
        })
    }

    /// The draft to read into, and the outcome if the report's paths are placed already.
    fn prepare(&self, source: &Source, passage: Passage) -> Result<(Draft, Option<Outcome>)> {
        if let (Source::File(path), Passage::Surveyed) = (source, passage)
            && let Some(paths) = lcov::survey::paths(path)
        {
            let written: Vec<_> = paths.iter().map(String::as_str).collect();
            let (slots, outcome) = self.place(source, &written, &[], false)?;
            return Ok((Draft::direct_to(paths.into_iter().zip(slots).collect()), Some(outcome)));
        }
        let is_observed = matches!(self.purpose, Purpose::Explaining(_));
        Ok((Draft::beside((!is_observed).then(|| self.model.clone())), None))
    }

    /// Each path's file in the model; `None` for one outside the project.
    fn place(
        &self,
        source: &Source,
        written: &[&str],
        roots: &[String],
        placed: bool,
    ) -> Result<(Vec<Option<Slot>>, Outcome)> {
        let name = source.name();
        let directory = match source {
            Source::File(path) => Some(path.with_file_name(".")),
            Source::Site(path) => Some(path.clone()),
            Source::Stdin | Source::Bytes(..) => None,
        };
        let origin = Origin { name: &name, directory: directory.as_deref(), roots, placed };
        let resolution = self.resolver.resolve(&origin, written)?;
        let mut routes = Vec::new();
        for (written, path) in written.iter().zip(&resolution.paths) {
            match self.purpose {
                Purpose::Saving if !placed => {
                    routes.push(Route::new(self.resolver, written, path.as_ref()))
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
        let mut model = lock(&self.model);
        let slot = |path: Option<String>| Some(model.entry(path?).or_default().clone());
        Ok((resolution.paths.into_iter().map(slot).collect(), outcome))
    }
}

fn read_source(source: &Source, draft: &Draft) -> Result<()> {
    let name = source.name();
    match source {
        Source::Stdin => read(Input::new(name.clone(), Box::new(std::io::stdin()))?, draft)?,
        Source::Bytes(_, bytes) => {
            read(Input::new(name.clone(), Box::new(std::io::Cursor::new(bytes.clone())))?, draft)?
        }
        Source::File(path) => read(Input::open(path)?, draft)?,
        Source::Site(path) => genhtml::read_site(path, draft)?,
    }
    if draft.measures().iter().next().is_none() {
        return Err(Error::new(format!("{name}: the report holds no coverage data")).help(
            "check that the tests ran, and that the code was built with coverage switched on",
        ));
    }
    Ok(())
}

/// One report, with its paths as written.
#[cfg(any(test, feature = "fuzzing"))]
pub fn read_bytes(stream: Box<dyn std::io::Read + Send>) -> Result<crate::coverage::Model> {
    let draft = Draft::default();
    read(Input::new("input".to_owned(), stream)?, &draft)?;
    Ok(draft.finish("input").0.into_iter().collect())
}
