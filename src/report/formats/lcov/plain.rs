//! The four records that make up nearly all of a tracefile, in their plainest spelling.
//!
//! Anything else about them (a checksum, a flag, a huge count, a space) is left to the full parser.

use crate::coverage::{Line, Numbering, Point, Symbol};

/// Longer than any record that is read here, with room to look eight bytes ahead.
pub const WINDOW: usize = 64;
type Window = [u8; WINDOW];

/// Eight bytes as digits' values, and the top bit of each that is no digit.
#[inline(always)]
fn digit_values(window: &Window, at: usize) -> Option<(u64, u64)> {
    let values = u64::from_le_bytes(*window.get(at..)?.first_chunk()?) ^ 0x3030_3030_3030_3030;
    Some((values, (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080))
}

#[inline(always)]
fn decimal(values: u64, length: usize) -> u32 {
    let digits = values << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// Up to seven digits and the byte after them. Reading all at once avoids a mispredicted branch.
#[inline(always)]
fn number(window: &Window, at: usize) -> Option<(u32, u8, usize)> {
    let (values, not_digits) = digit_values(window, at)?;
    let length = not_digits.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    Some((decimal(values, length), *window.get(at + length)?, at + length + 1))
}

/// How many digits the line number of a `DA` or `BRDA` record has.
///
/// Neighbours mostly have as many. Told so, the processor starts on a record's next field without
/// waiting to find where this one ends.
pub fn line_width(window: &Window) -> Option<usize> {
    let at = match window {
        [b'D', b'A', b':', ..] => 3,
        [b'B', b'R', b'D', b'A', b':', ..] => 5,
        _ => return None,
    };
    Some(number(window, at)?.2 - at - 1)
}

#[inline(always)]
fn field_of_width(window: &Window, at: usize, width: usize) -> Option<(u32, usize)> {
    let (values, not_digits) = digit_values(window, at)?;
    if !(1..8).contains(&width) || not_digits << (64 - 8 * width) != 0 || window[at + width] != b','
    {
        return None;
    }
    Some((decimal(values, width), at + width + 1))
}

#[inline(always)]
fn field(window: &Window, at: usize) -> Option<(u32, usize)> {
    match window.get(at..at + 2)? {
        [digit @ b'0'..=b'9', b','] => Some((u32::from(digit - b'0'), at + 2)),
        _ => number(window, at)
            .filter(|(_, next, _)| *next == b',')
            .map(|(value, _, end)| (value, end)),
    }
}

/// The count that ends a record, and where the next record starts.
#[inline(always)]
fn last_field(window: &Window, at: usize) -> Option<(u64, usize)> {
    match number(window, at)? {
        (hits, b'\n', end) => Some((hits.into(), end)),
        (hits, b'\r', end) if window.get(end) == Some(&b'\n') => Some((hits.into(), end + 1)),
        _ => None,
    }
}

/// `DA:line,count`, and its length.
#[inline(always)]
pub fn line(window: &Window, width: usize) -> Option<(Line, usize)> {
    let (number, at) = field_of_width(window, window.starts_with(b"DA:").then_some(3)?, width)?;
    let (hits, end) = last_field(window, at)?;
    Some((Line::new(number, hits), end))
}

/// `BRDA:line,block,branch,taken`, and its length.
#[inline(always)]
pub fn branch(window: &Window, width: usize) -> Option<(Point, usize)> {
    let (line, at) = field_of_width(window, window.starts_with(b"BRDA:").then_some(5)?, width)?;
    let (block, at) = field(window, at)?;
    let (index, at) = field(window, at)?;
    let (hits, end) =
        if window.get(at..at + 2)? == b"-\n" { (0, at + 2) } else { last_field(window, at)? };
    Some((Point::new(Numbering::Lcov, line, (block, index), hits), end))
}

/// `FN:line,name` or `FN:line,end,name`, and its length.
#[inline(always)]
pub fn function(text: &str) -> Option<(Symbol<'_>, usize)> {
    let window: &Window = text.as_bytes().first_chunk()?;
    let (line, at) = field(window, window.starts_with(b"FN:").then_some(3)?)?;
    let (end, at) = if window.get(at)?.is_ascii_digit() { field(window, at)? } else { (0, at) };
    let length = memchr::memchr(b'\n', text.as_bytes())?;
    let name = text.get(at..length)?.trim_ascii_end();
    Some((Symbol { name, line, end, hits: 0 }, length + 1))
}

/// `FNDA:count,name` if it has this name: the count, and its length.
#[inline(always)]
pub fn calls(text: &[u8], name: &str) -> Option<(u64, usize)> {
    let window: &Window = text.first_chunk()?;
    let (hits, b',', at) = number(window, window.starts_with(b"FNDA:").then_some(5)?)? else {
        return None;
    };
    let rest = text[at..].strip_prefix(name.as_bytes())?.strip_prefix(b"\n")?;
    Some((hits.into(), text.len() - rest.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn it_reads_plain_records_exactly_and_nothing_else(text in "[0-9]{0,9}[,/:é]?[0-9]{0,9}[\n\r ,-]\n") {
            let mut window = [b'9'; WINDOW];
            window[..3 + text.len()].copy_from_slice(format!("DA:{text}").as_bytes());
            let record = text.split('\n').next().unwrap();
            let fields = record.strip_suffix('\r').unwrap_or(record).split_once(',').filter(|(a, b)| a.len() < 8 && b.len() < 8);
            let expected = fields.and_then(|(a, b)| Some((Line::new(a.parse().ok()?, b.parse().ok()?), record.len() + 4)));
            let own_width = line_width(&window);
            prop_assert_eq!(own_width.and_then(|width| line(&window, width)), expected);
            for width in (0..9).filter(|&width| Some(width) != own_width) {
                prop_assert_eq!(line(&window, width), None);
            }
        }
    }
}
