//! An opening tag, as a format's reader sees it.

use std::cell::Cell;
use std::ops::Range;

use quick_xml::escape::{self, EscapeError};

use super::Step;
use crate::report::count::{Count, line_number};
use crate::wording::abridged;

pub struct Element<'a> {
    pub name: &'a str,
    /// 1 for the root.
    pub depth: usize,
    pub(super) attributes: &'a str,
    pub(super) values: &'a [Range<u32>],
    /// What `get` found wrong with its attributes.
    pub(super) flaw: Cell<Option<Flaw>>,
}

#[derive(Clone, Copy)]
pub(super) enum Flaw {
    Repeated(&'static str),
    /// Text that is no `name="value"`, and may hide an attribute.
    Stray,
}

impl<'a> Element<'a> {
    /// Several attributes in one pass, unescaped only by `text`.
    #[inline(always)]
    pub fn get<const N: usize>(&self, names: [&'static str; N]) -> [Attribute<'a>; N] {
        let (mut found, mut at) = ([None; N], 0);
        for value in self.values.iter().map(|value| value.start as usize..value.end as usize) {
            let name = self.attributes.as_bytes()[at..value.start - 1].trim_ascii();
            let name = name.strip_suffix(b"=").unwrap_or_default().trim_ascii_end();
            match names.iter().position(|wanted| wanted.as_bytes() == name) {
                Some(index) if found[index].is_some() => {
                    self.flaw.set(Some(Flaw::Repeated(names[index])))
                }
                Some(index) => found[index] = self.attributes.get(value.clone()),
                None if name.is_empty()
                    || name.iter().any(|&byte| byte <= b' ' || byte == b'=') =>
                {
                    self.flaw.set(Some(Flaw::Stray));
                }
                None => {}
            }
            at = value.end + 1;
        }
        if !self.attributes.as_bytes()[at..].trim_ascii_start().is_empty() {
            self.flaw.set(Some(Flaw::Stray));
        }
        std::array::from_fn(|at| Attribute {
            element: self.name,
            name: names[at],
            value: found[at],
        })
    }

    #[cold]
    pub(super) fn describe(&self, flaw: Flaw) -> String {
        let what = match flaw {
            Flaw::Repeated(attribute) => format!("has `{attribute}` twice"),
            Flaw::Stray => format!(
                "has an attribute that isn't `name=\"value\"`, in `{}`",
                abridged(self.attributes.trim(), 60)
            ),
        };
        format!("the XML is malformed: `<{}>` {what}", self.name)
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
        let unescaped = escape::unescape(self.value.ok_or_else(|| self.invalid())?);
        unescaped.map(|text| text.into_owned()).map_err(|cause| match cause {
            EscapeError::UnterminatedEntity(_) => {
                format!(
                    "the XML is malformed: `{}` has a `&` that isn't written `&amp;`",
                    self.name
                )
            }
            EscapeError::InvalidCharRef(_) => self.invalid(),
            _ => format!("`{}` uses an entity, and entities are never expanded", self.name),
        })
    }

    pub fn text_or_empty(&self) -> Step<String> {
        self.value.map_or(Ok(String::new()), |_| self.text())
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
