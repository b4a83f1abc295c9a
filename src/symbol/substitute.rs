//! Putting a type in the place of a name that stands for it.

use super::name::{Base, Declarator, Qualifiers, Type};

/// `written`, with `target` for its base: `const Text&` and `char*` give `char* const&`.
pub fn substitute(written: &Type, target: &Type) -> Type {
    let mut result = target.clone();
    if !qualify(&mut result.declarator, written.qualifiers) {
        result.qualifiers.constant |= written.qualifiers.constant;
        result.qualifiers.volatile |= written.qualifiers.volatile;
    }
    wrap(&mut result.declarator, &written.declarator);
    result
}

fn is_suffix(part: &Declarator) -> bool {
    matches!(part, Declarator::Array(_) | Declarator::Call(_) | Declarator::Nested(_))
}

/// False if the qualifiers fall to the base, as they do for an array of it.
fn qualify(parts: &mut Vec<Declarator>, qualifiers: Qualifiers) -> bool {
    let end = parts.iter().position(is_suffix).unwrap_or(parts.len());
    match parts.get_mut(end) {
        Some(Declarator::Nested(inner)) => return qualify(inner, qualifiers),
        Some(Declarator::Call(_)) => return true,
        _ => {}
    }
    for (word, is_added) in [("volatile", qualifiers.volatile), ("const", qualifiers.constant)] {
        let is_idle = |part: &Declarator| matches!(part, Declarator::Mark(mark) if ["&", "&&", word].contains(mark));
        if is_added && end > 0 && !is_idle(&parts[end - 1]) {
            parts.insert(end, Declarator::Mark(word));
        }
    }
    end > 0
}

/// Writes `outer` where a declaration of this type would have its name.
fn wrap(parts: &mut Vec<Declarator>, outer: &[Declarator]) {
    let Some(first) = outer.first() else { return };
    match parts.iter().position(is_suffix) {
        Some(at) => match &mut parts[at] {
            Declarator::Nested(inner) => wrap(inner, outer),
            _ if is_suffix(first) => drop(parts.splice(at..at, outer.iter().cloned())),
            _ => parts.insert(at, Declarator::Nested(outer.to_vec())),
        },
        None => match (parts.last_mut(), first) {
            (Some(Declarator::Mark(old @ ("&" | "&&"))), Declarator::Mark(new @ ("&" | "&&"))) => {
                *old = (*new).min(*old);
                parts.extend_from_slice(&outer[1..]);
            }
            _ => parts.extend_from_slice(outer),
        },
    }
}

/// The target of an alias template, with its arguments in place of its parameters.
pub fn instantiate(target: &Type, parameters: &[String], arguments: &[Type]) -> Type {
    let again = |inner: &mut Type| *inner = instantiate(inner, parameters, arguments);
    let mut result = target.clone();
    for part in &mut result.declarator {
        if let Declarator::Call(signature) = part {
            signature.parameters.iter_mut().for_each(again);
        }
    }
    let Base::Named(path) = &mut result.base else { return result };
    path.iter_mut().flat_map(|part| part.arguments.iter_mut().flatten()).for_each(again);
    let argument = parameters.iter().zip(arguments).find(|(name, _)| **name == path[0].name);
    match argument {
        Some((_, argument)) if path.len() == 1 => substitute(&result, argument),
        _ => result,
    }
}
