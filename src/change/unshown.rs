//! Lines by which a diff says that something changed, but not how.
//!
//! `diff -r` writes them between files, and git for submodules. Their forms are in
//! <https://www.gnu.org/software/diffutils/manual/html_node/Comparing-Directories.html>.

use crate::text::decode;

const ONLY_IN: &str = "the diff has only an `Only in` line for it; write it with `diff -ruN`";
const DIFFERS: &str = "the diff says only that it differs; write it with `diff -ruN --text`";
const OTHER_KIND: &str =
    "the diff says only that it is another kind of file now; write it with `git diff`";
const NOT_ENTERED: &str = "the diff doesn't look into this directory; write it with `diff -ruN`";
pub const SUBMODULE: &str = "it is a submodule, whose files the diff doesn't show; write it with \
    `git diff --submodule=diff`, or use `--base REV`";

/// What comes before two names, between them and after them, and the cause that such a line gives.
const COMPARISONS: [(&str, &str, &str, &str); 4] = [
    ("Binary files ", " and ", " differ", DIFFERS),
    ("Files ", " and ", " differ", DIFFERS),
    ("Symbolic links ", " and ", " differ", DIFFERS),
    ("Common subdirectories: ", " and ", "", NOT_ENTERED),
];

/// A file or directory that changed, although the diff doesn't show how.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unshown {
    /// Empty if it holds the root, and so everything.
    pub path: String,
    /// A clause that says why, and what to do.
    pub cause: String,
}

impl Unshown {
    pub(super) fn relative_to(self, directory: &str) -> Option<Unshown> {
        let holds_directory =
            self.path.is_empty() || directory.starts_with(&format!("{}/", self.path));
        let path = if holds_directory { "" } else { self.path.strip_prefix(directory)? };
        Some(Unshown { path: path.to_owned(), cause: self.cause })
    }
}

/// Names are as the diff writes them. Where a line can be read in several ways, each is a notice.
pub enum Notice {
    OnlyIn {
        name: String,
    },
    Differs {
        old: String,
        new: String,
        cause: &'static str,
    },
    /// The diffs of its files follow if git was given `--submodule=diff`.
    Submodule {
        path: String,
    },
}

/// None for any other line.
pub fn notices(line: &[u8]) -> Vec<Notice> {
    let line = decode(line);
    if let Some(rest) = line.strip_prefix("Only in ") {
        let notice = |(directory, name): (&str, &str)| Notice::OnlyIn {
            name: format!("{}/{}", unquoted(directory).trim_end_matches('/'), unquoted(name)),
        };
        return splits(rest, ": ").map(notice).collect();
    }
    if let Some(rest) = line.strip_prefix("Submodule ") {
        let path = submodule_path(rest);
        return Vec::from_iter(path.map(|path| Notice::Submodule { path: path.to_owned() }));
    }
    let differs =
        |old, new, cause| Notice::Differs { old: unquoted(old), new: unquoted(new), cause };
    if let Some(rest) = line.strip_prefix("File ")
        && let Some((old, new)) = rest.split_once(" while file ")
        && let (Some((old, _)), Some((new, _))) =
            (old.rsplit_once(" is a "), new.rsplit_once(" is a "))
    {
        return vec![differs(old, new, OTHER_KIND)];
    }
    for (start, middle, end, cause) in COMPARISONS {
        if let Some(names) = line.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) {
            return splits(names, middle).map(|(old, new)| differs(old, new, cause)).collect();
        }
    }
    Vec::new()
}

fn splits<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.match_indices(mark).map(|(at, _)| (&text[..at], &text[at + mark.len()..]))
}

/// Newer versions of GNU diff quote unusual names as a shell would.
fn unquoted(name: &str) -> String {
    if name.starts_with(['\'', '"'])
        && let Some([word]) = shlex::split(name).as_deref()
    {
        return word.clone();
    }
    name.to_owned()
}

/// From `PATH 1a2b3c4..5d6e7f8:` and its variants; `None` for a submodule that is gone.
fn submodule_path(text: &str) -> Option<&str> {
    if let Some(path) = text.strip_suffix(" contains modified content") {
        return Some(path);
    }
    let mut text = text.trim_end_matches(':');
    if text.ends_with(')') {
        let (before, remark) = text.rsplit_once(" (")?;
        if remark == "submodule deleted)" {
            return None;
        }
        text = before;
    }
    let (path, range) = text.rsplit_once(' ')?;
    let is_range = range.contains("..") && range.chars().all(|c| c == '.' || c.is_ascii_hexdigit());
    is_range.then_some(path)
}

/// The two directories that `diff -r` compared; each is empty or ends in `/`.
pub struct Sides {
    old: String,
    new: String,
    /// Whether they are the prefixes that are taken off the names of files, like `a/` and `b/`.
    are_prefixes: bool,
}

impl Sides {
    /// From the two names of one file; `None` if they don't end alike.
    pub fn of(old: &str, new: &str) -> Option<Sides> {
        let (old_parts, new_parts) = (old.rsplit('/'), new.rsplit('/'));
        let shared = old_parts.zip(new_parts).take_while(|(old, new)| old == new);
        let length = shared.map(|(part, _)| part.len() + 1).sum::<usize>().checked_sub(1)?;
        let (old, new) = (&old[..old.len() - length], &new[..new.len() - length]);
        let is_one_directory = |side: &str| side.matches('/').count() == 1;
        let are_prefixes = is_one_directory(old) && is_one_directory(new);
        (old != new).then(|| Sides { old: old.to_owned(), new: new.to_owned(), are_prefixes })
    }

    /// What a name may be in the project: nothing if it is on the old side, `None` if on neither.
    fn paths(&self, name: &str) -> Option<Vec<String>> {
        let is_old = name.starts_with(&self.old);
        match name.strip_prefix(&self.new) {
            // One side may lie inside the other.
            Some(_) if is_old && self.old.len() > self.new.len() => Some(Vec::new()),
            Some(rest) if self.are_prefixes => Some(vec![rest.to_owned()]),
            Some(rest) => {
                let mut paths = endings(name);
                paths.retain(|path| path.len() >= rest.len());
                Some(paths)
            }
            None => is_old.then(Vec::new),
        }
    }
}

/// The name less any number of leading directories, since it is unknown where the project starts.
fn endings(name: &str) -> Vec<String> {
    if let Some(path) = name.strip_prefix("./") {
        return vec![path.to_owned()];
    }
    let starts = std::iter::once(0).chain(name.match_indices('/').map(|(at, _)| at + 1));
    let endings = starts.map(|at| &name[at..]);
    let inside =
        |path: &&str| !path.is_empty() && !path.starts_with('/') && !path.starts_with("../");
    endings.filter(inside).map(str::to_owned).collect()
}

/// `sides` are those of the files that the diff does show.
pub fn from_notices(notices: &[Notice], mut sides: Vec<Sides>) -> Vec<Unshown> {
    for notice in notices {
        if let Notice::Differs { old, new, .. } = notice {
            sides.extend(Sides::of(old, new));
        }
    }
    let paths_of = |name: &str| {
        sides.iter().find_map(|sides| sides.paths(name)).unwrap_or_else(|| endings(name))
    };
    let mut unshown = Vec::new();
    for notice in notices {
        let (paths, cause) = match notice {
            Notice::OnlyIn { name } => (paths_of(name), ONLY_IN),
            Notice::Differs { new, .. } if new == "/dev/null" => continue,
            Notice::Differs { old, new, cause } => {
                let paths = Sides::of(old, new).and_then(|sides| sides.paths(new));
                (paths.unwrap_or_else(|| endings(new)), *cause)
            }
            Notice::Submodule { path } => (vec![path.clone()], SUBMODULE),
        };
        unshown.extend(paths.into_iter().map(|path| Unshown { path, cause: cause.to_owned() }));
    }
    unshown
}
