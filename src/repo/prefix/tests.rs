use super::{Checkout, Index, MOST_NAMESAKES, Mapping};

/// What is inferred for a report in `home`, in a checkout named `shop` that holds `files`.
///
/// Lists are separated by spaces. Each mapping is shown as `STRIP=ADD`.
fn infer(files: &str, paths: &str, home: Option<&str>) -> (String, Option<String>) {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().join("shop");
    for file in files.split(' ').map(|file| root.join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "").unwrap();
    }
    let checkout = Checkout::open(Some(&root)).unwrap();
    let paths: Vec<&str> = paths.split_whitespace().collect();
    let inference = Index::new(&checkout).infer(&paths, home);
    let best = inference.best.iter().map(|Mapping { strip, add }| format!("{strip}={add}"));
    (best.collect::<Vec<_>>().join(" "), inference.rival)
}

#[test]
fn the_paths_as_a_whole_choose_the_prefixes() {
    // The behaviour, the checkout's files, the report's paths, and the best mappings.
    let cases = [
        ("no paths", "a.c", "", ""),
        ("already in place", "src/a.c src/b.c", "src/a.c src/b.c", "="),
        ("another machine", "src/a.c b.c", "/ci/x/src/a.c /ci/x/b.c", "/ci/x/="),
        ("a Windows drive", "src/a.c", "C:/ci/src/a.c", "C:/ci/="),
        ("from a build directory", "src/a.c", "../../src/a.c", "../../="),
        ("relative to a package", "web/src/a.js web/src/b.js", "src/a.js src/b.js", "=web"),
        ("a package in a container", "api/v/a.py api/b.py", "/app/v/a.py /app/b.py", "/app/=api"),
        ("a leading directory too many", "a.c b.c", "proj/a.c proj/b.c", "proj/="),
        ("system headers don't count", "a.c", "/ci/a.c /usr/include/x.h /usr/include/y.h", "/ci/="),
        ("most files win", "x/a.c x/b.c y/a.c", "a.c b.c", "=x"),
        ("a tie is kept", "x/a.c y/a.c", "a.c", "=x =y"),
        ("the longer match wins", "a.c src/a.c", "/ci/src/a.c", "/ci/="),
        ("the checkout's name breaks a tie", "a.c", "/ci/other/a.c /ci/shop/a.c", "/ci/shop/="),
        ("a dependency loses a tie", "a.c", "/opt/lib/a.c /tmp/x/a.c", "/tmp/x/="),
        ("a runner's workspace wins", "a.c b.c", "/h/work/p/p/a.c /x/a.c /x/b.c", "/h/work/p/p/="),
        ("nothing in common", "a.c", "/ci/x.c /ci/y.c", ""),
        ("one namesake among strangers", "tool/main.c", "main.c x.c y.c", ""),
        ("a bare name elsewhere", "tool/main.c", "/other/main.c", ""),
        ("a missing file of a directory that exists", "a.c src/b.c", "src/a.c", ""),
    ];
    for (behaviour, files, paths, expected) in cases {
        assert_eq!(infer(files, paths, None).0, expected, "{behaviour}");
    }
}

#[test]
fn the_reports_own_directory_settles_a_tie_and_no_more() {
    let files = "a.js api/a.js api/b.js web/a.js web/src/c.js lib/src/c.js";
    for (home, paths, expected) in [
        ("", "a.js", "="),
        ("web", "a.js", "=web"),
        ("web/coverage/unit", "a.js", "=web"),
        ("web/coverage", "c.js", "=web/src"),
        ("web", "a.js b.js", "=api"),
    ] {
        assert_eq!(infer(files, paths, Some(home)).0, expected, "{paths} in {home}");
    }
}

#[test]
fn a_second_prefix_with_the_projects_files_is_named_as_a_rival() {
    for (paths, expected, rival) in [
        ("/one/a.c /one/b.c /two/a.c", "/one/=", Some("/two/")),
        ("/one/a.c /one/b.c /opt/two/a.c", "/one/=", None),
        // A vendored copy has more votes, but the project around it would be lost.
        ("/ci/a.c /ci/_deps/a.c /ci/_deps/b.c", "/ci/=", None),
        ("/ci/a.c /ci/_deps/a.c /ci/_deps/b.c /ci/_deps/c.c", "/ci/_deps/=", Some("/ci/")),
    ] {
        let (best, found) = infer("a.c b.c c.c", paths, None);
        assert_eq!((&*best, found.as_deref()), (expected, rival), "{paths}");
    }
}

#[test]
fn a_very_common_name_casts_no_vote() {
    for (copies, expected) in [(MOST_NAMESAKES, "=web"), (MOST_NAMESAKES + 1, "")] {
        let others: String = (1..copies).map(|number| format!(" p{number}/index.js")).collect();
        let files = format!("web/src/index.js{others}");
        assert_eq!(infer(&files, "src/index.js", None).0, expected, "{copies} copies");
    }
}

#[test]
fn a_mapping_applies_only_beneath_its_prefix() {
    let mapping = Mapping { strip: "/app/".into(), add: "api".into() };
    assert_eq!(mapping.apply("/app/v/a.py").as_deref(), Some("api/v/a.py"));
    assert_eq!(mapping.apply("/apple/a.py"), None);
}
