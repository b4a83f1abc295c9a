//! A whole site, read by following its indexes, so that no page counts twice or goes unmissed.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::index::{self, Row};
use super::page::{Page, is_page, state_what_is_missing};
use super::{functions, source};
use crate::coverage::FileCoverage;
use crate::diagnostic::{Result, WarningCode};
use crate::report::draft::{Draft, lock};
use crate::report::formats::explain;
use crate::report::input::Input;

pub fn read_site(directory: &Path, draft: &Draft) -> Result<()> {
    Site { draft, visited: Mutex::default() }.read_index(&directory.join("index.html"))
}

struct Site<'a> {
    draft: &'a Draft,
    visited: Mutex<HashSet<PathBuf>>,
}

fn open(path: &Path) -> Result<Page> {
    let input = Input::open(path)?;
    if is_page(input.head()) { Page::read(input) } else { Err(explain(&input)) }
}

impl Site<'_> {
    fn read_index(&self, path: &Path) -> Result<()> {
        if !lock(&self.visited).insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return Ok(());
        }
        let page = open(path)?;
        let (rows, directory) = (page.parse(index::rows)?, path.parent().unwrap_or(path));
        let read = |row: &Row| self.read_row(row, &row.path_under(&page.header.path), directory);
        rows.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    fn read_row(&self, row: &Row, path: &str, directory: &Path) -> Result<()> {
        let page = row.link.as_deref().map(|link| linked_page(directory, link));
        if let (true, Some(Some(index))) = (row.is_directory, &page) {
            return self.read_index(index);
        }
        let mut file = FileCoverage::default();
        match page {
            Some(Some(page)) => {
                let source = open(&page)?;
                source.parse(|html| source::read(html, &mut file))?;
                let opening = source::opening(&source.html);
                if let Some(functions) = function_page(&page) {
                    open(&functions)?.parse(|html| functions::read(html, &opening, &mut file))?;
                }
            }
            Some(None) => self.draft.note(WarningCode::PageMissing, 0, || {
                "some linked pages are missing, so only their totals are known: copy the whole site".to_owned()
            }),
            None => {}
        }
        state_what_is_missing(&mut file, &row.totals);
        self.draft.add(path, &mut file);
        Ok(())
    }
}

/// Only pages beneath the index, so that a link can't lead out of the site.
fn linked_page(directory: &Path, link: &str) -> Option<PathBuf> {
    let link = link.split("#top").next()?.replace(".gcov.frameset.", ".gcov.");
    let spellings = [
        link.as_str().into(),
        html_escape::decode_html_entities(&link),
        percent_decode_str(&link).decode_utf8_lossy(),
    ];
    let inside = |link: &Path| link.components().all(|part| part != Component::ParentDir);
    let links = spellings
        .iter()
        .map(|link| Path::new(link.trim_start_matches('/')))
        .filter(|link| inside(link));
    let found = links.map(|link| directory.join(link)).find(|page| page.is_file());
    found.or_else(|| in_other_encoding(directory, &link))
}

/// genhtml 1.x names a page in the tracefile's encoding, which may be Latin-1.
fn in_other_encoding(directory: &Path, link: &str) -> Option<PathBuf> {
    link.split('/').try_fold(directory.to_owned(), |directory, name| {
        let mut entries = std::fs::read_dir(directory).ok().filter(|_| !link.is_ascii())?.flatten();
        let entry =
            entries.find(|entry| crate::text::decode(entry.file_name().as_encoded_bytes()) == name);
        Some(entry?.path())
    })
}

fn function_page(source_page: &Path) -> Option<PathBuf> {
    let page = source_page.with_extension("").with_extension("func.html");
    page.is_file().then_some(page)
}
