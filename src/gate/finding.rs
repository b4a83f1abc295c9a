//! One thing that a check found, as data. `render/sentence.rs` puts it into words.

use jiff::civil::Date;

use super::code::{Code, Scope, Severity};
use super::problem::Problem;
use super::span::Span;
use crate::coverage::{Coverage, MeasuredFile};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Option<String>,
    pub severity: Severity,
    pub scope: Scope,
    pub place: Place,
    pub problem: Problem,
    /// The uncovered or lost code that it is about.
    pub spans: Vec<Span>,
    /// Under `match: any`, the functions of which one would have been enough.
    pub alternatives: Option<Alternatives>,
    pub waived: Option<Waived>,
    /// Whether the verdict's override waived it.
    pub is_overridden: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// All of a rule's files together, or the policy itself.
    Everywhere,
    /// `None` for the files that nobody owns.
    Owner(Option<String>),
    Directory(String),
    File(String),
    Function(FunctionPlace),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionPlace {
    pub path: String,
    pub name: String,
    pub line: Option<u32>,
    /// `line` as the pull request's head numbers it.
    pub head_line: Option<u32>,
    pub id: FunctionId,
    /// Those of its symbols that the finding is about.
    pub symbols: Vec<u32>,
}

/// The indexes of a file in the coverage that was judged, and of a function in that file.
pub type FunctionId = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Alternatives {
    pub pattern: String,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waived {
    pub reason: String,
    pub until: Option<Date>,
}

impl Finding {
    /// About the policy, and no one rule.
    pub(super) fn warning(problem: Problem) -> Self {
        Finding {
            rule: None,
            severity: Severity::Warning,
            scope: Scope::Total,
            place: Place::Everywhere,
            problem,
            spans: Vec::new(),
            alternatives: None,
            waived: None,
            is_overridden: false,
        }
    }

    pub fn code(&self) -> Code {
        self.problem.code()
    }

    pub(super) fn at(self, place: Place) -> Self {
        let scope = if matches!(place, Place::Function(_)) { Scope::Function } else { self.scope };
        Finding { place, scope, ..self }
    }

    pub(super) fn waive(&mut self, waived: Waived) {
        if self.waived.is_none() {
            self.severity = Severity::Waived;
            self.waived = Some(waived);
        }
    }
}

impl Place {
    /// A genhtml index gives whole directories in place of files.
    pub(super) fn of_file(file: &MeasuredFile) -> Place {
        match file.path.strip_suffix('/') {
            Some(directory) => Place::Directory(directory.to_owned()),
            None => Place::File(file.path.clone()),
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Place::Everywhere | Place::Owner(_) => None,
            Place::Directory(path) | Place::File(path) => Some(path),
            Place::Function(function) => Some(&function.path),
        }
    }

    pub fn function(&self) -> Option<&FunctionPlace> {
        if let Place::Function(function) = self { Some(function) } else { None }
    }
}

impl FunctionPlace {
    /// Makes `id` an index into `all`, which holds the coverage that it was judged on.
    pub(super) fn find_in(&mut self, all: &Coverage) {
        let Some(at) = all.index_of(&self.path) else { return };
        let (file, line) = (&all.files[at], self.line.unwrap_or(0));
        let first = file.functions.partition_point(|function| function.line < line);
        let mut on_line =
            file.functions[first..].iter().take_while(|function| function.line == line);
        let offset = on_line.position(|function| function.name(&file.data) == self.name);
        self.id = (at, first + offset.unwrap_or(0));
    }

    pub(super) fn new(files: &[MeasuredFile], id: FunctionId) -> Self {
        let file = &files[id.0];
        let function = &file.functions[id.1];
        FunctionPlace {
            path: file.name().to_owned(),
            name: function.name(&file.data),
            line: (function.line > 0).then_some(function.line),
            head_line: None,
            id,
            symbols: function.symbols.clone(),
        }
    }
}
