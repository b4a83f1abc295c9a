//! The checkout: its files and the `git` program.

mod checkout;
mod diff;
mod git;
mod history;
mod messages;
mod process;
mod pull_request;
mod remote;
mod reply;
mod store;
mod tree;
mod version;
mod worktree;

pub use checkout::{Checkout, unreadable_directory};
pub use diff::Tip;
pub use history::History;
pub use messages::Message;
pub use remote::Credentials;
pub use store::{Addition, Ancestor, Contents, Listed, SavedRef, Store, Stored, parse_baseline_id};
pub use worktree::{Mode, WorkFile};

#[cfg(all(test, unix))]
mod tests;
