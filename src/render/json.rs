//! The JSON that programs read. Fields may be added, never renamed or removed.

use serde::{Serialize, Serializer};

use super::excluded::{self, ByKey};
use super::functions::Listed;
use super::published::{SCHEMA, Suite};
use crate::coverage::{Coverage, Figures};
use crate::diagnostic::Warning;

pub fn document(value: &impl Serialize) -> String {
    let mut text = serde_json::to_string_pretty(value).expect("maps have string keys");
    // Only strings can hold this, and in a GitHub log it would be a workflow command.
    if text.contains("##[") {
        text = text.replace("##[", "#\\u0023[");
    }
    text + "\n"
}

/// A list whose items are made as they are written, since a `Value` is many times its text's size.
pub struct Streamed<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

pub fn summary(coverage: &Coverage, suites: &[Suite], warnings: &[Warning]) -> String {
    #[derive(Serialize)]
    struct Summary<'a> {
        schema: u32,
        totals: Figures,
        #[serde(skip_serializing_if = "ByKey::is_empty")]
        excluded: ByKey,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        suites: &'a [Suite],
        files: Vec<File<'a>>,
        warnings: &'a [Warning],
    }
    #[derive(Serialize)]
    struct File<'a> {
        path: &'a str,
        metrics: Figures,
    }
    let files = coverage
        .files
        .iter()
        .map(|file| File { path: file.name(), metrics: file.figures })
        .collect();
    let excluded = excluded::by_key(coverage.excluded());
    document(&Summary {
        schema: SCHEMA,
        totals: coverage.totals(),
        excluded,
        suites,
        files,
        warnings,
    })
}

pub fn functions(listed: &[Listed<'_>], suites: &[Suite], warnings: &[Warning]) -> String {
    #[derive(Serialize)]
    struct Functions<'a> {
        schema: u32,
        functions: Vec<Function<'a>>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        suites: &'a [Suite],
        warnings: &'a [Warning],
    }
    #[derive(Serialize)]
    struct Function<'a> {
        name: &'a str,
        path: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u32>,
        hits: u64,
        symbols: Vec<Symbol<'a>>,
    }
    #[derive(Serialize)]
    struct Symbol<'a> {
        name: &'a str,
        hits: u64,
    }
    let functions = listed.iter().map(|Listed { file, function, name }| Function {
        name,
        path: file.name(),
        line: Some(function.line).filter(|line| *line > 0),
        hits: function.hits,
        symbols: function
            .symbols(&file.data)
            .map(|symbol| Symbol { name: symbol.name, hits: symbol.hits })
            .collect(),
    });
    document(&Functions { schema: SCHEMA, suites, functions: functions.collect(), warnings })
}
