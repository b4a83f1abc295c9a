//! One HTML page of any kind, checked to be whole.

use super::header::Header;
use super::markup::Malformed;
use super::{functions, index, source};
use crate::coverage::{Figures, FileCoverage, Metric};
use crate::diagnostic::{Error, Result};
use crate::report::draft::Draft;
use crate::report::formats::contains;
use crate::report::input::{Input, REGENERATE};
use crate::text::decode;

pub const LARGEST_PAGE: usize = 256 << 20;

pub fn is_page(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"<")
        && contains(head, "gcov.css")
        && (contains(head, "LCOV - ") || contains(head, "headerItem"))
}

/// A page on its own: an index gives a totals-only entry for each row.
pub fn read_alone(input: Input, draft: &Draft) -> Result<()> {
    let page = Page::read(input)?;
    if page.is_index() {
        for row in page.parse(index::rows)? {
            draft.add(&row.path_under(&page.header.path), &mut FileCoverage::of_totals(row.totals));
        }
        return Ok(());
    }
    let mut file = FileCoverage::default();
    page.parse(|html| source::read(html, &mut file))?;
    page.parse(|html| functions::read(html, &[], &mut file))?;
    state_what_is_missing(&mut file, &page.header.totals);
    draft.add(&page.header.path, &mut file);
    Ok(())
}

/// Keeps the header's total for each metric that the pages don't list in full.
pub fn state_what_is_missing(file: &mut FileCoverage, totals: &Figures) {
    for (metric, total) in totals.iter() {
        if metric == Metric::Symbols && (file.symbols.len() as u64) < total.total {
            file.stated.set(metric, total);
        } else {
            file.state_if_unlisted(metric, total);
        }
    }
}

pub struct Page {
    name: String,
    pub html: String,
    pub header: Header,
}

impl Page {
    pub fn read(mut input: Input) -> Result<Page> {
        let bytes = input.read_page(LARGEST_PAGE)?;
        let html = String::from_utf8(bytes)
            .unwrap_or_else(|not_utf8| decode(not_utf8.as_bytes()).into_owned());
        if html.contains("<frameset") {
            return Err(input
                .error("this page only frames others")
                .help("name the site's directory"));
        }
        let ending = &html.as_bytes()[html.len().saturating_sub(4096)..];
        if !contains(ending, "</html>") && !contains(ending, "LCOV version") {
            let line = html.lines().count();
            let message = format!("line {line}: the page is cut off before its footer");
            return Err(input.error(message).help(REGENERATE));
        }
        let header =
            Header::from_html(&html).map_err(|cause| input.error(cause).help(REGENERATE))?;
        Ok(Page { name: input.name, html, header })
    }

    fn is_index(&self) -> bool {
        !self.header.is_file || !self.html.contains("coverFn") && index::is_index(&self.html)
    }

    pub fn parse<T>(&self, read: impl FnOnce(&str) -> Result<T, Malformed>) -> Result<T> {
        read(&self.html).map_err(|Malformed { offset, message }| {
            let line =
                self.html.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1;
            Error::new(format!("{}: line {line}: {message}", self.name)).help(REGENERATE)
        })
    }
}
