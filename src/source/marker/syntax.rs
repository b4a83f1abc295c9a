//! How each tool spells its markers.
//!
//! Defined by geninfo(1), gcovr's "Exclusion Markers", grcov's `file_filter.rs`, coverage.py's
//! `DEFAULT_EXCLUDE`, v8-to-istanbul's `source.js`, istanbul-lib-instrument's `visitor.js` and
//! go-test-coverage's README.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::coverage::Items;

#[derive(Clone, Debug)]
pub struct Marker {
    pub line: u32,
    /// As it is written.
    pub name: String,
    pub reason: Option<String>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Line(Items),
    /// `end` is the marker that closes it.
    Start {
        items: Items,
        end: String,
    },
    /// `end` is as its `Start` has it.
    Stop {
        end: String,
        takes_own_line: bool,
    },
    /// Its own line, and this many more.
    Lines(u32),
    /// The statement, clause or definition on its line.
    Statement,
    /// The block that opens on its line.
    Block,
    /// The function that starts on its line.
    Function,
    /// The statement, function or expression that comes after it.
    Next {
        is_first_on_line: bool,
    },
    /// The first or the second way of the `if` that comes after it.
    Outcome(usize),
    File,
    Unknown,
}

impl Kind {
    /// Whether its reach can't be known without parsing.
    pub fn needs_code(&self) -> bool {
        matches!(
            self,
            Kind::Statement | Kind::Block | Kind::Function | Kind::Next { .. } | Kind::Outcome(_)
        )
    }
}

const PATTERN: &str = r"(?x-u)
    (?i: \b covkeeper \ * : \ * ignore (?<own> [-_][\w-]*\w )? \b )
  | \b (?<tool> LCOV | GCOVR? | GRCOV ) _EXCL_
      (?: (?<only> BR_ | EXCEPTION_BR_ )? (?<part> LINE | START | STOP ) \b
        | (?<function> FUNCTION ) \b
        | BR_WITHOUT_HIT: \ * (?<untaken> \d+ ) / (?<of> \d+ ) )
  | \b (?<runtime> [cv]8 | istanbul | node:coverage ) \ +
      (?: ignore \ + (?<hint> next | if | else | file | start | stop ) (?: \ + (?<count> \d+ ) )?
        | (?<switch> disable | enable ) ) \b
  | (?<pragma> \b (?i: pragma [:\ ]? \ * no \ * cover ) \b )
  | \b coverage-ignore \b";

/// Words for other tools, which may follow a marker and are no reason for it.
const DIRECTIVES: [&str; 9] =
    ["@preserve", "noqa", "type:", "pylint:", "pyright:", "NOLINT", "nolint", "nosec", "eslint-"];

/// A search of the bytes, which spares most files all other work.
pub fn may_have_marker(text: &[u8]) -> bool {
    static WORDS: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let words = r"(?-u)_EXCL_|(?i:covkeeper|no *cover)|coverage-ignore|node:coverage|(?:c8|v8|istanbul) +ignore";
        regex::bytes::Regex::new(words).expect("it is valid")
    });
    WORDS.is_match(text)
}

/// `comments` are ranges of `text`, in order.
pub fn find(text: &str, comments: &[Range<usize>]) -> Vec<Marker> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("it is valid"));
    let (mut markers, mut line, mut counted_to) = (Vec::new(), 1, 0);
    for range in comments {
        let Some(comment) = text.get(range.clone()).filter(|own| may_have_marker(own.as_bytes()))
        else {
            continue;
        };
        let found: Vec<Captures<'_>> = MARKER.captures_iter(comment).collect();
        // Where one comment addresses several tools, the reason follows the last.
        let reason = found.last().and_then(|last| reason_in(&comment[last.get_match().end()..]));
        for marker in &found {
            let (before, start) =
                (&comment[..marker.get_match().start()], marker.get_match().start());
            let is_first_on_line = || {
                text[..range.start].rsplit('\n').next().is_none_or(|own| !own.contains(is_in_word))
            };
            let Some(kind) = kind_of(marker, before, is_first_on_line) else { continue };
            let at = (range.start + start).max(counted_to);
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..at]).count() as u32;
            counted_to = at;
            markers.push(Marker { line, name: marker[0].to_owned(), reason: reason.clone(), kind });
        }
    }
    markers
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// `before` is the comment up to the marker. `None` if its owner would not read it there.
fn kind_of(
    marker: &Captures<'_>,
    before: &str,
    is_first_on_line: impl Fn() -> bool,
) -> Option<Kind> {
    let part = |name| marker.name(name).map(|found| found.as_str());
    if let Some(tool) = part("tool") {
        return lcov_kind(tool, marker);
    }
    if let Some(runtime) = part("runtime") {
        if before.contains(is_in_word) {
            return None;
        }
        return script_kind(runtime, marker, is_first_on_line());
    }
    if part("pragma").is_some() {
        return before.trim_end().ends_with('#').then_some(Kind::Statement);
    }
    if &marker[0] == "coverage-ignore" {
        return Some(Kind::Block);
    }
    let end = "covkeeper: ignore-end".to_owned();
    Some(match part("own").map(str::to_ascii_lowercase).as_deref() {
        None => Kind::Line(Items::All),
        Some("-start") => Kind::Start { items: Items::All, end },
        Some("-end") => Kind::Stop { end, takes_own_line: true },
        Some(_) => Kind::Unknown,
    })
}

fn lcov_kind(tool: &str, marker: &Captures<'_>) -> Option<Kind> {
    let part = |name| marker.name(name).map(|found| found.as_str());
    if part("function").is_some() {
        return Some(Kind::Function);
    }
    if let (Some(count), Some(of)) = (part("untaken"), part("of")) {
        return Some(Kind::Line(Items::Untaken {
            count: count.parse().ok()?,
            of: of.parse().ok()?,
        }));
    }
    let only = part("only").unwrap_or("");
    let items = match only {
        "" => Items::All,
        "BR_" => Items::Branches,
        _ => Items::ExceptionBranches,
    };
    let end = format!("{tool}_EXCL_{only}STOP");
    Some(match part("part")? {
        "LINE" => Kind::Line(items),
        "START" => Kind::Start { items, end },
        _ => Kind::Stop { end, takes_own_line: false },
    })
}

fn script_kind(runtime: &str, marker: &Captures<'_>, is_first_on_line: bool) -> Option<Kind> {
    let part = |name| marker.name(name).map(|found| found.as_str());
    // c8 and v8 are two names for one marker.
    let end = match runtime {
        "node:coverage" => "node:coverage enable",
        "istanbul" => "istanbul ignore stop",
        _ => "c8 ignore stop",
    };
    let end = end.to_owned();
    Some(match part("hint").or(part("switch"))? {
        "start" | "disable" => Kind::Start { items: Items::All, end },
        "stop" | "enable" => Kind::Stop { end, takes_own_line: true },
        "file" => Kind::File,
        "if" => Kind::Outcome(0),
        "else" => Kind::Outcome(1),
        _ if runtime == "istanbul" => Kind::Next { is_first_on_line },
        _ if !is_first_on_line => Kind::Lines(0),
        _ => Kind::Lines(part("count").map_or(Some(1), |count| count.parse().ok())?),
    })
}

/// The words after a marker, on its line.
fn reason_in(rest: &str) -> Option<String> {
    let mut rest = rest.lines().next()?;
    for directive in DIRECTIVES {
        rest = rest.split(directive).next()?;
    }
    let is_filler = |c: char| c.is_whitespace() || "-–—:,;#/*".contains(c);
    let reason = rest.trim_matches(is_filler);
    reason.contains(char::is_alphanumeric).then(|| reason.to_owned())
}
