//! The four records that make up nearly all of a tracefile, in their plainest spelling.
//!
//! Anything else about them (a checksum, a flag, a huge count, a space) is left to the full parser.

use crate::coverage::{Line, Numbering, Point, Symbol};

/// Longer than any record that is read here, with room to look eight bytes ahead.
pub const WINDOW: usize = 64;
type Window = [u8; WINDOW];

/// Up to seven digits and the byte after them. Reading all at once avoids a mispredicted branch.
#[inline(always)]
fn number(window: &Window, at: usize) -> Option<(u32, u8, usize)> {
    let word = u64::from_le_bytes(*window.get(at..)?.first_chunk()?);
    let values = word ^ 0x3030_3030_3030_3030;
    let not_digits = (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080;
    let length = not_digits.trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    let digits = values << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((value as u32, (word >> (8 * length)) as u8, at + length as usize + 1))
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
pub fn line(window: &Window) -> Option<(Line, usize)> {
    let (number, at) = field(window, window.starts_with(b"DA:").then_some(3)?)?;
    let (hits, end) = last_field(window, at)?;
    Some((Line::new(number, hits), end))
}

/// `BRDA:line,block,branch,taken`, and its length.
#[inline(always)]
pub fn branch(window: &Window) -> Option<(Point, usize)> {
    let (line, at) = field(window, window.starts_with(b"BRDA:").then_some(5)?)?;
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
            prop_assert_eq!(line(&window), expected);
        }
    }
}
