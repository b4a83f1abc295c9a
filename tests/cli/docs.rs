//! The manual's policies, commands and examples are run, so that they can't go stale.

use crate::support::*;

fn pages() -> Vec<(String, String)> {
    let docs =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repository().join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_policy_in_the_docs_is_judged_without_error() {
    let mut judged = 0;
    for (name, page) in pages() {
        // Workflow snippets are lists of steps, or have a script.
        for policy in blocks(&page, "yaml")
            .filter(|block| !block.starts_with("- ") && !block.contains("script:"))
        {
            let project = Project::shop();
            project.write(".covkeeper.yml", policy);
            // The shop has one report, so it can't run several suites.
            let has_suites = policy.starts_with("suites:");
            let run =
                project.run(if has_suites { &["validate"] } else { &["check", "coverage.info"] });
            assert!(
                run.code < 2
                    && !run.stdout.contains("matches no")
                    && !run.stdout.contains("in no report:"),
                "{name}: {}{}",
                run.stdout,
                run.stderr
            );
            judged += 1;
        }
    }
    assert!(judged >= 3);
}

#[test]
fn the_function_patterns_select_what_the_docs_say() {
    let (project, page) = (Project::shop(), page("functions.md"));
    let table = page
        .split("| Pattern | Selects |")
        .nth(1)
        .unwrap()
        .lines()
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<&str>> =
        table.map(|row| row.split('`').skip(1).step_by(2).collect()).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let listed =
            project.run(&["functions", "--format", "json", "--match", row[0]]).exits(0).json();
        assert_eq!(each(&listed["functions"], "name"), row[1..], "{}", row[0]);
    }
}

#[test]
fn every_command_in_the_docs_runs() {
    let mut ran = 0;
    for (name, page) in pages() {
        let project = Project::shop();
        std::fs::remove_file(project.root.join(".covkeeper.yml")).unwrap();
        project.commit();
        project.git(&["init", "-q", "--bare", "../remote.git"]);
        project.git(&["remote", "add", "origin", "../remote.git"]);
        project.copy(&repository().join("examples/shop"), "examples/shop");
        for line in blocks(&page, "sh").flat_map(str::lines) {
            let Some(rest) = line.strip_prefix("covkeeper ").or(line.strip_prefix("cargo run -- "))
            else {
                continue;
            };
            let words = shlex::split(rest).unwrap();
            let run = project.run(
                &words
                    .iter()
                    .map(String::as_str)
                    .take_while(|word| *word != ">")
                    .collect::<Vec<_>>(),
            );
            assert_eq!(run.code, 0, "{name}: {line}\n{}{}", run.stdout, run.stderr);
            ran += 1;
        }
    }
    assert!(ran >= 10);
}

#[test]
fn every_code_is_explained() {
    for (file, name, manual) in [
        ("src/gate/code.rs", "Code", "policy.md"),
        ("src/diagnostic.rs", "WarningCode", "commands.md"),
    ] {
        let source = std::fs::read_to_string(repository().join(file)).unwrap();
        let variants = source
            .split(&format!("pub enum {name} {{"))
            .nth(1)
            .unwrap()
            .split("///")
            .next()
            .unwrap();
        let explained = page(manual).replace('-', "");
        let missing = variants.split(',').map(str::trim).filter(|code| {
            !code.is_empty() && !explained.contains(&format!("| `{}` |", code.to_lowercase()))
        });
        assert_eq!(missing.collect::<Vec<_>>(), NONE);
    }
}

#[test]
fn the_json_example_is_a_real_verdict() {
    let project = Project::with(&[("c.info", &ratio("src/a.c", 3, 4))]);
    let verdict = project.judge("rules: [{name: core, paths: src, lines: 80}]", &["c.info"]);
    let manual = page("commands.md");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(blocks(&manual, "json").next().unwrap()).unwrap(),
        verdict
    );
}
