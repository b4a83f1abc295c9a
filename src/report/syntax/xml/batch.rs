//! Tags on their way from the tokenizer's thread to the handler's.

use std::ops::Range;

use super::tag::Values;
use super::{Element, Handler};

#[derive(Default)]
pub struct Batch {
    pub text: String,
    pub marks: Vec<Mark>,
    /// Those of each mark in turn.
    pub values: Values,
    /// The report's line at some places in the text, the last of them its end.
    pub lines: Vec<(usize, u64)>,
}

pub struct Mark {
    /// A place in the text.
    pub name: Range<u32>,
    /// Where what follows the name ends: its attributes, or if it only closes, the element's text.
    pub end: u32,
    /// Where its values end.
    pub values: u32,
    pub depth: u16,
    pub opens: bool,
    pub closes: bool,
}

impl Batch {
    pub fn clear(&mut self) {
        self.text.clear();
        self.marks.clear();
        self.values.clear();
        self.lines.clear();
    }

    /// An error comes with its line.
    pub fn hand_to(&self, handler: &mut impl Handler) -> Result<(), (u64, String)> {
        let mut values_used = 0;
        for mark in &self.marks {
            let name = &self.text[mark.name.start as usize..mark.name.end as usize];
            let rest = &self.text[mark.name.end as usize..mark.end as usize];
            let values = &self.values[values_used..mark.values as usize];
            values_used = mark.values as usize;
            let place = |cause| (self.line_at(mark.end as usize), cause);
            if mark.opens {
                let (depth, flaw) = (mark.depth.into(), None.into());
                let element = Element { name, depth, attributes: rest, values, flaw };
                let opened = handler.open(&element);
                // A flaw is the cause of whatever the handler then missed.
                element
                    .flaw
                    .get()
                    .map_or(opened, |flaw| Err(element.describe(flaw)))
                    .map_err(place)?;
            }
            if mark.closes {
                handler.close(name, if mark.opens { "" } else { rest }).map_err(place)?;
            }
        }
        Ok(())
    }

    fn line_at(&self, place: usize) -> u64 {
        let known = self.lines.iter().find(|(known, _)| *known >= place);
        known
            .map_or(0, |&(known, line)| line - self.text[place..known].matches('\n').count() as u64)
    }
}
