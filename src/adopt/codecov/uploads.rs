//! What the codecov-action steps of GitHub workflows upload.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::notes::{NoteKind, Notes};
use crate::policy::{Content, Item};
use crate::spelling::{is_absolute, join};

/// GitHub's own limit.
const MOST_LEGS: usize = 256;
const TRANSLATED_INPUTS: [&str; 6] =
    ["flags", "files", "file", "directory", "working-directory", "disable_file_fixes"];
/// These choose the reports or change their paths; the rest concern only the upload.
const SELECTING_INPUTS: [&str; 6] =
    ["exclude", "root_dir", "network_filter", "network_prefix", "plugins", "plugin"];

pub struct Workflow {
    pub name: String,
    pub content: Item,
}

/// One run of one step.
pub struct Upload {
    pub workflow: String,
    pub line: usize,
    /// Tells apart the jobs, and the legs of a matrix.
    pub job: (usize, usize),
    pub flags: BTreeSet<String>,
    /// Empty if Codecov searched for them.
    pub reports: Vec<String>,
    pub has_file_fixes: bool,
}

/// Values by the expression that names them, such as `matrix.os`.
type Variables = BTreeMap<String, String>;

pub fn uploads(workflows: &[Workflow], notes: &mut Notes<'_>) -> Vec<Upload> {
    let jobs = workflows.iter().flat_map(|workflow| {
        let jobs = workflow.content.get("jobs").map(Item::entries).unwrap_or_default();
        jobs.into_iter().map(move |(_, job)| (workflow, job))
    });
    let mut uploads = Vec::new();
    for (job_number, (workflow, job)) in jobs.enumerate() {
        let steps = job.get("steps").map_or(&[][..], Item::items);
        for step in steps.iter().filter(|step| is_upload(step)) {
            let mut note = |kind, line, message| notes.add_in(&workflow.name, kind, line, message);
            for (leg_number, mut variables) in legs(job).into_iter().enumerate() {
                variables.insert("github.workspace".to_owned(), ".".to_owned());
                for env in [&workflow.content, job, step].iter().filter_map(|own| own.get("env")) {
                    for (name, value) in scalars("env", env) {
                        variables.insert(name, expand(&value, &variables));
                    }
                }
                let job = (job_number, leg_number);
                uploads.push(upload(&workflow.name, job, step, &variables, &mut note));
            }
        }
    }
    uploads
}

fn is_upload(step: &Item) -> bool {
    let uses = step.get("uses").and_then(Item::text).unwrap_or_default();
    let input = |name| step.get("with")?.get(name)?.text();
    uses.to_lowercase().starts_with("codecov/codecov-action@")
        && input("report_type").is_none_or(|kind| kind == "coverage")
        && input("run_command").is_none_or(|command| command == "upload-coverage")
}

fn upload(
    workflow: &str,
    job: (usize, usize),
    step: &Item,
    variables: &Variables,
    note: &mut impl FnMut(NoteKind, usize, String),
) -> Upload {
    let inputs = step.get("with").map(Item::entries).unwrap_or_default();
    let mut values = BTreeMap::<&str, Vec<String>>::new();
    for (name, item) in inputs {
        if SELECTING_INPUTS.contains(&name) {
            note(
                NoteKind::NoEquivalent,
                item.line,
                format!(
                    "`{name}`: name the reports exactly, and give them a `root` if they need one"
                ),
            );
        } else if TRANSLATED_INPUTS.contains(&name) {
            let text = expand(&item.text().unwrap_or_default(), variables);
            let known = EXPRESSION.replace_all(&text, "*");
            if known != text {
                note(
                    NoteKind::ToDo,
                    item.line,
                    format!(
                        "`{name}` holds an expression that only the workflow can evaluate; check the policy's `reports` and `suites`"
                    ),
                );
            }
            let parts = known.split([',', '\n']).map(str::trim).filter(|own| !own.is_empty());
            values.insert(name, parts.map(str::to_owned).collect());
        }
    }
    let mut take = |name| values.remove(name).unwrap_or_default();
    let working_directory = take("working-directory").pop().unwrap_or(".".to_owned());
    let mut reports = [take("files"), take("file")].concat();
    if reports.is_empty() {
        reports = take("directory");
    }
    let from_top = |path: &String| {
        if is_absolute(path) { path.clone() } else { join(&working_directory, path) }
    };
    let mut reports = Vec::from_iter(reports.iter().map(from_top));
    // Neither the whole checkout nor a directory that only the workflow knows names a report.
    reports.retain(|path| !matches!(path.as_str(), "" | "." | "*"));
    Upload {
        workflow: workflow.to_owned(),
        line: step.get("uses").map_or(step.line, |uses| uses.line),
        job,
        flags: take("flags").into_iter().filter(|flag| !flag.contains('*')).collect(),
        reports,
        has_file_fixes: take("disable_file_fixes") != ["true"],
    }
}

static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{\{\s*(.*?)\s*\}\}").expect("it is valid"));

/// An expression that is not one of the variables stays as it is.
fn expand(text: &str, variables: &Variables) -> String {
    let value =
        |found: &Captures<'_>| variables.get(&found[1]).map_or(&found[0], |own| own).to_owned();
    EXPRESSION.replace_all(text, value).into_owned()
}

fn scalars(name: &str, item: &Item) -> Variables {
    let below = |(key, item)| scalars(&format!("{name}.{key}"), item);
    let mut variables: Variables = item.entries().into_iter().flat_map(below).collect();
    variables.extend(item.text().map(|text| (name.to_owned(), text)));
    variables
}

/// The runs that the job's matrix makes.
fn legs(job: &Item) -> Vec<Variables> {
    let Some(matrix) = job.get("strategy").and_then(|strategy| strategy.get("matrix")) else {
        return vec![Variables::new()];
    };
    let mut legs = vec![Variables::new()];
    for (name, values) in matrix.entries() {
        if let (Content::List(values), false) =
            (&values.content, matches!(name, "include" | "exclude"))
        {
            let name = format!("matrix.{name}");
            let with = |leg: &Variables, value| {
                leg.clone().into_iter().chain(scalars(&name, value)).collect()
            };
            let product =
                legs.iter().flat_map(|leg| values.iter().map(move |value| with(leg, value)));
            legs = product.take(MOST_LEGS).collect();
        }
    }
    let listed = |key| {
        let items = matrix.get(key).map_or(&[][..], Item::items).iter().take(MOST_LEGS);
        items.map(|item| scalars("matrix", item))
    };
    for excluded in listed("exclude") {
        legs.retain(|leg| excluded.iter().any(|(name, value)| leg.get(name) != Some(value)));
    }
    let originals = legs.clone();
    for included in listed("include") {
        let mut is_new = true;
        for (leg, original) in legs.iter_mut().zip(&originals).filter(|(_, own)| !own.is_empty()) {
            if included
                .iter()
                .all(|(name, value)| original.get(name).is_none_or(|own| own == value))
            {
                leg.extend(included.clone());
                is_new = false;
            }
        }
        legs.extend(is_new.then_some(included));
    }
    if legs.len() > 1 {
        legs.retain(|leg| !leg.is_empty());
    }
    legs
}
