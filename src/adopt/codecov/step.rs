//! The workflow step that takes the place of Codecov's.

use std::collections::BTreeSet;

use super::notes::{NoteKind, Notes};
use super::uploads::Upload;
use crate::policy::{Item, Policy, Rule};

/// What to do in the workflows, with the step to paste.
pub fn advice(file: &Item, policy: &Policy, uploads: &[Upload], notes: &mut Notes<'_>) -> String {
    let saves =
        policy.rules.iter().any(Rule::uses_baseline) || policy.suites.iter().any(|own| own.carry);
    let places = BTreeSet::from_iter(uploads.iter().map(|own| (&own.workflow, own.line)));
    let mut text = "Replace Codecov's upload with the step below".to_owned();
    if !places.is_empty() {
        text += &format!(
            ", at {}",
            Vec::from_iter(places.iter().map(|(file, line)| format!("{file}:{line}"))).join(", ")
        );
    }
    text += ".\n";
    if uploads.iter().any(|upload| upload.job != uploads[0].job) {
        text += "Several jobs upload: have each save its reports as an artifact, and put the step\nin one job that `needs` them all and downloads those.\n";
    }
    let contents = if saves { "write" } else { "read" };
    let statuses = if policy.rules_with_status().is_empty() { "" } else { ", statuses: write" };
    text += &format!(
        "Its job needs `permissions: {{contents: {contents}, pull-requests: write{statuses}}}`.\n\n      - uses: OWNER/covkeeper@v{}\n",
        env!("CARGO_PKG_VERSION")
    );
    let mut inputs = Vec::new();
    if policy.report_entries().next().is_none() {
        inputs.push("reports: coverage.info # name your own");
    }
    if saves {
        inputs.push("save-baseline: true # run it on pushes to the default branch too");
    }
    inputs.extend(comment_input(file, notes));
    let checks = file.get("github_checks");
    if checks.map(|own| own.get("annotations").unwrap_or(own)).and_then(Item::flag) == Some(false) {
        inputs.push("annotations: false");
    }
    if !inputs.is_empty() {
        text += "        with:\n";
        text.extend(inputs.iter().map(|input| format!("          {input}\n")));
    }
    text
}

fn comment_input(file: &Item, notes: &mut Notes<'_>) -> Option<&'static str> {
    let comment = file.get("comment")?;
    if comment.flag() == Some(false) {
        return Some("comment: never");
    }
    let condition = comment.get("require_changes")?;
    if condition.flag().is_none() {
        let message =
            "`comment.require_changes` becomes `comment: on-change`, which has no finer conditions";
        notes.add(NoteKind::ReadsDifferently, condition.line, message.to_owned());
    }
    (condition.flag() != Some(false)).then_some("comment: on-change")
}
