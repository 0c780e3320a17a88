//! Any rows of any columns as a table. A failure belongs to its column.

use std::ops::Range;
use std::sync::Arc;

use super::Care;
use super::assemble::Assembler;
use super::leaf::Slice;
use crate::engine::budget::Charge;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::schema::Field;
use crate::engine::source::{batches, length};
use crate::engine::{Result, crash};
use crate::model::{Cells, Column, FieldId, Format, InspectError, Preview, PreviewRequest, Table, units};

/// A column and its slices, leaf by leaf.
struct Job<'a> {
    id: FieldId,
    field: &'a Field,
    slices: Vec<Slice>,
    /// Why its pages could not be found.
    failure: Option<InspectError>,
}

impl Job<'_> {
    fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().filter(|_| self.failure.is_none())
    }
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
        self.read_rows(&request.fields, first..total.min(first + request.window.rows()), &request.crashed).await
    }

    pub(crate) fn field(&self, id: FieldId) -> Result<&Field> {
        self.schema.fields.get(id.0).ok_or_else(|| InspectError::Invalid(format!("there is no field {}", id.0)))
    }

    pub(crate) async fn read_rows(
        &self,
        ids: &[FieldId],
        rows: Range<u64>,
        crashed: &[(FieldId, InspectError)],
    ) -> Result<Preview> {
        for _ in 0..2 {
            let preview = self.try_rows(ids, rows.clone(), crashed).await?;
            // A failure may be the fault of a shortcut to the pages, and its message must number the page.
            let mut is_worth_retrying = false;
            for (id, failure) in
                ids.iter().zip(&preview.table.columns).filter_map(|(id, column)| Some((id, column.failure.as_ref()?)))
            {
                let is_index_suspect = matches!(failure.cause(), InspectError::Inconsistent(_));
                for (group, _) in self.groups_of(rows.clone()) {
                    for leaf in self.field(*id)?.leaves.clone() {
                        is_worth_retrying |= self.distrust_shortcuts(ChunkId { group, leaf }, is_index_suspect);
                    }
                }
            }
            if !is_worth_retrying {
                return Ok(preview);
            }
        }
        self.try_rows(ids, rows, crashed).await
    }

    async fn try_rows(
        &self,
        ids: &[FieldId],
        rows: Range<u64>,
        crashed: &[(FieldId, InspectError)],
    ) -> Result<Preview> {
        let jobs = self.plan(ids, &rows, crashed).await?;
        let mut table = Table {
            title: "Preview".to_owned(),
            rows: length(&rows) as usize,
            first_row: Some(rows.start),
            ..Table::default()
        };
        let (mut warnings, mut held) = (Vec::new(), Vec::new());
        // Dictionaries are left out of the estimate, so only half of a batch is planned.
        for batch in
            batches(&jobs, |job| job.slices().flat_map(|slice| &slice.pages).map(|page| 2 * length(&page.bytes)).sum())
        {
            self.prefetch_slices(&batch.iter().flat_map(Job::slices).collect::<Vec<_>>()).await?;
            for job in batch {
                let mut column =
                    Column { type_label: job.field.type_label.clone(), ..Column::new(&job.field.name, Format::Data) };
                match self.read_field(job, length(&rows), &mut warnings).await {
                    Ok((cells, charge)) => {
                        column.cells = cells;
                        held.push(charge);
                    }
                    Err(error) if error.is_read_failure() => return Err(error),
                    Err(error) => column.failure = Some(error.at(|| format!("column “{}”", job.field.name))),
                }
                table.columns.push(column);
            }
        }
        self.estimate_needs(&jobs, &mut table).await;
        Ok(Preview { fields: ids.to_vec(), table: Arc::new(table), warnings })
    }

    async fn plan(
        &self,
        ids: &[FieldId],
        rows: &Range<u64>,
        crashed: &[(FieldId, InspectError)],
    ) -> Result<Vec<Job<'_>>> {
        let groups = self.groups_of(rows.clone());
        let mut jobs = Vec::new();
        for &id in ids {
            let field = self.field(id)?;
            let slices = |leaf| groups.clone().map(move |(group, rows)| Slice::new(ChunkId { group, leaf }, rows));
            let failure = crashed.iter().find(|(crashed, _)| *crashed == id).map(|(_, error)| error.clone());
            jobs.push(Job { id, field, slices: field.leaves.clone().flat_map(slices).collect(), failure });
        }
        let wanted: Vec<_> = jobs.iter().flat_map(Job::slices).map(|slice| (slice.id, slice.rows.clone())).collect();
        let mut located = self.locate(&wanted, Care::Quick).await?.into_iter();
        for job in jobs.iter_mut().filter(|job| job.failure.is_none()) {
            for (slice, pages) in job.slices.iter_mut().zip(&mut located) {
                match pages {
                    Ok(pages) => slice.pages = pages,
                    Err(error) => job.failure = job.failure.take().or(Some(error)),
                }
            }
        }
        Ok(jobs)
    }

    /// Decodes the field's stored columns one at a time, so that their pages need not fit together.
    async fn read_field(&self, job: &Job<'_>, rows: u64, warnings: &mut Vec<String>) -> Result<(Cells, Charge<'_>)> {
        job.failure.clone().map_or(Ok(()), Err)?;
        let (field, _reading) = (job.field, crash::Reading::new(job.id));
        let mut leaves: Vec<_> = field.leaves.clone().map(|leaf| self.nothing_decoded(leaf)).collect();
        for slice in &job.slices {
            self.decode_slice(slice, &mut leaves[slice.id.leaf - field.leaves.start], &|| crash::note(job.id)).await?;
        }
        let shape = self.schema.columns[field.column].project(&field.route);
        let (mut cells, mut charge) = (Cells::default(), self.budget.open());
        let mut assembler = Assembler::new(&self.schema, &shape, &leaves, &mut charge);
        assembler.rows(&shape, rows, &mut cells)?;
        if assembler.demoted > 0 {
            let values = units::counted(assembler.demoted, "value");
            warnings.push(format!(
                "Column “{}” has {values} not valid for its type (text must be UTF-8), shown as bytes.",
                field.name
            ));
        }
        let ignored = field.leaves.clone().filter_map(|leaf| self.schema.ignored_annotation(leaf));
        warnings.extend(ignored.map(|reason| format!("Column “{}”: {reason}.", field.name)));
        Ok((cells, charge))
    }

    /// Raises the figure of each refusal to one for the whole window.
    async fn estimate_needs(&self, jobs: &[Job<'_>], table: &mut Table) {
        let (mut needs, mut refused) = (Vec::new(), 0);
        for (job, column) in jobs.iter().zip(&table.columns) {
            if let Some(needed) = column.failure.as_ref().and_then(InspectError::needed_budget) {
                refused = needed.max(refused);
                needs.push(self.need_of(&job.slices).await);
            }
        }
        let enough = self.enough_for(&needs, refused);
        for failure in table.columns.iter_mut().filter_map(|column| column.failure.as_mut()) {
            if let InspectError::At { cause, .. } = failure
                && let InspectError::OverBudget { needed, .. } = &mut **cause
            {
                *needed = enough;
            }
        }
    }
}
