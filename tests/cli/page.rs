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
    let of_b = json!([[1, 1, "new"], [2, 2, "unmeasured"]]);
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
    let groups = &Page::of(&project, &[], 1).data["groups"];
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
