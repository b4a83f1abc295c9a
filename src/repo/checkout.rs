//! The root directory and the files in it, listed only when something asks.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use walkdir::WalkDir;

use super::git::Git;
use super::history::History;
use super::remote::Credentials;
use crate::diagnostic::{Error, Result};
use crate::spelling::{is_absolute, normalise, without_verbatim};

/// Outside git, a root may be someone's whole home directory.
const MOST_FILES_WALKED: usize = 1_000_000;

pub struct Checkout {
    root: PathBuf,
    prefix: String,
    /// The git top level, if the root is in a repository.
    top: Option<PathBuf>,
    /// At the root, if that is in a repository.
    git: Option<Git>,
    tracked: Arc<OnceLock<Result<Vec<String>>>>,
    untracked: OnceLock<Result<Vec<String>>>,
    /// The object of each file that a sparse checkout leaves out.
    left_out: OnceLock<Result<HashMap<String, String>>>,
}

impl Checkout {
    /// Without a `root`: the git top level, else the current directory.
    pub fn open(root: Option<&Path>) -> Result<Checkout> {
        let start = root.unwrap_or(Path::new("."));
        let canonical =
            start.canonicalize().map_err(|cause| Error::io("open the root", start, &cause))?;
        if !canonical.is_dir() {
            return Err(Error::new(format!("the root `{}` is not a directory", start.display())));
        }
        let top = canonical.ancestors().find(|directory| directory.join(".git").exists());
        let root = top.filter(|_| root.is_none()).unwrap_or(&canonical).to_owned();
        let git = top.map(|_| Git::at(&root)).transpose()?;
        let prefix = normalise(&format!("{}/", root.display()));
        Ok(Checkout {
            root,
            prefix,
            top: top.map(Path::to_owned),
            git,
            tracked: Arc::default(),
            untracked: OnceLock::new(),
            left_out: OnceLock::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The root as a report written on this machine would spell it, ending in `/`.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The git top level, if the root is in a repository.
    pub fn top(&self) -> Option<&Path> {
        self.top.as_deref()
    }

    /// The commit that is checked out; `None` outside git, and before the first commit.
    pub fn commit(&self) -> Result<Option<String>> {
        match &self.git {
            Some(git) => git.commit("HEAD"),
            None => Ok(None),
        }
    }

    pub(super) fn git(&self) -> Result<&Git> {
        self.git.as_ref().ok_or_else(|| {
            Error::new(format!(
                "`{}` is not in a git repository",
                without_verbatim(&self.root).display()
            ))
            .help("run in a git checkout, or pass the change as `--diff FILE`")
        })
    }

    pub fn history(&self, credentials: Option<&Credentials>) -> Result<History> {
        super::version::check(self.git()?)?;
        History::open(self.git()?.in_directory(self.top().unwrap_or(&self.root)), credentials)
    }

    /// Tracked files that differ from the commit.
    pub fn edited(&self) -> Result<Vec<String>> {
        let Some(git) = &self.git else { return Ok(Vec::new()) };
        let Some(commit) = self.commit()? else { return Ok(Vec::new()) };
        let git = git.clone().with_setting("diff.autoRefreshIndex", "false");
        let counts =
            git.names(&["diff", "-z", "--numstat", "--no-renames", "--relative", &commit, "--"])?;
        let changed = counts.iter().filter(|line| !line.starts_with("0\t0\t"));
        Ok(changed.filter_map(|line| line.splitn(3, '\t').nth(2)).map(str::to_owned).collect())
    }

    /// The files that git tracks, sorted; where it tracks none, those on disk.
    pub fn tracked(&self) -> Result<&[String]> {
        let listing = self.tracked.get_or_init(|| list(&self.root, self.git.as_ref()));
        listing.as_deref().map_err(Error::clone)
    }

    /// For a command that will need `tracked`. Running git is half the time that a small report takes.
    pub fn start_listing(&self) {
        // There, a git that is still being started when we exit stays suspended, and holds our output open.
        if cfg!(windows) {
            return;
        }
        let (tracked, root, git) = (self.tracked.clone(), self.root.clone(), self.git.clone());
        // Without the thread, whoever asks first does the work.
        _ = std::thread::Builder::new()
            .spawn(move || _ = tracked.get_or_init(|| list(&root, git.as_ref())));
    }

    /// Files that git neither tracks nor ignores, sorted.
    pub fn untracked(&self) -> Result<&[String]> {
        let Some(git) = &self.git else { return Ok(&[]) };
        let list = || git.names(&["ls-files", "-z", "--others", "--exclude-standard"]).map(sorted);
        self.untracked.get_or_init(list).as_deref().map_err(Error::clone)
    }

    /// Told without running git, which a command that reads only reports can do without. In doubt it
    /// is true, so that git gets asked.
    pub fn may_be_sparse(&self) -> bool {
        let Some(top) = &self.top else { return false };
        let mut directory = top.join(".git");
        // In a linked worktree or a submodule, `.git` is a file that names the directory.
        if !directory.is_dir() {
            let Ok(link) = std::fs::read_to_string(&directory) else { return true };
            let Some(named) = link.trim_end().strip_prefix("gitdir: ") else { return true };
            directory = top.join(named);
        }
        directory.join("info/sparse-checkout").try_exists().unwrap_or(true)
    }

    /// A file that a sparse checkout leaves out. A partial clone has it once it was in a diff.
    pub fn sparse_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(git) = &self.git else { return Ok(None) };
        let list = || {
            let entry = |line: String| {
                let (fields, path) = line.strip_prefix("S 100")?.split_once('\t')?;
                Some((path.to_owned(), fields.split(' ').nth(1)?.to_owned()))
            };
            Ok(git
                .names(&["ls-files", "-z", "--stage", "-t"])?
                .into_iter()
                .filter_map(entry)
                .collect())
        };
        let left_out = self.left_out.get_or_init(list).as_ref().map_err(Error::clone)?;
        left_out.get(path).map(|object| git.bytes(&["cat-file", "blob", object])).transpose()
    }

    pub fn has_file(&self, path: &str) -> bool {
        !is_absolute(path) && self.root.join(path).is_file()
    }

    /// `path` relative to the root and with `/`, if it exists and lies under the root.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let canonical = path.canonicalize().ok()?;
        Some(normalise(&canonical.strip_prefix(&self.root).ok()?.to_string_lossy()))
    }

    /// `directory` relative to the git top level, if it lies strictly below it.
    pub fn below_top(&self, directory: &Path) -> Option<String> {
        let canonical = directory.canonicalize().ok()?;
        let relative = canonical.strip_prefix(self.top.as_ref()?).ok()?;
        Some(normalise(&relative.to_string_lossy())).filter(|path| !path.is_empty())
    }
}

fn list(root: &Path, git: Option<&Git>) -> Result<Vec<String>> {
    if let Some(git) = git {
        let files = git.names(&["ls-files", "-z"])?;
        if !files.is_empty() {
            return Ok(sorted(files));
        }
    }
    walk(root).map(sorted)
}

fn walk(root: &Path) -> Result<Vec<String>> {
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let skipped = name.starts_with('.') || name == "node_modules";
        entry.depth() == 0 || !entry.file_type().is_dir() || !skipped
    });
    let mut files = Vec::new();
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => match error.io_error() {
                Some(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(unreadable_directory(error.path().unwrap_or(root), cause));
                }
                // It was deleted during the walk.
                _ => continue,
            },
        };
        if !entry.file_type().is_dir()
            && let Ok(path) = entry.path().strip_prefix(root)
        {
            files.push(normalise(&crate::text::decode(path.as_os_str().as_encoded_bytes())));
        }
        if files.len() == MOST_FILES_WALKED {
            break;
        }
    }
    Ok(files)
}

pub fn unreadable_directory(path: &Path, cause: &std::io::Error) -> Error {
    Error::io("list the directory", path, cause)
        .help("make it readable, or name the project's own directory with `--root`")
}

fn sorted(mut paths: Vec<String>) -> Vec<String> {
    paths.sort_unstable();
    paths.dedup();
    paths
}
