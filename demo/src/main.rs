//! The standalone page.

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos_parquet_inspector::ParquetInspector;

fn main() {
    let main = document().query_selector("main").ok().flatten().expect("index.html has a main element");
    leptos::mount::mount_to(main.unchecked_into(), || view! { <ParquetInspector class="demo" history=true /> })
        .forget();
}
