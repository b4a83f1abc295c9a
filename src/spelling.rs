//! Paths as text: one spelling for all that machines and producers write.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::percent_decode_str;

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// With `/`, without `.` or inner `..`, and with an upper-case drive. A closing `/` is kept.
pub fn normalise(raw: &str) -> String {
    let is_odd = raw.starts_with('.')
        || memchr::memchr2(b'\\', b':', raw.as_bytes()).is_some()
        || raw.contains("//")
        || raw.contains("/.");
    if !is_odd {
        return raw.to_owned();
    }
    let mut path = match raw.strip_prefix("file://") {
        Some(url) => percent_decode_str(url.trim_start_matches("localhost")).decode_utf8_lossy(),
        None => raw.into(),
    };
    if path.contains('\\') {
        path = path.replace('\\', "/").into();
    }
    // `\\?\UNC\host` is `\\host`, and its closing slash keeps it absolute.
    let verbatim =
        ["//?/UNC", "//./UNC", "//?/", "//./"].iter().find_map(|mark| path.strip_prefix(mark));
    let path = verbatim.unwrap_or(&path);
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

/// Without the `\\?\` that starts a canonical path on Windows. git misreads it, and so do globs.
pub fn without_verbatim(path: &Path) -> PathBuf {
    match path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) {
        Some(rest) => match rest.strip_prefix(r"UNC\") {
            Some(share) => format!(r"\\{share}").into(),
            None => rest.into(),
        },
        None => path.to_owned(),
    }
}

/// A path of this machine with `/`, so that outputs and commands are the same on every platform.
pub fn with_slashes(path: &Path) -> String {
    without_verbatim(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub fn file_name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// Whether `path` is in `directory`, at any depth. An empty one is the root.
pub fn is_under(path: &str, directory: &str) -> bool {
    directory.is_empty()
        || path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `directory` and `path` as one path; `directory` may be empty.
pub fn join(directory: &str, path: &str) -> String {
    if directory.is_empty() { path.to_owned() } else { normalise(&format!("{directory}/{path}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_verbatim_mark_is_taken_off() {
        for (path, expected) in [
            (r"\\?\C:\work\*.info", r"C:\work\*.info"),
            (r"\\?\UNC\host\work", r"\\host\work"),
            ("/work/?.info", "/work/?.info"),
        ] {
            assert_eq!(without_verbatim(Path::new(path)), Path::new(expected));
        }
    }

    #[test]
    fn every_spelling_of_a_path_is_normalised() {
        for (raw, expected) in [
            ("./src//a.c", "src/a.c"),
            ("build/../src/./a.c", "src/a.c"),
            ("../../src/a.c", "../../src/a.c"),
            ("/../a.c", "/a.c"),
            (r"c:\work\src\a.c", "C:/work/src/a.c"),
            (r"\\?\C:\work\a.c", "C:/work/a.c"),
            (r"\\?\UNC\host\work\a.c", "/host/work/a.c"),
            (r"\\host\work\a.c", "/host/work/a.c"),
            ("file:///c%3A/my%20work/a.c", "C:/my work/a.c"),
            ("file:///home/a.c", "/home/a.c"),
            ("src/core/", "src/core/"),
        ] {
            assert_eq!(normalise(raw), expected, "{raw}");
        }
    }
}
