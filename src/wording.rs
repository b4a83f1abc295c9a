//! Small pieces of English that messages share.

/// `15999` as `15,999`.
pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 file`, `2 files`, `3 branches`, `4 directories`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {}", number(count), if count == 1 { noun.to_owned() } else { plural(noun) })
}

pub fn plural(noun: &str) -> String {
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{stem}ries"),
        None if noun.ends_with("ch") => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// The first `most` items in backticks, and how many were left out.
pub fn listed<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let mut shown: Vec<_> =
        items.iter().take(most).map(|item| format!("`{}`", item.as_ref())).collect();
    if items.len() > most {
        shown.push(format!("{} more", number((items.len() - most) as u64)));
    }
    match shown.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => shown.concat(),
    }
}

/// `line 4`, or `lines 4-6, 9 and 2 more ranges`.
pub fn line_ranges(ranges: &[(u32, u32)], most: usize) -> String {
    let range = |&(first, last): &(u32, u32)| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let shown: Vec<_> = ranges.iter().take(most).map(range).collect();
    let noun = if matches!(ranges, [(first, last)] if first == last) { "line" } else { "lines" };
    let rest = (ranges.len() > most)
        .then(|| format!(" and {}", counted(ranges.len() - most, "more range")));
    format!("{noun} {}{}", shown.join(", "), rest.unwrap_or_default())
}

/// The start of a long text, for quoting in a message.
pub fn abridged(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

/// From 0 to 1: how likely it is that one is a misspelling of the other.
pub fn similarity(a: &str, b: &str) -> f64 {
    // Edit distance is quadratic, and nobody misspells a kilobyte.
    if a.len().max(b.len()) > 1024 {
        return 0.0;
    }
    let longer = a.chars().count().max(b.chars().count()).max(1);
    1.0 - strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase()) as f64 / longer as f64
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (similarity(word, candidate), candidate));
    let close = scored.filter(|(score, _)| *score >= 0.5);
    close
        .max_by(|a, b| {
            a.0.total_cmp(&b.0)
                .then(a.1.starts_with(word).cmp(&b.1.starts_with(word)))
                .then(b.1.cmp(a.1))
        })
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_english() {
        assert_eq!(counted(1, "branch"), "1 branch");
        assert_eq!(counted(1_234_567, "branch"), "1,234,567 branches");
        assert_eq!(counted(0, "directory"), "0 directories");
    }

    #[test]
    fn a_cut_list_says_how_many_are_left() {
        assert_eq!(listed(&["a"], 2), "`a`");
        assert_eq!(listed(&["a", "b"], 2), "`a` and `b`");
        assert_eq!(listed(&["a", "b", "c", "d"], 2), "`a`, `b` and 2 more");
    }
}
