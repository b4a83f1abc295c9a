//! `per: owner`: a unit for each owner in CODEOWNERS.

use crate::patch::source;
use crate::support::*;

const OWNERS: &str = "/api/ @org/api\n/web/ @org/web\n/web/b.c @org/web @org/api\n";
const POLICY: &str = "rules: [{name: teams, per: owner, lines: 60}]";

fn report(covered: [u32; 4]) -> String {
    let paths = ["api/a.c", "web/b.c", "web/c.c", "tools/d.c"].into_iter().zip(covered);
    paths.map(|(path, covered)| ratio(path, covered, 10)).collect()
}

/// `@org/api` has 11 of 20, `@org/web` 19 of 20, and nobody 3 of 10.
fn project() -> Project {
    let project = Project::with(&[(".gitignore", "*.info\n*.diff\n.covkeeper.yml\n")]);
    for (at, path) in (0..).zip(["api/a.c", "web/b.c", "web/c.c", "tools/d.c"]) {
        project.write(path, source(at * 10..at * 10 + 10));
    }
    project.write("c.info", report([2, 9, 10, 3]));
    project.write(".github/CODEOWNERS", OWNERS);
    project.commit();
    project
}

fn owners(project: &Project, policy: &str, more: &[&str]) -> Vec<String> {
    each(&project.judge(policy, &[&["c.info"], more].concat())["findings"], "owner")
}

#[test]
fn a_file_counts_toward_each_of_its_owners_and_the_unowned_form_one_unit() {
    let project = project();
    let verdict = project.judge(POLICY, &["c.info"]);
    assert_eq!(each(&verdict["findings"], "owner"), ["null", "@org/api"]);
    assert_eq!(each(&verdict["findings"], "unowned"), ["true", "null"]);
    assert_eq!(
        each(&verdict["findings"], "cause"),
        [
            "the files without an owner: lines at 30.0% (3/10), below 60%",
            "the files of `@org/api`: lines at 55.0% (11/20), below 60%"
        ]
    );
    let comment = project
        .run(&["check", "c.info", "--format", "markdown"])
        .exits(1)
        .prints("`@org/api`")
        .stdout;
    assert!(!comment.replace("`@org/api`", "").contains('@'), "{comment}");
    assert!(!comment.contains("also settles"), "{comment}");
}

#[test]
fn the_bases_file_decides_if_there_is_one() {
    let project = project();
    project.write(".github/CODEOWNERS", "* @org/all\n");
    project.write("change.diff", project.git(&["diff"]) + "\n");
    assert_eq!(owners(&project, POLICY, &[]), NONE);
    for change in [["--base", "HEAD"], ["--diff", "change.diff"]] {
        assert_eq!(owners(&project, POLICY, &change), ["null", "@org/api"]);
    }
    project.git(&["rm", "-qf", ".github/CODEOWNERS"]);
    assert_eq!(owners(&project, POLICY, &["--base", "HEAD"]), ["null", "@org/api"]);
    project.commit();
    project.run(&["check", "c.info"]).exits(2).says("needs a CODEOWNERS file");
    project.write("docs/CODEOWNERS", "* @org/rest\n/api/ @new\n");
    assert_eq!(owners(&project, POLICY, &["--base", "HEAD"]), ["@new"]);
}

#[test]
fn patch_and_baseline_limits_are_judged_for_each_owner() {
    let project = project();
    project.run(&["baseline", "save", "c.info"]).exits(0);
    project.write("api/new.c", source(50..54));
    project.write("c.info", report([2, 9, 8, 3]) + &ratio("api/new.c", 1, 4));
    project.commit();
    for (limit, expected) in [
        ("patch: {lines: 50}", &["@org/api"][..]),
        ("lines: {max_lost: 0}", &["@org/web"]),
        ("lines: {max_drop: 1}", &["@org/api", "@org/web"]),
    ] {
        let policy = format!("rules: [{{per: owner, {limit}}}]");
        assert_eq!(owners(&project, &policy, &["--base", "HEAD~1"]), expected, "{limit}");
    }
}

#[test]
fn patterns_start_at_the_top_of_the_repository_whatever_the_root() {
    let project = project();
    project.write("api/.covkeeper.yml", POLICY);
    project.write("api.info", ratio("a.c", 2, 10));
    project.run(&["check", "api.info", "--root", "api"]).exits(1).prints("@org/api");
}

#[test]
fn the_file_is_read_as_its_host_and_its_editor_would() {
    let project = project();
    project.git(&["rm", "-q", ".github/CODEOWNERS"]);
    project.write(
        "CODEOWNERS",
        "\u{feff}* @Org/Rest\r\n\r\n/api  @org/api\r\n/web/ web-team\r\n/tools/\t@org/rest\r\n",
    );
    let verdict = project.judge(POLICY, &["c.info"]);
    assert_eq!(each(&verdict["findings"], "owner"), ["@org/api"]);
    assert!(each(&verdict["warnings"], "message")[0].contains("no owner on line 4"));
    project.write(".gitlab-ci.yml", "");
    assert_eq!(owners(&project, POLICY, &[]), ["@Org/Rest"]);
    project.write(".github/workflows/ci.yml", "");
    assert_eq!(owners(&project, POLICY, &[]), ["@org/api"]);
    project.write("CODEOWNERS", "* @a\n".repeat(700_000));
    project.run(&["check", "c.info"]).exits(2).says("larger than 3 MiB");
}

#[test]
fn explain_names_the_owners_and_ratchet_follows_the_weakest() {
    let project = project();
    project.write(".covkeeper.yml", format!("reports: c.info\n{POLICY}"));
    let page =
        project.run(&["explain", "web/c.c"]).exits(0).prints("for each owner").prints("@org/web");
    assert!(!page.stdout.contains("@org/api"), "{}", page.stdout);
    project.run(&["explain", "web/b.c"]).exits(0).prints("55.0%");
    project.write(".covkeeper.yml", "reports: c.info\nrules: [{per: owner, lines: 5}]");
    project.run(&["ratchet"]).exits(0).prints("5 -> 29");
}
