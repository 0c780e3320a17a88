//! The entries of a chunk's dictionary.

use crate::engine::Result;
use crate::engine::analysis::Surveyor;
use crate::engine::decode::{Dictionary, Sink, Values};
use crate::engine::io::Task;
use crate::engine::pages::Chunk;
use crate::engine::value::Spelled;
use crate::model::Format::{Bound, Count, Plain, Size};
use crate::model::{ChunkId, Table, View, units};

const ENTRIES_AT_ONCE: u32 = 4096;
/// How much of an entry is listed when they do not all fit.
const START_CHARS: usize = 160;

pub async fn dictionary_view(surveyor: &Surveyor, id: ChunkId, task: &dyn Task) -> Result<View> {
    let store = surveyor.store();
    let metadata = surveyor.metadata();
    metadata.check_readable(id)?;
    let chunk = Chunk::alone(store, id);
    let mut view = View::default();
    let header = if metadata.chunk_range(id).is_empty() { None } else { Dictionary::header(&chunk).await? };
    let Some(header) = header else {
        view.text("This chunk has no dictionary.");
        return Ok(view);
    };
    if surveyor.page_counts(id).is_some_and(|counts| counts.abandons_dictionary()) {
        view.text("The writer abandoned this dictionary mid-chunk, so later values are not in it.");
    }
    let room = store.budget().size() / 2;
    let mean_entry = u64::from(header.uncompressed / header.values.max(1));
    let lists_starts = u64::from(header.uncompressed) > room && mean_entry > START_CHARS as u64;
    let table = list_entries(&chunk, lists_starts, task).await?;
    if lists_starts {
        let size = units::bytes(header.uncompressed.into());
        view.text(format!("The entries take {size}, so only their starts are listed. The preview has whole values."));
    }
    if table.rows < header.values as usize {
        let listed = units::count(table.rows as u64);
        view.text(format!("These are the first {listed} of {} entries.", units::count(header.values.into())));
    }
    view.table(table);
    Ok(view)
}

/// As many entries as the budget has room for.
async fn list_entries(chunk: &Chunk<'_>, lists_starts: bool, task: &dyn Task) -> Result<Table> {
    let kind = &chunk.leaf().kind;
    let mut table = match lists_starts {
        true => Table::new("Dictionary", &[("Index", Count), ("Size", Size), ("Start of the entry", Plain)]),
        false => Table::new("Dictionary", &[("Index", Count), ("Entry", Bound)]),
    };
    let mut dictionary = Dictionary::open(chunk, usize::MAX).await?;
    let len = dictionary.len() as u32;
    let held = |table: &Table| table.columns.iter().map(|column| column.cells.size() as u64).sum::<u64>();
    while table.rows < len as usize && held(&table) < chunk.budget().size() {
        let first = table.rows as u32;
        task.progress(first.into(), len.into()).await;
        let indices: Vec<_> = (first..len.min(first + ENTRIES_AT_ONCE)).collect();
        let read = async |most, sink: &mut Sink| dictionary.expand(chunk, &indices[..most], sink).await;
        for entry in Values::read_some(chunk, indices.len(), read).await?.iter() {
            let index = table.rows;
            if lists_starts {
                table.row().cell(index).cell(entry.len()).cell(Spelled(kind, entry).owned().cell().brief(START_CHARS));
            } else {
                table.row().cell(index).cell(Spelled(kind, entry));
            }
        }
    }
    dictionary.keep(chunk);
    Ok(table)
}
