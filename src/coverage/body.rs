//! Which lines belong to which function, and what follows from that: its own figures, its removal.

use super::items::{Item, count, within};
use super::{ExclusionKind, Figure, MeasuredFile, Metric, Point};
use crate::symbol::is_local;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub first: u32,
    pub last: u32,
    /// A lambda with no end line, whose `last` may reach into the function around it.
    pub uncertain: bool,
}

impl Body {
    /// Only the lines that are surely its own.
    pub fn certain(self) -> Body {
        if self.uncertain { Body { last: self.first, ..self } } else { self }
    }

    pub fn contains(&self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

impl MeasuredFile {
    /// The body of each function, where its start is known.
    ///
    /// Without an end line, a body runs up to the next function that isn't nested in it.
    pub fn bodies(&self) -> Vec<Option<Body>> {
        let mut bodies = vec![None; self.functions.len()];
        let all_have_ends = self.functions.iter().all(|function| function.end > 0);
        let (mut next, mut next_outer, mut at) = (u32::MAX, u32::MAX, self.functions.len());
        for same_line in self.functions.chunk_by(|a, b| a.line == b.line).rev() {
            let (first, mut has_outer) = (same_line[0].line, false);
            at -= same_line.len();
            for (body, function) in bodies[at..].iter_mut().zip(same_line).filter(|_| first > 0) {
                let local = !all_have_ends
                    && function.symbols(&self.data).take(1).any(|s| is_local(s.name));
                has_outer |= !local;
                let first = function.in_source.as_ref().map_or(first, |own| own.body_start);
                *body = Some(match function.end {
                    0 => {
                        let last = if local { next } else { next_outer };
                        let last =
                            if function.hits == 0 { self.end_of_unrun(first, last) } else { last };
                        Body { first, last, uncertain: local }
                    }
                    last => Body { first, last, uncertain: false },
                });
            }
            next = first.saturating_sub(1);
            next_outer = if has_outer { next } else { next_outer };
        }
        bodies
    }

    /// Where a function that never ran must end: later lines that ran belong to code with no
    /// record of its own, such as a function that is always inlined.
    fn end_of_unrun(&self, first: u32, last: u32) -> u32 {
        let lines = within(&self.data.lines, first, last);
        match lines.iter().position(|line| line.figure().covered > 0) {
            // If even its first line ran, the function was itself inlined or shares that line.
            None | Some(0) => last,
            Some(ran) => lines[ran].number - 1,
        }
    }

    /// The figure for a range of lines; `None` where the reports don't place the metric's items.
    pub fn figure_within(&self, metric: Metric, first: u32, last: u32) -> Option<Figure> {
        let data = &self.data;
        let figure = match metric {
            Metric::Lines => count(within(&data.lines, first, last)),
            Metric::Branches => count(within(&data.branches, first, last)),
            Metric::Mcdc => count(within(&data.mcdc, first, last)),
            Metric::Statements => count(within(&data.statements, first, last)),
            Metric::Functions | Metric::Symbols | Metric::Regions => return None,
        };
        self.has_detail(metric).then_some(figure)
    }

    fn points(&self, metric: Metric) -> &[Point] {
        match metric {
            Metric::Branches => &self.data.branches,
            Metric::Mcdc => &self.data.mcdc,
            Metric::Statements => &self.data.statements,
            _ => &[],
        }
    }

    /// Each line that has items of the metric, in order, with their figure.
    pub fn figures_by_line(&self, metric: Metric) -> Vec<(u32, Figure)> {
        match metric {
            Metric::Lines => {
                self.data.lines.iter().map(|line| (line.number, line.figure())).collect()
            }
            _ => self
                .points(metric)
                .chunk_by(|a, b| a.line == b.line)
                .map(|same| (same[0].line, count(same)))
                .collect(),
        }
    }

    /// The lines that have any item but a function, sorted.
    pub fn lines_with_items(&self) -> Vec<u32> {
        let data = &self.data;
        let points = data.branches.iter().chain(&data.mcdc).chain(&data.statements);
        let mut lines = Vec::from_iter(data.lines.iter().map(|line| line.number));
        lines.extend(points.map(|point| point.line));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The figure of each of the metric's items on the line, in order.
    pub fn items_on(&self, metric: Metric, line: u32) -> Vec<Figure> {
        if metric.counts_functions() {
            let from = &self.functions[self.functions.partition_point(|own| own.line < line)..];
            let on_line = from.iter().take_while(|function| function.line == line);
            return on_line.map(|function| function.figure(&self.data, metric)).collect();
        }
        match metric {
            Metric::Lines => {
                within(&self.data.lines, line, line).iter().map(Item::figure).collect()
            }
            _ => within(self.points(metric), line, line).iter().map(Item::figure).collect(),
        }
    }

    /// How many points of a line ran here and not on `later`'s line; `None` if they don't pair up.
    pub fn points_lost(
        &self,
        metric: Metric,
        line: u32,
        later: &MeasuredFile,
        later_line: u32,
    ) -> Option<u64> {
        let (before, after) = (
            within(self.points(metric), line, line),
            within(later.points(metric), later_line, later_line),
        );
        let pairs = || before.iter().zip(after);
        let is_same = |(a, b): (&Point, &Point)| {
            a.numbering == b.numbering && a.numbering.has_identity() && a.weight == b.weight
        };
        let lost =
            pairs().filter(|(a, b)| a.hits > 0 && b.hits == 0).map(|(a, _)| u64::from(a.weight));
        (!before.is_empty() && before.len() == after.len() && pairs().all(is_same))
            .then(|| lost.sum())
    }

    /// Removes the functions at these sorted indexes, with their lambdas, lines and branches.
    pub fn remove_functions(&mut self, indexes: &[usize]) {
        let bodies = self.bodies();
        let is_removed = |index: usize| indexes.binary_search(&index).is_ok();
        // A generated function may sit on a line of a real one, which must keep its body.
        let shares_start = |body: &Body| {
            let from = self.functions.partition_point(|function| function.line < body.first);
            let same_line = self.functions[from..].iter().take_while(|f| f.line == body.first);
            (from..from + same_line.count())
                .any(|other| !is_removed(other) && !self.is_nested(other))
        };
        let spans = indexes.iter().filter_map(|&index| bodies[index]);
        let spans: Vec<Body> =
            spans.filter(|body| !body.uncertain && !shares_start(body)).collect();
        let is_inside = |line: u32| {
            spans[..spans.partition_point(|body| body.first <= line)]
                .iter()
                .rev()
                .take(8)
                .any(|body| body.contains(line))
        };
        let goes: Vec<bool> = (0..self.functions.len())
            .map(|index| {
                is_removed(index) || is_inside(self.functions[index].line) && self.is_nested(index)
            })
            .collect();
        // Lines of a function that stays are never removed, even inside a span.
        let staying =
            (0..goes.len()).filter(|&index| !goes[index]).filter_map(|index| bodies[index]);
        let staying: Vec<Body> = staying.filter(|body| is_inside(body.first)).collect();
        let stays = |line: u32| !is_inside(line) || staying.iter().any(|body| body.contains(line));

        self.recount(ExclusionKind::Functions, |file| {
            let mut goes = goes.iter();
            file.excluded.extend(file.functions.extract_if(.., |_| goes.next() == Some(&true)));
            file.data.lines.retain(|line| stays(line.line()));
            for points in [&mut file.data.branches, &mut file.data.mcdc, &mut file.data.statements]
            {
                points.retain(|point| stays(point.line));
            }
        });
    }

    /// Removes symbols of a function; false, removing nothing, if that would leave it none.
    pub fn remove_some_symbols(&mut self, function: usize, symbols: &[u32]) -> bool {
        let kept =
            self.functions[function].with_only(&self.data, |symbol| !symbols.contains(&symbol));
        let any_left = !kept.symbols.is_empty();
        if any_left {
            self.recount(ExclusionKind::Functions, |file| file.functions[function] = kept);
        }
        any_left
    }

    pub fn remove_exception_branches(&mut self) {
        if self.data.branches.iter().any(|branch| branch.exception) {
            self.recount(ExclusionKind::ExceptionBranches, |file| {
                file.data.branches.retain(|branch| !branch.exception)
            });
        }
    }

    fn is_nested(&self, function: usize) -> bool {
        self.functions[function].symbols(&self.data).take(1).any(|symbol| is_local(symbol.name))
    }

    /// Takes what `removal` removes out of the figures, which may include unlisted items.
    pub(super) fn recount(&mut self, kind: ExclusionKind, removal: impl FnOnce(&mut Self)) {
        let before = Metric::ALL.map(|metric| self.listed(metric));
        removal(self);
        for (metric, before) in Metric::ALL.into_iter().zip(before) {
            let removed = before.without(self.listed(metric));
            if let Some(figure) = self.figures.get(metric).filter(|_| removed.total > 0) {
                self.figures.set(metric, figure.without(removed));
                self.left_out.figures.entry(kind).or_default().add(metric, removed);
            }
        }
    }
}
