//! Entry points for the targets in `fuzz/`. Each may refuse its input, but must not panic or hang.

use std::io::Cursor;

use crate::change::{Change, Comparison, Versions, compare};
use crate::coverage::Coverage;
use crate::report::{Provenance, read_bytes, write_snapshot};
use crate::source::parse_versions;
use crate::symbol::{Candidate, Name, Pattern, bare_name};

/// Any format; whatever is read must also survive a snapshot unchanged.
pub fn report(bytes: &[u8]) {
    let Ok(model) = read_bytes(Box::new(Cursor::new(bytes.to_vec()))) else { return };
    let mut snapshot = Vec::new();
    if write_snapshot(&model, &Provenance::default(), &mut snapshot).is_ok() {
        assert!(read_bytes(Box::new(Cursor::new(snapshot))).is_ok_and(|again| again == model));
    }
    for file in Coverage::new(model).files {
        assert!(file.figures.iter().all(|(_, figure)| figure.covered <= figure.total));
        assert_eq!(file.bodies().len(), file.functions.len());
    }
}

/// Past the checksums, which would otherwise stop nearly every input.
pub fn snapshot(bytes: &[u8]) {
    Coverage::new(crate::report::decode_snapshot_columns(bytes));
}

pub fn diff(bytes: &[u8]) {
    let Ok(change) = Change::parse(bytes) else { return };
    for file in &change.files {
        file.undo(bytes);
        for line in [1, 7, u32::MAX] {
            change.follow(file, line);
            file.old_line(line);
        }
    }
}

/// A pattern and a symbol, on two lines.
pub fn pattern(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (pattern, symbol) = text.split_once('\n').unwrap_or((&text, &text));
    for name in [symbol, &Name::parse(symbol).to_string(), &bare_name(symbol)] {
        Pattern::parse(pattern).iter().for_each(|pattern| {
            pattern.fit(&Candidate::new(name));
        });
    }
}

/// A byte that picks the language, then an old and a new text with a zero byte between them.
pub fn matcher(bytes: &[u8]) {
    const EXTENSIONS: [&str; 11] =
        ["c", "cpp", "rs", "go", "py", "js", "ts", "tsx", "java", "cs", "rb"];
    let Some((language, rest)) = bytes.split_first() else { return };
    let path = format!("a.{}", EXTENSIONS[usize::from(*language) % EXTENSIONS.len()]);
    let text = String::from_utf8_lossy(rest).replace("\r\n", "\n");
    let (old, new) = text.split_once('\0').unwrap_or(("", &text));

    let is_in = |text: &str| {
        let lines = 1..=text.lines().count() as u32;
        move |line: &u32| lines.contains(line)
    };
    let (is_in_old, is_in_new) = (is_in(old), is_in(new));
    let comparison = compare_texts(&path, old, new);
    assert!(comparison.lines.iter().all(|(line, _)| is_in_new(line)));
    for (old_line, destination) in &comparison.destinations {
        assert!(is_in_old(old_line) && is_in_new(&destination.line));
        assert!(destination.parts.iter().all(&is_in_new));
    }
    assert!(!compare_texts(&path, new, new).lines.iter().any(|(_, fate)| fate.is_new()));
}

fn compare_texts(path: &str, old: &str, new: &str) -> Comparison {
    let [new, old] = parse_versions(path, new, old);
    let versions =
        Versions { file: 0, old: old.code, new: new.code, measured: None, is_emptied: false };
    compare(&[versions]).remove(0)
}
