//! Whether the source shows that a function, which fits a pattern only so well, is not the pattern's.
//! The pattern's own may be in no report: an inline function that nothing calls has no symbol.

use super::comparison::compare;
use super::declarations::{Declarations, Overloads};
use super::fit::Fit;
use super::name::{Base, Component, Name, Type};
use super::parse::Parsed;
use super::standard_typedefs::expansions;
use super::substitute::substitute;

pub fn is_another_overload(
    pattern: &Parsed,
    function: &Name,
    declarations: &Declarations,
    fit: Fit,
) -> bool {
    let (Some(signature), Some(own)) = (pattern.name.signature(), function.path.last()) else {
        return false;
    };
    let is_pasted = |declared: &Parsed| declared.name.signature() == Some(signature);
    let fits_pattern_better = |declared: &Parsed| {
        let better = compare(pattern, &as_symbol(declared, function), declarations, false);
        better.is_some_and(|better| better < fit)
    };
    let is_meant = |declared: &Parsed| {
        is_pasted(declared)
            || fit.is_guess() && !fit.is_ambiguous() && fits_pattern_better(declared)
    };
    let mut sets = declarations.overloads(&function.scope(), &own.name);
    let has_meant = |set: &&Overloads| set.members.iter().any(is_meant);
    // What an ambiguous name was taken for yields to any declaration that is plainer.
    if !fit.is_ambiguous() || sets.iter().any(has_meant) {
        sets.retain(has_meant);
    }
    sets.iter().flat_map(|set| &set.members).any(|declared| {
        !is_meant(declared)
            && declared.name.signature().is_some()
            && (declared.is_template || has_auto(declared)) == function.is_instance()
            && compare(declared, function, declarations, false)
                .is_some_and(|other| other.is_surely_closer_than(fit))
    })
}

fn has_auto(declared: &Parsed) -> bool {
    let mut parameters = declared.name.signature().into_iter().flat_map(|own| &own.parameters);
    parameters.any(|parameter| parameter.base == Type::text("auto").base)
}

/// The name that an overload of `function` would have in a report from the commonest platform.
fn as_symbol(declared: &Parsed, function: &Name) -> Name {
    let mut own = declared.name.path[0].clone();
    if declared.is_template {
        let argument = |name| Type::of(Base::Named(vec![Component::plain(name)]));
        own.arguments = Some(declared.placeholders.iter().map(argument).collect());
    }
    for parameter in own.signature.iter_mut().flat_map(|own| &mut own.parameters) {
        if let Base::Named(path) = &parameter.base
            && let Some(target) = expansions(path).first()
        {
            *parameter = substitute(parameter, target);
        }
    }
    let mut name = function.clone();
    name.path.pop();
    name.path.push(own);
    name
}
