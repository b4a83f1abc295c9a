//! Paths that follow from something declared: a source root, a Go module, a JVM package.

use std::io::ErrorKind;
use std::sync::OnceLock;

use super::prefix::{Index, maxima};
use super::spelling::{is_absolute, join, normalise};
use crate::diagnostic::{Error, Result};
use crate::text::decode_file;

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

/// Each Go module's import path and directory, the longest import path first.
#[derive(Default)]
pub struct GoModules(OnceLock<Vec<(String, String)>>);

impl GoModules {
    pub fn place(&self, index: &Index<'_>, path: &str) -> Option<String> {
        let modules = self.0.get_or_init(|| index.or_empty(read_go_modules(index)));
        modules.iter().find_map(|(name, directory)| Some(join(directory, path.strip_prefix(name)?)))
    }
}

fn read_go_modules(index: &Index<'_>) -> Result<Vec<(String, String)>> {
    let mut modules = Vec::new();
    for file in index.files_named("go.mod") {
        let path = index.checkout.root().join(file);
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            // git lists a file that was deleted, or that a sparse checkout leaves out.
            Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
            Err(cause) => {
                return Err(Error::io("read", &path, &cause)
                    .help("make it readable: it says where the report's Go packages are"));
            }
        };
        let text = decode_file(&bytes);
        let name = text
            .lines()
            .find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next());
        if let Some(name) = name {
            let directory = file.trim_end_matches("go.mod").trim_end_matches('/');
            modules.push((format!("{}/", name.trim_matches('"')), directory.to_owned()));
        }
    }
    modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    Ok(modules)
}

/// The files that a package-relative path may be, narrowed by its module and the report's place.
pub fn in_any_source_root(index: &Index<'_>, path: &str, module: &str, home: &str) -> Vec<String> {
    let ends_with = |file: &str, ending: &str| {
        file.strip_suffix(ending).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    };
    let namesakes = index.files_named(path);
    let mut files: Vec<&str> =
        namesakes.iter().copied().filter(|file| ends_with(file, path)).collect();
    if files.is_empty() && path.ends_with(".kt") && !path.starts_with("kotlin") {
        // Kotlin's directories need not follow its packages.
        files = namesakes.to_vec();
    }
    let best = maxima(files, |file| {
        let nearness = file.split('/').zip(home.split('/')).take_while(|(a, b)| a == b).count();
        (
            file.split('/').any(|part| part == module),
            file.contains("src/"),
            nearness,
            !file.contains("src/test/"),
        )
    });
    best.into_iter().map(str::to_owned).collect()
}

/// For each relative path, the files that it is under the report's source roots.
pub fn under_roots(
    index: &Index<'_>,
    roots: &[String],
    paths: &[&str],
    place_absolute: impl Fn(&[String]) -> Vec<Option<String>>,
) -> Vec<Vec<String>> {
    let roots: Vec<String> =
        roots.iter().map(|root| normalise(root)).filter(|root| !root.is_empty()).collect();
    let joined: Vec<String> =
        paths.iter().flat_map(|path| roots.iter().map(|root| join(root, path))).collect();
    let absolute: Vec<String> = joined.iter().filter(|path| is_absolute(path)).cloned().collect();
    let mut placed = place_absolute(&absolute).into_iter();
    let of_path = |choices: &[String]| {
        let place = |path: &String| {
            if is_absolute(path) {
                placed.next().flatten().map(|own| (own, true))
            } else {
                Some((path.clone(), false))
            }
        };
        let mut files: Vec<(String, bool)> = choices.iter().filter_map(place).collect();
        // With one root inside the project, a file that isn't here (a generated one) is under it too.
        if roots.len() > 1 || files.iter().any(|(_, was_absolute)| !was_absolute) {
            files.retain(|(file, _)| index.exists(file));
        }
        let files: std::collections::BTreeSet<String> =
            files.into_iter().map(|(file, _)| file).collect();
        files.into_iter().collect()
    };
    joined.chunks(roots.len().max(1)).map(of_path).collect()
}
