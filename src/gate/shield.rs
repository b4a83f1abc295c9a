//! The items that a waiver's `path` or `function` takes out of `patch` and `coverage-lost` findings.

use foldhash::HashMap;

use super::finding::Waived;
use super::size;
use crate::coverage::{Body, Coverage, Metric, Query};
use crate::diagnostic::Result;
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
#[derive(Default)]
pub struct Shields {
    by_file: HashMap<usize, FileShields>,
}

#[derive(Default)]
struct FileShields {
    /// The indexes of the waivers that take all of it.
    whole: Vec<usize>,
    /// In the order of the functions, which is that of their lines.
    functions: Vec<FunctionShield>,
}

struct FunctionShield {
    waiver: usize,
    function: usize,
    body: Option<Body>,
    /// The last line of this and all the earlier bodies, which ends a search backwards.
    reach: u32,
}

impl Shields {
    pub fn on(coverage: &Coverage, waivers: &[&Waiver]) -> Result<Shields> {
        let index = GlobIndex::new(coverage.paths());
        let all: Vec<usize> = (0..coverage.files.len()).collect();
        let files: Vec<_> = waivers
            .iter()
            .map(|waiver| waiver.path.as_ref().map(|glob| index.matching(glob)))
            .collect();
        let mut by_file = HashMap::<usize, FileShields>::default();
        let (mut askers, mut queries) = (Vec::new(), Vec::new());
        for (at, (waiver, files)) in waivers.iter().zip(&files).enumerate() {
            if let Some(pattern) = &waiver.function {
                askers.push(at);
                queries.push(Query { pattern, files: files.as_deref().unwrap_or(&all) });
            } else if let Some(files) = files {
                for &file in files.iter() {
                    by_file.entry(file).or_default().whole.push(at);
                }
            }
        }
        let mut bodies = HashMap::default();
        let selections = size::named_functions("waivers", &coverage.files, &queries)?;
        for (waiver, selection) in askers.into_iter().zip(selections) {
            for selected in selection {
                let file = &coverage.files[selected.file];
                // One instance of a template shares its lines with the others.
                if selected.symbols.len() < file.functions[selected.function].symbols.len() {
                    continue;
                }
                let body =
                    bodies.entry(selected.file).or_insert_with(|| file.bodies())[selected.function];
                let is_unbounded = !selected.is_by_source
                    && file.functions[selected.function].has_end_from_source(&file.data);
                let body =
                    body.map(|body| Body { uncertain: body.uncertain || is_unbounded, ..body });
                by_file.entry(selected.file).or_default().functions.push(FunctionShield {
                    waiver,
                    function: selected.function,
                    body: body.map(Body::certain),
                    reach: 0,
                });
            }
        }
        for FileShields { functions, .. } in by_file.values_mut() {
            functions.sort_by_key(|shield| shield.function);
            let mut reach = 0;
            for shield in functions {
                reach = reach.max(shield.body.map_or(0, |body| body.last));
                shield.reach = reach;
            }
        }
        Ok(Shields { by_file })
    }

    /// The first waiver that names the item, of those for which `applies` holds; one for the whole
    /// file comes before one for a function.
    pub fn over(&self, item: ItemPlace, applies: impl Fn(usize) -> bool) -> Option<usize> {
        let FileShields { whole, functions } = self.by_file.get(&item.file)?;
        if let Some(&waiver) = whole.iter().find(|&&waiver| applies(waiver)) {
            return Some(waiver);
        }
        let started = functions
            .partition_point(|shield| shield.body.is_none_or(|body| body.first <= item.line));
        let around =
            functions[..started].iter().rev().take_while(|shield| shield.reach >= item.line);
        let first_own = functions.partition_point(|shield| Some(shield.function) < item.function);
        let own = functions[first_own..]
            .iter()
            .take_while(|shield| Some(shield.function) == item.function);
        let holding = around.chain(own).filter(|shield| shield.holds(item));
        holding.map(|shield| shield.waiver).filter(|&waiver| applies(waiver)).min()
    }

    /// Each waiver that names code which doesn't run today, with that code's file.
    pub fn over_uncovered(&self, coverage: &Coverage) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        for (&at, shields) in &self.by_file {
            let file = &coverage.files[at];
            if file.figures.iter().any(|(_, figure)| figure.uncovered() > 0) {
                found.extend(shields.whole.iter().map(|&waiver| (waiver, at)));
            }
            for shield in &shields.functions {
                let is_uncovered = |metric| {
                    super::threshold::function_figure(file, shield.function, shield.body, metric)
                        .is_some_and(|figure| figure.uncovered() > 0)
                };
                if Metric::ALL.into_iter().any(is_uncovered) {
                    found.push((shield.waiver, at));
                }
            }
        }
        found
    }
}

impl FunctionShield {
    fn holds(&self, item: ItemPlace) -> bool {
        let FunctionShield { function: index, body, .. } = self;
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
