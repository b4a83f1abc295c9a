//! What entries are made of: numbers in any spelling, and collections that can't exhaust memory.

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;

use serde::de::{self, Deserializer, IgnoredAny, Unexpected, Visitor};

use crate::report::count::Count;

/// Two bytes of text can become a hundred in memory, so an entry's length alone is no bound.
const MOST_ITEMS: usize = 2_000_000;

thread_local! {
    /// In all the collections of the entry being read. Derived code can't pass a counter down.
    static ITEMS: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn start_entry() {
    ITEMS.set(0);
}

fn count_item<E: de::Error>() -> Result<(), E> {
    ITEMS.set(ITEMS.get() + 1);
    if ITEMS.get() > MOST_ITEMS {
        return Err(E::custom(
            "one file's entry has more than 2 million items, which is the limit",
        ));
    }
    Ok(())
}

/// An array's items.
pub struct List<T>(pub Vec<T>);

/// An object's members, in their order.
pub struct Map<T>(pub Vec<(String, T)>);

impl<T> Default for List<T> {
    fn default() -> Self {
        List(Vec::new())
    }
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Map(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Map<T> {
    /// Of a key that is repeated, the last value counts, as it does in JavaScript.
    pub fn by_key(&self) -> foldhash::HashMap<&str, &T> {
        self.0.iter().map(|(key, value)| (key.as_str(), value)).collect()
    }
}

impl<'de, T: de::Deserialize<'de>> de::Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(List::default())
    }
}

impl<'de, T: de::Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            count_item()?;
            self.0.push(item);
        }
        Ok(self)
    }
}

impl<'de, T: de::Deserialize<'de>> de::Deserialize<'de> for Map<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Map::default())
    }
}

impl<'de, T: de::Deserialize<'de>> Visitor<'de> for Map<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            count_item()?;
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A line number or a total. JSON has one kind of number, so `2.0` and `2e0` are 2.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Whole<T>(pub T);

impl<'de, T: TryFrom<i128>> de::Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let float = number.as_f64().unwrap_or(f64::NAN);
        let whole = number.as_i128().or((float.fract() == 0.0).then_some(float as i128));
        match whole.map(T::try_from) {
            Some(Ok(value)) => Ok(Whole(value)),
            _ => Err(de::Error::invalid_value(
                Unexpected::Other(&format!("`{number}`")),
                &"a whole number in range",
            )),
        }
    }
}

/// A count: any number, a boolean as 0 or 1, or `null` as a miss.
impl<'de> de::Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl Visitor<'_> for Number {
            type Value = Count;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a count")
            }

            fn visit_u64<E>(self, hits: u64) -> Result<Count, E> {
                Ok(Count { hits, repaired: false })
            }

            fn visit_bool<E>(self, flag: bool) -> Result<Count, E> {
                Ok(Count { hits: flag.into(), repaired: false })
            }

            fn visit_i64<E>(self, value: i64) -> Result<Count, E> {
                Ok(Count::from_float(value as f64))
            }

            fn visit_f64<E>(self, value: f64) -> Result<Count, E> {
                Ok(Count::from_float(value))
            }

            fn visit_unit<E>(self) -> Result<Count, E> {
                Ok(Count::from_float(f64::NAN))
            }
        }
        deserializer.deserialize_any(Number)
    }
}

/// The first `N` numbers of an array, without allocating. At most the last may be absent, and is 0.
#[derive(Clone, Copy)]
pub struct Row<const N: usize>(pub [Count; N]);

impl<'de, const N: usize> de::Deserialize<'de> for Row<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Row([Count::default(); N]))
    }
}

impl<'de, const N: usize> Visitor<'de> for Row<N> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an array of {N} numbers")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        for at in 0..N {
            match items.next_element()? {
                Some(count) => self.0[at] = count,
                None if at + 1 == N => return Ok(self),
                None => return Err(de::Error::invalid_length(at, &self)),
            }
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(self)
    }
}

/// The first item of an array. The rest need only be JSON.
pub struct First<T>(pub Option<T>);

impl<'de, T: de::Deserialize<'de>> de::Deserialize<'de> for First<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(First(None))
    }
}

impl<'de, T: de::Deserialize<'de>> Visitor<'de> for First<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let first = items.next_element()?;
        while first.is_some() && items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(First(first))
    }
}
