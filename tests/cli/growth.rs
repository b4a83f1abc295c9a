//! Inputs that are large in one way: the shortcuts taken for them, and the limits. Nothing is timed.

use std::ops::RangeInclusive;

use crate::support::*;

/// The text once for each number, which takes the place of every `@`.
fn numbered(numbers: RangeInclusive<u32>, text: &str) -> String {
    numbers.map(|number| text.replace('@', &number.to_string()) + "\n").collect()
}

/// Over 4 MiB, with one covered line of two in each file.
fn shard(paths: &[&str], covered: u32) -> String {
    let lines = [(1, u64::from(covered == 1)), (2, u64::from(covered == 2))];
    let sections: String = paths.iter().map(|path| section(path, &lines)).collect();
    format!("{sections}#{}\n", " ".repeat(10_000)).repeat(430)
}

#[test]
fn large_shards_merge_however_they_spell_their_paths() {
    let project = Project::with(&[
        ("src/a.c", ""),
        ("src/b.c", ""),
        ("one", &shard(&["/ci/src/a.c", "/ci/src/b.c", "/usr/include/x.h"], 1)),
        ("two", &shard(&["/ci/src/a.c", "/usr/include/x.h"], 2)),
        ("elsewhere", &shard(&["/other/src/a.c", "/other/src/b.c"], 2)),
        ("small", &section("src/b.c", &[(3, 0)])),
    ]);
    for (reports, expected) in [
        (&["one", "two"][..], "lines 3/4"),
        (&["small", "two", "one"], "lines 3/5"),
        (&["one", "elsewhere", "two"], "lines 4/4"),
        (&["elsewhere", "one", "two"], "lines 4/4"),
    ] {
        assert_eq!(figures(&project.summary(reports)["totals"]), expected, "{reports:?}");
    }
}

#[test]
fn large_shards_that_mean_different_files_by_one_path_stay_apart() {
    let project = Project::with(&[
        ("api/src/a.c", ""),
        ("web/src/a.c", ""),
        ("api/lcov.info", &shard(&["src/a.c"], 1)),
        ("web/lcov.info", &shard(&["src/a.c"], 2)),
    ]);
    let summary = project.summary(&["api/lcov.info", "web/lcov.info"]);
    assert_eq!(["api/src/a.c", "web/src/a.c"].map(|path| file(&summary, path)), ["lines 1/2"; 2]);
}

#[test]
fn a_large_shard_that_is_cut_off_is_named() {
    let whole = shard(&["a.c"], 1);
    let project = Project::with(&[("whole", &whole), ("cut", &format!("{whole}SF:a.c\nDA:1,1\n"))]);
    project.run(&["summary", "whole", "cut"]).exits(2).says("cut: line").says("is cut off");
}

#[test]
fn only_the_first_idle_exclusions_get_a_suggestion() {
    let project =
        Project::with(&[("r", &numbered(1..=30, "SF:src/part@/a.c\nDA:1,1\nend_of_record"))]);
    let policy = format!("rules: [{{lines: 1}}]\nexclude:\n{}", numbered(1..=30, "- src/prat@/**"));
    let messages = each(&project.judge(&policy, &["r"])["warnings"], "message");
    let count = |text| messages.iter().filter(|message| message.contains(text)).count();
    assert_eq!((count("matches no file"), count("did you mean")), (30, 20));
}

#[test]
fn each_of_many_patterns_selects_its_own_functions() {
    let report = numbered(1..=50, "SF:@.cpp\nFN:1,shop::Part@::step(int)\nend_of_record");
    let project = Project::with(&[("r", &report)]);
    let patterns = numbered(1..=40, "  - /Part@::st(ep|op)/") + &numbered(41..=45, "  - Part@::*");
    let verdict = project.judge(&format!("rules:\n- require:\n{patterns}"), &["r"]);
    let expected = numbered(1..=45, "function-not-run shop::Part@::step(int)");
    assert_eq!(findings(&verdict), Vec::from_iter(expected.lines()));
}

#[test]
fn each_of_many_waivers_shields_its_own_lines() {
    let report = |hits| {
        let function = format!("FN:@0,get@_\nFNDA:{hits},get@_\nDA:@0,{hits}\nDA:@5,{hits}");
        format!("SF:a.c\n{}end_of_record\n", numbered(1..=50, &function))
    };
    let project = Project::with(&[("before", &report(1)), ("after", &report(0))]);
    let waiver = "- {function: get@_, reason: old}";
    let waivers = numbered(21..=50, waiver) + &numbered(1..=19, waiver);
    let policy = format!("rules: [{{lines: {{max_lost: 0}}}}]\nwaivers:\n{waivers}");
    let verdict = project.judge(&policy, &["after", "--baseline", "before"]);
    assert_eq!(findings(&verdict), ["coverage-lost"]);
    assert_eq!(each(&verdict["findings"][0]["spans"], "function"), ["get20_"]);
}

#[test]
fn functions_that_share_one_line_are_followed_by_name() {
    let before = format!("SF:a.js\n{}end_of_record\n", numbered(1..=20, "FN:1,f@\nFNDA:1,f@"));
    let after = before.replace("FNDA:1,f17", "FNDA:0,f17");
    let project = Project::with(&[("before", &before), ("after", &after)]);
    let verdict =
        project.judge("rules: [{functions: {max_lost: 0}}]", &["after", "--baseline", "before"]);
    assert_eq!(each(&verdict["findings"][0]["spans"], "function"), ["f17"]);
}

#[test]
fn a_verdict_that_no_memory_would_hold_is_refused() {
    let report = numbered(1..=5000, "SF:@.c\nFN:1,f\nDA:1,0\nend_of_record");
    let project = Project::with(&[("r", &report)]);
    for (rules, limit) in [
        (numbered(1..=51, "- {per: file, lines: 80}"), "more than 250,000 findings"),
        (numbered(1..=4001, "- {lines: 80}"), "more than 20 million files"),
        (numbered(1..=201, "- {require: f}"), "more than 1 million symbols"),
    ] {
        project.write(".covkeeper.yml", format!("rules:\n{rules}"));
        project.run(&["check", "r"]).exits(2).says(limit);
    }
}

#[test]
fn patterns_that_name_the_same_functions_over_and_over_are_refused() {
    let report = numbered(1..=5000, "SF:@.c\nFN:1,f\nDA:1,0\nend_of_record");
    let project = Project::with(&[("r", &report)]);
    for (start, entry, key) in [
        ("exclude:\n  functions:", "  - /f|@/", "`exclude.functions`"),
        ("waivers:", "- {function: f, reason: no. @}", "`waivers`"),
    ] {
        let rules = "rules: [{per: function, lines: 80}]";
        let policy = |count| format!("{rules}\n{start}\n{}", numbered(1..=count, entry));
        project.judge(&policy(201), &["r"]);
        project.write(".covkeeper.yml", policy(202));
        project.run(&["check", "r"]).exits(2).says(key).says("more than 1 million times");
    }
}

#[test]
fn waivers_are_not_counted_where_no_rule_has_a_use_for_them() {
    let report = numbered(1..=5000, "SF:@.c\nFN:1,f\nDA:1,1\nend_of_record");
    let waivers = numbered(1..=202, "- {function: f, reason: no. @}");
    let policy = format!("rules: [{{lines: 80}}]\nwaivers:\n{waivers}");
    assert_eq!(Project::with(&[("r", &report)]).judge(&policy, &["r"])["passed"], true);
}

#[test]
fn a_waivers_pattern_counts_only_under_its_path() {
    let report = numbered(1..=2000, "SF:@.c\nFN:1,f\nDA:1,0\nend_of_record");
    let waivers = numbered(2..=2000, "- {path: @.c, function: f, reason: old}");
    let policy = format!("rules: [{{per: function, lines: 80}}]\nwaivers:\n{waivers}");
    let verdict = Project::with(&[("r", &report)]).judge(&policy, &["r"]);
    assert_eq!(error_paths(&verdict), ["1.c"]);
}

#[test]
fn regular_expressions_that_no_memory_would_hold_are_refused() {
    let policy = format!("rules:\n- require:\n{}", numbered(1..=100, "  - /a{100000}[@]/"));
    Project::with(&[(".covkeeper.yml", &policy)]).run(&["validate"]).exits(2).says("128 MiB");
}
