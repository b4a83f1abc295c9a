//! The command line: one file for each command, which parses its arguments and wires the rest.

mod check;
mod console;
mod format;
mod functions;
mod output;
mod summary;
mod validate;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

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
    Check(check::Arguments),
    /// Show the figures of each directory and file
    Summary(summary::Arguments),
    /// List the functions in the reports, by the names that a policy takes
    Functions(functions::Arguments),
    /// Check the policy file for mistakes
    Validate,
    /// Print the JSON Schema of the policy, for editors
    Schema,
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
    let cli = Cli::parse();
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
        Command::Check(arguments) => return check::run(&shared, &arguments),
        Command::Summary(arguments) => summary::run(&shared, &arguments)?,
        Command::Functions(arguments) => functions::run(&shared, &arguments)?,
        Command::Validate => validate::run(&shared)?,
        Command::Schema => console::print_exactly(json::document(&policy::schema()).as_bytes())?,
    }
    Ok(Exit::Passed)
}
