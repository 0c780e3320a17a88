//! gloo keeps its `Worker` to itself, and has neither `terminate` nor an error event.

use std::cell::Cell;
use std::rc::Rc;

use super::{Bridge, Envelope, ObjectCodec};
use gloo_worker::{Spawnable, WorkerBridge};
use js_sys::{Array, Function, Object, Proxy, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::Worker;

/// Spawns a gloo worker, and catches the `Worker` on its way through the constructor.
///
/// `prepare` sees it before gloo listens to it. Gives `None` if the browser refuses to make one.
pub fn spawn(
    url: &str,
    prepare: impl Fn(&Worker) + 'static,
    on_envelope: impl Fn(Envelope) + 'static,
) -> Option<(Worker, WorkerBridge<Bridge<()>>)> {
    let global = js_sys::global();
    let name = JsValue::from("Worker");
    let constructor: Function = Reflect::get(&global, &name).ok()?.dyn_into().ok()?;
    let caught = Rc::new(Cell::new(None));
    let construct = Closure::<dyn Fn(Function, Array) -> JsValue>::new({
        let caught = caught.clone();
        move |constructor: Function, arguments: Array| match Reflect::construct(&constructor, &arguments) {
            Ok(worker) => {
                prepare(worker.unchecked_ref());
                caught.set(Some(worker.clone().unchecked_into()));
                worker
            }
            // gloo would panic on the exception, so it gets a harmless stand-in.
            Err(_) => Object::new().into(),
        }
    });
    let traps = Object::new();
    Reflect::set(&traps, &"construct".into(), construct.as_ref()).ok()?;
    Reflect::set(&global, &name, &Proxy::new(&constructor, &traps)).ok()?;
    let bridge = Bridge::<()>::spawner().encoding::<ObjectCodec>().with_loader(true).callback(on_envelope).spawn(url);
    Reflect::set(&global, &name, &constructor).ok()?;
    Some((caught.take()?, bridge))
}
