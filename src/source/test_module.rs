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
