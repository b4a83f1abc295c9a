//! From nothing to a ratcheting gate: `init`, `ratchet`, the schema and the starting policies.

use serde_json::json;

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

/// Runs `init` and commits, and returns the policy.
fn adopt(project: &Project) -> serde_json::Value {
    project.commit();
    project.run(&["init"]).exits(0);
    project.commit();
    assert_eq!(project.run(&["check", "--base", "HEAD~"]).exits(0).stderr, "");
    serde_yaml::from_str(&project.read(".covkeeper.yml")).unwrap()
}

const FEE: &str = "def fee(cents):\n    return cents // 50\n";

#[test]
fn under_inits_policy_only_untested_product_code_and_a_lower_floor_fail() {
    let project = Project::with(&[
        ("shop/fee.py", FEE),
        ("shop/test_fee.py", FEE),
        ("shop/external/tax.py", FEE),
        ("external/six.py", FEE),
        ("scripts/release.py", FEE),
        ("setup.py", FEE),
    ]);
    let measured = ["shop/fee.py", "shop/test_fee.py", "shop/external/tax.py"];
    project.write("coverage.info", measured.map(|path| ratio(path, 2, 2)).concat());
    let policy = adopt(&project);
    assert_eq!(
        policy["exclude"],
        json!({"tests": true, "paths": ["external/**", "scripts/**", "setup.py"]})
    );
    assert_eq!(figures(&project.summary(&[])["totals"]), "lines 4/4");

    let judged = || findings(&project.run(&["check", "--base", "HEAD", "--format", "json"]).json());
    for path in ["tests/test_new.py", "external/six.py", "scripts/release.py", "setup.py"] {
        project.write(path, "print(1)\n");
    }
    assert_eq!(judged(), NONE);
    project.write("shop/refund.py", "def refund(cents):\n    return max(cents - 30, 0)\n");
    project.run(&["check", "--base", "HEAD"]).exits(1);
    assert_eq!(judged(), ["file-not-measured shop/refund.py"]);
    project.commit();
    project.write(".covkeeper.yml", project.read(".covkeeper.yml").replace("min: 80", "min: 10"));
    project.run(&["check", "--base", "HEAD"]).exits(1).prints("weakens the policy");
}

#[test]
fn init_honours_markers_if_the_source_has_any() {
    let source =
        "def fee(cents):\n    return cents // 50\ndef debug():  # pragma: no cover\n    print(1)\n";
    let project = Project::with(&[("fee.py", source), ("c.info", &ratio("fee.py", 2, 4))]);
    let policy = adopt(&project);
    assert_eq!(policy["exclude"]["markers"], true);
    assert_eq!(policy["rules"][0]["lines"], 99);

    project.write("fee.py", format!("{FEE}# LCOV_EXCL_START\ndef debug():\n"));
    project.run(&["init", "--force"]).exits(0).prints("fee.py");
    project.run(&["check"]).exits(0);
}

#[test]
fn init_passes_over_samples() {
    let (foreign, fitting) = (ratio("sample.py", 0, 2), ratio("shop/fee.py", 0, 2));
    let project = Project::with(&[
        (".gitignore", "/build\n/env\n"),
        ("shop/fee.py", FEE),
        ("src/test/resources/cut-off.lcov", "SF:sample.c\nDA:1,1\n"),
        ("build/resources/test/cut-off.lcov", "SF:sample.c\nDA:1,1\n"),
        ("env/pyvenv.cfg", ""),
        ("env/share/tool/coverage.info", &foreign),
        ("pkg/testdata/a.info", &fitting),
        ("examples/demo/fee.py", FEE),
        ("examples/demo/coverage.info", &ratio("examples/demo/fee.py", 0, 2)),
    ]);
    project.commit();
    project.run(&["init"]).exits(2).says("only what looks like samples");
    project.write("data/old.info", &foreign);
    project.write("tests/input.info", &fitting);
    project.write("build/tests/coverage.info", ratio("shop/fee.py", 2, 2));
    assert_eq!(adopt(&project)["reports"], json!(["build/tests/coverage.info"]));

    // The project's own report is never passed over for being damaged.
    project.write("build/more.info", "SF:shop/fee.py\nDA:1,1\n");
    project.run(&["init", "--force"]).exits(2).says("more.info");
}

#[test]
fn init_finds_the_next_runs_report_and_keeps_each_package_in_its_place() {
    let project = Project::with(&[
        (".gitignore", "runs\n"),
        ("web/src/fee.py", FEE),
        ("web/runs/2026-03-01_09_15/lcov.info", &ratio("src/fee.py", 2, 2)),
    ]);
    assert_eq!(
        adopt(&project)["reports"],
        json!([{"path": "web/runs/*/lcov.info", "root": "web"}])
    );
    std::fs::remove_dir_all(project.root.join("web/runs")).unwrap();
    project.write("web/runs/2026-03-02_11_40/lcov.info", ratio("src/fee.py", 1, 2));
    project.run(&["check"]).exits(1).prints("lines at 50.0%");

    // A wildcard never brings in a report that wasn't named.
    project.write("web/runs/2026-03-03_08_05/lcov.info", ratio("src/fee.py", 2, 2));
    project.run(&["init", "--force", "web/runs/2026-03-02_11_40/lcov.info"]).exits(0);
    assert_eq!(figures(&project.summary(&[])["totals"]), "lines 1/2");
}

#[test]
fn no_floor_rests_on_a_build_directory() {
    for package in ["", "engine/"] {
        let project = Project::with(&[(".gitignore", "*.info\ncmake-build*\nelsewhere\n")]);
        let [own, other] = ["src/fee.py", "lib/tax.py"].map(|path| format!("{package}{path}"));
        [&own, &other].iter().for_each(|path| project.write(path, FEE));
        let build = |directory: &str, covered: u32, covered_of_generated: u32| {
            let generated = format!("{package}{directory}/parser.py");
            project.write(&generated, FEE);
            let files = [(&own, covered), (&other, 2), (&generated, covered_of_generated)];
            project.write("c.info", files.map(|(path, count)| ratio(path, count, 2)).concat());
        };
        build("cmake-build-debug", 2, 2);
        adopt(&project);
        build("elsewhere", 2, 0);
        project.run(&["check"]).exits(0);
        build("elsewhere", 1, 2);
        project.run(&["check"]).exits(1);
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

#[test]
fn init_gives_each_package_a_suite_that_is_carried_only_past_documentation() {
    let project = Project::with(&[(".gitignore", "lcov.info\n"), ("yarn.lock", "")]);
    for package in ["apps/web", "libs/web", "libs/my tax"] {
        project.write(&format!("{package}/package.json"), "{}");
        project.write(&format!("{package}/src/index.js"), "run();\n");
        project.write(&format!("{package}/coverage/lcov.info"), ratio("src/index.js", 1, 1));
    }
    project.commit();
    project.run(&["init"]).exits(0).prints("3 suites");
    assert!(project.read(".covkeeper.yml").contains("# inputs: [\"apps/web\", \"yarn.lock\"]"));
    let verdict = project.run(&["check", "--format", "json"]).exits(0).json();
    assert_eq!(each(&verdict["suites"], "name"), ["apps-web", "my-tax", "libs-web"]);

    project.commit();
    project.run(&["baseline", "save"]).exits(0);
    std::fs::remove_file(project.root.join("apps/web/coverage/lcov.info")).unwrap();
    project.write("README.md", "Shop");
    project.run(&["check"]).exits(0);
    project.write("libs/web/src/index.js", "stop();\n");
    project.run(&["check"]).exits(2).says("`apps-web` has no reports, and can't be carried");
}

#[test]
fn two_reports_of_one_package_make_no_suites() {
    let project = Project::with(&[("web/package.json", "{}"), ("web/a.js", "run();\n")]);
    for name in ["unit.info", "browser.info"] {
        project.write(name, ratio("web/a.js", 1, 1));
    }
    project.run(&["init"]).exits(0);
    assert!(!project.read(".covkeeper.yml").contains("suites"));
}
