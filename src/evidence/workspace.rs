//! What every command starts from: the checkout, the policy and the reports.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::progress::{Stage, Watcher, watched};
use super::texts::Texts;
use super::{exclusions, functions};
use crate::coverage::{Coverage, deduct_listed_files};
use crate::diagnostic::{Error, Result, Warning};
use crate::gate::{self, FilesToName};
use crate::paths::{Directions, Placer, Remap, Tree};
use crate::policy::{self, DEFAULT_PATHS, LARGEST_POLICY, Limits, Policy, ReportEntry};
use crate::repo::Checkout;
use crate::report::{self, Loaded, Placing, Purpose, Source};
use crate::spelling::{with_slashes, without_verbatim};

/// What the command line says of the policy.
#[derive(Clone, Default)]
pub struct Settings {
    pub policy: Option<PathBuf>,
    pub remaps: Vec<Remap>,
    pub minimums: Vec<Limits>,
}

pub struct Workspace {
    pub checkout: Checkout,
    /// The policy file's, with what the settings add.
    pub policy: Policy,
    pub policy_file: Option<PolicyFile>,
    pub(super) settings: Settings,
    pub(super) watcher: Watcher,
}

pub struct PolicyFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Settings {
    pub(super) fn add_to(&self, mut policy: Policy) -> Policy {
        policy.remap.splice(..0, self.remaps.iter().cloned());
        policy.add_minimums(self.minimums.clone());
        policy
    }
}

fn default_policy(checkout: &Checkout) -> Result<Option<PolicyFile>> {
    let may_be_sparse = checkout.may_be_sparse();
    for name in DEFAULT_PATHS {
        let path = from_here(&checkout.root().join(name));
        if path.symlink_metadata().is_ok() {
            return Ok(Some(PolicyFile { bytes: read_policy(&path)?, path }));
        }
        if may_be_sparse && let Some(bytes) = checkout.sparse_file(name)? {
            return Ok(Some(PolicyFile { path, bytes }));
        }
    }
    Ok(None)
}

impl Workspace {
    pub fn open(checkout: Checkout, settings: Settings, watcher: Watcher) -> Result<Workspace> {
        let found = match &settings.policy {
            Some(path) => Some(PolicyFile { path: path.clone(), bytes: read_policy(path)? }),
            None => default_policy(&checkout)?,
        };
        let Some(PolicyFile { path, bytes }) = found else {
            return Ok(Workspace::without_policy(checkout, settings, watcher));
        };
        let policy = settings.add_to(policy::parse(&with_slashes(&path), &bytes)?);
        let policy_file = Some(PolicyFile { path, bytes });
        Ok(Workspace { checkout, policy, policy_file, settings, watcher })
    }

    pub fn without_policy(checkout: Checkout, settings: Settings, watcher: Watcher) -> Workspace {
        Workspace {
            checkout,
            policy: settings.add_to(Policy::default()),
            policy_file: None,
            settings,
            watcher,
        }
    }

    pub fn policy_path(&self) -> Option<&Path> {
        self.policy_file.as_ref().map(|file| &*file.path)
    }

    pub fn no_policy(&self) -> Error {
        Error::new(format!(
            "there is no `{}` in `{}`",
            DEFAULT_PATHS[0],
            without_verbatim(self.checkout.root()).display()
        ))
    }

    /// Where the root is in the repository, if not at its top.
    pub fn root_below_top(&self) -> Option<String> {
        self.checkout.below_top(self.checkout.root())
    }

    /// The reports that the command names, else the policy's.
    pub fn sources(&self, named: &[PathBuf]) -> Result<Vec<Source>> {
        if !named.is_empty() {
            return report::find(named);
        }
        if self.policy.reports.is_empty() {
            return Err(Error::new("no report was named").help(
                "name one, as in `covkeeper check coverage.info`, or list them under `reports` in the policy",
            ));
        }
        let root = from_here(self.checkout.root());
        report::find(
            &self.policy.reports.iter().map(|entry| root.join(&entry.path)).collect::<Vec<_>>(),
        )
    }

    pub fn load(&self, sources: &[Source], purpose: Purpose<'_>) -> Result<Loaded> {
        Ok(self.load_apart(&self.checkout, &[sources], purpose)?.remove(0))
    }

    /// A model for each group, with the reports' paths placed on `tree`.
    pub(super) fn load_apart(
        &self,
        tree: &dyn Tree,
        groups: &[&[Source]],
        purpose: Purpose<'_>,
    ) -> Result<Vec<Loaded>> {
        let (sources, none) = (groups.concat(), Directions::default());
        let directions =
            self.directions(&sources)?.into_iter().map(|own| own.unwrap_or(&none)).collect();
        let placing = Placing {
            checkout: &self.checkout,
            placer: Placer::new(tree, &self.policy.remap),
            directions,
        };
        watched(self.watcher, Stage::Reading(&sources), || report::load(groups, &placing, purpose))
    }

    /// An entry's settings hold for its reports, also where the command line names them.
    fn directions(&self, sources: &[Source]) -> Result<Vec<Option<&Directions>>> {
        let identity = Source::identity;
        if !sources.iter().any(|source| identity(source).is_some()) {
            return Ok(vec![None; sources.len()]);
        }
        let mut by_report = foldhash::HashMap::<PathBuf, &ReportEntry>::default();
        let root = from_here(self.checkout.root());
        for entry in
            self.policy.report_entries().filter(|entry| entry.directions != Directions::default())
        {
            // A job that names its own report may well lack the other entries'.
            let found = report::find_if_any(root.join(&entry.path))?;
            for report in found.iter().filter_map(identity) {
                if let Some(other) = by_report.insert(report.clone(), entry)
                    && other.directions != entry.directions
                {
                    let (report, first, second) = (from_here(&report), &other.path, &entry.path);
                    return Err(Error::new(format!("{}: the entries `{first}` and `{second}` of `reports` place it differently", report.display()))
                        .help("let only one entry with a `root` or a `remap` match it"));
                }
            }
        }
        if by_report.is_empty() {
            return Ok(vec![None; sources.len()]);
        }
        Ok(sources
            .iter()
            .map(|source| Some(&by_report.get(&identity(source)?)?.directions))
            .collect())
    }

    /// Today's reports with the policy's exclusions applied.
    pub fn view(&self, loaded: Loaded) -> Result<(Coverage, Vec<Warning>)> {
        self.view_of(loaded, &Texts::today(self))
    }

    pub(super) fn view_of(
        &self,
        Loaded { mut model, mut warnings, .. }: Loaded,
        texts: &Texts<'_>,
    ) -> Result<(Coverage, Vec<Warning>)> {
        watched(self.watcher, Stage::Named("Counting"), || {
            deduct_listed_files(&mut model);
            let tracked = || self.checkout.tracked().into();
            let (mut coverage, more) = gate::exclude_files(model, &self.policy.exclude, tracked);
            warnings.extend(more);
            let wanted = FilesToName::for_checks(&self.policy, &coverage);
            warnings.extend(functions::name(&mut coverage, &wanted, texts)?);
            warnings.extend(gate::exclude_within_files(&mut coverage, &self.policy.exclude)?);
            warnings.extend(exclusions::apply(&mut coverage, &self.policy.exclude, texts)?);
            Ok((coverage, warnings))
        })
    }

    /// For today's reports only: a baseline may predate what the policy names.
    pub(super) fn confirm_latin1(&self, loaded: &Loaded) -> Result<()> {
        gate::confirm_latin1(&self.policy.latin1, &loaded.model, || self.checkout.tracked().into())
    }
}

pub fn read_policy(path: &Path) -> Result<Vec<u8>> {
    read_limited(path).map_err(|cause| Error::io("read the policy", path, &cause))
}

/// Stops just past the limit for YAML, which its reader then refuses.
pub fn read_limited(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_POLICY as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// An absolute path as the user would write it from the current directory.
pub fn from_here(path: &Path) -> PathBuf {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    without_verbatim(path.strip_prefix(here).unwrap_or(path))
}
