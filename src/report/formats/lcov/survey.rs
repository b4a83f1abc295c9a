//! A quick first pass over a large shard for its paths alone, where it can't join a pool.
//!
//! With those placed beforehand, each section merges straight into the model, so memory follows
//! the distinct lines and not the size or number of shards.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use foldhash::HashSet;
use memchr::memmem;
use rayon::prelude::*;

use crate::report::input::LARGEST_REPORT;
use crate::text::decode;

const STRIDE: u64 = 256 * 1024;
/// Each block is read with this much of its neighbours, to hold the lines that cross its ends.
const MARGIN: u64 = 4096;

/// Whether it is a plain tracefile, which can be read twice, and has newlines to find its paths by.
pub fn is_possible(path: &Path) -> bool {
    let mut head = Vec::new();
    // Looking into a pipe would take its first bytes.
    path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_REPORT)
        && File::open(path).and_then(|file| file.take(MARGIN).read_to_end(&mut head)).is_ok()
        && head.contains(&b'\n')
        && super::detect(&head)
}

/// Sorted and distinct; `None` if one is too long to be found this way.
pub fn paths(path: &Path) -> Option<Vec<String>> {
    paths_in_blocks(path, (0..path.metadata().ok()?.len().div_ceil(STRIDE)).collect())
}

/// As `paths`, from a few places in the file.
pub fn sample(path: &Path) -> Option<Vec<String>> {
    let blocks = path.metadata().ok()?.len() / STRIDE;
    paths_in_blocks(path, vec![0, blocks / 3, blocks * 2 / 3])
}

fn paths_in_blocks(path: &Path, blocks: Vec<u64>) -> Option<Vec<String>> {
    let survey = |(file, block): &mut (Option<File>, Vec<u8>), index: u64| {
        let (file, start) = (file.as_mut()?, (index * STRIDE).saturating_sub(MARGIN));
        block.clear();
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.take(STRIDE + 2 * MARGIN).read_to_end(block))
            .ok()?;
        let own = (index * STRIDE - start) as usize;
        let marks =
            memmem::find_iter(block, "F:").filter(|at| (own..own + STRIDE as usize).contains(at));
        let mut paths = Vec::new();
        for at in marks.filter(|&at| at > 0 && matches!(block[at - 1], b'S' | b'K')) {
            let before = block[..at - 1].rsplit(|&byte| byte == b'\n').next()?.trim_ascii_start();
            if before.is_empty() || before == "\u{feff}".as_bytes() {
                let end = at + memchr::memchr(b'\n', &block[at..])?;
                paths.push(decode(block[at + 2..end].trim_ascii()).into_owned());
            }
        }
        Some(paths)
    };
    let open = || (File::open(path).ok(), Vec::with_capacity((STRIDE + 2 * MARGIN) as usize + 1));
    let found: Vec<Vec<String>> =
        blocks.into_par_iter().map_init(open, survey).collect::<Option<_>>()?;
    let distinct: HashSet<String> = found.into_iter().flatten().collect();
    let mut paths = Vec::from_iter(distinct);
    paths.sort_unstable();
    Some(paths)
}
