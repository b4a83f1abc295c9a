//! CODEOWNERS as it was before the change, so that a change can't move its own files to another owner.

use std::io::{ErrorKind, Read};
use std::path::Path;

use super::change::RawChange;
use super::repository::Repository;
use super::workspace::from_here;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::gate::{Cause, Piece, Reason};
use crate::policy::{CODEOWNERS_PATHS, CodeOwners, Dialect, Per};
use crate::repo::Checkout;
use crate::text::decode_file;
use crate::wording::{line_ranges, listed};

/// GitHub's own limit.
const LARGEST: usize = 3 << 20;

pub fn find(
    repository: &Repository<'_>,
    change: &Piece<RawChange>,
    warnings: &mut Vec<Warning>,
) -> Piece<CodeOwners> {
    let workspace = repository.workspace;
    if !workspace.policy.rules.iter().any(|rule| rule.per == Per::Owner) {
        return Piece::NotApplicable(Reason::NotNeeded);
    }
    if let Piece::Unavailable(Cause::Failed(error)) = change {
        return Piece::Unavailable(Cause::Failed(error.clone()));
    }
    let top = workspace.checkout.top().unwrap_or(workspace.checkout.root());
    let has_workflows = top.join(".github/workflows").is_dir();
    let mut first = |read: &dyn Fn(&str) -> _| first(read, has_workflows, warnings);
    let mut search = || {
        if let Some(found) = change.present()
            && let Some(file) = first(&|path| before(repository, found, top, path))?
        {
            return Ok(file);
        }
        first(&|path| today(&workspace.checkout, top, path))?.ok_or_else(|| {
            let places = listed(&CODEOWNERS_PATHS, CODEOWNERS_PATHS.len());
            Error::new("`per: owner` needs a CODEOWNERS file, and there is none")
                .help(format!("add one; the places for it are {places}"))
        })
    };
    search().into()
}

fn first(
    read: &dyn Fn(&str) -> Result<Option<Vec<u8>>>,
    has_workflows: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Option<CodeOwners>> {
    for path in CODEOWNERS_PATHS {
        let Some(bytes) = read(path)? else { continue };
        if bytes.len() > LARGEST {
            return Err(Error::new(format!("{path}: the file is larger than 3 MiB, the limit"))
                .help("use wildcards in place of lists of files"));
        }
        let text = decode_file(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        // Not by the CI service, or a laptop would read it differently.
        let dialect = match Dialect::of(path, &text) {
            Some(dialect) => dialect,
            None if !has_workflows && read(".gitlab-ci.yml")?.is_some() => Dialect::GitLab,
            None => Dialect::GitHub,
        };
        let file = CodeOwners::parse(&text, dialect);
        if !file.invalid_lines.is_empty() {
            let lines =
                Vec::from_iter(file.invalid_lines.iter().map(|&own| (own as u32, own as u32)));
            let message = format!(
                "`{path}` gives no owner on {}; write a pattern, then `@user`, `@org/team` or an email address",
                line_ranges(&lines, 5)
            );
            warnings.push(Warning::new(WarningCode::CodeownersInvalid, message));
        }
        return Ok(Some(file));
    }
    Ok(None)
}

fn before(
    repository: &Repository<'_>,
    found: &RawChange,
    top: &Path,
    path: &str,
) -> Result<Option<Vec<u8>>> {
    if let Some(base) = &found.base {
        return repository.history()?.file_at(base, path);
    }
    // A diff file has no base to ask, so its edits are taken back; unless it starts below the top.
    if found.prefix != repository.root_prefix() && repository.exists() {
        return on_disk(top, path);
    }
    let Some(edit) = found.change.of_old_path(path) else {
        return if found.change.of_path(path).is_some() { Ok(None) } else { on_disk(top, path) };
    };
    let now = match &edit.path {
        Some(path) => on_disk(top, path)?.unwrap_or_default(),
        None => Vec::new(),
    };
    if now.len() > LARGEST {
        return Ok(Some(now));
    }
    let undone = edit.undo(&now).filter(|_| !edit.is_binary);
    undone.map(Some).ok_or_else(|| {
        Error::new(format!("the diff doesn't show how `{path}` changed")).help("pass `--base REV`")
    })
}

fn today(checkout: &Checkout, top: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    match on_disk(top, path)? {
        None if checkout.may_be_sparse() && checkout.root() == top => checkout.sparse_file(path),
        bytes => Ok(bytes),
    }
}

fn on_disk(top: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    let (path, mut bytes) = (top.join(path), Vec::new());
    let file = std::fs::File::open(&path);
    match file.and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => Ok(Some(bytes)),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(cause) => Err(Error::io("read", &from_here(&path), &cause)),
    }
}
