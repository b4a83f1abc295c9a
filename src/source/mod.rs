//! Source text to tokens, statements, functions and markers. The only home of tree-sitter.

mod attribute;
mod class;
mod code;
mod comments;
mod declarations;
mod definition;
mod directives;
mod grammar;
mod language;
mod languages;
mod lines;
mod literal;
mod macros;
mod marker;
mod outline;
mod parse;
mod punctuation;
mod scan;
mod test_file;
mod test_module;
mod tool_script;
mod walk;

pub use code::{Class, Code, Role, Token, Unit};
pub use declarations::{declarations, is_c_family, is_header};
pub use definition::{Definition, definitions, has_definitions};
pub use languages::{SourceKind, extension, is_generator_input, is_stub, kind_of};
pub use marker::Mark;
pub use outline::{Outline, Region, RegionKind};
pub use parse::{LARGEST_SOURCE, Limit, parse, parse_versions};
pub use scan::Scan;
pub use test_file::is_test;
pub use test_module::{declared_modules, modules_around};
pub use tool_script::is_tool_script;

#[cfg(test)]
mod cases;
#[cfg(test)]
mod tests;
