//! Exports of any length, a batch of rows at a time.

use super::{ParquetFile, Result, Task};
use crate::model::{Delimited, ExportFormat, ExportRequest, InspectError, units};

const FIRST_BATCH: u64 = 1024;
/// Rows are turned into text this many at a time.
const PIECE: usize = 512;

impl ParquetFile {
    /// Writes the rows to `task`, and gives how many CSV fields got an apostrophe.
    ///
    /// Fails if any column does. What was written by then must be thrown away.
    pub async fn export(&self, request: &ExportRequest, task: &dyn Task) -> Result<u64> {
        let (first, end) = (request.rows.start, request.rows.end.min(self.rows()));
        if request.fields.is_empty() {
            return Err(InspectError::Invalid("select at least one column to export".to_owned()));
        }
        if first >= end && first > 0 {
            return Err(InspectError::Invalid(format!("there are no rows from {} on to export", units::count(first))));
        }
        let mut csv =
            if let ExportFormat::Csv(formulas) = request.format { Some(Delimited::csv(formulas)) } else { None };
        let (mut next, mut batch, mut text) = (first, FIRST_BATCH, Vec::new());
        loop {
            task.progress(next - first, end - first).await;
            let rows = next..end.min(next + batch);
            let preview = self.read_rows(&request.fields, rows.clone(), &[]).await?;
            match preview.failures().next() {
                Some(error) if error.needed_budget().is_some() && batch > 1 => {
                    batch = batch.div_ceil(4);
                    continue;
                }
                Some(error) => return Err(error.clone()),
                None => {}
            }
            let table = &preview.table;
            if let Some(csv) = csv.as_mut().filter(|_| next == first) {
                csv.write_header(table, &mut text);
            }
            for start in (0..table.rows.max(1)).step_by(PIECE) {
                let piece = start..table.rows.min(start + PIECE);
                match &mut csv {
                    Some(csv) => csv.write_rows(table, piece, &mut text),
                    None => table.write_json_rows(piece, ["", "\n"], &mut text),
                }
                task.write(&text)?;
                text.clear();
            }
            next = rows.end;
            if next >= end {
                return Ok(csv.map_or(0, |csv| csv.guarded));
            }
            // A quarter of the budget for the result leaves the rest to keep pages between batches.
            let row_bytes = table.columns.iter().map(|column| column.cells.size()).sum::<usize>() / table.rows;
            batch = (self.budget.limit() / 4 / row_bytes.max(1) as u64).clamp(1, batch * 8);
        }
    }
}
