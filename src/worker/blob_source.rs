use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;

use bytes::Bytes;
use futures::future::{LocalBoxFuture, try_join_all};
use js_sys::Array;
use web_sys::Blob;

use super::Activity;
use super::blob_stream::BlobStream;
use crate::engine::{Result, Source};
use crate::model::InspectError;

/// The browser reads the slices of one Blob in turn, so a batch is shared among several.
const LANES: usize = 4;
/// Each lane fills a fresh pipe of up to 2 MiB, which is slow. A batch of more than this takes half as many.
const BULK_BYTES: u64 = 1 << 20;

/// A `File` or `Blob`.
pub struct BlobSource {
    blob: gloo_file::Blob,
    /// Asking a browser for it can mean asking the disk, and a table has thousands of files.
    size: OnceCell<u64>,
    activity: Activity,
}

/// A range of the file, and the place for its bytes.
type Piece<'a> = (&'a Range<u64>, &'a mut Bytes);

impl BlobSource {
    /// Reads `blob`, and tells the page as much as `activity` says.
    pub fn new(blob: Blob, activity: Activity) -> Self {
        Self { blob: blob.into(), size: OnceCell::new(), activity }
    }

    /// Streams one Blob made of all the pieces.
    async fn read_lane(&self, pieces: Vec<Piece<'_>>) -> Result<()> {
        let slice = |(range, _): &Piece| Blob::from(self.blob.slice(range.start, range.end));
        let joined = match &pieces[..] {
            [] => return Ok(()),
            // A slice is a round trip to the browser, which a small file is spared.
            [(only, _)] if **only == (0..self.size()) => self.blob.clone().into(),
            [only] => slice(only),
            _ => Blob::new_with_blob_sequence(&pieces.iter().map(slice).collect::<Array>())
                .map_err(|_| InspectError::Unavailable("the browser could not read the file".to_owned()))?,
        };
        let mut stream = BlobStream::new(&joined);
        for (range, block) in pieces {
            let taken = stream.take((range.end - range.start) as usize, self.activity).await;
            // Browsers fail a read when the file is no longer what was chosen, and do not say why.
            *block = taken.ok_or(InspectError::FileChanged)?.into();
        }
        Ok(())
    }
}

impl Source for BlobSource {
    fn size(&self) -> u64 {
        *self.size.get_or_init(|| self.blob.size())
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(async {
            let mut blocks = vec![Bytes::new(); ranges.len()];
            let is_bulk = ranges.iter().map(|range| range.end - range.start).sum::<u64>() > BULK_BYTES;
            let mut lanes: [(u64, Vec<Piece>); LANES] = Default::default();
            let used = &mut lanes[..if is_bulk { LANES / 2 } else { LANES }];
            let mut pieces: Vec<Piece> = ranges.iter().zip(&mut blocks).collect();
            // The longest go first, which evens out the lanes.
            pieces.sort_unstable_by_key(|(range, _)| Reverse(range.end - range.start));
            for (range, block) in pieces {
                let (cost, lane) = used.iter_mut().min_by_key(|(cost, _)| *cost).expect("there are lanes");
                *cost += range.end - range.start + self.range_cost();
                lane.push((range, block));
            }
            try_join_all(lanes.map(|(_, pieces)| self.read_lane(pieces))).await?;
            Ok(blocks)
        })
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(self.activity.pulse())
    }
}
