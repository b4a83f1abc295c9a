//! Everywhere that a run's result goes besides the terminal: files, the runner and the comment.
//!
//! All of them hear of a run that could not decide, so that no earlier pass outlives it.

use std::path::{Path, PathBuf};

use super::format::{Format, Output, Presentation};
use crate::cli::console;
use crate::cli::output::{is_same_file, is_stream};
use crate::cli::publish::{self, CommentOptions, Switch};
use crate::diagnostic::{Error, Result};
use crate::evidence;
use crate::forge::CiRun;
use crate::forge::github::{self, Workflow};
use crate::policy::DEFAULT_PATHS;
use crate::render::annotations;
use crate::render::published::Verdict;

pub struct Audience<'a> {
    pub outputs: Vec<Output>,
    pub comment: &'a CommentOptions,
    pub annotations: Switch,
    pub ci: Option<&'a CiRun>,
}

impl Audience<'_> {
    fn workflow(&self) -> Option<&Workflow> {
        self.ci?.workflow.as_ref()
    }

    /// Drops each output that would overwrite an input, which is an error.
    pub fn spare_inputs(&mut self, policy: Option<&Path>) -> Result<()> {
        let mut outcome = Ok(());
        self.outputs.retain(|Output { path, .. }| {
            let Some(input) = input_at(path, policy) else { return true };
            let message =
                format!("`--output` would overwrite `{}`, which is {input}", path.display());
            outcome = Err(Error::new(message).help("choose another file"));
            false
        });
        outcome
    }

    /// Streams go last and only once, because what they were told can't be taken back.
    pub fn write_outputs(&mut self, presentation: &Presentation<'_>) -> Result<()> {
        for output in self.outputs.iter().filter(|output| !is_stream(&output.path)) {
            presentation.write(output)?;
        }
        for output in self.outputs.extract_if(.., |output| is_stream(&output.path)) {
            presentation.write(&output)?;
        }
        Ok(())
    }

    /// `root` and `policy` are the flags' values.
    pub fn tell_undecided(&self, error: &Error, root: Option<&Path>, policy: Option<&Path>) {
        let commit = self.workflow().and_then(|workflow| workflow.commit.as_deref());
        let mut verdict =
            Verdict::undecided(error, commit, self.workflow().and_then(Workflow::head));
        if let Some(run) = self.ci {
            verdict.statuses = evidence::rules_with_status(run, root, policy);
        }
        let presentation = Presentation { verdict: &verdict, ci: self.ci, subject: None };
        for output in &self.outputs {
            let Err(failure) = presentation.write(output) else { continue };
            if failure.cause() != error.cause() {
                console::error(&failure);
            }
            // On a full disk, or in a directory that takes no new file, it can still be emptied.
            if output.path.is_file() && std::fs::write(&output.path, "").is_err() {
                console::error(&Error::new(format!(
                    "`{}` still holds an earlier run's result",
                    output.path.display()
                )));
            }
        }
        self.publish(&presentation);
    }

    /// Nothing here can change the exit code.
    pub fn publish(&self, presentation: &Presentation<'_>) {
        let verdict = presentation.verdict;
        if let Some(run) = self.ci.filter(|run| run.workflow.is_some()) {
            publish::to_runner(run, verdict, self.comment, self.saved_json(presentation));
            if self.annotations == Switch::On {
                console::command(&annotations::annotations(verdict));
            }
        }
        let may_create = self.comment.comment.and_then(|when| when.may_create(verdict));
        if self.workflow().and_then(Workflow::head) != verdict.head.as_deref() {
            if may_create.is_some() {
                console::say(
                    "No comment was posted: the checkout is not the pull request's code.\n",
                );
            }
            return;
        }
        if let Some(run) = self.ci {
            let judged = verdict.head.as_ref().or(verdict.commit.as_ref());
            publish::statuses(run, verdict, self.comment, judged.map(String::as_str));
        }
        if let Some(may_create) = may_create {
            publish::comment(self.ci, verdict, self.comment, may_create);
        }
    }

    /// Where the JSON verdict is, after writing it if no output did.
    fn saved_json(&self, presentation: &Presentation<'_>) -> Result<PathBuf> {
        if let Some(output) = self
            .outputs
            .iter()
            .find(|output| output.format == Format::Json && output.path.is_file())
        {
            return Ok(output.path.clone());
        }
        let output = Output {
            format: Format::Json,
            path: github::temporary_directory()?.join("verdict.json"),
        };
        presentation.write(&output)?;
        Ok(output.path)
    }
}

fn input_at(path: &Path, policy: Option<&Path>) -> Option<&'static str> {
    if !path.is_file() {
        None
    } else if policy.is_some_and(|policy| is_same_file(policy, path))
        || DEFAULT_PATHS.iter().any(|name| path.ends_with(name))
    {
        Some("the policy")
    } else if crate::report::holds_report(path) {
        Some("a coverage report")
    } else {
        None
    }
}
