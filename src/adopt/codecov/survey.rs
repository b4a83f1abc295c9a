//! Goes through all of Codecov's file, so that no key is dropped without a note.

use super::keys::{FILE, Key, Shape};
use super::notes::{NoteKind, Notes};
use crate::policy::{Content, Item};
use crate::wording::{abridged, listed, nearest};

pub fn survey(file: &Item, notes: &mut Notes<'_>) {
    check(file, &FILE, "", notes);
    for key in ["ignore", "fixes", "flags", "parsers"] {
        if let Some(top) = file.get(key)
            && let Some(winner) = movable(file, key).filter(|own| !std::ptr::eq(*own, top))
        {
            let message =
                format!("`{key}` had no effect: `coverage.{key}` on line {} hides it", winner.line);
            notes.add(NoteKind::NoEquivalent, top.line, message);
        }
    }
}

/// Codecov moves these keys from `coverage` to the top.
pub fn movable<'a>(file: &'a Item, key: &str) -> Option<&'a Item> {
    file.get("coverage").and_then(|coverage| coverage.get(key)).or(file.get(key))
}

/// `60`, `0.5` or `60%`.
pub fn percent_of(item: &Item) -> Option<f64> {
    let number: f64 = item.text()?.trim().trim_end_matches('%').trim_end().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// `target` directly under `project` is a common slip, and says clearly what was meant.
pub fn is_misplaced_limit(name: &str, item: &Item) -> bool {
    matches!(name, "target" | "threshold") && fits(item, &Shape::Target)
}

fn check(item: &Item, shape: &Shape, path: &str, notes: &mut Notes<'_>) {
    let below = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    let mut mistake = |message| notes.add(NoteKind::Mistake, item.line, message);
    match (shape, &item.content) {
        _ if is_empty_status(item, shape, path) => {
            let message = format!(
                "`{path}` is empty, which to Codecov means off, so it gets no rule; to turn it on, set it to `true` and import again"
            );
            notes.add(NoteKind::ReadsDifferently, item.line, message)
        }
        (Shape::Switch(_), Content::Null) => {
            notes.add(NoteKind::NoEquivalent, item.line, format!("`{path}` has no value"))
        }
        (Shape::Any, _) | (_, Content::Null) | (Shape::Switch(_), Content::Flag(_)) => {}
        (_, Content::Tag(text)) => {
            mistake(format!("YAML takes `{text}` for a tag; it is read here as if it had quotes"))
        }
        (Shape::Switch(inner), _) => check(item, inner, path, notes),
        (Shape::List(inner), Content::List(items)) => {
            items.iter().for_each(|item| check(item, inner, path, notes))
        }
        (Shape::List(Shape::Text), Content::Text(_)) => {
            mistake(format!("`{path}` takes a list; it is read here as a list of one"))
        }
        (Shape::Named(inner), Content::Mapping { .. }) => {
            note_hidden(item, notes);
            for (name, item) in item.entries() {
                let (path, line) = (below(name), item.line);
                if is_misplaced_limit(name, item) {
                    let message =
                        format!("`{path}` belongs in a status; it is read here as `default`'s");
                    notes.add(NoteKind::Mistake, line, message);
                    continue;
                }
                if !name.chars().all(|own| own.is_alphanumeric() || "_-.".contains(own)) {
                    let message = format!(
                        "`{name}` can't be a name, which has only letters, digits and `_-.`"
                    );
                    notes.add(NoteKind::Mistake, line, message);
                }
                check(item, inner, &path, notes);
            }
        }
        (Shape::Fields(tables), Content::Mapping { .. }) => {
            note_hidden(item, notes);
            let keys = Vec::from_iter(tables.iter().copied().flatten());
            for (name, item) in item.entries() {
                check_key(name, item, &keys, &below(name), notes);
            }
        }
        (Shape::Flag, Content::Text(text)) if item.flag().is_some() => {
            mistake(format!("`{path}` has quotes around `{text}`; it is read here without them"))
        }
        (Shape::Text, Content::Number(_) | Content::Flag(_)) => {
            mistake(format!("`{path}` takes text; this is read here as if it had quotes"))
        }
        _ if fits(item, shape) => {}
        _ => mistake(format!("`{path}` takes {}, so it is left out", expected(shape))),
    }
}

/// Codecov skips a status with no value, and `project: {}` replaces its default with no status.
fn is_empty_status(item: &Item, shape: &Shape, path: &str) -> bool {
    if !path.starts_with("coverage.status.") {
        return false;
    }
    match (shape, &item.content) {
        (Shape::Switch(_), Content::Null) => true,
        (Shape::Switch(Shape::Named(_)), Content::Mapping { .. }) => item.entries().is_empty(),
        _ => false,
    }
}

fn check_key(name: &str, item: &Item, keys: &[&Key], path: &str, notes: &mut Notes<'_>) {
    let Some(key) = keys.iter().find(|key| key.name == name) else {
        let meant = nearest(name, keys.iter().map(|key| key.name));
        let meant = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let path = abridged(path, 120);
        let message = format!("Codecov has no key `{path}`, so it is left out{meant}");
        return notes.add(NoteKind::Mistake, item.line, message);
    };
    check(item, &key.shape, path, notes);
    if let Some(why) = key.dropped {
        notes.add(NoteKind::NoEquivalent, item.line, format!("`{path}`: {why}"));
    }
}

fn note_hidden(mapping: &Item, notes: &mut Notes<'_>) {
    for (name, item) in mapping.hidden_entries() {
        let message = format!("this `{name}` had no effect: it is given twice, and the last wins");
        notes.add(NoteKind::NoEquivalent, item.line, message);
    }
}

fn fits(item: &Item, shape: &Shape) -> bool {
    match (shape, &item.content) {
        (Shape::Flag, Content::Flag(_)) | (Shape::Text, Content::Text(_)) => true,
        (Shape::Count, Content::Number(number)) => *number >= 0.0 && number.fract() == 0.0,
        (Shape::Choice(choices), Content::Text(text)) => choices.contains(&text.as_str()),
        (Shape::Target, Content::Text(text)) if text == "auto" => true,
        (Shape::Target | Shape::Percent, _) => percent_of(item).is_some(),
        _ => false,
    }
}

fn expected(shape: &Shape) -> String {
    let words = match shape {
        Shape::Choice(choices) => return format!("one of {}", listed(choices, choices.len())),
        Shape::Flag => "`true` or `false`",
        Shape::Count => "a whole number",
        Shape::Any | Shape::Text => "text",
        Shape::Percent => "a percentage",
        Shape::Target => "a percentage or `auto`",
        Shape::List(_) => "a list",
        Shape::Fields(_) | Shape::Named(_) | Shape::Switch(_) => "a mapping",
    };
    words.to_owned()
}
