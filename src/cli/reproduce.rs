//! The command that gives a run's verdict again from the top of a local checkout.

use std::collections::BTreeSet;
use std::path::Path;

use super::workspace::{SharedOptions, from_here};
use crate::repo::Checkout;

fn quote(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./=,:@%+".contains(c));
    if is_plain && !word.is_empty() {
        word.to_owned()
    } else {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    }
}

pub fn local(path: &Path) -> String {
    let path = from_here(path).display().to_string();
    if path.is_empty() { ".".to_owned() } else { path }
}

/// `flags` are the command's own options that bear on the verdict.
pub fn command(
    checkout: &Checkout,
    shared: &SharedOptions,
    reports: &[std::path::PathBuf],
    flags: Vec<(&str, String)>,
) -> String {
    let paths = [("--root", &shared.root), ("--policy", &shared.policy)];
    let paths = paths.into_iter().filter_map(|(flag, path)| Some((flag, local(path.as_ref()?))));
    let remaps = shared.remap.iter().map(|remap| ("--remap", remap.to_string()));
    let options =
        paths.chain(remaps).chain(flags).map(|(flag, value)| format!("{flag} {}", quote(&value)));
    let reports: BTreeSet<String> = reports.iter().map(|report| quote(&local(report))).collect();
    let words: Vec<String> =
        std::iter::once("covkeeper check".to_owned()).chain(reports).chain(options).collect();
    let directory =
        checkout.below_top(Path::new(".")).map(|directory| format!("cd {} && ", quote(&directory)));
    directory.unwrap_or_default() + &words.join(" ")
}
