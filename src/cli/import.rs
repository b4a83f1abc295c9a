//! `covkeeper import`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::SharedOptions;
use super::{console, init, output, progress};
use crate::adopt::{self, Imported, NoteKind, Workflow};
use crate::diagnostic::{Error, Result};
use crate::evidence::{from_here, read_limited};
use crate::policy::Item;
use crate::render::terminal::printable;
use crate::repo::Checkout;
use crate::spelling::{with_slashes, without_verbatim};

#[derive(Args)]
pub struct Arguments {
    /// Codecov's file [default: the one that Codecov would read]
    file: Option<PathBuf>,
    /// Replace the policy if there is one
    #[arg(long)]
    force: bool,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let checkout = shared.checkout()?;
    let Some(source) = arguments.file.clone().or_else(|| codecov_file(&checkout)) else {
        let root = without_verbatim(checkout.root()).display().to_string();
        return Err(Error::new(format!(
            "there is no `codecov.yml` in `{root}`, `.github` or `dev`"
        ))
        .help("name the file, or write a first policy with `covkeeper init`"));
    };
    let target = init::new_policy_path(shared, &checkout, arguments.force)?;
    if output::is_same_file(&source, &target) {
        return Err(Error::new(format!("the policy would replace `{}` itself", source.display()))
            .help("name another file with `--policy`"));
    }
    let (name, file) = (with_slashes(&source), read(&source)?);
    let tracked = checkout.tracked()?;
    let (workflows, unread) = workflows(&checkout, &[tracked, checkout.untracked()?].concat());
    let imported =
        progress::during("Translating", || adopt::import(&name, &file, &workflows, tracked))?;
    output::write_text(&target, &imported.policy)?;
    let mut text = format!("{}\n", printable(&format!("Wrote {} from {name}.", target.display())));
    for error in unread {
        text +=
            &format!("Passed over a workflow that can't be read: {}\n", printable(&error.cause()));
    }
    console::print(&(text + &account(&imported)))
}

pub fn codecov_file(checkout: &Checkout) -> Option<PathBuf> {
    adopt::codecov_paths()
        .map(|path| from_here(&checkout.root().join(path)))
        .find(|path| path.is_file())
}

fn read(path: &Path) -> Result<Item> {
    let bytes = read_limited(path).map_err(|cause| Error::io("read", path, &cause))?;
    Item::parse(&with_slashes(path), &bytes)
}

/// With the errors of those that can't be read.
fn workflows(checkout: &Checkout, files: &[String]) -> (Vec<Workflow>, Vec<Error>) {
    let (mut workflows, mut unread) = (Vec::new(), Vec::new());
    for name in files.iter().filter(|path| path.starts_with(".github/workflows/")) {
        if name.ends_with(".yml") || name.ends_with(".yaml") {
            match read(&from_here(&checkout.root().join(name))) {
                Ok(content) => workflows.push(Workflow { name: name.clone(), content }),
                Err(error) => unread.push(error),
            }
        }
    }
    (workflows, unread)
}

fn account(imported: &Imported) -> String {
    let mut text = String::new();
    for notes in imported.notes.chunk_by(|a, b| a.kind == b.kind) {
        text += match notes[0].kind {
            NoteKind::ToDo => "\nTo do:\n",
            NoteKind::Mistake => {
                "\nMistakes. For any one of these, Codecov discards the whole file and uses its defaults:\n"
            }
            NoteKind::ReadsDifferently => "\nWorth checking:\n",
            NoteKind::NoEquivalent => "\nLeft out, with no equivalent:\n",
        };
        text.extend(notes.iter().map(|note| format!("  {}\n", printable(&note.to_string()))));
    }
    text.push('\n');
    text.extend(imported.workflow_advice.lines().map(|line| format!("{}\n", printable(line))));
    text.push('\n');
    text.extend(imported.protection_advice.iter().map(|line| format!("{}\n", printable(line))));
    text
}
