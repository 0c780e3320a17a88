//! A client-rendered site at a sub-path. It lays out separate panels, and can show a whole widget beside them.

use leptos::prelude::*;
use leptos_parquet_inspector::model::{UrlSource, ask};
use leptos_parquet_inspector::{
    FilePicker, FileSource, Inspector, Options, ParquetInspector, PreviewPanel, SchemaCatalog, Theme,
};

fn main() {
    leptos::mount::mount_to_body(Catalog);
}

#[component]
fn Catalog() -> impl IntoView {
    let shows_stored = RwSignal::new(false);
    view! {
        <main>
            <h1>"Data catalog"</h1>
            <Workbench />
            <label><input type="checkbox" bind:checked=shows_stored /> "Show a stored file"</label>
            <Show when=move || shows_stored.get()><StoredFile /></Show>
        </main>
    }
}

#[component]
fn Workbench() -> impl IntoView {
    let inspector = Inspector::new(Options { theme: Theme::Light.into(), ..Options::default() });
    // Markup of our own, from a question to the engine.
    let largest = LocalResource::new(move || async move {
        inspector.summary().get()?;
        let columns = inspector.ask(ask::Columns).await.ok()?;
        Some(columns.first()?.path.clone())
    });
    view! {
        <section aria-label="Workbench">
            <FilePicker inspector />
            <p>{move || largest.get().flatten().map(|name| format!("Largest column: {name}"))}</p>
            <div class="workbench">
                <PreviewPanel inspector />
                <SchemaCatalog inspector />
            </div>
        </section>
    }
}

/// The file that the page's `?file=` names, on our own storage.
#[component]
fn StoredFile() -> impl IntoView {
    let url = location().search().ok().and_then(|query| Some(query.strip_prefix("?file=")?.to_owned()));
    let signed_in =
        |url| UrlSource::new(url).with_header("X-Team", "catalog").with_header("Authorization", "Bearer example");
    let file = url.map(|url| FileSource::from(signed_in(url)));
    view! { <section aria-label="Stored file"><ParquetInspector file theme=Theme::Light /></section> }
}
