//! The limit that Linux puts on this process's memory, if it has one.

use std::fmt;

use rustix::process::{Resource, getrlimit};

use crate::wording::number;

/// As a container sees its own control group, under version 2 and version 1.
const CONTAINER_LIMITS: [&str; 2] =
    ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
/// Version 1 spells "no limit" as a number above this.
const UNLIMITED: u64 = 1 << 60;

pub struct MemoryCap {
    bytes: u64,
    set_by: &'static str,
}

impl MemoryCap {
    /// The lowest of them.
    pub fn find() -> Option<MemoryCap> {
        Self::of_process().chain(Self::of_container()).min_by_key(|cap| cap.bytes)
    }

    /// In bytes. Unlike a container, `ulimit` also counts what is only reserved.
    pub fn on_addresses() -> Option<u64> {
        Self::of_process().map(|cap| cap.bytes).min()
    }

    fn of_process() -> impl Iterator<Item = MemoryCap> {
        let limits = [(Resource::As, "`ulimit -v`"), (Resource::Data, "`ulimit -d`")];
        limits.into_iter().filter_map(|(resource, set_by)| {
            Some(MemoryCap { bytes: getrlimit(resource).current?, set_by })
        })
    }

    fn of_container() -> impl Iterator<Item = MemoryCap> {
        let texts = CONTAINER_LIMITS.into_iter().flat_map(std::fs::read_to_string);
        let limits = texts.filter_map(|text| container_limit(&text));
        limits.map(|bytes| MemoryCap { bytes, set_by: "the container" })
    }
}

fn container_limit(text: &str) -> Option<u64> {
    text.trim().parse().ok().filter(|bytes| *bytes < UNLIMITED)
}

impl fmt::Display for MemoryCap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "the memory limit of {} MiB that {} sets",
            number(self.bytes >> 20),
            self.set_by
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_without_a_limit_has_no_cap() {
        assert_eq!(container_limit("1073741824\n"), Some(1 << 30));
        assert_eq!(container_limit("max\n"), None);
        assert_eq!(container_limit("9223372036854771712\n"), None);
    }
}
