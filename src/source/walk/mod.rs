//! Walks a syntax tree into units and tokens, by the language's table.

mod builder;
mod context;
mod leaf;
mod node;
mod unit;

use tree_sitter::Tree;

use self::builder::Builder;
use self::context::Context;
use super::code::Code;
use super::grammar::Grammar;
use super::outline::Outline;

/// `None` if the tree is nested too deeply.
pub fn read(grammar: &Grammar, tree: &Tree, text: &str) -> Option<(Code, Outline)> {
    let mut builder = Builder::new(grammar, text);
    builder.contents(&mut tree.walk(), Context::default());
    builder.finish()
}
