//! `covkeeper history`.

use clap::Args;

use super::console;
use super::options::{BaselineId, ListFormat, SharedOptions};
use crate::diagnostic::Result;
use crate::evidence;
use crate::forge;
use crate::render::history;

#[derive(Args)]
pub struct Arguments {
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
    #[command(flatten)]
    id: BaselineId,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let id = &arguments.id.baseline_id;
    let measurements = evidence::history(&shared.workspace()?, forge::detect().as_ref(), id)?;
    if measurements.is_empty() {
        console::say(&format!(
            "No figures are stored for this commit or its ancestors under the id `{id}`; each `covkeeper baseline save` adds some.\n"
        ));
    }
    match arguments.format {
        ListFormat::Text => console::print(&history::text(&measurements, console::width())),
        ListFormat::Json => console::print_exactly(history::json(&measurements).as_bytes()),
    }
}
