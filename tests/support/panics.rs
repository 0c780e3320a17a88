//! In wasm a panic ends the worker. Natively the engine catches a library's, which would let a test pass.

use std::cell::RefCell;
use std::panic::{set_hook, take_hook};
use std::sync::Once;

thread_local!(static TOLERATED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) });

/// From now on, a panic outside the tests' own code ends the whole run.
pub fn forbid() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            if TOLERATED
                .with_borrow_mut(|panics| panics.as_mut().map(|panics| panics.push(panic.to_string())))
                .is_some()
            {
                return;
            }
            usual(panic);
            if !panic.location().is_some_and(|place| place.file().starts_with("tests/")) {
                // The test harness holds back what the usual hook printed.
                _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{panic}\n").as_bytes());
                std::process::abort();
            }
        }));
    });
}

/// For damaged files: what `work` gave, unless a panic ended it, and all panics on the way.
pub fn tolerate<T>(work: impl FnOnce() -> T) -> (Option<T>, Vec<String>) {
    forbid();
    TOLERATED.set(Some(Vec::new()));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok();
    (outcome, TOLERATED.take().unwrap_or_default())
}
