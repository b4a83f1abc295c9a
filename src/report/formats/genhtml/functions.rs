//! A function page: a row for each symbol, and in 2.x a leader row above each group of aliases.

use std::borrow::Cow;

use super::markup::{Malformed, cells};
use crate::coverage::FileCoverage;
use crate::report::count::Count;
use crate::symbol::Name;

/// genhtml links a function to this many lines above its start, and to line 1 at the least.
const LINK_OFFSET: u32 = 2;

struct Row<'a> {
    offset: usize,
    name: Cow<'a, str>,
    anchor: Option<u32>,
    is_alias: bool,
    hits: Option<u64>,
}

/// `opening` is the file's first source lines, where known.
pub fn read(html: &str, opening: &[String], file: &mut FileCoverage) -> Result<(), Malformed> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    for cell in cells(html) {
        match (cell.class(), rows.last_mut()) {
            (class @ ("coverFn" | "coverFnAlias"), _) => {
                let (link, name) = cell.link();
                let anchor = link
                    .and_then(|link| link.rsplit_once('#')?.1.trim_start_matches('L').parse().ok());
                rows.push(Row {
                    offset: cell.offset,
                    name,
                    anchor,
                    is_alias: class != "coverFn",
                    hits: None,
                });
            }
            (class, Some(row)) if class.starts_with("coverFn") && row.hits.is_none() => {
                let count = Some(cell.text()).filter(|text| !text.is_empty());
                row.hits =
                    count.and_then(|text| Count::parse(text.as_bytes())).map(|count| count.hits);
            }
            _ => {}
        }
    }
    for group in rows.chunk_by(|_, next| next.is_alias) {
        let line = match group[0].anchor {
            Some(1) => start_near_top(group, opening),
            Some(anchor) => anchor.saturating_add(LINK_OFFSET),
            None => 0,
        };
        // A leader is the sum of its aliases, not a symbol.
        for row in &group[usize::from(group.len() > 1)..] {
            let hits = row.hits.ok_or_else(|| Malformed {
                offset: row.offset,
                message: format!("the row for `{}` has no hit count", row.name),
            })?;
            file.symbols.push(&row.name, line, 0, hits);
        }
    }
    Ok(())
}

/// The first three lines all link to line 1, so the source must say which it is; else 0.
fn start_near_top(group: &[Row<'_>], opening: &[String]) -> u32 {
    let name = Name::parse(&group[0].name);
    let own = name.components().next_back().unwrap_or_default().trim_start_matches('~');
    let defines = |text: &String| {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        text.split(|c| !is_word(c)).any(|word| word == own)
            && !text.trim_start().starts_with(['#', '/'])
    };
    let found = opening
        .iter()
        .position(defines)
        .or_else(|| opening.iter().position(|text| text.contains('(')));
    // Aliases need some line in common to fold.
    found.map_or(u32::from(group.len() > 1), |index| index as u32 + 1)
}
