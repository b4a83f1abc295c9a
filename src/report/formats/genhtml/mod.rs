//! genhtml's output, 1.9 to 2.5: a site, one of its pages, or a function page pasted as text.

mod functions;
mod header;
mod index;
mod markup;
mod page;
mod pasted;
mod site;
mod source;

use super::Format;

pub use site::read_site;

pub const PAGE: Format = Format { name: "genhtml", detect: page::is_page, read: page::read_alone };
pub const PASTED: Format = Format { name: "genhtml", detect: pasted::detect, read: pasted::read };
