//! Today's reports, read and counted: all together, and for each set of suites that a rule names.

use rayon::prelude::*;

use super::exclusions;
use super::repository::{Baselines, Repository};
use super::stored::{self, LoadedParts};
use super::suites::{self, Part, ReportRequest};
use super::texts::Texts;
use super::workspace::Workspace;
use crate::coverage::Coverage;
use crate::diagnostic::{Result, Warning};
use crate::forge::CiRun;
use crate::gate::{self, MeasuredPart, SuiteCoverage, SuiteResult};
use crate::report::{Loaded, PlacedPath, Purpose};

#[derive(Default)]
pub struct Measured {
    /// With the policy's exclusions applied, as those of `by_suites` are.
    pub coverage: Coverage,
    pub by_suites: Vec<SuiteCoverage>,
    /// Empty if the policy has no suites.
    pub parts: Vec<MeasuredPart>,
    pub warnings: Vec<Warning>,
}

/// Whether naming reports leaves the other suites out, or has them carried.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    JustNamed,
    WholeRun,
}

/// What a command that gives no verdict reads.
pub struct Reading<'a> {
    workspace: &'a Workspace,
    parts: Vec<Part>,
}

impl<'a> Reading<'a> {
    pub fn of(
        workspace: &'a Workspace,
        ci: Option<&CiRun>,
        request: &ReportRequest<'_>,
        extent: Extent,
    ) -> Result<Self> {
        let parts = if extent == Extent::JustNamed && !request.named.is_empty() {
            suites::of_named(workspace, request.named)?
        } else {
            let repository = Repository::new(workspace, ci);
            suites::whole_run(&Baselines::new(&repository, request.baseline_id), request)?
        };
        Ok(Reading { workspace, parts })
    }

    /// Before any exclusion.
    pub fn merged(&self, purpose: Purpose<'_>) -> Result<Loaded> {
        let sources =
            Vec::from_iter(self.parts.iter().flat_map(|part| part.sources.iter().cloned()));
        self.workspace.load(&sources, purpose)
    }

    pub fn suites(&self) -> Result<Vec<SuiteResult>> {
        if self.workspace.policy.suites.is_empty() {
            return Ok(Vec::new());
        }
        Ok(suites::results(&self.parts, self.workspace.checkout.commit()?.as_deref()))
    }

    /// An invalid marker is only a warning here.
    pub fn measure(&self) -> Result<Measured> {
        let loaded = load(self.workspace, &self.parts, Purpose::Judging)?;
        let mut measured = count(self.workspace, loaded, |_| ())?;
        measured.warnings.extend(exclusions::invalid_markers(&measured.coverage));
        Ok(measured)
    }

    pub fn measure_with_placements(&self) -> Result<(Measured, Vec<PlacedPath>)> {
        let (loaded, placements) =
            with_placements(|purpose| load(self.workspace, &self.parts, purpose))?;
        Ok((count(self.workspace, loaded, |_| ())?, placements))
    }
}

/// Also gives how `load` placed each path, sorted.
pub fn with_placements<T>(
    load: impl FnOnce(Purpose<'_>) -> Result<T>,
) -> Result<(T, Vec<PlacedPath>)> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let loaded = load(Purpose::Explaining(&|placement| drop(sender.send(placement))))?;
    let mut placements: Vec<PlacedPath> = receiver.try_iter().collect();
    placements.sort();
    Ok((loaded, placements))
}

pub fn load(workspace: &Workspace, parts: &[Part], purpose: Purpose<'_>) -> Result<LoadedParts> {
    let groups = Vec::from_iter(parts.iter().map(|part| &part.sources[..]));
    let mut loaded = workspace.load_apart(&workspace.checkout, &groups, purpose)?;
    for (part, loaded) in parts.iter().zip(&mut loaded) {
        loaded.warnings.extend(part.warning.clone());
    }
    Ok(parts.iter().map(|part| part.suite.clone()).zip(loaded).collect())
}

/// `inspect` sees all the reports merged, before any exclusion.
pub fn count(
    workspace: &Workspace,
    loaded: LoadedParts,
    inspect: impl FnOnce(&mut Loaded),
) -> Result<Measured> {
    let mut parts = Vec::new();
    if !workspace.policy.suites.is_empty() {
        for (suite, Loaded { model, .. }) in &loaded {
            parts.push(MeasuredPart {
                suite: suite.clone(),
                paths: model.keys().cloned().collect(),
            });
        }
    }
    let texts = Texts::today(workspace);
    // Today no report stands in for a suite's.
    let (named, loose): (LoadedParts, LoadedParts) =
        loaded.into_iter().partition(|(suite, _)| suite.is_some());
    let by_suites = by_suites(workspace, &named, &parts, &texts)?;
    let mut all = stored::merged(loose.into_iter().chain(named).collect());
    workspace.confirm_latin1(&all)?;
    inspect(&mut all);
    let (coverage, warnings) = workspace.view_of(all, &texts)?;
    Ok(Measured { coverage, by_suites, parts, warnings })
}

/// One for each of `gate::suite_sets`.
pub fn by_suites(
    workspace: &Workspace,
    loaded: &LoadedParts,
    today: &[MeasuredPart],
    texts: &Texts<'_>,
) -> Result<Vec<SuiteCoverage>> {
    let view = |suites: Vec<String>| {
        let model = stored::of_suites(loaded, &suites, today, &|_| true);
        let (coverage, _) = workspace.view_of(Loaded { model, ..Loaded::default() }, texts)?;
        Ok(SuiteCoverage { suites, coverage })
    };
    gate::suite_sets(&workspace.policy).into_par_iter().map(view).collect()
}
