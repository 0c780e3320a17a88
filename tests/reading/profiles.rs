//! Profiles, against a plain loop over the written values.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{Filter, OwnedCell, Profile, Remark};

use crate::common::*;
use crate::crew::open_with_crew;
use crate::questions::{Quiz, TINY_BUDGET};
use crate::value::{Rank, Value};

fn shown(text: &str) -> &str {
    if text == "-0.0" { "0.0" } else { text }
}

fn is(cell: &OwnedCell, value: &Value) -> bool {
    shown(&cell.cell().text()) == shown(&value.text)
}

/// Gives whether the distinct count was exact.
fn check(quiz: &mut Quiz, seed: u64) -> bool {
    let (filter, rows) = quiz.filter();
    let leaf = quiz.rng.usize(..quiz.sample.leaves.len());
    let place = format!("seed {seed}, column {leaf}: {filter:?}");
    let profile = block_on(quiz.file.profile(leaf, &filter, &Collector::default())).expect(&place);

    let slots: Vec<_> = rows.iter().flat_map(|row| &quiz.sample.leaves[leaf][*row]).collect();
    let mut values: Vec<_> = slots.iter().copied().flatten().collect();
    values.sort();
    let nans = values.iter().filter(|value| value.rank == Rank::Nan).count();
    let empty = values.iter().filter(|value| value.length == Some(0)).count();
    let counts = [values.len(), slots.len() - values.len(), nans, empty].map(|count| count as u64);
    assert_eq!([profile.values, profile.nulls, profile.nans, profile.empty], counts, "{place}");

    check_commonest(&profile, &values, &place);
    values.truncate(values.len() - nans);
    if quiz.summary.leaves[leaf].is_ordered {
        for (found, expected) in [(&profile.min, values.first()), (&profile.max, values.last())] {
            assert_eq!(found.is_some(), expected.is_some(), "{place}");
            assert!(found.iter().zip(expected).all(|(cell, value)| is(cell, value)), "{place}: {found:?}");
        }
    }
    check_mean(&profile, &values, &place);
    check_histogram(quiz, &profile, &filter, &values, &place);
    profile.distinct_is_exact
}

fn check_commonest(profile: &Profile, values: &[&Value], place: &str) {
    let mut counts = BTreeMap::new();
    values.iter().for_each(|value| *counts.entry(*value).or_insert(0u64) += 1);
    let tolerance = if profile.distinct_is_exact { 0 } else { counts.len() as u64 / 50 };
    assert!(
        profile.distinct.abs_diff(counts.len() as u64) <= tolerance,
        "{place}: {} of {}",
        profile.distinct,
        counts.len()
    );

    let mut commonest = Vec::from_iter(counts);
    commonest.sort_by_key(|(_, count)| Reverse(*count));
    assert!(!profile.distinct_is_exact || profile.top.len() == commonest.len().min(10), "{place}");
    for (found, (value, count)) in profile.top.iter().zip(commonest) {
        assert!(is(&found.value, value) && found.count == count, "{place}: {found:?} is not {count} of {value:?}");
    }
}

fn check_mean(profile: &Profile, values: &[&Value], place: &str) {
    let numbers: Vec<_> = values.iter().filter_map(|value| value.number()).collect();
    let mean = Some(numbers.iter().sum::<f64>() / numbers.len() as f64).filter(|mean| mean.is_finite());
    // A float is near its spelling, and not the same.
    let tolerance = numbers.iter().fold(0.0, |most, number| number.abs().max(most)) * 1e-6;
    assert_eq!(profile.mean.is_some(), mean.is_some(), "{place}");
    assert!(
        profile.mean.zip(mean).is_none_or(|(a, b)| (a - b).abs() <= tolerance),
        "{place}: {:?}, {mean:?}",
        profile.mean
    );
}

/// Each value is in one bar, and a click on a bar keeps as many rows as it counts.
fn check_histogram(quiz: &Quiz, profile: &Profile, filter: &Filter, values: &[&Value], place: &str) {
    let Some(histogram) = &profile.histogram else {
        return assert!(values.iter().all(|value| value.number().is_none()), "{place}");
    };
    assert_eq!(histogram.bins.iter().map(|bin| bin.count).sum::<u64>(), values.len() as u64, "{place}");
    let bin = quiz.rng.clone().choice(&histogram.bins).unwrap();
    if !quiz.summary.leaves[profile.leaf].is_repeated && filter.duplicates.is_empty() && bin.count > 0 {
        let mut filter = filter.clone();
        filter.conditions.push(histogram.condition(profile.leaf, bin).unwrap());
        let count = block_on(quiz.file.count_matches(&filter, &Collector::default())).expect(place);
        assert_eq!(count.matches, bin.count, "{place}: {bin:?}");
    }
}

#[test]
fn a_profile_has_the_figures_that_a_plain_loop_gives() {
    for seed in 0..seeds(200) {
        let mut quiz = Quiz::small(seed);
        assert!((0..5).all(|_| check(&mut quiz, seed)), "seed {seed}");
    }
}

#[test]
fn so_it_has_where_the_values_do_not_fit_the_budget() {
    let mut estimates = 0;
    for seed in 0..seeds(3) {
        for mut quiz in [Quiz::crowded(seed), Quiz::large(seed)] {
            estimates += (0..4).filter(|_| !check(&mut quiz, seed)).count();
        }
    }
    assert!(estimates > 0);
}

fn profile_of(values: ArrayRef, budget: u64) -> Profile {
    let file = try_open(write([values], plain().set_data_page_size_limit(10_000)), budget).unwrap();
    block_on(file.profile(0, &Filter::default(), &Collector::default())).unwrap()
}

#[test]
fn a_common_value_that_comes_late_is_counted_exactly_beside_an_estimate() {
    let values = (0..300_000).map(|row| if row > 250_000 && row % 10 == 0 { -1 } else { row });
    let profile = profile_of(Arc::new(Int64Array::from_iter_values(values)), TINY_BUDGET);

    assert!(!profile.distinct_is_exact);
    assert_eq!(
        profile.top.iter().map(|top| (top.value.cell().as_i128(), top.count)).collect::<Vec<_>>(),
        [(Some(-1), 4999)]
    );
}

#[test]
fn the_commonest_of_skewed_values_are_exact_and_need_one_pass_unless_they_drift() {
    const ROWS: i64 = 240_000;
    let mut rng = fastrand::Rng::with_seed(1);
    // From this row on, other values are the common ones.
    for turn in [ROWS, ROWS / 10, ROWS / 2, ROWS * 9 / 10] {
        let skewed =
            |row: i64| if row % 3 == 0 { (1.0 / rng.f64()) as i64 + i64::from(row >= turn) * 300 } else { -row };
        let values = Vec::from_iter((0..ROWS).map(skewed).map(|value| format!("https://example.org/{value}")));
        let mut counts = BTreeMap::new();
        values.iter().for_each(|value| *counts.entry(value.as_bytes()).or_insert(0u64) += 1);
        let mut expected = Vec::from_iter(counts);
        expected.sort_by_key(|(_, count)| Reverse(*count));
        let texts: ArrayRef = Arc::new(StringArray::from_iter_values(&values));
        let (file, errands) = open_with_crew(&write([texts], plain().set_data_page_size_limit(10_000)), TINY_BUDGET);

        let profile = block_on(file.profile(0, &Filter::default(), &Collector::default())).unwrap();

        let top = Vec::from_iter(profile.top.iter().map(|top| (top.value.cell().bytes(), top.count)));
        assert_eq!(top, expected[..10], "turn at {turn}");
        assert_eq!((profile.values, profile.distinct_is_exact), (ROWS as u64, false));
        assert_eq!(errands.get(), if turn == ROWS { 2 } else { 4 }, "turn at {turn}");
    }
}

#[test]
fn what_stands_out_is_pointed_out() {
    let remarks =
        |values: Vec<Option<&str>>| profile_of(Arc::new(StringArray::from(values)), MIB).remarks().collect::<Vec<_>>();
    let numbers: Vec<_> = (0..40).chain([7]).map(|number| number.to_string()).collect();

    assert_eq!(remarks(vec![None, None]), [Remark::AllNull]);
    assert_eq!(remarks(vec![Some("a"), Some("a")]), [Remark::Constant]);
    assert_eq!(remarks(vec![Some("a"), Some("b")]), [Remark::Unique]);
    assert_eq!(remarks(numbers.iter().map(|number| Some(number.as_str())).collect()), [Remark::NearlyUnique]);
    assert_eq!(remarks(vec![Some("Paid"), Some("paid "), Some("Paid")]), [Remark::Lookalikes]);
    assert_eq!(remarks(vec![Some("a"), Some("b"), Some("b")]), []);
}
