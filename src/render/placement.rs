//! Why a report's path was placed where it was, in words.

use crate::paths::{Alias, Hint, Placement, Reason, shared_ending};
use crate::spelling::normalise;
use crate::wording::number;

pub fn what_changed(written: &str, path: &str) -> String {
    let written = normalise(written);
    let shared = shared_ending(&written, path);
    match (&written[..written.len() - shared], &path[..path.len() - shared]) {
        ("", "") => "kept as written".to_owned(),
        (old, "") => format!("`{old}` was stripped"),
        ("", new) => format!("`{new}` was put in front"),
        (old, new) => format!("`{old}` became `{new}`"),
    }
}

pub fn why(placement: &Placement) -> String {
    let alias = match placement.alias {
        Some(Alias::Link) => "; that path is a symbolic link to it",
        Some(Alias::LetterCase) => "; that path differs only in letter case",
        Some(Alias::Query) => "; a bundler added the query",
        None => "",
    };
    let reason = match placement.reason {
        Reason::Snapshot => "the snapshot has it so",
        Reason::Remap => "a remap says so",
        Reason::EntryRoot => "the `root` of its entry says so",
        Reason::SourceRoot => "it is under a source root that the report declares",
        Reason::GoModule => "a `go.mod` declares its module",
        Reason::JvmPackage => "this file has its package and name",
        Reason::Installed => "it is an installed copy of this file",
        Reason::UnderRoot => "the report was made in this checkout",
        Reason::Inferred { fitting, hint } => &inferred(fitting, hint),
        Reason::Unmatched => "nothing says where it belongs",
        Reason::System => "it is a system file",
        Reason::Outside => "it is outside the project",
    };
    format!("{reason}{alias}")
}

fn inferred(fitting: usize, hint: Option<Hint>) -> String {
    let tie = match hint {
        Some(Hint::ReportDirectory) => {
            ", and the report's directory breaks the tie with another place"
        }
        Some(Hint::ReportName) => ", and the report's own path breaks the tie with another place",
        Some(Hint::Length) => ", and the files in the other places that fit are too short",
        None => "",
    };
    format!("that fits {} of the report's paths{tie}", number(fitting as u64))
}
