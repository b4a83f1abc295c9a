//! `covkeeper explain`.

use std::path::{Path, PathBuf};

use clap::Args;
use jiff::civil::Date;

use super::options::{Input, SharedOptions};
use super::{console, progress};
use crate::change::Change;
use crate::coverage::{Coverage, Figures, Query, select};
use crate::diagnostic::{Error, Result};
use crate::evidence::{self, ChangeSource, Extent, Workspace};
use crate::gate::{self, Evidence, FileExclusion, Verdict};
use crate::policy;
use crate::render::explain::Page;
use crate::render::function_name;
use crate::render::placement;
use crate::report::PlacedPath;
use crate::spelling::normalise;
use crate::symbol::Pattern;
use crate::wording::{counted, listed, nearest};

const MOST_FUNCTIONS: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A file, a directory, or a function pattern
    #[arg(value_name = "PATH-OR-FUNCTION")]
    subject: String,
    #[command(flatten)]
    input: Input,
    /// Say of each line of a file that changed since the merge base with REV whether it is new, and why
    #[arg(long, value_name = "REV", conflicts_with = "diff")]
    base: Option<String>,
    /// The same, for the change in this unified diff
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// The date on which waivers are judged [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = policy::parse_date)]
    today: Option<Date>,
}

struct Explainer<'a> {
    workspace: &'a Workspace,
    evidence: &'a Evidence<'a>,
    coverage: &'a Coverage,
    verdict: &'a Verdict,
    placements: &'a [PlacedPath],
    change: Option<&'a Change>,
    page: Page,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?.for_judging()?;
    let (reading, _) = arguments.input.read(&workspace, Extent::JustNamed)?;
    let (mut measured, placements) = reading.measure_with_placements()?;
    let mut warnings = std::mem::take(&mut measured.warnings);
    let under = workspace.checkout.relative(arguments.subject.as_ref()).unwrap_or_default();
    evidence::name_functions_under(&under, &workspace, &mut measured.coverage)?;
    let source = match (&arguments.diff, arguments.base.as_deref()) {
        (Some(path), _) => ChangeSource::Diff(path),
        (None, Some("none") | None) => ChangeSource::None,
        (None, Some(revision)) => ChangeSource::Base(revision),
    };
    let change = evidence::named_change(&workspace, &measured.coverage, source, &mut warnings)?;
    let evidence = evidence::of_reports(&workspace, measured, arguments.today);
    let verdict =
        progress::during("Checking the rules", || gate::judge(&workspace.policy, &evidence))?;
    let mut explainer = Explainer {
        workspace: &workspace,
        evidence: &evidence,
        coverage: &evidence.coverage,
        verdict: &verdict,
        placements: &placements,
        change: change.as_ref(),
        page: Page::new(console::width()),
    };
    let subject = &arguments.subject;
    progress::during("Searching", || {
        match explainer.path(subject) || explainer.functions(subject)? {
            true => Ok(()),
            false => Err(explainer.unknown(subject)),
        }
    })?;
    console::warnings(&warnings);
    console::print(&explainer.page.text)
}

impl Explainer<'_> {
    /// The subject may be relative to the root or to here, or be as a report wrote it.
    fn path(&mut self, subject: &str) -> bool {
        let checkout = &self.workspace.checkout;
        let from_here = checkout.relative(Path::new(subject)).filter(|path| !path.is_empty());
        let as_written = self.placements.iter().find(|placement| placement.written == subject);
        let spellings = [
            from_here,
            Some(normalise(subject)),
            as_written.and_then(|placed| placed.placement.path.clone()),
        ];
        if spellings
            .iter()
            .flatten()
            .any(|path| self.file(path) || self.directory(path.trim_end_matches('/')))
        {
            return true;
        }
        let Some(PlacedPath { report, placement, .. }) = as_written else { return false };
        self.page.title(subject);
        self.page.field(
            "Left out",
            [format!(
                "`{report}` has it, but {}; a remap can bring it in",
                placement::why(placement)
            )],
        );
        true
    }

    fn file(&mut self, path: &str) -> bool {
        let policy = &self.workspace.policy;
        let placements =
            self.placements.iter().filter(|placed| placed.placement.path.as_deref() == Some(path));
        let origins: Vec<String> = placements
            .map(|own| {
                format!(
                    "as `{}` in `{}`; {}: {}",
                    own.written,
                    own.report,
                    placement::what_changed(&own.written, path),
                    placement::why(&own.placement)
                )
            })
            .collect();
        if origins.is_empty() && !self.workspace.checkout.has_file(path) {
            return false;
        }
        self.page.title(path);
        self.page.field(
            "Reported",
            if origins.is_empty() { vec!["in no report".to_owned()] } else { origins },
        );
        let as_module = self.coverage.is_test_module(path).then_some(FileExclusion::Test);
        if let Some(exclusion) = gate::exclusion_of(policy, path).or(as_module) {
            let cause = match exclusion {
                FileExclusion::Glob(glob) => format!("by `{}`", glob.as_str()),
                FileExclusion::Test => "by `exclude.tests`, as a test file".to_owned(),
            };
            self.page.field("Excluded", [format!("{cause}, so no rule or total counts it")]);
            return true;
        }
        if let Some(file) = self.coverage.files.iter().find(|file| file.path == path) {
            self.page.file(file);
        }
        if let Some(change) = self.change {
            self.page.change(change.of_path(path), self.coverage.file(path));
        }
        self.page.bearing(&gate::bearing(policy, self.evidence, self.verdict, path, None));
        true
    }

    fn directory(&mut self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let files: Vec<_> =
            self.coverage.files.iter().filter(|file| file.path.starts_with(&prefix)).collect();
        if files.is_empty() {
            return false;
        }
        self.page.title(&format!("{prefix} ({})", counted(files.len(), "measured file")));
        self.page.figures(&files.iter().map(|file| &file.figures).sum::<Figures>());
        let of_file = |file: &&crate::coverage::MeasuredFile| {
            gate::bearing(&self.workspace.policy, self.evidence, self.verdict, &file.path, None)
        };
        self.page.bearing(&files.iter().map(of_file).collect());
        true
    }

    fn functions(&mut self, subject: &str) -> Result<bool> {
        let mut pattern = Pattern::parse(subject).map_err(|cause| {
            Error::new(format!("`{subject}` is no path, and no valid function pattern: {cause}"))
        })?;
        self.workspace.inform([&mut pattern])?;
        let files: Vec<usize> = (0..self.coverage.files.len()).collect();
        let selected =
            select(&self.coverage.files, &[Query { pattern: &pattern, files: &files }]).concat();
        for one in selected.iter().take(MOST_FUNCTIONS) {
            let file = &self.coverage.files[one.file];
            self.page.title(&function_name::listed(&file.functions[one.function].name(&file.data)));
            self.page.function(file, one.function);
            self.page.bearing(&gate::bearing(
                &self.workspace.policy,
                self.evidence,
                self.verdict,
                &file.path,
                Some((one.file, one.function)),
            ));
        }
        if selected.len() > MOST_FUNCTIONS {
            self.page.title(&format!(
                "… and {}",
                counted(selected.len() - MOST_FUNCTIONS, "more function")
            ));
        }
        for file in &self.coverage.files {
            let is_selected =
                |function: &&crate::coverage::Function| function.is_named_by(&pattern, &file.data);
            for function in file.excluded.iter().filter(is_selected) {
                self.page.title(&function_name::listed(&function.name(&file.data)));
                let key = file.exclusion_of(function).key();
                self.page.field("Excluded", [format!("from `{}` by `exclude.{key}`", file.name())]);
            }
        }
        Ok(!self.page.text.is_empty())
    }

    fn unknown(&self, subject: &str) -> Error {
        let paths = self.coverage.paths();
        let by_ending = paths.iter().filter(|path| path.ends_with(&format!("/{subject}"))).copied();
        let mut similar: Vec<String> =
            by_ending.chain(nearest(subject, paths.iter().copied())).map(str::to_owned).collect();
        similar.dedup();
        let similar =
            (!similar.is_empty()).then(|| format!("the nearest paths: {}", listed(&similar, 10)));
        let similar = similar.or_else(|| {
            gate::similar_functions(&Pattern::parse(subject).ok()?, self.coverage.files.iter())
        });
        let error = Error::new(format!("`{subject}` selects no file or function of the reports"));
        error.help(
            similar.unwrap_or(
                "`covkeeper summary` lists the files, and `covkeeper functions` the functions"
                    .to_owned(),
            ),
        )
    }
}
