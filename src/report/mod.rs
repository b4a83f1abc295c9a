//! Finds, decodes, detects and parses reports, and merges them into one model.

mod count;
mod draft;
mod find;
mod formats;
mod input;
mod load;

pub use find::{Source, find, holds_report};
pub use formats::lcov::write::{lost as lost_in_lcov, write as write_lcov};
pub use formats::snapshot::{Provenance, write as write_snapshot};
pub use input::read_all;
pub use load::{Loaded, Placement, load};
