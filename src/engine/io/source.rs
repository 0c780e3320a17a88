//! Where bytes come from.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use bytes::Bytes;
use futures::future::LocalBoxFuture;

use super::crew::Crew;
use crate::engine::Result;
use crate::model::InspectError;

/// A file: a length, and ranges of it on request.
pub trait Source {
    /// The length in bytes.
    fn size(&self) -> u64;

    /// Reads each range. They lie within the file, in order, and do not overlap.
    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>>;

    /// Says that the next read starts with the first of these ranges, and that later ones will likely go on through
    /// the others. A source that is quicker in one long read than in many short ones can begin that here.
    /// They are as those of [`Self::read`].
    fn expect(&self, _ranges: &[Range<u64>]) {}

    /// How many bytes take as long to read as one more range does.
    fn range_cost(&self) -> u64 {
        256 << 10
    }

    /// Called between the steps of long work, which may go on for a while without a read.
    /// A source that shares its thread gives other work a turn here.
    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// The helpers that can open it too.
    fn crew(&self) -> Option<&dyn Crew> {
        None
    }
}

impl Source for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(async {
            Ok(ranges.iter().map(|range| self.slice(range.start as usize..range.end as usize)).collect())
        })
    }
}

pub const DISK_RANGE_COST: u64 = 16 << 10;

pub fn unavailable(error: std::io::Error) -> InspectError {
    InspectError::Unavailable(format!("the file cannot be read: {error}"))
}

impl Source for File {
    fn size(&self) -> u64 {
        self.metadata().map_or(0, |metadata| metadata.len())
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let read = move |range: &Range<u64>| {
            let (mut file, mut bytes) = (self, vec![0; (range.end - range.start) as usize]);
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut bytes).map(|()| bytes.into())
        };
        Box::pin(async move { ranges.iter().map(|range| read(range).map_err(unavailable)).collect() })
    }

    fn range_cost(&self) -> u64 {
        DISK_RANGE_COST
    }
}
