//! `policy-weakened`: every key has a looser direction, and harmless edits are left alone.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

/// A key, a policy, and a policy that is looser in that key alone. `*` stands for any metric.
const LOOSER: &[(&str, &str, &str)] = &[
    ("reports.path", "reports: [a.info, b.info]", "reports: a.info"),
    ("reports.root", "reports: a.info", "reports: {path: a.info, root: lib}"),
    ("reports.remap", "reports: a.info", "reports: {path: a.info, remap: {/b/: src/}}"),
    ("remap", "", "remap: {/b/: src/}"),
    (
        "types",
        "types: {id: int}\nrules: [{require: f(id)}]",
        "types: {id: long}\nrules: [{require: f(id)}]",
    ),
    ("exclude.paths", "", "exclude: [src/b.c]"),
    ("exclude.paths", "exclude: [lib, '!lib/c.c']", "exclude: [lib]"),
    ("exclude.functions", "", "exclude: {functions: f}"),
    ("exclude.exception_branches", "", "exclude: {exception_branches: true}"),
    ("exclude.markers.reason", "", "exclude: {markers: {reason: required}}"),
    (
        "exclude.markers.reason",
        "exclude: {markers: {reason: required}}",
        "exclude: {markers: true}",
    ),
    ("exclude.trivial", "", "exclude: {trivial: true}"),
    ("exclude.tests", "", "exclude: {tests: true}"),
    ("exclude.lines", "exclude: {branches: abort}", "exclude: {lines: abort}"),
    ("exclude.branches", "", "exclude: {branches: assert}"),
    ("baseline.flaky", "baseline: {flaky: 3}", "baseline: {flaky: 10}"),
    ("baseline.missing", "baseline: {missing: error}", ""),
    ("override.label", "", "override: {label: b}"),
    ("override.trailer", "override: {label: a}", "override: {label: A, trailer: Skip}"),
    ("rules.status", "rules: [{lines: 1, status: true}]", "rules: [{lines: 1}]"),
    ("weakening", "weakening: error", "weakening: warning"),
    ("baseline.stale", "baseline: {stale: error}", ""),
    (
        "rules.paths",
        "rules: [{name: a, paths: src, lines: 1}]",
        "rules: [{name: a, paths: src/a.c, lines: 1}]",
    ),
    ("rules.per", "rules: [{per: file, lines: 1}]", "rules: [{lines: 1}]"),
    (
        "rules.depth",
        "rules: [{per: directory, depth: 2, lines: 1}]",
        "rules: [{per: directory, depth: 1, lines: 1}]",
    ),
    ("rules.severity", "rules: [{lines: 1}]", "rules: [{lines: 1, severity: warning}]"),
    ("rules.optional", "rules: [{lines: 1}]", "rules: [{lines: 1, optional: true}]"),
    (
        "rules.unmeasured_code",
        "rules: [{unmeasured_code: error}]",
        "rules: [{unmeasured_code: warning}]",
    ),
    (
        "rules.patch.unmeasured_code",
        "rules: [{patch: {lines: 1}}]",
        "rules: [{patch: {lines: 1, unmeasured_code: ignore}}]",
    ),
    ("patch.unmeasured_code", "patch: {lines: 1, unmeasured_code: error}", "patch: {lines: 1}"),
    ("rules.unmeasured", "rules: [{unmeasured: error}]", "rules: [{unmeasured: warning}]"),
    ("rules.*.min", "rules: [{*: 2}]", "rules: [{*: 1}]"),
    (
        "rules.*.max_uncovered",
        "rules: [{*: {max_uncovered: 1}}]",
        "rules: [{*: {max_uncovered: 2}}]",
    ),
    ("rules.*.max_drop", "rules: [{*: {max_drop: 1}}]", "rules: [{*: {max_drop: 2}}]"),
    ("rules.*.max_lost", "rules: [{*: {max_lost: 1}}]", "rules: [{*: {max_lost: 2}}]"),
    ("rules.patch.*.min", "rules: [{patch: {lines: 2}}]", "rules: [{patch: {lines: 1}}]"),
    (
        "rules.patch.*.grace",
        "rules: [{patch: {lines: 1}}]",
        "rules: [{patch: {lines: {min: 1, grace: 1}}}]",
    ),
    (
        "rules.patch.*.max_uncovered",
        "rules: [{patch: {lines: {max_uncovered: 1}}}]",
        "rules: [{patch: {lines: {max_uncovered: 2}}}]",
    ),
    (
        "rules.patch.unmeasured",
        "rules: [{patch: {lines: 1}}]",
        "rules: [{patch: {lines: 1, unmeasured: ignore}}]",
    ),
    ("patch.*.min", "patch: {lines: 2}", "patch: {lines: 1}"),
    ("patch.*.slack", "patch: {lines: base}", "patch: {lines: {min: base, slack: 1}}"),
    (
        "rules.patch.*.slack",
        "rules: [{patch: {lines: {min: base, slack: 1}}}]",
        "rules: [{patch: {lines: {min: base, slack: 2}}}]",
    ),
    ("patch.*.grace", "patch: {lines: 1}", "patch: {lines: {min: 1, grace: 1}}"),
    (
        "patch.*.max_uncovered",
        "patch: {lines: {max_uncovered: 1}}",
        "patch: {lines: {max_uncovered: 2}}",
    ),
    ("patch.unmeasured", "patch: {lines: 1, unmeasured: error}", "patch: {lines: 1}"),
    ("rules.require.function", "rules: [{require: [f, g]}]", "rules: [{require: [f]}]"),
    (
        "rules.require.match",
        "rules: [{require: f}]",
        "rules: [{require: [{function: f, match: any}]}]",
    ),
    (
        "rules.require.instances",
        "rules: [{require: [{function: f, instances: all}]}]",
        "rules: [{require: f}]",
    ),
    (
        "rules.require.min_hits",
        "rules: [{require: [{function: f, min_hits: 2}]}]",
        "rules: [{require: f}]",
    ),
    (
        "rules.require.*.min",
        "rules: [{require: [{function: f, lines: 1}]}]",
        "rules: [{require: f}]",
    ),
    (
        "rules.require.*.max_uncovered",
        "rules: [{require: [{function: f, lines: {max_uncovered: 1}}]}]",
        "rules: [{require: f}]",
    ),
    (
        "waivers.function",
        "waivers: [{function: f, path: src, reason: x}]",
        "waivers: [{path: src, reason: x}]",
    ),
    (
        "waivers.path",
        "waivers: [{function: f, path: src, reason: x}]",
        "waivers: [{function: f, reason: x}]",
    ),
    (
        "waivers.rule",
        "waivers: [{rule: a, path: src, reason: x}]",
        "waivers: [{path: src, reason: x}]",
    ),
    (
        "waivers.metric",
        "waivers: [{metric: lines, path: src, reason: x}]",
        "waivers: [{path: src, reason: x}]",
    ),
    (
        "waivers.code",
        "waivers: [{code: coverage-lost, path: src, reason: x}]",
        "waivers: [{path: src, reason: x}]",
    ),
    (
        "waivers.until",
        "waivers: [{path: src, reason: x, until: 2999-01-01}]",
        "waivers: [{path: src, reason: x}]",
    ),
    (
        "rules.name",
        "rules: [{name: a, lines: 1}]\nwaivers: [{rule: b, reason: x}]",
        "rules: [{name: b, lines: 1}]\nwaivers: [{rule: b, reason: x}]",
    ),
];
const NEITHER_WAY: [&str; 2] = ["version", "waivers.reason"];
const METRICS: [&str; 7] =
    ["lines", "functions", "symbols", "branches", "mcdc", "regions", "statements"];

fn project() -> Project {
    let project = Project::with(&[(".gitignore", "*.info\n")]);
    for (at, path) in (0..).zip(["src/a.c", "src/b.c", "lib/c.c", "lib/d.c"]) {
        project.write(path, source(at * 10..at * 10 + 10));
    }
    project.write(
        "c.info",
        [ratio("src/a.c", 2, 10), ratio("src/b.c", 6, 10), ratio("lib/c.c", 10, 10)].concat(),
    );
    project
}

fn commit_policy(project: &Project, policy: &str) {
    project.write(".covkeeper.yml", format!("version: 1\n{policy}"));
    project.commit();
}

fn weakenings(project: &Project, arguments: &[&str]) -> Vec<String> {
    let run = project
        .run(&[&["check", "c.info", "--min", "lines=1", "--format", "json"], arguments].concat());
    assert!(run.code < 2, "{}", run.stderr);
    let mut findings = run.json()["findings"].as_array().unwrap().clone();
    findings.retain(|finding| finding["code"] == "policy-weakened");
    each(&findings.into(), "message")
}

fn edit(project: &Project, before: &str, after: &str) -> Vec<String> {
    commit_policy(project, before);
    project.write(".covkeeper.yml", format!("version: 1\n{after}"));
    weakenings(project, &["--base", "HEAD"])
}

fn keys_in(schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    for choice in schema["anyOf"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(schema.get("items"))
        .chain(schema.get("additionalProperties"))
    {
        keys_in(choice, path, found);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let key = format!(
            "{path}{}",
            if METRICS.contains(&&**name) && path != "exclude." { "*" } else { name }
        );
        keys_in(property, &format!("{key}."), found);
        if !found.iter().any(|known| known.starts_with(&format!("{key}."))) {
            found.insert(key);
        }
    }
}

#[test]
fn every_key_of_the_schema_says_which_direction_is_looser() {
    let mut keys = BTreeSet::new();
    keys_in(&Project::new().run(&["schema"]).json(), "", &mut keys);
    let listed = LOOSER.iter().map(|(key, ..)| *key).chain(NEITHER_WAY);
    let listed = listed.chain(crate::suites::LOOSER.iter().map(|(key, ..)| *key));
    assert_eq!(keys, listed.map(str::to_owned).collect());
}

#[test]
fn loosening_any_key_is_reported_and_tightening_it_is_not() {
    let project = project();
    for ((key, strict, loose), metric) in LOOSER.iter().copied().zip(METRICS.into_iter().cycle()) {
        let [strict, loose] = [strict, loose].map(|policy| policy.replace('*', metric));
        assert_eq!(edit(&project, &strict, &loose).len(), 1, "{key}");
        // Either way, a remap may move files out of a rule, and a type may select another overload.
        assert_eq!(
            edit(&project, &loose, &strict).len(),
            usize::from(key.ends_with("remap") || ["reports.root", "types"].contains(&key)),
            "{key}"
        );
    }
}

#[test]
fn the_bases_figure_and_a_fixed_floor_may_each_be_the_lower() {
    let project = project();
    for (before, after, expected) in [
        ("80", "{min: base, slack: 5}", Some("80% to the base's less 5 points")),
        ("base", "99", Some("the base's to 99%")),
        ("{min: base, slack: 5}", "95", None),
        ("0", "base", None),
    ] {
        let [before, after] = [before, after].map(|own| format!("patch: {{lines: {own}}}"));
        let expected =
            expected.map(|own| format!("rule `patch`: patch lines `min` goes from {own}"));
        assert_eq!(edit(&project, &before, &after), Vec::from_iter(expected));
    }
}

#[test]
fn owners_are_finer_than_the_total_coarser_than_files_and_cut_across_directories() {
    let project = project();
    project.write("CODEOWNERS", "* @org/all\n");
    for (before, after, floor, cap) in [
        ("total", "owner", false, true),
        ("owner", "total", true, false),
        ("owner", "file", false, true),
        ("file", "owner", true, false),
        ("owner", "directory", true, true),
        ("directory", "owner", true, true),
    ] {
        let is_looser = |limit: &str| {
            let [before, after] =
                [before, after].map(|per| format!("rules: [{{per: {per}, lines: {limit}}}]"));
            !edit(&project, &before, &after).is_empty()
        };
        assert_eq!(
            ["50", "{max_uncovered: 5}"].map(is_looser),
            [floor, cap],
            "{before} to {after}"
        );
    }
}

#[test]
fn a_finer_unit_loosens_an_allowance_and_a_coarser_one_a_percentage() {
    let project = project();
    for (limits, finer, coarser) in [
        ("lines: 50", false, true),
        ("lines: 100", false, false),
        ("lines: {max_uncovered: 5}", true, false),
        ("lines: {max_lost: 5}", true, false),
        ("lines: {max_lost: 0}", false, false),
        ("lines: {max_drop: 1}", true, true),
        ("patch: {lines: {max_uncovered: 5}}", true, false),
        ("patch: {lines: {min: 50, grace: 5}}", true, true),
        ("require: f", false, false),
    ] {
        let [total, file] =
            ["total", "file"].map(|per| format!("rules: [{{per: {per}, {limits}}}]"));
        let found = [edit(&project, &total, &file), edit(&project, &file, &total)];
        assert_eq!(found.map(|messages| !messages.is_empty()), [finer, coarser], "{limits}");
    }
}

#[test]
fn rules_are_compared_by_the_files_that_they_cover() {
    let project = project();
    for (before, after, expected) in [
        ("{paths: src, lines: 1}", "{paths: 'src/**', lines: 1}", ""),
        ("{name: a, lines: 1}", "{paths: src, lines: 1}, {paths: lib, lines: 2}", ""),
        ("{lines: 1, branches: 1}", "{branches: 1}, {lines: 1}", ""),
        ("{name: a, paths: src, lines: 1}", "{name: a, lines: 1}", ""),
        (
            "{name: a, paths: src, lines: 50}",
            "{name: a, lines: 50}",
            "rule `a`: it meets its floor only with the files that are added to it",
        ),
        ("{name: a, paths: src, lines: 1}, {lines: 1}", "{lines: 1}", "rule `a` is removed"),
        (
            "{name: a, lines: {max_uncovered: 9}}",
            "{paths: src, lines: {max_uncovered: 9}}, {paths: lib, lines: {max_uncovered: 9}}",
            "rule `a` is removed",
        ),
        ("{paths: src/a.c, patch: {lines: 1}}", "{paths: src, patch: {lines: 1}}", ""),
        ("{lines: 100}", "{lines: {max_uncovered: 0}}", ""),
        (
            "{name: a, per: file, lines: 1}",
            "{name: a, per: function, lines: 1}",
            "rule `a`: code outside functions is no longer judged",
        ),
        (
            "{name: a, unmeasured: error}",
            "{name: a, paths: '!lib/d.c', unmeasured: error}",
            "rule `a`: it no longer covers `lib/d.c`",
        ),
    ] {
        let found = edit(&project, &format!("rules: [{before}]"), &format!("rules: [{after}]"));
        assert_eq!(found.concat(), expected, "{before} to {after}");
    }
}

#[test]
fn only_a_wider_waiver_exclusion_or_patch_is_a_weakening() {
    let project = project();
    let waived = |first, second| {
        format!(
            "rules: [{{name: {first}, paths: src, lines: 1}}, {{name: {second}, paths: lib, lines: 1}}]\nwaivers: [{{rule: a, reason: x}}]"
        )
    };
    for (before, after, expected) in [
        ("waivers: [{path: src, reason: x}]", "waivers: [{path: src/a.c, reason: x}]", 0),
        ("waivers: [{path: src/a.c, reason: x}]", "waivers: [{path: src, reason: x}]", 1),
        ("reports: a.info", "reports: ./a.info", 0),
        ("exclude: {functions: 'f*y'}", "exclude: {functions: fy}", 0),
        (&waived("a", "b"), &waived("b", "a"), 1),
    ] {
        assert_eq!(edit(&project, before, after).len(), expected, "{before} to {after}");
    }
    commit_policy(&project, "rules: [{name: a, paths: src, patch: {lines: 80}}]");
    project.write(".covkeeper.yml", "rules: [{name: a, patch: {lines: 80}}]");
    project.write("src/a.c", source((0..9).chain([99])));
    project.write("lib/c.c", source(100..110));
    assert_eq!(
        weakenings(&project, &["--base", "HEAD"]),
        ["rule `a`: it meets its floor only with the files that are added to it"]
    );
}

#[test]
fn a_policy_may_follow_its_renamed_or_deleted_directories() {
    let project = project();
    commit_policy(&project, "exclude: [lib]\nrules: [{paths: src, lines: 1}]");
    project.git(&["mv", "lib", "vendor"]);
    project.git(&["mv", "src", "core"]);
    project.write("c.info", ratio("core/a.c", 2, 10) + &ratio("core/b.c", 6, 10));
    project.write(".covkeeper.yml", "exclude: [vendor]\nrules: [{paths: core, lines: 1}]");
    assert_eq!(weakenings(&project, &["--base", "HEAD"]), NONE);

    commit_policy(&project, "rules: [{paths: vendor, lines: 1}]");
    project.git(&["rm", "-qr", "vendor"]);
    project.write(".covkeeper.yml", "version: 1");
    assert_eq!(weakenings(&project, &["--base", "HEAD"]), NONE);
}

#[test]
fn the_earlier_policy_is_the_one_that_the_same_command_would_have_read() {
    let (strict, loose) = ("rules: [{name: a, lines: 2}]\n", "rules: [{name: a, lines: 1}]\n");
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files<'_>, Files<'_>, &[&str], usize); 7] = [
        (
            &[(".covkeeper.yml", strict), (".github/covkeeper.yml", loose)],
            &[(".covkeeper.yml", "")],
            &[],
            1,
        ),
        (&[(".github/covkeeper.yml", strict)], &[(".covkeeper.yml", loose)], &[], 1),
        (&[(".covkeeper.yml", strict)], &[(".covkeeper.yml", "")], &[], 1),
        (
            &[("ci/gate.yml", strict)],
            &[("ci/gate.yml", loose), ("src/e.c", "e();\n")],
            &["--root", "src", "--policy", "ci/gate.yml"],
            1,
        ),
        (
            &[(".covkeeper.yml", strict)],
            &[(".covkeeper.yml", ""), ("new.yml", loose)],
            &["--policy", "new.yml"],
            1,
        ),
        (&[(".covkeeper.yml", strict)], &[("new.yml", loose)], &["--policy", "new.yml"], 0),
        (&[(".covkeeper.yml", loose)], &[(".covkeeper.yml", strict)], &["--remap", "/b/=src/"], 0),
    ];
    for (before, edits, arguments, expected) in cases {
        let project = project();
        before.iter().for_each(|(path, text)| project.write(path, text));
        project.commit();
        for (path, text) in edits {
            match *text {
                "" => std::fs::remove_file(project.root.join(path)).unwrap(),
                _ => project.write(path, text),
            }
        }
        project.commit();
        project.write("../change.diff", project.git(&["diff", "HEAD~"]) + "\n");
        for change in [["--base", "HEAD~"], ["--diff", "../change.diff"]] {
            let found = weakenings(&project, &[arguments, &change].concat());
            assert_eq!(found.len(), expected, "{edits:?} {change:?}: {found:?}");
        }
    }
}

#[test]
fn an_earlier_policy_that_cannot_be_read_is_pointed_out() {
    let project = project();
    commit_policy(&project, "rules: [{line: 80}]");
    let verdict = project.judge("rules: [{lines: 1}]", &["c.info", "--base", "HEAD"]);
    assert_eq!(each(&verdict["warnings"], "code"), ["base-policy-unavailable"]);
    assert!(
        each(&verdict["warnings"], "message")[0].contains(".covkeeper.yml:2: unknown key `line`")
    );
}

#[test]
fn the_bases_policy_decides_whether_a_weakening_fails() {
    let project = project();
    let severities = |before: &str, after: &str| {
        commit_policy(&project, before);
        each(&project.judge(after, &["c.info", "--base", "HEAD"])["findings"], "severity")
    };
    let [strict, loose] = ["rules: [{lines: 2}]", "rules: [{lines: 1}]"];
    let forbidding = |policy: &str| format!("weakening: error\n{policy}");
    assert_eq!(severities(strict, &forbidding(loose)), ["warning"]);
    assert_eq!(severities(&forbidding(loose), &forbidding(strict)), NONE);
    assert_eq!(severities(&forbidding(strict), loose), ["error", "error"]);
    assert_eq!(severities(&forbidding(strict), &forbidding(loose)), ["error"]);
    for format in ["text", "markdown"] {
        let arguments = ["check", "c.info", "--base", "HEAD", "--format", format];
        project.run(&arguments).exits(1).prints("1 error").prints("maintainer");
    }
    let junit = project.run(&["check", "c.info", "--base", "HEAD", "--format", "junit"]);
    junit.exits(1).prints("failures=\"1\"").prints("<failure message=");
}

#[test]
fn a_policy_that_forbids_weakening_needs_the_change_and_the_earlier_policy() {
    let project = project();
    commit_policy(&project, "rules: [{line: 80}]");
    project.write(".covkeeper.yml", "weakening: error\nrules: [{lines: 1}]");
    project.run(&["check", "c.info"]).exits(0);
    project.run(&["check", "c.info", "--base", "HEAD"]).exits(2).says("unknown key `line`");
    project.run(&["check", "c.info", "--base", "absent"]).exits(2);
    let mut untold = project.command(&["check", "c.info"]);
    Run::of(untold.env("CI", "true")).exits(2).says("--base");
}

#[test]
fn adding_poorly_tested_files_to_a_rule_lowers_its_base_floor() {
    for per in ["total", "file"] {
        let policy = |paths| {
            format!(
                "weakening: error\nrules: [{{name: a, paths: {paths}, per: {per}, patch: {{lines: base}}}}]\n"
            )
        };
        let old = [ratio("src/a.c", 3, 3), ratio("lib/b.c", 0, 7), ratio("web/c.c", 1, 1)].concat();
        let project = Project::with(&[(".gitignore", "*.info\n"), ("c.info", &old)]);
        project.write(".covkeeper.yml", policy("src"));
        for (path, lines) in [("src/a.c", 10..13), ("lib/b.c", 20..27), ("web/c.c", 30..31)] {
            project.write(path, crate::patch::source(lines));
        }
        project.commit();
        project.run(&["baseline", "save", "c.info"]).exits(0);
        project.write("src/new.c", crate::patch::source(0..6));
        project.write("c.info", old + &ratio("src/new.c", 3, 6));
        for (paths, code) in [("[src, lib]", "policy-weakened"), ("[src, web]", "below-threshold")]
        {
            project.write(".covkeeper.yml", policy(paths));
            let run = project.run(&["check", "c.info", "--base", "HEAD", "--format", "json"]);
            assert_eq!(each(&run.exits(1).json()["findings"], "code"), [code], "{per} {paths}");
        }
    }
}
