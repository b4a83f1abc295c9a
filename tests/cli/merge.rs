//! `merge`, and results that must not depend on how the work was split.

use crate::support::*;

#[test]
fn snapshots_of_shards_give_the_raw_reports_verdict() {
    let project = Project::shop();
    let shards = ["a", "b"].map(|shard| fixture(&format!("lcov-1.16-shard-{shard}.info")));
    for (index, shard) in shards.iter().enumerate() {
        project
            .run(&["merge", shard, "--format", "snapshot", "-o", &format!("parts/{index}")])
            .exits(0);
    }
    let verdict = |reports: &[&str]| {
        project
            .run(&[&["check", "--policy", "strict.yml", "--format", "json"], reports].concat())
            .exits(1)
            .stdout
    };
    assert_eq!(verdict(&["parts"]), verdict(&[&shards[0], &shards[1]]));
}

#[test]
fn a_merged_tracefile_reads_back_with_the_same_figures() {
    let project = Project::shop();
    for report in [
        "lcov-2.5-mcdc.info",
        "cobertura-gcovr.xml",
        "genhtml-2.5-demangled-mcdc",
        "gcov-14.json",
        "gcovr-summary.json",
    ]
    .map(fixture)
    {
        project.run(&["merge", &report, "-o", "merged.info"]).exits(0);
        assert_eq!(
            project.summary(&["merged.info"])["files"],
            project.summary(&[&report])["files"],
            "{report}"
        );
    }
    project
        .run(&["merge", &fixture("go.out"), "-o", "merged.info"])
        .exits(0)
        .says("no place for `statements`");
}

#[test]
fn a_failed_merge_leaves_the_old_file_alone() {
    let project = Project::with(&[("bad.info", "SF:a.c\nDA:1"), ("out", "kept")]);
    project.run(&["merge", "bad.info", "-o", "out"]).exits(2);
    assert_eq!(project.read("out"), "kept");
}

#[test]
fn output_is_identical_for_any_threads_order_and_sharding() {
    let part = |shard: u32| {
        (0..1500)
            .map(|index| {
                ratio(&format!("/ci/d{}/f{}.c", index % 7, index % 400), (index + shard) % 90, 130)
            })
            .collect::<String>()
    };
    let parts = [0, 1, 2].map(part);
    let project = Project::with(&[
        ("0", &parts[0]),
        ("1", &parts[1]),
        ("2", &parts[2]),
        ("d0/f0.c", ""),
        (".covkeeper.yml", "rules: [{per: file, lines: 60}]"),
    ]);
    project.write("all", parts.concat());
    let rest = [&*parts[1], &parts[2], &parts[1], &ratio("/usr/include/x.h", 1, 1)].concat();
    assert!(rest.len() > 4 << 20, "large enough to be surveyed, as any but the first report is");
    project.write("rest", rest);
    project.write("more", [&*parts[2], &parts[0], &parts[2]].concat());
    let verdict = |threads, reports: &[&str]| {
        let mut command = project.command(&[&["check", "--format", "json"], reports].concat());
        Run::of(command.env("RAYON_NUM_THREADS", threads)).exits(1).stdout
    };
    let expected = verdict("1", &["0", "1", "2"]);
    for (threads, reports) in [
        ("4", &["2", "0", "1"][..]),
        ("3", &["all"]),
        ("2", &["rest", "0"]),
        ("4", &["rest", "0", "more", "2"]),
        ("3", &["rest", "more", "all"]),
    ] {
        assert!(verdict(threads, reports) == expected, "{reports:?}");
    }
}

#[test]
fn what_a_killed_merge_left_behind_is_no_report() {
    let project = Project::with(&[
        ("out/all.info", &ratio("a.c", 1, 2)),
        ("out/.covkeeper-unfinished-lUw1Ph", "TN:\nSF:b.c\nDA:1"),
    ]);
    for reports in ["out", "out/*"] {
        assert_eq!(figures(&project.summary(&[reports])["totals"]), "lines 1/2");
    }
}
