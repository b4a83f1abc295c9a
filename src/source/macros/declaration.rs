//! A declaration has room for one type and one name. Any other words in it are macros.

use std::ops::Range;

use super::lexeme::is_word;
use super::{Scan, is_annotation, looks_like_macro};

#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// Says something of a declaration, and is neither its type nor its name.
    Specifier,
    BuiltinType,
    ClassKey,
    /// Starts something that no type may stand before.
    Opener,
    /// Belongs to a statement or an expression.
    Keyword,
    Name,
}

fn kind_of(text: &str) -> Option<Word> {
    Some(match text {
        "static" | "extern" | "inline" | "const" | "volatile" | "constexpr" | "consteval"
        | "constinit" | "virtual" | "explicit" | "friend" | "mutable" | "register" | "restrict"
        | "thread_local" | "typename" | "override" | "final" | "noexcept" => Word::Specifier,
        "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed"
        | "unsigned" | "auto" => Word::BuiltinType,
        "class" | "struct" | "union" | "enum" => Word::ClassKey,
        "public" | "protected" | "private" | "template" | "typedef" | "using" | "namespace" => {
            Word::Opener
        }
        "return" | "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default"
        | "goto" | "break" | "continue" | "try" | "catch" | "throw" | "new" | "delete"
        | "sizeof" | "co_return" | "co_await" | "co_yield" | "and" | "or" | "not" | "xor"
        | "bitand" | "bitor" | "compl" | "not_eq" | "and_eq" | "or_eq" | "xor_eq" | "requires"
        | "concept" | "import" | "export" | "module" | "asm" | "__asm" | "__asm__"
        | "__attribute__" | "__declspec" | "decltype" | "alignas" => Word::Keyword,
        _ if is_word(text) => Word::Name,
        _ => return None,
    })
}

/// A type or a name, or what may be a macro.
struct Part {
    lexemes: Range<usize>,
    is_lone_name: bool,
}

impl Scan<'_> {
    /// Reads the words from `start` on, and returns the index after them.
    pub fn declaration(&mut self, start: usize) -> usize {
        let (parts, end) = self.parts(start);
        let Some(last) = parts.last() else { return end };
        let is_pointer = |mark: &str| matches!(mark, "*" | "&" | "&&");
        let next = self.text(end);
        let is_constructor = next == "(" && self.is_constructor(last);
        let room = match kind_of(next) {
            Some(Word::Opener) if self.opens(end) => 0,
            Some(Word::ClassKey) if is_word(self.text(end + 1)) => 0,
            _ if next == "~" => 0,
            _ if is_constructor || is_pointer(next) || is_pointer(self.before(start)) => 1,
            _ => 2,
        };
        self.hide_surplus(&parts, room, next == "(");
        if next == "(" && parts.len() >= room {
            self.hide_after_parameters(end);
        }
        end
    }

    /// In C, these are ordinary names.
    fn opens(&self, at: usize) -> bool {
        matches!(self.text(at + 1), ":" | "<" | "{") || is_word(self.text(at + 1))
    }

    fn parts(&mut self, start: usize) -> (Vec<Part>, usize) {
        let (mut parts, mut at, mut has_builtin) = (Vec::new(), start, false);
        loop {
            let (first, text) = (at, self.text(at));
            if is_annotation(text)
                && parts.iter().all(|part: &Part| looks_like_macro(self.text(part.lexemes.start)))
                && let Some(end) = self.after_arguments(at + 1)
                && (is_word(self.text(end)) || matches!(self.text(end), "}" | "~"))
            {
                at = self.hide(at..end);
                continue;
            }
            match kind_of(text) {
                Some(Word::Specifier) => {
                    at += 1;
                    continue;
                }
                Some(Word::BuiltinType) => {
                    at += 1;
                    if std::mem::replace(&mut has_builtin, true) {
                        continue;
                    }
                }
                Some(Word::ClassKey) if parts.is_empty() => match self.class_head(at) {
                    Some(end) => return (parts, end),
                    None => at = self.after_name(at + 1),
                },
                // What follows is part of its name.
                Some(Word::Name) if text == "operator" => {
                    parts.push(Part { lexemes: at..at + 1, is_lone_name: false });
                    return (parts, self.after_operator(at));
                }
                Some(Word::Name) if !matches!(text, "signals" | "Q_SIGNALS") => {
                    at = self.after_name(at);
                }
                _ => return (parts, at),
            }
            let is_lone_name = at == first + 1 && kind_of(text) == Some(Word::Name);
            parts.push(Part { lexemes: first..at, is_lone_name });
        }
    }

    /// With its qualifiers and template arguments.
    fn after_name(&self, mut at: usize) -> usize {
        while kind_of(self.text(at)) == Some(Word::Name) {
            if self.text(at) == "operator" {
                return self.after_operator(at);
            }
            at = self.after_brackets(at + 1, ["<", ">"]).unwrap_or(at + 1);
            if self.text(at) != "::" {
                break;
            }
            at += 1 + usize::from(self.text(at + 1) == "~");
        }
        at
    }

    fn after_operator(&self, at: usize) -> usize {
        const LONGEST_NAME: usize = 8;
        (at + 2..at + LONGEST_NAME).find(|&at| self.text(at) == "(").unwrap_or(at + 1)
    }

    fn is_constructor(&self, name: &Part) -> bool {
        let Range { start, end } = name.lexemes;
        let own = self.text(end - 1);
        self.before(end - 1) == "~"
            || self.classes.contains(own)
            || (start..end - 1).any(|at| self.text(at) == own)
    }

    fn hide_surplus(&mut self, parts: &[Part], room: usize, is_function: bool) {
        let Some(surplus) = parts.len().checked_sub(room).filter(|&count| count > 0) else {
            return;
        };
        let last = parts.len() - 1;
        let is_macro = |at: &usize| looks_like_macro(self.text(parts[*at].lexemes.start));
        let lone = (0..parts.len()).filter(|&at| parts[at].is_lone_name);
        let (mut hidden, mut others): (Vec<_>, Vec<_>) = lone.partition(is_macro);
        if is_function && hidden.pop_if(|at| *at == last).is_some() {
            // In `int name ALIGNED(8)`, nothing shows which of the two is declared.
            others.clear();
        }
        hidden.extend(others.into_iter().filter(|&at| at != last));
        for at in hidden.into_iter().take(surplus) {
            self.hide(parts[at].lexemes.clone());
        }
    }

    /// `void f() const NOTHROW REQUIRES(lock);`
    fn hide_after_parameters(&mut self, open: usize) {
        let Some(mut at) = self.after_arguments(open) else { return };
        let mut macros = Vec::new();
        while let Some(kind @ (Word::Specifier | Word::Name)) = kind_of(self.text(at)) {
            let end = self.after_arguments(at + 1).unwrap_or(at + 1);
            if kind == Word::Name {
                if !looks_like_macro(self.text(at)) || macros.len() == 8 {
                    return;
                }
                macros.push(at..end);
            }
            at = end;
        }
        if matches!(self.text(at), ";" | "{" | "=" | ":" | "->") {
            macros.into_iter().for_each(|lexemes| _ = self.hide(lexemes));
        }
    }

    /// `class API Name final : Base {`. `None` if it is only a type, as in `struct point p {1, 2}`.
    fn class_head(&mut self, key: usize) -> Option<usize> {
        let (mut words, mut at) = (Vec::new(), key + 1);
        while kind_of(self.text(at)) == Some(Word::Name) && words.len() < 8 {
            let arguments =
                self.after_arguments(at + 1).filter(|_| looks_like_macro(self.text(at)));
            let end = arguments.unwrap_or_else(|| self.after_name(at));
            words.push(at..end);
            at = end;
        }
        at += usize::from(self.text(at) == "final");
        let is_class = self.text(key) == "class";
        let is_head = match self.text(at) {
            ";" => is_class,
            ":" => self.first_of(at, &["{", ";", "}"]) == "{" && self.before(key) != "(",
            "{" => is_class || words.len() == 1 || self.first_of(at, &[";", "}"]) == ";",
            _ => false,
        };
        if !is_head || words.iter().any(|word| self.text(word.end - 1) == ")") && words.len() == 1 {
            return None;
        }
        let plain = words.iter().rposition(|word| !looks_like_macro(self.text(word.start)));
        let name = words.remove(plain.or(words.len().checked_sub(1))?);
        self.classes.insert(self.text(name.start));
        words.into_iter().for_each(|lexemes| _ = self.hide(lexemes));
        Some(at)
    }
}
