//! Nodes that have children: which of them start a unit, and what each passes down.

use tree_sitter::{Node, TreeCursor};

use super::builder::{Builder, first_line, last_line};
use super::context::Context;
use crate::source::attribute::is_exempting_attribute;
use crate::source::code::{Class, Role, STRING, WORD, hash};
use crate::source::grammar::Traits;
use crate::source::language::Family;
use crate::source::literal;
use crate::source::punctuation::Siblings;

pub const DEEPEST_NESTING: u32 = 1000;

type Child<'t> = (Node<'t>, Option<u16>);

/// A node's children without the comments, which are put apart.
fn children<'t>(
    builder: &Builder<'_>,
    cursor: &mut TreeCursor<'t>,
) -> (Vec<Child<'t>>, Vec<Node<'t>>) {
    let (mut nodes, mut comments) =
        (Vec::with_capacity(cursor.node().child_count() as usize), Vec::new());
    let mut has_more = cursor.goto_first_child();
    while has_more {
        let node = cursor.node();
        if builder.grammar.kind(node).is_comment {
            comments.push(node);
        } else if !node.is_missing() {
            nodes.push((node, cursor.field_id().map(u16::from)));
        }
        has_more = cursor.goto_next_sibling();
    }
    comments.reverse();
    (nodes, comments)
}

impl Builder<'_> {
    /// Reads the cursor's node into the unit that is open.
    pub fn contents<'t>(&mut self, cursor: &mut TreeCursor<'t>, context: Context) {
        let (node, grammar) = (cursor.node(), self.grammar);
        let traits = grammar.kind(node);
        self.is_too_deep |= context.depth > DEEPEST_NESTING;
        if self.is_too_deep {
            return;
        }
        if node.child_count() == 0 || traits.name == "string_content" {
            if !traits.is_block {
                self.word(node, traits, context.is_member, context.declares);
            }
            return;
        }
        if traits.is_call && !self.calls_a_macro(node) {
            self.note(|signs| signs.calls = true);
        }
        if matches!(traits.name, "attribute_list" | "marker_annotation" | "annotation")
            && is_exempting_attribute(self.text_of(node))
        {
            self.exempt.extend(self.open.last().map(|open| self.code.units[open.index].lines));
        }
        let (nodes, mut comments) = children(self, cursor);
        let siblings =
            Siblings { grammar, parent: node, traits, outer: context.outer, nodes: &nodes };
        let operator = nodes.get(1).map_or("", |(middle, _)| grammar.kind(*middle).name);
        let chain = match operator {
            "&&" | "||" | "??" | "and" | "or" if nodes.len() == 3 => operator,
            _ if traits.is_group => context.chain,
            _ => "",
        };
        let inner = Context {
            depth: context.depth + 1,
            outer: traits.name,
            chain,
            is_in_annotation: context.is_in_annotation || traits.name == "type",
            ..context
        };
        let (first_token, open_before) = (self.pending.len(), self.open.len());
        for (at, &(child, _)) in nodes.iter().enumerate() {
            while let Some(comment) =
                comments.pop_if(|comment| comment.start_byte() < child.start_byte())
            {
                self.comment(comment);
            }
            self.child(cursor, &siblings, at, inner, open_before);
        }
        comments.into_iter().rev().for_each(|comment| self.comment(comment));
        while self.open.len() > open_before {
            self.close_unit(if context.is_in_function {
                Class::Statement
            } else {
                Class::Declaration
            });
        }
        let is_regroupable = !chain.is_empty() && chain == context.chain;
        if !is_regroupable && !context.is_in_annotation && traits.name != "concatenated_string" {
            self.group(first_token);
        }
        if grammar.language.family == Family::Python {
            self.after_python_node(&siblings, first_token);
        }
    }

    fn after_python_node(&mut self, siblings: &Siblings<'_, '_>, first_token: usize) {
        let node = siblings.parent;
        match siblings.traits.name {
            "global_statement" | "nonlocal_statement" => {
                self.outer_names.extend(self.pending[first_token..].iter().map(|name| name.hash));
            }
            // `f"{a = }"` prints its own text.
            "interpolation" if siblings.nodes.iter().any(|(mark, _)| mark.kind() == "=") => {
                let lines = (first_line(node), last_line(node));
                self.push(hash(STRING, self.text_of(node)), lines, Role::Other, false);
            }
            _ => {}
        }
    }

    /// Outside a function, `LIMIT(3)` in C is arithmetic.
    fn calls_a_macro(&self, call: Node<'_>) -> bool {
        let is_shouted =
            |callee: Node<'_>| !self.text_of(callee).contains(|c: char| c.is_lowercase());
        self.grammar.language.family == Family::C && call.child(0).is_some_and(is_shouted)
    }

    fn child<'t>(
        &mut self,
        cursor: &mut TreeCursor<'t>,
        siblings: &Siblings<'_, 't>,
        at: usize,
        context: Context,
        open_before: usize,
    ) {
        let ((node, field), parent, grammar) = (siblings.nodes[at], siblings.traits, self.grammar);
        let (traits, place) = (grammar.kind(node), grammar.field(siblings.parent.kind_id(), field));
        if parent.name == "jsx_element" && at > 0 && self.is_jsx_text(node, traits) {
            return;
        }
        if self.is_meaningless(siblings, at, context) {
            return self.skip(node);
        }
        // JavaScript's grammar has a statement for the `;` of an empty clause.
        if traits.name == "empty_statement"
            && parent.name == "for_statement"
            && !siblings.is_last(at)
        {
            return self.word(node, traits, false, false);
        }
        let starts_unit = node.is_named()
            && (parent.is_block
                || place.is_body
                || traits.is_statement
                || traits.is_function
                || traits.is_lambda
                || traits.is_conditional
                || parent.is_conditional && field.is_none());
        self.open_implied_unit(siblings, at, starts_unit, open_before);
        cursor.reset(node);
        let context = Context {
            declares: self.declares(siblings, at, place, context),
            is_member: place.is_member,
            ..context
        };
        // Braces that stand alone make a scope; any others only hold a body.
        let is_scope = parent.is_block
            && matches!(traits.name, "block" | "compound_statement" | "statement_block");
        if traits.is_string && !has_interpolation(node) {
            return self.string_child(siblings, at, starts_unit);
        }
        if starts_unit && (!traits.is_block || is_scope) {
            let is_inline = traits.is_lambda || place.is_body && parent.is_lambda;
            self.attributes_before(siblings, at);
            if traits.is_lambda && !self.open.is_empty() && !place.is_body {
                self.push(WORD, (first_line(node), first_line(node)), Role::Other, false);
            }
            self.unit(cursor, traits, is_inline, context);
        } else {
            self.contents(cursor, context);
        }
    }

    fn is_jsx_text(&mut self, node: Node<'_>, traits: &Traits) -> bool {
        if matches!(traits.name, "jsx_text" | "html_character_reference") {
            return true;
        }
        self.jsx_text(node);
        let is_space = matches!(self.text_of(node), "{\" \"}" | "{' '}");
        if is_space {
            self.jsx_space(first_line(node));
            self.skip(node);
        }
        is_space
    }

    fn is_meaningless(&self, siblings: &Siblings<'_, '_>, at: usize, context: Context) -> bool {
        let (node, language) = (siblings.nodes[at].0, self.grammar.language);
        let name = self.grammar.kind(node).name;
        if node.is_named() {
            let is_docstring = || {
                let only = node.named_child(0).filter(|_| node.child_count() == 1);
                only.is_some_and(|string| string.kind() == "string" && !has_interpolation(string))
            };
            return match name {
                "expression_statement" => language.family == Family::Python && is_docstring(),
                "visibility_modifier" => context.is_in_header,
                "preproc_region" | "preproc_endregion" | "preproc_pragma" | "preproc_nullable" => {
                    true
                }
                _ => false,
            };
        }
        siblings.is_redundant(at)
            || context.is_in_header && language.visibility.split(' ').any(|word| word == name)
    }

    /// Some grammars have no node for `else`, and an error has none for anything: there each line is a unit.
    fn open_implied_unit(
        &mut self,
        siblings: &Siblings<'_, '_>,
        at: usize,
        starts_unit: bool,
        open_before: usize,
    ) {
        let node = siblings.nodes[at].0;
        if siblings.traits.name == "if_statement" && self.grammar.kind(node).name == "else" {
            self.open_unit((first_line(node), last_line(siblings.parent)));
        }
        if siblings.traits.name != "ERROR"
            || first_line(siblings.parent) == last_line(siblings.parent)
        {
            return;
        }
        let is_on_open_line = self.open.len() > open_before
            && self.pending.last().is_some_and(|last| last.line == first_line(node));
        if self.open.len() > open_before && (starts_unit || !is_on_open_line) {
            self.close_unit(Class::Declaration);
        }
        if !starts_unit && !is_on_open_line {
            self.open_unit((first_line(node), last_line(node)));
        }
    }

    fn declares(
        &self,
        siblings: &Siblings<'_, '_>,
        at: usize,
        place: Traits,
        context: Context,
    ) -> bool {
        let ((node, field), parent) = (siblings.nodes[at], siblings.traits);
        if place.declares || parent.declares {
            return true;
        }
        if context.declares && (place.is_pattern || parent.is_pattern && field.is_none()) {
            // In a Rust pattern, a capital marks a constant or a variant.
            let is_constant = self.grammar.language.family == Family::Rust
                && node.child_count() == 0
                && self.text_of(node).starts_with(char::is_uppercase);
            return !is_constant;
        }
        // Scripts declare a field by assigning to it in the constructor.
        let is_own_field =
            || at == 2 && matches!(self.text_of(siblings.nodes[0].0), "self" | "this");
        let is_assigned =
            || siblings.parent.next_sibling().is_some_and(|next| matches!(next.kind(), "=" | ":"));
        context.is_in_constructor
            && matches!(parent.name, "attribute" | "member_expression")
            && is_own_field()
            && is_assigned()
    }

    fn string_child(&mut self, siblings: &Siblings<'_, '_>, at: usize, starts_unit: bool) {
        let node = siblings.nodes[at].0;
        let continues = siblings.traits.name == "concatenated_string"
            && at > 0
            && self.grammar.kind(siblings.nodes[at - 1].0).is_string
            && literal::joins(self.text_of(siblings.nodes[at - 1].0), self.text_of(node));
        if starts_unit {
            self.open_unit((first_line(node), last_line(node)));
        }
        self.string(node, siblings.traits.name, continues);
        if starts_unit {
            // A function's last expression, or the module that an `export` names.
            self.close_unit(if siblings.traits.name == "export_statement" {
                Class::Inert
            } else {
                Class::Statement
            });
        }
    }
}

fn has_interpolation(string: Node<'_>) -> bool {
    string.named_children(&mut string.walk()).any(|part| part.kind().ends_with("interpolation"))
}
