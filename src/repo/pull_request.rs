//! Finds the commit that a pull request's change starts from, however it was checked out.

use super::git::{identifies, is_commit_id};
use super::history::{DEEPER_CHECKOUT, History};
use super::remote::Remote;
use crate::diagnostic::{Error, Result};

/// What a pull request is to be merged into.
#[derive(Clone, Copy)]
struct Target<'a> {
    branch: Option<&'a str>,
    recorded: Option<&'a str>,
}

impl History {
    /// `recorded` is the base commit that the event names, which may lag behind `branch`.
    /// It and `head` may be abbreviated.
    pub fn pull_request_base(
        &self,
        head: Option<&str>,
        branch: Option<&str>,
        recorded: Option<&str>,
    ) -> Result<String> {
        let branch = branch.map(|name| name.strip_prefix("refs/heads/").unwrap_or(name));
        let target = Target { branch, recorded };
        let parents = self.parents()?;
        if let Some(base) = parent_on_target(&parents, head, target) {
            return self.ensure(base);
        }
        let tips = match head {
            Some(head) => vec![self.pull_request_head(head)?],
            // The job may have made the merge itself, and then the remote has only its parents.
            None if parents.len() > 1 => parents,
            None => vec![self.checked_out()?],
        };
        self.merge_base_with_target(&tips, target)
    }

    fn pull_request_head(&self, head: &str) -> Result<String> {
        if let Some(commit) = self.contained_commit(head)? {
            return Ok(commit);
        }
        let current = self.checked_out()?;
        Err(Error::new(format!("the checkout ({current}) is neither the pull request's head nor its merge"))
            .help("let actions/checkout choose the commit under a `pull_request` event, or pass `--base REV`"))
    }

    /// `tips` are the pull request's head, or the parents of a merge that may or may not be it.
    fn merge_base_with_target(&self, tips: &[String], target: Target<'_>) -> Result<String> {
        let tracking = match (&self.remote, target.branch) {
            (Some(remote), Some(branch)) => {
                self.commit(&format!("refs/remotes/{}/{branch}", remote.name))?
            }
            _ => None,
        };
        let local_base = self.local_merge_base(tracking.as_deref(), target.recorded)?;
        let not_here =
            || Error::new("the pull request's base is not in this clone").help(DEEPER_CHECKOUT);
        let Some(remote) = &self.remote else { return local_base.ok_or_else(not_here) };
        let is_shallow = self.git.is_shallow()?;
        // A merge's parent may be on the target although the tracking branch doesn't have it yet.
        let may_lag =
            tips.len() > 1 && !local_base.as_ref().is_some_and(|base| tips.contains(base));
        if tracking.is_some() && !is_shallow && !may_lag {
            return local_base.ok_or_else(not_here);
        }
        // A base that lags would put others' lines into the change, so the local one is no fallback.
        let base =
            remote_merge_base(remote, tips, target).map_err(|cause| cause.help(DEEPER_CHECKOUT))?;
        self.ensure(&base)
    }

    fn local_merge_base(
        &self,
        tracking: Option<&str>,
        recorded: Option<&str>,
    ) -> Result<Option<String>> {
        let recorded = match recorded {
            Some(id) => self.commit(id)?,
            None => None,
        };
        let known: Vec<&str> = tracking.into_iter().chain(recorded.as_deref()).collect();
        if known.is_empty() {
            return Ok(None);
        }
        self.git.ask(&[&["merge-base", "HEAD"], &known[..]].concat())
    }
}

/// The target's side of a merge, where the event alone tells which that is.
fn parent_on_target<'a>(
    parents: &'a [String],
    head: Option<&str>,
    target: Target<'_>,
) -> Option<&'a String> {
    let [first, second] = parents else { return None };
    match (head, target.recorded) {
        (Some(head), _) if identifies(head, second) => Some(first),
        // Bitbucket merges the target into the head.
        (Some(head), _) if identifies(head, first) => Some(second),
        (Some(_), _) => None,
        (None, Some(recorded)) => parents.iter().find(|parent| identifies(recorded, parent)),
        (None, None) if target.branch.is_none() => Some(first),
        (None, None) => None,
    }
}

fn remote_merge_base(remote: &Remote, tips: &[String], target: Target<'_>) -> Result<String> {
    let (refspec, base) = match (target.branch, target.recorded) {
        (Some(branch), _) => (format!("+refs/heads/{branch}:refs/base"), "refs/base"),
        (None, Some(id)) if is_commit_id(id) => (format!("+{id}:refs/base"), "refs/base"),
        // An abbreviated id can't be asked for, but some branch holds it.
        (None, Some(id)) => ("+refs/heads/*:refs/heads/*".to_owned(), id),
        (None, None) => return Err(Error::new("the event names no base for the pull request")),
    };
    let mut refspecs = vec![refspec];
    refspecs.extend(tips.iter().map(|tip| format!("+{tip}:refs/tips/{tip}")));
    let scratch = remote.scratch()?;
    for depth in [100, 2000, i32::MAX as u32] {
        scratch.fetch_commits(depth, &refspecs)?;
        let Some(base) = scratch.git.commit(base)? else { continue };
        let mut arguments = vec!["merge-base", &base];
        arguments.extend(tips.iter().map(String::as_str));
        if let Some(found) = scratch.git.ask(&arguments)? {
            return Ok(found);
        }
    }
    Err(Error::new("the pull request and its base have no common ancestor"))
}
