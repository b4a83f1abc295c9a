//! A progress bar for long work: on a terminal only, and only once the run has taken a second.
//!
//! The bar is gone before each stage returns, so a stage must neither print nor prompt.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::evidence::Stage;
use crate::report::{self, Source};

const QUIET_START: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

static FIRST_STAGE: OnceLock<Instant> = OnceLock::new();

pub fn watch(stage: Stage<'_>, work: &mut dyn FnMut()) {
    match stage {
        Stage::Reading(sources) => while_reading(sources, work),
        Stage::Named(name) => during(name, work),
    }
}

fn while_reading<T>(sources: &[Source], read: impl FnOnce() -> T) -> T {
    let before = report::bytes_read();
    let bar = || {
        let size = |source: &Source| match source {
            Source::File(path) => {
                path.metadata().ok().map(|file| file.len()).filter(|size| *size > 0)
            }
            _ => None,
        };
        match sources.iter().map(size).sum() {
            Some(total) => {
                styled(ProgressBar::new(total), "Reading reports {wide_bar} {bytes}/{total_bytes}")
            }
            None => styled(ProgressBar::no_length(), "Reading reports {spinner} {bytes}"),
        }
    };
    show(bar, || report::bytes_read() - before, read)
}

/// For work whose size isn't known beforehand.
pub fn during<T>(stage: &str, work: impl FnOnce() -> T) -> T {
    show(|| styled(ProgressBar::no_length(), &format!("{stage} {{spinner}}")), || 0, work)
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    ProgressStyle::with_template(template).into_iter().fold(bar, ProgressBar::with_style)
}

fn show<T>(
    bar: impl FnOnce() -> ProgressBar + Send,
    position: impl Fn() -> u64 + Send,
    work: impl FnOnce() -> T,
) -> T {
    if !std::io::stderr().is_terminal() || std::env::var_os("CI").is_some() {
        return work();
    }
    let delay = QUIET_START.saturating_sub(FIRST_STAGE.get_or_init(Instant::now).elapsed());
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |time| waiting.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if !lasts(delay.max(FRAME)) {
                return;
            }
            let bar = bar();
            bar.set_position(position());
            while lasts(FRAME) {
                bar.set_position(position());
            }
            bar.finish_and_clear();
        });
        let outcome = work();
        drop(done);
        outcome
    })
}
