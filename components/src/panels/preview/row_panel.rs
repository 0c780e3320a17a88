//! The present row in full, beside the grid.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{Column, FieldId, Preview, PreviewRequest, RowWindow, Spelling, Summary, ask, units};

use super::Workbench;
use super::home::row_home;
use crate::client::{Attached, Ending};
use crate::state::{Job, Remote};
use crate::ui::{Grid, Sheet, alert, button, fresh, job_status, named, note, rich_value, visible};

/// A key that is held down asks for no rows on its way.
const RESTING_MS: u32 = 40;
const MOST_COLUMNS: usize = 200;

/// One row of the file, as it is meant and as it is stored.
struct Row {
    position: u64,
    meant: Preview,
    stored: Option<Preview>,
}

async fn read_row(
    remote: Remote,
    request: PreviewRequest,
    spellings: [Signal<Spelling>; 2],
    has_meanings: bool,
) -> Ending<Row> {
    let ask = |spelling| remote.spelled(spelling).ask(request.clone(), Attached::default(), None);
    let meant = ask(spellings[0]).await?;
    let stored = if has_meanings { ask(spellings[1]).await?.map(Some) } else { Ok(None) };
    Some(meant.and_then(|meant| Ok(Row { position: request.window.first(), meant, stored: stored? })))
}

impl Workbench {
    pub(super) fn row_panel(self, grid: Grid) -> AnyView {
        let summary = self.sheet.summary;
        let inspector = self.sheet.inspector;
        let position = Memo::new(move |_| {
            let picked = grid.picked.get().map(|(row, _)| row).filter(|row| self.sheet.position(*row).is_some());
            self.sheet
                .position(picked.unwrap_or_else(|| inspector.window().get().first()))
                .filter(|row| *row < summary.read_value().rows)
        });
        let fields = Memo::new(move |_| self.fields_to_show(grid));
        let job = Job::new(self.scope.remote);
        let has_meanings = summary.read_value().has_meanings;
        let spellings =
            [if has_meanings { Spelling::Meant } else { Spelling::Stored }, Spelling::Stored].map(Signal::stored);
        // The last row stays until the next is there, under its own number.
        let shown = RwSignal::new(None);
        Effect::new(move |_| {
            let Some(position) = position.get() else {
                job.reset();
                shown.set(None);
                return None;
            };
            let request = PreviewRequest::new(fields.get(), RowWindow::new(position, 1).ok()?);
            job.start_repeatable(move || {
                let request = request.clone();
                async move {
                    TimeoutFuture::new(RESTING_MS).await;
                    read_row(job.remote, request, spellings, has_meanings).await
                }
            });
            Some(())
        });
        Effect::new(move |_| job.answer().map(|row| shown.set(Some(row))));
        let content = fresh(move || shown.get().map(|row| untrack(|| self.values(&summary.read_value(), &row))));
        let title = move || shown.get().map_or("Row".to_owned(), |row| format!("Row {}", units::count(row.position)));
        view! {
            <section class="pqi-stack pqi-row-panel" aria-label="Row panel" tabindex="0">
                <div class="pqi-row"><h3>{title}</h3> {button("Hide", "pqi-quiet pqi-end", move || self.shows_row.set(false))}</div>
                <div class="pqi-late">{job_status(self.scope, *job, "Reading the row")}</div>
                {content}
            </section>
        }
        .into_any()
    }

    /// All columns, or of very many those around the present one.
    fn fields_to_show(self, grid: Grid) -> Vec<FieldId> {
        let summary = self.sheet.summary.get_value();
        let columns: Vec<_> = summary.columns().map(|(id, _)| id).collect();
        let present = grid.picked.get().and_then(|(_, column)| self.sheet.field(column));
        let page = present
            .map_or(0, |field| columns.partition_point(|column| *column <= field).saturating_sub(1) / MOST_COLUMNS);
        columns.chunks(MOST_COLUMNS).nth(page).unwrap_or_default().to_vec()
    }

    fn values(self, summary: &Summary, row: &Row) -> AnyView {
        let entry = |(index, (id, column)): (usize, (&FieldId, &Column))| {
            let field = &summary.fields[id.0];
            let label = field.meant_label.clone().unwrap_or(field.type_label.clone());
            let value = self.value(column, Spelling::Meant, row.position, label.starts_with("GEO"));
            let stored = row
                .stored
                .iter()
                .map(|stored| &stored.table.columns[index])
                .find(|stored| stored.cells != column.cells);
            let stored = stored.map(|stored| view! { <div class="pqi-stored"><span class="pqi-hint">"Stored"</span> {self.value(stored, Spelling::Stored, row.position, false)}</div> });
            view! { <div><dt>{visible(named(&column.name).to_owned())} <span class="pqi-type">{label}</span></dt> <dd>{value} {stored}</dd></div> }
        };
        let entries = row.meant.fields.iter().zip(&row.meant.table.columns).enumerate().map(entry).collect_view();
        let all = summary.columns().count();
        let rest = (all > MOST_COLUMNS).then(|| {
            note(
                "pqi-hint",
                format!(
                    "These are {} of {} columns, around the present one.",
                    row.meant.fields.len(),
                    units::count(all as u64)
                ),
            )
        });
        let home = summary.table().map(|_| row_home(self.scope, self.sheet.inspector, row.position));
        view! { {home} <dl>{entries}</dl> {rest} }.into_any()
    }

    fn value(self, column: &Column, spelling: Spelling, position: u64, is_geometry: bool) -> AnyView {
        let cell = column.cells.get(0);
        match (&column.failure, column.origin) {
            (Some(error), _) => alert(self.scope, error, None),
            (None, Some(origin)) if cell.start().is_some() => {
                let job = Job::new(self.scope.remote.spelled(Signal::stored(spelling)));
                job.request(ask::WholeValue { origin, row: position });
                let whole = fresh(move || job.answer().map(|value| untrack(|| rich_value(value.cell(), is_geometry))));
                (job_status(self.scope, *job, "Reading the whole value"), whole).into_any()
            }
            (None, _) => rich_value(cell, is_geometry),
        }
    }
}
