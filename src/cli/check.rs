//! `covkeeper check`.

use clap::Args;
use jiff::civil::Date;

use super::format::{Format, Output, Presentation};
use super::output::is_same_file;
use super::workspace::{Reports, SharedOptions, Workspace};
use super::{Exit, console};
use crate::coverage::{Metric, Percent};
use crate::diagnostic::{Error, Result};
use crate::gate::{self, Evidence, Verdict};
use crate::policy::{self, Limits};
use crate::wording::nearest;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    reports: Reports,
    /// Add a floor for all files together, such as lines=80
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = parse_minimum)]
    min: Vec<Limits>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the verdict to a file, such as json=verdict.json
    #[arg(long, value_name = "FORMAT=FILE", value_parser = Output::parse)]
    output: Vec<Output>,
    /// The date on which waivers are judged [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = policy::parse_date)]
    today: Option<Date>,
}

fn parse_minimum(text: &str) -> Result<Limits, String> {
    let (name, percent) =
        text.split_once('=').ok_or("write it as METRIC=PERCENT, such as `lines=80`")?;
    let keys = Metric::ALL.map(Metric::key);
    let metric = Metric::from_key(name).ok_or_else(|| match nearest(name, keys) {
        Some(meant) => format!("`{name}` is not a metric; did you mean `{meant}`?"),
        None => format!("the metrics are {}", keys.join(", ")),
    })?;
    Ok(Limits::minimum(metric, Percent::parse_minimum(percent)?))
}

pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<Exit> {
    refuse_to_overwrite_input(shared, arguments)?;
    let decided = decide(shared, arguments);
    // An earlier run's passing verdict must not outlive a run that could not decide.
    let undecided = decided.as_ref().err().map(Verdict::undecided).unwrap_or_default();
    let presentation =
        Presentation { verdict: decided.as_ref().unwrap_or(&undecided), repository: None };
    let written = arguments.output.iter().try_for_each(|output| presentation.write(output));
    let verdict = decided.as_ref().map_err(Error::clone)?;
    console::warnings(&verdict.warnings);
    presentation.print(arguments.format)?;
    written?;
    Ok(if verdict.passed { Exit::Passed } else { Exit::Violated })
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

fn decide(shared: &SharedOptions, arguments: &Arguments) -> Result<Verdict> {
    let mut workspace = Workspace::open(shared)?;
    workspace.policy.add_minimums(arguments.min.clone());
    if workspace.policy.rules.is_empty() {
        let error = match &workspace.policy_path {
            Some(path) => Error::new(format!(
                "{}: the policy has no rules, so there is nothing to check",
                path.display()
            )),
            None => workspace.no_policy(),
        };
        return Err(error.help(
            "write a policy with `rules`, name one with `--policy FILE`, or pass `--min lines=80`",
        ));
    }
    let sources = workspace.sources(&arguments.reports)?;
    let checkout = &workspace.checkout;
    let (loaded, commit) = std::thread::scope(|scope| {
        let commit = scope.spawn(|| checkout.commit());
        scope.spawn(|| checkout.tracked());
        (workspace.load(&sources), commit.join().ok().flatten())
    });
    let (coverage, warnings) = workspace.view(loaded?);
    let evidence = Evidence {
        coverage: &coverage,
        tracked: checkout.tracked(),
        today: arguments.today.unwrap_or_else(today),
    };
    let mut verdict = gate::judge(&workspace.policy, &evidence);
    verdict.warnings.splice(..0, warnings);
    verdict.commit = commit;
    Ok(verdict)
}
