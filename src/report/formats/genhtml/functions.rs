//! A function page: a row for each symbol, and in 2.x a leader row above each group of aliases.

use std::borrow::Cow;

use super::Malformed;
use super::markup::cells;
use crate::coverage::FileCoverage;
use crate::report::count::Count;

/// genhtml links a function to this many lines above its start, and to line 1 at the least.
const LINK_OFFSET: u32 = 2;

struct Row<'a> {
    offset: usize,
    name: Cow<'a, str>,
    anchor: Option<u32>,
    is_alias: bool,
    hits: Option<u64>,
}

/// Call it once the file has its lines, which settle where the first functions start.
pub fn read(html: &str, file: &mut FileCoverage) -> Result<(), Malformed> {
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
            Some(1) => start_near_top(file, group[0].hits.unwrap_or(0)),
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

fn start_near_top(file: &FileCoverage, hits: u64) -> u32 {
    let candidates = || file.lines.iter().take_while(|line| line.number <= 1 + LINK_OFFSET);
    let start = candidates().find(|line| line.hits == hits).or_else(|| candidates().next());
    start.map_or(1, |line| line.number)
}
