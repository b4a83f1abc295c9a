//! Tags that lie whole in the buffer, read in place.
//!
//! They are nearly all of a report, and quick-xml would copy and validate each one again.

use std::ops::Range;

/// Where a tag's quoted values are, within its attributes.
pub type Values = Vec<Range<u32>>;

#[derive(Debug, PartialEq)]
pub struct Tag<'a> {
    pub name: &'a str,
    /// Its attributes, or if it only closes, the element's text.
    pub rest: &'a str,
    pub opens: bool,
    pub closes: bool,
}

/// The tag that follows any space, and its place from the name on; its values are appended.
/// `None` leaves the text to quick-xml.
#[inline(always)]
pub fn next<'a>(text: &'a str, values: &mut Values) -> Option<(Tag<'a>, Range<usize>)> {
    let inside = text.trim_ascii_start().strip_prefix('<')?;
    let (opens, inside) = inside.strip_prefix('/').map_or((true, inside), |rest| (false, rest));
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    let length = inside.bytes().position(|byte| !is_in_name(byte)).filter(|length| *length > 0)?;
    let ((name, rest), known) = (inside.split_at(length), values.len());
    let end = match (opens, rest.as_bytes()) {
        (_, [b'>', ..]) => Some(0),
        (true, [b' ' | b'\t' | b'\r' | b'\n', ..] | [b'/', b'>', ..]) => find_values(rest, values),
        _ => None,
    };
    let Some(end) = end.filter(|&end| rest.as_bytes()[end] == b'>') else {
        values.truncate(known);
        return None;
    };
    let (start, empty) = (text.len() - inside.len(), rest[..end].strip_suffix('/'));
    let tag =
        Tag { name, rest: empty.unwrap_or(&rest[..end]), opens, closes: !opens || empty.is_some() };
    Some((tag, start..start + length + end + 1))
}

/// Appends the quoted values before the first `>` or `<` outside them, and says where that is.
#[inline]
pub fn find_values(attributes: &str, values: &mut Values) -> Option<usize> {
    let (bytes, mut opened) = (attributes.as_bytes(), None);
    for start in (0..bytes.len()).step_by(STRIDE) {
        let mut marks = marks(&bytes[start..]);
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            match opened {
                None if matches!(bytes[at], b'>' | b'<') => return Some(at),
                None => opened = Some(at),
                Some(quote) if bytes[quote] == bytes[at] => {
                    values.push(quote as u32 + 1..at as u32);
                    opened = None;
                }
                // A `<` alone is let pass, for `<init>`; with attributes, the value swallowed a tag.
                Some(quote) if bytes[at - 1] == b'=' && bytes[at] | 2 != b'>' => {
                    if let Some(tag) = memchr::memchr(b'<', &bytes[quote..at]) {
                        return Some(quote + tag);
                    }
                }
                Some(_) => {}
            }
        }
    }
    None
}

const STRIDE: usize = 64;

/// A bit for each quote or angle bracket in the first stride. Values are too short to repay a search each.
#[inline(always)]
fn marks(bytes: &[u8]) -> u64 {
    let mut flags = [0; STRIDE];
    let flag = |(flag, byte): (&mut u8, &u8)| {
        *flag = u8::from(*byte == b'"') | u8::from(*byte == b'\'') | u8::from(*byte | 2 == b'>');
    };
    match bytes.first_chunk::<STRIDE>() {
        // With a fixed length, this compiles to vector instructions.
        Some(stride) => flags.iter_mut().zip(stride).for_each(flag),
        None => flags.iter_mut().zip(bytes).for_each(flag),
    }
    // The product gathers the lowest bits of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | gather(eight))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use quick_xml::events::Event;

    use super::*;

    #[test]
    fn a_quoted_bracket_or_quote_ends_nothing() {
        let (text, mut values) = ("\n <method name=\"a<b>'\" hits='1\"'/><", Values::new());
        let attributes = " name=\"a<b>'\" hits='1\"'";
        let tag = Tag { name: "method", rest: attributes, opens: true, closes: true };
        assert_eq!(next(text, &mut values), Some((tag, 3..text.len() - 1)));
        let values: Vec<_> = values
            .into_iter()
            .map(|value| &attributes[value.start as usize..value.end as usize])
            .collect();
        assert_eq!(values, ["a<b>'", "1\""]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn whatever_it_reads_quick_xml_reads_alike(
            text in "</?[a!?]b?( [a-c]{1,9}=(\"[ab>'/é#]{0,12}\"|'[a>\"]{0,3}'|[\"'=/:])){0,6}[ /]{0,2}>[a\"'>]{0,9}"
        ) {
            let Some((tag, place)) = next(&text, &mut Values::new()) else { return Ok(()) };
            let mut reader = quick_xml::Reader::from_str(&text);
            reader.config_mut().allow_unmatched_ends = true;
            let event = reader.read_event().unwrap();
            let expected = match &event {
                Event::Start(tag) | Event::Empty(tag) => Tag {
                    name: tag.name().0,
                    rest: tag.attributes_raw(),
                    opens: true,
                    closes: matches!(event, Event::Empty(_)),
                },
                Event::End(tag) => Tag { name: tag.name().0, rest: "", opens: false, closes: true },
                other => panic!("{other:?}"),
            };
            prop_assert_eq!((tag, place.end as u64), (expected, reader.buffer_position()));
        }
    }
}
