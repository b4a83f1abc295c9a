//! Requiring a function by its declaration, as a header has it.

use crate::support::*;

#[test]
fn one_function_that_two_builds_mangle_differently_is_one() {
    let gcc = "_Z3putRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
    let clang = "_Z3putRKNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE";
    for (first, second, count) in [
        (format!("2,{gcc}"), format!("3,{clang}"), 1),
        ("2,5,_Z3putl".to_owned(), "3,5,_Z3putx".to_owned(), 1),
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
