//! What Windows does differently: verbatim paths, letter case, line ends and devices.

use crate::support::*;

/// A committed project with CRLF, whose one new line is untested.
fn changed() -> Project {
    let project = Project::with(&[
        (".gitignore", "out\n"),
        (".covkeeper.yml", "reports: out/**/*.info\r\npatch: {lines: 100}\r\n"),
        ("src/Cart.c", "void f(void) {\r\n  g(1);\r\n}\r\n"),
    ]);
    project.commit();
    project.write("src/Cart.c", "void f(void) {\r\n  g(1);\r\n  h(2);\r\n}\r\n");
    project.write("out/a/c.info", section(r"src\cart.c", &[(2, 1), (3, 0)]));
    project
}

#[test]
fn the_policys_glob_matches_from_any_directory() {
    let project = changed();
    let mut command = project.command(&["check", "--base", "HEAD"]);
    Run::of(command.current_dir(project.root.join("src"))).exits(1).prints("src/Cart.c:3");
}

#[test]
fn a_glob_may_start_with_a_canonical_path() {
    let project = changed();
    let glob = project.root.canonicalize().unwrap().join("out").join("*").join("*.info");
    project.run(&["check", "--base", "HEAD", glob.to_str().unwrap()]).exits(1);
}

#[test]
fn the_command_that_reproduces_a_verdict_has_slashes() {
    let report = std::path::Path::new("out").join("a").join("c.info");
    let run = changed().run(&["check", "--format", "markdown", report.to_str().unwrap()]);
    run.exits(0).prints("covkeeper check out/a/c.info");
}

#[test]
fn an_output_may_be_thrown_away() {
    let output = if cfg!(windows) { "json=NUL" } else { "json=/dev/null" };
    changed().run(&["check", "--output", output]).exits(0);
}

#[cfg(windows)]
#[test]
fn a_policy_named_in_another_letter_case_is_still_compared_with_the_bases() {
    let project = changed();
    project.write(".covkeeper.yml", "reports: out/**/*.info\r\nrules: [{lines: 1}]\r\n");
    let arguments = ["check", "--format", "json", "--base", "HEAD", "--policy", ".COVKEEPER.yml"];
    let verdict = project.run(&arguments).exits(0).json();
    assert_eq!(each(&verdict["findings"], "code"), ["policy-weakened"]);
}
