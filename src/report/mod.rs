//! Finds, decodes, detects and parses reports, and merges them into one model.

mod count;
mod draft;
mod find;
mod formats;
mod input;
mod load;

pub use find::{Source, find, holds_report};
pub use load::{Loaded, Placement, load};
