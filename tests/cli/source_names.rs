//! Functions by their names in the source, where the reports have none or make them up.

use serde_json::Value;

use crate::support::*;

const GO: &str = "package shop

func Fee(cents int) int {
	if cents < 0 {
		return 0
	}
	return cents / 50
}

func (c *Cart[T]) Add(cents int) {
	c.cents += cents
}

var round = func(cents int) int { return cents }
";
const PROFILE: &str = "mode: count
shop/fee.go:3.25,4.15 1 7
shop/fee.go:4.15,6.3 1 0
shop/fee.go:7.2,7.19 1 7
shop/fee.go:10.34,12.2 1 0
shop/fee.go:14.33,14.49 1 2
";
const PYTHON: &str = "class Cart:
    @property
    def total(self):
        def rounded(cents):
            return cents
        return 1
    def clear(
        self, hard=False
    ):
        self.items = []
def unknowable(): return 1
";
const PYTHON_LINES: [(u32, u64); 9] =
    [(1, 1), (2, 1), (3, 1), (4, 1), (5, 0), (6, 1), (7, 1), (10, 0), (11, 1)];
const JAVASCRIPT: &str = "const trim = (key) => key.trim();
class Cache {
  lookup(keys) {
    return keys.map((key) => key).filter((key) => key);
  }
  forget(key) {
    delete this[key];
    this.size -= 1;
  }
}
exports.api = { close: function () {}, open: function open() {} };
function forget() {}
";

fn go() -> Project {
    Project::with(&[("go.mod", "module shop"), ("fee.go", GO), ("c.out", PROFILE)])
}

fn javascript() -> Project {
    let functions = [
        (1, "(anonymous_0)", 1),
        (3, "(anonymous_8)", 1),
        (4, "(anonymous_9)", 1),
        (4, "(anonymous_10)", 0),
        (6, "(anonymous_11)", 0),
        (11, "(anonymous_12)", 0),
        (11, "open", 1),
        (12, "forget", 1),
    ];
    let records =
        functions.map(|(line, name, hits)| format!("FN:{line},{name}\nFNDA:{hits},{name}\n"));
    let lines = "DA:1,1\nDA:4,1\nDA:7,0\nDA:8,0\nDA:11,1\n";
    let report = format!("SF:cache.js\n{}{lines}end_of_record\n", records.concat());
    Project::with(&[("cache.js", JAVASCRIPT), ("c.info", &report)])
}

fn listed(project: &Project, arguments: &[&str]) -> Vec<String> {
    let listing =
        project.run(&[&["functions", "--format", "json"], arguments].concat()).exits(0).json();
    let text =
        |own: &Value| format!("{} {} {}", own["line"], own["name"].as_str().unwrap(), own["hits"]);
    listing["functions"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn a_report_without_functions_gets_the_sources() {
    assert_eq!(listed(&go(), &["c.out"]), ["3 Fee 7", "10 Cart.Add 0", "14 round 2"]);
    let rust = "impl<T> Stack<T> {\n    fn pop(&self) {\n        run(|| 1);\n    }\n}\n";
    let project = Project::with(&[
        ("a.py", &PYTHON.replace('\n', "\r\n")),
        ("b.rs", rust),
        ("c.c", "static int *first(void)\n{\n  return 0;\n}\n"),
        ("d.ts", "export class A {\n  b = () => {\n    c();\n  };\n}\n"),
    ]);
    let others = [("b.rs", 3, 4), ("c.c", 3, 0), ("d.ts", 3, 0)];
    let others = others.map(|(path, line, hits)| section(path, &[(line, hits)])).concat();
    project.write("c.info", section("a.py", &PYTHON_LINES) + &others);
    assert_eq!(
        listed(&project, &["c.info"]),
        [
            "3 Cart.total 1",
            "4 Cart.total.rounded 0",
            "7 Cart.clear 0",
            "2 Stack::pop 4",
            "1 first 0",
            "2 A.b 0"
        ]
    );
    // `def` runs on import, so it is no part of the body.
    let verdict = project.judge("rules: [{paths: a.py, per: function, lines: 1}]", &["c.info"]);
    assert_eq!(
        findings(&verdict),
        ["below-threshold Cart.total.rounded", "below-threshold Cart.clear"]
    );
}

#[test]
fn functions_from_the_source_are_required_counted_and_advised() {
    let project = go();
    let verdict = project.judge("rules: [{require: [Fee, Cart.Add, Feed]}]", &["c.out"]);
    assert_eq!(findings(&verdict), ["function-not-run Cart.Add", "function-not-found Feed"]);
    assert_eq!(verdict["totals"]["functions"], Value::Null);
    let verdict = project.judge("rules: [{lines: 100}]", &["c.out"]);
    assert_eq!(each(&verdict["findings"][0]["next"], "function"), ["Cart.Add", "Fee"]);
    assert_eq!(verdict["totals"]["functions"], Value::Null);
    let verdict = project.judge("rules: [{functions: 100}]", &["c.out"]);
    assert_eq!(
        figures(&verdict["totals"]),
        "functions 2/3, lines 4/9, statements 3/5, symbols 2/3"
    );
    let policy = "exclude: {functions: Add}\nrules: [{functions: 100}]";
    assert_eq!(findings(&project.judge(policy, &["c.out"])), NONE);

    project.write("d.out", "mode: count\nshop/gone.go:1.1,2.2 1 0\n");
    let verdict = project.judge(policy, &["c.out", "d.out"]);
    assert!(each(&verdict["warnings"], "code").contains(&"functions-unlisted".to_owned()));
    std::fs::remove_file(project.root.join("fee.go")).unwrap();
    assert_eq!(findings(&project.judge("rules: [{functions: 1}]", &["c.out"])), ["no-data"]);
}

#[test]
fn the_baseline_gets_the_functions_of_its_own_version() {
    let project = go();
    project.write("../old.out", PROFILE);
    project.commit();
    let policy = "rules: [{functions: {max_drop: 0, max_lost: 0}, lines: {max_lost: 0}}]";
    let judged = |profile: &str| {
        project.write("../new.out", profile);
        project.judge(policy, &["../new.out", "--baseline", "../old.out", "--base", "HEAD"])
    };
    project.write("fee.go", GO.replace("shop\n", &format!("shop{}", "\n".repeat(101))));
    let moved = "mode: count\nshop/fee.go:103.25,104.15 1 7\nshop/fee.go:104.15,106.3 1 0\n\
        shop/fee.go:107.2,107.19 1 7\nshop/fee.go:110.34,112.2 1 0\nshop/fee.go:114.33,114.49 1 2\n";
    let verdict = judged(moved);
    assert_eq!(findings(&verdict), NONE);
    assert_eq!(verdict["baseline"]["totals"], verdict["totals"]);
    let verdict = judged(&moved.replace(" 1 2\n", " 1 0\n"));
    assert_eq!(findings(&verdict), ["coverage-lost", "coverage-dropped", "coverage-lost"]);

    // A line that drops out of the report is lost, although its function is still there.
    project.write("fee.go", GO);
    let verdict = judged(&PROFILE.replace("shop/fee.go:7.2,7.19 1 7\n", ""));
    assert_eq!(findings(&verdict), ["coverage-lost"]);
}

#[test]
fn made_up_names_give_way_to_the_sources_and_each_name_selects_its_function() {
    let project = javascript();
    let all = listed(&project, &["c.info"]);
    assert_eq!(
        all,
        [
            "1 trim 1",
            "3 Cache.lookup 1",
            "4 Cache.lookup.(anonymous_10) 0",
            "4 Cache.lookup.(anonymous_9) 1",
            "6 Cache.forget 0",
            "11 api.close 0",
            "11 open 1",
            "12 forget 1"
        ]
    );
    for own in &all {
        assert_eq!(
            listed(&project, &["c.info", "--match", own.split(' ').nth(1).unwrap()]),
            [&**own]
        );
    }
    assert_eq!(
        listed(&project, &["c.info", "--match", "Cache.*"]),
        ["3 Cache.lookup 1", "6 Cache.forget 0"]
    );
    assert_eq!(listed(&project, &["c.info", "--match", "(anonymous_11)"]), ["6 Cache.forget 0"]);
}

#[test]
fn excluding_by_a_made_up_name_takes_no_more_lines_than_the_report_shows() {
    let project = javascript();
    for (pattern, lines) in [("/anonymous/", 5), ("Cache.forget", 3)] {
        project.write(".covkeeper.yml", format!("exclude: {{functions: '{pattern}'}}"));
        assert_eq!(project.summary(&["c.info"])["totals"]["lines"]["total"], lines, "{pattern}");
    }
}

#[test]
fn no_output_for_people_shows_a_made_up_name() {
    let project = javascript();
    project.write(
        ".covkeeper.yml",
        "reports: c.info\nrules: [{lines: 100}, {per: function, functions: 100}]",
    );
    for command in [
        "check",
        "check --format markdown",
        "check --format junit",
        "functions",
        "explain cache.js",
    ] {
        let run = project.run(&command.split(' ').collect::<Vec<_>>());
        let run = run.prints("Cache.forget").prints("lambda in `Cache.lookup`");
        assert!(!run.stdout.contains("anonymous"), "{command}: {}", run.stdout);
    }
    project.write(".covkeeper.yml", "reports: c.info\nrules: [{lines: 100}]");
    project.run(&["check"]).exits(1).prints("test `Cache.forget` for 2 lines");
    project.run(&["check", "--format", "html"]).exits(1).prints("api.close");
}

#[test]
fn a_total_that_the_reports_give_stays_theirs() {
    let project = go();
    project.write("a.c", "void f(void) {}\n");
    project.write("c.info", functions("a.c", &[("f", 1, 1)]));
    let judged = |policy| findings(&project.judge(policy, &["c.out", "c.info"]));
    assert_eq!(judged("rules: [{functions: 100}]"), NONE);
    assert_eq!(judged("rules: [{paths: fee.go, functions: 100}]"), ["below-threshold"]);
    assert_eq!(judged("rules: [{per: file, functions: 100}]"), ["below-threshold fee.go"]);

    // Reading the source for a name brings nothing into the comparison either.
    project.write("lost.out", PROFILE.replace(" 1 2\n", " 1 0\n"));
    let policy = "rules: [{require: Fee, functions: {max_lost: 0, max_drop: 0}}]";
    let arguments = ["lost.out", "c.info", "--baseline", "c.out", "--baseline", "c.info"];
    assert_eq!(findings(&project.judge(policy, &arguments)), NONE);
}

#[cfg(unix)]
#[test]
fn an_unreadable_source_is_an_error_only_if_the_policy_needs_its_functions() {
    let project = Project::with(&[("c.info", &ratio("a.py", 1, 2))]);
    std::os::unix::fs::symlink("a.py", project.root.join("a.py")).unwrap();
    project.run(&["check", "c.info", "--min", "lines=90"]).exits(1).says("functions' names");
    project.run(&["check", "c.info", "--min", "functions=1"]).exits(2).says("a.py");
}

#[test]
fn a_pasted_declaration_selects_the_function_or_the_method_that_it_declares() {
    let go = "package tax\nfunc Add(a, b int) int {\n\treturn a\n}\nfunc (c *Cart[T]) Add() {\n\tc.n++\n}\n";
    let python = "def add(a):\n    return a\nclass Cart:\n    def add(self):\n        return 1\n";
    let rust = "fn add(a: u8) {\n    f();\n}\nimpl Cart { fn add(&mut self) {\n    f();\n} }\n";
    let script = "function add(a) {\n  f();\n}\nclass Cart { add(n: number) {\n  f();\n} }\n";
    for (path, text, lines, functions, methods) in [
        (
            "fee.go",
            go,
            [3, 6],
            &["func Add(a, b int) int", "tax.Add", "tax.*"][..],
            &["func (c *Cart[T]) Add() (int, error)", "(*Cart).Add", "tax.Cart.Add", "*.Add"][..],
        ),
        (
            "my-app/shop/fee.py",
            python,
            [2, 5],
            &["def add(a: int) -> int:", "shop.fee.add"],
            &["def add(self):", "fee.Cart.add"],
        ),
        (
            "src/fee/mod.rs",
            rust,
            [2, 5],
            &["pub fn add(a: u8) {", "crate::fee::add"],
            &["fn add(&mut self) -> Option<&'a T>"],
        ),
        ("fee.ts", script, [2, 5], &["export function add(a) {"], &["Cart.add"]),
    ] {
        let report = section(path, &lines.map(|line| (line, 1)));
        let project = Project::with(&[(path, text), ("c.info", &report)]);
        let both = listed(&project, &["c.info"]);
        for (patterns, expected) in [functions, methods].into_iter().zip(&both) {
            for pattern in patterns {
                let selected = listed(&project, &["c.info", "--match", pattern]);
                assert_eq!(selected, [&**expected], "{pattern}");
            }
        }
        // Once the function is renamed, the method doesn't stand in for it.
        project.write(path, text.replacen("dd(a", "dded(a", 1));
        let policy = format!("rules: [{{require: {:?}}}]", functions[0]);
        let verdict = project.judge(&policy, &["c.info"]);
        assert_eq!(each(&verdict["findings"], "code"), ["function-not-found"], "{path}");
        assert!(!verdict.to_string().contains("overload fits"), "{path}");
    }
}

#[test]
fn a_pasted_declaration_selects_by_the_reports_names_too() {
    let names = ["shop.Add", "shop.(*cart).Add", "Till.Add", "make(int)", "make(long)"];
    let project = Project::with(&[("c.info", &functions("a", &names.map(|name| (name, 1, 1))))]);
    for (pattern, expected) in [
        ("func Add(a, b int) int", "1 shop.Add 1"),
        ("func (c *cart) Add()", "2 shop.(*cart).Add 1"),
        ("fn make(int)", "4 make(int) 1"),
    ] {
        assert_eq!(listed(&project, &["c.info", "--match", pattern]), [expected]);
    }
}

#[test]
fn a_finding_says_why_the_lines_cannot_show_that_a_function_ran() {
    let text = "def early(x):\n    if x:  # pragma: no cover\n        return 1\n    return 2\n\
        def late(x):\n    def inner():  # pragma: no cover\n        return 1\n    return 2\n\
        def one(): return 1\n";
    let report = section("m.py", &[(1, 1), (4, 0), (5, 1), (8, 0), (9, 1)]);
    let project = Project::with(&[("m.py", text), ("c.info", &report)]);
    for (function, cause) in [
        ("early", "is not known to have run: the reports leave out line 3,"),
        ("late", "never ran"),
        ("one", "is at `m.py:9`, but the reports measure no line that only a call runs"),
        ("inner", "is at `m.py:6`"),
    ] {
        let verdict = project.judge(&format!("rules: [{{require: {function}}}]"), &["c.info"]);
        let messages = each(&verdict["findings"], "message");
        assert!(matches!(&messages[..], [only] if only.contains(cause)), "{messages:?}");
    }
}

#[test]
fn an_excluded_function_is_explained_by_its_name_in_the_source() {
    let project = javascript();
    project.write(".covkeeper.yml", "exclude: {functions: ['/anonymous_1/']}");
    let run = project.run(&["explain", "cache.js", "c.info"]).exits(0);
    run.prints("`Cache.forget`, by").prints("lambda in `Cache.lookup`, line 4, by");
}

#[test]
fn a_list_of_functions_calls_a_lambda_by_its_owner() {
    let lambda = "_ZZN1A1fEvENKUliE0_clEi";
    let project = Project::with(&[("c.info", &functions("a.cpp", &[(lambda, 1, 1)]))]);
    project.run(&["functions", "c.info"]).exits(0).prints("  lambda in `A::f`\n");
    assert_eq!(
        listed(&project, &["c.info"]),
        ["1 A::f()::{lambda(int)#2}::operator()(int) const 1"]
    );
}

#[test]
fn an_exclusion_takes_a_function_of_the_source_only_if_the_reports_name_none() {
    let project = go();
    project.write("c.info", functions("a.c", &[("Add", 2, 0)]));
    project.write(".covkeeper.yml", "exclude: {functions: Add}");
    let excluded = |reports: &[&str]| {
        let excluded = &project.summary(reports)["excluded"]["functions"];
        [&excluded["files"], &excluded["metrics"]["lines"]["total"]].map(Value::as_u64)
    };
    assert_eq!(excluded(&["c.out"]), [Some(1), Some(3)]);
    assert_eq!(excluded(&["c.out", "c.info"]), [Some(1), Some(2)]);
}
