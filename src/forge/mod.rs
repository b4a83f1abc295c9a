//! What the CI service says about the run, and the hosts' APIs. The only home of octocrab and tokio.

mod ci;
mod client;
mod comment;
pub mod github;
mod gitlab;
mod host;
mod pull_request;
mod run;
mod variables;

pub use ci::detect;
pub use comment::{Comment, Posted, post_comment};
pub use pull_request::{labels, queued_pull_request};
pub use run::{Base, CiRun, Event, Origin, PullRequest};
