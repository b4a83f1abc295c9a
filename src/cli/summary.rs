//! `covkeeper summary`.

use clap::Args;

use super::console;
use super::options::{ListFormat, Reports, SharedOptions};
use crate::diagnostic::Result;
use crate::render::{json, summary};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    reports: Reports,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let (coverage, warnings) = shared.workspace()?.coverage(&arguments.reports.reports)?;
    console::warnings(&warnings);
    match arguments.format {
        ListFormat::Text => console::print(&summary::text(&coverage, console::width())),
        ListFormat::Json => console::print_exactly(json::summary(&coverage, &warnings).as_bytes()),
    }
}
