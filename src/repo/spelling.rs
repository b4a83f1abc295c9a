//! Paths as text: one spelling for all that machines and producers write.

use std::str::FromStr;

use percent_encoding::percent_decode_str;

/// Where toolchains and package managers keep code that is never the project's.
const SYSTEM_PREFIXES: [&str; 11] = [
    "/usr/include/",
    "/usr/lib/",
    "/usr/lib64/",
    "/usr/local/include/",
    "/usr/local/lib/",
    "/opt/homebrew/",
    "/opt/rh/",
    "/Library/",
    "/Applications/",
    "/nix/store/",
    "/rustc/",
];
const SYSTEM_PARTS: [&str; 4] =
    ["/.cargo/registry/", "/.rustup/", ":/Program Files", "/include/c++/"];

pub fn is_system_path(path: &str) -> bool {
    is_absolute(path)
        && (SYSTEM_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
            || SYSTEM_PARTS.iter().any(|part| path.contains(part)))
}

/// Where dependencies are usually installed, although containers build projects there too.
pub fn is_dependency(path: &str) -> bool {
    path.starts_with("/opt/") || path.starts_with("/usr/")
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// With `/`, without `.` or inner `..`, and with an upper-case drive. A closing `/` is kept.
pub fn normalise(raw: &str) -> String {
    let is_odd = |pair: &[u8]| matches!(pair, [b'/', b'/' | b'.'] | [b'\\' | b':', _] | [_, b'\\']);
    if raw.len() > 1 && !raw.starts_with('.') && !raw.as_bytes().windows(2).any(is_odd) {
        return raw.to_owned();
    }
    let mut path = match raw.strip_prefix("file://") {
        Some(url) => percent_decode_str(url.trim_start_matches("localhost")).decode_utf8_lossy(),
        None => raw.into(),
    };
    if path.contains('\\') {
        path = path.replace('\\', "/").into();
    }
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    let (top, rest) =
        path.split_at(if has_drive(path) { 3 } else { usize::from(is_absolute(path)) });
    let mut parts = Vec::new();
    for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            ("..", None) if !top.is_empty() => {}
            _ => parts.push(part),
        }
    }
    let closing = if rest.ends_with('/') && !parts.is_empty() { "/" } else { "" };
    format!("{}{}{closing}", top.to_ascii_uppercase(), parts.join("/"))
}

/// Bazel compiles in a sandbox that mirrors the workspace, under a path that changes every run.
pub fn outside_sandbox(path: &str) -> &str {
    let in_execroot = || Some(path.rsplit_once("/execroot/")?.1.split_once('/')?.1);
    path.strip_prefix("/proc/self/cwd/").or_else(in_execroot).unwrap_or(path)
}

/// `directory` and `path` as one path; `directory` may be empty.
pub fn join(directory: &str, path: &str) -> String {
    if directory.is_empty() { path.to_owned() } else { normalise(&format!("{directory}/{path}")) }
}

/// A prefix to replace in report paths. It matches whole components only.
#[derive(Clone, Debug, PartialEq)]
pub struct Remap {
    from: String,
    to: String,
}

impl Remap {
    pub fn new(from: &str, to: &str) -> Self {
        Remap { from: normalise(&format!("{from}/")), to: normalise(to) }
    }

    /// Applies the longest prefix that fits; the first of equals.
    pub fn apply(all: &[Remap], path: &str) -> Option<String> {
        let fitting = all.iter().rev().filter_map(|remap| Some((remap, remap.rest_of(path)?)));
        let (remap, rest) = fitting.max_by_key(|(remap, _)| remap.from.len())?;
        Some(if rest.is_empty() { remap.to.clone() } else { join(&remap.to, rest) })
    }

    fn rest_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.from.is_empty() {
            return (!is_absolute(path)).then_some(path);
        }
        let whole = (self.from.strip_suffix('/') == Some(path)).then_some("");
        path.strip_prefix(&self.from).or(whole)
    }
}

impl std::fmt::Display for Remap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}={}", if self.from.is_empty() { "./" } else { &self.from }, self.to)
    }
}

impl FromStr for Remap {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((from, to)) if !from.is_empty() => Ok(Remap::new(from, to)),
            _ => Err("write it as FROM=TO, such as `/build/src/=src/`; TO may be empty".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_is_normalised() {
        for (raw, expected) in [
            ("./src//a.c", "src/a.c"),
            ("build/../src/./a.c", "src/a.c"),
            ("../../src/a.c", "../../src/a.c"),
            ("/../a.c", "/a.c"),
            (r"c:\work\src\a.c", "C:/work/src/a.c"),
            (r"\\?\C:\work\a.c", "C:/work/a.c"),
            ("file:///c%3A/my%20work/a.c", "C:/my work/a.c"),
            ("file:///home/a.c", "/home/a.c"),
            ("src/core/", "src/core/"),
        ] {
            assert_eq!(normalise(raw), expected, "{raw}");
        }
    }

    #[test]
    fn the_longest_remap_of_whole_components_applies() {
        let all = [Remap::new("/b", ""), Remap::new("/b/src/", "lib"), Remap::new(".", "app")];
        assert_eq!(Remap::apply(&all, "/b/src/a.c").as_deref(), Some("lib/a.c"));
        assert_eq!(Remap::apply(&all, "/b/src2/a.c").as_deref(), Some("src2/a.c"));
        assert_eq!(Remap::apply(&all, "a.c").as_deref(), Some("app/a.c"));
        assert_eq!(Remap::apply(&all, "/bb/a.c"), None);
    }
}
