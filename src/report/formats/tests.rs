//! The suite that every format goes through.

use std::io::{Cursor, Write};
use std::path::Path;

use proptest::prelude::*;

use super::FORMATS;
use crate::coverage::{Coverage, Model};
use crate::diagnostic::Result;
use crate::report::read_bytes;
use crate::testing::seeded;

/// A fixture, its format, and its totals in the order of `Metric::ALL`.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("istanbul.info", "LCOV", "9/14 6/9 6/9 5/11"),
    (
        "genhtml-2.5-demangled-mcdc/src/core/cart.cpp.gcov.html",
        "genhtml",
        "42/52 17/21 17/21 25/42 17/22",
    ),
    ("pasted-2.5-templates.txt", "genhtml", "10/12 4/10 4/10"),
    ("version-1.snapshot", "covkeeper snapshots", "136/169 37/48 41/61 94/173 42/58"),
    ("version-2.snapshot", "covkeeper snapshots", "136/169 37/48 41/61 94/173 42/58"),
    ("cobertura-python.xml", "Cobertura", "22/29 5/10"),
    ("jacoco.xml", "JaCoCo", "8/15 6/11 6/11 3/10"),
    ("clover-istanbul.xml", "Clover", "9/14 6/9 6/9 4/10"),
    ("clover-openclover.xml", "Clover", "1/2 1/1 1/1 1/2 1/3"),
    ("sonarqube.xml", "SonarQube generic", "136/169 93/181"),
    ("opencover.xml", "OpenCover", "1/2 1/2 1/2 1/2 1/3"),
    ("llvm-19.json", "llvm-cov JSON", "163/207 37/49 39/57 43/62 4/9 103/133"),
    ("llvm-19-summary.json", "llvm-cov JSON", "165/211 37/49 39/57 42/62 4/9 103/133"),
    ("gcov-14.json", "gcov and gcovr JSON", "46/56 18/22 21/29 26/42 19/24"),
    ("gcovr-summary.json", "gcovr summaries", "138/190 38/54 38/54 93/181"),
    ("istanbul.json", "Istanbul", "9/14 6/9 6/9 5/11 12/17"),
    ("istanbul-summary.json", "Istanbul", "9/14 6/9 6/9 5/11 12/17"),
    ("coverage-py.json", "coverage.py JSON", "22/29 6/8 6/8 5/10"),
    ("simplecov.json", "SimpleCov", "3/4 1/2"),
    ("go.out", "Go cover profiles", "19/29 11/18"),
];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

fn read(bytes: &[u8]) -> Result<Model> {
    read_bytes(Box::new(Cursor::new(bytes.to_vec())))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_has_a_sample_and_every_reader_is_registered() {
    assert!(FORMATS.iter().all(|format| SAMPLES.iter().any(|(_, name, _)| *name == format.name)));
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

#[test]
fn each_sample_is_detected_and_gives_its_producers_totals() {
    let mut wrong = Vec::new();
    for (name, format, expected) in SAMPLES {
        assert_eq!(super::detect(&sample(name)).map(|format| format.name), Some(*format), "{name}");
        let totals = Coverage::new(read(&sample(name)).unwrap()).totals();
        let totals = totals.iter().map(|(_, figure)| figure.counts()).collect::<Vec<_>>().join(" ");
        wrong.extend((totals != *expected).then(|| format!("{name}: {totals}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn ordinary_variations_give_the_clean_files_result() {
    for (name, ..) in SAMPLES.iter().filter(|(name, ..)| !name.ends_with(".snapshot")) {
        let text = String::from_utf8(sample(name)).unwrap();
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        let variations = [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            format!("\n\n{}\n\n", text.replace('\n', "  \n\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.trim_end().into(),
            utf16(u16::to_le_bytes),
            gzip(&utf16(u16::to_be_bytes)),
            encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        ];
        let clean = read(text.as_bytes()).unwrap();
        for (index, variation) in variations.iter().enumerate() {
            assert!(read(variation).is_ok_and(|model| model == clean), "{name}, variation {index}");
        }
    }
}

#[test]
fn a_damaged_gzip_is_refused() {
    for (name, ..) in SAMPLES {
        let packed = gzip(&sample(name));
        assert!(read(&packed[..packed.len() - 4]).is_err(), "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_cut_report_is_refused_wherever_its_format_can_show_the_cut(
        (name, format, _) in prop::sample::select(SAMPLES), cut: prop::sample::Index,
    ) {
        let whole = sample(name);
        let part = &whole[..cut.index(whole.trim_ascii_end().len())];
        let Ok(model) = read(part) else { return Ok(()) };
        // Rows and sections carry no count of themselves; a page's header still gives its totals.
        let is_invisible = match format {
            "LCOV" => String::from_utf8_lossy(part).trim_end().trim_end_matches("\nTN:").ends_with("end_of_record"),
            "Go cover profiles" => true,
            "genhtml" => Coverage::new(model).totals().iter().next() == Coverage::new(read(&whole).unwrap()).totals().iter().next(),
            _ => false,
        };
        prop_assert!(is_invisible, "{} cut at {}", name, part.len());
    }

    #[test]
    fn a_mutated_report_gives_an_error_that_names_it_or_sane_figures(
        (name, ..) in prop::sample::select(SAMPLES),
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
