//! A policy from Codecov's configuration, with a note on all that it can't say the same way.

mod baseline;
mod files;
mod flags;
mod globs;
mod keys;
mod notes;
mod pattern;
mod protection;
mod rules;
mod selection;
mod statuses;
mod step;
mod suites;
mod survey;
mod text;
mod uploads;

pub use notes::{Note, NoteKind};
pub use uploads::Workflow;

use self::flags::Flags;
use self::notes::Notes;
use self::rules::Rules;
use self::selection::Tracked;
use self::suites::Suites;
use self::survey::movable;
use super::starter::WEAKENING;
use crate::diagnostic::{Error, Result};
use crate::policy::{self, Content, Item};

/// Each may be a pattern, to be tried on every tracked file.
const MOST_LIST_ITEMS: usize = 5000;
const PARTIALS: &str = "Codecov counts a line with an untaken branch as missed, and covkeeper as covered, so `lines` will read higher where the reports have branches; add `branches` limits to hold those";

pub struct Imported {
    pub policy: String,
    pub notes: Vec<Note>,
    /// The step that replaces Codecov's, and where it goes.
    pub workflow_advice: String,
    /// Which statuses to require in place of Codecov's, line by line.
    pub protection_advice: Vec<String>,
}

/// Where Codecov looks for its file, in its order.
pub fn codecov_paths() -> impl Iterator<Item = String> {
    let names = ["codecov.yml", ".codecov.yml", "codecov.yaml", ".codecov.yaml"];
    ["", ".github/", "dev/"]
        .into_iter()
        .flat_map(move |directory| names.map(|name| format!("{directory}{name}")))
}

fn list_items(item: &Item) -> usize {
    match &item.content {
        Content::List(items) => items.len() + items.iter().map(list_items).sum::<usize>(),
        _ => item.entries().into_iter().map(|(_, own)| list_items(own)).sum(),
    }
}

/// `name` is the file's, and `tracked` is sorted.
pub fn import(
    name: &str,
    file: &Item,
    workflows: &[Workflow],
    tracked: &[String],
) -> Result<Imported> {
    if !matches!(file.content, Content::Mapping { .. } | Content::Null) {
        return Err(Error::new(format!(
            "{name}: this is not Codecov's configuration, which has keys such as `coverage`"
        ))
        .help("name the repository's `codecov.yml`"));
    }
    if list_items(file) > MOST_LIST_ITEMS {
        return Err(Error::new(format!("{name}: its lists hold more than 5,000 items, the limit"))
            .help("use wildcards in place of lists of files"));
    }
    let (tracked, mut notes) = (Tracked::new(tracked), Notes::about(name));
    survey::survey(file, &mut notes);
    notes.add(NoteKind::ReadsDifferently, None, PARTIALS.to_owned());
    let uploads = uploads::uploads(workflows, &mut notes);
    let flags = Flags::new(file, &uploads);
    let statuses = statuses::statuses(file, &flags, &mut notes);
    let suites = Suites::new(&uploads, &flags, &statuses, &mut notes);
    let has_file_fixes = uploads.is_empty() || uploads.iter().any(|upload| upload.has_file_fixes);
    let exclude = files::exclude(movable(file, "ignore"), has_file_fixes, &tracked, &mut notes);
    let rules = Rules { flags: &flags, suites: &suites, tracked: &tracked };
    let text = [
        text::comment(
            0,
            &format!("The coverage gate, imported from {name}. Line numbers refer to that file."),
        ),
        "version: 1\n".to_owned(),
        suites.text(&flags, &tracked, &mut notes),
        files::remap(movable(file, "fixes"), &mut notes),
        exclude,
        rules.text(&statuses, &mut notes),
        baseline::text(&statuses, &mut notes),
        WEAKENING.to_owned(),
    ]
    .concat();
    let policy = policy::parse("the new policy", text.as_bytes()).map_err(|error| {
        Error::new(format!("{name}: no valid policy can be made of it: {}", error.cause()))
            .help("simplify what that came from, such as a regular expression, and import again")
    })?;
    let workflow_advice = step::advice(file, &policy, &uploads, &mut notes);
    let protection_advice = protection::advice(&statuses, &policy);
    Ok(Imported { policy: text, notes: notes.sorted(), workflow_advice, protection_advice })
}
