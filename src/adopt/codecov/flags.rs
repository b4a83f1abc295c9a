//! Codecov's flags, and the settings of each.

use std::collections::BTreeMap;

use super::survey::movable;
use super::uploads::Upload;
use crate::policy::Item;

/// An entry that takes each key that it lacks from `default_rules`.
#[derive(Clone, Copy)]
pub struct Inheriting<'a> {
    pub own: Option<&'a Item>,
    pub defaults: Option<&'a Item>,
}

impl<'a> Inheriting<'a> {
    pub fn get(self, key: &str) -> Option<&'a Item> {
        self.own.and_then(|own| own.entry(key)).or_else(|| self.defaults?.get(key))
    }

    pub fn line(self) -> Option<usize> {
        self.own.map(|own| own.line)
    }
}

/// Those that the file or a workflow names.
pub struct Flags<'a> {
    by_name: BTreeMap<String, Inheriting<'a>>,
    defaults: Option<&'a Item>,
}

impl<'a> Flags<'a> {
    pub fn new(file: &'a Item, uploads: &[Upload]) -> Self {
        let management = |key| file.get("flag_management")?.get(key);
        let defaults = management("default_rules");
        let mut by_name = BTreeMap::new();
        for name in uploads.iter().flat_map(|upload| &upload.flags) {
            by_name.insert(name.clone(), Inheriting { own: None, defaults });
        }
        for own in management("individual_flags").map_or(&[][..], Item::items) {
            if let Some(name) = own.get("name").and_then(Item::text) {
                by_name.insert(name, Inheriting { own: Some(own), defaults });
            }
        }
        for (name, own) in movable(file, "flags").map(Item::entries).unwrap_or_default() {
            by_name.insert(name.to_owned(), Inheriting { own: Some(own), defaults: None });
        }
        Flags { by_name, defaults }
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, Inheriting<'a>)> {
        self.by_name.iter().map(|(name, settings)| (name.as_str(), *settings))
    }

    pub fn settings(&self, name: &str) -> Inheriting<'a> {
        let unnamed = Inheriting { own: None, defaults: self.defaults };
        self.by_name.get(name).copied().unwrap_or(unnamed)
    }

    pub fn is_carried(&self, name: &str) -> bool {
        self.settings(name).get("carryforward").and_then(Item::flag) == Some(true)
    }
}
