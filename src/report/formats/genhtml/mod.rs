//! genhtml's output, 1.9 to 2.5: a site, one of its pages, or a function page pasted as text.

mod functions;
mod header;
mod index;
mod markup;
mod page;
mod pasted;
mod site;
mod source;

use super::{Format, Signature};

pub use page::is_page;
pub use site::read_site;

pub const PAGE: Format =
    Format { name: "genhtml", signature: Signature::Head(is_page), read: page::read_alone };
pub const PASTED: Format =
    Format { name: "genhtml", signature: Signature::Head(pasted::detect), read: pasted::read };
