//! Shapes of real code that were once misread: a file, and the lines that a report should measure.

use super::{RegionKind, parse};

const CASES: &[(&str, &str, &[u32])] = &[
    (
        "a.hpp",
        "class API A {\npublic:\n virtual ~A() = default;\n virtual void f() = 0;\n};\n",
        &[],
    ),
    (
        "a.hpp",
        "class API A final : public B<int>, C {\n A(A&&) = default;\n int f() {\n return 1;\n }\n};\n",
        &[4],
    ),
    (
        "a.hpp",
        "struct API DEPRECATED(\"no\") A : B {\n ~A() = default;\n void f() {\n g();\n }\n};\n",
        &[4],
    ),
    ("a.hpp", "class DllExport A FINAL {\n ~A() = default;\n};\nclass API B;\n", &[]),
    (
        "a.hpp",
        "template <class T>\nclass API A<T*> {\n INLINE A(T t)\n : t(t) {\n g();\n }\n};\n",
        &[4, 5],
    ),
    ("a.hpp", "API std::string f(int a = g());\nAPI A* WINAPI h(B b = B()) NOTHROW;\n", &[]),
    (
        "a.hpp",
        "BEGIN_NAMESPACE\nclass API A {\n API ~A() = default;\n API A& operator=(A&&) = default;\n};\n",
        &[],
    ),
    (
        "a.h",
        "class API A : public QObject {\n Q_OBJECT\n Q_PROPERTY(int x READ x)\npublic:\n ~A() = default;\n\
         signals:\n void moved(int x = g());\npublic slots:\n void f() {\n emit moved(1);\n }\n};\n",
        &[10],
    ),
    (
        "a.cpp",
        "void f() {\n struct POINT p {g(), 2};\n for (struct POINT q : all)\n h(q);\n}\n",
        &[2, 3, 4],
    ),
    ("a.c", "API int WINAPI f(int a UNUSED) {\n if unlikely(a)\n return 1;\n}\n", &[2, 3]),
    ("a.c", "void f(int a) {\n MY_UNUSED(a);\n UNUSED(g());\n FREE_UNUSED_PAGES(a);\n}\n", &[3, 4]),
    ("a.js", "module.exports = {\n a: require('a'),\n b: require('b').c,\n};\n", &[]),
    ("a.js", "module.exports = {\n a: require('a'), b: f() };\n", &[1, 2]),
    ("a.js", "const a = require(f());\n", &[1]),
];

#[test]
fn only_what_runs_is_a_statement() {
    for (path, text, lines) in CASES {
        assert_eq!(parse(path, text).outline.statement_lines, *lines, "{text}");
    }
}

#[test]
fn a_function_among_macros_has_its_own_name() {
    let text = "class API A {\n API int WINAPI f() const NOTHROW LOCKS(m) { return 1; }\n};\n";
    let regions = parse("a.hpp", text).outline.regions;
    let kinds: Vec<_> = regions.into_iter().map(|region| region.kind).collect();
    assert_eq!(kinds, [RegionKind::Function { name: Some("f".into()), is_template: false }]);
}

#[test]
fn c_that_ends_anywhere_is_read() {
    let text =
        "#define é \"é\\é\" /* é */ \\\n 'é\nclass API é : B<R\"é(é)é\"> { API operator é(é) É; };";
    for (end, _) in text.char_indices() {
        assert!(parse("a.cpp", &text[..end]).outline.is_parsed);
    }
}

#[test]
fn every_branch_of_a_csharp_conditional_is_code_and_a_region() {
    let text = "class A { void F() {\n#if X\nG();\n#elif Y\nH();\n#else\nI();\n#endif\n} }\n";
    let outline = parse("a.cs", text).outline;
    let regions: Vec<_> =
        outline.regions.iter().map(|region| (region.first, region.last)).collect();
    assert_eq!(regions, [(1, 9), (2, 3), (4, 5), (6, 7)]);
    assert_eq!(outline.statement_lines, [3, 5, 7]);
}
