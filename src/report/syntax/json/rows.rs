//! Counts, and the arrays of them that make up most of a JSON report.

use std::fmt;
use std::ops::Range;

use serde::de::{self, Deserializer, IgnoredAny, Visitor};

use crate::report::count::Count;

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

/// A compact array of arrays of whole numbers and booleans at the start of `text`, and its length.
///
/// These are most of an llvm-cov export, and serde takes three times as long over them. `None`
/// leaves any other spelling to serde.
pub fn plain_rows<const N: usize>(text: &[u8]) -> Option<(Vec<Row<N>>, usize)> {
    let (mut rows, mut rest) = (Vec::with_capacity(text.len() / 32), text.strip_prefix(b"[")?);
    loop {
        let (mut row, mut column) = ([Count::default(); N], 0);
        rest = rest.strip_prefix(b"[")?;
        loop {
            let (mut hits, mut length) = (0_u64, 0);
            while let Some(digit @ b'0'..=b'9') = rest.get(length).filter(|_| length < 19) {
                (hits, length) = (hits * 10 + u64::from(digit - b'0'), length + 1);
            }
            if length == 0 {
                (hits, length) = if rest.starts_with(b"true") {
                    (1, 4)
                } else {
                    rest.starts_with(b"false").then_some((0, 5))?
                };
            }
            row.get_mut(column).into_iter().for_each(|cell| cell.hits = hits);
            let next = *rest.get(length)?;
            (rest, column) = (&rest[length + 1..], column + 1);
            match next {
                b',' => {}
                b']' if column + 1 >= N => break,
                _ => return None,
            }
        }
        rows.push(Row(row));
        match rest.split_first()? {
            (b',', after) => rest = after,
            (b']', after) => return Some((rows, text.len() - after.len())),
            _ => return None,
        }
    }
}

/// Where the rows after the first are, in a compact array of arrays of whole numbers that starts
/// `text` and is followed by a key or the object's end. `None` leaves any other spelling to serde.
pub fn later_rows(text: &[u8]) -> Option<Range<usize>> {
    let array = &text[..memchr::memchr2(b'"', b'}', text)?];
    let rows = array.strip_suffix(b",").unwrap_or(array).strip_suffix(b"]")?;
    let start = memchr::memchr(b']', rows).filter(|_| rows.starts_with(b"[["))? + 1;
    // With no early exit, this compiles to vector instructions.
    let is_plain = rows.iter().fold(true, |is_plain, byte| {
        is_plain & (byte.is_ascii_digit() | matches!(byte, b',' | b'[' | b']'))
    });
    is_plain.then_some(start..rows.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_rows_after_the_first_are_passed_over() {
        for (text, expected) in [
            (r#"[[1,2],[3,4],[5]],"count":7}"#, Some(",[3,4],[5]")),
            ("[[1,2],[3]]}", Some(",[3]")),
            ("[[1,2]]}", Some("")),
            ("[]}", None),
            ("[1,[2],[3]]}", None),
            ("[[1,2],[-3]]}", None),
            ("[[1,2], [3]]}", None),
            (r#"[[1,2],[3,"a"]]}"#, None),
            ("[[1,2],[3]]", None),
        ] {
            assert_eq!(later_rows(text.as_bytes()).map(|rows| &text[rows]), expected, "{text}");
        }
    }
}
