//! Text to a `Source`, within limits of size, depth and work. None is a limit of time, which would
//! make the verdict depend on the machine.

use std::borrow::Cow;
use std::ops::ControlFlow;

use imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point, Tree};

use super::code::Code;
use super::grammar::Grammar;
use super::language::Family;
use super::languages::{ignores_indentation, is_stub, language_of};
use super::outline::Outline;
use super::{comments, directives, lines, macros, marker, walk};
use crate::coverage::LineSet;

pub const LARGEST_SOURCE: usize = 2 << 20;
/// The parser reports progress every hundred steps, and ordinary code takes under one step a byte.
const BYTES_FOR_EACH_REPORT: usize = 10;

pub struct Source {
    pub code: Code,
    pub outline: Outline,
    /// Why it is compared by lines although its language has a grammar.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Size,
    Depth,
    Work,
}

/// Line ends must be `\n`.
pub fn parse(path: &str, text: &str) -> Source {
    let [source, _] = parse_versions(path, text, "");
    source
}

/// The new and the old version, which are both parsed or both taken by lines.
pub fn parse_versions(path: &str, new: &str, old: &str) -> [Source; 2] {
    let mut sources = without_markers(path, new, old);
    for (source, text) in sources.iter_mut().zip([new, old]) {
        if marker::may_have_marker(text.as_bytes()) {
            add_markers(source, path, text);
        }
    }
    sources
}

fn add_markers(Source { code, outline, .. }: &mut Source, path: &str, text: &str) {
    // C's grammar takes a comment in a directive for a part of it.
    let markers = if outline.is_parsed && !comments::is_exact(path) {
        marker::find(text, &outline.comments)
    } else {
        marker::find(text, &comments::find(path, text))
    };
    outline.markers = marker::resolve(markers, outline.is_parsed.then_some(code));
    let exempt = LineSet::of(outline.markers.marks.iter().filter_map(|mark| mark.exempt));
    outline.statement_lines.retain(|&line| !exempt.contains(line));
}

fn without_markers(path: &str, new: &str, old: &str) -> [Source; 2] {
    let limit =
        match language_of(path).map(|language| with_grammar(Grammar::of(language), new, old)) {
            Some(Ok(mut sources)) => {
                if is_stub(path) {
                    sources.iter_mut().for_each(|source| source.outline.statement_lines.clear());
                }
                return sources;
            }
            Some(Err(limit)) => Some(limit),
            None => None,
        };
    [new, old].map(|text| Source {
        code: lines::code(text, ignores_indentation(path)),
        outline: Outline { line_count: text.lines().count() as u32, ..Outline::default() },
        limit,
    })
}

fn with_grammar(grammar: &Grammar, new: &str, old: &str) -> Result<[Source; 2], Limit> {
    if new.len().max(old.len()) > LARGEST_SOURCE {
        return Err(Limit::Size);
    }
    if grammar.language.family != Family::CSharp {
        return parse_both(grammar, new, old);
    }
    let [(new, new_regions), (old, old_regions)] = [new, old].map(directives::take_conditionals);
    let mut sources = parse_both(grammar, &new, &old)?;
    for (source, conditionals) in sources.iter_mut().zip([new_regions, old_regions]) {
        source.outline.regions.extend(conditionals);
        source.outline.regions.sort_by_key(|region| region.first);
    }
    Ok(sources)
}

fn parse_both(grammar: &Grammar, new: &str, old: &str) -> Result<[Source; 2], Limit> {
    let mut parser = parser_for(grammar);
    let [new_input, old_input] = [new, old].map(|text| input_for(grammar, text));
    let new_tree = tree(&mut parser, &new_input, None)?;
    // Most of the old text is the new one's, and need not be parsed again.
    let reusable = if old.is_empty() { None } else { edited(&new_tree, &new_input, &old_input) };
    let old_tree = tree(&mut parser, &old_input, reusable.as_ref())?;
    let source = |tree: &Tree, text| {
        let (code, outline) = walk::read(grammar, tree, text).ok_or(Limit::Depth)?;
        Ok(Source { code, outline, limit: None })
    };
    Ok([source(&new_tree, new)?, source(&old_tree, old)?])
}

pub(super) fn syntax_tree(grammar: &Grammar, text: &str) -> Result<Tree, Limit> {
    if text.len() > LARGEST_SOURCE {
        return Err(Limit::Size);
    }
    tree(&mut parser_for(grammar), &input_for(grammar, text), None)
}

fn parser_for(grammar: &Grammar) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&grammar.parser_language).expect("the grammars are compiled in");
    parser
}

fn input_for<'t>(grammar: &Grammar, text: &'t str) -> Cow<'t, str> {
    match grammar.language.family {
        Family::C => Cow::Owned(macros::blanked(text)),
        _ => Cow::Borrowed(text),
    }
}

fn tree(parser: &mut Parser, text: &str, reusable: Option<&Tree>) -> Result<Tree, Limit> {
    let mut reports_left = 1000 + text.len() / BYTES_FOR_EACH_REPORT;
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or(&[]);
    parser
        .parse_with_options(
            &mut read,
            reusable,
            Some(ParseOptions::new().progress_callback(&mut progress)),
        )
        .ok_or(Limit::Work)
}

/// The tree of `from`, told how `to` differs; `None` if so much does that starting afresh is quicker.
fn edited(tree: &Tree, from: &str, to: &str) -> Option<Tree> {
    const MOST_EDITS: usize = 200;
    if !from.ends_with('\n') || !to.ends_with('\n') {
        return None;
    }
    let input = InternedInput::new(from, to);
    let hunks: Vec<_> =
        Diff::compute(Algorithm::Myers, &input).hunks().take(MOST_EDITS + 1).collect();
    if hunks.len() > MOST_EDITS {
        return None;
    }
    let starts = |text: &str| {
        Vec::from_iter(
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)),
        )
    };
    let (from_starts, to_starts) = (starts(from), starts(to));
    let mut tree = tree.clone();
    // From the last to the first, so that earlier places stay where they were.
    for hunk in hunks.iter().rev() {
        let (first, end) = (hunk.before.start as usize, hunk.before.end as usize);
        let inserted = to_starts[hunk.after.end as usize] - to_starts[hunk.after.start as usize];
        tree.edit(&InputEdit {
            start_byte: from_starts[first],
            old_end_byte: from_starts[end],
            new_end_byte: from_starts[first] + inserted,
            start_position: Point::new(first, 0),
            old_end_position: Point::new(end, 0),
            new_end_position: Point::new(first + hunk.after.len(), 0),
        });
    }
    Some(tree)
}
