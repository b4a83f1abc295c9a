//! How well a pattern fits a function, and the comparison of names and paths.

use super::name::Component;

/// How much a pattern left unsaid. Among one function's overloads, only the closest are selected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    distance: u32,
    doubt: Doubt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    #[default]
    None,
    /// It fits only on a less usual platform, or with other marks on a template's parameter.
    Stretched,
    /// It fits by one of several things that the source may mean by a name.
    Ambiguous,
}

impl Fit {
    pub const EXACT: Fit = Fit::at(0);
    pub(super) const LOOSE: Fit = Fit::at(1);
    pub(super) const AMBIGUOUS: Fit = Fit { distance: 1, doubt: Doubt::Ambiguous };
    /// A type of that name, in a scope that is not around the function.
    pub(super) const OUT_OF_SCOPE: Fit = Fit::at(1 << 5);
    /// `T` for `const T&`.
    pub(super) const BY_REFERENCE: Fit = Fit { distance: 1 << 5, doubt: Doubt::Stretched };
    /// `T` for `T*`, or `T&&` for `const T&`.
    pub(super) const OTHER_MARKS: Fit = Fit { distance: 1 << 6, doubt: Doubt::Stretched };
    /// A template's instance, where the pattern shows no sign of a template.
    pub(super) const INSTANCE: Fit = Fit::at(1 << 9);
    /// Outweighs any looseness in the parameters' spelling.
    pub(super) const UNQUALIFIED: Fit = Fit::at(1 << 12);

    pub(super) const fn at(distance: usize) -> Fit {
        Fit { distance: distance as u32, doubt: Doubt::None }
    }

    /// By a standard typedef's expansion of that rank.
    pub(super) fn on_platform(rank: usize) -> Fit {
        Fit { doubt: if rank == 0 { Doubt::None } else { Doubt::Stretched }, ..Fit::at(1 + rank) }
    }

    pub(super) fn and(self, other: Fit) -> Fit {
        let distance = self.distance.saturating_add(other.distance);
        Fit { distance, doubt: self.doubt.max(other.doubt) }
    }

    pub(super) fn is_guess(self) -> bool {
        self.doubt != Doubt::None
    }

    pub(super) fn is_ambiguous(self) -> bool {
        self.doubt == Doubt::Ambiguous
    }

    /// Whether only the meaning of an ambiguous name could decide between the two.
    pub fn is_undecided_against(self, other: Fit) -> bool {
        [self.doubt, other.doubt] == [Doubt::Ambiguous; 2]
            && self.beside_types() == other.beside_types()
    }

    /// Whether it is `best`, but for a guess at a parameter's type.
    pub fn is_variant_of(self, best: Fit) -> bool {
        self.doubt != Doubt::None && self.beside_types() == best.beside_types()
    }

    /// Whether it is the closer one, whatever the guesses in it are worth.
    pub(super) fn is_surely_closer_than(self, other: Fit) -> bool {
        self < other && (!self.is_guess() || self.beside_types() < other.beside_types())
    }

    fn beside_types(self) -> u32 {
        self.distance / Fit::INSTANCE.distance
    }
}

pub fn all(mut fits: impl Iterator<Item = Option<Fit>>) -> Option<Fit> {
    fits.try_fold(Fit::EXACT, |sum, fit| Some(sum.and(fit?)))
}

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn component_name_fits(pattern: &str, text: &str) -> bool {
    if !has_wildcard(pattern) {
        return pattern == text;
    }
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or(""), pieces.next_back().unwrap_or(""));
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.is_some_and(|middle| {
        pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}

pub fn has_wildcard(name: &str) -> bool {
    name.contains('*') && !is_operator(name)
}

pub fn is_operator(name: &str) -> bool {
    let rest = name.strip_prefix("operator");
    rest.is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// The closest way for `pattern` to spell the end of a path, or all of it if `anchored`.
pub fn path_fit<T>(
    pattern: &[Component],
    path: &[T],
    anchored: bool,
    fits: impl Fn(&Component, &T) -> Option<Fit>,
) -> Option<Fit> {
    if !pattern.iter().any(|part| part.name == "**") {
        let skipped = path.len().checked_sub(pattern.len()).filter(|&n| n == 0 || !anchored)?;
        return all(pattern
            .iter()
            .zip(&path[skipped..])
            .rev()
            .map(|(want, have)| fits(want, have)));
    }
    // `best[n]`: the pattern so far against the first n components.
    let mut best: Vec<_> =
        (0..=path.len()).map(|n| (n == 0 || !anchored).then_some(Fit::EXACT)).collect();
    for part in pattern {
        if part.name == "**" {
            for n in 1..best.len() {
                best[n] = best[n].into_iter().chain(best[n - 1]).min();
            }
        } else {
            for n in (1..best.len()).rev() {
                best[n] =
                    best[n - 1].and_then(|so_far| Some(so_far.and(fits(part, &path[n - 1])?)));
            }
            best[0] = None;
        }
    }
    best[path.len()]
}
