//! Compares the versions of a change's files by their tokens: what is new, and where old code went.
//!
//! Code counts as new unless it is shown not to be. git's own alignment plays no part.

mod align;
#[cfg(test)]
mod cases;
mod functions;
mod keys;
mod lines;
mod names;
mod pairs;
mod renames;
mod runs;
mod tokens;
mod versions;

use rayon::prelude::*;

use self::keys::Version;
use self::pairs::Pairs;
use super::comparison::Comparison;

pub use versions::Versions;

/// For each file, in order.
pub fn compare(files: &[Versions<'_>]) -> Vec<Comparison> {
    let old: Vec<Version<'_>> = files.par_iter().map(|file| Version::new(&file.old)).collect();
    let new: Vec<Version<'_>> = files.par_iter().map(|file| Version::new(&file.new)).collect();
    let mut pairs = Pairs::new(&old, &new);
    // Only a move within measured code, or within unmeasured code, leaves nothing to judge.
    let may_move = |from: usize, to: usize| match (&files[from], files[to].measured) {
        (origin, Some(_)) => origin.measured.is_some() || origin.is_emptied,
        (origin, None) => from == to || origin.measured.is_none() && !origin.is_emptied,
    };
    functions::pair(&mut pairs, &may_move);
    for file in 0..files.len() {
        let old_units =
            functions::outside_paired(&old[file], |unit| pairs.successor((file, unit)).is_some());
        let new_units =
            functions::outside_paired(&new[file], |unit| pairs.origin((file, unit)).is_some());
        align::same(&mut pairs, (file, &old_units), (file, &new_units));
    }
    runs::pair(&mut pairs, &may_move);
    align::altered(&mut pairs);
    let tokens: Vec<_> =
        (0..files.len()).into_par_iter().map(|file| tokens::pair(&pairs, file)).collect();
    let renames = renames::Renames::find(&pairs, &tokens);
    lines::compare(files, &pairs, &tokens, &renames)
}

#[cfg(test)]
mod tests;
