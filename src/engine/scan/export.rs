//! Exports of any length, and whole values.

use std::any::Any;
use std::ops::Range;

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

use super::errand::{Chore, Errand, helpers_for, send_all, shares};
use super::gather::Gatherer;
use super::lister::{Lister, Patience};
use super::pass::Pass;
use super::relation::{Pending, Relation};
use super::row_set::RowSet;
use super::rows::RowReader;
use super::scattered::row_bytes;
use crate::engine::Result;
use crate::engine::io::{Task, length};
use crate::model::{
    ColumnsExport, ExportFormat, ExportRequest, FieldId, InspectError, OwnedCell, Table, TableWriter, Written, units,
};

/// The positions of this many listed rows are held at a time.
const LISTED_AT_ONCE: u64 = 200_000;

/// Writes the rows to `task`.
///
/// Fails if any column does. What was written by then must be thrown away.
pub async fn export(
    relation: &dyn Relation,
    lister: &Lister,
    request: &ExportRequest,
    task: &dyn Task,
) -> Result<Written> {
    if request.fields.is_empty() {
        return Err(InspectError::Invalid("select at least one column to export".to_owned()));
    }
    let reader = RowReader::new(relation, &request.fields, RowSet::default())?;
    let mut gatherer = Gatherer::new(reader, relation.budget());
    let mut output = Output::begin(gatherer.reader().table(), request.format, task);
    if request.listing.is_whole_file() {
        let rows = existing_rows(relation, request.rows.clone())?;
        let helpers = helpers_for(relation, length(&rows).saturating_mul(row_bytes(relation, &request.fields)?));
        let chore = WriteRows { fields: request.fields.clone(), format: request.format };
        let errand = |span| Errand { chore: chore.clone(), span, rows: None };
        let errands: Vec<_> = shares(rows, helpers).into_iter().map(errand).collect();
        output.progress.total = length(&errands[0].span);
        for (sent, Errand { span, .. }) in send_all(relation, &errands).into_iter().zip(errands) {
            match sent.await {
                Some((written, piece)) => output.append(written, piece)?,
                None => gatherer.stream(span.into(), &mut async |table| output.write(table).await).await?,
            }
        }
    } else {
        let listed = lister.list(&request.listing)?;
        let ranks = request.rows.start..listed.count_up_to(request.rows.end, task).await?;
        output.progress.total = length(&ranks);
        for start in ranks.clone().step_by(LISTED_AT_ONCE as usize) {
            let step = start..ranks.end.min(start + LISTED_AT_ONCE);
            let positions = listed.positions(step, Patience::AllRows, &output.progress).await?;
            gatherer.read(&positions, &mut async |table| output.write(table).await).await?;
        }
    }
    output.end(gatherer.reader())
}

/// As [`export`], for the columns and rows of a window.
pub async fn export_columns(relation: &dyn Relation, request: &ColumnsExport, task: &dyn Task) -> Result<Written> {
    let last = request.rows.iter().copied().max().unwrap_or(0);
    existing_rows(relation, last..last.saturating_add(1))?;
    let fields: Vec<_> = request.columns.iter().map(|(_, field)| *field).collect();
    let mut reader = RowReader::new(relation, &fields, RowSet::default())?;
    for (column, (name, _)) in reader.table().columns.iter_mut().zip(&request.columns) {
        column.name.clone_from(name);
    }
    let mut output = Output::begin(reader.table(), request.format, task);
    output.progress.total = request.rows.len() as u64;
    let mut gatherer = Gatherer::new(reader, relation.budget());
    gatherer.read(&request.rows, &mut async |table| output.write(table).await).await?;
    output.end(gatherer.reader())
}

pub async fn whole_value(relation: &dyn Relation, field: FieldId, row: u64) -> Result<OwnedCell> {
    let rows = existing_rows(relation, row..row.saturating_add(1))?;
    let mut reader = RowReader::new(relation, &[field], rows.into())?;
    reader.next().await?;
    Ok(reader.table().columns[0].cells.get(0).into())
}

fn existing_rows(relation: &dyn Relation, rows: Range<u64>) -> Result<Range<u64>> {
    let end = rows.end.min(relation.rows());
    if rows.start >= end && rows.start > 0 {
        return Err(InspectError::Invalid(format!("there are no rows from {} on", units::count(rows.start))));
    }
    Ok(rows.start..end)
}

/// Tells the rows written so far, also in place of the progress of the passes that sort the next ones.
struct RowProgress<'a> {
    task: &'a dyn Task,
    done: u64,
    total: u64,
}

impl Task for RowProgress<'_> {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        self.task.progress(self.done.min(self.total), self.total)
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.task.write(bytes)
    }
}

struct Output<'a> {
    writer: TableWriter,
    text: Vec<u8>,
    progress: RowProgress<'a>,
    /// What helpers have to say about their rows.
    appended: Written,
}

impl<'a> Output<'a> {
    fn begin(columns: &Table, format: ExportFormat, task: &'a dyn Task) -> Self {
        let mut text = Vec::new();
        let writer = TableWriter::begin(columns, format, &mut text);
        Self::new(writer, text, task)
    }

    fn new(writer: TableWriter, text: Vec<u8>, task: &'a dyn Task) -> Self {
        Self { writer, text, progress: RowProgress { task, done: 0, total: 0 }, appended: Written::default() }
    }

    async fn write(&mut self, table: &Table) -> Result<()> {
        let RowProgress { task, done, total } = &mut self.progress;
        self.writer.write_rows(table, 0..table.rows, &mut self.text);
        task.write(&self.text)?;
        self.text.clear();
        *done += table.rows as u64;
        task.progress(*done.min(total), *total).await;
        Ok(())
    }

    /// Takes the rows that a helper wrote, after some of its own.
    fn append(&mut self, written: Written, piece: Option<Box<dyn Any>>) -> Result<()> {
        self.appended.guarded += written.guarded;
        self.appended.as_bytes.extend(written.as_bytes);
        piece.map_or(Ok(()), |piece| self.progress.task.append(piece))
    }

    fn end(mut self, reader: &mut RowReader) -> Result<Written> {
        let guarded = self.appended.guarded + self.writer.end(&mut self.text);
        self.progress.write(&self.text)?;
        let demoted = [reader.demoted_fields(), self.appended.as_bytes].concat();
        let names = reader.table().columns.iter().map(|column| column.name.clone());
        Ok(Written { guarded, as_bytes: names.filter(|name| demoted.contains(name)).collect(), ..Written::default() })
    }
}

/// Writes rows that follow others, and so with nothing before or after them.
#[derive(Clone, Serialize, Deserialize)]
pub struct WriteRows {
    fields: Vec<FieldId>,
    format: ExportFormat,
}

impl Chore for WriteRows {
    const NAME: &'static str = "WriteRows";

    type Outcome = Written;

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Written> {
        Box::pin(async move {
            let mut reader = RowReader::new(pass.relation(), &self.fields, pass.span().into())?;
            let writer = TableWriter::resume(reader.table(), self.format);
            let mut output = Output::new(writer, Vec::new(), pass.task());
            while let Some(table) = reader.next().await? {
                output.write(table).await?;
            }
            Ok(Written {
                guarded: output.writer.end(&mut Vec::new()),
                as_bytes: reader.demoted_fields(),
                ..Written::default()
            })
        })
    }
}
