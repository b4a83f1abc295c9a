//! An SVG badge: the line coverage, coloured by the verdict rather than by an arbitrary scale.

use super::published::Verdict;

pub fn verdict(verdict: &Verdict) -> String {
    let rate = verdict.totals.iter().next().map(|(_, figure)| figure.rate());
    let (value, colour) = match (rate, verdict.passed) {
        (Some(rate), true) => (rate, "#1a7f37"),
        (Some(rate), false) => (format!("{rate} failing"), "#cf222e"),
        (None, _) => ("unknown".to_owned(), "#6e7781"),
    };
    let (left, right) = (62, 14 + 7 * value.len());
    let (width, middle) = (left + right, left + right / 2);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="coverage: {value}">
  <title>coverage: {value}</title>
  <rect width="{width}" height="20" rx="3" fill="{colour}"/>
  <path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#424a53"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
    <text x="31" y="14">coverage</text>
    <text x="{middle}" y="14">{value}</text>
  </g>
</svg>
"##
    )
}
