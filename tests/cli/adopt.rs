//! From nothing to a ratcheting gate: `init`, `ratchet`, the schema and the starting policies.

use crate::support::*;

fn without_policy() -> Project {
    let project = Project::shop();
    std::fs::remove_file(project.root.join(".covkeeper.yml")).unwrap();
    project
}

#[test]
fn init_writes_a_policy_that_passes_and_never_overwrites_unasked() {
    let project = without_policy();
    let said = project.run(&["init"]).exits(0).prints("uses: OWNER/covkeeper@").stdout;
    insta::assert_snapshot!(said + &project.read(".covkeeper.yml"));
    assert_eq!(project.run(&["check"]).exits(0).stderr, "");
    project.run(&["ratchet"]).exits(0).prints("Nothing to tighten");
    project.write(".covkeeper.yml", "mine");
    project.run(&["init"]).exits(2).says("--force");
    assert_eq!(project.read(".covkeeper.yml"), "mine");
    project.run(&["init", "--force"]).exits(0);
}

#[test]
fn init_passes_on_every_kind_of_report() {
    for report in [
        "go.out",
        "jacoco.xml",
        "istanbul-summary.json",
        "llvm-19.json",
        "pasted-2.5-templates.txt",
        "genhtml-1.16-branches/index.html",
    ] {
        let project = Project::new();
        project.run(&["init", &fixture(report)]).exits(0);
        project.run(&["check"]).exits(0);
    }
}

#[test]
fn without_a_report_init_says_how_to_make_one() {
    Project::with(&[("go.mod", "module m")]).run(&["init"]).exits(2).says("go test -coverprofile");
}

#[test]
fn ratchet_changes_only_numbers_and_never_loosens() {
    let policy = |[a, b, c, d]: [&str; 4]| {
        format!(
            "\u{feff}# déjà 10\r\nrules:\r\n  - paths: src/core   # 10\r\n    lines: {a}\r\n    functions: 99\r\n    branches: {{min: '{b}%', max_uncovered: {c}}}\r\n  \
             - {{paths: include, lines: &floor {d}}}\r\n  - {{paths: src, per: directory, lines: *floor, mcdc: 5}}\r\npatch: {{lines: 10}}\r\n"
        )
    };
    let (project, before) = (Project::shop(), policy(["10", "10.5", "500", "10"]));
    project.write(".covkeeper.yml", &before);
    project
        .run(&["ratchet", "coverage.info", "--dry-run"])
        .exits(0)
        .prints("src/core: lines min 10 -> 76");
    assert_eq!(project.read(".covkeeper.yml"), before);
    project.run(&["ratchet", "coverage.info"]).exits(0);
    assert_eq!(project.read(".covkeeper.yml"), policy(["76", "55", "21", "40"]));
    project
        .run(&["ratchet", "coverage.info"])
        .exits(0)
        .prints("Nothing to tighten. Limits that are missed");
}

#[test]
fn the_functions_to_test_next_close_the_gap() {
    let verdict = Project::shop().judge("rules: [{paths: src/io, lines: 80}]", &["coverage.info"]);
    assert_eq!(verdict["findings"][0]["needed"], 5);
    assert_eq!(
        each(&verdict["findings"][0]["next"], "function"),
        ["shop::export_legacy(int)", "shop::pad(int)"]
    );
}

#[test]
fn the_committed_schema_is_current_and_agrees_with_validate() {
    let printed = Project::new().run(&["schema"]).exits(0);
    assert_eq!(
        printed.stdout,
        std::fs::read_to_string(repository().join("policy.schema.json")).unwrap(),
        "run `covkeeper schema > policy.schema.json`"
    );
    let accepts =
        |yaml: &str| jsonschema::is_valid(&printed.json(), &serde_yaml::from_str(yaml).unwrap());
    for entry in std::fs::read_dir(repository().join("policies")).unwrap() {
        assert!(accepts(&std::fs::read_to_string(entry.unwrap().path()).unwrap()));
    }
    for mistake in [
        "rulez: []",
        "rules: [{lines: 101}]",
        "rules: [{lines: 1, per: dir}]",
        "waivers: [{rule: a}]",
        "patch: {lines: {max_drop: 1}}",
    ] {
        assert!(!accepts(mistake), "{mistake}");
        Project::with(&[(".covkeeper.yml", mistake)]).run(&["validate"]).exits(2);
    }
}

#[test]
fn each_starting_policy_gives_the_verdict_that_it_should() {
    let judged = |name: &str, project: Project, reports: &[&str]| {
        let mut codes = each(
            &project.judge(
                &std::fs::read_to_string(repository().join(format!("policies/{name}.yml")))
                    .unwrap(),
                reports,
            )["findings"],
            "code",
        );
        codes.sort();
        codes.dedup();
        codes.join(" ")
    };
    assert_eq!(judged("starter", Project::shop(), &[]), "below-threshold");
    assert_eq!(judged("legacy", Project::shop(), &[]), "baseline-missing");
    assert_eq!(judged("cpp-library", Project::shop(), &[]), "function-not-run");
    assert_eq!(
        judged("safety-critical", Project::shop(), &[&fixture("lcov-2.5-mcdc.info")]),
        "below-threshold"
    );
    let project = Project::with(&[
        ("web/coverage/lcov.info", &ratio("src/a.js", 9, 10)),
        ("api/coverage.out", "mode: set\nm/a.go:1.1,2.2 1 0\n"),
        ("api/go.mod", "module m"),
    ]);
    project.write("engine/build/coverage.info", ratio("/ci/engine/e.cpp", 9, 10));
    project.touch(&["web/src/a.js", "api/a.go", "engine/e.cpp"]);
    assert_eq!(judged("monorepo", project, &[]), "below-threshold");
}

#[test]
fn completions_and_the_manual_know_every_option() {
    Project::new().run(&["completions", "bash"]).exits(0).prints("--baseline-id");
    Project::new()
        .run(&["man"])
        .exits(0)
        .prints(".TH covkeeper")
        .prints("COVKEEPER BASELINE SAVE")
        .prints("dry\\-run");
}

#[test]
fn a_policy_is_edited_and_quoted_by_line_whatever_its_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let policy = |limit: &str| ["reports: r", "rules:", limit, "    name: all", ""].join(end);
        let project = Project::with(&[
            ("r", &ratio("a.c", 1, 2)),
            (".covkeeper.yml", &policy("  - lines: 10")),
        ]);
        project.run(&["ratchet"]).exits(0);
        assert_eq!(project.read(".covkeeper.yml"), policy("  - lines: 49"));
        project.write(".covkeeper.yml", policy("  - linez: 10"));
        project.run(&["validate"]).exits(2).says(".covkeeper.yml:3:5");
    }
}
