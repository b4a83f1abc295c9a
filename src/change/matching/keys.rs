//! One version of a file, with the hashes that its units are compared by.

use crate::source::{Code, Role};

pub struct Version<'a> {
    pub code: &'a Code,
    pub keys: Vec<Keys>,
}

#[derive(Clone, Copy, Default)]
pub struct Keys {
    /// Its tokens.
    pub own: u64,
    /// The same with all names alike.
    pub nameless: u64,
    /// `own`, with its parent's.
    pub in_parent: u64,
    /// `own`, with all its ancestors'.
    pub in_place: u64,
}

pub fn mix(hash: u64, more: u64) -> u64 {
    (hash.rotate_left(23) ^ more).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

impl<'a> Version<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut keys: Vec<Keys> = Vec::with_capacity(code.units.len());
        for unit in 0..code.units.len() {
            let (mut own, mut nameless) = (1, 1);
            for token in code.tokens_of(unit) {
                own = mix(own, token.hash.into());
                nameless =
                    mix(nameless, if token.role == Role::Other { token.hash.into() } else { 0 });
            }
            let parent = code.parent(unit).map(|parent| keys[parent]).unwrap_or_default();
            keys.push(Keys {
                own,
                nameless,
                in_parent: mix(parent.own, own),
                in_place: mix(parent.in_place, own),
            });
        }
        Version { code, keys }
    }

    /// Of the unit and its descendants.
    pub fn subtree_key(&self, unit: usize, key: fn(&Keys) -> u64) -> u64 {
        self.code.subtree(unit).fold(0, |hash, at| mix(hash, key(&self.keys[at])))
    }
}
