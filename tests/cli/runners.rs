//! The checkouts and the gits that real runners have.

use crate::mock_github::Workflow;
use crate::source::{PATCH, changed, measured};
use crate::support::*;

#[test]
fn a_git_that_is_too_old_is_named_where_the_policy_needs_it() {
    let project = changed(PATCH, &[], &[("a.c", "int f() { return 1; }\n")]);
    project.write("c.info", measured("a.c", &[1], &[]));
    for (version, code) in [("2.29.2", 2), ("1.99.0", 2), ("2.30.0.windows.1", 0), ("3.0", 0)] {
        let prelude = format!("[ \"$1\" != version ] || {{ echo 'git version {version}'; exit; }}");
        let run =
            Run::of(&mut with_git(&project, &prelude, &["check", "c.info", "--base", "HEAD"]));
        assert_eq!((run.code, run.stderr.contains("needs 2.30")), (code, code == 2), "{version}");
    }
}

#[test]
fn a_sparse_partial_clone_judges_the_change_by_its_code() {
    let project = changed(PATCH, &[("src/a.c", "int f(int n) { return g(n); }\n")], &[]);
    project.write("src/a.c", "int f(int n) {\n  return g(n);\n}\nint h() { return 2; }\n");
    project.commit();
    publish(&project);
    git(&project.root.with_file_name("remote.git"), &["config", "uploadpack.allowFilter", "true"]);
    let job = Project::new();
    job.git(&["clone", "-q", "--sparse", "--filter=blob:none", &remote_url(&project), "."]);
    job.write("c.info", measured("src/a.c", &[4], &[1, 2]));
    let verdict =
        job.run(&["check", "c.info", "--base", "HEAD~", "--format", "json"]).exits(0).json();
    assert_eq!(figures(&verdict["patch"]), "lines 1/1");
    assert!(!job.root.join("src").exists());
}

#[test]
fn a_sparse_checkout_has_its_policy_owners_and_unmeasured_code() {
    let policy = "rules: [{unmeasured_code: error}, {name: teams, per: owner, lines: 1}]";
    let project = Project::with(&[
        (".github/covkeeper.yml", policy),
        (".github/CODEOWNERS", "* @team\n"),
        ("src/a.c", "int f() { return 1; }\n#ifdef NEVER\nint g() { return 2; }\n#endif\n"),
        ("c.info", &measured("src/a.c", &[1], &[])),
    ]);
    project.commit();
    project.git(&["sparse-checkout", "init", "--cone"]);
    assert!(!project.root.join("src").exists() && !project.root.join(".github").exists());
    let run = project.run(&["check", "c.info", "--min", "lines=1", "--format", "json"]);
    assert_eq!(findings(&run.exits(1).json()), ["code-not-measured src/a.c"]);
}

#[test]
fn a_policy_that_is_left_out_still_comes_before_a_later_name() {
    let project = Project::with(&[
        (".covkeeper.yml", "rules: [{lines: 100}]"),
        (".github/covkeeper.yml", "rules: [{lines: 1}]"),
        ("c.info", &ratio("a.c", 1, 2)),
    ]);
    project.commit();
    project.git(&["config", "core.sparseCheckout", "true"]);
    project.write(".git/info/sparse-checkout", "/*\n!/.covkeeper.yml\n");
    project.git(&["read-tree", "-mu", "HEAD"]);
    assert!(!project.root.join(".covkeeper.yml").exists());
    project.run(&["check", "c.info"]).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_sparse_checkout_has_its_policy_whatever_its_git_directory_is_called() {
    use std::os::unix::ffi::OsStrExt;
    for name in [&b"../plain"[..], b"../caf\xe9"] {
        let project = Project::with(&[
            (".github/covkeeper.yml", "rules: [{lines: 100}]"),
            ("c.info", &ratio("a.c", 1, 2)),
        ]);
        let mut init = isolated("git", &project.root);
        init.args(["init", "-q", "--separate-git-dir"]).arg(std::ffi::OsStr::from_bytes(name));
        Run::of(&mut init).exits(0);
        project.commit();
        project.git(&["sparse-checkout", "init", "--cone"]);
        assert!(!project.root.join(".github").exists());
        project.run(&["check", "c.info", "--min", "lines=1"]).exits(1);
    }
}

#[test]
fn unmeasured_code_names_the_sources_that_it_lacks() {
    let project = Project::with(&[("c.info", &measured("a.c", &[1], &[]))]);
    let verdict = project.judge("rules: [{unmeasured_code: error}]", &["c.info"]);
    assert_eq!(each(&verdict["warnings"], "code"), ["source-absent"]);
}

#[test]
fn a_comments_run_on_the_default_branch_never_passes_for_the_pull_request() {
    let project = changed(
        PATCH,
        &[("a.c", "int f() { return 1; }\n")],
        &[("README.md", "The default branch has moved on.\n")],
    );
    project.write("c.info", ratio("a.c", 1, 1));
    let trunk = project.commit();
    let mut workflow = Workflow::new(project);
    workflow.event = ("issue_comment", serde_json::json!({"issue": {"pull_request": {}}}));
    let arguments = ["check", "c.info", "--base", "HEAD~"];
    workflow.run(&arguments).exits(0);
    workflow.variables.push(("GITHUB_SHA", trunk));
    workflow.run(&arguments).exits(2).says("its base is checked out");
}
