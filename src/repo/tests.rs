//! Questions to the history and the store whose answers no output shows directly.

use std::cell::RefCell;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::git::Git;
use super::*;

struct Repository {
    directory: TempDir,
    git: Git,
}

impl Repository {
    fn new() -> Repository {
        let directory = TempDir::new().unwrap();
        let git = Git::at(directory.path())
            .unwrap()
            .in_repository(directory.path(), &directory.path().join(".git"))
            .with_variable("GIT_CONFIG_GLOBAL", "/dev/null")
            .with_variable("GIT_CONFIG_NOSYSTEM", "1")
            .with_setting("user.name", "test")
            .with_setting("user.email", "test@example.invalid");
        git.bytes(&["init", "-q", "-b", "main"]).unwrap();
        Repository { directory, git }
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.git.text(arguments).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.directory.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn commit(&self) -> String {
        self.git(&["add", "--ignore-removal", "."]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn lose(&self, object: &str) {
        let id = self.git(&["rev-parse", object]);
        let path = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        std::fs::remove_file(self.directory.path().join(path)).unwrap();
    }

    fn history(&self) -> History {
        History::open(self.git.clone(), None).unwrap()
    }
}

#[test]
fn a_file_is_read_through_links_and_is_absent_only_if_the_tree_lacks_it() {
    let repository = Repository::new();
    repository.write("ci/real/policy.yml", "text");
    for (link, target) in [
        ("ci/linked", "real"),
        ("ci/real/up.yml", "../linked/policy.yml"),
        ("dangling", "nothing"),
        ("loop", "loop"),
        ("outside", "../policy.yml"),
    ] {
        symlink(target, repository.directory.path().join(link)).unwrap();
    }
    let (commit, history) = (repository.commit(), repository.history());
    let read = |path| history.file_at(&commit, path);
    for path in ["ci/real/policy.yml", "ci/linked/policy.yml", "ci/linked/up.yml"] {
        assert_eq!(read(path).unwrap().unwrap(), b"text", "{path}");
    }
    for path in ["nothing", "ci/nothing/x", "ci/real", "ci/real/policy.yml/x", "dangling"] {
        assert_eq!(read(path).unwrap(), None, "{path}");
    }
    assert!(read("loop").is_err() && read("outside").is_err());
    repository.lose("HEAD:ci/real/policy.yml");
    assert!(read("ci/real/policy.yml").is_err());
}

#[test]
fn a_commit_that_is_lost_is_not_one_that_is_unknown() {
    let repository = Repository::new();
    let history = repository.history();
    assert_eq!(history.commit("HEAD").unwrap(), None);
    repository.commit();
    assert_eq!(history.commit("other").unwrap(), None);
    repository.lose("HEAD");
    assert!(history.commit("main").is_err());
    repository.write(".git/refs/heads/main", "damaged");
    assert!(history.commit("main").is_err() && history.commit("HEAD").is_err());
}

#[test]
fn commits_are_related_by_ancestry_and_by_the_paths_that_differ() {
    let repository = Repository::new();
    repository.write("old.c", "text");
    let first = repository.commit();
    repository.git(&["mv", "old.c", "new.c"]);
    let second = repository.commit();
    repository.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{first},lib")]);
    let (third, history) = (repository.commit(), repository.history());
    assert_eq!(history.distance(&first, &third).unwrap(), 2);
    assert_eq!(history.changed_paths(&first, &third).unwrap(), ["lib", "new.c", "old.c"]);
    let unshown = history.diff(&first, Tip::Commit(&third)).unwrap().unshown;
    assert!(unshown[0].path == "lib" && unshown[0].cause.contains("not checked out"));
    assert!(history.file_at(&third, "lib/x.c").is_err());

    let contained = |ids: [&str; 3]| ids.map(|id| history.contains(id).unwrap());
    assert_eq!(contained([&first[..12], &second, &third]), [true; 3]);
    repository.write(".git/shallow", &format!("{third}\n"));
    repository.lose(&second);
    assert_eq!(contained([&"1".repeat(40), &second[..12], &third]), [false, true, true]);
}

#[test]
fn a_save_that_loses_a_race_builds_on_the_winner() {
    for push in [false, true] {
        let (repository, remote) = (Repository::new(), Repository::new());
        repository.git(&["remote", "add", "origin", remote.directory.path().to_str().unwrap()]);
        let (commit, history) = (repository.commit(), repository.history());
        let (store, seen) = (Store::new(&history, "id"), RefCell::new(Vec::new()));
        let holding = |bytes: &[u8]| super::Contents {
            snapshots: [(None, bytes.into())].into(),
            manifest: String::new(),
        };
        let content = |existing: Option<&Stored>| {
            seen.borrow_mut().push(existing.and_then(|stored| stored.root.clone()));
            match existing {
                Some(stored) => {
                    Ok(holding(&[&stored.contents.snapshots[&None][..], b" loser"].concat()))
                }
                None => {
                    store.save(&commit, "", push, &|_| Ok(holding(b"winner")))?;
                    Ok(holding(b"loser"))
                }
            }
        };
        store.save(&commit, "app", push, &content).unwrap();
        assert_eq!(*seen.borrow(), [None, Some(String::new())]);
        let stored = store.nearest(&commit).unwrap().unwrap();
        assert_eq!(
            (&stored.contents.snapshots[&None][..], stored.root.as_deref()),
            (&b"winner loser"[..], Some("app"))
        );
    }
}

#[test]
fn a_ref_without_a_snapshot_has_no_bytes_and_no_root() {
    let repository = Repository::new();
    repository.write("a.c", "text");
    let (commit, history) = (repository.commit(), repository.history());
    let store = Store::new(&history, "id");
    for object in ["HEAD", "HEAD:a.c"] {
        repository.git(&["update-ref", &store.name_of(&commit), object]);
        let stored = store.nearest(&commit).unwrap().unwrap();
        assert_eq!((stored.contents.snapshots.len(), stored.root), (0, None));
    }
}
