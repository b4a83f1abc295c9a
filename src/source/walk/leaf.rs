//! Nodes that become tokens: words, marks, literals and the text of JSX.

use tree_sitter::Node;

use super::builder::{Builder, first_line, last_line};
use crate::source::code::{Role, STRING, WORD, hash};
use crate::source::grammar::Traits;
use crate::source::language::Family;
use crate::source::literal;

impl Builder<'_> {
    /// Moves on to a node. Text that the grammar hides between nodes is a token too, so that no edit is.
    pub fn reach(&mut self, node: Node<'_>) -> (u32, u32) {
        let lines = (first_line(node), last_line(node));
        let between = self.text.get(self.read_to..node.start_byte()).unwrap_or("");
        let hidden = between
            .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\\' | ';' | '\u{feff}'));
        if !hidden.is_empty() && self.grammar.language.family == Family::C {
            self.macro_body(between, lines.0 - between.matches('\n').count() as u32);
        } else if !hidden.is_empty() {
            self.push(hash(WORD, hidden), (lines.0, lines.0), Role::Other, false);
        }
        self.read_to = self.read_to.max(node.end_byte());
        lines
    }

    pub fn skip(&mut self, node: Node<'_>) {
        let lines = self.reach(node);
        self.occupy(lines);
    }

    pub fn comment(&mut self, node: Node<'_>) {
        let text = self.text_of(node);
        self.reach(node);
        self.is_renumbered |= text.starts_with("//line ") || text.starts_with("/*line ");
        self.comments.push(node.byte_range());
    }

    pub fn word(&mut self, node: Node<'_>, traits: &Traits, is_member: bool, declares: bool) {
        let (text, lines, family) =
            (self.text_of(node), self.reach(node), self.grammar.language.family);
        self.occupy(lines);
        match traits.name {
            _ if traits.is_name => {
                let role = if traits.is_member || is_member { Role::Member } else { Role::Name };
                let name = hash(WORD, text);
                // In `const {a} = b`, another name would read another property.
                let declares = declares
                    && traits.name != "shorthand_property_identifier_pattern"
                    && !is_special_method(text)
                    && !self.outer_names.contains(&name);
                return self.push(name, lines, role, declares);
            }
            _ if traits.is_number => {
                return self.push(
                    hash(WORD, &literal::number(text, family)),
                    lines,
                    Role::Other,
                    false,
                );
            }
            "preproc_arg" => return self.macro_body(text, lines.0),
            "string_start" => {
                return self.push(
                    hash(STRING, &literal::python_prefix(text)),
                    lines,
                    Role::Other,
                    false,
                );
            }
            "string_end" => return self.push(STRING, lines, Role::Other, false),
            "string_content" if family == Family::Python => {
                return self.push(
                    hash(STRING, &literal::without_escaped_quotes(text)),
                    lines,
                    Role::Other,
                    false,
                );
            }
            "=" | ":=" => self.note(|signs| signs.assigns = true),
            "constexpr" | "consteval" => self.note(|signs| signs.is_constexpr = true),
            "preproc_directive" => self.is_renumbered |= text.ends_with("line"),
            _ => {}
        }
        // `#  if` is `#if`.
        let hash = if text.starts_with('#') && !node.is_named() {
            hash(WORD, traits.name)
        } else {
            hash(WORD, text)
        };
        self.push(hash, lines, Role::Other, false);
    }

    fn macro_body(&mut self, text: &str, mut line: u32) {
        let (mut counted_to, mut previous) = (0, "");
        for (at, word) in literal::macro_words(text) {
            line += text[counted_to..at].matches('\n').count() as u32;
            counted_to = at;
            self.occupy((line, line));
            let content = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let continues = previous.starts_with('"') && literal::joins(previous, word);
            previous = word;
            if let Some(content) = content {
                if !(continues && self.join_string(content, line)) {
                    self.push(hash(STRING, content), (line, line), Role::Other, false);
                }
                continue;
            }
            let role = if word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                Role::Name
            } else {
                Role::Other
            };
            self.push(hash(WORD, word), (line, line), role, false);
        }
    }

    /// `continues` says that the last token is a literal which this one is joined to.
    pub fn string(&mut self, node: Node<'_>, outer: &str, continues: bool) {
        let (text, lines, family) =
            (self.text_of(node), self.reach(node), self.grammar.language.family);
        self.occupy(lines);
        let (prefix, content) = literal::string(text, family);
        if !prefix.is_empty() {
            self.push(hash(WORD, &prefix), (lines.0, lines.0), Role::Other, false);
        } else if continues && self.join_string(&content, lines.1) {
            return;
        }
        if family == Family::Rust && outer == "token_tree" {
            return self.format_string(&content, lines);
        }
        // `{'a': 1}` is `{a: 1}`.
        let is_key = family.is_script()
            && node.next_sibling().is_some_and(|next| next.kind() == ":")
            && matches!(outer, "pair" | "property_signature");
        self.push(hash(if is_key { WORD } else { STRING }, &content), lines, Role::Other, false);
    }

    /// Adds to the open unit's last token, if it has one.
    fn join_string(&mut self, content: &str, last_line: u32) -> bool {
        let Some(last) = self.pending.last_mut() else { return false };
        last.hash = hash(last.hash, content);
        last.extra_lines = last_line.saturating_sub(last.line).try_into().unwrap_or(u16::MAX);
        true
    }

    /// Rust's macros read `{name}` as a use of that name.
    fn format_string(&mut self, content: &str, lines: (u32, u32)) {
        let mut rest = content;
        while let Some(open) = rest.find('{') {
            let is_escaped = rest[open + 1..].starts_with('{');
            let (before, after) = rest.split_at(open + 1 + usize::from(is_escaped));
            self.push(hash(STRING, before), lines, Role::Other, false);
            let length =
                after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len());
            rest = after;
            if !is_escaped && length > 0 && after[length..].starts_with(['}', ':']) {
                self.push(hash(WORD, &after[..length]), lines, Role::Name, false);
                rest = &after[length..];
            }
        }
        self.push(hash(STRING, rest), lines, Role::Other, false);
    }

    /// The text of a JSX element up to `end`. Space at either end counts only without a line break in it.
    pub fn jsx_text(&mut self, end: Node<'_>) {
        let text = self.text.get(self.read_to..end.start_byte()).unwrap_or("");
        let mut line = first_line(end) - text.matches('\n').count() as u32;
        let (mut rest, mut is_first) = (text, true);
        while !rest.is_empty() {
            let (space, after) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
            let (word, after) = after
                .split_at(after.find(|c: char| c.is_ascii_whitespace()).unwrap_or(after.len()));
            if !space.is_empty() && (!space.contains('\n') || !is_first && !word.is_empty()) {
                self.jsx_space(line);
            }
            line += space.matches('\n').count() as u32;
            if !word.is_empty() {
                self.occupy((line, line));
                self.push(hash(STRING, word), (line, line), Role::Other, false);
            }
            (rest, is_first) = (after, false);
        }
        self.read_to = self.read_to.max(end.start_byte());
    }

    pub fn jsx_space(&mut self, line: u32) {
        let space = hash(STRING, " ");
        if self.pending.last().is_none_or(|last| last.hash != space) {
            self.push(space, (line, line), Role::Other, false);
        }
    }
}

/// Python gives `__lt__` and its like their meaning.
fn is_special_method(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
