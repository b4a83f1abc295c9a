//! `covkeeper init`.

use std::path::{Path, PathBuf};

use clap::Args;
use foldhash::{HashMap, HashSet};

use super::options::{Reports, SharedOptions};
use super::{console, import, output, progress};
use crate::adopt::{self, Entry, Project, Standing, Starter};
use crate::diagnostic::{Error, Result};
use crate::evidence::{self, Workspace, from_here};
use crate::policy::{self, DEFAULT_PATHS};
use crate::render::terminal::printable;
use crate::repo::Checkout;
use crate::report::{self, PlacedPath, Purpose, Source};
use crate::source::is_test;
use crate::spelling::{normalise, without_verbatim};
use crate::wording::{counted, listed};

const MOST_MARKERS: usize = 10;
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
    let path = &new_policy_path(shared, &checkout, arguments.force)?;
    let codecov_file = import::codecov_file(&checkout).map(|path| path.display().to_string());
    let mut workspace = Workspace::without_policy(checkout, shared.settings(), progress::watch);
    let tracked = workspace.checkout.tracked()?.to_vec();
    let untracked = workspace.checkout.untracked()?.to_vec();
    let project = Project::new(&tracked, &untracked);
    let named = &arguments.reports.reports;
    let (sources, samples) = if named.is_empty() {
        discover(&workspace, &project)?
    } else {
        (report::find(named)?, Vec::new())
    };
    let (loaded, placements) =
        crate::evidence::with_placements(|purpose| workspace.load(&sources, purpose))?;
    console::warnings(&loaded.warnings);

    let names: Vec<PathBuf> = if named.is_empty() {
        sources.iter().map(|source| source.name().into()).collect()
    } else {
        named.iter().filter(|name| *name != "-").cloned().collect()
    };
    let measured: Vec<&str> = loaded.model.keys().map(String::as_str).collect();
    let mut product = measured.clone();
    product.retain(|path| !is_test(path) && !project.is_vendored(path));
    let (has_markers, invalid_markers) = evidence::survey_markers(&workspace, &product)?;
    let starter = Starter {
        project: &project,
        reports: entries(&workspace.checkout, &project, &names, &sources, &placements)?,
        remaps: &shared.remap,
        excluded_paths: project.exclusions(&measured),
        excludes_tests: !measured.iter().all(|path| is_test(path)),
        excludes_marked: has_markers && invalid_markers.is_empty(),
    };
    let name = path.display().to_string();
    workspace.policy = policy::parse(&name, starter.without_limits().as_bytes())?;
    let (coverage, _) = workspace.view(loaded)?;
    output::write_text(path, &starter.with_limits(&coverage))?;

    let mut notes = vec![format!(
        "Wrote {name} from {} ({}).",
        listed_reports(&sources),
        counted(coverage.files.len(), "file")
    )];
    if named.is_empty() && starter.reports.len() > 1 {
        notes.push(
            "Each is now required: take out of `reports` any that CI won't make, or that".into(),
        );
        notes.push("repeats another.".into());
    }
    if starter.suite_count() > 0 {
        let suites = counted(starter.suite_count(), "suite");
        notes.push(format!("It has {suites}, one for each package; see its comments on `inputs`."));
    }
    if let Some(file) = codecov_file {
        notes.push(format!(
            "To keep the settings of {file} instead, run `covkeeper import --force`."
        ));
    }
    if !samples.is_empty() {
        notes.push(format!("Passed over as samples or copies: {}.", listed_reports(&samples)));
    }
    if !invalid_markers.is_empty() {
        notes.push("Add `markers: true` under `exclude` once these are corrected:".into());
        notes.extend(invalid_markers.iter().take(MOST_MARKERS).map(|own| format!("  {own}")));
    }
    let notes: String = notes.iter().map(|note| format!("{}\n", printable(note))).collect();
    console::print(&format!("{notes}{NEXT_STEPS}{}\n", env!("CARGO_PKG_VERSION")))
}

pub fn new_policy_path(
    shared: &SharedOptions,
    checkout: &Checkout,
    force: bool,
) -> Result<PathBuf> {
    let defaults = DEFAULT_PATHS.map(|name| from_here(&checkout.root().join(name)));
    let exists = |path: &&PathBuf| path.symlink_metadata().is_ok();
    let path = shared.policy.as_ref().or(defaults.iter().find(exists)).unwrap_or(&defaults[0]);
    if exists(&path) && !force {
        return Err(Error::new(format!("`{}` exists already", path.display()))
            .help("raise its floors with `covkeeper ratchet`, or replace it with `--force`"));
    }
    Ok(path.clone())
}

fn listed_reports(sources: &[Source]) -> String {
    listed(&sources.iter().map(Source::name).collect::<Vec<_>>(), 3)
}

/// As the policy must spell it. A link is not followed, since its target may be this machine's.
fn from_root(checkout: &Checkout, path: &Path) -> String {
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let spelt = normalise(&absolute.to_string_lossy());
    let relative = spelt.strip_prefix(checkout.prefix()).map(str::to_owned);
    match relative.or_else(|| checkout.relative(path)) {
        Some(relative) if relative.is_empty() => ".".to_owned(),
        Some(relative) => relative,
        None => absolute.display().to_string(),
    }
}

fn entries(
    checkout: &Checkout,
    project: &Project<'_>,
    names: &[PathBuf],
    sources: &[Source],
    placements: &[PlacedPath],
) -> Result<Vec<Entry>> {
    let spelt = |name: &str| from_root(checkout, Path::new(name));
    let mut by_report: HashMap<String, &[PlacedPath]> =
        sources.iter().map(|source| (spelt(&source.name()), &[][..])).collect();
    let chunks = placements.chunk_by(|a, b| a.report == b.report);
    by_report.extend(chunks.map(|placed| (spelt(&placed[0].report), placed)));
    let matches = |entry: &str| -> Result<Vec<String>> {
        let found = report::find_if_any(checkout.root().join(entry))?;
        Ok(found.iter().map(|source| spelt(&source.name())).collect())
    };
    let (mut entries, mut all_reports) = (Vec::<Entry>::new(), Vec::new());
    for name in names {
        let mut entry = Entry {
            path: from_root(checkout, name),
            root: None,
            package: None,
            is_for_every_run: false,
        };
        if let Some(glob) = adopt::glob_for_every_run(&entry.path) {
            if entries.iter().any(|known| known.path == glob) {
                continue;
            }
            let matched = matches(&glob)?;
            if !matched.is_empty() && matched.iter().all(|own| by_report.contains_key(own)) {
                (entry.path, entry.is_for_every_run) = (glob, true);
            }
        }
        let reports = matches(&entry.path)?;
        let placed = reports.iter().filter_map(|own| by_report.get(own)).copied().flatten();
        let measured =
            Vec::from_iter(placed.clone().filter_map(|own| own.placement.path.as_deref()));
        entry.package = project.package_of(&entry.path, &measured);
        entry.root = adopt::root_of(placed);
        entries.push(entry);
        all_reports.extend(reports);
    }
    // A report can't be in two suites.
    if all_reports.len() > HashSet::from_iter(&all_reports).len() {
        entries.iter_mut().for_each(|entry| entry.package = None);
    }
    Ok(entries)
}

/// The project's reports, and those that are passed over.
fn discover(workspace: &Workspace, project: &Project<'_>) -> Result<(Vec<Source>, Vec<Source>)> {
    let root = workspace.checkout.root();
    let here = Some(from_here(root)).filter(|path| !path.as_os_str().is_empty());
    let mut found = Vec::new();
    for source in report::discover(&here.unwrap_or(".".into()))? {
        let measured = || {
            let loaded = workspace.load(std::slice::from_ref(&source), Purpose::Inspecting).ok()?;
            Some(loaded.model.into_keys().collect())
        };
        let path = from_root(&workspace.checkout, Path::new(&source.name()));
        found.push((adopt::standing(&path, project, measured), source));
    }
    let best = found.iter().map(|(standing, _)| *standing).fold(Standing::Doubtful, Ord::min);
    let (mut own, mut samples) = (Vec::new(), Vec::new());
    for (standing, source) in found {
        if standing == best { own.push(source) } else { samples.push(source) }
    }
    if !own.is_empty() {
        return Ok((own, samples));
    }
    let names: Vec<String> = std::fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    let mut message =
        format!("there is no coverage report under `{}`", without_verbatim(root).display());
    let mut help =
        format!("{}; then run `covkeeper init` again", adopt::how_to_make_a_report(&names));
    if !samples.is_empty() {
        message += &format!(", only what looks like samples: {}", listed_reports(&samples));
        help += ", or name the report";
    }
    if let Some(file) = import::codecov_file(&workspace.checkout) {
        help += &format!("; or translate {} with `covkeeper import`", file.display());
    }
    Err(Error::new(message).help(help))
}
