//! A name as one would write it in the source. Whatever is printed parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::name::{Base, Component, Declarator, Name, Qualifiers, Signature, Type};
use super::standard::typedef_of;

impl Display for Name {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.written {
            Some(text) => out.write_str(text),
            None => Path(&self.path).fmt(out),
        }
    }
}

/// One spelling for the instances and variants of a definition, which selects them all.
///
/// Template arguments that differ are left out, and parameters that differ become `auto`.
pub fn common_spelling(names: &[Name]) -> String {
    let Some((first, others)) = names.split_first() else { return String::new() };
    let spelling = first.to_string();
    if others.iter().all(|other| other.to_string() == spelling) {
        return spelling;
    }
    if first.written.is_some() || others.iter().any(|other| other.path.len() != first.path.len()) {
        let same_path = others.iter().all(|other| other.components().eq(first.components()));
        let separator = if spelling.contains("::") { "::" } else { "." };
        let path = first.components().collect::<Vec<_>>().join(separator);
        return if same_path { path } else { first.bare() };
    }
    let mut path = first.path.clone();
    for (own, other) in others.iter().flat_map(|other| other.path.iter().enumerate()) {
        let own = &mut path[own];
        if own.arguments != other.arguments {
            own.arguments = None;
        }
        match (&mut own.signature, &other.signature) {
            (Some(own), Some(other)) if own.parameters.len() == other.parameters.len() => {
                own.parameters.iter_mut().zip(&other.parameters).for_each(generalise);
            }
            (signature, _) => *signature = None,
        }
    }
    Path(&path).to_string()
}

fn generalise((own, other): (&mut Type, &Type)) {
    if own.qualifiers != other.qualifiers || own.declarator != other.declarator {
        *own = Type::text("auto");
    } else if own.base != other.base {
        own.base = Base::Text("auto".to_owned());
    }
}

struct Path<'a>(&'a [Component]);

impl Display for Path<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, part) in self.0.iter().enumerate() {
            if index > 0 {
                out.write_str("::")?;
            }
            let typedef = (index == 1 && self.0[0].name == "std").then(|| typedef_of(part));
            match (typedef.flatten(), part.name.strip_prefix("{lambda"), &part.signature) {
                (Some(typedef), ..) => out.write_str(&typedef)?,
                (_, Some(number), Some(signature)) => write!(out, "{{lambda{signature}{number}")?,
                _ => part.fmt(out)?,
            }
        }
        Ok(())
    }
}

impl Display for Component {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        if let Some(arguments) = &self.arguments {
            let gap = if self.name.starts_with("operator") { " " } else { "" };
            write!(out, "{gap}<{}>", List(arguments))?;
        }
        self.signature.as_ref().map_or(Ok(()), |signature| signature.fmt(out))
    }
}

struct List<'a>(&'a [Type]);

impl Display for List<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(out, "{}{item}", if index > 0 { ", " } else { "" })?;
        }
        Ok(())
    }
}

fn words(qualifiers: Qualifiers) -> impl Iterator<Item = &'static str> {
    let Qualifiers { constant, volatile } = qualifiers;
    constant.then_some("const").into_iter().chain(volatile.then_some("volatile"))
}

impl Display for Signature {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "({})", List(&self.parameters))?;
        let reference = Some(self.reference).filter(|mark| !mark.is_empty());
        words(self.qualifiers).chain(reference).try_for_each(|word| write!(out, " {word}"))
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        words(self.qualifiers).try_for_each(|word| write!(out, "{word} "))?;
        match &self.base {
            Base::Named(path) => Path(path).fmt(out)?,
            Base::Text(text) => out.write_str(text)?,
        }
        for part in &self.declarator {
            if matches!(part, Declarator::Nested(_) | Declarator::MemberOf(_)) {
                out.write_str(" ")?;
            }
            part.fmt(out)?;
        }
        Ok(())
    }
}

impl Display for Declarator {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Declarator::Mark(word @ ("const" | "volatile")) => write!(out, " {word}"),
            Declarator::Mark(mark) => out.write_str(mark),
            Declarator::MemberOf(class) => write!(out, "{}::*", Path(class)),
            Declarator::Array(size) => write!(out, "[{size}]"),
            Declarator::Call(signature) => signature.fmt(out),
            Declarator::Nested(parts) => {
                out.write_str("(")?;
                parts.iter().try_for_each(|part| part.fmt(out))?;
                out.write_str(")")
            }
        }
    }
}
