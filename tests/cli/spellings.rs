//! XML, JSON and policies in every spelling and encoding that their standards allow, and damaged.

use crate::support::*;

const LINES: &str = "<lines>\n<line number='1' hits='1' condition-coverage='50% (1/2)'/>\n<line number='2' hits='0'/>\n</lines>";
const FIGURES: &str = "branches 1/2, lines 1/2";

fn cobertura(path: &str) -> String {
    format!(
        "<coverage version='1'><packages><class filename='{path}'>{LINES}</class></packages></coverage>"
    )
}

fn summary_of(report: impl AsRef<[u8]>) -> Run {
    let project = Project::new();
    project.write("report", report);
    project.run(&["summary", "report", "--format", "json"])
}

#[track_caller]
fn assert_reads(report: impl AsRef<[u8]>, path: &str, expected: &str) {
    assert_eq!(file(&summary_of(report).exits(0).json(), path), expected);
}

fn latin1(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

#[test]
fn xml_means_the_same_however_it_is_spelled() {
    let plain = cobertura("é.c");
    let prefixed = plain.replace('<', "<n:").replace("<n:/", "</n:");
    for report in [
        plain
            .replace('é', "&#233;")
            .replace("hits='1'", "hits='&#49;'")
            .replace("(1/", "&#x28;1&#47;"),
        plain.replace('=', " = ").replace('\'', "\""),
        prefixed.replace("version", "xmlns:n='urn:x' version"),
        plain.replace("<packages>", "<!-- <project> <file path=\"a\"> --><packages>"),
        plain.replace("version='1'", "version='clover' unread='a & b'"),
        format!("<!-- {} -->{plain}", "-I dir ".repeat(100_000)),
        format!("{}{plain}", "\n".repeat(20_000)),
        format!("<!DOCTYPE coverage [<!ENTITY by '<b>x</b> <i>y</i>'>]>{plain}"),
    ] {
        assert_reads(report, "é.c", FIGURES);
    }
}

#[test]
fn xml_is_told_by_a_child_that_comes_after_others() {
    let others = "<property name='a' value='b'/>".repeat(400);
    let file = "<file path='a.c'><lineToCover lineNumber='1' covered='true'/></file>";
    assert_reads(format!("<coverage>{others}{file}</coverage>"), "a.c", "lines 1/1");
}

#[test]
fn xml_is_read_in_the_encoding_that_its_mark_or_else_its_declaration_names() {
    let declared =
        |label, path| format!("<?xml version='1.0' encoding='{label}'?>{}", cobertura(path));
    for (label, path) in
        [("ISO-8859-1", "é.c"), ("windows-1251", "счёт.c"), ("Shift_JIS", "注文表.c")]
    {
        let (text, encoding) =
            (declared(label, path), encoding_rs::Encoding::for_label(label.as_bytes()));
        assert_reads(encoding.unwrap().encode(&text).0, path, FIGURES);
        // PowerShell re-encodes a file and leaves its declaration.
        let marked = format!("\u{feff}{text}");
        assert_reads(&marked, path, FIGURES);
        assert_reads(
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
            path,
            FIGURES,
        );
    }
    // .NET's `StringWriter` declares this, whatever the file is then saved in.
    assert_reads(declared("utf-16", "é.c"), "é.c", FIGURES);
}

#[test]
fn xml_or_json_with_bytes_of_an_undeclared_encoding_is_refused_even_in_a_search() {
    for report in
        [format!("<!-- é -->{}", cobertura("a.c")), r#"{"é.js": {"statementMap": {}}}"#.to_owned()]
    {
        let project = Project::with(&[("out/a.info", &ratio("a.c", 1, 1))]);
        project.write("out/b", latin1(&report));
        project
            .run(&["summary", "out"])
            .exits(2)
            .says("out/b: line 1")
            .says("not valid UTF-8")
            .says("iconv");
    }
}

#[test]
fn damaged_xml_and_json_are_refused_with_the_place_and_the_fix() {
    let xml = |from, to| cobertura("a.c").replace(from, to);
    for (report, expected) in [
        (xml("<lines>", "<lines"), "line 1: the XML is malformed: `<lines` has no `>`"),
        (xml("<lines>\n", "<lines"), "line 1: the XML is malformed: `<lines<line` starts no tag"),
        (xml("hits='0'", "hits='0' hits='1'"), "line 3: the XML is malformed"),
        (xml("hits='0'", "hits='0"), "line 3: the XML is cut off, or a quote"),
        (xml("</lines>", "</line>"), "line 4: the XML is malformed: expected `</lines>`"),
        (xml("</coverage>", ""), "line 4: the XML is cut off"),
        (xml("<line ", "<!-- <line ") + "-->", "line 2: the XML is malformed: the comment"),
        (xml("(1/2)", "&half;"), "line 2: `condition-coverage` of `<line>` uses an entity"),
        ("\n<!-- never closed".to_owned(), "line 2: the XML is cut off, or the comment"),
        ("{\"data\":\n[{\"fil".to_owned(), "line 2: the JSON is cut off"),
        ("{\"gcc_version\": 1,\n\"files\" []}".to_owned(), "line 2: the JSON is malformed"),
        ("{\"gcc_version\": 1,\n\"files\": 3}".to_owned(), "line 2: invalid type"),
        ("{\"gcc_version\": 1, \"files\": []}\n7 ".to_owned(), "line 2: invalid type"),
        (r#"{"coverage": {"a.rb": [1, "0"]}}"#.to_owned(), "line 1: invalid value: string \"0\""),
        (
            r#"{"files": {"a": {"executed_lines": [1.5]}}}"#.to_owned(),
            "line 1: invalid value: `1.5`",
        ),
    ] {
        summary_of(report).exits(2).says(&format!("report: {expected}")).says("make or download");
    }
}

#[test]
fn json_means_the_same_however_its_keys_and_numbers_are_spelled() {
    let number = regex::Regex::new(r"([:,\[]\s*-?\d+)([,\]}\s])").unwrap();
    let key = regex::Regex::new(r#""[a-zA-Z_]+":"#).unwrap();
    for name in [
        "llvm-19.json",
        "gcov-14.json",
        "gcovr-summary.json",
        "istanbul.json",
        "istanbul-summary.json",
        "coverage-py.json",
    ] {
        let text = std::fs::read_to_string(fixture(name)).unwrap();
        let escape = |found: &regex::Captures| found[0].replace('e', "\\u0065");
        let plain = summary_of(&text).exits(0).json();
        for spelling in [
            number.replace_all(&text, "${1}.0$2"),
            number.replace_all(&text, "${1}e0$2"),
            key.replace_all(&text, escape),
        ] {
            assert_ne!(spelling, text);
            assert_eq!(summary_of(&*spelling).exits(0).json(), plain, "{name}");
        }
    }
}

#[test]
fn json_is_told_by_where_its_keys_are_however_late_they_come() {
    let region = r#""executed_lines": [1], "missing_lines": [2]"#;
    let note = "gcc_version ".repeat(10_000);
    for name in ["line_total", "statementMap", "gcc_version"] {
        let report = format!(
            r#"{{"note": "{note}", "files": {{"a.py": {{"functions": {{"{name}": {{{region}}}}}, {region}}}}}}}"#
        );
        assert_reads(report, "a.py", "functions 1/1, lines 1/2, symbols 1/1");
    }
}

#[test]
fn a_search_finds_a_report_after_any_prolog_and_passes_over_settings() {
    let project = Project::with(&[
        ("out/a.xml", &cobertura("a.c")),
        ("out/late", &format!("<!-- {} -->{}", "x".repeat(50_000), cobertura("b.c"))),
        ("out/tsconfig.json", "{ // a comment\n\"files\": [\"a.ts\"] }"),
        (
            "out/vitest.json",
            r#"{"test": {"coverage": {"exclude": ["a"], "thresholds": {"lines": 80}}}}"#,
        ),
        ("out/pom.xml", "<project><coverage/></project>"),
        ("out/index.php", "<?php echo 1;"),
    ]);
    assert_eq!(each(&project.summary(&["out"])["files"], "path"), ["a.c", "b.c"]);
    project.write("out/late", format!("<!-- {} -->{}", "x".repeat(17 << 20), cobertura("b.c")));
    project.run(&["summary", "out"]).exits(2).says("out/late").says("16 MiB");
}

#[test]
fn a_latin1_byte_in_a_tracefile_leaves_the_rest_of_its_path_alone() {
    let report = ["SF:é/".as_bytes(), b"\xe8.c\nDA:1,1\nend_of_record\n"].concat();
    assert_reads(&report, "é/è.c", "lines 1/1");
    assert_reads([b"\xef\xbb\xbf", &report[..]].concat(), "é/è.c", "lines 1/1");
}

fn check_with(policy: &[u8]) -> Run {
    let report = "SF:café/a.c\nFN:1,thé\nFNDA:0,thé\nDA:1,0\nend_of_record\n".to_owned()
        + &ratio("b.c", 1, 1);
    let project = Project::with(&[("a.info", &report)]);
    project.write(".covkeeper.yml", policy);
    project.run(&["check", "a.info"])
}

#[test]
fn a_latin1_byte_in_a_policys_comment_changes_nothing_else() {
    for (paths, code) in [("café", 1), ("thé", 0)] {
        let rules = format!("rules: [{{lines: 0}}, {{paths: {paths}, optional: true, lines: 80}}]");
        check_with(&[b"# r\xe9gles\n", rules.as_bytes()].concat()).exits(code);
    }
}

#[cfg(unix)]
#[test]
fn a_latin1_glob_is_not_blamed_when_git_cant_list_the_files() {
    let project = Project::with(&[("b.c", ""), ("café/a.c", "")]);
    let measured = project.root.canonicalize().unwrap().join("b.c");
    project.write("a.info", ratio(measured.to_str().unwrap(), 1, 1));
    project.write(".covkeeper.yml", latin1("{exclude: café, rules: [{lines: 80}]}"));
    project.commit();
    project.run(&["check", "a.info"]).exits(0);
    let failing = "case \"$*\" in *ls-files*) echo 'fatal: out of order' >&2; exit 128;; esac";
    Run::of(&mut with_git(&project, failing, &["check", "a.info"])).exits(2).says("out of order");
}

#[test]
fn a_latin1_glob_or_pattern_works_if_it_matches_and_otherwise_names_the_encoding() {
    for (policy, code) in [
        ("rules: [{paths: café, optional: true, lines: 80}]", 1),
        ("rules: [{paths: '!café', lines: 80}]", 0),
        ("rules: [{require: thé}]", 1),
        ("{exclude: café, rules: [{lines: 80}]}", 0),
        ("{exclude: {functions: thé}, rules: [{lines: 0}]}", 0),
        ("{waivers: [{path: café, reason: x}], rules: [{per: file, lines: 80}]}", 0),
    ] {
        check_with(&latin1(policy)).exits(code);
        // As code page 850 writes it.
        let other: Vec<u8> =
            latin1(policy).iter().map(|&b| if b == 0xe9 { 0x82 } else { b }).collect();
        check_with(&other).exits(2).says(".covkeeper.yml").says("Latin-1").says("UTF-8");
    }
}
