//! The command line: one file for each command, which parses its arguments and wires the rest.

mod baseline;
mod change;
mod check;
mod comment;
mod console;
mod decide;
mod doubts;
mod explain;
mod format;
mod functions;
mod init;
mod manual;
mod merge;
mod output;
mod progress;
mod publish;
mod ratchet;
mod reproduce;
mod summary;
mod validate;
mod workspace;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use self::workspace::SharedOptions;
use crate::diagnostic::{Error, Result};
use crate::policy;
use crate::render::json;

/// Demangling recurses once for each level of a symbol's nesting.
const STACK_SIZE: usize = 32 << 20;

/// Gates CI on code coverage
///
/// Exit codes: 0 passed, 1 the policy is violated, 2 could not decide.
#[derive(Parser)]
#[command(name = "covkeeper", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: SharedOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Judge coverage reports against the policy
    Check(Box<check::Arguments>),
    /// Show the figures of each directory and file
    Summary(summary::Arguments),
    /// List the functions in the reports, by the names that a policy takes
    Functions(functions::Arguments),
    /// Show how a path or a function was read, and which rules and waivers apply to it
    Explain(explain::Arguments),
    /// Check the policy file for mistakes
    Validate,
    /// Print the JSON Schema of the policy, for editors
    Schema,
    /// Write a first policy that today's coverage passes
    Init(init::Arguments),
    /// Tighten the policy's limits to today's coverage
    Ratchet(ratchet::Arguments),
    /// Merge reports into one tracefile or snapshot
    Merge(merge::Arguments),
    /// Keep baselines in git, for `max_drop` and `max_lost`
    #[command(subcommand)]
    Baseline(baseline::Command),
    /// Post a saved JSON verdict on its pull request, from a `workflow_run` workflow
    Comment(comment::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Passed = 0,
    Violated = 1,
    Undecided = 2,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ListFormat {
    #[default]
    Text,
    Json,
}

pub fn run() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|mistake| {
        if mistake.use_stderr() {
            console::say(&mistake.render().ansi().to_string());
            report_usage_error(&mistake);
            std::process::exit(Exit::Undecided as i32);
        }
        mistake.exit()
    });
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let pool = pool.map_err(|cause| Error::new(format!("cannot start threads: {cause}")));
    let exit = pool.and_then(|pool| pool.install(|| dispatch(cli))).unwrap_or_else(|error| {
        console::error(&error);
        Exit::Undecided
    });
    ExitCode::from(exit as u8)
}

fn dispatch(Cli { command, shared }: Cli) -> Result<Exit> {
    match command {
        Command::Check(arguments) => return Ok(check::run(&shared, &arguments)),
        Command::Summary(arguments) => summary::run(&shared, &arguments)?,
        Command::Functions(arguments) => functions::run(&shared, &arguments)?,
        Command::Comment(arguments) => comment::run(&arguments)?,
        Command::Explain(arguments) => explain::run(&shared, &arguments)?,
        Command::Baseline(command) => baseline::run(&shared, &command)?,
        Command::Merge(arguments) => merge::run(&shared, &arguments)?,
        Command::Init(arguments) => init::run(&shared, &arguments)?,
        Command::Ratchet(arguments) => ratchet::run(&shared, &arguments)?,
        Command::Completions { shell } => manual::completions(shell, Cli::command())?,
        Command::Man => manual::page(Cli::command())?,
        Command::Validate => validate::run(&shared)?,
        Command::Schema => console::print_exactly(json::document(&policy::schema()).as_bytes())?,
    }
    Ok(Exit::Passed)
}

/// A mistyped workflow input must not leave the last run's green comment standing.
fn report_usage_error(mistake: &clap::Error) {
    let words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
    if !words.iter().any(|word| word == "check") || crate::forge::GitHub::detect().is_none() {
        return;
    }
    let takes_value =
        |word: &str| word == "--comment-id" || word == "--output" || word == "--policy";
    let is_kept = |at: &usize| {
        let name = words[*at].split('=').next().unwrap_or_default();
        name == "--comment" || takes_value(name) || takes_value(&words[at - 1])
    };
    let kept = (1..words.len()).filter(is_kept).map(|at| words[at].as_str());
    let understood = Cli::try_parse_from(["covkeeper", "check"].into_iter().chain(kept));
    if let Ok(Cli { command: Command::Check(arguments), shared }) =
        understood.or_else(|_| Cli::try_parse_from(["covkeeper", "check"]))
    {
        let text = mistake.to_string();
        let reason = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        check::report_usage_error(&shared, &arguments, &Error::new(reason));
    }
}
