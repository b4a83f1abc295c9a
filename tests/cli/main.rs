//! Runs the binary as users do. One file for each feature, all in one executable.

mod adopt;
mod bad_input;
mod base_floor;
mod baseline;
mod baseline_fit;
mod carry;
mod check;
mod comment;
mod contracts;
mod declarations;
mod docs;
#[cfg(unix)]
mod doubt;
mod exclusions;
mod exports;
mod flaky;
mod formats;
mod genhtml;
#[cfg(unix)]
mod git;
mod github;
mod growth;
mod history;
mod import;
mod large;
#[cfg(unix)]
mod layouts;
mod lcov;
mod markers;
mod max_drop;
#[cfg(target_os = "linux")]
mod memory_cap;
mod merge;
mod mock_github;
mod mock_gitlab;
mod other_services;
mod output;
mod overrides;
mod owners;
mod page;
mod patch;
mod patch_units;
mod paths;
mod policy;
mod producers;
#[cfg(unix)]
mod progress;
mod released;
mod require;
#[cfg(unix)]
mod runners;
mod saves;
mod services;
mod source;
mod source_names;
mod spellings;
mod stale_outputs;
mod stale_reports;
mod statuses;
mod structure;
mod suites;
mod support;
mod unmeasured_source;
mod unshown;
mod waived_items;
mod weakened;
mod windows;
