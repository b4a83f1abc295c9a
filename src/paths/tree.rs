//! The checkout's files, as placing sees them. Paths are relative to the root, with `/`.

use crate::diagnostic::Result;

pub trait Tree: Sync {
    /// The root as a report written on this machine would spell it, ending in `/`.
    fn prefix(&self) -> &str;
    /// Sorted. A sparse checkout has only some of them on disk.
    fn tracked(&self) -> Result<&[String]>;
    /// Neither tracked nor ignored.
    fn untracked(&self) -> Result<&[String]>;
    /// What is in a directory that exists.
    fn entries(&self, directory: &str) -> Result<Vec<(String, Entry)>>;
    /// `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub is_directory: bool,
    /// For a symbolic link that stays under the root, where it leads.
    pub target: Option<String>,
}

/// A tree that is only a list of files, such as a commit's, with another's contents.
pub struct ListedTree<'a> {
    /// Sorted.
    pub files: Vec<String>,
    pub contents: &'a dyn Tree,
}

impl Tree for ListedTree<'_> {
    fn prefix(&self) -> &str {
        self.contents.prefix()
    }

    fn tracked(&self) -> Result<&[String]> {
        Ok(&self.files)
    }

    fn untracked(&self) -> Result<&[String]> {
        Ok(&[])
    }

    fn entries(&self, directory: &str) -> Result<Vec<(String, Entry)>> {
        let start = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let beneath = self.files[self.files.partition_point(|file| *file < start)..].iter();
        let mut entries: Vec<(String, Entry)> = Vec::new();
        for rest in beneath.map_while(|file| file.strip_prefix(&start)) {
            let name = rest.split('/').next().unwrap_or(rest);
            if entries.last().is_none_or(|(last, _)| last != name) {
                entries.push((name.to_owned(), Entry { is_directory: name != rest, target: None }));
            }
        }
        Ok(entries)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.contents.read(path)
    }
}
