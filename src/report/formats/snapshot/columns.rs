//! Values of one kind side by side, which compress far better than whole records.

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

    #[inline(always)]
    fn take(&mut self, column: Column, length: usize) -> Option<&'a [u8]> {
        self.columns[column as usize].split_off(..length)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self, column: Column) -> Option<T> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(column, 1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok();
            }
        }
        None
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.number(Column::Shape)?;
        std::str::from_utf8(self.take(Column::Text, length)?).ok()
    }

    #[inline(always)]
    pub fn hits(&mut self, predicted: u64) -> Option<u64> {
        Some(match self.take(Column::Hits, 1)?[0] {
            0 => 0,
            1 => predicted,
            small @ 2..=247 => u64::from(small - 1),
            large => self
                .take(Column::HighHits, usize::from(large - 247))?
                .iter()
                .rev()
                .fold(0, |sum, byte| sum << 8 | u64::from(*byte)),
        })
    }
}
