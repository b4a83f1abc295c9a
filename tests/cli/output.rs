//! What users and programs read.

use std::process::Stdio;

use crate::support::*;

fn strict(format: &str) -> String {
    Project::shop().run(&["check", "--policy", "strict.yml", "--format", format]).exits(1).stdout
}

#[test]
fn a_failure_as_text() {
    let text = strict("text");
    assert!(text.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(text);
}

#[test]
fn a_failure_as_json() {
    insta::assert_snapshot!(strict("json"));
}

#[test]
fn a_failure_as_markdown() {
    insta::assert_snapshot!(strict("markdown"));
}

#[test]
fn the_listings() {
    let project = Project::shop();
    insta::assert_snapshot!(
        project.run(&["summary"]).exits(0).stdout + &project.run(&["functions"]).exits(0).stdout
    );
}

#[test]
fn long_lists_are_cut_with_a_count() {
    let report: String = (0..500)
        .map(|index| {
            ratio(&format!("a/very/long/way/down/into/the/source/tree/of/it/d{index}/f.c"), 1, 2)
        })
        .collect();
    let project = Project::with(&[
        ("a.info", &report),
        (".covkeeper.yml", "rules: [{per: file, lines: 90}]"),
    ]);
    let run = project
        .run(&["check", "a.info"])
        .exits(1)
        .prints("490 more like these")
        .prints("485 more directories");
    assert!(
        run.stdout.lines().count() < 60
            && run.stdout.lines().all(|line| line.chars().count() <= 80)
    );
}

#[test]
fn colour_is_only_for_terminals_and_no_color_wins() {
    let project = Project::shop();
    let is_coloured = |variables: &[&str]| {
        let mut command = project.command(&["check"]);
        Run::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\u{1b}')
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured),
        [false, true, false]
    );
}

#[test]
fn output_files_hold_what_the_format_prints() {
    let project = Project::shop();
    let outputs =
        ["--output", "json=out/v.json", "--output", "markdown=v.md", "--output", "text=v.txt"];
    project.run(&[&["check", "--policy", "strict.yml"][..], &outputs].concat()).exits(1);
    assert_eq!(
        ["out/v.json", "v.md", "v.txt"].map(|path| project.read(path)),
        ["json", "markdown", "text"].map(strict)
    );
}

#[test]
fn an_old_passing_verdict_does_not_outlive_an_undecided_run() {
    let project = Project::shop();
    project.run(&["check", "--output", "json=v.json"]).exits(0);
    project.run(&["check", "gone.info", "--output", "json=v.json"]).exits(2);
    let verdict: serde_json::Value = serde_json::from_str(&project.read("v.json")).unwrap();
    assert_eq!(verdict["passed"], false);
    assert!(verdict["error"].as_str().unwrap().contains("gone.info"));
}

#[test]
fn an_output_never_replaces_a_report_or_the_policy() {
    let project = Project::shop();
    project.run(&["check", "--output", "json=coverage.info"]).exits(2).says("a coverage report");
    project.run(&["check", "--output", "json=.covkeeper.yml"]).exits(2).says("the policy");
    project.run(&["check"]).exits(0);
}

#[test]
fn a_closed_pipe_never_changes_the_exit_code() {
    let project = Project::shop();
    for (arguments, code) in [
        (&["check"][..], 0),
        (&["check", "--min", "lines=99"], 1),
        (&["check", "gone"], 2),
        (&["functions"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(arguments);
        command.stderr(Stdio::from(writer.try_clone().unwrap())).stdout(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(code), "{arguments:?}");
    }
}
