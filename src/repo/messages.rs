//! The messages of a change's own commits, however shallow the clone is.

use super::git::{Git, is_commit_id};
use super::history::History;
use crate::diagnostic::{Error, Result};

pub struct Message {
    pub commit: String,
    has_parent: bool,
    /// As git parses them, one to a line.
    pub trailers: String,
    pub text: String,
}

impl History {
    /// Those of `base..head`, newest first. In a shallow history, a commit of the base can seem to
    /// be in that range; none that `matters` is returned unless it surely is.
    pub fn messages(
        &self,
        base: &str,
        head: &str,
        matters: impl Fn(&Message) -> bool,
    ) -> Result<Vec<Message>> {
        let local = self.commit(head)?;
        if let Some(head) = &local
            && let Some(messages) = certain_messages(&self.git, base, head, &matters)?
        {
            return Ok(messages);
        }
        let head = local.as_deref().unwrap_or(head);
        let absent =
            || Error::new(format!("the commits from {base} to {head} are not in this clone"));
        let remote = self.remote.as_ref().filter(|_| is_commit_id(head)).ok_or_else(absent)?;
        let scratch = remote.scratch()?;
        let refspecs = [format!("+{base}:refs/base"), format!("+{head}:refs/head")];
        for depth in [100, 2000, i32::MAX as u32] {
            scratch.fetch_commits(depth, &refspecs)?;
            if let Some(messages) = certain_messages(&scratch.git, base, head, &matters)? {
                return Ok(messages);
            }
        }
        Err(absent())
    }
}

/// `None` if the history is too shallow to tell.
fn certain_messages(
    git: &Git,
    base: &str,
    head: &str,
    matters: impl Fn(&Message) -> bool,
) -> Result<Option<Vec<Message>>> {
    let format = "--format=%x00%H%x00%P%x00%(trailers:only,unfold)%x00%B%x00";
    let range = format!("{base}..{head}");
    let listing = git.text(&["rev-list", "--encoding=UTF-8", format, &range, "--"])?;
    let fields: Vec<&str> = listing.split('\0').collect();
    let mut messages = Vec::new();
    for [_, commit, parents, trailers, text] in fields.as_chunks().0 {
        messages.push(Message {
            commit: (*commit).to_owned(),
            has_parent: !parents.is_empty(),
            trailers: (*trailers).to_owned(),
            text: (*text).to_owned(),
        });
    }
    if !git.is_shallow()? {
        return Ok(Some(messages));
    }
    for message in &messages {
        // What descends from the base can't be one of its ancestors.
        let question = ["merge-base", "--is-ancestor", base, &message.commit];
        if !message.has_parent || matters(message) && git.ask(&question)?.is_none() {
            return Ok(None);
        }
    }
    Ok(Some(messages))
}
