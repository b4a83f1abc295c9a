//! What a save stores of each suite, so that a later run can tell whether it still holds.

use std::collections::BTreeMap;

use super::inputs::Inputs;
use super::manifest::Record;
use super::{Part, ReportRequest};
use crate::coverage::Model;
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::evidence::repository::Repository;
use crate::evidence::stored::LoadedParts;
use crate::evidence::workspace::Workspace;
use crate::gate::{inputs_among, is_documentation};
use crate::policy::{GlobIndex, ReportEntry, Suite};
use crate::wording::listed;

/// One for each part; `None` for that of no suite. The warnings say what will keep one from being carried.
pub fn records(
    repository: &Repository<'_>,
    request: &ReportRequest<'_>,
    (parts, loaded): (&[Part], &LoadedParts),
    commit: &str,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Option<Record>>> {
    let workspace = repository.workspace;
    if workspace.policy.suites.is_empty() {
        return Ok(vec![None; parts.len()]);
    }
    let inputs = Inputs::read(workspace, request)?;
    let root = workspace.root_below_top().unwrap_or_default();
    let uncommitted = inputs.differing_from(&repository.history()?.files_at(commit, &root)?)?;
    let uncommitted = GlobIndex::new(uncommitted.iter().map(String::as_str).collect());
    let recorder =
        Recorder { workspace, inputs: &inputs, index: inputs.index(), uncommitted, commit };
    let mut records = Vec::new();
    for (part, (_, loaded)) in parts.iter().zip(loaded) {
        let suite =
            workspace.policy.suites.iter().find(|own| Some(&own.name) == part.suite.as_ref());
        let mut record =
            suite.map(|suite| recorder.record(suite, &loaded.model, warnings)).transpose()?;
        if let (Some(record), Some(carried)) = (&mut record, &part.carried) {
            (record.commit, record.is_committed) = (carried.commit.clone(), carried.is_committed);
        }
        records.push(record);
    }
    Ok(records)
}

struct Recorder<'a, 'b> {
    workspace: &'a Workspace,
    inputs: &'b Inputs<'a>,
    index: GlobIndex<'b>,
    uncommitted: GlobIndex<'b>,
    commit: &'b str,
}

impl<'a> Recorder<'a, '_> {
    fn record(
        &self,
        suite: &'a Suite,
        model: &Model,
        warnings: &mut Vec<Warning>,
    ) -> Result<Record> {
        let Recorder { inputs, index, uncommitted, .. } = self;
        let outside = inputs.contents(&inputs.outside(suite, index, model.keys()))?.into_iter();
        let outside = BTreeMap::from_iter(outside.map(|(path, id)| (path.to_owned(), id)));
        let stray = inputs_among(suite, uncommitted).into_iter().map(|at| uncommitted.paths()[at]);
        let stray = Vec::from_iter(stray);
        if suite.carry {
            warnings.extend(self.hindrances(suite, &Vec::from_iter(outside.keys()), &stray));
        }
        Ok(Record {
            commit: self.commit.to_owned(),
            is_committed: stray.is_empty()
                && uncommitted.paths().iter().all(|path| is_documentation(path)),
            inputs: suite.inputs.texts(),
            digest: inputs.digest(suite, index)?,
            reports: report_texts(self.workspace, suite),
            outside,
        })
    }

    fn hindrances(&self, suite: &Suite, outside: &[&String], uncommitted: &[&str]) -> Vec<Warning> {
        let (name, mut warnings) = (&suite.name, Vec::new());
        if !outside.is_empty() {
            let paths = listed(outside, 2);
            let message = format!(
                "the suite `{name}` measures {paths}, outside its `inputs`, and is not carried once that changes; add it to them"
            );
            warnings.push(Warning::new(WarningCode::SuiteInputsIncomplete, message));
        }
        if let Some(glob) = self.inputs.idle_input(suite, &self.index) {
            let glob = glob.as_str();
            let message = format!(
                "the suite `{name}` is never carried, since its input `{glob}` matches no file"
            );
            warnings.push(Warning::new(WarningCode::SuiteInputsIncomplete, message));
        }
        if !uncommitted.is_empty() {
            let paths = listed(uncommitted, 2);
            let message = format!(
                "a clean checkout can't carry the suite `{name}`, whose inputs now hold the uncommitted {paths}; put what the tests write in `.gitignore`"
            );
            warnings.push(Warning::new(WarningCode::UncommittedChanges, message));
        }
        warnings
    }
}

/// All that the policy says of where the suite's reports are, and of how their paths are placed.
pub fn report_texts(workspace: &Workspace, suite: &Suite) -> Vec<String> {
    let text = |ReportEntry { path, directions }: &ReportEntry| {
        let root = directions.root.iter().map(|root| format!(" root {root}"));
        let remaps = directions.remaps.iter().map(|remap| format!(" remap {remap}"));
        format!("{path}{}", root.chain(remaps).collect::<String>())
    };
    let mut texts = Vec::from_iter(suite.reports.iter().map(text));
    texts.sort_unstable();
    // Those of the command line come first. A job that only asks what is affected has none.
    let of_policy = workspace.policy.remap.iter().skip(workspace.settings.remaps.len());
    texts.extend(of_policy.map(|remap| format!("remap {remap}")));
    texts
}
