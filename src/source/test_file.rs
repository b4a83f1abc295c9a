//! Test files, by each language's convention.

const DIRECTORIES: [&str; 10] = [
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "unittest",
    "unittests",
    "testdata",
    "androidTest",
    "benches",
];
const ENDINGS: [&str; 8] =
    ["_test", "_tests", "_unittest", "-test", ".test", ".spec", ".e2e-spec", ".cy"];

pub fn is_test(path: &str) -> bool {
    let (directories, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    // The go tool knows no other tests, and compiles a package called `test` like any other.
    if extension == "go" {
        return stem.ends_with("_test") || directories.split('/').any(|name| name == "testdata");
    }
    // Under `src/main`, `test` is only a package's name.
    let directories = directories.split("src/main/").next().unwrap_or(directories);
    let is_test_directory = |name: &str| {
        DIRECTORIES.iter().any(|known| name.eq_ignore_ascii_case(known))
            || name.contains('.') && (name.ends_with("Tests") || name.ends_with(".Test"))
    };
    let is_named_so = match extension {
        "py" => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || matches!(stem, "conftest" | "tests")
        }
        "java" | "kt" | "cs" | "php" | "swift" => {
            !path.contains("src/main/") && (stem.ends_with("Test") || stem.ends_with("Tests"))
        }
        "rs" => {
            matches!(stem, "tests" | "test") || stem.ends_with("_test") || stem.ends_with("_tests")
        }
        "c" | "cc" | "cpp" | "cxx" if stem.starts_with("test_") || stem.ends_with("Test") => true,
        "rb" => stem.ends_with("_spec") || stem.ends_with("_test"),
        _ => ENDINGS.iter().any(|ending| stem.ends_with(ending)),
    };
    is_named_so || directories.split('/').any(is_test_directory)
}
