//! Reports of other languages: their paths, their names, merging across formats, and limits.

use std::io::Write;

use crate::support::*;

fn paths(project: &Project, report: &str) -> Vec<String> {
    each(&project.summary(&[report])["files"], "path")
}

fn jacoco(groups: &[&str]) -> String {
    let package = "<package name='com/acme'><sourcefile name='A.java'><line nr='1' ci='1'/></sourcefile></package>";
    format!(
        "<report>{}</report>",
        groups
            .iter()
            .map(|name| format!("<group name='{name}'>{package}</group>"))
            .collect::<String>()
    )
}

#[test]
fn one_policy_gates_every_language_with_no_path_settings() {
    let project = Project::with(&[("svc/go.mod", "module example.com/acme/stock\n")]);
    project.copy(&repository().join("examples/shop"), "native");
    project.touch(&[
        "py/invoice/tax.py",
        "py/invoice/out/text.py",
        "web/src/slug.js",
        "web/src/store/cache.js",
        "till/src/Till.cs",
        "till/lib/till.rb",
    ]);
    project.touch(&[
        "bank/src/main/java/com/acme/bank/Account.java",
        "bank/src/main/java/com/acme/bank/io/Export.java",
        "svc/shelf/shelf.go",
    ]);
    let policy = "rules:
- {paths: native, require: ['Cart::add(long)']}
- {paths: py/invoice/tax.py, lines: 84, require: Invoice.add}
- {paths: web/src/slug.js, statements: 75, require: slug}
- {paths: bank/src/main/java/com/acme/bank/Account.java, lines: 61, require: ['Account.add(long)']}
- {paths: svc/shelf, statements: 50}
- {paths: till/src, branches: 50, require: Till.Add}
- {paths: till/lib, lines: 75}
";
    let reports = [
        "llvm-19.json",
        "cobertura-python.xml",
        "coverage-py.json",
        "istanbul.json",
        "jacoco.xml",
        "go.out",
        "opencover.xml",
        "simplecov.json",
    ]
    .map(fixture);
    assert_eq!(findings(&project.judge(policy, &reports.each_ref().map(String::as_str))), NONE);
}

#[test]
fn branches_of_different_formats_are_a_stated_lower_bound_and_never_doubled() {
    let summary = Project::shop().summary(&[
        "coverage.info",
        &fixture("cobertura-gcovr.xml"),
        &fixture("sonarqube.xml"),
        &fixture("gcov-14.json"),
    ]);
    assert!(file(&summary, "src/core/cart.cpp").starts_with("branches 25/42, functions 1"));
    assert!(each(&summary["warnings"], "code").contains(&"lower-bound".to_owned()));
    let sonar = |taken| {
        format!(
            "<coverage version='1'><file path='a.c'><lineToCover lineNumber='1' covered='true' branchesToCover='4' coveredBranches='{taken}'/></file></coverage>"
        )
    };
    let summary = Project::with(&[("a.xml", &sonar(1)), ("b.xml", &sonar(2))]).summary(&["."]);
    assert_eq!(
        (figures(&summary["totals"]), each(&summary["warnings"], "code").concat()),
        ("branches 2/4, lines 1/1".to_owned(), "lower-bound".to_owned())
    );
}

#[test]
fn cobertura_source_roots_place_a_file_or_show_that_they_cannot() {
    let class = |name| {
        format!("<class filename='{name}'><lines><line number='1' hits='1'/></lines></class>")
    };
    let report = format!(
        "<coverage><sources><source> /ci/x </source><source>/ci/y</source><source>--junk</source></sources>{}{}</coverage>",
        class("a.py"),
        class("b.py")
    );
    let project = Project::with(&[("c.xml", &report)]);
    project.touch(&["x/a.py", "y/b.py", "a.py"]);
    assert_eq!(paths(&project, "c.xml"), ["x/a.py", "y/b.py"]);
    project.touch(&["y/a.py"]);
    project
        .run(&["summary", "c.xml"])
        .exits(2)
        .says("`x/a.py` and `y/a.py`")
        .says("gives that one name to `x/a.py` and `y/a.py`");
    project.run(&["summary", "c.xml", "--remap", "a.py=x/a.py"]).exits(0);
}

#[test]
fn equal_packages_are_told_apart_by_group_or_by_the_reports_place() {
    let project = Project::with(&[
        ("all.xml", &jacoco(&["api", "core"])),
        ("core/build/r.xml", &jacoco(&[""])),
        ("lost.xml", &jacoco(&[""])),
    ]);
    let files = ["api/src/main/java/com/acme/A.java", "core/src/main/java/com/acme/A.java"];
    project.touch(&files);
    assert_eq!(paths(&project, "all.xml"), files);
    assert_eq!(paths(&project, "core/build/r.xml"), files[1..]);
    project.run(&["summary", "lost.xml"]).exits(2).says("ambiguous");
}

#[test]
fn go_import_paths_go_through_each_modules_go_mod() {
    let profile = "mode: set\nex.com/m/v2/a.go:1.1,2.2 1 1\nex.com/m/v2/tool/b.go:1.1,2.2 1 0\nmode: set\nfmt/print.go:1.1,2.2 1 1\n";
    let project = Project::with(&[
        ("c.out", profile),
        ("go.mod", "module ex.com/m/v2\n"),
        ("cmd/go.mod", "// a tool\nmodule ex.com/m/v2/tool // here\n"),
    ]);
    assert_eq!(paths(&project, "c.out"), ["a.go", "cmd/b.go"]);
}

#[test]
fn another_modules_go_profile_is_refused_with_both_names() {
    let project = Project::with(&[
        ("c.out", "mode: set\nex.com/old/a.go:1.1,2.2 1 1\n"),
        ("go.mod", "module ex.com/new\n"),
        ("a.go", ""),
    ]);
    project
        .run(&["summary", "c.out"])
        .exits(2)
        .says("`ex.com/old/a.go`, are of another Go module: the checkout declares `ex.com/new`");
    let remapped = project.summary(&["c.out", "--remap", "ex.com/old/="]);
    assert_eq!(each(&remapped["files"], "path"), ["a.go"]);
}

#[test]
fn raw_data_files_say_which_command_makes_the_report() {
    for (start, command) in [
        (&b"adcg*22B"[..], "lcov -c"),
        (b"\x81rforpl\xff", "llvm-cov export"),
        (b"SQLite format 3\0", "coverage lcov"),
        (b"\x01\xc0\xc0\x10", "jacococli"),
    ] {
        let project = Project::new();
        project.write("data", start);
        project.run(&["summary", "data"]).exits(2).says(command);
    }
}

#[test]
fn entities_are_never_expanded() {
    let report = "<!DOCTYPE coverage [<!ENTITY x SYSTEM 'secret.txt'>]>\n<coverage><class filename='&x;'/></coverage>";
    Project::with(&[("c.xml", report), ("secret.txt", "a.c")])
        .run(&["summary", "c.xml"])
        .exits(2)
        .says("c.xml: line 2")
        .says("never expanded");
}

#[test]
fn oversized_and_overnested_input_is_refused() {
    let (long, project) = ("x".repeat(17 << 20), Project::new());
    for (report, expected) in [
        (format!("TN:\nSF:a.c\nFN:1,{long}\nend_of_record\n"), "16 MiB"),
        (format!("<coverage><class filename='{long}'/></coverage>"), "16 MiB"),
        (format!("{{\"gcc_version\": 1, \"files\": [{{\"file\": \"{}", long.repeat(4)), "64 MiB"),
        (format!("{{\"coverage\": {{\"a.rb\": [{}1]}}}}", "1,".repeat(2_000_000)), "2 million"),
        (format!("mode: set\n{long}"), "16 MiB"),
        (format!("<coverage>{}", "<a>".repeat(300)), "256 levels"),
        (format!("{{\"a\": {{\"fnMap\": {{}}, {}", "\"data\": {".repeat(300)), "128 levels"),
        ("mode: set\na.go:1.1,1000000000.2 1 1\n".to_owned(), "implausibly"),
        ("{\"data\":[{\"files\":[{\"filename\":\"a\",\"segments\":[[1,1,1,true,true],[4000000000,1,0,false,false]]}]}]}".to_owned(), "implausibly"),
        ("<coverage><class filename='a'><line number='1' hits='1' condition-coverage='0% (0/4000000000)'/></class></coverage>".to_owned(), "implausibly"),
    ] {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(report.as_bytes()).unwrap();
        project.write("r", encoder.finish().unwrap());
        project.run(&["summary", "r"]).exits(2).says(expected);
    }
    let aliases: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    for (policy, expected) in [
        (format!("a0: &a0 x\n{aliases}"), "error"),
        ("#".repeat(2 << 20), "1 MiB"),
        ("[".repeat(900_000), "256 levels"),
    ] {
        project.write(".covkeeper.yml", policy);
        project.run(&["validate"]).exits(2).says(expected);
    }
}

#[test]
fn extreme_but_valid_input_is_read() {
    let deep =
        ["P", "1AI", "N"].map(|level| format!("FN:1,_Z1f{}i\n", level.repeat(200_000))).concat()
            + &format!("FN:2,f{}\n", "<(".repeat(30_000));
    let project =
        Project::with(&[("d/a.info", &format!("SF:a.c\n{deep}DA:4000000000,1\nend_of_record\n"))]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(&project.root, project.root.join("d/loop")).unwrap();
    assert!(figures(&project.summary(&["d"])["totals"]).contains("lines 1/1"));
    project.run(&["functions", "d", "--match", "f(int)"]).exits(0);
}
