//! The figures of every saved commit, which outlive its baseline: numbered pages of opaque bytes, in
//! one parentless commit at `refs/covkeeper-history/ID`. A save rewrites only the last page.

use super::Store;
use super::save::Place;
use crate::diagnostic::Result;
use crate::repo::tree::{self, Entry};

/// Every save in a fresh clone fetches them all.
const MOST_PAGES: usize = 200;

/// What becomes of the last page.
pub enum Addition {
    None,
    LastPage(Vec<u8>),
    NewPage(Vec<u8>),
}

impl Store<'_> {
    pub fn series_name(&self) -> String {
        format!("refs/covkeeper-history/{}", self.id)
    }

    /// Those that are only here come first, and then the remote's; each oldest first.
    pub fn pages(&self) -> Result<Vec<Vec<u8>>> {
        let places = [Some(Place::Local), self.history.remote.as_ref().map(Place::Remote)];
        let mut pages = Vec::new();
        for place in places.into_iter().flatten() {
            let entries =
                self.page_entries(self.object_at(place, &self.series_name())?.as_deref())?;
            let objects: Vec<&str> = entries.iter().map(|entry| &*entry.object).collect();
            pages.extend(tree::read_objects(&self.history.git, &objects)?);
        }
        Ok(pages)
    }

    fn page_entries(&self, object: Option<&str>) -> Result<Vec<Entry>> {
        let Some(object) = object else { return Ok(Vec::new()) };
        self.fetch_objects(&[object])?;
        tree::top_entries(&self.history.git, object)
    }

    /// Adds the figures of a baseline that was just saved, unless a later save has replaced that.
    /// `add` gets the last page, and is called again after each lost race.
    pub fn extend_series(
        &self,
        saved: &super::SavedRef,
        push: bool,
        add: &dyn Fn(Option<&[u8]>) -> Result<Addition>,
    ) -> Result<()> {
        let (git, place) = (&self.history.git, self.place(push)?);
        let successor = |old: Option<&str>| {
            if self.object_at(place, &saved.name)?.is_some_and(|now| now != saved.object) {
                return Ok(None);
            }
            let entries = self.page_entries(old)?;
            let last = entries.last().map(|entry| entry.read(git)).transpose()?;
            let mut pages = Vec::from_iter(entries.into_iter().map(|own| (own.path, own.object)));
            let number = pages.last().and_then(|(name, _)| name.parse::<u64>().ok()).unwrap_or(0);
            let (number, page) = match add(last.as_deref())? {
                Addition::None => return Ok(None),
                Addition::LastPage(page) => {
                    pages.pop();
                    (number, page)
                }
                Addition::NewPage(page) => (number + 1, page),
            };
            pages.push((format!("{number:08}"), self.write_blob(&page)?));
            let kept = &pages[pages.len().saturating_sub(MOST_PAGES)..];
            self.write_commit(kept, "coverage history").map(Some)
        };
        self.update(place, &self.series_name(), &successor).map(drop)
    }
}
