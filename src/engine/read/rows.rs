//! Any rows of any columns as a table. A failure belongs to its column.

use std::ops::Range;
use std::sync::Arc;

use super::assemble::Assembler;
use super::leaf::Slice;
use crate::engine::budget::Charge;
use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::schema::Field;
use crate::engine::source::{batches, length};
use crate::engine::{Result, crash};
use crate::model::{Cells, Column, FieldId, Format, InspectError, Preview, PreviewRequest, Table, units};

/// A column and its slices, leaf by leaf.
struct Job<'a> {
    id: FieldId,
    field: &'a Field,
    slices: Result<Vec<Slice>>,
}

impl Job<'_> {
    fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().flatten()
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
        self.estimate_needs(&jobs, &mut table);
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
            let slice = |leaf| {
                groups.clone().map(move |(group, rows)| Slice { id: ChunkId { group, leaf }, rows, pages: Vec::new() })
            };
            let slices = match crashed.iter().find(|(crashed, _)| *crashed == id) {
                Some((_, error)) => Err(error.clone()),
                None => Ok(field.leaves.clone().flat_map(slice).collect()),
            };
            jobs.push(Job { id, field, slices });
        }
        let wanted: Vec<_> = jobs.iter().flat_map(Job::slices).map(|slice| (slice.id, slice.rows.clone())).collect();
        let mut located = self.locate(&wanted).await?.into_iter();
        for job in &mut jobs {
            let Ok(slices) = &mut job.slices else { continue };
            let pages: Vec<_> = located.by_ref().take(slices.len()).collect();
            if let Err(error) =
                slices.iter_mut().zip(pages).try_for_each(|(slice, pages)| pages.map(|pages| slice.pages = pages))
            {
                job.slices = Err(error);
            }
        }
        Ok(jobs)
    }

    /// Decodes the field's stored columns one at a time, so that their pages need not fit together.
    async fn read_field(&self, job: &Job<'_>, rows: u64, warnings: &mut Vec<String>) -> Result<(Cells, Charge<'_>)> {
        let (field, slices) = (job.field, job.slices.as_ref().map_err(Clone::clone)?);
        let _reading = crash::Reading::new(job.id);
        let mut leaves: Vec<_> = field.leaves.clone().map(|leaf| self.nothing_decoded(leaf)).collect();
        for slice in slices {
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

    /// A refusal knows only the step that failed. This raises its figure to one that should let the
    /// whole window through, so that allowing it once is enough.
    fn estimate_needs(&self, jobs: &[Job], table: &mut Table) {
        let needs = jobs.iter().zip(&table.columns).filter_map(|(job, column)| {
            let refused = column.failure.as_ref()?.needed_budget()?;
            let declared = |slice: &Slice| {
                let chunk = self.detailed(slice.id);
                let bytes =
                    unsigned(chunk.uncompressed_size().max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0)));
                (bytes as f64 * length(&slice.rows) as f64 / self.rows_in(slice.id.group) as f64) as u64
            };
            // The values are held once as decoded and once as spelled.
            let window = job.slices().map(declared).fold(0, u64::saturating_add).saturating_mul(2);
            Some((refused, window))
        });
        let (refused, windows) =
            needs.fold((0, 0u64), |(most, sum), (refused, window)| (refused.max(most), sum.saturating_add(window)));
        let enough =
            refused.max(self.budget.charged().saturating_add(windows)).saturating_add(windows / 8).min(u64::MAX / 2);
        let enough = enough.max(self.budget.limit() * 3 / 2).next_multiple_of(1 << 20);
        for failure in table.columns.iter_mut().filter_map(|column| column.failure.as_mut()) {
            if let InspectError::At { cause, .. } = failure
                && let InspectError::OverBudget { needed, .. } = &mut **cause
            {
                *needed = enough;
            }
        }
    }
}
