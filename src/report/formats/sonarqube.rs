//! SonarQube's generic coverage XML. It has no counts, so hits are 0 or 1.

use super::fractions::Fractions;
use super::{Format, Signature};
use crate::coverage::{FileCoverage, Line};
use crate::report::draft::Draft;
use crate::report::syntax::xml::{self, Element, Handler, Step};

pub const FORMAT: Format = Format {
    name: "SonarQube generic",
    signature: Signature::Xml { root: "coverage", children: &["file"] },
    read: |input, draft| xml::read(input, &mut Sonar { draft, source: None }),
};

struct Sonar<'a> {
    draft: &'a Draft,
    source: Option<(String, FileCoverage, Fractions)>,
}

impl Handler for Sonar<'_> {
    fn open(&mut self, element: &Element<'_>) -> Step {
        match (element.name, &mut self.source) {
            ("file", _) => {
                self.source = Some((
                    element.get(["path"])[0].text()?,
                    FileCoverage::default(),
                    Fractions::default(),
                ))
            }
            ("lineToCover", Some((_, file, branches))) => {
                let [number, covered, taken, total] =
                    element.get(["lineNumber", "covered", "coveredBranches", "branchesToCover"]);
                let hits = ["false", "true"].iter().position(|word| {
                    covered.value.is_some_and(|value| value.eq_ignore_ascii_case(word))
                });
                file.lines
                    .push(Line::new(number.line()?, hits.ok_or_else(|| covered.invalid())? as u64));
                branches.add(number.line()?, taken.count_or_zero()?, total.count_or_zero()?)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, _: &str) -> Step {
        let finished = self.source.take_if(|_| name == "file");
        finished.map_or(Ok(()), |(path, mut file, mut branches)| {
            branches.commit(&path, &mut file, self.draft)
        })
    }
}
