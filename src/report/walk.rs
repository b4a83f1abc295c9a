//! Walking directories, and expanding globs. What can't be read is never mistaken for absent.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use crate::diagnostic::{Error, Result};
use crate::spelling::with_slashes;

/// How a file's name starts while covkeeper writes it. A run that is killed leaves it behind.
pub const UNFINISHED: &str = ".covkeeper-unfinished-";
pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub fn walk(
    start: &Path,
    depth: usize,
) -> walkdir::FilterEntry<walkdir::IntoIter, impl FnMut(&walkdir::DirEntry) -> bool + use<>> {
    // Build tools link their outputs into place. Entering a directory once keeps a maze of links cheap.
    let mut entered = foldhash::HashSet::default();
    WalkDir::new(start)
        .follow_links(true)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(move |entry| {
            if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
                return false;
            }
            let skipped = entry.depth() > 0 && is_never_entered(entry.path());
            !entry.file_type().is_dir()
                || !skipped
                    && (!entry.path_is_symlink()
                        || entered.insert(entry.path().canonicalize().ok()))
        })
}

fn is_never_entered(path: &Path) -> bool {
    path.ends_with(".git") || path.ends_with("node_modules")
}

/// A directory that can't be listed, or a link that leads nowhere.
pub struct Obstacle {
    pub path: PathBuf,
    cause: io::Error,
}

impl Obstacle {
    /// `None` where nothing is hidden, as by a link to a directory that the walk is already in.
    pub fn of(error: walkdir::Error, start: &Path) -> Option<Obstacle> {
        // walkdir doesn't name a link to a directory that it can't open.
        let path = error.path().unwrap_or(start).to_owned();
        if error.depth() > 0 && is_never_entered(&path) {
            return None;
        }
        Some(Obstacle { path, cause: error.into_io_error()? })
    }

    pub fn error(&self) -> Error {
        let help = if self.path.is_symlink() && !self.path.exists() {
            "the link leads nowhere: check that the step that writes its target ran, or remove it"
        } else {
            "make it and all that it links to readable, or name the reports more narrowly"
        };
        Error::io("search", &self.path, &self.cause).help(help)
    }
}

/// Fails at an obstacle named like one of `reports` or their directories, but for its digits.
pub fn refuse_lost_shards(obstacles: &[Obstacle], reports: &[PathBuf]) -> Result<()> {
    if obstacles.is_empty() {
        return Ok(());
    }
    let families: foldhash::HashSet<_> =
        reports.iter().flat_map(|report| report.ancestors()).map(shard_family).collect();
    match obstacles.iter().find(|obstacle| families.contains(&shard_family(&obstacle.path))) {
        Some(obstacle) => Err(obstacle.error()),
        None => Ok(()),
    }
}

pub fn shard_family(path: impl AsRef<Path>) -> String {
    with_slashes(path.as_ref()).chars().filter(|c| !c.is_ascii_digit()).collect()
}

/// The paths that match. An obstacle that may hide one is an error.
pub fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let parts: Vec<&str> = pattern.split('/').collect();
    let is_literal = |count: usize| {
        !parts[count - 1].contains(WILDCARDS) || Path::new(&parts[..count].join("/")).is_dir()
    };
    let literal = (1..parts.len()).take_while(|&count| is_literal(count)).count();
    let base: PathBuf =
        parts[..literal].iter().map(|part| format!("{part}/")).collect::<String>().into();
    let rest = parts[literal..].join("/");
    let glob = rest.trim_end_matches('/');
    let whole = matcher(glob).map_err(|cause| {
        Error::new(format!("`{pattern}` is not a valid glob: {}", cause.kind()))
    })?;
    let depth = if rest.contains("**") { usize::MAX } else { parts.len() - literal };
    let start = if literal == 0 { Path::new(".") } else { &base };

    let (mut found, mut obstacles) = (Vec::new(), Vec::new());
    for entry in walk(start, depth) {
        match entry {
            Ok(entry) => {
                let relative = entry.path().strip_prefix(start).unwrap_or(entry.path());
                if entry.depth() > 0 && whole.is_match(relative) {
                    found.push(base.join(relative));
                }
            }
            // An unnamed directory at the last level holds no match.
            Err(error) if error.path().is_none() && error.depth() == depth => {}
            Err(error) => obstacles.extend(Obstacle::of(error, start)),
        }
    }
    let directories = leading_globs(glob);
    for obstacle in &mut obstacles {
        let relative = obstacle.path.strip_prefix(start).unwrap_or(&obstacle.path).to_owned();
        if relative.as_os_str().is_empty() {
            if matches!(obstacle.cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                continue;
            }
            return Err(obstacle.error());
        }
        obstacle.path = base.join(&relative);
        // `**` fits every stale link in a tree, so it alone doesn't make one a shard.
        let leads_to_a_match = |directory: &GlobMatcher| {
            directory.is_match(&relative)
                && (obstacle.path.is_dir() || !directory.glob().glob().ends_with("**"))
        };
        if whole.is_match(&relative) || directories.iter().any(leads_to_a_match) {
            return Err(obstacle.error());
        }
    }
    if glob.contains("**") {
        refuse_lost_shards(&obstacles, &found)?;
    }
    Ok(found)
}

fn matcher(glob: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher())
}

/// For `a/*/b`, `a` and `a/*`. A `/` within braces leaves no valid glob, and any name may then lead on.
fn leading_globs(glob: &str) -> Vec<GlobMatcher> {
    let leading = glob.match_indices('/').map(|(end, _)| &glob[..end]);
    leading.flat_map(|part| matcher(part).or_else(|_| matcher("**/*"))).collect()
}
