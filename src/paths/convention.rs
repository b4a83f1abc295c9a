//! What a path's own name says about it, by the habits of toolchains and build systems.

use crate::spelling::{file_name, is_absolute};

/// Where toolchains and package managers keep code that is never the project's.
const SYSTEM_PREFIXES: [&str; 11] = [
    "/usr/include/",
    "/usr/lib/",
    "/usr/lib64/",
    "/usr/local/include/",
    "/usr/local/lib/",
    "/opt/homebrew/",
    "/opt/rh/",
    "/Library/",
    "/Applications/",
    "/nix/store/",
    "/rustc/",
];
const SYSTEM_PARTS: [&str; 4] =
    ["/.cargo/registry/", "/.rustup/", ":/Program Files", "/include/c++/"];

pub fn is_system_path(path: &str) -> bool {
    is_absolute(path)
        && (SYSTEM_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
            || SYSTEM_PARTS.iter().any(|part| path.contains(part)))
}

/// Where dependencies are usually installed, although containers build projects there too.
pub fn is_dependency(path: &str) -> bool {
    path.starts_with("/opt/") || path.starts_with("/usr/") && !path.starts_with("/usr/src/")
}

/// Bazel compiles in a sandbox that mirrors the workspace, under a path that changes every run.
pub fn outside_sandbox(path: &str) -> &str {
    let in_execroot = || Some(path.rsplit_once("/execroot/")?.1.split_once('/')?.1);
    path.strip_prefix("/proc/self/cwd/").or_else(in_execroot).unwrap_or(path)
}

/// GitHub's runners check out to `…/work/NAME/NAME/`.
pub fn is_runner_workspace(prefix: &str) -> bool {
    let mut parts = prefix.trim_end_matches('/').rsplit('/');
    let (name, outer, work) = (parts.next(), parts.next(), parts.next());
    name == outer && matches!(work, Some("work" | "_work" | "__w" | "a"))
}

/// Where images usually hold a project, whatever its directory is called in the checkout.
pub fn is_container_directory(prefix: &str) -> bool {
    const DIRECTORIES: [&str; 9] = [
        "/app/",
        "/src/",
        "/code/",
        "/build/",
        "/workspace/",
        "/usr/src/app/",
        "/home/node/app/",
        "/opt/app/",
        "/srv/app/",
    ];
    DIRECTORIES.contains(&prefix)
}

/// Whether it is in a directory that a build fills, or that holds other projects' code. A checkout
/// may well lack such a file, so it says nothing about whose report it is in.
pub fn is_built_or_vendored(path: &str) -> bool {
    const NAMES: [&str; 21] = [
        "contrib",
        "ext",
        "submodules",
        "out",
        "obj",
        "dist",
        "target",
        "gen",
        "generated",
        "deps",
        "vendor",
        "vendored",
        "external",
        "extern",
        "third_party",
        "third-party",
        "thirdparty",
        "3rdparty",
        "node_modules",
        "site-packages",
        "subprojects",
    ];
    let is_such = |name: &str| {
        NAMES.contains(&name)
            || name.starts_with(['.', '_']) && name != ".." && name != "__w" && name != "_work"
            || name == "build"
            || ["build-", "build_", "cmake-build", "bazel-"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    path.rsplit('/').skip(1).any(is_such)
}

/// Whether a generator gave the file its name. A job that didn't build lacks such files.
pub fn has_generated_name(path: &str) -> bool {
    const STARTS: [&str; 4] = ["moc_", "qrc_", "zz_generated", "lex.yy."];
    const PARTS: [&str; 9] =
        [".pb.", ".pb-c.", "_pb.", "_pb2", ".g.", ".gen.", ".generated.", "_generated.", ".tab."];
    let name = file_name(path);
    STARTS.iter().any(|start| name.starts_with(start))
        || PARTS.iter().any(|part| name.contains(part))
}

/// A directory's name that says nothing about which project or package it is in.
pub fn is_generic_directory(name: &str) -> bool {
    ["src", "source", "sources", "lib", "include", "app", "main", "test", "tests"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
}

/// What follows the directory that Python installs packages into.
pub fn in_python_package(path: &str) -> Option<&str> {
    // Far quicker than the searches below, and nearly every path ends here.
    if !path.contains("-packages/") {
        return None;
    }
    let installed =
        path.rsplit_once("site-packages/").or_else(|| path.rsplit_once("dist-packages/"));
    installed.map(|(_, rest)| rest)
}

/// Bundlers name a file's parts `PATH?vue&type=script`.
pub fn without_query(path: &str) -> &str {
    memchr::memchr(b'?', path.as_bytes()).map_or(path, |mark| &path[..mark])
}
