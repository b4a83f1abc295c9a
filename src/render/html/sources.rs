//! Which sources the page holds. Whatever it links to from a finding or the change comes first.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Material;
use super::files::has_only_totals;
use super::findings::{Group, unit_of};
use super::listing::Listing;
use super::marks::{self, Marks};
use super::suites::SuiteRules;
use super::units::Unit;
use crate::coverage::{Coverage, MeasuredFile, Metric};
use crate::diagnostic::Result;
use crate::render::published::Finding;
use crate::wording::counted;

const ROOM_FOR_LINKED: usize = 8 << 20;
const ROOM_FOR_EXCERPTS: usize = 16 << 20;
const ROOM_FOR_OTHERS: usize = 4 << 20;
/// A browser takes seconds to lay out a longer one.
const LARGEST_WHOLE: usize = 512 << 10;

#[derive(Default)]
pub struct Sources {
    /// As JSON.
    pub listings: Vec<String>,
    excerpts: usize,
    /// Those for which there was no room.
    left_out: usize,
}

impl Sources {
    pub fn note(&self, coverage: &Coverage) -> Option<String> {
        if !coverage.files.is_empty() && coverage.files.iter().all(has_only_totals) {
            return Some("The reports give only totals, so there are no lines to show.".to_owned());
        }
        let mut parts = Vec::new();
        if self.excerpts > 0 {
            parts.push(format!("holds only excerpts of {}", counted(self.excerpts, "file")));
        }
        if self.left_out > 0 {
            parts.push(format!("leaves out the source of {}", counted(self.left_out, "file")));
        }
        (!parts.is_empty()).then(|| format!("To stay small, this page {}.", parts.join(", and ")))
    }

    fn add(&mut self, listing: String, room: &mut usize) -> bool {
        let fits = listing.len() <= *room;
        if fits {
            *room -= listing.len();
            self.listings.push(listing);
        }
        fits
    }

    /// Whole if it is small enough and fits in `room`, and otherwise as an excerpt.
    fn add_file(
        &mut self,
        listing: &Listing<'_>,
        places: &[(u32, u32)],
        room: &mut usize,
        excerpt_room: &mut usize,
    ) {
        let size = listing.text.map_or(0, str::len);
        if size <= LARGEST_WHOLE.min(*room) && self.add(listing.whole(), room) {
            return;
        }
        // Half of the room is kept for short excerpts, so that long ones don't crowd out later files.
        let most = LARGEST_WHOLE.min(excerpt_room.saturating_sub(ROOM_FOR_EXCERPTS / 2));
        if self.add(listing.excerpt(places, most), excerpt_room) {
            self.excerpts += 1;
        } else {
            self.left_out += 1;
        }
    }
}

pub fn embed<'a>(
    findings: &[Group<'a>],
    marks: &Marks<'a>,
    units: &[Unit<'a>],
    suite_rules: &SuiteRules<'_>,
    material: &Material<'_>,
) -> Sources {
    let coverage = &material.evidence.coverage;
    let linked = LinkedFiles::new(findings, marks, units);
    let mut sources = Sources::default();
    let (mut room, mut excerpt_room) = (ROOM_FOR_LINKED, ROOM_FOR_EXCERPTS);
    for &path in &linked.order {
        let file = coverage.file(path);
        if file.is_some_and(has_only_totals) {
            continue;
        }
        let text = (material.read)(path);
        if file.is_none() && matches!(text, Ok(None)) && !marks.contains_key(path) {
            continue;
        }
        let listing = listing_of(path, file, &text, suite_rules);
        sources.add_file(&listing, &linked.places[path], &mut room, &mut excerpt_room);
    }

    let mut others = Vec::from_iter(&coverage.files);
    others.retain(|file| !linked.places.contains_key(&*file.path) && !has_only_totals(file));
    others.sort_by_key(|file| Reverse(uncovered_lines(file)));
    let mut room = ROOM_FOR_OTHERS;
    for (done, &file) in others.iter().enumerate() {
        let text = (material.read)(&file.path);
        let listing = listing_of(&file.path, Some(file), &text, suite_rules);
        if listing.text.is_some_and(|text| text.len() > LARGEST_WHOLE) {
            sources.add_file(&listing, &[], &mut room, &mut excerpt_room);
        } else if !sources.add(listing.whole(), &mut room) {
            sources.left_out += others.len() - done;
            break;
        }
    }
    sources
}

fn listing_of<'a>(
    path: &'a str,
    file: Option<&'a MeasuredFile>,
    text: &'a Result<Option<String>>,
    suite_rules: &SuiteRules<'_>,
) -> Listing<'a> {
    let (text, unread) = match text {
        Ok(text) => (text.as_deref(), None),
        Err(error) => (None, Some(error.cause())),
    };
    let suite_gaps = file.map_or(Vec::new(), |file| suite_rules.gaps_in(file));
    Listing { path, file, text, unread, suite_gaps }
}

fn uncovered_lines(file: &MeasuredFile) -> u64 {
    file.figures.get(Metric::Lines).map_or(0, |lines| lines.uncovered())
}

/// The files that the page links to, and the lines in each.
#[derive(Default)]
struct LinkedFiles<'a> {
    order: Vec<&'a str>,
    places: HashMap<&'a str, Vec<(u32, u32)>>,
}

/// A reader meets these of each rule's findings before any click.
const FIRST_FINDINGS: usize = 10;
/// Of the files behind a total, a directory or an owner, those that head its list.
const WORST_FILES: usize = 10;
/// What a finding about a function shows of it.
const LINES_OF_FUNCTION: u32 = 20;

impl<'a> LinkedFiles<'a> {
    /// Each rule's first findings, the change, those findings' worst files, and the other findings.
    fn new(findings: &[Group<'a>], marks: &Marks<'a>, units: &[Unit<'a>]) -> Self {
        let mut linked = LinkedFiles::default();
        for group in findings {
            group.listed.iter().take(FIRST_FINDINGS).for_each(|own| linked.add_finding(own));
        }
        for (path, marks) in marks {
            linked.of(path).extend(marks::runs(marks).into_iter().map(|run| (run.0, run.1)));
        }
        for &finding in findings.iter().flat_map(|group| group.listed.iter().take(FIRST_FINDINGS)) {
            let (Some(key), Some(metric)) = (unit_of(finding), finding.metric) else { continue };
            let Ok(at) = units.binary_search_by_key(&key, |unit| (unit.rule, unit.name)) else {
                continue;
            };
            for path in units[at].worst_files(metric).into_iter().take(WORST_FILES) {
                linked.of(path);
            }
        }
        for group in findings {
            group.listed.iter().skip(FIRST_FINDINGS).for_each(|own| linked.add_finding(own));
        }
        linked
    }

    fn add_finding(&mut self, finding: &'a Finding) {
        let function = |line: u32| (line, line.saturating_add(LINES_OF_FUNCTION));
        if let Some(path) = finding.file() {
            self.of(path).extend(finding.line.map(function));
        }
        for span in &finding.spans {
            self.of(&span.path).push((span.line, span.end));
        }
        for target in &finding.next {
            self.of(&target.path).push(function(target.line));
        }
    }

    fn of(&mut self, path: &'a str) -> &mut Vec<(u32, u32)> {
        self.places.entry(path).or_insert_with(|| {
            self.order.push(path);
            Vec::new()
        })
    }
}
