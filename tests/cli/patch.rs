//! Patch coverage, on real repositories.

use serde_json::json;

use crate::mock_github::Workflow;
use crate::support::*;

pub fn source(lines: impl IntoIterator<Item = u32>) -> String {
    lines.into_iter().map(|number| format!("statement({number});\n")).collect()
}

/// `a.c` has ten lines at the base, and the change adds three after the fifth; one of those ran.
fn changed(policy: &str) -> Project {
    let project = Project::with(&[
        ("a.c", &source(1..=10)),
        (".covkeeper.yml", policy),
        (".gitignore", "*.info\n"),
    ]);
    project.commit();
    project.git(&["switch", "-qc", "feature"]);
    project.write("a.c", source((1..=5).chain(101..=103).chain(6..=10)));
    project.write(
        "c.info",
        ratio("a.c", 6, 13).replace(
            "DA:1,",
            "FN:1,4,old\nFN:5,9,edited\nBRDA:6,0,0,1\nBRDA:6,0,1,0\nBRDA:9,0,0,0\nDA:1,",
        ),
    );
    project
}

fn verdict(project: &Project, arguments: &[&str]) -> serde_json::Value {
    let run = project.run(&[&["check", "c.info", "--format", "json"], arguments].concat());
    assert!(run.code < 2, "{}", run.stderr);
    run.json()
}

#[test]
fn only_changed_items_count() {
    let project = changed("patch: {lines: 90, functions: 100}");
    assert_eq!(
        figures(&verdict(&project, &["--base", "main"])["patch"]),
        "branches 1/2, functions 0/1, lines 1/3, symbols 0/1"
    );
    insta::assert_snapshot!(project.run(&["check", "c.info", "--base", "main"]).exits(1).stdout);
}

#[test]
fn grace_forgives_a_few_lines() {
    let needed = |grace| {
        each(
            &verdict(
                &changed(&format!("patch: {{lines: {{min: 100, grace: {grace}}}}}")),
                &["--base", "main"],
            )["findings"],
            "needed",
        )
    };
    assert_eq!([0, 1, 2].map(|grace| needed(grace).concat()), ["2", "1", ""]);
}

#[test]
fn a_diff_file_and_any_git_settings_give_the_same_result() {
    let project = changed("patch: {lines: 90}");
    let expected = verdict(&project, &["--base", "main"])["patch"].clone();
    project.write("../change.diff", project.git(&["diff", "main"]).replace('\n', "\r\n"));
    assert_eq!(verdict(&project, &["--diff", "../change.diff"])["patch"], expected);
    for setting in [
        "diff.noprefix=true",
        "color.ui=always",
        "diff.external=false",
        "diff.context=9",
        "diff.interHunkContext=9",
    ] {
        let (key, value) = setting.split_once('=').unwrap();
        project.git(&["config", key, value]);
    }
    project.write(".gitattributes", "*.c -diff\n");
    project.write("../binary.diff", project.git(&["diff", "--no-ext-diff", "--no-color", "main"]));
    assert_eq!(findings(&verdict(&project, &["--diff", "../binary.diff"])), ["no-data a.c"]);
    project.git(&["update-index", "--assume-unchanged", "a.c"]);
    project.write("a.c", project.read("a.c").replace('\n', "\r\n"));
    assert_eq!(verdict(&project, &["--base", "main"])["patch"], expected);
}

#[test]
fn renames_and_moves_are_not_new_but_untracked_files_are() {
    let project = Project::with(&[
        ("app/old.c", &source(1..=3)),
        ("app/big.c", &source(11..=40)),
        ("other/x.c", "x\n"),
        ("app/.covkeeper.yml", "patch: {lines: 100}"),
    ]);
    project.commit();
    std::fs::rename(project.root.join("app/old.c"), project.root.join("app/renamed.c")).unwrap();
    project.write("app/big.c", source(17..=40));
    // Windows allows no quote in a name.
    let odd = if cfg!(windows) { "né w.c" } else { "né \"w\".c" };
    project.write(&format!("app/{odd}"), source((11..=16).chain([99])));
    project.write("app/blob.bin", [0, 1, 2]);
    project.write("other/x.c", "y\n");
    project.write(
        "c.info",
        [ratio("renamed.c", 0, 3), ratio("big.c", 0, 24), ratio(odd, 0, 7)].concat(),
    );
    let status = project.git(&["status", "--porcelain"]);
    let verdict = verdict(&project, &["--base", "HEAD", "--root", "app"]);
    assert_eq!(
        (figures(&verdict["patch"]), &verdict["moved"]),
        ("lines 0/1".to_owned(), &json!(6))
    );
    assert_eq!(verdict["uncovered"], json!([{"path": odd, "line": 7, "end": 7}]));
    assert_eq!(project.git(&["status", "--porcelain"]), status);
}

#[test]
fn a_changed_source_in_no_report_is_called_out_and_docs_are_not() {
    let project = changed("patch: {lines: 1, unmeasured: error}");
    project.write("README.md", "words\n");
    assert_eq!(findings(&verdict(&project, &["--base", "main"])), NONE);
    project.write("b.c", "int x;\n");
    assert_eq!(findings(&verdict(&project, &["--base", "main"])), NONE);
    project.write("b.c", "int x(void) { return 1; }\n");
    assert_eq!(findings(&verdict(&project, &["--base", "main"])), ["file-not-measured b.c"]);
}

#[test]
fn totals_alone_are_no_evidence_for_a_patch() {
    let project = changed("patch: {lines: 1}");
    project.write("c.info", "SF:a.c\nLF:13\nLH:13\nend_of_record\n");
    assert_eq!(findings(&verdict(&project, &["--base", "main"])), ["no-data a.c"]);
}

#[test]
fn a_change_that_cannot_be_had_is_never_a_pass_in_ci() {
    let project = changed("patch: {lines: 90}");
    let local = verdict(&project, &[]);
    assert_eq!(
        (each(&local["rules"], "status"), local.get("patch")),
        (vec!["skipped".to_owned()], None)
    );
    Run::of(project.command(&["check", "c.info"]).env("CI", "1")).exits(2).says("--base none");
    Run::of(project.command(&["check", "c.info", "--base", "none"]).env("CI", "1"))
        .exits(0)
        .prints("skipped");
    project.run(&["check", "c.info", "--base", "mian"]).exits(2).says("`mian` is not a commit");
    project.write(".covkeeper.yml", "rules: [{lines: 1}]");
    project
        .run(&["check", "c.info", "--base", "mian"])
        .exits(0)
        .says("going on without the change");
}

/// A pull request whose base has since gained four lines at the top of `a.c`, cloned as Actions does.
fn pull_request(reference: &str, depth: &[&str]) -> (Project, Workflow, String) {
    let origin = changed("patch: {lines: 90}");
    let (stale, head) = (origin.git(&["rev-parse", "main"]), origin.commit());
    origin.git(&["switch", "-q", "main"]);
    origin.write("a.c", source((201..=204).chain(1..=10)));
    origin.commit();
    origin.git(&["switch", "-qc", "merge"]);
    origin.git(&["merge", "-q", "--no-edit", "feature"]);
    let clone = Project::new();
    clone.git(
        &[
            &["clone", "-q", "--branch", reference],
            depth,
            &[&format!("file://{}", origin.root.display()), "."],
        ]
        .concat(),
    );
    clone.write(
        "c.info",
        if reference == "merge" { ratio("a.c", 10, 17) } else { ratio("a.c", 6, 13) },
    );
    clone.write("generated.c", "left by the build\n");
    let mut workflow = Workflow::new(clone);
    workflow.event.1 = json!({"pull_request": {"number": 7, "head": {"sha": head}, "base": {"ref": "main", "sha": stale}}});
    workflow.state().head = head.clone();
    (origin, workflow, head)
}

#[test]
fn a_pull_request_is_judged_on_its_own_lines_however_it_was_cloned() {
    for (reference, depth) in [
        ("merge", &["--depth=1"][..]),
        ("feature", &["--depth=1"]),
        ("merge", &[]),
        ("feature", &["--single-branch"]),
    ] {
        let (_origin, workflow, head) = pull_request(reference, depth);
        let run = workflow
            .run(&["check", "c.info", "--comment", "--format", "json"])
            .exits(1)
            .says("::error file=a.c,line=7,endLine=8");
        assert_eq!(
            (figures(&run.json()["patch"]), findings(&run.json()).len()),
            ("lines 1/3".to_owned(), 1),
            "{reference} {depth:?}"
        );
        assert!(workflow.comment().contains(&format!("/blob/{head}/a.c#L7-L8")));
        assert_eq!(workflow.project.root.join(".git/shallow").exists(), depth == ["--depth=1"]);
    }
}

#[test]
fn the_merge_queue_and_gitlab_name_their_base() {
    let (origin, mut workflow, _) = pull_request("merge", &["--depth=1"]);
    let base = origin.git(&["rev-parse", "main"]);
    workflow.event = ("merge_group", json!({"merge_group": {"base_sha": base}}));
    workflow.run(&["check", "c.info"]).exits(1).prints("(1/3)");
    for variables in [
        [("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*base)],
        [("CI_MERGE_REQUEST_EVENT_TYPE", "merged_result")],
    ] {
        Run::of(
            workflow.project.command(&["check", "c.info"]).env("GITLAB_CI", "true").envs(variables),
        )
        .exits(1)
        .prints("(1/3)");
    }
}

#[test]
fn an_unreachable_base_is_an_error_with_the_fix() {
    let (origin, workflow, _) = pull_request("merge", &["--depth=1"]);
    drop(origin);
    workflow.run(&["check", "c.info"]).exits(2).says("fetch-depth");
}

#[test]
fn a_change_that_weakens_the_policy_says_so() {
    let project = changed(
        "rules:\n- {name: a, lines: 40, require: [old, edited]}\n- {name: b, paths: a.c, lines: 1}\n- {name: c, paths: '*.c', lines: 1}\npatch: {lines: 30}\n",
    );
    let policy = "exclude: [gen]\nrules:\n- {name: a, lines: 30, require: [{function: old}]}\n- {name: renamed, paths: a.c, lines: 2}\npatch: {lines: {min: 30, grace: 3}}\nwaivers: [{function: old, reason: x}]\n";
    project.write(".covkeeper.yml", policy);
    insta::assert_snapshot!(
        each(&verdict(&project, &["--base", "main"])["findings"], "message").join("\n")
    );
    let comment =
        project.run(&["check", "c.info", "--base", "main", "--format", "markdown"]).exits(0).stdout;
    assert!(comment.lines().nth(2).unwrap().contains("weakens the coverage policy"));
}

#[test]
fn a_local_run_warns_of_edits_that_the_report_has_not_seen() {
    let project = changed("patch: {lines: 10}");
    let warnings = || each(&verdict(&project, &["--base", "main"])["warnings"], "code");
    assert_eq!(warnings(), NONE);

    let report = std::fs::File::options().write(true).open(project.root.join("c.info")).unwrap();
    report.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(60)).unwrap();
    assert_eq!(warnings(), ["report-outdated"]);
    let arguments = ["check", "c.info", "--base", "main"];
    project.run(&arguments).exits(0).says("the reports are older than `a.c`");
    assert_eq!(Run::of(project.command(&arguments).env("CI", "true")).exits(0).stderr, "");
}

#[test]
fn an_empty_or_stale_diff_is_pointed_out() {
    let project = changed("patch: {lines: 10}");
    project.write("empty", "");
    project.write("stale", project.git(&["diff", "main"]).replace("+statement", "+other") + "\n");
    let warnings = |diff| each(&verdict(&project, &["--diff", diff])["warnings"], "code").concat();
    assert_eq!(["empty", "stale"].map(warnings), ["empty-diff", "diff-mismatch"]);
}

#[test]
fn a_recursive_diff_may_name_its_directories_from_outside() {
    let project = changed("patch: {lines: 90}");
    let hunk = "@@ -5,0 +6,3 @@\n+statement(101);\n+statement(102);\n+statement(103);\n";
    let diff = |new: &str| format!("diff -ru ../old/a.c {new}\n--- ../old/a.c\n+++ {new}\n{hunk}");
    let absolute = format!("{}/a.c", project.root.display());
    for new in [&absolute, "../project/a.c", "./a.c", r"..\project\a.c", r".\a.c"] {
        project.write("../x.diff", diff(new));
        assert_eq!(
            figures(&verdict(&project, &["--diff", "../x.diff"])["patch"])
                .matches("lines 1/3")
                .count(),
            1,
            "{new}"
        );
    }
    let check = ["check", "c.info", "--diff", "../x.diff"];
    project.write("../x.diff", diff("../other/b.c"));
    project.run(&check).exits(2).says("`../other/b.c` is not a file of this checkout");
    project.write("../x.diff", diff("./a.c") + "Nur in .: b.c.\n");
    project.run(&check).exits(2).says("LC_ALL=C");
}

#[test]
fn a_pull_request_run_on_its_base_is_no_pass() {
    let project = changed("patch: {lines: 90}");
    project.commit();
    project.git(&["switch", "-q", "main"]);
    let jenkins = [("JENKINS_URL", "x"), ("CHANGE_ID", "7"), ("CHANGE_TARGET", "main")];
    Run::of(project.command(&["check", "c.info", "--base", "main"]).envs(jenkins))
        .exits(2)
        .says("its base is checked out");
}
