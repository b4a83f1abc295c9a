//! The checkouts and the gits that real runners have.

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
