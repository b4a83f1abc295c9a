//! Entry points for the targets in `fuzz/`. Each may refuse its input, but must not panic or hang.

use std::io::Cursor;

use crate::change::Change;
use crate::coverage::Coverage;
use crate::report::{Provenance, read_bytes, write_snapshot};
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
