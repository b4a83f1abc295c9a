//! Flags as suites, with the reports that the workflows upload for each.

use std::collections::{BTreeMap, BTreeSet};

use super::flags::Flags;
use super::notes::{NoteKind, Notes};
use super::selection::Tracked;
use super::statuses::Status;
use super::text::{comment, glob_lines, quoted};
use super::uploads::Upload;
use crate::spelling::file_name;
use crate::wording::counted;

type FlagSet = BTreeSet<String>;

/// Reports by the flags that they are uploaded with. A report is in only one suite, so an upload
/// with two flags makes a suite of its own, `unit+linux`. No flags make the top-level `reports`.
pub struct Suites {
    reports: BTreeMap<FlagSet, BTreeSet<String>>,
    /// Flags that are carried, whose reports are unknown, and that no rule needs.
    proposed: Vec<String>,
}

fn name_of(flags: &FlagSet) -> String {
    let joined = Vec::from_iter(flags.iter().map(String::as_str)).join("+");
    let name = joined.replace(|own: char| !own.is_alphanumeric() && !"-_.+".contains(own), "-");
    if name == joined && name.starts_with(char::is_alphanumeric) && name.len() <= 80 {
        return name;
    }
    let start = &name[..name.floor_char_boundary(60)];
    format!("flag-{start}-{:04x}", crate::text::stable_hash(joined.as_bytes()) as u16)
}

impl Suites {
    pub fn new(
        uploads: &[Upload],
        flags: &Flags<'_>,
        statuses: &[Status<'_>],
        notes: &mut Notes<'_>,
    ) -> Self {
        let judged: BTreeSet<&String> = statuses.iter().flat_map(|status| &status.flags).collect();
        let matters = |flag: &&String| judged.contains(flag) || flags.is_carried(flag);
        let mut by_report = BTreeMap::<&str, Vec<(FlagSet, &Upload)>>::new();
        for upload in uploads {
            let mut own: FlagSet = upload.flags.iter().filter(matters).cloned().collect();
            if own.is_empty() {
                own.clone_from(&upload.flags);
            }
            for report in &upload.reports {
                by_report.entry(report).or_default().push((own.clone(), upload));
            }
            if upload.reports.is_empty() {
                let message = "this step lets Codecov search for reports; name them under the policy's `reports` or `suites`";
                notes.add_in(&upload.workflow, NoteKind::ToDo, upload.line, message.to_owned());
            }
        }
        let mut suites = Suites { reports: BTreeMap::new(), proposed: Vec::new() };
        for (report, uses) in &by_report {
            suites.add_report(report, uses, notes);
        }
        let named = flags.all().map(|(name, _)| name.to_owned());
        for flag in BTreeSet::from_iter(named.chain(judged.iter().copied().cloned())) {
            let status = statuses.iter().find(|status| status.flags.contains(&flag));
            suites.add_flag(flag, status, flags, notes);
        }
        suites
    }

    fn add_report(&mut self, report: &str, uses: &[(FlagSet, &Upload)], notes: &mut Notes<'_>) {
        let is_shared = uses.iter().any(|(flags, _)| *flags != uses[0].0);
        let mut jobs = BTreeMap::<&FlagSet, Vec<&Upload>>::new();
        uses.iter().for_each(|(flags, upload)| jobs.entry(flags).or_default().push(upload));
        for (flags, uploads) in jobs {
            let Upload { workflow, line, .. } = uploads[0];
            let mut note = |message| notes.add_in(workflow, NoteKind::ToDo, *line, message);
            let mut path = report.to_owned();
            if is_shared && !flags.is_empty() {
                path = format!("artifacts/{}/{}", name_of(flags), file_name(report));
                note(format!(
                    "other flags upload `{report}` too, so the gate expects this one at `{path}`"
                ));
            }
            let count = BTreeSet::from_iter(uploads.iter().map(|upload| upload.job)).len();
            if count > 1 {
                let count = counted(count, "job");
                note(format!(
                    "up to {count} upload `{report}`; give the gate each copy in a directory of its own, and list them all in the policy"
                ));
            }
            self.reports.entry(flags.clone()).or_default().insert(path);
        }
    }

    /// `status` is one that is judged on the flag.
    fn add_flag(
        &mut self,
        flag: String,
        status: Option<&Status<'_>>,
        flags: &Flags<'_>,
        notes: &mut Notes<'_>,
    ) {
        let settings = flags.settings(&flag);
        let line = settings
            .line()
            .or(status.and_then(|own| Some(own.get("flags").or(own.settings)?.line)));
        let own = FlagSet::from([flag.clone()]);
        let is_known = self.reports.keys().any(|known| known.contains(&flag));
        let unknown = format!("no codecov-action step names the reports of the flag `{flag}`");
        if !is_known && status.is_some() {
            let path = format!("artifacts/{}", name_of(&own));
            notes.add(
                NoteKind::ToDo,
                line,
                format!("{unknown}; put them in `{path}`, or correct its suite's `reports`"),
            );
            self.reports.insert(own, BTreeSet::from([path]));
        } else if !is_known && flags.is_carried(&flag) {
            notes.add(NoteKind::ToDo, line, format!("{unknown}, so its suite is commented out, and nothing is carried until you fill it in"));
            self.proposed.push(flag.clone());
        } else if !is_known {
            if settings.own.is_some() {
                notes.add(
                    NoteKind::NoEquivalent,
                    line,
                    format!("{unknown}, and no status uses it, so it gets no suite"),
                );
            }
            return;
        }
        if let Some(carry) = settings.get("carryforward").filter(|_| flags.is_carried(&flag)) {
            let message = "`carryforward`: a suite is carried only while its `inputs` are unchanged, and must run otherwise; `covkeeper affected` names those that must";
            notes.add(NoteKind::ReadsDifferently, carry.line, message.to_owned());
        }
        for (key, item) in
            ["paths", "ignore"].into_iter().filter_map(|key| Some((key, settings.get(key)?)))
        {
            let message = format!(
                "`{key}` now narrows only the rules on this flag; all that its reports measure counts toward the totals"
            );
            notes.add(NoteKind::ReadsDifferently, item.line, message);
        }
    }

    /// The suites that hold any of these flags' uploads.
    pub fn names_for(&self, flags: &FlagSet) -> Vec<String> {
        self.reports.keys().filter(|own| !own.is_disjoint(flags)).map(name_of).collect()
    }

    pub fn text(&self, flags: &Flags<'_>, tracked: &Tracked<'_>, notes: &mut Notes<'_>) -> String {
        let (mut text, mut suites) = (String::new(), String::new());
        for (own, reports) in &self.reports {
            if own.is_empty() {
                text += "\n# What the workflows upload without a flag. Each entry must match.\nreports:\n";
                text.extend(reports.iter().map(|path| format!("  - {}\n", quoted(path))));
            } else {
                suites += &suite(own, reports, flags, tracked, notes);
            }
        }
        if !suites.is_empty() || !self.proposed.is_empty() {
            text += "\n# Codecov's flags. A suite whose reports are missing is carried, or stops the gate.\n";
            text += if suites.is_empty() { "# suites:\n" } else { "suites:\n" };
            text += &suites;
        }
        for flag in &self.proposed {
            let own = FlagSet::from([flag.clone()]);
            let reports = BTreeSet::from([format!("artifacts/{}", name_of(&own))]);
            let proposal = suite(&own, &reports, flags, tracked, notes);
            text.extend(proposal.lines().map(|line| comment(0, line)));
        }
        text
    }
}

fn suite(
    own: &FlagSet,
    reports: &BTreeSet<String>,
    flags: &Flags<'_>,
    tracked: &Tracked<'_>,
    notes: &mut Notes<'_>,
) -> String {
    let reports = Vec::from_iter(reports.iter().map(|path| quoted(path))).join(", ");
    let mut text = format!("  {}:\n    reports: [{reports}]\n", quoted(&name_of(own)));
    let carried = Vec::from_iter(own.iter().filter(|flag| flags.is_carried(flag)));
    if carried.is_empty() {
        return text;
    }
    text += "    carry: true\n";
    let mut inputs = String::new();
    for flag in carried {
        let mut selections = tracked.select(flags.settings(flag).get("paths"), notes);
        // An input that matches nothing would keep the suite from ever being carried.
        selections.retain(|own| !own.is_negative && !own.files.is_empty());
        let is_everything = selections.iter().any(|own| own.files.len() == tracked.paths().len());
        let Some(first) = selections.first().filter(|_| !is_everything) else {
            return text
                + "    # Without `inputs`, it must run whenever anything but documentation changes.\n";
        };
        let message = format!(
            "the paths of `{flag}` are now its suite's `inputs`; add its tests, the code that it uses and the lock files, or a change to those is judged on old coverage"
        );
        notes.add(NoteKind::ToDo, first.line, message);
        inputs.extend(selections.iter().map(|own| glob_lines(own, "", 6)));
    }
    text + "    # Add all else that its result depends on: tests, shared code, lock files.\n    inputs:\n"
        + &inputs
}
