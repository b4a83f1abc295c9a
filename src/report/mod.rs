//! Finds, decodes, detects and parses reports, and merges them into one model.

mod count;
mod disk;
mod draft;
mod find;
mod formats;
mod input;
mod intake;
mod load;
mod pool;
mod provenance;
mod series;
mod syntax;
mod walk;

pub use find::{Source, discover, find, find_if_any, holds_report};
pub use formats::lcov::write::{lost as lost_in_lcov, write as write_lcov};
#[cfg(feature = "fuzzing")]
pub use formats::snapshot::decode_columns as decode_snapshot_columns;
pub use formats::snapshot::{detect as is_snapshot, write as write_snapshot};
pub use input::{bytes_read, read_all};
#[cfg(any(test, feature = "fuzzing"))]
pub use intake::read_bytes;
pub use intake::{LeftOut, PlacedPath, Placing, Purpose};
pub use load::{Loaded, load};
pub use provenance::Provenance;
pub use series::{COMMITS_ON_A_PAGE, Measurement, read_page, write_page};
pub use walk::UNFINISHED;
