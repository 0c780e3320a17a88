//! Jobs that share one file, its cache and its budget.

use std::cell::Cell;
use std::future::poll_fn;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use bytes::Bytes;
use futures::FutureExt;
use futures::executor::block_on;
use futures::future::{LocalBoxFuture, join, join3};
use parquet_inspector::engine::{Collector, ParquetFile, Result, Source};
use parquet_inspector::model::{
    Condition, ExportFormat, ExportRequest, FieldId, Filter, Listing, Operator, PreviewRequest, RowWindow,
};

use crate::fixtures::*;

const ROWS: i64 = 60_000;
const BUDGET: u64 = 1 << 20;

/// Lets the other jobs go on at each read and each pulse, and counts how often.
struct Yielding(Bytes, Rc<Cell<u64>>);

impl Source for Yielding {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.pulse().then(|()| self.0.read(ranges)).boxed_local()
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        self.1.update(|turns| turns + 1);
        let mut has_yielded = false;
        Box::pin(poll_fn(move |context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
        }))
    }
}

fn json_line(row: i64) -> String {
    format!("{{\"n\":\"{row}\",\"s\":\"v{}\"}}\n", row % 1000)
}

fn shared_file() -> (ParquetFile, Rc<Cell<u64>>) {
    let columns = [("n", integers(0..ROWS)), ("s", texts((0..ROWS).map(|row| format!("v{}", row % 1000))))];
    let bytes = write(columns, without_index(in_groups_of(25_000)).set_data_page_row_count_limit(2000));
    let turns = Rc::default();
    crate::panics::forbid();
    (block_on(ParquetFile::open("shared", Yielding(bytes.into(), Rc::clone(&turns)), BUDGET)).unwrap(), turns)
}

fn all_rows() -> ExportRequest {
    ExportRequest::new(vec![FieldId(0), FieldId(1)], 0..u64::MAX, ExportFormat::JsonLines)
}

#[test]
fn an_export_a_verification_and_previews_take_turns_and_each_is_right() {
    let (file, turns) = shared_file();
    let output = Collector::default();
    let browse = async {
        for first in (0..ROWS).rev().step_by(1777) {
            let request = PreviewRequest::new([FieldId(0)], RowWindow::new(first as u64, 1).unwrap());
            assert_eq!(
                file.preview(&request).await.unwrap().table.columns[0].cells.get(0).as_i128(),
                Some(first.into())
            );
        }
    };

    let (written, verified, ()) =
        block_on(join3(file.export(&all_rows(), &output), file.verify(&Collector::default()), browse));

    assert_eq!(written.map(drop), Ok(()));
    assert!(turns.get() > 50, "{turns:?}");
    assert_eq!(verified.map(|found| (found.fault_counts.total(), found.coverage.values)), Ok((0, 2 * ROWS as u64)));
    assert!(output.into_bytes() == (0..ROWS).map(json_line).collect::<String>().into_bytes());
}

#[test]
fn a_job_that_is_dropped_midway_leaves_the_file_as_good_as_new() {
    let (file, _) = shared_file();
    let request = all_rows();
    for steps in [1, 2, 5, 20] {
        let output = Collector::default();
        let mut export = file.export(&request, &output).boxed_local();
        assert!((0..steps).all(|_| (&mut export).now_or_never().is_none()));
    }

    let output = Collector::default();
    block_on(file.export(&request, &output)).unwrap();

    assert!(output.into_bytes() == (0..ROWS).map(json_line).collect::<String>().into_bytes());
}

#[test]
fn first_matches_that_a_count_finds_meanwhile_need_no_further_step() {
    let bytes = write([("n", integers((0..1_000_000).map(|row| row % 20_000)))], in_groups_of(100_000));
    let file = block_on(ParquetFile::open("", Yielding(bytes.into(), Rc::default()), BUDGET)).unwrap();
    let task = Collector::default();
    let filter = Filter::from(vec![Condition { leaf: 0, operator: Operator::Equal, values: vec!["7".into()] }]);
    let request = PreviewRequest {
        listing: Listing { filter: filter.clone(), order: None },
        takes_first_matches: true,
        ..PreviewRequest::new([FieldId(0)], RowWindow::default())
    };

    let (count, preview) = block_on(join(file.count_further(&filter, &task), file.preview(&request)));

    let count = count.unwrap();
    assert!(!count.is_final());
    assert_eq!(preview.unwrap().table.rows as u64, count.matches);
}
