//! Runs the binary as users do. One file for each feature, all in one executable.

mod adopt;
mod bad_input;
mod baseline;
mod check;
mod contracts;
mod docs;
mod exports;
mod formats;
mod genhtml;
#[cfg(unix)]
mod git;
mod github;
mod large;
mod lcov;
mod merge;
mod mock_github;
mod output;
mod patch;
mod paths;
mod policy;
mod producers;
#[cfg(unix)]
mod progress;
mod released;
mod require;
mod spellings;
mod structure;
mod support;
mod weakened;
