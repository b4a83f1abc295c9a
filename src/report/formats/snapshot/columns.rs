//! Values of one kind side by side, which compress far better than whole records.

use std::hint::select_unpredictable;

#[derive(Clone, Copy)]
pub enum Column {
    Text,
    Shape,
    Lines,
    Hits,
    HighHits,
}

pub const COUNT: usize = 5;

#[derive(Default)]
pub struct Encoder {
    pub columns: [Vec<u8>; COUNT],
}

impl Encoder {
    /// As LEB128.
    pub fn number(&mut self, column: Column, value: impl Into<u64>) {
        let (mut value, bytes) = (value.into(), &mut self.columns[column as usize]);
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }

    pub fn text(&mut self, text: &str) {
        self.number(Column::Shape, text.len() as u64);
        self.columns[Column::Text as usize].extend_from_slice(text.as_bytes());
    }

    /// One byte says: none, as predicted, a small count, or the length of a large one.
    pub fn hits(&mut self, hits: u64, predicted: u64) {
        let length = (u64::BITS - hits.leading_zeros()).div_ceil(8) as usize;
        self.columns[Column::Hits as usize].push(match hits {
            0 => 0,
            _ if hits == predicted => 1,
            1..=246 => hits as u8 + 1,
            _ => 247 + length as u8,
        });
        if hits > 246 && hits != predicted {
            self.columns[Column::HighHits as usize]
                .extend_from_slice(&hits.to_le_bytes()[..length]);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    columns: [&'a [u8]; COUNT],
}

impl<'a> Decoder<'a> {
    pub fn new(columns: &'a [Vec<u8>]) -> Self {
        Decoder {
            columns: std::array::from_fn(|at| columns.get(at).map_or(&[][..], Vec::as_slice)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.iter().all(|column| column.is_empty())
    }

    pub fn remaining(&self, column: Column) -> usize {
        self.columns[column as usize].len()
    }

    #[inline(always)]
    fn take(&mut self, column: Column, length: usize) -> Option<&'a [u8]> {
        self.columns[column as usize].split_off(..length)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self, column: Column) -> Option<T> {
        let first = self.take(column, 1)?[0];
        if first < 0x80 {
            return u64::from(first).try_into().ok();
        }
        let mut value = u64::from(first & 0x7f);
        for shift in (7..64).step_by(7) {
            let byte = self.take(column, 1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok();
            }
        }
        None
    }

    /// Several in a row, which mostly take a byte each.
    #[inline(always)]
    pub fn numbers(&mut self, column: Column) -> Option<[u32; 4]> {
        match self.columns[column as usize].split_first_chunk() {
            Some((bytes, rest)) if u32::from_le_bytes(*bytes) & 0x8080_8080 == 0 => {
                self.columns[column as usize] = rest;
                Some(bytes.map(u32::from))
            }
            _ => Some([
                self.number(column)?,
                self.number(column)?,
                self.number(column)?,
                self.number(column)?,
            ]),
        }
    }

    #[inline(always)]
    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.number(Column::Shape)?;
        simdutf8::basic::from_utf8(self.take(Column::Text, length)?).ok()
    }

    /// Without a jump on the kind of count, which the processor can't predict.
    #[inline(always)]
    pub fn hits(&mut self, predicted: u64) -> Option<u64> {
        let code = self.take(Column::Hits, 1)?[0];
        let (length, ahead) = (code.saturating_sub(247), self.columns[Column::HighHits as usize]);
        let word = match ahead.first_chunk() {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => ahead.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte)),
        };
        self.take(Column::HighHits, length.into())?;
        let large = word & !u64::MAX.unbounded_shl(8 * u32::from(length));
        let written = select_unpredictable(length > 0, large, code.saturating_sub(1).into());
        Some(select_unpredictable(code == 1, predicted, written))
    }
}
