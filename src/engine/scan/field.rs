//! The values of one field, spelled a few rows at a time from batches of its stored columns.

use super::column::ColumnReader;
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::decode::{Assembler, Batch, Slice, Unread};
use crate::engine::format::{Field, Shape};
use crate::engine::io::{batches, crash};
use crate::engine::pages::PageStore;
use crate::model::{Cells, Column, ColumnOrigin, FieldId, Format, InspectError, Location};

pub struct FieldReader<'a> {
    store: &'a PageStore,
    id: FieldId,
    field: &'a Field,
    shape: Shape,
    columns: Vec<ColumnReader<'a>>,
    /// One for each stored column. Each is refilled when it runs out, so they need not end at the same row.
    unread: Vec<Unread>,
    /// The planned rows that have not been spelled.
    rows_left: u64,
    demoted: u64,
}

impl<'a> FieldReader<'a> {
    pub fn new(store: &'a PageStore, id: FieldId) -> Result<Self> {
        let metadata = store.metadata();
        let field = metadata.field(id)?;
        let shape = metadata.schema().columns[field.column].project(&field.route);
        let columns = field.leaves.clone().map(|leaf| ColumnReader::new(store, leaf)).collect();
        Ok(Self { store, id, field, shape, columns, unread: Vec::new(), rows_left: 0, demoted: 0 })
    }

    pub fn store(&self) -> &'a PageStore {
        self.store
    }

    pub fn id(&self) -> FieldId {
        self.id
    }

    /// How many values were spelled as bytes against their type.
    pub fn demoted(&self) -> u64 {
        self.demoted
    }

    /// A column for its values.
    pub fn empty_column(&self) -> Column {
        let origin = Some(ColumnOrigin { side: 0, field: self.id });
        Column { type_label: self.field.type_label.clone(), origin, ..Column::new(&self.field.name, Format::Data) }
    }

    /// Sets the rows of several readers of one file, and finds their pages together.
    pub async fn plan(readers: &mut [Self], rows: &RowSet) -> Result<()> {
        let Some(store) = readers.first().map(|reader| reader.store) else { return Ok(()) };
        for reader in &mut *readers {
            reader.rows_left = rows.len();
            reader.unread.clear();
        }
        let mut columns: Vec<_> = readers.iter_mut().flat_map(|reader| &mut reader.columns).collect();
        ColumnReader::plan(store, &mut columns, rows).await
    }

    /// Splits planned readers into runs whose pages can be read ahead together, and gives their lengths.
    pub fn runs(readers: &[Self]) -> Vec<usize> {
        // The gaps between ranges are read too, so only half of a batch is planned.
        let bytes = |reader: &Self| reader.slices().map(|slice| 2 * slice.stored_bytes(reader.store)).sum();
        batches(readers, bytes).into_iter().map(<[Self]>::len).collect()
    }

    /// Reads ahead for one of [`Self::runs`].
    pub async fn prefetch(readers: &[Self]) -> Result<()> {
        let Some(first) = readers.first() else { return Ok(()) };
        Slice::prefetch(first.store, &readers.iter().flat_map(Self::slices).collect::<Vec<_>>()).await
    }

    fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.columns.iter().flat_map(ColumnReader::slices)
    }

    pub fn columns(&self) -> &[ColumnReader<'a>] {
        &self.columns
    }

    /// Decodes more of each stored column that has run out, as much as `room` says for it.
    /// Gives how many rows are ready to be spelled; none at the end of the plan.
    pub async fn refill(&mut self, room: impl Fn(&ColumnReader) -> u64) -> Result<u64> {
        let id = self.id;
        let field = self.field;
        let refill = async {
            for (index, column) in self.columns.iter_mut().enumerate() {
                if self.unread.get(index).is_some_and(|unread| unread.rows() > 0) {
                    continue;
                }
                // The last batch goes before the next comes.
                let kind = &self.store.metadata().leaf(field.leaves.start + index).kind;
                let nothing = Unread::new(Batch::new(kind, &self.store.budget().account()), 0);
                if let Some(unread) = self.unread.get_mut(index) {
                    *unread = nothing
                } else {
                    self.unread.push(nothing)
                }
                if let Some((batch, rows)) = column.next(room(column)).await? {
                    self.unread[index] = Unread::new(batch, rows);
                }
            }
            Ok(self.unread.iter().map(Unread::rows).fold(self.rows_left, u64::min))
        };
        crash::while_reading(id, refill).await.map_err(|error| in_field(field, error))
    }

    /// Appends some of the rows that are ready.
    pub fn spell(&mut self, rows: u64, cells: &mut Cells) -> Result<()> {
        let charge = self.store.budget().account().open();
        let mut assembler = Assembler::new(self.store.metadata().schema(), &self.shape, &mut self.unread, charge);
        let spelled = crash::while_spelling(self.id, || assembler.rows(&self.shape, rows, cells));
        self.demoted += assembler.demoted;
        self.rows_left -= rows;
        spelled.map_err(|error| in_field(self.field, error))
    }

    /// The bytes of its batches.
    pub fn held(&self) -> u64 {
        self.unread.iter().map(Unread::bytes).sum()
    }
}

fn in_field(field: &Field, error: InspectError) -> InspectError {
    error.at(|| Location::Column(field.name.clone()))
}
