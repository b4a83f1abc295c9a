//! Files that can't change what the tests run, so that a baseline outlives edits to them.

/// Never `txt`, which is also CMake's and pip's.
const EXTENSIONS: [&str; 3] = ["md", "rst", "adoc"];
const LICENCES: [&str; 4] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING"];
/// Here a Markdown file may be a test's input.
const TEST_DIRECTORIES: [&str; 16] = [
    "test",
    "tests",
    "testing",
    "testdata",
    "testcases",
    "testsuite",
    "unittest",
    "unittests",
    "spec",
    "specs",
    "e2e",
    "fixture",
    "fixtures",
    "snapshots",
    "golden",
    "goldens",
];

pub fn is_documentation(path: &str) -> bool {
    let (directories, name) = path.rsplit_once('/').unwrap_or(("", path));
    // Also `__tests__`, `Shop.Tests` and `integration-test`.
    let mut words = directories.split(['/', '_', '-', '.']);
    if words.any(|word| TEST_DIRECTORIES.iter().any(|known| word.eq_ignore_ascii_case(known))) {
        return false;
    }
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || is_licence(name) && !extension.eq_ignore_ascii_case("txt")
}

/// `LICENSE`, `LICENSE-MIT` or `COPYING.LESSER`, but not `license.py`.
fn is_licence(name: &str) -> bool {
    LICENCES.iter().any(|licence| {
        name.eq_ignore_ascii_case(licence)
            || name.starts_with(licence) && !name.contains(|c: char| c.is_lowercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_prose_and_licences_outside_tests_are_documentation() {
        for path in [
            "README.md",
            "docs/a.RST",
            "src/a.adoc",
            "LICENSE",
            "lib/LICENSE-APACHE-2.0",
            "COPYING.LESSER",
            "licence",
        ] {
            assert!(is_documentation(path), "{path}");
        }
        for path in [
            "CMakeLists.txt",
            "LICENSE.txt",
            "LICENSE.TXT",
            "license.py",
            "docs/conf.py",
            "tests/a.md",
            "web/__tests__/a.md",
            "Shop.Tests/LICENSE",
            "md",
        ] {
            assert!(!is_documentation(path), "{path}");
        }
    }
}
