//! `covkeeper ratchet`.

use clap::Args;

use super::options::{Input, SharedOptions};
use super::{console, output, progress};
use crate::adopt;
use crate::diagnostic::{Error, Result};
use crate::evidence::{self, Extent};
use crate::render::terminal::printable;
use crate::wording::counted;

const MISSED: &str =
    "Limits that are missed today stay as they are; `covkeeper check` lists them.\n";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?.for_judging()?;
    let Some(file) = &workspace.policy_file else {
        return Err(workspace.no_policy().help("write one with `covkeeper init`"));
    };
    let name = file.path.display().to_string();
    let whole = std::str::from_utf8(&file.bytes).map_err(|_| {
        Error::new(format!("{name}: only a policy in UTF-8 can be edited")).help("save it as UTF-8")
    })?;
    let (mark, text) = whole.split_at(whole.len() - whole.trim_start_matches('\u{feff}').len());

    let measured = arguments.input.read(&workspace, Extent::WholeRun)?.0.measure()?;
    console::warnings(&measured.warnings);
    let evidence = evidence::of_reports(&workspace, measured, None);
    let ratcheted = progress::during("Checking the rules", || {
        adopt::ratchet(&name, text, &workspace.policy, &evidence)
    })?;
    if ratcheted.edits.is_empty() && ratcheted.misses_a_limit {
        return console::print(&format!("Nothing to tighten. {MISSED}"));
    } else if ratcheted.edits.is_empty() {
        return console::print(
            "Nothing to tighten: every limit is already at or near today's level.\n",
        );
    }
    if !arguments.dry_run {
        output::write_text(&file.path, &format!("{mark}{}", ratcheted.text))?;
    }
    let mut report = String::new();
    for edit in &ratcheted.edits {
        report +=
            &format!("{}: {} {} -> {}\n", printable(&edit.rule), edit.limit, edit.from, edit.to);
    }
    let verb = if arguments.dry_run { "Would tighten" } else { "Tightened" };
    report +=
        &format!("{verb} {} in {}.\n", counted(ratcheted.edits.len(), "limit"), printable(&name));
    if ratcheted.misses_a_limit {
        report += MISSED;
    }
    console::print(&report)
}
