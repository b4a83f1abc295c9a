//! Unified diffs, from git or from `diff -u`, with any amount of context.
//!
//! Written here because a gate must notice a diff that is cut off, and must take any encoding.

use std::path::MAIN_SEPARATOR;

use super::diff::{Diff, Submodule};
use super::file::{Edit, FileChange};
use super::unshown::{self, Notice, Sides};
use crate::text::decode;

#[derive(Default)]
struct Header {
    /// The two names on a `diff --git` line, prefixes and all.
    git: Option<(String, String)>,
    minus: Option<String>,
    plus: Option<String>,
    renamed_from: Option<String>,
    renamed_to: Option<String>,
    is_new: bool,
    is_deleted: bool,
    /// Whether it gives the mode of a plain file, which a submodule never has.
    is_plain_file: bool,
}

/// A diff's lines with their numbers, and without line ends.
type Lines<'a> = std::iter::Peekable<Box<dyn Iterator<Item = (usize, &'a [u8])> + 'a>>;

impl Diff {
    /// The error names the line of the diff.
    pub fn parse(text: &[u8]) -> Result<Diff, String> {
        read(text)
    }
}

fn read(diff: &[u8]) -> Result<Diff, String> {
    let lines = diff.strip_suffix(b"\n").unwrap_or(diff).split(|&byte| byte == b'\n');
    let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let mut lines: Lines<'_> =
        (Box::new((1_usize..).zip(lines)) as Box<dyn Iterator<Item = _>>).peekable();
    let mut entries: Vec<(Header, FileChange)> = Vec::new();
    let mut notices = Vec::new();
    let mut last_line = 0;
    // `diff -r` writes nothing but files and notices, though in the user's language.
    let is_recursive = diff.split(|&byte| byte == b'\n').any(is_recursive_command);
    while let Some((number, line)) = lines.next() {
        last_line = number;
        let field = |prefix: &str| line.strip_prefix(prefix.as_bytes()).map(name);
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            entries.push((
                Header { git: Some(git_names(names)), ..Header::default() },
                FileChange::default(),
            ));
        } else if line.starts_with(b"diff --cc ") || line.starts_with(b"diff --combined ") {
            return Err(format!(
                "line {number}: this is a merge's combined diff; diff against one parent instead"
            ));
        } else if let Some(minus) = field("--- ") {
            let Some((_, plus)) = lines.next_if(|(_, next)| next.starts_with(b"+++ ")) else {
                continue;
            };
            if entries
                .last()
                .is_none_or(|(header, _)| header.git.is_none() || header.minus.is_some())
            {
                entries.push(Default::default());
            }
            if let Some((header, _)) = entries.last_mut() {
                (header.minus, header.plus) = (Some(minus), Some(name(&plus[4..])));
            }
            if !lines.peek().is_some_and(|(_, next)| next.starts_with(b"@@ ")) {
                return Err(format!(
                    "line {}: the diff is cut off after a file's names",
                    number + 1
                ));
            }
        } else if let Some((header, file)) = entries.last_mut()
            && header.plus.is_none()
            && !file.is_binary
            && (line.starts_with(b"Binary files ") || line == b"GIT binary patch")
        {
            file.is_binary = true;
        } else if let found = unshown::notices(line)
            && !found.is_empty()
        {
            notices.extend(found);
        } else if is_recursive
            && line.first().is_some_and(|&first| first.is_ascii_alphabetic() || !first.is_ascii())
            && !is_recursive_command(line)
        {
            return Err(format!(
                "line {number}: this may stand for a changed file; run `diff` with `LC_ALL=C` and `-N`"
            ));
        } else if let Some((header, file)) = entries.last_mut() {
            if line.starts_with(b"@@") {
                hunk(number, line, &mut lines, &mut file.edits)?;
            } else if line.starts_with(b"+") && header.plus.is_some() && !line.starts_with(b"+++") {
                return Err(format!(
                    "line {number}: an added line is outside any hunk; was the diff edited?"
                ));
            }
            header.renamed_from = field("rename from ").or(header.renamed_from.take());
            header.renamed_to =
                field("rename to ").or(field("copy to ")).or(header.renamed_to.take());
            header.is_new |= line.starts_with(b"new file mode") || line.starts_with(b"copy from ");
            header.is_deleted |= line.starts_with(b"deleted file mode");
            header.is_plain_file |= line.ends_with(b" 100644") || line.ends_with(b" 100755");
        }
    }
    let final_line = diff.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_header =
        [&b"diff --git "[..], b"--- "].iter().any(|start| final_line.starts_with(start));
    if entries.last().is_some_and(|(header, file)| {
        header.plus.is_none()
            && !file.is_binary
            && (is_header
                || final_line.starts_with(b"index ") && !header.is_new && !header.is_deleted)
    }) {
        return Err(format!("line {last_line}: the diff is cut off in a file's header"));
    }
    if entries.is_empty()
        && notices.is_empty()
        && !is_only_submodules(diff)
        && !diff.trim_ascii().is_empty()
    {
        return Err("line 1: this is not a unified diff".to_owned());
    }
    assemble(entries, notices)
}

/// Such as `diff -ru old/a.c new/a.c`; Mercurial's `diff -r REV` is not.
fn is_recursive_command(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"diff ") else { return false };
    let mut options = rest.split(|&byte| byte == b' ').filter(|word| word.starts_with(b"-"));
    let is_unified = |word: &[u8]| {
        word.starts_with(b"--unified")
            || !word.starts_with(b"--")
                && word.iter().any(|letter| letter.eq_ignore_ascii_case(&b'u'))
    };
    let is_recursive =
        |word: &[u8]| word == b"--recursive" || !word.starts_with(b"--") && word.contains(&b'r');
    options.clone().any(is_unified) && options.any(is_recursive)
}

/// git has a line even for a submodule that is gone, or that only holds untracked files.
fn is_only_submodules(diff: &[u8]) -> bool {
    diff.trim_ascii().split(|&byte| byte == b'\n').all(|line| line.starts_with(b"Submodule "))
}

fn assemble(entries: Vec<(Header, FileChange)>, mut notices: Vec<Notice>) -> Result<Diff, String> {
    notices.retain(|notice| match notice {
        Notice::Submodule { path } => !shows_inside(&entries, path),
        _ => true,
    });
    let (mut files, mut submodules, mut sides) = (Vec::new(), Vec::new(), Vec::new());
    for (header, file) in entries {
        if let (None, Some(old), Some(new)) = (&header.git, &header.minus, &header.plus) {
            sides.extend(Sides::of(old, new));
        }
        let commits = if header.is_plain_file { None } else { submodule_commits(&file.edits) };
        let file = with_paths((header, file));
        match (commits, file.path.clone()) {
            (None, _) => files.push(file),
            (Some([old_commit, Some(commit)]), Some(path)) => {
                let old_path = file.old_path.unwrap_or_else(|| path.clone());
                submodules.push(Submodule { old_path, path, old_commit, commit });
            }
            // A submodule that is gone has no code left to judge.
            (Some(_), _) => {}
        }
    }
    let unshown = unshown::from_notices(&notices, sides);
    Ok(Diff { files: distinct(files)?, submodules, unshown })
}

/// Whether the diff has a submodule's own files. git names those that were renamed from the
/// submodule's top, so that they would be looked for in the wrong place.
fn shows_inside(entries: &[(Header, FileChange)], submodule: &str) -> bool {
    let directory = format!("{submodule}/");
    let is_inside = |name: &String| {
        name.starts_with(&directory)
            || name.split_once('/').is_some_and(|(_, rest)| rest.starts_with(&directory))
    };
    let headers = entries.iter().map(|(header, _)| header);
    let inside: Vec<&Header> = headers
        .filter(|header| header.git.as_ref().is_some_and(|(old, _)| is_inside(old)))
        .collect();
    !inside.is_empty() && inside.iter().all(|header| header.renamed_to.is_none())
}

/// The old and the new commit, if these are the edits by which git shows a submodule.
fn submodule_commits(edits: &[Edit]) -> Option<[Option<String>; 2]> {
    let [edit] = edits else { return None };
    let commit = |lines: &[Box<[u8]>]| match lines {
        [] => Some(None),
        [line] => {
            let id = line.strip_prefix(b"Subproject commit ")?;
            Some(Some(decode(id.strip_suffix(b"-dirty").unwrap_or(id)).into_owned()))
        }
        _ => None,
    };
    Some([commit(&edit.removed)?, commit(&edit.added)?])
}

/// Line numbers mean nothing if a file changes twice, as in a series of patches.
fn distinct(mut files: Vec<FileChange>) -> Result<Vec<FileChange>, String> {
    let is_told = |file: &FileChange| !file.edits.is_empty();
    let mut told = std::collections::BTreeSet::new();
    for path in files.iter().filter(|file| is_told(file)).filter_map(|file| file.path.clone()) {
        if let Some(repeated) = told.replace(path) {
            return Err(format!(
                "`{repeated}` is changed twice; give one diff of the whole change, not a series"
            ));
        }
    }
    files
        .retain(|file| is_told(file) || file.path.as_ref().is_none_or(|path| !told.contains(path)));
    Ok(files)
}

fn with_paths((header, file): (Header, FileChange)) -> FileChange {
    let (old, new) =
        header.git.clone().or(header.minus.clone().zip(header.plus.clone())).unwrap_or_default();
    let is_absent = |name: &Option<String>| name.as_deref() == Some("/dev/null");
    let (is_new, is_deleted) =
        (header.is_new || is_absent(&header.minus), header.is_deleted || is_absent(&header.plus));
    let rest = |name: &str| name.split_once('/').map(|(_, rest)| rest.to_owned());
    let path = match (old.as_str(), new.as_str()) {
        ("/dev/null", only) | (only, "/dev/null")
            if only.starts_with("a/") || only.starts_with("b/") =>
        {
            only[2..].to_owned()
        }
        (only, "/dev/null") => only.to_owned(),
        // Prefixes such as `a/` and `b/` are known by differing where the rest doesn't.
        _ if old != new && rest(&old) == rest(&new) => rest(&new).unwrap_or(new),
        _ => new,
    };
    let path = path.trim_start_matches("./");
    FileChange {
        old_path: (!is_new).then(|| header.renamed_from.unwrap_or(path.to_owned())),
        path: (!is_deleted).then(|| header.renamed_to.unwrap_or(path.to_owned())),
        ..file
    }
}

/// Unquoted names may hold spaces, so the two are split where they are of one length.
fn git_names(names: &[u8]) -> (String, String) {
    let (old, new) = names.split_at(names.len() / 2);
    (name(old), name(new.strip_prefix(b" ").unwrap_or(new)))
}

/// A name as git writes it: C-quoted if unusual, else up to a tab.
fn name(text: &[u8]) -> String {
    let Some(quoted) = text.strip_prefix(b"\"") else {
        // A backslash in a name gets it quoted, so this one is Windows' separator.
        return decode(text.split(|&byte| byte == b'\t').next().unwrap_or(text))
            .trim_end()
            .replace('\\', "/");
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted);
    loop {
        let (byte, length) = match rest {
            [] | [b'"', ..] => return decode(&bytes).replace(MAIN_SEPARATOR, "/"),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', escaped, ..] => (
                b"abtnvfr"
                    .iter()
                    .position(|own| own == escaped)
                    .map_or(*escaped, |at| 7 + at as u8),
                2,
            ),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// `-12,3` as the first line and the count. An empty range names the line before it.
fn range(text: &str) -> Option<(u32, u32)> {
    let (start, count) = text.get(1..)?.split_once(',').unwrap_or((text.get(1..)?, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    let start = start.checked_add(u32::from(count == 0)).filter(|start| *start > 0)?;
    start.checked_add(count).map(|_| (start, count))
}

fn hunk(
    number: usize,
    header: &[u8],
    lines: &mut Lines<'_>,
    edits: &mut Vec<Edit>,
) -> Result<(), String> {
    let header = String::from_utf8_lossy(header);
    let mut words = header.split(' ').skip(1);
    let ranges = words
        .next()
        .and_then(range)
        .zip(words.next().and_then(range))
        .filter(|_| words.next() == Some("@@"));
    let follows = |((old, _), (new, _)): &(_, _)| {
        edits.last().is_none_or(|last| last.old_end() <= *old && last.new_end() <= *new)
    };
    let ((mut old, old_count), (mut new, new_count)) =
        ranges.filter(follows).ok_or(format!("line {number}: the hunk's header is malformed"))?;
    let (old_end, new_end) = (old + old_count, new + new_count);
    let mut edit: Option<Edit> = None;
    while old < old_end || new < new_end {
        let cut = || format!("line {number}: the diff is cut off inside this hunk");
        let (_, line) = lines.next().ok_or_else(cut)?;
        let open = || Edit { old_start: old, new_start: new, ..Edit::default() };
        match line.split_first() {
            Some((b'\\', _)) => {}
            Some((b'-', text)) if old < old_end => {
                edit.get_or_insert_with(open).removed.push(content(text));
                old += 1;
            }
            Some((b'+', text)) if new < new_end => {
                edit.get_or_insert_with(open).added.push(content(text));
                new += 1;
            }
            // Editors strip the lone space of an empty context line.
            Some((b' ', _)) | None if old < old_end && new < new_end => {
                edits.extend(edit.take().and_then(trimmed));
                (old, new) = (old + 1, new + 1);
            }
            _ => return Err(cut()),
        }
    }
    edits.extend(edit.and_then(trimmed));
    Ok(())
}

fn content(text: &[u8]) -> Box<[u8]> {
    text.strip_suffix(b"\r").unwrap_or(text).into()
}

/// Without the lines at either end that only had their line ending changed.
fn trimmed(mut edit: Edit) -> Option<Edit> {
    let same = edit.removed.iter().zip(&edit.added).take_while(|(old, new)| old == new).count();
    edit.removed.drain(..same);
    edit.added.drain(..same);
    (edit.old_start, edit.new_start) = (edit.old_start + same as u32, edit.new_start + same as u32);
    while !edit.added.is_empty() && edit.removed.last() == edit.added.last() {
        edit.removed.pop();
        edit.added.pop();
    }
    (edit.removed.len() + edit.added.len() > 0).then_some(edit)
}
