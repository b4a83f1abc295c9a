//! A run under a limit on its memory ends in a verdict, or in exit code 2.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::*;

/// In KiB: room for the binary and one thread, and little more.
const CAP: &str = "-v 400000";

/// The shell becomes covkeeper, which so keeps its process id.
fn capped(project: &Project, cap: &str, arguments: &str) -> Command {
    let mut command = isolated("sh", &project.root);
    let line = format!("ulimit {cap} && exec \"$0\" {arguments}");
    command.args(["-c", &line, env!("CARGO_BIN_EXE_covkeeper")]);
    command
}

fn passed_before() -> Project {
    let project = Project::with(&[("r", &ratio("a.c", 1, 2))]);
    project.run(&["check", "r", "--min=lines=50", "--output=json=verdict.json"]).exits(0);
    project
}

fn saved_error(project: &Project) -> String {
    let verdict: Value = serde_json::from_str(&project.read("verdict.json")).unwrap();
    assert_eq!(verdict["passed"], false);
    verdict["error"].to_string()
}

/// Returns once the report is being read: the pipe holds less than is written here.
fn reading_a_pipe(project: &Project) -> Child {
    // A directory may have a command's name.
    project.write("history/a.c", "");
    let arguments = "--root history check - --min=lines=50 --output=json=verdict.json";
    let mut command = capped(project, CAP, arguments);
    let mut run = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let report = ratio("a.c", 1, 2).repeat(50_000);
    run.stdin.as_mut().unwrap().write_all(report.as_bytes()).unwrap();
    run
}

fn child_of(run: &Child) -> Pid {
    let parent = format!("\nPPid:\t{}\n", run.id());
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
    let child = processes.find(|process| {
        std::fs::read_to_string(process.path().join("status"))
            .is_ok_and(|own| own.contains(&parent))
    });
    Pid::from_raw(child.unwrap().file_name().to_str().unwrap().parse().unwrap()).unwrap()
}

#[test]
fn a_run_that_fits_ends_as_it_does_without_a_cap() {
    let project = passed_before();
    for (arguments, code) in
        [("check r --min=lines=50", 0), ("check r --min=lines=51", 1), ("summary absent", 2)]
    {
        let free = project.run(&Vec::from_iter(arguments.split(' '))).exits(code);
        let run = Run::of(&mut capped(&project, CAP, arguments)).exits(code);
        assert_eq!((run.stdout, run.stderr), (free.stdout, free.stderr));
    }
    Run::of(&mut capped(&project, CAP, "summary - /dev/fd/3 <r 3<r")).exits(0).prints("1/2");
}

#[test]
fn the_allocator_leaves_room_for_threads_under_any_cap() {
    let project = passed_before();
    for mebibytes in (96..200).chain(1024..1200).step_by(8) {
        let cap = format!("-d {}", mebibytes << 10);
        Run::of(&mut capped(&project, &cap, "check r --min=lines=50")).exits(0);
    }
}

#[test]
fn running_out_of_memory_names_the_cap_and_replaces_an_earlier_pass() {
    for cap in [CAP, "-d 400000"] {
        let project = passed_before();
        let mut command = capped(&project, cap, "check - --min=lines=1 --output=json=verdict.json");
        let mut run = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut pipe, name) = (run.stdin.take().unwrap(), "f".repeat(1 << 20));
        for file in 0..1000 {
            if write!(pipe, "SF:{file}.c\nFN:1,{name}\nend_of_record\n").is_err() {
                break;
            }
        }
        drop(pipe);
        let limit = format!("the memory limit of 390 MiB that `ulimit {}` sets", &cap[..2]);
        Run::from(run.wait_with_output().unwrap()).exits(2).says(&limit);
        assert!(saved_error(&project).contains(&limit));
    }
}

/// As the kernel does to the largest process of a container that is full.
#[test]
fn a_killed_run_replaces_an_earlier_pass() {
    for (signal, message) in [(Signal::KILL, "(SIGKILL)), most likely"), (Signal::TERM, "SIGTERM")]
    {
        let project = passed_before();
        let run = reading_a_pipe(&project);
        kill_process(child_of(&run), signal).unwrap();
        let run = Run::from(run.wait_with_output().unwrap()).exits(2).says(message);
        assert_eq!(run.stderr.contains("memory"), signal == Signal::KILL);
        assert!(saved_error(&project).contains(message));
    }
}

#[test]
fn killing_a_capped_run_leaves_nothing_to_write_a_verdict() {
    let project = passed_before();
    project.write("verdict.json", "earlier");
    let mut run = reading_a_pipe(&project);
    let pipe = run.stdin.take();
    run.kill().unwrap();
    run.wait().unwrap();
    drop(pipe);
    // Standard error ends only when every process that has it is gone.
    run.wait_with_output().unwrap();
    assert_eq!(project.read("verdict.json"), "earlier");
}

#[test]
fn threads_are_fitted_to_the_cap_unless_their_number_is_given() {
    let project = passed_before();
    let mut run = reading_a_pipe(&project);
    let variables = std::fs::read(format!("/proc/{}/environ", child_of(&run).as_raw_nonzero()));
    assert!(variables.unwrap().split(|byte| *byte == 0).any(|own| own == b"RAYON_NUM_THREADS=1"));
    drop(run.stdin.take());
    run.wait().unwrap();

    let mut command = capped(&project, CAP, "check r --min=lines=50 --output=json=verdict.json");
    Run::of(command.env("RAYON_NUM_THREADS", "64")).exits(2).says("the memory limit of 390 MiB");
    assert!(!saved_error(&project).is_empty());
}

#[test]
#[cfg(all(target_env = "gnu", target_arch = "x86_64"))]
fn a_run_through_the_loader_keeps_its_verdict() {
    let project = passed_before();
    let line = format!(
        "ulimit {CAP} && exec /lib64/ld-linux-x86-64.so.2 \"$0\" --root . check r --min=lines=50"
    );
    let mut command = isolated("sh", &project.root);
    command.args(["-c", &line, env!("CARGO_BIN_EXE_covkeeper")]).env("RAYON_NUM_THREADS", "1");
    Run::of(&mut command).exits(0);
}
