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
