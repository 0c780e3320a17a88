//! What writers are known to do, where the format alone leaves open where a chunk ends.

use super::grouping::Grouping;
use super::template::Template;
use super::walk::{FoundPage, Start, Walk};
use crate::engine::format::{Header, is_dictionary};
use crate::model::RecoveryEnd;

/// Where pyarrow and Spark close a page by default. arrow-rs does so at the end of the batch that passes it.
const PAGE_ROWS: u32 = 20_000;
const BATCH_ROWS: u32 = 1_024;
const PAGE_BYTES: u32 = 1 << 20;
/// DuckDB starts a second page in a chunk only at 100 MB.
const SURELY_LAST_IN_DUCKDB: u32 = 64 << 20;

/// Only a repeated column can split a row, and these writers never do.
pub fn may_split_last_row(template: &Template) -> bool {
    let is_repeated = template.schema.leaves.last().is_some_and(|leaf| leaf.max_repetition > 0);
    is_repeated && !template.is_written_by(&["DuckDB", "Polars", "parquet-mr", "parquet-rs"])
}

fn is_at_row_limit(page: &Header) -> bool {
    page.is_data() && (PAGE_ROWS..PAGE_ROWS + BATCH_ROWS).contains(&page.values)
}

/// Writers close a page only when it is full, when its chunk ends, or when they give up its dictionary.
fn is_last_for_being_short(before: &Header, page: &Header) -> bool {
    let far_from_full = before.uncompressed.min(PAGE_BYTES) / 5 * 4;
    let is_short = page.values < PAGE_ROWS && page.uncompressed < far_from_full;
    before.values == PAGE_ROWS && before.is_data() && page.is_data() && is_short && !is_dictionary(page.encoding)
}

fn end_chunks_after(walk: &mut Walk, is_last: impl Fn(&Walk, usize) -> bool) {
    for page in 0..walk.pages.len() {
        let is_last = is_last(walk, page);
        let next = walk.pages.get_mut(page + 1).map_or(&mut walk.next_start, |next| &mut next.start);
        if is_last && *next == Start::Maybe {
            *next = Start::Surely;
        }
    }
}

/// Groups the pages by the format alone, and again with the habits if that is ambiguous.
pub fn settle(walk: &mut Walk, template: &Template, group: impl Fn(&Walk) -> Grouping) -> Grouping {
    let strict = group(walk);
    if !matches!(strict.end, RecoveryEnd::Ambiguous(_)) {
        return strict;
    }
    // The healthy file may be from another writer, so the pages must look the part too.
    let is_unlike_duckdb =
        |page: &FoundPage| page.header.crc.is_some() || page.has_statistics || is_at_row_limit(&page.header);
    let is_duckdb = template.is_written_by(&["DuckDB"]) && !walk.pages.iter().any(is_unlike_duckdb);
    let is_flat = template.schema.leaves.iter().all(|leaf| leaf.max_repetition == 0);
    end_chunks_after(walk, |walk, position| {
        let page = &walk.pages[position].header;
        let before = position.checked_sub(1).map(|before| &walk.pages[before].header);
        match is_duckdb {
            true => page.is_data() && page.uncompressed < SURELY_LAST_IN_DUCKDB,
            false => is_flat && before.is_some_and(|before| is_last_for_being_short(before, page)),
        }
    });
    Some(group(walk)).filter(|settled| !matches!(settled.end, RecoveryEnd::Misfit(_))).unwrap_or(strict)
}
