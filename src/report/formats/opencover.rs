//! OpenCover XML, from OpenCover and coverlet. A sequence point is a statement.

use std::collections::BTreeMap;

use super::{Format, Signature, dotnet};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::report::draft::Draft;
use crate::report::syntax::xml::{self, Attribute, Element, Handler, Step};

pub const FORMAT: Format = Format {
    name: "OpenCover",
    signature: Signature::Xml { root: "CoverageSession", children: &[] },
    read: |input, draft| {
        xml::read(input, &mut OpenCover { draft, files: BTreeMap::new(), method: None })
    },
};

struct OpenCover<'a> {
    draft: &'a Draft,
    /// The open module's files, by id.
    files: BTreeMap<u32, (String, FileCoverage)>,
    method: Option<Method>,
}

#[derive(Default)]
struct Method {
    name: String,
    /// Tells its points from those of a lambda on the same line.
    identity: u32,
    file: u32,
    first: Option<Line>,
    last: u32,
    any_ran: bool,
    points: [u32; 2],
}

impl OpenCover<'_> {
    fn point(&mut self, element: &Element<'_>, is_branch: bool) -> Step {
        let Some(method) = &mut self.method else { return Ok(()) };
        let [hits, start, end, id] = element.get(["vc", "sl", "el", "fileid"]);
        let or = |attribute: Attribute<'_>, default| {
            attribute.value.map_or(Ok(default), |_| attribute.line())
        };
        let line = Line::new(
            or(start, method.first.map_or(0, |first| first.number))?,
            self.draft.hits(hits.count()?, 0),
        );
        let file_id = or(id, method.file)?;
        if !dotnet::is_source_line(line.number) {
            return Ok(());
        }
        let (_, file) = self
            .files
            .get_mut(&file_id)
            .ok_or_else(|| format!("no `<File>` of the module has the id {file_id}"))?;
        let position = &mut method.points[usize::from(is_branch)];
        let point = Point::new(
            Numbering::Offset,
            line.number,
            (method.identity, std::mem::replace(position, position.wrapping_add(1))),
            line.hits,
        );
        if is_branch {
            file.branches.push(point);
            return Ok(());
        }
        file.statements.push(point);
        file.lines.push(line);
        if method.first.is_none() {
            (method.first, method.file) = (Some(line), file_id);
        }
        if file_id == method.file {
            method.last = method.last.max(or(end, line.number)?);
        }
        method.any_ran |= line.hits > 0;
        Ok(())
    }
}

impl Handler for OpenCover<'_> {
    const WITH_TEXT: &'static [&'static str] = &["Name"];

    fn open(&mut self, element: &Element<'_>) -> Step {
        match (element.name, &mut self.method) {
            ("File", _) => {
                let [id, path] = element.get(["uid", "fullPath"]);
                self.files.insert(id.line()?, (path.text()?, FileCoverage::default()));
            }
            ("Method", _) => {
                self.method = element.get(["skippedDueTo"])[0].value.is_none().then(Method::default)
            }
            ("FileRef", Some(method)) => method.file = element.get(["uid"])[0].line()?,
            ("SequencePoint", _) => self.point(element, false)?,
            ("BranchPoint", _) => self.point(element, true)?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Step {
        match (name, &mut self.method) {
            ("Name", Some(method)) => {
                method.name = dotnet::method_name(text).to_owned();
                method.identity = dotnet::method_identity(text);
            }
            ("Method", Some(method)) => {
                if let (Some(first), Some((_, file))) =
                    (method.first, self.files.get_mut(&method.file))
                {
                    file.symbols.push(
                        &method.name,
                        first.number,
                        method.last,
                        first.hits.max(method.any_ran.into()),
                    );
                }
                self.method = None;
            }
            ("Module", _) => {
                let files = std::mem::take(&mut self.files)
                    .into_values()
                    .filter(|(_, file)| !file.lines.is_empty());
                files.for_each(|(path, mut file)| self.draft.add(&path, &mut file));
            }
            _ => {}
        }
        Ok(())
    }
}
