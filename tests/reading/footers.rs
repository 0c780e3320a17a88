//! Opening: files that are not Parquet, footers that disagree, and the fixed limits.

use std::ops::Range;

use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet_inspector::engine::{Collector, ParquetFile, Result, Source};
use parquet_inspector::model::{Block, DEFAULT_BUDGET, ErrorKind, InspectError, Query};

use crate::allocation::peak;
use crate::common::*;
use crate::craft::*;

fn pair() -> File {
    let schema = [leaf("a", REQUIRED, INT32), leaf("b", REQUIRED, INT32)];
    File::new(&schema, 1, &[1, 2].map(|number| vec![Page::single(&ints(&[number]))]))
}

#[test]
fn other_kinds_of_file_are_named() {
    let kinds: [(&[u8], &str); 12] = [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>Sign in</title>", "HTML page"),
        (b"id,name\n1,a\n", "CSV"),
        (b"ORCID,name\n1,a\n", "CSV"),
        (b"[{\"id\": 1}]", "JSON"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"PK\x03\x04\x14\0", "zip"),
        (b"ARROW1\0\0", "Arrow"),
        (b"ORC\x11\0\0", "ORC"),
        (b"Obj\x01\x04", "Avro"),
        (b"\0\x01\x02", "PAR1"),
    ];
    for (bytes, kind) in kinds {
        let error = refusal(bytes);
        assert!(error.kind() == ErrorKind::NotParquet && error.to_string().contains(kind), "{kind}: {error}");
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let bytes = pair().bytes();
    for len in 4..bytes.len() {
        assert_eq!(refusal(bytes[..len].to_vec()), InspectError::Truncated(len as u64));
    }
}

#[test]
fn the_markers_and_the_footer_length_are_checked() {
    let bytes = pair().bytes();

    assert_eq!(refusal([b"PAR2", &bytes[4..]].concat()).kind(), ErrorKind::Damaged);
    assert_eq!(refusal([&bytes[..bytes.len() - 4], b"PARE"].concat()).kind(), ErrorKind::Unsupported);
    assert_eq!(refusal(&b"PAR1\x01\0\0\0PAR1"[..]), InspectError::FooterOutOfBounds { claimed: 1, file_len: 12 });
}

#[test]
fn a_column_that_cannot_be_decoded_here_is_unsupported_alone() {
    let cases = [
        (pair().with_chunk(0, &[3, 4], I32(3)), "LZO"),
        (pair().with_chunk(0, &[3, 4], I32(40)), "codec 40"),
        (pair().with_chunk(0, &[1], Binary("part-1.parquet".into())), "another file, “part-1.parquet”"),
    ];
    for (file, reason) in cases {
        let file = open(file.bytes());
        let (summary, preview) = (file.summary(), preview(&file, 0, 1));

        assert!(summary.fields[0].unsupported.as_ref().unwrap().contains(reason));
        assert_eq!(summary.eligible_columns().count(), 1);
        assert_eq!(column(&preview, 0).unwrap_err().kind(), ErrorKind::Unsupported);
        assert_eq!(column(&preview, 1).unwrap(), ["2"]);
    }
}

#[test]
fn an_encoding_newer_than_this_code_stops_only_the_pages_that_use_it() {
    let schema = [leaf("a", REQUIRED, INT32), leaf("b", REQUIRED, INT32)];
    let file = File::new(&schema, 1, &[40, PLAIN].map(|encoding| vec![Page::raw(1, encoding, ints(&[2]))]));
    let file = file.with_chunk(0, &[3, 2], List(vec![I32(RLE), I32(40)]));

    let preview = preview(&open(file.bytes()), 0, 1);

    assert_eq!(column(&preview, 0).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(column(&preview, 1).unwrap(), ["2"]);
}

#[test]
fn a_footer_that_disagrees_still_opens_and_names_the_disagreement() {
    let miscounted = open(pair().with(&[3], I64(7)).bytes());
    assert_eq!(
        miscounted.summary().problems[0].to_string(),
        "the footer counts 7 rows, but its row groups add up to 1"
    );
    assert_eq!(column(&preview(&miscounted, 0, 9), 0).unwrap(), ["1"]);

    for (field, number) in [(9, 1 << 40), (9, -4), (7, 5000), (7, i64::MAX)] {
        let file = open(pair().with_chunk(0, &[3, field], I64(number)).bytes());
        let preview = preview(&file, 0, 1);

        assert!(file.summary().problems[0].to_string().contains("outside the data region"));
        assert_eq!(column(&preview, 0).unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(column(&preview, 1).unwrap(), ["2"]);
    }
}

#[test]
fn faults_in_parts_of_the_footer_that_reading_does_not_need_block_nothing() {
    let order = |id| Struct(vec![(id, Struct(Vec::new()))]);
    let files = [
        pair().with(&[3], I64(-1)),
        pair().with(&[4, 0, 2], I64(-1)),
        pair().with(&[4, 0, 5], I64(-1)),
        pair().with(&[4, 0, 6], I64(-1)),
        pair().with(&[7], List(vec![order(1)])),
        pair().with(&[7], List(vec![order(1); 3])),
        pair().with(&[7], List(vec![order(1), order(40)])),
        pair().with_chunk(0, &[2], I64(-1)),
        pair().with_chunk(0, &[4], I64(-1)).with_chunk(0, &[5], I32(-1)),
        pair().with_chunk(0, &[3, 11], I64(-1)),
        pair().with_chunk(0, &[3, 12, 3], I64(-1)),
        pair().with_chunk(0, &[3, 3], List(vec![Binary(vec![0xFF])])),
    ];
    for (index, file) in files.iter().enumerate() {
        let read = try_open(file.bytes(), DEFAULT_BUDGET).and_then(|file| column(&preview(&file, 0, 1), 0));
        assert_eq!(read, Ok(vec!["1".to_owned()]), "file {index}");
    }
    assert!(open(files[4].bytes()).summary().problems[0].to_string().contains("1 column order for 2 columns"));
}

#[test]
fn metadata_that_is_not_utf8_and_a_broken_arrow_schema_block_nothing() {
    let entry = |key: &[u8], value: &[u8]| Struct(vec![(1, Binary(key.into())), (2, Binary(value.into()))]);
    let entries = List(vec![entry(b"city", b"Z\xFCrich"), entry(b"ARROW:schema", b"!")]);
    let file = open(pair().with(&[5], entries).with(&[6], Binary(b"w\xFF".into())).bytes());

    let view = block_on(file.view(&Query::Entry(0), &Collector::default())).unwrap();

    assert!(format!("{view:?}").contains(r"Z\\xFCrich"), "{view:?}");
    assert_eq!(file.summary().created_by.unwrap(), r"w\xFF");
    assert_eq!(column(&preview(&file, 0, 1), 0).unwrap(), ["1"]);
}

#[test]
fn nesting_of_250_levels_is_read_and_251_is_over_the_limit() {
    let nested = |depth: usize| {
        let schema = [vec![group("g", REPEATED, 1); depth - 1], vec![leaf("v", REPEATED, INT32)]].concat();
        File::new(&schema, 1, &[vec![Page::v1(&[0], &[depth as u8], &ints(&[7]))]])
    };

    assert_eq!(values(&nested(250)).unwrap(), [r#"[{"g":"#.repeat(248) + r#"[{"v":[7]"# + &"}]".repeat(249)]);
    let error = refusal(nested(251).bytes());
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("251 levels deep, over the limit of 250"));
}

#[test]
fn a_long_name_above_many_columns_is_refused_before_their_paths_are_spelled() {
    let schema = [vec![group(&"g".repeat(100_000), REQUIRED, 2000)], vec![leaf("v", REQUIRED, INT32); 2000]].concat();

    let (error, held) = peak(|| refusal(File::new(&schema, 0, &[]).with(&[4], List(Vec::new())).bytes()));

    assert!(error.kind() == ErrorKind::Limit && held < 4 * MIB, "{error}; held {held} bytes");
}

#[test]
fn counts_in_the_footer_are_not_allocated() {
    let footer = pair().footer.with(4, List(Vec::new())).bytes();
    // The footer ends with its empty list of row groups: a count of 0, and the stop byte.
    for count in [400_000, i32::MAX as u64] {
        let footer = [&footer[..footer.len() - 2], &varint(count), &vec![0; 400_001]].concat();
        let bytes = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();

        let (error, held) = peak(|| refusal(bytes));

        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert!(held <= DEFAULT_BUDGET, "{count} row groups held {held} bytes");
    }
}

/// A terabyte of zeros between Parquet's markers, whose reads stop short after `longest_read` bytes.
struct Sparse {
    footer: u32,
    longest_read: u64,
}

impl Source for Sparse {
    fn size(&self) -> u64 {
        1 << 40
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let trailer = [&self.footer.to_le_bytes()[..], b"PAR1"].concat();
        let byte = |at: u64| match at.checked_sub(self.size() - 8) {
            Some(index) => trailer[index as usize],
            None => b"PAR1".get(at as usize).copied().unwrap_or(0),
        };
        let read = ranges.iter().map(|range| range.clone().take(self.longest_read as usize).map(byte).collect());
        Box::pin(std::future::ready(Ok(read.collect())))
    }
}

#[test]
fn a_footer_over_128_mib_is_refused_unread() {
    let open = |footer| block_on(ParquetFile::open("test", Sparse { footer, longest_read: MIB }, DEFAULT_BUDGET)).err();

    let error = open((128 << 20) + 1).unwrap();

    assert_eq!(error.to_string(), "the footer takes 134,217,729 bytes, over the limit of 128 MiB");
    // One of exactly the limit is asked for, which this source cannot give.
    assert_eq!(open(128 << 20), Some(InspectError::FileChanged));
}

/// Loses its pages once it is open.
struct Shrinking(Bytes);

impl Source for Shrinking {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        match ranges.last().is_some_and(|range| range.end == self.size()) {
            true => self.0.read(ranges),
            false => Box::pin(std::future::ready(Ok(vec![Bytes::new(); ranges.len()]))),
        }
    }
}

#[test]
fn a_source_that_gives_too_few_bytes_has_changed() {
    let source = Shrinking(write([counting(200_000)], plain()));
    let file = block_on(ParquetFile::open("test", source, DEFAULT_BUDGET)).unwrap();

    assert_eq!(try_preview(&file, 100_000, 1), Err(InspectError::FileChanged));
}

#[test]
fn a_field_of_another_type_than_the_format_gives_it_is_skipped() {
    let file = File::new(&[leaf("v", REQUIRED, INT32)], 1, &[vec![Page::single(&ints(&[7]))]]);
    let entry = Struct(vec![(1, I32(1))]);
    let values_of_each_type =
        [Bool(true), I64(3), Binary(b"text".to_vec()), List(vec![entry.clone()]), List(vec![I32(1), I32(2)]), entry];
    let chunk: &[i16] = &[4, 0, 1, 0];
    // The optional fields of the file, a row group, a chunk and its metadata, and which of those types each has.
    type Place<'a> = (&'a [i16], &'a [(i16, usize)]);
    let places: [Place; 4] = [
        (&[], &[(5, 3), (6, 2), (7, 3)]),
        (&chunk[..2], &[(4, 3), (5, 1), (6, 1), (7, 1)]),
        (chunk, &[(1, 2), (4, 1), (5, 1), (6, 1), (7, 1)]),
        (&[4, 0, 1, 0, 3], &[(8, 3), (10, 1), (11, 1), (12, 5), (13, 3), (14, 1), (15, 1), (16, 5), (17, 5)]),
    ];
    for (path, fields) in places {
        for &(id, own_type) in fields {
            for (_, value) in values_of_each_type.iter().enumerate().filter(|(index, _)| *index != own_type) {
                let odd = file.clone().with(&[path, &[id]].concat(), value.clone());

                assert_eq!(values(&odd), Ok(vec!["7".to_owned()]), "field {id} of {path:?} as {value:?}");
            }
        }
    }
}

#[test]
fn metadata_values_that_are_not_text_are_skipped() {
    let entry = |key: &str, value| Struct(vec![(1, Binary(key.into())), (2, value)]);
    let entries =
        List(vec![entry("count", I64(1)), entry("flag", Bool(true)), entry("kept", Binary(b"text".to_vec()))]);
    let file = File::single(leaf("v", REQUIRED, INT32), &ints(&[7])).with(&[5], entries);

    assert_eq!(values(&file).unwrap(), ["7"]);
    let view = block_on(open(file.bytes()).view(&Query::Metadata, &Collector::default())).unwrap();
    assert!(view.blocks.iter().any(|block| matches!(block, Block::Table(table) if table.to_json().contains("kept"))));
}

#[test]
fn a_leaf_without_a_repetition_is_required() {
    let element = Struct(vec![(1, I32(INT32)), (4, Binary("v".into()))]);

    assert_eq!(values(&File::single(element, &ints(&[7]))).unwrap(), ["7"]);
}
