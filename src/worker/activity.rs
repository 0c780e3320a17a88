//! Signs of life for the page, whose watchdog ends a worker that stays silent.

use std::cell::Cell;

use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use wasm_bindgen::JsCast;
use web_sys::DedicatedWorkerGlobalScope;

use super::{Notice, ObjectCodec};

/// The page hears from a busy worker about this often.
const NOTICE_MS: f64 = 80.0;

thread_local! {
    static BYTES_READ: Cell<u64> = const { Cell::new(0) };
    static LAST_NOTICE: Cell<f64> = const { Cell::new(0.0) };
    static LAST_TURN: Cell<f64> = const { Cell::new(0.0) };
}

/// Whether a source tells the page what it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// It does, and its bytes count as read.
    Counted,
    /// It does, but its bytes were counted when they were downloaded.
    Uncounted,
    /// Nobody listens.
    Silent,
}

impl Activity {
    /// Notes that some bytes have arrived, be it only a part of one read.
    pub(super) fn note_read(self, bytes: u64) {
        if self == Self::Counted {
            BYTES_READ.set(BYTES_READ.get() + bytes);
        }
        if self != Self::Silent && is_past(LAST_NOTICE.get(), NOTICE_MS) {
            notify_read();
        }
    }

    /// During long work without reads: tells the page, and lets a request to cancel through.
    pub(super) async fn pulse(self) {
        if self != Self::Silent && is_past(LAST_TURN.get(), NOTICE_MS) {
            notify_read();
            TimeoutFuture::new(0).await;
            note_turn();
        }
    }
}

/// The clock may be set back, which counts as time passing.
pub fn is_past(since: f64, ms: f64) -> bool {
    (Date::now() - since).abs() >= ms
}

/// Notes that other work has just had its turn.
pub fn note_turn() {
    LAST_TURN.set(Date::now());
}

pub fn forget_reads() {
    BYTES_READ.set(0);
}

pub fn notify_read() {
    LAST_NOTICE.set(Date::now());
    notify(Notice::Read { bytes: BYTES_READ.get() as f64 });
}

pub fn notify(notice: Notice) {
    let scope = js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    scope.post_message(&<ObjectCodec as gloo_worker::Codec>::encode(notice)).expect("a notice has only plain data");
}
