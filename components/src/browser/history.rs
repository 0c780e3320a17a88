//! Entries in the browser's history. Each holds a number and nothing else, and leaves the URL as it is.

use js_sys::{Object, Reflect};
use leptos::ev::popstate;
use leptos::prelude::*;

const KEY: &str = "parquetInspector";

pub fn push(number: usize) {
    let state = Object::new();
    _ = Reflect::set(&state, &KEY.into(), &(number as f64).into());
    _ = window().history().and_then(|history| history.push_state(&state, ""));
}

pub fn back() {
    _ = window().history().and_then(|history| history.back());
}

/// Calls `arrive` with the number of each entry that the user goes to. One that is not ours has 0.
pub fn listen(arrive: impl Fn(usize) + 'static) {
    let listener = window_event_listener(popstate, move |event| {
        let number = Reflect::get(&event.state(), &KEY.into()).ok().and_then(|number| number.as_f64());
        arrive(number.unwrap_or(0.0) as usize);
    });
    on_cleanup(move || listener.remove());
}
