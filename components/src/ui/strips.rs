//! Value ranges, one strip to a row group or page.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Strip, Strips, units};

use super::{Scope, button};

const AT_ONCE: usize = 60;

fn percent(fraction: f32) -> String {
    let hundredths = (fraction * 10_000.0).round() as u32;
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}

pub fn strips(scope: Scope, ranges: Strips) -> AnyView {
    let ranges = Arc::new(ranges);
    let first = RwSignal::new(0);
    let title = ranges.title.clone();
    let [low, high] = ranges.ends.clone();
    let count = ranges.strips.len();
    let rows = move || {
        let marks =
            || ranges.marks.iter().map(|at| view! { <span class="pqi-mark" style:left=percent(*at) /> }).collect_view();
        let row = |Strip { label, description, span, is_skipped, place }: Strip| {
            let description = format!("{label}: {description}{}", if is_skipped { " (can be skipped)" } else { "" });
            let bar = span.map(
                |[from, to]| view! { <span class="pqi-span" style:left=percent(from) style:right=percent(1.0 - to) /> },
            );
            view! {
                <button type="button" class=if is_skipped { "pqi-strip pqi-skipped" } else { "pqi-strip" } title=description.clone() aria-label=description
                    on:click=move |_| scope.go.run(place)>
                    <span>{label}</span>
                    <span class="pqi-track">{bar} {span.is_none().then_some("no usable bounds")} {marks()}</span>
                </button>
            }
        };
        ranges.strips.iter().skip(first.get()).take(AT_ONCE).cloned().map(row).collect_view()
    };
    let pager = (count > AT_ONCE).then(|| {
        let position = move || format!("{} to {} of {}", first.get() + 1, count.min(first.get() + AT_ONCE), units::count(count as u64));
        view! {
            {button("Earlier", "pqi-quiet", move || first.update(|first| *first = first.saturating_sub(AT_ONCE)))}
            <span>{position}</span>
            {button("Later", "pqi-quiet", move || first.update(|first| *first += if *first + AT_ONCE < count { AT_ONCE } else { 0 }))}
        }
    });
    view! {
        <figure class="pqi-strips">
            <figcaption class="pqi-row pqi-hint"><span>{title}</span> {pager}</figcaption>
            <div class="pqi-strip-list">{rows}</div>
            <div class="pqi-axis"><span>{low}</span><span>{high}</span></div>
        </figure>
    }
    .into_any()
}
