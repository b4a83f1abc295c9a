use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const NAMES: [&str; 5] = ["_ZN1AC1Ev", "_ZN1AC2Ev", "A::A()", "f", "f.cold"];

/// Small ranges, so that records often collide.
pub fn any_file() -> impl Strategy<Value = FileCoverage> {
    let hits = || prop_oneof![Just(0), 0..3_u64, Just(u64::MAX)];
    let lines = prop::collection::vec((0..8_u32, 0..3_u32, hits()), 0..6);
    let points = || prop::collection::vec((0..4_u32, 0..3_u32, any::<[bool; 2]>(), hits()), 0..6);
    let symbols = prop::collection::vec((0..NAMES.len(), 0..3_u32, 0..6_u32, hits()), 0..4);
    let stated = prop::collection::vec((0..Metric::ALL.len(), 0..4_u64, 0..4_u64), 0..2);
    (lines, points(), points(), symbols, stated, any::<bool>()).prop_map(
        |(lines, branches, mcdc, symbols, stated, has_namesakes)| {
            let point =
                |(line, index, [exception, by_position], hits): (u32, u32, [bool; 2], u64)| {
                    let numbering = if by_position { Numbering::Position } else { Numbering::Lcov };
                    Point { exception, ..Point::new(numbering, line, (0, index), hits) }
                };
            let mut file = FileCoverage {
                lines: lines.iter().map(|&(number, _, hits)| Line::new(number, hits)).collect(),
                checksums: lines
                    .iter()
                    .map(|&(line, value, _)| Checksum { line, value })
                    .filter(|checksum| checksum.value != 0)
                    .collect(),
                branches: branches.into_iter().map(point).collect(),
                mcdc: mcdc.into_iter().map(point).collect(),
                ..FileCoverage::default()
            };
            symbols.into_iter().for_each(|(name, line, end, hits)| {
                file.symbols.push(NAMES[name], line, end, hits)
            });
            if has_namesakes {
                file.symbols.rank_namesakes();
            }
            for (metric, covered, missed) in stated {
                file.state_if_unlisted(Metric::ALL[metric], Figure::new(covered, covered + missed));
            }
            file.consolidate();
            file
        },
    )
}

fn merged<'a>(files: impl IntoIterator<Item = &'a FileCoverage>) -> FileCoverage {
    let mut sum = FileCoverage::default();
    files.into_iter().for_each(|file| sum.merge(file));
    sum
}

fn figures(file: FileCoverage) -> Figures {
    Coverage::new([("a.c".to_owned(), file)].into()).totals()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn merging_ignores_order(
        (files, shuffled) in prop::collection::vec(any_file(), 1..5)
            .prop_flat_map(|files| (Just(files.clone()), Just(files).prop_shuffle()))
    ) {
        prop_assert_eq!(merged(&files), merged(&shuffled));
    }

    #[test]
    fn merging_ignores_grouping(files in prop::collection::vec(any_file(), 1..6), size in 1..4_usize) {
        let groups: Vec<_> = files.chunks(size).map(merged).collect();
        prop_assert_eq!(merged(&groups), merged(&files));
    }

    #[test]
    fn a_report_merged_with_itself_has_the_same_figures(file in any_file()) {
        prop_assert_eq!(figures(merged([&file, &file])), figures(file));
    }

    #[test]
    fn needed_is_exactly_what_reaches_the_minimum(total in 1..100_000_u64, seed: u64, min in 0..=10_000_u16) {
        let covered = seed % (total + 1);
        let needed = Figure::new(covered, total).needed_for(Percent(min));
        let meets = |covered: u64| covered * 10_000 >= total * u64::from(min);
        prop_assert!(meets(covered + needed));
        prop_assert!(needed == 0 || !meets(covered + needed - 1));
    }
}

#[test]
fn rates_round_down() {
    let rates = [(15_999, 20_000), (9_999, 10_000), (29, 100), (0, 0), (u64::MAX, u64::MAX)];
    assert_eq!(
        rates.map(|(covered, total)| Figure::new(covered, total).rate()),
        ["79.9%", "99.9%", "29.0%", "n/a", "100.0%"]
    );
}
