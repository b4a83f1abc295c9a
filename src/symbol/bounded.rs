//! A limit on the length of names. Substitutions let a short symbol expand exponentially.

use std::fmt;

pub const LONGEST_NAME: usize = 64 * 1024;

/// A buffer that refuses to grow past `LONGEST_NAME`.
#[derive(Default)]
pub struct BoundedText(pub String);

impl fmt::Write for BoundedText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}
