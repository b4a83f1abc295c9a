//! JaCoCo XML, as its `report.dtd` defines it. It counts instructions, so hits are 0 or 1.

use std::collections::BTreeMap;

use super::fractions::Fractions;
use super::{Format, Signature, jvm};
use crate::coverage::{Figure, FileCoverage, Line, Metric};
use crate::paths::in_module;
use crate::report::draft::Draft;
use crate::report::syntax::xml::{self, Element, Handler, Step};

pub const FORMAT: Format = Format {
    name: "JaCoCo",
    signature: Signature::Xml { root: "report", children: &["sessioninfo", "group", "package"] },
    read: |input, draft| xml::read(input, &mut Jacoco { draft, state: State::default() }),
};

struct Jacoco<'a> {
    draft: &'a Draft,
    state: State,
}

#[derive(Default)]
struct State {
    groups: Vec<String>,
    package: String,
    /// The package's files by name: classes and source files come apart.
    files: BTreeMap<String, (FileCoverage, Fractions)>,
    /// The file that the open class or source file belongs to.
    current: Option<String>,
    class: Option<String>,
    method: Option<(String, u32)>,
}

impl State {
    fn path(&self, name: &str) -> String {
        // gcovr writes directories with dots; Pester repeats the last ones in the file's name.
        let package = if self.package.contains('/') {
            self.package.clone()
        } else {
            self.package.replace('.', "/")
        };
        let repeats = name.rsplit_once('/').filter(|(directory, _)| package.ends_with(directory));
        let name = repeats.map_or(name, |(_, own)| own);
        let path = if package.trim_matches('/').is_empty() {
            name.to_owned()
        } else {
            format!("{package}/{name}")
        };
        self.groups.last().map_or(path.clone(), |group| in_module(group, &path))
    }

    fn enter(&mut self, name: String) {
        self.files.entry(name.clone()).or_default();
        self.current = Some(name);
    }
}

impl Handler for Jacoco<'_> {
    fn open(&mut self, element: &Element<'_>) -> Step {
        let state = &mut self.state;
        let name = || element.get(["name"])[0].text();
        match (element.name, state.current.as_ref().and_then(|name| state.files.get_mut(name))) {
            ("group", _) => state.groups.push(name()?),
            ("package", _) => state.package = name()?,
            ("sourcefile", _) => state.enter(name()?),
            ("class", _) => {
                let (class, [source]) = (name()?, element.get(["sourcefilename"]));
                let outermost = class
                    .rsplit('/')
                    .next()
                    .and_then(|own| own.split('$').next())
                    .unwrap_or_default();
                state.enter(
                    source.value.map_or(Ok(format!("{outermost}.java")), |_| source.text())?,
                );
                state.class = Some(class);
            }
            ("method", Some(_)) => {
                let [descriptor, line] = element.get(["desc", "line"]);
                let name =
                    match (&state.class, state.current.as_deref().is_some_and(jvm::is_source)) {
                        (Some(class), true) => {
                            jvm::method_name(class, &name()?, &descriptor.text_or_empty()?)
                        }
                        _ => name()?,
                    };
                state.method = Some((name, line.line().unwrap_or(0)));
            }
            ("line", Some((file, branches))) => {
                let [number, ran, missed, taken, untaken] =
                    element.get(["nr", "ci", "mi", "cb", "mb"]);
                // gcovr gives neither, which leaves only the counters.
                if ran.or(missed).value.is_some() {
                    file.lines.push(Line::new(number.line()?, ran.count_or_zero()?.min(1)));
                }
                let taken = taken.count_or_zero()?;
                branches.add(
                    number.line()?,
                    taken,
                    taken.saturating_add(untaken.count_or_zero()?),
                )?;
            }
            ("counter", Some((file, _))) => {
                let [kind, covered, missed] = element.get(["type", "covered", "missed"]);
                let covered = covered.count_or_zero()?;
                let figure = Figure::new(covered, covered.saturating_add(missed.count_or_zero()?));
                match (kind.value, &state.method, &state.class) {
                    (Some("METHOD"), Some((name, line)), _) => {
                        file.symbols.push(name, *line, 0, covered.min(1))
                    }
                    (Some("METHOD"), _, None) => file.stated.set(Metric::Symbols, figure),
                    (Some("LINE"), _, None) => file.state_if_unlisted(Metric::Lines, figure),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, _: &str) -> Step {
        let state = &mut self.state;
        match name {
            "method" => state.method = None,
            "class" | "sourcefile" => (state.class, state.current) = (None, None),
            "group" => drop(state.groups.pop()),
            "package" => {
                for (name, (mut file, mut branches)) in std::mem::take(&mut state.files) {
                    if file.has_items(Metric::Symbols) {
                        file.stated.set(Metric::Symbols, None);
                    }
                    branches.commit(&state.path(&name), &mut file, self.draft)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
