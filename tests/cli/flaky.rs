//! `baseline.flaky`.

use serde_json::{Value, json};

use crate::support::*;

const CODE: &str = "\
int poll(int n) {
  if (late(n))
    retry(n);
  log(n);
  return n;
}
int other() {
  return 1;
}
";

/// `shift` lines were added above the code. Line 3 and its branch ran `hits` times.
fn report(hits: u64, shift: u32) -> String {
    let lines = [(1, 1), (2, 1), (3, hits), (4, 1), (5, 1), (7, 1), (8, 1)];
    let lines: String =
        lines.iter().map(|(line, hits)| format!("DA:{},{hits}\n", line + shift)).collect();
    format!("SF:a.c\n{lines}BRDA:{0},0,0,{hits}\nBRDA:{0},0,1,1\nend_of_record\n", 2 + shift)
}

/// A commit and a baseline for each of `runs`, oldest first: its code, and the hits of line 3.
fn project(flaky: u32, runs: &[(&str, u64)]) -> Project {
    let limits = "{max_lost: 0, max_drop: 0}";
    let policy =
        format!("baseline: {{flaky: {flaky}}}\nrules: [{{lines: {limits}, branches: {limits}}}]");
    let project = Project::with(&[(".covkeeper.yml", &policy), (".gitignore", "*.info\n")]);
    for (at, (code, hits)) in runs.iter().enumerate() {
        project.write("a.c", code);
        project.write("step", at.to_string());
        project.commit();
        project.write("c.info", report(*hits, 0));
        project.run(&["baseline", "save", "c.info"]).exits(0);
    }
    project
}

fn after(project: &Project, code: &str, report: &str) -> Value {
    project.write("a.c", code);
    project.write("c.info", report);
    project.run(&["check", "c.info", "--base", "HEAD", "--format", "json"]).json()
}

#[test]
fn what_stopped_and_started_again_is_listed_and_counts_toward_no_limit() {
    let project = project(10, &[(CODE, 1), (CODE, 0), (CODE, 1), (CODE, 1)]);
    let edited = format!("// Polls.\n{}", CODE.replace("return 1", "return 2"));
    let verdict = after(&project, &edited, &report(0, 1));
    assert_eq!(findings(&verdict), NONE);
    let span = |line| json!({"path": "a.c", "line": line, "end": line});
    assert_eq!((&verdict["flaky"], &verdict["lost"]), (&json!([span(4), span(3)]), &Value::Null));
    for format in ["text", "markdown", "junit", "sarif"] {
        project
            .run(&["check", "c.info", "--base", "HEAD", "--format", format])
            .exits(0)
            .prints("laky");
    }
}

#[test]
fn another_loss_beside_a_flaky_one_still_fails() {
    let project = project(3, &[(CODE, 1), (CODE, 0), (CODE, 1)]);
    let both = report(0, 0).replace("DA:4,1", "DA:4,0").replace("BRDA:2,0,1,1", "BRDA:2,0,1,0");
    let verdict = after(&project, CODE, &both);
    assert_eq!(verdict["lost"], json!([{"path": "a.c", "line": 4, "end": 4, "function": "poll"}]));
    assert_eq!(each(&verdict["findings"], "needed"), ["1", "1", "1", "1"]);
}

#[test]
fn nothing_else_is_flaky() {
    let edited = &CODE.replace("late(n)", "late(n + 1)");
    let shortened = &CODE.replace("  log(n);", "");
    let flips = [(CODE, 1), (CODE, 0), (CODE, 1)];
    for (why, flaky, runs, code) in [
        ("it only started", 10, &[(CODE, 0), (CODE, 0), (CODE, 1)][..], CODE),
        ("too long ago", 3, &[(CODE, 1), (CODE, 0), (CODE, 1), (CODE, 1)], CODE),
        ("switched off", 0, &flips, CODE),
        ("an edit stopped it", 10, &[(CODE, 1), (edited, 0), (CODE, 1)], CODE),
        ("this change edits its function", 10, &flips, edited),
        ("this change deletes from its function", 10, &flips, shortened),
    ] {
        let today =
            if code == shortened { report(0, 0).replace("DA:4,1\n", "") } else { report(0, 0) };
        let verdict = after(&project(flaky, runs), code, &today);
        assert_eq!((&verdict["passed"], &verdict["flaky"]), (&json!(false), &Value::Null), "{why}");
    }
}

#[cfg(unix)]
#[test]
fn earlier_baselines_are_read_only_after_a_loss_and_their_absence_excuses_nothing() {
    let project = project(10, &[(CODE, 1), (CODE, 0), (CODE, 1)]);
    damage(
        &project,
        &format!("refs/covkeeper/default/{}:snapshot", project.git(&["rev-parse", "HEAD~"])),
    );
    assert_eq!(after(&project, CODE, &report(1, 0))["warnings"], json!([]));
    let verdict = after(&project, CODE, &report(0, 0));
    assert_eq!(
        (&verdict["passed"], each(&verdict["warnings"], "code")),
        (&json!(false), vec!["flaky-unavailable".to_owned()])
    );
}
