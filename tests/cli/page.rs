//! The data of the HTML page. `.ci/report-page.sh` uses the page itself, in browsers.

use serde_json::{Value, json};

use crate::source::{PATCH, changed, measured};
use crate::support::*;

struct Page {
    data: Value,
    listings: Value,
}

impl Page {
    fn of(project: &Project, arguments: &[&str], code: i32) -> Page {
        let arguments = [&["check", "c.info", "--format", "html"], arguments].concat();
        let html = project.run(&arguments).exits(code).stdout;
        assert!(html[..512].contains("<meta name=\"generator\" content=\"covkeeper\">"));
        let embedded = |id: &str| {
            let start = format!("<script id=\"{id}\" type=\"application/json\">");
            let text = html.split_once(&start).unwrap().1.split_once("</script>").unwrap().0;
            serde_json::from_str(text).unwrap()
        };
        Page { data: embedded("data"), listings: embedded("listings") }
    }

    fn listing(&self, path: &str) -> &Value {
        let listings = self.listings.as_array().unwrap();
        listings.iter().find(|listing| listing["path"] == path).unwrap_or(&Value::Null)
    }

    fn checks(&self, rule: &str) -> &Value {
        let rules = self.data["rules"].as_array().unwrap();
        &rules.iter().find(|own| own["name"] == rule).unwrap()["checks"]
    }

    fn notes(&self) -> String {
        self.data["notes"].to_string()
    }
}

#[test]
fn each_changed_line_has_the_mark_of_what_became_of_it() {
    let before = "int f(int a) {\n  g(a, 1);\n  h(a);\n  return a;\n}\n";
    let after = "int f(int a) {\n  g(a,1);\n  h(a);\n  if (a)\n    k();\n  m();\n#ifdef X\n  n();\n#endif\n  return a;\n}\n";
    let project = changed(
        PATCH,
        &[("a.c", before), ("old.c", "int o() { return 7; }\n")],
        &[("a.c", after), ("b.c", "int b() {\n  return 1;\n}\n"), ("notes.txt", "hunter2\n")],
    );
    project.git(&["rm", "-q", "old.c"]);
    project.git(&["add", "."]);
    let branches = "BRDA:4,0,0,0\nBRDA:4,0,1,3\nend_of_record";
    project.write(
        "c.info",
        measured("a.c", &[1, 2, 3, 4, 6, 10], &[5]).replace("end_of_record", branches),
    );
    let page = Page::of(&project, &["--base", "HEAD"], 1);
    let of_a = json!([
        [2, 2, "refactored"],
        [4, 4, "partial"],
        [5, 5, "uncovered"],
        [6, 6, "new"],
        [8, 8, "unmeasured"]
    ]);
    let of_b = json!([[1, 1, "changed"], [2, 2, "unmeasured"]]);
    assert_eq!(page.data["marks"], json!([["a.c", of_a], ["b.c", of_b]]));
    assert_eq!(each(&page.data["change"], "path"), ["a.c", "b.c", "notes.txt", "old.c"]);
    assert_eq!(each(&page.data["change"], "status"), ["edited", "added", "added", "deleted"]);
    assert_eq!(page.data["change"][0]["patch"][0], json!([2, 3]));
    assert_eq!(page.listing("a.c")["parts"][0]["items"], json!([["branch 1", 0], ["branch 2", 3]]));
    assert_eq!(each(&page.listings, "path"), ["a.c", "b.c"]);
}

#[test]
fn code_that_dropped_out_of_the_reports_is_marked_where_it_is_today() {
    let text = "a();\nb();\n// c\nd();\n";
    let policy = "rules: [{lines: {max_lost: 0}}]";
    let project =
        changed(policy, &[("a.js", text), ("b.js", text)], &[("b.js", &format!("\n{text}"))]);
    let both = ["a.js", "b.js"].map(|path| measured(path, &[1, 2, 4], &[]));
    project.write("base.info", both.concat());
    project.write("c.info", measured("a.js", &[1], &[2, 4]));
    let page = Page::of(&project, &["--base", "HEAD", "--baseline", "base.info"], 1);
    assert_eq!(page.data["marks"][0], json!(["a.js", [[2, 2, "lost"], [4, 4, "lost"]]]));
    let dropped = json!([[1, 1, "refactored"], [2, 3, "dropped"], [5, 5, "dropped"]]);
    assert_eq!(page.data["marks"][1], json!(["b.js", dropped]));
    assert_eq!(page.data["formerFiles"], json!([["b.js", [[3, 3]]]]));
    assert_eq!(page.listing("b.js")["hasText"], true);
}

#[test]
fn a_flood_of_findings_hides_no_other_rule_or_kind() {
    let policy =
        "rules: [{name: each, per: file, lines: 60, require: [gone]}, {name: later, lines: 99}]";
    let project = Project::with(&[(".covkeeper.yml", policy)]);
    let files = (0..5100).map(|n| functions(&format!("f{n}.c"), &[("f", 2, 0)]));
    project.write("c.info", files.collect::<String>());
    let page = Page::of(&project, &[], 1);
    let (groups, files) = (&page.data["groups"], page.data["files"].as_array().unwrap());
    assert!(files.len() == 5100 && files.iter().all(|file| file[5] == json!(["error", 1])));
    assert_eq!(page.checks("each")[0]["counts"], json!(["missed by 5,100 files"]));
    assert_eq!(each(groups, "heading"), ["each", "later"]);
    assert_eq!(groups[0]["count"], 5101);
    let listed = each(&groups[0]["findings"], "cause");
    assert!(listed.len() == 4999 && listed[1].contains("gone"), "{}", listed[1]);
}

#[test]
fn a_finding_in_a_file_too_large_to_hold_has_its_lines() {
    let text: String = (1..=30_000).map(|line| format!("call_the_function({line});\n")).collect();
    let project = Project::with(&[("a.txt", &text)]);
    project.write("c.info", measured("a.txt", &[1], &[20_000]));
    project.write(".covkeeper.yml", "rules: [{per: file, lines: 100}]");
    let page = Page::of(&project, &[], 1);
    let listing = page.listing("a.txt");
    assert_eq!(
        (&listing["blocks"][0][0], &listing["hits"]),
        (&json!(19_996), &json!([[20_000, 0]]))
    );
    assert_eq!(listing["blocks"][0][1].as_str().unwrap().lines().nth(4), text.lines().nth(19_999));
    assert!(page.notes().contains("only excerpts of 1 file"));
}

#[test]
fn conditions_and_exclusions_are_spelt_out() {
    let text = "if (a && b) f();\ng(); // covkeeper: ignore -- never\nint h() { return 1; }\n";
    let policy = "exclude: {markers: true, functions: [h]}\nrules: [{lines: {min: 1, max_uncovered: 2}, per: file}]";
    let project = Project::with(&[("a.c", text), (".covkeeper.yml", policy)]);
    let records = "FN:3,3,h\nFNDA:0,h\nMCDC:1,2,t,4,1,b\nMCDC:1,2,f,0,1,b\nDA:1,4\nDA:2,0\nDA:3,0";
    project.write("c.info", format!("SF:a.c\n{records}\nend_of_record\n"));
    let page = Page::of(&project, &[], 0);
    let listing = page.listing("a.c");
    let conditions = json!([["condition 2 true", 4], ["condition 2 false", 0]]);
    assert_eq!(listing["parts"][0]["items"], conditions);
    let reasons = ["line 2, by `covkeeper: ignore`: never", "`h`, by `exclude.functions`"];
    assert_eq!(each(&listing["exclusions"], "text"), reasons);
    let target = &page.data["rules"][0]["checks"][0]["target"];
    assert_eq!(target, "at least 1%, at most 2 uncovered, for each file");
}

#[test]
fn the_trend_is_read_from_the_store_and_its_failure_changes_no_verdict() {
    let project = changed("rules: [{lines: 50}]", &[("a.c", "a();\nb();\n")], &[]);
    project.write("c.info", ratio("a.c", 1, 2));
    project.run(&["baseline", "save", "c.info"]).exits(0);
    project.commit();
    project.write("c.info", ratio("a.c", 2, 2));
    project.run(&["baseline", "save", "c.info"]).exits(0);
    let trend = &Page::of(&project, &[], 0).data["trend"];
    assert_eq!((&trend[0]["figures"], &trend[1]), (&json!([[1, 2]]), &Value::Null));

    project.git(&["remote", "add", "origin", &remote_url(&project)]);
    let page = Page::of(&project, &[], 0);
    assert!(page.notes().contains("The trend could not be read"), "{}", page.notes());
}

#[test]
fn an_override_and_the_way_to_one_are_shown() {
    let policy = "override: {trailer: Skip}\nrules: [{name: all, lines: 90}]";
    let project = changed(policy, &[("a.c", "a();\nb();\n")], &[("c.info", &ratio("a.c", 1, 2))]);
    let base = project.git(&["rev-parse", "HEAD"]);
    let page = Page::of(&project, &["--base", &base], 1);
    assert!(page.data["waysThrough"].as_str().unwrap().contains("`Skip: the reason`"));
    project.git(&["commit", "-q", "--allow-empty", "-m", "Fix\n\nSkip: the shop is down"]);
    let page = Page::of(&project, &["--base", &base], 0);
    assert!(page.data["override"].as_str().unwrap().ends_with(": the shop is down"));
    assert_eq!(page.data["groups"][0]["findings"][0]["details"][0], "overridden: the shop is down");
    assert_eq!(page.data["rules"][0]["status"], "overridden");
}

#[test]
fn a_floor_at_the_base_is_shown_with_the_bases_figure() {
    let policy = "patch: {lines: {min: base, slack: 5}}";
    let project = changed(policy, &[("a.c", "a();\nb();\n")], &[("c.info", &ratio("a.c", 1, 2))]);
    let page = Page::of(&project, &["--base", "HEAD", "--baseline", "c.info"], 0);
    let target = page.data["rules"][0]["checks"][0]["target"].as_str().unwrap();
    assert!(target.starts_with("at least the base's 50.0% less 5"), "{target}");
}

#[test]
fn a_report_of_totals_has_no_listing_and_says_why() {
    let project =
        Project::with(&[("a.c", "a();\n"), ("c.info", "SF:a.c\nLF:9\nLH:9\nend_of_record\n")]);
    let page = Page::of(&project, &["--min", "lines=50"], 0);
    assert!(page.listings == json!([]) && page.notes().contains("only totals"));
}

const TWO_LINES: &str = "a();\nb();\n";
const WITH_BASELINE: [&str; 4] = ["--base", "HEAD", "--baseline", "base.info"];

fn with_records(section: String, records: &str) -> String {
    section.replace("end_of_record", &format!("{records}\nend_of_record"))
}

#[test]
fn only_the_files_that_the_gate_finds_unmeasured_are_marked_so() {
    let library = "pub fn a() {\n  b();\n}\n";
    let project = changed(
        "patch: {lines: 80}\nrules: [{name: again, patch: {lines: 1}}]",
        &[("a.js", TWO_LINES), ("src/lib.rs", library), ("Cargo.toml", "")],
        &[
            ("eslint.config.js", "configure();\n"),
            ("build.rs", "fn main() {\n  go();\n}\n"),
            ("n.js", "other();\n"),
        ],
    );
    project.git(&["add", "."]);
    project.write("c.info", measured("a.js", &[1], &[]) + &measured("src/lib.rs", &[1, 2], &[]));
    let page = Page::of(&project, &["--base", "HEAD"], 0);
    assert_eq!(page.data["marks"], json!([["n.js", [[1, 1, "unmeasured"]]]]));
    assert_eq!(page.data["unmeasuredFiles"], json!([["n.js", ["warning", 1]]]));
    // The warning is given once, but the file counts under both rules.
    for rule in ["patch", "again"] {
        let checks = page.checks(rule);
        assert_eq!(each(checks, "name")[1..], ["Unmeasured changed files", "Unmeasured new code"]);
        assert_eq!([&checks[1]["counts"][0], &checks[2]["counts"][0]], ["1 file", "0 places"]);
    }
}

#[test]
fn lost_branches_and_functions_are_marked_and_their_file_is_in_the_change() {
    let policy = "rules: [{name: r, lines: 1, branches: {max_lost: 0}, functions: {max_lost: 0}}]";
    let project = changed(policy, &[("a.js", "a();\nb();\nc();\n")], &[]);
    for (report, hits) in [("base.info", 1), ("c.info", 0)] {
        let records = format!("BRDA:1,0,0,1\nBRDA:1,0,1,{hits}\nFN:3,f\nFNDA:{hits},f");
        project.write(report, with_records(measured("a.js", &[1, 2, 3], &[]), &records));
    }
    let page = Page::of(&project, &WITH_BASELINE, 1);
    assert_eq!(page.data["marks"], json!([["a.js", [[1, 1, "lost"], [3, 3, "lost"]]]]));
    assert_eq!(each(&page.data["change"], "path"), ["a.js"]);
    let checks = page.checks("r");
    assert_eq!((&checks[0]["severity"], &checks[1]["severity"]), (&Value::Null, &json!("error")));
    assert_eq!(checks[1]["counts"], json!(["1 lost"]));
}

#[test]
fn a_rule_of_one_suite_marks_the_lines_that_only_another_ran() {
    let policy = "suites: {unit: {reports: c.info}, e2e: {reports: e.info}}
rules: [{name: u, suites: [unit], lines: {min: 90, max_lost: 0}, patch: {lines: 100}}]";
    let project = changed(policy, &[("a.js", TWO_LINES)], &[]);
    project.write("c.info", measured("a.js", &[1, 2], &[]));
    project.write("e.info", measured("a.js", &[1, 2], &[]));
    project.run(&["baseline", "save"]).exits(0);
    project.write("a.js", format!("{TWO_LINES}c();\n"));
    project.write("c.info", measured("a.js", &[1], &[2, 3]));
    project.write("e.info", measured("a.js", &[1, 2, 3], &[]));
    let page = Page::of(&project, &["e.info", "--base", "HEAD"], 1);
    assert_eq!(page.data["marks"], json!([["a.js", [[2, 2, "lost"], [3, 3, "uncovered"]]]]));
    let gap = json!({"line": 2, "end": 3, "rule": "u", "heading": "Lines"});
    assert_eq!(page.listing("a.js")["suiteGaps"], json!([gap]));
    assert_eq!(page.data["files"][0][1], json!([[3, 3]]));
    assert_eq!(page.data["suiteFiles"][0][1][0][1], json!([[1, 3]]));
}

#[test]
fn a_new_line_is_marked_by_every_metric_that_it_has() {
    let after = "a();\nif (a && b) f();\ng(1,\n  2);\n";
    let project = changed("patch: {mcdc: 100}", &[("a.c", "a();\n")], &[("a.c", after)]);
    let records = "MCDC:2,2,t,4,1,b\nMCDC:2,2,f,0,1,b";
    project.write("c.info", with_records(measured("a.c", &[1, 2], &[3]), records));
    let page = Page::of(&project, &["--base", "HEAD"], 1);
    let marks = json!([[2, 2, "partial"], [3, 3, "uncovered"], [4, 4, "changed"]]);
    assert_eq!(page.data["marks"], json!([["a.c", marks]]));
    assert_eq!(page.data["patchLimits"], json!(["mcdc"]));
}

#[test]
fn an_excerpt_has_every_gap_while_there_is_room_and_then_counts_the_rest() {
    let text: String = (1..=30_000).map(|line| format!("call_the_function({line});\n")).collect();
    let project = Project::with(&[("a.txt", &text)]);
    let shown = |missed: Vec<u32>| {
        project.write("c.info", measured("a.txt", &[30_000], &missed));
        let page = Page::of(&project, &["--min", "lines=100"], 1);
        let listing = page.listing("a.txt");
        (listing["hits"].as_array().unwrap().len(), listing["hiddenMisses"].as_u64().unwrap())
    };
    assert_eq!(shown((1..=100).chain([900, 9000]).collect()), (102, 0));
    assert_eq!(shown((1..=29_000).collect()), (44, 28_956));
}

#[test]
fn a_finding_about_several_files_leads_to_exactly_those() {
    let policy = "rules:
- {name: d, per: directory, lines: 90}
- {name: o, per: owner, lines: 90}
- {name: t, paths: [src], lines: 90}";
    let paths = ["lib/src/b.js", "src/a.js", "src/sub/c.js", "src/z.js"];
    let project = Project::with(&[(".covkeeper.yml", policy), ("CODEOWNERS", "/src/*.js @ann\n")]);
    project.touch(&paths);
    let report = paths.map(|path| ratio(path, u32::from(path != "src/a.js"), 1));
    project.write("c.info", report.concat());
    let page = Page::of(&project, &[], 1);
    let units = json!([
        {"rule": "d", "name": "src", "suites": [], "runs": [[1, 1], [3, 1]]},
        {"rule": "o", "name": "@ann", "suites": [], "runs": [[1, 1], [3, 1]]},
        {"rule": "t", "name": null, "suites": [], "runs": [[1, 3]]},
    ]);
    assert_eq!(page.data["units"], units);
    assert_eq!(page.data["directoryFindings"], json!([["src", "error"]]));
}

#[test]
fn a_source_that_cannot_be_shown_says_why() {
    let project = Project::with(&[("dir.txt/a", ""), ("old.txt", "a\rb\r")]);
    project.write("huge.txt", "x".repeat((32 << 20) + 1));
    let mut causes = vec![
        ("absent.txt", Value::Null),
        ("dir.txt", json!("`dir.txt` is not a regular file")),
        ("huge.txt", json!("`huge.txt` is larger than 32 MiB")),
    ];
    let elsewhere = Project::with(&[("other.txt", "not the project's\n")]);
    if cfg!(unix) {
        let target = elsewhere.root.join("other.txt");
        Run::of(isolated("ln", &project.root).arg("-s").arg(target).arg("link.txt")).exits(0);
        causes.push(("link.txt", json!("`link.txt` leads out of the project's sources")));
    }
    let report: String = causes.iter().map(|(path, _)| ratio(path, 1, 1)).collect();
    project.write("c.info", report + &ratio("old.txt", 2, 2));
    let page = Page::of(&project, &["--min", "lines=1"], 0);
    for (path, cause) in causes {
        let listing = page.listing(path);
        assert_eq!((&listing["hasText"], &listing["unread"]), (&json!(false), &cause), "{path}");
    }
    assert_eq!(page.listing("old.txt")["blocks"], json!([[1, "a\nb\n"]]));
}

#[test]
fn a_floor_for_files_that_are_all_new_is_the_projects_figure() {
    let policy = "rules: [{name: new, paths: new, patch: {lines: {min: base}}, optional: true}]";
    let project = changed(policy, &[("a.js", TWO_LINES)], &[("new/n.js", "x();\ny();\n")]);
    project.git(&["add", "."]);
    project.write("base.info", ratio("a.js", 2, 2));
    project.write("c.info", ratio("a.js", 2, 2) + &ratio("new/n.js", 1, 2));
    let page = Page::of(&project, &WITH_BASELINE, 1);
    assert_eq!(page.checks("new")[0]["target"], "at least the base's 100.0%");
}

#[test]
fn the_rules_count_what_is_unmeasured_and_own_up_to_waivers() {
    let policy = "rules: [{name: u, unmeasured: error, unmeasured_code: error}, {name: w, per: file, lines: {min: 90, max_drop: 0.5}}]
waivers: [{rule: w, path: a.c, reason: later}]";
    let text = "int f() {\n  g();\n#ifdef X\n  h();\n#endif\n}\n";
    let project = changed(policy, &[("a.c", text), ("q.c", "int q() { return 1; }\n")], &[]);
    project.write("c.info", measured("a.c", &[1], &[2]));
    let page = Page::of(&project, &["--base", "HEAD", "--baseline", "c.info"], 1);
    let checks = page.checks("u");
    assert_eq!([&checks[0]["counts"][0], &checks[1]["counts"][0]], ["1 file", "1 place"]);
    assert_eq!(each(&page.data["rules"], "status"), ["failed", "waived"]);
    let target = "at least 90%, a drop of at most 0.5 points, for each file";
    assert_eq!(page.checks("w")[0]["target"], target);
}

#[test]
fn a_renamed_file_is_compared_with_what_it_was() {
    let project = changed("rules: [{lines: 1}]", &[("old.js", TWO_LINES)], &[]);
    project.git(&["mv", "old.js", "new.js"]);
    project.write("base.info", ratio("old.js", 2, 2));
    project.write("c.info", ratio("new.js", 1, 2));
    let page = Page::of(&project, &WITH_BASELINE, 0);
    assert_eq!(page.data["files"], json!([["new.js", [[1, 2]], [[2, 2]], false, "old.js", null]]));
    assert_eq!(page.data["formerFiles"], json!([["old.js", [[2, 2]]]]));
}

#[test]
fn sources_past_the_limit_are_counted() {
    let (project, mut report) = (Project::new(), String::new());
    for n in 0..10 {
        project.write(&format!("f{n}.txt"), "x".repeat(500_000));
        report += &ratio(&format!("f{n}.txt"), u32::from(n < 9), 1);
    }
    project.write("c.info", report);
    let page = Page::of(&project, &["--min", "lines=1"], 0);
    assert!(page.notes().contains("leaves out the source of 2 files"), "{}", page.notes());
    let held = each(&page.listings, "path");
    assert_eq!((held.len(), &*held[0]), (8, "f9.txt"));
}

#[test]
fn of_too_many_functions_those_that_never_ran_stay() {
    let names = Vec::from_iter((1..=20_001).map(|n| format!("f{n}")));
    let all = names.iter().map(|name| (&**name, 1, u64::from(name != "f20001")));
    let project = Project::with(&[("c.info", &functions("a.c", &Vec::from_iter(all)))]);
    let page = Page::of(&project, &["--min", "lines=1"], 0);
    let listed = page.data["functions"].as_array().unwrap();
    assert_eq!((listed.len(), &listed[0][0]), (20_000, &json!("f20001")));
    assert_eq!(page.data["functionCount"], 20_001);
}
