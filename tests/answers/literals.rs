//! Typed values mean what was typed, and the view says how they were understood.

use arrow_array::{Float16Array, Float64Array};
use parquet_inspector::model::Operator::{self, *};
use parquet_inspector::model::{Condition, Query, View, split_list};

use crate::fixtures::*;

const NAMES: [&str; 7] = [" edge ", "'said'", "3\" nail", "D'Arcy", "Roe, Al", "Roe, Jo", "z"];

/// One name to a row group.
fn people() -> Vec<u8> {
    write([("name", texts(NAMES))], in_groups_of(1).set_bloom_filter_enabled(true))
}

fn groups_read(view: &View) -> Vec<usize> {
    let verdicts = rows(view, "Skipping by row group", &["Verdict"]);
    (0..verdicts.len()).filter(|group| verdicts[*group] != "skip").collect()
}

fn lookup(operator: Operator, values: Vec<String>) -> View {
    ask(&people(), Query::Skipping(vec![Condition { leaf: 0, operator, values }]))
}

#[test]
fn lists_from_sql_python_and_spreadsheets_find_their_rows() {
    for (typed, groups) in [
        ("'Roe, Al', 'Roe, Jo'", &[4, 5][..]),
        ("('Roe, Al', 'Roe, Jo')", &[4, 5]),
        ("['z']", &[6]),
        ("[\"Roe, Al\"]", &[4]),
        ("3\" nail, z", &[2, 6]),
        ("Roe, Jo\nD'Arcy\n", &[3, 5]),
    ] {
        assert_eq!(groups_read(&lookup(In, split_list(typed, false).unwrap())), groups, "{typed}");
    }
}

#[test]
fn a_doubled_quote_is_one_and_the_reading_is_shown() {
    let view = lookup(Equal, vec!["'D''Arcy'".to_owned()]);

    assert_eq!(groups_read(&view), [3]);
    assert_says(&view, "Understood as: name = “D'Arcy”");
}

#[test]
fn a_probe_does_not_call_padded_or_quoted_text_absent() {
    for (group, typed) in NAMES.into_iter().enumerate() {
        let view = ask(&people(), Query::Probe(0, typed.to_owned()));

        assert_eq!(rows(&view, "Bloom filter answers", &["Answer"])[group], "may be present", "{typed}");
        assert_says(&view, "Probed for");
    }
}

#[test]
fn a_number_that_the_type_cannot_hold_is_not_rounded_onto_a_value() {
    let file = write([("half", array(Float16Array::from(vec![half::f16::from_f32(2048.0)])))], usual());
    let read = |operator, value| groups_read(&ask(&file, Query::Skipping(vec![condition(0, operator, &[value])])));

    assert_eq!(read(Less, "2049"), [0]);
    assert_eq!(read(Less, "2048"), [0; 0]);
}

#[test]
fn two_bounds_skip_as_much_as_between() {
    let file = write([("x", array(Float64Array::from_iter_values((0..8).map(f64::from))))], in_groups_of(1));
    let read = |conditions| groups_read(&ask(&file, Query::Skipping(conditions)));

    assert_eq!(read(vec![condition(0, AtLeast, &["2"]), condition(0, AtMost, &["3"])]), [2, 3]);
    assert_eq!(read(vec![condition(0, Between, &["2", "3"])]), [2, 3]);
}
