//! A rule for each status.

use std::collections::BTreeSet;

use super::flags::Flags;
use super::notes::{NoteKind, Notes};
use super::selection::{Selection, Tracked};
use super::statuses::{Kind, Status};
use super::suites::Suites;
use super::survey::percent_of;
use super::text::{comment, glob_lines, quoted};
use crate::coverage::Percent;
use crate::policy::unused_name;

pub struct Rules<'a> {
    pub flags: &'a Flags<'a>,
    pub suites: &'a Suites,
    pub tracked: &'a Tracked<'a>,
}

impl Rules<'_> {
    pub fn text(&self, statuses: &[Status<'_>], notes: &mut Notes<'_>) -> String {
        let mut text =
            "\n# Codecov's statuses. `status: true` posts each as `covkeeper/NAME`.\nrules:\n"
                .to_owned();
        if statuses.is_empty() {
            return text
                + "  # None was on, so this only points out untested new code.\n  - name: patch\n    patch: {lines: 100}\n    severity: warning\n";
        }
        let mut names = BTreeSet::new();
        for status in statuses {
            // GitHub ignores the letter case of a status's name.
            let name = unused_name(&status.name, |name| names.contains(&name.to_lowercase()));
            names.insert(name.to_lowercase());
            text += &self.rule(&name, status, notes);
        }
        text
    }

    fn rule(&self, name: &str, status: &Status<'_>, notes: &mut Notes<'_>) -> String {
        let origin = status
            .settings
            .map_or("Codecov's default".to_owned(), |own| format!("Line {}", own.line));
        let title = status.title.as_ref().map(|title| format!(", for {title}")).unwrap_or_default();
        let (limits, meaning) = limits(status, notes);
        let mut text = comment(2, &format!("{origin}{title}: {meaning}."));
        text += &format!("  - name: {}\n{}", quoted(name), self.paths(status, notes));
        let suites =
            Vec::from_iter(self.suites.names_for(&status.flags).iter().map(|own| quoted(own)));
        if !suites.is_empty() {
            text += &format!("    suites: [{}]\n", suites.join(", "));
        }
        text += &format!("    {limits}\n");
        if status.is_unasked_project() {
            let message = "the file sets no `project` status, which Codecov posts only for owners who joined before 2024-04-30; so that rule only warns";
            notes.add(NoteKind::ReadsDifferently, None, message.to_owned());
        }
        if !status.can_fail() {
            text += "    severity: warning\n";
        }
        text + "    status: true\n"
    }

    /// The status's own, and those of its flags.
    fn paths(&self, status: &Status<'_>, notes: &mut Notes<'_>) -> String {
        let mut selections = self.tracked.select(status.paths, notes);
        for settings in status.flags.iter().map(|flag| self.flags.settings(flag)) {
            selections.extend(self.tracked.select(settings.get("paths"), notes));
            // With several flags, another's uploads may have those files.
            if status.flags.len() == 1 {
                for mut ignored in self.tracked.select(settings.get("ignore"), notes) {
                    ignored.is_negative = !ignored.is_negative;
                    selections.push(ignored);
                }
            }
        }
        let mut positive = selections.iter().filter(|own| !own.is_negative).peekable();
        let sign = |own: &Selection| if own.is_negative { "!" } else { "" };
        let mut lines: String =
            selections.iter().map(|own| glob_lines(own, sign(own), 6)).collect();
        // Without a positive glob, the rule would cover everything.
        if positive.peek().is_some() && positive.all(|own| own.globs.is_empty()) {
            lines += "      - \"!**\" # its patterns match nothing\n";
        }
        if lines.is_empty() {
            return lines;
        }
        // Only the reports can tell which files are measured.
        let message = "as on Codecov, a status passes if its `paths` match no measured file; remove a rule's `optional: true` to have that fail";
        notes.add(NoteKind::ReadsDifferently, None, message.to_owned());
        format!("    paths:\n{lines}    optional: true # they may match no measured file\n")
    }
}

/// The rule's key for the limits, and what they mean in words.
fn limits(status: &Status<'_>, notes: &mut Notes<'_>) -> (String, String) {
    let mut hundredths = |key| {
        let item = status.get(key)?;
        let exact = percent_of(item)? * 100.0;
        let rounded = exact.round().min(10_000.0);
        if (exact - rounded).abs() > 1e-6 {
            let message = format!(
                "`{key}` becomes {}: a limit has two decimals, and is at most 100",
                Percent(rounded as u16)
            );
            notes.add(NoteKind::ReadsDifferently, item.line, message);
        }
        Some(Percent(rounded as u16))
    };
    let (target, threshold) = (hundredths("target"), hundredths("threshold").unwrap_or_default());
    let points = threshold.to_json();
    let less =
        if threshold.0 > 0 { format!(", less the threshold of {points}") } else { String::new() };
    let min = target.map(|target| match Percent(target.0.saturating_sub(threshold.0)) {
        // A bare 0.5 would be refused as a likely ratio.
        min @ Percent(1..100) => format!("{}%", min.to_json()),
        min => min.to_json().to_string(),
    });
    let target = target.unwrap_or_default();
    match (status.kind, min) {
        (Kind::Project, Some(min)) => {
            (format!("lines: {min}"), format!("a total of {target}{less}"))
        }
        (Kind::Project, None) => {
            (format!("lines: {{max_drop: {points}}}"), format!("the base's total{less}"))
        }
        (Kind::Patch, Some(min)) => {
            (format!("patch: {{lines: {min}}}"), format!("new code at {target}{less}"))
        }
        (Kind::Patch, None) => (
            format!("patch: {{lines: {{min: base, slack: {points}}}}}"),
            format!("new code at the base's total{less}"),
        ),
        (Kind::Changes, _) => {
            let message =
                "`changes` now fails only for lines that stop running, not for those that start";
            notes.add(
                NoteKind::ReadsDifferently,
                status.settings.map(|own| own.line),
                message.to_owned(),
            );
            (
                "lines: {max_lost: 0}".to_owned(),
                "no line that the change left alone stops running".to_owned(),
            )
        }
    }
}
