//! Test files, by each language's convention. Product code that is taken for a test escapes the
//! gate, so a name that products use too (`spec/`, `commands/test.rs`, `LabTest.cs`) isn't enough.

use crate::spelling::is_absolute;

const TEST_DIRECTORIES: [&str; 9] = [
    "tests",
    "__tests__",
    "__mocks__",
    "testdata",
    "unittests",
    "unit_tests",
    "unit-tests",
    "integration_tests",
    "integration-tests",
];
/// Beneath these, `test` or `spec` is as likely a command, a route or a namespace.
const SOURCE_ROOTS: [&str; 5] = ["src", "lib", "app", "include", "pages"];
const SCRIPTS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

pub fn is_test(path: &str) -> bool {
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    // The go tool knows no other tests, and compiles a package called `test` like any other.
    if extension == "go" {
        return stem.ends_with("_test") || directory.split('/').any(|name| name == "testdata");
    }
    let (mut is_in_sources, mut parent) = (false, "");
    for name in directory.split('/') {
        // Maven's and Gradle's source sets decide, whatever the packages and classes are called.
        if parent == "src" {
            if name == "main" || name.ends_with("Main") {
                return false;
            }
            if name == "test" || is_jvm(extension) && is_test_source_set(name) {
                return true;
            }
        }
        // An unplaced path starts with directories that are not the project's.
        if !is_absolute(path) && is_test_directory(name, extension, is_in_sources) {
            return true;
        }
        is_in_sources |= SOURCE_ROOTS.contains(&name);
        parent = name;
    }
    is_test_name(stem, extension, is_in_sources)
}

fn is_jvm(extension: &str) -> bool {
    matches!(extension, "java" | "kt" | "scala" | "groovy")
}

fn is_test_source_set(name: &str) -> bool {
    name.ends_with("Test") || matches!(name, "it" | "testFixtures" | "testDebug" | "testRelease")
}

fn is_test_directory(name: &str, extension: &str, is_in_sources: bool) -> bool {
    if TEST_DIRECTORIES.iter().any(|known| name.eq_ignore_ascii_case(known)) {
        return true;
    }
    let is_dotnet = matches!(extension, "cs" | "fs" | "vb");
    if is_dotnet && name.contains('.') {
        let is_test_part = |part: &str| {
            matches!(part, "Test" | "Tests" | "UnitTest" | "UnitTests" | "IntegrationTests")
        };
        return name.split('.').skip(1).any(is_test_part) || name.ends_with("Tests");
    }
    if is_in_sources {
        return false;
    }
    match name {
        "benches" => extension == "rs",
        "spec" => matches!(extension, "rb" | "lua" | "cr" | "js" | "coffee"),
        "cypress" | "e2e" => SCRIPTS.contains(&extension),
        "javatests" => is_jvm(extension),
        "test" | "Test" | "unittest" | "UnitTest" => true,
        _ => extension == "swift" && name.ends_with("Tests"),
    }
}

fn is_test_name(stem: &str, extension: &str, is_in_sources: bool) -> bool {
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match extension {
        "py" => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || matches!(stem, "conftest" | "tests")
        }
        "java" | "kt" => ends_with_any(&["Test", "Tests"]) && stem != "Test",
        "cs" | "swift" => stem.ends_with("Tests"),
        // As cargo-llvm-cov has it.
        "rs" => stem == "tests" || ends_with_any(&["_tests", "-tests"]),
        // Firmware ships its self-test.
        "c" | "cc" | "cpp" | "cxx" if ends_with_any(&["self_test", "SelfTest"]) => false,
        "c" | "cc" | "cpp" | "cxx" => {
            stem.starts_with("test_")
                || ends_with_any(&["_test", "_tests", "_unittest", "-test", ".test", "Test"])
        }
        "rb" | "dart" => !is_in_sources && ends_with_any(&["_spec", "_test"]),
        _ if SCRIPTS.contains(&extension) => {
            ends_with_any(&[".test", ".spec", "_test", ".e2e-spec", ".test-d", ".cy"])
        }
        _ => ends_with_any(&["_test", "_tests", "_unittest", ".test", ".spec"]),
    }
}
