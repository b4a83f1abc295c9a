//! How a report's paths find their files in the checkout.

use crate::support::*;

/// Where the paths of a report at `report` end up, in a checkout of `files`.
pub fn placed(files: &[&str], report: &str, paths: &[&str], options: &[&str]) -> Run {
    let project = Project::new();
    project.touch(files);
    project.write(report, paths.iter().map(|path| ratio(path, 1, 2)).collect::<String>());
    project.run(&[&["summary", report, "--format", "json"], options].concat())
}

#[test]
fn prefixes_are_inferred_from_the_report_as_a_whole() {
    let files = ["src/a.c", "src/util.c", "util.c", "web/src/app.js", "web/src/b.js"];
    for (paths, expected) in [
        (&["/home/runner/work/demo/demo/src/a.c", "/usr/include/util.c"][..], &["src/a.c"][..]),
        (&["/ci/src/util.c"], &["src/util.c"]),
        (&["/ci/src/a.c", "/opt/dep/src/util.c"], &["src/a.c"]),
        (&["/ci/src/a.c", "/ci/build/generated.c"], &["build/generated.c", "src/a.c"]),
        (&[r"D:\a\demo\demo\src\a.c", r"C:\Program Files\x\util.c"], &["src/a.c"]),
        (&["../src/a.c", "../../../usr/include/x.h"], &["src/a.c"]),
        (
            &["/ci/src/a.c", "/ci/_deps/z/src/a.c", "/ci/_deps/z/src/util.c"],
            &["_deps/z/src/a.c", "_deps/z/src/util.c", "src/a.c"],
        ),
        (&["/far/x.c", "/usr/include/y.h"], &["/far/x.c"]),
        (&["src/a.c", "/opt/dep/src/util.c", "external/dep/x.c"], &["src/a.c"]),
        (&[r"C:\w\src\a.c", r"C:\w\SRC\util.c"], &["src/a.c", "src/util.c"]),
        (&["file:///ci/src/a.c"], &["src/a.c"]),
        (
            &["/proc/self/cwd/src/a.c", "/tmp/x/execroot/_main/src/util.c"],
            &["src/a.c", "src/util.c"],
        ),
        (&["src/app.js", "src/b.js"], &["web/src/app.js", "web/src/b.js"]),
        (&["/app/src/app.js", "/app/src/b.js"], &["web/src/app.js", "web/src/b.js"]),
        (&["/far/x.c", "./near//y.c"], &["/far/x.c", "near/y.c"]),
        (
            &["/far/lib/x.c", "/far/lib/y.c", "/far/tool/b.js"],
            &["/far/lib/x.c", "/far/lib/y.c", "/far/tool/b.js"],
        ),
    ] {
        let summary = placed(&files, "build/c.info", paths, &[]).exits(0).json();
        assert_eq!(each(&summary["files"], "path"), expected, "{paths:?}");
    }
}

#[test]
fn system_headers_drop_out_of_a_real_tracefile() {
    let summary = Project::shop().summary(&[&fixture("lcov-1.16-system-headers.info")]);
    assert!(each(&summary["files"], "path").iter().all(|path| !path.starts_with('/')));
    assert_eq!(each(&summary["warnings"], "code"), NONE);
}

#[test]
fn the_same_path_in_two_packages_reports_is_two_files() {
    let project = Project::with(&[
        ("x/coverage/lcov.info", &ratio("src/util.js", 1, 2)),
        ("y/coverage/lcov.info", &ratio("src/util.js", 3, 4)),
    ]);
    project.touch(&["x/src/util.js", "y/src/util.js", "src/util.js"]);
    let summary = project.summary(&["."]);
    assert_eq!(
        [file(&summary, "x/src/util.js"), file(&summary, "y/src/util.js")],
        ["lines 1/2", "lines 3/4"]
    );
}

#[test]
fn ambiguity_is_an_error_and_its_advice_settles_it() {
    let files = ["x/src/util.js", "y/src/util.js"];
    placed(&files, "lcov.info", &["src/util.js"], &[])
        .exits(2)
        .says("`x/src/util.js` and `y/src/util.js`")
        .says("--remap './=x/'");
    let summary = placed(&files, "lcov.info", &["src/util.js"], &["--remap", "./=x/"]).json();
    assert_eq!(each(&summary["files"], "path"), ["x/src/util.js"]);
}

#[test]
fn a_second_machine_in_one_tracefile_is_not_dropped_in_silence() {
    let paths = ["/linux/src/a.c", "/linux/src/b.c", "/mac/src/a.c"];
    placed(&["src/a.c", "src/b.c"], "c.info", &paths, &[]).exits(0).says("--remap '/mac/='");
}

#[test]
fn a_report_that_matches_nothing_beside_one_that_does_gets_a_warning() {
    let project = Project::with(&[
        ("a.info", &ratio("/ci/a.c", 1, 2)),
        ("b.info", &ratio("/far/b.c", 1, 2)),
        ("a.c", ""),
    ]);
    let summary = project.summary(&["a.info", "b.info"]);
    assert_eq!(each(&summary["files"], "path"), ["/far/b.c", "a.c"]);
    assert_eq!(each(&summary["warnings"], "code"), ["report-unmatched"]);
}

#[test]
fn the_root_defaults_to_the_git_top_level() {
    let project = Project::shop();
    project.commit();
    let run = Run::of(project.command(&["check"]).current_dir(project.root.join("src/core")));
    run.exits(0).prints("src/core");
}

#[test]
fn a_policy_remaps_and_finds_its_reports_from_the_root() {
    let project = Project::with(&[("out/1.info", &ratio("/build/src/a.c", 1, 2))]);
    let verdict = project.judge(
        "reports: 'out/*.info'\nremap: {/build/src/: lib/}\nrules: [{paths: lib, lines: 50}]",
        &[],
    );
    assert_eq!(each(&verdict["directories"], "path"), ["lib"]);
    project.write(".covkeeper.yml", "reports: ['out/*.info', out/2.info]\nrules: [{lines: 50}]");
    project.run(&["check"]).exits(2).says("out/2.info");
}

#[test]
fn gcovs_working_directory_is_applied_once() {
    let report = r#"{"gcc_version": "14", "current_working_directory": "/p/a",
        "files": [{"file": "util.c", "lines": [{"line_number": 1, "count": 1}]}]}"#;
    let summary = Project::with(&[("r", report)]).summary(&["r", "--remap", "/p/="]);
    assert_eq!(each(&summary["files"], "path"), ["a/util.c"]);
}

#[test]
fn an_entrys_root_and_remap_hold_for_its_reports_alone() {
    let project = Project::with(&[
        ("out/1.info", &ratio("src/a.js", 1, 4)),
        ("out/2.info", &ratio("/app/src/a.js", 2, 4)),
        ("out/3.info", &ratio("/app/src/a.js", 3, 4)),
    ]);
    project.touch(&["x/src/a.js", "y/src/a.js", "z/src/a.js"]);
    let entries = "[{path: out/1.info, root: ./x/}, {path: out/2.info, remap: {/app/: y/}}, {path: 'out/3*', root: z}]";
    project.write(".covkeeper.yml", format!("reports: {entries}"));
    for named in [&[][..], &["out"]] {
        let summary = project.summary(named);
        assert_eq!(
            ["x", "y", "z"].map(|name| file(&summary, &format!("{name}/src/a.js"))),
            ["lines 1/4", "lines 2/4", "lines 3/4"]
        );
    }
    project.run(&["explain", "x/src/a.js"]).exits(0).prints("`root` of its entry");
    for (entries, error) in [
        ("{path: out/1.info, root: w}", "is under its root `w`"),
        ("{path: out/1.info, root: /app}", "not a directory under the project's root"),
        ("{root: x}", "names no report"),
        ("{path: out/1.info, root: x}, {path: out, root: y}", "place it differently"),
    ] {
        project.write(".covkeeper.yml", format!("reports: [{entries}]"));
        project.run(&["summary"]).exits(2).says(error);
    }
}

#[test]
fn a_changed_file_that_may_be_in_the_report_stops_the_gate_and_the_advice_places_it() {
    let project = Project::with(&[
        ("src/a.c", "a();\n"),
        ("src/net/b.c", "b();\n"),
        (".gitignore", "*.info\nstage\n"),
    ]);
    project.commit();
    project.write("src/net/b.c", "b();\nvoid f(void) { untested(); }\n");
    project.write("stage/net/b.c", "b();\n");
    let check = |other: &str, remap: &str| {
        project.write("c.info", ratio("src/a.c", 1, 1) + &ratio(other, 1, 2));
        project.write(
            ".covkeeper.yml",
            format!("reports: {{path: c.info, {remap}}}\npatch: {{lines: 80}}"),
        );
        project.run(&["check", "--base", "HEAD"])
    };
    for copy in ["/opt/stage/net/b.c", "stage/net/b.c"] {
        let advice = check(copy, "").exits(2).says("which may be it").stderr;
        check(copy, advice.split('`').find(|part| part.starts_with("remap: ")).unwrap())
            .exits(1)
            .prints("(0/1)");
    }
    for stranger in ["/usr/include/net/b.c", "/opt/other/b.c"] {
        check(stranger, "").exits(0).prints("is in no report");
    }
    project.write("c.info", ratio("/other/x.c", 1, 1));
    project.run(&["check", "--base", "HEAD"]).exits(2).says("no report has a file of the checkout");
}

#[test]
fn a_report_of_the_base_is_placed_on_the_files_as_they_were() {
    let project = Project::with(&[
        ("src/a.c", "a();\nb();\n"),
        ("src/b.c", "c();\nd();\n"),
        (".gitignore", "*.info\n"),
    ]);
    project.commit();
    project.git(&["mv", "src", "lib"]);
    project.write("old.info", ratio("src/a.c", 2, 2) + &ratio("src/b.c", 2, 2));
    project.write("c.info", ratio("lib/a.c", 1, 2) + &ratio("lib/b.c", 2, 2));
    let verdict = project.judge(
        "rules: [{lines: {max_drop: 0}}]",
        &["c.info", "--base", "HEAD", "--baseline", "old.info"],
    );
    assert_eq!(findings(&verdict), ["coverage-dropped"]);
}

#[test]
fn a_librarys_gcov_listing_is_left_out_like_its_section_of_a_tracefile() {
    let listing = |path| format!("        -:    0:Source:{path}\n        1:    1:f();\n");
    let project = Project::with(&[
        ("a.c", "f();\n"),
        ("out/a.c.gcov", &listing("/ci/a.c")),
        ("out/x.h.gcov", &listing("/sdk/x.h")),
    ]);
    let summary = project.summary(&["out"]);
    assert_eq!(
        (each(&summary["files"], "path"), each(&summary["warnings"], "code").len()),
        (vec!["a.c".to_owned()], 0)
    );
}

#[cfg(unix)]
#[test]
fn an_entry_that_cant_be_searched_is_an_error_but_one_that_matches_nothing_is_not() {
    let entries = ["art/*/l.info", "absent.info", "absent/*.info", "p", "p/src/a.c/l.info"]
        .map(|path| format!("{{path: '{path}', root: p}}"));
    let project = Project::with(&[
        (".covkeeper.yml", &format!("reports: [{}]", entries.join(", "))),
        ("art/1/l.info", &ratio("src/a.c", 1, 2)),
    ]);
    project.touch(&["src/a.c", "p/src/a.c"]);
    assert_eq!(each(&project.summary(&["art/1/l.info"])["files"], "path"), ["p/src/a.c"]);
    std::os::unix::fs::symlink("nowhere", project.root.join("art/2")).unwrap();
    project.run(&["summary", "art/1/l.info"]).exits(2).says("art/2").says("leads nowhere");
}

#[test]
fn a_librarys_gcov_listing_is_known_by_its_content() {
    use std::io::Write;
    let listing = |path| format!("        -:    0:Source:{path}\n        1:    1:f();\n");
    let project = Project::with(&[
        ("a.c", "f();\n"),
        ("a.c.gcov", &listing("/ci/a.c")),
        ("x.txt", &listing("/sdk/x.h")),
        ("two.gcov", &(listing("/sdk/x.h") + &listing("/sdk/y.h"))),
    ]);
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(listing("/sdk/x.h").as_bytes()).unwrap();
    project.write("x.h.gcov.gz", encoder.finish().unwrap());
    for library in ["x.h.gcov.gz", "x.txt"] {
        assert_eq!(project.summary(&["a.c.gcov", library]), project.summary(&["a.c.gcov"]));
    }
    // Several in one file are a report like any other.
    let summary = project.summary(&["a.c.gcov", "two.gcov"]);
    assert_eq!(each(&summary["files"], "path"), ["/sdk/x.h", "/sdk/y.h", "a.c"]);
    assert_eq!(each(&summary["warnings"], "code"), ["report-unmatched"]);
}

#[cfg(unix)]
#[test]
fn a_changed_file_that_cant_be_read_is_not_taken_for_a_job_without_sources() {
    let project = Project::with(&[
        ("src/a.c", "a();\n"),
        ("src/net/b.c", "b();\n"),
        (".covkeeper.yml", "patch: {lines: 80}"),
    ]);
    project.commit();
    project.write("stage/net/b.c", "b();\n");
    project.write("c.info", ratio("src/a.c", 1, 1) + &ratio("stage/net/b.c", 1, 2));
    project.write("src/net/b.c", "b();\nuntested();\n");
    project.write("c.diff", project.git(&["diff"]) + "\n");
    let changed = project.root.join("src/net/b.c");
    std::fs::remove_file(&changed).unwrap();
    project.run(&["check", "c.info", "--diff", "c.diff"]).exits(0);
    // Unlike a file's mode, a loop stops root too.
    std::os::unix::fs::symlink("b.c", &changed).unwrap();
    project
        .run(&["check", "c.info", "--diff", "c.diff"])
        .exits(2)
        .says("cannot read the source file `src/net/b.c`");
}
