//! A rule with the measured files that it covers, and the units that its `per` makes of them.

use foldhash::HashMap;

use super::finding::{Finding, Place};
use super::owners::Owners;
use super::problem::Problem;
use crate::coverage::{Coverage, MeasuredFile, directory_of};
use crate::policy::{GlobIndex, Level, Per, Rule};

pub struct ScopedRule<'a> {
    pub rule: &'a Rule,
    pub coverage: &'a Coverage,
    /// Sorted indexes into the coverage's files.
    pub indexes: Vec<usize>,
    pub owners: Option<&'a Owners>,
}

impl<'a> ScopedRule<'a> {
    pub fn files(&self) -> impl Iterator<Item = &'a MeasuredFile> + Clone {
        self.indexes.iter().map(|&index| &self.coverage.files[index])
    }

    pub fn covers(&self, file: usize) -> bool {
        self.indexes.binary_search(&file).is_ok()
    }

    pub fn units_of<'p>(&self, path: &'p str) -> Vec<Unit<'p>>
    where
        'a: 'p,
    {
        Unit::all_of(path, self.rule.per, self.owners)
    }

    pub fn finding(&self, problem: Problem) -> Finding {
        self.finding_up_to(Level::Error, problem)
    }

    /// A rule that only warns never fails the gate, whatever the level.
    pub fn finding_up_to(&self, level: Level, problem: Problem) -> Finding {
        Finding {
            rule: Some(self.rule.name.clone()),
            severity: level.min(self.rule.severity).into(),
            ..Finding::warning(problem)
        }
    }
}

/// The rule's files as sorted indexes into `measured`, by the path or the owner that their unit's
/// findings name. The total, and the files that nobody owns, have no name.
pub fn files_by_unit<'a>(
    rule: &Rule,
    measured: &GlobIndex<'a>,
    owners: Option<&'a Owners>,
) -> HashMap<Option<&'a str>, Vec<usize>> {
    let mut units = HashMap::<_, Vec<usize>>::default();
    for at in measured.covered_by(&rule.paths) {
        for unit in Unit::all_of(measured.paths()[at], rule.per, owners) {
            let name = match unit {
                Unit::Total => None,
                Unit::Owner(name) => name,
                Unit::Directory(path) => Some(path),
                Unit::File(path) => Some(path.trim_end_matches('/')),
            };
            units.entry(name).or_default().push(at);
        }
    }
    units
}

/// What a file is judged with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit<'a> {
    Total,
    /// `None` for the files that nobody owns.
    Owner(Option<&'a str>),
    Directory(&'a str),
    File(&'a str),
}

impl<'a> Unit<'a> {
    /// A file counts toward each of its owners. Under `per: function`, it holds the units.
    fn all_of(path: &'a str, per: Per, owners: Option<&'a Owners>) -> Vec<Self> {
        let only = match per {
            Per::Total => Unit::Total,
            Per::Owner => {
                let names = owners.into_iter().flat_map(|owners| owners.of(path));
                let units = Vec::from_iter(names.map(|name| Unit::Owner(Some(name))));
                if !units.is_empty() {
                    return units;
                }
                Unit::Owner(None)
            }
            Per::Directory { depth: None } => Unit::Directory(directory_of(path)),
            Per::Directory { depth: Some(depth) } => {
                let directory = directory_of(path);
                let mut cuts = directory.match_indices('/').map(|(at, _)| at).filter(|&at| at > 0);
                Unit::Directory(cuts.nth(depth - 1).map_or(directory, |at| &directory[..at]))
            }
            Per::File | Per::Function => Unit::File(path),
        };
        vec![only]
    }

    /// Whether the file is in the unit that a finding is about.
    pub fn holds(place: &Place, path: &str, per: Per, owners: Option<&Owners>) -> bool {
        Unit::all_of(path, per, owners).into_iter().any(|unit| unit.is_at(place))
    }

    pub fn place(self) -> Place {
        match self {
            Unit::Total => Place::Everywhere,
            Unit::Owner(name) => Place::Owner(name.map(str::to_owned)),
            Unit::Directory(path) => Place::Directory(path.to_owned()),
            Unit::File(path) => Place::File(path.to_owned()),
        }
    }

    fn is_at(self, place: &Place) -> bool {
        match (self, place) {
            (Unit::Total, Place::Everywhere) => true,
            (Unit::Owner(own), Place::Owner(name)) => own == name.as_deref(),
            (Unit::Directory(own), Place::Directory(path)) => own == path,
            (Unit::File(own), _) => Some(own.trim_end_matches('/')) == place.path(),
            _ => false,
        }
    }
}
