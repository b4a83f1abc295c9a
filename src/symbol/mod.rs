//! Function names: demangling, readable spelling, and the patterns that select them.
//!
//! A report's symbols and a policy's patterns go through one parser into one tree, so they are
//! compared by structure and never by how a demangler happened to spell them.

mod bounded;
mod comparison;
mod constant;
mod declarations;
mod decoration;
mod demangle;
mod fit;
mod foreign;
mod grammar;
mod itanium;
mod made_up;
mod name;
mod outline;
mod overload;
mod parse;
mod pattern;
mod pattern_set;
mod print;
mod raw;
mod resolve;
mod standard;
mod standard_typedefs;
mod substitute;
mod token;
mod typedef;
mod types;

pub use declarations::{Declaration, Declarations, Meaning};
pub use demangle::{is_clone, is_mangled};
pub use fit::Fit;
pub use made_up::{lambda, made_up_number};
pub use name::Name;
pub use outline::have_one_outline;
pub use pattern::{Candidate, Defined, Pattern};
pub use pattern_set::PatternSet;
pub use print::common_spelling;
pub use raw::{bare_name, is_local};
pub use typedef::Typedef;

#[cfg(test)]
mod tests;
