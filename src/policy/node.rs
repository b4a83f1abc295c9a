//! A place in the YAML, with typed readers that record a mistake instead of guessing.

use std::cell::{Cell, RefCell};

use serde_yaml::Value;

use super::keys::{Key, Shape};
use super::yaml::Step;
use crate::wording::{abridged, listed, nearest};

pub struct Mistake<'a> {
    pub path: Vec<Step<'a>>,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone)]
pub struct Node<'a, 'm> {
    pub value: &'a Value,
    path: Vec<Step<'a>>,
    /// The key that it, or the list that it is in, is the value of.
    key: Option<&'static Key>,
    mistakes: &'m RefCell<Vec<Mistake<'a>>>,
    /// The size of the whole policy's regular expressions so far.
    pub regex_bytes: &'m Cell<usize>,
}

/// The known keys of one mapping.
pub struct Fields<'a, 'm>(Vec<Node<'a, 'm>>);

impl<'a, 'm> Fields<'a, 'm> {
    pub fn get(&self, name: &str) -> Option<&Node<'a, 'm>> {
        self.0.iter().find(|node| node.name() == name)
    }

    /// `None` if the key is absent, or if `read` recorded a mistake.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(&Node<'a, 'm>) -> Option<T>) -> Option<T> {
        read(self.get(name)?)
    }
}

impl<'a, 'm> Node<'a, 'm> {
    pub fn root(
        value: &'a Value,
        mistakes: &'m RefCell<Vec<Mistake<'a>>>,
        regex_bytes: &'m Cell<usize>,
    ) -> Self {
        Node { value, path: Vec::new(), key: None, mistakes, regex_bytes }
    }

    pub fn name(&self) -> &'static str {
        self.key.map_or("the policy", |key| key.name)
    }

    pub fn mistake_count(&self) -> usize {
        self.mistakes.borrow().len()
    }

    /// Records a mistake, with the key's example as the advice.
    pub fn fail<T>(&self, message: impl Into<String>) -> Option<T> {
        let key = self.key.unwrap_or(&super::keys::POLICY[4]);
        self.fail_with(message, format!("for example, `{}: {}`", key.name, key.example))
    }

    pub fn fail_with<T>(&self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        let mut path = self.path.clone();
        // An absent value has no place of its own to underline.
        if let (true, Some(step @ &mut Step::ValueOf(name))) =
            (self.value.is_null(), path.last_mut())
        {
            *step = Step::KeyOf(name);
        }
        self.mistakes.borrow_mut().push(Mistake {
            path,
            message: message.into(),
            help: Some(help.into()),
        });
        None
    }

    fn expected<T>(&self, what: &str) -> Option<T> {
        let name = self.key.map_or("the policy".to_owned(), |key| format!("`{}`", key.name));
        let found = match self.value {
            Value::Null if self.key.is_none() => return self.fail("the policy is empty"),
            Value::Null => return self.fail(format!("{name} has no value")),
            Value::Tagged(tagged) => {
                let tag = &tagged.tag;
                return self.fail_with(
                    format!("YAML reads an unquoted `{tag}` as a tag, not as text"),
                    format!("put it in quotes: `\"{tag}\"`"),
                );
            }
            Value::Sequence(_) => "a list".to_owned(),
            Value::Mapping(_) => "a mapping".to_owned(),
            _ => format!("`{}`", abridged(&self.scalar().unwrap_or_default(), 40)),
        };
        self.fail(format!("{name} takes {what}, not {found}"))
    }

    fn child(&self, value: &'a Value, step: Step<'a>, key: Option<&'static Key>) -> Self {
        let path = self.path.iter().copied().chain([step]).collect();
        Node { value, path, key, ..*self }
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.value, Value::Mapping(_))
    }

    pub fn fields(&self, keys: &'static [Key]) -> Option<Fields<'a, 'm>> {
        let mut known = Vec::new();
        for (name, value) in self.pairs()? {
            match keys.iter().find(|key| key.name == name) {
                Some(key) => known.push(Node { key: Some(key), ..value }),
                None => {
                    self.child(value.value, Step::KeyOf(name), self.key).unknown_key(name, keys)
                }
            }
        }
        Some(Fields(known))
    }

    fn unknown_key(&self, name: &str, keys: &'static [Key]) {
        let names: Vec<&str> = keys.iter().map(|key| key.name).collect();
        let belongs_in_rule =
            self.key.is_none() && super::keys::RULE.iter().any(|key| key.name == name);
        let help = match nearest(name, names.iter().copied()) {
            _ if belongs_in_rule => format!("`{name}` belongs in a rule: `rules: [{{{name}: …}}]`"),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", listed(&names, names.len())),
        };
        self.fail_with::<()>(format!("unknown key `{}`", abridged(name, 60)), help);
    }

    pub fn pairs(&self) -> Option<Vec<(&'a str, Self)>> {
        let Value::Mapping(entries) = self.value else { return self.expected("a mapping") };
        let pair = |(name, value): (&'a Value, &'a Value)| match name {
            Value::String(name) => {
                Some((name.as_str(), self.child(value, Step::ValueOf(name), self.key)))
            }
            _ => self.fail("a key here is not text"),
        };
        Some(entries.iter().filter_map(pair).collect())
    }

    pub fn list(&self) -> Option<Vec<Self>> {
        let Value::Sequence(items) = self.value else { return self.expected("a list") };
        Some(
            items
                .iter()
                .enumerate()
                .map(|(at, item)| self.child(item, Step::Item(at), self.key))
                .collect(),
        )
    }

    /// Reads each item of a list, or a lone value as if it were one.
    pub fn each<T>(&self, read: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        let items = if matches!(self.value, Value::Sequence(_)) {
            self.list()?
        } else {
            vec![self.clone()]
        };
        Some(items.iter().filter_map(read).collect())
    }

    /// As `each`, where an empty list would silently check less than it seems to.
    pub fn each_of_some<T>(&self, read: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        match self.value {
            Value::Sequence(items) if items.is_empty() => {
                self.fail(format!("`{}` is an empty list", self.name()))
            }
            _ => self.each(read),
        }
    }

    fn scalar(&self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    pub fn text_or_empty(&self) -> Option<String> {
        self.scalar().or_else(|| self.expected("text"))
    }

    pub fn text(&self) -> Option<String> {
        let text = self.text_or_empty()?;
        if text.trim().is_empty() {
            self.fail(format!("`{}` holds an empty string", self.name()))
        } else {
            Some(text)
        }
    }

    /// Text that `parse` accepts; its error is the message.
    pub fn parsed<T>(
        &self,
        what: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        self.scalar().or_else(|| self.expected(what))?;
        parse(&self.text()?).map_or_else(|cause| self.fail(cause), Some)
    }

    pub fn flag(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(*flag),
            _ => self.expected("`true` or `false`"),
        }
    }

    pub fn count(&self) -> Option<u64> {
        let least = match self.key {
            Some(Key { shape: Shape::Count(least), .. }) => *least,
            _ => 0,
        };
        let count =
            self.scalar().and_then(|text| text.parse().ok()).filter(|count| *count >= least);
        count.or_else(|| self.expected(&format!("a whole number from {least} up")))
    }

    pub fn choice(&self) -> Option<&'static str> {
        let Some(Key { name, shape: Shape::Choice(choices), .. }) = self.key else { return None };
        let text = self.text()?;
        choices.iter().copied().find(|choice| *choice == text).or_else(|| {
            let help = match nearest(&text, choices.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the choices are {}", listed(choices, choices.len())),
            };
            self.fail_with(format!("`{name}` cannot be `{}`", abridged(&text, 60)), help)
        })
    }
}
