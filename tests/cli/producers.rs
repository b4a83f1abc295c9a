//! What particular tools write, and the raw data that users bring in place of a report.

use crate::support::*;

/// The figures of the only file in `report`.
#[track_caller]
fn read(report: impl AsRef<[u8]>) -> String {
    let project = Project::new();
    project.write("report", report);
    figures(&project.summary(&["report"])["totals"])
}

#[track_caller]
fn refuse(report: impl AsRef<[u8]>) -> Run {
    let project = Project::new();
    project.write("report", report);
    project.run(&["summary", "report"]).exits(2)
}

fn gcov(rows: &str) -> String {
    format!("        -:    0:Source:a.c\n{rows}")
}

#[test]
fn gcov_text_has_many_ways_to_write_a_count() {
    let rows = "-:1:// 5: 6: text\n3*:2:a\n#####:3:b\n=====:4:c\n1.2k:5:d\n12345678901:123456:e\n";
    assert_eq!(read(gcov(rows)), "lines 3/5");
    let coloured = "-:0:Colorization: on\n-:0:Source:a.c\n\x1b[41m\x1b[K 0\x1b[m\x1b[K: 1:a\n2:\x1b[42m 2\x1b[m:b\n";
    assert_eq!(read(coloured), "lines 1/2");
}

#[test]
fn a_rounded_gcov_count_is_the_least_that_it_can_mean() {
    let report = gcov("function f called 1.2k returned 100% blocks executed 100%\n1.2k:1:f\n");
    let project = Project::with(&[("a.c.gcov", &report)]);
    let passes = |hits: u32| {
        let policy = format!("rules: [{{require: [{{function: f, min_hits: {hits}}}]}}]");
        project.judge(&policy, &["a.c.gcov"])["passed"] == true
    };
    assert!(passes(1150) && !passes(1151));
}

#[test]
fn gcovs_blocks_calls_paths_and_summaries_count_for_nothing() {
    let report = "Function 'f'
Lines executed:100.00% of 1
        -:    0:Source:a.c
function f(int, long) called 2 returned 100% blocks executed 50%
paths covered 1 of 3
path 1 not covered:
BB  2:           1:int f(int a, long b) {
BB  2: (true)    1:int f(int a, long b) {
        2:    1:int f(int a, long b) {
        2:    1-block  0 (BB 2)
call    0 returned 100%
branch  1 taken 100% (fallthrough) (BB 3)
branch  2 taken 0% (throw) (BB 4)
    $$$$$:    1-block  1
branch  3 never executed
unconditional  4 taken 100%
condition outcomes covered 1/4
condition  0 not covered (true)
condition  1 not covered (true false)
";
    assert_eq!(read(report), "branches 1/3, functions 1/1, lines 1/1, mcdc 1/4, symbols 1/1");
}

#[test]
fn gcov_instances_add_no_hits_and_name_no_functions_without_their_counts() {
    let rule = "------------------";
    let rows =
        format!("2*:1:f\n{rule}\n_Z1fIiEvv:\n2:1:f\n{rule}\n_Z1fIlEvv:\n#####:1:f\n{rule}\n");
    let project = Project::with(&[("a.gcov", &gcov(&format!("{rows}1:2:g\n")))]);
    project.run(&["merge", "a.gcov", "-o", "a.info"]).exits(0);
    assert_eq!(project.read("a.info"), "TN:\nSF:a.c\nDA:1,2\nDA:2,1\nLF:2\nLH:2\nend_of_record\n");
}

#[test]
fn a_gcov_listing_without_branches_measures_them_if_it_names_functions() {
    let rows = "function f called 0 returned 0% blocks executed 0%\n#####:1:f\n";
    assert_eq!(read(gcov(rows)), "branches 0/0, functions 0/1, lines 0/1, symbols 0/1");
}

#[test]
fn an_incomplete_or_translated_gcov_listing_is_refused() {
    for (rows, expected) in [
        ("-:0:Runs:1\n-:0:Source:b.c\n1:1:b\n", "`a.c` has no lines"),
        ("1:1:a\ncondition outcomes covered 1/2\n", "is cut off"),
        ("1:1:a\n------------------\nf:\n1:1:a\n", "is cut off"),
        ("1:1:a\nfunction f called 0 returned 0% blocks executed 0%\n", "is cut off"),
        ("1:1:a\n    ###", "line 3"),
        ("1:1:a\nZweig  0 niemals ausgeführt\n", "LC_ALL=C"),
    ] {
        refuse(gcov(rows)).says(expected);
    }
}

#[test]
fn records_that_node_cannot_place_are_left_out_and_lend_no_hits() {
    let report = "SF:a.ts\nFN:undefined,get\nFN:2,get\nFNDA:1,get\nFNDA:0,get\nFNF:2\nFNH:1
BRDA:undefined,0,0,1\nBRF:1\nBRH:1\nDA:2,0\nend_of_record\n";
    assert_eq!(read(report), "functions 0/1, lines 0/1, symbols 0/1");
}

#[test]
fn a_go_block_after_a_line_directive_covers_only_its_first_line() {
    let blocks =
        ["a.y:43.0,90.0 1 1", "a.y:91.0,12.0 2 0", "a.y:95.3,7.2 1 0", "a.y:99.5,200.0 1 1"];
    assert_eq!(read(format!("mode: set\n{}\n", blocks.join("\n"))), "lines 2/4, statements 2/5");
}

#[test]
fn a_go_profile_of_few_blocks_cannot_span_millions_of_lines() {
    let blocks: String = (0..20).map(|file| format!("{file}.go:1.1,100000.2 1 0\n")).collect();
    refuse(format!("mode: set\n{blocks}")).says("the limit is 500000");
}

#[test]
fn a_pasted_header_may_be_wrapped_anywhere_in_its_links() {
    for (first, second) in [
        ("cart.c (source / functions)", ""),
        ("cart.c (source /", "functions)"),
        ("cart.c (source", "/ functions)"),
        ("cart.c (", "source / functions)"),
        ("cart.c ( source", "/ functions )"),
        ("cart.c", "(source / functions)"),
        ("", "cart.c (source / functions)"),
    ] {
        let page = format!(
            "Current top level - src (old) - {first} Hit Total Coverage
view: {second}
Test: a.info Lines: 4 8 50.0 %
Date: 2024-05-06 Functions: 1 1 100.0 %
Function Name Hit count
add 3
"
        );
        let summary = Project::with(&[("page.txt", &page)]).summary(&["page.txt"]);
        assert_eq!(file(&summary, "src (old)/cart.c"), "functions 1/1, lines 4/8, symbols 1/1");
    }
}

/// Two functions called `run` on one line, as c8 writes them.
fn namesakes(path: &str, [first, second]: [u32; 2]) -> String {
    format!(
        "SF:{path}\nFN:1,run\nFN:1,run\nFNDA:{first},run\nFNDA:{second},run\nDA:1,1\nend_of_record\n"
    )
}

#[test]
fn javascript_namesakes_on_one_line_stay_apart_and_copies_of_a_c_function_fold() {
    assert_eq!(read(namesakes("a.js", [1, 0])), "functions 1/2, lines 1/1, symbols 1/2");
    assert_eq!(read(namesakes("a.c", [1, 0])), "functions 1/1, lines 1/1, symbols 1/1");
}

#[test]
fn namesakes_keep_their_own_hits_through_merges_snapshots_and_baselines() {
    let project = Project::with(&[
        ("first.info", &namesakes("a.js", [1, 0])),
        ("second.info", &namesakes("a.js", [0, 1])),
    ]);
    let functions = |reports: &[&str]| project.summary(reports)["totals"]["functions"].clone();
    for saved in ["saved.info", "saved.snapshot"] {
        project.run(&["merge", "first.info", "-o", saved]).exits(0);
        assert_eq!(
            functions(&[saved, "first.info"]),
            serde_json::json!({"covered": 1, "total": 2})
        );
        assert_eq!(
            functions(&[saved, "second.info"]),
            serde_json::json!({"covered": 2, "total": 2})
        );
    }
    let passes = |now, before| {
        let policy = "rules: [{functions: {max_lost: 0}}]";
        project.judge(policy, &[now, "--baseline", before])["passed"] == true
    };
    assert!(passes("first.info", "first.info") && passes("second.info", "second.info"));
    assert!(!passes("first.info", "second.info") && !passes("second.info", "first.info"));
}

#[test]
fn istanbul_namesakes_are_paired_by_column_and_cobertura_keeps_them_too() {
    let method = |column: u32| serde_json::json!({"name": "run", "decl": {"start": {"line": 1, "column": column}}});
    let istanbul = serde_json::json!({"a.js": {
        "path": "a.js", "fnMap": {"0": method(41), "1": method(16)}, "f": {"0": 0, "1": 1},
    }});
    let project =
        Project::with(&[("a.json", &istanbul.to_string()), ("a.info", &namesakes("a.js", [1, 0]))]);
    let merged = project.summary(&["a.json", "a.info"]);
    assert_eq!(file(&merged, "a.js"), "functions 1/2, lines 1/1, symbols 1/2");

    let methods = [0, 1].map(|hits| {
        format!("<method name='run' hits='{hits}'><lines><line number='1' hits='{hits}'/></lines></method>")
    });
    let class = format!("<class filename='a.js'><methods>{}</methods></class>", methods.concat());
    assert!(read(format!("<coverage>{class}</coverage>")).starts_with("functions 1/2"));
}

#[test]
fn one_coverlet_run_as_json_and_opencover_counts_nothing_twice() {
    let method = "System.Void Till::Add(System.Int32)";
    let json = serde_json::json!({"Till.dll": {"Till.cs": {"Till": {method: {
        "Lines": {"9": 0, "10": 3, "16707566": 1},
        "Branches": [{"Line": 10, "Hits": 0}, {"Line": 10, "Hits": 3}],
    }}}}});
    let xml = format!(
        "<CoverageSession><Module><File uid='1' fullPath='Till.cs'/><Method><Name>{method}</Name>
<FileRef uid='1'/><SequencePoint vc='0' sl='9'/><SequencePoint vc='3' sl='10'/>
<BranchPoint vc='0' sl='10'/><BranchPoint vc='3' sl='10'/></Method></Module></CoverageSession>"
    );
    let project = Project::with(&[("a.json", &json.to_string()), ("a.xml", &xml)]);
    assert_eq!(
        file(&project.summary(&["a.json", "a.xml"]), "Till.cs"),
        "branches 1/2, functions 1/1, lines 1/2, statements 1/2, symbols 1/1"
    );
}

#[test]
fn coveralls_branches_come_in_fours() {
    let report = |branches: &str| {
        format!(
            r#"{{"source_files": [{{"coverage": [1, null, 0], "branches": {branches}, "name": "a.c"}}]}}"#
        )
    };
    assert_eq!(read(report("null")), "lines 1/2");
    assert_eq!(read(report("[1, 0, 0, 2, 1, 0, 1, 0]")), "branches 1/2, lines 1/2");
    refuse(report("[1, 0, 0, 2, 1]")).says("the branches of `a.c`");
    refuse(report("[-1, 0, 0, 2]")).says("the branches of `a.c`");
}

#[test]
fn raw_data_is_named_with_its_converter_unless_a_report_is_beside_it() {
    for (name, content, kind, command) in [
        ("coverage-7-1-0.json", r#"{"result":[{"scriptId":"6","url":"a.js"}]}"#, "V8", "c8 report"),
        ("0a1b.json", r#"{"scriptId":"6","url":"a.ts"}"#, "V8", "deno coverage"),
        ("covmeta.56", "\0cvm\x01\0", "covmeta", "go tool covdata textfmt"),
        ("covcounters.56.7.8", "\0cwm\x01\0", "covcounters", "go tool covdata textfmt"),
        ("a.gcda", "adcg*22B", ".gcda", "lcov -c"),
    ] {
        let path = format!("out/raw/{name}");
        let project = Project::with(&[(&path, content), ("out/other.json", "{}")]);
        for named in [&path, "out"] {
            project.run(&["summary", named]).exits(2).says(kind).says(command);
        }
        project.write("out/lcov.info", ratio("a.c", 1, 2));
        assert_eq!(file(&project.summary(&["out"]), "a.c"), "lines 1/2");
    }
    refuse("file:a.c\nlcount:1,1\n").says("intermediate format").says("gcov -b -c");
}
