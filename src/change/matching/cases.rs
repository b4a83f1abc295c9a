//! Changes that were once misjudged: a file, its old text, its new text, and the lines that are new.

use super::{Versions, compare};
use crate::source::parse_versions;

type Case = (&'static str, &'static str, &'static str, &'static [u32]);

const REFORMATS: &[Case] = &[
    (
        "a.py",
        "def f(a, size):\n  return size\ndef g():\n  f(h(1), size=2)\n",
        "def f(a, count):\n  return count\ndef g():\n  f(h(1), count=2)\n",
        &[],
    ),
    (
        "a.js",
        "class A {\n walk(n) {\n  this.walk(n - 1)\n }\n}\n",
        "class A {\n visit(n) {\n  this.visit(n - 1)\n }\n}\n",
        &[],
    ),
    (
        "a.py",
        "class A:\n  def __init__(self):\n    self.a = 1\n  def f(self):\n    return self.a\n",
        "class A:\n  def __init__(self):\n    self.b = 1\n  def f(self):\n    return self.b\n",
        &[],
    ),
    (
        "a.c",
        "int f(int a) {\n if unlikely(g(a, 1)) return 1;\n}\n",
        "int\nf (int a)\n{\n if unlikely (g (a,\n 1))\n return 1;\n}\n",
        &[],
    ),
    (
        "a.c",
        "#define A { 1, 2, /* a */ \\\n 3, 4 }\n",
        "#define A { 1, \\\n 2, /* a */ \\\n 3, \\\n 4 }\n",
        &[],
    ),
    ("a.c", "#define A f(\"one two\")\n", "#define A f(\"one \" \\\n \"two\")\n", &[]),
    (
        "a.cpp",
        "API INLINE\nvoid A::f(int a) { g(); }\n",
        "API\nINLINE void A::f(int a)\n{\n g();\n}\n",
        &[],
    ),
    (
        "a.py",
        "def f() -> a[b] | c[d, ...] | None:\n  g()\n",
        "def f() -> (\n  a[b]\n  | c[d, ...]\n  | None\n):\n  g()\n",
        &[],
    ),
    (
        "a.py",
        "n = 0\ndef f():\n  global n\n  n = 1\n",
        "m = 0\ndef f():\n  global m\n  m = 1\n",
        &[],
    ),
];

const EDITS: &[Case] = &[
    (
        "a.cs",
        "class A { void F() {\n#if X\n G();\n#else\n H(1);\n#endif\n} }\n",
        "class A { void F() {\n#if X\n G();\n#else\n H(2);\n#endif\n} }\n",
        &[5],
    ),
    ("a.py", "def lower(a):\n  return a.lower()\n", "def upper(a):\n  return a.upper()\n", &[2]),
    ("a.py", "def f(size):\n  g(size=1)\n", "def f(count):\n  g(count=1)\n", &[2]),
    (
        "a.c",
        "int abs(int);\nint f(int a) {\n return abs(a);\n}\n",
        "int toupper(int);\nint f(int a) {\n return toupper(a);\n}\n",
        &[1, 3],
    ),
    (
        "a.py",
        "class A:\n  def __lt__(self, b):\n    return 1\n",
        "class A:\n  def __gt__(self, b):\n    return 1\n",
        &[2],
    ),
    (
        "a.py",
        "class A(B):\n  def __init__(self):\n    self.timeout = 1\n",
        "class A(B):\n  def __init__(self):\n    self.retries = 1\n",
        &[3],
    ),
    (
        "A.java",
        "class A extends B {\n @Override void onStart() {}\n}\n",
        "class A extends B {\n @Override void onStop() {}\n}\n",
        &[2],
    ),
    ("a.js", "a.map(x => x.y)\n", "a.map(x => { x.y })\n", &[1]),
    (
        "a.py",
        "def f(a):\n  g(a)\nlog(1, 2, 3, 4)\n",
        "def f(a):\n  g(a)\n  log(1, 2, 3, 4)\n",
        &[3],
    ),
    (
        "a.py",
        "def f(a):\n  t = a.open(1, 2)\n  for x in a:\n    t.put(x)\n",
        "def f(a):\n  for x in a:\n    t = a.open(1, 2)\n    t.put(x)\n",
        &[3],
    ),
    (
        "a.c",
        "void f(int *p) {\n if (p) {\n  *p = 1;\n }\n}\n",
        "void f(int *p) {\n *p = 1;\n}\n",
        &[2],
    ),
    ("a.c", "void f() {\n#if 0\n g();\n#endif\n}\n", "void f() {\n g();\n}\n", &[2]),
    ("a.c", "void f() {\n if yes(a)\n g();\n}\n", "void f() {\n if no(a)\n g();\n}\n", &[2]),
    ("a.c", "FAST\nint f() {\n g();\n}\n", "SLOW\nint f() {\n g();\n}\n", &[1]),
    ("a.c", "void f() {\n g(\"\\x1\" \"a\");\n}\n", "void f() {\n g(\"\\x1a\");\n}\n", &[2]),
    ("a.js", "if (!a(1) && b) c()\n", "if (\n a(1) &&\n b\n) c()\n", &[1, 2]),
    ("a.js", "for (; a(); )\n g()\n", "for (a(); ; )\n g()\n", &[1]),
    ("a.js", "f(/a/)\n", "f('/a/')\n", &[1]),
    (
        "a.js",
        "function f(o) {\n const {a} = o\n return a\n}\n",
        "function f(o) {\n const {b} = o\n return b\n}\n",
        &[2, 3],
    ),
    ("a.py", "g(f'{a=}')\n", "g(f'{a = }')\n", &[1]),
    (
        "a.py",
        "n = 0\ndef f():\n  global n\n  n = 1\n",
        "n = 0\ndef f():\n  global m\n  m = 1\n",
        &[3, 4],
    ),
];

/// Each edit gives the tokens that the other takes away. A body under an edited header may be new too.
const EXCHANGES: &[Case] = &[
    (
        "a.c",
        "void f() {\n p(n, out, 1, 8);\n}\nvoid g() {\n p(n, out, 0, 8);\n}\n",
        "void f() {\n p(n, out, 0, 8);\n}\nvoid g() {\n p(n, out, 1, 8);\n}\n",
        &[2, 5],
    ),
    (
        "a.c",
        "void f() {\n if (p->a.b == c->d)\n x();\n}\nvoid g() {\n if (p->a.b != c->d)\n y();\n}\n",
        "void f() {\n if (p->a.b != c->d)\n x();\n}\nvoid g() {\n if (p->a.b == c->d)\n y();\n}\n",
        &[2, 6],
    ),
    (
        "a.c",
        "void f() {\n if (p != 0)\n x(a, b, c, d);\n if (p == 0)\n return y[1] + z[2];\n}\n",
        "void f() {\n if (p == 0)\n x(a, b, c, d);\n if (p != 0)\n return y[1] + z[2];\n}\n",
        &[2, 4],
    ),
    (
        "a.py",
        "class A:\n def f(s):\n  return 1\nclass B:\n def f(s):\n  return 2\n",
        "class A:\n def f(s):\n  return 2\nclass B:\n def f(s):\n  return 1\n",
        &[3, 6],
    ),
];

fn new_lines(path: &str, old: &str, new: &str) -> Vec<u32> {
    let [new, old] = parse_versions(path, new, old).map(|source| source.code);
    let versions = Versions { file: 0, old, new, measured: None, is_emptied: false };
    let fates = compare(&[versions]).remove(0).lines.into_iter();
    fates.filter(|(_, fate)| fate.is_new()).map(|(line, _)| line).collect()
}

fn check(cases: &[Case]) {
    for (path, old, new, expected) in cases {
        assert_eq!(new_lines(path, old, new), *expected, "{old}\nto\n{new}");
    }
}

#[test]
fn the_same_code_in_another_form_is_not_new() {
    check(REFORMATS);
}

#[test]
fn an_edit_that_looks_like_layout_or_a_rename_is_new() {
    check(EDITS);
}

#[test]
fn two_edits_that_mirror_each_other_are_no_move() {
    for (path, old, new, edited) in EXCHANGES {
        let lines = new_lines(path, old, new);
        assert!(edited.iter().all(|line| lines.contains(line)), "{lines:?} in\n{new}");
    }
}
