//! The checkout: its files, the `git` program, and how a report's paths map onto it.

mod checkout;
mod declared;
mod diff;
mod git;
mod history;
mod prefix;
mod process;
mod pull_request;
mod remote;
mod reply;
mod resolve;
mod spelling;
mod store;
mod tree;

pub use checkout::Checkout;
pub use declared::{in_module, is_jvm_source};
pub use diff::Tip;
pub use history::History;
pub use remote::Credentials;
pub use resolve::{Origin, Resolver};
pub use spelling::{Remap, is_absolute, normalise};
pub use store::{Listed, Store, Stored, parse_baseline_id};

#[cfg(all(test, unix))]
mod tests;
