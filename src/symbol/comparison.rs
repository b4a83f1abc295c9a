//! How well a pattern's tree fits a function's.

use std::cell::Cell;

use super::declarations::Declarations;
use super::fit::{Fit, all, component_name_fits, path_fit};
use super::grammar::parse_type;
use super::name::{Base, Component, Declarator, Name, Qualifiers, Signature, Type};
use super::parse::Parsed;
use super::standard::{default_arguments, typedef_of};
use super::token::tokenize;

/// Names to look up for one function. Typedefs that each have several meanings could take for ever.
const MOST_STEPS: u32 = 2000;

#[derive(Clone)]
pub struct Comparison<'a> {
    /// Names that the pattern declares as template parameters.
    pub placeholders: &'a [String],
    /// Compare names alone, to tell a wrong overload from an unknown function.
    names_only: bool,
    pub function: &'a Name,
    /// The function's template arguments, which are all that a `T` can stand for.
    pub instance: Vec<&'a Type>,
    /// Where the names of types are looked up.
    pub scope: Vec<&'a str>,
    pub declarations: &'a Declarations,
    pub progress: &'a Progress,
}

#[derive(Default)]
pub struct Progress {
    steps: Cell<u32>,
    pub used_placeholder: Cell<bool>,
}

/// A parameter's type decays, and a template argument doesn't.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Parameter,
    Argument,
}

pub fn compare(
    pattern: &Parsed,
    function: &Name,
    declarations: &Declarations,
    names_only: bool,
) -> Option<Fit> {
    let progress = Progress::default();
    let comparison = Comparison {
        placeholders: &pattern.placeholders,
        names_only,
        function,
        instance: function.instance(),
        scope: function.scope(),
        declarations,
        progress: &progress,
    };
    let fit = comparison.name(&pattern.name, function)?;
    let shows_template =
        pattern.is_template || pattern.name.is_instance() || progress.used_placeholder.get();
    if function.is_instance() && pattern.name.signature().is_some() && !shows_template {
        return Some(fit.and(Fit::INSTANCE));
    }
    Some(fit)
}

/// `auto&&` forwards anything; otherwise `auto` absorbs what precedes the written marks.
pub fn absorbs(want: &Type, have: &Type) -> bool {
    let forwards = want.declarator == [Declarator::Mark("&&")];
    let same_marks = have.declarator.ends_with(&want.declarator);
    let is_const = have.qualifiers.constant || have.declarator.contains(&Declarator::Mark("const"));
    forwards || same_marks && (is_const || !want.qualifiers.constant)
}

impl Comparison<'_> {
    pub fn take_step(&self) -> bool {
        let steps = &self.progress.steps;
        steps.replace(steps.get().saturating_add(1)) < MOST_STEPS
    }

    fn name(&self, pattern: &Name, name: &Name) -> Option<Fit> {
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
        // A conversion's target is a type, so `operator Money` finds `operator shop::Money`.
        let target = |part: &Component| {
            let tokens = tokenize(part.name.strip_prefix("operator ")?).ok()?;
            Some(parse_type(&tokens))
        };
        let fit = self.of_type(&target(want)?, &target(have)?, Position::Argument)?;
        Some(fit.and(self.component(&Component { name: have.name.clone(), ..want.clone() }, have)?))
    }

    /// Trailing arguments may be defaulted, and only the header knows to what.
    fn arguments(&self, want: &[Type], have: &[Type]) -> Option<Fit> {
        // The standard's defaults were dropped from the symbol, but not where a typedef spells them.
        let is_default = |argument: &Type| {
            let defaults = default_arguments(have);
            defaults.iter().any(|own| self.of_type(argument, own, Position::Argument).is_some())
        };
        if !want.iter().skip(have.len()).all(is_default) {
            return None;
        }
        let fit = all(want
            .iter()
            .zip(have)
            .map(|(want, have)| self.of_type(want, have, Position::Argument)))?;
        Some(if have.len() != want.len() { fit.and(Fit::LOOSE) } else { fit })
    }

    fn signature(&self, want: &Signature, have: &Signature) -> Option<Fit> {
        let (mut wanted, mut had) = (&want.parameters[..], &have.parameters[..]);
        let mut fit = Fit::EXACT;
        if let [fixed @ .., pack] = wanted
            && pack.declarator.last() == Some(&Declarator::Mark("..."))
            && !self.instance.is_empty()
        {
            let expanded;
            (had, expanded) = had.split_at_checked(fixed.len())?;
            (wanted, fit) = (fixed, self.pack(pack, expanded)?);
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
        let parameters = wanted
            .iter()
            .zip(had)
            .map(|(want, have)| self.of_type(want, have, Position::Parameter));
        Some(fit.and(all(parameters.chain(qualifiers))?))
    }

    /// `Args&&...` against the parameters that it became.
    fn pack(&self, pack: &Type, expanded: &[Type]) -> Option<Fit> {
        let mut each = pack.clone();
        each.declarator.pop();
        let is_plain = matches!(&each.base, Base::Named(path) if path[0].arguments.is_none() && path.len() == 1);
        let fits = |have| self.as_arguments(&each, have, Position::Parameter, &self.instance);
        self.progress.used_placeholder.set(true);
        if is_plain && !expanded.iter().all(|have| fits(have).is_some()) {
            return Some(Fit::OTHER_MARKS);
        }
        Some(Fit::OUT_OF_SCOPE)
    }

    /// Without asking what its own name stands for.
    pub fn as_written(&self, want: &Type, have: &Type) -> Option<Fit> {
        if matches!(&want.base, Base::Text(text) if text == "auto") {
            self.progress.used_placeholder.set(true);
            return absorbs(want, have).then_some(Fit::EXACT);
        }
        if want.qualifiers != have.qualifiers {
            return None;
        }
        let base = match (&want.base, &have.base) {
            (Base::Text(want), Base::Text(have)) => (want == have).then_some(Fit::EXACT),
            (Base::Named(want), Base::Named(have)) => self.type_name(want, have),
            _ => None,
        };
        Some(base?.and(self.declarator(&want.declarator, &have.declarator)?))
    }

    pub fn is_placeholder(&self, base: &Base) -> bool {
        match base {
            Base::Text(_) => false,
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
        if have[0].name == "std" && counts(want).is_some_and(|n| Some(n) < counts(have)) {
            return None;
        }
        let fit = path_fit(want, have, false, |want, have| self.component(want, have))?;
        let omitted = &have[..have.len().saturating_sub(want.len())];
        let is_in_scope = omitted.len() <= self.scope.len()
            && omitted.iter().zip(&self.scope).all(|(part, scope)| part.name == *scope);
        Some(fit.and(match omitted.len() {
            0 => Fit::EXACT,
            length if is_in_scope => Fit::at(1 + self.scope.len() - length),
            length => Fit::OUT_OF_SCOPE.and(Fit::at(length)),
        }))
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
