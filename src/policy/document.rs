//! Another tool's YAML, with the line of each part. It is read as PyYAML reads it: a key may be
//! given twice, and `yes`, `no`, `on` and `off` are booleans.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::yaml::{self, LARGEST_POLICY, Step};
use crate::diagnostic::{Error, Excerpt, Problem, Result};

/// Each search parses the text again.
const MOST_SEARCHES: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Item {
    /// In a mapping, its key's.
    pub line: usize,
    pub content: Content,
}

#[derive(Clone, Debug, Default)]
pub enum Content {
    #[default]
    Null,
    Flag(bool),
    Number(f64),
    Text(String),
    /// An unquoted `!src/gen`, with its `!`.
    Tag(String),
    List(Vec<Item>),
    /// What comes through `<<` is first, so the last of a name always wins.
    Mapping {
        merged: usize,
        entries: Vec<(String, Item)>,
    },
}

impl Item {
    /// `name` is the file's, for messages.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Item> {
        if bytes.len() > LARGEST_POLICY {
            return Err(Error::new(format!("{name}: the file is larger than 1 MiB, the limit")));
        }
        let text = crate::text::decode_file(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
        let reader = Reader { text: &text, line_ends: &line_ends };
        let read = yaml::check_size(&text).and_then(|()| {
            let item = reader.deserialize(serde_yaml::Deserializer::from_str(&text));
            item.map_err(|cause| yaml::syntax_error(&text, &cause))
        });
        let mut item = read.map_err(|cause| {
            let span = yaml::token_at(&text, cause.offset);
            let excerpt = Excerpt { path: name.to_owned(), source: text.as_str().into(), span };
            let problem = Problem {
                message: cause.message.replace("the policy", "the file"),
                help: cause.help.map(str::to_owned),
                excerpt: Some(excerpt),
            };
            Error { problems: vec![problem] }
        })?;
        item.line = item.line.max(1);
        reader.find_lines(&mut item, &mut Vec::new(), &mut (0..MOST_SEARCHES));
        Ok(item)
    }

    /// A key without a value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Item> {
        self.entry(key).filter(|item| !matches!(item.content, Content::Null))
    }

    pub fn entry(&self, key: &str) -> Option<&Item> {
        let Content::Mapping { entries, .. } = &self.content else { return None };
        entries.iter().rfind(|(name, _)| name == key).map(|(_, item)| item)
    }

    /// A mapping's entries, less those that a later one hides.
    pub fn entries(&self) -> Vec<(&str, &Item)> {
        let Content::Mapping { entries, .. } = &self.content else { return Vec::new() };
        let mut seen = foldhash::HashSet::default();
        let last = entries.iter().rev().filter(|(name, _)| seen.insert(name));
        let mut last = Vec::from_iter(last.map(|(name, item)| (name.as_str(), item)));
        last.reverse();
        last
    }

    /// A mapping's own entries that a later one hides.
    pub fn hidden_entries(&self) -> Vec<(&str, &Item)> {
        let Content::Mapping { merged, entries } = &self.content else { return Vec::new() };
        let mut seen = foldhash::HashSet::default();
        let hidden = entries[*merged..].iter().rev().filter(|(name, _)| !seen.insert(name));
        hidden.map(|(name, item)| (name.as_str(), item)).collect()
    }

    /// A list's items, or a lone value as if it were one.
    pub fn items(&self) -> &[Item] {
        match &self.content {
            Content::List(items) => items,
            Content::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Of any scalar.
    pub fn text(&self) -> Option<String> {
        match &self.content {
            Content::Text(text) | Content::Tag(text) => Some(text.clone()),
            Content::Number(number) => Some(number.to_string()),
            Content::Flag(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// Also of one in quotes.
    pub fn flag(&self) -> Option<bool> {
        flag_of(&self.text()?)
    }
}

fn flag_of(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// Text is lent from the source, so its address gives its line. Other items get line 0.
#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    line_ends: &'a [usize],
}

impl Reader<'_> {
    fn line_at(self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    /// Gives a line to the items that have none: text with escapes, numbers and tags in a list.
    fn find_lines<'i>(
        self,
        item: &'i mut Item,
        path: &mut Vec<Step<'i>>,
        searches: &mut std::ops::Range<usize>,
    ) {
        let children: Vec<(Step<'i>, &'i mut Item)> = match &mut item.content {
            Content::List(items) => (0..).map(Step::Item).zip(items).collect(),
            Content::Mapping { entries, .. } => {
                entries.iter_mut().map(|(name, item)| (Step::ValueOf(name), item)).collect()
            }
            _ => return,
        };
        for (step, child) in children {
            path.push(step);
            if child.line == 0 {
                let found = searches.next().map(|_| yaml::locate(self.text, path).start);
                child.line = found.map_or(0, |offset| self.line_at(offset)).max(item.line);
            }
            self.find_lines(child, path, searches);
            path.pop();
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Item;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Item, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! without_line {
    ($($method:ident($($value:ident: $kind:ty)?) => $content:expr;)*) => {
        $(fn $method<E: de::Error>(self $(, $value: $kind)?) -> Result<Item, E> {
            Ok(Item { line: 0, content: $content })
        })*
    };
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Item;

    without_line! {
        visit_unit() => Content::Null;
        visit_none() => Content::Null;
        visit_bool(flag: bool) => Content::Flag(flag);
        visit_i64(number: i64) => Content::Number(number as f64);
        visit_u64(number: u64) => Content::Number(number as f64);
        visit_i128(number: i128) => Content::Number(number as f64);
        visit_u128(number: u128) => Content::Number(number as f64);
        visit_f64(number: f64) => Content::Number(number);
        visit_str(text: &str) => Content::Text(text.to_owned());
    }

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Item, E> {
        if !self.text.as_bytes().as_ptr_range().contains(&text.as_ptr()) {
            return self.visit_str(text);
        }
        let offset = text.as_ptr().addr() - self.text.as_ptr().addr();
        let flag = flag_of(text).filter(|_| !self.text[..offset].ends_with(['"', '\'']));
        let content = flag.map_or_else(|| Content::Text(text.to_owned()), Content::Flag);
        Ok(Item { line: self.line_at(offset), content })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Item, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            list.push(item);
        }
        Ok(Item { line: 0, content: Content::List(list) })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut pairs: A) -> Result<Item, A::Error> {
        let (mut entries, mut own) = (Vec::new(), Vec::new());
        while let Some((key, value)) = pairs.next_entry_seed(self, self)? {
            let name = key.text().unwrap_or_default();
            if name != "<<" {
                own.push((name, Item { line: key.line, ..value }));
                continue;
            }
            // Of several merged mappings, the first wins.
            for (name, item) in value.items().iter().rev().flat_map(Item::entries) {
                entries.push((name.to_owned(), item.clone()));
            }
        }
        let (line, merged) = (own.first().map_or(0, |(_, first)| first.line), entries.len());
        entries.append(&mut own);
        Ok(Item { line, content: Content::Mapping { merged, entries } })
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<Item, A::Error> {
        let (tag, value) = tagged.variant::<String>()?;
        de::VariantAccess::newtype_variant_seed(value, self)?;
        Ok(Item { line: 0, content: Content::Tag(format!("!{tag}")) })
    }
}
