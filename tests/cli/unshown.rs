//! Files that a diff mentions without showing their lines.

use crate::patch::source;
use crate::support::*;

const EDIT: &str = "diff -ru old/src/a.c new/src/a.c\n--- old/src/a.c\n+++ new/src/a.c\n\
                    @@ -1 +1,2 @@\n statement(1);\n+statement(2);\n";

#[test]
fn an_only_in_line_is_an_error_if_a_rule_needs_that_files_change() {
    let project = Project::with(&[
        ("src/a.c", &source(1..=2)),
        ("src/net/fresh.c", &source(11..=18)),
        ("NOTES.md", "notes\n"),
        ("c.info", &(ratio("src/a.c", 2, 2) + &ratio("src/net/fresh.c", 0, 8))),
    ]);
    let (patch, file) = ("patch: {lines: 80}", "Only in new/src/net: fresh.c\n");
    for (policy, line, code) in [
        (patch, file, 2),
        (patch, "Only in new/src: net\n", 2),
        (patch, "Only in new: NOTES.md\n", 0),
        (patch, "Only in old/src: gone.c\n", 0),
        ("rules: [{lines: 10}]", file, 0),
        ("rules: [{paths: src/a.c, patch: {lines: 80}}]", file, 0),
        ("{exclude: [src/net], patch: {lines: 80}}", file, 0),
    ] {
        project.write(".covkeeper.yml", policy);
        for diff in [[line, EDIT], [EDIT, line]] {
            project.write("../change.diff", diff.concat());
            let run = project.run(&["check", "c.info", "--diff", "../change.diff"]);
            assert_eq!(run.code, code, "{policy}, {line}{}", run.stderr);
            if code == 2 {
                run.says("`src/net/fresh.c`").says("diff -ruN");
            }
        }
    }
}
