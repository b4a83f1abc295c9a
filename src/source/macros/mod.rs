//! Hides from the grammars of C and C++ the macros that stand where no name can, such as `API` in
//! `class API Name {…}`. They would derail the parser, and how it recovers depends on the layout.
//!
//! Only the parser's copy is blanked. The walk reads the real text, so what is hidden still gives
//! tokens, and an edit to it is still an edit.

mod declaration;
pub mod lexeme;

use std::ops::Range;

use foldhash::HashSet;

pub use self::lexeme::comments;
use self::lexeme::{Lexeme, is_word};

/// How many lexemes on a closing bracket is looked for, which keeps the work linear.
const REACH: usize = 200;
/// How the names start of Qt's macros that take arguments and no semicolon.
const QT_ANNOTATIONS: [&str; 9] = [
    "Q_PROPERTY",
    "Q_ENUM",
    "Q_FLAG",
    "Q_DECLARE_",
    "Q_DISABLE_",
    "Q_INTERFACES",
    "Q_CLASSINFO",
    "Q_PLUGIN_METADATA",
    "QML_",
];

/// Every other byte stays where it was.
pub fn blanked(text: &str) -> String {
    let (lexemes, comments) = lexeme::split(text);
    let mut scan =
        Scan { lexemes: &lexemes, hidden: comments, classes: HashSet::default(), linkages: 0 };
    let mut at = 0;
    while at < lexemes.len() {
        at = match scan.idiom(at) {
            Some(hidden) => scan.hide(hidden),
            None => scan.declaration(at).max(at + 1),
        };
    }
    let mut bytes = text.as_bytes().to_vec();
    for Lexeme { start, text } in scan.hidden {
        let own = bytes[start..start + text.len()].iter_mut();
        own.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).expect("only whole characters were replaced")
}

struct Scan<'a> {
    lexemes: &'a [Lexeme<'a>],
    hidden: Vec<Lexeme<'a>>,
    /// By which constructors are known.
    classes: HashSet<&'a str>,
    /// How many hidden `extern "C" {` are open.
    linkages: usize,
}

/// `API`, or `__wur` and `_In_` as system headers have them.
pub fn looks_like_macro(word: &str) -> bool {
    is_word(word)
        && word.len() > 1
        && (!word.contains(|c: char| c.is_ascii_lowercase())
            || word.starts_with("__")
            || word.starts_with('_') && word.ends_with('_'))
}

fn is_annotation(word: &str) -> bool {
    looks_like_macro(word)
        && (QT_ANNOTATIONS.iter().any(|start| word.starts_with(start))
            || word.contains("DEPRECATE")
            || word.contains("ATTRIBUTE")
            || word.ends_with('_') && word.starts_with('_') && !word.starts_with("__"))
}

impl<'a> Scan<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.lexemes.get(at).map_or("", |lexeme| lexeme.text)
    }

    fn before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |at| self.text(at))
    }

    /// Returns the index after them.
    fn hide(&mut self, lexemes: Range<usize>) -> usize {
        self.hidden.extend(&self.lexemes[lexemes.clone()]);
        lexemes.end
    }

    /// The first of these marks from `at` on.
    fn first_of(&self, at: usize, marks: &[&str]) -> &'a str {
        (at..at + REACH).map(|at| self.text(at)).find(|text| marks.contains(text)).unwrap_or("")
    }

    /// The index after the brackets that open at `at`, unless they hold a statement.
    fn after_brackets(&self, at: usize, [open, close]: [&str; 2]) -> Option<usize> {
        if self.text(at) != open {
            return None;
        }
        let mut depth = 0;
        for at in at..at + REACH {
            match self.text(at) {
                text if text == open => depth += 1,
                text if text == close && depth == 1 => return Some(at + 1),
                text if text == close => depth -= 1,
                text if matches!(text, ";" | "{" | "}") || text.starts_with('#') => return None,
                _ => {}
            }
        }
        None
    }

    fn after_arguments(&self, at: usize) -> Option<usize> {
        self.after_brackets(at, ["(", ")"])
    }

    /// What is known by its very words.
    fn idiom(&mut self, at: usize) -> Option<Range<usize>> {
        let (before, next) = (self.before(at), self.text(at + 1));
        let is_guarded = |length: usize| {
            before.contains("__cplusplus") && self.text(at + length).starts_with('#')
        };
        match self.text(at) {
            // `if likely(x)`
            "if" | "while" if is_word(next) && next != "constexpr" && self.text(at + 2) == "(" => {
                Some(at + 1..at + 2)
            }
            "public" | "protected" | "private" if is_word(next) && self.text(at + 2) == ":" => {
                Some(at + 1..at + 2)
            }
            "signals" | "Q_SIGNALS" if next == ":" && !matches!(before, "?" | "case" | "::") => {
                (is_word(self.text(at + 2))).then_some(at..at + 2)
            }
            "emit" | "Q_EMIT" if is_word(next) => Some(at..at + 1),
            // Its braces are in different `#ifdef`s, and the grammar wants them nested.
            "extern" if next == "\"C\"" && self.text(at + 2) == "{" && is_guarded(3) => {
                self.linkages += 1;
                Some(at..at + 3)
            }
            "}" if self.linkages > 0 && is_guarded(1) => {
                self.linkages -= 1;
                Some(at..at + 1)
            }
            _ => None,
        }
    }
}
