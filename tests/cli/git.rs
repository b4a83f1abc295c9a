//! A git that hangs or fails, locks that are held, submodules, and the many shapes of a checkout.

use std::process::Stdio;

use serde_json::json;

use crate::mock_github::Workflow;
use crate::patch::source;
use crate::support::*;

const CHECK: [&str; 4] = ["check", "c.info", "--base", "main"];
const SAVE: [&str; 4] = ["baseline", "save", "c.info", "--push"];

/// Ten lines that all run, committed and pushed to a bare remote.
fn published(policy: &str) -> Project {
    let project = Project::with(&[
        ("a.c", &source(1..=10)),
        (".covkeeper.yml", policy),
        (".gitignore", "*.info\n"),
        ("c.info", &ratio("a.c", 10, 10)),
    ]);
    project.commit();
    publish(&project);
    project
}

fn guarding_losses() -> Project {
    published("rules: [{lines: {max_lost: 0}}]")
}

/// Stands for an ssh that holds git's standard error until the test is over.
const LINGER: &str = r#"while [ -d "$PROJECT" ]; do sleep 1; done"#;

#[test]
fn a_silent_git_is_given_up_once_and_what_it_started_is_not_waited_for() {
    let project = guarding_losses();
    let hang = format!(r#"if [ "$1" = ls-remote ]; then echo >>../calls; {LINGER} & wait; fi"#);
    for (arguments, calls) in [(&CHECK, 1), (&SAVE, 2)] {
        Run::of(with_git(&project, &hang, arguments).env("COVKEEPER_GIT_TIMEOUT", "3"))
            .exits(2)
            .says("`git ls-remote origin")
            .says("after 3 s without progress")
            .says("COVKEEPER_GIT_TIMEOUT");
        assert_eq!(project.read("../calls").len(), calls);
    }
}

#[test]
fn a_slow_git_that_reports_progress_goes_on_and_may_leave_a_child_behind() {
    let project = guarding_losses();
    let slow = format!(
        r#"if [ "$1" = push ]; then
            for step in 1 2 3 4 5 6 7 8; do printf 'Writing objects: 1%% (1/9)\r' >&2; sleep 0.5; done
            {LINGER} >/dev/null &
        fi"#
    );
    Run::of(with_git(&project, &slow, &SAVE).env("COVKEEPER_GIT_TIMEOUT", "3")).exits(0);
}

#[test]
fn an_invalid_time_limit_is_refused() {
    let project = guarding_losses();
    for value in ["0", "-1", "1m"] {
        Run::of(project.command(&CHECK).env("COVKEEPER_GIT_TIMEOUT", value))
            .exits(2)
            .says(&format!("COVKEEPER_GIT_TIMEOUT is `{value}`"));
    }
}

#[test]
fn only_a_local_baseline_of_the_base_itself_does_without_the_remote() {
    let project = guarding_losses();
    project.run(&SAVE).exits(0);
    std::fs::remove_dir_all(project.root.with_file_name("remote.git")).unwrap();
    project.write("c.info", ratio("a.c", 2, 10));
    project.run(&CHECK).exits(1);
    project.commit();
    project.run(&CHECK).exits(2).says("does not appear to be a git repository");
}

#[test]
fn a_damaged_object_is_reported_in_the_words_of_git() {
    for object in ["", "^{tree}", ":snapshot"] {
        let project = guarding_losses();
        project.run(&SAVE[..3]).exits(0);
        damage(&project, &format!("{}{object}", baseline_ref(&project)));
        project.run(&CHECK).exits(2).says("error: ").says("git fsck");
    }
    let project = guarding_losses();
    project.git(&["switch", "-qc", "feature"]);
    project.commit();
    damage(&project, "main");
    project.run(&CHECK).exits(2).says("`git rev-parse main");
}

#[test]
fn git_is_needed_only_to_place_paths_that_are_not_on_disk() {
    let project = Project::with(&[("src/a.c", ""), ("b.go", "")]);
    project.commit();
    let summarise = |report: String| {
        project.write("c.info", report);
        let refusal = "echo 'fatal: dubious ownership; see safe.directory' >&2; exit 128";
        Run::of(&mut with_git(&project, refusal, &["summary", "c.info"]))
    };
    summarise(ratio("src/a.c", 1, 1) + &ratio("b.go", 1, 1)).exits(0);
    summarise(ratio(&format!("{}/src/a.c", project.root.canonicalize().unwrap().display()), 1, 1))
        .exits(0);
    summarise(ratio("a.c", 1, 1)).exits(2).says("dubious ownership").says("add it to `safe.");
}

#[test]
fn a_save_waits_for_a_held_lock() {
    for (repository, command) in [("../remote.git", "push"), (".git", "update-ref")] {
        let project = guarding_losses();
        let lock = format!("{repository}/{}.lock", baseline_ref(&project));
        project.write(&lock, "");
        let release_at_third_try = format!(
            r#"if [ "$1" = {command} ]; then
                echo >>../tries; [ $(wc -l <../tries) -lt 3 ] || rm -f {lock}
            fi"#
        );
        Run::of(&mut with_git(&project, &release_at_third_try, &SAVE)).exits(0);
        assert!(project.read("../tries").len() >= 3);
        project.git(&["ls-remote", "--exit-code", "origin", &baseline_ref(&project)]);
    }
}

#[test]
fn saves_of_one_commit_that_race_all_succeed() {
    let project = guarding_losses();
    let racers = [(); 4].map(|()| project.command(&SAVE).stdout(Stdio::null()).spawn().unwrap());
    assert_eq!(racers.map(|mut racer| racer.wait().unwrap().success()), [true; 4]);
    let name = baseline_ref(&project);
    assert_eq!(project.git(&["ls-tree", "--name-only", &name]), "root\nsnapshot");
    let local = project.git(&["rev-parse", &name]);
    assert!(project.git(&["ls-remote", "origin", &name]).starts_with(&local));
}

#[test]
fn a_push_that_is_declined_is_not_tried_again() {
    let project = guarding_losses();
    script(&project, "../remote.git/hooks/pre-receive", "echo >>../tries; echo Not here; exit 1");
    let run = project.run(&SAVE).exits(2).says("Not here").says("write access");
    assert!(!run.stderr.contains("objects:"), "{}", run.stderr);
    assert_eq!(project.read("../tries"), "\n");
}

#[test]
fn a_partial_clone_reads_the_remotes_baseline_and_lists_commits_that_it_lacks() {
    let project = guarding_losses();
    project.git(&["-C", "../remote.git", "config", "uploadpack.allowFilter", "true"]);
    let clone = Project::with(&[]);
    clone.git(&["clone", "-q", "--filter=blob:none", &remote_url(&project), "."]);
    project.run(&SAVE).exits(0);
    let date = project.git(&["show", "--no-patch", "--format=%cs"]);
    let unpublished = project.commit();
    project.run(&SAVE).exits(0);
    clone.write("c.info", ratio("a.c", 2, 10));
    clone.run(&CHECK).exits(1);
    clone
        .run(&["baseline", "list"])
        .exits(0)
        .prints(&format!("remote  {date}\n"))
        .prints(&format!("{unpublished}  remote\n"));
}

fn add_submodule(project: &Project, library: &Project, path: &str) {
    let url = format!("file://{}", library.root.display());
    let submodule = ["-c", "protocol.file.allow=always", "submodule", "-q"];
    project.git(&[&submodule[..], &["add", &url, path]].concat());
    project.git(&[&submodule[..], &["update", "--init", "--recursive"]].concat());
}

/// `lib/x.c` and `lib/inner/y.c`, of five lines each, are in nested submodules.
fn with_submodules(policy: &str) -> Project {
    let inner = Project::with(&[("y.c", &source(21..=25))]);
    let library = Project::with(&[("x.c", &source(11..=15))]);
    inner.commit();
    library.commit();
    add_submodule(&library, &inner, "inner");
    library.commit();
    let project = published(policy);
    add_submodule(&project, &library, "lib");
    project.commit();
    project.git(&["switch", "-qc", "feature"]);
    project
}

fn patch_lines(run: Run) -> String {
    assert_ne!(run.code, 2, "{}", run.stderr);
    figures(&run.json()["patch"])
}

#[test]
fn submodules_are_diffed_inside_whether_added_edited_or_advanced() {
    let project = with_submodules("patch: {lines: 80}");
    let base = project.git(&["rev-parse", "main"]);
    let since =
        |base| patch_lines(project.run(&["check", "c.info", "--format", "json", "--base", base]));
    project.write("c.info", ratio("lib/x.c", 5, 5) + &ratio("lib/inner/y.c", 5, 5));
    assert_eq!(since("main~"), "lines 10/10");

    project.git(&["config", "submodule.lib.ignore", "all"]);
    project.write("lib/inner/y.c", source(21..=27));
    project.write("lib/new.c", source(31..=31));
    project.write("c.info", ratio("lib/new.c", 0, 1) + &ratio("lib/inner/y.c", 6, 7));
    assert_eq!(since("main"), "lines 1/3");

    project.git(&["config", "--unset", "submodule.lib.ignore"]);
    for directory in ["lib/inner", "lib", "."] {
        project.git(&["-C", directory, "add", "-A"]);
        project.git(&["-C", directory, "commit", "-qm", "advance"]);
    }
    assert_eq!(since("main"), "lines 1/3");
    let mut workflow = Workflow::new(project);
    workflow.event = ("merge_group", json!({"merge_group": {"base_sha": base}}));
    assert_eq!(patch_lines(workflow.run(&["check", "c.info", "--format", "json"])), "lines 1/3");
}

#[test]
fn the_files_of_a_renamed_submodule_are_followed() {
    let project = with_submodules("rules: [{lines: {max_lost: 0}}]");
    project.write("old.info", ratio("a.c", 10, 10) + &ratio("lib/x.c", 5, 5));
    project.git(&["mv", "lib", "vendor"]);
    project.commit();
    project.write("c.info", ratio("a.c", 10, 10) + &ratio("vendor/x.c", 4, 5));
    let run = project.run(&[&CHECK[..], &["--baseline", "old.info", "--format", "json"]].concat());
    assert_eq!(run.exits(1).json()["lost"], json!([{"path": "vendor/x.c", "line": 5, "end": 5}]));
}

/// `feature` has a merge of its own side branch, and `main` has gone on. Returns where they parted.
fn diverged() -> (Project, String) {
    let project = published("patch: {lines: 80}");
    let fork = project.git(&["rev-parse", "HEAD"]);
    for (branch, file) in [("main", "m.c"), ("side", "s.c"), ("feature", "f.c")] {
        project.git(&["switch", "-qC", branch, &fork]);
        project.write(file, source(1..=2));
        project.commit();
    }
    project.git(&["merge", "-q", "--no-edit", "side"]);
    (project, fork)
}

/// A pull request's run in a clone of depth 1, whose report has two lines for each of its files.
fn shallow_run(origin: &Project, pull_request: serde_json::Value) -> Workflow {
    let clone = Project::new();
    clone.git(&["clone", "-q", "--depth=1", &format!("file://{}", origin.root.display()), "."]);
    clone.write("c.info", ratio("f.c", 2, 2) + &ratio("s.c", 1, 2) + &ratio("m.c", 0, 2));
    let mut workflow = Workflow::new(clone);
    workflow.event.1 = json!({"pull_request": pull_request});
    workflow
}

#[test]
fn the_base_is_found_for_any_merge_and_any_spelling_of_the_event() {
    let (origin, fork) = diverged();
    let head = origin.git(&["rev-parse", "HEAD"]);
    let judged = |head: Option<&str>, base: serde_json::Value| {
        let workflow =
            shallow_run(&origin, json!({"number": 7, "head": {"sha": head}, "base": base}));
        patch_lines(workflow.run(&["check", "c.info", "--format", "json"]))
    };
    assert_eq!(judged(None, json!({"ref": "refs/heads/main"})), "lines 3/4");
    assert_eq!(judged(Some(&head[..12]), json!({"sha": fork[..12]})), "lines 3/4");

    origin.git(&["merge", "-q", "--no-edit", "main"]);
    assert_eq!(judged(Some(&head[..12]), json!({"ref": "main"})), "lines 3/4");
    assert_eq!(judged(None, json!({"ref": "main"})), "lines 3/4");
}

#[test]
fn a_shallow_clone_does_not_guess_the_base_without_its_remote() {
    let (origin, fork) = diverged();
    let head = origin.git(&["rev-parse", "HEAD"]);
    let base = json!({"ref": "main", "sha": fork});
    let workflow = shallow_run(&origin, json!({"number": 7, "head": {"sha": head}, "base": base}));
    workflow.project.git(&["fetch", "-q", "--depth=3"]);
    drop(origin);
    workflow.run(&["check", "c.info"]).exits(2).says("does not appear to be a git repository");
}
