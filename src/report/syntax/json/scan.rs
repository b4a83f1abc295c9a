//! Finds where a JSON value ends, from its brackets and quotes alone.

#[derive(Default)]
pub struct Scanner {
    depth: usize,
    room: usize,
    in_string: bool,
    escaped: bool,
    pub saw_token: bool,
}

impl Scanner {
    /// For a value that may nest `room` levels deep.
    pub fn new(room: usize) -> Self {
        Scanner { room, ..Scanner::default() }
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > self.room
    }

    /// Where the value ends or gets too deep, if it does so in `bytes`.
    pub fn advance(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            if std::mem::take(&mut self.escaped) {
                at += 1;
                continue;
            } else if self.in_string {
                at += memchr::memchr2(b'"', b'\\', &bytes[at..])? + 1;
                self.escaped = bytes[at - 1] == b'\\';
                self.in_string = self.escaped;
            } else {
                // `[` and `{` differ in one bit, as do `]` and `}`.
                let ends_scalar = self.depth == 0;
                let is_mark = |&byte: &u8| {
                    matches!(byte | 0x20, b'{' | b'}')
                        || byte == b'"'
                        || ends_scalar && byte == b','
                };
                let Some(gap) = bytes[at..].iter().position(is_mark) else {
                    self.saw_token |= bytes[at..].contains(&b',');
                    return None;
                };
                at += gap + 1;
                match bytes[at - 1] {
                    b'"' => self.in_string = true,
                    b'[' | b'{' => self.depth += 1,
                    _ if ends_scalar => return Some(at - 1),
                    _ => self.depth -= 1,
                }
                self.saw_token = true;
                if bytes[at - 1] == b'[' {
                    at += self.skip_numbers(&bytes[at..]);
                }
            }
            if !self.in_string && (self.depth == 0 || self.is_too_deep()) {
                return Some(at);
            }
        }
        None
    }

    /// Passes over whole strides that hold no string, and too few brackets to end the value or
    /// nest too deep. Counting them compiles to vector instructions, and stopping at each doesn't.
    fn skip_numbers(&mut self, bytes: &[u8]) -> usize {
        const STRIDE: usize = 32;
        let mut skipped = 0;
        for stride in bytes.as_chunks::<STRIDE>().0 {
            let count = |mask: u8, wanted: u8| {
                usize::from(stride.iter().map(|byte| u8::from(byte | mask == wanted)).sum::<u8>())
            };
            let (opened, closed) = (count(0x20, b'{'), count(0x20, b'}'));
            if count(0, b'"') > 0 || closed >= self.depth || self.depth + opened > self.room {
                break;
            }
            (self.depth, skipped) = (self.depth + opened - closed, skipped + STRIDE);
        }
        skipped
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn any_value() -> impl Strategy<Value = Value> {
        let text = "[\\[\\]{}\"\\\\a]{0,9}";
        let leaf =
            prop_oneof![6 => any::<u16>().prop_map(Value::from), 1 => text.prop_map(Value::from)];
        leaf.prop_recursive(6, 200, 8, move |inner| {
            prop_oneof![
                4 => prop::collection::vec(inner.clone(), 0..8).prop_map(Value::from),
                1 => prop::collection::vec((text, inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn it_finds_the_end_and_the_depth_wherever_the_text_is_cut(
            value in any_value(), cut: prop::sample::Index, room in 1..9_usize,
        ) {
            let text = format!("{value},{}", "[1],".repeat(20));
            let (head, tail) = text.as_bytes().split_at(cut.index(text.len()));
            let mut scanner = Scanner::new(room);
            let end = scanner.advance(head).or_else(|| Some(head.len() + scanner.advance(tail)?));
            prop_assert_eq!(scanner.is_too_deep(), depth(&value) > room);
            prop_assert!(scanner.is_too_deep() || end == Some(value.to_string().len()));
        }
    }
}
