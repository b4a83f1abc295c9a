//! A mistyped command line must not leave the last run's passing files and green comment standing.

use std::path::Path;

use clap::ValueEnum;

use super::audience::Audience;
use super::format::{Format, Output};
use crate::cli::console;
use crate::cli::publish::{CommentOptions, Switch, When};
use crate::diagnostic::Error;
use crate::forge;

/// clap gives up at the first mistake, so each flag that names an audience is read on its own.
pub fn after_usage_error(words: &[String], error: &Error) {
    let values = |flag: &str| -> Vec<&str> {
        let joined = words.iter().filter_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
        let apart = words.windows(2).filter(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
        joined.chain(apart).collect()
    };
    let when = match words.iter().find_map(|word| word.strip_prefix("--comment=")) {
        // Unsure of what was meant, it updates a comment but creates none.
        Some(text) => Some(When::from_str(text, true).unwrap_or(When::OnlyUpdate)),
        None => words.iter().any(|word| word == "--comment").then_some(When::Always),
    };
    let switch = |flag| {
        let given = values(flag).first().and_then(|text| Switch::from_str(text, true).ok());
        given.unwrap_or(Switch::On)
    };
    let comment =
        CommentOptions::new(when, values("--comment-id").first().copied(), switch("--statuses"));
    let [root, policy] =
        ["--root", "--policy"].map(|flag| values(flag).first().copied().map(Path::new));
    let ci = forge::detect();
    let mut audience = Audience {
        outputs: values("--output").into_iter().filter_map(intended_output).collect(),
        comment: &comment,
        annotations: switch("--annotations"),
        ci: ci.as_ref(),
    };
    if let Err(refusal) = audience.spare_inputs(policy) {
        console::error(&refusal);
    }
    audience.tell_undecided(error, root, policy);
}

/// With a misspelt format, a file that is there gets the error as text.
fn intended_output(text: &str) -> Option<Output> {
    if let Ok(output) = Output::parse(text) {
        return Some(output);
    }
    let path = Path::new(text.split_once('=')?.1);
    path.is_file().then(|| Output { format: Format::Text, path: path.to_owned() })
}
