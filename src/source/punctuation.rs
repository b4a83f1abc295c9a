//! Which punctuation means nothing, so that a formatter may add or remove it.

use tree_sitter::Node;

use super::grammar::{Grammar, Traits};
use super::language::Family;

/// A node's children, without comments.
pub struct Siblings<'a, 't> {
    pub grammar: &'a Grammar,
    pub parent: Node<'t>,
    pub traits: &'a Traits,
    /// The kind of the parent's own parent.
    pub outer: &'static str,
    pub nodes: &'a [(Node<'t>, Option<u16>)],
}

impl Siblings<'_, '_> {
    fn name(&self, at: usize) -> &'static str {
        self.nodes.get(at).map_or("", |(node, _)| self.grammar.kind(*node).name)
    }

    pub fn is_last(&self, at: usize) -> bool {
        at + 1 == self.nodes.len()
    }

    fn named_count(&self) -> usize {
        self.nodes.iter().filter(|(node, _)| node.is_named()).count()
    }

    /// For a child that has no name in the grammar: a mark or a keyword.
    pub fn is_redundant(&self, at: usize) -> bool {
        let kind = self.traits.name;
        if kind == "ERROR" {
            return false;
        }
        match self.name(at) {
            "\n" | "#endif" => true,
            _ if self.traits.is_block => true,
            ";" => {
                self.is_last(at) && !kind.starts_with("for")
                    || matches!(kind, "object_type" | "interface_body" | "field_declaration_list")
            }
            "," => kind == "object_type" || self.is_trailing_comma(at),
            // A macro's own brackets may be of any kind.
            "(" | ")" | "[" | "]" | "{" | "}" if kind == "token_tree" => {
                self.outer == "macro_invocation"
            }
            "(" | ")" => self.has_redundant_parentheses(),
            "{" | "}" => {
                kind.ends_with("switch_statement")
                    || matches!(kind, "select_statement" | "switch_expression")
            }
            "|" | "&" => {
                at == 0 && matches!(kind, "union_type" | "intersection_type" | "or_pattern")
            }
            _ => false,
        }
    }

    fn is_trailing_comma(&self, at: usize) -> bool {
        // In JavaScript, `[a,,]` has a hole.
        let follows_item = at > 0 && !matches!(self.name(at - 1), "," | "[" | "(");
        if !follows_item || !matches!(self.name(at + 1), "" | ")" | "]" | "}" | ">" | "|") {
            return false;
        }
        let is_token_tree = self.traits.name == "token_tree";
        if is_token_tree && self.name(at + 1) == "|" {
            return false;
        }
        let is_call = is_token_tree
            && (self.name(0) != "("
                || self
                    .parent
                    .prev_sibling()
                    .is_some_and(|before| matches!(before.kind(), "identifier" | "!" | ">")));
        let is_only_comma = || (0..at).all(|other| self.name(other) != ",");
        !self.traits.is_tuple || is_call || !is_only_comma()
    }

    fn has_redundant_parentheses(&self) -> bool {
        if self.parent.has_error() {
            return false;
        }
        match (self.traits.name, self.outer) {
            (
                "formal_parameters" | "inferred_parameters",
                "arrow_function" | "lambda_expression",
            ) => self.named_count() == 1,
            ("arguments", "new_expression") | ("argument_list", "class_definition") => {
                self.named_count() == 0
            }
            ("tuple" | "tuple_pattern", _) if self.named_count() == 0 => false,
            // They end an optional chain: `(a?.b).c` throws where `a?.b.c` doesn't.
            (
                "parenthesized_expression",
                "member_expression" | "call_expression" | "subscript_expression",
            ) if self.grammar.language.family != Family::C && self.holds_optional_chain() => false,
            _ => self.traits.is_group,
        }
    }

    fn holds_optional_chain(&self) -> bool {
        let inner = self.nodes.get(1).map(|(node, _)| *node);
        let mut chain = std::iter::successors(inner, |node| node.child(0));
        chain.any(|node| {
            node.child(1).is_some_and(|mark| matches!(mark.kind(), "optional_chain" | "?."))
        })
    }
}
