//! The command that gives a run's verdict again from the top of a local checkout.

use std::collections::BTreeSet;
use std::path::Path;

use super::arguments::GateArgs;
use crate::cli::options::SharedOptions;
use crate::evidence::{DEFAULT_BASELINE_ID, from_here};
use crate::repo::Checkout;
use crate::spelling::with_slashes;

pub fn command(
    checkout: &Checkout,
    shared: &SharedOptions,
    arguments: &GateArgs,
    base: Option<&str>,
) -> String {
    let mut text = String::new();
    if let Some(directory) = checkout.below_top(Path::new(".")) {
        text += &format!("cd {} && ", quote(&directory));
    }
    text += "covkeeper check";
    let reports: BTreeSet<String> =
        arguments.reports.reports.iter().map(|report| quote(&local(report))).collect();
    for report in reports {
        text += &format!(" {report}");
    }
    for (flag, value) in flags(shared, arguments, base) {
        text += &format!(" {flag} {}", quote(&value));
    }
    text
}

fn flags(
    shared: &SharedOptions,
    arguments: &GateArgs,
    base: Option<&str>,
) -> Vec<(&'static str, String)> {
    let mut flags = Vec::new();
    if let Some(root) = &shared.root {
        flags.push(("--root", local(root)));
    }
    if let Some(policy) = &shared.policy {
        flags.push(("--policy", local(policy)));
    }
    for remap in &shared.remap {
        flags.push(("--remap", remap.to_string()));
    }
    for limits in &arguments.min {
        if let Some(min) = limits.min {
            flags.push(("--min", format!("{}={min}", limits.metric)));
        }
    }
    if let Some(base) = base {
        flags.push(("--base", base[..12].to_owned()));
    }
    if let Some(diff) = &arguments.diff {
        flags.push(("--diff", local(diff)));
    }
    for baseline in &arguments.baseline {
        flags.push(("--baseline", local(baseline)));
    }
    if arguments.id.baseline_id != DEFAULT_BASELINE_ID {
        flags.push(("--baseline-id", arguments.id.baseline_id.clone()));
    }
    if let Some(today) = arguments.today {
        flags.push(("--today", today.to_string()));
    }
    flags
}

fn quote(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./=,:@%+".contains(c));
    if is_plain && !word.is_empty() {
        word.to_owned()
    } else {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    }
}

fn local(path: &Path) -> String {
    let path = with_slashes(&from_here(path));
    if path.is_empty() { ".".to_owned() } else { path }
}
