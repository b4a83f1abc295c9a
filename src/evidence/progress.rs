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

pub fn watched<T>(watcher: Watcher, stage: Stage<'_>, mut work: impl FnMut() -> T) -> T {
    let mut outcome = None;
    watcher(stage, &mut || outcome = Some(work()));
    outcome.expect("a watcher runs the work")
}
