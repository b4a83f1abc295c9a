use super::*;

fn paths(diff: &str) -> Vec<[Option<String>; 2]> {
    Change::parse(diff.as_bytes())
        .unwrap()
        .files
        .into_iter()
        .map(|file| [file.old_path, file.path])
        .collect()
}

#[test]
fn names_are_read_in_every_style() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    for (header, old, new) in [
        ("diff --git a/x y.c b/x y.c\n--- a/x y.c\t\n+++ b/x y.c\t\n", "x y.c", "x y.c"),
        ("diff --git \"a/caf\\303\\251\\t.c\" \"b/caf\\303\\251\\t.c\"\n", "café\t.c", "café\t.c"),
        ("diff --git b/x.c b/x.c\n--- b/x.c\n+++ b/x.c\n", "b/x.c", "b/x.c"),
        ("diff --git c/x.c w/x.c\nnew file mode 100644\n--- /dev/null\n+++ w/x.c\n", "", "x.c"),
        (
            "diff --git a/x.c b/d/yy.c\nrename from x.c\nrename to d/yy.c\n--- a/x.c\n+++ b/d/yy.c\n",
            "x.c",
            "d/yy.c",
        ),
        ("--- old/s/x.c\t2026-01-01\r\n+++ new/s/x.c\t2026-01-02\r\n", "s/x.c", "s/x.c"),
        ("--- s/x.c.orig\n+++ s/x.c\n", "s/x.c", "s/x.c"),
        ("--- a/x.c\n+++ /dev/null\n", "x.c", ""),
    ] {
        let expected = [old, new].map(|path| Some(path.to_owned()).filter(|path| !path.is_empty()));
        assert_eq!(paths(&format!("{header}{hunk}")), [expected], "{header}");
    }
}

#[test]
fn lines_are_followed_both_ways_and_the_change_can_be_undone() {
    let change = Change::parse(
        b"--- a/x\n+++ b/x\n@@ -1,4 +1,5 @@\n a\n--- b\n+++ B\n+C\n c\n d\n@@ -5 +5,0 @@\n-e\n",
    )
    .unwrap();
    let file = &change.files[0];
    assert_eq!(file.new_code, [(2, 3)]);
    assert_eq!(
        [1, 2, 3, 5, 6].map(|line| change.follow(file, line).kept().map(|(_, line)| line)),
        [Some(1), None, Some(4), None, Some(6)]
    );
    assert_eq!([1, 3, 4, 6].map(|line| file.old_line(line)), [Some(1), None, Some(3), Some(6)]);
    assert_eq!(file.undo(b"a\n++ B\nC\nc\nd\nf\n").unwrap(), b"a\n-- b\nc\nd\ne\nf\n");
    assert_eq!(file.undo(b"something else\n\n\n"), None);
}

#[test]
fn a_diff_cut_anywhere_inside_a_file_is_refused() {
    let diff =
        "diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -1,2 +1,3 @@\n a\n+b\n c\n";
    for (at, _) in diff.trim_end().match_indices('\n') {
        assert!(Change::parse(&diff.as_bytes()[..=at]).unwrap_err().contains("cut off"), "{at}");
    }
    assert!(Change::parse(b"fatal: bad revision\n").is_err());
    assert!(Change::parse(diff.repeat(2).as_bytes()).unwrap_err().contains("twice"));
}

#[test]
fn five_lines_move_once_and_four_do_not() {
    let block =
        |sign, count| (0..count).map(|n| format!("{sign}statement {n};\n")).collect::<String>();
    let moved = |count, copies: u32| {
        let (from, to) = (block('-', count), block('+', count).repeat(copies as usize));
        let diff = format!(
            "--- a/x\n+++ b/x\n@@ -3,{count} +2,0 @@\n{from}--- a/y\n+++ b/y\n@@ -9,0 +10,{} @@\n{to}",
            count * copies
        );
        Change::parse(diff.as_bytes()).unwrap()
    };
    let change = moved(5, 2);
    assert_eq!((change.moved_lines(), &change.files[1].new_code[..]), (5, &[(15, 19)][..]));
    assert_eq!(change.follow(&change.files[0], 4).kept(), Some(("y", 11)));
    assert_eq!(moved(4, 1).files[1].new_code, [(10, 13)]);
}

fn unshown(change: &Change) -> Vec<&str> {
    change.unshown.iter().map(|part| part.path.as_str()).collect()
}

fn edited(old: &str, new: &str) -> String {
    format!("--- {old}\n+++ {new}\n@@ -1 +1 @@\n-a\n+b\n")
}

#[test]
fn what_a_recursive_diff_only_mentions_is_unshown_wherever_the_line_stands() {
    for (sides, line, expected) in [
        (["old/", "new/"], "Only in new/src: b.c", &["src/b.c"][..]),
        (["old/", "new/"], "Only in new/: lib", &["lib"]),
        (["old/", "new/"], "Only in 'new/my src': 'b c.c'", &["my src/b c.c"]),
        (["old/", "new/"], "Only in new: a: b.c", &["a: b.c", "b.c", "new: a/b.c"]),
        (["old/", "new/"], "Only in old/src: gone.c", &[]),
        (["../base/", "./"], "Only in ./src: b.c", &["src/b.c"]),
        (["../base/", "./"], "Only in ../base/src: gone.c", &[]),
        (["base/", ""], "Only in src: b.c", &["src/b.c"]),
        (["base/", ""], "Only in base/src: gone.c", &[]),
        (["/x/old/", "/x/new/"], "Only in /x/new: b.c", &["b.c", "new/b.c", "x/new/b.c"]),
        (["old/", "new/"], "Binary files old/src/b.c and new/src/b.c differ", &["src/b.c"]),
        (["old/", "new/"], "Files old/b.c and new/b.c differ", &["b.c"]),
        (["old/", "new/"], "Files old/b.c and new/b.c are identical", &[]),
        (["old/", "new/"], "Common subdirectories: old/lib and new/lib", &["lib"]),
        (["old/", "new/"], "File old/b is a directory while file new/b is a regular file", &["b"]),
    ] {
        let file = edited(&format!("{}src/a.c", sides[0]), &format!("{}src/a.c", sides[1]));
        for diff in [format!("{line}\n{file}"), format!("{file}{line}\r\n")] {
            let change = Change::parse(diff.as_bytes()).unwrap();
            assert_eq!(unshown(&change), expected, "{diff}");
            assert_eq!(change.files[0].new_code, [(1, 1)], "{diff}");
        }
    }
}

#[test]
fn a_lone_only_in_line_may_mean_any_ending_of_its_name() {
    let change = Change::parse(b"Only in new/src: b.c\n").unwrap();
    assert_eq!(unshown(&change), ["b.c", "new/src/b.c", "src/b.c"]);
    assert!(change.unshown[0].cause.contains("diff -ruN"));
}

#[test]
fn a_submodule_is_unshown_unless_it_is_gone_or_its_files_follow() {
    let hunk = |header: &str, lines: &str| format!("diff --git a/lib b/lib\n{header}{lines}");
    let advance =
        "--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n-Subproject commit 1a\n+Subproject commit 2b\n";
    let addition = "--- /dev/null\n+++ b/lib\n@@ -0,0 +1 @@\n+Subproject commit 2b\n";
    let removal = "--- a/lib\n+++ /dev/null\n@@ -1 +0,0 @@\n-Subproject commit 1a\n";
    let inside = "Submodule lib 1a..2b:\ndiff --git a/lib/x.c b/lib/y.c\n";
    for (diff, is_unshown) in [
        (hunk("index 1a..2b 160000\n", advance), true),
        (hunk("", &advance.replace("2b", "1a-dirty")), true),
        (hunk("new file mode 160000\n", addition), true),
        (hunk("deleted file mode 160000\n", removal), false),
        (hunk("index 1a..2b 100644\n", advance), false),
        ("Submodule lib 1a..2b:\n  > Add a feature\n".to_owned(), true),
        ("Submodule lib 1a..2b (rewind):\n  < Add a feature\n".to_owned(), true),
        ("Submodule lib 00...2b (new submodule)\n".to_owned(), true),
        ("Submodule lib contains modified content\n".to_owned(), true),
        ("Submodule lib 1a...00 (submodule deleted)\n".to_owned(), false),
        (inside.replace("y.c", "x.c") + &edited("a/lib/x.c", "b/lib/x.c"), false),
        (format!("{inside}rename from x.c\nrename to y.c\n"), true),
    ] {
        let change = Change::parse(diff.as_bytes()).unwrap();
        assert_eq!(unshown(&change), Vec::from_iter(is_unshown.then_some("lib")), "{diff}");
    }
}

#[test]
fn an_unshown_directory_that_holds_the_root_is_everything() {
    let change = Change::parse(b"Submodule app/lib 1a..2b:\n").unwrap();
    for (root, expected) in [
        ("app/", &["lib"][..]),
        ("app/lib/", &[""]),
        ("app/lib/src/", &[""]),
        ("app/library/", &[]),
    ] {
        assert_eq!(unshown(&change.clone().relative_to(root)), expected, "{root}");
    }
}
