//! The arguments that several commands take.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{console, progress};
use crate::diagnostic::Result;
use crate::evidence::{DEFAULT_BASELINE_ID, Extent, Reading, ReportRequest, Settings, Workspace};
use crate::forge;
use crate::paths::Remap;
use crate::render::published::{Suite, carried_note};
use crate::render::terminal::printable;
use crate::repo::{Checkout, parse_baseline_id};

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

#[derive(Args)]
pub struct BaselineId {
    /// Keeps the stored baselines of several jobs apart
    #[arg(long, value_name = "ID", default_value = DEFAULT_BASELINE_ID, value_parser = parse_baseline_id)]
    pub baseline_id: String,
}

/// For a command that reads the reports, and gives no verdict.
#[derive(Args)]
pub struct Input {
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    id: BaselineId,
}

impl Input {
    /// Also says which suites were carried.
    pub fn read<'a>(
        &self,
        workspace: &'a Workspace,
        extent: Extent,
    ) -> Result<(Reading<'a>, Vec<Suite>)> {
        let request = ReportRequest {
            named: &self.reports.reports,
            baseline_id: &self.id.baseline_id,
            own_files: &[],
        };
        let reading = Reading::of(workspace, forge::detect().as_ref(), &request, extent)?;
        let suites = Vec::from_iter(reading.suites()?.into_iter().map(Suite::from));
        if let Some(note) = carried_note(&suites) {
            console::say(&format!("{}\n", printable(&note)));
        }
        Ok((reading, suites))
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ListFormat {
    #[default]
    Text,
    Json,
}

impl SharedOptions {
    pub fn checkout(&self) -> Result<Checkout> {
        Checkout::open(self.root.as_deref())
    }

    pub fn settings(&self) -> Settings {
        Settings { policy: self.policy.clone(), remaps: self.remap.clone(), minimums: Vec::new() }
    }

    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::open(self.checkout()?, self.settings(), progress::watch)
    }
}
