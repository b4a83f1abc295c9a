//! Finds, for a suite that didn't run, a stored ancestor whose inputs are identical to today's.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use super::inputs::Inputs;
use super::manifest::{Manifest, Record};
use super::record::report_texts;
use super::{Part, ReportRequest, uncertain};
use crate::diagnostic::{Error, Result};
use crate::evidence::repository::Baselines;
use crate::gate::inputs_among;
use crate::policy::{GlobIndex, Suite};
use crate::repo::{Ancestor, Store, Stored};
use crate::report::{Purpose, Source};
use crate::wording::listed;

/// Every baseline holds all suites, so one further back helps only after a revert.
const MOST_ANCESTORS: usize = 20;

pub struct Carrier<'a, 'b> {
    baselines: &'b Baselines<'a>,
    store: &'b Store<'a>,
    head: String,
    inputs: Inputs<'a>,
    /// By commit.
    stored: RefCell<BTreeMap<String, Rc<Stored>>>,
}

#[derive(Clone)]
struct Candidate {
    ancestor: Ancestor,
    record: Record,
}

enum Obstacle {
    NeverStored,
    IdleInput(String),
    OtherReports,
    OutsideChanged(String),
    InputsChanged(Box<Candidate>),
}

type Outcome = std::result::Result<Candidate, Obstacle>;

impl<'a, 'b> Carrier<'a, 'b> {
    /// Reading the working tree is slow, so `meanwhile` can wait for the remote. It gets the head.
    fn open<T>(
        baselines: &'b Baselines<'a>,
        request: &ReportRequest<'_>,
        meanwhile: impl FnOnce(&Store<'a>, &str) -> Result<T>,
    ) -> Result<(Self, T)> {
        let repository = baselines.repository;
        let workspace = repository.workspace;
        std::thread::scope(|scope| {
            let inputs = scope.spawn(|| Inputs::read(workspace, request));
            let head = repository.history()?.commit("HEAD")?;
            let head = head.ok_or_else(|| Error::new("the repository has no commit yet"))?;
            let store = baselines.store()?;
            let result = meanwhile(store, &head)?;
            let inputs = inputs.join().expect("reading the inputs doesn't panic")?;
            Ok((Carrier { baselines, store, head, inputs, stored: RefCell::default() }, result))
        })
    }

    pub fn carry(
        baselines: &'b Baselines<'a>,
        request: &ReportRequest<'_>,
        suites: &[&'a Suite],
    ) -> Result<Vec<Part>> {
        let uncertain_first = |cause| uncertain(suites[0], cause);
        // The nearest baseline's snapshots are most likely the ones that are needed.
        let fetch_nearest = |store: &Store<'a>, head: &str| {
            let nearest = store.ancestors(head, 1)?;
            let read = |own: &Ancestor| Ok((own.commit.clone(), Rc::new(store.stored(own)?)));
            let stored = nearest.iter().map(read).collect::<Result<_>>()?;
            Ok((nearest, stored))
        };
        let (carrier, (nearest, stored)) =
            Self::open(baselines, request, fetch_nearest).map_err(uncertain_first)?;
        carrier.stored.replace(stored);
        let outcomes = carrier.search(suites, &nearest).map_err(uncertain_first)?;
        let mut parts = Vec::new();
        for (suite, outcome) in suites.iter().zip(outcomes) {
            let candidate = outcome.map_err(|obstacle| carrier.refusal(suite, &obstacle))?;
            let source =
                carrier.snapshot(suite, &candidate).map_err(|cause| uncertain(suite, cause))?;
            let suite = Some(suite.name.clone());
            parts.push(Part {
                suite,
                sources: vec![source],
                carried: Some(candidate.record),
                warning: None,
            });
        }
        Ok(parts)
    }

    /// For each suite, why it can't be carried.
    pub fn obstacles(
        baselines: &'b Baselines<'a>,
        request: &ReportRequest<'_>,
        suites: &[&'a Suite],
    ) -> Result<Vec<Option<String>>> {
        let (carrier, ancestors) =
            Self::open(baselines, request, |store, head| store.ancestors(head, MOST_ANCESTORS))?;
        let index = carrier.inputs.index();
        let mut outcomes = carrier.untried(suites, &index);
        carrier.try_each(&ancestors, suites, &index, &mut outcomes)?;
        Ok(outcomes.iter().map(|outcome| outcome.as_ref().err().map(cause)).collect())
    }

    fn untried(&self, suites: &[&'a Suite], index: &GlobIndex<'_>) -> Vec<Outcome> {
        let start = |suite: &&Suite| match self.inputs.idle_input(suite, index) {
            Some(glob) => Err(Obstacle::IdleInput(glob.as_str().to_owned())),
            None => Err(Obstacle::NeverStored),
        };
        suites.iter().map(start).collect()
    }

    /// `first` are tried before any other ancestor is looked for.
    fn search(&self, suites: &[&'a Suite], first: &[Ancestor]) -> Result<Vec<Outcome>> {
        let index = self.inputs.index();
        let mut outcomes = self.untried(suites, &index);
        self.try_each(first, suites, &index, &mut outcomes)?;
        if outcomes.iter().any(is_open) {
            let ancestors = self.store.ancestors(&self.head, MOST_ANCESTORS)?;
            self.try_each(
                ancestors.get(first.len()..).unwrap_or(&[]),
                suites,
                &index,
                &mut outcomes,
            )?;
        }
        Ok(outcomes)
    }

    fn try_each(
        &self,
        ancestors: &[Ancestor],
        suites: &[&'a Suite],
        index: &GlobIndex<'_>,
        outcomes: &mut [Outcome],
    ) -> Result<()> {
        let root = self.baselines.repository.workspace.root_below_top().unwrap_or_default();
        for (ancestor, text) in ancestors.iter().zip(self.store.manifests(ancestors)?) {
            let mut manifest = Manifest::parse(&text, &self.store.name_of(&ancestor.commit))?;
            if manifest.root != root {
                continue;
            }
            for (suite, outcome) in
                suites.iter().zip(&mut *outcomes).filter(|(_, own)| is_open(own))
            {
                let Some(record) = manifest.suites.remove(&suite.name) else { continue };
                let is_nearest = matches!(outcome, Err(Obstacle::NeverStored));
                let candidate = Candidate { ancestor: ancestor.clone(), record };
                let tried = self.compare(suite, candidate, index, is_nearest)?;
                if tried.is_ok() || is_nearest {
                    *outcome = tried;
                }
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        suite: &'a Suite,
        candidate: Candidate,
        index: &GlobIndex<'_>,
        is_nearest: bool,
    ) -> Result<Outcome> {
        let record = &candidate.record;
        if record.reports != report_texts(self.baselines.repository.workspace, suite) {
            return Ok(Err(Obstacle::OtherReports));
        }
        for (path, id) in &record.outside {
            if self.inputs.id_of(path)?.as_ref() != Some(id) {
                return Ok(Err(Obstacle::OutsideChanged(path.clone())));
            }
        }
        if record.digest == self.inputs.digest(suite, index)? {
            return Ok(Ok(candidate));
        }
        // The digest is of other globs, but the commit itself can be asked about today's.
        let can_ask_commit =
            is_nearest && record.is_committed && record.inputs != suite.inputs.texts();
        if !can_ask_commit || !self.changed_inputs(suite, record)?.is_empty() {
            return Ok(Err(Obstacle::InputsChanged(Box::new(candidate))));
        }
        let workspace = self.baselines.repository.workspace;
        let model = workspace.load(&[self.snapshot(suite, &candidate)?], Purpose::Comparing)?.model;
        let then = BTreeMap::from_iter(self.files_at(record)?);
        for (path, id) in self.inputs.contents(&self.inputs.outside(suite, index, model.keys()))? {
            if then.get(path) != Some(&id) {
                return Ok(Err(Obstacle::OutsideChanged(path.to_owned())));
            }
        }
        let is_deleted =
            |path: &&String| then.contains_key(*path) && !workspace.checkout.has_file(path);
        Ok(match model.keys().find(is_deleted) {
            Some(path) => Err(Obstacle::OutsideChanged(path.clone())),
            None => Ok(candidate),
        })
    }

    fn files_at(&self, record: &Record) -> Result<Vec<(String, String)>> {
        let repository = self.baselines.repository;
        let history = repository.history()?;
        history.files_at(
            &history.ensure(&record.commit)?,
            &repository.workspace.root_below_top().unwrap_or_default(),
        )
    }

    /// The inputs that differ from the commit that was measured, sorted.
    fn changed_inputs(&self, suite: &Suite, record: &Record) -> Result<Vec<String>> {
        let all_then = self.files_at(record)?;
        let index_then = GlobIndex::new(all_then.iter().map(|(path, _)| path.as_str()).collect());
        let then = BTreeMap::from_iter(all_then.iter().map(|(path, id)| (path.as_str(), id)));
        let mut changed = Vec::new();
        for (path, id) in self.inputs.contents(&self.inputs.of(suite, &self.inputs.index()))? {
            if then.get(path) != Some(&&id) {
                changed.push(path.to_owned());
            }
        }
        for at in inputs_among(suite, &index_then) {
            if self.inputs.id_of(&all_then[at].0)?.is_none() {
                changed.push(all_then[at].0.clone());
            }
        }
        changed.sort_unstable();
        Ok(changed)
    }

    fn snapshot(&self, suite: &Suite, Candidate { ancestor, .. }: &Candidate) -> Result<Source> {
        let stored = match self.stored.borrow_mut().entry(ancestor.commit.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(Rc::new(self.store.stored(ancestor)?)).clone(),
        };
        crate::evidence::stored::source(self.store, &stored, &Some(suite.name.clone()))
    }

    fn refusal(&self, suite: &Suite, obstacle: &Obstacle) -> Error {
        let mut why = cause(obstacle);
        if let Obstacle::InputsChanged(candidate) = obstacle {
            why += &match self.changed_inputs(suite, &candidate.record) {
                Ok(paths) if paths.is_empty() => ", when they held uncommitted files".to_owned(),
                Ok(paths) => format!(": {}", listed(&paths, 3)),
                Err(unknown) => format!(", though which can't be told: {}", unknown.cause()),
            };
        }
        let name = &suite.name;
        Error::new(format!("the suite `{name}` has no reports, and can't be carried: {why}")).help(match obstacle {
            Obstacle::NeverStored => "run it, and store each commit of the default branch with `covkeeper baseline save --push`",
            Obstacle::IdleInput(_) => "run it, and correct its `inputs`",
            Obstacle::OutsideChanged(_) => "run it, and add that file to its `inputs`",
            _ => "run it; `covkeeper affected` lists the suites that must run",
        })
    }
}

fn is_open(outcome: &Outcome) -> bool {
    !matches!(outcome, Ok(_) | Err(Obstacle::IdleInput(_)))
}

fn cause(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::NeverStored => "no ancestor's baseline holds it".to_owned(),
        Obstacle::IdleInput(glob) => format!("its input `{glob}` matches no file"),
        Obstacle::OtherReports => {
            "its `reports`, or the policy's `remap`, are not those that were stored".to_owned()
        }
        Obstacle::OutsideChanged(path) => {
            format!("it measures `{path}`, which is outside its `inputs` and has changed")
        }
        Obstacle::InputsChanged(candidate) => {
            let commit: String = candidate.record.commit.chars().take(7).collect();
            format!("its inputs have changed since it was measured at {commit}")
        }
    }
}
