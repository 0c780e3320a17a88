//! What can be asked of any rows: those of a file, of a table, or of the differences between two.

use std::ops::Range;
use std::rc::Rc;

use super::Result;
use super::analysis::profile;
use super::io::{Collector, Task};
use super::present::preview_of;
use super::scan::{
    Chore, Errand, Lister, Patience, Predicate, Relation, RowReader, export, export_columns, read_positions,
    read_window, whole_value, window_rows,
};
use crate::model::{
    ColumnsExport, Condition, ExportRequest, FieldId, Filter, Listing, MatchCount, OwnedCell, Preview, PreviewRequest,
    Profile, RowWindow, Spelling, Table, Written, ask,
};

/// Rows to show, filter, sort, profile and export.
///
/// Any number of its methods can be under way at once. To cancel one, drop its future.
#[derive(Clone)]
pub struct Records {
    relation: Rc<dyn Relation>,
    lister: Rc<Lister>,
    /// The files whose rows are missing.
    unreadable_files: u64,
}

impl Records {
    pub(super) fn new(relation: Rc<dyn Relation>, unreadable_files: u64) -> Self {
        Self { lister: Rc::new(Lister::new(relation.clone())), relation, unreadable_files }
    }

    /// The same rows, whose values are spelled this way. The two share their budget and all that they have read.
    pub fn spelled(&self, spelling: Spelling) -> Result<Self> {
        Ok(Self { relation: self.lister.relation(spelling)?, ..self.clone() })
    }

    /// Lets one value, or one page that cannot be streamed, take this many bytes. All else stays within the budget.
    pub fn allow(&self, budget: u64) {
        self.relation.budget().set_limit(budget);
    }

    /// How many there are.
    pub fn rows(&self) -> u64 {
        self.relation.rows()
    }

    /// Decodes a window. One that passes the end gives the remaining rows.
    pub async fn preview(&self, request: &PreviewRequest) -> Result<Preview> {
        self.preview_with(request, &Collector::default()).await
    }

    /// As [`Self::preview`], and tells `task` how its filter and its sort get on.
    pub async fn preview_with(&self, request: &PreviewRequest, task: &dyn Task) -> Result<Preview> {
        if request.listing.is_whole_file() {
            return self.window(request).await;
        }
        let patience = if request.takes_first_matches { Patience::FirstRow } else { Patience::AllRows };
        let positions = self.lister.list(&request.listing)?.positions(request.window.range(), patience, task).await?;
        let window = read_positions(&*self.relation, &request.fields, &positions, &request.crashed).await?;
        Ok(preview_of(self.relation.schema(), &request.fields, window))
    }

    /// As [`Self::preview`], whatever the request's filter and order. A program that needs no more links no scan.
    pub async fn window(&self, request: &PreviewRequest) -> Result<Preview> {
        let rows = window_rows(request.window, self.rows())?;
        let window = read_window(&*self.relation, &request.fields, &rows.into(), &request.crashed).await?;
        Ok(preview_of(self.relation.schema(), &request.fields, window))
    }

    /// Hands these rows to `take` with every value whole, a small table at a time. Fails if any column does.
    pub async fn read_rows(&self, fields: &[FieldId], rows: Range<u64>, mut take: impl FnMut(&Table)) -> Result<()> {
        let existing = rows.start.min(self.rows())..rows.end.min(self.rows());
        let mut reader = RowReader::new(&*self.relation, fields, existing.into())?;
        while let Some(table) = reader.next().await? {
            take(table);
        }
        Ok(())
    }

    /// The whole value of a field at a row.
    pub async fn value(&self, field: FieldId, row: u64) -> Result<OwnedCell> {
        whole_value(&*self.relation, field, row).await
    }

    /// Writes the rows to `task`. Fails if any column does, and what was written by then must be thrown away.
    pub async fn export(&self, request: &ExportRequest, task: &dyn Task) -> Result<Written> {
        let written = export(&*self.relation, &self.lister, request, task).await?;
        Ok(Written { unreadable_files: self.unreadable_files, ..written })
    }

    /// As [`Self::export`], for the columns and rows of a window.
    pub async fn export_columns(&self, request: &ColumnsExport, task: &dyn Task) -> Result<Written> {
        let written = export_columns(&*self.relation, request, task).await?;
        Ok(Written { unreadable_files: self.unreadable_files, ..written })
    }

    /// Fails if a condition does not fit its column.
    pub fn check_conditions(&self, conditions: &[Condition]) -> Result<()> {
        Predicate::all(self.relation.schema(), conditions).map(drop)
    }

    /// How many rows meet a filter. What was found out for the last filter is kept.
    pub async fn count_matches(&self, filter: &Filter, task: &dyn Task) -> Result<MatchCount> {
        let matches = self.lister.matches(filter)?;
        matches.find(u64::MAX, task).await?;
        Ok(MatchCount { unreadable_files: self.unreadable_files, ..matches.count() })
    }

    /// As [`Self::count_matches`], but it gives what is known after one more short step.
    pub async fn count_further(&self, filter: &Filter, task: &dyn Task) -> Result<MatchCount> {
        let matches = self.lister.matches(filter)?;
        matches.advance(task).await?;
        Ok(MatchCount { unreadable_files: self.unreadable_files, ..matches.count() })
    }

    /// Where the rows of a window are among all.
    pub async fn positions(&self, listing: &Listing, window: RowWindow, task: &dyn Task) -> Result<Vec<u64>> {
        self.lister.list(listing)?.positions(window.range(), Patience::AllRows, task).await
    }

    pub(super) async fn run<C: Chore>(&self, errand: &Errand<C>, task: &dyn Task) -> Result<C::Outcome> {
        errand.run(&*self.relation, task).await
    }

    /// What the values of one stored column are like, in the rows that meet a filter.
    pub async fn profile(&self, leaf: usize, filter: &Filter, task: &dyn Task) -> Result<Profile> {
        self.profile_of(&ask::ProfileOf { leaf, filter: filter.clone(), is_awaited: true }, task).await
    }

    pub(super) async fn profile_of(&self, request: &ask::ProfileOf, task: &dyn Task) -> Result<Profile> {
        let pass = self.lister.pass(&*self.relation, &request.filter, task).await?;
        let profile = profile(&if request.is_awaited { pass } else { pass.alone() }, request.leaf).await?;
        Ok(Profile { unreadable_files: self.unreadable_files, ..profile })
    }
}
