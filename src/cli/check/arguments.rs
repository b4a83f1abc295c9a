//! The arguments of `check` that bear on the verdict.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;

use crate::cli::options::{BaselineId, Reports};
use crate::coverage::{Metric, Percent};
use crate::evidence::{ChangeSource, ReportRequest, Request};
use crate::policy::{self, Limits};
use crate::wording::nearest;

#[derive(Args)]
pub struct GateArgs {
    #[command(flatten)]
    pub reports: Reports,
    /// Add a floor for all files together, such as lines=80
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = parse_minimum)]
    pub min: Vec<Limits>,
    /// Judge what changed since the merge base with REV; `none` skips such checks [default: the pull request's base]
    #[arg(long, value_name = "REV", conflicts_with = "diff")]
    pub base: Option<String>,
    /// Judge the change in this unified diff
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
    /// Compare with this report of the base [default: the stored baseline]
    #[arg(long, value_name = "REPORT")]
    pub baseline: Vec<PathBuf>,
    #[command(flatten)]
    pub id: BaselineId,
    /// The date on which waivers are judged [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = policy::parse_date)]
    pub today: Option<Date>,
}

impl GateArgs {
    pub fn request<'a>(&'a self, names_commit: bool, own_files: &'a [PathBuf]) -> Request<'a> {
        let change = match (&self.diff, self.base.as_deref()) {
            (Some(path), _) => ChangeSource::Diff(path),
            (None, Some("none")) => ChangeSource::None,
            (None, Some(revision)) => ChangeSource::Base(revision),
            (None, None) => ChangeSource::Service,
        };
        Request {
            reports: ReportRequest {
                named: &self.reports.reports,
                baseline_id: &self.id.baseline_id,
                own_files,
            },
            change,
            baseline: &self.baseline,
            today: self.today,
            names_commit,
        }
    }
}

fn parse_minimum(text: &str) -> Result<Limits, String> {
    let (name, percent) =
        text.split_once('=').ok_or("write it as METRIC=PERCENT, such as `lines=80`")?;
    let keys = Metric::ALL.map(Metric::key);
    let metric = Metric::from_key(name).ok_or_else(|| match nearest(name, keys) {
        Some(meant) => format!("`{name}` is not a metric; did you mean `{meant}`?"),
        None => format!("the metrics are {}", keys.join(", ")),
    })?;
    Ok(Limits::minimum(metric, Percent::parse_minimum(percent)?))
}
