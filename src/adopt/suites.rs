//! A suite for each package, where several packages have reports of their own.

use std::collections::{BTreeMap, BTreeSet};

use super::entry::Entry;
use super::project::Project;
use super::starter::{entry_lines, quoted};
use crate::spelling::file_name;

const ABOUT: &str = "
# A suite for each package. One that didn't run is carried from an ancestor's stored baseline if
# its `inputs` are unchanged, and stops the gate otherwise. By default they are all files but
# documentation, since only you know what else a package's tests depend on. To run fewer suites,
# complete the proposed `inputs` with the packages that each uses: one that is left out would be
# changed without its users' coverage being measured again.
suites:
";

/// Nothing if fewer than two packages have reports.
pub fn by_package(entries: &[Entry]) -> BTreeMap<&str, Vec<&Entry>> {
    let mut packages = BTreeMap::<&str, Vec<&Entry>>::new();
    for entry in entries {
        if let Some(package) = &entry.package {
            packages.entry(package).or_default().push(entry);
        }
    }
    if packages.len() < 2 {
        packages.clear();
    }
    packages
}

pub fn text(packages: &BTreeMap<&str, Vec<&Entry>>, project: &Project<'_>) -> String {
    if packages.is_empty() {
        return String::new();
    }
    let (mut text, mut names) = (ABOUT.to_owned(), BTreeSet::new());
    let shared = project.settings_at_top();
    for (package, entries) in packages {
        let has_namesake =
            packages.keys().any(|other| other != package && file_name(other) == file_name(package));
        let wanted = suite_name(if has_namesake { package } else { file_name(package) });
        let (mut name, mut number) = (wanted.clone(), 1);
        while !names.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        text += &format!("  {}:\n    reports:\n", quoted(&name));
        text.extend(entries.iter().map(|entry| entry_lines(entry, "      ")));
        let inputs =
            Vec::from_iter(std::iter::once(package).chain(&shared).map(|path| quoted(path)));
        text += &format!("    carry: true\n    # inputs: [{}]\n", inputs.join(", "));
    }
    text
}

fn suite_name(path: &str) -> String {
    let name = path.replace(|own: char| !own.is_alphanumeric() && !"-_.".contains(own), "-");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(70))..]
        .trim_start_matches(['-', '_', '.']);
    if name.is_empty() { "package".to_owned() } else { name.to_owned() }
}
