//! Carrying a suite that didn't run, and `affected`.

use serde_json::{Value, json};

use crate::patch::source;
use crate::support::*;

const POLICY: &str = "\
suites:
  web: {reports: [out/web.info], inputs: [web, shared], carry: true}
  api: {reports: [out/api.info], inputs: [api, shared], carry: true}
rules:
  - {name: all, lines: {min: 60, max_lost: 0}}
";

fn run_suite(project: &Project, name: &str, covered: u32) {
    project.write(&format!("out/{name}.info"), ratio(&format!("{name}/a.c"), covered, 10));
}

fn clean(project: &Project) {
    _ = std::fs::remove_dir_all(project.root.join("out"));
}

/// Both suites ran at the one commit, and were saved. Their reports are gone, and were never ignored.
fn monorepo(policy: &str) -> (Project, String) {
    let project = Project::with(&[
        ("web/a.c", &source(1..=10)),
        ("api/a.c", &source(11..=20)),
        ("shared/s.h", "int s;\n"),
        ("README.md", "Hello\n"),
        (".gitignore", "*.o\n"),
        (".covkeeper.yml", policy),
    ]);
    let first = project.commit();
    publish(&project);
    run_suite(&project, "web", 8);
    run_suite(&project, "api", 6);
    project.run(&["baseline", "save", "--push"]).exits(0);
    clean(&project);
    (project, first)
}

fn affected(project: &Project) -> String {
    project.run(&["affected"]).exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn check(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["check", "--format", "json"], arguments].concat()).exits(0).json()
}

fn shallow_clone(project: &Project) -> Project {
    let job = Project::new();
    job.git(&["clone", "-q", "--depth=1", &remote_url(project), "."]);
    job
}

#[test]
fn an_unchanged_suite_is_carried_and_every_output_says_from_where() {
    let (project, first) = monorepo(POLICY);
    project.write("web/notes.md", "Under explicit inputs, this counts.\n");
    let head = project.commit();
    assert_eq!(project.run(&["affected", "--format", "json"]).exits(0).stdout, "[\"web\"]\n");
    run_suite(&project, "web", 8);
    let verdict = check(&project, &["--base", "HEAD~"]);
    let suites = json!([
        {"name": "web", "status": "fresh", "commit": head},
        {"name": "api", "status": "carried", "commit": first},
    ]);
    assert_eq!(
        (&verdict["suites"], figures(&verdict["totals"])),
        (&suites, "lines 14/20".to_owned())
    );
    assert_eq!(project.summary(&[])["suites"], suites);
    for format in ["text", "markdown", "html", "junit", "sarif"] {
        project.run(&["check", "--format", format]).prints("Carried").prints(&first[..7]);
    }
    project.run(&["functions"]).says(&format!("`api` from `{}`", &first[..7]));
}

#[test]
fn any_change_to_an_input_stops_the_carry_and_is_named() {
    type Edit = fn(&Project);
    let changes: [(&str, Edit); 5] = [
        ("api/a.c", |project| project.write("api/a.c", source(21..=30))),
        ("api/new.c", |project| project.write("api/new.c", "")),
        ("api/a.c", |project| _ = project.git(&["mv", "api/a.c", "api/b.c"])),
        ("api/a.c", |project| {
            project.git(&["update-index", "--assume-unchanged", "api/a.c"]);
            project.write("api/a.c", "");
        }),
        ("api/a.c", |project| {
            project.write("api/a.c", "");
            project.commit();
        }),
    ];
    for (path, change) in changes {
        let (project, _) = monorepo(POLICY);
        change(&project);
        assert_eq!(affected(&project), "api");
        project.run(&["check"]).exits(2).says("the suite `api`").says(path);
        project.run(&["baseline", "save"]).exits(2).says(path);
    }
}

#[test]
fn documentation_ignored_files_reports_and_outputs_are_no_inputs_by_default() {
    let (project, _) = monorepo(&POLICY.replace("inputs: [api, shared], ", ""));
    project.write("README.md", "Edited\n");
    project.write("api/a.o", "");
    project.write("api/a.c", source(11..=20));
    run_suite(&project, "web", 8);
    project.write("copy.lcov", ratio("web/a.c", 1, 10));
    for format in ["json", "html", "junit", "sarif", "badge"] {
        project.run(&["check", "--output", &format!("{format}=verdict.{format}")]).exits(0);
    }
    assert_eq!(affected(&project), "");
    project.write("users.json", "[]\n");
    assert_eq!(affected(&project), "api");
}

#[test]
fn a_suite_is_not_carried_in_half_or_without_leave_or_with_an_idle_input() {
    let (project, _) = monorepo(POLICY);
    run_suite(&project, "web", 8);
    for (old, new, cause, expected) in [
        ("[out/web.info]", "[out/web.info, out/e2e.info]", "half a suite", "web"),
        ("shared], carry: true}\nrules", "shared]}\nrules", "`carry: true`", "api"),
        ("[api, shared]", "[api, shared, lock.json]", "`lock.json` matches no file", "api"),
        ("[out/api.info]", "[out/api.xml]", "not those that were stored", "api"),
    ] {
        project.write(".covkeeper.yml", POLICY.replace(old, new));
        project.run(&["check"]).exits(2).says(cause);
        assert_eq!(affected(&project), expected);
    }
}

#[test]
fn a_measured_file_outside_the_inputs_stops_the_carry_once_it_changes() {
    let (project, _) = monorepo(POLICY);
    project.write("out/web.info", ratio("web/a.c", 8, 10) + &ratio("api/a.c", 1, 10));
    project
        .run(&["baseline", "save", "--push"])
        .exits(0)
        .says("measures `api/a.c`, outside its `inputs`");
    clean(&project);
    assert_eq!(affected(&project), "");
    project.write("api/a.c", source(21..=30));
    run_suite(&project, "api", 6);
    project
        .run(&["check"])
        .exits(2)
        .says("`api/a.c`, which is outside its `inputs` and has changed");
}

#[test]
fn narrowed_inputs_are_asked_of_the_commit_that_was_measured() {
    let (project, _) = monorepo(POLICY);
    project.write(".covkeeper.yml", POLICY.replace("[api, shared]", "[api]"));
    project.write("shared/s.h", "long s;\n");
    assert_eq!(affected(&project), "web");
    run_suite(&project, "web", 8);
    assert_eq!(findings(&check(&project, &["--base", "HEAD"])), ["policy-weakened"]);

    project.write(".covkeeper.yml", POLICY.replace("[api, shared]", "[README.md]"));
    project.write("api/a.c", "");
    project.run(&["check"]).exits(2).says("outside its `inputs`");
}

#[test]
fn a_chain_of_partial_runs_in_shallow_clones_outlives_pruning() {
    let (project, first) = monorepo(POLICY);
    for step in 0..3 {
        project.write("web/step", step.to_string());
        project.commit();
        project.write("README.md", format!("A commit with no baseline, {step}\n"));
        project.commit();
        project.git(&["push", "-q", "origin", "main"]);
        let job = shallow_clone(&project);
        assert_eq!(affected(&job), "web");
        run_suite(&job, "web", 8);
        assert_eq!(check(&job, &[])["suites"][1]["commit"], first);
        job.run(&["baseline", "save", "--push", "--keep", "1"]).exits(0).prints(&first[..7]);
    }
    assert_eq!(project.git(&["ls-remote", "origin", "refs/covkeeper/*"]).lines().count(), 1);
}

#[test]
fn after_a_revert_an_older_ancestor_serves() {
    let (project, first) = monorepo(POLICY);
    project.write("web/extra", "");
    project.commit();
    run_suite(&project, "web", 9);
    project.run(&["baseline", "save", "--push"]).exits(0);
    clean(&project);
    project.git(&["rm", "-q", "web/extra"]);
    project.commit();
    project.git(&["push", "-q", "origin", "main"]);
    let job = shallow_clone(&project);
    assert_eq!(affected(&job), "");
    assert_eq!(check(&job, &[])["suites"][0]["commit"], first);
}

#[test]
fn when_it_cannot_tell_affected_names_every_suite_and_nothing_is_carried() {
    let (project, _) = monorepo(POLICY);
    project.write("README.md", "Edited\n");
    project.commit();
    project.git(&["remote", "set-url", "origin", "file:///nowhere"]);
    assert_eq!(project.run(&["affected"]).exits(0).says("naming every suite").stdout, "web\napi\n");
    project.run(&["check"]).exits(2).says("can't be carried");
    project.write(".covkeeper.yml", "rules: [{lines: 1}]");
    project.run(&["affected"]).exits(2).says("has no suites");
}

#[test]
fn an_older_baseline_is_stale_only_for_the_suites_whose_inputs_changed_since() {
    let (project, _) = monorepo(POLICY);
    project.write("web/extra", "");
    project.commit();
    for (web, api, expected) in [(7, 6, "warning"), (8, 5, "error"), (7, 5, "error")] {
        run_suite(&project, "web", web);
        run_suite(&project, "api", api);
        let verdict = project.run(&["check", "--base", "HEAD", "--format", "json"]).json();
        assert_eq!(findings(&verdict), ["coverage-lost"]);
        assert_eq!(verdict["findings"][0]["severity"], expected);
    }
}

#[test]
fn a_drop_is_demoted_only_if_the_stale_suites_explain_it() {
    let (project, _) = monorepo(&POLICY.replace("min: 60, max_lost: 0", "max_drop: 5"));
    project.write("web/extra", "");
    project.commit();
    for (web, api, expected) in [(4, 6, "warning"), (4, 5, "warning"), (8, 4, "error")] {
        run_suite(&project, "web", web);
        run_suite(&project, "api", api);
        let verdict = project.run(&["check", "--base", "HEAD", "--format", "json"]).json();
        assert_eq!(each(&verdict["findings"], "severity"), [expected]);
        assert_eq!(verdict["baseline"]["stale_suites"], json!(["web"]));
    }
}

#[test]
fn a_suite_that_the_baseline_never_had_demotes_nothing() {
    let (project, _) = monorepo(POLICY);
    project.write("web/extra", "");
    project.commit();
    project.write(
        ".covkeeper.yml",
        POLICY.replace("rules:", "  e2e: {reports: out/e2e.info}\nrules:"),
    );
    run_suite(&project, "web", 8);
    run_suite(&project, "api", 5);
    project.write("out/e2e.info", ratio("api/a.c", 1, 10));
    project.run(&["check", "--base", "HEAD"]).exits(1).prints("stopped running");
}

/// Commits the working tree, and saves both suites for it.
fn save_both(project: &Project) {
    project.commit();
    run_suite(project, "web", 8);
    run_suite(project, "api", 6);
    project.run(&["baseline", "save"]).exits(0);
    clean(project);
    assert_eq!(affected(project), "");
}

#[cfg(unix)]
#[test]
fn a_links_target_and_a_files_mode_are_inputs() {
    let (project, _) = monorepo(POLICY);
    project.write("data/rates", "1");
    std::os::unix::fs::symlink("../data", project.root.join("web/data")).unwrap();
    save_both(&project);
    project.write("data/rates", "2");
    assert_eq!(affected(&project), "web");
    project.write("data/rates", "1");
    script(&project, "api/run.sh", "true");
    save_both(&project);
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o644);
    std::fs::set_permissions(project.root.join("api/run.sh"), mode).unwrap();
    assert_eq!(affected(&project), "api");
}

#[test]
fn a_submodule_is_an_input_wherever_a_glob_may_match_in_it() {
    let (project, _) = monorepo(POLICY);
    let library = Project::with(&[("l.c", "int l;\n")]);
    library.commit();
    let url = library.root.to_str().unwrap();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "vendor/lib"]);
    project.write(
        ".covkeeper.yml",
        POLICY
            .replace("[api, shared]", "[api, 'vendor/*/*.c']")
            .replace("[web, shared]", "['we*/*.c']"),
    );
    save_both(&project);
    project.write("vendor/lib/l.c", "long l;\n");
    assert_eq!(affected(&project), "api");
}

#[test]
fn inputs_reach_above_the_root() {
    let policy = "suites: {all: {reports: c.info, carry: true}, own: {reports: d.info, inputs: [a.c, ../shared], carry: true}}";
    let project = Project::with(&[
        ("app/a.c", &source(1..=10)),
        ("app/.covkeeper.yml", policy),
        ("shared/s.h", ""),
        ("Makefile", ""),
    ]);
    project.commit();
    ["app/c.info", "app/d.info"].iter().for_each(|path| project.write(path, ratio("a.c", 5, 10)));
    project.run(&["baseline", "save", "--root", "app"]).exits(0);
    for (edited, expected) in
        [("README.md", ""), ("Makefile", "all\n"), ("shared/s.h", "all\nown\n")]
    {
        project.write(edited, "edited");
        assert_eq!(project.run(&["affected", "--root", "app"]).exits(0).stdout, expected);
    }
}

#[test]
fn another_remap_stops_the_carry_and_a_report_that_is_passed_over_is_named() {
    let (project, _) = monorepo(POLICY);
    run_suite(&project, "web", 8);
    run_suite(&project, "api", 0);
    project.run(&["check", "out/web.info"]).exits(0).says("out/api.info: not read");
    project.write(".covkeeper.yml", format!("{POLICY}remap: {{/build/: ''}}"));
    assert_eq!(affected(&project), "web api");
}

#[test]
fn a_suite_may_be_removed_or_renamed_with_its_package() {
    let policy = format!("{POLICY}  - {{name: own, paths: api, suites: api, lines: 50}}\n");
    let (project, _) = monorepo(&policy);
    project.git(&["mv", "api", "server"]);
    project.write(".covkeeper.yml", policy.replace("api", "server"));
    run_suite(&project, "server", 6);
    assert_eq!(findings(&check(&project, &["--base", "HEAD"])), NONE);
    project.git(&["rm", "-qrf", "server"]);
    let kept = policy.lines().filter(|line| !line.contains("api"));
    project.write(".covkeeper.yml", kept.collect::<Vec<_>>().join("\n"));
    assert_eq!(findings(&check(&project, &["--base", "HEAD"])), NONE);
}

#[test]
fn jobs_that_save_at_one_moment_lose_nothing() {
    let (project, _) = monorepo(POLICY);
    let mut jobs = Vec::new();
    let mut commits = Vec::new();
    for suites in [&["web", "api"][..], &["api"]] {
        project.write("README.md", format!("Before {suites:?}\n"));
        commits.insert(0, project.commit());
        project.git(&["push", "-q", "origin", "main"]);
        for suite in suites {
            jobs.push(shallow_clone(&project));
            run_suite(&jobs[jobs.len() - 1], suite, 10);
        }
    }
    std::thread::scope(|scope| {
        for job in &jobs {
            scope.spawn(|| job.run(&["baseline", "save", "--push"]).exits(0));
        }
    });
    let history = project.run(&["history", "--format", "json"]).exits(0).json();
    assert_eq!(each(&history["commits"], "commit")[..2], commits);
    assert_eq!(figures(&history["commits"][1]["totals"]), "lines 20/20");
    project.git(&["checkout", "-q", &commits[1]]);
    let verdict = check(&project, &[]);
    assert_eq!(each(&verdict["suites"], "commit"), [commits[1].clone(), commits[1].clone()]);
    assert_eq!(figures(&verdict["totals"]), "lines 20/20");
}

#[cfg(unix)]
#[test]
fn a_save_that_is_killed_at_any_write_leaves_the_store_valid() {
    let (project, _) = monorepo(POLICY);
    for nth in 1.. {
        project.write("web/step", nth.to_string());
        project.commit();
        run_suite(&project, "web", 8);
        project.write("../writes", "");
        let killer = format!(
            "case \" $* \" in *' push '* | *' update-ref '* | *' commit-tree '*) echo >>\"$PROJECT/../writes\"; \
             [ $(wc -l <\"$PROJECT/../writes\") = {nth} ] && kill -9 $PPID && exit 1;; esac"
        );
        let save = with_git(&project, &killer, &["baseline", "save", "--push"]).output().unwrap();
        assert_eq!(
            figures(&check(&project, &["--base", "HEAD"])["baseline"]["totals"]),
            "lines 14/20"
        );
        project.run(&["history"]).exits(0);
        clean(&project);
        if save.status.success() {
            assert!(nth > 5, "only {nth} writes were seen");
            break;
        }
    }
}
