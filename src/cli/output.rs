//! Files that commands write.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::diagnostic::{Error, Result};

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_file(path, |out| out.write_all(text.as_bytes()))
}

/// Atomically: a reader sees the old file or the whole new one, even if this process is killed.
pub fn write_file(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let buffered = |file: &std::fs::File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        content(&mut out).and_then(|()| out.flush())
    };
    let write = || {
        let existing = path.metadata().ok();
        if is_stream(path) {
            return buffered(&std::fs::OpenOptions::new().append(true).open(path)?);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let directory = target
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        std::fs::create_dir_all(directory)?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let temporary = tempfile::Builder::new()
            .prefix(crate::report::UNFINISHED)
            .make_in(directory, create)?;
        buffered(temporary.as_file())?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        // On Windows, `persist` can't replace a file that another program has open.
        let unfinished = temporary.into_temp_path();
        std::fs::rename(&unfinished, &target)
    };
    write().map_err(|cause| Error::io("write", path, &cause))
}

/// `/dev/stdout`, pipes and Windows' `NUL` can't be replaced.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
        || path.starts_with("/dev/stdout")
        || path.starts_with("/dev/fd")
        || cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("NUL")
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
