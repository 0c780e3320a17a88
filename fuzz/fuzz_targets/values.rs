//! Any bytes as one value or one page of a valid file. The first byte says of which kind.
#![no_main]

use parquet_inspector_fuzz::craft::*;
use parquet_inspector_fuzz::{Opened, check};

fn wrap(kind: u8, count: u8, bytes: &[u8]) -> File {
    let (column, rows) = (leaf("v", REQUIRED, BYTES), i64::from(count));
    let page = |element, page| File::new(&[element], rows, &[vec![page]]);
    match kind % 8 {
        0 => File::single(column.logical(17), &prefixed(bytes)),
        1 => {
            let (metadata, value) = bytes.split_at(bytes.len().min(count.into()));
            File::variant(metadata, value)
        }
        2 => File::single(column.decimal(99, rows), &prefixed(bytes)),
        3 => File::single(leaf("v", REQUIRED, INT96), bytes),
        4 => page(column, Page::raw(rows, DELTA_BYTE_ARRAY, bytes.to_vec())),
        5 => page(column, Page::raw(rows, DELTA_LENGTH_BYTE_ARRAY, bytes.to_vec())),
        6 => page(leaf("v", REPEATED, INT32), Page::raw(2 * rows, i64::from(kind / 8 % 10), bytes.to_vec())),
        _ => {
            let compressed = Page::raw(rows, PLAIN, bytes.to_vec()).with(&[2], I32(4 * rows));
            page(leaf("v", REQUIRED, INT32), compressed).with_chunk(0, &[3, 4], I32(i64::from(kind / 8 % 8)))
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(|| {
    let [kind, count, bytes @ ..] = input else { return };
    let file = Opened::new(&wrap(*kind, *count, bytes).bytes());
    assert!(file.summary.is_some());
    file.preview(u64::from(*count / 8));
}));
