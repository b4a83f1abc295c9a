//! Doubt never passes: a project that fails still does with any one piece of evidence taken away.
//!
//! One project is drawn for each limit and setting. Every git call fails in turn for `max_lost`,
//! which makes them all, and a sample for the others. `COVKEEPER_DOUBT_CASES=N` draws N projects
//! for each, and fails every call in all of them.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::mock_github::Workflow;
use crate::patch::source;
use crate::support::*;

const CAUSE: &str = "fatal: out of order";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    Floor,
    Patch,
    MaxDrop,
    MaxLost,
    Unmeasured,
    Require,
}

impl Limit {
    const ALL: [Limit; 6] = {
        use Limit::*;
        [Floor, Patch, MaxDrop, MaxLost, Unmeasured, Require]
    };

    /// A rule's entry that every scenario breaks, one that none does, and the former's finding.
    fn entries(self) -> [&'static str; 3] {
        match self {
            Limit::Floor => ["lines: 95", "lines: {max_uncovered: 50}", "below-threshold"],
            Limit::Patch => {
                ["patch: {lines: 80}", "patch: {lines: {max_uncovered: 50}}", "below-threshold"]
            }
            Limit::MaxDrop => {
                ["lines: {max_drop: 1}", "lines: {max_drop: 100}", "coverage-dropped"]
            }
            Limit::MaxLost => ["lines: {max_lost: 0}", "lines: {max_lost: 50}", "coverage-lost"],
            Limit::Unmeasured => ["unmeasured: error", "unmeasured: warning", "file-not-measured"],
            Limit::Require => ["require: retry", "require: send", "function-not-run"],
        }
    }

    fn compares(self) -> bool {
        matches!(self, Limit::MaxDrop | Limit::MaxLost)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Local,
    /// GitHub's, in a clone of depth 1.
    PullRequest,
}

#[derive(Clone, Debug)]
struct Scenario {
    setting: Setting,
    /// Only one, so that no other failure hides a check that was skipped.
    broken: Limit,
    met: Vec<Limit>,
    per: &'static str,
    missing: &'static str,
    /// What `main` changed after its baseline was saved.
    since_baseline: Option<&'static str>,
    weakens: bool,
    renames: bool,
    /// Whether the pull request's merge is checked out, or its head.
    is_merged: bool,
    lost: u32,
    added: u32,
}

fn scenarios(setting: Setting, broken: Limit) -> impl Strategy<Value = Scenario> {
    let policy = (
        subsequence(&Limit::ALL, 0..=2),
        select(&["", "per: file, ", "per: directory, "]),
        select(&["warning", "warning", "warning", "error"]),
    );
    let history = (select(&[None, Some("README.md"), Some("Makefile")]), any::<[bool; 3]>());
    (policy, history, 1..6_u32, 1..6_u32).prop_map(move |(policy, history, lost, added)| {
        let (met, per, missing) = policy;
        let (since_baseline, [weakens, renames, is_merged]) = history;
        Scenario {
            setting,
            broken,
            met,
            per,
            missing,
            since_baseline,
            weakens,
            renames,
            is_merged,
            lost,
            added,
        }
    })
}

impl Scenario {
    fn policy(&self, core_floor: u32) -> String {
        let mut policy = format!(
            "reports: [core.info, net.info]\nbaseline: {{missing: {}, stale: error}}\nrules:\n\
             - {{name: core, paths: src/core, lines: {core_floor}}}\n\
             - {{name: broken, paths: src, {}{}}}\n",
            self.missing,
            if matches!(self.broken, Limit::Unmeasured | Limit::Require) { "" } else { self.per },
            self.broken.entries()[0]
        );
        for limit in &self.met {
            policy += &format!("- {{name: {limit:?}, paths: src, {}}}\n", limit.entries()[1]);
        }
        policy
    }

    /// The change adds untested and unmeasured code, and stops `retry` from running.
    fn build(&self) -> World {
        let Scenario { lost, added, .. } = *self;
        let origin = Project::with(&[
            (".gitignore", "*.info\n"),
            (".covkeeper.yml", &self.policy(90)),
            ("src/core/a.c", &source(101..=110)),
            ("src/net/b.c", &source(1..=10 + lost)),
            ("core.info", &functions("src/core/a.c", &[("start", 10, 1)])),
            ("net.info", &functions("src/net/b.c", &[("send", 10, 1), ("retry", lost, 1)])),
        ]);
        origin.git(&["init", "-q", "--template=", "-b", "main"]);
        origin.commit();
        origin.run(&["baseline", "save"]).exits(0);
        let baseline = baseline_ref(&origin);
        origin.touch(self.since_baseline.as_slice());
        let base = match self.since_baseline {
            Some(_) => origin.commit(),
            None => origin.git(&["rev-parse", "HEAD"]),
        };

        origin.git(&["switch", "-qc", "feature"]);
        let path = if self.renames { "src/net/renamed.c" } else { "src/net/b.c" };
        std::fs::remove_file(origin.root.join("src/net/b.c")).unwrap();
        origin.write(path, source(1..=10 + lost + added));
        origin.write("src/net/unbuilt.c", "int unbuilt(void) { return 1; }\n");
        origin.write(".covkeeper.yml", self.policy(if self.weakens { 80 } else { 90 }));
        let head = origin.commit();
        if self.setting == Setting::PullRequest && self.is_merged {
            origin.git(&["switch", "-qc", "merge", "main"]);
            origin.git(&["merge", "-q", "--no-ff", "--no-edit", "feature"]);
        }

        let checkout = Project::new();
        let url = format!("file://{}", origin.root.display());
        match self.setting {
            Setting::Local => {
                let path = origin.root.to_str().unwrap();
                checkout.git(&["clone", "-q", "--template=", "--no-hardlinks", path, "."])
            }
            Setting::PullRequest => {
                checkout.git(&["clone", "-q", "--template=", "--depth=1", &url, "."])
            }
        };
        checkout.write("core.info", origin.read("core.info"));
        let now = [("send", 10, 1), ("retry", lost, 0), ("fresh", added, 0)];
        checkout.write("net.info", functions(path, &now));

        let mut workflow = Workflow::new(Project::new());
        workflow.event.1 = json!({"pull_request": {
            "number": 7, "head": {"sha": head}, "base": {"ref": "main", "sha": base}
        }});
        World { setting: self.setting, origin, checkout, baseline, workflow }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Loss {
    Nothing,
    /// Counted from 1. It exits 128.
    GitCall(usize),
    /// Every call with these arguments exits 1, by which git also says "no".
    GitCommand(String),
    Remote,
    BaselineDeleted,
    BaselineDamaged,
    BasePolicy,
    ReportDeleted,
    ReportEmptied,
    ReportCutOff,
    /// The event file's content, or `None` for no file.
    Event(Option<&'static str>),
}

/// Which of the failures of git are tried.
#[derive(Clone, Copy)]
struct Sample {
    first: usize,
    step: usize,
}

struct World {
    setting: Setting,
    origin: Project,
    checkout: Project,
    baseline: String,
    workflow: Workflow,
}

fn copy_of(project: &Project) -> Project {
    let copy = Project::new();
    copy.copy(&project.root, "");
    copy
}

impl World {
    /// Runs in a copy of the checkout, since what one run fetches would be the next one's evidence.
    fn check_without(&mut self, loss: &Loss) -> Run {
        self.workflow.project = copy_of(&self.checkout);
        self.workflow.variables.clear();
        let project = &self.workflow.project;
        let own_remote = || {
            let remote = copy_of(&self.origin);
            let url = format!("file://{}", remote.root.display());
            project.git(&["remote", "set-url", "origin", &url]);
            remote
        };
        let (mut remote, mut failure) = (None, String::new());
        match loss {
            Loss::Nothing => {}
            Loss::GitCall(number) => {
                failure = format!(
                    "n=0; while read -r _; do n=$((n + 1)); done <\"$PROJECT/../calls\"
                     if [ $n = {number} ]; then echo {CAUSE} >&2; exit 128; fi"
                );
            }
            Loss::GitCommand(line) => {
                let line = shlex::try_quote(line).unwrap();
                failure = format!(r#"if [ "$*" = {line} ]; then echo {CAUSE} >&2; exit 1; fi"#);
            }
            Loss::Remote => drop(own_remote()),
            Loss::BaselineDeleted => {
                remote.insert(own_remote()).git(&["update-ref", "-d", &self.baseline]);
            }
            Loss::BaselineDamaged => {
                let snapshot = format!("{}:snapshot", self.baseline);
                damage(remote.insert(own_remote()), &snapshot);
                if self.setting == Setting::Local {
                    let id = self.origin.git(&["rev-parse", &self.baseline]);
                    project.git(&["update-ref", &self.baseline, &id]);
                    damage(project, &snapshot);
                }
            }
            Loss::BasePolicy => match self.setting {
                Setting::Local => damage(project, "origin/main:.covkeeper.yml"),
                Setting::PullRequest => damage(remote.insert(own_remote()), "main:.covkeeper.yml"),
            },
            Loss::ReportDeleted => std::fs::remove_file(project.root.join("net.info")).unwrap(),
            Loss::ReportEmptied => project.write("net.info", ""),
            Loss::ReportCutOff => {
                project.write("net.info", project.read("net.info").split("FN:11").next().unwrap());
            }
            Loss::Event(content) => {
                content.inspect(|content| project.write("../broken.json", content));
                let path = project.root.with_file_name("broken.json").display().to_string();
                self.workflow.variables.push(("GITHUB_EVENT_PATH", path));
            }
        }
        let prelude = format!("printf '%s\\n' \"$*\" >>\"$PROJECT/../calls\"\n{failure}");
        let mut command = with_git(project, &prelude, &["check", "--format", "json"]);
        match self.setting {
            Setting::Local => Run::of(command.args(["--base", "origin/main"])),
            Setting::PullRequest => self.workflow.start(command),
        }
    }

    /// To follow a run with nothing lost, whose calls of git it goes through.
    fn losses(&self, sample: Sample) -> Vec<Loss> {
        use Loss::*;
        let calls = self.workflow.project.read("../calls");
        let mut losses = vec![Remote, BaselineDeleted, BaselineDamaged, BasePolicy];
        losses.extend([ReportDeleted, ReportEmptied, ReportCutOff]);
        if self.setting == Setting::PullRequest {
            losses.extend([None, Some("{\"pull_req"), Some("{}")].map(Event));
        }
        let numbered = (1..=calls.lines().count()).map(GitCall);
        let commands = BTreeSet::from_iter(calls.lines());
        let named = commands.into_iter().map(|line| GitCommand(line.to_owned()));
        losses.extend(numbered.chain(named).skip(sample.first).step_by(sample.step));
        losses
    }
}

fn has(list: &Value, code: &str) -> bool {
    each(list, "code").iter().any(|own| own == code)
}

/// What is wrong with the run, if anything.
fn fault(scenario: &Scenario, loss: &Loss, run: &Run) -> Option<&'static str> {
    if run.code == 2 {
        let is_git = matches!(loss, Loss::GitCall(_) | Loss::GitCommand(_));
        return match loss {
            Loss::Nothing => Some("no verdict, with all the evidence"),
            _ if is_git && !run.stderr.contains(CAUSE) => Some("git's own cause is not given"),
            _ => None,
        };
    }
    if !matches!(run.code, 0 | 1) {
        return Some("a crash");
    }
    let verdict = run.json();
    let (findings, warnings) = (&verdict["findings"], &verdict["warnings"]);
    let is_missing = has(findings, "baseline-missing");
    if is_missing && *loss != Loss::BaselineDeleted {
        return Some("a baseline that exists is called missing");
    }
    let is_excused = is_missing && scenario.broken.compares();
    if run.code == 0 && !(is_excused && scenario.missing == "warning") {
        return Some("a pass");
    }
    let is_breach = |finding: &Value| {
        finding["rule"] == "broken"
            && finding["severity"] == "error"
            && finding["code"] == scenario.broken.entries()[2]
    };
    if !is_excused && !findings.as_array().unwrap().iter().any(is_breach) {
        return Some("the broken limit is not reported");
    }
    let is_doubted = *loss != Loss::Nothing
        && (has(warnings, "base-policy-unavailable") || has(warnings, "change-unavailable"));
    match (scenario.weakens, has(findings, "policy-weakened")) {
        (true, false) if !is_doubted => Some("`policy-weakened` vanished without a warning"),
        (false, true) => Some("`policy-weakened` for a policy that is unchanged"),
        _ => None,
    }
}

fn never_passes_silently(setting: Setting, seed: u64) {
    let cases = std::env::var("COVKEEPER_DOUBT_CASES").ok().map(|cases| cases.parse().unwrap());
    for (index, broken) in Limit::ALL.into_iter().enumerate() {
        let sample = if cases.is_some() || broken == Limit::MaxLost {
            Sample { first: 0, step: 1 }
        } else {
            Sample { first: index, step: 12 }
        };
        // A scenario is small as it is, and takes a second to try.
        let mut runner = TestRunner::new(Config {
            cases: cases.unwrap_or(1),
            rng_seed: RngSeed::Fixed(seed + index as u64),
            max_shrink_iters: 0,
            failure_persistence: None,
            ..Config::default()
        });
        let outcome = runner.run(&scenarios(setting, broken), |scenario| {
            let mut world = scenario.build();
            let complete = (Loss::Nothing, world.check_without(&Loss::Nothing));
            let losses = world.losses(sample);
            println!("{} runs: {scenario:?}", losses.len() + 1);
            let runs = losses.into_iter().map(|loss| (loss.clone(), world.check_without(&loss)));
            for (loss, run) in std::iter::once(complete).chain(runs) {
                if let Some(fault) = fault(&scenario, &loss, &run) {
                    let Run { stdout, stderr, .. } = run;
                    return Err(TestCaseError::fail(format!(
                        "{loss:?}: {fault}\n{stdout}{stderr}"
                    )));
                }
            }
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[test]
fn a_local_failure_never_becomes_a_silent_pass_for_want_of_evidence() {
    never_passes_silently(Setting::Local, 100);
}

#[test]
fn a_pull_requests_failure_never_becomes_a_silent_pass_for_want_of_evidence() {
    never_passes_silently(Setting::PullRequest, 200);
}
