//! The suite that every format goes through.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;

use proptest::prelude::*;

use super::{Detection, FORMATS};
use crate::coverage::{Coverage, Figures, Model};
use crate::diagnostic::Result;
use crate::report::input::Input;
use crate::report::read_bytes;
use crate::testing::seeded;

#[derive(Clone, Copy, Debug)]
struct Sample {
    fixture: &'static str,
    format: &'static str,
    /// The totals that its producer printed, under our names for the metrics. Empty if it has none.
    printed: &'static str,
    /// Each total of ours that the producer doesn't print, or defines otherwise, and why.
    own: &'static [(&'static str, &'static str)],
}

const ONE_SYMBOL_EACH: &str = "the producer has no symbols, so each function is one";
const COUNTED_FROM_RECORDS: &str = "no producer's total exists; this counts the file's records";

const SAMPLES: &[Sample] = &[
    // nyc 18, `--reporter=json-summary`.
    Sample {
        fixture: "istanbul.info",
        format: "LCOV",
        printed: "lines 9/14, functions 6/9, branches 5/11",
        own: &[("symbols 6/9", ONE_SYMBOL_EACH)],
    },
    // genhtml 2.5: the page's header.
    Sample {
        fixture: "genhtml-2.5-demangled-mcdc/src/core/cart.cpp.gcov.html",
        format: "genhtml",
        printed: "lines 42/52, symbols 17/21, branches 25/42, mcdc 17/22",
        own: &[("functions 17/21", "the page names no function, so none can be folded")],
    },
    // genhtml 2.5: the page's header.
    Sample {
        fixture: "pasted-2.5-templates.txt",
        format: "genhtml",
        printed: "lines 10/12, symbols 4/10",
        own: &[(
            "functions 4/10",
            "pasted text has no line numbers, by which instances would fold",
        )],
    },
    // Both hold lcov-2.5-mcdc.info: lcov 2.5's `--summary`, and FNH and FNF for `functions`.
    Sample {
        fixture: "version-1.snapshot",
        format: "covkeeper snapshots",
        printed: "lines 136/169, functions 37/48, symbols 41/61, branches 94/173, mcdc 42/58",
        own: &[],
    },
    Sample {
        fixture: "version-2.snapshot",
        format: "covkeeper snapshots",
        printed: "lines 136/169, functions 37/48, symbols 41/61, branches 94/173, mcdc 42/58",
        own: &[],
    },
    // coverage.py 7.18, `coverage report` and `coverage json`.
    Sample {
        fixture: "cobertura-python.xml",
        format: "Cobertura",
        printed: "lines 22/29, branches 5/10",
        own: &[],
    },
    // JaCoCo 0.8.6: the source files' counters.
    Sample {
        fixture: "jacoco.xml",
        format: "JaCoCo",
        printed: "lines 8/15, functions 6/11, branches 3/10",
        own: &[("symbols 6/11", ONE_SYMBOL_EACH)],
    },
    // nyc 18, `--reporter=json-summary`.
    Sample {
        fixture: "clover-istanbul.xml",
        format: "Clover",
        printed: "lines 9/14, functions 6/9, branches 5/11",
        own: &[
            ("symbols 6/9", ONE_SYMBOL_EACH),
            ("branches 4/10", "the file has no record of a default parameter's branch"),
        ],
    },
    // Written for these tests.
    Sample {
        fixture: "clover-openclover.xml",
        format: "Clover",
        printed: "",
        own: &[
            ("lines 1/2", COUNTED_FROM_RECORDS),
            ("functions 1/1", COUNTED_FROM_RECORDS),
            ("symbols 1/1", COUNTED_FROM_RECORDS),
            ("branches 1/2", COUNTED_FROM_RECORDS),
            ("statements 1/3", COUNTED_FROM_RECORDS),
        ],
    },
    // gcovr 8.9, `--json-summary`.
    Sample {
        fixture: "sonarqube.xml",
        format: "SonarQube generic",
        printed: "lines 138/190, branches 93/181",
        own: &[("lines 136/169", "gcovr counts a line again for each instance of a template")],
    },
    // Written for these tests.
    Sample {
        fixture: "opencover.xml",
        format: "OpenCover",
        printed: "",
        own: &[
            ("lines 1/2", COUNTED_FROM_RECORDS),
            ("functions 1/2", COUNTED_FROM_RECORDS),
            ("symbols 1/2", COUNTED_FROM_RECORDS),
            ("branches 1/2", COUNTED_FROM_RECORDS),
            ("statements 1/3", COUNTED_FROM_RECORDS),
        ],
    },
    // `llvm-cov report` 19, whose instantiations are `symbols`.
    Sample {
        fixture: "llvm-19.json",
        format: "llvm-cov JSON",
        printed: "lines 165/211, functions 37/49, symbols 39/57, branches 42/62, mcdc 4/9, regions 103/133",
        own: &[
            (
                "lines 163/207",
                "llvm-cov counts a lambda's lines twice, and only a template's best instance",
            ),
            (
                "branches 43/62",
                "a branch is taken if any instance took it; llvm-cov takes the best instance",
            ),
        ],
    },
    Sample {
        fixture: "llvm-19-summary.json",
        format: "llvm-cov JSON",
        printed: "lines 165/211, functions 37/49, symbols 39/57, branches 42/62, mcdc 4/9, regions 103/133",
        own: &[],
    },
    // gcov 14 prints no total for one object file; a test below compares its main source file.
    Sample {
        fixture: "gcov-14.json",
        format: "gcov and gcovr JSON",
        printed: "",
        own: &[
            ("lines 46/56", COUNTED_FROM_RECORDS),
            ("functions 18/22", COUNTED_FROM_RECORDS),
            ("symbols 21/29", COUNTED_FROM_RECORDS),
            ("branches 26/42", COUNTED_FROM_RECORDS),
            ("mcdc 19/24", COUNTED_FROM_RECORDS),
        ],
    },
    // gcov 14, `gcov -r -b -c --conditions`, with `--stdout` for the report and `-n` for the totals.
    Sample {
        fixture: "gcov-14.gcov",
        format: "gcov text",
        printed: "lines 44/73, branches 20/44, mcdc 16/26",
        own: &[
            ("lines 37/56", "gcov counts a shared line for each function"),
            ("branches 20/42", "a constructor's variants share their branches"),
            ("mcdc 16/24", "and their conditions"),
            ("functions 14/22", COUNTED_FROM_RECORDS),
            ("symbols 15/29", COUNTED_FROM_RECORDS),
        ],
    },
    // LLVM 22, `llvm-cov gcov -b -c`.
    Sample {
        fixture: "llvm-22.gcov",
        format: "gcov text",
        printed: "lines 15/21, branches 2/6",
        own: &[("functions 7/10", COUNTED_FROM_RECORDS), ("symbols 7/10", ONE_SYMBOL_EACH)],
    },
    // gcovr 8.9, `--json-summary`.
    Sample {
        fixture: "gcovr-summary.json",
        format: "gcovr summaries",
        printed: "lines 138/190, symbols 38/54, branches 93/181",
        own: &[("functions 38/54", "a summary names no function, so none can be folded")],
    },
    // nyc 18, `--reporter=json-summary`.
    Sample {
        fixture: "istanbul.json",
        format: "Istanbul",
        printed: "lines 9/14, functions 6/9, branches 5/11, statements 12/17",
        own: &[("symbols 6/9", ONE_SYMBOL_EACH)],
    },
    Sample {
        fixture: "istanbul-summary.json",
        format: "Istanbul",
        printed: "lines 9/14, functions 6/9, branches 5/11, statements 12/17",
        own: &[("symbols 6/9", ONE_SYMBOL_EACH)],
    },
    // coverage.py 7.18, `coverage report` and `coverage json`.
    Sample {
        fixture: "coverage-py.json",
        format: "coverage.py JSON",
        printed: "lines 22/29, branches 5/10",
        own: &[
            ("functions 6/8", "coverage.py lists functions but states no total"),
            ("symbols 6/8", ONE_SYMBOL_EACH),
        ],
    },
    // Written for these tests.
    Sample {
        fixture: "simplecov.json",
        format: "SimpleCov",
        printed: "",
        own: &[("lines 3/4", COUNTED_FROM_RECORDS), ("branches 1/2", COUNTED_FROM_RECORDS)],
    },
    // Written for these tests.
    Sample {
        fixture: "coverlet.json",
        format: "coverlet JSON",
        printed: "",
        own: &[
            ("lines 5/8", COUNTED_FROM_RECORDS),
            ("functions 2/4", COUNTED_FROM_RECORDS),
            ("symbols 2/4", COUNTED_FROM_RECORDS),
            ("branches 1/2", COUNTED_FROM_RECORDS),
        ],
    },
    // gcovr 8.9, `--print-summary`. The format has no place for its functions.
    Sample {
        fixture: "coveralls-gcovr.json",
        format: "Coveralls JSON",
        printed: "lines 19/75, branches 4/37",
        own: &[
            ("lines 19/54", "gcovr counts a line again for each instance of a template"),
            ("branches 4/29", "and its branches too"),
        ],
    },
    // grcov 0.8.12, `-t coveralls+`; the totals are those of its `-t lcov`.
    Sample {
        fixture: "coveralls-grcov.json",
        format: "Coveralls JSON",
        printed: "lines 14/20, functions 7/10, branches 2/6",
        own: &[("symbols 7/10", ONE_SYMBOL_EACH)],
    },
    // Go 1.26, `go tool covdata debugdump`.
    Sample {
        fixture: "go.out",
        format: "Go cover profiles",
        printed: "statements 11/18",
        own: &[("lines 19/29", "Go states no lines; these are all that its blocks span")],
    },
    // Go 1.26, `go tool covdata percent`: 61.5%.
    Sample {
        fixture: "go-line-directives.out",
        format: "Go cover profiles",
        printed: "statements 8/13",
        own: &[("lines 5/7", "Go states no lines; these are where its blocks start")],
    },
];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

fn read(bytes: &[u8]) -> Result<Model> {
    read_bytes(Box::new(Cursor::new(bytes.to_vec())))
}

fn detected(bytes: &[u8]) -> Option<&'static str> {
    let mut input = Input::new("input".to_owned(), Box::new(Cursor::new(bytes.to_vec()))).unwrap();
    match super::detect(&mut input).unwrap() {
        Detection::Known(format) => Some(format.name),
        _ => None,
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_has_a_sample_and_every_reader_is_registered() {
    assert!(FORMATS.iter().all(|format| SAMPLES.iter().any(|sample| sample.format == format.name)));
    let directory =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/report/formats"))
            .unwrap();
    let sources = directory
        .map(|entry| entry.unwrap().path())
        .map(|path| if path.is_dir() { path.join("mod.rs") } else { path });
    let declared: usize = sources
        .map(|path| {
            std::fs::read_to_string(path).unwrap().matches(concat!(": Format", " =")).count()
        })
        .sum();
    assert_eq!(declared, FORMATS.len());
}

/// `lines 1/2, branches 0/4` as each metric's counts.
fn by_metric(totals: &str) -> BTreeMap<&str, String> {
    let entries = totals.split_terminator(", ").map(|total| total.split_once(' ').unwrap());
    entries.map(|(metric, counts)| (metric, counts.to_owned())).collect()
}

#[track_caller]
fn assert_totals(ours: Figures, sample: &Sample) {
    let mut expected = by_metric(sample.printed);
    for (total, reason) in sample.own {
        let (metric, counts) = total.split_once(' ').unwrap();
        let printed = expected.insert(metric, counts.to_owned());
        assert_ne!(printed.as_deref(), Some(counts), "{}: needless: {reason}", sample.fixture);
    }
    let ours = ours.iter().map(|(metric, figure)| (metric.key(), figure.counts()));
    assert_eq!(ours.collect::<BTreeMap<_, _>>(), expected, "{}", sample.fixture);
}

#[test]
fn each_sample_is_detected_and_gives_its_producers_totals_or_says_why_not() {
    for entry in SAMPLES {
        let bytes = sample(entry.fixture);
        assert_eq!(detected(&bytes), Some(entry.format), "{}", entry.fixture);
        assert_totals(Coverage::new(read(&bytes).unwrap()).totals(), entry);
    }
}

#[test]
fn a_gcov_source_file_differs_from_gcovs_figures_only_where_functions_share_lines() {
    // gcov 14, `gcov -n -b --conditions`.
    let cart = Sample {
        fixture: "gcov-14.json",
        format: "gcov and gcovr JSON",
        printed: "lines 55/69, branches 25/42, mcdc 19/24",
        own: &[
            ("lines 42/52", "gcov counts a shared line for each function; lcov 2.5 prints ours"),
            ("branches 24/40", "a constructor's variants share their branches"),
            ("mcdc 17/22", "and their conditions; lcov 2.5 prints ours"),
            ("functions 17/21", "gcov states none; this is lcov 2.5's FNH and FNF"),
            ("symbols 20/28", "gcov states none; this is lcov 2.5's `--summary`"),
        ],
    };
    let coverage = Coverage::new(read(&sample(cart.fixture)).unwrap());
    let file = coverage.files.iter().find(|file| file.path.ends_with("src/core/cart.cpp"));
    assert_totals(file.unwrap().figures, &cart);
}

#[test]
fn a_go_profile_cut_anywhere_but_at_the_end_of_a_row_is_refused() {
    // Every count in it is one digit: a cut within a longer one would leave a valid row.
    let whole = sample("go.out");
    let header_end = "mode: atomic\n".len();
    for cut in header_end + 1..whole.len() {
        let ends_a_row = whole[cut] == b'\n' || whole[cut - 1] == b'\n';
        match read(&whole[..cut]) {
            Ok(_) => assert!(ends_a_row, "the cut at {cut} went unnoticed"),
            Err(error) => {
                assert!(!ends_a_row, "cut at {cut}: {error}");
                assert!(error.to_string().contains("is cut off"), "cut at {cut}: {error}");
            }
        }
    }
}

#[test]
fn ordinary_variations_give_the_clean_files_result() {
    for name in
        SAMPLES.iter().map(|entry| entry.fixture).filter(|name| !name.ends_with(".snapshot"))
    {
        let text = String::from_utf8(sample(name)).unwrap();
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        let mut variations = vec![
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            format!("\n\n{}\n\n", text.replace('\n', "  \n\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.trim_end().into(),
            utf16(u16::to_le_bytes),
            gzip(&utf16(u16::to_be_bytes)),
        ];
        // XML declares its encoding, and JSON has only one.
        if !name.ends_with(".xml") && !name.ends_with(".json") {
            variations.push(encoding_rs::WINDOWS_1252.encode(&text).0.into_owned());
        }
        let clean = read(text.as_bytes()).unwrap();
        for (index, variation) in variations.iter().enumerate() {
            assert!(read(variation).is_ok_and(|model| model == clean), "{name}, variation {index}");
        }
    }
}

#[test]
fn a_damaged_gzip_is_refused() {
    for Sample { fixture: name, .. } in SAMPLES {
        let packed = gzip(&sample(name));
        assert!(read(&packed[..packed.len() - 4]).is_err(), "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_cut_report_is_refused_wherever_its_format_can_show_the_cut(
        Sample { fixture: name, format, .. } in prop::sample::select(SAMPLES), cut: prop::sample::Index,
    ) {
        let whole = sample(name);
        let part = &whole[..cut.index(whole.trim_ascii_end().len())];
        let Ok(model) = read(part) else { return Ok(()) };
        // Rows and sections carry no count of themselves; a page's header still gives its totals.
        let is_invisible = match format {
            "LCOV" => String::from_utf8_lossy(part).trim_end().trim_end_matches("\nTN:").ends_with("end_of_record"),
            "Go cover profiles" => part.ends_with(b"\n") || whole[part.len()] == b'\n',
            // Source text is never checked, so only a cut within a count or a marker shows.
            "gcov text" => true,
            "genhtml" => Coverage::new(model).totals().iter().next() == Coverage::new(read(&whole).unwrap()).totals().iter().next(),
            _ => false,
        };
        prop_assert!(is_invisible, "{} cut at {}", name, part.len());
    }

    #[test]
    fn a_mutated_report_gives_an_error_that_names_it_or_sane_figures(
        Sample { fixture: name, .. } in prop::sample::select(SAMPLES),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, prop::sample::select(
            &["", "-", "9", "4000000000", "99999999999999999999", "\"", "<", ">", "[", "}", ",", "\n", "é", "&x;"][..]
        )), 1..4),
    ) {
        let mut bytes = sample(name);
        for (at, length, text) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), text.bytes());
        }
        match read(&bytes) {
            Ok(model) => prop_assert!(Coverage::new(model).totals().iter().all(|(_, figure)| figure.covered <= figure.total)),
            Err(error) => prop_assert!(error.to_string().starts_with("input: "), "{}", error),
        }
    }

    #[test]
    fn a_snapshot_holds_the_model_exactly(files in prop::collection::vec(crate::coverage::tests::any_file(), 1..4)) {
        let (model, mut bytes): (Model, _) = (files.into_iter().enumerate().map(|(at, file)| (at.to_string(), file)).collect(), Vec::new());
        super::snapshot::write(&model, &Default::default(), &mut bytes).unwrap();
        prop_assert_eq!(read(&bytes).unwrap(), model);
    }
}
