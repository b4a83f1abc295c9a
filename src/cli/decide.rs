//! Gathers the evidence for `check` and has the gate judge it.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;

use super::baseline::{self, Earlier};
use super::change::{ChangeOptions, Finder, Found, Lookup};
use super::workspace::{Reports, SharedOptions, Workspace, read_policy, today};
use super::{doubts, progress, reproduce};
use crate::change::Change;
use crate::coverage::{Coverage, Metric, Percent};
use crate::diagnostic::{Error, Result, Warning};
use crate::forge::GitHub;
use crate::gate::{self, Baseline, Evidence, Given, Verdict};
use crate::policy::{self, DEFAULT_PATHS, Limits, Policy, Rule};
use crate::repo::Checkout;
use crate::report::Purpose;
use crate::wording::nearest;

/// The arguments that bear on the verdict.
#[derive(Args)]
pub struct Question {
    #[command(flatten)]
    reports: Reports,
    /// Add a floor for all files together, such as lines=80
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = parse_minimum)]
    min: Vec<Limits>,
    #[command(flatten)]
    change: ChangeOptions,
    /// Compare with this report of the base [default: the stored baseline]
    #[arg(long, value_name = "REPORT")]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    id: baseline::Id,
    /// The date on which waivers are judged [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = policy::parse_date)]
    today: Option<Date>,
}

/// What a verdict rests on, for the formats that show more than the verdict.
pub struct Grounds {
    /// The policy's path, if it is under the root.
    pub policy: Option<String>,
    pub coverage: Coverage,
    pub change: Option<Change>,
    pub root: PathBuf,
}

fn parse_minimum(text: &str) -> Result<Limits, String> {
    let (name, percent) =
        text.split_once('=').ok_or("write it as METRIC=PERCENT, such as `lines=80`")?;
    let keys = Metric::ALL.map(Metric::key);
    let metric = Metric::from_key(name).ok_or_else(|| match nearest(name, keys) {
        Some(meant) => format!("`{name}` is not a metric; did you mean `{meant}`?"),
        None => format!("the metrics are {}", keys.join(", ")),
    })?;
    Ok(Limits::minimum(metric, Percent::parse_minimum(percent)?))
}

/// Naming the commit takes a run of git, which is much of the time that a small report takes.
pub fn decide(
    shared: &SharedOptions,
    question: &Question,
    github: Option<&GitHub>,
    names_commit: bool,
) -> Result<(Verdict, Grounds)> {
    let workspace = open(shared, question)?;
    let (checkout, policy) = (&workspace.checkout, &workspace.policy);
    let sources = workspace.sources(&question.reports)?;
    let (loaded, commit) = std::thread::scope(|scope| {
        let commit = names_commit.then(|| scope.spawn(|| checkout.commit().ok().flatten()));
        (workspace.load(&sources, Purpose::Judging), commit.and_then(|commit| commit.join().ok()?))
    });
    let (coverage, mut warnings) = workspace.view(loaded?);

    let finder = Finder::new(checkout, &coverage, github);
    let lookup = look_up(&finder, policy, question, &mut warnings)?;
    let found = lookup.found();
    if let Some(Found { change, .. }) = found {
        warnings.extend(
            question
                .change
                .diff
                .as_ref()
                .and_then(|diff| doubts::about_diff(&finder, diff, change)),
        );
        warnings.extend(doubts::about_age(&finder, &sources, change));
    }
    let earlier = earlier(&workspace, &finder, &lookup, question)?;
    let base_policy = found.and_then(|found| base_policy(&workspace, &found.change));

    let mut evidence =
        Evidence::new(&coverage, checkout.tracked()?, question.today.unwrap_or_else(today));
    evidence.base_policy = base_policy.as_ref();
    evidence.change = match &lookup {
        Lookup::Found(found) => Given::Present(&found.change),
        Lookup::None(reason) => Given::Skipped((*reason).to_owned()),
        _ => Given::Skipped("no `--base` or `--diff` was given".to_owned()),
    };
    evidence.baseline = earlier.as_ref().map(|earlier| Baseline {
        coverage: &earlier.coverage,
        change: earlier.change.as_ref().or(found.map(|found| &found.change)),
        commit: earlier.commit.clone(),
        distance: earlier.distance,
    });
    let mut verdict = progress::during("Checking the rules", || gate::judge(policy, &evidence));
    verdict.warnings.splice(..0, warnings);
    (verdict.commit, verdict.base) = (commit, found.and_then(|found| found.base.clone()));
    verdict.root = checkout.below_top(checkout.root());
    verdict.command = Some(reproduce::command(
        checkout,
        shared,
        &question.reports.reports,
        flags(question, found),
    ));
    if let Some(since_head) = github
        .and_then(GitHub::head)
        .filter(|_| verdict.has_lines())
        .and_then(|head| finder.since_head(head))
    {
        verdict.number_as_in_head(&since_head);
    }
    let change = if let Lookup::Found(found) = lookup { Some(found.change) } else { None };
    let policy = workspace.policy_path.as_ref().and_then(|path| checkout.relative(path));
    Ok((verdict, Grounds { policy, coverage, change, root: checkout.root().to_owned() }))
}

fn open(shared: &SharedOptions, question: &Question) -> Result<Workspace> {
    let checkout = Checkout::open(shared.root.as_deref())?;
    checkout.start_listing();
    let mut workspace = Workspace::in_checkout(checkout, shared)?;
    workspace.policy.add_minimums(question.min.clone());
    if workspace.policy.rules.is_empty() {
        let error = match &workspace.policy_path {
            Some(path) => Error::new(format!(
                "{}: the policy has no rules, so there is nothing to check",
                path.display()
            )),
            None => workspace.no_policy(),
        };
        return Err(error.help("write a policy with `covkeeper init`, name one with `--policy FILE`, or pass `--min lines=80`"));
    }
    Ok(workspace)
}

/// A change that can't be found stops the run only if the policy needs it.
fn look_up(
    finder: &Finder<'_>,
    policy: &Policy,
    question: &Question,
    warnings: &mut Vec<Warning>,
) -> Result<Lookup> {
    let needs_change =
        |rule: &Rule| rule.patch.is_some() || rule.needs_baseline() && question.baseline.is_empty();
    match finder.find(&question.change) {
        Lookup::Failed(error) if policy.rules.iter().any(needs_change) => Err(error),
        Lookup::Failed(error) => {
            let message = format!(
                "going on without the change, which the policy doesn't need: {}",
                error.problems[0].message
            );
            let is_named = question.change.base.is_some() || question.change.diff.is_some();
            warnings.extend(is_named.then(|| Warning::new("change-unavailable", message)));
            Ok(Lookup::Unasked)
        }
        lookup => Ok(lookup),
    }
}

fn earlier(
    workspace: &Workspace,
    finder: &Finder<'_>,
    lookup: &Lookup,
    question: &Question,
) -> Result<Given<Earlier>> {
    let found = lookup.found();
    if !question.baseline.is_empty() {
        let earlier = Earlier::from_reports(workspace, finder, found, &question.baseline)?;
        let is_known = |path: &&str| {
            finder.coverage.file(path).is_some()
                || found.is_some_and(|found| found.change.of_old_path(path).is_some())
        };
        return Ok(match earlier.coverage.paths().iter().any(is_known) {
            true => Given::Present(earlier),
            false => Given::Missing(
                "`--baseline` has no file in common with the reports; does it need a `--remap`?"
                    .to_owned(),
            ),
        });
    }
    let is_needed = workspace.policy.rules.iter().any(Rule::needs_baseline);
    Ok(match lookup {
        Lookup::None(reason) => Given::Skipped((*reason).to_owned()),
        // Looking costs a request, so a policy that doesn't compare asks for no deltas.
        _ if !is_needed => Given::Skipped(String::new()),
        Lookup::Found(found @ Found { base: Some(base), .. }) => {
            Earlier::from_store(workspace, finder, found, base, &question.id.baseline_id)?
                .map_or_else(Given::Missing, Given::Present)
        }
        _ => Given::Missing(
            "pass `--base REV` to use a stored one, or `--baseline REPORT`".to_owned(),
        ),
    })
}

/// The policy as it was before the change, if the change edits or replaces it.
fn base_policy(workspace: &Workspace, change: &Change) -> Option<Policy> {
    let file = workspace.policy_path.as_ref()?;
    let path = workspace.checkout.relative(file)?;
    let edit = change.of_path(&path)?;
    let text = if edit.old_path.is_some() {
        edit.undo(&read_policy(file).ok()?)?
    } else {
        // A new file can take precedence over the policy that was there.
        DEFAULT_PATHS
            .iter()
            .filter(|other| **other != path && DEFAULT_PATHS.contains(&&*path))
            .find_map(|other| {
                let now = read_policy(&workspace.checkout.root().join(other)).ok();
                change
                    .of_old_path(other)
                    .map_or(now.clone(), |edit| edit.undo(&now.unwrap_or_default()))
            })?
    };
    policy::parse(&path, &text).ok()
}

fn flags(question: &Question, found: Option<&Found>) -> Vec<(&'static str, String)> {
    let minimum = |limits: &Limits| Some(("--min", format!("{}={}", limits.metric, limits.min?)));
    let mut flags: Vec<_> = question.min.iter().filter_map(minimum).collect();
    flags.extend(
        found.and_then(|found| found.base.as_ref()).map(|base| ("--base", base[..12].to_owned())),
    );
    flags.extend(question.change.diff.iter().map(|path| ("--diff", reproduce::local(path))));
    flags.extend(question.baseline.iter().map(|path| ("--baseline", reproduce::local(path))));
    flags.extend(
        Some(("--baseline-id", question.id.baseline_id.clone()))
            .filter(|(_, id)| id != baseline::DEFAULT_ID),
    );
    flags.extend(question.today.map(|day| ("--today", day.to_string())));
    flags
}
