//! Go cover profiles, as `golang.org/x/tools/cover` reads them, but also when concatenated.

use std::collections::BTreeMap;

use super::{Format, Signature};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::LineReader;
use crate::wording::abridged;

pub const FORMAT: Format = Format {
    name: "Go cover profiles",
    signature: Signature::Head(|head| {
        [&b"mode: set"[..], b"mode: count", b"mode: atomic"]
            .iter()
            .any(|mode| head.trim_ascii_start().starts_with(mode))
    }),
    read,
};

/// Start line and column, then end line and column.
type Extent = [u32; 4];
/// Statements and hits.
type Blocks = BTreeMap<Extent, (u16, u64)>;

fn read(input: Input, draft: &Draft) -> Result<()> {
    let (mut reader, mut text) = (LineReader::new(input), String::new());
    let mut files = BTreeMap::<String, Blocks>::new();
    for number in 1.. {
        if !reader.read_line(&mut text)? {
            break;
        }
        let row = text.trim().trim_start_matches('\u{feff}');
        if row.is_empty() || row.starts_with("mode: ") {
            continue;
        }
        let refuse = |cause: &str| reader.error(&format!("`{}` {cause}", abridged(row, 80)));
        let (path, extent, statements, count) = block(row).ok_or_else(|| {
            refuse(
                "is cut off or malformed: expected `file:line.column,line.column statements count`",
            )
        })?;
        if !files.contains_key(path) {
            files.insert(path.to_owned(), Blocks::new());
        }
        let Some(blocks) = files.get_mut(path) else { continue };
        let (known, hits) = blocks.entry(extent).or_insert((statements, 0));
        if *known != statements {
            return Err(refuse("disagrees with an earlier row on the number of statements"));
        }
        *hits = hits.saturating_add(draft.hits(count, number));
    }
    files.iter().try_for_each(|(path, blocks)| {
        add(path, blocks, draft).map_err(|cause| reader.input().error(format!("`{path}`: {cause}")))
    })
}

/// From the right, because the file's name may hold anything.
fn block(row: &str) -> Option<(&str, Extent, u16, Count)> {
    let (path, rest) = row.rsplit_once(':')?;
    let mut fields = rest.split_whitespace();
    let (mut places, statements, count) =
        (fields.next()?.split(['.', ',']), fields.next()?.parse().ok()?, fields.next()?);
    let mut next = || places.next()?.parse().ok();
    let extent = [next()?, next()?, next()?, next()?];
    (extent[0] <= extent[2] && fields.next().is_none()).then_some((
        path,
        extent,
        statements,
        Count::parse(count.as_bytes())?,
    ))
}

fn add(path: &str, blocks: &Blocks, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (&[first, column, last, end_column], &(weight, hits)) in blocks {
        draft.expand(u64::from(last - first) + 1, 24)?;
        file.lines.extend((first..=last).map(|number| Line::new(number, hits)));
        let point =
            Point::new(Numbering::Source, first, (column, (last - first) << 12 ^ end_column), hits);
        file.statements.extend((weight > 0).then_some(Point { weight, ..point }));
    }
    draft.add(path, &mut file);
    Ok(())
}
