//! The rows of the file as a grid's sheet.

use std::ops::Range;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, ExportRequest, FieldId, Formulas, Spelling, Summary};

use super::pieces::Pieces;
use crate::Inspector;
use crate::client::Ending;
use crate::state::Run;
use crate::ui::{Gutter, Head, Sheet, Spot, copied_text};

#[derive(Clone, Copy)]
pub struct FileSheet {
    pub inspector: Inspector,
    pub summary: StoredValue<Arc<Summary>>,
    pub pieces: Pieces,
    pub pins: RwSignal<Vec<FieldId>>,
    /// The selected fields, the pinned ones first.
    pub fields: Memo<Vec<FieldId>>,
}

impl FileSheet {
    pub fn new(inspector: Inspector, summary: Arc<Summary>) -> Self {
        let pins = RwSignal::<Vec<FieldId>>::default();
        let known = summary.fields.len();
        let fields = Memo::new(move |_| {
            let mut fields = inspector.selection().get();
            fields.retain(|field| field.0 < known);
            let pins = pins.read();
            fields.sort_by_key(|field| pins.iter().position(|pin| pin == field).unwrap_or(usize::MAX));
            fields
        });
        Self { inspector, summary: StoredValue::new(summary), pieces: Pieces::new(inspector), pins, fields }
    }

    pub fn field(self, column: usize) -> Option<FieldId> {
        self.fields.read().get(column).copied()
    }

    /// The stored column that holds all the values of a column.
    pub fn only_leaf(self, column: usize) -> Option<usize> {
        let leaves = self.summary.read_value().fields[self.field(column)?.0].leaves.clone();
        (leaves.len() == 1).then_some(leaves.start)
    }
}

impl Sheet for FileSheet {
    fn heads(&self) -> Arc<[Head]> {
        let summary = self.summary.get_value();
        let is_meant = !self.inspector.shows_stored_values().get();
        let is_spelled_as_meant = self.inspector.remote.spelling.get() == Spelling::Meant;
        let head = |id: &FieldId| {
            let field = &summary.fields[id.0];
            let label = field.meant_label.as_ref().filter(|_| is_meant).unwrap_or(&field.type_label);
            let is_retyped = is_spelled_as_meant && !label.starts_with(&field.type_label);
            let leaf = summary.leaves.get(field.leaves.start).filter(|leaf| leaf.type_label == field.type_label);
            let is_numeric =
                if is_retyped { label.contains("INT128") } else { leaf.is_some_and(|leaf| leaf.is_numeric) };
            Head { name: field.name.clone(), type_label: label.clone(), is_numeric }
        };
        self.fields.read().iter().map(head).collect()
    }

    fn wanted_widths(&self) -> Vec<i32> {
        let widths = self.pieces.widths.read();
        self.fields.read().iter().map(|field| widths.get(field).copied().unwrap_or(0)).collect()
    }

    fn rows(&self) -> u64 {
        self.inspector.listed_rows()
    }

    fn gutter(&self) -> Gutter {
        Gutter::Positions(self.summary.read_value().rows)
    }

    fn spot(&self, row: u64, column: usize) -> Option<Spot> {
        self.pieces.spot(row, self.field(column)?)
    }

    fn tabbed_text(
        &self,
        rows: Range<u64>,
        columns: Range<usize>,
        job: Run,
    ) -> LocalBoxFuture<'static, Ending<String>> {
        let fields = self.fields.read()[columns].to_vec();
        let request = ExportRequest {
            fields,
            rows,
            listing: self.pieces.listing.get(),
            format: ExportFormat::Tsv(Formulas::Guard),
        };
        Box::pin(async move {
            match job.ask_for_file(request).await? {
                Ok((_, file)) => copied_text(file).await,
                Err(error) => Some(Err(error)),
            }
        })
    }

    fn position(&self, row: u64) -> Option<u64> {
        self.pieces.position(row)
    }

    fn pinned(&self) -> usize {
        let pins = self.pins.read();
        self.fields.read().iter().take_while(|field| pins.contains(field)).count()
    }

    fn has_pictures(&self) -> bool {
        self.pieces.has_pictures.get()
    }
}
