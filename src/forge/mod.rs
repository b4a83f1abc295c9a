//! What the CI service says about the run, and the hosts' APIs. The only home of octocrab and tokio.

mod ci;
pub mod github;
mod run;
mod variables;

pub use ci::detect;
pub use run::{Base, CiRun, Event, PullRequest};
