//! `covkeeper import`: a policy from Codecov's configuration.

use crate::patch::source;
use crate::support::*;

const FILES: [&str; 9] = [
    "api/gen/v1.pb.c",
    "api/serve.c",
    "api/test/serve.c",
    "core/gen12.c",
    "core/sum.c",
    "main.pb.c",
    "test/all.c",
    "testing.c",
    "web/[id]/page.c",
];

fn project(codecov: &str) -> Project {
    let project = Project::with(&[("codecov.yml", codecov), (".gitignore", "*.info\n")]);
    for (at, path) in (0..).zip(FILES) {
        project.write(path, source(at * 10..at * 10 + 10));
    }
    project.write("c.info", FILES.map(|path| ratio(path, 8, 10)).concat());
    project.commit();
    project
}

/// What it printed, and the policy.
fn imported(project: &Project) -> String {
    let printed = project.run(&["import", "--force"]).exits(0).stdout;
    project.run(&["validate"]).exits(0);
    let text = format!("{printed}\n-----\n{}", project.read(".covkeeper.yml"));
    text.replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

#[test]
fn exactly_the_files_that_codecov_ignores_are_excluded() {
    let project = project("");
    for (patterns, ignored) in [
        ("test", "test/all.c testing.c"),
        ("./test/", "test/all.c"),
        ("'**/*.pb.c'", "api/gen/v1.pb.c"),
        ("'**.pb.c'", "api/gen/v1.pb.c main.pb.c"),
        (r#""a\x7f\u2028b", "x\n  - core""#, ""),
        ("'api/*'", "api/serve.c"),
        ("'**/test', '/core', '*.{c,h}'", ""),
        ("'api/.*/serve.*'", "api/test/serve.c"),
        (r"'.*gen\d+\.c$'", "core/gen12.c"),
        ("'^(?!api/|core/|test).*'", "main.pb.c web/[id]/page.c"),
        ("'!api/', '!core/', '!test'", "main.pb.c web/[id]/page.c"),
        ("'!api/', '!core/', '!test', 'api/gen'", "api/gen/v1.pb.c main.pb.c web/[id]/page.c"),
    ] {
        project.write("codecov.yml", format!("ignore: [{patterns}]"));
        imported(&project);
        let counted = each(&project.summary(&["c.info"])["files"], "path");
        let left_out = FILES.into_iter().filter(|path| !counted.iter().any(|own| own == path));
        assert_eq!(Vec::from_iter(left_out).join(" "), ignored, "{patterns}");
    }
}

const STATUSES: &str = r#"codecov:
  token: not-to-be-shown
  notify: {after_n_builds: 2}
coverage:
  precision: 1
  status:
    project:
      default: {target: 80.5%, threshold: 0.5}
      api:
        threshold: 1%
        paths: [api/, "!**/test/**", "*.md"]
        informational: yes
        if_not_found: failure
      old: off
      older: {enabled: no}
      oldest:
    patch:
      default: {threshold: 5}
      core: {target: 99.999, paths: ["core/gen\\d+.*"]}
    changes: on
component_management:
  default_rules:
    statuses: [{type: patch, target: 0.5, name_prefix: new-}]
  individual_components:
    - {component_id: web, name: The site, paths: [web/]}
    - {component_id: tests, paths: [test], statuses: []}
ignore: [test, "**/testdata", "^(?!.*)x"]
fixes: ["build/api/::api/", "/home/ci/::", "out/*/::core/", "build/api/::lib/", "old::new"]
comment: {require_changes: true, layout: diff}
github_checks: {annotations: false}
"#;

#[test]
fn statuses_become_rules_and_the_rest_is_listed_by_line() {
    let project = project(STATUSES);
    let text = imported(&project);
    assert!(!text.contains("not-to-be-shown"));
    insta::assert_snapshot!(text);
    let crlf = STATUSES.replace('\n', "\r\n").encode_utf16().collect::<Vec<_>>();
    project.write(
        "codecov.yml",
        Vec::from_iter([0xfeff].iter().chain(&crlf).flat_map(|own| own.to_le_bytes())),
    );
    assert_eq!(imported(&project), text);
}

#[test]
fn the_imported_gate_gives_codecovs_verdicts() {
    let project =
        project("coverage:\n  status:\n    project:\n      default: {target: 80, threshold: 1}\n");
    imported(&project);
    project.commit();
    project.run(&["baseline", "save", "c.info"]).exits(0);
    let old = project.read("c.info");
    project.write("core/new.c", source(100..110));
    project.commit();
    for (covered, statuses) in
        [(8, ["passed", "passed"]), (7, ["passed", "failed"]), (6, ["failed", "failed"])]
    {
        project.write("c.info", old.clone() + &ratio("core/new.c", covered, 10));
        let verdict =
            project.run(&["check", "c.info", "--base", "HEAD~1", "--format", "json"]).json();
        assert_eq!(each(&verdict["rules"], "name"), ["project", "patch"]);
        assert_eq!(each(&verdict["rules"], "status"), statuses);
    }
}

#[test]
fn an_auto_target_still_fails_when_only_an_older_commit_has_a_baseline() {
    let project = project("coverage: {status: {project: yes}}");
    imported(&project);
    project.commit();
    project.run(&["baseline", "save", "c.info"]).exits(0);
    project.write("build.sh", "make\n");
    project.commit();
    project.write("core/new.c", source(100..110));
    project.write("c.info", project.read("c.info") + &ratio("core/new.c", 0, 10));
    let verdict = project.run(&["check", "c.info", "--base", "HEAD", "--format", "json"]).json();
    assert_eq!(verdict["baseline"]["distance"], 1);
    assert_eq!(each(&verdict["rules"], "status"), ["failed", "failed"]);
}

#[test]
fn only_a_status_that_can_fail_makes_a_missing_baseline_fail() {
    for (informational, exit) in [(false, 1), (true, 0)] {
        let status = format!("{{if_not_found: failure, informational: {informational}}}");
        let project = project(&format!("coverage: {{status: {{project: {{default: {status}}}}}}}"));
        assert_eq!(imported(&project).contains("`if_not_found` had no effect"), informational);
        project.commit();
        project.write("core/new.c", source(100..110));
        project.write("c.info", project.read("c.info") + &ratio("core/new.c", 10, 10));
        project.run(&["check", "c.info", "--base", "HEAD"]).exits(exit).prints("no baseline");
    }
}

#[test]
fn a_status_whose_paths_match_no_measured_file_passes() {
    for paths in ["include/", "include/, core/", "'!.*c$'"] {
        let status = format!("{{default: {{target: 50, paths: [{paths}]}}}}");
        let project =
            project(&format!("coverage: {{status: {{project: {status}, patch: {status}}}}}"));
        project.write("include/sum.h", "int sum(void);\n");
        project.commit();
        assert!(imported(&project).contains("passes if its `paths` match no measured file"));
        project.commit();
        project.write("include/sum.h", "int sum(int);\n");
        project.run(&["check", "c.info", "--base", "HEAD"]).exits(0);
    }
}

#[test]
fn an_empty_status_is_off_and_only_posted_statuses_are_named() {
    for (own, empty) in [("{}", "project"), ("", "project"), ("{default: }", "project.default")] {
        let text = imported(&project(&format!("coverage:\n  status:\n    project: {own}\n")));
        let note = format!("codecov.yml:3: `coverage.status.{empty}` is empty");
        assert!(
            text.contains(&note) && text.contains("codecov/patch -> covkeeper/patch\n"),
            "{text}"
        );
        assert!(!text.contains("covkeeper/project") && !text.contains("max_drop"), "{text}");
    }
    let text = imported(&project("coverage: {status: {project: {default: {}, a: on, A: on}}}"));
    assert!(!text.contains("is empty") && text.contains("codecov/project -> covkeeper/project\n"));
    assert!(text.contains("codecov/project/A -> covkeeper/project/A (2)\n"), "{text}");
    let text = imported(&project("coverage: {status: {project: {}, patch: {}}}"));
    assert!(text.contains("posts no commit status") && !text.contains("statuses: write"), "{text}");
}

const FLAGS: &str = "coverage:
  status:
    project:
      unit: {flags: [unit], target: 70}
      manual: {flags: [manual], target: 10}
    patch: false
flags:
  unit: {paths: [api/, core/], ignore: [api/gen/], carryforward: true}
  docs: {paths: ['*.md']}
flag_management:
  default_rules: {carryforward: true}
  individual_flags:
    - {name: nightly}
    - {name: e2e-chrome, carryforward: false, statuses: [{type: project, target: 20}]}
component_management:
  individual_components:
    - {component_id: browsers, flag_regexes: [e2e-.*, safari], statuses: [{type: patch, target: 50}]}
";
const WORKFLOW: &str = "on: push
env: {OUT: build}
jobs:
  unit:
    steps:
      - uses: codecov/codecov-action@v5
        with: {flags: unit, files: './${{ env.OUT }}/a.info, b.info', working-directory: core, token: x}
      - uses: codecov/codecov-action@v5
        with: {report_type: test_results, files: junit.xml}
      - uses: codecov/codecov-action@v3
        with: {file: '${{ github.workspace }}/all-${{ github.run_id }}.info', root_dir: web}
      - uses: codecov/codecov-action@v5
  browsers:
    strategy:
      matrix:
        browser: [chrome, firefox, lynx]
        exclude: [{browser: lynx}]
        include: [{browser: chrome, also: ',fast'}, {browser: firefox, also: ''}, {browser: edge, also: ''}]
    steps:
      - uses: codecov/codecov-action@v5
        with: {flags: 'e2e-${{ matrix.browser }}${{ matrix.also }}', files: coverage/lcov.info}
";

#[test]
fn flags_become_suites_with_the_reports_that_the_workflows_upload() {
    let project = project(FLAGS);
    project.write(".github/workflows/ci.yml", WORKFLOW);
    project.write(".github/workflows/broken.yml", "jobs: [");
    insta::assert_snapshot!(imported(&project));
}

#[test]
fn a_carried_flag_is_carried_while_its_paths_are_unchanged() {
    let project =
        project("flags: {api: {paths: [api/], carryforward: yes}, core: {paths: [core/]}}");
    let step = |name| {
        format!("{{uses: codecov/codecov-action@v5, with: {{flags: {name}, files: {name}.info}}}}")
    };
    project.write(
        ".github/workflows/ci.yml",
        format!("jobs: {{test: {{steps: [{}, {}]}}}}", step("api"), step("core")),
    );
    project.write("api.info", ratio("api/serve.c", 8, 10));
    project.write("core.info", ratio("core/sum.c", 8, 10));
    project.commit();
    imported(&project);
    project.commit();
    project.run(&["baseline", "save"]).exits(0);
    project.write("core/gen12.c", "");
    assert_eq!(project.run(&["affected"]).exits(0).stdout, "core\n");
    project.write("api/test/serve.c", "");
    assert_eq!(project.run(&["affected"]).exits(0).stdout, "api\ncore\n");
}

#[test]
fn a_pattern_that_cannot_be_run_is_reported() {
    for pattern in [r"(?!x)(.*.*.*.*.*)*\1y$".to_owned(), "a".repeat(1001)] {
        let text = imported(&project(&format!("ignore: ['{pattern}']")));
        assert!(text.contains("To do:\n  codecov.yml:1: ") && !text.contains("paths:"), "{text}");
    }
}

#[test]
fn deleting_a_file_that_a_rule_lists_fails_nothing() {
    let project =
        project(r"coverage: {status: {patch: {default: {target: 50, paths: ['core/\w+\.c$']}}}}");
    assert!(imported(&project).contains("core/gen12.c"));
    project.git(&["rm", "-q", "core/gen12.c"]);
    project.write("c.info", ratio("core/sum.c", 8, 10));
    project.run(&["check", "c.info", "--base", "HEAD"]).exits(0);
}

#[test]
fn a_fix_places_the_reports_paths() {
    let project = project("fixes: ['/ci/::', 'pkg/::api/test/']");
    imported(&project);
    project.write("c.info", ratio("pkg/serve.c", 1, 10) + &ratio("/ci/core/sum.c", 1, 10));
    assert_eq!(
        each(&project.summary(&["c.info"])["files"], "path"),
        ["api/test/serve.c", "core/sum.c"]
    );
}

#[test]
fn a_status_on_a_flag_is_judged_on_that_flags_reports_alone() {
    let project = project("coverage: {status: {project: {default: {flags: [unit], target: 70}}}}");
    imported(&project);
    project.run(&["check", "c.info"]).exits(2).says("`unit`");
    project.write("artifacts/unit/lcov.info", ratio("core/sum.c", 6, 10));
    project.run(&["check", "c.info", "artifacts/unit"]).exits(1).prints("60.0%");
}

#[test]
fn each_mistake_is_listed_with_its_line_and_the_rest_is_translated() {
    let text = imported(&project(
        r#"coverage:
  round: up
ignore: [web]
base: &base {target: 60, informational: "yes"}
coverage:
  ignore:
    - !api/
    - "a)(b"
    - 7
  fixes: nothing
  status:
    project:
      target: 70
      "x\nweakening: warning": {<<: *base, target: 50, treshold: 1}
    patch:
      default: {target: high, if_not_found: sometimes, paths: [".*\\d{9}$"]}
"#,
    ));
    insta::assert_snapshot!(text);
}

#[test]
fn a_file_that_gates_nothing_gives_a_policy_that_only_warns() {
    for codecov in
        ["coverage: {status: off}", "coverage: {status: {project: no, patch: no}}\ncomment: false"]
    {
        let project = project(codecov);
        imported(&project);
        project.write("core/sum.c", source(200..210));
        project.run(&["check", "c.info", "--base", "HEAD"]).exits(0).prints("80.0%");
    }
}

#[test]
fn nothing_is_replaced_without_force_or_for_a_file_that_cannot_be_read() {
    let project = Project::new();
    project.run(&["import"]).exits(2).says("there is no `codecov.yml`");
    project.write(".github/.codecov.yaml", "comment: false\n");
    project.run(&["import"]).exits(0).prints("comment: never").prints("reports: coverage.info");
    let policy = project.read(".covkeeper.yml");
    project.run(&["import"]).exits(2).says("--force");
    project.run(&["import", "--force", ".covkeeper.yml"]).exits(2).says("itself");
    let aliases: String = (1..12)
        .map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(9)))
        .collect();
    for (text, message) in [
        ("ignore:\n  - **/*.go\n".to_owned(), "in quotes"),
        ("[".repeat(1000), "nested more than"),
        (format!("a0: &a0 x\n{aliases}"), "other.yml"),
        ("#".repeat(2 << 20), "larger than 1 MiB"),
        (format!("ignore: [{}]", "a,".repeat(5001)), "more than 5,000 items"),
        ("- a list\n".to_owned(), "not Codecov's configuration"),
    ] {
        project.write("other.yml", text);
        project.run(&["import", "--force", "other.yml"]).exits(2).says(message);
    }
    project.run(&["import", "--force", "absent.yml"]).exits(2).says("absent.yml");
    assert_eq!(project.read(".covkeeper.yml"), policy);
}

#[test]
fn init_points_to_import() {
    Project::with(&[(".codecov.yml", "")]).run(&["init"]).exits(2).says("`covkeeper import`");
    project("").run(&["init"]).exits(0).prints("`covkeeper import --force`");
}
