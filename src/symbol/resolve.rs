//! How well a type fits once its name is replaced by what it stands for: a typedef of the policy, of
//! the source or of the standard library, or a template's argument.

use super::comparison::{Comparison, Position, absorbs};
use super::declarations::{Declaration, Lookup, Meaning};
use super::fit::Fit;
use super::name::{Base, Component, Declarator, Qualifiers, Type};
use super::standard;
use super::standard_typedefs::{branches, expansions};
use super::substitute::{instantiate, substitute};
use super::typedef::read_type;
use super::types::adjusted;

/// Typedefs of typedefs. It also ends those that name themselves.
const LONGEST_CHAIN: usize = 12;
/// A name that may mean more things than this says nothing about a parameter.
const MOST_MEANINGS: usize = 64;

/// One thing that a name may stand for.
struct Reading<'a> {
    target: Type,
    /// Where its own names are looked up, if not where the name was written.
    scope: Option<&'a [String]>,
    fit: Fit,
}

impl<'a> Comparison<'a> {
    pub fn of_type(&self, want: &Type, have: &Type, position: Position) -> Option<Fit> {
        self.resolved(want, have, position, 0)
    }

    fn resolved(&self, want: &Type, have: &Type, position: Position, chain: usize) -> Option<Fit> {
        let Base::Named(path) = &want.base else { return self.as_written(want, have) };
        let written = self.as_written(want, have);
        if written == Some(Fit::EXACT) || chain == LONGEST_CHAIN || !self.take_step() {
            return written;
        }
        let through = |reading: Reading<'_>| {
            let mut inner = self.clone();
            if let Some(scope) = reading.scope {
                inner.scope = scope.iter().map(String::as_str).collect();
            }
            let fits = |want: &Type| {
                let mut want = substitute(want, &reading.target);
                if position == Position::Parameter {
                    want = adjusted(want);
                }
                Some(reading.fit.and(inner.resolved(&want, have, position, chain + 1)?))
            };
            // The `const` of `const Digest d` was dropped before it was known to be an array's.
            if position == Position::Parameter
                && want.declarator.is_empty()
                && matches!(reading.target.declarator.first(), Some(Declarator::Array(_)))
            {
                let qualifiers = Qualifiers { constant: true, volatile: false };
                let either = fits(want).or_else(|| fits(&Type { qualifiers, ..want.clone() }));
                return Some(either?.and(Fit::AMBIGUOUS));
            }
            fits(want)
        };
        if let Some(typedef) = self.declarations.typedef(path, &self.scope)
            && typedef.target.base != want.base
        {
            return through(Reading {
                target: typedef.target.clone(),
                scope: None,
                fit: Fit::EXACT,
            });
        }
        if let Some(argument) = self.class_argument(path) {
            let argument = self.as_arguments(want, have, position, &[argument]);
            return argument.or_else(|| self.with_other_marks(want, have));
        }
        if self.is_placeholder(&want.base) {
            let argument = self.as_arguments(want, have, position, &self.instance);
            let closest = argument.into_iter().chain(written).min();
            return closest.or_else(|| self.with_other_marks(want, have));
        }
        self.readings(path, 0).into_iter().filter_map(through).chain(written).min()
    }

    /// A placeholder taken as `auto`, for any type that is built on one of the instance's arguments.
    fn with_other_marks(&self, want: &Type, have: &Type) -> Option<Fit> {
        let fits = self.is_placeholder(&want.base)
            && self.instance.iter().any(|argument| argument.base == have.base)
            && absorbs(want, have);
        if fits {
            self.progress.used_placeholder.set(true);
        }
        fits.then_some(Fit::OTHER_MARKS)
    }

    /// What `Key` is in this instance, if the source has `template <class Key> class Map`.
    fn class_argument(&self, path: &[Component]) -> Option<&'a Type> {
        if self.placeholders.contains(&path[0].name) {
            return None;
        }
        let lookup = self.declarations.look_up(path, &self.scope);
        let ([Declaration { scope, meaning: Meaning::Parameter(at), .. }], true) =
            (&lookup.found[..], lookup.is_in_scope)
        else {
            return None;
        };
        let class = self.function.path.iter().find(|part| Some(&part.name) == scope.last())?;
        class.arguments.as_ref()?.get(*at)
    }

    /// Whether `have` is `want` with one of `arguments` for its base.
    pub fn as_arguments(
        &self,
        want: &Type,
        have: &Type,
        position: Position,
        arguments: &[&Type],
    ) -> Option<Fit> {
        let fit = |argument: &&Type| {
            let mut wanted = substitute(want, argument);
            if position == Position::Parameter {
                wanted = adjusted(wanted);
            }
            // No class has both `put(T)` and `put(const T&)`, since a call would be ambiguous.
            let is_reference_to_it = position == Position::Parameter
                && want.declarator.is_empty()
                && have.base == wanted.base
                && matches!(have.declarator[..], [Declarator::Mark("&" | "&&")]);
            if wanted == *have {
                Some(Fit::LOOSE)
            } else {
                is_reference_to_it.then_some(Fit::BY_REFERENCE)
            }
        };
        let best = arguments.iter().filter_map(fit).min()?;
        self.progress.used_placeholder.set(true);
        Some(best)
    }

    fn readings(&self, path: &[Component], chain: usize) -> Vec<Reading<'a>> {
        let lookup = self.declarations.look_up(path, &self.scope);
        let mut readings = self.in_source(path, &lookup);
        let standard = expansions(path);
        if lookup.is_in_scope && lookup.found.iter().any(|own| !own.scope.is_empty()) {
            // As a last resort, the project's own `size_type` is the usual one.
            if chain == 0 && !readings.is_empty() {
                let numbers = standard.into_iter().filter(|own| matches!(own.base, Base::Text(_)));
                let fits = (1..).map(Fit::on_platform);
                let reading = |(target, fit)| Reading { target, scope: None, fit };
                readings.extend(numbers.zip(fits).map(reading));
            }
            return readings;
        }
        if !standard.is_empty() {
            // A global `ssize_t` is the project's stand-in on a platform that lacks it.
            let last_resort = Fit::on_platform(standard.len());
            readings.iter_mut().for_each(|own| own.fit = own.fit.and(last_resort));
        }
        for (rank, target) in standard.into_iter().enumerate() {
            readings.push(Reading { target, scope: None, fit: Fit::on_platform(rank) });
        }
        for target in branches(path) {
            readings.push(Reading { target: target.clone(), scope: None, fit: Fit::AMBIGUOUS });
        }
        readings.extend(self.through_owner(path, chain));
        readings
    }

    fn in_source(&self, path: &[Component], lookup: &Lookup<'a>) -> Vec<Reading<'a>> {
        if lookup.found.len() > MOST_MEANINGS {
            return Vec::new();
        }
        let reading = |declaration: &&'a Declaration| self.reading(path, declaration);
        let mut readings: Vec<_> = lookup.found.iter().filter_map(reading).collect();
        if !lookup.is_in_scope {
            readings.iter_mut().for_each(|own| own.fit = Fit::AMBIGUOUS.and(Fit::OUT_OF_SCOPE));
        } else if readings.iter().any(|own| own.target != readings[0].target) {
            // The branches of an `#if`.
            readings.iter_mut().for_each(|own| own.fit = Fit::AMBIGUOUS);
        }
        readings
    }

    fn reading(&self, path: &[Component], declaration: &'a Declaration) -> Option<Reading<'a>> {
        let (own, qualifiers) = path.split_last()?;
        let Meaning::Alias { target, parameters } = &declaration.meaning else {
            // `Derived::Kind` is `Base::Kind` to the linker.
            let is_inherited = declaration.meaning == Meaning::Class
                && declaration.scope.last() != Some(&qualifiers.last()?.name);
            let path = declaration.scope.iter().map(Component::plain).chain([own.clone()]);
            let target = Type::of(Base::Named(path.collect()));
            return is_inherited.then_some(Reading { target, scope: None, fit: Fit::EXACT });
        };
        let mut target = read_type(target)?;
        let mut scope = Some(&declaration.scope[..]).filter(|scope| !scope.is_empty());
        // `List<int>::Item`
        if let Some(Component { arguments: Some(arguments), .. }) = qualifiers.last() {
            let parameters = self.declarations.parameters_of(&declaration.scope, &target);
            target = instantiate(&target, &parameters, arguments);
        }
        // `Pointer<Item>`, whose argument is named from where it was written.
        if let Some(arguments) = &own.arguments {
            (target, scope) = (instantiate(&target, parameters, arguments), None);
        }
        Some(Reading { target, scope, fit: Fit::EXACT })
    }

    /// `Items::iterator` and `fs::path`, by what `Items` and `fs` stand for.
    fn through_owner(&self, path: &[Component], chain: usize) -> Vec<Reading<'a>> {
        let (own, owner) = path.split_last().expect("a name has a component");
        if owner.is_empty() || chain == LONGEST_CHAIN || !self.take_step() {
            return Vec::new();
        }
        let mut readings = match self.declarations.typedef(owner, &self.scope) {
            Some(typedef) => {
                vec![Reading { target: typedef.target.clone(), scope: None, fit: Fit::EXACT }]
            }
            None => self.readings(owner, chain + 1),
        };
        readings.retain_mut(|reading| {
            let Base::Named(path) = &mut reading.target.base else { return false };
            path.push(own.clone());
            standard::normalise(path);
            true
        });
        readings
    }
}
