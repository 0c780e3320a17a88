use std::ops::Range;

use arrow_array::Int64Array;
use fastrand::Rng;
use futures::executor::block_on;
use parquet::file::properties::{EnabledStatistics, WriterPropertiesBuilder};
use parquet_inspector::engine::Collector;
use parquet_inspector::model::Operator::{self, *};
use parquet_inspector::model::{Condition, Query, View};

use crate::fixtures::*;
use crate::ranked::{Domain, domains};

const ROWS: usize = 120;
const PAGE: usize = 6;
/// The operators up to here need only the order of values.
const OF_RANKS: usize = 11;

fn paged() -> WriterPropertiesBuilder {
    in_groups_of(4 * PAGE).set_write_batch_size(PAGE).set_data_page_row_count_limit(PAGE)
}

/// A condition on ranks.
struct Test(Operator, Vec<usize>);

impl Test {
    fn random(random: &mut Rng, domain: &Domain) -> Self {
        let operator = *random.choice(&Operator::ALL[..OF_RANKS]).unwrap();
        let mut ranks: Vec<_> =
            (0..operator.arity().unwrap_or(3)).map(|_| random.usize(..domain.literals.len())).collect();
        ranks.sort();
        Self(operator, ranks)
    }

    fn condition(&self, leaf: usize, domain: &Domain) -> Condition {
        Condition { leaf, operator: self.0, values: self.1.iter().map(|rank| domain.literals[*rank].clone()).collect() }
    }

    fn matches(&self, rank: Option<usize>) -> bool {
        let (Some(rank), Self(operator, values)) = (rank, self) else { return self.0 == IsNull };
        match operator {
            Equal | In => values.contains(&rank),
            NotEqual | NotIn => !values.contains(&rank),
            Less => rank < values[0],
            AtMost => rank <= values[0],
            Greater => rank > values[0],
            AtLeast => rank >= values[0],
            Between => (values[0]..=values[1]).contains(&rank),
            IsNull => false,
            IsNotNull => true,
            Contains | StartsWith | LengthBetween => unreachable!(),
        }
    }
}

/// The rows of each group and page, and whether it is called skippable.
fn verdicts(view: &View) -> Vec<(Range<usize>, bool)> {
    let tables = ["Skipping by row group", "Skipping by page"];
    let parse = |row: String| {
        let cells: Vec<_> = row.split(" | ").collect();
        let [first, len] = [cells[0], cells[1]].map(|cell| cell.parse::<usize>().unwrap());
        (first..first + len, cells[2] == "skip")
    };
    tables.iter().flat_map(|title| rows(view, title, &["First row", "Rows", "Verdict"])).map(parse).collect()
}

#[test]
fn nothing_skippable_holds_a_match_and_every_match_is_found() {
    let (mut random, domains, task, mut skipped) = (Rng::with_seed(6), domains(), Collector::default(), 0);
    for round in 0..6 * domains.len() {
        let pair = [&domains[round % domains.len()], &domains[random.usize(..domains.len())]];
        // Runs make pages of one value, of only nulls and of only NaN.
        let ranks = pair.map(|domain| {
            let run = |_| {
                vec![Some(random.usize(..domain.literals.len())).filter(|_| random.u8(..5) > 0); random.usize(1..14)]
            };
            (0..ROWS).flat_map(run).take(ROWS).collect::<Vec<_>>()
        });
        let options = paged().set_bloom_filter_enabled(random.bool()).set_dictionary_enabled(random.bool());
        let options = if random.u8(..4) == 0 { without_index(options) } else { options };
        let bytes = write([0, 1].map(|leaf| (["a", "b"][leaf], (pair[leaf].column)(&ranks[leaf]))), options);
        let file = open(&bytes);
        let mut faults = rows(&ask(&bytes, Query::Verify), "Faults", &["Fault"]);
        // arrow-rs decides on the order of pages before it truncates their bounds, which can break that order.
        faults
            .retain(|fault| !(pair.iter().any(|domain| domain.is_truncated) && fault.ends_with("breaks that order.")));
        assert_eq!(faults, [""; 0], "round {round}");
        for _ in 0..20 {
            let tests: Vec<_> = (0..random.usize(1..=2)).map(|leaf| Test::random(&mut random, pair[leaf])).collect();
            let conditions: Vec<_> = (0..tests.len()).map(|leaf| tests[leaf].condition(leaf, pair[leaf])).collect();
            let matches = |row: &usize| tests.iter().zip(&ranks).all(|(test, ranks)| test.matches(ranks[*row]));

            let view = block_on(file.view(&Query::Skipping(conditions.clone()), &task)).unwrap();
            for (mut rows, _) in verdicts(&view).into_iter().filter(|(_, skips)| *skips) {
                assert_eq!(rows.find(matches), None, "round {round}: {conditions:?}");
                skipped += 1;
            }
            let expected: Vec<_> = (0..ROWS).filter(matches).map(|row| row as u64).collect();
            assert_eq!(matching_rows(&file, &conditions), expected, "round {round}: {conditions:?}");
        }
    }
    assert!(skipped > 10_000, "only {skipped} skips were put to the test");
}

#[test]
fn on_sorted_data_all_that_holds_no_match_is_skipped() {
    let mut random = Rng::with_seed(7);
    for domain in domains().iter().filter(|domain| !domain.is_truncated) {
        let ranks: Vec<_> = (0..ROWS).map(|row| (row < 100).then(|| row * domain.literals.len() / 100)).collect();
        let file = write([("a", (domain.column)(&ranks))], paged());
        for _ in 0..40 {
            let test = Test::random(&mut random, domain);
            if test.0 == NotIn {
                // Bounds do not tell that no other value lies between two that are listed.
                continue;
            }
            let condition = test.condition(0, domain);
            for (rows, skips) in verdicts(&ask(&file, Query::Skipping(vec![condition.clone()]))) {
                let has_match = ranks[rows.clone()].iter().any(|rank| test.matches(*rank));
                assert_eq!(skips, !has_match, "rows {rows:?}: {condition:?}");
            }
        }
    }
}

#[test]
fn scattered_data_is_told_from_missing_statistics() {
    let lookup = |options| {
        let file = write([("n", integers((0..120).map(|row| row * 37 % 120)))], options);
        ask(&file, Query::Skipping(vec![condition(0, Equal, &["60"])]))
    };
    let (scattered, bare) =
        (lookup(in_groups_of(20)), lookup(in_groups_of(20).set_statistics_enabled(EnabledStatistics::None)));

    assert_says(&scattered, "The data is not clustered");
    assert_says(&bare, "The writer left statistics out of 6 row groups");
    assert!(!prose(&scattered).contains("left statistics out") && !prose(&bare).contains("not clustered"));
    assert_says(&lookup(in_groups_of(20).set_bloom_filter_enabled(true)), "5 of 6 row groups can be skipped");
}

#[test]
fn the_rows_still_to_read_are_those_of_the_surviving_pages() {
    let file = write([("n", integers(0..120)), ("other", noise(120))], paged());
    let view = ask(&file, Query::Skipping(vec![condition(0, Between, &["29", "30"])]));

    assert_says(&view, "4 of 5 row groups can be skipped. Still to read: 12 rows (10%)");
    assert_eq!(
        rows(&view, "Skipping by row group", &["Verdict", "Rows to read"])[..2],
        ["skip | 0", "read some pages | 12"]
    );
}

#[test]
fn untrusted_bounds_skip_nothing() {
    let file = write([("s", texts(["a", "b"]))], usual().set_created_by("parquet-mr version 1.7.0".to_owned()));
    assert_says(&ask(&file, Query::Skipping(vec![condition(0, Equal, &["z"])])), "0 of 1 row group can be skipped");
}

#[test]
fn a_page_marked_all_null_is_read_unless_a_null_count_agrees() {
    let file = write([("n", array(Int64Array::from(vec![Some(7), None])))], plain());
    // The column index starts with its list of null pages. After the maximum comes the null count, where 1 becomes -1.
    let file = replace(file, b"\x02\x19\x18\x08\x07", b"\x01\x19\x18\x08\x07");
    let file = replace(file, b"\x19\x16\x02", b"\x19\x16\x01");

    assert_eq!(matching_rows(&open(&file), &[condition(0, Equal, &["7"])]), [0]);
    assert_eq!(rows(&ask(&file, Query::Verify), "Faults", &["Page"]), ["0"]);
}

#[test]
fn a_probe_answers_for_each_group() {
    let file = write([("s", texts(["a", "b", "c", "d", "e", "f"]))], in_groups_of(2).set_bloom_filter_enabled(true));
    let moved = |offset| {
        edit_chunks(&file, |chunk, group| if group == 2 { chunk.set_bloom_filter_offset(offset) } else { chunk })
    };

    for (file, last) in [(moved(None), "no filter"), (moved(Some(4)), "filter unreadable")] {
        let view = ask(&file, Query::Probe(0, "c".to_owned()));
        assert_eq!(rows(&view, "Bloom filter answers", &["Answer"]), ["absent", "may be present", last]);
    }
    assert_says(&ask(&moved(Some(4)), Query::Probe(0, "c".to_owned())), "the bloom filter cannot be decoded");
}
