//! The command line: one file for each command, which parses its arguments and wires the rest.

mod affected;
mod baseline;
mod check;
mod comment;
mod console;
mod exit;
mod explain;
mod functions;
mod history;
mod import;
mod init;
mod manual;
#[cfg(target_os = "linux")]
mod memory_cap;
mod merge;
mod options;
mod output;
mod progress;
mod publish;
mod ratchet;
mod summary;
#[cfg(target_os = "linux")]
mod supervisor;
mod validate;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use self::exit::Exit;
use self::options::SharedOptions;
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
    /// Write a policy from Codecov's configuration
    Import(import::Arguments),
    /// Tighten the policy's limits to today's coverage
    Ratchet(ratchet::Arguments),
    /// Merge reports into one tracefile or snapshot
    Merge(merge::Arguments),
    /// Keep baselines in git, for `max_drop` and `max_lost`
    #[command(subcommand)]
    Baseline(baseline::Command),
    /// Print the suites that must run, since they can't be carried from an ancestor
    Affected(affected::Arguments),
    /// Show the totals and directories of the saved commits over time
    History(history::Arguments),
    /// Post a saved JSON verdict on its pull request, from a `workflow_run` workflow
    Comment(comment::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

pub fn run() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|mistake| {
        if !mistake.use_stderr() {
            mistake.exit()
        }
        console::say(&mistake.render().ansi().to_string());
        let text = mistake.to_string();
        let error =
            Error::new(text.lines().next().unwrap_or_default().trim_start_matches("error: "));
        tell_if_check(&error, mistake.kind() == ErrorKind::InvalidSubcommand);
        std::process::exit(Exit::Undecided as i32)
    });
    #[cfg(target_os = "linux")]
    if let Some(outcome) = supervisor::run_apart() {
        return outcome.unwrap_or_else(|error| give_up(&cli, error));
    }
    let pool = match rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build() {
        Ok(pool) => pool,
        Err(cause) => return give_up(&cli, no_threads(&cause)),
    };
    let exit = pool.install(|| dispatch(cli)).unwrap_or_else(|error| {
        console::error(&error);
        Exit::Undecided
    });
    ExitCode::from(exit as u8)
}

/// For a command that could not start, or did not get to its end.
fn give_up(cli: &Cli, error: Error) -> ExitCode {
    match &cli.command {
        Command::Check(arguments) => check::give_up(&cli.shared, arguments, error),
        _ => console::error(&error),
    }
    ExitCode::from(Exit::Undecided as u8)
}

fn no_threads(cause: &rayon::ThreadPoolBuildError) -> Error {
    #[cfg(target_os = "linux")]
    if let Some(cap) = memory_cap::MemoryCap::find() {
        return Error::new(format!("cannot start threads under {cap}: {cause}"))
            .help("raise the limit, or lower `RAYON_NUM_THREADS`");
    }
    Error::new(format!("cannot start threads: {cause}"))
}

fn dispatch(Cli { command, shared }: Cli) -> Result<Exit> {
    match command {
        Command::Check(arguments) => return Ok(check::run(&shared, &arguments)),
        Command::Summary(arguments) => summary::run(&shared, &arguments)?,
        Command::Functions(arguments) => functions::run(&shared, &arguments)?,
        Command::Comment(arguments) => comment::run(&shared, &arguments)?,
        Command::Explain(arguments) => explain::run(&shared, &arguments)?,
        Command::Baseline(command) => baseline::run(&shared, &command)?,
        Command::Affected(arguments) => affected::run(&shared, &arguments)?,
        Command::History(arguments) => history::run(&shared, &arguments)?,
        Command::Merge(arguments) => merge::run(&shared, &arguments)?,
        Command::Init(arguments) => init::run(&shared, &arguments)?,
        Command::Import(arguments) => import::run(&shared, &arguments)?,
        Command::Ratchet(arguments) => ratchet::run(&shared, &arguments)?,
        Command::Completions { shell } => manual::completions(shell, Cli::command())?,
        Command::Man => manual::page(Cli::command())?,
        Command::Validate => validate::run(&shared)?,
        Command::Schema => console::print_exactly(json::document(&policy::schema()).as_bytes())?,
    }
    Ok(Exit::Passed)
}

/// For a command line that doesn't parse. A misspelt command with `--output` can only be `check`.
fn tell_if_check(error: &Error, is_misspelt: bool) {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let is_command = |word: &String| Cli::command().find_subcommand(word).is_some();
    // In `--root history check`, the first is a directory.
    let follows_flag = |at: usize| at > 0 && takes_value(&words[at - 1]);
    let command =
        words.iter().enumerate().find(|(at, word)| is_command(word) && !follows_flag(*at));
    let has_output = words.iter().any(|word| word.starts_with("--output"));
    if command.is_some_and(|(_, name)| name == "check") || is_misspelt && has_output {
        check::after_usage_error(&words, error);
    }
}

/// Of the flags that may come before the command.
fn takes_value(word: &str) -> bool {
    let Some(name) = word.strip_prefix("--") else { return false };
    let command = Cli::command();
    let mut flags = command.get_arguments();
    flags.any(|flag| flag.get_long() == Some(name) && flag.get_action().takes_values())
}
