//! One cell as it is stored.

use super::encodings::hex;
use crate::engine::Result;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::scan::ColumnReader;
use crate::engine::schema::ValueKind;
use crate::engine::spell::Spelled;
use crate::model::Format::{Bound, Count, Plain};
use crate::model::{FieldId, InspectError, Place, Table, View, units};

const MOST_LEVELS: usize = 5000;

impl ParquetFile {
    pub(super) async fn cell_view(&self, field: FieldId, row: u64) -> Result<View> {
        let (field, rows) = (self.field(field)?, row..row.saturating_add(1));
        let (group, _) =
            self.groups_of(rows).next().ok_or_else(|| InspectError::Invalid(format!("there is no row {row}")))?;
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
        let (mut table, mut left_out) = (Table::new("Stored values", &columns), 0);
        for id in field.leaves.clone().map(|leaf| ChunkId { group, leaf }) {
            let (leaf, [meanings, _]) = (&self.schema.leaves[id.leaf], self.schema.level_names(id.leaf));
            let mut reader = ColumnReader::open(self, id.leaf, row..row + 1).await?;
            let page = reader.slices().flat_map(|slice| &slice.pages).next().map(|page| page.index);
            let Some((decoded, _)) = reader.next(0).await? else { continue };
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
                row.link(Place::Chunk { group, leaf: id.leaf });
            }
        }
        let mut view = View::default();
        view.table(table.without_blank_columns_after(7));
        if left_out > 0 {
            view.hint(format!("{} are left out here.", units::counted(left_out as u64, "more stored value")));
        }
        Ok(view)
    }
}
