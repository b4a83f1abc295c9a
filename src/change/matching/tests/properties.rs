//! What holds however a program is laid out.

use imara_diff::{Algorithm, Diff, InternedInput};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::programs::PROGRAMS;
use super::{comparisons, new_lines};
use crate::change::Change;
use crate::source::parse;
use crate::testing::seeded;

fn layout() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 1..40)
}

/// The lines that a hunk removes and those that it adds, counted from 0.
type Hunk = (std::ops::Range<u32>, std::ops::Range<u32>);

fn unified_diff(path: &str, old: &str, new: &str, hunks: &[Hunk]) -> String {
    let mut diff = format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n");
    for (removed, added) in hunks {
        let [before, after] = [removed, added]
            .map(|lines| format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len()));
        diff += &format!("@@ -{before} +{after} @@\n");
        for (sign, text, lines) in [('-', old, removed), ('+', new, added)] {
            let lines = text.lines().skip(lines.start as usize).take(lines.len());
            diff.extend(lines.map(|line| format!("{sign}{line}\n")));
        }
    }
    diff
}

/// As with `--diff`, the old text is rebuilt from the hunks.
fn new_code_by_diff(path: &str, diff: &str, new: &str) -> Vec<(u32, u32)> {
    let Ok(mut change) = Change::parse(diff.as_bytes()) else { panic!("unreadable:\n{diff}") };
    let mut file = change.files.remove(0);
    let old = String::from_utf8(file.undo(new.as_bytes()).unwrap()).unwrap();
    file.refine(comparisons(&[(path, &old, new)]).remove(0));
    file.new_code
}

#[test]
fn the_programs_are_read_by_their_grammars() {
    for program in &PROGRAMS {
        let source = parse(program.path, &program.write(&[], None).text);
        assert!(source.outline.is_parsed && !source.outline.regions.is_empty(), "{}", program.path);
    }
}

#[test]
fn one_changed_token_makes_its_line_new_and_no_other() {
    for program in &PROGRAMS {
        let old = program.write(&[], None).text;
        for edit in 0..program.edit_count() {
            let new = program.write(&[], Some(edit));
            let expected = [new.edited_line.unwrap()];
            assert_eq!(new_lines(program.path, &old, &new.text), expected, "\n{}", new.text);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn another_layout_is_never_new_code(before in layout(), after in layout()) {
        for program in &PROGRAMS {
            let [old, new] = [&before, &after].map(|layout| program.write(layout, None).text);
            let found = new_lines(program.path, &old, &new);
            prop_assert!(found.is_empty(), "{found:?} in\n{new}\nwhich was\n{old}");
        }
    }

    #[test]
    fn a_changed_token_is_new_code_in_any_layout(
        before in layout(), after in layout(), edit in any::<Index>(),
    ) {
        for program in &PROGRAMS {
            let old = program.write(&before, None).text;
            let new = program.write(&after, Some(edit.index(program.edit_count())));
            let (line, new) = (new.edited_line.unwrap(), new.text);
            let found = new_lines(program.path, &old, &new);
            prop_assert!(found.contains(&line), "{found:?} lack {line} in\n{new}\nwhich was\n{old}");
        }
    }

    #[test]
    fn how_the_hunks_are_aligned_makes_no_difference(
        before in layout(), after in layout(), edit in any::<Index>(),
    ) {
        for program in &PROGRAMS {
            let old = program.write(&before, None).text;
            let new = program.write(&after, Some(edit.index(program.edit_count()))).text;
            let whole = [(0..old.lines().count() as u32, 0..new.lines().count() as u32)];
            let diff = Diff::compute(Algorithm::MyersMinimal, &InternedInput::new(&*old, &*new));
            let minimal: Vec<Hunk> = diff.hunks().map(|hunk| (hunk.before, hunk.after)).collect();
            let [by_whole, by_minimal] = [&whole[..], &minimal].map(|hunks| {
                new_code_by_diff(program.path, &unified_diff(program.path, &old, &new, hunks), &new)
            });
            prop_assert!(!by_whole.is_empty());
            prop_assert_eq!(by_whole, by_minimal);
        }
    }
}
