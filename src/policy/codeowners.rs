//! CODEOWNERS, as GitHub or GitLab reads it.
//!
//! <https://docs.github.com/articles/about-code-owners>,
//! <https://docs.gitlab.com/user/project/codeowners/reference/>

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Glob, GlobIndex};

/// From the top of the repository. Each host's own order is in this one.
pub const CODEOWNERS_PATHS: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?$").expect("it is valid")
});

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    GitHub,
    GitLab,
}

#[derive(Default)]
pub struct CodeOwners {
    /// GitHub's file is one section.
    sections: Vec<Vec<Entry>>,
    /// Each as it is first spelt; the hosts ignore letter case.
    pub names: Vec<String>,
    /// The numbers of the lines that the host skips, or reads as having no owner.
    pub invalid_lines: Vec<usize>,
}

struct Entry {
    globs: Vec<Glob>,
    /// The only path that it can match, where our glob would also cover a directory of that name.
    only: Option<String>,
    is_exclusion: bool,
    /// Indexes into `names`.
    owners: Vec<usize>,
}

impl Dialect {
    /// `None` if the file could be either host's.
    pub fn of(path: &str, text: &str) -> Option<Dialect> {
        let is_gitlabs = |line: &str| SECTION.is_match(line.trim());
        if path.starts_with(".github/") {
            Some(Dialect::GitHub)
        } else if path.starts_with(".gitlab/") || text.lines().any(is_gitlabs) {
            Some(Dialect::GitLab)
        } else {
            None
        }
    }
}

impl CodeOwners {
    pub fn parse(text: &str, dialect: Dialect) -> CodeOwners {
        let mut file = CodeOwners { sections: vec![Vec::new()], ..CodeOwners::default() };
        let (mut section, mut default_owners) = (0, Vec::new());
        let (mut sections, mut known) = (HashMap::default(), HashMap::default());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let header = SECTION.captures(line).filter(|_| dialect == Dialect::GitLab);
            let (pattern, rest) = match &header {
                Some(header) => ("", header.get(2).map_or("", |rest| rest.as_str())),
                None => split_pattern(line),
            };
            let words = rest.split_whitespace();
            let before_comment = words.clone().take_while(|word| !word.starts_with('#'));
            let is_malformed = !before_comment.clone().all(is_owner);
            // GitLab has no inline comments, and passes over any word that names nobody.
            let owners: Vec<&str> = match dialect {
                Dialect::GitHub => before_comment.collect(),
                Dialect::GitLab => words.filter(|word| is_owner(word)).collect(),
            };
            if is_malformed && (dialect == Dialect::GitHub || owners.is_empty()) {
                file.invalid_lines.push(number);
                if dialect == Dialect::GitHub {
                    continue;
                }
            }
            let index_of = |name: &str| {
                *known.entry(name.to_lowercase()).or_insert_with(|| {
                    file.names.push(name.to_owned());
                    file.names.len() - 1
                })
            };
            let owners = Vec::from_iter(owners.into_iter().map(index_of));
            if let Some(header) = header {
                section = *sections.entry(header[1].to_lowercase()).or_insert_with(|| {
                    file.sections.push(Vec::new());
                    file.sections.len() - 1
                });
                default_owners = owners;
                continue;
            }
            let owners = if owners.is_empty() { default_owners.clone() } else { owners };
            let entry = match dialect {
                Dialect::GitHub => Entry::of_github(pattern, owners),
                Dialect::GitLab => Entry::of_gitlab(pattern, owners),
            };
            match entry {
                Some(entry) => file.sections[section].push(entry),
                None => file.invalid_lines.push(number),
            }
        }
        file
    }

    /// For each path, the sorted indexes of its owners among `names`.
    pub fn owners_of(&self, paths: &GlobIndex<'_>) -> Vec<Vec<usize>> {
        let mut owners = vec![Vec::new(); paths.paths().len()];
        for section in &self.sections {
            let mut last = HashMap::<usize, &Entry>::default();
            for entry in section {
                for at in entry.matching(paths) {
                    // No later line brings back what an exclusion took out.
                    let known = last.entry(at).or_insert(entry);
                    if !known.is_exclusion {
                        *known = entry;
                    }
                }
            }
            for (at, entry) in last.into_iter().filter(|(_, entry)| !entry.is_exclusion) {
                owners[at].extend(&entry.owners);
            }
        }
        for own in &mut owners {
            own.sort_unstable();
            own.dedup();
        }
        owners
    }
}

impl Entry {
    /// As in `.gitignore`, but without `!` and ranges, and `docs/*` stops at directories.
    fn of_github(pattern: &str, owners: Vec<usize>) -> Option<Entry> {
        if pattern.starts_with('!') || pattern.starts_with(r"\#") {
            return None;
        }
        let name = escaped(pattern.trim_end_matches('/'), "[]{}");
        let glob = if name.contains('/') { name } else { format!("**/{name}") };
        let mut globs = Vec::new();
        if !pattern.ends_with('/') {
            globs.push(Glob::parse(&glob).ok()?);
        }
        if !pattern.ends_with("/*") {
            globs.push(Glob::parse(&format!("{glob}/**")).ok()?);
        }
        Some(Entry { globs, only: None, is_exclusion: false, owners })
    }

    /// Only a leading `/` anchors it, and only a closing one makes it a directory.
    fn of_gitlab(written: &str, owners: Vec<usize>) -> Option<Entry> {
        let pattern = written.strip_prefix('!').unwrap_or(written);
        let start = if pattern.starts_with('/') { "" } else { "**/" };
        let end = if pattern.ends_with('/') { "**" } else { "" };
        let glob = Glob::parse(&format!("{start}{}{end}", escaped(pattern, "{}"))).ok()?;
        let is_literal = !glob.as_str().contains(['*', '?', '[', '\\']);
        let only = is_literal.then(|| glob.as_str().to_owned());
        Some(Entry { globs: vec![glob], only, is_exclusion: written != pattern, owners })
    }

    fn matching(&self, paths: &GlobIndex<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        self.globs.iter().for_each(|glob| found.extend(paths.matching(glob).iter()));
        if let Some(only) = &self.only {
            found.retain(|&at: &usize| paths.paths()[at] == only);
        }
        found
    }
}

/// At the first space that no backslash escapes.
fn split_pattern(line: &str) -> (&str, &str) {
    let mut spaces = line.match_indices([' ', '\t']).map(|(at, _)| at);
    line.split_at(spaces.find(|&at| !line[..at].ends_with('\\')).unwrap_or(line.len()))
}

/// With a backslash before each of these characters that lacks one.
fn escaped(pattern: &str, characters: &str) -> String {
    let mut glob = String::new();
    for character in pattern.chars() {
        if characters.contains(character) && !glob.ends_with('\\') {
            glob.push('\\');
        }
        glob.push(character);
    }
    glob
}

/// `@user`, `@org/team`, `@@role` or an email address.
fn is_owner(word: &str) -> bool {
    let is_plain = |own: char| own.is_alphanumeric() || "@/._+-'".contains(own);
    word.contains('@') && !word.ends_with('@') && word.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 7] = [
        "a b/x.c",
        "app/[id]/p.js",
        "docs/a.c",
        "docs/deep/b.c",
        "lib/docs/c.js",
        "lib/src/io/d.c",
        "src/io/e.c",
    ];

    fn owners(text: &str, dialect: Dialect) -> String {
        let file = CodeOwners::parse(text, dialect);
        let names = |owners: Vec<usize>| {
            String::from_iter(owners.into_iter().map(|at| &file.names[at][1..]))
        };
        let all = file.owners_of(&GlobIndex::new(PATHS.to_vec())).into_iter().map(names);
        Vec::from_iter(all.map(|own| if own.is_empty() { "-".to_owned() } else { own })).join(" ")
    }

    #[test]
    fn each_host_reads_a_pattern_in_its_own_way() {
        for (text, github, gitlab) in [
            ("* @a\n*.js @b @c", "a bc a a bc a a", "a bc a a bc a a"),
            ("docs/ @a", "- - a a a - -", "- - a a a - -"),
            ("/docs/ @a", "- - a a - - -", "- - a a - - -"),
            ("/docs @a", "- - a a - - -", "- - - - - - -"),
            ("docs @a", "- - a a a - -", "- - - - - - -"),
            ("docs/* @a", "- - a - - - -", "- - a - a - -"),
            ("src/io/ @a", "- - - - - - a", "- - - - - a a"),
            ("**/io/*.c @a", "- - - - - a a", "- - - - - a a"),
            ("/a\\ b/ @a", "a - - - - - -", "a - - - - - -"),
            ("/app/\\[id\\]/ @a", "- a - - - - -", "- a - - - - -"),
            ("/docs/[a-c].c @a", "- - - - - - -", "- - a - - - -"),
            ("*.{c,js} @a", "- - - - - - -", "- - - - - - -"),
            ("* @a\n/docs/", "a a - - a a a", "a a - - a a a"),
            ("*.js @a # not @b", "- a - - a - -", "- ab - - ab - -"),
            ("*.js @a\n*.js team", "- a - - a - -", "- - - - - - -"),
            ("!/lib/\n*.js @a", "- a - - a - -", "- a - - - - -"),
            ("*.js @a\n/lib/ @A", "- a - - a a -", "- a - - a a -"),
        ] {
            assert_eq!(
                [owners(text, Dialect::GitHub), owners(text, Dialect::GitLab)],
                [github, gitlab],
                "{text}"
            );
        }
    }

    #[test]
    fn each_of_gitlabs_sections_has_its_own_last_match() {
        let text =
            "* @a\n[Web][2] @b\n*.js\n/docs/ @c\n^[Lib] @d\n/lib/\n!*.js\n[WEB]\n/docs/deep/ @e";
        assert!(Dialect::of("CODEOWNERS", text) == Some(Dialect::GitLab));
        assert_eq!(owners(text, Dialect::GitLab), "a ab ac ae ab ad a");
    }
}
