//! `report-stale`: a report that was made before the change.

use crate::source::{PATCH, changed, measured, verdict};
use crate::support::*;

const FEE: &str = "int fee(int n) {\n  log(n);\n  return n;\n}\n";
const TAX: &str = "int tax(int n) {\n  log(n / 5);\n  return n / 5;\n}\n";

/// `tax` is deleted from the end of `path`.
fn shortened(policy: &str, path: &str) -> Project {
    changed(policy, &[(path, &[FEE, TAX].concat()), ("b.c", FEE)], &[(path, FEE)])
}

fn with_both_functions(path: &str) -> String {
    measured(path, &[1, 2, 3, 5, 6, 7], &[])
}

fn check(project: &Project, reports: &[(&str, &str)]) -> Run {
    reports.iter().for_each(|(name, report)| project.write(name, report));
    let names = reports.iter().map(|(name, _)| *name);
    project.run(&Vec::from_iter(["check", "--base", "HEAD"].into_iter().chain(names)))
}

#[test]
fn a_report_with_lines_past_the_end_is_refused() {
    check(&shortened(PATCH, "a.c"), &[("c.info", &with_both_functions("a.c"))])
        .exits(2)
        .says("`c.info` is stale, or doesn't fit `a.c`")
        .says("it measures line 7, and the file ends at line 4 (report-stale)");
}

#[test]
fn one_record_just_past_the_end_is_normal() {
    let verdict = verdict(&shortened(PATCH, "a.c"), &measured("a.c", &[1, 2, 3, 5], &[]));
    assert_eq!(each(&verdict["warnings"], "code"), NONE);
}

#[test]
fn a_report_whose_function_has_not_moved_with_the_code_is_refused() {
    let project = changed(PATCH, &[("a.c", FEE)], &[("a.c", &[TAX, FEE].concat())]);
    let (stale, fresh) = (&[("fee", 4, 1)], &[("tax", 4, 1), ("fee", 4, 1)]);
    check(&project, &[("c.info", &functions("a.c", stale))])
        .exits(2)
        .says("it has `fee` at line 1, where that was before the change");
    check(&project, &[("c.info", &functions("a.c", fresh))]).exits(0);
}

#[test]
fn a_report_whose_lines_now_lie_on_comments_is_refused() {
    let (old, new) = ("a()\n\nb()\n\nc()\n", "a()\nz()\n# Why.\nb()\n# Why.\nc()\n");
    let project = changed(PATCH, &[("a.py", old)], &[("a.py", new)]);
    check(&project, &[("c.info", &measured("a.py", &[1, 3, 5], &[]))])
        .exits(2)
        .says("it measures line 3, which had code only before the change");
    check(&project, &[("c.info", &measured("a.py", &[1, 2, 4, 6], &[]))]).exits(0);
}

#[test]
fn the_stale_one_among_several_reports_is_named() {
    let (fresh, stale) = (measured("a.c", &[1, 2, 3], &[]), with_both_functions("a.c"));
    let reports = [("1.info", &*fresh), ("2.info", &stale), ("3.info", &fresh)];
    let run = check(&shortened(PATCH, "a.c"), &reports).exits(2).says("`2.info` is stale");
    assert!(!run.stderr.contains("1.info") && !run.stderr.contains("3.info"), "{}", run.stderr);
}

#[test]
fn it_is_only_a_warning_if_the_policy_does_not_need_the_change() {
    let verdict = verdict(&shortened("rules: [{lines: 100}]", "a.c"), &with_both_functions("a.c"));
    assert_eq!(each(&verdict["warnings"], "code"), ["report-stale"]);
    assert_eq!(verdict["passed"], true);
}

#[test]
fn it_is_only_a_warning_for_a_generators_input() {
    let verdict = verdict(&shortened(PATCH, "a.y"), &with_both_functions("a.y"));
    assert_eq!(each(&verdict["warnings"], "code"), ["report-stale"]);
    assert_eq!(verdict["passed"], true);
}

#[test]
fn it_never_concerns_an_excluded_or_an_unchanged_file() {
    let project = shortened(&format!("{PATCH}exclude: [a.c]"), "a.c");
    let verdict = verdict(&project, &(with_both_functions("a.c") + &with_both_functions("b.c")));
    assert_eq!(each(&verdict["warnings"], "code"), NONE);
    assert_eq!(verdict["passed"], true);
}
