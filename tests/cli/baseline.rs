//! `max_drop`, `max_lost` and the store.

use serde_json::json;

use crate::patch::source;
use crate::support::*;

const SNAPSHOTS: [&str; 2] = ["version-1.snapshot", "version-2.snapshot"];

const POLICY: &str = "reports: c.info\nrules: [{lines: {max_drop: 0, max_lost: 0}}]\n";

/// Ten lines of which eight run, committed, with a bare remote.
fn started() -> Project {
    let project = Project::with(&[
        ("a.c", &source(1..=10)),
        (".covkeeper.yml", POLICY),
        (".gitignore", "*.info\n"),
    ]);
    project.write("c.info", ratio("a.c", 8, 10));
    project.write("old.info", ratio("a.c", 8, 10));
    project.commit();
    project.git(&["init", "-q", "--bare", "-b", "main", "../remote.git"]);
    project.git(&[
        "remote",
        "add",
        "origin",
        &format!("file://{}", project.root.with_file_name("remote.git").display()),
    ]);
    project.git(&["push", "-q", "origin", "main"]);
    project
}

fn compared(project: &Project, arguments: &[&str]) -> serde_json::Value {
    project.judge(&project.read(".covkeeper.yml"), &[&["--base", "HEAD"], arguments].concat())
}

fn stored(project: &Project) -> Vec<String> {
    project
        .git(&["ls-remote", "origin", "refs/covkeeper/*"])
        .lines()
        .map(|line| line.rsplit('/').next().unwrap().to_owned())
        .collect()
}

#[test]
fn deleting_tested_code_is_not_a_drop() {
    let project = started();
    project.write("a.c", source(5..=10));
    project.write("c.info", ratio("a.c", 4, 6));
    assert_eq!(findings(&compared(&project, &["--baseline", "old.info"])), NONE);
    project.write("c.info", ratio("a.c", 3, 6));
    assert_eq!(
        findings(&compared(&project, &["--baseline", "old.info"])),
        ["coverage-dropped", "coverage-lost"]
    );
}

#[test]
fn a_loss_is_found_through_a_rename_although_the_percentage_rose() {
    let project = started();
    project.git(&["mv", "a.c", "b.c"]);
    project.write("b.c", source((101..=102).chain(1..=10)));
    project.write("c.info", ratio("b.c", 12, 12).replace("DA:5,1", "DA:5,0"));
    let verdict = compared(&project, &["--baseline", "old.info"]);
    assert_eq!(
        (findings(&verdict), &verdict["lost"]),
        (vec!["coverage-lost".to_owned()], &json!([{"path": "b.c", "line": 5, "end": 5}]))
    );
    let print = |format| {
        project
            .run(&["check", "--base", "HEAD", "--baseline", "old.info", "--format", format])
            .stdout
    };
    insta::assert_snapshot!(print("text") + print("markdown").split("Commit").next().unwrap());
}

#[test]
fn a_function_or_file_that_drops_out_of_the_reports_is_lost() {
    let project = started();
    project.write(".covkeeper.yml", "reports: c.info\nrules: [{functions: {max_lost: 0}}]");
    project.touch(&["b.c"]);
    project.commit();
    let with = |path, functions: &str| format!("SF:{path}\n{functions}DA:9,1\nend_of_record\n");
    project.write(
        "old.info",
        with("a.c", "FN:1,f\nFN:4,g\nFN:7,h\nFNDA:1,f\nFNDA:1,g\nFNDA:1,h\n")
            + &with("b.c", "FN:1,i\nFNDA:1,i\n"),
    );
    project.write("c.info", with("a.c", "FN:1,f\nFN:7,h\nFNDA:0,f\nFNDA:1,h\n"));
    assert_eq!(
        each(&compared(&project, &["--baseline", "old.info"])["findings"][0]["spans"], "function"),
        ["f", "g", "i"]
    );
}

#[test]
fn without_a_baseline_the_policy_decides() {
    let project = started();
    assert_eq!(each(&compared(&project, &[])["findings"], "severity"), ["warning"]);
    project.write(".covkeeper.yml", format!("{POLICY}baseline: {{missing: error}}"));
    project.run(&["check", "--base", "HEAD"]).exits(1).prints("baseline save --push");
    project.run(&["check", "--base", "none"]).exits(0).prints("skipped");
}

#[test]
fn a_shallow_clone_finds_the_nearest_ancestors_baseline_and_follows_lines_from_it() {
    let project = started();
    let (saved, status) =
        (project.git(&["rev-parse", "HEAD"]), project.git(&["status", "--porcelain"]));
    project.run(&["baseline", "save", "--push"]).exits(0);
    project.run(&["baseline", "list"]).exits(0).prints(&saved);
    assert_eq!(project.git(&["status", "--porcelain"]), status);
    project.write("a.c", source((101..=102).chain(1..=10)));
    project.commit();
    project.commit();
    project.git(&["push", "-q", "origin", "main"]);

    let clone = Project::new();
    clone.git(&["clone", "-q", "--depth=1", &project.git(&["remote", "get-url", "origin"]), "."]);
    clone.write("c.info", ratio("a.c", 10, 12));
    let verdict = compared(&clone, &[]);
    assert_eq!(
        (
            &verdict["baseline"]["commit"],
            &verdict["baseline"]["distance"],
            findings(&verdict).len()
        ),
        (&json!(saved), &json!(2), 0)
    );
    clone.write("c.info", ratio("a.c", 9, 12));
    assert_eq!(each(&compared(&clone, &[])["findings"], "severity"), ["warning", "warning"]);
    assert_eq!(findings(&compared(&clone, &["--baseline-id", "arm"])), ["baseline-missing"]);
}

#[test]
fn racing_saves_both_survive_and_retention_keeps_the_newest() {
    let project = started();
    let mut commits = vec![project.git(&["rev-parse", "HEAD"])];
    project.git(&["clone", "-q", ".", "../twin"]);
    let twin = project.root.with_file_name("twin");
    git(&twin, &["remote", "set-url", "origin", &project.git(&["remote", "get-url", "origin"])]);
    commits.push(project.commit());
    let report = project.root.join("c.info").display().to_string();
    let racers = [&project.root, &twin, &twin].map(|root| {
        project
            .command(&["baseline", "save", "--push", &report])
            .current_dir(root)
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(racers.map(|mut racer| racer.wait().unwrap().success()) == [true; 3]);
    commits.sort();
    assert_eq!(stored(&project), commits);
    let mut newest = [0, 1].map(|_| {
        let commit = project.commit();
        project.run(&["baseline", "save", "--push", "--keep", "2"]).exits(0);
        commit
    });
    newest.sort();
    assert_eq!(stored(&project), newest);
}

#[cfg(unix)]
#[test]
fn a_save_that_is_killed_in_mid_push_damages_nothing() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    let project = started();
    project.run(&["baseline", "save", "--push"]).exits(0);
    let before = stored(&project);
    project.commit();
    // The hook runs in the save's own process group, and kills all of it.
    let hook = project.root.with_file_name("remote.git/hooks/pre-receive");
    project.write("../remote.git/hooks/pre-receive", "#!/bin/sh\nkill -9 0\n");
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    Run::of(project.command(&["baseline", "save", "--push"]).process_group(0)).exits(-1);
    assert_eq!(stored(&project), before);
    project.git(&["fsck", "--strict"]);
    std::fs::remove_file(hook).unwrap();
    project.run(&["baseline", "save", "--push"]).exits(0);
    assert_eq!(stored(&project).len(), 2);
}

#[test]
fn the_action_saves_only_on_the_default_branch() {
    let mut workflow = crate::mock_github::Workflow::new(started());
    for (event, branch, saves) in [
        ("pull_request", "main", 0),
        ("push", "other", 0),
        ("schedule", "main", 1),
        ("push", "main", 2),
    ] {
        workflow.project.commit();
        (workflow.event.0, workflow.variables) =
            (event, vec![("GITHUB_REF", format!("refs/heads/{branch}"))]);
        workflow.run(&["baseline", "save", "--push", "--if-default-branch"]).exits(0);
        assert_eq!(stored(&workflow.project).len(), saves, "{event} {branch}");
    }
}

#[test]
fn a_snapshot_of_any_version_still_opens_whole() {
    let project = Project::shop();
    for command in ["summary", "functions"] {
        let read =
            |report| project.run(&[command, &fixture(report), "--format", "json"]).exits(0).stdout;
        for snapshot in SNAPSHOTS {
            assert_eq!(read(snapshot), read("lcov-2.5-mcdc.info"), "{snapshot}");
        }
    }
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_by_name() {
    let project = Project::new();
    for whole in SNAPSHOTS.map(|name| std::fs::read(fixture(name)).unwrap()) {
        project.write("s", [b"covkeeper snapshot 3", &whole[20..]].concat());
        project.run(&["summary", "s"]).exits(2).says("s: the snapshot has format version 3");
        for at in (21..whole.len()).step_by(97) {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            for damaged in [&flipped[..], &whole[..at]] {
                project.write("s", damaged);
                project.run(&["summary", "s"]).exits(2).says("s: the snapshot is corrupt");
            }
        }
    }
}

#[test]
fn an_edited_line_is_neither_deleted_nor_lost() {
    let project = started();
    project.write("a.c", source(1..=10).replace(')', ", edited)"));
    assert_eq!(findings(&compared(&project, &["--baseline", "old.info"])), NONE);
    project.write("c.info", ratio("a.c", 0, 10));
    assert_eq!(findings(&compared(&project, &["--baseline", "old.info"])), ["coverage-dropped"]);
}

#[test]
fn a_baseline_of_other_files_is_no_baseline() {
    let project = started();
    project.write("old.info", ratio("/elsewhere/z.c", 1, 1));
    assert_eq!(findings(&compared(&project, &["--baseline", "old.info"])), ["baseline-missing"]);
}

#[test]
fn a_harmless_edit_below_deleted_code_is_no_drop() {
    let project = started();
    project.write("a.c", source(1..=4) + "statement(9); // why\nstatement(10);\n");
    project.write("c.info", ratio("a.c", 4, 6));
    assert_eq!(findings(&compared(&project, &["--baseline", "old.info"])), NONE);
}

#[test]
fn the_first_code_of_an_old_header_counts_toward_a_drop() {
    let project = started();
    project.write("a.h", "void f(void);\n");
    project.commit();
    project.write("a.h", "void f(void);\n".to_owned() + &source(21..=22));
    project.write("c.info", ratio("a.c", 8, 10) + &section("a.h", &[(2, 0), (3, 0)]));
    let verdict = compared(&project, &["--baseline", "old.info"]);
    assert_eq!(
        (findings(&verdict), &verdict["warnings"]),
        (vec!["coverage-dropped".to_owned()], &json!([]))
    );
}
