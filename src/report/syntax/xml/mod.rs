//! XML as a stream of elements. A DTD is passed over: nothing is fetched and no entity is expanded.

mod batch;
mod element;
mod tag;
mod tokenizer;

use self::batch::Batch;
use self::tokenizer::Tokenizer;
use crate::diagnostic::{Error, Result};
use crate::report::input::{Input, REGENERATE};

pub use element::{Attribute, Element};

/// What is wrong with the current element; the reader adds the file and the line.
pub type Step<T = ()> = std::result::Result<T, String>;

pub trait Handler {
    /// The elements whose text `close` needs.
    const WITH_TEXT: &[&str] = &[];

    fn open(&mut self, element: &Element<'_>) -> Step;
    fn close(&mut self, name: &str, text: &str) -> Step;
}

/// The root element's opening tag, as far as `head` holds it, if the root has this name.
pub fn root<'a>(head: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut rest = head.trim_ascii_start();
    while rest.starts_with(b"<?") || rest.starts_with(b"<!") || rest.starts_with(b"]") {
        let end: &[u8] = if rest.starts_with(b"<!--") { b"-->" } else { b">" };
        let after = &rest[memchr::memmem::find(rest, end)? + end.len()..];
        rest = &after[memchr::memchr(b'<', after)?..];
    }
    let tag = rest.strip_prefix(b"<")?.strip_prefix(name.as_bytes())?;
    tag.first()
        .is_none_or(|next| !next.is_ascii_alphanumeric())
        .then(|| &tag[..memchr::memchr(b'>', tag).unwrap_or(tag.len())])
}

/// One thread finds the next batch of tags while another hands this one to the handler.
pub fn read<H: Handler + Send>(input: Input, handler: &mut H) -> Result<()> {
    let report = input.name.clone();
    let mut tokenizer = Tokenizer::new(input, H::WITH_TEXT);
    let (mut batch, mut next, mut has_more) = (Batch::default(), Batch::default(), Ok(true));
    let mut hand_over = |batch: &Batch| {
        batch.hand_to(handler).map_err(|(line, cause)| {
            Error::new(format!("{report}: line {line}: {cause}")).help(REGENERATE)
        })
    };
    while matches!(has_more, Ok(true)) {
        let handled;
        (handled, has_more) = rayon::join(|| hand_over(&batch), || tokenizer.refill(&mut next));
        handled?;
        std::mem::swap(&mut batch, &mut next);
    }
    // The tags before a fault may hold an earlier one.
    hand_over(&batch).and(has_more.map(drop))
}
