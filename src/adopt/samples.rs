//! Tells the project's own reports from its tests' inputs and its dependencies' samples.

use super::project::Project;
use crate::source::is_test;

const OTHER_PEOPLES: [&str; 12] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "test-data",
    "test_data",
    "test-classes",
    "third_party",
    "third-party",
    "vendor",
    "_deps",
    "site-packages",
    "dist-packages",
];
/// A report in one of these is more often read by a test than written by one.
const WITH_SAMPLES: [&str; 10] = [
    "test",
    "tests",
    "__tests__",
    "spec",
    "example",
    "examples",
    "sample",
    "samples",
    "doc",
    "docs",
];
/// These tools write their reports in, or above, a directory that is named after the tests.
const TOOL_OUTPUTS: [&str; 3] = ["TestResults", "jacoco", "bazel-testlogs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Own,
    /// The project's only if it has no better one.
    Doubtful,
    Sample,
}

/// `measured` reads the report at `path`, and gives its files; `None` if it can't be read.
pub fn standing(
    path: &str,
    project: &Project<'_>,
    measured: impl FnOnce() -> Option<Vec<String>>,
) -> Standing {
    // `dotnet test --logger trx` keeps a second copy under `In`.
    let is_copy = path.split_once("TestResults/").is_some_and(|(_, run)| run.contains("/In/"));
    if is_copy || is_in(path, &OTHER_PEOPLES) {
        return Standing::Sample;
    }
    let is_tracked = project.is_tracked(path);
    if is_among_samples(path) && !is_in(path, &TOOL_OUTPUTS) {
        let is_product =
            |file: &String| project.has(file) && !is_test(file) && !is_among_samples(file);
        return match measured().is_some_and(|files| files.iter().any(is_product)) {
            true if is_tracked => Standing::Doubtful,
            true => Standing::Own,
            false => Standing::Sample,
        };
    }
    // One that can't be read is kept, so that its error is shown.
    if is_tracked && measured().is_some_and(|files| !files.iter().any(|file| project.has(file))) {
        return Standing::Doubtful;
    }
    Standing::Own
}

fn is_among_samples(path: &str) -> bool {
    is_in(path, &WITH_SAMPLES) || directories(path).any(|name| name.ends_with(".Tests"))
}

fn is_in(path: &str, names: &[&str]) -> bool {
    directories(path).any(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

fn directories(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}
