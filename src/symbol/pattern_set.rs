//! Which of many patterns may fit a symbol, so that it is never compared with most of them.

use std::cmp::Reverse;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::pattern::{Candidate, Clue, Pattern};

/// Patterns are known by their indexes in the list that it was made from.
pub struct PatternSet {
    in_raw: Option<Needles>,
    in_readable: Option<Needles>,
    unconditional: Vec<usize>,
}

struct Needles {
    finder: AhoCorasick,
    /// For each needle.
    patterns: Vec<Vec<usize>>,
}

impl PatternSet {
    pub fn new(patterns: &[&Pattern]) -> Self {
        let clues: Vec<Vec<Clue>> = patterns.iter().map(|pattern| pattern.clues()).collect();
        let mut sharers = HashMap::<&str, usize>::default();
        for text in clues.iter().flatten().flatten() {
            *sharers.entry(text).or_default() += 1;
        }
        // A namespace that all the patterns name says nothing about which of them fits.
        let vagueness = |clue: &&Clue| {
            let shortest = clue.iter().map(String::len).min().unwrap_or(0);
            let shared: usize = clue.iter().map(|text| sharers[text.as_str()]).sum();
            (shortest < 3, shared, Reverse(shortest))
        };
        let [mut in_raw, mut in_readable]: [HashMap<&str, Vec<usize>>; 2] = Default::default();
        let mut unconditional = Vec::new();
        for (index, (pattern, clues)) in patterns.iter().zip(&clues).enumerate() {
            let Some(clue) = clues.iter().min_by_key(vagueness) else {
                unconditional.push(index);
                continue;
            };
            for text in clue {
                if !pattern.reads_demangled() {
                    in_raw.entry(text).or_default().push(index);
                }
                // Rust's symbols encode the letters that aren't ASCII.
                if pattern.reads_demangled() || !text.is_ascii() {
                    in_readable.entry(text).or_default().push(index);
                }
            }
        }
        PatternSet {
            in_raw: Needles::new(in_raw),
            in_readable: Needles::new(in_readable),
            unconditional,
        }
    }

    /// Those with no fixed text, which may fit any symbol.
    pub fn unconditional(&self) -> &[usize] {
        &self.unconditional
    }

    /// Of the others, those whose fixed text the symbol holds.
    pub fn may_fit(&self, candidate: &Candidate<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        if let Some(needles) = &self.in_raw {
            found.extend(needles.patterns_in(candidate.raw));
        }
        if let Some(needles) = &self.in_readable {
            found.extend(needles.patterns_in(candidate.readable()));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Needles {
    fn new(patterns: HashMap<&str, Vec<usize>>) -> Option<Self> {
        if patterns.is_empty() {
            return None;
        }
        let (needles, patterns): (Vec<_>, Vec<_>) = patterns.into_iter().unzip();
        let finder = AhoCorasick::new(needles).expect("a policy is far smaller than its limits");
        Some(Needles { finder, patterns })
    }

    fn patterns_in(&self, text: &str) -> impl Iterator<Item = &usize> {
        let hits = self.finder.find_overlapping_iter(text);
        hits.flat_map(|hit| &self.patterns[hit.pattern().as_usize()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pattern_that_fits_is_passed_over() {
        let texts = [
            "shop::Cart::total",
            "shop::*::add",
            "*",
            "_ZN4shop4Cart5totalEv",
            "/Cart::(total|add)/",
            "/^shop::.*add/",
            "/(?i)CART/",
            "/(Till::)?open|x*/",
            "/(Cart)+::t|Till/",
        ];
        let patterns = texts.map(|text| Pattern::parse(text).unwrap());
        let set = PatternSet::new(&patterns.each_ref());
        let mut fitted = [false; 9];
        for raw in ["_ZN4shop4Cart5totalEv", "shop::Cart::total()", "_ZN4shop4Till3addEi", "main"] {
            let candidate = Candidate::new(raw);
            let tried = [&set.may_fit(&candidate), set.unconditional()].concat();
            for (index, pattern) in patterns.iter().enumerate() {
                let fits = pattern.fit(&candidate).is_some();
                assert!(!fits || tried.contains(&index), "{pattern} on {raw}");
                fitted[index] |= fits;
            }
        }
        assert_eq!(fitted, [true; 9]);
        assert!(set.may_fit(&Candidate::new("main")).is_empty());
    }

    #[test]
    fn a_name_that_is_not_ascii_is_tried_only_where_it_occurs() {
        let patterns = ["thé", "gödel", "göd*"].map(|text| Pattern::parse(text).unwrap());
        let set = PatternSet::new(&patterns.each_ref());
        assert!(set.unconditional().is_empty());
        for raw in [
            "gödel",
            "math::gödel()",
            "_RNvC4mathu8gdel_5qa",
            "_ZN4math9g$uf6$del17h0123456789abcdefE",
        ] {
            let candidate = Candidate::new(raw);
            assert!(patterns[1].fit(&candidate).is_some(), "{raw}");
            assert_eq!(set.may_fit(&candidate), [1, 2], "{raw}");
        }
    }
}
