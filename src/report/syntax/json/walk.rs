//! The visitor that goes down to the wanted places of a document, and passes over the rest.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, Unexpected, Visitor};

use super::values;
use crate::report::syntax::rationed::Ration;

/// A header's entry in an llvm-cov export repeats every macro expansion, so it can be large.
pub const LARGEST_ENTRY: usize = 64 << 20;
/// Passing over a value still takes a byte for each bracket that is open.
const LARGEST_UNREAD: usize = 200 << 20;
const ITEM: &str = "[]";

/// The way from the top of a document to some of its values. A step is a key; or `*` for any key,
/// or `*.rb` for any with that ending; or `[]` for every item of an array.
pub type Place = &'static [&'static str];

pub trait Handler {
    /// Whether a value of the wrong kind on the way to a place is an error, or just no match.
    const IS_STRICT: bool = true;

    fn start_document(&mut self) {}

    /// Reads the value at one of the places. `keys` lead to it, an empty one for an array's item.
    fn take<'de, D: Deserializer<'de>>(
        &mut self,
        place: Place,
        keys: &[String],
        value: D,
    ) -> Result<(), D::Error>;
}

pub struct Walk<'a, H> {
    pub handler: &'a mut H,
    pub ration: &'a Ration,
    /// The way to the current value.
    pub keys: &'a mut Vec<String>,
    /// Those at the current value or within it.
    pub places: &'a [Place],
}

fn admits_key(step: &str, key: &str) -> bool {
    match step.strip_prefix('*') {
        Some(ending) => key.ends_with(ending),
        None => step == key && step != ITEM,
    }
}

impl<H: Handler> Walk<'_, H> {
    fn places_through(&self, admits: impl Fn(&str) -> bool) -> Vec<Place> {
        self.places.iter().copied().filter(|place| admits(place[self.keys.len()])).collect()
    }

    fn child<'c>(&'c mut self, places: &'c [Place]) -> Walk<'c, H> {
        Walk { handler: self.handler, ration: self.ration, keys: self.keys, places }
    }

    /// The value holds no place. That is damage, unless only a wildcard led here.
    fn dead_end<E: de::Error>(&self, found: Unexpected<'_>) -> Result<(), E> {
        let is_named = |place: &Place| match self.keys.len() {
            0 => true,
            depth => !place[depth - 1].starts_with('*'),
        };
        if H::IS_STRICT && self.places.iter().any(is_named) {
            return Err(E::invalid_type(found, self));
        }
        Ok(())
    }
}

impl<'de, H: Handler> DeserializeSeed<'de> for Walk<'_, H> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        if self.places.is_empty() {
            self.ration.renew(LARGEST_UNREAD);
            return value.deserialize_ignored_any(IgnoredAny).map(drop);
        }
        self.ration.renew(LARGEST_ENTRY);
        match self.places.iter().find(|place| place.len() == self.keys.len()) {
            Some(place) => {
                values::start_entry();
                self.handler.take(place, self.keys, value)
            }
            None => value.deserialize_any(self),
        }
    }
}

impl<'de, H: Handler> Visitor<'de> for Walk<'_, H> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_items = !self.places_through(|step| step == ITEM).is_empty();
        out.write_str(if has_items { "an array" } else { "an object" })
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let has_keys = self.places.iter().any(|place| place[self.keys.len()] != ITEM);
        while let Some(key) = members.next_key::<String>()? {
            if !has_keys {
                self.dead_end(Unexpected::Map)?;
            }
            let places = self.places_through(|step| admits_key(step, &key));
            self.keys.push(key);
            members.next_value_seed(self.child(&places))?;
            self.keys.pop();
            self.ration.renew(LARGEST_ENTRY);
        }
        Ok(())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let places = self.places_through(|step| step == ITEM);
        loop {
            self.keys.push(String::new());
            let item = items.next_element_seed(self.child(&places))?;
            self.keys.pop();
            if item.is_none() {
                return Ok(());
            }
            if places.is_empty() {
                self.dead_end(Unexpected::Seq)?;
            }
        }
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        self.dead_end(Unexpected::Other("a string"))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.dead_end(Unexpected::Unsigned(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.dead_end(Unexpected::Signed(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.dead_end(Unexpected::Float(value))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.dead_end(Unexpected::Bool(value))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.dead_end(Unexpected::Unit)
    }
}
