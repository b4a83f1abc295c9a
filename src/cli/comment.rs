//! `covkeeper comment`: posts a verdict that another run saved, which may have been a fork's.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::SharedOptions;
use super::publish::{self, CommentOptions, When};
use crate::diagnostic::{Error, Result, WarningCode};
use crate::evidence;
use crate::forge;
use crate::gate::{Severity, Status};
use crate::render::published::{SCHEMA, Verdict};

const LARGEST_VERDICT: u64 = 64 << 20;
/// Each is a request, and a fork must not be able to use up the repository's rate limit.
const MOST_STATUSES: usize = 200;

#[derive(Args)]
pub struct Arguments {
    /// The file that `check --output json=FILE` wrote
    #[arg(long, value_name = "FILE")]
    verdict: PathBuf,
    #[command(flatten)]
    options: CommentOptions,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let ci = forge::detect();
    let head = ci.as_ref().and_then(|run| run.workflow.as_ref()?.head());
    let read = read(&arguments.verdict).and_then(|verdict| {
        let is_other_code =
            verdict.warnings.iter().any(|warning| warning.code == WarningCode::NotThePullRequest);
        match head {
            Some(head)
                if is_other_code || verdict.head.as_deref().is_some_and(|own| own != head) =>
            {
                Err(Error::new(format!(
                    "{}: the verdict is about another commit than {head}",
                    arguments.verdict.display()
                )))
            }
            _ => Ok(verdict),
        }
    });
    let mut verdict = read.clone().unwrap_or_else(|error| Verdict::undecided(&error, None, None));
    // Which commit this is about is GitHub's word, never the file's.
    verdict.head = head.map(str::to_owned);
    let path = if read.is_ok() { arguments.verdict.display().to_string() } else { String::new() };
    if let Some(run) = &ci {
        if run.workflow.is_some()
            && let Err(error) = publish::set_outputs(&verdict, path)
        {
            publish::warn(run, &error.to_string());
        }
        if verdict.error.is_some() && verdict.statuses.is_empty() {
            verdict.statuses =
                evidence::rules_with_status(run, shared.root.as_deref(), shared.policy.as_deref());
        }
        publish::statuses(run, &verdict, &arguments.options, None);
    }
    if let Some(may_create) = arguments.options.comment.unwrap_or(When::Always).may_create(&verdict)
    {
        // An unreadable file still ends an old green comment, but earns no new one.
        publish::comment(ci.as_ref(), &verdict, &arguments.options, may_create && read.is_ok());
    }
    read.map(drop)
}

fn read(path: &Path) -> Result<Verdict> {
    let refuse = |cause: String| {
        Error::new(format!("{}: {cause}", path.display()))
            .help("pass the file that `covkeeper check --output json=FILE` wrote")
    };
    if !path.exists() {
        return Err(Error::new(format!("the run saved no verdict at `{}`", path.display()))
            .help("see its log: it probably failed before the gate"));
    }
    // A link in an artifact could point at one of the runner's secrets.
    if path.symlink_metadata().is_ok_and(|file| file.is_symlink()) && !path.starts_with("/dev") {
        return Err(refuse("the verdict is a symbolic link".to_owned()));
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_VERDICT + 1).read_to_end(&mut bytes));
    if file.map_err(|cause| Error::io("read the verdict", path, &cause))? as u64 > LARGEST_VERDICT {
        return Err(refuse("the verdict is larger than 64 MiB".to_owned()));
    }
    let mut verdict: Verdict =
        serde_json::from_str(&crate::text::decode_file(&bytes)).map_err(|cause| {
            refuse(format!("line {}: this is not a covkeeper verdict", cause.line()))
        })?;
    if verdict.schema != SCHEMA {
        return Err(refuse(format!(
            "the verdict has schema {}, and this covkeeper reads {SCHEMA}",
            verdict.schema
        )));
    }
    if verdict.statuses.len() > MOST_STATUSES {
        return Err(refuse(format!("the verdict has more than {MOST_STATUSES} commit statuses")));
    }
    verdict.passed &= verdict.error.is_none()
        && verdict.count(Severity::Error) + verdict.rules_with(Status::Failed) == 0;
    verdict.command = verdict.command.filter(|command| is_only_covkeeper(command));
    Ok(verdict)
}

/// The comment invites maintainers to run this, so it must not be able to run or write anything.
fn is_only_covkeeper(command: &str) -> bool {
    let is_inert =
        |text: &str| text.chars().all(|c| c.is_alphanumeric() || " _-./=*,:@%+'\"".contains(c));
    let (directory, command) = command
        .strip_prefix("cd ")
        .and_then(|rest| rest.split_once(" && "))
        .unwrap_or(("", command));
    let words = shlex::split(command).unwrap_or_default();
    is_inert(directory)
        && is_inert(command)
        && words.starts_with(&["covkeeper".to_owned(), "check".to_owned()])
        && !words.iter().any(|word| word.starts_with("--output"))
}
