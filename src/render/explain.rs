//! `covkeeper explain`: everything known about one file or function.

use super::changed_lines::changed_lines;
use super::excluded;
use super::function_name::quoted_at;
use super::outline::waiver_label;
use super::published::{Finding, base_less};
use super::terminal::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, printable, wrap};
use crate::change::FileChange;
use crate::coverage::{Body, Figures, MeasuredFile, Metric};
use crate::gate::{Bearing, Severity};
use crate::policy::Rule;
use crate::symbol::Name;
use crate::wording::{counted, line_ranges, number};

const MOST_ITEMS: usize = 20;

pub struct Page {
    pub text: String,
    width: usize,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Page { text: String::new(), width }
    }

    pub fn title(&mut self, title: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.text += &format!("{gap}{}\n", paint(STRONG, printable(title)));
    }

    /// A label with its values, one to a line. Without values it is left out.
    pub fn field(&mut self, label: &str, values: impl IntoIterator<Item = String>) {
        let mut values: Vec<String> = values.into_iter().collect();
        if values.len() > MOST_ITEMS {
            let rest = values.split_off(MOST_ITEMS).len();
            values.push(format!("… and {} more", number(rest as u64)));
        }
        self.rows(label, &values);
    }

    fn rows(&mut self, label: &str, values: &[String]) {
        for (index, value) in values.iter().enumerate() {
            let label = format!("{:<11}", if index == 0 { label } else { "" });
            self.text +=
                &format!("  {} {}\n", paint(FAINT, label), wrap(value, 14, 16, self.width));
        }
    }

    pub fn figures(&mut self, figures: &Figures) {
        figures
            .iter()
            .for_each(|(metric, figure)| self.field(metric.heading(), [figure.to_string()]));
    }

    fn uncovered(&mut self, file: &MeasuredFile, body: Body) {
        let lines = file.data.lines.iter().filter(|line| body.contains(line.number));
        let ranges =
            crate::coverage::uncovered_ranges(lines.map(|line| (line.number, line.hits > 0)));
        self.field("Uncovered", (!ranges.is_empty()).then(|| line_ranges(&ranges, 40)));
    }

    pub fn file(&mut self, file: &MeasuredFile) {
        self.figures(&file.figures);
        self.uncovered(file, Body { first: 0, last: u32::MAX, uncertain: false });
        let name = |function: &crate::coverage::Function| {
            quoted_at(&function.name(&file.data), function.line)
        };
        self.field(
            "Never ran",
            file.functions.iter().filter(|function| function.hits == 0).map(name),
        );
        self.rows("Excluded", &excluded::in_file(file));
    }

    /// `change` is absent if the file is unchanged.
    pub fn change(&mut self, change: Option<&FileChange>, measured: Option<&MeasuredFile>) {
        let unchanged = || vec!["the change leaves it alone".to_owned()];
        self.rows(
            "Changed",
            &change.map_or_else(unchanged, |change| changed_lines(change, measured)),
        );
    }

    pub fn function(&mut self, file: &MeasuredFile, index: usize) {
        let (function, body) = (&file.functions[index], file.bodies()[index]);
        let place = match (body, function.end) {
            (None, _) => "on a line that the reports don't give".to_owned(),
            (Some(Body { first, last: u32::MAX, .. }), _) => {
                format!("from line {first} to the end")
            }
            (Some(Body { first, last, .. }), 0) => {
                format!("lines {first}-{last}, up to the next function")
            }
            (Some(Body { first, last, .. }), _) => line_ranges(&[(first, last)], 1),
        };
        self.field("Defined", [format!("in `{}`, {place}", file.name())]);
        self.field("Hits", [number(function.hits)]);
        self.field(
            "Symbols",
            function.symbols(&file.data).map(|symbol| {
                let readable = Some(Name::parse(symbol.name).to_string())
                    .filter(|readable| readable != symbol.name && function.symbols.len() > 1);
                let readable =
                    readable.map(|name| format!(", which is `{name}`")).unwrap_or_default();
                format!("{}: `{}`{readable}", counted(symbol.hits, "hit"), symbol.name)
            }),
        );
        if let Some(body) = body {
            let own = |metric| Some((metric, file.figure_within(metric, body.first, body.last)?));
            self.figures(&Metric::ALL.into_iter().filter_map(own).collect());
            self.uncovered(file, body);
        }
    }

    pub fn bearing(&mut self, bearing: &Bearing<'_>) {
        self.field("Owners", bearing.owners.iter().map(|owner| format!("`{owner}`")));
        if bearing.rules.is_empty() {
            self.field("Rules", ["none covers it".to_owned()]);
        }
        for (index, (rule, findings)) in bearing.rules.iter().enumerate().take(MOST_ITEMS) {
            let mark = match findings.iter().map(|finding| finding.severity).min() {
                Some(Severity::Error) => paint(BAD, '✗'),
                Some(Severity::Warning) => paint(DOUBTFUL, '!'),
                _ => paint(GOOD, '✓'),
            };
            let label = format!("{:<11}", if index == 0 { "Rules" } else { "" });
            self.text += &format!(
                "  {} {mark} {}\n",
                paint(FAINT, label),
                wrap(&describe(rule), 16, 18, self.width)
            );
            for finding in findings.iter().take(MOST_ITEMS).map(|own| Finding::from(*own)) {
                let waived = finding
                    .reason
                    .as_ref()
                    .map(|_| format!(" ({})", waiver_label(&finding)))
                    .unwrap_or_default();
                self.text += &format!(
                    "{:16}{}\n",
                    "",
                    wrap(&format!("{}{waived}", finding.message), 16, 18, self.width)
                );
            }
        }
        self.field(
            "",
            (bearing.rules.len() > MOST_ITEMS).then(|| {
                format!("… and {}", counted(bearing.rules.len() - MOST_ITEMS, "more rule"))
            }),
        );
        self.field(
            "Waivers",
            bearing.waivers.iter().map(|waiver| {
                let until = waiver.until.map(|day| format!(", until {day}")).unwrap_or_default();
                format!("for {}{until}: {}", waiver.subject(), waiver.reason)
            }),
        );
    }
}

fn describe(rule: &Rule) -> String {
    let mut parts = Vec::new();
    for limits in &rule.limits {
        parts.extend(limits.min.map(|min| format!("{} at least {min}", limits.metric)));
        parts.extend(
            limits
                .max_uncovered
                .map(|most| format!("at most {} uncovered", counted(most, limits.metric.noun()))),
        );
    }
    for limits in rule.patch.iter().flat_map(|patch| &patch.limits) {
        let base = limits.below_base.map(|slack| base_less("the base's", slack));
        let floor = limits.min.map(|min| min.to_string()).or(base);
        parts.extend(floor.map(|floor| format!("new {} at least {floor}", limits.metric)));
    }
    if let Some(last) = parts.last_mut() {
        *last += &format!(" {}", super::outline::unit(rule.per));
    }
    parts.extend(
        (!rule.require.is_empty()).then(|| counted(rule.require.len(), "required function")),
    );
    format!("`{}`{}{}", rule.name, if parts.is_empty() { "" } else { ": " }, parts.join(", "))
}
