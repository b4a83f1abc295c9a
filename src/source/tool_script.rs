//! Scripts that configure a project's tools, and that its tests therefore never run.

use super::languages::{LANGUAGES, language_of};

/// A script that a tool looks for by name, and the files that mark where it looks.
const BY_NAME: [(&str, &str); 2] = [
    ("setup.py noxfile.py conanfile.py", "pyproject.toml setup.cfg CMakeLists.txt"),
    ("build.rs", "Cargo.toml"),
];
/// How the name of such a script ends, before its extension.
const ENDINGS: [&str; 4] = [".conf", "gulpfile", "Gruntfile", "vitest.workspace"];
const SCRIPT_MANIFESTS: &str = "package.json project.json deno.json";

/// Only at the top or beside a manifest: `src/app/app.config.ts` is the product's.
pub fn is_tool_script(path: &str, is_tracked: impl Fn(&str) -> bool) -> bool {
    let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let Some(manifests) = manifests_beside(name) else { return false };
    directory.is_empty() || manifests.split(' ').any(|own| is_tracked(&format!("{directory}{own}")))
}

fn manifests_beside(name: &str) -> Option<&'static str> {
    if !LANGUAGES[language_of(name)?].family.is_script() {
        let is_listed = |(names, _): &&(&str, _)| names.split(' ').any(|own| own == name);
        return BY_NAME.iter().find(is_listed).map(|(_, manifests)| *manifests);
    }
    let (stem, _) = name.rsplit_once('.')?;
    // `.eslintrc.js`, and `webpack.config.prod.js`.
    let is_settings = name.starts_with('.')
        || name.contains(".config.")
        || ENDINGS.iter().any(|ending| stem.ends_with(ending));
    is_settings.then_some(SCRIPT_MANIFESTS)
}
