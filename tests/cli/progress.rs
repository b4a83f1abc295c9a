//! The progress bar. Holding back the report on standard input makes a run last as long as needed.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use crate::support::*;

/// A terminal, and what is written to it.
fn terminal() -> (Stdio, Receiver<u8>) {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = rustix::fs::open(name, flags, Mode::empty()).unwrap();
    let (sender, written) = channel();
    std::thread::spawn(move || {
        let bytes = std::io::BufReader::new(File::from(screen)).bytes();
        bytes.map_while(Result::ok).try_for_each(|byte| sender.send(byte))
    });
    (device.into(), written)
}

fn finish(mut child: Child) -> Run {
    child.stdin.take().unwrap().write_all(ratio("a.c", 1, 2).as_bytes()).unwrap();
    Run::from(child.wait_with_output().unwrap()).exits(0).prints("50.0%")
}

#[test]
fn a_long_run_shows_a_bar_on_a_terminal_and_never_in_a_log() {
    let project = Project::new();
    let start = |stderr: Stdio, variables: &[(&str, &str)]| {
        let mut command = project.command(&["summary", "-"]);
        command.env("TERM", "xterm").envs(variables.iter().copied());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr).spawn().unwrap()
    };
    let ((ci_device, ci_screen), (device, screen)) = (terminal(), terminal());
    let (logged, in_ci) = (start(Stdio::piped(), &[]), start(ci_device, &[("CI", "true")]));
    let watched = start(device, &[]);

    let mut shown = Vec::new();
    // By the third frame, the runs that started earlier would have drawn one too.
    while String::from_utf8_lossy(&shown).matches("Reading reports").count() < 3 {
        shown.push(screen.recv_timeout(PATIENCE).unwrap());
    }
    let [watched, logged, in_ci] = [watched, logged, in_ci].map(finish);
    shown.extend(screen);
    assert!(
        shown.ends_with(b"\x1b[2K"),
        "the line is erased: {:?}",
        String::from_utf8_lossy(&shown)
    );
    assert_eq!((&*logged.stderr, ci_screen.iter().count()), ("", 0));
    assert_eq!([&watched.stdout, &in_ci.stdout], [&logged.stdout; 2]);
}
