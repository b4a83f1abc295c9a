//! Validates the YAML into a `Policy`, gathering every mistake.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::keys::{self, Key};
use super::node::{Fields, Mistake, Node};
use super::{
    BaselineLevels, Exclusions, Glob, Globs, Latin1Texts, Level, Limits, LinePattern, MarkerUse,
    PatchLimits, Per, Policy, ReportEntry, Requirement, Rule, Waiver,
};
use super::{suites, yaml};
use crate::coverage::{Metric, Percent};
use crate::diagnostic::{Error, Excerpt, Problem, Result};
use crate::paths::{Directions, Remap};
use crate::spelling::{is_absolute, normalise};
use crate::symbol::{Pattern, Typedef};

/// Placing a mistake parses the text again.
const MOST_MISTAKES: usize = 20;
const MOST_LEARNED_FROM: u64 = 100;
const MOST_REGEX_BYTES: usize = 128 << 20;

/// `name` is the file's, for messages.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Policy> {
    if bytes.len() > yaml::LARGEST_POLICY {
        return Err(Error::new(format!("{name}: the policy is larger than 1 MiB"))
            .help("check that this is the policy, not a report"));
    }
    let text = crate::text::decode_file(bytes);
    // YAML ends a line at a carriage return alone, and so must an excerpt.
    let source: Arc<str> =
        if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() };
    let problem = |span, message, help| Problem {
        message,
        help,
        excerpt: Some(Excerpt { path: name.to_owned(), source: source.clone(), span }),
    };
    let value = yaml::load(&source).map_err(|cause| Error {
        problems: vec![problem(
            yaml::token_at(&source, cause.offset),
            cause.message,
            cause.help.map(str::to_owned),
        )],
    })?;
    let mistakes = RefCell::default();
    let policy = policy(&Node::root(&value, &mistakes, &Cell::new(0)));
    let place =
        |Mistake { path, message, help }| problem(yaml::locate(&source, &path), message, help);
    let mut problems: Vec<_> =
        mistakes.into_inner().into_iter().take(MOST_MISTAKES).map(place).collect();
    problems.sort_by_key(|problem| problem.excerpt.as_ref().map(|excerpt| excerpt.span.start));
    let policy = policy.filter(|_| problems.is_empty()).ok_or(Error { problems })?;
    Ok(Policy { latin1: Latin1Texts::of(&policy, name, bytes), ..policy })
}

fn policy(node: &Node<'_, '_>) -> Option<Policy> {
    let fields = node.fields(keys::POLICY)?;
    if let Some(version) =
        fields.get("version").filter(|version| version.count().is_some_and(|n| n != 1))
    {
        return version.fail_with(
            "this covkeeper reads only `version: 1`",
            "upgrade covkeeper, or write `version: 1`",
        );
    }
    let mut suite_names = Vec::new();
    let suites = fields.read("suites", |node| suites::read(node, &mut suite_names));
    let mut rules = fields.read("rules", |node| rules(node, &suite_names)).unwrap_or_default();
    if let Some(patch) = fields.read("patch", patch) {
        let name = unused_name("patch", |name| rules.iter().any(|rule| rule.name == name));
        rules.push(Rule { name, patch: Some(patch), ..Rule::default() });
    }
    Some(Policy {
        reports: fields.read("reports", |node| node.each_of_some(report_entry)).unwrap_or_default(),
        suites: suites.unwrap_or_default(),
        remap: fields.read("remap", remaps).unwrap_or_default(),
        types: fields.read("types", types).unwrap_or_default(),
        exclude: fields.read("exclude", exclusions).unwrap_or_default(),
        rules,
        baseline: fields.read("baseline", baseline).unwrap_or_default(),
        forbids_weakening: fields.read("weakening", level) == Some(Level::Error),
        overrides: fields.read("override", super::review::overrides).unwrap_or_default(),
        waivers: fields
            .read("waivers", |node| Some(node.list()?.iter().filter_map(waiver).collect()))
            .unwrap_or_default(),
        latin1: Latin1Texts::default(),
    })
}

pub(super) fn report_entry(node: &Node<'_, '_>) -> Option<ReportEntry> {
    if !node.is_mapping() {
        return Some(ReportEntry { path: node.text()?, directions: Directions::default() });
    }
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::REPORT)?;
    if fields.get("path").is_none() && node.mistake_count() == mistakes_before {
        return node.fail_with("this entry names no report", "add `path: artifacts/web/lcov.info`");
    }
    let directions = Directions {
        root: fields.read("root", |node| node.parsed("a directory", report_root)),
        remaps: fields.read("remap", remaps).unwrap_or_default(),
    };
    Some(ReportEntry { path: fields.read("path", Node::text)?, directions })
}

fn report_root(text: &str) -> Result<String, String> {
    let root = normalise(&format!("{}/", text.trim()));
    if is_absolute(&root) || root.starts_with("../") {
        return Err(format!(
            "`{text}` is not a directory under the project's root; for a prefix that a report has, use `remap`"
        ));
    }
    Ok(root.trim_end_matches('/').to_owned())
}

fn baseline(node: &Node<'_, '_>) -> Option<BaselineLevels> {
    let fields = node.fields(keys::BASELINE)?;
    let [missing, stale] =
        ["missing", "stale"].map(|key| fields.read(key, level).unwrap_or(Level::Warning));
    let flaky = fields.read("flaky", |node| match node.count()? {
        count @ 0..=MOST_LEARNED_FROM => Some(count as usize),
        _ => node.fail_with(
            format!("`flaky` takes at most {MOST_LEARNED_FROM} baselines"),
            "try `flaky: 10`",
        ),
    });
    Some(BaselineLevels { missing, stale, flaky: flaky.unwrap_or(0) })
}

fn patch(node: &Node<'_, '_>) -> Option<PatchLimits> {
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::PATCH)?;
    let limits = all_limits(&fields, keys::PATCH_LIMITS);
    if limits.is_empty()
        && fields.read("unmeasured", level).is_none()
        && fields.read("unmeasured_code", level).is_none()
        && node.mistake_count() == mistakes_before
    {
        return node.fail("`patch` checks nothing");
    }
    let unmeasured = fields.get("unmeasured").map_or(Some(Level::Warning), level);
    let unmeasured_code = fields.get("unmeasured_code").map_or(unmeasured, level);
    Some(PatchLimits { limits, unmeasured, unmeasured_code })
}

fn remaps(node: &Node<'_, '_>) -> Option<Vec<Remap>> {
    let remap = |(from, to): (&str, Node<'_, '_>)| match from {
        "" => to.fail("the prefix to replace is empty"),
        _ => Some(Remap::new(from, &to.text_or_empty()?)),
    };
    Some(node.pairs()?.into_iter().filter_map(remap).collect())
}

fn exclusions(node: &Node<'_, '_>) -> Option<Exclusions> {
    let paths = |node: &Node<'_, '_>| node.each(signed_glob).map(globs);
    if !node.is_mapping() {
        return Some(Exclusions { paths: paths(node)?, ..Exclusions::default() });
    }
    let fields = node.fields(keys::EXCLUDE)?;
    Some(Exclusions {
        paths: fields.read("paths", paths).unwrap_or_default(),
        functions: fields.read("functions", |node| node.each(pattern)).unwrap_or_default(),
        exception_branches: fields.read("exception_branches", Node::flag).unwrap_or(false),
        markers: fields.read("markers", marker_use).unwrap_or_default(),
        trivial: fields.read("trivial", Node::flag).unwrap_or(false),
        tests: fields.read("tests", Node::flag).unwrap_or(false),
        lines: fields.read("lines", |node| node.each(line_pattern)).unwrap_or_default(),
        branches: fields.read("branches", |node| node.each(line_pattern)).unwrap_or_default(),
    })
}

fn marker_use(node: &Node<'_, '_>) -> Option<MarkerUse> {
    if !node.is_mapping() {
        return Some(if node.flag()? { MarkerUse::Honoured } else { MarkerUse::Ignored });
    }
    let is_required = node.fields(keys::MARKERS)?.read("reason", Node::choice) == Some("required");
    Some(if is_required { MarkerUse::WithReason } else { MarkerUse::Honoured })
}

fn line_pattern(node: &Node<'_, '_>) -> Option<LinePattern> {
    if node.regex_bytes.get() > MOST_REGEX_BYTES {
        return None;
    }
    let pattern = node.parsed("a regular expression", LinePattern::parse)?;
    charge_regex(node, pattern.compiled_size(), "write fewer, or shorter ones")?;
    Some(pattern)
}

fn charge_regex(node: &Node<'_, '_>, size: usize, help: &str) -> Option<()> {
    node.regex_bytes.update(|bytes| bytes + size);
    if node.regex_bytes.get() > MOST_REGEX_BYTES {
        let message = "compiled, the regular expressions up to here take more than 128 MiB, which is the limit";
        return node.fail_with(message, help);
    }
    Some(())
}

/// A glob, and whether it has a `!`.
pub(super) fn signed_glob(node: &Node<'_, '_>) -> Option<(Glob, bool)> {
    node.parsed("a glob", |text| match text.trim().strip_prefix('!') {
        Some("") => Err("`!` needs a glob after it".to_owned()),
        Some(rest) => Ok((Glob::parse(rest)?, true)),
        None => Ok((Glob::parse(text)?, false)),
    })
}

pub(super) fn globs(signed: Vec<(Glob, bool)>) -> Globs {
    let mut globs = Globs::default();
    for (glob, negative) in signed {
        if negative { globs.negative.push(glob) } else { globs.positive.push(glob) }
    }
    globs
}

fn types(node: &Node<'_, '_>) -> Option<Vec<Typedef>> {
    let typedef = |(name, target): (&str, Node<'_, '_>)| {
        let help = "write a name and the type that it stands for: `types: {char_t: char}`";
        Typedef::parse(name, &target.text()?).map_or_else(|why| target.fail_with(why, help), Some)
    };
    Some(node.pairs()?.into_iter().filter_map(typedef).collect())
}

fn pattern(node: &Node<'_, '_>) -> Option<Pattern> {
    let text = node.text()?;
    if node.regex_bytes.get() > MOST_REGEX_BYTES {
        // The pattern that went over the limit is the mistake.
        return None;
    }
    let pattern = Pattern::parse(&text).map(Some).unwrap_or_else(|cause| {
        let help = "inside `[…]`, a name with a comma needs quotes: `[\"add(int, int)\"]`";
        let message = format!(
            "`{}` is not a valid function pattern: {cause}",
            crate::wording::abridged(&text, 80)
        );
        if cause.contains("partner") { node.fail_with(message, help) } else { node.fail(message) }
    })?;
    let help = "write names or wildcards in their place, such as `Cart::add*`";
    charge_regex(node, pattern.compiled_size(), help)?;
    Some(pattern)
}

fn rules(node: &Node<'_, '_>, suites: &[String]) -> Option<Vec<Rule>> {
    let mut names = HashSet::default();
    let mut rules: Vec<Rule> =
        node.list()?.iter().filter_map(|node| rule(node, suites, &mut names)).collect();
    let mut repeats = HashMap::<String, usize>::default();
    for rule in rules.iter_mut().filter(|rule| rule.name.is_empty()) {
        let mut parts = rule.paths.texts();
        if rule.paths.positive.is_empty() {
            parts.insert(0, "all files".to_owned());
        }
        let wanted = parts.join(", ");
        let earlier = *repeats.entry(wanted.clone()).and_modify(|count| *count += 1).or_default();
        rule.name = unused_name_from(&wanted, earlier + 1, |name| names.contains(name));
        names.insert(rule.name.clone());
    }
    Some(rules)
}

pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    unused_name_from(wanted, 1, is_taken)
}

/// The names that are numbered below `first` are known to be taken.
fn unused_name_from(wanted: &str, first: usize, is_taken: impl Fn(&str) -> bool) -> String {
    let name =
        |number| if number == 1 { wanted.to_owned() } else { format!("{wanted} ({number})") };
    (first..).map(name).find(|name| !is_taken(name)).unwrap_or_default()
}

fn rule(node: &Node<'_, '_>, suites: &[String], names: &mut HashSet<String>) -> Option<Rule> {
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::RULE)?;
    let name = fields.read("name", |node| match node.text()? {
        name if names.insert(name.clone()) => Some(name),
        name => {
            node.fail_with(format!("two rules are named `{name}`"), "give each rule its own name")
        }
    });
    let rule = Rule {
        name: name.unwrap_or_default(),
        paths: fields
            .read("paths", |node| node.each_of_some(signed_glob))
            .map(globs)
            .unwrap_or_default(),
        suites: fields.read("suites", |node| suites::chosen(node, suites)).unwrap_or_default(),
        per: per(&fields),
        limits: all_limits(&fields, keys::LIMITS),
        require: fields.read("require", |node| node.each_of_some(requirement)).unwrap_or_default(),
        unmeasured: fields.read("unmeasured", level),
        unmeasured_code: fields.read("unmeasured_code", level),
        severity: fields.read("severity", level).unwrap_or_default(),
        optional: fields.read("optional", Node::flag).unwrap_or(false),
        has_status: fields.read("status", Node::flag).unwrap_or(false),
        patch: fields.read("patch", patch),
    };
    if rule.per == Per::Function && rule.needs_baseline() {
        let help = "use `functions: {max_lost: 0}` in a rule without `per: function`";
        return fields
            .get("per")?
            .fail_with("`max_drop` and `max_lost` can't be judged for each function", help);
    }
    let checks_nothing = !rule.stands_alone() && !rule.needs_baseline() && rule.patch.is_none();
    if checks_nothing && node.mistake_count() == mistakes_before {
        return node.fail_with(
            "this rule checks nothing",
            "add a limit such as `lines: 80`, or `require`",
        );
    }
    Some(rule)
}

/// `None` for `ignore`.
fn level(node: &Node<'_, '_>) -> Option<Level> {
    match node.choice()? {
        "error" => Some(Level::Error),
        "warning" => Some(Level::Warning),
        _ => None,
    }
}

fn per(fields: &Fields<'_, '_>) -> Per {
    let depth =
        fields.read("depth", Node::count).map(|depth| depth.try_into().unwrap_or(usize::MAX));
    let per = match fields.get("per").map_or(Some("total"), Node::choice) {
        Some("directory") | None => return Per::Directory { depth },
        Some("owner") => Per::Owner,
        Some("file") => Per::File,
        Some("function") => Per::Function,
        Some(_) => Per::Total,
    };
    if let Some(depth) = fields.get("depth") {
        depth.fail_with::<()>(
            "`depth` has no effect here",
            "add `per: directory`, or remove `depth`",
        );
    }
    per
}

fn is_base(node: &Node<'_, '_>) -> bool {
    node.value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("base"))
}

fn minimum(node: &Node<'_, '_>) -> Option<Percent> {
    if is_base(node) {
        return node.fail_with(
            "`base` is a floor only under `patch`",
            "to hold a total to the baseline's, write `max_drop: 0`",
        );
    }
    node.parsed("a percentage", Percent::parse_minimum)
}

fn all_limits(fields: &Fields<'_, '_>, keys: &'static [Key]) -> Vec<Limits> {
    let read = |metric: Metric| fields.read(metric.key(), |node| limits(node, metric, keys));
    Metric::ALL.into_iter().filter_map(read).collect()
}

fn limits(node: &Node<'_, '_>, metric: Metric, keys: &'static [Key]) -> Option<Limits> {
    let takes_base = keys.iter().any(|key| key.name == "slack");
    if takes_base && is_base(node) {
        return Some(Limits { below_base: Some(Percent(0)), ..Limits::none(metric) });
    }
    if !node.is_mapping() {
        return Some(Limits::minimum(metric, minimum(node)?));
    }
    if node.pairs()?.is_empty() {
        return node.fail(format!("`{metric}` sets no limit"));
    }
    let fields = node.fields(keys)?;
    let points = |node: &Node<'_, '_>| node.parsed("percentage points", Percent::parse);
    let has_base = takes_base && fields.get("min").is_some_and(is_base);
    if let Some(slack) = fields.get("slack").filter(|_| !has_base) {
        return slack.fail_with(
            "`slack` needs `min: base` to relax",
            "write `{min: base, slack: 5}`, or lower `min` itself",
        );
    }
    Some(Limits {
        metric,
        min: if has_base { None } else { fields.read("min", minimum) },
        below_base: has_base.then(|| fields.read("slack", points).unwrap_or_default()),
        max_uncovered: fields.read("max_uncovered", Node::count),
        max_drop: fields.read("max_drop", points),
        max_lost: fields.read("max_lost", Node::count),
        grace: fields
            .read("grace", |grace| {
                fields
                    .get("min")
                    .map_or_else(|| grace.fail("`grace` needs a `min` to relax"), |_| grace.count())
            })
            .unwrap_or(0),
    })
}

fn requirement(node: &Node<'_, '_>) -> Option<Requirement> {
    let plain = |pattern| Requirement {
        pattern,
        any_function: false,
        all_instances: false,
        min_hits: 1,
        limits: Vec::new(),
    };
    if !node.is_mapping() {
        return pattern(node).map(plain);
    }
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::REQUIREMENT)?;
    if fields.get("function").is_none() && node.mistake_count() == mistakes_before {
        return node.fail_with("this requirement names no function", "add `function: Cart::total`");
    }
    Some(Requirement {
        any_function: fields.read("match", Node::choice) == Some("any"),
        all_instances: fields.read("instances", Node::choice) == Some("all"),
        min_hits: fields.read("min_hits", Node::count).unwrap_or(1),
        limits: all_limits(&fields, keys::BODY_LIMITS),
        pattern: fields.read("function", pattern)?,
    })
}

fn waiver(node: &Node<'_, '_>) -> Option<Waiver> {
    let mistakes_before = node.mistake_count();
    let fields = node.fields(keys::WAIVER)?;
    let is_clean = node.mistake_count() == mistakes_before;
    if is_clean
        && ["function", "path", "rule", "metric", "code"]
            .iter()
            .all(|key| fields.get(key).is_none())
    {
        node.fail_with::<()>(
            "this waiver would shield everything",
            "say what it is for with `function`, `path`, `rule`, `metric` or `code`",
        );
    }
    if is_clean && fields.get("reason").is_none() {
        node.fail_with::<()>(
            "this waiver has no `reason`",
            "add one, such as `reason: Needs the file-system fixture`",
        );
    }
    let path = |node: &Node<'_, '_>| match signed_glob(node)? {
        (glob, false) => Some(glob),
        (_, true) => node.fail("a waiver's `path` cannot start with `!`"),
    };
    Some(Waiver {
        function: fields.read("function", pattern),
        path: fields.read("path", path),
        rule: fields.read("rule", Node::text),
        metric: fields.read("metric", Node::choice).and_then(Metric::from_key),
        code: fields.read("code", Node::choice).map(str::to_owned),
        until: fields.read("until", |node| node.parsed("a date", super::parse_date)),
        reason: fields.read("reason", Node::text)?,
    })
}
