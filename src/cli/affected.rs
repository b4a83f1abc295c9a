//! `covkeeper affected`.

use clap::Args;

use super::console;
use super::options::{BaselineId, ListFormat, SharedOptions};
use crate::diagnostic::{Error, Result};
use crate::evidence;
use crate::forge;
use crate::render::terminal::printable;

#[derive(Args)]
pub struct Arguments {
    /// A name a line, or a JSON array
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
    #[command(flatten)]
    id: BaselineId,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?;
    // An empty list would have CI run no test at all.
    if workspace.policy.suites.is_empty() {
        let error = match workspace.policy_path() {
            Some(path) => Error::new(format!("{}: the policy has no suites", path.display())),
            None => workspace.no_policy(),
        };
        return Err(error.help("define them under `suites`, each with its `reports` and `inputs`"));
    }
    let affected =
        evidence::affected(&workspace, forge::detect().as_ref(), &arguments.id.baseline_id);
    console::warnings(affected.warning.as_slice());
    for (suite, cause) in affected.suites.iter().filter(|_| affected.warning.is_none()) {
        console::say(&format!("`{}` must run: {}\n", suite.name, printable(cause)));
    }
    let names = Vec::from_iter(affected.suites.iter().map(|(suite, _)| &suite.name));
    let text = match arguments.format {
        ListFormat::Text => names.iter().map(|name| format!("{name}\n")).collect(),
        // On one line, as a step's output must be.
        ListFormat::Json => format!("{}\n", serde_json::json!(names)),
    };
    console::print_exactly(text.as_bytes())
}
