//! Input that must stop the run, by name.

use crate::support::*;

const ERROR_PAGE: &str = "<!DOCTYPE html>\n<html><title>502 Bad Gateway</title></html>\n";

#[test]
fn a_tracefile_cut_anywhere_inside_a_section_is_refused() {
    let (whole, last) = (
        ratio("a.c", 1, 2),
        "SF:b.c\nFN:1,f\nFNDA:12,f\nBRDA:1,0,0,1\nDA:1,12\nLF:1\nend_of_record",
    );
    let project = Project::new();
    for length in 1..last.len() {
        project.write("cut.info", format!("{whole}{}", &last[..length]));
        project.run(&["summary", "cut.info"]).exits(2).says("cut.info: line ").says("cut off");
    }
    project.write("joined.info", format!("{}\n{whole}", &last[..13]));
    project.run(&["summary", "joined.info"]).exits(2).says("line 3").says("`b.c` (line 1)");
}

#[cfg(unix)] // The transcript has the system's words for a missing file.
#[test]
fn each_kind_of_bad_report_is_named_with_its_cause() {
    let project = Project::new();
    let mut transcript = project.run(&["summary", "missing.info"]).exits(2).stderr;
    for content in [
        "",
        ERROR_PAGE,
        "\nBuild failed\n",
        "TN:\n",
        "SF:a.c\nend_of_record\n",
        "SF:a.c\nDA:one,1\nend_of_record\n",
        "SF:a.c\nDA:1,1\nend_of_record\nDA:2,1\n",
        "SF:a.c\nDA:1,1\n<<<<<<< HEAD\nend_of_record\n",
        "SF:a.c\nLF:1\nLH:5\nend_of_record\n",
        "SF:/usr/include/a.h\nDA:1,1\nend_of_record\n",
        "version https://git-lfs.github.com/spec/v1\n",
    ] {
        project.write("bad.info", content);
        transcript += &project.run(&["summary", "bad.info"]).exits(2).stderr;
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_search_passes_over_unrelated_files_but_not_over_a_broken_report() {
    let project = Project::with(&[
        ("out/shard-1.txt", &ratio("a.c", 1, 2)),
        ("out/build.log", "done\n"),
        ("out/index.html", ERROR_PAGE),
        ("out/package.json", "{\"name\": \"x\"}"),
    ]);
    assert_eq!(figures(&project.summary(&["out"])["totals"]), "lines 1/2");
    for broken in ["out/other.info", "out/shard-2.txt", "out/unit.xml"] {
        project.write(broken, ERROR_PAGE);
        project.run(&["summary", "out"]).exits(2).says(broken).says("502 Bad Gateway");
        std::fs::remove_file(project.root.join(broken)).unwrap();
    }
}

#[test]
fn a_glob_or_directory_without_reports_is_an_error() {
    let project = Project::with(&[("out/notes.txt", "hello")]);
    project.run(&["summary", "out/*.info"]).exits(2).says("no report matches `out/*.info`");
    project.run(&["summary", "out"]).exits(2).says("holds no coverage report");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_stops_the_run_only_where_it_may_be_a_shard() {
    let names = ["shards/*/lcov.info", "shards/**/lcov.info", "shards/{1,2}/*.info", "shards"];
    let project = Project::with(&[("shards/1/lcov.info", &ratio("a.c", 1, 2))]);
    let link = |path: &str| std::os::unix::fs::symlink("gone", project.root.join(path)).unwrap();
    link("shards/1/compile_commands.json");
    link("shards/node_modules");
    std::os::unix::fs::symlink("..", project.root.join("shards/1/up")).unwrap();
    for name in names {
        assert_eq!(figures(&project.summary(&[name])["totals"]), "lines 1/2", "{name}");
    }
    link("shards/2");
    for name in names.into_iter().chain(["shards/*"]) {
        project.run(&["summary", name]).exits(2).says("shards/2").says("leads nowhere");
    }
    project.run(&["summary", "shards/[13]/lcov.info"]).exits(0);
    std::fs::remove_file(project.root.join("shards/2")).unwrap();
    project.write("shards/2/log.txt", "");
    link("shards/2/lcov.info");
    for name in names {
        project.run(&["summary", name]).exits(2).says("shards/2/lcov.info");
    }
    project.run(&["summary", "none/*/lcov.info"]).exits(2).says("no report matches");
}

#[cfg(unix)]
#[test]
fn an_unreadable_directory_stops_a_glob_that_could_match_in_it() {
    use std::os::unix::fs::PermissionsExt;

    let report = ratio("a.c", 1, 2);
    // Outside the checkout, whose own listing would fail first.
    let project =
        Project::with(&[("../out/a/lcov.info", &report), ("../out/b/lcov.info", &report)]);
    let closed = project.root.join("../out/b");
    let set_mode = |mode| std::fs::set_permissions(&closed, PermissionsExt::from_mode(mode));
    set_mode(0o000).unwrap();
    // Nothing is closed to root.
    if closed.read_dir().is_err() {
        for name in ["../out/*/lcov.info", "../**/lcov.info", "../out/b/*.info", "../out"] {
            project.run(&["summary", name]).exits(2).says("cannot search `../out/b");
        }
        project.run(&["summary", "../out/a*/lcov.info"]).exits(0);
    }
    set_mode(0o755).unwrap();
}

#[test]
fn a_search_stops_at_json_that_breaks_before_its_format_shows_if_it_was_meant_as_a_report() {
    let whole = r#"{"files": {"a.py": {"executed_lines": [1], "missing_lines": []}}}"#;
    let broken = whole.replace("{\"exec", "\nKilled\n{\"exec");
    let zeroed = format!("{}{}", &whole[..15], "\0".repeat(5000));
    for (path, content) in [
        ("out/1/unit-2.json", &*broken),
        ("out/2/unit-1.json", "{\"message\": \"Not Found\"}"),
        ("out/web/unit.json", &broken),
        ("out/web/coverage-final.json", &broken),
        ("out/web/.resultset.json", &broken),
        ("out/web/e2e.Coverage.json", &broken),
        ("out/web/other.json", &whole[..15]),
        ("out/web/other.json", &zeroed),
    ] {
        let project = Project::with(&[
            ("out/1/unit-1.json", whole),
            ("out/api/unit.json", whole),
            ("out/web/discovery.json", "{\"loss\": NaN}"),
        ]);
        project.run(&["summary", "out"]).exits(0);
        project.write(path, content);
        for name in ["out", "out/*/"] {
            project.run(&["summary", name]).exits(2).says(&format!("{path}: line "));
        }
    }
}
