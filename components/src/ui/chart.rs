//! Cumulative shares beside the diagonal. charming builds the options; `chart.js` draws them.

use charming::Chart;
use charming::component::{Axis, Grid, Legend};
use charming::element::{AxisLabel, AxisType, LineStyle, LineStyleType, NameLocation, Tooltip, Trigger};
use charming::series::Line;
use js_sys::{Function, Promise};
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::Curve;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Scope, note};
use crate::browser;

/// More points than this are drawn as a line alone.
const MARKED_POINTS: usize = 100;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = import)]
    fn import_module(url: &str) -> Promise;

    type ChartModule;

    /// Gives the function that disposes of the chart.
    #[wasm_bindgen(method, catch)]
    fn draw(module: &ChartModule, element: &web_sys::HtmlElement, options: &str) -> Result<Function, JsValue>;
}

fn options(curve: &Curve) -> String {
    let axis = |name: &str| {
        let axis =
            Axis::new().type_(AxisType::Value).min(0).max(100).axis_label(AxisLabel::new().formatter("{value}%"));
        axis.name(name).name_location(NameLocation::Middle)
    };
    let points = std::iter::once(vec![0.0, 0.0]).chain(curve.points.iter().map(|point| point.to_vec())).collect();
    let diagonal =
        Line::new().name("Equal share").show_symbol(false).line_style(LineStyle::new().type_(LineStyleType::Dashed));
    let chart = Chart::new()
        .grid(Grid::new().left(64).right(24).top(40).bottom(52))
        .legend(Legend::new().top(4))
        .tooltip(Tooltip::new().trigger(Trigger::Item))
        .x_axis(axis(&curve.axes[0]).name_gap(30))
        .y_axis(axis(&curve.axes[1]).name_gap(46))
        .series(Line::new().name(&curve.series).show_symbol(curve.points.len() <= MARKED_POINTS).data(points))
        .series(diagonal.data(vec![vec![0, 0], vec![100, 100]]));
    serde_json::to_string(&chart).unwrap_or_default()
}

pub fn chart(scope: Scope, curve: Curve) -> AnyView {
    let (element, has_failed, options) = (NodeRef::<Div>::new(), RwSignal::new(false), options(&curve));
    let theme = scope.remote.options.with_value(|options| options.theme);
    Effect::new(move |_| {
        let (element, options, dispose) =
            (element.get()?, options.clone(), StoredValue::new(None::<SendWrapper<Function>>));
        theme.track();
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
