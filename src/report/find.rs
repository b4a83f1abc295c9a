//! From what the user named (files, `-`, globs, directories) to the reports to read.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::formats::{self, Detection, genhtml};
use super::input::Input;
use super::walk::{Obstacle, WILDCARDS, expand, refuse_lost_shards, shard_family, walk};
use crate::diagnostic::{Error, Result};
use crate::spelling::with_slashes;
use crate::wording::nearest;

/// A file named like this is meant as a report, so a search never passes over it.
const REPORT_ENDINGS: [&str; 8] =
    [".snapshot", ".info", ".lcov", ".gcov", ".gcov.json", ".func.html", ".gcov.html", ".func.txt"];
const REPORT_NAMES: [&str; 17] = [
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
    "coverage-summary.json",
    "coveralls.json",
    ".resultset.json",
    "coverage.out",
];
/// Reports share these endings with other files, which are never empty or error pages.
const SHARED_ENDINGS: [&str; 3] = [".xml", ".json", ".dat"];
/// JSON with one of these words in its name is no settings file, so broken syntax is damage.
const REPORT_WORDS: [&str; 6] = ["cov", "coverage", "coveralls", "coverlet", "gcov", "gcovr"];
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
    /// The same for every spelling of one report on disk.
    pub fn identity(&self) -> Option<PathBuf> {
        match self {
            Source::File(path) | Source::Site(path) => path.canonicalize().ok(),
            Source::Stdin | Source::Bytes(..) => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Source::Stdin => "standard input".to_owned(),
            Source::Bytes(name, _) => name.clone(),
            Source::File(path) | Source::Site(path) => with_slashes(path),
        }
    }
}

/// Each report once, in an order that doesn't depend on how they were named. Only pipes keep that
/// order, and come last: one writer may be feeding them in turn.
pub fn find(names: &[PathBuf]) -> Result<Vec<Source>> {
    find_by(names, sources)
}

/// As `find`, but it is no error that nothing has the name or matches it.
pub fn find_if_any(name: PathBuf) -> Result<Vec<Source>> {
    let is_missing = name
        .metadata()
        .is_err_and(|cause| matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory));
    if is_missing && !is_glob(&name) {
        return Ok(Vec::new());
    }
    find_by(&[name], search)
}

fn find_by(names: &[PathBuf], sources: fn(&Path) -> Result<Vec<Source>>) -> Result<Vec<Source>> {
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

fn is_glob(name: &Path) -> bool {
    !name.exists() && with_slashes(name).contains(WILDCARDS)
}

fn search(name: &Path) -> Result<Vec<Source>> {
    let text = with_slashes(name);
    let mut search = Search::default();
    for path in if is_glob(name) { expand(&text)? } else { vec![name.to_owned()] } {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => search.enter(&path)?,
            Ok(_) => search.sources.push(Source::File(path)),
            Err(cause) => {
                return Err(
                    Error::io("read the report", &path, &cause).help(advice_for_missing(&path))
                );
            }
        }
    }
    search.finish()
}

fn sources(name: &Path) -> Result<Vec<Source>> {
    let text = name.to_string_lossy();
    if text == "-" {
        return Ok(vec![Source::Stdin]);
    }
    let sources = search(name)?;
    if sources.is_empty() {
        let message = if is_glob(name) {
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
    let others = names
        .iter()
        .map(String::as_str)
        .filter(|name| shard_family(name) != shard_family(&*wanted));
    match nearest(&wanted, others).filter(|name| crate::wording::similarity(name, &wanted) > 0.75) {
        Some(name) => format!("did you mean `{}`?", path.with_file_name(name).display()),
        None => RUN_FIRST.to_owned(),
    }
}

/// What the directories of one name or glob hold. Shards are compared across all of them.
#[derive(Default)]
struct Search {
    sources: Vec<Source>,
    passed_over: Vec<(PathBuf, Kind)>,
    dead_links: Vec<Obstacle>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Report,
    /// A damaged report, or settings with comments.
    BrokenJson,
    Other,
}

impl Search {
    fn enter(&mut self, directory: &Path) -> Result<()> {
        let (mut sources, mut site) = (Vec::new(), None::<PathBuf>);
        for entry in walk(directory, usize::MAX) {
            let entry = match entry.map_err(|error| Obstacle::of(error, directory)) {
                Ok(entry) => entry,
                Err(Some(own)) if own.path.is_dir() || is_named_as_report(&own.path) => {
                    return Err(own.error());
                }
                Err(link) => {
                    self.dead_links.extend(link);
                    continue;
                }
            };
            let path = entry.path();
            let in_site = site.as_ref().is_some_and(|site| path.starts_with(site));
            if entry.file_type().is_dir() && !in_site && is_site(path) {
                site = Some(path.to_owned());
                sources.push(Source::Site(path.to_owned()));
            } else if entry.file_type().is_file()
                && !(in_site && has_ending(path, &[".html", ".png", ".css"]))
            {
                match kind(path) {
                    Kind::Report => sources.push(Source::File(entry.into_path())),
                    kind => self.passed_over.push((entry.into_path(), kind)),
                }
            }
        }
        drop_repeated_sites(&mut sources);
        self.sources.append(&mut sources);
        Ok(())
    }

    /// `shard-2.txt` beside `shard-1.txt` is a report too, whatever it holds.
    fn finish(mut self) -> Result<Vec<Source>> {
        let reports: Vec<PathBuf> = self.sources.iter().map(|own| own.name().into()).collect();
        refuse_lost_shards(&self.dead_links, &reports)?;
        let name_family = |path: &PathBuf| path.file_name().map(shard_family);
        let families: foldhash::HashSet<_> = reports.iter().map(shard_family).collect();
        let names: foldhash::HashSet<_> = reports.iter().map(name_family).collect();
        for (path, kind) in self.passed_over {
            if families.contains(&shard_family(&path))
                || kind == Kind::BrokenJson && names.contains(&name_family(&path))
            {
                self.sources.push(Source::File(path));
            }
        }
        Ok(self.sources)
    }
}

/// A site beside its own tracefile would count every hit twice.
fn drop_repeated_sites(sources: &mut Vec<Source>) {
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

fn has_report_word(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| REPORT_WORDS.contains(&word))
}

fn kind(path: &Path) -> Kind {
    if is_named_as_report(path) {
        return Kind::Report;
    }
    let may_be_one = has_ending(path, &SHARED_ENDINGS);
    let Ok(mut input) = Input::open(path) else {
        return if may_be_one { Kind::Report } else { Kind::Other };
    };
    match formats::detect(&mut input) {
        // What can't be read far enough to tell may be one, and reading it will say why not.
        Ok(Detection::Known(_)) | Err(_) => Kind::Report,
        _ if !may_be_one => Kind::Other,
        _ if formats::is_failed_download(input.head()) => Kind::Report,
        Ok(Detection::Damaged(_)) => Kind::Report,
        // A write that was interrupted can leave zeros in place of the rest.
        Ok(Detection::NotJson(_)) if has_report_word(path) || input.head().contains(&0) => {
            Kind::Report
        }
        Ok(Detection::NotJson(_)) => Kind::BrokenJson,
        Ok(Detection::Unknown) => Kind::Other,
    }
}

/// Whether the file starts like a report in a known format.
pub fn holds_report(path: &Path) -> bool {
    let detection = Input::open(path).and_then(|mut input| formats::detect(&mut input));
    matches!(detection, Ok(Detection::Known(_)))
}

/// The readable reports under a project's root, where much else may be named like one.
pub fn discover(root: &Path) -> Result<Vec<Source>> {
    let mut search = Search::default();
    search.enter(root)?;
    let is_installed = |source: &Source| {
        let path = PathBuf::from(source.name());
        path.ancestors().take_while(|own| *own != root).any(is_python_environment)
    };
    let found = search.sources.into_iter().filter(|source| {
        !is_installed(source) && !matches!(source, Source::File(path) if !holds_report(path))
    });
    let plain = |path: PathBuf| path.strip_prefix(".").map_or(path.clone(), Path::to_owned);
    Ok(found
        .map(
            |source| {
                if let Source::File(path) = source { Source::File(plain(path)) } else { source }
            },
        )
        .collect())
}

fn is_python_environment(directory: &Path) -> bool {
    directory.join("pyvenv.cfg").is_file() || directory.join("conda-meta").is_dir()
}
