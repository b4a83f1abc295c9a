//! The pages of `covkeeper history`, as `docs/snapshots.md` specifies them. Users store these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::coverage::{Figure, Figures, Metric};

const HEADER: &str = "covkeeper history 1";
pub const COMMITS_ON_A_PAGE: usize = 50;

/// One commit's figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub commit: String,
    pub parents: Vec<String>,
    /// The committer's, in ISO 8601.
    pub date: String,
    /// Of the files directly in each.
    pub directories: BTreeMap<String, Figures>,
}

impl Measurement {
    pub fn totals(&self) -> Figures {
        self.directories.values().sum()
    }
}

/// A line of a page. It has only the directories that differ from the line before.
#[derive(Serialize, Deserialize)]
struct Line {
    commit: String,
    parents: Vec<String>,
    date: String,
    /// `None` for one that is gone.
    changed: BTreeMap<String, Option<Counts>>,
}

/// Covered and total in the order of `Metric::ALL`, up to the last metric that is measured.
type Counts = Vec<Option<(u64, u64)>>;

fn counts(figures: &Figures) -> Counts {
    let of = |metric| figures.get(metric).map(|figure: Figure| (figure.covered, figure.total));
    let mut counts: Counts = Metric::ALL.map(of).to_vec();
    while counts.pop_if(|last: &mut Option<_>| last.is_none()).is_some() {}
    counts
}

fn figures(counts: Counts) -> Figures {
    let measured = |(metric, count): (Metric, Option<(u64, u64)>)| {
        count.map(|(covered, total)| (metric, Figure::new(covered.min(total), total)))
    };
    Metric::ALL.into_iter().zip(counts).filter_map(measured).collect()
}

pub fn write_page(measurements: &[Measurement]) -> Vec<u8> {
    let (mut page, none) = (format!("{HEADER}\n"), BTreeMap::new());
    let mut before: &BTreeMap<String, Figures> = &none;
    for Measurement { commit, parents, date, directories } in measurements {
        let gone = before.keys().filter(|path| !directories.contains_key(*path));
        let mut changed = BTreeMap::from_iter(gone.map(|path| (path.clone(), None)));
        for (path, figures) in directories {
            if before.get(path) != Some(figures) {
                changed.insert(path.clone(), Some(counts(figures)));
            }
        }
        let line =
            Line { commit: commit.clone(), parents: parents.clone(), date: date.clone(), changed };
        page += &(serde_json::to_string(&line).expect("its keys are strings") + "\n");
        before = directories;
    }
    page.into_bytes()
}

/// The error says what is wrong with it.
pub fn read_page(page: &[u8]) -> Result<Vec<Measurement>, String> {
    let Some(lines) = page.strip_prefix(format!("{HEADER}\n").as_bytes()) else {
        return Err("it is damaged, or a later covkeeper wrote it".to_owned());
    };
    let (mut measurements, mut directories) = (Vec::new(), BTreeMap::new());
    for line in serde_json::Deserializer::from_slice(lines).into_iter() {
        let Line { commit, parents, date, changed } =
            line.map_err(|cause| format!("it is damaged: {cause}"))?;
        for (path, counts) in changed {
            match counts {
                Some(counts) => directories.insert(path, figures(counts)),
                None => directories.remove(&path),
            };
        }
        measurements.push(Measurement { commit, parents, date, directories: directories.clone() });
    }
    Ok(measurements)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Every figure of every directory changes with each commit, which is the worst case.
    fn busy_project(commits: usize) -> Vec<Measurement> {
        let mut random = fastrand::Rng::with_seed(7);
        let mut ids = Vec::new();
        let measurement = |_| {
            ids.push(format!("{:032x}{:08x}", random.u128(..), random.u32(..)));
            let directory = |at: u64| {
                let mut figure =
                    |total: u64| Figure::new(total - random.u64(..total / 5), total + at);
                let (lines, functions, branches) = (figure(2000), figure(150), figure(900));
                let figures = [
                    (Metric::Lines, lines),
                    (Metric::Functions, functions),
                    (Metric::Symbols, functions),
                    (Metric::Branches, branches),
                ];
                (format!("packages/part-{at}/src"), figures.into_iter().collect())
            };
            Measurement {
                commit: ids[ids.len() - 1].clone(),
                parents: ids.iter().rev().skip(1).take(1).cloned().collect(),
                date: "2026-01-02T03:04:05+00:00".to_owned(),
                directories: (0..50).map(directory).collect(),
            }
        };
        (0..commits).map(measurement).collect()
    }

    #[test]
    fn a_page_reads_back_with_directories_that_come_stay_and_go() {
        let mut all = busy_project(3);
        all[1].directories = all[0].directories.clone();
        all[1].directories.remove("packages/part-3/src");
        all[2].directories.insert("new".to_owned(), Figures::default());
        assert_eq!(read_page(&write_page(&all)), Ok(all));
    }

    #[test]
    fn a_thousand_commits_of_fifty_directories_take_under_a_megabyte_as_git_compresses_them() {
        let compressed = |page: &[Measurement]| {
            let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            zlib.write_all(&write_page(page)).unwrap();
            zlib.finish().unwrap().len()
        };
        let size: usize = busy_project(1000).chunks(COMMITS_ON_A_PAGE).map(compressed).sum();
        assert!(size < 1_000_000, "{size}");
    }
}
