//! A waiver's `path` or `function` takes its items out of `patch` and `coverage-lost` findings.

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

const PATCH: &str = "patch: {lines: 80}";
const LOSS: &str = "lines: {max_lost: 0}";

fn report(main: u64, device: u64) -> String {
    functions("a.c", &[("main", 4, main)])
        + &functions("hw.c", &[("probe", 2, 1), ("device", 10, device)])
}

/// All its code is new since `HEAD~`, and ran in `old.info`, which is of `HEAD`.
fn committed() -> Project {
    let project = Project::with(&[(".gitignore", "*.info\n.covkeeper.yml\n")]);
    project.commit();
    project.write("a.c", source(1..=4));
    project.write("hw.c", source(101..=112));
    project.write("old.info", report(1, 1));
    project.commit();
    project
}

fn judge(project: &Project, limit: &str, waiver: &str, report: &str) -> Value {
    project.write("c.info", report);
    let change: &[&str] = if limit == PATCH {
        &["--base", "HEAD~"]
    } else {
        &["--base", "HEAD", "--baseline", "old.info"]
    };
    let policy = format!(
        "rules: [{{name: gate, {limit}}}, {{name: other, lines: 1}}]\n\
         waivers: [{{{waiver}, reason: Needs the hardware}}]"
    );
    project.judge(&policy, &[&["c.info", "--today", "2030-06-15"], change].concat())
}

fn errors(verdict: &Value) -> Value {
    let findings = verdict["findings"].as_array().unwrap().iter();
    findings.filter(|own| own["severity"] == "error" && own["rule"] == "gate").cloned().collect()
}

#[test]
fn a_waiver_takes_out_its_own_items_and_only_those() {
    let project = committed();
    for (waiver, total) in
        [("path: hw.c", "4"), ("function: device", "6"), ("path: 'h*.c', function: 'dev*'", "6")]
    {
        for limit in [PATCH, LOSS] {
            let verdict = judge(&project, limit, waiver, &report(1, 0));
            assert_eq!(each(&verdict["findings"], "severity"), ["waived"], "{waiver}, {limit}");
            assert_eq!(each(&verdict["warnings"], "code"), NONE);
        }
        let rest = |limit| errors(&judge(&project, limit, waiver, &report(0, 0)));
        assert_eq!(each(&rest(PATCH), "total"), [total], "{waiver}");
        assert_eq!(each(&rest(LOSS), "needed"), ["4"], "{waiver}");
    }
}

#[test]
fn a_waiver_shields_only_where_all_of_its_keys_fit_and_until_its_last_day() {
    let project = committed();
    for (keys, shields) in [
        ("rule: gate", [true, true]),
        ("rule: other", [false, false]),
        ("metric: lines", [true, true]),
        ("metric: functions", [false, false]),
        ("code: below-threshold", [true, false]),
        ("code: coverage-lost", [false, true]),
        ("path: a.c", [false, false]),
        ("until: 2030-06-15", [true, true]),
        ("until: 2030-06-14", [false, false]),
    ] {
        let waiver = format!("function: device, {keys}");
        let passes = |limit| judge(&project, limit, &waiver, &report(1, 0))["passed"] == true;
        assert_eq!([PATCH, LOSS].map(passes), shields, "{keys}");
    }
}

#[test]
fn code_that_vanished_from_the_reports_can_be_waived() {
    let project = committed();
    let without_file = functions("a.c", &[("main", 4, 1)]);
    let without_function = without_file.clone() + &functions("hw.c", &[("probe", 2, 1)]);
    for limit in [LOSS, "functions: {max_lost: 0}"] {
        for (report, waiver, passes) in [
            (&without_function, "function: device", true),
            (&without_function, "function: probe", false),
            (&without_file, "path: hw.c", true),
            (&without_file, "function: device", false),
        ] {
            let verdict = judge(&project, limit, waiver, report);
            assert_eq!(verdict["passed"], passes, "{limit}, {waiver}: {verdict:#}");
        }
    }
}
