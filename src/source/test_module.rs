//! Rust files that are tests because their parent says `#[cfg(test)] mod name;`.

use std::sync::LazyLock;

use regex::Regex;

use super::scan::Scan;

/// The file's module and those around it, each with the files that may declare it.
pub fn modules_around(path: &str) -> Vec<(&str, [String; 4])> {
    let Some(path) = path.strip_suffix(".rs") else { return Vec::new() };
    let (mut module, mut modules) = (path.strip_suffix("/mod").unwrap_or(path), Vec::new());
    while let Some((directory, name)) = module.rsplit_once('/').filter(|(_, name)| *name != "src") {
        let parents = ["/mod.rs", ".rs", "/lib.rs", "/main.rs"];
        modules.push((name, parents.map(|ending| format!("{directory}{ending}"))));
        module = directory;
    }
    modules
}

/// The modules that a file declares without a body, each with whether only tests compile it.
pub fn declared_modules(path: &str, text: &str) -> Vec<(String, bool)> {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\bmod\s+(\w+)\s*;").expect("it is valid"));
    let (scan, mut modules) = (Scan::new(path, text), Vec::new());
    for (line, own) in (1..).zip(text.lines()) {
        for found in DECLARATION.captures_iter(own) {
            let is_test =
                scan.test_items().iter().any(|((first, last), _)| (*first..=*last).contains(&line));
            // One in a comment counts as the product's, which keeps its file in.
            modules.push((found[1].to_owned(), is_test));
        }
    }
    modules
}
