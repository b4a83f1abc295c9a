//! Says what a file is when it is not a report, and how to get the report instead.

use super::{FORMATS, contains};
use crate::diagnostic::Error;
use crate::report::input::{Input, REGENERATE};
use crate::report::syntax::json::{self, Place};
use crate::text::decode;
use crate::wording::abridged;

const LCOV: &str = "lcov -c -d BUILD_DIR -o coverage.info";
const LLVM: &str = "llvm-profdata merge *.profraw -o all.profdata && llvm-cov export PROGRAM -instr-profile all.profdata > coverage.json";
const GO: &str = "go tool covdata textfmt -i DIR -o coverage.out";
const C8: &str = "npx c8 report --temp-directory DIR --reporter lcov";

/// What coverage tools write before the report: its first bytes, and how to go on from there.
const RAW_DATA: [(&[u8], &str, &str); 12] = [
    (b"adcg", "a raw .gcda file", LCOV),
    (b"gcda", "a raw .gcda file", LCOV),
    (b"oncg", "a raw .gcno file", LCOV),
    (b"\0cvm", "Go's raw covmeta file", GO),
    (b"\0cwm", "Go's raw covcounters file", GO),
    (b"\x81rforpl\xff", "a raw .profraw file", LLVM),
    (b"\xfflprofi\x81", "a raw .profdata file", LLVM),
    (b"SQLite format 3", "a raw .coverage database", "coverage lcov` or `coverage xml"),
    (b"!coverage.py", "a raw .coverage file", "coverage xml"),
    (
        b"PCH\0",
        "Visual Studio's raw .coverage file",
        "dotnet-coverage merge FILE -f cobertura -o coverage.xml",
    ),
    (
        b"\x01\xc0\xc0",
        "JaCoCo's raw .exec file",
        "java -jar jacococli.jar report FILE --classfiles DIR --xml jacoco.xml",
    ),
    (b"PK\x03\x04", "a zip archive", "unzip FILE"),
];

/// V8's profiles as Node and Deno save them: a place that only they have, then as above.
const RAW_JSON: [(Place, &str, &str); 2] = [
    (&["result", "[]", "scriptId"], "V8's raw coverage data", C8),
    (&["scriptId"], "V8's raw coverage data", "deno coverage DIR --lcov --output=lcov.info"),
];

/// What kind of raw data starts so, and the command that makes a report of it.
pub fn raw_data(head: &[u8]) -> Option<(&'static str, &'static str)> {
    if let Some(&(_, what, command)) = RAW_DATA.iter().find(|(magic, ..)| head.starts_with(magic)) {
        return Some((what, command));
    }
    if (head.starts_with(b"file:") || head.starts_with(b"version:")) && contains(head, "\nlcount:")
    {
        return Some(("gcov's old intermediate format", "gcov -b -c *.gcda"));
    }
    let found = json::first_place(head, &RAW_JSON.map(|(place, ..)| place)).ok()??;
    let &(_, what, command) = RAW_JSON.iter().find(|(place, ..)| *place == found)?;
    Some((what, command))
}

fn is_html(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    let start = start[..start.len().min(14)].to_ascii_lowercase();
    start.starts_with(b"<!doctype html") || start.starts_with(b"<html")
}

fn is_lfs_pointer(head: &[u8]) -> bool {
    head.starts_with(b"version https://git-lfs")
}

/// Whether it holds what a failed step leaves behind in place of any report.
pub fn is_failed_download(head: &[u8]) -> bool {
    let text = head.trim_ascii();
    let is_cut = head.len() < 4096
        && matches!(text.first(), Some(b'{' | b'<'))
        && !matches!(text.last(), Some(b'}' | b'>'));
    text.is_empty() || is_cut || is_html(head) || is_lfs_pointer(head)
}

pub fn explain(input: &Input) -> Error {
    let head = input.head();
    if head.trim_ascii().is_empty() {
        return input.error("the report is empty").help(REGENERATE);
    }
    if is_lfs_pointer(head) {
        return input
            .error("this is a Git LFS pointer, not the report")
            .help("run `git lfs pull`, or check out with `lfs: true`");
    }
    if let Some((what, command)) = raw_data(head) {
        return input
            .error(format!("this is {what}, not a report"))
            .help(format!("make the report with `{command}`"));
    }
    let text = decode(head);
    if is_html(head) {
        let title = text.split_once("<title>").and_then(|(_, rest)| rest.split_once('<'));
        let title = title.map(|(title, _)| format!(" titled `{}`", abridged(title.trim(), 60)));
        return input
            .error(format!(
                "line 1: this is an HTML page{}, not a coverage report",
                title.unwrap_or_default()
            ))
            .help("if it was downloaded, the server answered with an error: fetch it again");
    }
    let mut lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let start = match lines.next() {
        Some((index, line)) if !head.contains(&0) => {
            format!("line {}: `{}` starts", index + 1, abridged(line.trim(), 40))
        }
        _ => "this binary file is in".to_owned(),
    };
    let mut known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    known.dedup();
    input
        .error(format!("{start} no recognised coverage report format"))
        .help(format!("covkeeper reads {}", known.join(", ")))
}
