//! `covkeeper check`.

use clap::Args;

use super::decide::{Grounds, Question, decide};
use super::format::{Format, Output, Presentation};
use super::output::is_same_file;
use super::publish::{self, CommentOptions};
use super::workspace::SharedOptions;
use super::{Exit, console};
use crate::diagnostic::{Error, Result};
use crate::forge::GitHub;
use crate::gate::Verdict;
use crate::policy;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the verdict to a file, such as json=verdict.json
    #[arg(long, value_name = "FORMAT=FILE", value_parser = Output::parse)]
    output: Vec<Output>,
    #[command(flatten)]
    comment: CommentOptions,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Exit {
    let github = GitHub::detect();
    let is_text_only =
        github.is_none() && arguments.format == Format::Text && arguments.output.is_empty();
    let (outputs, decided) = match refuse_to_overwrite_input(shared, arguments) {
        Ok(()) => (
            &arguments.output[..],
            decide(shared, &arguments.question, github.as_ref(), !is_text_only),
        ),
        Err(error) => (&[][..], Err(error)),
    };
    // An earlier run's passing verdict must not outlive a run that could not decide.
    let (verdict, grounds) = match decided {
        Ok((verdict, grounds)) => (verdict, Some(grounds)),
        Err(error) => {
            console::error(&error);
            (Verdict::undecided(&error), None)
        }
    };
    // The process is about to end; freeing the model piece by piece would only delay that.
    let grounds = std::mem::ManuallyDrop::new(grounds);
    present(verdict, grounds.as_ref(), outputs, arguments, github.as_ref())
}

/// After a mistake on the command line, with the arguments that could still be understood.
pub fn report_usage_error(shared: &SharedOptions, arguments: &Arguments, error: &Error) {
    let is_safe = refuse_to_overwrite_input(shared, arguments).is_ok();
    let outputs = if is_safe { &arguments.output[..] } else { &[] };
    present(Verdict::undecided(error), None, outputs, arguments, GitHub::detect().as_ref());
}

fn present(
    mut verdict: Verdict,
    grounds: Option<&Grounds>,
    outputs: &[Output],
    arguments: &Arguments,
    github: Option<&GitHub>,
) -> Exit {
    if let Some(github) = github {
        verdict.commit = verdict.commit.or(github.commit.clone());
        verdict.head = github.head().map(str::to_owned);
    }
    let repository = github.and_then(GitHub::repository_url);
    let presentation =
        Presentation { verdict: &verdict, repository, is_for_comment: github.is_some(), grounds };
    let mut written = outputs.iter().try_for_each(|output| presentation.write(output));
    if verdict.error.is_none() {
        console::warnings(&verdict.warnings);
        written = presentation.print(arguments.format).and(written);
    }
    if let Err(error) = written {
        console::error(&error);
        return present(Verdict::undecided(&error), None, &[], arguments, github);
    }
    if let Some(github) = github {
        let saved =
            outputs.iter().find(|output| output.format == Format::Json && output.path.is_file());
        publish::to_runner(
            github,
            &presentation,
            &arguments.comment,
            saved.map(|output| output.path.clone()),
        );
    }
    if let Some(may_create) = arguments.comment.comment.and_then(|when| when.may_create(&verdict)) {
        publish::comment(github, &verdict, &arguments.comment, may_create);
    }
    match (&verdict.error, verdict.passed) {
        (Some(_), _) => Exit::Undecided,
        (None, true) => Exit::Passed,
        (None, false) => Exit::Violated,
    }
}

/// `--output` replaces files even when the run fails, so a slip must be caught before it starts.
fn refuse_to_overwrite_input(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    for Output { path, .. } in arguments.output.iter().filter(|output| output.path.is_file()) {
        let is_policy = shared.policy.as_ref().is_some_and(|policy| is_same_file(policy, path))
            || policy::DEFAULT_PATHS.iter().any(|name| path.ends_with(name));
        if is_policy || crate::report::holds_report(path) {
            let what = if is_policy { "the policy" } else { "a coverage report" };
            return Err(Error::new(format!(
                "`--output` would overwrite `{}`, which is {what}",
                path.display()
            ))
            .help("choose another file"));
        }
    }
    Ok(())
}
