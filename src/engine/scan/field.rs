//! The values of one field, spelled a few rows at a time from batches of its stored columns.

use std::ops::Range;

use super::column::ColumnReader;
use super::relation::{Coding, Relation};
use super::row_set::RowSet;
use super::stored::StoredColumn;
use crate::engine::Result;
use crate::engine::decode::{Assembler, Batch, Unread};
use crate::engine::format::{Field, Shape};
use crate::engine::io::{batches, crash};
use crate::model::{Cells, Column, FieldId, Format, InspectError, Location};

pub struct FieldReader<'a> {
    relation: &'a dyn Relation,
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
    pub fn new(relation: &'a dyn Relation, id: FieldId) -> Result<Self> {
        let field = relation.schema().field(id)?;
        let shape = relation.schema().columns[field.column].project(&field.route);
        let columns = field.leaves.clone().map(|leaf| ColumnReader::new(relation, leaf)).collect();
        Ok(Self { relation, id, field, shape, columns, unread: Vec::new(), rows_left: 0, demoted: 0 })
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
        let Field { name, type_label, .. } = self.field;
        Column { type_label: type_label.clone(), origin: Some(self.id), ..Column::new(name, Format::Data) }
    }

    /// Has several readers read the first of these rows, and gives how many that will be.
    pub async fn plan(readers: &mut [Self], rows: &RowSet) -> Result<u64> {
        let Some(relation) = readers.first().map(|reader| reader.relation) else { return Ok(rows.len()) };
        let mut columns: Vec<_> = readers.iter_mut().flat_map(|reader| &mut reader.columns).collect();
        let planned = ColumnReader::plan(relation, &mut columns, rows, Coding::Expanded).await?;
        for reader in readers {
            reader.rows_left = planned;
            reader.unread.clear();
        }
        Ok(planned)
    }

    /// Splits planned readers into runs whose pages can be read ahead together.
    pub fn runs(readers: &[Self]) -> Vec<Range<usize>> {
        let mut end = 0;
        let next_run = |run: &[Self]| {
            end += run.len();
            end - run.len()..end
        };
        batches(readers, Self::bytes_to_read).into_iter().map(next_run).collect()
    }

    /// The gaps between ranges are read too, so its pages count twice.
    fn bytes_to_read(&self) -> u64 {
        self.stored().map(|column| 2 * column.stored_bytes()).sum()
    }

    /// Reads ahead for one of [`Self::runs`].
    pub async fn prefetch(readers: &[Self]) -> Result<()> {
        StoredColumn::prefetch(&readers.iter().flat_map(Self::stored).collect::<Vec<_>>()).await
    }

    fn stored(&self) -> impl Iterator<Item = &StoredColumn> {
        self.columns.iter().filter_map(ColumnReader::stored)
    }

    /// Lets go of its batches, and gives up any planned rows that are left.
    pub fn release(&mut self) {
        self.unread.clear();
        self.rows_left = 0;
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
                let kind = &self.relation.schema().leaves[field.leaves.start + index].kind;
                let nothing = Unread::new(Batch::new(kind, &self.relation.budget().account()), 0);
                if let Some(unread) = self.unread.get_mut(index) {
                    *unread = nothing
                } else {
                    self.unread.push(nothing)
                }
                if let Some((batch, rows)) = column.next(u64::MAX, room(column)).await? {
                    self.unread[index] = Unread::new(batch, rows);
                }
            }
            Ok(self.unread.iter().map(Unread::rows).fold(self.rows_left, u64::min))
        };
        crash::while_reading(id, refill).await.map_err(|error| in_field(field, error))
    }

    /// Appends some of the rows that are ready.
    pub fn spell(&mut self, rows: u64, cells: &mut Cells) -> Result<()> {
        let charge = self.relation.budget().account().open();
        let mut assembler = Assembler::new(self.relation.schema(), &self.shape, &mut self.unread, charge);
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
