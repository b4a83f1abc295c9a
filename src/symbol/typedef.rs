//! A name for a type, and what it stands for.

use super::bounded::LONGEST_NAME;
use super::constant::constant;
use super::decoration::plain_type;
use super::grammar::declared_type;
use super::name::{Base, Type};
use super::token::tokenize;

/// An entry of the policy's `types`.
#[derive(Clone, Debug, PartialEq)]
pub struct Typedef {
    /// Its scopes, as far as they are given, and its own name.
    pub(super) path: Vec<String>,
    pub(super) target: Type,
}

impl Typedef {
    /// The error says what is wrong with the texts.
    pub fn parse(name: &str, target: &str) -> Result<Typedef, String> {
        let path: Vec<String> = name.split("::").map(|part| part.trim().to_owned()).collect();
        if !path.iter().all(|part| is_identifier(part)) || named_type(name).is_none() {
            return Err(format!("`{name}` is not the name of a typedef"));
        }
        let target = read_type(target).ok_or_else(|| format!("`{target}` is not a type"))?;
        Ok(Typedef { path, target })
    }

    pub fn name(&self) -> String {
        self.path.join("::")
    }

    /// Without its scopes.
    pub fn own_name(&self) -> &str {
        self.path.last().expect("a name has a part")
    }
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn named_type(text: &str) -> Option<Type> {
    read_type(text).filter(|found| matches!(found.base, Base::Named(_)))
}

pub(super) fn read_type(text: &str) -> Option<Type> {
    if text.len() > LONGEST_NAME {
        return None;
    }
    let tokens = tokenize(text).ok()?;
    constant(&tokens).map(Type::text).or_else(|| declared_type(&plain_type(&tokens)))
}
