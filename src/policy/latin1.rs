//! The globs and patterns that hold bytes which aren't UTF-8.
//!
//! Those bytes read as Latin-1, which is a guess. The gate checks that each of these matches
//! something, because under a wrong guess its rule would be switched off unnoticed.

use encoding_rs::Encoding;

use super::{Glob, Policy};
use crate::symbol::Pattern;
use crate::text::decode;

#[derive(Clone, Debug, Default)]
pub struct Latin1Texts {
    /// The policy's, for messages.
    pub file: String,
    pub globs: Vec<Glob>,
    pub patterns: Vec<Pattern>,
}

impl Latin1Texts {
    pub(super) fn of(policy: &Policy, file: &str, bytes: &[u8]) -> Self {
        let is_utf16 = Encoding::for_bom(bytes).is_some_and(|(own, _)| !own.is_ascii_compatible());
        if is_utf16 || str::from_utf8(bytes).is_ok() {
            return Latin1Texts::default();
        }
        let mut guessed = foldhash::HashSet::default();
        for chunk in bytes.utf8_chunks() {
            guessed.extend(decode(chunk.invalid()).chars());
        }
        // An `é` may be there in both encodings, so the character alone proves nothing.
        let certain = String::from_utf8_lossy(bytes);
        let is_guessed =
            |text: &str| text.chars().any(|c| guessed.contains(&c)) && !certain.contains(text);

        let Policy { exclude, rules, waivers, .. } = policy;
        let lists = rules.iter().map(|rule| &rule.paths).chain([&exclude.paths]);
        let globs = lists
            .flat_map(|list| list.positive.iter().chain(&list.negative))
            .chain(waivers.iter().filter_map(|waiver| waiver.path.as_ref()));
        let patterns = policy.patterns();
        Latin1Texts {
            file: file.to_owned(),
            globs: globs.filter(|glob| is_guessed(glob.as_str())).cloned().collect(),
            patterns: patterns.filter(|pattern| is_guessed(pattern.as_str())).cloned().collect(),
        }
    }
}
