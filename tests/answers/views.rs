use arrow_array::types::Int32Type;
use arrow_array::{Date32Array, Decimal128Array, ListArray, TimestampMillisecondArray, UInt64Array};
use parquet::basic::{Encoding, EncodingMask, PageType};
use parquet::file::metadata::PageEncodingStats;
use parquet::file::properties::EnabledStatistics;
use parquet_inspector::engine::Session;
use parquet_inspector::model::ask::{FooterNodes, Layout};
use parquet_inspector::model::{Block, FieldId, FooterNode, FooterPosition, Query};

use crate::fixtures::*;

#[test]
fn the_distribution_adds_up_shares_of_rows_and_bytes() {
    let file = write([("n", integers(0..6))], in_groups_of(3));
    let view = ask(
        &edit_chunks(&file, |chunk, group| chunk.set_total_compressed_size([100, 300][group])),
        Query::Distribution,
    );

    let Block::Curve(curve) = &view.blocks[0] else { panic!("no curve") };
    assert_eq!(curve.points, [[50.0, 25.0], [100.0, 100.0]]);
}

#[test]
fn statistics_are_spelled_by_logical_type() {
    let columns = [
        (
            "price",
            array(Decimal128Array::from(vec![Some(1274), Some(-5), None]).with_precision_and_scale(9, 2).unwrap()),
        ),
        ("big", array(UInt64Array::from(vec![1, u64::MAX, 2]))),
        ("day", array(Date32Array::from(vec![-1, 0, 19_782]))),
        ("at", array(TimestampMillisecondArray::from(vec![0, 1, 1500]).with_timezone("UTC"))),
        ("text", texts(["aaaaaa", "b", "c"])),
    ];
    let view = ask(&write(columns, usual().set_statistics_truncate_length(Some(4))), Query::Chunks(None));

    let expected = [
        "-0.05 | 12.74 | yes | 1",
        "1 | 18446744073709551615 | yes | 0",
        "1969-12-31 | 2024-02-29 | yes | 0",
        "1970-01-01T00:00:00.000Z | 1970-01-01T00:00:01.500Z | yes | 0",
        "aaaa | c | no | 0",
    ];
    assert_eq!(rows(&view, "Column chunks", &["Min", "Max", "Min exact", "Nulls"]), expected);
}

#[test]
fn null_lists_empty_lists_and_null_elements_are_counted_apart() {
    let lists = [None, Some(vec![]), Some(vec![]), Some(vec![None; 3]), Some(vec![Some(1); 4])];
    let column = array(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
    let expected = [
        "null list: xs | 1",
        "empty list: xs | 2",
        "null element: xs.list.item | 3",
        "present value | 4",
        "a new row | 5",
        "a further item of xs | 5",
    ];
    for level in [EnabledStatistics::Page, EnabledStatistics::None] {
        let file = write([("xs", column.clone())], usual().set_statistics_enabled(level));
        assert_eq!(rows(&ask(&file, Query::Chunk(0, 0)), "Levels", &["Meaning", "Count"]), expected);
    }
}

#[test]
fn pages_are_listed_with_or_without_an_index() {
    let paged =
        || in_groups_of(8).set_dictionary_enabled(false).set_write_batch_size(4).set_data_page_row_count_limit(4);
    let inline = paged().set_write_page_header_statistics(true);
    let unindexed = edit_chunks(&write([("n", integers(100..116))], inline), |chunk, group| match group {
        1 => chunk.set_column_index_offset(None).set_offset_index_offset(None),
        _ => chunk,
    });
    for (file, source) in [(&write([("n", integers(100..116))], paged()), "column index"), (&unindexed, "inline")] {
        let view = ask(file, Query::Chunk(1, 0));
        assert_eq!(
            rows(&view, "Pages", &["First row", "Values", "Min", "Max"]),
            ["8 | 4 | 108 | 111", "12 | 4 | 112 | 115"]
        );
        assert_says(&view, &format!("Page statistics: {source}"));
        assert_eq!(
            rows(&ask(file, Query::Cell(FieldId(0), 13)), "Stored values", &["Row group", "Page", "Value"]),
            ["1 | 1 | 113"]
        );
    }
    assert_says(&ask(&unindexed, Query::Column(0)), "Page statistics: mixed across groups");
}

#[test]
fn columns_are_ranked_and_their_dictionaries_judged() {
    let columns = [("kind", texts((0..4000).map(|row| ["x", "y", "z", "w"][row % 4]))), ("n", noise(4000))];
    let file = write(columns, usual().set_dictionary_page_size_limit(1000).set_write_batch_size(200));

    let headers = ["Column", "Unencoded", "Data page encodings", "Dictionary", "Cardinality"];
    let expected = ["n | 32000 | RLE_DICTIONARY, PLAIN | abandoned | ", "kind | 4000 | RLE_DICTIONARY | healthy | 0.1"];
    assert_eq!(rows(&ask(&file, Query::Columns), "Columns", &headers), expected);
    let entries = rows(&ask(&file, Query::Dictionary(0, 0)), "Dictionary", &["Index", "Entry"]);
    assert_eq!(entries, ["0 | x", "1 | y", "2 | z", "3 | w"]);
    assert_says(&ask(&write([("n", noise(1))], plain()), Query::Dictionary(0, 0)), "no dictionary");
}

#[test]
fn encodings_are_shown_with_the_columns_own_values() {
    let first = |values, encoding, headers: &[&str]| {
        let options = if encoding == Encoding::RLE_DICTIONARY { usual() } else { plain().set_encoding(encoding) };
        rows(&ask(&write([("c", values)], options), Query::Column(0)), &format!("First values as {encoding}"), headers)
    };
    assert_eq!(first(texts(["b", "a", "b"]), Encoding::RLE_DICTIONARY, &["Dictionary index"]), ["0", "1", "0"]);
    let deltas = first(integers([7, 5, 10]), Encoding::DELTA_BINARY_PACKED, &["Value", "Delta", "Stored"]);
    assert_eq!(deltas, ["7 |  | ", "5 | -2 | 0", "10 | 5 | 7"]);
    let prefixed = first(texts(["axis", "axle"]), Encoding::DELTA_BYTE_ARRAY, &["Prefix length", "Suffix"]);
    assert_eq!(prefixed, ["0 | axis", "2 | le"]);
}

#[test]
fn the_layout_accounts_for_every_byte_once() {
    let sound = write([("a", noise(500)), ("b", integers(0..500))], in_groups_of(100).set_bloom_filter_enabled(true));
    let overlapping =
        edit_chunks(&sound, |chunk, _| chunk.set_total_compressed_size(1 << 30).set_bloom_filter_length(None));
    for file in [sound, overlapping] {
        let (session, size) = (Session::default(), file.len() as u64);
        send(&session, opening(), &[&file]).unwrap();

        let totals = rows(&ask(&file, Query::LayoutTotals), "Layout totals", &["Bytes"]);
        let totals: Vec<u64> = totals.iter().map(|bytes| bytes.parse().unwrap()).collect();
        assert_eq!(totals.iter().sum::<u64>(), size);
        assert_eq!(totals.iter().map(|bytes| *bytes > 0).collect::<Vec<_>>(), [true, true, true, true, true, false]);
        let parts = send(&session, Layout(0..size), &[]).unwrap();
        assert_eq!(parts.iter().try_fold(0, |end, part| (part.start == end).then_some(part.end)), Some(size));
    }
}

#[test]
fn the_raw_footer_shows_what_arrow_rs_refuses() {
    // A chunk's metadata starts with its physical type, here one that does not exist.
    let file = replace(write([("n", integers([1]))], usual()), b"\x1C\x15\x04\x19", b"\x1C\x15\x7E\x19");
    let session = Session::default();
    assert!(send(&session, opening(), &[&file]).is_err());
    let children =
        |position: Option<FooterPosition>| -> Vec<FooterNode> { send(&session, FooterNodes(position), &[]).unwrap() };

    let mut nodes = children(None);
    for label in ["4: row_groups", "[0]", "1: columns", "[0]", "3: meta_data"] {
        nodes = children(nodes.iter().find(|node| node.label == label).unwrap().children.clone());
    }
    assert_eq!(nodes.iter().find(|node| node.label == "1: type").unwrap().value, "63");
    assert_says(&shown(&session, Query::Footer, &[]), "Opening marker: PAR1");
}

#[test]
fn json_and_arrow_entries_are_decoded() {
    let file = write([("n", integers([1]))], with_entry("pandas", r#"{"a": [9007199254740993, null]}"#));

    let Block::Tree(tree) = &ask(&file, Query::Entry(0)).blocks[1] else { panic!("no tree") };
    assert_eq!(tree.get(0).json(), r#"{"a":[9007199254740993,null]}"#);
    assert_eq!(rows(&ask(&file, Query::Entry(1)), "Arrow schema", &["Field", "Arrow type"]), ["n | Int64"]);
}

#[test]
fn cardinality_is_blank_where_dictionaries_do_not_show_it() {
    let cardinality =
        |values, options| rows(&ask(&write([("n", values)], options), Query::Columns), "Columns", &["Cardinality"]);
    let repeating = || integers((0..200).map(|row| row % 100));

    assert_eq!(cardinality(repeating(), usual()), ["50"]);
    assert_eq!(cardinality(repeating(), in_groups_of(100)), [""]);
    assert_eq!(cardinality(integers(0..200), in_groups_of(100)), ["100"]);
}

#[test]
fn a_dictionary_in_only_some_groups_is_not_healthy() {
    let file = write([("n", integers((0..30).map(|row| row / 10)))], in_groups_of(10));
    let plain = EncodingMask::new_from_encodings([Encoding::PLAIN].iter());
    let count = |encoding| PageEncodingStats { page_type: PageType::DATA_PAGE, encoding, count: 1 };
    let file = edit_chunks(&file, |chunk, group| match group {
        0 => chunk.set_page_encoding_stats(vec![count(Encoding::RLE_DICTIONARY)]),
        _ => chunk.set_encodings_mask(plain).set_page_encoding_stats(vec![count(Encoding::PLAIN)]),
    });

    assert_eq!(rows(&ask(&file, Query::Columns), "Columns", &["Dictionary"]), ["in 1 of 3 groups"]);
}

#[test]
fn equal_ranges_are_not_said_to_ascend() {
    let file = write([("n", integers([7; 30]))], in_groups_of(10));

    assert_says(&ask(&file, Query::Column(0)), "All groups have the same range");
}
