//! JVM methods, named as in the source.

pub fn is_source(path: &str) -> bool {
    crate::paths::is_jvm_source(path)
}

/// `com/acme/Account$Audit`, `ok` and `(J[Lcom/acme/Id;)Z` as `com.acme.Account.Audit.ok(long, com.acme.Id[])`.
pub fn method_name(class: &str, method: &str, descriptor: &str) -> String {
    let class = class.replace(['/', '$'], ".");
    match parameters(descriptor) {
        Some(parameters) => format!("{class}.{method}({})", parameters.join(", ")),
        None => format!("{class}.{method}{descriptor}"),
    }
}

fn parameters(descriptor: &str) -> Option<Vec<String>> {
    let (mut rest, mut parameters) = (descriptor.strip_prefix('(')?.split_once(')')?.0, Vec::new());
    while !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let (name, after) = match element.split_at_checked(1)? {
            ("L", class) => class.split_once(';')?,
            (code, after) => {
                let names = ["byte", "char", "double", "float", "int", "long", "short", "boolean"];
                (names["BCDFIJSZ".find(code)?], after)
            }
        };
        parameters.push(name.replace(['/', '$'], ".") + &"[]".repeat(rest.len() - element.len()));
        rest = after;
    }
    Some(parameters)
}
