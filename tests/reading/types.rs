//! Types and shapes that today's writers do not produce.

use futures::executor::block_on;
use parquet_inspector::engine::{Collector, Files, ParquetTable};
use parquet_inspector::model::DEFAULT_BUDGET;
use parquet_inspector::model::ask::Chosen;
use parquet_inspector::model::{ErrorKind, FieldId, PreviewRequest, RowWindow};

use crate::common::*;
use crate::craft::*;

const LIST: i64 = 3;
const NO_KEYS: &[u8] = &[1, 0, 0];

fn spelled(element: Thrift, value: &[u8]) -> String {
    values(&File::single(element, value)).unwrap().remove(0)
}

#[test]
fn int96_is_right_in_every_year() {
    let at =
        |day: i32, nanos: i64| spelled(leaf("v", REQUIRED, INT96), &[&nanos.to_le_bytes()[..], &ints(&[day])].concat());

    assert_eq!(at(5_373_484, 86_399_999_999_999), r#""9999-12-31T23:59:59.999999999""#);
    assert_eq!(at(1_721_426, 1), r#""0001-01-01T00:00:00.000000001""#);
    assert_eq!(at(5_373_485, 0), r#""+10000-01-01T00:00:00.000000000""#);
    assert_eq!(at(0, 0), r#""-4713-11-24T00:00:00.000000000""#);
}

#[test]
fn an_interval_keeps_its_months() {
    assert_eq!(
        spelled(fixed("v", 12).converted(21), &ints(&[1, 2, -1])),
        r#"{"months":1,"days":2,"millis":4294967295}"#
    );
}

#[test]
fn decimals_of_any_width_are_exact() {
    let power = [&[1][..], &[0; 32]].concat();
    let digits = r#""115792089237316195423570985008687907853269984665640564039457584007913129639.936""#;

    assert_eq!(spelled(fixed("v", 33).decimal(78, 3), &power), digits);
    assert_eq!(spelled(fixed("v", 40).decimal(90, 4), &[0xFF; 40]), r#""-0.0001""#);
}

#[test]
fn a_decimal_too_long_to_convert_in_time_is_shown_as_bytes() {
    let file = File::single(leaf("v", REQUIRED, BYTES).decimal(9, 0), &prefixed(&vec![b'a'; 1 << 20]));

    let preview = preview(&open(file.bytes()), 0, 1);

    assert!(column(&preview, 0).unwrap()[0].starts_with("\"aaaa"));
    assert_eq!(preview.warnings.len(), 1);
}

#[test]
fn unknown_and_illegal_annotations_show_the_stored_values() {
    let schema = [
        leaf("new", REQUIRED, BYTES).logical(2555),
        leaf("uuid", REQUIRED, INT32).logical(14),
        leaf("old", REQUIRED, INT32).converted(99),
        leaf("scale", REQUIRED, INT32).decimal(5, -1),
        leaf("text", REQUIRED, BYTES).converted(0),
    ];
    let file = File::new(&schema, 1, &vec![vec![Page::single(&prefixed(b"a\xFF"))]; 5]);

    let preview = preview(&open(file.bytes()), 0, 1);

    assert!(preview.table.to_json().contains(r#"{"new":"a\\xFF","uuid":2,"old":2,"scale":2,"text":"a\\xFF"}"#));
    assert_eq!(preview.warnings.len(), 3, "{:?}", preview.warnings);
    assert!(preview.warnings[0].contains("UUID is not valid on INT32"));
}

#[test]
fn legacy_lists_and_maps_follow_the_compatibility_rules() {
    let (list, item) = (group("v", REQUIRED, 1).converted(LIST), leaf("x", REQUIRED, INT32));
    let pairs = |id| vec![group("v", REQUIRED, 1).converted(id), group("map", REPEATED, 2), item.clone(), item.clone()];
    let cases = [
        (vec![leaf("v", REPEATED, INT32)], "[1,2]"),
        (vec![list.clone(), leaf("x", REPEATED, INT32)], "[1,2]"),
        (vec![list.clone(), group("bag", REPEATED, 1), item.clone()], "[1,2]"),
        (vec![list.clone(), group("array", REPEATED, 1), item.clone()], r#"[{"x":1},{"x":2}]"#),
        (vec![list, group("v_tuple", REPEATED, 1), item.clone()], r#"[{"x":1},{"x":2}]"#),
        (vec![group("v", REQUIRED, 1).converted(1), group("map", REPEATED, 1), item.clone()], "[1,2]"),
        (pairs(LIST), r#"[{"x":1,"x (2)":1},{"x":2,"x (2)":2}]"#),
        (pairs(1), r#"[{"key":1,"value":1},{"key":2,"value":2}]"#),
        (pairs(2), r#"[{"key":1,"value":1},{"key":2,"value":2}]"#),
    ];
    let chunk = vec![Page::v1(&[0, 1, 0], &[1, 1, 0], &ints(&[1, 2]))];
    for (schema, expected) in cases {
        assert_eq!(values(&File::new(&schema, 2, &[chunk.clone(), chunk.clone()])).unwrap(), [expected, "[]"]);
    }
}

#[test]
fn nested_fields_can_be_picked_one_by_one() {
    let schema =
        [group("s", OPTIONAL, 2), leaf("id", REQUIRED, INT32), group("items", REPEATED, 1), leaf("n", OPTIONAL, INT32)];
    let chunks = [vec![Page::v1(&[], &[1, 0], &ints(&[7]))], vec![Page::v1(&[0, 1, 0], &[3, 2, 0], &ints(&[5]))]];
    let file = open(File::new(&schema, 2, &chunks).bytes());

    let preview = block_on(file.preview(&PreviewRequest::new((0..4).map(FieldId), RowWindow::default()))).unwrap();

    let expected = r#"[
{"s":{"id":7,"items":[{"n":5},{"n":null}]},"s.id":7,"s.items":[{"n":5},{"n":null}],"s.items[].n":[5,null]},
{"s":null,"s.id":null,"s.items":null,"s.items[].n":null}
]
"#;
    assert_eq!(preview.table.to_json(), expected);
}

#[test]
fn repeated_empty_and_dotted_names_keep_their_own_values() {
    let schema = ["id", "id", "ID", "", "a.b", "id"].map(|name| leaf(name, REQUIRED, INT32));
    let file = File::new(&schema, 1, &[1, 2, 3, 4, 5, 6].map(|number| vec![Page::single(&ints(&[number]))]));

    let json = preview(&open(file.bytes()), 0, 1).table.to_json();

    assert!(json.contains(r#"{"id":1,"id (2)":2,"ID":3,"":4,"a.b":5,"id (3)":6}"#), "{json}");
}

#[test]
fn geometry_is_text_and_bytes_that_are_not_wkb_stay_bytes() {
    let point = [&[1, 1, 0, 0, 0][..], &30f64.to_le_bytes(), &10.5f64.to_le_bytes()].concat();

    assert_eq!(spelled(leaf("v", REQUIRED, BYTES).logical(17), &prefixed(&point)), r#""POINT (30 10.5)""#);
    assert_eq!(spelled(leaf("v", REQUIRED, BYTES).logical(18), &prefixed(b"no")), r#""no""#);
}

#[test]
fn a_shredded_variant_is_joined_with_its_binary_rest() {
    let schema = [
        group("v", REQUIRED, 3).logical(16),
        leaf("metadata", REQUIRED, BYTES),
        leaf("value", REQUIRED, BYTES),
        group("typed_value", REQUIRED, 1),
        group("a", REQUIRED, 1),
        leaf("typed_value", REQUIRED, INT64),
    ];
    let parts = [prefixed(b"\x01\x02\0\x01\x02ab"), prefixed(b"\x02\x01\x01\0\x03\x09hi"), ints(&[5, 0])];

    let file = File::new(&schema, 1, &parts.map(|part| vec![Page::single(&part)]));

    assert_eq!(values(&file).unwrap(), [r#"{"a":"5","b":"hi"}"#]);
}

#[test]
fn the_files_of_a_table_may_each_shred_a_variant_in_their_own_way() {
    let file = |physical, typed: Vec<u8>| {
        let variant = group("v", REQUIRED, 2).logical(16);
        let schema = [variant, leaf("metadata", REQUIRED, BYTES), leaf("typed_value", REQUIRED, physical)];
        File::new(&schema, 1, &[prefixed(NO_KEYS), typed].map(|part| vec![Page::single(&part)])).bytes()
    };
    let parts = [file(INT64, ints(&[5, 0])), file(INT32, ints(&[7]))];
    let sources = parts.map(|part| Box::new(bytes::Bytes::from(part)) as _).into();
    let chosen = Chosen::folder("table".to_owned(), vec!["a".to_owned(), "b".to_owned()]);
    let table = block_on(ParquetTable::open(Files { chosen, sources }, DEFAULT_BUDGET, &Collector::default())).unwrap();

    let request = PreviewRequest::new([FieldId(0)], RowWindow::default());
    assert_eq!(column(&block_on(table.preview(&request)).unwrap(), 0).unwrap(), [r#""5""#, "7"]);
}

#[test]
fn variant_dates_and_timestamps_are_right_in_every_year() {
    let spelled = |kind: u8, bytes: &[u8]| values(&File::variant(NO_KEYS, &[&[kind << 2], bytes].concat())).unwrap();

    assert_eq!(spelled(11, &ints(&[i32::MIN])), [r#""-5877641-06-23""#]);
    assert_eq!(spelled(12, &i64::MAX.to_le_bytes()), [r#""+294247-01-10T04:00:54.775807Z""#]);
    assert_eq!(spelled(19, &(-1i64).to_le_bytes()), [r#""1969-12-31T23:59:59.999999999""#]);
}

#[test]
fn a_variant_nested_past_the_limit_is_refused() {
    let nested = |depth: i32| {
        let list = |inner: i32| [&[0x0F, 1][..], &ints(&[0, 10 * inner + 1])].concat();
        values(&File::variant(NO_KEYS, &(0..depth).rev().flat_map(list).chain([0]).collect::<Vec<_>>()))
    };

    assert_eq!(nested(250).unwrap(), ["[".repeat(250) + "null" + &"]".repeat(250)]);
    assert_eq!(nested(251).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(nested(50_000).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_variant_whose_fields_share_their_bytes_ends_at_the_budget() {
    let object = |inner: Vec<u8>, _| [&[0x0E, 2, 0, 1][..], &ints(&[0, 0, inner.len() as i32]), &inner].concat();
    let file = File::variant(b"\x01\x02\0\x01\x02ab", &(0..60).fold(vec![0], object));

    assert_eq!(
        column(&preview(&try_open(file.bytes(), MIB / 8).unwrap(), 0, 1), 0).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_narrow_integer_has_only_its_declared_bits() {
    const UINT_8: i64 = 11;
    for (converted, expected) in
        [(UINT_8, "200"), (UINT_8 + 1, "65480"), (UINT_8 + 2, "4294967240"), (UINT_8 + 4, "-56")]
    {
        let file = File::single(leaf("v", REQUIRED, INT32).converted(converted), &ints(&[-56]));

        assert_eq!(values(&file).unwrap(), [expected]);
    }
    assert_eq!(
        values(&File::single(leaf("v", REQUIRED, INT32).converted(UINT_8 + 4), &ints(&[200]))).unwrap(),
        ["-56"]
    );
}

#[test]
fn the_null_type_is_null_even_where_its_levels_say_present() {
    let schema = [group("s", OPTIONAL, 1), leaf("f", OPTIONAL, INT32).logical(11)];

    assert_eq!(
        values(&File::new(&schema, 2, &[vec![Page::v1(&[], &[2, 0], &[])]])).unwrap(),
        [r#"{"f":null}"#, "null"]
    );
}

#[test]
fn deltas_of_32_bit_values_may_take_more_than_32_bits() {
    const DELTA_BINARY_PACKED: i64 = 5;
    // The deltas are -4e9 and 4e9, so the second is 8e9 above the least, which takes 33 bits.
    let mut miniblock = vec![0; 33 * 32 / 8];
    miniblock[..16].copy_from_slice(&(8_000_000_000u128 << 33).to_le_bytes());
    let header = [varint(128), varint(4), varint(3), zigzag(2_000_000_000)].concat();
    let stream = [header, zigzag(-4_000_000_000), vec![33, 0, 0, 0], miniblock].concat();
    let file = File::new(&[leaf("v", REQUIRED, INT32)], 3, &[vec![Page::raw(3, DELTA_BINARY_PACKED, stream)]]);

    assert_eq!(values(&file).unwrap(), ["2000000000", "-2000000000", "2000000000"]);
}
