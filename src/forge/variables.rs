//! The environment variables that CI services describe a run with.

/// Looks one up by name. An empty one counts as unset.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Services spell it `true`, `True` or `1`.
pub fn is_on(variables: Variables<'_>, name: &str) -> bool {
    variables(name).is_some_and(|value| !matches!(&*value.trim().to_lowercase(), "false" | "0"))
}
