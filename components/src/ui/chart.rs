//! Draws the engine's chart options with `chart.js`, which is loaded on first use.

use js_sys::{Function, Promise};
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::Curve;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Scope, note};
use crate::browser;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = import)]
    fn import_module(url: &str) -> Promise;

    type ChartModule;

    /// Gives the function that disposes of the chart.
    #[wasm_bindgen(method, catch)]
    fn draw(module: &ChartModule, element: &web_sys::HtmlElement, options: &str) -> Result<Function, JsValue>;
}

pub fn chart(scope: Scope, curve: Curve) -> AnyView {
    let element = NodeRef::<Div>::new();
    let has_failed = RwSignal::new(false);
    let options = curve.options;
    let theme = scope.remote.options.with_value(|options| options.theme);
    Effect::new(move |_| {
        let element = element.get()?;
        let options = options.clone();
        let dispose = StoredValue::new(None::<SendWrapper<Function>>);
        theme.track();
        // A dataset's view is replaced again and again during its scan, and drawing takes too long for that.
        if scope.inspector.is_none() && scope.remote.is_busy() {
            return None;
        }
        on_cleanup(move || _ = dispose.try_get_value().flatten().map(|dispose| dispose.call0(&JsValue::NULL)));
        wasm_bindgen_futures::spawn_local(async move {
            let module = JsFuture::from(import_module(&browser::absolute(&scope.remote.asset("chart.js")))).await;
            if !dispose.is_disposed() {
                let drawn = module.and_then(|module| module.unchecked_into::<ChartModule>().draw(&element, &options));
                has_failed.set(drawn.is_err());
                dispose.set_value(drawn.ok().map(SendWrapper::new));
            }
        });
        Some(())
    });
    view! {
        <div class="pqi-chart" role="img" aria-label=curve.title hidden=has_failed node_ref=element />
        {move || has_failed.get().then(|| note("pqi-fault", "The chart could not be loaded. The table has its points."))}
    }
    .into_any()
}
