use proptest::prelude::*;

use super::report::Placed;
use super::vote::MOST_NAMESAKES;
use super::*;
use crate::diagnostic::{Error, Result};
use crate::testing::seeded;

/// Files hold their own path, over as many lines as `lengths` says.
struct Contents {
    lengths: Vec<(String, usize)>,
}

impl Tree for Contents {
    fn prefix(&self) -> &str {
        "/home/me/shop/"
    }

    fn tracked(&self) -> Result<&[String]> {
        Ok(&[])
    }

    fn untracked(&self) -> Result<&[String]> {
        Ok(&[])
    }

    fn entries(&self, _: &str) -> Result<Vec<(String, Entry)>> {
        Ok(Vec::new())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let known = self.lengths.iter().find(|(own, _)| own == path);
        Ok(known.map(|(_, lines)| format!("module {path}\n").repeat(*lines).into_bytes()))
    }
}

/// `a.c:9` is a file of nine lines, or a path whose last line is the ninth.
fn with_length(word: &str) -> (&str, usize) {
    match word.rsplit_once(':').and_then(|(path, number)| Some((path, number.parse().ok()?))) {
        Some(pair) => pair,
        None => (word, 0),
    }
}

/// Lists are separated by spaces. A path that is left out is `-`.
fn place_with(
    files: &str,
    report: &str,
    paths: &str,
    directions: &Directions,
    is_only_report: bool,
) -> Result<Placed> {
    let lengths: Vec<_> =
        files.split(' ').map(with_length).map(|(path, lines)| (path.to_owned(), lines)).collect();
    let mut files: Vec<String> = lengths.iter().map(|(path, _)| path.clone()).collect();
    files.sort();
    let tree = ListedTree { files, contents: &Contents { lengths } };
    let written = paths
        .split(' ')
        .map(with_length)
        .map(|(text, line)| WrittenPath { text, last_line: line as u32 });
    let origin =
        Origin { name: report, path: Some(report), roots: &[], directions, is_only_report };
    Placer::new(&tree, &[]).place(&origin, &written.collect::<Vec<_>>())
}

fn shown(outcome: Result<Placed>) -> String {
    match outcome {
        Ok(placed) => placed
            .placements
            .iter()
            .map(|own| own.path.as_deref().unwrap_or("-"))
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) if error.cause().contains("ambiguous") => "ambiguous".to_owned(),
        Err(_) => "refused".to_owned(),
    }
}

fn place(files: &str, report: &str, paths: &str) -> String {
    shown(place_with(files, report, paths, &Directions::default(), true))
}

#[test]
fn the_paths_as_a_whole_choose_the_prefixes() {
    // The behaviour, the checkout's files, the report's paths, and where they go.
    for (behaviour, files, paths, expected) in [
        ("already in place", "src/a.c src/b.c", "src/a.c src/b.c", "src/a.c src/b.c"),
        ("another machine", "src/a.c b.c", "/ci/x/src/a.c /ci/x/b.c", "src/a.c b.c"),
        ("from a build directory", "src/a.c", "../../src/a.c", "src/a.c"),
        (
            "relative to a package",
            "web/src/a.js web/src/b.js",
            "src/a.js src/b.js",
            "web/src/a.js web/src/b.js",
        ),
        (
            "a package in a container",
            "api/v/a.py api/b.py",
            "/app/v/a.py /app/b.py",
            "api/v/a.py api/b.py",
        ),
        ("a leading directory too many", "a.c b.c", "proj/a.c proj/b.c", "a.c b.c"),
        (
            "system headers don't count",
            "a.c",
            "/ci/a.c /usr/include/x.h /usr/include/y.h",
            "a.c - -",
        ),
        ("most files win", "x/a.c x/b.c y/a.c", "a.c b.c", "x/a.c x/b.c"),
        ("a tie is kept", "x/a.c y/a.c", "a.c", "ambiguous"),
        ("the longer match wins", "a.c src/a.c", "/ci/src/a.c", "src/a.c"),
        ("the checkout's name breaks a tie", "a.c", "/ci/other/a.c /ci/shop/a.c", "- a.c"),
        ("a dependency loses a tie", "a.c", "/opt/lib/a.c /tmp/x/a.c", "- a.c"),
        ("a runner's workspace wins", "a.c b.c", "/h/work/p/p/a.c /x/a.c /x/b.c", "a.c - -"),
        (
            "a vendored copy doesn't outvote its project",
            "a.c b.c",
            "/ci/a.c /ci/_deps/a.c /ci/_deps/b.c",
            "a.c _deps/a.c _deps/b.c",
        ),
        ("nothing in common", "a.c", "/ci/x.c /ci/y.c", "/ci/x.c /ci/y.c"),
        ("a bare name elsewhere", "tool/main.c", "/other/main.c", "/other/main.c"),
        ("a missing file of a directory that exists", "a.c src/b.c", "src/a.c", "src/a.c"),
        (
            "one namesake among strangers",
            "src/a.c",
            "/o/src/a.c /o/src/x.c /o/lib/y.c",
            "/o/src/a.c /o/src/x.c /o/lib/y.c",
        ),
        ("the same with relative paths", "src/a.c", "src/a.c src/x.c src/y.c lib/z.c", "refused"),
        (
            "generated files are no strangers",
            "src/a.c",
            "/o/src/a.c /o/build/x.c /o/build/y.c",
            "src/a.c build/x.c build/y.c",
        ),
        (
            "a host and a container",
            "a.c b.c c.c d.c e.c",
            "/ci/a.c /ci/b.c /ci/c.c /usr/src/app/d.c /usr/src/app/e.c",
            "a.c b.c c.c d.c e.c",
        ),
        (
            "a dependency beside relative paths",
            "src/a.c src/b.c",
            "src/a.c /opt/dep/src/b.c",
            "src/a.c -",
        ),
        ("another letter case", "src/Core/A.c", "/v/src/core/a.c", "src/Core/A.c"),
        ("both cases are two files", "A.c", "A.c a.c", "A.c a.c"),
        (
            "but not on Windows",
            "src/a.c src/b.c",
            r"C:\w\src\a.c C:\w\src\b.c c:\W\SRC\a.c",
            "src/a.c src/b.c src/a.c",
        ),
        ("a bundler's query", "src/A.vue", "src/A.vue?vue&type=script", "src/A.vue"),
        (
            "an installed package",
            "src/shop/a.py t.py",
            "t.py /v/site-packages/shop/a.py",
            "t.py src/shop/a.py",
        ),
        (
            "a dependency with one namesake",
            "x/a.py t.py",
            "t.py /v/site-packages/x/a.py /v/site-packages/x/b.py",
            "t.py - -",
        ),
        (
            "a dependency whose modules are all namesakes",
            "src/shop/a.py src/shop/b.py",
            ".tox/site-packages/shop/a.py .tox/site-packages/x/a.py .tox/site-packages/x/b.py",
            "src/shop/a.py .tox/site-packages/x/a.py .tox/site-packages/x/b.py",
        ),
        (
            "a dependency named like a subpackage",
            "shop/__init__.py shop/http/__init__.py",
            "shop/__init__.py /v/site-packages/http/__init__.py",
            "shop/__init__.py -",
        ),
        (
            "a tracked site-packages",
            "t/site-packages/a.py",
            "/ci/t/site-packages/a.py",
            "t/site-packages/a.py",
        ),
        (
            "a package's generated file is not the root's",
            "src/v.js p/src/a.js p/src/b.js",
            "src/a.js src/b.js src/v.js",
            "p/src/a.js p/src/b.js p/src/v.js",
        ),
        (
            "a path from the root beside a package's",
            "tool/v.js p/src/a.js p/src/b.js",
            "src/a.js src/b.js tool/v.js",
            "p/src/a.js p/src/b.js tool/v.js",
        ),
        (
            "nor are those that a generator named",
            "src/a.cc",
            "/o/src/a.cc /o/src/x.pb.cc /o/src/moc_y.cpp",
            "src/a.cc src/x.pb.cc src/moc_y.cpp",
        ),
        (
            "nor are an absent submodule's",
            "a.c fmt",
            "a.c fmt/x.h fmt/y.h fmt/z.h",
            "a.c fmt/x.h fmt/y.h fmt/z.h",
        ),
        (
            "two packages' reports joined",
            "p/a.js p/b.js p/c.js q/d.js q/e.js",
            "a.js b.js c.js d.js e.js",
            "p/a.js p/b.js p/c.js q/d.js q/e.js",
        ),
        (
            "of one size",
            "p/a.js p/b.js q/d.js q/e.js",
            "a.js b.js d.js e.js",
            "p/a.js p/b.js q/d.js q/e.js",
        ),
        (
            "with a name in both",
            "p/a.js p/b.js p/c.js p/i.js q/d.js q/e.js q/i.js",
            "a.js b.js c.js d.js e.js i.js",
            "ambiguous",
        ),
        (
            "a dependency that is also vendored",
            "shop/__init__.py shop/_vendor/x/a.py",
            "shop/__init__.py /v/site-packages/x/a.py",
            "shop/__init__.py -",
        ),
        ("too short a file loses a tie", "x/a.c:2 y/a.c:9", "a.c:9", "y/a.c"),
        ("but only makes the root doubtful", "a.c:2 y/a.c:9", "a.c:9", "ambiguous"),
        (
            "a JVM package among its fellows",
            "x/src/p/A.java x/src/p/B.java y/src/p/A.java",
            "p/A.java p/B.java",
            "x/src/p/A.java x/src/p/B.java",
        ),
    ] {
        assert_eq!(place(files, "lcov.info", paths), expected, "{behaviour}");
    }
}

#[test]
fn the_reports_own_path_settles_a_tie_and_no_more() {
    let files = "a.js pkg/api/a.js pkg/api/b.js pkg/web/a.js pkg/web/c.js pkg/web-ui/c.js";
    for (report, paths, expected) in [
        ("coverage/lcov.info", "a.js", "a.js"),
        ("pkg/web/coverage/unit/lcov.info", "a.js", "pkg/web/a.js"),
        ("coverage/pkg/web/lcov.info", "a.js", "pkg/web/a.js"),
        ("artifacts/coverage-web/lcov.info", "c.js", "pkg/web/c.js"),
        ("artifacts/web-ui.info", "c.js", "pkg/web-ui/c.js"),
        ("artifacts/web.info", "a.js", "ambiguous"),
        ("pkg/web/lcov.info", "a.js b.js", "pkg/api/a.js pkg/api/b.js"),
    ] {
        assert_eq!(place(files, report, paths), expected, "{paths} in {report}");
    }
}

#[test]
fn a_containers_directory_is_no_sign_of_its_namesake_in_the_checkout() {
    for (files, report, expected) in [
        ("app/src/a.js", "lcov.info", "app/src/a.js"),
        ("app/src/a.js api/src/a.js", "app/lcov.info", "app/src/a.js"),
        ("app/src/a.js api/src/a.js", "api/lcov.info", "api/src/a.js"),
        ("app/src/a.js api/src/a.js", "artifacts/api.info", "ambiguous"),
        ("x/app/src/a.js x/api/src/a.js", "artifacts/api.info", "x/api/src/a.js"),
        ("app/src/a.js src/a.js", "lcov.info", "ambiguous"),
    ] {
        assert_eq!(place(files, report, "/app/src/a.js"), expected, "{report} among {files}");
    }
}

#[test]
fn a_very_common_name_is_placed_by_its_directories_or_is_ambiguous() {
    let files: Vec<String> =
        (0..=MOST_NAMESAKES).map(|number| format!("web/p{number}/index.js")).collect();
    let files = files.join(" ");
    assert_eq!(
        place(&files, "lcov.info", "p1/index.js p2/index.js"),
        "web/p1/index.js web/p2/index.js"
    );
    assert_eq!(place(&files, "lcov.info", "index.js"), "ambiguous");
}

#[test]
fn a_report_finds_the_package_that_it_names_among_thousands() {
    let files: Vec<String> =
        (0..2000).map(|number| format!("web/p{number}/src/index.js")).collect();
    for path in ["src/index.js", "/app/src/index.js"] {
        assert_eq!(
            place(&files.join(" "), "artifacts/coverage-p999/lcov.info", path),
            "web/p999/src/index.js"
        );
    }
}

#[test]
fn a_jvm_report_finds_its_own_module_among_hundreds() {
    let files: Vec<String> =
        (0..=MOST_NAMESAKES).map(|number| format!("m{number}/src/p/App.java")).collect();
    let files = files.join(" ");
    assert_eq!(place(&files, "m7/target/jacoco.xml", "p/App.java"), "m7/src/p/App.java");
    assert_eq!(place(&files, "jacoco.xml", "p/App.java"), "ambiguous");
}

#[test]
fn a_root_that_holds_none_of_the_files_is_a_mistake() {
    let root = |name: &str| Directions { root: Some(name.to_owned()), remaps: Vec::new() };
    let outcomes = ["x", "z"]
        .map(|name| shown(place_with("x/a.c y/a.c", "r", "a.c gen.c", &root(name), true)));
    assert_eq!(outcomes, ["x/a.c x/gen.c", "refused"]);
}

#[test]
fn reports_that_only_default_to_the_root_do_not_share_a_file() {
    let together = |files, paths: [&str; 2]| {
        let placed = paths.map(|paths| {
            place_with(files, "out/1/lcov.info", paths, &Directions::default(), false).unwrap()
        });
        check_together(&placed.each_ref().map(|own| &own.standing)).is_ok()
    };
    assert!(together("a.js:9 example/a.js:9", ["a.js:9", "a.js:9"]));
    assert!(!together("a.js:9 x/a.js:9", ["a.js:9", "a.js:4"]));
    assert!(!together("a.js:9 x/a.js:9 y/a.js:9", ["a.js:9", "a.js:9"]));
}

/// Each setting that the error offers.
fn advised(error: &Error) -> Vec<Directions> {
    let help = error.problems[0].help.clone().unwrap();
    let settings = help.split('`').skip(1).step_by(2).filter(|text| *text != "reports");
    let read = |setting: &str| match setting.strip_prefix("--remap ") {
        Some(remap) => {
            Directions { root: None, remaps: vec![remap.trim_matches('\'').parse().unwrap()] }
        }
        None => {
            let entry = parse_entry(setting);
            let root = entry["root"].as_str().map(|root| root.trim_start_matches('.').to_owned());
            let pairs = entry["remap"].as_object().into_iter().flatten();
            Directions {
                root,
                remaps: pairs.map(|(from, to)| Remap::new(from, to.as_str().unwrap())).collect(),
            }
        }
    };
    settings.map(read).collect()
}

/// An entry's YAML is JSON but for its keys.
fn parse_entry(entry: &str) -> serde_json::Value {
    let quoted = ["path", "root", "remap"].iter().fold(entry.to_owned(), |text, key| {
        text.replacen(&format!("{key}: "), &format!("\"{key}\": "), 1)
    });
    serde_json::from_str(&quoted).unwrap()
}

const PACKAGES: [&str; 5] = ["", "packages/web", "packages/api", "services/api/v2", "tools"];
const NAMES: [&str; 6] =
    ["src/index.js", "src/util.js", "src/a/index.js", "src/b/index.js", "index.js", "lib/util.js"];

proptest! {
    #![proptest_config(seeded(2000))]

    /// A package's whole report, however it spells its paths and wherever it lies.
    #[test]
    fn a_report_is_placed_rightly_or_one_of_the_advised_settings_does_it(
        layout in prop::collection::vec(prop::sample::subsequence(NAMES.to_vec(), 1..=4), PACKAGES.len()),
        package in 0..PACKAGES.len(),
        prefix in prop::sample::select(vec!["", "./", "/usr/src/app/", "/app/", r"D:\build\", r"\\?\UNC\host\share\", "file:///ci/"]),
        is_at_home: bool,
        is_only_report: bool,
    ) {
        let files_of = |at: usize| layout[at].iter().map(move |name| crate::spelling::join(PACKAGES[at], name));
        let files = (0..PACKAGES.len()).flat_map(files_of).collect::<Vec<_>>().join(" ");
        let expected = files_of(package).collect::<Vec<_>>().join(" ");
        let spelt = |name: &&str| if prefix.contains('\\') { format!("{prefix}{}", name.replace('/', "\\")) } else { format!("{prefix}{name}") };
        let paths = layout[package].iter().map(spelt).collect::<Vec<_>>().join(" ");
        let report = if is_at_home { crate::spelling::join(PACKAGES[package], "coverage/lcov.info") } else { "artifacts/1/lcov.info".to_owned() };
        let place = |directions: &Directions| place_with(&files, &report, &paths, directions, is_only_report);
        match place(&Directions::default()) {
            Err(error) => {
                let outcomes: Vec<String> = advised(&error).iter().map(|setting| shown(place(setting))).collect();
                prop_assert!(outcomes.contains(&expected) || error.to_string().contains("more place"), "{error}: {outcomes:?}");
            }
            // With nothing against it the root is the default, and a bare name alone places nothing.
            Ok(placed) if !is_at_home && (placed.standing.by_default.is_some() || !placed.standing.is_matched) => {}
            placed => prop_assert_eq!(shown(placed), expected),
        }
    }
}
