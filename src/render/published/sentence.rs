//! The words for each problem. Nothing reads them back.

use super::weakening;
use crate::coverage::{Metric, Percent};
use crate::gate::{
    Absence, BaseFloor, Finding, IdleRule, Lack, MissingBaseline, Place, Problem, Reason, Scope,
    Shortfall, Skipped,
};
use crate::render::function_name::quoted_at;
use crate::source::RegionKind;
use crate::wording::{counted, listed, number, plural};

const SAVE: &str = "covkeeper baseline save --push";

pub fn of(finding: &Finding) -> String {
    match remedy(&finding.problem) {
        Some(remedy) => with_alternatives(format!("{}; {remedy}", problem(finding)), finding),
        None => cause(finding),
    }
}

/// The sentence without its remedy.
pub fn cause(finding: &Finding) -> String {
    with_alternatives(problem(finding), finding)
}

/// What would meet a missed limit.
pub fn remedy(problem: &Problem) -> Option<String> {
    match problem {
        Problem::CoverageDropped { metric, needed, .. } => {
            Some(format!("cover {}", more(*needed, *metric)))
        }
        Problem::CoverageLost { metric, lost, allowed, .. } => {
            Some(format!("cover {} again", counted(lost - allowed, metric.noun())))
        }
        _ => problem.shortfall().map(|own| format!("cover {}", more(own.needed, own.metric))),
    }
}

/// The floor of `min: base`.
pub fn base_less(base: &str, slack: Percent) -> String {
    match slack.0 {
        0 => base.to_owned(),
        100 => format!("{base} less 1 point"),
        _ => format!("{base} less {} points", slack.to_json()),
    }
}

fn with_alternatives(mut text: String, finding: &Finding) -> String {
    if let Some(alternatives) = &finding.alternatives {
        text += &format!(
            "; one of the {} that `{}` matches is enough",
            alternatives.count, alternatives.pattern
        );
    }
    text
}

fn problem(finding: &Finding) -> String {
    let name = match &finding.place {
        Place::Everywhere | Place::Owner(_) => "",
        Place::Directory(path) | Place::File(path) => path,
        Place::Function(function) => &function.name,
    };
    let quoted = match &finding.place {
        Place::Function(function) => quoted_at(name, function.line.unwrap_or(0)),
        // In backticks, so that nobody is mentioned.
        Place::Owner(Some(owner)) => format!("the files of `{owner}`"),
        Place::Owner(None) => "the files without an owner".to_owned(),
        _ => format!("`{name}`"),
    };
    let unit = match (finding.scope, &finding.place) {
        (Scope::Patch, Place::Everywhere) => "changed code: ".to_owned(),
        (Scope::Patch, _) => format!("changed code in {quoted}: "),
        (_, Place::Everywhere) => String::new(),
        _ => format!("{quoted}: "),
    };
    match &finding.problem {
        Problem::BelowThreshold { shortfall, minimum, base } => {
            let origin = |own: BaseFloor| {
                format!(", which is {}", base_less(&format!("the base's {}", own.base), own.slack))
            };
            let Shortfall { metric, figure, waived, .. } = shortfall;
            format!(
                "{unit}{} at {figure}, below {minimum}{}{}",
                items(*metric),
                base.map(origin).unwrap_or_default(),
                not_counting(*waived, *metric)
            )
        }
        Problem::TooManyUncovered { shortfall, most } => {
            let Shortfall { metric, figure, waived, .. } = shortfall;
            let (uncovered, total) =
                (counted(figure.uncovered(), metric.noun()), number(figure.total));
            format!(
                "{unit}{uncovered} of {total} uncovered, above the limit of {}{}",
                number(*most),
                not_counting(*waived, *metric)
            )
        }
        Problem::NoData { metric, lack } => no_data(name, &unit, *metric, lack),
        Problem::RuleMatchesNothing(idle) => idle_rule(idle),
        Problem::FunctionNotRun { hits: 0, unmeasured_exit: Some(line), .. } => format!(
            "{quoted} is not known to have run: the reports leave out line {line}, where it may have returned; test a call that gets past that line"
        ),
        Problem::FunctionNotRun { hits, required, .. } => {
            format!("{quoted} {}", how_often_it_ran(*hits, *required))
        }
        Problem::InstancesNotRun { short, instances, required, .. } => {
            format!("{unit}{}", which_instances_ran_too_seldom(short, *instances, *required))
        }
        Problem::FunctionNotFound { pattern, absence, .. } => {
            format!("`{pattern}` {}", absent(absence))
        }
        Problem::FunctionUnknown { pattern, unlisted, example, .. } => format!(
            "`{pattern}` is not listed, but the report counts {} that it doesn't name, as in `{example}`; use the full report",
            counted(*unlisted, "function")
        ),
        Problem::CoverageDropped { metric, before, after, allowed, .. } => {
            let allowance = match allowed.0 {
                0 => String::new(),
                _ => format!(", more than the {} points allowed", allowed.to_json()),
            };
            format!("{unit}{} fell from {before} to {after}{allowance}", items(*metric))
        }
        Problem::CoverageLost { metric, lost, allowed, waived } => {
            let allowance = match allowed {
                0 => String::new(),
                _ => format!(", above the limit of {}", number(*allowed)),
            };
            format!(
                "{unit}{} that the change left alone stopped running{allowance}{}",
                counted(*lost, metric.noun()),
                not_counting(*waived, *metric)
            )
        }
        Problem::FileNotMeasured => {
            let changed = if finding.scope == Scope::Patch { "changed, but " } else { "" };
            format!("`{name}` {changed}is in no report; build it into the tests, or exclude it")
        }
        Problem::CodeNotMeasured { region, lines: (first, last) } => {
            let new = if finding.scope == Scope::Patch { "new " } else { "" };
            let lines = if first == last {
                format!("line {first}")
            } else {
                format!("lines {first}-{last}")
            };
            format!(
                "`{name}`: no report measures the {new}code on {lines}, {}",
                unbuilt_cause(region)
            )
        }
        Problem::MarkerInvalid(marker) => marker.message(name),
        Problem::BaselineMissing(why) => {
            format!("there is no baseline to compare with: {}", missing_baseline(why))
        }
        Problem::BaselineLacksMetric(metric) => {
            format!(
                "the baseline doesn't measure {}, so they are compared with nothing",
                items(*metric)
            )
        }
        Problem::BaselineLacksFiles(paths) => format!(
            "the baseline has none of this rule's files, so nothing is compared for {}; make it from all the reports",
            listed(paths, 2)
        ),
        Problem::PolicyWeakened(own) => weakening::sentence(own),
        Problem::WaiverExpired(waiver) => {
            let day = waiver.until.map(|day| format!(" on {day}")).unwrap_or_default();
            format!(
                "the waiver for {} expired{day}; its reason was `{}`",
                waiver.subject(),
                waiver.reason
            )
        }
        Problem::WaiverUnused { waiver, needs_code, .. } => {
            let advice = match needs_code {
                Some(code) => format!("to shield a `{0}`, add `code: {0}`", code.name()),
                None => "remove it".to_owned(),
            };
            format!("the waiver for {} shields nothing; {advice}", waiver.subject())
        }
    }
}

/// What tells apart the findings that have neither a path nor a metric. Code hosts store the
/// fingerprints that are made from it, so it must never change.
pub fn subject(problem: &Problem) -> Option<String> {
    let subject = match problem {
        Problem::RuleMatchesNothing(IdleRule::AllNegated { .. }) => "!",
        Problem::RuleMatchesNothing(
            IdleRule::ForeignPaths { glob, .. } | IdleRule::NoMatch { glob, .. },
        ) => glob,
        Problem::FunctionNotFound { pattern, .. } | Problem::FunctionUnknown { pattern, .. } => {
            pattern
        }
        Problem::BaselineMissing(MissingBaseline::NoBase) => "--base REV",
        Problem::BaselineMissing(MissingBaseline::NoFileInCommon { .. }) => "--baseline",
        Problem::BaselineMissing(MissingBaseline::NoneStored { id, .. }) => {
            return Some(save_command(id.as_deref()));
        }
        Problem::PolicyWeakened(own) => return weakening::subject(own),
        Problem::WaiverExpired(waiver) => {
            return weakening::waiver_subject(waiver).or(Some(waiver.reason.clone()));
        }
        Problem::WaiverUnused { waiver, needs_code, .. } => {
            return weakening::waiver_subject(waiver)
                .or(needs_code.map(|code| code.name().to_owned()));
        }
        _ => return None,
    };
    Some(subject.to_owned())
}

fn how_often_it_ran(hits: u64, required: u64) -> String {
    match hits {
        0 => "never ran".to_owned(),
        _ => format!("ran {}, fewer than the {required} required", counted(hits, "time")),
    }
}

fn which_instances_ran_too_seldom(short: &[String], instances: u64, required: u64) -> String {
    let outcome = if required == 1 {
        "never ran".to_owned()
    } else {
        format!("ran fewer than {required} times")
    };
    format!("{} of its {instances} instances {outcome}: {}", short.len(), listed(short, 3))
}

pub fn skipped(skipped: Skipped) -> String {
    let (checks, reason) = match skipped {
        Skipped::Patch(reason) => ("Patch", reason),
        Skipped::Baseline(reason) => ("Baseline", reason),
    };
    let reason = match reason {
        Reason::BaseNone => "`--base none` was given",
        Reason::NoChangeNamed => "no `--base` or `--diff` was given",
        Reason::NoPullRequest => "this run is not for a pull request",
        Reason::NotNeeded | Reason::NoneExists => "they don't apply to this run",
    };
    format!("{checks} checks were skipped: {reason}.")
}

fn items(metric: Metric) -> String {
    plural(metric.noun())
}

/// `3 more lines`.
fn more(count: u64, metric: Metric) -> String {
    counted(count, &format!("more {}", metric.noun()))
}

fn not_counting(waived: u64, metric: Metric) -> String {
    match waived {
        0 => String::new(),
        _ => format!(", not counting {}", counted(waived, &format!("waived {}", metric.noun()))),
    }
}

fn no_data(name: &str, unit: &str, metric: Metric, lack: &Lack) -> String {
    let items = items(metric);
    match lack {
        Lack::Metric => format!("{unit}no report measures {items}; {}", how_to_measure(metric)),
        Lack::FilesOfDirectory => {
            format!("{unit}a genhtml index has only this directory's total; name the whole site")
        }
        Lack::FiguresOfFunctions => {
            format!("{unit}the reports don't give {items} for each function")
        }
        Lack::FigureOfBody => format!("{unit}the reports don't give the {items} of its body"),
        Lack::FunctionNames { pattern } => {
            format!("`{pattern}` cannot be checked: the reports name no functions in these files")
        }
        Lack::ItemsOfChangedFile => {
            format!("`{name}` changed, but the reports don't say which of its {items} ran")
        }
        Lack::TextOfDiff => {
            format!("`{name}` changed, but the diff calls it binary; use `git diff --text`")
        }
        Lack::ItemsToFollow { path } => {
            format!(
                "{unit}the {items} of `{path}` can't be followed from the baseline; that needs detailed reports and `--base`"
            )
        }
    }
}

fn how_to_measure(metric: Metric) -> &'static str {
    match metric {
        Metric::Branches => "switch on branch coverage (lcov: `--branch-coverage`)",
        Metric::Mcdc => "build with `-fcondition-coverage` or `-fcoverage-mcdc`",
        Metric::Regions => "only llvm-cov's JSON export has them",
        _ => "use a report format that has them, or drop this limit",
    }
}

fn idle_rule(idle: &IdleRule) -> String {
    match idle {
        IdleRule::AllExcluded => "no measured file is left after the exclusions".to_owned(),
        IdleRule::AllNegated { glob } => {
            format!("the rule's `!` globs leave out every file that `{glob}` matches")
        }
        IdleRule::ForeignPaths { glob, prefix } => format!(
            "`{glob}` matches no measured file; the reports' paths are not in this checkout: run there, or add `--remap {prefix}=`"
        ),
        IdleRule::NoMatch { glob, .. } => format!("`{glob}` matches no measured file"),
    }
}

fn absent(absence: &Absence) -> String {
    match absence {
        Absence::Excluded(kind) => {
            format!("is required, but `exclude.{}` leaves it out", kind.key())
        }
        Absence::NoOverloadFits => {
            "names a function, but no one overload fits; `types` can say what a typedef stands for"
                .to_owned()
        }
        Absence::OutsideRule { path } => format!("is not in this rule's paths, but in `{path}`"),
        Absence::NoLineOfItsOwn { path, line } => format!(
            "is at `{path}:{line}`, but the reports measure no line that only a call runs; give its body a line of its own, under no marker"
        ),
        Absence::InNoReport => {
            "is in no report: misspelt, renamed, inlined or not compiled".to_owned()
        }
    }
}

fn unbuilt_cause(region: &RegionKind) -> String {
    match region {
        RegionKind::Conditional(condition) => {
            format!("under `{condition}`; add the report of a build that compiles it")
        }
        RegionKind::Function { name, is_template } => {
            let kind = if *is_template { "the template" } else { "the function" };
            let subject =
                name.as_ref().map_or("a lambda".to_owned(), |name| format!("{kind} `{name}`"));
            if *is_template {
                format!("in {subject}, which nothing instantiates; use it in a test")
            } else {
                format!("in {subject}, which the build left out; call it from a test")
            }
        }
    }
}

fn missing_baseline(why: &MissingBaseline) -> String {
    match why {
        MissingBaseline::NoBase => "pass `--base REV` to use a stored one, or `--baseline REPORT`".to_owned(),
        MissingBaseline::NoneStored { base, id } => {
            format!("none is stored for {} or its ancestors; save one with `{}`", &base[..7], save_command(id.as_deref()))
        }
        MissingBaseline::OtherRoot { saved_for } => {
            let root = if saved_for.is_empty() { "the top level".to_owned() } else { format!("the root `{saved_for}`") };
            format!("the stored one was saved for {root}; save and check with the same `--root`, and give each root its own `--baseline-id`")
        }
        MissingBaseline::NoFileInCommon { is_stored: false } => {
            "`--baseline` has no file in common with the reports; does it need a `--remap`?".to_owned()
        }
        MissingBaseline::NoFileInCommon { is_stored: true } => {
            "the stored one has no file in common with the reports; was it saved with another `--root`?".to_owned()
        }
    }
}

fn save_command(id: Option<&str>) -> String {
    match id {
        Some(id) => format!("{SAVE} --baseline-id {id}"),
        None => SAVE.to_owned(),
    }
}
