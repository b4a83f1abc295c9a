//! A Markdown page under construction: tables and lists with a row limit, and links to sources.

use super::escape::{cell, code};
use super::site::Site;
use crate::render::outline;
use crate::render::published::{Span, Verdict};
use crate::spelling::is_absolute;
use crate::wording::counted;

const MOST_RANGES: usize = 8;

pub struct Page<'a> {
    pub text: String,
    pub most_rows: usize,
    folded_lines: usize,
    site: Option<&'a Site>,
    verdict: &'a Verdict,
}

fn commit_id(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|id| {
        (7..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn filled_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.is_empty()).count()
}

impl<'a> Page<'a> {
    pub fn new(verdict: &'a Verdict, site: Option<&'a Site>, most_rows: usize) -> Self {
        Page { text: String::new(), most_rows, folded_lines: 0, site, verdict }
    }

    pub fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += &format!("{markdown}\n\n");
        }
    }

    /// How many lines a reader sees so far, with a fold as one.
    pub fn visible_lines(&self) -> usize {
        filled_lines(&self.text) - self.folded_lines
    }

    /// `title` is HTML, so it must hold none of the user's text. Folds don't nest.
    pub fn fold(&mut self, title: &str, content: impl FnOnce(&mut Self)) {
        self.paragraph(&format!("<details><summary>{title}</summary>"));
        let start = self.text.len();
        content(self);
        self.paragraph("</details>");
        self.folded_lines += filled_lines(&self.text[start..]);
    }

    pub fn quote(&mut self, content: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        content(self);
        let quoted = self.text.split_off(start);
        let lines = quoted.trim_end().lines().map(|line| format!("> {line}").trim_end().to_owned());
        self.paragraph(&lines.collect::<Vec<_>>().join("\n"));
    }

    /// A heading that starts with `>` aligns its column right. `count` is how many rows there are.
    pub fn table<S: AsRef<str>>(
        &mut self,
        headings: &[S],
        rows: impl Iterator<Item = Vec<String>>,
        count: usize,
        noun: &str,
    ) {
        if count == 0 {
            return;
        }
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
        self.commit_link(&self.verdict.head).or(self.commit_link(&self.verdict.commit))
    }

    pub fn commit_link(&self, commit: &Option<String>) -> Option<String> {
        let commit = commit_id(commit)?;
        let short = code(&commit[..7]);
        Some(self.site.map_or(short.clone(), |site| format!("[{short}]({})", site.commit(commit))))
    }

    /// The spans' lines as links, the first with `prefix` in its label.
    pub fn ranges(&self, spans: &[Span], mut prefix: &str) -> String {
        let mut links = Vec::new();
        for Span { path, line, end, head, .. } in spans.iter().take(MOST_RANGES) {
            let label = format!("{prefix}{}", outline::range(head.unwrap_or((*line, *end))));
            links.push(self.source(&label, path, Some((*line, *end)), *head));
            prefix = "";
        }
        if spans.len() > MOST_RANGES {
            links.push(format!("and {} more", spans.len() - MOST_RANGES));
        }
        links.join(", ")
    }

    /// `label` as code, linked to the source where the repository and commit are known.
    pub fn source(
        &self,
        label: &str,
        path: &str,
        lines: Option<(u32, u32)>,
        in_head: Option<(u32, u32)>,
    ) -> String {
        match self.url(path, lines, in_head) {
            Some(url) => format!("[{}]({url})", code(label)),
            None => code(label),
        }
    }

    /// A link must pair a commit with its own numbering, so it goes to the head only with `in_head`.
    pub fn url(
        &self,
        path: &str,
        lines: Option<(u32, u32)>,
        in_head: Option<(u32, u32)>,
    ) -> Option<String> {
        let path = self.verdict.repository_path(path);
        if is_absolute(&path) || path.len() >= 1024 || path.split('/').any(|part| part == "..") {
            return None;
        }
        let (commit, lines) = match commit_id(&self.verdict.head) {
            Some(head) if in_head.is_some() => (head, in_head),
            head => (commit_id(&self.verdict.commit).or(head)?, lines),
        };
        Some(self.site?.file(commit, &path, lines))
    }
}
