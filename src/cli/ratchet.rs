//! `covkeeper ratchet`.

use clap::Args;

use super::workspace::{Reports, SharedOptions, Workspace, read_policy, today};
use super::{console, output, progress};
use crate::diagnostic::{Error, Result};
use crate::gate::{self, Evidence};
use crate::policy;
use crate::render::terminal::printable;
use crate::wording::counted;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    reports: Reports,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = Workspace::open(shared)?;
    let path = workspace
        .policy_path
        .as_ref()
        .ok_or_else(|| workspace.no_policy().help("write one with `covkeeper init`"))?;
    let name = path.display().to_string();
    let whole = String::from_utf8(read_policy(path)?).map_err(|_| {
        Error::new(format!("{name}: only a policy in UTF-8 can be edited")).help("save it as UTF-8")
    })?;
    let (mark, text) = whole.split_at(whole.len() - whole.trim_start_matches('\u{feff}').len());

    let (coverage, warnings) = workspace.coverage(&arguments.reports)?;
    console::warnings(&warnings);
    let evidence = Evidence::new(&coverage, &[], today());
    let (edited, edits) = policy::with_limits(
        text,
        &workspace.policy,
        &gate::tightened(&workspace.policy, &evidence),
    );
    let judge = |policy| progress::during("Checking the rules", || gate::judge(policy, &evidence));
    let today = judge(&workspace.policy);
    let is_missed = |finding: &&gate::Finding| {
        matches!(finding.code, gate::Code::BelowThreshold | gate::Code::TooManyUncovered)
    };
    let missed = match today.findings.iter().find(is_missed) {
        Some(_) => "Limits that are missed today stay as they are; `covkeeper check` lists them.\n",
        None => "",
    };
    if edits.is_empty() {
        return console::print(&match missed {
            "" => {
                "Nothing to tighten: every limit is already at or near today's level.\n".to_owned()
            }
            _ => format!("Nothing to tighten. {missed}"),
        });
    }
    let tightened = policy::parse(&name, edited.as_bytes())?;
    if judge(&tightened).findings.len() > today.findings.len() {
        return Err(Error::new(format!(
            "{name}: tightening a number that rules share through `<<` would fail one of them"
        ))
        .help("give each rule its own limits"));
    }
    if !arguments.dry_run {
        output::write_text(path, &format!("{mark}{edited}"))?;
    }
    let lines: String = edits
        .iter()
        .map(|edit| {
            format!("{}: {} {} -> {}\n", printable(&edit.rule), edit.limit, edit.from, edit.to)
        })
        .collect();
    let verb = if arguments.dry_run { "Would tighten" } else { "Tightened" };
    console::print(&format!(
        "{lines}{verb} {} in {}.\n{missed}",
        counted(edits.len(), "limit"),
        printable(&name)
    ))
}
