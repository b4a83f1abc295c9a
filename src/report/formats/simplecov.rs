//! SimpleCov's `.resultset.json`, old and new, and its `coverage.json`.

use serde::Deserialize;
use serde_json::Value;

use super::{Format, contains, stable_hash};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::{Count, line_number};
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::json::{self, Json};

pub const FORMAT: Format = Format { name: "SimpleCov", detect, read };

fn detect(head: &[u8]) -> bool {
    let start: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let has_lines = [".rb\":[", ".rb\":{\"lines\"", ".rb\":{\"branches\"", "\"simplecov_version\""]
        .iter()
        .any(|mark| contains(&start, mark));
    let is_resultset = contains(&start, "\":{\"coverage\":{\"") && contains(&start, "\"lines\":[");
    json::is_object(head) && (has_lines || is_resultset)
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let files = |json: &mut Json| json.each(|path, entry: Value| add(path, &entry, draft));
    Json::read(input, |json, key| match key {
        "coverage" => files(json),
        "meta" | "groups" | "total" | "errors" => json.skip(),
        _ if json.peek()? != Some(b'{') => json.skip(),
        _suite => {
            json.object(|json, key| if key == "coverage" { files(json) } else { json.skip() })
        }
    })
}

fn add(path: &str, entry: &Value, draft: &Draft) -> Result<(), String> {
    // `null` and `"ignored"` mark what doesn't count.
    let hits = |value: &Value| {
        value
            .is_number()
            .then(|| Count::deserialize(value).ok())
            .flatten()
            .map(|count| draft.hits(count, 0))
    };
    let lines =
        entry.as_array().or(entry["lines"].as_array()).ok_or(format!("`{path}` has no `lines`"))?;
    let mut file = FileCoverage::default();
    file.lines.extend(
        (1..).zip(lines).filter_map(|(number, value)| Some(Line::new(number, hits(value)?))),
    );
    // Keys read `[:then, id, line, column, line, column]`.
    for (key, count) in entry["branches"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, outcomes)| outcomes.as_object())
        .flatten()
    {
        let line = key
            .split(',')
            .nth(2)
            .and_then(|line| line_number(line.as_bytes()))
            .ok_or(format!("the branch `{key}` has no line"))?;
        file.branches.extend(hits(count).map(|hits| {
            Point::new(Numbering::Source, line, (stable_hash(key.as_bytes()) as u32, 0), hits)
        }));
    }
    for (index, branch) in (0..).zip(entry["branches"].as_array().into_iter().flatten()) {
        let line = branch["start_line"]
            .as_u64()
            .and_then(|line| line.try_into().ok())
            .ok_or("a branch has no `start_line`")?;
        file.branches.extend(
            hits(&branch["coverage"])
                .map(|hits| Point::new(Numbering::Offset, line, (index, 0), hits)),
        );
    }
    draft.add(path, &mut file);
    Ok(())
}
