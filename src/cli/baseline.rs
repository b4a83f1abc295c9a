//! `covkeeper baseline`.

use clap::{Args, Subcommand};

use super::console;
use super::options::{BaselineId, Reports, SharedOptions};
use crate::diagnostic::Result;
use crate::evidence::{self, ReportRequest, SaveRequest, Workspace};
use crate::forge::{self, CiRun};
use crate::render::published::{Suite, carried_note};
use crate::render::terminal::printable;
use crate::wording::counted;

#[derive(Subcommand)]
pub enum Command {
    /// Store the reports as the baseline of the commit that is checked out
    Save(SaveArgs),
    /// List the commits that have a baseline, here and on the remote
    List(BaselineId),
}

#[derive(Args)]
pub struct SaveArgs {
    #[command(flatten)]
    reports: Reports,
    /// Also push it to the remote
    #[arg(long)]
    push: bool,
    #[command(flatten)]
    id: BaselineId,
    /// Drop an earlier save of this commit even if it holds other files [default: merge with it]
    #[arg(long)]
    replace: bool,
    /// How many of the most recently saved baselines to keep
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    keep: u32,
    /// Do nothing unless this is a GitHub Actions run on the default branch
    #[arg(long)]
    if_default_branch: bool,
}

pub fn run(shared: &SharedOptions, command: &Command) -> Result<()> {
    let (workspace, ci) = (shared.workspace()?, forge::detect());
    match command {
        Command::List(id) => list(&workspace, ci.as_ref(), &id.baseline_id),
        Command::Save(arguments) => save(&workspace.for_counting()?, ci.as_ref(), arguments),
    }
}

fn save(workspace: &Workspace, ci: Option<&CiRun>, arguments: &SaveArgs) -> Result<()> {
    if arguments.if_default_branch && !evidence::is_on_default_branch(workspace, ci)? {
        return console::print("No baseline was saved: this run is not on the default branch.\n");
    }
    let request = SaveRequest {
        reports: ReportRequest {
            named: &arguments.reports.reports,
            baseline_id: &arguments.id.baseline_id,
            own_files: &[],
        },
        push: arguments.push,
        replace: arguments.replace,
        keep: arguments.keep as usize,
    };
    let saved = evidence::save_baseline(workspace, ci, &request)?;
    console::warnings(&saved.warnings);
    let verb = if arguments.push { "Saved and pushed" } else { "Saved" };
    let mut text = format!("{verb} {} ({}).\n", saved.name, counted(saved.files, "file"));
    let suites = Vec::from_iter(saved.suites.into_iter().map(Suite::from));
    text.extend(carried_note(&suites).map(|note| format!("{}\n", printable(&note))));
    if saved.pruned > 0 {
        text += &format!("Deleted {}.\n", counted(saved.pruned, "old baseline"));
    }
    console::print(&text)
}

fn list(workspace: &Workspace, ci: Option<&CiRun>, id: &str) -> Result<()> {
    let baselines = evidence::list_baselines(workspace, ci, id)?;
    if baselines.is_empty() {
        console::say(&format!("No baseline is stored under the id `{id}`.\n"));
    }
    let mut text = String::new();
    for baseline in baselines {
        let place = if baseline.is_on_remote { "remote" } else { "local" };
        text += format!("{}  {place:<6}  {}", baseline.commit, baseline.date.unwrap_or_default())
            .trim_end();
        text.push('\n');
    }
    console::print(&text)
}
