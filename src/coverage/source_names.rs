//! Functions from the source: where the reports list none, and where they make up their names.

use super::items::within;
use super::{FileCoverage, Function, MeasuredFile, Metric};
use crate::symbol::{Candidate, Defined, Fit, Pattern, made_up_number};

/// A function as the source has it.
#[derive(Clone, Debug, PartialEq)]
pub struct InSource {
    pub name: String,
    /// With its package or module.
    pub qualified: String,
    pub is_lambda: bool,
    pub is_method: bool,
    /// Lines before this one are not its own, although it starts there.
    pub body_start: u32,
    /// A `return` before its first measured line, so it may have run although no line did.
    pub unmeasured_exit: Option<u32>,
}

impl InSource {
    pub(super) fn defined(&self) -> Defined<'_> {
        let (name, qualified) = (Candidate::new(&self.name), Candidate::new(&self.qualified));
        Defined { name, qualified, is_method: self.is_method }
    }

    /// `defined` is its own. No wildcard for a class's methods takes their lambdas too.
    pub(super) fn fit(&self, pattern: &Pattern, defined: &Defined<'_>) -> Option<Fit> {
        if self.is_lambda {
            (pattern.as_str() == self.name).then_some(Fit::EXACT)
        } else {
            pattern.fit_in_source(defined)
        }
    }

    pub fn is_named_by(&self, pattern: &Pattern) -> bool {
        self.fit(pattern, &self.defined()).is_some()
    }
}

impl Function {
    pub fn is_named_by(&self, pattern: &Pattern, file: &FileCoverage) -> bool {
        let source = self.in_source.as_deref();
        let mut reported =
            self.symbols(file).filter(|symbol| source.is_none_or(|own| own.name != symbol.name));
        reported.any(|symbol| pattern.fit(&Candidate::new(symbol.name)).is_some())
            || source.is_some_and(|source| source.is_named_by(pattern))
    }

    /// Whether only the source says where it ends. A made-up name then takes no lines with it.
    pub fn has_end_from_source(&self, file: &FileCoverage) -> bool {
        self.end > 0 && self.symbols(file).all(|symbol| symbol.end == 0)
    }
}

impl MeasuredFile {
    pub fn lacks_functions(&self) -> bool {
        let data = &self.data;
        !data.lines.is_empty()
            && data.symbols.is_empty()
            && !data.measured.contains(Metric::Functions)
            && !self.has_source_functions
    }

    /// Those that its figures count, which the source's may not be.
    pub fn counted_functions(&self) -> &[Function] {
        let only_names = self.has_source_functions && self.figures.get(Metric::Functions).is_none();
        if only_names { &[] } else { &self.functions }
    }

    pub fn has_made_up_names(&self) -> bool {
        let is_made_up = |function: &Function| {
            function.in_source.is_none() && self.made_up_number(function).is_some()
        };
        self.functions.iter().chain(&self.excluded).any(is_made_up)
    }

    pub fn made_up_number(&self, function: &Function) -> Option<u32> {
        made_up_number(function.symbols(&self.data).next()?.name)
    }

    /// How often the first measured line in the range ran; at least once if any did.
    pub fn entries_by_lines(&self, first: u32, last: u32) -> Option<u64> {
        let lines = within(&self.data.lines, first, last);
        Some(lines.first()?.hits.max(u64::from(lines.iter().any(|line| line.hits > 0))))
    }

    pub fn measures_any(&self, first: u32, last: u32) -> bool {
        !within(&self.data.lines, first, last).is_empty()
    }

    /// How often the Go block that opens at this line and column, or just after it, ran.
    pub fn entries_by_blocks(&self, (line, column): (u32, u32), last: u32) -> Option<u64> {
        let blocks = within(&self.data.statements, line, last);
        blocks.iter().find(|own| (own.line, own.group) >= (line, column)).map(|own| own.hits)
    }

    /// In the order of their lines.
    pub fn add_source_function(&mut self, source: InSource, (line, end): (u32, u32), hits: u64) {
        let symbols = vec![self.data.symbols.len() as u32];
        self.data.symbols.push(&source.name, line, end, hits);
        self.functions.push(Function {
            symbols,
            line,
            end,
            hits,
            in_source: Some(Box::new(source)),
        });
    }

    /// Makes the functions from the source count, as a report's would.
    pub fn count_source_functions(&mut self) {
        for metric in [Metric::Functions, Metric::Symbols] {
            self.data.measured.insert(metric);
            self.data.detailed.insert(metric);
            self.figures.set(metric, self.listed(metric));
        }
    }
}
