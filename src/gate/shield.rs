//! The items that a waiver's `path` or `function` takes out of `patch` and `coverage-lost` findings.

use foldhash::HashMap;

use super::finding::Waived;
use crate::coverage::{Body, Coverage, Metric, Query, select};
use crate::policy::{GlobIndex, Waiver};

/// One line's items of a metric, or one function.
#[derive(Clone, Copy)]
pub struct ItemPlace {
    pub file: usize,
    pub line: u32,
    /// Set if the item is the function itself.
    pub function: Option<usize>,
}

/// The parts of one coverage that waivers name.
pub struct Shields {
    /// By file: each waiver's index, and how much of the file it takes.
    by_file: HashMap<usize, Vec<(usize, Extent)>>,
}

enum Extent {
    File,
    Function { index: usize, body: Option<Body> },
}

impl Shields {
    pub fn on(coverage: &Coverage, waivers: &[&Waiver]) -> Shields {
        let index = GlobIndex::new(coverage.paths());
        let all: Vec<usize> = (0..coverage.files.len()).collect();
        let files: Vec<_> = waivers
            .iter()
            .map(|waiver| waiver.path.as_ref().map(|glob| index.matching(glob)))
            .collect();
        let mut by_file = HashMap::<usize, Vec<_>>::default();
        let (mut askers, mut queries) = (Vec::new(), Vec::new());
        for (at, (waiver, files)) in waivers.iter().zip(&files).enumerate() {
            if let Some(pattern) = &waiver.function {
                askers.push(at);
                queries.push(Query { pattern, files: files.as_deref().unwrap_or(&all) });
            } else if let Some(files) = files {
                for &file in files.iter() {
                    by_file.entry(file).or_default().push((at, Extent::File));
                }
            }
        }
        let mut bodies = HashMap::default();
        for (waiver, selection) in askers.into_iter().zip(select(&coverage.files, &queries)) {
            for selected in selection {
                let file = &coverage.files[selected.file];
                // One instance of a template shares its lines with the others.
                if selected.symbols.len() < file.functions[selected.function].symbols.len() {
                    continue;
                }
                let body =
                    bodies.entry(selected.file).or_insert_with(|| file.bodies())[selected.function];
                let extent =
                    Extent::Function { index: selected.function, body: body.map(Body::certain) };
                by_file.entry(selected.file).or_default().push((waiver, extent));
            }
        }
        Shields { by_file }
    }

    /// The first waiver that names the item, of those for which `applies` holds.
    pub fn over(&self, item: ItemPlace, applies: impl Fn(usize) -> bool) -> Option<usize> {
        let shields = self.by_file.get(&item.file)?;
        let found = shields.iter().find(|(waiver, extent)| extent.holds(item) && applies(*waiver));
        found.map(|(waiver, _)| *waiver)
    }

    /// Each waiver that names code which doesn't run today, with that code's file.
    pub fn over_uncovered(&self, coverage: &Coverage) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        for (&at, shields) in &self.by_file {
            let file = &coverage.files[at];
            for (waiver, extent) in shields {
                let is_uncovered = |metric| {
                    let figure = match extent {
                        Extent::File => file.figures.get(metric),
                        Extent::Function { index, body } => {
                            super::threshold::function_figure(file, *index, *body, metric)
                        }
                    };
                    figure.is_some_and(|figure| figure.uncovered() > 0)
                };
                if Metric::ALL.into_iter().any(is_uncovered) {
                    found.push((*waiver, at));
                }
            }
        }
        found
    }
}

impl Extent {
    fn holds(&self, item: ItemPlace) -> bool {
        let Extent::Function { index, body } = self else { return true };
        match item.function {
            // A lambda goes with the function around it, but a neighbour on its first line doesn't.
            Some(function) => {
                function == *index
                    || body.is_some_and(|body| body.first < item.line && item.line <= body.last)
            }
            None => body.is_some_and(|body| body.contains(item.line)),
        }
    }
}

/// What is shown of a finding that these waivers shield together.
pub fn waived_by(waivers: &[&Waiver]) -> Waived {
    let mut reasons: Vec<&str> = waivers.iter().map(|waiver| &*waiver.reason).collect();
    reasons.dedup();
    Waived {
        reason: reasons.join("; "),
        until: waivers.iter().filter_map(|waiver| waiver.until).min(),
    }
}
