//! One cell as it is stored.

use super::encodings::hex;
use super::levels::level_names;
use crate::engine::Result;
use crate::engine::decode::Slice;
use crate::engine::format::ValueKind;
use crate::engine::pages::PageStore;
use crate::engine::scan::{Batches, Coding, StoredColumn};
use crate::engine::value::Spelled;
use crate::model::Format::{Bound, Count, Plain};
use crate::model::{ChunkId, FieldId, InspectError, Place, Table, View, units};

const MOST_LEVELS: usize = 5000;

pub async fn cell_view(store: &PageStore, field: FieldId, row: u64) -> Result<View> {
    let metadata = store.metadata();
    let field = metadata.schema().field(field)?;
    let rows = row..row.saturating_add(1);
    let (group, _) =
        metadata.groups_of(rows).next().ok_or_else(|| InspectError::Invalid(format!("there is no row {row}")))?;
    let columns = [
        ("Column", Plain),
        ("Row group", Count),
        ("Page", Count),
        ("Value", Bound),
        ("Stored as", Plain),
        ("Stored value", Bound),
        ("Definition", Plain),
        ("Repetition", Count),
    ];
    let mut table = Table::new("Stored values", &columns);
    let mut left_out = 0;
    for id in field.leaves.clone().map(|leaf| ChunkId { group, leaf }) {
        let leaf = &metadata.leaf(id.leaf);
        let [meanings, _] = level_names(metadata.schema(), id.leaf);
        let mut reader =
            StoredColumn::plan(store, &[id.leaf], &(row..row + 1).into(), Coding::Expanded).await?.remove(0);
        StoredColumn::prefetch(&[&reader]).await?;
        let page = reader.slices().find_map(Slice::first_page);
        let Some((decoded, _)) = reader.next(1, 0).await? else { continue };
        let physical = ValueKind::plain(leaf.kind.physical);
        let shown = decoded.levels.min(MOST_LEVELS.saturating_sub(table.rows));
        left_out += decoded.levels - shown;
        for (level, (definition, value)) in decoded.entries(leaf.max_definition).take(shown).enumerate() {
            let mut row = table.row();
            row.cell(&leaf.path)
                .cell(group)
                .cell(page)
                .cell(value.map(|bytes| Spelled(&leaf.kind, bytes)))
                .cell(leaf.kind.physical_label());
            match value {
                Some(bytes) if physical.is_bytes() || physical.is_temporal() || physical.is_float() => {
                    row.cell(hex(bytes))
                }
                value => row.cell(value.map(|bytes| Spelled(&physical, bytes))),
            };
            row.cell(format!("{definition}, {}", meanings[definition as usize]))
                .cell(decoded.repetitions.get(level).copied());
            row.link(Place::from(id));
        }
    }
    let mut view = View::default();
    view.table(table.without_blank_columns_after(7));
    if left_out > 0 {
        view.text(format!("{} are left out here.", units::counted(left_out as u64, "more stored value")));
    }
    Ok(view)
}
