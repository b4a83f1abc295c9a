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

/// Three covered files under `/ci/`, and an uncovered one of the project's under another prefix.
fn project_with_a_stray_file() -> Project {
    let files = ["/ci/a.c", "/ci/b.c", "/ci/gen/c.c"].map(|path| ratio(path, 2, 2)).concat();
    let report = files + &ratio("/ext/lib/u.c", 0, 2);
    Project::with(&[("r", &report), ("a.c", ""), ("b.c", ""), ("gen/c.c", ""), ("lib/u.c", "")])
}

#[test]
fn a_snapshot_repeats_its_reports_warnings() {
    let project = project_with_a_stray_file();
    project.run(&["merge", "r", "-o", "1.snapshot"]).exits(0);
    project.run(&["merge", "1.snapshot", "-o", "2.snapshot"]).exits(0);
    let warning = |report| project.summary(&[report])["warnings"][0].clone();
    let (raw, saved) = (warning("r"), warning("2.snapshot"));
    assert_eq!([&saved["code"], &saved["path"]], ["paths-left-out", "2.snapshot"]);
    assert_eq!(
        saved["message"],
        format!("2.snapshot: 1.snapshot: {}", raw["message"].as_str().unwrap())
    );
}

#[test]
fn a_remap_that_comes_too_late_for_a_snapshot_stops_the_gate() {
    let project = project_with_a_stray_file();
    let check =
        |report, remap| project.run(&["check", report, "--min", "lines=80", "--remap", remap]);
    project.run(&["merge", "r", "-o", "1.snapshot"]).exits(0);
    project.run(&["merge", "1.snapshot", "-o", "2.snapshot"]).exits(0);
    for snapshot in ["1.snapshot", "2.snapshot"] {
        check(snapshot, "/ext/=").exits(2).says("left out `/ext/lib/u.c`").says("`lib/u.c`");
        check(snapshot, "/ci/gen/=src/").exits(2).says("has `/ci/gen/c.c` as `gen/c.c`");
        // These change nothing for it.
        check(snapshot, "/ci/=").exits(0);
        check(snapshot, "/elsewhere/=").exits(0);
    }
    project
        .run(&["check", "r", "--min=lines=1", "--baseline=1.snapshot", "--remap=/ext/="])
        .exits(0);
    project.run(&["merge", "r", "-o", "3.snapshot", "--remap", "/ext/="]).exits(0);
    assert_eq!(check("3.snapshot", "/ext/=").exits(1).stdout, check("r", "/ext/=").stdout);
}

#[test]
fn a_snapshot_made_without_a_checkout_is_placed_by_the_gate() {
    let project = Project::with(&[("r", &ratio("/ci/a.c", 1, 2))]);
    project.run(&["merge", "r", "-o", "1.snapshot"]).exits(0);
    project.run(&["merge", "1.snapshot", "-o", "2.snapshot", "--remap", "/ci/=src/"]).exits(0);
    for snapshot in ["1.snapshot", "2.snapshot"] {
        assert_eq!(
            project.summary(&[snapshot, "--remap", "/ci/=src/"])["files"][0]["path"],
            "src/a.c"
        );
    }
}

#[test]
fn a_merged_tracefile_lists_a_symbol_once_however_its_reports_spelt_it() {
    let project = Project::shop();
    for mangled in ["llvm-19-lcov.info", "lcov-1.16-shard-a.info", "lcov-1.16-merged.info"] {
        let [first, second] = [mangled, "lcov-2.0-demangled.info"].map(fixture);
        project.run(&["merge", &first, &second, "-o", "merged.info"]).exits(0);
        let (merged, raw) =
            (project.summary(&["merged.info"]), project.summary(&[&first, &second]));
        assert_eq!(merged["files"], raw["files"], "{mangled}");
    }
}

#[test]
fn merge_warns_where_a_tracefile_would_turn_no_data_into_a_pass() {
    let with_branches = "SF:b.c\nBRDA:1,0,0,1\nDA:1,1\nend_of_record\n";
    let project = Project::with(&[("a", &ratio("a.c", 1, 2)), ("b", with_branches)]);
    let warnings = |arguments: &[&str]| {
        project.run(&[&["merge"], arguments].concat()).exits(0).stderr.matches("warning").count()
    };
    project
        .run(&["merge", "a", "b", "-o", "m"])
        .exits(0)
        .says("no report measures `branches` for `a.c`");
    assert_eq!(
        [&["a", "b", "-om"][..], &["a", "-om"], &["b", "-om"], &["a", "b", "-om.snapshot"]]
            .map(warnings),
        [1, 0, 0, 0]
    );
}

#[test]
fn a_directorys_totals_lose_its_listed_files_only_once() {
    let project = Project::shop();
    let [index, page] = ["index.html", "src/core/money.cpp.gcov.html"]
        .map(|name| fixture(&format!("genhtml-2.5-demangled-mcdc/{name}")));
    let raw = project.summary(&[&index, &page]);
    assert!(file(&raw, "src/core").contains("lines 42/52"));
    for merged in ["merged.snapshot", "merged.info"] {
        project.run(&["merge", &index, &page, "-o", merged]).exits(0);
        for reports in [&[merged][..], &[merged, &page]] {
            assert_eq!(
                project.summary(reports)["totals"]["lines"],
                raw["totals"]["lines"],
                "{reports:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn pipes_are_read_in_the_order_that_they_are_named() {
    let (project, names) = (Project::new(), ["c", "a", "b"]);
    let pipes = names.map(|name| project.root.join(name));
    for pipe in &pipes {
        rustix::fs::mkfifoat(rustix::fs::CWD, pipe, rustix::fs::Mode::RWXU).unwrap();
    }
    std::thread::spawn(move || pipes.map(|pipe| std::fs::write(pipe, ratio("a.c", 1, 2))));
    let mut command = project.command(&[&["summary"], &names[..]].concat());
    let (sender, finished) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(Run::of(command.env("RAYON_NUM_THREADS", "1"))).is_ok());
    finished.recv_timeout(PATIENCE).unwrap().exits(0).prints("50.0%");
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
    let totals = fixture("gcovr-summary.json");
    project.run(&["merge", &totals, "-o", "merged.info"]).exits(0).says("genhtml will leave out");
    let site = fixture("genhtml-2.5-differential");
    project.run(&["merge", &site, "-o", "merged.info"]).exits(0).says("don't name every symbol");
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
    project.write("returns", rest.replace('\n', "\r"));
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
        ("2", &["returns", "0"]),
        ("2", &["returns", "more"]),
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

#[test]
fn lengths_place_a_large_report_wherever_it_comes_in_the_order() {
    let (short, long) = ("f();\n".repeat(5), "f();\n".repeat(90));
    // The last section is not the one that reaches furthest.
    let large = ratio("src/a.c", 40, 80).repeat(7000) + &ratio("src/a.c", 1, 2);
    assert!(large.len() > 4 << 20, "large enough to be surveyed");
    // Lengths choose between two packages; or they leave the root, which is too short, in doubt.
    for (too_short, code) in [("one/src/a.c", 0), ("src/a.c", 2)] {
        let project = Project::with(&[
            (too_short, &short),
            ("two/src/a.c", &long),
            ("b.c", ""),
            ("out/m.info", &large),
            ("out/a.info", &ratio("b.c", 1, 1)),
            ("out/z.info", &ratio("b.c", 1, 1)),
        ]);
        let [first, second] = ["out/z.info", "out/a.info"].map(|small| {
            project.run(&["summary", "out/m.info", small, "--format", "json"]).exits(code)
        });
        assert_eq!((first.stdout, first.stderr), (second.stdout, second.stderr));
    }
}
