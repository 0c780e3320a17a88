//! Whole files: the footer, its raw tree, the schema, page headers, indexes, codecs and encodings.
#![no_main]

use parquet_inspector::model::{FooterPosition, Query, ask};
use parquet_inspector_fuzz::{Opened, check};

/// Verify rightly takes long over a few bytes that declare billions of values.
const VERIFIED_ROWS: u64 = 10_000;

fn walk_footer(file: &Opened) {
    let mut waiting: Vec<Option<FooterPosition>> = vec![None];
    for _ in 0..12 {
        let Some(position) = waiting.pop() else { return };
        if let Some(nodes) = file.ask(ask::FooterNodes(position)) {
            waiting.extend(nodes.into_iter().filter_map(|node| node.children).map(Some));
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(|| {
    let file = Opened::new(bytes);
    walk_footer(&file);
    let Some(summary) = &file.summary else { return };
    file.preview(summary.rows.saturating_sub(3));
    file.preview(0);
    for query in [Query::Schema, Query::Metadata, Query::Entry(0), Query::Chunk(0, 0), Query::Dictionary(0, 0)] {
        file.ask(query);
    }
    if summary.rows <= VERIFIED_ROWS {
        file.ask(Query::Verify);
    }
}));
