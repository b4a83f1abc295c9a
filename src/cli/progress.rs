//! A progress bar for reading reports: on a terminal only, and only once a second has passed.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::report::{self, Source};

pub fn while_reading<T>(sources: &[Source], read: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() || std::env::var_os("CI").is_some() {
        return read();
    }
    let size = |source: &Source| match source {
        Source::File(path) => {
            path.metadata().ok().map(|file| file.len()).filter(|length| *length > 0)
        }
        _ => None,
    };
    let (before, (done, waiting)) = (report::bytes_read(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_running = |millis| {
                waiting.recv_timeout(Duration::from_millis(millis))
                    == Err(RecvTimeoutError::Timeout)
            };
            if !is_running(1000) {
                return;
            }
            let (bar, template) = match sources.iter().map(size).sum() {
                Some(total) => {
                    (ProgressBar::new(total), "Reading reports {wide_bar} {bytes}/{total_bytes}")
                }
                None => (ProgressBar::no_length(), "Reading reports {spinner} {bytes}"),
            };
            ProgressStyle::with_template(template)
                .into_iter()
                .for_each(|style| bar.set_style(style));
            while is_running(100) {
                bar.set_position(report::bytes_read() - before);
            }
            bar.finish_and_clear();
        });
        let outcome = read();
        drop(done);
        outcome
    })
}
