//! The oldest git that works.

use super::git::Git;
use crate::diagnostic::{Error, Result};

/// `rev-parse --end-of-options` came with it. An older one takes that for a name that it doesn't know.
const OLDEST: (u32, u32) = (2, 30);

/// One whose version can't be read is left to show what it can do.
pub fn check(git: &Git) -> Result<()> {
    let said = git.text(&["version"])?;
    let mut numbers = said.trim_start_matches("git version ").split('.').map(str::parse::<u32>);
    if let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next())
        && (major, minor) < OLDEST
    {
        return Err(Error::new(format!("this is {said}, and covkeeper needs {}.{} or later", OLDEST.0, OLDEST.1))
            .help("upgrade git, or pass the change as `--diff FILE` and the baseline as `--baseline REPORT`"));
    }
    Ok(())
}
