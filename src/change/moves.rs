//! Blocks that were removed in one place and added unchanged in another are not new code.

use foldhash::HashMap;

use super::file::{FileChange, Move, Range, push_line};

const SHORTEST_BLOCK: usize = 5;
/// Five lines of braces and blanks turn up in any two places by chance.
const FEWEST_LETTERS: usize = 10;

type Text = Box<[u8]>;

/// A run of removed lines; each can account for one added line, so a second copy is new.
struct Source<'a> {
    file: usize,
    start: u32,
    lines: &'a [Text],
    used: Vec<bool>,
}

fn is_distinctive(window: &[Text]) -> bool {
    let letters =
        window.iter().flat_map(|line| line.iter()).filter(|byte| byte.is_ascii_alphanumeric());
    letters.take(FEWEST_LETTERS).count() == FEWEST_LETTERS
}

/// Fills in each file's `moves`, `moved_in` and `new_code`.
pub fn detect(files: &mut [FileChange]) {
    let edits = files
        .iter()
        .enumerate()
        .flat_map(|(file, change)| change.edits.iter().map(move |edit| (file, edit)));
    let sources = edits.clone().map(|(file, edit)| Source {
        file,
        start: edit.old_start,
        lines: &edit.removed,
        used: vec![false; edit.removed.len()],
    });
    let mut sources: Vec<Source<'_>> = sources.collect();
    let mut windows = HashMap::<&[Text], Vec<(usize, usize)>>::default();
    for (index, source) in sources.iter().enumerate().rev() {
        for (offset, window) in source.lines.windows(SHORTEST_BLOCK).enumerate().rev() {
            windows.entry(window).or_default().push((index, offset));
        }
    }
    let mut moves: Vec<(usize, Move)> = Vec::new();
    let mut new_code: Vec<Vec<Range>> = vec![Vec::new(); files.len()];
    for (file, edit) in edits {
        let mut at = 0;
        while at < edit.added.len() {
            let (rest, line) = (&edit.added[at..], edit.new_start + at as u32);
            let places = rest
                .get(..SHORTEST_BLOCK)
                .filter(|window| is_distinctive(window))
                .and_then(|window| windows.get_mut(window));
            let is_free = |&(index, offset): &(usize, usize)| {
                !sources[index].used[offset..][..SHORTEST_BLOCK].contains(&true)
            };
            let Some((index, offset)) =
                places.and_then(|places| std::iter::from_fn(|| places.pop()).find(is_free))
            else {
                push_line(&mut new_code[file], line);
                at += 1;
                continue;
            };
            let source = &mut sources[index];
            let pairs = source.lines[offset..].iter().zip(rest).zip(&source.used[offset..]);
            let length = pairs.take_while(|((old, new), used)| old == new && !**used).count();
            source.used[offset..][..length].fill(true);
            moves.push((
                source.file,
                Move { from: source.start + offset as u32, length: length as u32, file, to: line },
            ));
            at += length;
        }
    }
    moves.sort_by_key(|(_, block)| block.from);
    for (origin, block) in moves {
        files[origin].moves.push(block);
        files[block.file].moved_in += u64::from(block.length);
    }
    for (file, new_code) in files.iter_mut().zip(new_code) {
        // What a diff won't show may be anything, so all of it counts as touched.
        file.new_code = if file.is_binary { vec![(1, u32::MAX)] } else { new_code };
    }
}
