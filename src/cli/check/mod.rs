//! `covkeeper check`.

mod arguments;
mod audience;
mod format;
mod reproduce;
mod usage_error;

use std::mem::ManuallyDrop;

use clap::Args;

use self::arguments::GateArgs;
use self::audience::Audience;
use self::format::{Format, Output, Presentation, Subject};
use super::exit::Exit;
use super::options::SharedOptions;
use super::publish::{CommentOptions, Switch};
use super::{console, progress};
use crate::diagnostic::{Error, Result};
use crate::evidence::{self, Settings, Workspace};
use crate::forge;
use crate::render::published::Verdict;

pub use usage_error::after_usage_error;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    gate: GateArgs,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the verdict to a file, such as json=verdict.json
    #[arg(long, value_name = "FORMAT=FILE", value_parser = Output::parse)]
    output: Vec<Output>,
    #[command(flatten)]
    comment: CommentOptions,
    /// Under GitHub Actions, pin findings to their lines
    #[arg(long, value_enum, value_name = "SWITCH", default_value = "on", ignore_case = true)]
    annotations: Switch,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Exit {
    with_audience(shared, arguments, |audience| check(shared, arguments, audience))
}

/// For a check that could not start, or did not get to its end.
pub fn give_up(shared: &SharedOptions, arguments: &Arguments, error: Error) {
    with_audience(shared, arguments, |_| Err(error));
}

fn with_audience(
    shared: &SharedOptions,
    arguments: &Arguments,
    decide: impl FnOnce(&mut Audience<'_>) -> Result<Exit>,
) -> Exit {
    let ci = forge::detect();
    let mut audience = Audience {
        outputs: arguments.output.clone(),
        comment: &arguments.comment,
        annotations: arguments.annotations,
        ci: ci.as_ref(),
    };
    let checked =
        audience.spare_inputs(shared.policy.as_deref()).and_then(|()| decide(&mut audience));
    checked.unwrap_or_else(|error| {
        console::error(&error);
        audience.tell_undecided(&error, shared.root.as_deref(), shared.policy.as_deref());
        Exit::Undecided
    })
}

fn check(
    shared: &SharedOptions,
    arguments: &Arguments,
    audience: &mut Audience<'_>,
) -> Result<Exit> {
    let ci = audience.ci;
    let is_text_only = ci.is_none_or(|run| run.workflow.is_none() && run.site().is_none())
        && arguments.format == Format::Text
        && arguments.output.is_empty();
    // The process is about to end; freeing these piece by piece would only delay that.
    let workspace = ManuallyDrop::new(open(shared, &arguments.gate)?);
    let outputs = arguments.output.iter().map(|output| &output.path);
    let own_files = Vec::from_iter(outputs.chain(&arguments.gate.diff).cloned());
    let mut evidence = ManuallyDrop::new(evidence::gather(
        &workspace,
        &arguments.gate.request(!is_text_only, &own_files),
        ci,
    )?);
    let formats = arguments.output.iter().map(|output| output.format);
    let has_page = formats.chain([arguments.format]).any(|format| format == Format::Html);
    let verdict = progress::during("Checking the rules", || {
        evidence::judge_with_names(&workspace, &mut evidence, has_page)
    })?;

    let command =
        reproduce::command(&workspace.checkout, shared, &arguments.gate, verdict.base.as_deref());
    let verdict = Verdict::new(verdict, command);
    let mut history = Ok(Vec::new());
    if has_page {
        history = progress::during("Reading the trend", || {
            evidence::trend(&workspace, &evidence, ci, &arguments.gate.id.baseline_id)
        });
    }
    let subject = Subject { workspace: &workspace, evidence: &evidence, history: &history };
    let presentation = Presentation { verdict: &verdict, ci, subject: Some(subject) };
    audience.write_outputs(&presentation)?;
    console::warnings(&verdict.warnings);
    presentation.print(arguments.format)?;
    audience.publish(&presentation);
    Ok(if verdict.passed { Exit::Passed } else { Exit::Violated })
}

fn open(shared: &SharedOptions, arguments: &GateArgs) -> Result<Workspace> {
    let checkout = shared.checkout()?;
    checkout.start_listing();
    let settings = Settings { minimums: arguments.min.clone(), ..shared.settings() };
    let workspace = Workspace::open(checkout, settings, progress::watch)?;
    if workspace.policy.rules.is_empty() {
        let error = match workspace.policy_path() {
            Some(path) => Error::new(format!(
                "{}: the policy has no rules, so there is nothing to check",
                path.display()
            )),
            None => workspace.no_policy(),
        };
        return Err(error.help("write a policy with `covkeeper init`, name one with `--policy FILE`, or pass `--min lines=80`"));
    }
    workspace.for_judging()
}
