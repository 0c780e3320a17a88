use std::ops::Range;

use bytes::Bytes;
use futures::future::{LocalBoxFuture, try_join_all};
use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::engine::{Result, Source};
use crate::model::InspectError;

/// A run of ranges ends once it has this many bytes.
const RUN_BYTES: u64 = 512 << 10;

/// A `File` or `Blob`.
pub struct BlobSource {
    blob: gloo_file::Blob,
    on_read: fn(u64),
}

impl BlobSource {
    /// Calls `on_read` with the bytes of each finished read.
    pub fn new(blob: web_sys::Blob, on_read: fn(u64)) -> Self {
        Self { blob: blob.into(), on_read }
    }

    /// Reads one Blob made of all the slices, which takes a third of the time of reading them in turn.
    async fn read_run(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        let slice = |range: &Range<u64>| web_sys::Blob::from(self.blob.slice(range.start, range.end));
        let joined = match ranges {
            [only] => slice(only),
            _ => web_sys::Blob::new_with_blob_sequence(&ranges.iter().map(slice).collect::<Array>())
                .map_err(unreadable)?,
        };
        let bytes = Uint8Array::new(&JsFuture::from(joined.array_buffer()).await.map_err(unreadable)?);
        if u64::from(bytes.length()) != ranges.iter().map(|range| range.end - range.start).sum::<u64>() {
            return Err(InspectError::FileChanged);
        }
        (self.on_read)(bytes.length().into());
        let mut end = 0;
        let part = |range: &Range<u64>| {
            let start = end;
            end += (range.end - range.start) as u32;
            bytes.subarray(start, end).to_vec().into()
        };
        Ok(ranges.iter().map(part).collect())
    }
}

fn unreadable(error: JsValue) -> InspectError {
    let property =
        |name: &str| Reflect::get(&error, &name.into()).ok().and_then(|value| value.as_string()).unwrap_or_default();
    match property("name").as_str() {
        "NotReadableError" | "NotFoundError" | "AbortError" => InspectError::FileChanged,
        _ => InspectError::Unavailable(format!("the browser could not read the file: {}", property("message"))),
    }
}

impl Source for BlobSource {
    fn size(&self) -> u64 {
        self.blob.size()
    }

    /// Reads runs of ranges at once, so that one is copied while the browser fills the next.
    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let mut run_bytes = 0;
        let runs = ranges.split_inclusive(move |range| {
            run_bytes += range.end - range.start;
            let is_full = run_bytes >= RUN_BYTES;
            run_bytes = if is_full { 0 } else { run_bytes };
            is_full
        });
        Box::pin(async { Ok(try_join_all(runs.map(|run| self.read_run(run))).await?.concat()) })
    }
}
