//! `covkeeper init`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Reports, SharedOptions};
use super::{console, output, progress};
use crate::adopt;
use crate::diagnostic::{Error, Result};
use crate::evidence::{Workspace, from_here};
use crate::policy::DEFAULT_PATHS;
use crate::render::terminal::printable;
use crate::report::{self, Source};
use crate::wording::{counted, listed};

const NEXT_STEPS: &str = "
Try it with `covkeeper check`. Then add this step after your tests, in a job
that has `permissions: {contents: read, pull-requests: write}`:

      - uses: OWNER/covkeeper@v";

#[derive(Args)]
#[command(mut_arg("reports", |reports| reports.help("A report, a glob or a directory [default: those found under the root]").long_help(None)))]
pub struct Arguments {
    #[command(flatten)]
    reports: Reports,
    /// Replace the policy if there is one
    #[arg(long)]
    force: bool,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let checkout = shared.checkout()?;
    let defaults = DEFAULT_PATHS.map(|name| from_here(&checkout.root().join(name)));
    let exists = |path: &&PathBuf| path.symlink_metadata().is_ok();
    let path = shared.policy.as_ref().or(defaults.iter().find(exists)).unwrap_or(&defaults[0]);
    if exists(&path) && !arguments.force {
        return Err(Error::new(format!("`{}` exists already", path.display()))
            .help("raise its floors with `covkeeper ratchet`, or replace it with `--force`"));
    }
    let named = &arguments.reports.reports;
    let sources = if named.is_empty() { discover(checkout.root())? } else { report::find(named)? };
    let workspace = Workspace::without_policy(checkout, shared.settings(), progress::watch);
    let loaded = workspace.load(&sources, report::Purpose::Judging)?;
    console::warnings(&loaded.warnings);

    let found = sources.iter().filter_map(|source| {
        if let Source::File(path) | Source::Site(path) = source { Some(path) } else { None }
    });
    let entry = |path: &PathBuf| {
        let absolute = std::path::absolute(path).unwrap_or(path.clone());
        let relative = workspace.checkout.relative(path).or_else(|| {
            Some(absolute.strip_prefix(workspace.checkout.root()).ok()?.display().to_string())
        });
        relative.map_or(absolute.display().to_string(), |path| {
            if path.is_empty() { ".".to_owned() } else { path }
        })
    };
    let entries: Vec<String> = if named.is_empty() {
        found.map(entry).collect()
    } else {
        named.iter().filter(|name| *name != "-").map(entry).collect()
    };
    let remaps: Vec<String> = shared.remap.iter().map(ToString::to_string).collect();
    let (coverage, _) = workspace.view(loaded)?;
    output::write_text(path, &adopt::starter_policy(&coverage, &entries, &remaps))?;
    let from = listed(&sources.iter().map(Source::name).collect::<Vec<_>>(), 3);
    let overlap = match entries.len() {
        2.. if named.is_empty() => {
            "Each is now required: take out of `reports` any that CI won't make, or that\nrepeats another.\n"
        }
        _ => "",
    };
    let summary = format!(
        "Wrote {} from {from} ({}).",
        path.display(),
        counted(coverage.files.len(), "file")
    );
    console::print(&format!(
        "{}\n{overlap}{NEXT_STEPS}{}\n",
        printable(&summary),
        env!("CARGO_PKG_VERSION")
    ))
}

fn discover(root: &Path) -> Result<Vec<Source>> {
    let here = Some(from_here(root)).filter(|path| !path.as_os_str().is_empty());
    let mut sources = report::discover(&here.unwrap_or(".".into()))?;
    sources.retain(|source| !adopt::is_sample(&source.name()));
    if !sources.is_empty() {
        return Ok(sources);
    }
    let names: Vec<String> = std::fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    Err(Error::new(format!("there is no coverage report under `{}`", root.display()))
        .help(format!("{}; then run `covkeeper init` again", adopt::how_to_make_a_report(&names))))
}
