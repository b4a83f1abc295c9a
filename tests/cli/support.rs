//! A temporary project to run covkeeper in, and builders for small reports.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// What the binary may inherit. Anything else, CI's variables above all, would change results.
const INHERITED: [&str; 5] = ["PATH", "LLVM_PROFILE_FILE", "SYSTEMROOT", "TMP", "TMPDIR"];

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> String {
    repository().join("tests/fixtures").join(name).display().to_string()
}

/// An LCOV section with these lines and hits.
pub fn section(path: &str, lines: &[(u32, u64)]) -> String {
    let records: String = lines.iter().map(|(line, hits)| format!("DA:{line},{hits}\n")).collect();
    format!("SF:{path}\n{records}end_of_record\n")
}

/// An LCOV section in which the first `covered` of `total` lines ran.
pub fn ratio(path: &str, covered: u32, total: u32) -> String {
    section(path, &(1..=total).map(|line| (line, u64::from(line <= covered))).collect::<Vec<_>>())
}

/// An LCOV section of consecutive functions, each as its name, length and hits.
pub fn functions(path: &str, functions: &[(&str, u32, u64)]) -> String {
    let (mut records, mut first) = (String::new(), 1);
    for (name, length, hits) in functions {
        let last = first + length - 1;
        records += &format!("FN:{first},{last},{name}\nFNDA:{hits},{name}\n");
        records.extend((first..=last).map(|line| format!("DA:{line},{hits}\n")));
        first = last + 1;
    }
    format!("SF:{path}\n{records}end_of_record\n")
}

pub fn isolated(program: &str, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command
}

/// Only so that a run that hangs fails its test.
#[cfg(unix)]
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

pub struct Project {
    pub root: PathBuf,
    _directory: TempDir,
}

impl Project {
    pub fn new() -> Project {
        let directory = TempDir::new().unwrap();
        let root = directory.path().join("project");
        std::fs::create_dir(&root).unwrap();
        Project { root, _directory: directory }
    }

    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project::new();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A copy of the example project, with its tracefile and policies.
    pub fn shop() -> Project {
        let project = Project::new();
        project.copy(&repository().join("examples/shop"), "");
        project
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let path = Path::new(to).join(entry.path().strip_prefix(from).unwrap());
                self.write(path.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Creates empty source files, for reports' paths to be matched to.
    pub fn touch(&self, paths: &[&str]) {
        paths.iter().for_each(|path| self.write(path, ""));
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        git(&self.root, arguments)
    }

    /// Commits everything, making the repository first if need be, and returns the commit.
    pub fn commit(&self) -> String {
        if !self.root.join(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_covkeeper"), &self.root);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn summary(&self, arguments: &[&str]) -> Value {
        self.run(&[&["summary", "--format", "json"], arguments].concat()).exits(0).json()
    }

    /// Writes the policy and returns the JSON verdict.
    pub fn judge(&self, policy: &str, arguments: &[&str]) -> Value {
        self.write(".covkeeper.yml", policy);
        let run = self.run(&[&["check", "--format", "json"], arguments].concat());
        assert_ne!(run.code, 2, "{}", run.stderr);
        let verdict = run.json();
        assert_eq!(verdict["passed"], run.code == 0);
        verdict
    }
}

pub fn git(directory: &Path, arguments: &[&str]) -> String {
    let mut command = isolated("git", directory);
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments);
    Run::of(&mut command).exits(0).stdout.trim().to_owned()
}

/// Makes a bare repository the remote `origin`, and pushes `main` to it.
pub fn publish(project: &Project) {
    project.git(&["init", "-q", "--bare", "-b", "main", "../remote.git"]);
    project.git(&["remote", "add", "origin", &remote_url(project)]);
    project.git(&["push", "-q", "origin", "main"]);
}

pub fn remote_url(project: &Project) -> String {
    format!("file://{}", project.root.with_file_name("remote.git").display())
}

#[cfg(unix)]
pub fn baseline_ref(project: &Project) -> String {
    format!("refs/covkeeper/default/{}", project.git(&["rev-parse", "HEAD"]))
}

#[cfg(unix)]
pub fn script(project: &Project, path: &str, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    project.write(path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(project.root.join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// covkeeper with a git that first runs `prelude`, in which `$PROJECT` is the project's directory.
#[cfg(unix)]
pub fn with_git(project: &Project, prelude: &str, arguments: &[&str]) -> Command {
    script(project, "../bin/git", &format!("PATH=${{PATH#*:}}\n{prelude}\nexec git \"$@\""));
    let bin = project.root.with_file_name("bin");
    let mut command = project.command(arguments);
    command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    command.env("PROJECT", &project.root);
    command
}

#[cfg(unix)]
pub fn damage(project: &Project, object: &str) {
    let id = project.git(&["rev-parse", object]);
    let path = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    std::fs::remove_file(project.root.join(&path)).unwrap();
    project.write(&path, "damaged");
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        Run::from(command.output().unwrap())
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, code, "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error says this, however it was wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        let said = self.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.contains(text), "expected {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        assert!(self.stdout.contains(text), "expected {text:?} in:\n{}", self.stdout);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Run {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// `lines 1/2, branches 0/4`, in alphabetical order.
pub fn figures(metrics: &Value) -> String {
    let figure = |(name, figure): (&String, &Value)| {
        format!("{name} {}/{}", figure["covered"], figure["total"])
    };
    metrics.as_object().unwrap().iter().map(figure).collect::<Vec<_>>().join(", ")
}

/// The figures of one file of a summary.
#[track_caller]
pub fn file(summary: &Value, path: &str) -> String {
    let found = summary["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    figures(&found.unwrap_or_else(|| panic!("no {path} in {summary:#}"))["metrics"])
}

/// One field of each item of a list, as text.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let text =
        |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(text).collect()
}

/// Each finding as its code, then its function or else its path.
pub fn findings(verdict: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let subject = finding["function"].as_str().or(finding["path"].as_str()).unwrap_or("");
        format!("{} {subject}", finding["code"].as_str().unwrap()).trim_end().to_owned()
    };
    verdict["findings"].as_array().unwrap().iter().map(line).collect()
}

/// The paths of the findings that fail the gate.
pub fn error_paths(verdict: &Value) -> Vec<&Value> {
    let findings = verdict["findings"].as_array().unwrap().iter();
    findings.filter(|own| own["severity"] == "error").map(|own| &own["path"]).collect()
}

pub const NONE: [&str; 0] = [];
