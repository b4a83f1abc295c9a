//! Cobertura XML, as `coverage-04.dtd` defines it: gcovr, coverage.py, coverlet, Istanbul and more.

use super::fractions::Fractions;
use super::{Format, Signature, javascript, jvm};
use crate::coverage::{FileCoverage, Line};
use crate::report::count::digits;
use crate::report::draft::Draft;
use crate::report::syntax::xml::{self, Element, Handler, Step};
use crate::text::split_once;

pub const FORMAT: Format = Format {
    name: "Cobertura",
    // Clover and SonarQube share the root's name, so they come first in the registry.
    signature: Signature::Xml { root: "coverage", children: &[] },
    read: |input, draft| {
        xml::read(input, &mut Cobertura { draft, source: Source::default(), method: None })
    },
};

struct Cobertura<'a> {
    draft: &'a Draft,
    source: Source,
    method: Option<Method>,
}

/// The classes of one file, while they follow each other.
#[derive(Default)]
struct Source {
    path: String,
    classes: Vec<String>,
    file: FileCoverage,
    branches: Fractions,
    method_lines: Vec<Line>,
}

#[derive(Default)]
struct Method {
    name: String,
    hits: Option<u64>,
    has_rate: bool,
    first: Option<Line>,
    last: u32,
    any_ran: bool,
}

impl Cobertura<'_> {
    fn commit(&mut self) -> Step {
        let Source { path, classes, file, branches, method_lines } = &mut self.source;
        if file.lines.is_empty() {
            file.lines.append(method_lines);
        }
        method_lines.clear();
        javascript::separate_namesakes(path, file);
        if std::mem::take(classes).is_empty() {
            Ok(())
        } else {
            branches.commit(path, file, self.draft)
        }
    }

    fn method_name(&self, method: String, signature: &str) -> String {
        let (path, class) =
            (&self.source.path, self.source.classes.last().map_or("", String::as_str));
        if jvm::is_source(path) {
            jvm::method_name(class, &method, signature)
        } else if [".cs", ".vb", ".fs", ".razor", ".cshtml"]
            .iter()
            .any(|ending| path.ends_with(ending))
        {
            format!("{class}::{method}{signature}")
        } else if signature.starts_with('(') && signature != "()V" {
            method + signature
        } else {
            method
        }
    }

    fn line(&mut self, element: &Element<'_>) -> Step {
        let [number, hits, conditions] = element.get(["number", "hits", "condition-coverage"]);
        let line = Line::new(number.line()?, self.draft.hits(hits.count()?, 0));
        // A method's lines repeat its class's, unless the class lists none.
        if let Some(method) = &mut self.method {
            self.source.method_lines.push(line);
            method.first = method.first.filter(|first| first.number <= line.number).or(Some(line));
            (method.last, method.any_ran) =
                (method.last.max(line.number), method.any_ran || line.hits > 0);
            return Ok(());
        }
        self.source.file.lines.push(line);
        let Some((_, fraction)) =
            conditions.value.and_then(|text| split_once(text.as_bytes(), b'('))
        else {
            return Ok(());
        };
        let number = |text: &[u8]| digits(text.strip_suffix(b")").unwrap_or(text).trim_ascii());
        let fraction = split_once(fraction.trim_ascii(), b'/')
            .and_then(|(covered, total)| number(covered).zip(number(total)));
        let (covered, total) = fraction.ok_or_else(|| conditions.invalid())?;
        self.source.branches.add(line.number, covered, total)
    }
}

impl Handler for Cobertura<'_> {
    const WITH_TEXT: &'static [&'static str] = &["source"];

    fn open(&mut self, element: &Element<'_>) -> Step {
        match element.name {
            "line" if !self.source.classes.is_empty() => self.line(element)?,
            "class" => {
                let [path, name] = element.get(["filename", "name"]);
                let (path, name) = (path.text()?, name.text_or_empty()?);
                // The same class again is another run of it, whose branches must not be added.
                if path != self.source.path
                    || self.source.classes.iter().rev().take(64).any(|known| *known == name)
                {
                    self.commit()?;
                }
                self.source.path = path;
                self.source.classes.push(name);
            }
            "method" => {
                let [name, signature, hits, rate] =
                    element.get(["name", "signature", "hits", "line-rate"]);
                self.method = Some(Method {
                    name: self.method_name(name.text()?, &signature.text_or_empty()?),
                    hits: hits
                        .value
                        .and_then(|_| hits.count().ok())
                        .map(|count| self.draft.hits(count, 0)),
                    has_rate: rate
                        .value
                        .and_then(|rate| rate.replace(',', ".").parse::<f64>().ok())
                        .is_some_and(|rate| rate > 0.0),
                    ..Method::default()
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Step {
        match name {
            "source" => self.draft.add_root(text),
            "method" => {
                let Some(method) = self.method.take() else { return Ok(()) };
                let of_lines = method.first.map_or(u64::from(method.has_rate), |first| {
                    first.hits.max(method.any_ran.into())
                });
                let first = method.first.map_or(0, |line| line.number);
                // Istanbul lists only a method's first line.
                let end = if method.last > first { method.last } else { 0 };
                self.source.file.symbols.push(
                    &method.name,
                    first,
                    end,
                    method.hits.unwrap_or(of_lines),
                );
            }
            "package" | "coverage" => self.commit()?,
            _ => {}
        }
        Ok(())
    }
}
