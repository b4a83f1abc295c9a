//! XML as a stream of elements, read by quick-xml. Elements go by their local names.
//!
//! A DTD is passed over: nothing is fetched, and no entity that it declares is expanded.

mod batch;
mod element;
mod outline;
mod parser;

use self::batch::Batch;
use self::parser::{Parser, decoded};
use crate::diagnostic::Result;
use crate::report::input::{Input, REGENERATE};

pub use element::{Attribute, Element, Handler, Step};
pub use outline::Outline;
pub use parser::describe;

/// One thread finds the next batch of tags while another hands this one to the handler.
pub fn read<H: Handler + Send>(mut input: Input, handler: &mut H) -> Result<()> {
    let mut parser = Parser::new(decoded(&mut input), H::WITH_TEXT);
    let (mut batch, mut next) = (Batch::default(), Batch::default());
    let (mut handled, mut has_more) = (Ok(()), Ok(true));
    let mut was_filled_here = false;
    while handled.is_ok() && matches!(has_more, Ok(true)) {
        let (handle, refill) = (|| batch.hand_to(handler), || parser.refill(&mut next));
        // The threads swap jobs, so that a batch stays in the cache of the core that filled it.
        if was_filled_here {
            (handled, has_more) = rayon::join(handle, refill);
        } else {
            (has_more, handled) = rayon::join(refill, handle);
        }
        was_filled_here = !was_filled_here;
        std::mem::swap(&mut batch, &mut next);
    }
    drop(parser);
    // The tags before the parser's fault may hold an earlier one.
    if let Err((line, cause)) = handled.and_then(|()| batch.hand_to(handler)) {
        return Err(input.error(format!("line {line}: {cause}")).help(REGENERATE));
    }
    has_more.map(drop).map_err(|fault| describe(&input, fault))
}
