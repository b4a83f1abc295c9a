//! Under GitHub Actions: the job summary, outputs, annotations and the comment.
//!
//! Nothing here can change the exit code: a failure to publish is a warning.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::console;
use super::format::{Format, Output, Presentation};
use crate::coverage::Metric;
use crate::diagnostic::Result;
use crate::forge::{self, Comment, GitHub, Posted};
use crate::gate::Verdict;
use crate::render::terminal::printable;
use crate::render::{annotations, markdown};

const DEFAULT_ID: &str = "default";
/// The summary has room for many more rows than a comment can be read with.
const MOST_SUMMARY_ROWS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum When {
    #[value(alias = "true")]
    Always,
    /// Create a comment only for a failure, but keep an existing one up to date
    OnFailure,
    #[value(alias = "false")]
    Never,
}

#[derive(Args)]
pub struct CommentOptions {
    /// Post the verdict on the pull request, with GITHUB_TOKEN
    #[arg(long, value_enum, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub comment: Option<When>,
    /// Keeps the comments of several gates on one pull request apart
    #[arg(long, value_name = "ID", default_value = DEFAULT_ID, value_parser = parse_id)]
    pub comment_id: String,
}

fn parse_id(text: &str) -> Result<String, &'static str> {
    match text.len() {
        0 => Ok(DEFAULT_ID.to_owned()),
        1..=200 => Ok(text.to_owned()),
        _ => Err("an id has at most 200 bytes"),
    }
}

impl CommentOptions {
    fn label(&self) -> Option<String> {
        Some(self.comment_id.clone()).filter(|id| id != DEFAULT_ID)
    }
}

fn warn(message: &str) {
    console::command(&annotations::command(
        "warning",
        &[("title", "covkeeper".to_owned())],
        message,
    ));
}

/// `saved` is where the JSON verdict was already written, if it was.
pub fn to_runner(
    github: &GitHub,
    presentation: &Presentation<'_>,
    options: &CommentOptions,
    saved: Option<PathBuf>,
) {
    let verdict = presentation.verdict;
    let page = markdown::Options {
        repository: github.repository_url(),
        label: options.label(),
        most_rows: MOST_SUMMARY_ROWS,
        most_bytes: forge::summary_room(),
    };
    let saved = saved.map_or_else(|| save(presentation), Ok);
    let path = saved
        .iter()
        .filter_map(|path| std::path::absolute(path).ok())
        .map(|path| path.display().to_string())
        .collect();
    let outcomes = [
        saved.map(drop),
        set_outputs(verdict, path),
        forge::append_summary(&markdown::verdict(verdict, &page)),
    ];
    console::command(&annotations::annotations(verdict));
    outcomes
        .iter()
        .filter_map(|outcome| outcome.as_ref().err())
        .for_each(|error| warn(&error.to_string()));
}

fn save(presentation: &Presentation<'_>) -> Result<PathBuf> {
    let output =
        Output { format: Format::Json, path: forge::temporary_directory()?.join("verdict.json") };
    presentation.write(&output).map(|()| output.path)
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
    forge::set_outputs(&[
        ("passed", verdict.passed.to_string()),
        lines,
        functions,
        branches,
        ("verdict", path),
    ])
}

pub fn comment(
    github: Option<&GitHub>,
    verdict: &Verdict,
    options: &CommentOptions,
    may_create: bool,
) {
    let Some(github) = github else {
        return console::say("No comment was posted: this is not a GitHub Actions run.\n");
    };
    let page = markdown::Options {
        label: options.label(),
        ..markdown::Options::comment(github.repository_url())
    };
    let markdown = markdown::verdict(verdict, &page);
    match forge::post(github, &Comment { id: &options.comment_id, markdown: &markdown, may_create })
    {
        Ok(Posted::Created(number)) => {
            console::say(&format!("Commented on pull request #{number}.\n"))
        }
        Ok(Posted::Updated(number)) => {
            console::say(&format!("Updated the comment on pull request #{number}.\n"))
        }
        Ok(Posted::Skipped(reason)) => {
            console::say(&format!("No comment was posted: {}.\n", printable(&reason)))
        }
        Err(cause) => warn(&format!("could not comment on the pull request: {cause}")),
    }
}

impl When {
    /// `None` if nothing is posted at all.
    pub fn may_create(self, verdict: &Verdict) -> Option<bool> {
        (self != When::Never).then_some(self == When::Always || !verdict.passed)
    }
}
