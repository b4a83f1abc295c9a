//! Rust files that are tests because their parent says `#[cfg(test)] mod name;`.

use super::attribute::is_test_attribute;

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

/// It must be declared so and in no other way, as a module with a stand-in for tests also is.
pub fn declares_test_module(text: &str, name: &str) -> bool {
    let declaration = format!("mod {name};");
    let mut declarations = text.match_indices(&declaration).peekable();
    let is_for_tests = |(at, _): (usize, &str)| {
        let mut lines = text[..at].rsplit('\n');
        let own_line = lines.next().unwrap_or("");
        let attributes = lines.take_while(|line| line.starts_with("#[") && line.ends_with(']'));
        let inline = own_line.split_inclusive(']').filter(|part| part.starts_with("#["));
        attributes.chain(inline).any(is_test_attribute)
    };
    declarations.peek().is_some() && declarations.all(is_for_tests)
}
