//! The verdict for other tools: SARIF, JUnit, GitLab, the badge and the HTML page.

use crate::support::*;

fn printed(project: &Project, format: &str) -> Run {
    project.run(&["check", "--policy", "strict.yml", "--format", format]).exits(1)
}

#[test]
fn each_format_as_its_tool_reads_it() {
    let project = Project::shop();
    project.write(
        "strict.yml",
        project.read("strict.yml")
            + "waivers: [{function: 'Money::operator double', reason: \"<a> & \\\"b\\\"\"}]\n",
    );
    for format in ["sarif", "junit", "gitlab", "badge"] {
        insta::assert_snapshot!(
            format,
            printed(&project, format).stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
}

#[test]
fn fingerprints_are_distinct_and_outlast_new_figures_and_lines() {
    let project = Project::shop();
    let fingerprints = || each(&printed(&project, "gitlab").json(), "fingerprint");
    let before = fingerprints();
    project.write(
        "coverage.info",
        project
            .read("coverage.info")
            .replace("FNL:12,55,", "FNL:12,56,")
            .replace("DA:8,2", "DA:8,0"),
    );
    assert_eq!(fingerprints(), before);
    assert_eq!(before.iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
}

#[test]
fn no_format_reads_as_clean_after_an_undecided_run() {
    let project = Project::shop();
    for (format, mark) in [
        ("sarif", "\"executionSuccessful\": false"),
        ("junit", "<error"),
        ("gitlab", "blocker"),
        ("badge", "unknown"),
        ("html", "gone.info"),
    ] {
        project.run(&["check", "gone.info", "--output", &format!("{format}=out")]).exits(2);
        assert!(project.read("out").contains(mark), "{format}");
    }
}

#[test]
fn the_page_embeds_only_the_checkouts_sources_and_only_as_data() {
    let project = Project::with(&[
        ("a.c", "</script><b>\n"),
        ("../secret.c", "hunter2\n"),
        (".covkeeper.yml", "rules: [{lines: 1}]"),
    ]);
    project.write("a.info", ratio("a.c", 1, 1));
    project.write(
        "b.info",
        ratio("../secret.c", 1, 1).replace("..", project.root.parent().unwrap().to_str().unwrap()),
    );
    let page = project.run(&["check", "a.info", "b.info", "--format", "html"]).exits(0).stdout;
    assert!(page.contains("\\u003c/script>\\u003cb>") && !page.contains("hunter2"));
}

#[cfg(unix)]
#[test]
fn the_gitlab_example_runs_as_a_merge_request_pipeline() {
    let yaml = |path: &str| -> serde_json::Value {
        serde_yaml::from_slice(&std::fs::read(repository().join(path)).unwrap()).unwrap()
    };
    let example = yaml("examples/gitlab-ci.yml");
    let address = example["include"][0]["remote"].as_str().unwrap();
    let (_, template) = address.split_once(concat!("/v", env!("CARGO_PKG_VERSION"), "/")).unwrap();
    let (job, project) = (&yaml(template)["covkeeper"], Project::shop());
    project.write(".covkeeper.yml", "patch: {lines: 100}");
    let base = project.commit();
    project.write(
        "src/io/legacy.cpp",
        project.read("src/io/legacy.cpp").replace("return", "return edited,"),
    );
    project.commit();
    let mut shell = isolated("sh", &project.root);
    let script: Vec<String> = serde_json::from_value(job["script"].clone()).unwrap();
    shell.args(["-ec", &script.join("\n")]);
    // With covkeeper on the path, the template downloads nothing.
    let bin = std::path::Path::new(env!("CARGO_BIN_EXE_covkeeper")).parent().unwrap();
    shell.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    for variables in [&job["variables"], &example["covkeeper"]["variables"]] {
        for (name, value) in variables.as_object().unwrap() {
            shell.env(name, value.as_str().unwrap());
        }
    }
    Run::of(shell.envs([
        ("CI", "true"),
        ("GITLAB_CI", "true"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base),
    ]))
    .exits(1)
    .prints("changed code");
    let report = |kind: &str| project.read(job["artifacts"]["reports"][kind].as_str().unwrap());
    assert!(
        report("codequality").contains("src/io/legacy.cpp") && report("junit").contains("<failure")
    );
    assert!(project.read(job["artifacts"]["paths"][0].as_str().unwrap()).contains("legacy.cpp"));
}

/// Every other line of a new file never ran.
fn scattered(places: u32, policy: &str, format: &str) -> serde_json::Value {
    let project =
        crate::source::changed(policy, &[], &[("a.c", &crate::patch::source(1..=2 * places))]);
    let lines = Vec::from_iter((1..=2 * places).map(|line| (line, u64::from(line % 2))));
    project.write("c.info", section("a.c", &lines));
    project.run(&["check", "c.info", "--base", "HEAD", "--format", format]).json()
}

#[test]
fn every_uncovered_place_is_an_issue_of_its_own() {
    let issues = scattered(3, "patch: {lines: 100}", "gitlab");
    let lines = issues.as_array().unwrap().iter().map(|issue| &issue["location"]["lines"]["begin"]);
    assert_eq!(Vec::from_iter(lines), [2, 4, 6]);
    assert_eq!(std::collections::BTreeSet::from_iter(each(&issues, "fingerprint")).len(), 3);
}

#[test]
fn sarif_keeps_to_githubs_limit_with_errors_first_and_says_what_is_left_out() {
    let policy = "patch: {lines: 100}\nrules: [{severity: warning, lines: 100}]";
    let run = &scattered(5002, policy, "sarif")["runs"][0];
    assert_eq!(each(&run["results"], "level"), ["error"; 5000]);
    let note = &run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"];
    assert_eq!(note, "3 more results left out; the JSON verdict has all");
}
