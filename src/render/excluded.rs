//! What the exclusions left out, in words.

use std::collections::BTreeMap;

use super::function_name::quoted_at;
use crate::coverage::{Excluded, ExclusionKind, Items, MeasuredFile, Metric, Omission};
use crate::wording::{counted, line_ranges};

/// As it is published: by the key under `exclude`.
pub type ByKey = BTreeMap<String, Excluded>;

pub fn by_key(excluded: BTreeMap<ExclusionKind, Excluded>) -> ByKey {
    excluded.into_iter().map(|(kind, own)| (kind.key().to_owned(), own)).collect()
}

/// One sentence, with a count for each key.
pub fn note(excluded: &ByKey) -> Option<String> {
    let part = |(key, own): (&String, &Excluded)| {
        let shown = [Metric::Lines, Metric::Functions, Metric::Branches].into_iter();
        let totals = shown.filter_map(|metric| Some((metric, own.metrics.get(metric)?.total)));
        let mut counts: Vec<String> = totals
            .filter(|(_, total)| *total > 0)
            .map(|(metric, total)| counted(total, metric.noun()))
            .collect();
        if counts.is_empty() {
            counts
                .extend(own.metrics.iter().map(|(metric, own)| counted(own.total, metric.noun())));
        }
        format!("`{key}`: {} in {}", counts.join(", "), counted(own.files, "file"))
    };
    let parts: Vec<String> = excluded.iter().map(part).collect();
    (!parts.is_empty()).then(|| format!("Excluded by {}.", parts.join("; by ")))
}

/// For `explain`: each exclusion with its cause and reason.
pub fn in_file(file: &MeasuredFile) -> Vec<String> {
    let (trivial, others): (Vec<_>, Vec<_>) =
        file.left_out.omissions.iter().partition(|(kind, _)| *kind == ExclusionKind::Trivial);
    let mut rows = Vec::from_iter(others.into_iter().map(|(kind, own)| omission(*kind, own)));
    if !trivial.is_empty() {
        let ranges = Vec::from_iter(trivial.iter().map(|(_, own)| own.lines));
        rows.push(format!("{}, by `exclude.trivial`: no code", line_ranges(&ranges, 40)));
    }
    for function in &file.excluded {
        let (name, key) = (function.name(&file.data), file.exclusion_of(function).key());
        rows.push(format!("{}, by `exclude.{key}`", quoted_at(&name, function.line)));
    }
    let exceptions = file.left_out.figures.get(&ExclusionKind::ExceptionBranches);
    if let Some(figure) = exceptions.and_then(|figures| figures.get(Metric::Branches)) {
        let branches = counted(figure.total, "branch");
        rows.push(format!("{branches}, by `exclude.exception_branches`"));
    }
    rows.extend(file.left_out.invalid_markers.iter().map(|marker| marker.message(&file.path)));
    rows
}

pub fn omission(
    kind: ExclusionKind,
    Omission { lines, items, cause, reason }: &Omission,
) -> String {
    let what = match items {
        Items::All => "",
        Items::Branches => "the branches of ",
        Items::ExceptionBranches => "the exception branches of ",
        Items::Outcome(_) => "a branch of ",
        Items::Untaken { .. } => "the untaken branches of ",
        Items::LastStatement => "the block that opens on ",
    };
    let lines = match lines {
        (1, u32::MAX) => "the whole file".to_owned(),
        _ => line_ranges(&[*lines], 1),
    };
    let key = match kind {
        ExclusionKind::Markers => String::new(),
        _ => format!(" under `exclude.{}`", kind.key()),
    };
    let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{what}{lines}, by `{cause}`{key}{reason}")
}
