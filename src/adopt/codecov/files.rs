//! `ignore` and `fixes`, as `exclude` and `remap`.

use std::collections::BTreeSet;

use super::notes::{NoteKind, Notes};
use super::selection::{Selection, Tracked};
use super::text::{comment, glob_lines, quoted};
use crate::policy::Item;
use crate::source::extension;

/// Codecov's uploader drops these languages' blank lines and lone braces.
const WITH_FILE_FIXES: [&str; 14] =
    ["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "m", "swift", "vala", "go", "kt", "dart", "php"];

pub fn exclude(
    ignore: Option<&Item>,
    has_file_fixes: bool,
    tracked: &Tracked<'_>,
    notes: &mut Notes<'_>,
) -> String {
    let (kept, ignored): (Vec<_>, Vec<_>) =
        tracked.select(ignore, notes).into_iter().partition(|own| own.is_negative);
    let files_of = |all: &[Selection]| -> BTreeSet<usize> {
        all.iter().flat_map(|own| &own.files).copied().collect()
    };
    let mut paths: String = ignored.iter().map(|own| glob_lines(own, "", 4)).collect();
    if let Some(first) = kept.first() {
        let message = format!(
            "`{}` under `ignore` brings nothing back: it makes Codecov ignore all other files, and the policy does the same",
            first.written
        );
        notes.add(NoteKind::ReadsDifferently, first.line, message);
        paths += &comment(4, &format!("Line {}: all but what `!` names.", first.line));
        // Our `!` always wins, and Codecov's never does.
        if files_of(&kept).is_disjoint(&files_of(&ignored)) {
            paths += "    - \"**\"\n";
            paths.extend(kept.iter().map(|own| glob_lines(own, "!", 4)));
        } else {
            paths.extend(
                tracked.all_but(&kept).iter().map(|own| format!("    - {}\n", quoted(own))),
            );
        }
    }
    let mut text = String::new();
    let is_fixed = |path: &&str| extension(path).is_some_and(|own| WITH_FILE_FIXES.contains(&own));
    if has_file_fixes && tracked.paths().iter().any(is_fixed) {
        text +=
            "  # Blank lines and lone braces, which Codecov's uploader drops.\n  trivial: true\n";
    }
    if !paths.is_empty() {
        text += &format!("  paths:\n{paths}");
    }
    if !text.is_empty() {
        text.insert_str(0, "\n# What counts toward nothing.\nexclude:\n");
    }
    text
}

pub fn remap(fixes: Option<&Item>, notes: &mut Notes<'_>) -> String {
    let (mut text, mut prefixes) = (String::new(), BTreeSet::new());
    for item in fixes.map_or(&[][..], Item::items) {
        let Some(fix) = item.text() else { continue };
        let mut note = |kind, message| notes.add(kind, item.line, format!("`{fix}` {message}"));
        let Some((before, after)) = fix.split_once("::") else {
            note(NoteKind::Mistake, "has no `::`, so it is left out");
            continue;
        };
        let before = before.trim_start_matches('^').replace(r"\.", ".");
        let from = if before.is_empty() { "./" } else { &before };
        if before.contains(['*', '[', '(', '$', '|', '?']) {
            note(
                NoteKind::NoEquivalent,
                "has a wildcard, and a `remap` has none; such prefixes are usually inferred, and `covkeeper explain FILE` shows how",
            );
        } else if !prefixes.insert(from.to_owned()) {
            note(
                NoteKind::NoEquivalent,
                "is left out, since an earlier fix replaces the same prefix",
            );
        } else {
            if before.is_empty() {
                note(
                    NoteKind::ReadsDifferently,
                    "now applies to every relative path; if only some reports need it, give those a `root`",
                );
            } else if !before.ends_with(['/', '\\']) {
                note(NoteKind::ReadsDifferently, "now matches whole names only");
            }
            text += &format!("  {}: {} # line {}\n", quoted(from), quoted(after), item.line);
        }
    }
    if !text.is_empty() {
        text.insert_str(0, "\n# Prefixes to replace in the reports' paths.\nremap:\n");
    }
    text
}
