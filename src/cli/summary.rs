//! `covkeeper summary`.

use clap::Args;

use super::console;
use super::options::{Input, ListFormat, SharedOptions};
use crate::diagnostic::Result;
use crate::evidence::{Extent, Measured};
use crate::render::{json, summary};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?.for_counting()?;
    let (reading, suites) = arguments.input.read(&workspace, Extent::JustNamed)?;
    let Measured { coverage, warnings, .. } = reading.measure()?;
    console::warnings(&warnings);
    match arguments.format {
        ListFormat::Text => console::print(&summary::text(&coverage, console::width())),
        ListFormat::Json => {
            console::print_exactly(json::summary(&coverage, &suites, &warnings).as_bytes())
        }
    }
}
