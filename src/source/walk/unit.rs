//! Nodes that are a unit: its class, and the function or conditional region that it makes.

use tree_sitter::{Node, TreeCursor};

use super::builder::{Builder, first_line, last_line};
use super::context::Context;
use crate::source::attribute::{is_exempting_attribute, is_test_attribute};
use crate::source::class::{class_of, declares_function, function_name};
use crate::source::code::{Class, WORD, hash};
use crate::source::grammar::Traits;
use crate::source::language::Family;
use crate::source::outline::{Region, RegionKind};
use crate::source::punctuation::Siblings;

impl Builder<'_> {
    /// Rust's attributes stand before what they are about.
    pub fn attributes_before(&mut self, siblings: &Siblings<'_, '_>, at: usize) {
        let node = siblings.nodes[at].0;
        let is_attribute = |node: &Node<'_>| self.grammar.kind(*node).name == "attribute_item";
        if self.grammar.kind(node).name == "inner_attribute_item"
            && is_exempting_attribute(self.text_of(node))
        {
            let lines = (first_line(siblings.parent), last_line(siblings.parent));
            self.exempt_item(lines, self.text_of(node));
        }
        if is_attribute(&node) {
            return;
        }
        let own =
            siblings.nodes[..at].iter().rev().map(|(before, _)| *before).take_while(is_attribute);
        for text in own.map(|attribute| self.text_of(attribute)).collect::<Vec<_>>() {
            let (first, last) = (first_line(node), last_line(node));
            if is_exempting_attribute(text) {
                self.exempt_item((first, last), text);
            } else if text.starts_with("#[cfg(") {
                self.regions.push(Region {
                    kind: RegionKind::Conditional(text.to_owned()),
                    first,
                    last,
                    opening_end: first,
                });
            }
        }
    }

    fn exempt_item(&mut self, lines: (u32, u32), attribute: &str) {
        self.exempt.push(lines);
        let is_inside_last = self.test_items.last().is_some_and(|(last, _)| lines.1 <= last.1);
        if is_test_attribute(attribute) && !is_inside_last {
            self.test_items.push((lines, attribute.to_owned()));
        }
    }

    pub fn unit<'t>(
        &mut self,
        cursor: &mut TreeCursor<'t>,
        traits: &Traits,
        is_inline: bool,
        context: Context,
    ) {
        let (node, family) = (cursor.node(), self.grammar.language.family);
        let lines = (first_line(node), last_line(node));
        let is_function = traits.is_lambda
            || traits.is_function && (family != Family::C || declares_function(node));
        let name = if is_function && !traits.is_lambda {
            function_name(node, family, self.text)
        } else {
            None
        };
        let region = self.regions.len();
        if is_function {
            let kind = RegionKind::Function {
                name: name.map(str::to_owned),
                is_template: context.is_in_template,
            };
            self.regions.push(Region { kind, first: lines.0, last: lines.1, opening_end: lines.1 });
        } else {
            self.conditional(node, traits, context);
        }
        let index = self.open_unit(lines);
        // A class's members are not in the function that the class is in.
        let is_class = traits.is_inert || traits.is_constant;
        let inner = Context {
            declares: false,
            is_in_function: is_function || context.is_in_function && !is_class,
            is_in_header: is_function && !traits.is_lambda,
            is_in_constructor: if is_function {
                matches!(name, Some("__init__" | "constructor"))
            } else {
                context.is_in_constructor
            },
            is_in_template: context.is_in_template || traits.name == "template_declaration",
            ..context
        };
        let outer_names = self.outer_names.len();
        self.contents(cursor, inner);
        let signs = self.signs();
        let first_statement = self.code.units.get(index + 1).map(|unit| unit.lines);
        if is_function {
            self.outer_names.truncate(outer_names);
            let own_end = self.pending.last().map_or(lines.0, |token| token.line);
            self.regions[region].opening_end =
                first_statement.map_or(lines.1, |(_, last)| last).max(own_end).min(lines.1);
            if signs.is_constexpr {
                self.exempt.push(lines);
            }
        }
        let unit = &mut self.code.units[index];
        (unit.name, unit.is_inline) = (name.map(|name| hash(WORD, name)), is_inline);
        // `x => x.y` returns its value, and `x => { x.y }` doesn't.
        unit.shape ^= u32::from(is_inline && family.is_script());
        unit.hoists = family == Family::Python || traits.name == "variable_declaration";
        self.close_unit(if is_function {
            Class::Function
        } else {
            class_of(node, traits, signs, context.is_in_function, family, self.text)
        });
    }

    /// Records the lines that a directive or `if constexpr` may keep from the compiler.
    fn conditional(&mut self, node: Node<'_>, traits: &Traits, context: Context) {
        let is_constexpr = |node: Node<'_>| {
            node.kind() == "if_statement"
                && node.child(1).is_some_and(|word| word.kind() == "constexpr")
        };
        let (first, last) = if traits.is_conditional {
            let end = node
                .child_by_field_name("alternative")
                .map_or(last_line(node), |next| first_line(next) - 1);
            (first_line(node), end)
        } else if context.is_in_template && is_constexpr(node) {
            let Some(body) = node.child_by_field_name("consequence") else { return };
            (first_line(body), last_line(body))
        } else if context.is_in_template
            && traits.name == "else_clause"
            && node.parent().is_some_and(is_constexpr)
        {
            (first_line(node), last_line(node))
        } else {
            return;
        };
        let text = self.text_of(node).lines().next().unwrap_or("").trim().to_owned();
        self.regions.push(Region {
            kind: RegionKind::Conditional(text),
            first,
            last,
            opening_end: first,
        });
    }
}
