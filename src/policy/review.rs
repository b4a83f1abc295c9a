//! The keys that concern a pull request's review: `override`, and which rules have a `status`.

use super::node::Node;
use super::{keys, parse, yaml};

/// What may turn a pull request's errors into waived findings.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub label: Option<String>,
    pub trailer: Option<String>,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        self.label.is_none() && self.trailer.is_none()
    }
}

pub(super) fn overrides(node: &Node<'_, '_>) -> Option<Overrides> {
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::OVERRIDE)?;
    let overrides = Overrides {
        label: fields.read("label", Node::text).map(|label| label.trim().to_owned()),
        trailer: fields.read("trailer", |node| node.parsed("a trailer's key", trailer_key)),
    };
    if overrides.is_empty() && node.mistake_count() == mistakes_before {
        return node.fail_with("`override` allows nothing", "add `label: coverage-reviewed`");
    }
    Some(overrides)
}

fn trailer_key(text: &str) -> Result<String, String> {
    let key = text.trim().trim_end_matches(':');
    if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(format!(
            "git takes only letters, digits and `-` as a trailer's key, as in `Coverage-Override`, not `{text}`"
        ));
    }
    Ok(key.to_owned())
}

/// The rules with `status: true`, even of a policy that has mistakes; `None` if it isn't YAML.
pub fn rules_with_status(bytes: &[u8]) -> Option<Vec<String>> {
    if let Ok(policy) = parse("", bytes) {
        return Some(policy.rules_with_status());
    }
    if bytes.len() > yaml::LARGEST_POLICY {
        return None;
    }
    let value = yaml::load(&crate::text::decode_file(bytes)).ok()?;
    let rules = value["rules"].as_sequence()?.iter().filter(|rule| rule["status"] == true);
    Some(rules.filter_map(|rule| rule["name"].as_str()).map(str::to_owned).collect())
}
