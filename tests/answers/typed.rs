//! Answers as data, held against what was written.

use arrow_array::Int64Array;
use parquet_inspector::engine::{Respond, Session};
use parquet_inspector::model::*;

use crate::fixtures::*;

fn answer<R: Respond>(file: &[u8], request: R) -> R::Answer {
    let session = Session::default();
    send(&session, opening(), &[file]).unwrap();
    send(&session, request, &[]).unwrap()
}

/// Two row groups of two pages each.
fn orders() -> Vec<u8> {
    let columns =
        [("id", integers(0..40)), ("tip", array(Int64Array::from_iter((0..40).map(|row| (row % 4 > 0).then_some(5)))))];
    write(columns, in_groups_of(20).set_write_batch_size(10).set_data_page_row_count_limit(10))
}

fn number(bound: &Option<OwnedCell>) -> Option<i128> {
    bound.as_ref()?.cell().as_i128()
}

#[test]
fn columns_chunks_and_pages_are_numbers() {
    let columns = answer(&orders(), ask::Columns);
    let chunks = answer(&orders(), ask::Chunks(Some(1)));
    let pages = answer(&orders(), ask::Pages(ChunkId { group: 1, leaf: 0 })).pages;

    let figures = columns.iter().map(|column| (column.path.as_str(), column.nulls, column.pages, column.dictionary));
    assert!(figures.eq([
        ("id", Some(0), Some(4), DictionaryUse::AllDistinct),
        ("tip", Some(10), Some(4), DictionaryUse::Healthy)
    ]));
    assert_eq!(columns[0].cardinality, Some(Cardinality { distinct: 40, present: 40 }));
    assert_eq!((number(&chunks[0].statistics.min), number(&chunks[0].statistics.max)), (Some(20), Some(39)));
    let pages = pages.iter().map(|page| (page.page_type, page.first_row, number(&page.max)));
    assert!(pages.eq([
        (PageType::Dictionary, None, None),
        (PageType::DataV1, Some(20), Some(29)),
        (PageType::DataV1, Some(30), Some(39))
    ]));
}

#[test]
fn skipping_gives_reasons_and_rows() {
    let groups = answer(&orders(), ask::Skipping(vec![condition(0, Operator::Greater, &["32"])]));

    assert_eq!(groups[0].reasons, [SkipReason::OutsideBounds]);
    assert!(groups[0].rows_to_read.is_empty() && groups[1].rows_to_read.iter().cloned().flatten().eq(30..40));
    assert!(groups[1].pages.iter().map(|page| page.is_skipped).eq([true, false]));
}

#[test]
fn a_fault_names_its_place_and_its_figures() {
    let file = edit_chunks(&orders(), |chunk, group| if group == 1 { chunk.set_num_values(21) } else { chunk });

    let found = answer(&file, ask::Verify);

    let kind = FaultKind::WrongFigure { claimant: Claimant::Footer, figure: Figure::Values, declared: 21, real: 20 };
    assert_eq!(
        found.faults[0],
        Fault { spot: Some(Spot::Chunk(ChunkId { group: 1, leaf: 0 })), harm: Harm::Claim, kind }
    );
    assert_eq!(found.fault_counts, FaultCounts { lost: 0, invalid: 0, claims: 2 });
}

#[test]
fn a_verdict_names_its_feature_and_its_column() {
    let file = write([("a", integers(0..3)), ("A", integers(0..3))], usual());

    let readers = answer(&file, ask::Readers);

    let spark = readers.iter().find(|reader| reader.reader.starts_with("pyspark")).unwrap();
    assert_eq!((spark.verdict, &spark.leaves_at_fault[..]), (Verdict::Refuses, &[0, 1][..]));
    assert_eq!(spark.troubles[0].feature, "names.differ_by_case");
}
