//! Standard output for results, standard error for everything else.

use std::io::{self, Write};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};

use crate::diagnostic::{Error, Result, Warning};
use crate::render::diagnostic;
use crate::render::terminal::without_workflow_commands;

/// The width of logs and files.
pub const DEFAULT_WIDTH: usize = 80;

pub fn width() -> usize {
    let columns =
        terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    columns.map_or(DEFAULT_WIDTH, |columns| columns.clamp(40, 140))
}

pub fn without_colour(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

fn write_styled(stream: impl RawStream + AsLockedWrite, styled: &str) -> io::Result<()> {
    let is_plain = AutoStream::choice(&stream) == ColorChoice::Never;
    let text = without_workflow_commands(&if is_plain {
        without_colour(styled)
    } else {
        styled.to_owned()
    });
    let mut stream =
        if is_plain { AutoStream::always_ansi(stream) } else { AutoStream::auto(stream) };
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

/// A reader that has seen enough (`| head`) is no failure; a full disk is.
pub fn outcome(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Text for people, coloured on a terminal.
pub fn print(styled: &str) -> Result<()> {
    outcome(write_styled(io::stdout(), styled))
}

/// A document for programs, byte for byte.
pub fn print_exactly(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    outcome(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// With standard error closed there is nowhere left to complain.
pub fn say(styled: &str) {
    write_styled(io::stderr(), styled).ok();
}

pub fn error(error: &Error) {
    say(&diagnostic::error(error, width()));
}

pub fn warnings(warnings: &[Warning]) {
    say(&diagnostic::warnings(warnings, width()));
}

/// Workflow commands, already escaped, which are the only lines meant for the runner.
pub fn command(lines: &str) {
    io::stderr().write_all(lines.as_bytes()).ok();
}
