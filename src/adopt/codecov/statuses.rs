//! The statuses that Codecov posts: those under `coverage.status`, and those of flags and components.

use std::collections::BTreeSet;

use super::flags::{Flags, Inheriting};
use super::notes::{NoteKind, Notes};
use super::pattern::from_start;
use super::survey::is_misplaced_limit;
use crate::policy::{Content, Item};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Project,
    Patch,
    Changes,
}

const KINDS: [(&str, Kind); 3] =
    [("project", Kind::Project), ("patch", Kind::Patch), ("changes", Kind::Changes)];

pub struct Status<'a> {
    /// As Codecov's check is named, less `codecov/`.
    pub name: String,
    pub kind: Kind,
    /// Absent for one that Codecov posts unasked.
    pub settings: Option<&'a Item>,
    pub paths: Option<&'a Item>,
    pub flags: BTreeSet<String>,
    /// Its component's display name.
    pub title: Option<String>,
}

impl<'a> Status<'a> {
    pub fn by_default(name: &str, kind: Kind) -> Self {
        let name = name.to_owned();
        Status { name, kind, settings: None, paths: None, flags: BTreeSet::new(), title: None }
    }

    fn new(name: &str, kind: Kind, settings: &'a Item) -> Self {
        let flags = settings.get("flags").map_or(&[][..], Item::items);
        Status {
            settings: Some(settings),
            paths: settings.get("paths"),
            flags: flags.iter().filter_map(Item::text).collect(),
            ..Status::by_default(name, kind)
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Item> {
        self.settings?.get(key)
    }

    /// Codecov posts it only for older accounts.
    pub fn is_unasked_project(&self) -> bool {
        self.settings.is_none() && self.kind == Kind::Project
    }

    pub fn can_fail(&self) -> bool {
        !self.is_unasked_project() && self.get("informational").and_then(Item::flag) != Some(true)
    }
}

pub fn statuses<'a>(file: &'a Item, flags: &Flags<'a>, notes: &mut Notes<'_>) -> Vec<Status<'a>> {
    let mut all = of_coverage(file);
    for (flag, settings) in flags.all() {
        for status in listed(settings, flag) {
            all.push(Status { flags: BTreeSet::from([flag.to_owned()]), ..status });
        }
    }
    let management = |key| file.get("component_management")?.get(key);
    for own in management("individual_components").map_or(&[][..], Item::items) {
        let component = Inheriting { own: Some(own), defaults: management("default_rules") };
        all.extend(of_component(component, flags, notes));
    }
    all
}

fn is_on(status: &Item) -> bool {
    let is_off = |item: &Item| item.flag() == Some(false);
    !matches!(status.content, Content::Null)
        && !is_off(status)
        && !status.get("enabled").is_some_and(is_off)
}

fn of_coverage(file: &Item) -> Vec<Status<'_>> {
    let section = file.get("coverage").and_then(|coverage| coverage.get("status"));
    let mut all = Vec::new();
    if section.is_some_and(|section| !is_on(section)) {
        return all;
    }
    for (key, kind) in KINDS {
        let Some(group) = section.and_then(|section| section.entry(key)) else {
            if kind != Kind::Changes {
                all.push(Status::by_default(key, kind));
            }
            continue;
        };
        if group.flag() == Some(true) {
            all.push(Status::new(key, kind, group));
        }
        let is_status =
            |item: &Item| matches!(item.content, Content::Mapping { .. }) || item.flag().is_some();
        for (name, settings) in group.entries() {
            if is_status(settings) && is_on(settings) {
                let name = if name == "default" { key.to_owned() } else { format!("{key}/{name}") };
                all.push(Status::new(&name, kind, settings));
            }
        }
        if group.entries().into_iter().any(|(name, item)| is_misplaced_limit(name, item)) {
            all.push(Status::new(key, kind, group));
        }
    }
    all
}

/// The `statuses` of a flag or a component.
fn listed<'a>(owner: Inheriting<'a>, id: &str) -> Vec<Status<'a>> {
    let status = |settings: &'a Item| {
        let text = |key| settings.get(key).and_then(Item::text);
        let wanted = text("type").unwrap_or("project".to_owned());
        let (key, kind) = KINDS.into_iter().find(|(key, _)| *key == wanted)?;
        let prefix = text("name_prefix").unwrap_or_default();
        Some(Status::new(&format!("{key}/{prefix}{id}"), kind, settings))
    };
    let items = owner.get("statuses").map_or(&[][..], Item::items);
    items.iter().filter(|own| is_on(own)).filter_map(status).collect()
}

fn of_component<'a>(
    component: Inheriting<'a>,
    flags: &Flags<'_>,
    notes: &mut Notes<'_>,
) -> Vec<Status<'a>> {
    let text = |key| component.get(key).and_then(Item::text);
    let id = text("component_id").unwrap_or_else(|| {
        let message = "this component has no `component_id`".to_owned();
        notes.add(NoteKind::Mistake, component.line(), message);
        text("name").unwrap_or("component".to_owned())
    });
    let mut all = listed(component, &id);
    if all.is_empty() {
        let message = format!(
            "the component `{id}` has no status, so it gated nothing and gets no rule; `covkeeper summary` shows each directory"
        );
        notes.add(NoteKind::NoEquivalent, component.line(), message);
        return all;
    }
    let mut chosen = BTreeSet::new();
    for item in component.get("flag_regexes").map_or(&[][..], Item::items) {
        let text = item.text().unwrap_or_default();
        let regex = from_start(&text);
        let matches =
            |name: &&str| regex.as_ref().is_some_and(|own| own.is_match(*name).unwrap_or(false));
        let matching = Vec::from_iter(flags.all().map(|(name, _)| name).filter(matches));
        if matching.is_empty() {
            let message = format!(
                "`{text}` matches no flag that the file or a workflow names; give the rules of `{id}` the `suites` that it means"
            );
            notes.add(NoteKind::ToDo, item.line, message);
        }
        chosen.extend(matching.into_iter().map(str::to_owned));
    }
    for status in &mut all {
        (status.paths, status.title) = (component.get("paths"), text("name"));
        status.flags.clone_from(&chosen);
    }
    all
}
