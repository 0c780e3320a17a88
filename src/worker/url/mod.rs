//! A file on a server. Messages never quote its URL, which may hold a signature.

mod download;
mod retry;
mod route;

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use download::{Download, Version, Wanted};
use futures::future::LocalBoxFuture;
use futures::{StreamExt, TryStreamExt, stream};
use js_sys::{Array, Uint8Array};
use retry::{Failure, unavailable, with_retries};
use route::Route;
use web_sys::Blob;

use super::{Activity, BlobSource};
use crate::engine::{Result, Source};
use crate::model::{InspectError, UrlSource};

/// A larger file is downloaded whole only after the user agrees.
const SMALL_DOWNLOAD: u64 = 8 << 20;
const CONCURRENT_REQUESTS: usize = 6;

/// Learns the file's length with a GET, since a signed link is seldom valid for HEAD.
pub async fn connect(source: UrlSource) -> Result<Box<dyn Source>> {
    let allows_whole_download = source.allow_whole_download;
    let route = Rc::new(Route::new(source));
    with_retries(async || {
        let first = route.start(Wanted::Range(0..1)).await?;
        let size = match (first.status(), first.content_range()) {
            (200, _) => return download_whole(&first, allows_whole_download).await,
            (416, _) => 0,
            (_, Some((_, size))) => size,
            (_, None) => hidden_length(&route).await?,
        };
        Ok(Box::new(Ranged { route: route.clone(), size, version: first.version() }) as Box<dyn Source>)
    })
    .await
}

/// Every origin may see Content-Length. With a Range header it is that of the file, and never of a gzipped copy.
/// The bodies are not read.
async fn hidden_length(route: &Route) -> Result<u64, Failure> {
    let mut length = route.start(Wanted::From(0)).await?.content_length();
    if let Some(end) = length
        && route.start(Wanted::From(end)).await.is_ok_and(|beyond| beyond.status() == 206)
    {
        // The server cuts its ranges short, so only the whole file has the whole length.
        length = route.start(Wanted::All).await?.content_length();
    }
    let hidden = "the server hides the file's length; its CORS rules must expose Content-Range";
    length.ok_or_else(|| Failure::Final(unavailable(hidden)))
}

async fn download_whole(download: &Download, is_allowed: bool) -> Result<Box<dyn Source>, Failure> {
    let (pieces, mut size) = (Array::new(), 0);
    let fits = |size: u64| is_allowed || size <= SMALL_DOWNLOAD;
    if fits(download.content_length().unwrap_or(0)) {
        let keep = |piece: Uint8Array| {
            size += u64::from(piece.length());
            pieces.push(&piece);
            fits(size)
        };
        download.stream(keep).await?;
    }
    if !fits(size.max(download.content_length().unwrap_or(0))) {
        return Err(Failure::Final(InspectError::WholeDownload(download.content_length())));
    }
    let blob = Blob::new_with_u8_array_sequence(&pieces)
        .map_err(|_| Failure::Final(unavailable("the browser has no room for the download")))?;
    Ok(Box::new(BlobSource::new(blob, Activity::Uncounted)))
}

struct Ranged {
    route: Rc<Route>,
    size: u64,
    version: Version,
}

impl Ranged {
    /// A server may send less than was asked for, and is then asked for the rest.
    async fn fetch(&self, range: &Range<u64>) -> Result<Bytes> {
        let len = (range.end - range.start) as usize;
        let mut bytes = Vec::with_capacity(len);
        while bytes.len() < len {
            let rest = range.start + bytes.len() as u64..range.end;
            bytes.extend(with_retries(async || self.fetch_start(&rest).await).await?);
        }
        Ok(bytes.into())
    }

    /// At least the first byte of `range`.
    async fn fetch_start(&self, range: &Range<u64>) -> Result<Vec<u8>, Failure> {
        let len = range.end - range.start;
        let download = self.route.start(Wanted::Range(range.clone())).await?;
        let is_same_file = self.version.is_same_as(&download.version())
            && download.content_range().is_none_or(|found| found == (Some(range.start), self.size));
        match download.status() {
            206 if is_same_file => {}
            200 if is_same_file && download.content_length() == Some(len) && len == self.size => {}
            200 if is_same_file => {
                return Err(Failure::Passing(unavailable("the server stopped honouring Range requests")));
            }
            _ => return Err(Failure::Final(InspectError::FileChanged)),
        }
        let mut bytes = Vec::new();
        let keep = |piece: Uint8Array| {
            bytes.extend(piece.to_vec());
            bytes.len() as u64 <= len
        };
        download.stream(keep).await?;
        if !(1..=len).contains(&(bytes.len() as u64)) {
            return Err(Failure::Passing(unavailable("the server sent other bytes than were asked for")));
        }
        Ok(bytes)
    }
}

impl Source for Ranged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let fetches = ranges.iter().map(|range| self.fetch(range));
        Box::pin(stream::iter(fetches).buffered(CONCURRENT_REQUESTS).try_collect())
    }

    fn range_cost(&self) -> u64 {
        512 << 10
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(Activity::Counted.pulse())
    }
}
