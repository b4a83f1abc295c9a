//! An opening tag, as a format's reader sees it.

use std::borrow::Cow;
use std::cell::Cell;

use quick_xml::escape::EscapeError;
use quick_xml::events::attributes;
use quick_xml::{Error, XmlVersion};

use crate::report::count::{Count, line_number};
use crate::wording::abridged;

/// What is wrong with the current element; the reader adds the file and the line.
pub type Step<T = ()> = std::result::Result<T, String>;

pub trait Handler {
    /// The elements whose text `close` needs.
    const WITH_TEXT: &[&str] = &[];

    fn open(&mut self, element: &Element<'_>) -> Step;
    fn close(&mut self, name: &str, text: &str) -> Step;
}

pub struct Element<'a> {
    pub name: &'a str,
    /// 1 for the root.
    pub depth: usize,
    values: &'a [Value<'a>],
    /// An attribute that was asked for and can't be read, and why.
    unreadable: Cell<Option<(&'static str, &'static str)>>,
}

/// An attribute with its references resolved. A bad one matters only if a reader asks for it.
pub(super) struct Value<'a> {
    name: &'a str,
    text: Result<Cow<'a, str>, &'static str>,
}

impl<'a> Value<'a> {
    pub(super) fn of(attribute: &attributes::Attribute<'a>) -> Self {
        let text =
            attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| match cause {
                Error::Escape(EscapeError::UnterminatedEntity(_)) => {
                    "has a `&` that isn't written `&amp;`"
                }
                Error::Escape(EscapeError::InvalidCharRef(_)) => {
                    "has an invalid character reference"
                }
                _ => "uses an entity, and entities are never expanded",
            });
        Value { name: attribute.key.into_inner(), text }
    }
}

impl<'a> Element<'a> {
    pub(super) fn open(
        name: &'a str,
        depth: usize,
        values: &'a [Value<'a>],
        handler: &mut impl Handler,
    ) -> Step {
        let element = Element { name, depth, values, unreadable: Cell::new(None) };
        let opened = handler.open(&element);
        match element.unreadable.get() {
            // This is the cause of whatever the handler then missed.
            Some((attribute, cause)) => Err(format!("`{attribute}` of `<{name}>` {cause}")),
            None => opened,
        }
    }

    #[inline]
    pub fn get<const N: usize>(&self, names: [&'static str; N]) -> [Attribute<'a>; N] {
        names.map(|name| Attribute { element: self.name, name, value: self.value(name) })
    }

    #[inline]
    fn value(&self, name: &'static str) -> Option<&'a str> {
        match &self.values.iter().find(|value| value.name == name)?.text {
            Ok(text) => Some(text),
            Err(cause) => {
                self.unreadable.set(Some((name, cause)));
                None
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    element: &'a str,
    name: &'static str,
    pub value: Option<&'a str>,
}

impl Attribute<'_> {
    pub fn or(self, other: Self) -> Self {
        if self.value.is_some() { self } else { other }
    }

    #[cold]
    pub fn invalid(&self) -> String {
        match self.value {
            Some(value) => format!(
                "`<{}>` has an invalid `{}`: `{}`",
                self.element,
                self.name,
                abridged(value, 40)
            ),
            None => format!("`<{}>` has no `{}`", self.element, self.name),
        }
    }

    pub fn text(&self) -> Step<String> {
        self.value.map(str::to_owned).ok_or_else(|| self.invalid())
    }

    pub fn text_or_empty(&self) -> Step<String> {
        Ok(self.value.unwrap_or_default().to_owned())
    }

    #[inline]
    pub fn line(&self) -> Step<u32> {
        self.value.and_then(|value| line_number(value.as_bytes())).ok_or_else(|| self.invalid())
    }

    #[inline]
    pub fn count(&self) -> Step<Count> {
        self.value.and_then(|value| Count::parse(value.as_bytes())).ok_or_else(|| self.invalid())
    }

    pub fn count_or_zero(&self) -> Step<u64> {
        self.value.map_or(Ok(0), |_| Ok(self.count()?.hits))
    }
}
