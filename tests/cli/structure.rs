//! Imports between the top-level modules run one way.

use regex::Regex;

use crate::support::*;

/// A module imports only from those after it.
const LAYERS: [&str; 14] = [
    "cli", "adopt", "evidence", "forge", "render", "gate", "policy", "report", "paths", "repo",
    "change", "source", "coverage", "symbol",
];
/// Any module may use these, and they use no layer.
const SHARED: [&str; 5] = ["diagnostic", "spelling", "text", "wording", "testing"];
const EXEMPT: [&str; 3] = ["lib", "main", "fuzzing"];

fn row(module: &str) -> usize {
    if SHARED.contains(&module) {
        return LAYERS.len();
    }
    let row = LAYERS.iter().position(|layer| *layer == module);
    row.unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"))
}

#[test]
fn a_module_imports_only_from_the_layers_below_it() {
    // Not directly after a quote or a backtick, where it is test data or prose.
    let import = Regex::new(r#"(?:^|[^\w"`])crate::(\w+|[{*])"#).unwrap();
    let sources = repository().join("src");
    let mut upward = Vec::new();
    for entry in walkdir::WalkDir::new(&sources).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&sources).unwrap();
        let is_rust = path.extension().is_some_and(|ending| ending == "rs");
        let module = path.iter().next().unwrap_or_default().to_str().unwrap();
        let module = module.trim_end_matches(".rs");
        if !is_rust || EXEMPT.contains(&module) {
            continue;
        }
        let own_row = row(module);
        for found in import.captures_iter(&std::fs::read_to_string(entry.path()).unwrap()) {
            let used = &found[1];
            assert!(!["{", "*"].contains(&used), "{path:?}: write one `use` for each module");
            if row(used) < own_row {
                upward.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert_eq!(upward, NONE);
}
