//! Reads and parses the source files that a verdict needs: the changed ones, and those that a rule
//! about unmeasured code covers.

use foldhash::HashSet;
use rayon::prelude::*;

use super::texts::{read_source, read_tracked_source, text_of};
use super::workspace::Workspace;
use crate::change::{Change, Comparison, FileChange, Versions, compare};
use crate::coverage::Coverage;
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::gate::{self, ChangedMarks, Outlines, SuiteCoverage};
use crate::source::{self, LARGEST_SOURCE, Limit, Outline, SourceKind};
use crate::wording::{counted, listed};

/// A changed file that is still there.
pub struct ChangedSource {
    pub path: String,
    pub old: Outline,
    pub new: Outline,
    pub warning: Option<Warning>,
}

#[derive(Default)]
pub struct Refined {
    pub sources: Vec<ChangedSource>,
    /// Of the files that have or had a marker.
    pub marks: Vec<ChangedMarks>,
}

struct ReadFile<'a> {
    progress: Progress<'a>,
    source: Option<ChangedSource>,
    marks: ChangedMarks,
}

enum Progress<'a> {
    Compared(usize, Comparison),
    /// Its code may have come from, or gone to, another file.
    Pending(Box<Versions<'a>>),
}

/// Tells new code from old by tokens. A file whose source can't be had keeps the diff's lines.
pub fn refine(workspace: &Workspace, coverage: &Coverage, change: &mut Change) -> Result<Refined> {
    if change.files.is_empty() {
        return Ok(Refined::default());
    }
    let kinds = coverage.files.iter().filter_map(|file| source::kind_of(&file.path)).collect();
    let reader = ChangeReader { workspace, coverage, kinds };
    let read: Vec<_> =
        change.files.par_iter().enumerate().map(|(at, file)| reader.read(at, file)).collect();
    let (mut refined, mut compared, mut pending) = (Refined::default(), Vec::new(), Vec::new());
    for outcome in read {
        let Some(ReadFile { progress, source, marks }) = outcome? else { continue };
        refined.sources.extend(source);
        if !marks.old.is_empty() || !marks.new.is_empty() {
            refined.marks.push(marks);
        }
        match progress {
            Progress::Compared(at, comparison) => compared.push((at, comparison)),
            Progress::Pending(versions) => pending.push(*versions),
        }
    }
    compared.extend(pending.iter().map(|versions| versions.file).zip(compare(&pending)));
    for (at, comparison) in compared {
        change.files[at].refine(comparison);
    }
    Ok(refined)
}

struct ChangeReader<'a> {
    workspace: &'a Workspace,
    coverage: &'a Coverage,
    /// Those that the reports measure.
    kinds: HashSet<SourceKind<'a>>,
}

impl<'a> ChangeReader<'a> {
    fn counts(&self, path: &str) -> bool {
        self.coverage.file(path).is_some()
            || source::kind_of(path).is_some_and(|kind| self.kinds.contains(&kind))
                && !source::is_test(path)
                && gate::exclusion_of(&self.workspace.policy, path).is_none()
    }

    fn read(&self, at: usize, file: &FileChange) -> Result<Option<ReadFile<'a>>> {
        let Some(name) = file.path.as_deref().or(file.old_path.as_deref()) else { return Ok(None) };
        // What a rename brings in from an excluded path or from the tests was never judged.
        let is_brought_in =
            file.old_path.as_deref().filter(|old| *old != name).is_some_and(|old| {
                gate::exclusion_of(&self.workspace.policy, old).is_some()
                    || source::is_test(old) && !source::is_test(name)
            });
        if file.is_binary || !self.counts(name) || !(file.is_edited() || is_brought_in) {
            return Ok(None);
        }
        let new = match &file.path {
            Some(path) => read_tracked_source(self.workspace, path)?,
            None => Some(Vec::new()),
        };
        let Some((old, new)) = new.and_then(|new| Some((file.undo(&new)?, new))) else {
            return Ok(None);
        };
        let old = if is_brought_in { String::new() } else { text_of(&old) };
        let [mut new, mut old] = source::parse_versions(name, &text_of(&new), &old);
        // With the key on, a region that isn't closed is `marker-invalid` instead.
        let with_unclosed =
            !self.workspace.policy.exclude.markers.is_on() || self.coverage.file(name).is_none();
        let marks_of = |outline: &mut Outline| {
            let mut markers = std::mem::take(&mut outline.markers);
            markers.marks.extend(markers.unclosed.into_iter().filter(|_| with_unclosed));
            markers.marks
        };
        let marks = ChangedMarks {
            file: at,
            old: marks_of(&mut old.outline),
            new: marks_of(&mut new.outline),
            old_line_count: old.outline.line_count,
        };

        let measured = file.path.as_deref().and_then(|path| self.coverage.file(path));
        let is_emptied = file.path.is_none() || !new.outline.has_statements();
        let versions = Versions { file: at, old: old.code, new: new.code, measured, is_emptied };
        let source = file.path.clone().map(|path| ChangedSource {
            warning: new.limit.map(|limit| past_limit(&path, limit)),
            path,
            old: old.outline,
            new: new.outline,
        });
        // So that a reformat of thousands of files never has all their tokens in memory.
        let progress = if versions.differs_only_in_layout() {
            Progress::Compared(at, compare(&[versions]).remove(0))
        } else {
            Progress::Pending(Box::new(versions))
        };
        Ok(Some(ReadFile { progress, source, marks }))
    }
}

/// Adds the outlines that the rules need to those of the changed files.
pub fn outlines(
    workspace: &Workspace,
    coverage: &Coverage,
    by_suites: &[SuiteCoverage],
    mut known: Outlines,
    warnings: &mut Vec<Warning>,
) -> Result<Outlines> {
    let views = by_suites.iter().map(|own| (&own.suites[..], &own.coverage));
    let mut needed = Vec::new();
    for (suites, coverage) in views.chain([(&[][..], coverage)]) {
        let tracked = || workspace.checkout.tracked();
        needed.extend(gate::sources_needed(&workspace.policy, suites, coverage, tracked)?);
    }
    needed.sort_unstable();
    needed.dedup();
    needed.retain(|path| !known.contains_key(*path));
    let outline = |path: &&str| {
        // A file in no report counts against its rule unread, but a measured one would pass.
        let read = if coverage.file(path).is_some() { read_tracked_source } else { read_source };
        let source = read(workspace, path)?.map(|bytes| source::parse(path, &text_of(&bytes)));
        Ok(source.map(|source| (source.outline, source.limit)))
    };
    let read: Vec<Result<_>> = needed.par_iter().map(outline).collect();
    let mut absent = Vec::new();
    for (path, outcome) in needed.into_iter().zip(read) {
        if let Some((outline, limit)) = outcome? {
            warnings.extend(limit.map(|limit| past_limit(path, limit)));
            known.insert(path.to_owned(), outline);
        } else if coverage.file(path).is_some_and(|file| !file.data.lines.is_empty()) {
            absent.push(path);
        }
    }
    if let Some(first) = absent.first() {
        let message = format!(
            "`unmeasured_code` can't be checked in {}, which the checkout lacks: {}",
            counted(absent.len(), "measured file"),
            listed(&absent, 2)
        );
        warnings.push(Warning::new(WarningCode::SourceAbsent, message).at(*first));
    }
    Ok(known)
}

fn past_limit(path: &str, limit: Limit) -> Warning {
    let cause = match limit {
        Limit::Size => format!("is larger than {} MiB", LARGEST_SOURCE >> 20),
        Limit::Depth => "is nested too deeply".to_owned(),
        Limit::Work => "takes too much work to parse".to_owned(),
    };
    let message =
        format!("`{path}` {cause}, so it is judged by its lines; exclude it if it is generated");
    Warning::new(WarningCode::SourceNotParsed, message).at(path)
}
