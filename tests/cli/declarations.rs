//! Requiring a function by its declaration, as a header has it.

use crate::support::*;

#[test]
fn one_function_that_two_builds_mangle_differently_is_one() {
    let gcc = "_Z3putRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
    let clang = "_Z3putRKNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE";
    for (first, second, count) in [
        (format!("2,{gcc}"), format!("3,{clang}"), 1),
        ("2,5,_Z3putl".to_owned(), "3,5,_Z3putx".to_owned(), 1),
        ("2,_Z3putP8_IO_FILE".to_owned(), "3,_Z3putP7__sFILE".to_owned(), 1),
        // Overloads, and the two definitions of an `#if`.
        ("2,_Z3putl".to_owned(), "3,_Z3putx".to_owned(), 2),
        ("2,3,_Z3putl".to_owned(), "3,5,_Z3putx".to_owned(), 2),
        (format!("2,4,{gcc}"), format!("6,8,{clang}"), 2),
    ] {
        let report = |record: &str, hits: u32| {
            let symbol = record.rsplit(',').next().unwrap();
            format!("SF:put.cpp\nFN:{record}\nFNDA:{hits},{symbol}\nDA:4,{hits}\nend_of_record\n")
        };
        let project =
            Project::with(&[("a.info", &report(&first, 1)), ("b.info", &report(&second, 0))]);
        let total = &project.summary(&["a.info", "b.info"])["totals"]["functions"];
        assert_eq!([&total["covered"], &total["total"]], [1, count], "{first} and {second}");
    }
}

/// What `functions --match` selects among `symbols`, in a project with that header and policy.
fn selected(header: &str, policy: &str, symbols: &[&str], pattern: &str) -> Vec<String> {
    let symbols: Vec<_> = symbols.iter().map(|&symbol| (symbol, 1, 1)).collect();
    let report = functions("doc.cpp", &symbols);
    let project = Project::with(&[("doc.h", header), ("a.info", &report)]);
    if !policy.is_empty() {
        project.write(".covkeeper.yml", policy);
    }
    let run = project.run(&["functions", "a.info", "--format", "json", "--match", pattern]);
    each(&run.exits(0).json()["functions"], "name")
}

const HEADER: &str = r"
#define LIB_TEXT const char*
#if 0
typedef float Id;
#endif
typedef struct { int x; } Point, *PointPtr;
typedef struct Node_ Node;
namespace fs = std::filesystem;
#define LIB_NAMESPACE lib
namespace LIB_NAMESPACE {
typedef long Id;
typedef char* Text;
typedef void (CALL *Done)(Id id);
typedef unsigned char Digest[16];
template <class T> using Shared = std::shared_ptr<T>;
using Ids = std::vector<Id>;
template <class T> using Alloc = typename std::conditional<SAFE, Safe<T>, std::allocator<T>>::type;
using String = std::basic_string<char, std::char_traits<char>, Alloc<char>>;
struct Base { enum Kind { A }; typedef short Index; };
template <class Key, class Value> class Map { public: typedef const Value& Reference; };
#ifdef OLD
class API Doc : Base {
#else
class API Doc final : public Base {
#endif
  void body() { typedef double Id; }
 public:
  typedef unsigned Id;
  using size_type = int;
};
typedef Loop Loop;
}
";

#[test]
fn a_typedef_of_the_source_selects_its_overload_and_no_other() {
    for (written, meant, other) in [
        ("Id", "unsigned int", "long"),
        ("lib::Id", "long", "unsigned int"),
        ("LIB_NAMESPACE::Base", "lib::Base", "other::Base"),
        ("size_type", "int", "long"),
        ("LIB_TEXT", "const char*", "char*"),
        ("const Text&", "char* const&", "const char*&"),
        ("const Done", "void (*)(long)", "void (*)(unsigned int)"),
        ("Done*", "void (**)(long)", "void (*)(long)"),
        ("Digest", "unsigned char*", "unsigned char"),
        ("const Digest", "const unsigned char*", "char*"),
        ("const Digest&", "const unsigned char (&)[16]", "const unsigned char*"),
        ("PointPtr", "Point*", "Point"),
        ("Node*", "Node_*", "void*"),
        ("Shared<Id>", "std::shared_ptr<unsigned int>", "std::shared_ptr<long>"),
        ("const fs::path&", "const std::filesystem::path&", "const std::string&"),
        ("Ids::value_type", "long", "unsigned int"),
        ("String", "std::string", "std::wstring"),
        ("Index", "short", "int"),
        ("Doc::Kind", "lib::Base::Kind", "other::Kind"),
        ("Map<int, char>::Reference", "const char&", "const int&"),
        ("Loop", "lib::Loop", "int"),
    ] {
        let [meant, other] = [meant, other].map(|own| format!("lib::Doc::f({own})"));
        let pattern = format!("void f({written} value);");
        assert_eq!(selected(HEADER, "", &[&other, &meant], &pattern), [meant], "{pattern}");
        assert_eq!(selected(HEADER, "", &[&other], &pattern), NONE, "{pattern}");
    }
}

#[test]
fn a_class_templates_parameters_are_known_by_position() {
    let symbols = ["lib::Map<int, char>::f(const int&)", "lib::Map<int, char>::f(const char&)"];
    assert_eq!(selected(HEADER, "", &symbols, "void f(const Key& key);"), [symbols[0]]);
    assert_eq!(selected(HEADER, "", &symbols, "void f(Reference value);"), [symbols[1]]);
}

#[test]
fn types_decides_what_the_source_leaves_open() {
    let header = "#ifdef WIDE\ntypedef wchar_t char_t;\n#else\ntypedef char char_t;\n#endif\n";
    let symbols = ["lib::load(const char*)", "lib::load(const wchar_t*)"];
    let pattern = "bool load(const char_t* text);";
    assert_eq!(selected(header, "", &symbols[..1], pattern), [symbols[0]]);
    assert_eq!(selected(header, "", &symbols, pattern), NONE);
    for (types, index) in [
        ("{char_t: char}", 0),
        ("{char_t: unit, unit: wchar_t}", 1),
        ("{char_t: char, 'lib::char_t': wchar_t, 'other::char_t': int}", 1),
    ] {
        assert_eq!(
            selected(header, &format!("types: {types}"), &symbols, pattern),
            [symbols[index]]
        );
    }
    assert_eq!(selected("", "types: {char_t: a, a: char_t}", &symbols, pattern), NONE);
}

#[test]
fn an_entry_of_types_is_a_name_and_a_type() {
    for (types, cause) in [
        ("{int: long}", "`int` is not the name of a typedef"),
        ("{'a b': long}", "`a b` is not the name of a typedef"),
        ("{id: 'vector<int'}", "`vector<int` is not a type"),
    ] {
        let policy = format!("types: {types}");
        let project =
            Project::with(&[(".covkeeper.yml", &policy), ("a.info", &ratio("a.c", 1, 1))]);
        project.run(&["check", "a.info"]).exits(2).says(cause).says(".covkeeper.yml:1:");
    }
}

#[test]
fn an_overload_that_no_report_has_is_not_replaced_by_the_next_best() {
    for (meant, other, symbol) in [
        ("int& at(int i);", "int at(int i) const;", "lib::Doc::at(int) const"),
        ("void put(size_t n);", "void put(uint32_t n);", "lib::Doc::put(unsigned int)"),
        ("void put(int64_t n);", "void put(long long n);", "lib::Doc::put(long long)"),
        ("void put(Item i);", "void put(other::Item i);", "lib::Doc::put(other::Item)"),
        ("void put(int n);", "template <class T> void put(T n);", "lib::Doc::put<int>(int)"),
    ] {
        let header = |members: &str| format!("namespace lib {{ struct Doc {{ {members} }}; }}");
        assert_eq!(selected(&header(meant), "", &[symbol], meant), [symbol]);
        let both = header(&format!("{meant} {other}"));
        assert_eq!(selected(&both, "", &[symbol], meant), NONE, "{meant}");
        assert_eq!(selected(&both, "", &[symbol], other), [symbol]);
    }
}

#[test]
fn a_loose_spelling_selects_its_function_unless_the_source_has_an_overload_that_it_spells() {
    for (pattern, lone, symbol, spelt) in [
        ("f(int64_t)", "void f(long long);", "f(long long)", "void f(long);"),
        ("f(size_t)", "void f(unsigned long long);", "f(unsigned long long)", "void f(uint64_t);"),
        ("f(size_t)", "void f(unsigned);", "f(unsigned int)", "void f(std::size_t);"),
        (
            "f(size_type)",
            "struct V { typedef int size_type; void f(unsigned long);",
            "V::f(unsigned long)",
            "void f(size_type);",
        ),
        ("f(T)", "template <class T> void f(T*);", "f<int>(int*)", "template <class U> void f(U);"),
        (
            "f(T&)",
            "template <class T> void f(const T&);",
            "f<int>(const int&)",
            "template <class T> void f(T&);",
        ),
        (
            "f(T&&)",
            "template <class T> void f(const T&);",
            "f<int>(const int&)",
            "template <class T> void f(T&&);",
        ),
        (
            "f(int, const Args&...)",
            "template <class... A> void f(int, A&&... a);",
            "f<int, char&>(int, int&&, char&)",
            "template <class... Args> void f(int, const Args&... a);",
        ),
    ] {
        assert_eq!(selected("", "", &[symbol], pattern), [symbol], "{pattern}");
        assert_eq!(selected(lone, "", &[symbol], pattern), [symbol], "{pattern}");
        assert_eq!(selected(&format!("{lone} {spelt}"), "", &[symbol], pattern), NONE, "{pattern}");
    }
    let class = |members: &str| format!("template <class T> struct S {{ {members} }};");
    let symbol = "S<int*>::put(int*)";
    assert_eq!(selected(&class("void put(T);"), "", &[symbol], "S::put(T*)"), [symbol]);
    assert_eq!(selected(&class("void put(T); void put(T*);"), "", &[symbol], "S::put(T*)"), NONE);
}

#[test]
fn a_loose_spelling_selects_every_instance() {
    let report = "SF:a.cpp\nFN:3,_Z1fIiEvRKT_\nFN:3,_Z1fIPcEvRKT_\nFNDA:1,_Z1fIiEvRKT_\n\
        FNDA:0,_Z1fIPcEvRKT_\nDA:3,1\nend_of_record\n";
    let policy = "rules: [{require: [{function: f(T), instances: all}]}]";
    let verdict = Project::with(&[("a.info", report)]).judge(policy, &["a.info"]);
    assert_eq!(each(&verdict["findings"], "code"), ["function-not-run"]);
}

#[test]
fn a_size_is_known_by_its_value() {
    let header = "#define FOUR 2 * 2\nstatic constexpr std::size_t kFour = 1 << 2;";
    let symbols = ["k(std::array<int, 4>)", "k(std::array<int, 5>)"];
    for size in ["2 * 2", "(8 >> 1)", "FOUR", "kFour"] {
        let pattern = format!("void k(std::array<int, {size}> v);");
        assert_eq!(selected(header, "", &symbols, &pattern), [symbols[0]], "{size}");
        assert_eq!(selected(header, "", &symbols[1..], &pattern), NONE, "{size}");
    }
}

#[cfg(unix)]
#[test]
fn only_a_command_that_matches_a_pattern_reads_the_declarations() {
    let project = Project::with(&[("a.info", &functions("a.cpp", &[("_Z1fi", 1, 1)]))]);
    std::os::unix::fs::symlink("a.h", project.root.join("a.h")).unwrap();
    project.commit();
    let never = ["validate", "history", "affected", "baseline list", "merge -o ../all.info"];
    let counting = ["summary", "functions", "baseline save"];
    let judging = ["check", "explain a.cpp", "ratchet"];
    for (patterns, counts) in [
        ("rules: [{require: f(int)}]", false),
        ("exclude: {functions: f(int)}\nrules: [{lines: 0}]", true),
    ] {
        project
            .write(".covkeeper.yml", format!("suites: {{all: {{reports: a.info}}}}\n{patterns}"));
        for (commands, reads) in [(&never[..], false), (&counting, counts), (&judging, true)] {
            for command in commands {
                let run = project.run(&Vec::from_iter(command.split(' ')));
                if reads {
                    run.exits(2).says("a.h");
                } else {
                    run.exits(0);
                }
            }
        }
    }
}

#[test]
fn an_excluded_overload_is_not_replaced_by_the_next_best() {
    let report = functions("a.cpp", &[("_Z3putm", 1, 0), ("_Z3putj", 1, 1)]);
    let policy = "exclude: {functions: [put(unsigned long)]}\nrules: [{require: put(size_t)}]";
    let verdict = Project::with(&[("a.info", &report)]).judge(policy, &["a.info"]);
    assert_eq!(each(&verdict["findings"], "code"), ["function-not-found"]);
}

#[test]
fn a_change_of_types_weakens_only_the_patterns_that_it_reaches() {
    let report = functions("a.cpp", &[("_Z1fi", 1, 1), ("_Z1fl", 1, 1)]);
    let project = Project::with(&[("a.h", "typedef Raw Id;"), ("a.info", &report)]);
    let policy = |types: &str| format!("types: {types}\nrules: [{{require: f(Id)}}]");
    project.write(".covkeeper.yml", policy("{Raw: int}"));
    project.commit();
    for (types, codes) in [("{Raw: int, New: int}", &[][..]), ("{Raw: long}", &["policy-weakened"])]
    {
        let verdict = project.judge(&policy(types), &["a.info", "--base", "HEAD"]);
        assert_eq!(each(&verdict["findings"], "code"), codes, "{types}");
    }
}

#[test]
fn a_function_that_ran_in_either_build_meets_its_requirement() {
    let [linux, mac] =
        [("_Z3putl", 0), ("_Z3putx", 1)].map(|(name, hits)| functions("a.cpp", &[(name, 3, hits)]));
    let project = Project::with(&[("linux.info", &linux), ("mac.info", &mac)]);
    let policy = "rules: [{require: put(int64_t)}]";
    assert_eq!(findings(&project.judge(policy, &["linux.info", "mac.info"])), NONE);
    assert_eq!(findings(&project.judge(policy, &["linux.info"])), ["function-not-run put(long)"]);
}

#[test]
fn a_name_with_very_many_meanings_stands_for_none_of_them() {
    let header = |count: u32| {
        String::from_iter((0..count).map(|n| format!("struct Of{n} {{ typedef int Index; }};")))
    };
    assert_eq!(selected(&header(64), "", &["f(int)"], "f(Index)"), ["f(int)"]);
    assert_eq!(selected(&header(65), "", &["f(int)"], "f(Index)"), NONE);
}
