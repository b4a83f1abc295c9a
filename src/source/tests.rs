use super::grammar::lists;
use super::languages::LANGUAGES;
use super::*;

#[test]
fn every_kind_and_field_in_a_table_is_in_its_grammar() {
    let mut unknown = Vec::new();
    for language in LANGUAGES {
        let grammar = (language.grammar)();
        for name in lists(language).iter().flat_map(|(list, _)| list.split_whitespace()) {
            let mut parts = name.split('.');
            let id = grammar.id_for_node_kind(parts.next().unwrap(), true);
            // A supertype has a number, but no node is ever of that kind.
            let is_kind = id != 0 && grammar.node_kind_is_visible(id);
            if !is_kind || parts.any(|field| grammar.field_id_for_name(field).is_none()) {
                unknown.push(format!("{}: {name}", language.extensions));
            }
        }
    }
    assert!(unknown.is_empty(), "{unknown:#?}");
}

#[test]
fn no_extension_belongs_to_two_languages() {
    let mut seen = std::collections::BTreeSet::new();
    for extension in LANGUAGES.iter().flat_map(|language| language.extensions.split(' ')) {
        assert!(seen.insert(extension), "{extension}");
    }
}

#[test]
fn test_files_are_known_by_each_languages_convention() {
    let tests = "tests/cart.c src/cart_test.cc test_cart.c CartTest.cpp cart_unittest.cc \
        src/cart/tests.rs benches/cart.rs cart_test.go testdata/a.go test_cart.py cart_test.py \
        conftest.py shop/tests.py cart.test.js cart.spec.tsx src/__tests__/cart.ts \
        src/test/java/Cart.java CartTest.java Shop.Tests/Cart.cs CartTests.cs cart_spec.rb \
        test/helper.js packages/a/test/helper.ts src/test/setup.ts spec/helper.rb e2e/login.ts \
        app/src/androidTest/java/Rule.java src/commonTest/kotlin/Fake.kt src/cart_tests.rs \
        src/Shop.Tests.Unit/Fake.cs ShopTests/Fake.swift src/shop/tests/util.py /ci/a/a_test.cc";
    for path in tests.split_whitespace() {
        assert!(is_test(path), "{path}");
    }
    let others = "src/latest.c contest/a.c attestation.rs src/testing.rs test/server.go \
        test_cart.go latest.py testimony.py protest.js spec.ts Contest.java Contests/Cart.cs \
        src/main/java/test/Cart.java src/main/java/SpeedTest.java src/main/SpeedTest.java \
        src/commonMain/kotlin/LabTest.kt src/commands/test.rs src/ops/cargo_test.rs \
        src/benches/seat.rs benches/seat.py src/spec/parse.js spec/openapi.py src/ab-test.ts \
        src/commands/test/run.ts app/test/page.tsx include/boost/test/tools.hpp src/self_test.c \
        Clinic/LabTest.cs app/Models/LabTest.php app/models/lab_test.rb /home/tests/shop/a.c";
    for path in others.split_whitespace() {
        assert!(!is_test(path), "{path}");
    }
}

/// Each row is a path, a text and the lines that a report is expected to measure.
#[track_caller]
fn assert_statements(rows: &[(&str, &str, &[u32])]) {
    let mut wrong = String::new();
    for (path, text, expected) in rows {
        let found = parse(path, &format!("{text}\n")).outline.statement_lines;
        if found != *expected {
            wrong += &format!("{path}: {text:?}: {found:?}, not {expected:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn declarations_types_stubs_and_imports_are_not_statements() {
    assert_statements(&[
        ("a.h", "#include <a.h>\nstruct A { int x; };\nint f(int);\nextern int y;", &[]),
        ("a.hpp", "struct A {\n  A() = default;\n  virtual void f() = 0;\n};", &[]),
        ("a.cpp", "int x = 1;\nint y = f();", &[2]),
        ("a.rs", "pub use a::B;\nmod c;\nstruct D(u8);\ntrait E { fn f(); }", &[]),
        ("a.go", "package a\nimport \"b\"\ntype C struct{ d int }\nconst E = 1", &[]),
        ("a.py", "'''A package.'''\nfrom a import b", &[]),
        ("a.pyi", "x = f()", &[]),
        ("a.ts", "export * from 'a';\nexport interface B { c(): void }\ntype D = 1;", &[]),
        ("a.d.ts", "export const a = f();", &[]),
        ("A.java", "package a;\nimport b.C;\ninterface A { void f(); }", &[]),
        ("A.cs", "using B;\ninterface A { void F(); }", &[]),
        ("a.c", ") ] ) ]", &[]),
    ]);
}

#[test]
fn what_producers_omit_on_purpose_is_not_expected_of_them() {
    assert_statements(&[
        ("a.py", "def f():\n  ...\ndef g():\n  pass\ndef h():\n  i()", &[6]),
        ("a.cpp", "constexpr int f() {\nreturn 1;\n}\nint g() {\nreturn 2;\n}", &[5]),
        ("a.cpp", "consteval int f() {\nreturn 1;\n}", &[]),
        ("a.rs", "fn f() {\ng();\n}\n#[cfg(test)]\nmod tests {\nfn h() {\ni();\n}\n}", &[2]),
        ("a.rs", "#[coverage(off)]\nfn f() {\ng();\n}\nfn h() {\ni();\n}", &[6]),
        ("A.cs", "class A {\n[ExcludeFromCodeCoverage]\nvoid F() {\nG();\n}\n}", &[]),
        ("A.java", "class A {\n@Generated\nvoid f() {\ng();\n}\n}", &[]),
    ]);
}

#[test]
fn a_line_marker_takes_out_its_line() {
    for marker in [
        "covkeeper: ignore",
        "covkeeper: ignore -- why",
        "LCOV_EXCL_LINE",
        "GCOVR_EXCL_LINE",
        "GRCOV_EXCL_LINE",
    ] {
        assert_statements(&[
            ("a.c", &format!("void f() {{\na();\nb(); // {marker}\nc();\n}}"), &[2, 4]),
            ("a.c", &format!("void f() {{\na(\"// {marker}\");\n}}"), &[2]),
        ]);
    }
}

#[test]
fn a_region_is_taken_out_only_if_it_is_closed() {
    for (start, stop) in [
        ("covkeeper: ignore-start -- why", "covkeeper: ignore-end"),
        ("LCOV_EXCL_START", "LCOV_EXCL_STOP"),
        ("GCOVR_EXCL_START", "GCOVR_EXCL_STOP"),
        ("GRCOV_EXCL_START", "GRCOV_EXCL_STOP"),
        ("c8 ignore start", "c8 ignore stop"),
        ("v8 ignore start", "v8 ignore stop"),
        ("node:coverage disable", "node:coverage enable"),
    ] {
        assert_statements(&[
            ("a.js", &format!("a();\n/* {start} */\nb();\nc();\n/* {stop} */\nd();"), &[1, 6]),
            ("a.js", &format!("a();\n/* {start} */\nb();"), &[1, 3]),
        ]);
    }
}

#[test]
fn other_markers_reach_as_far_as_their_owners_define() {
    assert_statements(&[
        ("a.py", "a()  # pragma: no cover\nb()", &[2]),
        ("a.py", "if a():  # pragma: no cover\n  b()\nc()", &[3]),
        ("a.py", "if a():  # pragma: no cover\n  b()\nelse:\n  c()", &[4]),
        ("a.py", "@a  # pragma: no cover\n@b\ndef f():\n  c()\nd()", &[5]),
        ("a.rs", "#![cfg(test)]\nfn f() {\n  a();\n}", &[]),
        ("a.py", "def f():  # PRAGMA: NO COVER\n  a()\nb()", &[3]),
        ("a.py", "if a():  # pragma: no branch\n  b()", &[1, 2]),
        ("a.go", "package a\nfunc f() {\nif a { // coverage-ignore\nb()\n}\nc()\n}", &[6]),
        ("a.js", "/* istanbul ignore next */\nfunction f() {\na();\n}\nb();", &[5]),
        ("a.js", "/* c8 ignore next */\na();\nb();", &[3]),
        ("a.js", "/* v8 ignore next 2 */\na();\nb();\nc();", &[4]),
        ("a.js", "/* istanbul ignore file */\na();\nb();", &[]),
        ("a.c", "void f() {\na(); // LCOV_EXCL_BR_LINE\nb(); // ignore this\n}", &[2, 3]),
    ]);
}

#[test]
fn past_a_limit_both_versions_are_taken_by_lines() {
    let large = "f();\n".repeat(LARGEST_SOURCE / 5 + 1);
    for source in parse_versions("a.js", "g();\n", &large) {
        assert_eq!((source.limit, source.code.is_by_lines), (Some(Limit::Size), true));
    }
}
