//! Required functions.

use crate::support::*;

fn required(entry: &str) -> Vec<String> {
    findings(
        &Project::shop().judge(&format!("rules:\n- require:\n  - {entry}\n"), &["coverage.info"]),
    )
}

#[test]
fn a_name_requires_every_overload_unless_any_will_do() {
    assert_eq!(required("Cart::add"), NONE);
    assert_eq!(required("Money::Money"), ["function-not-run shop::Money::Money(long, int)"]);
    assert_eq!(required("{function: Money::Money, match: any}"), NONE);
    assert_eq!(
        required("{function: export_legacy, match: any}"),
        ["function-not-run shop::export_legacy(int)"]
    );
}

#[test]
fn variants_and_instances_are_one_function() {
    for name in [
        "Entity::~Entity",
        "GiftCart::GiftCart",
        "Stack::push",
        "larger",
        "shop::check_index",
        "Cart::total",
    ] {
        assert_eq!(required(name), NONE, "{name}");
    }
    assert_eq!(required("Stack::size"), ["function-not-run shop::Stack::size() const"]);
}

#[test]
fn min_hits_counts_calls() {
    assert_eq!(required("{function: check_index, min_hits: 3}"), NONE);
    assert_eq!(
        required("{function: check_index, min_hits: 4}"),
        ["function-not-run shop::check_index(int, int)"]
    );
}

#[test]
fn a_miss_suggests_the_nearest_name_or_says_where_the_function_is() {
    let project = Project::shop();
    let verdict = project.judge(
        "rules: [{paths: src/core, require: [Cart::totl, parse_cents]}]",
        &["coverage.info"],
    );
    assert_eq!(
        findings(&verdict),
        ["function-not-found Cart::totl", "function-not-found parse_cents"]
    );
    assert_eq!(verdict["findings"][0]["suggestions"][0], "shop::Cart::total");
    assert!(each(&verdict["findings"], "message")[1].contains("src/util/parse.cpp"));
}

#[test]
fn a_report_without_function_names_is_no_evidence() {
    let project = Project::with(&[("a.info", "SF:a.c\nFNF:2\nFNH:2\nDA:1,1\nend_of_record\n")]);
    assert_eq!(findings(&project.judge("rules: [{require: f}]", &["a.info"])), ["no-data f"]);
}

/// Files are searched in one way for a few patterns, and in another for many.
#[test]
fn each_of_many_requirements_is_checked() {
    let records: String =
        (1..=40).map(|at| format!("FN:{at},f{at}x\nFNDA:{},f{at}x\n", at % 20)).collect();
    let project = Project::with(&[("r", &format!("SF:a.c\n{records}end_of_record\n"))]);
    for absent in [0, 31, 32, 33, 60] {
        let names: String = (0..absent).map(|at| format!("absent{at}, ")).collect();
        let verdict = project.judge(&format!("rules: [{{require: [{names}f1x, f40x]}}]"), &["r"]);
        let mut found = findings(&verdict);
        found.retain(|finding| !finding.starts_with("function-not-found absent"));
        assert_eq!(found, ["function-not-run f40x"], "after {absent} others");
    }
}
