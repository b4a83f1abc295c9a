//! The records of an LCOV tracefile, from `SF` to `end_of_record`.

use foldhash::HashMap;

use super::plain;
use crate::coverage::{Checksum, Figure, FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::WarningCode;
use crate::report::count::{Count, digits, line_number};
use crate::report::draft::Draft;
use crate::report::formats::{javascript, stable_hash};
use crate::text::{decode, split_once};
use crate::wording::abridged;

/// An endless section is compacted from this many items on, so it needs only its distinct ones.
const COMPACT_AT: usize = 1 << 20;
const LARGEST_FUNCTION_LIST: usize = 256 << 20;
/// Stands for the `undefined` line that Node gives to code for which a source map has no place.
const UNMAPPED: u32 = u32::MAX;

pub struct Fault {
    pub line: u64,
    pub message: String,
}

pub struct Parser<'a> {
    draft: &'a Draft,
    line: u64,
    /// The line of the open section's `SF`.
    opened: Option<u64>,
    path: String,
    file: FileCoverage,
    totals: [Figure; Metric::ALL.len()],
    /// `FNDA` records that can't be joined until the section ends: their hits and names.
    pending_calls: Vec<(u64, std::ops::Range<usize>)>,
    pending_names: String,
    calls_joined: usize,
    has_unmapped: bool,
    compact_at: usize,
    /// `FNL` index to start and end line.
    leaders: HashMap<u32, (u32, u32)>,
    /// How many branches with text labels each line and block has had.
    labelled: HashMap<(u32, u32), u32>,
}

fn split(text: &[u8]) -> Option<(&[u8], &[u8])> {
    split_once(text, b',')
}

fn split_or_all(text: &[u8]) -> (&[u8], &[u8]) {
    split(text).unwrap_or((text, &[]))
}

/// Some producers put a function with no source on line -1.
fn function_line(text: &[u8]) -> Option<u32> {
    line_number(text).or_else(|| digits(text.strip_prefix(b"-")?).map(|_| 0))
}

/// The first three bytes of an MD5, which lcov writes in base64 and gcovr in hex.
fn checksum(text: &[u8]) -> Option<u32> {
    const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let start = match text.len() {
        32 => text[..6].iter().try_fold(0, |sum, &c| Some(sum << 4 | char::from(c).to_digit(16)?)),
        22 | 24 => text[..4]
            .iter()
            .try_fold(0, |sum, c| Some(sum << 6 | BASE64.iter().position(|b| b == c)? as u32)),
        _ => None,
    };
    start.map(|start| start | 1 << 24)
}

/// Takes the plain records whose line numbers have `width` digits, and returns the rest.
#[inline(always)]
fn plain_run<'b>(
    width: usize,
    mut block: &'b [u8],
    lines: &mut Vec<Line>,
    branches: &mut Vec<Point>,
) -> &'b [u8] {
    while let Some(window) = block.first_chunk() {
        let length = if let Some((line, length)) = plain::line(window, width) {
            lines.push(line);
            length
        } else if let Some((branch, length)) = plain::branch(window, width) {
            branches.push(branch);
            length
        } else {
            break;
        };
        block = &block[length..];
    }
    block
}

impl<'a> Parser<'a> {
    pub fn new(draft: &'a Draft) -> Self {
        Parser {
            draft,
            line: 0,
            opened: None,
            path: String::new(),
            file: FileCoverage::default(),
            totals: Default::default(),
            pending_calls: Vec::new(),
            pending_names: String::new(),
            calls_joined: 0,
            has_unmapped: false,
            compact_at: COMPACT_AT,
            leaders: HashMap::default(),
            labelled: HashMap::default(),
        }
    }

    /// Only the file's last block may lack a final newline.
    pub fn parse(&mut self, mut block: &[u8], lines_before: u64) -> Result<(), Fault> {
        self.line = lines_before;
        if self.file.lines.len() + self.file.branches.len() + self.file.mcdc.len() > self.compact_at
        {
            self.file.compact();
            self.compact_at = COMPACT_AT
                .max(2 * (self.file.lines.len() + self.file.branches.len() + self.file.mcdc.len()));
        }
        // One check of the whole block spares one for each name.
        let text = simdutf8::basic::from_utf8(block).unwrap_or_default();
        loop {
            if self.opened.is_some() {
                block = self.plain_records(block);
                if let Some(rest) =
                    text.len().checked_sub(block.len()).and_then(|at| text.get(at..))
                {
                    block = self.plain_functions(rest);
                }
            }
            if block.is_empty() {
                break;
            }
            self.line += 1;
            let end = memchr::memchr(b'\n', block);
            let record = block[..end.unwrap_or(block.len())].trim_ascii();
            block = &block[end.map_or(block.len(), |end| end + 1)..];
            if self.record(record).is_none() {
                return Err(self.fault(record, end.is_none()));
            }
        }
        let names = self.file.symbols.size()
            + self.pending_names.len()
            + 32 * (self.pending_calls.len() + self.leaders.len());
        if names > LARGEST_FUNCTION_LIST {
            return Err(Fault {
                line: self.line,
                message: "one section's functions take more than 256 MiB".to_owned(),
            });
        }
        Ok(())
    }

    /// Takes the plain records at the start of `block`, and returns the rest.
    #[inline(never)]
    fn plain_records<'b>(&mut self, mut block: &'b [u8]) -> &'b [u8] {
        let FileCoverage { lines, branches, .. } = &mut self.file;
        let before = lines.len() + branches.len();
        while let Some(width) = block.first_chunk().and_then(plain::line_width) {
            let length = block.len();
            // The usual widths get loops of their own, in which they are constants.
            block = match width {
                2 => plain_run(2, block, lines, branches),
                3 => plain_run(3, block, lines, branches),
                4 => plain_run(4, block, lines, branches),
                _ => plain_run(width, block, lines, branches),
            };
            if block.len() == length {
                break;
            }
        }
        self.line += (lines.len() + branches.len() - before) as u64;
        block
    }

    /// Takes the plain `FN` records at the start of `text`, then the `FNDA` ones that are in order.
    #[inline(never)]
    fn plain_functions<'b>(&mut self, mut text: &'b str) -> &'b [u8] {
        let symbols = &mut self.file.symbols;
        while let Some((symbol, length)) = plain::function(text) {
            symbols.push(symbol.name, symbol.line, symbol.end, 0);
            (text, self.line) = (&text[length..], self.line + 1);
        }
        let mut block = text.as_bytes();
        while self.pending_calls.is_empty()
            && self.calls_joined < symbols.len()
            && let Some((hits, length)) = plain::calls(block, symbols.get(self.calls_joined).name)
        {
            symbols.add_hits(self.calls_joined, hits);
            (block, self.line) = (&block[length..], self.line + 1);
            self.calls_joined += 1;
        }
        block
    }

    pub fn finish(&self) -> Result<(), Fault> {
        self.opened.map_or(Ok(()), |_| Err(self.fault(b"", true)))
    }

    #[cold]
    fn fault(&self, record: &[u8], at_end: bool) -> Fault {
        let text = abridged(&decode(record), 60);
        let opens = record.starts_with(b"SF:") || record.starts_with(b"KF:");
        let message = match self.opened {
            Some(_) if record == b"end_of_record" => {
                format!("the totals for `{}` count more items hit than found", self.path)
            }
            Some(start) if at_end || opens => format!(
                "the tracefile is cut off: the section for `{}` (line {start}) has no `end_of_record`",
                self.path
            ),
            None if at_end => format!("the tracefile is cut off at `{text}`"),
            None if opens => "the `SF` record names no file".to_owned(),
            _ => match form_of(record) {
                Some(_) if self.opened.is_none() => {
                    format!("`{text}` is outside any section: its `SF` record is missing")
                }
                Some(form) => format!("`{text}` is malformed: expected `{form}`"),
                None => format!("`{text}` is not an LCOV record"),
            },
        };
        Fault { line: self.line, message }
    }

    /// `None` if the record is malformed or out of place.
    fn record(&mut self, record: &[u8]) -> Option<()> {
        let open = self.opened.is_some();
        match record {
            [b'D', b'A', b':', fields @ ..] if open => self.line_hits(fields),
            [b'B', b'R', b'D', b'A', b':', fields @ ..] if open => self.branch(fields),
            [b'F', b'N', b':', fields @ ..] if open => self.function(fields),
            [b'F', b'N', b'D', b'A', b':', fields @ ..] if open => self.calls(fields),
            [] | [b'#', ..] | b"EOF" => Some(()),
            b"end_of_record" => self.close(),
            // Concatenated files may each start with a byte-order mark.
            [0xef, 0xbb, 0xbf, rest @ ..] if !rest.starts_with(&[0xef]) => self.record(rest),
            _ => {
                let colon = record.iter().position(|&byte| byte == b':')?;
                self.rare_record(&record[..colon], &record[colon + 1..])
            }
        }
    }

    fn rare_record(&mut self, tag: &[u8], fields: &[u8]) -> Option<()> {
        let mut total = |metric: Metric, is_hit: bool| {
            let figure = &mut self.totals[metric as usize];
            *if is_hit { &mut figure.covered } else { &mut figure.total } =
                Count::parse(fields)?.hits;
            Some(())
        };
        match (tag, self.opened.is_some()) {
            (b"TN", _) => {}
            (b"SF" | b"KF", false) if !fields.is_empty() => {
                self.opened = Some(self.line);
                self.path.clear();
                self.path.push_str(&decode(fields.trim_ascii()));
            }
            (b"LF" | b"LH", true) => total(Metric::Lines, tag == b"LH")?,
            (b"FNF" | b"FNH", true) => total(Metric::Symbols, tag == b"FNH")?,
            (b"BRF" | b"BRH", true) => total(Metric::Branches, tag == b"BRH")?,
            (b"MCF" | b"MCH" | b"MRF" | b"MRH", true) => total(Metric::Mcdc, tag[2] == b'H')?,
            (b"VER", true) => self.file.version = stable_hash(fields),
            (b"FNL", true) => self.leader(fields)?,
            (b"FNA", true) => self.alias(fields)?,
            (b"MCDC", true) => self.condition(fields)?,
            _ if !is_future_tag(tag) => return None,
            _ => self.draft.note(WarningCode::UnknownRecord, self.line, || {
                format!("line {}: skipped the unknown record `{}`", self.line, decode(tag))
            }),
        }
        Some(())
    }

    fn hits(&self, text: &[u8]) -> Option<u64> {
        Some(self.draft.hits(Count::parse(text)?, self.line))
    }

    fn line_hits(&mut self, fields: &[u8]) -> Option<()> {
        let (number, rest) = split_or_all(fields);
        let (hits, digest) = split_or_all(rest);
        let line = Line::new(line_number(number)?, self.hits(hits)?);
        self.file.lines.push(line);
        self.file
            .checksums
            .extend(checksum(digest).map(|value| Checksum { line: line.number, value }));
        Some(())
    }

    fn branch(&mut self, fields: &[u8]) -> Option<()> {
        let (line, rest) = split(fields)?;
        let (block, rest) = split(rest)?;
        let last = rest.iter().rposition(|&byte| byte == b',')?;
        let line = line_number(line).or_else(|| self.unmapped(line))?;
        let (label, taken) = (&rest[..last], &rest[last + 1..]);
        let flags = block.iter().take_while(|flag| matches!(flag, b'e' | b'f' | b'U')).count();
        let (flags, block) = block.split_at(flags);
        let number = |text: &[u8]| line_number(text).unwrap_or_else(|| stable_hash(text) as u32);
        let block = number(block);
        let index = line_number(label).unwrap_or_else(|| {
            let seen = self.labelled.entry((line, block)).or_default();
            std::mem::replace(seen, seen.saturating_add(1))
        });
        let hits = if taken == b"-" { 0 } else { self.hits(taken)? };
        if !flags.contains(&b'U') {
            let point = Point::new(Numbering::Lcov, line, (block, index), hits);
            self.file.branches.push(Point { exception: flags.contains(&b'e'), ..point });
        }
        Some(())
    }

    /// Unreachable conditions count, as they do in lcov's own `MCF` and `--summary`.
    fn condition(&mut self, fields: &[u8]) -> Option<()> {
        let mut fields = fields.splitn(6, |&byte| byte == b',');
        let line = line_number(fields.next()?)?;
        let size = fields.next()?;
        let size = line_number(size.strip_prefix(b"U").unwrap_or(size))?;
        let sense = [b"t", b"f"].iter().position({
            let sense = fields.next()?;
            move |known| *known == sense
        })?;
        let hits = self.hits(fields.next()?)?;
        let index = line_number(fields.next()?)?.checked_mul(2)? + sense as u32;
        self.file.mcdc.push(Point::new(Numbering::Lcov, line, (size, index), hits));
        Some(())
    }

    fn function(&mut self, fields: &[u8]) -> Option<()> {
        let (start, rest) = split(fields)?;
        let with_end = rest
            .first()
            .filter(|first| first.is_ascii_digit())
            .and_then(|_| split(rest))
            .and_then(|(end, name)| Some((digits(end)?.try_into().ok()?, name)));
        let (end, name) = with_end.unwrap_or((0, rest));
        let start = function_line(start).or_else(|| self.unmapped(start))?;
        self.file.symbols.push(&decode(name), start, end, 0);
        Some(())
    }

    /// Such records stay until the section ends, so that each `FNDA` still finds its own `FN`.
    #[cold]
    fn unmapped(&mut self, line: &[u8]) -> Option<u32> {
        if line != b"undefined" {
            return None;
        }
        self.has_unmapped = true;
        self.draft.note(WarningCode::UnknownRecord, self.line, || {
            format!("line {}: skipped functions and branches whose line is `undefined`", self.line)
        });
        Some(UNMAPPED)
    }

    fn calls(&mut self, fields: &[u8]) -> Option<()> {
        let (hits, name) = split(fields)?;
        let (hits, next) = (self.hits(hits)?, self.calls_joined);
        let symbols = &mut self.file.symbols;
        // Most producers write `FNDA` in the order of `FN`, which needs no lookup.
        if self.pending_calls.is_empty()
            && next < symbols.len()
            && symbols.get(next).name.as_bytes() == name
        {
            symbols.add_hits(next, hits);
            self.calls_joined += 1;
        } else {
            let start = self.pending_names.len();
            self.pending_names.push_str(&decode(name));
            self.pending_calls.push((hits, start..self.pending_names.len()));
        }
        Some(())
    }

    /// A name's nth `FNDA` belongs to its nth `FN`, and any further ones to its last.
    fn join_pending_calls(&mut self) {
        let symbols = &mut self.file.symbols;
        let mut by_name: Vec<usize> = (0..symbols.len()).collect();
        by_name.sort_by_key(|&index| symbols.get(index).name);
        let mut joined: Vec<bool> =
            (0..symbols.len()).map(|index| index < self.calls_joined).collect();
        for (hits, name) in self.pending_calls.drain(..) {
            let name = &self.pending_names[name];
            let rest = &by_name[by_name.partition_point(|&index| symbols.get(index).name < name)..];
            let declared = &rest[..rest.partition_point(|&index| symbols.get(index).name == name)];
            match declared.get(declared.partition_point(|&index| joined[index])).or(declared.last())
            {
                Some(&index) => {
                    joined[index] = true;
                    symbols.add_hits(index, hits);
                }
                None => symbols.push(name, 0, 0, hits),
            }
        }
        self.pending_names.clear();
    }

    fn leader(&mut self, fields: &[u8]) -> Option<()> {
        let (index, rest) = split(fields)?;
        let (start, end) = split_or_all(rest);
        let end = if end.is_empty() { 0 } else { line_number(end)? };
        self.leaders.insert(line_number(index)?, (function_line(start)?, end));
        Some(())
    }

    fn alias(&mut self, fields: &[u8]) -> Option<()> {
        let (index, rest) = split(fields)?;
        let (hits, name) = split(rest)?;
        let (start, end) = *self.leaders.get(&line_number(index)?)?;
        let hits = self.hits(hits)?;
        self.file.symbols.push(&decode(name), start, end, hits);
        Some(())
    }

    /// `None` if totals that stand in for detail are impossible.
    fn close(&mut self) -> Option<()> {
        if self.opened.is_none() {
            return Some(());
        }
        if !self.pending_calls.is_empty() {
            self.join_pending_calls();
        }
        for (metric, stated) in Metric::ALL.into_iter().zip(std::mem::take(&mut self.totals)) {
            if stated.covered > stated.total && !self.file.has_items(metric) {
                return None;
            }
            self.file.state_if_unlisted(metric, stated);
        }
        if std::mem::take(&mut self.has_unmapped) {
            self.file.symbols.remove_line(UNMAPPED);
            self.file.branches.retain(|branch| branch.line != UNMAPPED);
        }
        javascript::separate_namesakes(&self.path, &mut self.file);
        self.opened = None;
        self.draft.add(&self.path, &mut self.file);
        self.file.clear();
        self.calls_joined = 0;
        self.leaders.clear();
        self.labelled.clear();
        Some(())
    }
}

const FORMS: [&str; 17] = [
    "DA:line,count",
    "BRDA:line,block,branch,taken",
    "FN:line,name",
    "FNDA:count,name",
    "FNL:index,line",
    "FNA:index,count,name (after the FNL of that index)",
    "MCDC:line,size,t|f,taken,index,expression",
    "SF:path",
    "KF:path",
    "LF:count",
    "LH:count",
    "FNF:count",
    "FNH:count",
    "BRF:count",
    "BRH:count",
    "MCF:count",
    "MCH:count",
];

fn form_of(record: &[u8]) -> Option<&'static str> {
    let tag = record.split(|&byte| byte == b':').next()?;
    FORMS.into_iter().find(|form| form.split(':').next().map(str::as_bytes) == Some(tag))
}

/// A tag that a later lcov might add, as against a known one out of place or plain garbage.
fn is_future_tag(tag: &[u8]) -> bool {
    (2..=5).contains(&tag.len()) && tag.iter().all(u8::is_ascii_uppercase) && form_of(tag).is_none()
}
