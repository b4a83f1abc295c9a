//! A glob or pattern whose bytes were taken for Latin-1 must match, or the guess may be wrong.

use super::evidence::Piece;
use super::size;
use crate::coverage::{Coverage, Model, Query};
use crate::diagnostic::{Error, Result};
use crate::policy::{GlobIndex, Latin1Texts};

/// `model` is from before the exclusions, which are among the texts.
pub fn confirm_latin1<'a>(
    texts: &Latin1Texts,
    model: &Model,
    tracked: impl FnOnce() -> Piece<&'a [String]>,
) -> Result<()> {
    let refuse = |text: &str, what: &str| {
        let message = format!(
            "{}: `{text}` has bytes that aren't UTF-8, and read as Latin-1 it matches no {what}",
            texts.file
        );
        Err(Error::new(message)
            .help("save the policy in the UTF-8 encoding, and check the spelling"))
    };
    if !texts.globs.is_empty() {
        let listing = tracked();
        let tracked = listing.present().copied().unwrap_or_default();
        let tracked = GlobIndex::new(tracked.iter().map(String::as_str).collect());
        let measured = GlobIndex::new(model.keys().map(String::as_str).collect());
        for glob in &texts.globs {
            if measured.matching(glob).is_empty() && tracked.matching(glob).is_empty() {
                if let Piece::Unavailable(cause) = &listing {
                    return Err(cause.error().clone());
                }
                return refuse(glob.as_str(), "file");
            }
        }
    }
    if !texts.patterns.is_empty() {
        let coverage = Coverage::new(model.clone());
        let files: Vec<usize> = (0..coverage.files.len()).collect();
        let queries: Vec<_> =
            texts.patterns.iter().map(|pattern| Query { pattern, files: &files }).collect();
        let selections = size::named_functions(&texts.file, &coverage.files, &queries)?;
        for (pattern, selected) in texts.patterns.iter().zip(selections) {
            if selected.is_empty() {
                return refuse(pattern.as_str(), "function");
            }
        }
    }
    Ok(())
}
