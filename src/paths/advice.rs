//! What to tell the user when a report's place is in doubt. Following it must move that report's
//! paths and no other's, so `--remap` is advised only for a run with one report.

use super::report::Origin;
use super::vote::Mapping;
use crate::diagnostic::Error;
use crate::wording::{counted, listed};

const MOST_CHOICES: usize = 6;

/// The setting that places the report by this mapping, in backticks.
pub fn setting(origin: &Origin<'_>, mapping: &Mapping) -> String {
    let from = if mapping.strip.is_empty() { "./" } else { &mapping.strip };
    let to = if mapping.add.is_empty() { String::new() } else { format!("{}/", mapping.add) };
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    if origin.is_only_report {
        return format!("`--remap '{}'`", format!("{from}={to}").replace('\'', r"'\''"));
    }
    let path = quoted(origin.path.unwrap_or(origin.name));
    if mapping.strip.is_empty() {
        format!(
            "`{{path: {path}, root: {}}}`",
            quoted(if mapping.add.is_empty() { "." } else { &mapping.add })
        )
    } else {
        format!("`{{path: {path}, remap: {{{}: {}}}}}`", quoted(from), quoted(&to))
    }
}

/// `add SETTING`, saying where it goes.
pub fn add(origin: &Origin<'_>, settings: &[Mapping]) -> String {
    let mut shown: Vec<String> =
        settings.iter().take(MOST_CHOICES).map(|mapping| setting(origin, mapping)).collect();
    if settings.len() > MOST_CHOICES {
        shown
            .push(format!("the like for {}", counted(settings.len() - MOST_CHOICES, "more place")));
    }
    let place = if origin.is_only_report { "" } else { " to `reports` in the policy" };
    format!("add {}{place}", shown.join(" or "))
}

/// `files` are those that `written` is under each of the mappings.
pub fn ambiguous(
    origin: &Origin<'_>,
    written: &str,
    files: &[impl AsRef<str>],
    mappings: &[Mapping],
) -> Error {
    Error::new(format!(
        "{}: `{written}` is ambiguous: the checkout has {}",
        origin.name,
        listed(files, MOST_CHOICES)
    ))
    .help(format!("say which is meant: {}", add(origin, mappings)))
}

pub fn ambiguous_root(origin: &Origin<'_>, written: &[&str], mappings: &[Mapping]) -> Error {
    let examples = listed(written, MOST_CHOICES);
    Error::new(format!(
        "{}: the project's root is ambiguous: {examples} each resemble a file of the checkout",
        origin.name
    ))
    .help(format!("say which is meant: {}", add(origin, mappings)))
}

/// No setting can help, because the report may hold both files' lines under the one name.
pub fn one_name_for_several(
    origin: &Origin<'_>,
    written: &str,
    files: &[impl AsRef<str>],
) -> Error {
    Error::new(format!("{}: `{written}` is ambiguous: the report gives that one name to {}", origin.name, listed(files, MOST_CHOICES)))
        .help("make a report for each source directory, or one whose paths start at the project's root; for pytest, `--cov=.`")
}

pub fn joined_packages(origin: &Origin<'_>, written: &str, files: &[String]) -> Error {
    let message = format!(
        "{}: `{written}` is ambiguous: the report joins several packages, and the checkout has {}",
        origin.name,
        listed(files, MOST_CHOICES)
    );
    Error::new(message).help("name each package's own report; covkeeper merges them")
}

pub fn unsupported(
    origin: &Origin<'_>,
    namesake: &str,
    stranger: &str,
    mapping: &Mapping,
) -> Error {
    let message = format!(
        "{}: this seems to be another project's report: `{namesake}` is in the checkout, but most of its files, such as `{stranger}`, are not",
        origin.name
    );
    Error::new(message).help(format!(
        "leave it out; or, if it is this project's, {}",
        add(origin, std::slice::from_ref(mapping))
    ))
}

pub fn foreign_module(origin: &Origin<'_>, written: &str, modules: &[&str]) -> Error {
    Error::new(format!(
        "{}: its files, such as `{written}`, are of another Go module: the checkout declares {}",
        origin.name,
        listed(modules, MOST_CHOICES)
    ))
    .help("check that the report is this project's; if the module was renamed, make the report again, or remap the old name to the directory of its `go.mod`")
}

pub fn wrong_root(origin: &Origin<'_>, root: &str, written: &str, namesakes: &[&str]) -> Error {
    let root = if root.is_empty() { "." } else { root };
    Error::new(format!(
        "{}: none of its files, such as `{written}`, is under its root `{root}`",
        origin.name
    ))
    .help(format!(
        "correct `root` in the policy; the checkout has {}",
        listed(namesakes, MOST_CHOICES)
    ))
}
