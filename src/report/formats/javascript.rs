//! What formats that serve many languages need to know about JavaScript's functions.

use crate::coverage::FileCoverage;

const EXTENSIONS: [&str; 11] =
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"];

/// A name repeated on a line is another function here, because methods go by their bare names.
/// In a compiled language it is another copy of the same one.
pub fn separate_namesakes(path: &str, file: &mut FileCoverage) {
    let without_query = path.split_once('?').map_or(path, |(path, _)| path);
    if without_query.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
    {
        file.symbols.rank_namesakes();
    }
}
