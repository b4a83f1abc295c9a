//! A source page: each line's count, and its branch and MC/DC marks.

use memchr::memmem;

use super::markup::{Malformed, attribute, tag_length, without_tags};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::report::count::{Count, digits, line_number};

const LINE_NUMBER: &str = "<span class=\"lineNum";
/// Differential categories of lines that ran, and of those that didn't.
const HIT: [&str; 4] = ["GNC", "CBC", "GBC", "GIC"];
const MISSED: [&str; 4] = ["UNC", "UBC", "LBC", "UIC"];

pub fn read(html: &str, file: &mut FileCoverage) -> Result<(), Malformed> {
    let Some(start) = memmem::find(html.as_bytes(), b"<pre class=\"source\">") else {
        return Ok(());
    };
    let mut rows =
        memmem::find_iter(&html.as_bytes()[start..], LINE_NUMBER).map(|at| start + at).peekable();
    let mut number = 0;
    while let Some(offset) = rows.next() {
        let row = &html[offset..rows.peek().copied().unwrap_or(html.len())];
        read_row(row, &mut number, file).ok_or_else(|| Malformed {
            offset,
            message: "this source row is damaged".to_owned(),
        })?;
    }
    Ok(())
}

/// A row with no number continues the marks of the one above.
fn read_row(row: &str, number: &mut u32, file: &mut FileCoverage) -> Option<()> {
    let mut rest = row;
    let mut is_first = true;
    // What the last `<span>` said; in a differential report, a mark's text is in a link inside it.
    let mut class = "";
    while let Some(at) = memchr::memchr(b'<', rest.as_bytes()) {
        let (tag, after) = rest[at..].split_at(tag_length(&rest[at..])?);
        let text = &after[..memchr::memchr(b'<', after.as_bytes()).unwrap_or(after.len())];
        rest = &after[text.len()..];
        if tag.starts_with("</pre") {
            break;
        } else if tag.starts_with("</") {
            class = "";
        } else if std::mem::take(&mut is_first) {
            *number = if text.trim().is_empty() { *number } else { line_number(text.as_bytes())? };
        } else {
            if tag.starts_with("<span") {
                class = attribute(tag, "class").unwrap_or("");
            }
            if let [b' ', mark, b' '] = text.as_bytes() {
                read_mark(*mark, tag, *number, file);
            } else if let Some(was_hit) = line_outcome(class)
                && let Some(count) = count_field(text, rest)
            {
                file.lines.push(Line::new(*number, if was_hit { hits(count)?.max(1) } else { 0 }));
                break;
            }
        }
    }
    Some(())
}

fn line_outcome(class: &str) -> Option<bool> {
    match class.split(' ').next()? {
        "lineCov" | "lineDiffCov" => Some(true),
        "lineNoCov" => Some(false),
        class => {
            let category = class.strip_prefix("tla")?;
            HIT.contains(&category).then_some(true).or(MISSED.contains(&category).then_some(false))
        }
    }
}

/// The text before ` :`. With `--show-navigation`, a link holds the count and the colon follows.
fn count_field<'a>(text: &'a str, after: &str) -> Option<&'a str> {
    match memchr::memchr(b':', text.as_bytes()) {
        Some(colon) => Some(text[..colon].trim()),
        None => (after.starts_with("</a> :") && text.contains(|c: char| c.is_ascii_digit()))
            .then(|| text.trim()),
    }
}

/// A count too wide for its column is written `>123*10^4`.
fn hits(count: &str) -> Option<u64> {
    match count.trim_start_matches("&gt;").trim_start_matches('>').split_once("*10^") {
        Some((lead, power)) => Some(Count::parse(format!("{lead}e{power}").as_bytes())?.hits),
        None => Some(Count::parse(count.as_bytes())?.hits),
    }
}

fn read_mark(mark: u8, tag: &str, line: u32, file: &mut FileCoverage) {
    let title = attribute(tag, "title").unwrap_or("");
    let (points, hits) = match mark {
        b'+' => {
            let times = title.rsplit_once("taken ").and_then(|(_, rest)| rest.split(' ').next());
            (
                &mut file.branches,
                times.and_then(|times| digits(times.as_bytes())).unwrap_or(1).max(1),
            )
        }
        b'-' | b'#' => (&mut file.branches, 0),
        b'T' | b'F' => (&mut file.mcdc, 1),
        b't' | b'f' => (&mut file.mcdc, 0),
        _ => return,
    };
    let position = points.last().filter(|last| last.line == line).map_or(0, |last| last.index + 1);
    let exception = title.starts_with("exception") || title.starts_with("Exception");
    points.push(Point { exception, ..Point::new(Numbering::Position, line, (0, position), hits) });
}

/// The text of the first three source lines.
pub fn opening(html: &str) -> Vec<String> {
    let rows = html.split(LINE_NUMBER).skip(1).filter_map(|row| {
        let text = without_tags(row.split_once('>')?.1);
        let is_numbered = text.trim_start().starts_with(|c: char| c.is_ascii_digit());
        is_numbered.then(|| {
            text.trim_start_matches(|c: char| !c.is_alphabetic() && !"#/".contains(c)).to_owned()
        })
    });
    rows.take(3).collect()
}
