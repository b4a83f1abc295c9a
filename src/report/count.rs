//! Hit counts and line numbers, in all the forms that producers write them.

/// A hit count, and whether it had to be repaired to be one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    pub hits: u64,
    pub repaired: bool,
}

impl Count {
    /// Negative and undefined counts are misses, huge ones saturate, and a fraction is a hit.
    pub fn from_float(value: f64) -> Count {
        let hits = if value > 0.0 { value.ceil() as u64 } else { 0 };
        Count { hits, repaired: !(0.0..u64::MAX as f64).contains(&value) }
    }

    /// `None` if the text is not a count at all, which suggests a damaged file.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Count> {
        match digits(text) {
            Some(hits) => Some(Count { hits, repaired: false }),
            None => Count::parse_unusual(text),
        }
    }

    #[cold]
    fn parse_unusual(text: &[u8]) -> Option<Count> {
        match std::str::from_utf8(text).ok()?.trim() {
            "" | "undefined" | "null" => Some(Count { hits: 0, repaired: true }),
            text => match text.parse() {
                Ok(hits) => Some(Count { hits, repaired: false }),
                Err(_) => text.parse().ok().map(Count::from_float),
            },
        }
    }
}

/// Up to 19 decimal digits, which can't overflow.
#[inline]
pub fn digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 19 {
        return None;
    }
    text.iter().try_fold(0, |value: u64, byte| {
        byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
    })
}

#[inline]
pub fn line_number(text: &[u8]) -> Option<u32> {
    digits(text).or_else(|| digits(text.trim_ascii()))?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_counts_are_repaired_and_garbage_is_not() {
        for (text, expected) in [
            ("4294967296", Some((4_294_967_296, false))),
            ("18446744073709551615", Some((u64::MAX, false))),
            ("1.5e+20", Some((u64::MAX, true))),
            ("1e3", Some((1000, false))),
            ("0.5", Some((1, false))),
            ("-1", Some((0, true))),
            ("NaN", Some((0, true))),
            ("undefined", Some((0, true))),
            ("1TN:", None),
        ] {
            let count = Count::parse(text.as_bytes());
            assert_eq!(count.map(|count| (count.hits, count.repaired)), expected, "{text}");
        }
    }
}
