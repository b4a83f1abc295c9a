//! Runs a program for as long as it makes progress, which is any byte that it writes.
//!
//! The program stays in our process group, so that prompts and Ctrl-C reach it. Threads that serve
//! its pipes are never joined: whatever it started, such as ssh, may hold them open for good.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use shared_child::SharedChild;

/// How long a program has to clean up when told to stop, and its last words to arrive.
const GRACE: Duration = Duration::from_secs(1);

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Limits {
    /// How long the program may write nothing.
    pub silence: Duration,
    /// Whether to wait for the end of standard error even if the program succeeds.
    pub needs_warnings: bool,
}

#[derive(Clone, Copy)]
enum Stream {
    Stdout,
    Stderr,
}

enum Event {
    Wrote(Stream, Vec<u8>),
    Closed(Stream),
    Exited(ExitStatus),
}

#[derive(Default)]
struct Transcript {
    status: Option<ExitStatus>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    is_stdout_closed: bool,
    is_stderr_closed: bool,
}

impl Transcript {
    fn record(&mut self, event: Event) {
        match event {
            Event::Wrote(Stream::Stdout, bytes) => self.stdout.extend(bytes),
            Event::Wrote(Stream::Stderr, bytes) => self.stderr.extend(bytes),
            Event::Closed(Stream::Stdout) => self.is_stdout_closed = true,
            Event::Closed(Stream::Stderr) => self.is_stderr_closed = true,
            Event::Exited(status) => self.status = Some(status),
        }
    }
}

/// `None` if the program was stopped for making no progress.
pub fn run(command: &mut Command, input: &[u8], limits: &Limits) -> io::Result<Option<Finished>> {
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = Arc::new(SharedChild::spawn(command)?);
    let events = watch(&child, input).inspect_err(|_| _ = child.kill())?;
    let finished = collect(&events, limits);
    if !matches!(finished, Ok(Some(_))) {
        stop(&child, &events);
    }
    finished
}

fn watch(child: &Arc<SharedChild>, input: &[u8]) -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, events) = channel();
    if let Some(mut stdin) = child.take_stdin() {
        let input = input.to_vec();
        // A program that stops reading reports its own error.
        detach(move || _ = stdin.write_all(&input))?;
    }
    if let Some(stdout) = child.take_stdout() {
        let sender = sender.clone();
        detach(move || forward(stdout, Stream::Stdout, &sender))?;
    }
    if let Some(stderr) = child.take_stderr() {
        let sender = sender.clone();
        detach(move || forward(stderr, Stream::Stderr, &sender))?;
    }
    let child = Arc::clone(child);
    detach(move || _ = sender.send(child.wait().map(Event::Exited)))?;
    Ok(events)
}

fn detach(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().spawn(work).map(drop)
}

fn forward(mut pipe: impl Read, stream: Stream, sender: &Sender<io::Result<Event>>) {
    let mut buffer = [0; 16 << 10];
    loop {
        let event = match pipe.read(&mut buffer) {
            Ok(0) => Ok(Event::Closed(stream)),
            Ok(length) => Ok(Event::Wrote(stream, buffer[..length].to_vec())),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => Err(cause),
        };
        let is_last = !matches!(event, Ok(Event::Wrote(..)));
        if sender.send(event).is_err() || is_last {
            return;
        }
    }
}

fn collect(events: &Receiver<io::Result<Event>>, limits: &Limits) -> io::Result<Option<Finished>> {
    let mut transcript = Transcript::default();
    // Only its end shows that standard output is whole. git shares it with nothing that it starts.
    let status = loop {
        if let Some(status) = transcript.status
            && transcript.is_stdout_closed
        {
            break status;
        }
        let Ok(event) = events.recv_timeout(limits.silence) else { return Ok(None) };
        transcript.record(event?);
    };
    if limits.needs_warnings || !status.success() {
        let deadline = Instant::now() + GRACE;
        while !transcript.is_stderr_closed
            && let Some(event) = next_before(deadline, events)
        {
            transcript.record(event?);
        }
    }
    Ok(Some(Finished { status, stdout: transcript.stdout, stderr: transcript.stderr }))
}

fn next_before<T>(deadline: Instant, events: &Receiver<T>) -> Option<T> {
    events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
}

/// Asks first, because a git that is killed outright leaves its lock files behind.
fn stop(child: &SharedChild, events: &Receiver<io::Result<Event>>) {
    #[cfg(unix)]
    {
        use shared_child::unix::SharedChildExt;
        const SIGTERM: i32 = 15;
        _ = child.send_signal(SIGTERM);
    }
    let deadline = Instant::now() + GRACE;
    while let Some(event) = next_before(deadline, events) {
        if matches!(event, Ok(Event::Exited(_))) {
            return;
        }
    }
    _ = child.kill();
}
