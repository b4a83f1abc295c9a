//! GitHub, and the hosts that copy its runner and API: the workflow run, its files, and the comment.

mod client;
mod comment;
mod fork;
mod runner;
mod workflow;

pub use comment::{Comment, Posted, post};
pub use runner::{append_summary, set_outputs, summary_room, temporary_directory};
pub use workflow::{Trigger, Workflow};
