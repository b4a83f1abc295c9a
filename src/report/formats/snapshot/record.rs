//! One source file in a snapshot. `encode` and `decode` mirror each other.

use std::hint::select_unpredictable;

use super::columns::Column::{Hits, Lines, Shape};
use super::columns::{Decoder, Encoder};
use crate::coverage::{Checksum, Figure, FileCoverage, Line, Metric, MetricSet, Numbering, Point};

const EXCEPTION: u8 = 1;
const WEIGHTED: u8 = 2;
const NUMBERING_SHIFT: u8 = 2;
/// More than this in one file would take more memory than any report is allowed.
const MOST_ITEMS: usize = 8 << 20;

/// Looks up lines' hits in ascending order, and predicts other hits from them.
struct Predictor<'a>(&'a [Line]);

impl Predictor<'_> {
    #[inline(always)]
    fn line(&mut self, number: u32) -> u64 {
        let passed = |lines: &[Line]| lines.iter().filter(|line| line.number < number).count();
        while self.0.first().is_some_and(|line| line.number < number) {
            // Counting within a fixed stride spares a mispredicted jump.
            self.0 = &self.0[self.0.first_chunk::<8>().map_or(1, |stride| passed(stride))..];
        }
        self.0.first().filter(|line| line.number == number).map_or(0, |line| line.hits)
    }

    /// A branch mostly takes all its line's hits, or the rest after its twin.
    #[inline(always)]
    fn point(&mut self, earlier: Option<&Point>, &Point { line, index, .. }: &Point) -> u64 {
        let twin = earlier.filter(|twin| twin.line == line && index % 2 == 1);
        self.line(line).saturating_sub(twin.map_or(0, |twin| twin.hits))
    }
}

pub fn encode(path: &str, file: &FileCoverage, out: &mut Encoder) {
    out.text(path);
    let has_checksums = !file.checksums.is_empty();
    let flags = u8::from(file.mismatched) | u8::from(has_checksums) << 1;
    [file.measured.0, file.detailed.0, file.restated.0, flags]
        .into_iter()
        .for_each(|set| out.number(Shape, set));
    out.number(Shape, file.version);
    out.number(Shape, file.most_symbols);
    out.number(Shape, file.stated.iter().count() as u64);
    for (metric, figure) in file.stated.iter() {
        [metric as u64, figure.covered, figure.total]
            .into_iter()
            .for_each(|value| out.number(Shape, value));
    }

    out.number(Shape, file.lines.len() as u64);
    let (mut number, mut hits) = (0, 0);
    for line in &file.lines {
        out.number(Lines, line.number - number);
        out.hits(line.hits, hits);
        if has_checksums {
            let at = file.checksums.binary_search_by_key(&line.number, |own| own.line);
            out.number(Shape, at.map_or(0, |at| file.checksums[at].value));
        }
        (number, hits) = (line.number, if line.hits > 0 { line.hits } else { hits });
    }

    for points in [&file.branches, &file.mcdc, &file.statements] {
        out.number(Shape, points.len() as u64);
        let mut predictor = Predictor(&file.lines);
        for (at, point) in points.iter().enumerate() {
            let kind = (point.numbering as u8) << NUMBERING_SHIFT
                | (u8::from(point.weight != 1) * WEIGHTED)
                | (u8::from(point.exception) * EXCEPTION);
            let step = point.line - points[..at].last().map_or(0, |before| before.line);
            [step, kind.into(), point.group, point.index]
                .into_iter()
                .for_each(|value| out.number(Shape, value));
            if point.weight != 1 {
                out.number(Shape, point.weight);
            }
            out.hits(point.hits, predictor.point(points[..at].last(), point));
        }
    }

    out.number(Shape, file.symbols.len() as u64);
    let (mut number, mut predictor) = (0, Predictor(&file.lines));
    for symbol in file.symbols.iter() {
        out.text(symbol.name);
        out.number(Shape, symbol.line - number);
        out.number(
            Shape,
            if symbol.end == 0 { 0 } else { u64::from(symbol.end - symbol.line) + 1 },
        );
        out.hits(symbol.hits, predictor.line(symbol.line));
        number = symbol.line;
    }
}

#[inline(always)]
fn length(from: &mut Decoder<'_>) -> Option<usize> {
    from.number(Shape).filter(|length| *length <= MOST_ITEMS)
}

/// Each item has a byte in the hits column, so a false count can't claim memory.
#[inline(always)]
fn item_count(from: &mut Decoder<'_>) -> Option<usize> {
    length(from).filter(|count| *count <= from.remaining(Hits))
}

/// Into `file`, whose buffers are reused; returns the path.
pub fn decode<'a>(from: &mut Decoder<'a>, file: &mut FileCoverage) -> Option<&'a str> {
    let path = from.text()?;
    file.clear();
    for set in [&mut file.measured, &mut file.detailed, &mut file.restated] {
        *set = MetricSet(from.number(Shape)?);
    }
    let flags: u8 = from.number(Shape)?;
    (file.mismatched, file.version, file.most_symbols) =
        (flags & 1 != 0, from.number(Shape)?, from.number(Shape)?);
    for _ in 0..length(from)? {
        let metric = *Metric::ALL.get(length(from)?)?;
        file.stated.set(
            metric,
            Some(Figure::new(from.number(Shape)?, from.number(Shape)?))
                .filter(|figure| figure.covered <= figure.total)?,
        );
    }

    *from = decode_lines(*from, &mut file.lines)?;
    if flags & 2 != 0 {
        for line in &file.lines {
            let value = from.number(Shape)?;
            if value != 0 {
                file.checksums.push(Checksum { line: line.number, value });
            }
        }
    }
    for points in [&mut file.branches, &mut file.mcdc, &mut file.statements] {
        *from = decode_points(*from, Predictor(&file.lines), points)?;
    }

    let (mut line, mut predictor) = (0_u32, Predictor(&file.lines));
    for _ in 0..length(from)? {
        let name = from.text()?;
        line = line.checked_add(from.number(Shape)?)?;
        let end = from
            .number::<u64>(Shape)?
            .checked_sub(1)
            .map_or(Some(0), |span| line.checked_add(span.try_into().ok()?))?;
        file.symbols.push(name, line, end, from.hits(predictor.line(line))?);
    }
    // A model repeats a name on a line only for different functions, so no rank is stored.
    file.symbols.rank_namesakes();
    // Merging relies on order, which a damaged file need not have.
    file.compact();
    Some(path)
}

/// These two loops are hot, and on their own copy of the decoder they stay in registers.
#[inline(never)]
fn decode_lines<'a>(mut from: Decoder<'a>, lines: &mut Vec<Line>) -> Option<Decoder<'a>> {
    let (mut number, mut predicted) = (0_u32, 0);
    lines.resize(item_count(&mut from)?, Line::new(0, 0));
    for line in lines.iter_mut() {
        number = number.checked_add(from.number(Lines)?)?;
        (line.number, line.hits) = (number, from.hits(predicted)?);
        predicted = select_unpredictable(line.hits > 0, line.hits, predicted);
    }
    Some(from)
}

#[inline(never)]
fn decode_points<'a>(
    mut from: Decoder<'a>,
    mut predictor: Predictor<'_>,
    points: &mut Vec<Point>,
) -> Option<Decoder<'a>> {
    let mut line = 0_u32;
    points.resize(item_count(&mut from)?, Point::new(Numbering::Lcov, 0, (0, 0), 0));
    for point in points.iter_mut() {
        let [step, kind, group, index] = from.numbers(Shape)?;
        let kind = u8::try_from(kind).ok()?;
        line = line.checked_add(step)?;
        let numbering = *Numbering::ALL.get(usize::from(kind >> NUMBERING_SHIFT))?;
        let weight = if kind & WEIGHTED != 0 { from.number(Shape)? } else { 1 };
        let exception = kind & EXCEPTION != 0;
        *point = Point { line, group, index, numbering, exception, weight, hits: 0 };
    }
    let mut earlier = None;
    for point in points.iter_mut() {
        point.hits = from.hits(predictor.point(earlier, point))?;
        earlier = Some(point);
    }
    Some(from)
}
