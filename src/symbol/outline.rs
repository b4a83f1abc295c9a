//! The qualified name of an ordinary Itanium symbol, read without demangling it.
//!
//! Demangling costs more than parsing the report, and most questions need only `llvm::Foo::get`.
//! Anything outside a small, certain subset of the grammar is left to the real demangler.

use std::borrow::Cow;

use super::demangle::{is_rust, undecorated};

pub fn outline(raw: &str) -> Option<Vec<Cow<'_, str>>> {
    let symbol = undecorated(raw);
    // Without an early exit, this compiles to vector instructions.
    let is_plain =
        symbol.bytes().fold(true, |all, b| all & (b.is_ascii_alphanumeric() | (b == b'_')));
    let mut rest = Cursor(symbol.strip_prefix("_Z").filter(|_| is_plain && !is_rust(symbol))?);
    if !rest.eat("N") {
        rest.eat("L");
        return Some(vec![rest.identifier()?.into()]);
    }
    rest.0 = rest.0.trim_start_matches(['r', 'V', 'K']).trim_start_matches(['R', 'O']);
    let mut path: Vec<Cow<'_, str>> = Vec::with_capacity(4);
    loop {
        match rest.0.as_bytes() {
            [b'E', ..] => return (!path.is_empty()).then_some(path),
            [b'L', ..] => rest.skip(1)?,
            [b'I', ..] => rest.skip_template_arguments()?,
            [b'B', ..] => {
                rest.skip(1)?;
                rest.identifier()?;
            }
            [b'C', b'1'..=b'4', ..] => {
                rest.skip(2)?;
                path.push(path.last()?.clone());
            }
            [b'D', b'0'..=b'2' | b'4', ..] => {
                rest.skip(2)?;
                path.push(format!("~{}", path.last()?).into());
            }
            _ => match rest.identifier()? {
                anonymous if anonymous.starts_with("_GLOBAL__N") => {}
                "std" if path.is_empty() => return None,
                name => path.push(name.into()),
            },
        }
    }
}

/// True only if the symbols all have one bare name; false may also mean that it takes demangling to tell.
pub fn have_one_outline<'a>(mut symbols: impl Iterator<Item = &'a str>) -> bool {
    let first = symbols.next().and_then(outline);
    first.is_some() && symbols.all(|symbol| outline(symbol) == first)
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn skip(&mut self, bytes: usize) -> Option<()> {
        self.0 = self.0.get(bytes..)?;
        Some(())
    }

    fn skip_past(&mut self, end: u8) -> Option<()> {
        self.skip(self.0.bytes().position(|byte| byte == end)? + 1)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let (mut length, mut digits) = (0_usize, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.as_bytes().get(digits) {
            length = length.checked_mul(10)?.checked_add(usize::from(digit - b'0'))?;
            digits += 1;
        }
        let name;
        (name, self.0) = self.0[digits..].split_at_checked(length)?;
        (length > 0).then_some(name)
    }

    fn skip_template_arguments(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.0.as_bytes() {
                [b'0'..=b'9', ..] => self.identifier().map(drop)?,
                [b'I' | b'N' | b'J' | b'F', ..] => {
                    depth += 1;
                    self.skip(1)?;
                }
                [b'E', ..] if depth == 1 => return self.skip(1),
                [b'E', ..] => {
                    depth -= 1;
                    self.skip(1)?;
                }
                [b'S', b'a'..=b'z', ..] => self.skip(2)?,
                [b'S' | b'T', b'0'..=b'9' | b'_', ..] | [b'S', b'A'..=b'Z', ..] => {
                    self.skip_past(b'_')?;
                }
                [b'L', b'a'..=b't' | b'w'..=b'y', ..] => self.skip_past(b'E')?,
                [b'P' | b'R' | b'O' | b'K' | b'V' | b'a'..=b't' | b'v'..=b'z', ..] => {
                    self.skip(1)?;
                }
                _ => return None,
            }
        }
    }
}
