//! The policy's `suites`.

use super::keys;
use super::node::Node;
use super::read::{globs, report_entry, signed_glob};
use super::{Globs, ReportEntry};
use crate::wording::{abridged, listed, nearest};

/// Tests that run as one, and may be left out of a run together.
#[derive(Clone, Debug)]
pub struct Suite {
    pub name: String,
    pub reports: Vec<ReportEntry>,
    /// With no positive glob, everything but documentation.
    pub inputs: Globs,
    pub carry: bool,
}

/// `rules` come later, and may name even a suite that has a mistake.
pub(super) fn read(node: &Node<'_, '_>, names: &mut Vec<String>) -> Option<Vec<Suite>> {
    let pairs = node.pairs()?;
    names.extend(pairs.iter().map(|(name, _)| (*name).to_owned()));
    Some(pairs.iter().filter_map(|(name, node)| suite(name, node)).collect())
}

fn suite(name: &str, node: &Node<'_, '_>) -> Option<Suite> {
    // Scripts take these names from `covkeeper affected`, and put them in command lines.
    let is_plain = name.starts_with(|c: char| c.is_alphanumeric() || c == '@')
        && name.chars().all(|c| c.is_alphanumeric() || "-_.+/@".contains(c));
    if !is_plain || name.len() > 80 {
        return node.fail_with(
            format!("`{}` can't be a suite's name", abridged(name, 60)),
            "use up to 80 letters, digits and `-_.+/@`, and start with a letter or a digit",
        );
    }
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::SUITE)?;
    if fields.get("reports").is_none() && node.mistake_count() == mistakes_before {
        let help = format!("add `reports: artifacts/{name}/lcov.info`");
        return node.fail_with(format!("the suite `{name}` names no report"), help);
    }
    let inputs = fields.read("inputs", |node| node.each_of_some(signed_glob)).map(globs);
    let carry = fields.read("carry", Node::flag);
    Some(Suite {
        name: name.to_owned(),
        reports: fields.read("reports", |node| node.each_of_some(report_entry))?,
        inputs: inputs.unwrap_or_default(),
        carry: carry.unwrap_or(false),
    })
}

/// A rule's `suites`, sorted.
pub(super) fn chosen(node: &Node<'_, '_>, known: &[String]) -> Option<Vec<String>> {
    let name = |node: &Node<'_, '_>| {
        let name = node.text()?;
        if known.contains(&name) {
            return Some(name);
        }
        let help = match nearest(&name, known.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "define it under the top-level `suites`".to_owned(),
            None => format!("the suites are {}", listed(known, 10)),
        };
        node.fail_with(format!("there is no suite `{}`", abridged(&name, 60)), help)
    };
    let mut names = node.each_of_some(name)?;
    names.sort_unstable();
    names.dedup();
    Some(names)
}
