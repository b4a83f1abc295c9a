//! A diff as data: which lines are new, and where the old ones went.

mod comparison;
mod diff;
mod file;
mod matching;
mod moves;
mod parse;
mod unshown;
mod whole;

pub use comparison::{Comparison, LineFate};
pub use diff::{Diff, Submodule};
pub use file::FileChange;
pub use matching::{Versions, compare};
pub use unshown::Unshown;
pub use whole::{Change, Trail};

#[cfg(test)]
mod tests;
