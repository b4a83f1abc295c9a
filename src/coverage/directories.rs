//! The totals that a genhtml index gives for whole directories.

use super::{Coverage, Figures, FileCoverage, Model, directory_of};

/// A directory's totals keep only what other entries don't account for. A model that is saved must
/// not go through this, or reading it back would deduct them again.
pub fn deduct_listed_files(model: &mut Model) {
    let directories: Vec<String> =
        model.keys().rev().filter(|path| path.ends_with('/')).cloned().collect();
    for directory in directories {
        let beneath = model
            .range(directory.clone()..)
            .skip(1)
            .take_while(|(path, _)| path.starts_with(&directory));
        let beneath: Model = beneath.map(|(path, file)| (path.clone(), file.clone())).collect();
        let beneath = Coverage::new(beneath);
        let is_direct = |path: &str| directory.strip_suffix('/') == Some(directory_of(path));
        let direct: Figures = beneath
            .files
            .iter()
            .filter(|file| is_direct(&file.path))
            .map(|file| &file.figures)
            .sum();
        let (own, all) = (model[&directory].stated, beneath.totals());
        // A hierarchical index counts the whole subtree in a row; the usual one only the directory.
        let listed = if own.iter().all(|(metric, figure)| all.get(metric) == Some(figure)) {
            all
        } else {
            direct
        };
        let rest = own.iter().map(|(metric, figure)| {
            (metric, figure.without(listed.get(metric).unwrap_or_default()))
        });
        let rest: Figures = rest.collect();
        if rest.iter().all(|(_, figure)| figure.total == 0) {
            model.remove(&directory);
        } else if let Some(entry) = model.get_mut(&directory) {
            *entry = FileCoverage { stated: rest, ..std::mem::take(entry) };
        }
    }
}
