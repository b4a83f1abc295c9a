//! Other names for a file of the checkout: through a link, in another case, or with a bundler's query.

use foldhash::HashSet;

use super::convention::without_query;
use super::index::Index;
use super::report::{Alias, Placement};

/// Gives each placement its file's own path.
pub fn resolve(index: &Index<'_>, placements: &mut [Placement], is_windows: bool) {
    let mut found = Vec::new();
    let spelt = std::cell::LazyCell::new(|| {
        placements.iter().filter_map(|own| own.path.as_deref()).collect::<HashSet<_>>()
    });
    for (at, placement) in placements.iter().enumerate() {
        let Some((file, alias)) = placement.path.as_deref().and_then(|path| own_name(index, path))
        else {
            continue;
        };
        // Where case matters, a report that has both spellings means two files.
        if alias != Alias::LetterCase || is_windows || !spelt.contains(&*file) {
            found.push((at, file, alias));
        }
    }
    for (at, file, alias) in found {
        (placements[at].path, placements[at].alias) = (Some(file), Some(alias));
    }
}

fn own_name(index: &Index<'_>, path: &str) -> Option<(String, Alias)> {
    if index.is_on_disk(path) {
        return index.behind_link(path).map(|file| (file, Alias::Link));
    }
    let plain = without_query(path);
    let (file, alias) = if plain != path && index.exists(plain) {
        (plain.to_owned(), Alias::Query)
    } else {
        (index.in_any_case(plain).filter(|_| !index.is_tracked(path))?, Alias::LetterCase)
    };
    Some((index.behind_link(&file).unwrap_or(file), alias))
}
