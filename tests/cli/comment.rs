//! What the comment says, what it folds away, and when there is one.

use serde_json::json;

use crate::mock_github::*;
use crate::support::*;

const OLD: &str = "def old(a):\n    a += 1\n    return a\n\ndef debt(a):\n    return -a\n";
const NEW: &str = "
def price(a):
    if a:
        return 1
    a *= 2
    return a

def refund(a):
    return a - 7
";
const POLICY: &str = "
patch: {lines: 80}
rules:
  - {name: project, lines: {min: 50, max_drop: 10}}
  - {name: each file, per: file, lines: 90, severity: warning}
";

fn report(new_lines: &[(u32, u64)]) -> String {
    section("a.py", &[&[(1, 1), (2, 1), (3, 1), (5, 1), (6, 0)], new_lines].concat())
}

/// With a baseline, and as yet no change.
fn project(policy: &str) -> Project {
    let project = Project::with(&[
        (".gitignore", "*.info"),
        (".covkeeper.yml", policy),
        ("a.py", OLD),
        ("base.info", &report(&[])),
        ("now.info", &report(&[])),
    ]);
    project.commit();
    project
}

fn add_half_tested_code(project: &Project) {
    project.write("a.py", format!("{OLD}{NEW}"));
    let lines = report(&[(8, 1), (9, 1), (10, 1), (11, 0), (12, 0), (14, 1), (15, 0)]);
    project.write("now.info", lines.replace("end_of", "BRDA:9,0,0,1\nBRDA:9,0,1,0\nend_of"));
}

const CHECK: &[&str] = &["check", "now.info", "--base", "HEAD", "--baseline", "base.info"];

fn markdown(project: &Project) -> String {
    project.run(&[CHECK, &["--format", "markdown"]].concat()).stdout
}

/// What a reader sees, with a fold as its title.
fn unfolded(page: &str) -> Vec<&str> {
    let (mut lines, mut is_folded) = (Vec::new(), false);
    for line in page.lines().filter(|line| !line.is_empty()) {
        if !is_folded {
            lines.push(line);
        }
        if line.starts_with("<details") {
            assert!(!is_folded && line.starts_with("<details>"), "{page}");
            is_folded = true;
        }
        is_folded &= line != "</details>";
    }
    lines
}

#[test]
fn a_change_to_documentation_gets_two_lines_whatever_the_old_debt() {
    let project = project(POLICY);
    project.write("README.md", "Hello");
    let page = markdown(&project);
    assert_eq!(
        unfolded(&page),
        [
            "### ✅ Coverage gate passed: no new lines measured, total 80.0% (±0)",
            "<details><summary>Details: 2 of 3 rules met, 1 warning</summary>"
        ]
    );
    assert!(page.contains("below 90%") && page.contains("covkeeper check now.info"));
}

#[test]
fn a_failure_has_one_target_and_tells_unrun_lines_from_untaken_branches() {
    let project = project(POLICY);
    add_half_tested_code(&project);
    insta::assert_snapshot!(unfolded(&markdown(&project)).join("\n"));
    let verdict = project.run(&[CHECK, &["--format", "json"]].concat()).exits(1).json();
    assert_eq!(
        verdict["partial"],
        json!([{"path": "a.py", "line": 9, "end": 9, "function": "price"}])
    );
    assert_eq!(figures(&verdict["patch_files"][0]["metrics"]), "branches 1/2, lines 4/7");
}

#[test]
fn a_limit_that_takes_more_work_keeps_its_own_target() {
    let project = project("patch: {lines: 60}\nrules: [{name: all, lines: 100}]");
    add_half_tested_code(&project);
    let page = markdown(&project);
    assert!(page.contains("**Cover 1 more line** for rule `patch`"), "{page}");
    assert!(page.contains("**Cover 4 more lines** for rule `all`") && !page.contains("settles"));
}

#[test]
fn the_limits_that_one_figure_misses_share_the_highest_target() {
    let project = project("rules: [{name: a, per: file, lines: {min: 75, max_uncovered: 1}}]");
    add_half_tested_code(&project);
    let page = markdown(&project);
    assert!(page.contains("**Cover 3 more lines**") && !page.contains("Cover 1"), "{page}");
    assert!(page.contains("That also settles rule `a`: `a.py`: lines at 66.6% (8/12), below 75%"));
}

#[test]
fn rules_that_miss_the_same_lines_share_one_target_on_the_whole_page() {
    let project = project(
        "patch: {lines: 100}
rules:
  - {name: component, paths: a.py, patch: {lines: 80}}
  - {name: new files, per: file, patch: {lines: 70}}
  - {name: files, per: file, lines: 75}",
    );
    add_half_tested_code(&project);
    let page = markdown(&project);
    assert!(page.contains("**Cover 3 more lines** for rule `patch`"), "{page}");
    assert_eq!([page.matches("**Cover ").count(), page.matches("settles").count()], [1, 3]);
}

#[test]
fn a_patch_failure_links_all_its_places_beside_other_failures() {
    let project = project("patch: {lines: 10}\nrules: [{paths: old, per: file, lines: 100}]");
    let mut lines = report(&[]);
    for index in 1..=5 {
        project.write(&format!("old/{index}.py"), format!("def old{index}():\n    go({index})\n"));
        lines += &section(&format!("old/{index}.py"), &[(1, 1), (2, 0)]);
    }
    project.commit();
    for index in 1..=13 {
        project.write(&format!("new/{index}.py"), format!("f{index}()\n"));
        lines += &ratio(&format!("new/{index}.py"), 0, 1);
    }
    project.write("now.info", lines);
    let page = markdown(&project);
    let seen = unfolded(&page);
    assert!((1..=13).all(|at| seen[2].contains(&format!("`new/{at}.py:1`"))), "{page}");
    assert!(seen.len() <= 20 && page.matches("for rule `patch`").count() == 1, "{page}");
}

#[test]
fn a_pass_that_was_compared_with_nothing_says_so_once() {
    let project = project("patch: {lines: base}\nrules: [{name: all, lines: {max_drop: 0}}]");
    add_half_tested_code(&project);
    let page = project.run(&[&CHECK[..4], &["--format", "markdown"]].concat()).exits(0).stdout;
    let seen = unfolded(&page);
    assert!(seen[0].contains("passed with warnings") && seen[1].contains("no baseline"), "{page}");
    assert!(seen[2].contains("The same goes for rule") && page.matches("no baseline").count() == 1);
}

#[test]
fn covering_one_rules_files_settles_nothing_for_anothers() {
    let project = project("patch: {lines: 100}\nrules: [{name: b, paths: b.py, lines: 100}]");
    add_half_tested_code(&project);
    project.write("now.info", project.read("now.info") + &ratio("b.py", 0, 1));
    assert!(markdown(&project).contains("**Cover 1 more line** for rule `b`"));
}

#[test]
fn a_warning_about_the_change_is_shown_unless_something_failed() {
    let warns = "rules:\n- {name: soft, patch: {lines: 80}, severity: warning}";
    for (policy, is_shown) in [(warns.to_owned(), true), (format!("{warns}\n- lines: 99"), false)] {
        let project = project(&policy);
        add_half_tested_code(&project);
        let page = markdown(&project);
        assert!(page.contains("for rule `soft`"));
        assert_eq!(unfolded(&page).concat().contains("for rule `soft`"), is_shown);
        assert_eq!(page.contains("passed with warnings"), is_shown);
    }
}

#[test]
fn code_that_stopped_running_is_told_although_no_rule_minds() {
    let project = project("rules: [{lines: 1}]");
    project.write("now.info", report(&[]).replace("DA:3,1", "DA:3,0"));
    let page = markdown(&project);
    assert!(unfolded(&page)[1].contains("stopped running in 1 place") && page.contains("`a.py:3`"));
}

#[test]
fn a_change_that_fails_everywhere_still_fits_in_twenty_lines() {
    let project = project("rules: [{name: each, per: file, patch: {lines: 80}}]");
    let mut lines = report(&[]);
    for index in 1..=40 {
        let path = format!("new/{index}.py");
        project.write(&path, (0..index).map(|n| format!("f{index}({n})\n")).collect::<String>());
        lines += &ratio(&path, 0, index);
    }
    project.write("now.info", lines);
    let page = markdown(&project);
    let seen = unfolded(&page);
    assert!(seen.len() <= 20 && seen[1].contains("32 more lines"), "{}", seen.join("\n"));
    assert!(
        page.contains("34 more findings") && page.contains("more files with uncovered new code")
    );
}

#[test]
fn on_change_creates_a_comment_only_for_news_but_keeps_one_up_to_date() {
    let comments = |policy: &str, edit: &dyn Fn(&Project), arguments: &[&str]| {
        let workflow = Workflow::new(project(policy));
        edit(&workflow.project);
        assert_ne!(workflow.run(&[arguments, &["--comment=on-change"]].concat()).code, 2);
        workflow.bodies().len()
    };
    let (lax, without_baseline) = ("rules: [{lines: 10}]", &CHECK[..4]);
    let document = |project: &Project| project.write("README.md", "Hello");
    let add_test = |project: &Project| project.write("now.info", report(&[]).replace(",0", ",1"));
    let loosen = |project: &Project| project.write(".covkeeper.yml", "rules: [{lines: 9}]");
    assert_eq!(comments(POLICY, &document, CHECK), 0);
    assert_eq!(comments(lax, &add_test, without_baseline), 0);
    assert_eq!(comments(lax, &add_test, CHECK), 1);
    assert_eq!(comments(lax, &add_half_tested_code, without_baseline), 1);
    assert_eq!(comments(lax, &loosen, CHECK), 1);
    assert_eq!(comments("rules: [{lines: 99}]", &document, CHECK), 1);

    let workflow = Workflow::new(project(lax));
    workflow.run(&[CHECK, &["--comment=on-change", "--min=lines=99"]].concat()).exits(1);
    workflow.run(&[CHECK, &["--comment=on-change"]].concat()).exits(0);
    assert!(workflow.comment().contains("gate passed"));
}

#[test]
fn annotations_can_be_switched_off() {
    let workflow = Workflow::new(Project::shop());
    for (switch, is_annotated) in [("on", true), ("off", false), ("False", false)] {
        let run = workflow.run(&["check", "--policy", "strict.yml", "--annotations", switch]);
        assert_eq!(run.exits(1).stderr.contains("::error"), is_annotated);
        assert!(workflow.project.read("../summary").contains("gate failed"));
    }
}
