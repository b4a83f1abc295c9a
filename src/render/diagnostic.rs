//! Errors and warnings for standard error.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::terminal::{BAD, DOUBTFUL, STRONG, paint, printable, wrap};
use crate::diagnostic::{Error, Problem, Warning};
use crate::wording::counted;

const MOST_WARNINGS: usize = 10;

pub fn error(error: &Error, width: usize) -> String {
    error
        .problems
        .iter()
        .map(|problem| self::problem(problem, width))
        .collect::<Vec<_>>()
        .join("\n")
}

fn problem(problem: &Problem, width: usize) -> String {
    let (message, help) = (printable(&problem.message), problem.help.as_deref());
    let Some(excerpt) = &problem.excerpt else {
        let help =
            help.map(|help| format!("  {} {}\n", paint(STRONG, "help:"), wrap(help, 8, 8, width)));
        return format!("{} {message}\n{}", paint(BAD, "error:"), help.unwrap_or_default());
    };
    let snippet = Snippet::source(&*excerpt.source).path(printable(&excerpt.path));
    let mut report = Level::ERROR
        .primary_title(message)
        .element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span.clone())));
    if let Some(help) = help {
        report = report.element(Level::HELP.message(wrap(help, 10, 0, width.saturating_sub(10))));
    }
    Renderer::styled().term_width(width).render(&[report]) + "\n"
}

pub fn warnings(warnings: &[Warning], width: usize) -> String {
    let line =
        |text: &str| format!("{} {}\n", paint(DOUBTFUL, "warning:"), wrap(text, 9, 2, width));
    let mut out: String =
        warnings.iter().take(MOST_WARNINGS).map(|warning| line(&warning.message)).collect();
    if warnings.len() > MOST_WARNINGS {
        out += &line(&format!(
            "{}; `--format json` lists all",
            counted(warnings.len() - MOST_WARNINGS, "more warning")
        ));
    }
    out
}
