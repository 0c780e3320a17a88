//! The browser's rules for time zones.

use std::cell::RefCell;
use std::collections::HashMap;

use js_sys::{Array, Function, JSON, Reflect};
use wasm_bindgen::prelude::*;

use crate::engine::fixed_offset;

thread_local! {
    /// For each zone, the function that writes a time with its offset. `None` for one that the browser does not know.
    static FORMATS: RefCell<HashMap<String, Option<Function>>> = RefCell::default();
}

/// By reflection, since the constructor throws on an unknown zone.
fn format_in(zone: &str) -> Option<Function> {
    let property = |of: &JsValue, name: &str| Reflect::get(of, &name.into()).ok();
    let constructor: Function = property(&property(&js_sys::global(), "Intl")?, "DateTimeFormat")?.into();
    let options = JSON::parse(r#"{"timeZoneName": "longOffset"}"#).ok()?;
    Reflect::set(&options, &"timeZone".into(), &zone.into()).ok()?;
    let format = Reflect::construct(&constructor, &Array::of2(&"en-US".into(), &options)).ok()?;
    Some(property(&format, "format")?.into())
}

pub fn offset_at(zone: &str, second: i64) -> Option<i32> {
    let format =
        FORMATS.with_borrow_mut(|formats| formats.entry(zone.to_owned()).or_insert_with(|| format_in(zone)).clone())?;
    let text = format.call1(&JsValue::NULL, &(second as f64 * 1000.0).into()).ok()?.as_string()?;
    match text.rsplit_once("GMT")?.1 {
        "" => Some(0),
        offset => fixed_offset(offset),
    }
}
