//! SimpleCov's `.resultset.json`, old and new, and its `coverage.json`.

use std::fmt;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, IgnoredAny, Visitor};

use super::{Format, Signature, stable_hash};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::report::count::{Count, line_number};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, Handler, List, Map, Place, Whole};

pub const FORMAT: Format = Format {
    name: "SimpleCov",
    // Many tools' settings have lists under a `coverage` key, but not for Ruby files.
    signature: Signature::Json(&[
        &["meta", "simplecov_version"],
        &["coverage", "*.rb"],
        &["*", "coverage", "*.rb"],
        &["*", "coverage", "*", "lines", "[]"],
    ]),
    read: |input, draft| {
        json::read(
            input,
            &[FILE, FILE_OF_SUITE],
            &mut SimpleCov { draft, lengths: HashMap::default() },
        )
    },
};

const FILE: Place = &["coverage", "*"];
const FILE_OF_SUITE: Place = &["*", "coverage", "*"];
const NO_SUITES: [&str; 4] = ["meta", "groups", "total", "errors"];

/// Old versions write only the lines.
type Entry = ArrayOrObject<Hits, File>;

#[derive(Deserialize)]
struct File {
    lines: List<Hits>,
    /// In a result set, the outcomes of each condition.
    branches: Option<ArrayOrObject<Branch, Map<Map<Hits>>>>,
}

#[derive(Deserialize)]
struct Branch {
    start_line: Whole<u32>,
    #[serde(default)]
    coverage: Hits,
}

/// `None` for `null` and `"ignored"`, which mark what doesn't count.
#[derive(Default)]
struct Hits(Option<Count>);

/// serde's untagged enums would hold the whole value in memory, unbounded.
enum ArrayOrObject<Item, Object> {
    Array(List<Item>),
    Object(Object),
}

struct SimpleCov<'a> {
    draft: &'a Draft,
    /// The most lines that any suite has counted in each file.
    lengths: HashMap<String, usize>,
}

impl Handler for SimpleCov<'_> {
    fn take<'de, D: Deserializer<'de>>(
        &mut self,
        _: Place,
        keys: &[String],
        value: D,
    ) -> Result<(), D::Error> {
        if NO_SUITES.contains(&keys[0].as_str()) {
            return IgnoredAny::deserialize(value).map(drop);
        }
        let source = match Entry::deserialize(value)? {
            Entry::Array(lines) => File { lines, branches: None },
            Entry::Object(source) => source,
        };
        self.add(&keys[keys.len() - 1], &source).map_err(de::Error::custom)
    }
}

impl SimpleCov<'_> {
    fn add(&mut self, path: &str, source: &File) -> Result<(), String> {
        let draft = self.draft;
        let hits = |count: &Hits| count.0.map(|count| draft.hits(count, 0));
        let mut file = FileCoverage::default();
        for (number, count) in (1..).zip(source.lines.iter()) {
            file.lines.extend(hits(count).map(|hits| Line::new(number, hits)));
        }
        // A line takes two bytes here, so a modest report could claim gigabytes.
        let known = self.lengths.entry(path.to_owned()).or_default();
        draft.expand(file.lines.len() as u64, *known as u64)?;
        *known = file.lines.len().max(*known);
        match &source.branches {
            Some(ArrayOrObject::Object(conditions)) => {
                // Keys read `[:then, id, line, column, line, column]`.
                for (key, count) in conditions.0.iter().flat_map(|(_, outcomes)| &outcomes.0) {
                    let line = key.split(',').nth(2).and_then(|line| line_number(line.as_bytes()));
                    let line = line.ok_or_else(|| format!("the branch `{key}` has no line"))?;
                    let id = (stable_hash(key.as_bytes()) as u32, 0);
                    file.branches.extend(
                        hits(count).map(|hits| Point::new(Numbering::Source, line, id, hits)),
                    );
                }
            }
            Some(ArrayOrObject::Array(branches)) => {
                for (index, branch) in (0..).zip(branches.iter()) {
                    let point =
                        |hits| Point::new(Numbering::Offset, branch.start_line.0, (index, 0), hits);
                    file.branches.extend(hits(&branch.coverage).map(point));
                }
            }
            None => {}
        }
        draft.add(path, &mut file);
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Hits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Hits(None))
    }
}

impl Visitor<'_> for Hits {
    type Value = Hits;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a count, `null` or `\"ignored\"`")
    }

    fn visit_u64<E>(self, hits: u64) -> Result<Hits, E> {
        Ok(Hits(Some(Count { hits, repaired: false })))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Hits, E> {
        Ok(Hits(Some(Count::from_float(value as f64))))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Hits, E> {
        Ok(Hits(Some(Count::from_float(value))))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Hits, E> {
        if text != "ignored" {
            return Err(E::invalid_value(de::Unexpected::Str(text), &self));
        }
        Ok(Hits(None))
    }

    fn visit_unit<E>(self) -> Result<Hits, E> {
        Ok(Hits(None))
    }
}

impl<'de, Item: Deserialize<'de>, Object: Deserialize<'de>> Deserialize<'de>
    for ArrayOrObject<Item, Object>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Array(List::default()))
    }
}

impl<'de, Item: Deserialize<'de>, Object: Deserialize<'de>> Visitor<'de>
    for ArrayOrObject<Item, Object>
{
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array or an object")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        List::default().visit_seq(items).map(Self::Array)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, members: A) -> Result<Self, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(members)).map(Self::Object)
    }
}
