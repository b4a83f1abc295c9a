//! The CI context and the pull-request comment. The only home of octocrab and tokio.

mod client;
mod comment;
mod context;
mod fork;
mod proposal;
mod runner;

pub use comment::{Comment, Posted, post};
pub use context::GitHub;
pub use proposal::{Proposal, proposal};
pub use runner::{append_summary, set_outputs, summary_room, temporary_directory};
