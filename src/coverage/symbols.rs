//! A file's emitted functions, named as the report wrote them, with the names in one buffer.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// 0 where the report doesn't say.
    pub line: u32,
    /// 0 where the report doesn't say.
    pub end: u32,
    pub hits: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: usize,
    length: u32,
    line: u32,
    end: u32,
    /// Its place among different functions that have this name and line.
    rank: u32,
    hits: u64,
}

impl Entry {
    fn name<'a>(&self, names: &'a str) -> &'a str {
        &names[self.start..self.start + self.length as usize]
    }

    #[inline(always)]
    fn compare(&self, names: &str, other: &Entry, other_names: &str) -> Ordering {
        self.line.cmp(&other.line).then_with(|| {
            let own = &names.as_bytes()[self.start..][..self.length as usize];
            own.cmp(&other_names.as_bytes()[other.start..][..other.length as usize])
                .then(self.rank.cmp(&other.rank))
        })
    }

    fn absorb(&mut self, other: &Entry) {
        self.hits = self.hits.saturating_add(other.hits);
        self.end = self.end.max(other.end);
    }
}

/// Once consolidated, sorted by line, name and rank.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    names: String,
    entries: Vec<Entry>,
}

impl Symbols {
    pub fn push(&mut self, name: &str, line: u32, end: u32, hits: u64) {
        let (start, length) = (self.names.len(), name.len() as u32);
        self.names.push_str(name);
        self.entries.push(Entry {
            start,
            length,
            line,
            end: if end < line { 0 } else { end },
            rank: 0,
            hits,
        });
    }

    /// Takes repeats of a name on a line to be different functions, in the order they were pushed.
    /// Otherwise they add up. A merge pairs them by that order.
    pub fn rank_namesakes(&mut self) {
        let names = &self.names;
        self.entries.sort_by(|a, b| a.compare(names, b, names));
        let is_namesake =
            |a: &Entry, b: &Entry| a.line == b.line && a.line > 0 && a.name(names) == b.name(names);
        for namesakes in self.entries.chunk_by_mut(is_namesake) {
            for (rank, entry) in (0..).zip(namesakes) {
                entry.rank = rank;
            }
        }
    }

    pub fn rank(&self, index: usize) -> u32 {
        self.entries[index].rank
    }

    pub fn remove_line(&mut self, line: u32) {
        self.entries.retain(|entry| entry.line != line);
    }

    pub fn add_hits(&mut self, index: usize, hits: u64) {
        let entry = &mut self.entries[index];
        entry.hits = entry.hits.saturating_add(hits);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.names.len() + size_of_val(&self.entries[..])
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, index: usize) -> Symbol<'_> {
        let entry = &self.entries[index];
        Symbol { name: entry.name(&self.names), line: entry.line, end: entry.end, hits: entry.hits }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Symbol<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// False only if no name holds the text; far quicker than asking each.
    pub fn may_contain(&self, text: &memchr::memmem::Finder<'_>) -> bool {
        text.find(self.names.as_bytes()).is_some()
    }

    /// False only if none is a clone, whose name has a dot.
    pub(super) fn may_have_clones(&self) -> bool {
        memchr::memchr(b'.', self.names.as_bytes()).is_some()
    }

    pub fn clear(&mut self) {
        self.names.clear();
        self.entries.clear();
    }

    pub(super) fn consolidate(&mut self) {
        let names = &self.names;
        // Lines mostly come in order, and then only a few names need comparing.
        self.entries.sort_by_key(|entry| entry.line);
        for on_line in self.entries.chunk_by_mut(|a, b| a.line == b.line) {
            on_line.sort_by(|a, b| a.compare(names, b, names));
        }
        self.entries.dedup_by(|later, kept| {
            let repeated = later.compare(names, kept, names).is_eq();
            if repeated {
                kept.absorb(later);
            }
            repeated
        });
    }

    pub(super) fn merge(&mut self, others: &Symbols) {
        if self.is_empty() {
            return self.clone_from(others);
        }
        // Shards mostly list the same names, and one long comparison is quicker than many short ones.
        let place = |entry: &Entry| (entry.start, entry.length, entry.line, entry.rank);
        if self.entries.iter().map(place).eq(others.entries.iter().map(place))
            && self.names == others.names
        {
            self.entries.iter_mut().zip(&others.entries).for_each(|(own, other)| own.absorb(other));
            return;
        }
        let (known, mut at) = (self.len(), 0);
        for other in &others.entries {
            let mut order = Ordering::Greater;
            while at < known {
                order = self.entries[at].compare(&self.names, other, &others.names);
                if order.is_ge() {
                    break;
                }
                at += 1;
            }
            if order.is_eq() {
                self.entries[at].absorb(other);
                at += 1;
            } else {
                self.entries.push(Entry { start: self.names.len(), ..*other });
                self.names.push_str(other.name(&others.names));
            }
        }
        if self.len() > known {
            self.consolidate();
        }
    }
}

impl PartialEq for Symbols {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
