//! A rule's `per` holds for its `patch` limits.

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

/// Each finding with the figure of its new code, in alphabetical order.
fn failures(project: &Project, rule: &str) -> Vec<String> {
    let verdict = project.judge(&format!("rules: [{{{rule}}}]"), &["c.info", "--base", "HEAD"]);
    let describe = |(name, finding): (String, &Value)| {
        assert_eq!(finding["scope"], "patch");
        let unit = name.split_once(' ').map_or("all", |(_, unit)| unit);
        let slash = if finding["directory"] == true { "/" } else { "" };
        format!("{unit}{slash} {}/{}", finding["covered"], finding["total"])
    };
    let listed = findings(&verdict).into_iter().zip(verdict["findings"].as_array().unwrap());
    let mut failures: Vec<_> = listed.map(describe).collect();
    failures.sort();
    failures
}

#[test]
fn each_file_or_directory_is_judged_on_its_own_new_code() {
    let project = Project::with(&[("core/old.c", &source(1..=4))]);
    project.commit();
    project.write("core/big.c", source(101..=120));
    project.write("core/tiny.c", source(201..=202));
    project.write("net/small.c", source(301..=303));
    let untested =
        ratio("core/old.c", 0, 4) + &ratio("core/tiny.c", 0, 2) + &ratio("net/small.c", 0, 3);
    project.write("c.info", untested + &ratio("core/big.c", 20, 20));
    for (rule, expected) in [
        ("patch: {lines: 80}", &[][..]),
        ("per: directory, patch: {lines: 80}", &["net/ 0/3"]),
        ("per: file, patch: {lines: 80}", &["core/tiny.c 0/2", "net/small.c 0/3"]),
        ("per: file, paths: core, patch: {lines: 80}", &["core/tiny.c 0/2"]),
        ("per: file, patch: {lines: {min: 80, grace: 2}}", &["net/small.c 0/3"]),
        ("patch: {lines: {max_uncovered: 3}}", &["all 20/25"]),
        ("per: file, patch: {lines: {max_uncovered: 3}}", &[]),
    ] {
        assert_eq!(failures(&project, rule), expected, "{rule}");
    }
}

#[test]
fn each_function_is_a_unit_and_so_is_a_files_code_outside_them() {
    let project = Project::with(&[("a.c", &source(1..=4))]);
    project.commit();
    project.write("a.c", source(1..=29));
    for (hits, expected) in [(1, &["small 0/3"][..]), (0, &["a.c 0/2", "small 0/3"])] {
        let report = functions("a.c", &[("old", 4, 0), ("big", 20, 1), ("small", 3, 0)]);
        let outside = format!("DA:28,{hits}\nDA:29,{hits}\nend_of_record");
        project.write("c.info", report.replace("end_of_record", &outside));
        assert_eq!(failures(&project, "per: file, patch: {lines: 80}"), NONE);
        assert_eq!(failures(&project, "per: function, patch: {lines: 80}"), expected);
    }
}
