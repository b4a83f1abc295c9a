//! Which files' sources must be read for their functions, and what those add to a report.

use std::cmp::Reverse;

use super::code::Scope;
use super::evidence::Evidence;
use super::next::MOST_ADVISED;
use super::scoped::Unit;
use super::verdict::Verdict;
use crate::coverage::{Coverage, InSource, MeasuredFile, Metric};
use crate::policy::{GlobIndex, Limits, Per, Policy, Rule};
use crate::source::{Definition, extension, has_definitions};
use crate::spelling::is_under;

/// What to test next is looked for in this many files: those with most uncovered.
const MOST_FILES_ADVISED_ON: usize = 20;

/// Indexes of files, sorted.
#[derive(Default)]
pub struct FilesToName {
    pub files: Vec<usize>,
    /// Whether their functions count in the figures. If any do, all that can must.
    pub are_counted: bool,
}

fn needs_source(file: &MeasuredFile) -> bool {
    has_definitions(&file.path) && (file.lacks_functions() || file.has_made_up_names())
}

impl FilesToName {
    fn among(coverage: &Coverage, files: impl IntoIterator<Item = usize>) -> Self {
        let mut files = Vec::from_iter(files);
        files.sort_unstable();
        files.dedup();
        files.retain(|&at| needs_source(&coverage.files[at]));
        FilesToName { files, are_counted: false }
    }

    pub fn under(path: &str, coverage: &Coverage) -> Self {
        let all = 0..coverage.files.len();
        FilesToName::among(coverage, all.filter(|&at| is_under(&coverage.files[at].path, path)))
    }

    pub fn for_checks(policy: &Policy, coverage: &Coverage) -> Self {
        let counts = |limits: &[Limits]| limits.iter().any(|own| own.metric.counts_functions());
        let needs_bodies = |rule: &Rule| {
            rule.per == Per::Function || rule.patch.as_ref().is_some_and(|own| counts(&own.limits))
        };
        let needs_count = |rule: &Rule| needs_bodies(rule) || counts(&rule.limits);
        let needs_names = |rule: &Rule| needs_bodies(rule) || !rule.require.is_empty();
        let names_any = !policy.exclude.functions.is_empty()
            || policy.waivers.iter().any(|waiver| waiver.function.is_some());
        if !names_any && !policy.rules.iter().any(|rule| needs_count(rule) || needs_names(rule)) {
            return FilesToName::default();
        }
        let all = FilesToName::under("", coverage).files;
        if all.is_empty() {
            return FilesToName::default();
        }
        let measured = GlobIndex::new(coverage.paths());
        let index = GlobIndex::new(all.iter().map(|&at| &*coverage.files[at].path).collect());
        let lacks_functions = |at: usize| coverage.files[all[at]].lacks_functions();
        let (mut is_named, mut are_counted) = (vec![names_any; all.len()], false);
        for rule in policy.rules.iter().filter(|rule| needs_count(rule) || needs_names(rule)) {
            // A total that the reports give stays theirs.
            let is_reported =
                |at: usize| coverage.files[at].figures.get(Metric::Functions).is_some();
            let lacks_figure = needs_count(rule)
                && (rule.per != Per::Total
                    || !measured.covered_by(&rule.paths).into_iter().any(is_reported));
            for at in index.covered_by(&rule.paths) {
                is_named[at] |= needs_names(rule);
                are_counted |= lacks_figure && lacks_functions(at);
            }
        }
        let needed =
            (0..all.len()).filter(|&at| is_named[at] || are_counted && lacks_functions(at));
        FilesToName { files: needed.map(|at| all[at]).collect(), are_counted }
    }

    /// Those whose functions the verdict would mention. Naming them changes no finding.
    pub fn for_verdict(policy: &Policy, evidence: &Evidence<'_>, verdict: &Verdict) -> Self {
        let (coverage, owners) = (&evidence.coverage, evidence.owners.present());
        let of_findings = verdict.findings.iter().flat_map(|finding| &finding.spans);
        let spans =
            of_findings.chain(&verdict.uncovered).chain(&verdict.partial).chain(&verdict.lost);
        let mut files: Vec<usize> =
            spans.filter_map(|span| coverage.index_of(&span.path)).collect();
        let index = std::cell::LazyCell::new(|| GlobIndex::new(coverage.paths()));
        let totals = verdict.findings.iter().filter(|finding| finding.scope == Scope::Total);
        let missed = totals.filter_map(|finding| Some((finding, finding.problem.shortfall()?)));
        for (finding, shortfall) in missed.take(MOST_ADVISED) {
            let is_its_rule = |rule: &&Rule| finding.rule.as_ref() == Some(&rule.name);
            let Some(rule) = policy.rules.iter().find(is_its_rule) else { continue };
            let uncovered = |at: &usize| {
                coverage.files[*at].figures.get(shortfall.metric).unwrap_or_default().uncovered()
            };
            let mut in_unit = index.covered_by(&rule.paths);
            in_unit.retain(|at| {
                uncovered(at) > 0
                    && Unit::holds(&finding.place, &coverage.files[*at].path, rule.per, owners)
            });
            in_unit.sort_by_key(|at| Reverse(uncovered(at)));
            files.extend(in_unit.into_iter().take(MOST_FILES_ADVISED_ON));
            files.extend(shortfall.next.iter().filter_map(|own| coverage.index_of(&own.path)));
        }
        FilesToName::among(coverage, files)
    }
}

pub fn name_functions(file: &mut MeasuredFile, definitions: &[Definition], are_counted: bool) {
    if !file.lacks_functions() {
        return replace_made_up_names(file, definitions);
    }
    file.has_source_functions = true;
    let is_go = extension(&file.path) == Some("go");
    for definition in definitions {
        let Some(name) = &definition.name else { continue };
        let mut source = in_source(name.clone(), definition, definition.first);
        let hits = definition.own_lines.and_then(|(first, last)| {
            source.body_start = first;
            source.unmeasured_exit =
                definition.first_exit.filter(|&exit| !file.measures_any(first, exit));
            let by_blocks =
                if is_go { file.entries_by_blocks(definition.opening, last) } else { None };
            by_blocks.or(file.entries_by_lines(first, last))
        });
        match hits {
            Some(hits) => {
                file.add_source_function(source, (definition.first, definition.last), hits)
            }
            // With no measured line of its own, nothing says whether it ran.
            None => file.without_lines.push((source, definition.first)),
        }
    }
    if are_counted {
        file.count_source_functions();
    }
}

fn in_source(name: String, definition: &Definition, body_start: u32) -> InSource {
    InSource {
        name,
        qualified: definition.qualified.clone().unwrap_or_default(),
        is_lambda: definition.name.is_none(),
        is_method: definition.is_method,
        body_start,
        unmeasured_exit: None,
    }
}

/// Reports give only lines, so those on one line are paired in order, and only if they are as many.
fn replace_made_up_names(file: &mut MeasuredFile, definitions: &[Definition]) {
    let mut by_line = foldhash::HashMap::<u32, Vec<&Definition>>::default();
    let all = Vec::from_iter(file.functions.iter().chain(&file.excluded));
    let starts: foldhash::HashSet<u32> = all.iter().map(|own| own.line).collect();
    for definition in definitions {
        // A decorator or a long list of parameters may lie between the two.
        if let Some(line) =
            (definition.first..=definition.opening.0).find(|own| starts.contains(own))
        {
            by_line.entry(line).or_default().push(definition);
        }
    }
    let mut pairs = Vec::new();
    let mut indexes = Vec::from_iter(0..all.len());
    indexes.sort_by_key(|&at| all[at].line);
    for on_line in indexes.chunk_by(|&a, &b| all[a].line == all[b].line) {
        let Some(mut candidates) = by_line.remove(&all[on_line[0]].line) else { continue };
        let (mut made_up, mut reported) = (Vec::new(), foldhash::HashSet::default());
        for &at in on_line {
            let raw = file.data.symbols.get(all[at].symbols[0] as usize).name;
            match file.made_up_number(all[at]) {
                Some(number) => made_up.push((number, at, raw)),
                None => _ = reported.insert(raw),
            }
        }
        candidates.retain(|definition| {
            let own = definition.name.as_deref().and_then(|name| name.rsplit('.').next());
            !own.is_some_and(|own| reported.remove(own))
        });
        if candidates.len() != made_up.len() {
            continue;
        }
        made_up.sort_unstable();
        for ((_, at, raw), definition) in made_up.into_iter().zip(candidates) {
            let name = match (&definition.name, &definition.owner) {
                (Some(name), _) => name.clone(),
                (None, Some(owner)) => format!("{owner}.{raw}"),
                (None, None) => raw.to_owned(),
            };
            pairs.push((at, name, definition));
        }
    }
    let mut all = Vec::from_iter(file.functions.iter_mut().chain(&mut file.excluded));
    for (at, name, definition) in pairs {
        let (function, is_lambda) = (&mut *all[at], definition.name.is_none());
        // Without an end, a lambda's lines stay those of the function around it.
        if function.end == 0 && !(is_lambda && definition.is_in_function) {
            function.end = definition.last;
        }
        function.in_source = Some(Box::new(in_source(name, definition, function.line)));
    }
}
