//! An index page: a row of totals for each directory or file.

use super::header::figure;
use super::markup::{Cell, Malformed, attribute, cells};
use crate::coverage::{Figure, Figures, Metric};

pub struct Row {
    pub name: String,
    pub link: Option<String>,
    pub is_directory: bool,
    pub totals: Figures,
}

impl Row {
    /// Its path, in the index of `directory`. A directory's path ends in `/`.
    pub fn path_under(&self, directory: &str) -> String {
        let name = self.name.trim_end_matches('/');
        let separator = if directory.is_empty() { "" } else { "/" };
        let closing = if self.is_directory { "/" } else { "" };
        format!("{directory}{separator}{name}{closing}")
    }
}

/// The columns of one metric.
struct Group {
    metric: Option<Metric>,
    width: usize,
    /// 2.x only: `Rate`, `Total`, `Hit` and any differential categories.
    headings: Vec<String>,
}

pub fn is_index(html: &str) -> bool {
    html.contains("class=\"coverBar")
}

fn metric_named(heading: &str) -> Option<Metric> {
    let known = [
        ("Line", Metric::Lines),
        ("Function", Metric::Symbols),
        ("Branch", Metric::Branches),
        ("MC/DC", Metric::Mcdc),
    ];
    known.into_iter().find(|(start, _)| heading.starts_with(start)).map(|(_, metric)| metric)
}

fn width(cell: &Cell<'_>) -> usize {
    attribute(cell.tag, "colspan").and_then(|span| span.parse().ok()).unwrap_or(1)
}

pub fn rows(html: &str) -> Result<Vec<Row>, Malformed> {
    let mut table: Vec<Vec<Cell<'_>>> = Vec::new();
    // The coverage bar is a table of its own inside the row.
    for cell in cells(html).filter(|cell| cell.class() != "coverBarOutline") {
        match table.last_mut().filter(|_| !cell.starts_row) {
            Some(row) => row.push(cell),
            None => table.push(vec![cell]),
        }
    }
    let mut heads = table.iter().filter(|row| row[0].class() == "tableHead");
    let Some(top) = heads.next() else { return Ok(Vec::new()) };
    let mut subheadings = heads.next().into_iter().flatten();
    let mut group = |cell: &Cell<'_>| {
        let mut headings = Vec::new();
        while let Some(heading) =
            (headings.len() < width(cell).min(64)).then(|| subheadings.next()).flatten()
        {
            headings.extend(std::iter::repeat_n(heading.text(), width(heading).min(64)));
        }
        Group { metric: metric_named(&cell.text()), width: width(cell), headings }
    };
    let groups: Vec<_> = top[1..].iter().map(&mut group).collect();
    let lists_directories = top[0].text().starts_with("Directory");
    let entries =
        table.iter().filter(|row| matches!(row[0].class(), "coverFile" | "coverDirectory"));
    entries.map(|cells| row(cells, &groups, lists_directories)).collect()
}

fn row(cells: &[Cell<'_>], groups: &[Group], lists_directories: bool) -> Result<Row, Malformed> {
    let (link, name) = (cells[0].link().0, cells[0].text());
    let mut values = cells[1..].iter().map(Cell::text);
    let mut totals = Figures::default();
    for group in groups {
        let values: Vec<_> = values.by_ref().take(group.width).collect();
        let Some(metric) = group.metric else { continue };
        let fraction = values.iter().find_map(|value| {
            let (hit, total) = value.split_once('/')?;
            let (hit, total): (i64, u64) = (hit.trim().parse().ok()?, total.trim().parse().ok()?);
            // With `--missed`, the first number is the misses, negated; only the rate shows that of 0.
            if hit == 0
                && values.iter().any(|value| value.starts_with("100") && value.ends_with('%'))
            {
                return Some(Figure::new(total, total));
            }
            let covered = u64::try_from(hit).ok().or_else(|| total.checked_add_signed(hit))?;
            (covered <= total).then_some(Figure::new(covered, total))
        });
        let found =
            fraction.or_else(|| figure(&group.headings, &values)).ok_or_else(|| Malformed {
                offset: cells[0].offset,
                message: format!("the row for `{name}` has no valid {metric} counts"),
            })?;
        totals.set(metric, found);
    }
    let is_directory = match link {
        Some(link) => link
            .rsplit('/')
            .next()
            .is_some_and(|page| page.starts_with("index.") && !page.contains(".gcov.")),
        None => lists_directories || cells[0].class() == "coverDirectory",
    };
    Ok(Row { name, link: link.map(str::to_owned), is_directory, totals })
}
