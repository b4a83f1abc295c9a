//! What `init`, `import` and `ratchet` decide: which reports and files count, and the limits that today's
//! coverage meets.

mod areas;
mod codecov;
mod entry;
mod project;
mod ratchet;
mod recipe;
mod samples;
mod starter;
mod suites;

pub use codecov::{Imported, NoteKind, Workflow, codecov_paths, import};
pub use entry::{Entry, glob_for_every_run, root_of};
pub use project::Project;
pub use ratchet::ratchet;
pub use recipe::how_to_make_a_report;
pub use samples::{Standing, standing};
pub use starter::Starter;
