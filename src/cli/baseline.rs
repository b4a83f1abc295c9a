//! `covkeeper baseline`, and finding the baseline that `check` compares with.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::change::{Finder, Found};
use super::workspace::{Reports, SharedOptions, Workspace};
use super::{console, progress};
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result, Warning};
use crate::forge::GitHub;
use crate::repo::{History, Store, parse_baseline_id};
use crate::report::{self, Loaded, Provenance, Purpose};
use crate::wording::{counted, listed};

pub const DEFAULT_ID: &str = "default";

#[derive(Args)]
pub struct Id {
    /// Keeps the stored baselines of several jobs apart
    #[arg(long, value_name = "ID", default_value = DEFAULT_ID, value_parser = parse_baseline_id)]
    pub baseline_id: String,
}

#[derive(Subcommand)]
pub enum Command {
    /// Store the reports as the baseline of the commit that is checked out
    Save(Save),
    /// List the commits that have a baseline, here and on the remote
    List(Id),
}

#[derive(Args)]
pub struct Save {
    #[command(flatten)]
    reports: Reports,
    /// Also push it to the remote
    #[arg(long)]
    push: bool,
    #[command(flatten)]
    id: Id,
    /// How many of the most recently saved baselines to keep
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    keep: u32,
    /// Do nothing unless this is a GitHub Actions run on the default branch
    #[arg(long)]
    if_default_branch: bool,
}

pub fn run(shared: &SharedOptions, command: &Command) -> Result<()> {
    let (workspace, github) = (Workspace::open(shared)?, GitHub::detect());
    let history =
        workspace.checkout.history(github.as_ref().and_then(GitHub::credentials).as_ref())?;
    match command {
        Command::List(id) => list(&history, &id.baseline_id),
        Command::Save(arguments) => {
            let remote_default = || history.default_branch().ok()?;
            if arguments.if_default_branch
                && !github.is_some_and(|github| github.is_on_default_branch(remote_default))
            {
                return console::print(
                    "No baseline was saved: this run is not on the default branch.\n",
                );
            }
            save(&workspace, &history, arguments)
        }
    }
}

fn save(workspace: &Workspace, history: &History, arguments: &Save) -> Result<()> {
    let commit = history.commit("HEAD")?.ok_or_else(|| {
        Error::new("there is no commit to save a baseline for").help("commit first")
    })?;
    let Loaded { model, mut warnings, provenance } =
        workspace.load(&workspace.sources(&arguments.reports)?, Purpose::Judging)?;
    let mut edited = workspace.checkout.edited()?;
    edited.retain(|path| model.contains_key(path));
    if !edited.is_empty() {
        let message = format!(
            "the baseline's lines may not match the commit: there are uncommitted edits in {}",
            listed(&edited, 2)
        );
        warnings.push(Warning::new("uncommitted-changes", message));
    }
    let mut bytes = Vec::new();
    let provenance = Provenance { commit: Some(commit.clone()), ..provenance };
    progress::during("Compressing", || report::write_snapshot(&model, &provenance, &mut bytes))
        .map_err(|cause| Error::new(cause.to_string()))?;
    let store = Store::new(history, &arguments.id.baseline_id);
    let name = store.save(
        &commit,
        &workspace.checkout.below_top(workspace.checkout.root()).unwrap_or_default(),
        arguments.push,
        &|_| Ok(bytes.clone()),
    )?;
    let pruned = store.prune(arguments.keep as usize, arguments.push).unwrap_or_else(|cause| {
        warnings.push(Warning::new(
            "baselines-not-pruned",
            format!("old baselines were not deleted: {cause}"),
        ));
        0
    });
    console::warnings(&warnings);
    let verb = if arguments.push { "Saved and pushed" } else { "Saved" };
    let pruned = match pruned {
        0 => String::new(),
        _ => format!("Deleted {}.\n", counted(pruned, "old baseline")),
    };
    console::print(&format!("{verb} {name} ({}).\n{pruned}", counted(model.len(), "file")))
}

fn list(history: &History, id: &str) -> Result<()> {
    let store = Store::new(history, id);
    let commits = store.list()?;
    let line = |listed: crate::repo::Listed| {
        format!(
            "{}  {:<6}  {}",
            listed.commit,
            if listed.is_on_remote { "remote" } else { "local" },
            listed.date.unwrap_or_default()
        )
        .trim_end()
        .to_owned()
            + "\n"
    };
    if commits.is_empty() {
        console::say(&format!("No baseline is stored under the id `{id}`.\n"));
    }
    console::print(&commits.into_iter().map(line).collect::<String>())
}

pub struct Earlier {
    pub coverage: Coverage,
    pub commit: Option<String>,
    /// How many commits before the base it is, where that is known.
    pub distance: Option<u32>,
    /// From its own commit to now, if that is not the base.
    pub change: Option<Change>,
}

impl Earlier {
    fn new(
        workspace: &Workspace,
        finder: &Finder<'_>,
        found: Option<&Found>,
        loaded: Loaded,
        distance: Option<u32>,
    ) -> Result<Earlier> {
        let (commit, base) =
            (loaded.provenance.commit.clone(), found.and_then(|found| found.base.as_ref()));
        let change = commit
            .as_ref()
            .filter(|commit| Some(*commit) != base)
            .map(|commit| finder.since_commit(commit, found));
        // A snapshot that the user named may be from a clone that this one knows nothing of.
        let change =
            if distance.is_some() { change.transpose()? } else { change.and_then(Result::ok) };
        let counted = || finder.history().ok()?.distance(commit.as_ref()?, base?).ok();
        let distance = distance.or_else(counted);
        Ok(Earlier { coverage: workspace.view(loaded).0, commit, distance, change })
    }

    pub fn from_reports(
        workspace: &Workspace,
        finder: &Finder<'_>,
        found: Option<&Found>,
        reports: &[PathBuf],
    ) -> Result<Earlier> {
        Earlier::new(
            workspace,
            finder,
            found,
            workspace.load(&report::find(reports)?, Purpose::Comparing)?,
            None,
        )
    }

    /// The inner error says why there is none; the outer one is a stored baseline that is unusable.
    pub fn from_store(
        workspace: &Workspace,
        finder: &Finder<'_>,
        found: &Found,
        base: &str,
        id: &str,
    ) -> Result<Result<Earlier, String>> {
        let store = Store::new(finder.history()?, id);
        let own_id = if id == DEFAULT_ID { String::new() } else { format!(" --baseline-id {id}") };
        let stored = match store.nearest(base) {
            Ok(Some(stored)) => stored,
            Ok(None) => {
                return Ok(Err(format!(
                    "none is stored for {} or its ancestors; save one with `covkeeper baseline save --push{own_id}`",
                    &base[..7]
                )));
            }
            Err(cause) => return Err(cause),
        };
        let name = store.name_of(&stored.commit);
        if !report::is_snapshot(&stored.bytes) {
            return Err(Error::new(format!("{name}: the snapshot is corrupt"))
                .help(format!("save it again, or delete it with `git push origin :{name}`")));
        }
        let source = report::Source::Bytes(name.clone(), stored.bytes.into());
        let advice = format!(
            "upgrade covkeeper if it is newer; else save it again, or delete it with `git push origin :{name}`"
        );
        let mut loaded =
            workspace.load(&[source], Purpose::Comparing).map_err(|cause| cause.help(advice))?;
        loaded.provenance.commit = Some(stored.commit);
        Ok(Earlier::new(workspace, finder, Some(found), loaded, Some(stored.distance))
            .map_err(|cause| cause.to_string()))
    }
}
