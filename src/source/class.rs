//! Whether a unit is code that runs, and what a function is called.

use tree_sitter::Node;

use super::code::Class;
use super::grammar::Traits;
use super::language::Family;

/// What a unit's own tokens showed while they were read.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub calls: bool,
    pub assigns: bool,
    pub is_constexpr: bool,
}

pub fn class_of(
    node: Node<'_>,
    traits: &Traits,
    signs: Signs,
    is_in_function: bool,
    family: Family,
    text: &str,
) -> Class {
    let own = || &text[node.byte_range()];
    if traits.is_inert
        || traits.is_conditional
        || family.is_script() && is_import_or_directive(node, text)
    {
        return Class::Inert;
    }
    let does_nothing = match family {
        Family::Python => own() == "...",
        Family::C => {
            signs.is_constexpr && traits.is_variable || marks_as_unused(own()) && !signs.calls
        }
        _ => false,
    };
    let runs = if traits.is_constant || does_nothing {
        false
    } else if traits.name == "arrow_expression_clause" {
        true
    } else if is_in_function {
        !traits.is_variable || signs.assigns || signs.calls
    } else if family == Family::C {
        // Outside a function, anything else that looks like a call is a macro or a default argument.
        signs.calls
            && signs.assigns
            && !node.has_error()
            && !own().contains("constexpr")
            && !declares_function(node)
    } else {
        signs.calls && !node.has_error()
    };
    if runs { Class::Statement } else { Class::Declaration }
}

/// `(void)x;`, or a macro for it such as `Q_UNUSED(x)`.
fn marks_as_unused(statement: &str) -> bool {
    let name = statement.split(|c: char| !c.is_ascii_uppercase() && c != '_').next().unwrap_or("");
    statement.starts_with("(void)")
        || (name.ends_with("UNUSED")
            || name.starts_with("UNUSED")
            || name.starts_with("UNREFERENCED_"))
            && statement[name.len()..].trim_start().starts_with('(')
}

/// `const x = require('x')`, or `'use strict'`.
fn is_import_or_directive(node: Node<'_>, text: &str) -> bool {
    let Some(first) = node.named_child(0).filter(|_| node.named_child_count() == 1) else {
        return false;
    };
    let value = match first.kind() {
        "string" => return node.kind() == "expression_statement",
        "variable_declarator" => first.child_by_field_name("value"),
        "assignment_expression" => first.child_by_field_name("right"),
        _ => None,
    };
    let Some(value) = value else { return false };
    if value.kind() != "object" {
        return is_required(value, text);
    }
    // `module.exports = {a: require('a')}`
    let is_reexport = |pair: Node<'_>| {
        pair.child_by_field_name("value").is_some_and(|own| is_required(own, text))
    };
    let entries: Vec<_> =
        value.named_children(&mut value.walk()).filter(|entry| !entry.is_extra()).collect();
    !entries.is_empty() && entries.into_iter().all(is_reexport)
}

/// `require('x')` or `require('x').y`.
fn is_required(value: Node<'_>, text: &str) -> bool {
    let chain = std::iter::successors(Some(value), |node| node.child_by_field_name("object"));
    let call = chain.last().unwrap_or(value);
    let module = call.child_by_field_name("arguments").and_then(|list| list.named_child(0));
    call.child_by_field_name("function").is_some_and(|name| &text[name.byte_range()] == "require")
        && module.is_some_and(|module| module.kind() == "string")
}

fn declarators<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let inner = |node: &Node<'t>| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" | "attributed_declarator" => {
            node.named_child(0)
        }
        "qualified_identifier" | "template_function" | "template_method" => {
            node.child_by_field_name("name")
        }
        _ => node.child_by_field_name("declarator"),
    };
    std::iter::successors(Some(node), inner)
}

/// False for `class EXPORT Name { … }`, which C++'s grammar takes for a function.
pub fn declares_function(node: Node<'_>) -> bool {
    declarators(node).any(|inner| matches!(inner.kind(), "function_declarator" | "operator_cast"))
}

pub fn function_name<'t>(node: Node<'_>, family: Family, text: &'t str) -> Option<&'t str> {
    let name = if family == Family::C {
        declarators(node).skip(1).last()
    } else {
        node.child_by_field_name("name")
    };
    Some(&text[name?.byte_range()])
}
