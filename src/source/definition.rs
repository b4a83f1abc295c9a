//! A file's functions by the names that its source gives them, for reports that give none.

use tree_sitter::Node;

use super::class::{declares_function, function_name};
use super::grammar::Grammar;
use super::language::Family;
use super::languages::{LANGUAGES, extension, language_of};
use super::parse::syntax_tree;

/// Each name holds those around it, so deeper ones would take memory without end.
const DEEPEST_SCOPE: usize = 64;
const LONGEST_NAME: usize = 200;
const EXITS: [&str; 4] =
    ["return_statement", "return_expression", "raise_statement", "throw_statement"];

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// With its class or the function around it, as `Cart.add`. A lambda has none.
    pub name: Option<String>,
    /// The same, after its package or module.
    pub qualified: Option<String>,
    /// Whether it has a receiver or a `self`, or is a script's class's or object's.
    pub is_method: bool,
    /// The name of the nearest function or class around it.
    pub owner: Option<String>,
    pub is_in_function: bool,
    pub first: u32,
    /// Where its body opens, as a line and a column in bytes, both from 1.
    pub opening: (u32, u32),
    pub last: u32,
    /// The lines that run only if it is called.
    pub own_lines: Option<(u32, u32)>,
    /// The line of its first `return`, `raise` or `throw`.
    pub first_exit: Option<u32>,
}

/// Not where there are overloads, which a name alone can't tell apart.
pub fn has_definitions(path: &str) -> bool {
    language_of(path).is_some_and(|language| match LANGUAGES[language].family {
        Family::C => extension(path) == Some("c"),
        Family::Java | Family::CSharp => false,
        _ => true,
    })
}

struct Scope {
    name: Option<String>,
    is_in_function: bool,
    /// Its index among the definitions, if it is one.
    definition: Option<usize>,
    end_byte: usize,
}

/// In the order in which they start. `None` if the file is past a limit.
pub fn definitions(path: &str, text: &str) -> Option<Vec<Definition>> {
    let grammar = Grammar::of(language_of(path)?);
    let family = grammar.language.family;
    let separator = if family == Family::Rust { "::" } else { "." };
    let tree = syntax_tree(grammar, text).ok()?;
    let (mut found, mut scopes) = (Vec::<Definition>::new(), Vec::<Scope>::new());
    let module = module_of(path, family, tree.root_node(), text);
    // `Node::parent` searches from the root.
    let (mut cursor, mut ancestors) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        while scopes.pop_if(|scope| scope.end_byte <= node.start_byte()).is_some() {}
        let traits = grammar.kind(node);
        let is_function = node.is_named()
            && (traits.is_lambda
                || traits.is_function && (family != Family::C || declares_function(node)));
        let own = if is_function && !traits.is_lambda {
            declared_name(node, family, text)
        } else if node.is_named() {
            scope_name(node, is_function, &ancestors, text)
        } else {
            None
        };
        if EXITS.contains(&node.kind())
            && let Some(at) = scopes.last().and_then(|scope| scope.definition)
        {
            found[at].first_exit.get_or_insert(first_line(node));
        }
        if is_function || own.is_some() {
            let body = node.child_by_field_name("body").filter(|_| is_function);
            let owner = scopes.last().and_then(|scope| scope.name.clone());
            let is_in_function = scopes.last().is_some_and(|scope| scope.is_in_function);
            let name = own.filter(|own| own.len() <= LONGEST_NAME).map(|own| match &owner {
                Some(owner) => format!("{owner}{separator}{own}"),
                None => own,
            });
            scopes.push(Scope {
                name: name.clone().or(owner.clone()),
                is_in_function: is_in_function || is_function,
                definition: body.map(|_| found.len()),
                end_byte: node.end_byte(),
            });
            if scopes.len() > DEEPEST_SCOPE {
                return None;
            }
            if let Some(body) = body {
                let start = body.start_position();
                let qualify = |name: &str| [&module[..], &[name]].concat().join(separator);
                found.push(Definition {
                    qualified: name.as_deref().map(qualify),
                    name,
                    is_method: is_method(node, family, &ancestors, text),
                    owner,
                    is_in_function,
                    first: first_line(node),
                    opening: (first_line(body), start.column as u32 + 1),
                    last: last_line(node),
                    own_lines: own_lines(node, body, family),
                    first_exit: None,
                });
            }
        }
        if cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(found);
            }
            ancestors.pop();
        }
    }
}

/// What other files write before its names: a Go package, or the path of a Python or Rust module.
fn module_of<'t>(path: &'t str, family: Family, root: Node<'_>, text: &'t str) -> Vec<&'t str> {
    let mut cursor = root.walk();
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let mut names: Vec<&str> = match family {
        Family::Go => {
            let clause = root.children(&mut cursor).find(|own| own.kind() == "package_clause");
            Vec::from_iter(
                clause.and_then(|own| own.named_child(0)).map(|own| &text[own.byte_range()]),
            )
        }
        Family::Python | Family::Rust => {
            let is_name = |own: &&str| own.chars().all(|c| c.is_alphanumeric() || c == '_');
            stem.rsplit('/').take_while(is_name).filter(|own| !own.is_empty()).collect()
        }
        _ => Vec::new(),
    };
    names.reverse();
    names.pop_if(|last| *last == "__init__" || family == Family::Rust && *last == "mod");
    names
}

fn is_method(function: Node<'_>, family: Family, ancestors: &[Node<'_>], text: &str) -> bool {
    if family.is_script() {
        let holders = ["pair", "field_definition", "public_field_definition"];
        return function.kind() == "method_definition"
            || ancestors.last().is_some_and(|parent| holders.contains(&parent.kind()));
    }
    let first = function.child_by_field_name("parameters").and_then(|list| list.named_child(0));
    let is_self = |first: Node<'_>| {
        let name = text[first.byte_range()].split(':').next().unwrap_or_default();
        match name.split([' ', '&']).next_back() {
            Some("self") => matches!(family, Family::Python | Family::Rust),
            name => name == Some("cls") && family == Family::Python,
        }
    };
    function.child_by_field_name("receiver").is_some() || first.is_some_and(is_self)
}

fn first_line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

fn last_line(node: Node<'_>) -> u32 {
    node.end_position().row as u32 + 1
}

/// An interpreter runs a function's header, and counts its line, when it defines the function.
fn own_lines(function: Node<'_>, body: Node<'_>, family: Family) -> Option<(u32, u32)> {
    let (first, last) = if family == Family::Python {
        let mut cursor = function.walk();
        let colon = function.children(&mut cursor).find(|child| child.kind() == ":")?;
        (first_line(colon) + 1, last_line(body))
    } else if family.is_script() && body.kind() == "statement_block" {
        (first_line(body) + 1, last_line(body) - 1)
    } else if family.is_script() {
        return None;
    } else {
        (first_line(function), last_line(body))
    };
    (first <= last).then_some((first, last))
}

fn declared_name(function: Node<'_>, family: Family, text: &str) -> Option<String> {
    let name = key(function_name(function, family, text)?)?;
    match function.child_by_field_name("receiver").and_then(|list| list.named_child(0)) {
        Some(receiver) => Some(format!("{}.{name}", type_name(receiver, text)?)),
        None => Some(name),
    }
}

/// Of the `type` in `(s *Stack[T])` or `impl<T> Stack<T>`.
fn type_name<'t>(holder: Node<'_>, text: &'t str) -> Option<&'t str> {
    let written = &text[holder.child_by_field_name("type")?.byte_range()];
    let plain = written.split(['[', '<']).next()?;
    plain.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())
}

/// The name of a class or a module, or the one that a lambda or an object is given.
fn scope_name(
    node: Node<'_>,
    is_lambda: bool,
    ancestors: &[Node<'_>],
    text: &str,
) -> Option<String> {
    let own = || key(&text[node.child_by_field_name("name")?.byte_range()]);
    match node.kind() {
        "class_definition"
        | "class_declaration"
        | "abstract_class_declaration"
        | "internal_module"
        | "mod_item"
        | "trait_item" => own(),
        "impl_item" => type_name(node, text).map(str::to_owned),
        "class" | "object" => own().or_else(|| bound_name(ancestors, text)),
        _ if is_lambda => own().or_else(|| bound_name(ancestors, text)),
        _ => None,
    }
}

/// What the expression under `ancestors` is assigned to.
fn bound_name(ancestors: &[Node<'_>], text: &str) -> Option<String> {
    let passes_on = |node: &Node<'_>| match node.kind() {
        "parenthesized_expression" | "as_expression" | "satisfies_expression" => true,
        "expression_list" => node.named_child_count() == 1,
        _ => false,
    };
    let binder = ancestors.iter().rev().find(|node| !passes_on(node))?;
    let field = match binder.kind() {
        "variable_declarator" | "public_field_definition" | "var_spec" => "name",
        "field_definition" => "property",
        "pair" => "key",
        "assignment_expression" | "assignment_pattern" => "left",
        "export_statement" => return Some("default".to_owned()),
        _ => return None,
    };
    let target = text[binder.child_by_field_name(field)?.byte_range()].replace(".prototype", "");
    if target == "module.exports" {
        return None;
    }
    let prefixes = ["module.exports.", "exports.", "this."];
    key(prefixes.iter().find_map(|prefix| target.strip_prefix(prefix)).unwrap_or(&target))
}

/// `None` for a computed name or a pattern.
fn key(written: &str) -> Option<String> {
    let name = written.trim_matches(['"', '\'']);
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '#' | '.' | '-');
    (!name.is_empty() && name.chars().all(is_plain)).then(|| name.to_owned())
}
