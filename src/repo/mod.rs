//! The checkout: its files, the `git` program, and how a report's paths map onto it.

mod checkout;
mod git;
mod prefix;
mod resolve;
mod spelling;

pub use checkout::Checkout;
pub use resolve::{Origin, Resolver};
pub use spelling::{Remap, is_absolute, normalise};
