//! A window of rows as a table. A failure belongs to its column.
//!
//! Values are whole as long as the window fits the budget. A column that would pass it holds only their starts.

use std::ops::Range;
use std::sync::Arc;

use super::field::FieldReader;
use crate::engine::Result;
use crate::engine::file::ParquetFile;
use crate::engine::io::length;
use crate::engine::schema::Field;
use crate::model::{Cells, FieldId, InspectError, Place, Preview, PreviewRequest, Table, units};

/// A window or a row of very many columns may pass the budget, with every value small, but not this.
const MOST_HELD: u64 = 256 << 20;

/// Fails if what all columns hold together is past the limit.
pub fn check_held(file: &ParquetFile, bytes: u64, what: &str) -> Result<()> {
    let limit = MOST_HELD.max(file.budget.limit());
    if bytes <= limit {
        return Ok(());
    }
    Err(InspectError::OverLimit {
        found: format!("{what} takes more than {}", units::bytes(bytes)),
        limit: units::bytes(limit),
    })
}

impl ParquetFile {
    /// Decodes a window. One that passes the end gives the remaining rows.
    pub async fn preview(&self, request: &PreviewRequest) -> Result<Preview> {
        let (first, total) = (request.window.first(), self.rows());
        if first >= total && first > 0 {
            let rows = units::counted(total, "row");
            return Err(InspectError::Invalid(format!(
                "row {} is beyond the file, which has {rows}",
                units::count(first)
            )));
        }
        self.read_window(&request.fields, first..total.min(first + request.window.rows()), &request.crashed).await
    }

    pub(crate) fn field(&self, id: FieldId) -> Result<&Field> {
        self.schema.fields.get(id.0).ok_or_else(|| InspectError::Invalid(format!("there is no field {}", id.0)))
    }

    pub(crate) async fn read_window(
        &self,
        ids: &[FieldId],
        rows: Range<u64>,
        crashed: &[(FieldId, InspectError)],
    ) -> Result<Preview> {
        let mut readers: Vec<_> = ids.iter().map(|id| FieldReader::new(self, *id)).collect::<Result<_>>()?;
        FieldReader::plan(&mut readers, rows.clone()).await?;
        let runs = FieldReader::runs(&readers);
        let mut readers = readers.into_iter();

        let (title, first_row) = ("Preview".to_owned(), Some(rows.start));
        let mut table = Table { title, rows: length(&rows) as usize, first_row, ..Table::default() };
        let (mut warnings, mut held) = (Vec::new(), 0);
        let mut charge = self.budget.account().open();
        for len in runs {
            FieldReader::prefetch(&readers.as_slice()[..len]).await?;
            for mut reader in readers.by_ref().take(len) {
                let mut column = reader.empty_column();
                let room = self.budget.size().saturating_sub(held).min(self.budget.size() / 2);
                let cells = match crashed.iter().find(|(field, _)| *field == reader.id) {
                    Some((_, crash)) => Err(crash.clone().at(|| format!("column “{}”", column.name))),
                    None => read_column(&mut reader, room).await,
                };
                match cells {
                    Ok(cells) => {
                        column.cells = cells;
                        warnings.extend(warnings_of(&reader));
                    }
                    Err(error) if error.is_read_failure() => return Err(error),
                    Err(error) => {
                        self.note_damage(&error, Place::Column(reader.field.leaves.start));
                        column.failure = Some(error);
                    }
                }
                held += column.cells.size() as u64;
                check_held(self, held, "this window")?;
                charge.set(held.min(self.budget.size()))?;
                table.columns.push(column);
            }
        }
        Ok(Preview { fields: ids.to_vec(), table: Arc::new(table), warnings })
    }
}

/// All planned rows: whole if they fit `room`, and otherwise with only the start of each large value.
async fn read_column(reader: &mut FieldReader<'_>, room: u64) -> Result<Cells> {
    let batch = reader.file.budget.batch() / reader.columns().len().max(1) as u64;
    let (mut cells, mut step) = (Cells::default(), Cells::default());
    let mut is_cutting = false;
    while let rows @ 1.. = reader.refill(|_| batch).await? {
        step.clear();
        reader.spell(rows, &mut step)?;
        if !is_cutting && (cells.size() + step.size()) as u64 > room {
            is_cutting = true;
            let whole = std::mem::take(&mut cells);
            whole.iter().for_each(|cell| cells.push_start(cell));
        }
        if is_cutting {
            step.iter().for_each(|cell| cells.push_start(cell));
        } else if cells.is_empty() {
            std::mem::swap(&mut cells, &mut step);
        } else {
            step.iter().for_each(|cell| cells.push_cell(cell));
        }
    }
    Ok(cells)
}

fn warnings_of(reader: &FieldReader) -> impl Iterator<Item = String> {
    let name = &reader.field.name;
    let demoted = (reader.demoted > 0).then(|| {
        let values = units::counted(reader.demoted, "value");
        format!("Column “{name}” has {values} not valid for its type (text must be UTF-8), shown as bytes.")
    });
    let ignored = reader.field.leaves.clone().filter_map(|leaf| reader.file.schema.ignored_annotation(leaf));
    demoted.into_iter().chain(ignored.map(move |reason| format!("Column “{name}”: {reason}.")))
}
