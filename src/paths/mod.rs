//! Places a report's paths on the checkout's files, and says why. It reads the checkout only
//! through a `Tree`.

mod advice;
mod alias;
mod by_declaration;
mod by_inference;
mod convention;
mod declared;
mod elect;
mod index;
mod installed;
mod likeness;
mod place;
mod placing;
mod remap;
mod report;
mod together;
mod tree;
mod vote;

pub use declared::{in_module, is_jvm_source};
pub use likeness::{may_be, name_key, shared_ending};
pub use place::Placer;
pub use remap::{Directions, Remap};
pub use report::{Alias, Hint, Origin, Placed, Placement, Reason, WrittenPath};
pub use together::{Standing, check_together};
pub use tree::{Entry, ListedTree, Tree};

#[cfg(test)]
mod tests;
