//! Reads one report, places its paths in the checkout, and merges it into the model.

use rayon::prelude::*;

use super::draft::{Draft, FILES_PER_TASK, Slot, Slots, lock, move_into};
use super::find::Source;
use super::formats::{genhtml, lcov, read};
use super::input::Input;
use super::provenance::Route;
use crate::coverage::FileCoverage;
use crate::diagnostic::{Error, Result, Warning};
use crate::paths::{Directions, Origin, Placed, Placement, Placer, Standing, WrittenPath};
use crate::repo::Checkout;
use crate::spelling::{file_name, join, normalise};

pub const SMALL_REPORT: u64 = 4 << 20;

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
pub struct PlacedPath {
    pub report: String,
    pub written: String,
    pub placement: Placement,
}

/// A path that a report has, and that is in no figure.
pub struct LeftOut {
    pub report: String,
    pub path: String,
}

/// All that decides where the reports' paths go.
pub struct Placing<'a> {
    pub checkout: &'a Checkout,
    pub placer: Placer<'a>,
    /// For each source, in order.
    pub directions: Vec<&'a Directions>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Also for a stored baseline or a tracefile, which keep no notes.
    Judging,
    /// A baseline may be older than a remap, and can't be made again.
    Comparing,
    /// One of several that were already read together, and so may have nothing of the project.
    Inspecting,
    /// The provenance gets its notes.
    Saving,
    /// Tells of each placement, from any thread.
    Explaining(&'a (dyn Fn(PlacedPath) + Sync)),
}

pub struct Outcome {
    pub standing: Standing,
    pub commit: Option<String>,
    /// Its paths were final already.
    pub was_placed: bool,
    /// It is gcov's listing, and brings only one file.
    pub is_lone_listing: bool,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<Warning>,
    /// Only when saving.
    pub routes: Vec<Route>,
}

/// What all the reports of one load share.
pub struct Intake<'a> {
    pub model: Slots,
    pub placing: &'a Placing<'a>,
    pub purpose: Purpose<'a>,
}

impl Intake<'_> {
    pub fn merge(
        &self,
        source: &Source,
        directions: &Directions,
        passage: Passage,
    ) -> Result<Outcome> {
        let name = source.name();
        let (draft, placed_beforehand) = self.prepare(source, directions, passage)?;
        read_source(source, &draft)?;
        let (provenance, roots) = (draft.provenance(), draft.roots());
        let (commit, placed) = (provenance.commit.clone(), provenance.placed);
        let notes = provenance.into_notes(&name);
        if !matches!(self.purpose, Purpose::Comparing) {
            notes.check_remaps(&name, &self.placing.placer, directions)?;
        }
        let is_listing = draft.is_listing();
        let (files, warnings) = draft.finish(&name);
        let (slots, mut outcome) = match placed_beforehand {
            Some(outcome) if files.is_empty() => (Vec::new(), outcome),
            Some(_) => {
                return Err(Error::new(format!(
                    "{name}: the report changed while it was being read"
                )));
            }
            None => self.place(source, directions, &written_paths(&files), &roots, placed)?,
        };
        outcome.is_lone_listing = is_listing && slots.iter().flatten().count() == 1;
        slots
            .into_par_iter()
            .zip(files)
            .with_min_len(FILES_PER_TASK)
            .for_each(|(slot, (_, file))| move_into(slot, file));
        let earlier = notes.routes.iter().filter_map(Route::left_out);
        outcome
            .left_out
            .extend(earlier.map(|path| LeftOut { report: name.clone(), path: normalise(path) }));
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
    fn prepare(
        &self,
        source: &Source,
        directions: &Directions,
        passage: Passage,
    ) -> Result<(Draft, Option<Outcome>)> {
        if let (Source::File(path), Passage::Surveyed) = (source, passage)
            && let Some(paths) = lcov::survey::paths(path)
        {
            let (draft, outcome) = self.place_surveyed(source, directions, paths)?;
            return Ok((draft, Some(outcome)));
        }
        let is_observed = matches!(self.purpose, Purpose::Explaining(_));
        Ok((Draft::beside((!is_observed).then(|| self.model.clone())), None))
    }

    /// A survey finds no last lines. They only break ties, so they are read only where they may
    /// have a say, and the report then goes where it would by any other passage.
    fn place_surveyed(
        &self,
        source: &Source,
        directions: &Directions,
        paths: Vec<String>,
    ) -> Result<(Draft, Outcome)> {
        let written: Vec<_> = paths.iter().map(|text| WrittenPath { text, last_line: 0 }).collect();
        if let Ok(placed) = self.ask_placer(source, directions, &written, &[])
            && !placed.weighed_lengths
        {
            let (slots, outcome) = self.admit(source, directions, &written, placed, false);
            return Ok((Draft::direct_to(paths.into_iter().zip(slots).collect()), outcome));
        }
        let outline = Draft::outline();
        read_source(source, &outline)?;
        let (files, _) = outline.finish(&source.name());
        let (slots, outcome) =
            self.place(source, directions, &written_paths(&files), &[], false)?;
        let paths = files.into_iter().map(|(path, _)| path);
        Ok((Draft::direct_to(paths.zip(slots).collect()), outcome))
    }

    /// Each path's file in the model; `None` for one outside the project.
    pub(super) fn place(
        &self,
        source: &Source,
        directions: &Directions,
        written: &[WrittenPath<'_>],
        roots: &[String],
        was_placed: bool,
    ) -> Result<(Vec<Option<Slot>>, Outcome)> {
        let placed = if was_placed {
            let paths: Vec<&str> = written.iter().map(|path| path.text).collect();
            Placed {
                placements: self.placing.placer.own_names(&paths)?,
                standing: Standing { is_matched: true, ..Standing::default() },
                weighed_lengths: false,
            }
        } else {
            self.ask_placer(source, directions, written, roots)?
        };
        Ok(self.admit(source, directions, written, placed, was_placed))
    }

    fn ask_placer(
        &self,
        source: &Source,
        directions: &Directions,
        written: &[WrittenPath<'_>],
        roots: &[String],
    ) -> Result<Placed> {
        let (name, path) = (source.name(), self.path_under_root(source));
        let is_only_report = self.placing.directions.len() == 1;
        let origin =
            Origin { name: &name, path: path.as_deref(), roots, directions, is_only_report };
        self.placing.placer.place(&origin, written)
    }

    /// Gives the placed paths their files in the model, and tells any observer.
    fn admit(
        &self,
        source: &Source,
        directions: &Directions,
        written: &[WrittenPath<'_>],
        Placed { placements, standing, .. }: Placed,
        was_placed: bool,
    ) -> (Vec<Option<Slot>>, Outcome) {
        let (name, placer) = (source.name(), &self.placing.placer);
        let warnings = standing.warning.iter().cloned().collect();
        let mut outcome = Outcome {
            standing,
            commit: None,
            was_placed,
            is_lone_listing: false,
            left_out: Vec::new(),
            warnings,
            routes: Vec::new(),
        };
        for (WrittenPath { text, .. }, placement) in written.iter().zip(&placements) {
            match self.purpose {
                Purpose::Saving if !was_placed => outcome.routes.push(Route::new(
                    text,
                    placer.remapped(directions, text).or(placement.path.clone()),
                )),
                Purpose::Explaining(observe) => observe(PlacedPath {
                    report: name.clone(),
                    written: text.replace('\0', ": "),
                    placement: placement.clone(),
                }),
                _ => {}
            }
            if placement.may_hide_source(text) {
                outcome.left_out.push(LeftOut { report: name.clone(), path: normalise(text) });
            }
        }
        let mut model = lock(&self.model);
        let slot = |placement: Placement| Some(model.entry(placement.path?).or_default().clone());
        (placements.into_iter().map(slot).collect(), outcome)
    }

    /// By its directory, since the file itself may be a link into a build's cache.
    fn path_under_root(&self, source: &Source) -> Option<String> {
        let checkout = self.placing.checkout;
        match source {
            Source::File(path) => {
                let name = normalise(&path.to_string_lossy());
                Some(join(&checkout.relative(&path.with_file_name("."))?, file_name(&name)))
            }
            Source::Site(path) => Some(format!("{}/", checkout.relative(path)?)),
            Source::Stdin | Source::Bytes(..) => None,
        }
    }
}

fn written_paths(files: &[(String, FileCoverage)]) -> Vec<WrittenPath<'_>> {
    let last_line = |file: &FileCoverage| file.lines.last().map_or(0, |line| line.number);
    files.iter().map(|(text, file)| WrittenPath { text, last_line: last_line(file) }).collect()
}

pub(super) fn read_source(source: &Source, draft: &Draft) -> Result<()> {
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
