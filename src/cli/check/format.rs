//! The formats of a verdict: the registry behind `--format` and `--output`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::{console, output, progress};
use crate::diagnostic::Result;
use crate::evidence::{Workspace, shown_source};
use crate::forge::CiRun;
use crate::gate::Evidence;
use crate::render::published::Verdict;
use crate::render::{badge, gitlab, html, json, junit, markdown, sarif, text};
use crate::report::Measurement;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Badge,
    Sarif,
    Junit,
    Gitlab,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub format: Format,
    pub path: PathBuf,
}

impl Output {
    pub fn parse(text: &str) -> Result<Output, String> {
        let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
        let (format, path) = parts.ok_or("write it as FORMAT=FILE, such as `json=verdict.json`")?;
        let format = Format::from_str(format, true).map_err(|_| {
            let values = Format::value_variants().iter().filter_map(Format::to_possible_value);
            format!(
                "the formats are {}",
                values.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", ")
            )
        })?;
        Ok(Output { format, path: path.into() })
    }
}

/// A verdict with all that any format may show of it.
pub struct Presentation<'a> {
    pub verdict: &'a Verdict,
    pub ci: Option<&'a CiRun>,
    /// Absent if the run could not decide.
    pub subject: Option<Subject<'a>>,
}

/// What was judged, for the formats that show more than the verdict.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub workspace: &'a Workspace,
    pub evidence: &'a Evidence<'a>,
    /// Empty unless a page is written, since it costs a request to the remote.
    pub history: &'a Result<Vec<Measurement>>,
}

impl Presentation<'_> {
    fn render(&self, format: Format, width: usize) -> String {
        let policy = self.subject.and_then(|Subject { workspace, .. }| {
            workspace.checkout.relative(workspace.policy_path()?)
        });
        let policy = policy.as_deref();
        match format {
            Format::Html => progress::during("Building the page", || self.html()),
            Format::Badge => badge::verdict(self.verdict),
            Format::Sarif => sarif::verdict(self.verdict, policy),
            Format::Junit => junit::verdict(self.verdict),
            Format::Gitlab => gitlab::verdict(self.verdict, policy),
            Format::Text => text::verdict(self.verdict, width),
            // A saved verdict may become a comment, which needs the command that reproduces it.
            Format::Json if self.ci.is_some_and(|run| run.workflow.is_some()) => {
                json::document(self.verdict)
            }
            // Elsewhere, equal coverage gives equal JSON, whichever files held it.
            Format::Json => json::document(&Verdict { command: None, ..self.verdict.clone() }),
            Format::Markdown => markdown::verdict(
                self.verdict,
                &markdown::Options::comment(self.ci.and_then(CiRun::site)),
            ),
        }
    }

    fn html(&self) -> String {
        let Some(Subject { workspace, evidence, history }) = self.subject else {
            return html::page(self.verdict, None);
        };
        let read = |path: &str| shown_source(workspace, path);
        let material = html::Material { policy: &workspace.policy, evidence, history, read: &read };
        html::page(self.verdict, Some(&material))
    }

    pub fn print(&self, format: Format) -> Result<()> {
        let text = self.render(format, console::width());
        match format {
            Format::Text | Format::Markdown => console::print(&text),
            _ => console::print_exactly(text.as_bytes()),
        }
    }

    pub fn write(&self, output: &Output) -> Result<()> {
        let text = self.render(output.format, console::DEFAULT_WIDTH);
        output::write_text(
            &output.path,
            &if output.format == Format::Text { console::without_colour(&text) } else { text },
        )
    }
}
