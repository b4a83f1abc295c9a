//! The checkout on disk, as the `Tree` that paths are placed on.

use std::io::ErrorKind;

use crate::diagnostic::{Error, Result};
use crate::paths::{Entry, Tree};
use crate::repo::{Checkout, unreadable_directory};

impl Tree for Checkout {
    fn prefix(&self) -> &str {
        Checkout::prefix(self)
    }

    fn tracked(&self) -> Result<&[String]> {
        Checkout::tracked(self)
    }

    fn untracked(&self) -> Result<&[String]> {
        Checkout::untracked(self)
    }

    fn entries(&self, directory: &str) -> Result<Vec<(String, Entry)>> {
        let directory = self.root().join(directory);
        let unreadable = |cause| unreadable_directory(&directory, &cause);
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(&directory).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let kind = entry.file_type().map_err(unreadable)?;
            let name = crate::text::decode(entry.file_name().as_encoded_bytes()).into_owned();
            if !kind.is_symlink() {
                entries.push((name, Entry { is_directory: kind.is_dir(), target: None }));
            } else if let Ok(target) = entry.path().metadata() {
                entries.push((
                    name,
                    Entry { is_directory: target.is_dir(), target: self.relative(&entry.path()) },
                ));
            }
        }
        Ok(entries)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if !self.has_file(path) {
            return Ok(None);
        }
        let path = self.root().join(path);
        match std::fs::read(&path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io("read", &path, &cause).help("make it readable")),
        }
    }
}
