//! What a column's encodings do, shown with its own first values.

use parquet::basic::Encoding;

use crate::engine::Result;
use crate::engine::analysis::Surveyor;
use crate::engine::decode::{DataPage, Values, first_minimum_delta};
use crate::engine::format::{Header, ValueKind, is_dictionary};
use crate::engine::pages::{Chunk, PageStore, Walker};
use crate::engine::value::{Spelled, integer};
use crate::model::Format::{Bound, Plain};
use crate::model::{Block, ChunkId, Table, View, text_or_bytes};

const SHOWN: usize = 6;

fn explanation(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::PLAIN => {
            "stores values one after another as they are. It suits values that rarely repeat and follow no pattern, and leaves all saving to the codec."
        }
        Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
            "stores each distinct value once, and then only small indices. It suits columns with few distinct values."
        }
        Encoding::DELTA_BINARY_PACKED => {
            "stores the difference from each value to the next, less the smallest difference in its block. It suits sorted or slowly changing integers and times."
        }
        Encoding::DELTA_LENGTH_BYTE_ARRAY => {
            "stores all lengths first, delta-coded, and then all bytes. It suits varied text, which the codec then sees without interruption."
        }
        Encoding::DELTA_BYTE_ARRAY => {
            "stores how much of each value repeats the start of the last, and then the rest. It suits sorted keys, paths and URLs."
        }
        Encoding::BYTE_STREAM_SPLIT => {
            "stores all first bytes, then all second bytes, and so on. It saves nothing itself, but helps the codec with measurements; round or repeated numbers can grow."
        }
        Encoding::RLE => {
            "stores runs of one value as a count, and packs the rest into bits. It suits flags that seldom change."
        }
        Encoding::ALP => {
            "stores floats that were once decimals as small integers, and the others apart. It suits prices and readings with few digits."
        }
        _ => "packs each value into the fewest bits. It is deprecated.",
    }
}

/// Such as `0A FF`.
pub fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).skip(1).collect()
}

pub async fn add_encodings(surveyor: &Surveyor, id: ChunkId, encodings: &[Encoding], view: &mut View) -> Result<()> {
    let store = surveyor.store();
    if encodings.is_empty() {
        return Ok(());
    }
    let mut walker = Walker::new(store, id);
    let mut headers = Vec::new();
    let in_chunk = surveyor.page_counts(id).map_or(1, |counts| counts.encodings().len());
    while headers.len() < in_chunk
        && let Ok(Some(header)) = walker.next(store).await
    {
        if header.is_data() && !headers.iter().any(|known: &Header| known.encoding == header.encoding) {
            headers.push(header);
        }
    }
    view.heading("Encodings");
    for &encoding in encodings {
        view.text(format!("{encoding} {}", explanation(encoding)));
        let Some(header) = headers.iter().find(|header| header.encoding == encoding) else { continue };
        match illustrate(store, id, header).await {
            Ok(table) if table.rows == 0 => {}
            Ok(table) => {
                let caption =
                    format!("The first values of its first page in row group {}, as they are stored:", id.group);
                view.text(caption).table(table);
            }
            Err(error) if error.is_read_failure() => return Err(error),
            Err(error) => _ = view.push(Block::Failure(error.at(|| surveyor.metadata().location(id)))),
        }
    }
    Ok(())
}

async fn illustrate(store: &PageStore, id: ChunkId, header: &Header) -> Result<Table> {
    let leaf = &store.metadata().leaf(id.leaf);
    let encoding = header.encoding;
    let chunk = Chunk::alone(store, id);
    let mut page = DataPage::read(&chunk, header.clone(), 0.0).await?;
    let wanted = if encoding == Encoding::DELTA_BINARY_PACKED { SHOWN + 1 } else { SHOWN };
    let wanted = page.count_values()?.min(wanted);
    let values =
        Values::read_some(&chunk, wanted, async |most, sink| page.read_values(&chunk, 0, most.min(wanted), sink).await)
            .await?;
    let table = |headers: &[&str]| {
        let columns: Vec<_> =
            [("Value", Bound)].into_iter().chain(headers.iter().map(|header| (*header, Plain))).collect();
        Table::new(format!("First values as {encoding}"), &columns)
    };
    let spelled = values.iter().map(|value| Spelled(&leaf.kind, value));
    let mut shown;
    match encoding {
        _ if values.len() == 0 => shown = table(&[]),
        _ if is_dictionary(encoding) => {
            shown = table(&["Dictionary index"]);
            for (value, &index) in spelled.zip(page.indices(&chunk, 0, values.len()).await?) {
                shown.row().cell(value).cell(index);
            }
        }
        Encoding::DELTA_BINARY_PACKED => {
            shown = table(&["Delta", "Minimum delta of the block", "Stored"]);
            let signed = ValueKind::plain(leaf.kind.physical);
            let minimum = first_minimum_delta(page.stored_values());
            let unused_bits = 64 - 8 * signed.width().unwrap_or(8).min(8);
            let mut last = None;
            for value in spelled {
                let number = integer(&signed, value.1).unwrap_or(0) as i64;
                let delta = last.replace(number).map(|last| number.wrapping_sub(last) << unused_bits >> unused_bits);
                let stored = delta
                    .zip(minimum)
                    .map(|(delta, minimum)| (delta.wrapping_sub(minimum) as u64) << unused_bits >> unused_bits);
                shown.row().cell(value).cell(delta).cell(delta.and(minimum)).cell(stored);
            }
        }
        Encoding::DELTA_BYTE_ARRAY => {
            shown = table(&["Prefix length", "Suffix"]);
            for (value, &prefix) in spelled.zip(page.prefixes()) {
                shown.row().cell(value).cell(prefix).cell(value.1.get(prefix as usize..).map(text_or_bytes));
            }
        }
        Encoding::DELTA_LENGTH_BYTE_ARRAY => {
            shown = table(&["Length"]);
            spelled.for_each(|value| _ = shown.row().cell(value).cell(value.1.len()));
        }
        _ => {
            shown = table(&[if encoding == Encoding::BYTE_STREAM_SPLIT {
                "One byte to each stream"
            } else {
                "Plain bytes"
            }]);
            spelled.for_each(|value| _ = shown.row().cell(value).cell(hex(value.1)));
        }
    }
    Ok(shown)
}
