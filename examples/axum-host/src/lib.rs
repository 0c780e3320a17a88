//! A server-rendered page with two inspectors: one for the visitor's files, and one that the page feeds.

use std::sync::Arc;

use leptos::prelude::*;
use leptos_parquet_inspector::model::{InspectError, Preview, RowWindow, Summary, UrlSource};
use leptos_parquet_inspector::{FileSource, Panel, ParquetInspector};

const ASSETS: &str = "/parquet-inspector";

#[component]
pub fn App() -> impl IntoView {
    let (shows_uploads, file) = (RwSignal::new(true), RwSignal::new(None::<FileSource>));
    let log = RwSignal::new(Vec::<String>::new());
    let note = move |line| log.write().push(line);
    let on_inspected = move |summary: Arc<Summary>| note(format!("inspected {} rows", summary.rows));
    let on_previewed = move |preview: Arc<Preview>| note(format!("previewed from {}", preview.first_row()));
    let on_failed = move |error: InspectError| note(format!("failed as {}", error.kind().code()));
    view! {
        <main>
            <h1>"Reports"</h1>
            <label><input type="checkbox" checked on:change=move |event| shows_uploads.set(event_target_checked(&event)) /> "Show uploads"</label>
            <Show when=move || shows_uploads.get()>
                <section aria-label="Uploads"><ParquetInspector assets=ASSETS /></section>
            </Show>
            <section aria-label="Monthly report">
                <button on:click=move |_| file.set(Some(UrlSource::new(format!("{ASSETS}/sample.parquet")).into()))>"Load the report"</button>
                <button on:click=move |_| file.set(Some(b"<html>Sign in</html>".to_vec().into()))>"Load other bytes"</button>
                <button on:click=move |_| file.set(None)>"Unload"</button>
                <ParquetInspector
                    assets=ASSETS
                    file
                    panels=[Panel::Summary, Panel::Preview]
                    window=RowWindow::new(10, 5).unwrap_or_default()
                    on_inspected
                    on_previewed
                    on_failed
                />
                <p>{move || log.read().join("; ")}</p>
            </section>
        </main>
    }
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_body(App);
}
