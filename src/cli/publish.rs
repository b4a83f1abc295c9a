//! In CI: the comment and the commit statuses, and under GitHub Actions the job summary and outputs.
//!
//! Nothing here can change the exit code: a failure to publish is a warning.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::console;
use crate::coverage::Metric;
use crate::diagnostic::Result;
use crate::forge::github::{self, Statuses};
use crate::forge::{self, CiRun, Comment, Posted};
use crate::render::published::Verdict;
use crate::render::terminal::printable;
use crate::render::{annotations, markdown, statuses};

const DEFAULT_ID: &str = "default";
/// The summary has room for many more rows than a comment can be read with.
const MOST_SUMMARY_ROWS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum When {
    #[value(alias = "true")]
    Always,
    /// Create none while the gate passes and no measured code or figure changes
    OnChange,
    /// Create a comment only for a failure, but keep an existing one up to date
    OnFailure,
    #[value(alias = "false")]
    Never,
    #[value(skip)]
    OnlyUpdate,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Switch {
    #[value(alias = "true")]
    On,
    #[value(alias = "false")]
    Off,
}

#[derive(Args)]
pub struct CommentOptions {
    /// Post the verdict on the pull request, with GITHUB_TOKEN or GITLAB_TOKEN
    #[arg(long, value_enum, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub comment: Option<When>,
    /// Keeps the comments of several gates on one pull request apart
    #[arg(long, value_name = "ID", default_value = DEFAULT_ID, value_parser = parse_id)]
    pub comment_id: String,
    /// Post a commit status for each rule that has `status: true`
    #[arg(long, value_enum, value_name = "SWITCH", default_value = "on", ignore_case = true)]
    pub statuses: Switch,
}

fn parse_id(text: &str) -> Result<String, &'static str> {
    match text.len() {
        0 => Ok(DEFAULT_ID.to_owned()),
        1..=200 => Ok(text.to_owned()),
        _ => Err("an id has at most 200 bytes"),
    }
}

impl CommentOptions {
    /// An id that is invalid can't be that of any comment or status.
    pub fn new(comment: Option<When>, id: Option<&str>, statuses: Switch) -> Self {
        match parse_id(id.unwrap_or(DEFAULT_ID)) {
            Ok(comment_id) => CommentOptions { comment, comment_id, statuses },
            Err(_) => CommentOptions {
                comment: None,
                comment_id: DEFAULT_ID.to_owned(),
                statuses: Switch::Off,
            },
        }
    }

    fn label(&self) -> Option<String> {
        if self.comment_id == DEFAULT_ID { None } else { Some(self.comment_id.clone()) }
    }
}

pub fn warn(run: &CiRun, message: &str) {
    if run.workflow.is_none() {
        return console::say(&format!("warning: {}\n", printable(message)));
    }
    console::command(&annotations::command(
        "warning",
        &[("title", "covkeeper".to_owned())],
        message,
    ));
}

/// `saved` is where the JSON verdict is.
pub fn to_runner(run: &CiRun, verdict: &Verdict, options: &CommentOptions, saved: Result<PathBuf>) {
    let page = markdown::Options {
        site: run.site(),
        label: options.label(),
        most_rows: MOST_SUMMARY_ROWS,
        most_bytes: github::summary_room(),
    };
    let path = saved
        .iter()
        .filter_map(|path| std::path::absolute(path).ok())
        .map(|path| path.display().to_string())
        .collect();
    let outcomes = [
        saved.map(drop),
        set_outputs(verdict, path),
        github::append_summary(&markdown::verdict(verdict, &page)),
    ];
    outcomes
        .iter()
        .filter_map(|outcome| outcome.as_ref().err())
        .for_each(|error| warn(run, &error.to_string()));
}

pub fn set_outputs(verdict: &Verdict, path: String) -> Result<()> {
    let percent = |metric: Metric| {
        let percent = verdict.totals.get(metric).and_then(|figure| figure.percent());
        (
            metric.key(),
            percent
                .map(|percent| format!("{}.{:02}", percent.0 / 100, percent.0 % 100))
                .unwrap_or_default(),
        )
    };
    let [lines, functions, branches] =
        [Metric::Lines, Metric::Functions, Metric::Branches].map(percent);
    github::set_outputs(&[
        ("passed", verdict.passed.to_string()),
        lines,
        functions,
        branches,
        ("verdict", path),
    ])
}

pub fn comment(run: Option<&CiRun>, verdict: &Verdict, options: &CommentOptions, may_create: bool) {
    let Some(run) = run else {
        return console::say("No comment was posted: this is not a CI run.\n");
    };
    let page =
        markdown::Options { label: options.label(), ..markdown::Options::comment(run.site()) };
    let markdown = markdown::verdict(verdict, &page);
    let comment = Comment { id: &options.comment_id, markdown: &markdown, may_create };
    match forge::post_comment(run, &comment) {
        Ok(Posted::Created(place)) => console::say(&format!("Commented on {place}.\n")),
        Ok(Posted::Updated(place)) => console::say(&format!("Updated the comment on {place}.\n")),
        Ok(Posted::Skipped(reason)) => {
            console::say(&format!("No comment was posted: {}.\n", printable(&reason)))
        }
        Err(cause) => warn(run, &format!("could not comment on the pull request: {cause}")),
    }
}

/// `judged` is the commit that the verdict is of, unless only a saved file says so.
pub fn statuses(run: &CiRun, verdict: &Verdict, options: &CommentOptions, judged: Option<&str>) {
    if options.statuses == Switch::Off || verdict.statuses.is_empty() {
        return;
    }
    let all = statuses::statuses(verdict, options.label().as_deref());
    let is_partial = !verdict.skipped.is_empty();
    match github::post_statuses(run, &Statuses { all: &all, judged, is_partial }) {
        Ok(posted) if posted < all.len() => console::say(&format!(
            "Posted {posted} of {} commit statuses; the rest are left to the pull request's own run.\n",
            all.len()
        )),
        Ok(_) => console::say("Posted the commit statuses.\n"),
        Err(cause) => warn(run, &format!("could not post the commit statuses: {cause}")),
    }
}

impl When {
    /// `None` if nothing is posted at all.
    pub fn may_create(self, verdict: &Verdict) -> Option<bool> {
        match self {
            When::Always => Some(true),
            When::OnChange => Some(verdict.has_news()),
            When::OnFailure => Some(!verdict.passed),
            When::OnlyUpdate => Some(false),
            When::Never => None,
        }
    }
}
