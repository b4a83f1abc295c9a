//! One source file in a snapshot. `encode` and `decode` mirror each other line by line.

use super::columns::Column::{Lines, Shape};
use super::columns::{Decoder, Encoder};
use crate::coverage::{Figure, FileCoverage, Line, Metric, MetricSet, Numbering, Point};

const EXCEPTION: u8 = 1;
const WEIGHTED: u8 = 2;
const NUMBERING_SHIFT: u8 = 2;
/// More than this in one file would take more memory than any report is allowed.
const MOST_ITEMS: usize = 8 << 20;

/// Looks up lines' hits in ascending order, and predicts other hits from them.
struct Predictor<'a>(&'a [Line]);

impl Predictor<'_> {
    fn line(&mut self, number: u32) -> u64 {
        self.0 = &self.0[self.0.iter().take_while(|line| line.number < number).count()..];
        self.0.first().filter(|line| line.number == number).map_or(0, |line| line.hits)
    }

    /// A branch mostly takes all its line's hits, or the rest after its twin.
    fn point(&mut self, earlier: &[Point], line: u32, index: u32) -> u64 {
        let twin = earlier.last().filter(|twin| twin.line == line && index % 2 == 1);
        self.line(line).saturating_sub(twin.map_or(0, |twin| twin.hits))
    }
}

pub fn encode(path: &str, file: &FileCoverage, out: &mut Encoder) {
    out.text(path);
    let has_checksums = file.lines.iter().any(|line| line.checksum != 0);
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
            out.number(Shape, line.checksum);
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
            out.hits(point.hits, predictor.point(&points[..at], point.line, point.index));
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

fn length(from: &mut Decoder<'_>) -> Option<usize> {
    from.number(Shape).filter(|length| *length <= MOST_ITEMS)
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

    let (mut number, mut hits) = (0_u32, 0);
    for _ in 0..length(from)? {
        number = number.checked_add(from.number(Lines)?)?;
        let line = Line {
            number,
            hits: from.hits(hits)?,
            checksum: if flags & 2 != 0 { from.number(Shape)? } else { 0 },
        };
        hits = if line.hits > 0 { line.hits } else { hits };
        file.lines.push(line);
    }

    for points in [&mut file.branches, &mut file.mcdc, &mut file.statements] {
        let mut predictor = Predictor(&file.lines);
        for _ in 0..length(from)? {
            let line = points
                .last()
                .map_or(0, |before: &Point| before.line)
                .checked_add(from.number(Shape)?)?;
            let (kind, group, index): (u8, _, _) =
                (from.number(Shape)?, from.number(Shape)?, from.number(Shape)?);
            let numbering = *Numbering::ALL.get(usize::from(kind >> NUMBERING_SHIFT))?;
            let weight = if kind & WEIGHTED != 0 { from.number(Shape)? } else { 1 };
            let hits = from.hits(predictor.point(points, line, index))?;
            points.push(Point {
                line,
                group,
                index,
                numbering,
                exception: kind & EXCEPTION != 0,
                weight,
                hits,
            });
        }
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
    // Merging relies on order, which a damaged file need not have.
    file.compact();
    Some(path)
}
