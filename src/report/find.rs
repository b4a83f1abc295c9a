//! From what the user named (files, `-`, globs, directories) to the reports to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::formats::{self, Detection, genhtml};
use super::input::Input;
use crate::diagnostic::{Error, Result};
use crate::wording::nearest;

/// How a file's name starts while covkeeper writes it. A run that is killed leaves it behind.
pub const UNFINISHED: &str = ".covkeeper-unfinished-";
/// A file named like this is meant as a report, so a search never passes over it.
const REPORT_ENDINGS: [&str; 8] =
    [".snapshot", ".info", ".lcov", ".gcov", ".gcov.json", ".func.html", ".gcov.html", ".func.txt"];
const REPORT_NAMES: [&str; 14] = [
    "coverage.dat",
    "lcov.dat",
    "_coverage_report.dat",
    "coverage.xml",
    "cobertura.xml",
    "cobertura-coverage.xml",
    "coverage.cobertura.xml",
    "coverage.opencover.xml",
    "jacoco.xml",
    "jacocoTestReport.xml",
    "clover.xml",
    "coverage.json",
    "coverage-final.json",
    "coverage.out",
];
/// Reports share these endings with other files, which are never empty or error pages.
const SHARED_ENDINGS: [&str; 3] = [".xml", ".json", ".dat"];
/// Raw data has one of these endings, or else is Go's, whose names start alike.
const RAW_ENDINGS: [&str; 6] = [".gcda", ".profraw", ".profdata", ".coverage", ".exec", ".json"];
const RAW_PREFIXES: [&str; 2] = ["covmeta.", "covcounters."];
/// genhtml's second copies of a page, sorted another way.
const REPEATED_PAGES: [(&str, &str); 2] =
    [(".func-sort-c.html", ".func.html"), (".func-c.html", ".func.html")];

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Stdin,
    File(PathBuf),
    /// A directory that genhtml wrote.
    Site(PathBuf),
    /// A stored snapshot, and its name.
    Bytes(String, std::sync::Arc<[u8]>),
}

impl Source {
    pub fn name(&self) -> String {
        match self {
            Source::Stdin => "standard input".to_owned(),
            Source::Bytes(name, _) => name.clone(),
            Source::File(path) | Source::Site(path) => path.display().to_string(),
        }
    }
}

/// Each report once, in an order that doesn't depend on how they were named. Only pipes keep that
/// order, and come last: one writer may be feeding them in turn.
pub fn find(names: &[PathBuf]) -> Result<Vec<Source>> {
    let (mut found, mut pipes) = (BTreeMap::new(), Vec::new());
    for name in names {
        for source in sources(name)? {
            let identity = match &source {
                Source::Stdin | Source::Bytes(..) => PathBuf::new(),
                Source::File(path) | Source::Site(path) => {
                    path.canonicalize().unwrap_or_else(|_| path.clone())
                }
            };
            if matches!(source, Source::File(_))
                && !identity.is_file()
                && !pipes.contains(&identity)
            {
                pipes.push(identity.clone());
            }
            found.entry(identity).or_insert(source);
        }
    }
    let sites: Vec<_> = found
        .iter()
        .filter(|(_, source)| matches!(source, Source::Site(_)))
        .map(|(path, _)| path.clone())
        .collect();
    let is_in_site = |path: &Path| {
        let is_page = path.is_dir() || path.extension().is_some_and(|ending| ending == "html");
        sites.iter().any(|site| path != site && path.starts_with(site)) && is_page
    };
    let repeated =
        |path: &Path| primary_page(path).is_some_and(|primary| found.contains_key(&primary));
    let mut kept: Vec<_> =
        found.iter().filter(|(path, _)| !is_in_site(path) && !repeated(path)).collect();
    kept.sort_by_key(|(path, _)| pipes.iter().position(|pipe| pipe == *path));
    Ok(kept.into_iter().map(|(_, source)| source.clone()).collect())
}

fn primary_page(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    if name.ends_with(".html")
        && (name.starts_with("index-sort-") || name.starts_with("index-detail"))
    {
        return Some(path.with_file_name("index.html"));
    }
    let stem = REPEATED_PAGES
        .iter()
        .find_map(|(copy, primary)| Some(format!("{}{primary}", name.strip_suffix(copy)?)));
    Some(path.with_file_name(stem?))
}

fn sources(name: &Path) -> Result<Vec<Source>> {
    let text = name.to_string_lossy();
    if text == "-" {
        return Ok(vec![Source::Stdin]);
    }
    let is_glob = !name.exists() && text.contains(['*', '?', '[', '{']);
    let mut sources = Vec::new();
    for path in if is_glob { expand(&text)? } else { vec![name.to_owned()] } {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => sources.extend(search(&path)?),
            Ok(_) => sources.push(Source::File(path)),
            Err(cause) => {
                return Err(
                    Error::io("read the report", &path, &cause).help(advice_for_missing(&path))
                );
            }
        }
    }
    if sources.is_empty() {
        let message = if is_glob {
            format!("no report matches `{text}`")
        } else {
            format!("the directory `{text}` holds no coverage report")
        };
        return Err(match walk(name, 8).flatten().find_map(|entry| raw_data_in(entry.path())) {
            Some((what, command)) => Error::new(format!("{message}, but has {what}"))
                .help(format!("make the report with `{command}`")),
            None => Error::new(message).help(RUN_FIRST),
        });
    }
    Ok(sources)
}

fn raw_data_in(path: &Path) -> Option<(&'static str, &'static str)> {
    let name = path.file_name()?.to_string_lossy();
    let is_named_so = has_ending(path, &RAW_ENDINGS)
        || RAW_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    if !is_named_so || !path.is_file() {
        return None;
    }
    formats::raw_data(Input::open(path).ok()?.head())
}

const RUN_FIRST: &str = "check the path, and that the step that writes the report ran first";

fn advice_for_missing(path: &Path) -> String {
    let directory =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    if matches!(path.to_str(), Some("always" | "on-failure" | "never")) {
        return format!("did you mean `--comment={}`?", path.display());
    }
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    // A missing shard is not a misspelling of the next one.
    let others =
        names.iter().map(String::as_str).filter(|name| shard_family(name) != shard_family(&wanted));
    match nearest(&wanted, others).filter(|name| crate::wording::similarity(name, &wanted) > 0.75) {
        Some(name) => format!("did you mean `{}`?", path.with_file_name(name).display()),
        None => RUN_FIRST.to_owned(),
    }
}

fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let pattern = if cfg!(windows) { pattern.replace('\\', "/") } else { pattern.to_owned() };
    let parts: Vec<&str> = pattern.split('/').collect();
    let is_literal = |count: usize| {
        !parts[count - 1].contains(['*', '?', '[', '{'])
            || Path::new(&parts[..count].join("/")).is_dir()
    };
    let literal = (1..parts.len()).take_while(|&count| is_literal(count)).count();
    let base: PathBuf =
        parts[..literal].iter().map(|part| format!("{part}/")).collect::<String>().into();
    let rest = parts[literal..].join("/");
    let glob = GlobBuilder::new(rest.trim_end_matches('/')).literal_separator(true).build();
    let matcher = glob
        .map_err(|cause| Error::new(format!("`{pattern}` is not a valid glob: {}", cause.kind())))?
        .compile_matcher();
    let depth = if rest.contains("**") { usize::MAX } else { parts.len() - literal };
    let start = if literal == 0 { Path::new(".") } else { &base };
    let entries = walk(start, depth).flatten().filter(|entry| entry.depth() > 0);
    let relative =
        entries.filter_map(|entry| Some(entry.path().strip_prefix(start).ok()?.to_owned()));
    Ok(relative.filter(|path| matcher.is_match(path)).map(|path| base.join(path)).collect())
}

fn walk(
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
            let skipped = entry.depth() > 0
                && matches!(entry.file_name().to_str(), Some(".git" | "node_modules"));
            !entry.file_type().is_dir()
                || !skipped
                    && (!entry.path_is_symlink()
                        || entered.insert(entry.path().canonicalize().ok()))
        })
}

fn search(directory: &Path) -> Result<Vec<Source>> {
    let (mut sources, mut passed_over) = (Vec::new(), Vec::new());
    let mut site: Option<PathBuf> = None;
    for entry in walk(directory, usize::MAX) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) => match (cause.path(), cause.io_error()) {
                (Some(path), Some(cause)) if path.is_dir() || is_named_as_report(path) => {
                    return Err(Error::io("search", path, cause));
                }
                _ => continue,
            },
        };
        let path = entry.path();
        let in_site = site.as_ref().is_some_and(|site| path.starts_with(site));
        if entry.file_type().is_dir() && !in_site && is_site(path) {
            site = Some(path.to_owned());
            sources.push(Source::Site(path.to_owned()));
        } else if entry.file_type().is_file()
            && !(in_site && has_ending(path, &[".html", ".png", ".css"]))
        {
            if is_report(path) {
                sources.push(Source::File(entry.into_path()))
            } else {
                passed_over.push(entry.into_path())
            }
        }
    }
    // A site beside its own tracefile would count every hit twice.
    let files: Vec<_> = sources
        .iter()
        .filter_map(|source| match source {
            Source::File(path) => {
                Some(format!("<title>LCOV - {}</title>", path.file_name()?.to_string_lossy()))
            }
            _ => None,
        })
        .collect();
    let repeats_a_file = |site: &Path| {
        Input::open(&site.join("index.html"))
            .is_ok_and(|index| files.iter().any(|title| formats::contains(index.head(), title)))
    };
    sources.retain(|source| !matches!(source, Source::Site(site) if repeats_a_file(site)));
    // `shard-2.txt` beside `shard-1.txt` is a report too, whatever it holds.
    let family = |path: &Path| shard_family(&path.to_string_lossy());
    let families: foldhash::HashSet<_> =
        sources.iter().map(|source| shard_family(&source.name())).collect();
    sources.extend(
        passed_over.into_iter().filter(|path| families.contains(&family(path))).map(Source::File),
    );
    Ok(sources)
}

fn shard_family(name: &str) -> String {
    name.chars().filter(|c| !c.is_ascii_digit()).collect()
}

fn is_site(directory: &Path) -> bool {
    let index = directory.join("index.html");
    index.is_file() && Input::open(&index).is_ok_and(|input| genhtml::is_page(input.head()))
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy();
    endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

fn is_named_as_report(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_ending(path, &REPORT_ENDINGS) || REPORT_NAMES.contains(&name.trim_end_matches(".gz"))
}

fn is_report(path: &Path) -> bool {
    if is_named_as_report(path) {
        return true;
    }
    let may_be_one = has_ending(path, &SHARED_ENDINGS);
    let Ok(mut input) = Input::open(path) else { return may_be_one };
    match formats::detect(&mut input) {
        // What can't be read far enough to tell may be one, and reading it will say why not.
        Ok(Detection::Known(_)) | Err(_) => true,
        Ok(Detection::Damaged(_)) => may_be_one,
        Ok(Detection::NotJson(_) | Detection::Unknown) => {
            may_be_one && formats::is_failed_download(input.head())
        }
    }
}

/// Whether the file starts like a report in a known format.
pub fn holds_report(path: &Path) -> bool {
    let detection = Input::open(path).and_then(|mut input| formats::detect(&mut input));
    matches!(detection, Ok(Detection::Known(_)))
}

/// The readable reports under a project's root, where much else may be named like one.
pub fn discover(root: &Path) -> Result<Vec<Source>> {
    let found = search(root)?
        .into_iter()
        .filter(|source| !matches!(source, Source::File(path) if !holds_report(path)));
    let plain = |path: PathBuf| path.strip_prefix(".").map_or(path.clone(), Path::to_owned);
    Ok(found
        .map(
            |source| {
                if let Source::File(path) = source { Source::File(plain(path)) } else { source }
            },
        )
        .collect())
}
