//! A repository's web pages, to link to.

use super::escape::url_path;

/// Each holds the repository's address.
pub enum Site {
    GitHub(String),
    GitLab(String),
}

impl Site {
    pub(super) fn commit(&self, commit: &str) -> String {
        format!("{}/commit/{commit}", self.pages())
    }

    pub(super) fn file(&self, commit: &str, path: &str, lines: Option<(u32, u32)>) -> String {
        let anchor = match (lines, self) {
            (Some((first, last)), Site::GitHub(_)) if last > first => format!("#L{first}-L{last}"),
            (Some((first, last)), Site::GitLab(_)) if last > first => format!("#L{first}-{last}"),
            (Some((first, _)), _) => format!("#L{first}"),
            (None, _) => String::new(),
        };
        format!("{}/blob/{commit}/{}{anchor}", self.pages(), url_path(path))
    }

    fn pages(&self) -> String {
        match self {
            Site::GitHub(url) => url.clone(),
            Site::GitLab(url) => format!("{url}/-"),
        }
    }
}
