//! Looks for the label or the trailer that the base's policy accepts as an override.

use super::base_policy;
use super::change::RawChange;
use super::repository::Repository;
use crate::forge::{self, Event, Origin, PullRequest};
use crate::gate::{Override, OverrideSearch, Piece};
use crate::policy::{Overrides, Policy};
use crate::repo::Message;

pub fn find(
    repository: &Repository<'_>,
    change: &Piece<RawChange>,
    base_policy: &Piece<Policy>,
) -> OverrideSearch {
    let mut search = OverrideSearch::default();
    let own = &repository.workspace.policy.overrides;
    search.allowed = match (change, base_policy) {
        (Piece::NotApplicable(_), _) => return search,
        (_, Piece::Present(base)) => base.overrides.clone(),
        (Piece::Present(found), Piece::NotApplicable(_))
            if !base_policy::is_added(repository, found) =>
        {
            own.clone()
        }
        _ => Overrides::default(),
    };
    if search.allowed.is_empty() && !own.is_empty() {
        let obstacle =
            "no override counts: the base's policy decides, and is not known to allow one";
        search.obstacles.push(obstacle.to_owned());
    }
    by_label(repository, &mut search);
    if search.found.is_none() {
        let base = change.present().and_then(|found| found.base.as_deref());
        if let Some(key) = search.allowed.trailer.clone()
            && let Err(cause) = by_trailer(repository, base, &key, &mut search)
        {
            search.allowed.trailer = None;
            search.obstacles.push(format!("no `{key}` trailer counts: {cause}"));
        }
    }
    search
}

fn by_label(repository: &Repository<'_>, search: &mut OverrideSearch) {
    let (Some(label), Some(run)) = (&search.allowed.label, repository.ci) else { return };
    match forge::labels(run) {
        Ok(labels) if labels.iter().any(|own| own.to_lowercase() == label.to_lowercase()) => {
            search.found = Some(Override::Label(label.clone()));
        }
        Ok(_) => {}
        Err(cause) => search.obstacles.push(format!(
            "the label `{label}` doesn't count, because the labels can't be read: {cause}"
        )),
    }
}

fn by_trailer(
    repository: &Repository<'_>,
    base: Option<&str>,
    key: &str,
    search: &mut OverrideSearch,
) -> Result<(), String> {
    let base = base.ok_or("a diff has no commits; pass `--base REV`")?;
    let head = own_head(repository)?;
    let has_reason = |message: &Message| reason(&message.trailers, key).is_some();
    let messages = repository
        .history()
        .and_then(|history| history.messages(base, &head, has_reason))
        .map_err(|error| error.cause())?;
    for Message { commit, trailers, text, .. } in messages {
        if let Some(reason) = reason(&trailers, key) {
            let (key, reason) = (key.to_owned(), reason.to_owned());
            search.found = Some(Override::Trailer { key, reason, commit });
            break;
        }
        if values(&text, key).next().is_some() {
            search.obstacles.push(format!(
                "`{key}` in commit `{}` doesn't count: write `{key}: the reason`, in a last paragraph that has only trailers",
                &commit[..7]
            ));
        }
    }
    Ok(())
}

/// The last commit of the change, unless it may be a fork's.
fn own_head(repository: &Repository<'_>) -> Result<String, String> {
    let Some(run) = repository.ci else { return Ok("HEAD".to_owned()) };
    let (head, origin) = match (run.queued, &run.event) {
        (Some(number), _) => forge::queued_pull_request(run, number)?,
        (_, Event::PullRequest(PullRequest { head: Some(head), .. })) => (head.clone(), run.origin),
        _ => ("HEAD".to_owned(), run.origin),
    };
    match origin {
        Origin::Own => Ok(head),
        Origin::Fork => Err("the pull request is from a fork".to_owned()),
        Origin::Untold => {
            Err(format!("this {} run doesn't say whether it is for a fork", run.service))
        }
    }
}

fn reason<'a>(trailers: &'a str, key: &'a str) -> Option<&'a str> {
    values(trailers, key).find(|value| !value.is_empty())
}

/// git ignores the case of a trailer's key.
fn values<'a>(lines: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = lines.lines().filter_map(|line| line.split_once(':'));
    pairs.filter(|(own, _)| own.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
}
