//! Filters, searches, orders and checks for duplicates, against a plain loop over the written values.

use std::collections::BTreeMap;

use fastrand::Rng;
use futures::executor::block_on;
use parquet_inspector::engine::{Collector, ParquetFile};
use parquet_inspector::model::Operator::{self, *};
use parquet_inspector::model::{
    Condition, DEFAULT_BUDGET, ErrorKind, ExportFormat, ExportRequest, FieldId, Filter, Listing, PreviewRequest,
    RowWindow, Search, SortOrder, Summary, quote,
};

use crate::common::*;
use crate::crew::open_with_crew;
use crate::random::{Sample, sample};
use crate::value::Value;

pub const TINY_BUDGET: u64 = MIB / 2;

fn texts_in(json: &serde_json::Value) -> Vec<&str> {
    match json {
        serde_json::Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        serde_json::Value::Object(members) => members.values().flat_map(texts_in).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// A random file, and questions about it.
pub struct Quiz {
    pub rng: Rng,
    pub sample: Sample,
    pub file: ParquetFile,
    pub summary: Summary,
}

impl Quiz {
    /// Up to four row groups of up to 300 rows.
    pub fn small(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let groups: Vec<_> = (0..rng.usize(1..5)).map(|_| rng.usize(..300)).collect();
        let budget = rng.choice([TINY_BUDGET, DEFAULT_BUDGET]).unwrap();
        Self::new(rng, &groups, budget)
    }

    /// More rows than the budget can count or sort at once.
    pub fn crowded(seed: u64) -> Self {
        Self::new(Rng::with_seed(seed), &[4000; 12], TINY_BUDGET)
    }

    /// Large pages.
    pub fn large(seed: u64) -> Self {
        Self::new(Rng::with_seed(seed), &[30_000, 9000], 8 * MIB)
    }

    fn new(mut rng: Rng, groups: &[usize], budget: u64) -> Self {
        let sample = sample(&mut rng, groups);
        let has_crew = sample.bytes.len().is_multiple_of(2);
        let file = if has_crew {
            open_with_crew(&sample.bytes, budget).0
        } else {
            try_open(sample.bytes.clone(), budget).unwrap()
        };
        Self { summary: file.summary(), rng, sample, file }
    }

    fn some_value(&mut self, leaf: usize) -> Option<Value> {
        let rows = &self.sample.leaves[leaf];
        rows[self.rng.usize(..=rows.len())..].iter().chain(rows).flatten().flatten().next().cloned()
    }

    /// Keeps in `rows` those that meet it. There is none for a column without values.
    fn condition(&mut self, rows: &mut Vec<usize>) -> Option<Condition> {
        let leaf = self.rng.usize(..self.sample.leaves.len());
        let operator = self.rng.choice(Operator::ALL).unwrap();
        let mut values = [self.some_value(leaf)?, self.some_value(leaf)?, self.some_value(leaf)?];
        let values = &mut values[..operator.arity().unwrap_or(3)];
        values.sort();
        let mut typed: Vec<_> = values.iter().map(|value| value.typed.clone()).collect();
        let mut part = String::new();
        let mut lengths = [0; 2];
        if matches!(operator, Contains | StartsWith) {
            let letters = str::from_utf8(values[0].content()).ok()?.chars().skip(usize::from(operator == Contains));
            part = letters.take(self.rng.usize(..4)).take_while(|letter| *letter != '\\').collect();
            typed = vec![quote(&part)];
        } else if operator == LengthBetween {
            lengths = [values[0].length?, values[1].length?];
            lengths.sort();
            typed = lengths.map(|length| length.to_string()).into();
        }
        let matches = |value: &Value| match operator {
            Equal | In => values.contains(value),
            NotEqual | NotIn => !values.contains(value),
            Less => *value < values[0],
            AtMost => *value <= values[0],
            Greater => *value > values[0],
            AtLeast => *value >= values[0],
            Between => values[0] <= *value && *value <= values[1],
            IsNull => false,
            IsNotNull => true,
            Contains => (0..=value.content().len()).any(|at| value.content()[at..].starts_with(part.as_bytes())),
            StartsWith => value.content().starts_with(part.as_bytes()),
            LengthBetween => (lengths[0]..=lengths[1]).contains(&value.length.unwrap()),
        };
        let slots = &self.sample.leaves[leaf];
        rows.retain(|row| slots[*row].iter().any(|slot| slot.as_ref().map_or(operator == IsNull, matches)));
        Some(Condition { leaf, operator, values: typed })
    }

    fn search(&mut self, rows: &mut Vec<usize>) -> Option<Search> {
        let leaf = self.rng.usize(..self.sample.leaves.len());
        let letters = self.some_value(leaf)?.text.to_uppercase();
        let text: String = letters.chars().skip(self.rng.usize(..4)).take(self.rng.usize(1..5)).collect();
        let holds = |json: &String| {
            let shown = serde_json::from_str(json).unwrap_or_else(|_| json.clone());
            // Inside a nested value, a quote or a backslash is also found as it is, and not only escaped.
            let tree = serde_json::from_str(json).unwrap();
            json != "null"
                && texts_in(&tree)
                    .into_iter()
                    .chain([&*shown])
                    .any(|shown| shown.to_lowercase().contains(&text.to_lowercase()))
        };
        if text.is_empty() {
            return None;
        }
        rows.retain(|row| self.sample.columns.iter().any(|column| holds(&column[*row])));
        Some(Search { text, fields: self.fields() })
    }

    /// A stored column with one value in each row.
    fn key_leaf(&mut self) -> Option<usize> {
        let leaves = self.summary.leaves.iter().enumerate().filter(|(_, leaf)| !leaf.is_repeated && leaf.is_ordered);
        self.rng.choice(leaves.map(|(position, _)| position).collect::<Vec<_>>())
    }

    fn duplicates(&mut self, rows: &mut Vec<usize>) -> Vec<usize> {
        let leaves: Vec<_> = (0..self.rng.usize(1..3)).filter_map(|_| self.key_leaf()).collect();
        let key = |row: usize| leaves.iter().map(|leaf| &self.sample.leaves[*leaf][row][0]).collect::<Vec<_>>();
        let mut counts = BTreeMap::new();
        rows.iter().for_each(|row| *counts.entry(key(*row)).or_insert(0) += 1);
        rows.retain(|row| leaves.is_empty() || counts[&key(*row)] > 1 && key(*row).iter().any(|part| part.is_some()));
        leaves
    }

    /// A filter, and the rows that meet it.
    pub fn filter(&mut self) -> (Filter, Vec<usize>) {
        let mut rows = (0..self.summary.rows as usize).collect();
        let conditions = (0..self.rng.usize(..3)).filter_map(|_| self.condition(&mut rows)).collect();
        let search = if self.rng.u8(..4) == 0 { self.search(&mut rows) } else { None };
        let duplicates = if self.rng.u8(..4) == 0 { self.duplicates(&mut rows) } else { Vec::new() };
        (Filter { conditions, search, duplicates, ..Filter::default() }, rows)
    }

    fn order(&mut self, rows: &mut [usize]) -> Option<SortOrder> {
        let leaf = self.key_leaf().filter(|_| self.rng.u8(..3) > 0)?;
        let is_descending = self.rng.bool();
        rows.sort_by(|a, b| match [a, b].map(|row| &self.sample.leaves[leaf][*row][0]) {
            [Some(a), Some(b)] if is_descending => b.cmp(a),
            [Some(a), Some(b)] => a.cmp(b),
            [a, b] => a.is_none().cmp(&b.is_none()),
        });
        Some(SortOrder { leaf, is_descending })
    }

    fn fields(&self) -> Vec<FieldId> {
        self.summary.columns().map(|(id, _)| id).collect()
    }

    /// Gives how many rows the listing had.
    fn check_listing(&mut self, seed: u64) -> usize {
        let (filter, mut rows) = self.filter();
        let listing = Listing { filter, order: self.order(&mut rows) };
        let task = Collector::default();
        let last = rows.len().saturating_sub(1);
        for first in [self.rng.usize(..=last), 0, last.saturating_sub(20)] {
            let window = RowWindow::new(first as u64, self.rng.u64(1..60)).unwrap();
            let request = PreviewRequest { listing: listing.clone(), ..PreviewRequest::new(self.fields(), window) };
            let place = format!("seed {seed}: {request:?}");
            let preview = block_on(self.file.preview(&request)).expect(&place);
            let expected = &rows[first..rows.len().min(first + window.rows() as usize)];
            let positions: Vec<_> =
                (0..preview.table.rows).map(|row| preview.table.position(row).unwrap() as usize).collect();
            assert_eq!(positions, expected, "{place}");
            for (index, written) in self.sample.columns.iter().enumerate() {
                let read = column(&preview, index).expect(&place);
                assert!(read.iter().eq(expected.iter().map(|row| &written[*row])), "{place}");
            }
        }
        let count = block_on(self.file.count_matches(&listing.filter, &task)).unwrap();
        assert_eq!((count.matches, count.is_final()), (rows.len() as u64, true), "seed {seed}: {listing:?}");

        let first = self.rng.usize(..=last).max(last.saturating_sub(3000));
        let request = ExportRequest::new(vec![FieldId(0)], first as u64..u64::MAX, ExportFormat::JsonLines);
        block_on(self.file.export(&ExportRequest { listing: listing.clone(), ..request }, &task)).unwrap();
        let line = |row: &usize| format!("{{\"c0\":{}}}\n", self.sample.columns[0][*row]);
        let lines: String = rows[first..].iter().map(line).collect();
        assert!(task.into_bytes() == lines.as_bytes(), "seed {seed}: {listing:?}");
        rows.len()
    }
}

#[test]
fn a_listing_has_the_rows_that_a_plain_loop_gives() {
    let mut partial = 0;
    for seed in 0..seeds(150) {
        let mut quiz = Quiz::small(seed);
        for _ in 0..8 {
            partial += usize::from((1..quiz.summary.rows as usize).contains(&quiz.check_listing(seed)));
        }
    }
    assert!(partial > 400, "only {partial} filters kept some rows and not all");
}

#[test]
fn so_it_has_where_the_rows_do_not_fit_the_budget() {
    for seed in 0..seeds(2) {
        for mut quiz in [Quiz::crowded(seed), Quiz::large(seed)] {
            (0..3).for_each(|_| _ = quiz.check_listing(seed));
        }
    }
}

#[test]
fn only_this_value_finds_its_equals_and_not_this_value_the_others() {
    for seed in 0..seeds(150) {
        let Quiz { file, summary, sample, .. } = Quiz::small(seed);
        let Ok(preview) = try_preview(&file, 0, 4) else { continue };
        for ((_, field), column) in summary.columns().zip(&preview.table.columns) {
            let leaf = field.leaves.start;
            let slots = &sample.leaves[leaf];
            for (cell, own) in column.cells.iter().zip(slots).filter(|_| summary.leaves[leaf].path == field.name) {
                let count = |condition: Option<Condition>| {
                    let filter = Vec::from_iter(condition).into();
                    block_on(file.count_matches(&filter, &Collector::default())).unwrap().matches as usize
                };
                let others = slots.iter().filter(|slot| *slot != own && slot[0].is_some());
                assert_eq!(
                    count(Condition::only(leaf, cell)),
                    slots.iter().filter(|slot| *slot == own).count(),
                    "seed {seed}"
                );
                assert_eq!(count(Condition::except(leaf, cell)), others.count(), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_damaged_page_is_an_error_that_names_it_and_never_a_lower_count() {
    let settings = plain().set_data_page_row_count_limit(100).set_write_batch_size(100);
    let mut bytes = write([counting(1000)], settings).to_vec();
    let sound = open(bytes.clone());
    let task = Collector::default();
    let pages = block_on(sound.pages(parquet_inspector::model::ChunkId { group: 0, leaf: 0 }, &task)).unwrap();
    bytes[pages.pages[7].offset as usize..][..4].fill(0xFF);

    let file = open(bytes);
    let everywhere = Filter::from(vec![Condition { leaf: 0, operator: Contains, values: vec!["7".into()] }]);
    let sorted = Listing { order: Some(SortOrder { leaf: 0, is_descending: false }), ..Listing::default() };
    for error in [
        block_on(file.count_matches(&everywhere, &task)).unwrap_err(),
        block_on(file.count_matches(&everywhere, &task)).unwrap_err(),
        block_on(file.count_matches(&Filter { duplicates: vec![0], ..Filter::default() }, &task)).unwrap_err(),
        block_on(file.positions(&sorted, RowWindow::default(), &task)).unwrap_err(),
        block_on(file.profile(0, &Filter::default(), &task)).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert!(error.to_string().contains("c0") && error.to_string().contains("page 7"), "{error}");
    }
}
