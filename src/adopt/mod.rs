//! What `init` and `ratchet` decide: the limits that today's coverage meets.

mod ratchet;
mod recipe;
mod starter;

pub use ratchet::ratchet;
pub use recipe::{how_to_make_a_report, is_sample};
pub use starter::policy as starter_policy;
