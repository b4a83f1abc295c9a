//! Clover XML, in the dialects of OpenClover, PHPUnit, Istanbul and gcovr.

use foldhash::HashMap;

use super::fractions::Fractions;
use super::{Format, Signature};
use crate::coverage::{Figure, FileCoverage, Line, Metric, Numbering, Point};
use crate::report::draft::Draft;
use crate::report::syntax::xml::{self, Element, Handler, Step};

pub const FORMAT: Format = Format {
    name: "Clover",
    signature: Signature::Xml { root: "coverage", children: &["project", "testproject"] },
    read: |input, draft| {
        xml::read(
            input,
            &mut Clover { draft, has_statements: false, in_tests: false, source: None },
        )
    },
};

struct Clover<'a> {
    draft: &'a Draft,
    /// Istanbul's and gcovr's "statements" are just lines.
    has_statements: bool,
    in_tests: bool,
    source: Option<Source>,
}

#[derive(Default)]
struct Source {
    path: String,
    depth: usize,
    file: FileCoverage,
    branches: Fractions,
    methods: Figure,
    /// How many elements of a kind each line has had.
    seen: HashMap<(u32, bool), u32>,
}

impl Source {
    fn position(&mut self, line: u32, is_condition: bool) -> u32 {
        *self
            .seen
            .entry((line, is_condition))
            .and_modify(|count| *count = count.saturating_add(1))
            .or_default()
    }

    fn line(&mut self, element: &Element<'_>, draft: &Draft, has_statements: bool) -> Step {
        let [number, kind, count, yes, no, name, signature] =
            element.get(["num", "type", "count", "truecount", "falsecount", "name", "signature"]);
        let (number, yes, no) = (number.line()?, yes.count_or_zero()?, no.count_or_zero()?);
        let hits = || Ok::<_, String>(draft.hits(count.count()?, 0));
        match (kind.value, count.value) {
            (Some("method"), _) => {
                let name = name.or(signature).text_or_empty()?;
                self.file.symbols.push(
                    name.split(" : ").next().unwrap_or(&name),
                    number,
                    0,
                    hits()?,
                );
            }
            // OpenClover counts how often each way was taken.
            (Some("cond"), None) => {
                let group = self.position(number, true);
                self.file.lines.push(Line::new(number, yes.saturating_add(no)));
                self.file.branches.extend([(0, yes), (1, no)].map(|(index, hits)| {
                    Point::new(Numbering::Source, number, (group, index), hits)
                }));
            }
            // Istanbul counts how many ways were and weren't.
            (Some("cond"), Some(_)) => {
                self.file.lines.push(Line::new(number, hits()?));
                self.branches.add(number, yes, yes.saturating_add(no))?;
            }
            _ => {
                self.file.lines.push(Line::new(number, hits()?));
                if has_statements {
                    let index = self.position(number, false);
                    self.file.statements.push(Point::new(
                        Numbering::Position,
                        number,
                        (0, index),
                        hits()?,
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Handler for Clover<'_> {
    fn open(&mut self, element: &Element<'_>) -> Step {
        match (element.name, &mut self.source) {
            ("coverage", _) => {
                self.has_statements = element.get(["clover"])[0]
                    .value
                    .is_none_or(|version| version.contains('.') && version != "3.2.0");
            }
            ("testproject", _) => self.in_tests = true,
            ("file", _) if !self.in_tests => {
                let [path, name] = element.get(["path", "name"]);
                self.source = Some(Source {
                    path: path.or(name).text()?,
                    depth: element.depth,
                    ..Source::default()
                });
            }
            ("line", Some(source)) => source.line(element, self.draft, self.has_statements)?,
            ("metrics", Some(source)) if element.depth == source.depth + 1 => {
                let [covered, total] = element.get(["coveredmethods", "methods"]);
                source.methods = super::stated(covered.count_or_zero()?, total.count_or_zero()?)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, _: &str) -> Step {
        self.in_tests &= name != "testproject";
        let Some(Source { path, mut file, mut branches, methods, .. }) =
            self.source.take_if(|_| name == "file")
        else {
            return Ok(());
        };
        file.state_if_unlisted(Metric::Symbols, methods);
        branches.commit(&path, &mut file, self.draft)
    }
}
