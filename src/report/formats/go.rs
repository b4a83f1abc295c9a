//! Go cover profiles, as `golang.org/x/tools/cover` reads them, but also when concatenated.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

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

/// A profile's blocks may span this many lines, and `LINES_FOR_A_BLOCK` more for each of them.
/// Every line takes memory, which a few rows must not be able to exhaust.
const SPARE_LINES: u64 = 500_000;
const LINES_FOR_A_BLOCK: u64 = 8;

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
    check_span(&files).map_err(|cause| reader.input().error(cause))?;
    for (path, blocks) in files {
        draft.add(&path, &mut convert(&blocks));
    }
    Ok(())
}

/// From the right, because the file's name may hold anything.
fn block(row: &str) -> Option<(&str, Extent, u16, Count)> {
    let (path, rest) = row.rsplit_once(':')?;
    let mut fields = rest.split_whitespace();
    let (mut places, statements, count) =
        (fields.next()?.split(['.', ',']), fields.next()?.parse().ok()?, fields.next()?);
    let mut next = || places.next()?.parse().ok();
    let extent = [next()?, next()?, next()?, next()?];
    fields.next().is_none().then_some((path, extent, statements, Count::parse(count.as_bytes())?))
}

/// After a `//line` directive, columns are 0 and a block can end anywhere, even before its start.
/// Only its first line is then known to be its own.
fn lines(&[first, column, last, end_column]: &Extent) -> RangeInclusive<u32> {
    if column == 0 || end_column == 0 || last < first { first..=first } else { first..=last }
}

fn check_span(files: &BTreeMap<String, Blocks>) -> Result<(), String> {
    let (mut spanned, mut allowed) = (0, SPARE_LINES);
    for extent in files.values().flat_map(Blocks::keys) {
        let lines = lines(extent);
        spanned += u64::from(lines.end() - lines.start()) + 1;
        allowed += LINES_FOR_A_BLOCK;
    }
    if spanned > allowed {
        return Err(format!(
            "its blocks span implausibly many lines ({spanned}): \
             the limit is {SPARE_LINES}, and {LINES_FOR_A_BLOCK} more for each block"
        ));
    }
    Ok(())
}

fn convert(blocks: &Blocks) -> FileCoverage {
    let mut file = FileCoverage::default();
    for (extent, &(weight, hits)) in blocks {
        file.lines.extend(lines(extent).map(|number| Line::new(number, hits)));
        if weight > 0 {
            let [first, column, last, end_column] = *extent;
            let end = last.wrapping_sub(first) << 12 ^ end_column;
            let point = Point::new(Numbering::Source, first, (column, end), hits);
            file.statements.push(Point { weight, ..point });
        }
    }
    file
}
