//! What is compared.

use crate::coverage::MeasuredFile;
use crate::source::{Code, Unit};

/// One file's versions. Either may be empty.
pub struct Versions<'a> {
    /// Its index in the change.
    pub file: usize,
    pub old: Code,
    pub new: Code,
    /// Today's coverage of it.
    pub measured: Option<&'a MeasuredFile>,
    /// No code is left in it, so today's reports can't say whether it was measured.
    pub is_emptied: bool,
}

impl Versions<'_> {
    /// Whether only the layout differs, so that no other file has a bearing on it.
    pub fn differs_only_in_layout(&self) -> bool {
        let (old, new) = (&self.old, &self.new);
        let is_same = |(old, new): (&Unit, &Unit)| {
            (old.parent, &old.tokens, old.shape) == (new.parent, &new.tokens, new.shape)
        };
        old.tokens.iter().map(|token| token.hash).eq(new.tokens.iter().map(|token| token.hash))
            && old.units.len() == new.units.len()
            && old.units.iter().zip(&new.units).all(is_same)
    }
}
