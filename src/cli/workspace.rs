//! What every command starts from: the checkout, the policy and the reports.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::progress;
use crate::coverage::{Coverage, deduct_listed_files};
use crate::diagnostic::{Error, Result, Warning};
use crate::gate;
use crate::policy::{self, DEFAULT_PATHS, LARGEST_POLICY, Policy};
use crate::repo::{Checkout, Remap, Resolver};
use crate::report::{self, Loaded, Placement, Purpose, Source};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct SharedOptions {
    /// The policy [default: .covkeeper.yml, .covkeeper.yaml or .github/covkeeper.yml under the root]
    #[arg(long, global = true, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The directory that paths are relative to [default: the git top level, else the current one]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Replace a prefix in the reports' paths; TO may be empty
    #[arg(long, global = true, value_name = "FROM=TO")]
    pub remap: Vec<Remap>,
}

#[derive(Args)]
pub struct Reports {
    /// A report, a glob, a directory to search, or - for standard input [default: the policy's `reports`]
    #[arg(value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
}

pub struct Workspace {
    pub checkout: Checkout,
    /// Empty if there is no policy file.
    pub policy: Policy,
    pub policy_path: Option<PathBuf>,
}

impl Workspace {
    pub fn open(options: &SharedOptions) -> Result<Workspace> {
        Workspace::in_checkout(Checkout::open(options.root.as_deref())?, options)
    }

    pub fn in_checkout(checkout: Checkout, options: &SharedOptions) -> Result<Workspace> {
        let defaults = DEFAULT_PATHS.iter().map(|name| from_here(&checkout.root().join(name)));
        let policy_path = options
            .policy
            .clone()
            .or_else(|| defaults.into_iter().find(|path| path.symlink_metadata().is_ok()));
        let mut policy = match &policy_path {
            Some(path) => policy::parse(&path.display().to_string(), &read_policy(path)?)?,
            None => Policy::default(),
        };
        policy.remap.splice(..0, options.remap.iter().cloned());
        Ok(Workspace { checkout, policy, policy_path })
    }

    pub fn no_policy(&self) -> Error {
        Error::new(format!(
            "there is no `{}` in `{}`",
            DEFAULT_PATHS[0],
            self.checkout.root().display()
        ))
    }

    /// The reports that the command names, else the policy's.
    pub fn sources(&self, named: &Reports) -> Result<Vec<Source>> {
        if !named.reports.is_empty() {
            return report::find(&named.reports);
        }
        if self.policy.reports.is_empty() {
            return Err(Error::new("no report was named").help(
                "name one, as in `covkeeper check coverage.info`, or list them under `reports` in the policy",
            ));
        }
        let root = from_here(self.checkout.root());
        report::find(&self.policy.reports.iter().map(|entry| root.join(entry)).collect::<Vec<_>>())
    }

    pub fn load(&self, sources: &[Source], purpose: Purpose<'_>) -> Result<Loaded> {
        let resolver = Resolver::new(&self.checkout, &self.policy.remap);
        progress::while_reading(sources, || report::load(sources, &resolver, purpose))
    }

    pub fn load_with_placements(&self, sources: &[Source]) -> Result<(Loaded, Vec<Placement>)> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let observe = |placement| drop(sender.send(placement));
        let loaded = self.load(sources, Purpose::Explaining(&observe))?;
        let mut placements: Vec<Placement> = receiver.try_iter().collect();
        placements.sort();
        Ok((loaded, placements))
    }

    /// The reports with the policy's exclusions applied.
    pub fn view(&self, Loaded { mut model, mut warnings, .. }: Loaded) -> (Coverage, Vec<Warning>) {
        let (coverage, more) = progress::during("Counting", || {
            deduct_listed_files(&mut model);
            gate::apply_exclusions(model, &self.policy.exclude, || {
                self.checkout.tracked().unwrap_or_default()
            })
        });
        warnings.extend(more);
        (coverage, warnings)
    }

    pub fn coverage(&self, named: &Reports) -> Result<(Coverage, Vec<Warning>)> {
        Ok(self.view(self.load(&self.sources(named)?, Purpose::Judging)?))
    }
}

pub fn read_policy(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_POLICY as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|cause| Error::io("read the policy", path, &cause))
}

/// An absolute path as the user would write it from the current directory.
pub fn from_here(path: &Path) -> PathBuf {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}

pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}
