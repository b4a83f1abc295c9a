//! Changes a rule's numbers in the policy's text, and nothing else.

use std::collections::BTreeMap;

use super::yaml::Layout;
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
    let layout = Layout::of(text);
    let written = match layout.as_ref().and_then(|layout| layout.get("rules")) {
        Some(Layout::List(rules)) => &rules[..],
        _ => &[],
    };
    for ((rule, wanted), written) in policy.rules.iter().zip(wanted).zip(written) {
        for (old, new) in rule.limits.iter().zip(wanted) {
            let floor = old.min.zip(new.min).map(|(old, new)| {
                ("min", old.to_json().to_string(), new.to_json().to_string(), i128::from(new.0))
            });
            let ceiling = old.max_uncovered.zip(new.max_uncovered).map(|(old, new)| {
                ("max_uncovered", old.to_string(), new.to_string(), -i128::from(new))
            });
            let Some(limits) = written.get(old.metric.key()) else { continue };
            for (key, from, to, strictness) in floor.into_iter().chain(ceiling) {
                // `lines: 80` is short for `lines: {min: 80}`.
                let Layout::Scalar(scalar) = limits.get(key).unwrap_or(limits) else { continue };
                let Some(place) = number_at(text, scalar.clone()) else { continue };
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
    let (mut edited, mut copied) = (String::new(), 0);
    for (&(start, end), (_, edit)) in &numbers {
        edited += &text[copied..start];
        edited += &edit.to;
        copied = end;
    }
    edited += &text[copied..];
    (edited, numbers.into_values().map(|(_, edit)| edit).collect())
}

/// The digits of `80` or `80%`.
fn number_at(text: &str, scalar: std::ops::Range<usize>) -> Option<(usize, usize)> {
    let value = text[scalar.clone()].trim_start_matches(' ');
    let length = value.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(value.len());
    let start = scalar.end - value.len();
    (length > 0 && value[length..].chars().all(|c| " %".contains(c)))
        .then_some((start, start + length))
}
