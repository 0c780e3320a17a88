//! Panics in libraries. Natively they are caught; in wasm they end the worker, which says where it was.

use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;

use crate::engine::Result;
use crate::model::{FieldId, InspectError};

thread_local!(static READING: Cell<Option<FieldId>> = const { Cell::new(None) });

/// The column that is being decoded, for a panic hook to report.
pub fn field_being_read() -> Option<FieldId> {
    READING.get()
}

/// Runs `work` with `field` noted.
pub fn while_spelling<T>(field: FieldId, work: impl FnOnce() -> T) -> T {
    READING.set(Some(field));
    let outcome = work();
    READING.set(None);
    outcome
}

/// Runs `work`, with `field` noted whenever it has the thread.
pub async fn while_reading<T>(field: FieldId, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| while_spelling(field, || work.as_mut().poll(context))).await
}

/// Runs a library's decoder on `part` of the file. Its errors and its panics both mean damage.
pub fn guard<T, E: ToString>(part: &str, decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => result.map_err(|error| {
            let message = error.to_string();
            let prefixes = ["Parquet error: ", "EOF: ", "NYI: ", "Invalid argument error: "];
            InspectError::undecodable(
                part,
                prefixes.iter().fold(&*message, |text, prefix| text.trim_start_matches(prefix)).trim_end_matches('.'),
            )
        }),
        Err(panic) => {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
            Err(InspectError::Crashed(message.unwrap_or("a decoder panicked").to_owned()))
        }
    }
}
