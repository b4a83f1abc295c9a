//! GitHub, and the hosts that copy its runner and API.

mod address;
pub(super) mod api;
mod runner;
mod status;
mod workflow;

pub(super) use address::{host_of_clone, host_of_pull_request, repository_of};
pub use runner::{append_summary, set_outputs, summary_room, temporary_directory};
pub use status::{Statuses, post_statuses};
pub(super) use workflow::queued_number;
pub use workflow::{Run, Trigger, Workflow};
