//! The box at the top of every page: which file or directory it shows, and its totals.

use super::markup::cells;
use crate::coverage::{Figure, Figures, Metric};

pub const LABELS: [(&str, Metric); 4] = [
    ("Lines:", Metric::Lines),
    ("Functions:", Metric::Symbols),
    ("Branches:", Metric::Branches),
    ("MC/DC:", Metric::Mcdc),
];

pub struct Header {
    /// Empty on the top index.
    pub path: String,
    /// Known to be a file's page. Without functions, a file's breadcrumb looks like a directory's.
    pub is_file: bool,
    pub totals: Figures,
}

/// The figure in `values`, which stand under `headings`. Empty cells are zeros.
pub fn figure<S: AsRef<str>>(headings: &[S], values: &[S]) -> Option<Figure> {
    let under = |heading: &str| {
        let at = headings.iter().position(|own| own.as_ref() == heading)?;
        match values.get(at)?.as_ref().trim_start_matches('-') {
            "" => Some(0),
            number => number.parse::<u64>().ok(),
        }
    };
    let total = under("Total")?;
    let covered = under("Hit").or_else(|| total.checked_sub(under("Missed")?))?;
    (covered <= total).then_some(Figure::new(covered, total))
}

/// `top level - src/core - cart.cpp` as `src/core/cart.cpp`.
pub fn breadcrumb_path(view: &str) -> String {
    let view = view.trim().strip_prefix("top level").unwrap_or(view).trim_start_matches([' ', '-']);
    view.trim().replacen(" - ", "/", 1)
}

impl Header {
    pub fn from_html(html: &str) -> Result<Header, String> {
        let mut rows: Vec<Vec<(&str, String)>> = Vec::new();
        for cell in cells(html) {
            if cell.starts_row || rows.is_empty() {
                rows.push(Vec::new());
            }
            match (cell.class(), rows.len(), rows.last_mut()) {
                ("ruler", 4.., _) => break,
                (class, _, Some(row)) => row.push((class, cell.text())),
                _ => {}
            }
        }
        let of_class = |row: &[(&str, String)], prefix: &str| -> Vec<String> {
            row.iter()
                .filter(|(class, _)| class.starts_with(prefix))
                .map(|(_, text)| text.clone())
                .collect()
        };
        let first = rows.iter().find(|row| row.iter().any(|(_, text)| text == "Current view:"));
        let first = first.ok_or("the page has no `Current view:` header")?;
        let (view, headings) =
            (of_class(first, "headerValue").concat(), of_class(first, "headerCovTableHead"));
        let mut totals = Figures::default();
        for (row, (label, metric)) in rows.iter().flat_map(|row| LABELS.map(|label| (row, label))) {
            if let Some(at) = row.iter().position(|cell| cell.0 == "headerItem" && cell.1 == label)
            {
                let values: Vec<_> = row[at + 1..].iter().map(|(_, text)| text.clone()).collect();
                let found = figure(&headings, &values);
                totals.set(
                    metric,
                    found.ok_or(format!("the header's `{label}` row has no valid counts"))?,
                );
            }
        }
        let tabs = view.rfind("(source");
        let is_file = tabs.is_some() || html.contains("<pre class=\"source\">");
        Ok(Header { path: breadcrumb_path(&view[..tabs.unwrap_or(view.len())]), is_file, totals })
    }
}
