//! A function as people know it. JSON keeps the full name, which selects it as a pattern.

use crate::symbol::{Name, lambda};
use crate::wording::abridged;

/// A longer name loses its parameters and template arguments.
const LONGEST_SHOWN: usize = 120;

/// `as_code` marks up the part that is a name. A `line` other than 0 tells a lambda from the
/// others in its function.
pub fn marked_up(name: &str, line: u32, as_code: impl Fn(&str) -> String) -> String {
    let Some(lambda) = lambda(name) else { return as_code(&shortened(name)) };
    let mut text = "lambda".to_owned();
    if let Some(owner) = lambda.owner {
        text += &format!(" in {}", as_code(&abridged(&owner, LONGEST_SHOWN)));
    }
    if line > 0 {
        text += &format!(", line {line}");
    }
    text
}

fn shortened(name: &str) -> String {
    if name.len() > LONGEST_SHOWN {
        let parsed = Name::parse(name);
        if parsed.is_cpp() {
            return format!("{}(…)", parsed.bare());
        }
    }
    name.to_owned()
}

/// For a sentence: "`Cart::total()`", or "lambda in `Cart::total`, line 41".
pub fn quoted_at(name: &str, line: u32) -> String {
    marked_up(name, line, |name| format!("`{name}`"))
}

/// Where the line is given anyway.
pub fn quoted(name: &str) -> String {
    quoted_at(name, 0)
}

/// For a list to copy patterns from, where every name but a lambda's stays whole.
pub fn listed(name: &str) -> String {
    if lambda(name).is_some() { quoted(name) } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lambda_is_known_by_the_function_that_it_is_in() {
        let long = format!("shop::rank({})", ["const std::string&"; 8].join(", "));
        for (name, expected) in [
            (
                "shop::Cart::total() const::{lambda(long)#1}::operator()(long) const",
                "lambda in `Cart::total`, line 41",
            ),
            ("main::$_0::operator()() const", "lambda in `main`, line 41"),
            ("shop::cart::total::{closure#0}::{closure#1}", "lambda in `cart::total`, line 41"),
            ("shop::total::{{closure}}", "lambda in `shop::total`, line 41"),
            ("com.acme.Desk.lambda$overdue$1(Loan)", "lambda in `Desk.overdue`, line 41"),
            ("Cart.total.(anonymous_3)", "lambda in `Cart.total`, line 41"),
            ("(anonymous_3)", "lambda, line 41"),
            ("shop::Cart::add(long, int)", "`shop::Cart::add(long, int)`"),
            ("shop::run<shop::f()::{lambda()#1}>()", "`shop::run<shop::f()::{lambda()#1}>()`"),
            ("$_private", "`$_private`"),
            (&long, "`shop::rank(…)`"),
        ] {
            assert_eq!(quoted_at(name, 41), expected);
        }
    }
}
