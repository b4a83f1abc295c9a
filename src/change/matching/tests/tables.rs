//! Each kind of change, and whether it is new code.

use super::{comparisons, new_in, new_lines};

/// Each row is a path, the old text, the new one and its new lines.
#[track_caller]
fn assert_new(rows: &[(&str, &str, &str, &[u32])]) {
    let mut wrong = String::new();
    for (path, old, new, expected) in rows {
        let found = new_lines(path, &format!("{old}\n"), &format!("{new}\n"));
        if found != *expected {
            wrong += &format!("{path}: {old:?} to {new:?}: {found:?}, not {expected:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn spelling_that_keeps_the_meaning_is_not_new() {
    assert_new(&[
        ("a.c", "int f(){return g(1,2);}", "int f()\n{\n  return g(1,\n    2);\n}", &[]),
        ("a.c", "int f() { return 1; }", "/* One. */\nint f() { return /* one */ 1; }", &[]),
        ("a.c", "int f() { return a + b; }", "int f() { return (a + b); }", &[]),
        ("a.c", "int f() { return a + b * c; }", "int f() { return a + (b * c); }", &[]),
        ("a.c", "void f() { if (a) g(); }", "void f() {\nif (a) {\ng();\n}\n}", &[]),
        ("a.py", "def f():\n  g()", "def f():\n  \"\"\"Calls g.\"\"\"\n  g()", &[]),
        ("a.py", "def f():\n  'Old.'\n  g()", "def f():\n  'New.'\n  g()", &[]),
        ("a.py", "g('a', 'it\\'s')", "g(\"a\", \"it's\")", &[]),
        ("a.py", "x = a + \\\n  b", "x = (\n  a\n  + b\n)", &[]),
        ("a.py", "x = (a, b)", "x = (\n  a,\n  b,\n)", &[]),
        ("a.py", "f(); g()", "f()\ng()", &[]),
        ("a.js", "f()\ng('a')", "f();\ng(\"a\");", &[]),
        ("a.js", "f(x => x + 1)", "f((x) => x + 1)", &[]),
        ("a.go", "package a\nfunc f() { g(); h() }", "package a\nfunc f() {\ng()\nh()\n}", &[]),
        ("a.rs", "fn f() { g(a, b) }", "/// Calls g.\nfn f() {\ng(\na,\nb,\n)\n}", &[]),
    ]);
}

#[test]
fn punctuation_that_has_a_meaning_is_new() {
    assert_new(&[
        ("a.py", "y = (x,)", "y = (x)", &[1]),
        ("a.py", "y = t[x]", "y = t[x,]", &[1]),
        ("a.py", "f((a, b))", "f(a, b)", &[1]),
        ("a.rs", "fn f() {\nlet y = (x,);\n}", "fn f() {\nlet y = (x);\n}", &[2]),
        ("a.c", "int f() {\nreturn a + b * c;\n}", "int f() {\nreturn (a + b) * c;\n}", &[2]),
        (
            "a.c",
            "void f() {\nif (a)\ng();\nh();\n}",
            "void f() {\nif (a) {\ng();\nh();\n}\n}",
            &[4],
        ),
        ("a.js", "f([a, b])", "f([a, , b])", &[1]),
    ]);
}

const ONE: &str = "int one(int n) {\n  return n + 1;\n}\n";
const TWO: &str = "int two(int n) {\n  log(n);\n  return n * 2;\n}\n";

#[test]
fn moved_code_is_not_new_whatever_its_length() {
    assert_new(&[
        ("a.c", &[ONE, TWO].concat(), &[TWO, ONE].concat(), &[]),
        ("a.py", "def f(): a()\ndef g(): b()", "def g(): b()\ndef f(): a()", &[]),
        (
            "a.py",
            "def f(x):\n  start(x)\n  for y in x:\n    send(y, 1)\n    wait(y, 2)\n  stop(x)",
            "def f(x):\n  start(x)\n  g(x)\n  stop(x)\ndef g(x):\n  for y in x:\n    send(y, 1)\n    wait(y, 2)",
            &[3, 5],
        ),
    ]);
    let across = comparisons(&[("a.c", &[ONE, TWO].concat(), TWO), ("b.c", "", ONE)]);
    assert!(across.iter().all(|file| new_in(file).is_empty()));
    assert_eq!(across[0].destination(2).map(|place| (place.file, place.line)), Some((1, 2)));
}

#[test]
fn an_edit_in_a_moved_function_is_new() {
    assert_new(&[("a.c", &[ONE, TWO].concat(), &[&TWO.replace('2', "3"), ONE].concat(), &[3])]);
}

#[test]
fn a_name_changed_at_its_declaration_and_all_its_uses_is_not_new() {
    assert_new(&[
        ("a.c", TWO, &TWO.replace("n)", "count)").replace("n *", "count *"), &[]),
        ("a.py", "def f():\n  a = g()\n  return a", "def f():\n  b = g()\n  return b", &[]),
        ("a.js", "function f() { g(); }\nf();", "function h() { g(); }\nh();", &[]),
        ("a.rs", "fn f() {\nlet a = g();\nh(a);\n}", "fn f() {\nlet b = g();\nh(b);\n}", &[]),
    ]);
    let caller = "int main() {\n  return one(3);\n}\n";
    let [new_one, new_caller] = [ONE, caller].map(|text| text.replace("one", "next"));
    let across = comparisons(&[("a.c", ONE, &new_one), ("b.c", caller, &new_caller)]);
    assert!(across.iter().all(|file| new_in(file).is_empty()));
}

#[test]
fn a_name_replaced_by_another_that_exists_is_new() {
    assert_new(&[
        ("a.c", "int f(int a, int b) {\nreturn a;\n}", "int f(int a, int b) {\nreturn b;\n}", &[2]),
        ("a.py", "def f(a):\n  return min(a)", "def f(a):\n  return max(a)", &[2]),
        ("a.py", "def f(a, b):\n  return a - b", "def f(a, b):\n  return b - a", &[2]),
        ("a.js", "a.push(1);\na.push(2);", "a.unshift(1);\na.unshift(2);", &[1, 2]),
    ]);
}

#[test]
fn of_lines_put_under_a_new_if_or_try_only_that_is_new() {
    assert_new(&[
        ("a.py", "def f():\n  a()\n  b()", "def f():\n  if x:\n    a()\n    b()", &[2]),
        ("a.py", "a()\nb()", "try:\n  a()\n  b()\nfinally:\n  c()", &[1, 4, 5]),
        ("a.c", "void f() {\na();\nb();\n}", "void f() {\nif (x) {\n  a();\n  b();\n}\n}", &[2]),
        ("a.js", "a();\nb();", "try {\n  a();\n  b();\n} finally {\n  c();\n}", &[1, 4, 5]),
    ]);
}

#[test]
fn whitespace_within_a_string_is_new() {
    assert_new(&[
        ("a.c", "void f() {\ng(\"a b\");\n}", "void f() {\ng(\"a  b\");\n}", &[2]),
        ("a.py", "g(f'{a} {b}')", "g(f'{a}{b}')", &[1]),
        ("a.js", "g(`${a} b`)", "g(`${a}  b`)", &[1]),
        ("a.go", "package a\nfunc f() {\ng(`a b`)\n}", "package a\nfunc f() {\ng(`a\tb`)\n}", &[3]),
    ]);
}

#[test]
fn a_python_statement_that_indentation_moves_to_another_block_is_new() {
    assert_new(&[
        ("a.py", "for x in y:\n  a()\nb()", "for x in y:\n  a()\n  b()", &[3]),
        ("a.py", "if x:\n  a()\n  b()", "if x:\n  a()\nb()", &[3]),
    ]);
}

#[test]
fn a_copy_whose_original_stays_is_new() {
    assert_new(&[("a.c", TWO, &[TWO, &TWO.replace("two", "twin")].concat(), &[5, 6, 7])]);
    let across = comparisons(&[("a.c", TWO, &[TWO, ONE].concat()), ("b.c", "", TWO)]);
    assert_eq!(new_in(&across[1]), [1, 2, 3]);
}

#[test]
fn imports_types_and_lines_of_braces_are_never_new() {
    assert_new(&[
        ("a.py", "f()", "import os\nfrom a import b\nf()", &[]),
        ("a.ts", "f();", "import a from 'a';\nexport * from 'b';\ntype T = 1;\nf();", &[]),
        ("a.c", "", "#include <a.h>\nvoid f()\n{\n  // Why.\n\n  g();\n}", &[2, 6]),
    ]);
}

#[test]
fn other_languages_are_compared_by_lines_less_indentation_that_has_no_meaning() {
    assert_new(&[
        ("a.rb", "def f\n  g(1)\nend", "def f\n    g(1)\nend", &[]),
        ("a.rb", "def f\n  g(1)\nend", "def f\n  g( 1 )\nend", &[2]),
        ("a.hs", "f = do\n  g 1", "f = do\n    g 1", &[2]),
    ]);
}
