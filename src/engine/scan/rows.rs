//! Any number of whole rows, a small table at a time.

use std::ops::Range;

use super::column::ColumnReader;
use super::field::FieldReader;
use super::relation::Relation;
use super::row_set::RowSet;
use super::window::check_held;
use crate::engine::Result;
use crate::engine::io::Budget;
use crate::model::{FieldId, InspectError, Table};

/// Each stored column may decode this much at a time, however many there are. With less, the time to read
/// a very wide file would grow with the square of its width.
const LEAST_COLUMN_BATCH: u64 = 4 << 10;
/// Each run of rows in each column has its pages listed, and no more lists than this are held.
const MOST_PLANNED_RUNS: u64 = 32 << 10;
/// A batch is spelled in about this many steps, so that its text is never all there at once.
const STEPS_IN_BATCH: u64 = 16;

pub struct RowReader<'a> {
    budget: &'a Budget,
    fields: Vec<FieldReader<'a>>,
    /// The rows that are left, and how many of them are planned.
    rows: RowSet,
    planned: u64,
    batch_rows: u64,
    table: Table,
}

impl<'a> RowReader<'a> {
    pub fn new(relation: &'a dyn Relation, fields: &[FieldId], rows: RowSet) -> Result<Self> {
        let fields: Vec<_> = fields.iter().map(|id| FieldReader::new(relation, *id)).collect::<Result<_>>()?;
        let table = Table { columns: fields.iter().map(FieldReader::empty_column).collect(), ..Table::default() };
        Ok(Self { budget: relation.budget(), fields, rows, planned: 0, batch_rows: 0, table })
    }

    /// The rows of the last step. Before the first, only the columns.
    pub fn table(&mut self) -> &mut Table {
        &mut self.table
    }

    /// Has it read these rows, in place of any that are left.
    pub fn set_rows(&mut self, rows: RowSet) {
        self.rows = rows;
        self.planned = 0;
    }

    /// The names of the fields that had values spelled as bytes against their type.
    pub fn demoted_fields(&self) -> Vec<String> {
        let demoted = self.fields.iter().zip(&self.table.columns).filter(|(reader, _)| reader.demoted() > 0);
        demoted.map(|(_, column)| column.name.clone()).collect()
    }

    /// The next rows. Fails if any column does.
    pub async fn next(&mut self) -> Result<Option<&Table>> {
        if self.rows.is_empty() || self.fields.is_empty() {
            return Ok(None);
        }
        let ready =
            if self.planned == 0 { self.plan().await? } else { self.refill(0..self.fields.len(), &mut 0).await? };
        let rows = ready.min(self.batch_rows.div_ceil(STEPS_IN_BATCH));
        for (field, column) in self.fields.iter_mut().zip(&mut self.table.columns) {
            column.cells.clear();
            field.spell(rows, &mut column.cells).map_err(|error| blame(field.id(), error))?;
        }
        let taken = self.rows.take(rows);
        self.table.first_row = taken.first();
        self.table.positions = if taken.runs().count() > 1 { taken.iter().collect() } else { Vec::new() };
        self.table.rows = rows as usize;
        self.planned -= rows;
        Ok(Some(&self.table))
    }

    /// Plans as many rows as should fill a batch, and decodes their start. Gives how many are ready.
    async fn plan(&mut self) -> Result<u64> {
        let first = self.rows.first().unwrap_or(0);
        let columns = self.fields.iter().flat_map(FieldReader::columns);
        let row_bytes: u64 = columns.clone().map(|column| column.row_bytes(first)).sum();
        let columns = columns.count() as u64;
        let batch = self.budget.batch().max(columns * LEAST_COLUMN_BATCH);
        self.batch_rows = (batch / row_bytes.max(1)).max(1);
        let rows = self.rows.first_runs((MOST_PLANNED_RUNS / columns.max(1)).max(1) as usize).start_of(self.batch_rows);
        self.planned = FieldReader::plan(&mut self.fields, &rows).await?;

        let mut held = 0;
        let mut ready = self.planned;
        for run in FieldReader::runs(&self.fields) {
            FieldReader::prefetch(&self.fields[run.clone()]).await?;
            ready = ready.min(self.refill(run, &mut held).await?);
        }
        Ok(ready)
    }

    /// Gives how many rows these fields all have ready, and adds what they hold to `held`.
    async fn refill(&mut self, fields: Range<usize>, held: &mut u64) -> Result<u64> {
        let mut ready = self.planned;
        let first = self.rows.first().unwrap_or(0);
        for field in &mut self.fields[fields] {
            // Twice what is expected, so that most columns reach the end of the plan in one go.
            let room = |column: &ColumnReader| (2 * column.row_bytes(first) * self.batch_rows).max(LEAST_COLUMN_BATCH);
            ready = ready.min(field.refill(room).await.map_err(|error| blame(field.id(), error))?);
            *held += field.held();
            check_held(self.budget, *held, "one row of these columns")?;
        }
        Ok(ready)
    }
}

fn blame(field: FieldId, error: InspectError) -> InspectError {
    if error.is_read_failure() { error } else { InspectError::InField(field, Box::new(error)) }
}
