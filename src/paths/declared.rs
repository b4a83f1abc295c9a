//! Paths that follow from something declared: a Go module, or a JVM package.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::elect::{affinity, keep_highest};
use super::index::Index;
use super::report::Origin;
use super::vote::MOST_NAMESAKES;
use crate::spelling::{file_name, is_under, join};

/// Can't occur in a path, so it can carry a module's name in front of one.
const MODULE_END: char = '\0';

/// A path with the name of the build module that it is in, which tells equal packages apart.
pub fn in_module(module: &str, path: &str) -> String {
    format!("{module}{MODULE_END}{path}")
}

pub fn split_module(raw: &str) -> (&str, &str) {
    raw.split_once(MODULE_END).unwrap_or(("", raw))
}

pub fn is_jvm_source(path: &str) -> bool {
    [".java", ".kt", ".scala", ".groovy"].iter().any(|ending| path.ends_with(ending))
}

/// Whether it starts with a host's name, as most of Go's import paths do.
pub fn is_go_import(path: &str) -> bool {
    path.ends_with(".go")
        && path.split_once('/').is_some_and(|(host, _)| host.contains('.') && host != "..")
}

/// The directories that declare each Go module's import path.
#[derive(Default)]
pub struct GoModules(OnceLock<HashMap<String, Vec<String>>>);

impl GoModules {
    fn all(&self, index: &Index<'_>) -> &HashMap<String, Vec<String>> {
        self.0.get_or_init(|| {
            let mut modules = HashMap::<_, Vec<_>>::default();
            for file in index.files_ending("go.mod") {
                let text = index.read(file).unwrap_or_default();
                let text = crate::text::decode_file(&text);
                let name = text
                    .lines()
                    .find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next());
                if let Some(name) = name {
                    let directory = file.trim_end_matches("go.mod").trim_end_matches('/');
                    modules
                        .entry(name.trim_matches('"').to_owned())
                        .or_default()
                        .push(directory.to_owned());
                }
            }
            modules
        })
    }

    pub fn any(&self, index: &Index<'_>) -> bool {
        !self.all(index).is_empty()
    }

    pub fn names(&self, index: &Index<'_>) -> Vec<&str> {
        let mut names: Vec<&str> = self.all(index).keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// The files that `path` may be in the innermost module that holds it. Services that are never
    /// imported often share one module name.
    pub fn files(&self, index: &Index<'_>, path: &str) -> Vec<String> {
        for (end, _) in path.rmatch_indices('/') {
            if let Some(directories) = self.all(index).get(&path[..end]) {
                let mut files: Vec<String> =
                    directories.iter().map(|directory| join(directory, &path[end + 1..])).collect();
                keep_highest(&mut files, |file| index.exists(file));
                return files;
            }
        }
        Vec::new()
    }
}

/// The files that a package-relative path may be, under any source root.
pub fn jvm_files(index: &Index<'_>, origin: &Origin<'_>, path: &str, module: &str) -> Vec<String> {
    let mut files = index.files_ending(path);
    // Weighing hundreds of modules' namesakes for each module's report would be quadratic.
    if files.len() > MOST_NAMESAKES
        && module.is_empty()
        && let Some(near) = in_own_module(index, origin, path)
    {
        return near;
    }
    if files.is_empty() && path.ends_with(".kt") && !path.starts_with("kotlin") {
        // Kotlin's directories need not follow its packages.
        files = index.files_ending(file_name(path));
    }
    let mut files: Vec<String> = files.iter().map(|file| (*file).to_owned()).collect();
    keep_highest(&mut files, |file| {
        (file.split('/').any(|part| part == module), file.contains("src/"))
    });
    files
}

/// The sources with this ending under the entry's root, or else nearest to the report.
fn in_own_module(index: &Index<'_>, origin: &Origin<'_>, path: &str) -> Option<Vec<String>> {
    let mut directory = origin.directions.root.as_deref().or(origin.home())?;
    let ending = format!("/{path}");
    loop {
        let is_source = |file: &&String| file.ends_with(&ending) && file.contains("src/");
        let files: Vec<String> =
            index.tracked_under(directory).iter().filter(is_source).cloned().collect();
        if !files.is_empty() {
            return Some(files);
        }
        directory = directory.rsplit_once('/')?.0;
    }
}

/// What a file has in front of the part that it shares with the written path.
pub fn source_root<'f>(file: &'f str, written: &str) -> &'f str {
    let shared = super::likeness::shared_ending(file, written);
    file[..file.len() - shared].trim_end_matches('/')
}

/// Narrows a path's files by the entry's root, the report's place, and where its other files are.
/// `holds_all` says whether a source root may hold every one of those.
pub fn narrow(
    files: &mut Vec<String>,
    written: &str,
    origin: &Origin<'_>,
    holds_all: impl Fn(&str) -> bool,
) {
    if let Some(root) = &origin.directions.root {
        keep_highest(files, |file| is_under(file, root));
    }
    keep_highest(files, |file| {
        let (named, nearness) = affinity(origin, source_root(file, written));
        (nearness, named, !file.contains("src/test/"))
    });
    keep_highest(files, |file| holds_all(source_root(file, written)));
}
