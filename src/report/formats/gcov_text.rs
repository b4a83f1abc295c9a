//! gcov's annotated source (`.gcov`), from GCC or `llvm-cov gcov`, one or several to a file.
//!
//! `output_lines` in GCC's `gcc/gcov.cc` defines it. Functions that start on one line, such as a
//! template's instances, are listed once with their counts summed, and then again one by one.

use super::{Format, Signature};
use crate::coverage::{FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::LineReader;
use crate::text::decode;
use crate::wording::abridged;

pub const FORMAT: Format = Format { name: "gcov text", signature: Signature::Head(detect), read };

const INSTANCE_SEPARATOR: &str = "------------------";
/// How the rows of gcov's summary start, which `--stdout` can mix with the listings.
const SUMMARY_ROWS: [&str; 8] = [
    "File '",
    "Function '",
    "Lines executed:",
    "Branches executed:",
    "Taken at least once:",
    "Calls executed:",
    "Condition outcomes covered:",
    "No ",
];
/// Calls, jumps and GCC 15's prime paths, for which there is no metric.
const UNCOUNTED_ROWS: [&str; 5] = ["call ", "unconditional ", "paths ", "path ", "BB "];
const RUN_AGAIN: &str =
    "run `LC_ALL=C gcov -b -c` again, from the directory in which the compiler ran";

fn detect(head: &[u8]) -> bool {
    let head = decode(head);
    let first = head.lines().map(str::trim).find(|row| !row.is_empty() && !is_summary(row));
    first.and_then(numbered).is_some_and(|(count, number, _)| count == "-" && number == 0)
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    draft.mark_as_listing();
    let (mut reader, mut text) = (LineReader::new(input), String::new());
    let (mut listing, mut position) = (Listing::default(), 0);
    let refuse = |reader: &LineReader, position, cause| {
        reader.input().error(format!("line {position}: {cause}")).help(RUN_AGAIN)
    };
    while reader.read_line(&mut text)? {
        position += 1;
        // The colours of `--use-colors`.
        if text.contains('\x1b') {
            text = anstream::adapter::strip_str(&text).to_string();
        }
        let row = text.trim_start_matches('\u{feff}').trim();
        listing.row(row, position, draft).map_err(|cause| refuse(&reader, position, cause))?;
    }
    listing.finish(draft).map_err(|cause| refuse(&reader, position, cause))
}

/// One source file's rows so far.
#[derive(Default)]
struct Listing {
    path: Option<String>,
    file: FileCoverage,
    /// The source line that `branch` and `condition` rows belong to; 0 before the first.
    line: u32,
    branches_on_line: u32,
    outcomes_on_line: u32,
    /// Names and calls of the functions that start on the next source line.
    starting: Vec<(String, u64)>,
    /// Where the last decision's outcomes start in `file.mcdc`.
    decision: usize,
    /// How many of them are yet to be named as not covered.
    unnamed_misses: u8,
    section: Section,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Whole,
    /// After a separator, which either opens an instance or closes the last one.
    Between,
    Instance,
}

impl Listing {
    fn row(&mut self, row: &str, position: u64, draft: &Draft) -> Result<(), String> {
        let hits = |text: &str| Some(draft.hits(count(text)?, position));
        let understood = if let Some((count, number, text)) = numbered(row) {
            if number == 0 && count == "-" {
                return self.header(text, draft);
            }
            match count {
                "-" => self.source_line(number, None),
                _ => hits(count).and_then(|hits| self.source_line(number, Some(hits))),
            }
        } else if row == INSTANCE_SEPARATOR {
            self.section = Section::Between;
            Some(())
        } else if self.section == Section::Between && row.ends_with(':') {
            self.section = Section::Instance;
            Some(())
        } else if let Some(rest) = row.strip_prefix("function ") {
            self.function(rest, hits)
        } else if let Some(rest) = row.strip_prefix("branch ") {
            self.branch(rest, hits)
        } else if let Some(rest) = row.strip_prefix("condition outcomes covered ") {
            self.decision(rest)
        } else if let Some(rest) = row.strip_prefix("condition ") {
            self.missed_condition(rest)
        } else if is_uncounted(row) {
            Some(())
        } else {
            None
        };
        understood
            .ok_or_else(|| format!("`{}` is cut off, malformed or out of place", abridged(row, 60)))
    }

    fn header(&mut self, text: &str, draft: &Draft) -> Result<(), String> {
        if let Some(path) = text.strip_prefix("Source:") {
            self.finish(draft)?;
            self.path = Some(path.to_owned());
        } else if let Some(directory) = text.strip_prefix("Working directory:") {
            draft.add_root(directory);
        }
        Ok(())
    }

    fn source_line(&mut self, number: u32, hits: Option<u64>) -> Option<()> {
        if self.path.is_none() || self.unnamed_misses > 0 {
            return None;
        }
        (self.line, self.branches_on_line, self.outcomes_on_line) = (number, 0, 0);
        for (name, calls) in self.starting.drain(..) {
            self.file.symbols.push(&name, number, 0, calls);
        }
        // An instance's hits are already in the sum above it.
        if self.section != Section::Instance {
            self.section = Section::Whole;
            self.file.lines.extend(hits.map(|hits| Line::new(number, hits)));
        }
        Some(())
    }

    /// `NAME called 2 returned 100% blocks executed 75%`, where a demangled name has spaces.
    fn function(&mut self, text: &str, hits: impl Fn(&str) -> Option<u64>) -> Option<()> {
        let (name, rest) = text.rsplit_once(" called ")?;
        let (calls, _) = rest.split_once(" returned ")?;
        self.starting.push((name.to_owned(), hits(calls)?));
        // The option that lists functions lists branches too, so a file without any has none.
        self.file.measured.insert(Metric::Branches);
        Some(())
    }

    /// `1 taken 5 (throw)` or `1 never executed`. The number counts calls too, so it isn't used.
    fn branch(&mut self, text: &str, hits: impl Fn(&str) -> Option<u64>) -> Option<()> {
        let mut words = text.split_whitespace().skip(1);
        let taken = match (words.next()?, words.next()?) {
            ("never", "executed") => 0,
            ("taken", taken) => match taken.strip_suffix('%') {
                Some(percent) => hits(percent)?.min(1),
                None => hits(taken)?,
            },
            _ => return None,
        };
        let point = Point::new(Numbering::Position, self.line, (0, self.branches_on_line), taken);
        self.file.branches.push(Point { exception: words.any(|word| word == "(throw)"), ..point });
        self.branches_on_line = self.branches_on_line.checked_add(1)?;
        Some(())
    }

    /// `2/4`: two outcomes for each condition. The rows that follow name the missed ones.
    fn decision(&mut self, text: &str) -> Option<()> {
        let (covered, total) = text.split_once('/')?;
        let (covered, total): (u8, u8) = (covered.parse().ok()?, total.parse().ok()?);
        if self.unnamed_misses > 0 {
            return None;
        }
        self.unnamed_misses = total.checked_sub(covered)?;
        self.decision = self.file.mcdc.len();
        let first = self.outcomes_on_line;
        self.outcomes_on_line = first.checked_add(total.into())?;
        for index in first..self.outcomes_on_line {
            self.file.mcdc.push(Point::new(Numbering::Position, self.line, (0, index), 1));
        }
        Some(())
    }

    /// `1 not covered (true false)`.
    fn missed_condition(&mut self, text: &str) -> Option<()> {
        let (condition, senses) = text.strip_suffix(')')?.split_once(" not covered (")?;
        let condition: u8 = condition.trim().parse().ok()?;
        for sense in senses.split_whitespace() {
            let sense = ["true", "false"].iter().position(|known| *known == sense)?;
            self.file.mcdc.get_mut(self.decision + 2 * usize::from(condition) + sense)?.hits = 0;
            self.unnamed_misses = self.unnamed_misses.checked_sub(1)?;
        }
        Some(())
    }

    fn finish(&mut self, draft: &Draft) -> Result<(), String> {
        let mut listing = std::mem::take(self);
        let Some(path) = listing.path else { return Ok(()) };
        // `<built-in>` and `<stdin>` have no source to list.
        if listing.line == 0 && path.ends_with('>') {
            return Ok(());
        }
        if listing.line == 0 {
            return Err(format!("`{path}` has no lines, as happens when gcov can't open it"));
        }
        if listing.section == Section::Instance
            || listing.unnamed_misses > 0
            || !listing.starting.is_empty()
        {
            return Err(format!("the listing of `{path}` is cut off"));
        }
        draft.add(&path, &mut listing.file);
        Ok(())
    }
}

/// `count:line:text`.
fn numbered(row: &str) -> Option<(&str, u32, &str)> {
    let (count, rest) = row.split_once(':')?;
    let (number, text) = rest.split_once(':')?;
    // GCC 15 quotes source lines under a path, after `BB 2:`.
    if count.contains(' ') {
        return None;
    }
    Some((count, number.trim_start().parse().ok()?, text))
}

fn is_summary(row: &str) -> bool {
    SUMMARY_ROWS.iter().any(|start| row.starts_with(start))
}

fn is_uncounted(row: &str) -> bool {
    let is_block = row.split_once(':').is_some_and(|(_, rest)| {
        rest.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("-block ")
    });
    row.is_empty()
        || is_block
        || is_summary(row)
        || UNCOUNTED_ROWS.iter().any(|start| row.starts_with(start))
}

/// `=====` is a miss that only an exception could reach. `*` marks a line that ran only in part.
fn count(text: &str) -> Option<Count> {
    match text.trim_end_matches('*') {
        "" => None,
        "#####" | "=====" => Some(Count::default()),
        text => Count::parse(text.as_bytes()).or_else(|| rounded_count(text)),
    }
}

/// `--human-readable`'s `1.2k`, as the least that rounds to it, so that `min_hits` is never too easy.
fn rounded_count(text: &str) -> Option<Count> {
    let (number, unit) = text.split_at_checked(text.len() - 1)?;
    let power = "kMGTPE".find(unit)? as u32 + 1;
    let (whole, tenth) = number.split_once('.')?;
    let (whole, tenth): (u16, u8) = (whole.parse().ok()?, tenth.parse().ok()?);
    let hundredths = (u64::from(whole) * 100 + u64::from(tenth) * 10).checked_sub(5)?;
    Some(Count { hits: hundredths.saturating_mul(1000_u64.pow(power) / 100), repaired: false })
}
