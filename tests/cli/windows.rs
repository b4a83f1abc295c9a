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

/// Git for Windows checks out with CRLF what it stores with LF.
#[test]
fn a_checkout_that_converts_line_ends_is_judged_by_its_edits_alone() {
    let policy = "reports: c.info\nrules: [{lines: {max_lost: 0}}]\npatch: {lines: 100}\n\
                  baseline: {missing: error}\n";
    let source = "void f(void) {\n  g(1);\n  h(2);\n}\n";
    let project =
        Project::with(&[(".gitignore", "c.info\n"), (".covkeeper.yml", policy), ("a.c", source)]);
    project.commit();
    project.git(&["config", "core.autocrlf", "true"]);
    project.git(&["rm", "-rq", "."]);
    project.git(&["reset", "-q", "--hard"]);
    let converted = project.read("a.c");
    assert_eq!(converted, source.replace('\n', "\r\n"));
    project.write("c.info", section("a.c", &[(2, 1), (3, 0)]));
    project.run(&["baseline", "save"]).exits(0);

    let check = ["check", "--format", "json", "--base", "HEAD"];
    project.write("a.c", converted.replace("h(2);", "h(2); // why"));
    assert_eq!(findings(&project.run(&check).exits(0).json()), NONE);
    project.write("a.c", converted.replace("h(2)", "h(3)"));
    assert_eq!(figures(&project.run(&check).exits(1).json()["patch"]), "lines 0/1");
}

#[test]
fn an_output_that_a_reader_has_open_is_replaced_whole_or_emptied() {
    let project = changed();
    project.write("kept/verdict.json", "old");
    let reader = std::fs::File::open(project.root.join("kept/verdict.json")).unwrap();
    let run = project.run(&["check", "--output", "json=kept/verdict.json"]);
    // Not every file system of Windows can replace an open file, and Wine can't.
    if cfg!(windows) && run.code != 0 {
        run.exits(2).says("cannot write `kept/verdict.json`");
        assert_eq!(project.read("kept/verdict.json"), "");
    } else {
        run.exits(0);
        assert!(project.read("kept/verdict.json").contains("\"passed\""));
        assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    }
    assert_eq!(std::fs::read_dir(project.root.join("kept")).unwrap().count(), 1);
}

#[test]
fn no_message_shows_the_verbatim_mark() {
    let project = Project::new();
    let absent = project.root.canonicalize().unwrap().join("absent.yml");
    let says_plainly = |arguments: &[&str]| {
        let run = project.run(arguments).exits(2);
        assert!(run.stderr.contains("project") && !run.stderr.contains(r"\\?\"), "{}", run.stderr);
    };
    says_plainly(&["import"]);
    says_plainly(&["init"]);
    project.write("c.info", section("a.c", &[(1, 1)]));
    says_plainly(&["check", "c.info"]);
    says_plainly(&["check", "c.info", "--policy", absent.to_str().unwrap()]);
    project.write(".covkeeper.yml", "patch: {lines: 1}");
    says_plainly(&["check", "c.info", "--base", "HEAD"]);
}

#[cfg(windows)]
#[test]
fn a_report_may_spell_the_root_in_another_letter_case() {
    let project = changed();
    let path = project.root.join(r"src\Cart.c").display().to_string();
    for spelt in [path.to_uppercase(), path.to_lowercase(), format!(r"\\?\{path}")] {
        project.write("out/a/c.info", section(&spelt, &[(2, 1), (3, 0)]));
        project.run(&["check", "--base", "HEAD"]).exits(1).prints("src/Cart.c:3");
    }
}
