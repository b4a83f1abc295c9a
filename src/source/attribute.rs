//! Attributes and annotations by which code is no part of the product, or of its reports.

/// Whether a Rust attribute keeps its item out of every build but the tests'.
pub fn is_test_attribute(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let inner = attribute.trim_start_matches(['#', '!', '[']).trim_end_matches(']');
    if let Some(conditions) = inner.strip_prefix("cfg(all(") {
        return has_test_condition(conditions);
    }
    let path = inner.split('(').next().unwrap_or(inner);
    inner == "cfg(test)" || matches!(path.rsplit("::").next(), Some("test" | "bench" | "rstest"))
}

/// Not one inside `not(…)` or `any(…)`.
fn has_test_condition(conditions: &str) -> bool {
    let mut depth = 0;
    for part in conditions.split_inclusive([',', '(', ')']) {
        if depth == 0 && matches!(part, "test," | "test)") {
            return true;
        }
        depth += i32::from(part.ends_with('(')) - i32::from(part.ends_with(')'));
    }
    false
}

/// Whether it marks a test, or code that its producer leaves out.
pub fn is_exempting_attribute(attribute: &str) -> bool {
    let compact: String = attribute.split_whitespace().collect();
    compact.starts_with('#') && is_test_attribute(attribute)
        || compact.contains("coverage(off)")
        || compact.contains("ExcludeFromCodeCoverage")
        || compact.starts_with('@') && compact.contains("Generated")
}
