use std::ops::Range;
use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use parquet_inspector::model::{Part, PartKind, Query, ask, units};

use super::file_panel;
use crate::state::{Job, Phase};
use crate::ui::{Scope, button, job_status, query_view};

const NARROWEST_BYTES: u64 = 64;

file_panel! {
    /// A zoomable picture of the file's bytes, with totals. Clicking a part opens it.
    FileLayout, |scope, _, summary| (picture(scope, summary.size), query_view(scope, Query::LayoutTotals)).into_any()
}

fn kind_class(kind: PartKind) -> &'static str {
    ["pqi-data-part", "pqi-dictionary-part", "pqi-index-part", "pqi-bloom-part", "pqi-footer-part", "pqi-gap-part"]
        [kind as usize]
}

fn describe(part: &Part) -> String {
    format!("{} · {} at byte {}", part.label, units::bytes(part.end - part.start), units::count(part.start))
}

fn picture(scope: Scope, size: u64) -> AnyView {
    let shown = RwSignal::new(0..size);
    let job = Job::new(scope.remote);
    let current = RwSignal::new(None::<usize>);
    Effect::new(move || job.request(ask::Layout(shown.get())));
    // The last parts stay while the next are asked for, so that zooming does not flicker.
    let parts = Memo::new(move |last: Option<&Arc<Vec<Part>>>| job.answer().or(last.cloned()).unwrap_or_default());
    let current_part = move || parts.with(|parts| parts.get(current.get()?).cloned());
    let look_at = move |middle: u64, len: u64| {
        let len = len.max(NARROWEST_BYTES).min(size);
        let start = middle.saturating_sub(len / 2).min(size - len);
        current.set(None);
        shown.set(start..start + len);
    };
    let extent = move || shown.with_untracked(|Range { start, end }| (start + (end - start) / 2, end - start));
    let zoom_in =
        move || look_at(untrack(current_part).map_or(extent().0, |part| part.start.midpoint(part.end)), extent().1 / 4);
    let zoom_out = move || look_at(extent().0, extent().1.saturating_mul(4));
    let open = move |part: Part| {
        part.place.map_or_else(
            || look_at(part.start.midpoint(part.end), (part.end - part.start) * 2),
            |place| scope.go.run(place),
        )
    };
    let on_key = move |event: KeyboardEvent| {
        let last = parts.with_untracked(|parts| parts.len()).saturating_sub(1);
        let at = current.get_untracked();
        match event.key().as_str() {
            "ArrowRight" => current.set(Some(at.map_or(0, |at| (at + 1).min(last)))),
            "ArrowLeft" => current.set(Some(at.map_or(last, |at| at.saturating_sub(1)))),
            "Enter" => {
                if let Some(part) = untrack(current_part) {
                    open(part);
                }
            }
            "+" => zoom_in(),
            "-" => zoom_out(),
            _ => return,
        }
        event.prevent_default();
    };
    let blocks = move || {
        let Range { start, end } = shown.get();
        let percent = |bytes: u64| {
            let millionths = units::millionths(bytes, end - start);
            format!("{}.{:04}%", millionths / 10_000, millionths % 10_000)
        };
        let block = |(index, part): (usize, Part)| {
            let [from, to] = [part.start, part.end].map(|offset| offset.clamp(start, end));
            view! {
                <span class=kind_class(part.kind) class:pqi-active=move || current.get() == Some(index) style:left=percent(from - start) style:width=percent(to - from)
                    on:pointerenter=move |_| current.set(Some(index)) on:click=move |_| open(part.clone()) />
            }
        };
        parts.get().iter().cloned().enumerate().map(block).collect_view()
    };
    let has_trouble = move || matches!(job.phase(), Phase::Failed(_) | Phase::Cancelled);
    view! {
        <div class="pqi-row pqi-tight">
            {button("Zoom in", "pqi-button", zoom_in)}
            {button("Zoom out", "pqi-button", zoom_out)}
            {button("Earlier", "pqi-button", move || look_at(extent().0.saturating_sub(extent().1 / 2), extent().1))}
            {button("Later", "pqi-button", move || look_at(extent().0 + extent().1 / 2, extent().1))}
            {button("Whole file", "pqi-button", move || look_at(0, size))}
        </div>
        <div>
            <div class="pqi-layout" role="application" tabindex="0" on:keydown=on_key
                aria-label="The file's bytes. Arrow keys pick a part, Enter opens it, plus and minus zoom.">{blocks}</div>
            <div class="pqi-axis"><span>"Byte " {move || units::count(shown.get().start)}</span><span>{move || units::count(shown.get().end)}</span></div>
        </div>
        <p class="pqi-text" aria-live="polite">{move || current_part().map_or("Point at a part to name it, and click to open it. Parts too small to see are merged, in the colour of most of their bytes.".to_owned(), |part| describe(&part))}</p>
        <div class="pqi-row pqi-legend">{PartKind::ALL.map(|kind| view! { <span><i class=kind_class(kind) /> {kind.label()}</span> })}</div>
        {move || has_trouble().then(|| job_status(scope, *job, "Reading"))}
    }
    .into_any()
}
