use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;

use bytes::Bytes;
use futures::future::{LocalBoxFuture, try_join_all};
use js_sys::Array;
use web_sys::Blob;

use super::activity::{Activity, note_turn};
use super::blob_stream::BlobStream;
use super::flow::Flows;
use crate::engine::{Result, Source};
use crate::model::InspectError;

/// The browser reads the slices of one Blob in turn, so a batch is shared among several.
const LANES: usize = 4;
/// Each lane fills a fresh pipe of up to 2 MiB, which is slow. A batch of more than this takes half as many.
const BULK_BYTES: u64 = 1 << 20;

/// Browsers fail a read when the file is no longer what was chosen, and do not say why.
const FAILED_READ: InspectError = InspectError::FileChanged;

/// A `File` or `Blob`.
pub struct BlobSource {
    blob: gloo_file::Blob,
    /// Asking a browser for it can mean asking the disk, and a table has thousands of files.
    size: OnceCell<u64>,
    flows: Flows,
    activity: Activity,
}

/// A range of the file, and the place for its bytes.
type Piece<'a> = (&'a Range<u64>, &'a mut Bytes);

impl BlobSource {
    /// Reads `blob`, and tells the page as much as `activity` says.
    pub fn new(blob: Blob, activity: Activity) -> Self {
        Self { blob: blob.into(), size: OnceCell::new(), flows: Flows::default(), activity }
    }

    /// Streams one Blob made of all the ranges.
    fn stream(&self, ranges: &[Range<u64>]) -> Result<BlobStream> {
        let slice = |range: &Range<u64>| Blob::from(self.blob.slice(range.start, range.end));
        let joined = match ranges {
            // A slice is a round trip to the browser, which a small file is spared.
            [only] if *only == (0..self.size()) => self.blob.clone().into(),
            [only] => slice(only),
            _ => Blob::new_with_blob_sequence(&ranges.iter().map(slice).collect::<Array>())
                .map_err(|_| InspectError::Unavailable("the browser could not read the file".to_owned()))?,
        };
        Ok(BlobStream::new(&joined))
    }

    async fn read_lane(&self, pieces: Vec<Piece<'_>>) -> Result<()> {
        if pieces.is_empty() {
            return Ok(());
        }
        let mut stream = self.stream(&pieces.iter().map(|(range, _)| (*range).clone()).collect::<Vec<_>>())?;
        for (range, block) in pieces {
            let len = (range.end - range.start) as usize;
            let mut bytes = Vec::with_capacity(len);
            stream.append(len, &mut bytes, self.activity).await.ok_or(FAILED_READ)?;
            *block = bytes.into();
        }
        // A new stream always waits for the browser. One that is open may never have to.
        note_turn();
        Ok(())
    }

    async fn read_in_lanes(&self, mut pieces: Vec<Piece<'_>>) -> Result<()> {
        let is_bulk = pieces.iter().map(|(range, _)| range.end - range.start).sum::<u64>() > BULK_BYTES;
        let mut lanes: [(u64, Vec<Piece>); LANES] = Default::default();
        let used = &mut lanes[..if is_bulk { LANES / 2 } else { LANES }];
        // The longest go first, which evens out the lanes.
        pieces.sort_unstable_by_key(|(range, _)| Reverse(range.end - range.start));
        for (range, block) in pieces {
            let (cost, lane) = used.iter_mut().min_by_key(|(cost, _)| *cost).expect("there are lanes");
            *cost += range.end - range.start + self.range_cost();
            lane.push((range, block));
        }
        try_join_all(lanes.map(|(_, pieces)| self.read_lane(pieces))).await.map(drop)
    }
}

impl Source for BlobSource {
    fn size(&self) -> u64 {
        *self.size.get_or_init(|| self.blob.size())
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(async {
            let mut blocks = vec![Bytes::new(); ranges.len()];
            let mut unexpected = Vec::new();
            for (range, block) in ranges.iter().zip(&mut blocks) {
                let Some(mut flow) = self.flows.take(range) else {
                    unexpected.push((range, block));
                    continue;
                };
                *block = flow.read(range, self.activity).await.ok_or(FAILED_READ)?;
                self.flows.keep(flow);
            }
            self.read_in_lanes(unexpected).await?;
            Ok(blocks)
        })
    }

    fn expect(&self, ranges: &[Range<u64>]) {
        if ranges.first().is_some_and(|next| !self.flows.reaches(next))
            && let Ok(stream) = self.stream(ranges)
        {
            self.flows.add(stream, ranges);
        }
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(self.activity.pulse())
    }
}
