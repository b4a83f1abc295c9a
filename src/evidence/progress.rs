//! The long stages of gathering, for whoever wants to show their progress.

use crate::report::Source;

#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Reading(&'a [Source]),
    /// Of unknown size.
    Named(&'static str),
}

/// Must run the work, once.
pub type Watcher = fn(Stage<'_>, &mut dyn FnMut());

pub fn watched<T>(watcher: Watcher, stage: Stage<'_>, work: impl FnOnce() -> T) -> T {
    let (mut work, mut outcome) = (Some(work), None);
    watcher(stage, &mut || outcome = work.take().map(|work| work()));
    outcome.expect("a watcher runs the work")
}
