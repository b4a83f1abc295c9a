//! Gathers all that a verdict rests on. Each piece is present, doesn't apply, or is unavailable with
//! its cause; what that costs is the gate's decision.

mod base_policy;
mod baseline;
mod change;
mod declarations;
mod exclusions;
mod freshness;
mod functions;
mod gather;
mod history;
mod measured;
mod overrides;
mod owners;
mod page;
mod past;
mod progress;
mod pull_request;
mod repository;
mod save;
mod sources;
mod stale;
mod statuses;
mod store;
mod stored;
mod suites;
mod texts;
mod unplaced;
mod workspace;

pub use baseline::DEFAULT_BASELINE_ID;
pub use change::ChangeSource;
pub use exclusions::survey_markers;
pub use functions::{judge_with_names, name_functions_under};
pub use gather::{Request, gather, named_change, of_reports};
pub use history::history;
pub use measured::{Extent, Measured, Reading, with_placements};
pub use page::{shown_source, trend};
pub use progress::Stage;
pub use statuses::rules_with_status;
pub use store::{SaveRequest, is_on_default_branch, list_baselines, save_baseline};
pub use suites::{ReportRequest, affected};
pub use workspace::{Settings, Workspace, from_here, read_limited};
