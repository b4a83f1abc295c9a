//! Function contracts: instances, bodies, exclusions, waivers and `explain`.

use crate::support::*;

fn judge(policy: &str) -> serde_json::Value {
    Project::shop().judge(policy, &["coverage.info", "--today", "2027-03-01"])
}

fn names(project: &Project, arguments: &[&str]) -> Vec<String> {
    let run = project.run(&[&["functions", "--format", "json"], arguments].concat());
    each(&run.exits(0).json()["functions"], "name")
}

#[test]
fn whatever_functions_prints_selects_that_function_alone() {
    let project = Project::shop();
    for report in [
        "coverage.info".to_owned(),
        fixture("llvm-19-lcov.info"),
        fixture("rust-v0-lcov.info"),
        fixture("rust-legacy-branches-lcov.info"),
    ] {
        for name in names(&project, &[&report]) {
            assert_eq!(names(&project, &[&report, "--match", &name]), [&*name]);
        }
    }
}

#[test]
fn shards_from_different_compilers_and_demanglers_merge_into_one_function() {
    let project = Project::shop();
    let reports =
        ["coverage.info", &fixture("lcov-2.0-demangled.info"), &fixture("llvm-19-lcov.info")];
    assert!(file(&project.summary(&reports), "src/core/cart.cpp").contains("functions 17/21"));
    assert!(file(&project.summary(&reports[..2]), "src/core/cart.cpp").ends_with("symbols 20/28"));
    let shard =
        |line, hits| format!("SF:a.cpp\nFN:{line},_Z1fv\nFNDA:{hits},_Z1fv\nend_of_record\n");
    let project = Project::with(&[("gcc.info", &shard(1, 0)), ("clang.info", &shard(2, 5))]);
    assert_eq!(figures(&project.summary(&["."])["totals"]), "functions 1/1, symbols 1/1");
}

#[test]
fn uncovered_lists_only_what_never_ran() {
    assert_eq!(
        names(&Project::shop(), &["--uncovered", "--match", "Cart::*"]),
        ["shop::Cart::operator[](int) const"]
    );
}

#[test]
fn a_wrong_overload_lists_the_right_ones() {
    let verdict = judge("rules: [{require: ['Cart::add(Cents)']}]");
    assert_eq!(findings(&verdict), ["function-not-found Cart::add(Cents)"]);
    assert_eq!(verdict["findings"][0]["suggestions"].as_array().unwrap().len(), 3);
}

#[test]
fn instances_are_distinct_template_arguments() {
    let verdict = judge(
        "rules: [{require: [{function: larger, instances: all}, {function: 'GiftCart::~GiftCart', instances: all}]}]",
    );
    assert_eq!(
        each(&verdict["findings"], "message"),
        [
            "`shop::larger(auto, auto)`: 1 of its 3 instances never ran: `shop::larger<long>(long, long)`"
        ]
    );
    let verdict = judge("rules: [{require: ['Stack<int, 4>::pop', 'Stack<char, 2>::pop']}]");
    assert_eq!(findings(&verdict), ["function-not-run shop::Stack<char, 2>::pop()"]);
}

#[test]
fn a_body_is_the_same_with_or_without_end_lines() {
    for report in ["coverage.info".to_owned(), fixture("lcov-1.16-merged.info")] {
        let verdict = Project::shop()
            .judge("rules: [{require: [{function: Cart::total, lines: 90}]}]", &[&report]);
        let found = ["scope", "line", "covered", "total", "needed"]
            .map(|field| each(&verdict["findings"], field).concat());
        assert_eq!(found, ["function", "60", "7", "10", "2"], "{report}");
    }
}

#[test]
fn each_function_can_be_a_unit() {
    let verdict = judge("rules: [{paths: src/io, per: function, lines: 80}]");
    assert_eq!(
        findings(&verdict),
        ["below-threshold shop::export_legacy(int)", "below-threshold shop::pad(int)"]
    );
}

#[test]
fn a_function_that_never_ran_is_not_credited_with_inlined_code_below_it() {
    let project = Project::new();
    project.write(
        "c.info",
        "SF:a.c\nFN:1,idle\nFNDA:0,idle\nDA:1,0\nDA:2,0\nDA:5,9\nDA:6,9\nDA:7,9\nDA:8,0\nend_of_record\n",
    );
    let verdict = project.judge("rules: [{per: function, lines: 50}]", &["c.info"]);
    assert_eq!(findings(&verdict), ["below-threshold idle"]);
    assert_eq!([&verdict["findings"][0]["covered"], &verdict["findings"][0]["total"]], [0, 2]);

    project.write(".covkeeper.yml", "exclude: {functions: [idle]}");
    assert!(file(&project.summary(&["c.info"]), "a.c").contains("lines 3/4"));
}

#[test]
fn a_body_needs_line_detail() {
    let page = fixture("pasted-2.5-differential-main.txt");
    let verdict = Project::shop().judge(
        "rules: [{require: [{function: Cart::total, lines: 1}]}, {per: function, lines: 1}]",
        &[&page],
    );
    assert_eq!(
        findings(&verdict),
        ["no-data shop::Cart::total() const", "no-data src/core/cart.cpp"]
    );
}

#[test]
fn an_excluded_function_takes_its_lambdas_lines_and_branches() {
    let project = Project::shop();
    let cart = |exclude: &str| {
        project.write(".covkeeper.yml", format!("exclude: {{{exclude}}}"));
        file(&project.summary(&["coverage.info"]), "src/core/cart.cpp")
    };
    assert_eq!(
        cart("functions: Cart::total"),
        "branches 20/30, functions 15/18, lines 35/42, symbols 18/25"
    );
    assert_eq!(
        cart("exception_branches: true"),
        "branches 25/33, functions 17/21, lines 42/52, symbols 20/28"
    );
}

#[test]
fn excluding_a_generated_function_leaves_the_real_one_on_its_line() {
    let report = "SF:a.cpp\nFN:1,_Z1fv\nFN:1,_GLOBAL__sub_I_a.cpp\nFNDA:1,_GLOBAL__sub_I_a.cpp\nDA:1,0\nDA:2,0\nend_of_record\n";
    let project = Project::with(&[
        ("a.info", report),
        (".covkeeper.yml", "exclude: {functions: ['_GLOBAL__sub_I_*']}"),
    ]);
    assert_eq!(
        figures(&project.summary(&["a.info"])["totals"]),
        "functions 0/1, lines 0/2, symbols 0/1"
    );
}

#[test]
fn a_waiver_shields_only_what_fits_all_its_fields() {
    let rules = "rules: [{name: a, per: directory, lines: 60, require: [export_legacy, gone]}]";
    for (waiver, severities) in [
        ("function: export_legacy", "error error waived"),
        ("path: src/io/**, metric: lines", "error error waived"),
        ("path: src/io", "error waived waived"),
        ("rule: a", "error waived waived"),
        ("function: gone", "error error error warning"),
        ("function: gone, code: function-not-found", "error error waived"),
        ("function: export_legacy, path: src/core", "error error error warning"),
        ("function: export_legacy, until: 2027-03-01", "error error waived"),
        ("function: export_legacy, until: 2027-02-28", "error error error warning"),
    ] {
        let verdict = judge(&format!("{rules}\nwaivers: [{{{waiver}, reason: why}}]"));
        assert_eq!(each(&verdict["findings"], "severity").join(" "), severities, "{waiver}");
    }
}

#[test]
fn a_waiver_needs_a_reason_a_subject_and_a_real_date() {
    for (waiver, expected) in [
        ("rule: a", "no `reason`"),
        ("reason: x", "shield everything"),
        ("rule: a, reason: x, until: 2027-02-30", "not a date"),
    ] {
        Project::with(&[(".covkeeper.yml", &format!("waivers: [{{{waiver}}}]"))])
            .run(&["validate"])
            .exits(2)
            .says(expected);
    }
}

const WAIVED: &str = "reports: coverage.info
exclude: {paths: [tests], functions: [never_called]}
rules:
  - {name: api, require: [export_legacy, {function: 'Stack::push', instances: all}], severity: warning}
  - {name: floor, per: directory, lines: 40}
waivers:
  - {function: export_legacy, reason: Needs a printer, until: 2027-03-01}
  - {function: pad, reason: Soon, until: 2020-01-01}
  - {rule: flor, reason: Old}
";

#[test]
fn waived_expired_and_unused_are_visible() {
    let project = Project::shop();
    project.write(".covkeeper.yml", WAIVED);
    let print = |format| {
        project.run(&["check", "--today", "2027-01-01", "--format", format]).exits(0).stdout
    };
    insta::assert_snapshot!(print("text") + &print("markdown"));
}

#[test]
fn explain_tells_the_story_of_a_path_or_a_function() {
    let project = Project::shop();
    project.write(".covkeeper.yml", WAIVED);
    let subjects =
        ["src/io/legacy.cpp", "src/io", "tests/shard_a.cpp", "Stack::push", "never_called"];
    insta::assert_snapshot!(
        subjects
            .map(|subject| project
                .run(&["explain", subject, "--today", "2027-01-01"])
                .exits(0)
                .stdout)
            .join("\n")
    );
    project.run(&["explain", "legacy.cpp"]).exits(2).says("`src/io/legacy.cpp`");
}

#[test]
fn a_waiver_for_one_instance_does_not_shield_another() {
    let passes = |waived| {
        judge(&format!(
            "rules: [{{require: [{{function: Stack::pop, instances: all}}]}}]\nwaivers: [{{function: '{waived}', reason: x}}]"
        ))["passed"]
            == true
    };
    assert_eq!(["Stack<int, 4>::pop", "Stack<char, 2>::pop"].map(passes), [false, true]);
}

#[test]
fn a_waiver_picks_the_closest_overload_under_its_own_path() {
    let report =
        functions("a.cpp", &[("_ZN1A1fEv", 1, 0)]) + &functions("b.cpp", &[("_ZNK1A1fEv", 1, 0)]);
    let policy = "rules: [{per: function, lines: 80}]\n\
                  waivers: [{path: b.cpp, function: 'A::f()', reason: old}]";
    let verdict = Project::with(&[("r", &report)]).judge(policy, &["r"]);
    assert_eq!(error_paths(&verdict), ["a.cpp"]);
}
