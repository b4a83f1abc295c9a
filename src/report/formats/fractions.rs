//! Branches known only as "3 of 4 on this line", as most XML formats give them.

use crate::coverage::{Figure, FileCoverage, Numbering, Point};
use crate::report::draft::Draft;

#[derive(Default)]
pub struct Fractions(Vec<(u32, Figure)>);

impl Fractions {
    /// Repeated entries for a line add up.
    pub fn add(&mut self, line: u32, covered: u64, total: u64) -> Result<(), String> {
        if covered > total {
            return Err(format!(
                "line {line} of a source file has more branches covered than it has"
            ));
        }
        match self.0.last_mut() {
            Some((last, figure)) if *last == line => *figure += Figure::new(covered, total),
            _ => self.0.push((line, Figure::new(covered, total))),
        }
        Ok(())
    }

    /// Adds the file to the draft with these branches, and empties both for the next one.
    pub fn commit(
        &mut self,
        path: &str,
        file: &mut FileCoverage,
        draft: &Draft,
    ) -> Result<(), String> {
        self.0.sort_by_key(|(line, _)| *line);
        for same in self.0.chunk_by(|a, b| a.0 == b.0) {
            let sum: Figure = same.iter().map(|(_, figure)| *figure).sum();
            draft.expand(sum.total, 8)?;
            let point = |index| {
                Point::new(
                    Numbering::Fraction,
                    same[0].0,
                    (0, index as u32),
                    u64::from(index < sum.covered),
                )
            };
            file.branches.extend((0..sum.total).map(point));
        }
        draft.add(path, file);
        self.0.clear();
        file.clear();
        Ok(())
    }
}
