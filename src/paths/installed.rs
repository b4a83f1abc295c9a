//! Places Python packages that were installed before the tests ran, as tox does, on their sources.

use std::collections::BTreeMap;

use super::advice;
use super::convention::in_python_package;
use super::declared::{narrow, source_root};
use super::placing::Placing;
use super::report::Reason;
use super::vote::Mapping;
use crate::diagnostic::Result;
use crate::spelling::{file_name, join};

impl Placing<'_, '_> {
    /// A package is taken whole or not at all, so that a dependency is never taken for its namesakes.
    pub fn by_installed_packages(&mut self) -> Result<()> {
        let mut packages = BTreeMap::<&str, Vec<(usize, &str)>>::new();
        for at in 0..self.written.len() {
            let path = self.path(at);
            if let Some(module) = in_python_package(path)
                && !self.index.is_tracked(path)
            {
                let end = module.find('/').unwrap_or(module.len());
                packages
                    .entry(&path[..path.len() - module.len() + end])
                    .or_default()
                    .push((at, module));
            }
        }
        for modules in packages.into_values() {
            let mut votes = BTreeMap::<&str, usize>::new();
            for &(at, module) in &modules {
                for file in self
                    .index
                    .files_ending(module)
                    .iter()
                    .filter(|file| self.may_be_source(at, module, file))
                {
                    *votes.entry(source_root(file, module)).or_default() += 1;
                }
            }
            let most = votes.values().copied().max().unwrap_or(0);
            if most * 2 <= modules.len() {
                continue;
            }
            let (first, module) = modules[0];
            let mut files: Vec<String> = votes
                .iter()
                .filter(|(_, own)| **own == most)
                .map(|(root, _)| join(root, module))
                .collect();
            narrow(&mut files, module, self.origin, |_| true);
            let strip = &self.path(first)[..self.path(first).len() - module.len()];
            let mapping = |file: &String| Mapping {
                strip: strip.to_owned(),
                add: source_root(file, module).to_owned(),
            };
            let mappings: Vec<Mapping> = files.iter().map(mapping).collect();
            let [Mapping { add, .. }] = &mappings[..] else {
                return Err(advice::ambiguous(self.origin, self.path(first), &files, &mappings));
            };
            for (at, module) in modules {
                let file = join(add, module);
                if self.index.exists(&file) && self.may_be_source(at, module, &file) {
                    self.settle(at, file, Reason::Installed);
                }
            }
        }
        Ok(())
    }

    fn may_be_source(&self, at: usize, module: &str, file: &str) -> bool {
        // A lone module's name is all that it shares, so it must be where projects keep one.
        if !module.contains('/') && !matches!(file.strip_suffix(module), Some("" | "src/")) {
            return false;
        }
        // What is inside another package is not imported by this name: it is a namesake, or vendored.
        let root = source_root(file, module);
        let mut above = root.match_indices('/').map(|(end, _)| &root[..end]).chain([root]);
        let is_package = |directory: &str| {
            !matches!(file_name(directory), "" | "src")
                && self.index.exists(&join(directory, "__init__.py"))
        };
        if above.any(is_package) {
            return false;
        }
        let path = self.path(at);
        let copy = self.index.read(path.strip_prefix(self.index.tree.prefix()).unwrap_or(path));
        // A copy that differs is of another version, whose lines mean nothing here.
        in_python_package(file).is_none()
            && copy.is_none_or(|copy| self.index.read(file) == Some(copy))
    }
}
