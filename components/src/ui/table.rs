//! A table with search, sorting, copy and downloads. The grid does the showing.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Delimited, FieldId, Formulas, Query, Table, units};
use wasm_bindgen_futures::spawn_local;

use super::detail::cell_dialog;
use super::grid::{Grid, GridMemory, Sort};
use super::tree::owned;
use super::{Scope, button};
use crate::browser;

/// Long work on a table pauses after about this many cells.
const CELLS_AT_ONCE: usize = 40_000;

/// The positions of the rows on show, in order.
pub type Order = Arc<Vec<u32>>;

fn slices<'a>(table: &Table, rows: &'a [u32]) -> impl Iterator<Item = impl Iterator<Item = usize> + use<'a>> + use<'a> {
    rows.chunks((CELLS_AT_ONCE / table.columns.len().max(1)).max(1)).map(|rows| rows.iter().map(|row| *row as usize))
}

/// The rows that hold `needle`, sorted. Gives `None` as soon as they are no longer wanted.
async fn arrange(table: &Table, needle: &str, sort: Option<Sort>, is_wanted: impl Fn() -> bool) -> Option<Order> {
    let mut rows: Vec<u32> = (0..table.rows as u32).collect();
    if !needle.is_empty() {
        let mut found = Vec::new();
        for (index, slice) in slices(table, &rows).enumerate() {
            if index % 4 == 3 {
                browser::breathe().await;
                is_wanted().then_some(())?;
            }
            found.extend(slice.filter(|row| table.row_matches(*row, needle)).map(|row| row as u32));
        }
        rows = found;
    }
    sort.inspect(|sort| table.sort(&mut rows, sort.column, sort.is_descending));
    is_wanted().then(|| Arc::new(rows))
}

#[derive(Clone, Copy, PartialEq)]
enum Export {
    Copy(Formulas),
    Csv(Formulas),
    Json,
}

/// Gives what to say and how many fields were guarded, or `None` once the table is no longer shown.
async fn export(
    scope: Scope,
    shown: StoredValue<Arc<Table>>,
    rows: &[u32],
    kind: Export,
) -> Option<(&'static str, u64)> {
    let table = &*shown.try_get_value()?;
    let (mut text, mut writer) = match kind {
        Export::Json => (b"[".to_vec(), None),
        Export::Csv(formulas) => (Vec::new(), Some(Delimited::csv(formulas))),
        Export::Copy(formulas) => (Vec::new(), Some(Delimited::tsv(formulas))),
    };
    writer.iter_mut().for_each(|writer| writer.write_header(table, &mut text));
    for (index, slice) in slices(table, rows).enumerate() {
        if index > 0 {
            browser::breathe().await;
            (!shown.is_disposed()).then_some(())?;
        }
        match &mut writer {
            Some(writer) => writer.write_rows(table, slice, &mut text),
            None => table.write_json_items(slice, &mut text),
        }
    }
    let save = |suffix, mime, text: &[u8]| {
        browser::download(
            &scope.download_name(&table.title, suffix),
            gloo_file::Blob::new_with_options(text, Some(mime)),
        )
    };
    match kind {
        Export::Copy(_) => {
            return Some((
                browser::copy(&String::from_utf8_lossy(&text)).await,
                writer.map_or(0, |writer| writer.guarded),
            ));
        }
        Export::Csv(_) => save("csv", "text/csv;charset=utf-8", &text),
        Export::Json => save("json", "application/json", Table::close_json(text).as_bytes()),
    }
    Some(("", writer.map_or(0, |writer| writer.guarded)))
}

/// The buttons for copy and download, and what there is to say after one was used.
pub fn table_exports(scope: Scope, table: Arc<Table>, order: Signal<Order>, is_preview: bool) -> [AnyView; 2] {
    let (outcome, guarded) = (RwSignal::new(""), RwSignal::new(None));
    let (title, is_empty) = (table.title.clone(), table.readable().next().is_none());
    let table = StoredValue::new(table);
    let run = move |kind| {
        let rows = order.get_untracked();
        spawn_local(async move {
            let Some((said, count)) = export(scope, table, &rows, kind).await else { return };
            outcome.try_set(said);
            guarded.try_set((count > 0).then_some((count, kind)));
        });
    };
    let action = |label: &'static str, short: &'static str, kind| {
        let (text, name) = if is_preview {
            (label, None)
        } else {
            (
                short,
                Some(format!(
                    "{title}: {}",
                    if short == "Copy" { "copy".to_owned() } else { format!("save as {short}") }
                )),
            )
        };
        view! { <button type="button" class="pqi-quiet" aria-label=name disabled=is_empty on:click=move |_| run(kind)>{text}</button> }
    };
    let buttons = view! {
        <div class="pqi-row pqi-end pqi-tight">
            <span class="pqi-hint" aria-live="polite">{outcome}</span>
            {[action("Copy", "Copy", Export::Copy(Formulas::Guard)), action("Download CSV", "CSV", Export::Csv(Formulas::Guard)), action("Download JSON", "JSON", Export::Json)]}
        </div>
    };
    let notice = move || {
        let (count, kind) = guarded.get()?;
        let (label, unguarded) = if matches!(kind, Export::Copy(_)) {
            ("Copy unguarded", Export::Copy(Formulas::Keep))
        } else {
            ("Download unguarded CSV", Export::Csv(Formulas::Keep))
        };
        Some(
            view! { <div class="pqi-alert pqi-note">{guard_notice(count)} {button(label, "pqi-button", move || run(unguarded))}</div> },
        )
    };
    [buttons.into_any(), view! { <div class="pqi-live" aria-live="polite">{notice}</div> }.into_any()]
}

pub fn guard_notice(fields: u64) -> AnyView {
    super::note(
        "pqi-text",
        format!(
            "{} that a spreadsheet would run as a formula got a leading apostrophe.",
            units::counted(fields, "field")
        ),
    )
}

/// `preview` has the field of each column, and what to keep from one window to the next.
pub fn data_table(scope: Scope, table: Arc<Table>, preview: Option<(Vec<FieldId>, GridMemory)>) -> AnyView {
    let (search, sort, opened) =
        (RwSignal::new(String::new()), RwSignal::new(None), RwSignal::new(None::<(usize, usize)>));
    let (order, revision) =
        (RwSignal::new(Arc::new((0..table.rows as u32).collect::<Vec<_>>())), StoredValue::new(0u32));
    let (stored, total, title) = (StoredValue::new(table.clone()), table.rows as u64, table.title.clone());
    let rearrange = move |(needle, sort): &(String, Option<Sort>), _: Option<&_>, _| {
        revision.update_value(|revision| *revision += 1);
        let (table, needle, sort, own) = (stored.get_value(), needle.clone(), *sort, revision.get_value());
        spawn_local(async move {
            _ = arrange(&table, &needle, sort, || revision.try_get_value() == Some(own))
                .await
                .map(|rows| order.set(rows))
        });
    };
    Effect::watch(move || (search.get().trim().to_lowercase(), sort.get()), rearrange, false);

    let (fields, memory) = preview.unzip();
    let is_preview = fields.is_some();
    let [buttons, notice] = table_exports(scope, table.clone(), order.into(), is_preview);
    let counts = move || match order.with(|rows| rows.len() as u64) {
        shown if shown == total => units::counted(total, "row"),
        shown => format!("{} of {}", units::count(shown), units::counted(total, "row")),
    };
    let lead = if is_preview {
        let first = table.first_row.unwrap_or(0);
        let (last, columns) =
            (units::count(first + total.max(1) - 1), units::counted(table.columns.len() as u64, "column"));
        view! { <p class="pqi-lead" aria-live="polite">{format!("Rows {}–{last} · {columns}", units::count(first))}</p> }.into_any()
    } else {
        view! {
            <input type="search" class="pqi-search" hidden=total == 1 placeholder="Search" aria-label=format!("Search {title}") on:input=move |event| search.set(event_target_value(&event)) />
            <span class="pqi-hint" aria-live="polite">{counts}</span>
        }
        .into_any()
    };
    let detail = move || {
        let ((row, column), table) = (opened.get()?, stored.get_value());
        let (position, name) = (table.first_row.map(|first| first + row as u64), &table.columns[column].name);
        let title = position.map_or(name.clone(), |position| format!("{name}, row {}", units::count(position)));
        let query = fields.as_ref().zip(position).map(|(fields, position)| Query::Cell(fields[column], position));
        Some(untrack(|| {
            cell_dialog(
                scope,
                title,
                owned(table.columns[column].cells.get(row)),
                query,
                Callback::new(move |()| opened.set(None)),
            )
        }))
    };
    let grid = Grid {
        scope,
        table: stored,
        order: order.into(),
        sort: (!is_preview).then_some(sort),
        memory: memory.unwrap_or_default(),
        opened,
    };
    view! { <div class="pqi-table"><div class="pqi-row">{lead} {buttons}</div> {notice} {grid.view()} {detail}</div> }
        .into_any()
}
