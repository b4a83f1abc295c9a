//! A diff as data: which lines are new, and where the old ones went.

mod diff;
mod file;
mod moves;
mod parse;
mod unshown;
mod whole;

pub use diff::{Diff, Submodule};
pub use file::FileChange;
pub use unshown::Unshown;
pub use whole::Change;

#[cfg(test)]
mod tests;
