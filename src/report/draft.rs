//! One report while it is being read: its files by the paths that it writes. Threads share it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::count::Count;
use super::provenance::Provenance;
use crate::coverage::{FileCoverage, MetricSet};
use crate::diagnostic::{Warning, WarningCode};

/// More source roots than this are a producer's mistake, and each multiplies the work.
const MOST_ROOTS: usize = 256;
const MOST_EXPANDED: u64 = 8 << 20;
/// Fewer aren't worth another thread's waking.
pub const FILES_PER_TASK: usize = 256;

/// One file that several threads merge into.
pub type Slot = Arc<Mutex<FileCoverage>>;
pub type Slots = Arc<Mutex<HashMap<String, Slot>>>;

#[derive(Default)]
pub struct Draft {
    files: Slots,
    /// Where each path goes in the model itself, if that is known beforehand; `None` drops it.
    destinations: HashMap<String, Option<Slot>>,
    /// The model, for a snapshot whose paths are final.
    model: Option<Slots>,
    /// The files of the shards that it is read together with, by written path.
    pool: Option<Slots>,
    /// In a pool: how far its own sections reach in each file, by the file's address.
    last_lines: Mutex<HashMap<usize, u32>>,
    /// Keeps only the last line of each file.
    is_outline: bool,
    /// The metrics that any of its sections measures.
    measures: AtomicU8,
    /// By code: where it first applies, and the message. A report gets one warning of each kind.
    notes: Mutex<BTreeMap<WarningCode, (u64, String)>>,
    /// Directories that its relative paths may be under.
    roots: Mutex<Vec<String>>,
    /// How many items its ranges and fractions have stood for, beyond the usual.
    expanded: AtomicU64,
    /// Whether it is gcov's annotated source.
    is_listing: AtomicBool,
    /// Set by a snapshot, whose files each know what their own reports measured.
    provenance: OnceLock<Provenance>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With no slot, the file is dropped.
pub fn move_into(slot: Option<Slot>, file: FileCoverage) {
    match slot.as_deref().map(lock) {
        Some(mut known) if *known == FileCoverage::default() => *known = file,
        Some(mut known) => known.merge(&file),
        None => {}
    }
}

fn take_sorted(slots: &Slots) -> Vec<(String, Slot)> {
    let mut slots: Vec<_> = lock(slots).drain().collect();
    slots.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    slots
}

/// Takes the files out, in the order of their paths.
pub fn drain(slots: &Slots) -> Vec<(String, FileCoverage)> {
    let slots = take_sorted(slots).into_par_iter().with_min_len(FILES_PER_TASK);
    slots.map(|(path, file)| (path, std::mem::take(&mut *lock(&file)))).collect()
}

impl Draft {
    pub fn direct_to(destinations: HashMap<String, Option<Slot>>) -> Self {
        Draft { destinations, ..Draft::default() }
    }

    pub fn beside(model: Option<Slots>) -> Self {
        Draft { model, ..Draft::default() }
    }

    /// For learning how far a report reaches in each file, without holding the report.
    pub fn outline() -> Self {
        Draft { is_outline: true, ..Draft::default() }
    }

    pub fn in_pool(pool: Slots) -> Self {
        Draft { pool: Some(pool), ..Draft::default() }
    }

    /// Gives up its files, which are the pool's, in the order of their paths.
    pub fn leave_in_pool(&self) -> Vec<(String, Slot)> {
        let files = take_sorted(&self.files);
        files.iter().for_each(|(_, file)| lock(file).measured |= self.measures());
        files
    }

    /// Of one of the pool's files, without what the other shards have added to it.
    pub fn last_line(&self, file: &Slot) -> u32 {
        lock(&self.last_lines).get(&Arc::as_ptr(file).addr()).copied().unwrap_or(0)
    }

    pub fn measures(&self) -> MetricSet {
        MetricSet(self.measures.load(Ordering::Relaxed))
    }

    /// Consolidates `section` and merges it into the file.
    pub fn add(&self, path: &str, section: &mut FileCoverage) {
        section.consolidate();
        self.add_merged(path, section);
    }

    /// For a file that is consolidated already.
    pub fn add_merged(&self, path: &str, section: &FileCoverage) {
        if self.measures().0 | section.measured.0 != self.measures().0 {
            self.measures.fetch_or(section.measured.0, Ordering::Relaxed);
        }
        if let Some(destination) = self.destinations.get(path) {
            return destination.iter().for_each(|file| lock(file).merge(section));
        }
        let is_final = self.provenance.get().is_some_and(|own| own.placed);
        let mut files = lock(self.model.as_ref().filter(|_| is_final).unwrap_or(&self.files));
        let file = match files.get(path) {
            Some(file) => file.clone(),
            None => {
                let file = match &self.pool {
                    Some(pool) => lock(pool).entry(path.to_owned()).or_default().clone(),
                    None => Slot::default(),
                };
                files.insert(path.to_owned(), file.clone());
                file
            }
        };
        drop(files);
        if self.is_outline {
            let lines = &mut lock(&file).lines;
            let last = lines.iter().chain(section.lines.last()).max_by_key(|line| line.number);
            *lines = Vec::from_iter(last.cloned());
            return;
        }
        if self.pool.is_some()
            && let Some(line) = section.lines.last()
        {
            let mut last_lines = lock(&self.last_lines);
            let last = last_lines.entry(Arc::as_ptr(&file).addr()).or_default();
            *last = line.number.max(*last);
        }
        lock(&file).merge(section);
    }

    pub fn add_root(&self, root: &str) {
        let mut roots = lock(&self.roots);
        if !root.is_empty() && roots.len() < MOST_ROOTS && !roots.iter().any(|known| known == root)
        {
            roots.push(root.to_owned());
        }
    }

    pub fn roots(&self) -> Vec<String> {
        lock(&self.roots).clone()
    }

    /// Asks leave to turn one record into `count` items. Up to `usual`, that is always granted;
    /// the rest comes out of one allowance, so that a few bytes can't claim gigabytes.
    pub fn expand(&self, count: u64, usual: u64) -> Result<(), String> {
        let extra = count.saturating_sub(usual).min(MOST_EXPANDED + 1);
        if extra > 0 && self.expanded.fetch_add(extra, Ordering::Relaxed) + extra > MOST_EXPANDED {
            return Err(format!(
                "a record stands for implausibly many lines or branches ({count})"
            ));
        }
        Ok(())
    }

    pub fn mark_as_listing(&self) {
        self.is_listing.store(true, Ordering::Relaxed);
    }

    pub fn is_listing(&self) -> bool {
        self.is_listing.load(Ordering::Relaxed)
    }

    pub fn set_provenance(&self, provenance: Provenance) {
        self.provenance.get_or_init(|| provenance);
    }

    pub fn provenance(&self) -> Provenance {
        self.provenance.get().cloned().unwrap_or_default()
    }

    pub fn note(&self, code: WarningCode, position: u64, message: impl FnOnce() -> String) {
        let mut notes = lock(&self.notes);
        if notes.get(&code).is_none_or(|(first, _)| position < *first) {
            notes.insert(code, (position, message()));
        }
    }

    /// The hits of a count found on a line of the report (0 if unknown), noting any repair.
    #[inline]
    pub fn hits(&self, count: Count, line: u64) -> u64 {
        if count.repaired {
            self.note(WarningCode::InvalidCount, line, || {
                let first =
                    if line > 0 { format!(", first on line {line}") } else { String::new() };
                format!(
                    "some counts are negative, undefined or too large{first}: \
                     the large ones are hits, the others misses"
                )
            });
        }
        count.hits
    }

    /// Its files that had no destination, by path, each knowing what the report as a whole measures.
    pub fn finish(self, report: &str) -> (Vec<(String, FileCoverage)>, Vec<Warning>) {
        let mut files = drain(&self.files);
        let measures = self.measures();
        self.destinations.values().flatten().for_each(|file| lock(file).measured |= measures);
        if self.provenance.get().is_none() {
            files.iter_mut().for_each(|(_, file)| file.measured = measures);
        }
        let notes = std::mem::take(&mut *lock(&self.notes)).into_iter();
        let warning =
            |(code, (_, text))| Warning::new(code, format!("{report}: {text}")).at(report);
        (files, notes.map(warning).collect())
    }
}
