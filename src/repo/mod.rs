//! The checkout: its files, the `git` program, and how a report's paths map onto it.

mod checkout;
mod declared;
mod git;
mod history;
mod prefix;
mod remote;
mod resolve;
mod spelling;
mod store;

pub use checkout::Checkout;
pub use declared::{in_module, is_jvm_source};
pub use history::{History, Tip};
pub use remote::Credentials;
pub use resolve::{Origin, Resolver};
pub use spelling::{Remap, is_absolute, normalise};
pub use store::{Store, parse_baseline_id};
