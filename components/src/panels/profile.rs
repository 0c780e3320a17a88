use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::Format::{Bound, Count, Plain, Share};
use parquet_inspector::model::{Filter, OwnedCell, Place, RowWriter, Summary, Table, units};

use super::duplicates::duplicates_form;
use super::profile_detail::{mean_words, profile_detail, remark_words, type_label};
use super::{follow_places, rows_panel};
use crate::state::Phase;
use crate::ui::{
    GridMemory, Scope, button, choice, disclosure, fresh, job_status, named, note, remembered_table, rounded_distinct,
};
use crate::{Inspector, ProfileScope};

/// While profiles come in, the table is made anew at most this often.
const RENEWAL_MS: u32 = 200;
const SCOPES: [(ProfileScope, &str); 2] =
    [(ProfileScope::Matches, "The filter’s matches"), (ProfileScope::File, "All rows")];

rows_panel! {
    /// Nulls, distinct values, extremes and remarks for every stored column. Each opens to its commonest values and
    /// its histogram, which lead to their rows. It also checks for duplicates.
    ProfilePanel, panel
}

fn panel(scope: Scope, inspector: Inspector, summary: &Arc<Summary>) -> AnyView {
    let leaves = summary.leaves.len();
    let lack = summary.incompleteness().map(|error| note("pqi-hint", error.to_string()));
    let summary = StoredValue::new(summary.clone());
    let filter = Memo::new(move |_| inspector.filter());
    let chosen = RwSignal::new(ProfileScope::Matches);
    let rows = Memo::new(move |_| if filter.read().is_empty() { ProfileScope::File } else { chosen.get() });
    let column = RwSignal::new(None);
    follow_places(inspector, move |place| match place {
        Place::Profile(leaf) => column.set(Some(leaf).filter(|leaf| *leaf < leaves)),
        Place::Profiles => column.set(None),
        _ => {}
    });
    let element = NodeRef::new();
    let size = crate::browser::size_of(element);
    // A panel that nobody sees must not read the file again for each filter.
    let is_seen = Memo::new(move |_| size.get()[0] > 0);
    let may_start = Memo::new(move |_| inspector.profiles_by_itself());
    let request =
        move |&(rows, column, is_seen, _): &(ProfileScope, Option<usize>, bool, bool), _: Option<&_>, _| match column {
            _ if !is_seen => {}
            Some(_) if inspector.profiles.job.phase() == Phase::Cancelled => {}
            Some(leaf) => inspector.profile_columns(rows, [leaf]),
            None => {
                inspector.profiles.hurry();
                inspector.offer_profiles(rows, 0..leaves);
            }
        };
    let subject = move || {
        filter.track();
        scope.remote.spelling.track();
        (rows.get(), column.get(), is_seen.get(), may_start.get())
    };
    Effect::watch(subject, request, true);

    let detail =
        fresh(move || column.get().map(|leaf| profile_detail(scope, inspector, summary.get_value(), rows.get(), leaf)));
    let duplicates = Callback::new(move |()| duplicates_form(inspector, summary.get_value()));
    let offer = move || {
        let is_waiting =
            !may_start.get() && inspector.profiles.job.phase() != Phase::Cancelled && column.get().is_none();
        is_waiting.then(|| {
            let why = note(
                "pqi-hint",
                "That reads all rows, which are many or on a server. A click on a column reads only that one.",
            );
            (button("Profile all columns", "pqi-button pqi-primary", move || inspector.allow_profiles()), why)
        })
    };
    let left = move || {
        let left = inspector.profiles.columns_left() as u64;
        (left > 1 && inspector.profiles.job.is_running())
            .then(|| note("pqi-hint pqi-busy", format!("{} to go", units::counted(left, "column"))))
    };
    view! {
        <div class="pqi-stack" node_ref=element>
            {lack}
            <div hidden=move || filter.read().is_empty()>{choice("Profile of", &SCOPES, chosen)}</div>
            <div class="pqi-row pqi-optional">{offer} {job_status(scope, *inspector.profiles.job, "Profiling")} {left}</div>
            <div class="pqi-stack" hidden=move || column.get().is_some()>
                {overview(scope, inspector, summary, rows, filter.into())}
                {disclosure("pqi-fold", "Check for duplicates".into_any(), false, duplicates)}
            </div>
            {detail}
        </div>
    }
    .into_any()
}

fn overview(
    scope: Scope,
    inspector: Inspector,
    summary: StoredValue<Arc<Summary>>,
    rows: Memo<ProfileScope>,
    filter: Signal<Filter>,
) -> AnyView {
    let renewal = Trigger::new();
    let is_due = StoredValue::new(false);
    let renew_soon = move || {
        if !std::mem::replace(&mut *is_due.write_value(), true) {
            wasm_bindgen_futures::spawn_local(async move {
                TimeoutFuture::new(RENEWAL_MS).await;
                if is_due.try_set_value(false).is_none() {
                    renewal.notify();
                }
            });
        }
    };
    Effect::watch(move || inspector.profiles.track(), move |_, _, _| renew_soon(), false);
    let memory = GridMemory::default();
    fresh(move || {
        renewal.track();
        filter.track();
        let rows = rows.get();
        Some(untrack(|| remembered_table(scope, Arc::new(table(inspector, &summary.read_value(), rows)), memory)))
    })
}

fn table(inspector: Inspector, summary: &Summary, rows: ProfileScope) -> Table {
    let columns = [
        ("Column", Plain),
        ("Type", Plain),
        ("Remarks", Plain),
        ("Nulls", Count),
        ("Share of nulls", Share),
        ("Distinct", Count),
        ("Distinct is", Plain),
        ("Min", Bound),
        ("Max", Bound),
        ("Mean", Plain),
        ("Commonest", Bound),
        ("Its count", Count),
        ("NaN", Count),
        ("Empty", Count),
    ];
    let mut table = Table::new("Column profiles", &columns);
    for leaf in 0..summary.leaves.len() {
        let mut row = table.row();
        row.link(Place::Profile(leaf)).cell(named(summary.leaf_name(leaf))).cell(type_label(inspector, summary, leaf));
        let profile = match inspector.profiles.get(rows, leaf) {
            Some(Ok(profile)) => profile,
            Some(Err(error)) => {
                row.cell(error.sentence());
                continue;
            }
            None => {
                row.cell("Not profiled yet");
                continue;
            }
        };
        row.cell(units::join(profile.remarks().map(remark_words)));
        row.cell(profile.nulls).share(profile.nulls, profile.nulls + profile.values);
        row.cell(rounded_distinct(&profile)).cell(if profile.distinct_is_exact {
            "exact"
        } else {
            "an estimate, ±2%"
        });
        let commonest = profile.top.first().filter(|top| top.count > 1);
        brief(&mut row, profile.min.as_ref());
        brief(&mut row, profile.max.as_ref());
        row.cell(profile.mean.and_then(|mean| mean_words(mean).parse::<f64>().ok()));
        brief(&mut row, commonest.map(|top| &top.value));
        row.cell(commonest.map(|top| top.count));
        row.cell(Some(profile.nans).filter(|nans| *nans > 0)).cell(Some(profile.empty).filter(|empty| *empty > 0));
    }
    table.without_blank_columns_after(columns.len() - 2)
}

/// A table with starts of values could not be sorted, so they are told in words.
fn brief(row: &mut RowWriter, value: Option<&OwnedCell>) {
    match value.and_then(|value| value.cell().start()) {
        Some((size, start)) => row.cell(format!("{start} ({size})")),
        None => row.cell(value),
    };
}
