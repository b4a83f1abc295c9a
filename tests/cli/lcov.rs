//! LCOV tracefiles.

use std::io::Write;

use crate::support::*;

fn read(records: &str) -> serde_json::Value {
    Project::with(&[("a.info", &format!("SF:a.c\n{records}\nend_of_record\n"))])
        .summary(&["a.info"])
}

#[test]
fn real_tracefiles_give_their_producers_figures() {
    for (report, expected) in [
        ("lcov-1.16-merged.info", "branches 24/40, functions 17/21, lines 42/52, symbols 20/28"),
        ("lcov-2.0-demangled.info", "branches 24/40, functions 17/21, lines 42/52, symbols 17/21"),
        (
            "lcov-2.5-mcdc.info",
            "branches 25/42, functions 17/21, lines 42/52, mcdc 17/22, symbols 20/28",
        ),
        ("llvm-19-lcov.info", "branches 15/20, functions 17/21, lines 48/60, symbols 18/23"),
    ] {
        let summary = Project::shop().summary(&[&fixture(report)]);
        assert_eq!(file(&summary, "src/core/cart.cpp"), expected, "{report}");
        assert!(each(&summary["files"], "path").contains(&"src/io/café menu.cpp".to_owned()));
    }
}

#[test]
fn shards_merge_to_what_lcov_merges_them_to() {
    let project = Project::shop();
    let [a, b] = ["a", "b"].map(|shard| fixture(&format!("lcov-1.16-shard-{shard}.info")));
    let mut shards = project.summary(&[&a, &b]);
    assert_eq!(project.summary(&[&b, &a]), shards);
    // lcov drops a file without lines; here it stays, so that it isn't taken for unmeasured.
    assert_eq!(shards["files"].as_array_mut().unwrap().remove(0)["path"], "include/shop/cart.h");
    assert_eq!(shards, project.summary(&[&fixture("lcov-1.16-merged.info")]));
}

#[test]
fn records_are_counted_as_the_format_defines() {
    for (records, expected) in [
        ("DA:1,0\nDA:1,2\nDA:2,0,1B2M2Y8AsgTpgAmY7PhCfg\nDA:0,1\nLF:9\nLH:9", "lines 1/2"),
        ("LF:10\nLH:4\nFNF:3\nFNH:1\nBRF:0\nBRH:0", "functions 1/3, lines 4/10, symbols 1/3"),
        (
            "FN:1,f(int, int)\nFN:5,9,g<a, b>\nFNDA:0,g<a, b>\nFNDA:3,f(int, int)",
            "functions 1/2, symbols 1/2",
        ),
        ("FNL:0,1,4\nFNA:0,0,_ZN1AC1Ev\nFNA:0,2,_ZN1AC2Ev", "functions 1/1, symbols 1/2"),
        ("FN:1,new\nFN:9,new\nFNDA:0,new\nFNDA:4,new", "functions 1/2, symbols 1/2"),
        ("FNDA:1,late\nFN:1,late\nFNDA:0,undeclared", "functions 1/2, symbols 1/2"),
        ("BRDA:1,0,0,-\nBRDA:1,0,0,2\nBRDA:1,e0,1,0\nBRDA:1,fU0,2,0", "branches 1/2"),
        ("BRDA:1,0,a, b,1\nBRDA:1,0,a, b,0", "branches 1/2"),
        ("MCDC:1,1,t,1,0,a, b\nMCDC:1,1,f,0,0,a, b", "mcdc 1/2"),
    ] {
        assert_eq!(figures(&read(records)["totals"]), expected, "{records}");
    }
}

#[test]
fn odd_counts_are_repaired_with_one_warning() {
    let summary = read("DA:1,-1\nDA:2,1.5e+20\nDA:3,undefined\nDA:4");
    assert_eq!(figures(&summary["totals"]), "lines 1/4");
    assert_eq!(each(&summary["warnings"], "code"), ["invalid-count"]);
}

#[test]
fn two_totals_without_detail_merge_to_a_stated_lower_bound() {
    let total = |hit| format!("SF:a.c\nLF:10\nLH:{hit}\nend_of_record\n");
    let summary = Project::with(&[("a.info", &total(4)), ("b.info", &total(7))]).summary(&["."]);
    assert_eq!(figures(&summary["totals"]), "lines 7/10");
    assert_eq!(each(&summary["warnings"], "code"), ["lower-bound"]);
}

#[test]
fn shards_of_different_revisions_are_called_out() {
    let shard = |version| format!("SF:a.c\nVER:{version}\nDA:1,1\nend_of_record\n");
    let summary =
        Project::with(&[("a.info", &shard("1")), ("b.info", &shard("2"))]).summary(&["."]);
    assert_eq!(each(&summary["warnings"], "code"), ["source-mismatch"]);
}

#[test]
fn shards_whose_checksums_differ_on_a_line_are_called_out() {
    let shard = |records: &str| format!("SF:a.c\n{records}\nend_of_record\n");
    // The MD5s of "a" and "b" as lcov writes them, and of "b" as gcovr does.
    let (a, b) = ("DMF1ucDxtqgxw5niaXcmYQ", "kutf/uauL+w61xx3dTFXjw");
    let b_in_hex = "92eb5ffee6ae2fec3ad71c777531578f";
    let first = shard(&format!("DA:1,1,{a}\nDA:2,1,{b}"));
    for (other, is_mismatch) in [
        (format!("DA:2,0,{b}"), false),
        (format!("DA:2,0,{b_in_hex}"), false),
        (format!("DA:2,0\nDA:3,0,{a}"), false),
        (format!("DA:2,0,{a}"), true),
    ] {
        let shards = [("a.info", &*first), ("b.info", &*shard(&other))];
        let summary = Project::with(&shards).summary(&["."]);
        let expected = Vec::from_iter(is_mismatch.then_some("source-mismatch"));
        assert_eq!(each(&summary["warnings"], "code"), expected, "{other}");
    }
}

#[test]
fn gzip_and_standard_input_are_read() {
    let project = Project::shop();
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(project.read("coverage.info").as_bytes()).unwrap();
    project.write("packed", encoder.finish().unwrap());
    let plain = project.summary(&["coverage.info"]);
    assert_eq!(project.summary(&["packed"]), plain);
    let mut piped = project.command(&["summary", "-", "--format", "json"]);
    piped.stdin(std::fs::File::open(project.root.join("packed")).unwrap());
    assert_eq!(Run::of(&mut piped).json(), plain);
}

#[test]
fn a_report_named_twice_is_read_once() {
    let project = Project::with(&[("a.info", "SF:a.c\nFN:1,f\nFNDA:3,f\nend_of_record\n")]);
    let listed =
        project.run(&["functions", "a.info", "./a.info", "*.info", ".", "--format", "json"]);
    assert_eq!(each(&listed.json()["functions"], "hits"), ["3"]);
}

#[test]
fn sections_larger_than_a_block_and_faults_beyond_one_are_read_exactly() {
    let mut report = ratio("big.c", 60_000, 100_000);
    (0..3000).for_each(|index| report += &ratio(&format!("f{}.c", index % 100), 5, 20));
    let project =
        Project::with(&[("a.info", &report), ("b.info", &format!("{report}oops\n{report}"))]);
    assert_eq!(figures(&project.summary(&["a.info"])["totals"]), "lines 60500/102000");
    let line = report.lines().count() + 1;
    project.run(&["summary", "b.info"]).exits(2).says(&format!("b.info: line {line}: `oops`"));
}

/// The last 64 bytes of a tracefile are read by the full parser, and so is an indented record.
#[test]
fn function_records_read_alike_with_and_without_the_shortcuts() {
    let records = [
        "FN:1,f",
        "FN:2,9,ff",
        "FN:10,3d",
        "FN:11,12,3,4",
        "FN:20,é(int, int) ",
        "FN:12345678,far",
        "FN:30,f",
        "FNDA:1,f",
        "FNDA:0,ff",
        "FNDA:12345678,3d",
        "FNDA:4,3,4",
        "FNDA:6,far",
        "FNDA:5,é(int, int)",
        "FNDA:7,f",
    ];
    let listing = |separator: &str| {
        let report =
            format!("SF:a.c{separator}{}\nend_of_record\n#{:64}", records.join(separator), "");
        Project::with(&[("r", &report)])
            .run(&["functions", "r", "--format", "json"])
            .exits(0)
            .json()
    };
    let plain = listing("\n");
    assert_eq!(each(&plain["functions"], "hits"), ["1", "0", "12345678", "4", "5", "7", "6"]);
    assert_eq!(each(&plain["functions"], "line"), ["1", "2", "10", "11", "20", "30", "12345678"]);
    assert_eq!([listing("\n "), listing("\r\n")], [plain.clone(), plain]);
}
