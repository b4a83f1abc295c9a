//! YAML text to a value, within limits, and from a place in that value back to the text.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, Visitor};
use serde_yaml::Value;

pub const LARGEST_POLICY: usize = 1 << 20;
const DEEPEST_NESTING: usize = 256;
/// What aliases may expand a policy to, counting a byte per character and `NODE_COST` per node.
const LARGEST_EXPANSION: usize = 48 << 20;
const NODE_COST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step<'a> {
    Item(usize),
    ValueOf(&'a str),
    /// The key itself; only ever the last step.
    KeyOf(&'a str),
}

pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    pub help: Option<&'static str>,
}

pub fn load(text: &str) -> Result<Value, SyntaxError> {
    check_size(text)?;
    let mut value: Value =
        serde_yaml::from_str(text).map_err(|cause| syntax_error(text, &cause))?;
    value.apply_merge().map_err(|cause| syntax_error(text, &cause))?;
    Ok(value)
}

pub fn check_size(text: &str) -> Result<(), SyntaxError> {
    // The YAML scanner is quadratic in open brackets.
    let mut depth = 0_usize;
    for (offset, byte) in text.bytes().enumerate() {
        depth = (depth + usize::from(matches!(byte, b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        if depth > DEEPEST_NESTING {
            return Err(SyntaxError {
                offset,
                message: "the policy is nested more than 256 levels deep".to_owned(),
                help: None,
            });
        }
    }
    let has_anchor = text
        .as_bytes()
        .windows(3)
        .any(|w| w[1] == b'&' && b" \t\n[{,".contains(&w[0]) && w[2] != b' ');
    if has_anchor {
        let budget = Cell::new(LARGEST_EXPANSION);
        Budget(&budget)
            .deserialize(serde_yaml::Deserializer::from_str(text))
            .map_err(|cause| syntax_error(text, &cause))?;
    }
    Ok(())
}

pub fn syntax_error(text: &str, cause: &serde_yaml::Error) -> SyntaxError {
    let mut offset = cause.location().map_or(0, |location| location.index()).min(text.len());
    let full = cause.to_string();
    let mut message = full.split(" at line ").next().unwrap_or(&full).to_owned();
    let line =
        text[..text.floor_char_boundary(offset)].rfind('\n').map_or(text, |at| &text[at + 1..]);
    let line = line.lines().next().unwrap_or("");
    let mut help = None;
    if let Some((_, key)) = message.clone().split_once("duplicate entry with key ") {
        let key = key.trim_matches('"');
        offset = second_key(text, offset, key).unwrap_or(offset);
        message = format!("`{key}` is given twice, and one would hide the other");
        help = Some("keep one of them, or start a new rule with `- `");
    } else if full.contains("more than one document") {
        offset = text.rfind("\n---").map_or(0, |at| at + 1);
        message = "the policy holds more than one document".to_owned();
        help = Some("remove the `---`, and put all the rules in one list");
    } else if line.trim_start_matches(' ').starts_with('\t') {
        help = Some("indent with spaces: YAML doesn't allow tabs");
    } else if ["alias", "anchor", "tag"].iter().any(|word| full.contains(word))
        || line.contains(['*', '!', '{'])
    {
        help = Some(
            "put globs and function names in quotes: `paths: [\"**/*.cpp\", \"!src/gen/**\"]`",
        );
    }
    SyntaxError { offset, message, help }
}

/// serde_yaml points at the start of the mapping; the repeated key is more use.
fn second_key(text: &str, mapping: usize, key: &str) -> Option<usize> {
    let column = |at: usize| at - text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let rest = text.get(mapping..)?;
    let is_key =
        |at: &usize| text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':');
    let places = rest.match_indices(key).map(|(at, _)| mapping + at).filter(is_key);
    places.filter(|&at| rest.starts_with('{') || column(at) == column(mapping)).nth(1)
}

/// Where a node is written, or failing that (it came through `<<`) the nearest one above it.
pub fn locate(text: &str, path: &[Step<'_>]) -> Range<usize> {
    let failure = Seek(path).deserialize(serde_yaml::Deserializer::from_str(text)).err();
    token_at(
        text,
        failure.and_then(|cause| cause.location()).map_or(0, |location| location.index()),
    )
}

/// A document's shape, with the place where each scalar is written.
pub enum Layout {
    /// For an alias, its anchor's.
    Scalar(Range<usize>),
    List(Vec<Layout>),
    /// Without the keys that come through `<<`.
    Mapping(Vec<(String, Layout)>),
    /// Such as a scalar with escapes, whose text is not its value.
    Other,
}

impl Layout {
    /// For many places at once, where `locate` would parse the text for each.
    pub fn of(text: &str) -> Option<Layout> {
        let value = serde_yaml::from_str(text).ok()?;
        Outline { text, value: &value }.deserialize(serde_yaml::Deserializer::from_str(text)).ok()
    }

    pub fn get(&self, key: &str) -> Option<&Layout> {
        let Layout::Mapping(entries) = self else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}

/// Reads the text again, guided by its value. A scalar that is asked for as text is lent from the
/// source, so its address gives its place.
struct Outline<'a> {
    text: &'a str,
    value: &'a Value,
}

impl<'de> DeserializeSeed<'de> for Outline<'_> {
    type Value = Layout;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Layout, D::Error> {
        match self.value {
            Value::Sequence(_) | Value::Mapping(_) => deserializer.deserialize_any(self),
            Value::Number(_) | Value::String(_) => deserializer.deserialize_str(self),
            _ => deserializer.deserialize_ignored_any(IgnoredAny).map(|_| Layout::Other),
        }
    }
}

impl<'de> Visitor<'de> for Outline<'_> {
    type Value = Layout;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("what the first reading found")
    }

    fn visit_borrowed_str<E: de::Error>(self, scalar: &'de str) -> Result<Layout, E> {
        if !self.text.as_bytes().as_ptr_range().contains(&scalar.as_ptr()) {
            return Ok(Layout::Other);
        }
        let start = scalar.as_ptr().addr() - self.text.as_ptr().addr();
        Ok(Layout::Scalar(start..start + scalar.len()))
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<Layout, E> {
        Ok(Layout::Other)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Layout, A::Error> {
        let mut list = Vec::new();
        for value in self.value.as_sequence().into_iter().flatten() {
            list.extend(items.next_element_seed(Outline { value, ..self })?);
        }
        Ok(Layout::List(list))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Layout, A::Error> {
        let mut mapping = Vec::new();
        for (_, value) in self.value.as_mapping().into_iter().flatten() {
            mapping.extend(entries.next_entry_seed(KeyUnless(None), Outline { value, ..self })?);
        }
        Ok(Layout::Mapping(mapping))
    }
}

/// The scalar, or the first key of the mapping, that starts at `offset`.
pub fn token_at(text: &str, offset: usize) -> Range<usize> {
    let start = text.floor_char_boundary(offset);
    let line = text[start..].split(['\r', '\n']).next().unwrap_or("");
    let length = match line.chars().next() {
        Some(quote @ ('"' | '\'')) => line[1..].find(quote).map(|at| at + 2),
        _ => [": ", " #", ",", "]", "}"].iter().filter_map(|end| line.find(end)).min(),
    };
    let token = line[..length.unwrap_or(line.len())].trim_end().trim_end_matches(':');
    start..start + token.len()
}

/// Follows a path and fails at its end, because serde_yaml gives positions only with errors.
struct Seek<'p, 'a>(&'p [Step<'a>]);

impl<'de> DeserializeSeed<'de> for Seek<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("nothing")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let [Step::Item(index), rest @ ..] = self.0 {
            (0..*index).try_for_each(|_| items.next_element::<IgnoredAny>().map(drop))?;
            items.next_element_seed(Seek(rest))?;
        }
        Err(de::Error::custom("here"))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if let [step @ (Step::KeyOf(name) | Step::ValueOf(name)), rest @ ..] = self.0 {
            let stop_at = matches!(step, Step::KeyOf(_)).then_some(*name);
            while let Some(key) = entries.next_key_seed(KeyUnless(stop_at))? {
                if key == *name {
                    return entries.next_value_seed(Seek(rest));
                }
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Err(de::Error::custom("here"))
    }
}

struct KeyUnless<'a>(Option<&'a str>);

impl<'de> DeserializeSeed<'de> for KeyUnless<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyUnless<'_> {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0 == Some(key) { Err(E::custom("here")) } else { Ok(key.to_owned()) }
    }
}

/// Walks the document with its aliases expanded, keeping nothing, until the budget runs out.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl Budget<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.0.get().checked_sub(bytes + NODE_COST);
        left.map(|left| self.0.set(left))
            .ok_or_else(|| E::custom("aliases expand the policy beyond 48 MiB"))
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend(0)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E: de::Error>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = ();

    accept!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_unit(),
        visit_none()
    );

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value that fits in 64 bits")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        de::VariantAccess::newtype_variant_seed(tagged.variant_seed(self)?.1, self)
    }
}
