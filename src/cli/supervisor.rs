//! Under a memory cap, the command runs in a second process that this one outlives.
//!
//! A process that runs out of memory is aborted or killed on the spot. Only another can then give
//! exit code 2, and replace the files and the comment that tell of an earlier pass.

use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{Command, ExitCode, ExitStatus};

use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

use super::exit::Exit;
use super::memory_cap::MemoryCap;
use crate::diagnostic::{Error, Result};

/// Holds a process's id, so that a covkeeper started by a git hook doesn't take it for its own.
const SUPERVISOR: &str = "COVKEEPER_SUPERVISOR";
const THREADS: &str = "RAYON_NUM_THREADS";
/// A thread reserves about a quarter of this, for its stack and the C library's heap.
const ADDRESSES_PER_THREAD: u64 = 384 << 20;

/// How the command ended in a process of its own; `None` if this process is to run it.
pub fn run_apart() -> Option<Result<ExitCode>> {
    if std::env::var(SUPERVISOR).is_ok_and(|id| id == parent_id().to_string()) {
        // The worker stops with its supervisor and leaves no core file. A verdict needs neither.
        _ = set_parent_process_death_signal(Some(Signal::KILL));
        _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        return None;
    }
    let cap = MemoryCap::find().filter(|_| is_own_executable())?;
    // Where no second process can start, the command still runs in this one.
    let mut worker = this_command().ok()?.spawn().ok()?;
    Some(match worker.wait() {
        Ok(status) => outcome(status, &cap),
        Err(cause) => Err(Error::new(format!("cannot learn how the run ended: {cause}"))),
    })
}

/// After `ld.so covkeeper`, the executable is the loader, whose word only the kernel still has.
fn is_own_executable() -> bool {
    let count_words = |line: Vec<u8>| line.iter().filter(|byte| **byte == 0).count();
    std::fs::read("/proc/self/cmdline")
        .is_ok_and(|line| count_words(line) == std::env::args_os().len())
}

fn this_command() -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut words = std::env::args_os();
    command.arg0(words.next().unwrap_or_default()).args(words);
    command.env(SUPERVISOR, std::process::id().to_string());
    if let Some(bytes) = MemoryCap::on_addresses() {
        // The allocator would reserve 1 GiB at once, which can leave no room for the threads' stacks.
        // Reserving nothing is a third slower, so it is only for the tightest caps.
        let reserve = if bytes < ADDRESSES_PER_THREAD { "0" } else { "32MiB" };
        command.env("MIMALLOC_ARENA_RESERVE", reserve);
        if std::env::var_os(THREADS).is_none() {
            let cores = std::thread::available_parallelism()?.get() as u64;
            command.env(THREADS, (bytes / ADDRESSES_PER_THREAD).clamp(1, cores).to_string());
        }
    }
    Ok(command)
}

fn outcome(status: ExitStatus, cap: &MemoryCap) -> Result<ExitCode> {
    if let Some(code) = status.code().filter(|code| *code <= Exit::Undecided as i32) {
        return Ok(ExitCode::from(code as u8));
    }
    let was_ended_by = |signal: Signal| status.signal() == Some(signal.as_raw());
    let error = if was_ended_by(Signal::ABORT) || was_ended_by(Signal::KILL) {
        Error::new(format!("the run was stopped ({status}), most likely by {cap}"))
            .help("raise the limit, or check less code in one run")
    } else if status.code().is_some() {
        // A thread that can't start is a panic, and so is a bug.
        Error::new(format!("the run failed ({status})"))
            .help(format!("if the cause above is memory or a thread, raise {cap}"))
    } else {
        Error::new(format!("the run was stopped ({status})"))
    };
    Err(error)
}
