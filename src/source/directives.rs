//! C#'s grammar parses only the first branch of an `#if`, so it is given the text without the directives.

use super::outline::{Region, RegionKind};

/// The text with those lines left blank, and the regions that they make.
pub fn take_conditionals(text: &str) -> (String, Vec<Region>) {
    let (mut rest, mut regions, mut open) =
        (String::new(), Vec::<Region>::new(), Vec::<usize>::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let directive = line.trim_start().strip_prefix('#').unwrap_or("").trim_start();
        let word = directive.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or("");
        if !matches!(word, "if" | "elif" | "else" | "endif") {
            rest += line;
            continue;
        }
        // Offsets stay as they are in the file.
        rest.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        if word != "if"
            && let Some(at) = open.pop()
        {
            regions[at].last = number - 1;
        }
        if word != "endif" {
            open.push(regions.len());
            let kind = RegionKind::Conditional(line.trim().to_owned());
            regions.push(Region { kind, first: number, last: number, opening_end: number });
        }
    }
    (rest, regions)
}
