//! Changes a rule's numbers in the policy's text, and nothing else.

use std::collections::BTreeMap;

use super::yaml::{Step, locate};
use super::{Limits, Policy};

pub struct Edit {
    pub rule: String,
    /// Such as `lines min`.
    pub limit: String,
    pub from: String,
    pub to: String,
}

/// The text with each rule's `min` and `max_uncovered` as in `wanted`, and what was changed.
pub fn with_limits(text: &str, policy: &Policy, wanted: &[Vec<Limits>]) -> (String, Vec<Edit>) {
    // By place, because an anchor lets several rules share one number; the loosest wish wins.
    let mut numbers = BTreeMap::<(usize, usize), (i128, Edit)>::new();
    let has_anchors = text.contains('&');
    for (index, (rule, wanted)) in policy.rules.iter().zip(wanted).enumerate() {
        for (old, new) in rule.limits.iter().zip(wanted) {
            let floor = old.min.zip(new.min).map(|(old, new)| {
                ("min", old.to_json().to_string(), new.to_json().to_string(), i128::from(new.0))
            });
            let ceiling = old.max_uncovered.zip(new.max_uncovered).map(|(old, new)| {
                ("max_uncovered", old.to_string(), new.to_string(), -i128::from(new))
            });
            for (key, from, to, strictness) in floor
                .into_iter()
                .chain(ceiling)
                .filter(|(_, from, to, _)| from != to || has_anchors)
            {
                let path = [
                    Step::ValueOf("rules"),
                    Step::Item(index),
                    Step::ValueOf(old.metric.key()),
                    Step::ValueOf(key),
                ];
                let Some(place) = number_at(text, locate(text, &path)) else { continue };
                if numbers.get(&place).is_none_or(|(known, _)| strictness < *known) {
                    numbers.insert(
                        place,
                        (
                            strictness,
                            Edit {
                                rule: rule.name.clone(),
                                limit: format!("{} {key}", old.metric),
                                from,
                                to,
                            },
                        ),
                    );
                }
            }
        }
    }
    numbers.retain(|_, (_, edit)| edit.from != edit.to);
    let mut text = text.to_owned();
    numbers
        .iter()
        .rev()
        .for_each(|((start, end), (_, edit))| text.replace_range(start..end, &edit.to));
    (text, numbers.into_values().map(|(_, edit)| edit).collect())
}

/// The digits of `80`, `"80%"` or `&floor 80`.
fn number_at(text: &str, token: std::ops::Range<usize>) -> Option<(usize, usize)> {
    let written = &text[token.clone()];
    let value = written
        .strip_prefix('&')
        .map_or(Some(written), |anchored| Some(anchored.split_once(' ')?.1))?;
    let value = value.trim_start_matches([' ', '"', '\'']);
    let length = value.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(value.len());
    let start = token.end - value.len();
    (length > 0 && value[length..].chars().all(|c| " %\"'".contains(c)))
        .then_some((start, start + length))
}
