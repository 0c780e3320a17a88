//! When to try a request again.

use gloo_timers::future::TimeoutFuture;

use crate::engine::Result;
use crate::model::InspectError;
use crate::worker::activity;

const PAUSES_MS: [u32; 2] = [200, 800];
/// For a server that asks for patience and does not say how much. Another origin hides that unless it exposes it.
const THROTTLED_PAUSES_MS: [u32; 5] = [1000, 2000, 4000, 8000, 16_000];
const LONGEST_WAIT_MS: f64 = 60_000.0;
/// A wait is made in steps of this length, each a sign of life.
const WAIT_STEP_MS: u32 = 250;

/// Why one try failed.
pub enum Failure {
    Passing(InspectError),
    Throttled { status: u16, wait_ms: Option<f64> },
    Final(InspectError),
}

pub fn unavailable(reason: impl Into<String>) -> InspectError {
    InspectError::Unavailable(reason.into())
}

pub async fn with_retries<T>(mut attempt: impl AsyncFnMut() -> Result<T, Failure>) -> Result<T> {
    let (mut pauses, mut throttled_pauses) = (PAUSES_MS.into_iter(), THROTTLED_PAUSES_MS.into_iter());
    loop {
        let pause = match attempt().await {
            Ok(value) => return Ok(value),
            Err(Failure::Final(error)) => return Err(error),
            Err(Failure::Passing(error)) => pauses.next().ok_or(error)?,
            Err(Failure::Throttled { status, wait_ms: Some(ms) }) if ms > LONGEST_WAIT_MS => {
                let seconds = (ms / 1000.0).ceil();
                return Err(unavailable(format!(
                    "the server limits requests ({status}); try again in {seconds} seconds"
                )));
            }
            Err(Failure::Throttled { status, wait_ms }) => {
                let give_up = || unavailable(format!("the server limits requests ({status}); try again later"));
                let usual = throttled_pauses.next().ok_or_else(give_up)?;
                wait_ms.map_or(usual, |ms| ms.ceil() as u32)
            }
        };
        wait(pause).await;
    }
}

async fn wait(ms: u32) {
    for waited in (0..ms).step_by(WAIT_STEP_MS as usize) {
        activity::notify_read();
        TimeoutFuture::new(WAIT_STEP_MS.min(ms - waited)).await;
    }
}
