//! A Markdown page under construction: tables and lists with a row limit, and links to sources.

use super::escape::{cell, code, url_path};
use crate::render::published::Verdict;
use crate::spelling::is_absolute;
use crate::wording::counted;

pub struct Page<'a> {
    pub text: String,
    pub most_rows: usize,
    repository: Option<&'a str>,
    verdict: &'a Verdict,
}

fn commit_id(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|id| {
        (7..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

impl<'a> Page<'a> {
    pub fn new(verdict: &'a Verdict, repository: Option<&'a str>, most_rows: usize) -> Self {
        Page { text: String::new(), most_rows, repository, verdict }
    }

    pub fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += &format!("{markdown}\n\n");
        }
    }

    /// `title` is HTML, so it must hold none of the user's text.
    pub fn details(&mut self, title: &str, is_open: bool, content: impl FnOnce(&mut Self)) {
        let open = if is_open { " open" } else { "" };
        self.paragraph(&format!("<details{open}><summary>{title}</summary>"));
        content(self);
        self.paragraph("</details>");
    }

    /// A heading that starts with `>` aligns its column right. `count` is how many rows there are.
    pub fn table<S: AsRef<str>>(
        &mut self,
        headings: &[S],
        rows: impl Iterator<Item = Vec<String>>,
        count: usize,
        noun: &str,
    ) {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let headings = || headings.iter().map(AsRef::as_ref);
        let mut lines = vec![
            line(headings().map(|heading| heading.trim_start_matches('>').to_owned()).collect()),
            line(
                headings()
                    .map(|heading| if heading.starts_with('>') { "--:" } else { ":--" }.to_owned())
                    .collect(),
            ),
        ];
        lines.extend(
            rows.take(self.most_rows).map(|row| line(row.iter().map(|text| cell(text)).collect())),
        );
        self.paragraph(&lines.join("\n"));
        self.note_omitted(count, noun);
    }

    pub fn list(&mut self, items: impl Iterator<Item = String>, count: usize, noun: &str) {
        let items: Vec<_> = items.take(self.most_rows).map(|item| format!("- {item}")).collect();
        self.paragraph(&items.join("\n"));
        self.note_omitted(count, noun);
    }

    fn note_omitted(&mut self, count: usize, noun: &str) {
        if count > self.most_rows {
            self.paragraph(&format!(
                "… and {}.",
                counted(count - self.most_rows, &format!("more {noun}"))
            ));
        }
    }

    /// The commit as its author knows it: on a pull request, the head and not GitHub's merge.
    pub fn commit(&self) -> Option<String> {
        let commit = commit_id(&self.verdict.head).or(commit_id(&self.verdict.commit))?;
        let short = code(&commit[..7]);
        Some(
            self.repository
                .map_or(short.clone(), |url| format!("[{short}]({url}/commit/{commit})")),
        )
    }

    /// `label` as code, linked to the source where the repository and commit are known.
    ///
    /// A link must pair a commit with its own numbering, so it goes to the head only with `in_head`.
    pub fn source(
        &self,
        label: &str,
        path: Option<&str>,
        lines: Option<(u32, u32)>,
        in_head: Option<(u32, u32)>,
    ) -> String {
        let is_inside = |path: &String| {
            !is_absolute(path) && path.len() < 1024 && !path.split('/').any(|part| part == "..")
        };
        let path = path.map(|path| self.verdict.repository_path(path)).filter(is_inside);
        let (commit, lines) = match commit_id(&self.verdict.head).filter(|_| in_head.is_some()) {
            Some(head) => (Some(head), in_head),
            None => (commit_id(&self.verdict.commit).or(commit_id(&self.verdict.head)), lines),
        };
        let (Some(repository), Some(commit), Some(path)) = (self.repository, commit, path) else {
            return code(label);
        };
        let anchor = match lines {
            Some((first, last)) if last > first => format!("#L{first}-L{last}"),
            Some((first, _)) => format!("#L{first}"),
            None => String::new(),
        };
        format!("[{}]({repository}/blob/{commit}/{}{anchor})", code(label), url_path(&path))
    }
}
