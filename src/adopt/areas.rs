//! The parts of a project that get a floor of their own.

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::{Figure, MeasuredFile, Metric};
use crate::spelling::is_under;

const MOST_RULES: usize = 12;

pub struct Areas<'a> {
    /// None is in a build directory.
    files: Vec<&'a MeasuredFile>,
    build_directories: BTreeSet<&'a str>,
    pub metric: Metric,
}

impl<'a> Areas<'a> {
    pub fn new(all: &'a [MeasuredFile], build_directories: BTreeSet<&'a str>) -> Self {
        let is_built =
            |file: &MeasuredFile| build_directories.iter().any(|own| is_under(&file.path, own));
        let files: Vec<_> = all.iter().filter(|file| !is_built(file)).collect();
        let totals: crate::coverage::Figures = files.iter().map(|file| &file.figures).sum();
        let metric = totals.iter().next().map_or(Metric::Lines, |(metric, _)| metric);
        Areas { files, build_directories, metric }
    }

    pub fn total(&self) -> Figure {
        self.files.iter().filter_map(|file| file.figures.get(self.metric)).sum()
    }

    /// Globs for the files that `glob` matches, which no build directory among them can match,
    /// whatever it is called.
    pub fn without_builds(&self, glob: &str) -> Vec<String> {
        match glob.strip_suffix("**") {
            Some(prefix) if self.build_directories.iter().any(|own| own.starts_with(prefix)) => {
                self.parts(prefix).keys().flat_map(|part| self.without_builds(part)).collect()
            }
            _ => vec![glob.to_owned()],
        }
    }

    /// Globs with their figures: the directories under `prefix`, and the files directly in it.
    fn parts(&self, prefix: &str) -> BTreeMap<String, Figure> {
        let mut parts = BTreeMap::<String, Figure>::new();
        for file in &self.files {
            let Some(rest) = file.path.strip_prefix(prefix) else { continue };
            let glob = match rest.split_once('/') {
                Some((directory, _)) => format!("{prefix}{directory}/**"),
                None => format!("{prefix}*"),
            };
            *parts.entry(glob).or_default() += file.figures.get(self.metric).unwrap_or_default();
        }
        parts.retain(|_, figure| figure.total > 0);
        parts
    }

    pub fn largest(&self) -> BTreeMap<String, Figure> {
        let (mut found, total) = (self.parts(""), self.total());
        // One `src` that holds nearly everything says less than its parts do.
        while let Some(glob) = found
            .iter()
            .find(|(glob, figure)| glob.ends_with("**") && figure.total > total.total / 5 * 4)
            .map(|(glob, _)| glob.clone())
        {
            let parts = self.parts(glob.trim_end_matches("**"));
            if found.len() + parts.len() > MOST_RULES
                || parts.keys().all(|part| !part.ends_with("**"))
            {
                break;
            }
            found.remove(&glob);
            found.extend(parts);
        }
        let mut by_size: Vec<_> = found.into_iter().collect();
        by_size.sort_by_key(|(_, figure)| std::cmp::Reverse(figure.total));
        by_size.into_iter().take(MOST_RULES).collect()
    }
}
