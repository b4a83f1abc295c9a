//! How well a pattern's tree fits a function's.

use super::grammar::parse_type;
use super::name::{Base, Component, Declarator, Name, Qualifiers, Signature, Type};
use super::standard::{expansions, typedef_of};
use super::token::tokenize;

/// How much a pattern left unsaid. Among one function's overloads, only the closest are selected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit(u32);

impl Fit {
    pub const EXACT: Fit = Fit(0);
    const LOOSE: Fit = Fit(1);
    /// Outweighs any looseness in the parameters' spelling.
    const UNQUALIFIED: Fit = Fit(1 << 12);

    fn and(self, other: Fit) -> Fit {
        Fit(self.0.saturating_add(other.0))
    }
}

fn all(mut fits: impl Iterator<Item = Option<Fit>>) -> Option<Fit> {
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

pub struct Comparison<'a> {
    /// Names that the pattern declares as template parameters.
    pub placeholders: &'a [String],
    /// Compare names alone, to tell a wrong overload from an unknown function.
    pub names_only: bool,
    /// The function's template arguments, which are all that a `T` can stand for.
    pub instance: Vec<&'a Type>,
}

impl Comparison<'_> {
    pub fn name(&self, pattern: &Name, name: &Name) -> Option<Fit> {
        let ends = |want: &[Component], have: &[Component], anchored| {
            path_fit(want, have, anchored, |want, have| self.component(want, have))
        };
        match (&pattern.trait_impl, &name.trait_impl) {
            (Some(_), None) => None,
            (Some(want), Some(have)) => {
                all([ends(&want.path, &have.path, false), ends(&pattern.path, &name.path, false)]
                    .into_iter())
            }
            (None, None) => ends(&pattern.path, &name.path, pattern.global),
            (None, Some(have)) => ends(&pattern.path, &name.path, pattern.global).or_else(|| {
                let through_trait = [&have.path[..], &name.path[have.type_end..]].concat();
                ends(&pattern.path, &through_trait, pattern.global)
            }),
        }
    }

    fn component(&self, want: &Component, have: &Component) -> Option<Fit> {
        if !component_name_fits(&want.name, &have.name) {
            return self.respelt(want, have);
        }
        if self.names_only {
            return Some(Fit::EXACT);
        }
        let arguments = match (&want.arguments, &have.arguments) {
            (None, _) => Fit::EXACT,
            (Some(want), Some(have)) => self.arguments(want, have)?,
            (Some(_), None) => return None,
        };
        let signature = match (&want.signature, &have.signature) {
            (Some(want), Some(have)) => self.signature(want, have)?,
            // A C function's symbol doesn't record its parameters, and it has no overloads.
            (Some(_), None) => Fit::LOOSE,
            (None, _) => Fit::EXACT,
        };
        Some(arguments.and(signature))
    }

    /// Components whose names differ and that still mean the same.
    fn respelt(&self, want: &Component, have: &Component) -> Option<Fit> {
        if want.arguments.is_none() && typedef_of(have).is_some_and(|name| name == want.name) {
            return Some(Fit::EXACT);
        }
        if want.name == "FILE" && ["_IO_FILE", "__sFILE", "_iobuf"].contains(&&*have.name) {
            return Some(Fit::EXACT);
        }
        // A conversion's target is a type, so `operator Money` finds `operator shop::Money`.
        let target = |part: &Component| {
            let tokens = tokenize(part.name.strip_prefix("operator ")?).ok()?;
            Some(parse_type(&tokens))
        };
        let fit = self.of_type(&target(want)?, &target(have)?)?;
        Some(fit.and(self.component(&Component { name: have.name.clone(), ..want.clone() }, have)?))
    }

    /// Trailing arguments may be defaulted, and only the header knows to what.
    fn arguments(&self, want: &[Type], have: &[Type]) -> Option<Fit> {
        let omitted = have.len().checked_sub(want.len())?;
        let fit = all(want.iter().zip(have).map(|(want, have)| self.of_type(want, have)))?;
        Some(if omitted > 0 { fit.and(Fit::LOOSE) } else { fit })
    }

    fn signature(&self, want: &Signature, have: &Signature) -> Option<Fit> {
        let (mut wanted, mut had) = (&want.parameters[..], &have.parameters[..]);
        let mut fit = Fit::EXACT;
        if let [fixed @ .., pack] = wanted
            && pack.declarator.last() == Some(&Declarator::Mark("..."))
            && !self.instance.is_empty()
        {
            (wanted, had, fit) = (fixed, had.get(..fixed.len())?, Fit::LOOSE);
        }
        if wanted.len() != had.len() {
            return None;
        }
        let unsaid = |equal: bool, absent: bool| match (equal, absent) {
            (true, _) => Some(Fit::EXACT),
            (false, absent) => absent.then_some(Fit::UNQUALIFIED),
        };
        let qualifiers = [
            unsaid(want.qualifiers == have.qualifiers, want.qualifiers == Qualifiers::default()),
            unsaid(want.reference == have.reference, want.reference.is_empty()),
        ];
        let parameters = wanted.iter().zip(had).map(|(want, have)| self.of_type(want, have));
        Some(fit.and(all(parameters.chain(qualifiers))?))
    }

    fn of_type(&self, want: &Type, have: &Type) -> Option<Fit> {
        if self.is_placeholder(&want.base)
            && (matches!(want.base, Base::Text(_))
                || self.instance.iter().any(|argument| argument.base == have.base))
        {
            // `T&&` forwards anything; otherwise `T` absorbs what precedes the written marks.
            let forwards = want.declarator == [Declarator::Mark("&&")];
            let same_marks = have.declarator.ends_with(&want.declarator);
            let is_const =
                have.qualifiers.constant || have.declarator.contains(&Declarator::Mark("const"));
            return (forwards || same_marks && (is_const || !want.qualifiers.constant))
                .then_some(Fit::EXACT);
        }
        if want.qualifiers != have.qualifiers {
            return None;
        }
        let base = match (&want.base, &have.base) {
            (Base::Text(want), Base::Text(have)) => (want == have).then_some(Fit::EXACT),
            (Base::Named(want), Base::Named(have)) => self.type_name(want, have),
            (Base::Named(typedef), Base::Text(have)) => {
                let rank = expansions(&typedef.last()?.name).iter().position(|name| name == have);
                rank.map(|rank| Fit(rank as u32))
            }
            (Base::Text(_), Base::Named(_)) => None,
        };
        Some(base?.and(self.declarator(&want.declarator, &have.declarator)?))
    }

    fn is_placeholder(&self, base: &Base) -> bool {
        match base {
            Base::Text(text) => text == "auto",
            Base::Named(path) => matches!(&path[..], [only] if !self.instance.is_empty() && {
                let digits = only.name.strip_prefix(|c: char| c.is_ascii_uppercase());
                digits.is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit()))
                    || self.placeholders.contains(&only.name)
            }),
        }
    }

    /// A header names types relative to its own namespace, so a suffix is enough.
    fn type_name(&self, want: &[Component], have: &[Component]) -> Option<Fit> {
        let counts = |path: &[Component]| Some(path.last()?.arguments.as_ref()?.len());
        // The standard's defaults are already gone, so `tuple<int>` is not `tuple<int, int>`.
        if have[0].name == "std" && counts(want).is_some_and(|n| Some(n) != counts(have)) {
            return None;
        }
        let fit = path_fit(want, have, false, |want, have| self.component(want, have))?;
        Some(fit.and(Fit(have.len().saturating_sub(want.len()) as u32)))
    }

    fn declarator(&self, want: &[Declarator], have: &[Declarator]) -> Option<Fit> {
        if want.len() != have.len() {
            return None;
        }
        all(want.iter().zip(have).map(|pair| match pair {
            (Declarator::MemberOf(want), Declarator::MemberOf(have)) => self.type_name(want, have),
            (Declarator::Nested(want), Declarator::Nested(have)) => self.declarator(want, have),
            (Declarator::Call(want), Declarator::Call(have)) => self.signature(want, have),
            (Declarator::Array(size), Declarator::Array(_))
                if self.is_placeholder(&Base::Named(vec![Component::plain(size)])) =>
            {
                Some(Fit::EXACT)
            }
            (want, have) => (want == have).then_some(Fit::EXACT),
        }))
    }
}
