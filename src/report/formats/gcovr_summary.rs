//! `gcovr --json-summary`: totals for each file.

use foldhash::HashMap;
use serde_json::Value;

use super::{Format, contains, stated};
use crate::coverage::{FileCoverage, Metric};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, Json};

pub const FORMAT: Format = Format {
    name: "gcovr summaries",
    detect: |head| {
        json::is_object(head)
            && (contains(head, "\"gcovr/summary_format_version\"")
                || contains(head, "\"line_total\""))
    },
    read: |input, draft| {
        Json::read(input, |json, key| {
            if key == "files" { json.each(|_, entry| add(entry, draft)) } else { json.skip() }
        })
    },
};

fn add(entry: HashMap<String, Value>, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (prefix, metric) in [
        ("line", Metric::Lines),
        ("function", Metric::Symbols),
        ("branch", Metric::Branches),
        ("condition", Metric::Mcdc),
    ] {
        let count = |suffix| {
            entry
                .get(&format!("{prefix}_{suffix}"))
                .map(|value| value.as_u64().ok_or(format!("`{prefix}_{suffix}` is not a count")))
        };
        if let (Some(covered), Some(total)) = (count("covered"), count("total")) {
            file.stated.set(metric, stated(covered?, total?)?);
        }
    }
    draft.add(
        entry.get("filename").and_then(Value::as_str).ok_or("a file has no `filename`")?,
        &mut file,
    );
    Ok(())
}
