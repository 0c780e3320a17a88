//! A file on a server. Messages never quote its URL, which may hold a signature.

use std::ops::Range;

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use futures::{StreamExt, TryStreamExt, stream};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Blob, Headers, ReadableStreamDefaultReader, RequestCache, RequestInit, Response, WorkerGlobalScope,
};

use super::BlobSource;
use crate::engine::{Result, Source};
use crate::model::{InspectError, UrlSource};

/// A larger file is downloaded whole only after the user agrees.
const SMALL_DOWNLOAD: u64 = 8 << 20;
const CONCURRENT_REQUESTS: usize = 6;
const RETRY_PAUSES_MS: [u32; 2] = [200, 800];
const UNREACHABLE: &str = "the server could not be reached, or does not allow this site to read the file. \
    For another origin, its CORS rules must allow GET with the Range header, and this page's connect-src must allow the server";

/// Why one try failed.
enum Failure {
    Passing(InspectError),
    Final(InspectError),
}

fn unavailable(reason: impl Into<String>) -> InspectError {
    InspectError::Unavailable(reason.into())
}

/// A response. Dropping it stops the download.
struct Download {
    response: Response,
    _abort: AbortOnDrop,
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Download {
    async fn start(source: &UrlSource, range: Option<&Range<u64>>) -> Result<Self, Failure> {
        let invalid = |_| Failure::Final(unavailable("a request header for the file is not valid"));
        let (headers, abort, init) = (
            Headers::new().map_err(invalid)?,
            AbortOnDrop(AbortController::new().map_err(invalid)?),
            RequestInit::new(),
        );
        let range = range.map(|range| ("Range".to_owned(), format!("bytes={}-{}", range.start, range.end - 1)));
        source.headers.iter().chain(&range).try_for_each(|(name, value)| headers.set(name, value)).map_err(invalid)?;
        init.set_headers(&headers);
        init.set_cache(RequestCache::NoStore);
        init.set_signal(Some(&abort.0.signal()));
        let request =
            js_sys::global().unchecked_into::<WorkerGlobalScope>().fetch_with_str_and_init(&source.url, &init);
        let response: Response =
            JsFuture::from(request).await.map_err(|_| Failure::Passing(unavailable(UNREACHABLE)))?.unchecked_into();
        match response.status() {
            200 | 206 | 416 => Ok(Self { response, _abort: abort }),
            status @ (401 | 403) => Err(Failure::Final(unavailable(format!(
                "the server denied access ({status}); a signed link may have expired, or a credential is missing"
            )))),
            404 | 410 => Err(Failure::Final(unavailable("the server has no such file (404)"))),
            status @ (408 | 429 | 500..) => {
                Err(Failure::Passing(unavailable(format!("the server keeps failing ({status}); try again later"))))
            }
            status => Err(Failure::Final(unavailable(format!("the server answered with status {status}")))),
        }
    }

    fn header(&self, name: &str) -> Option<String> {
        self.response.headers().get(name).ok().flatten()
    }

    fn content_length(&self) -> Option<u64> {
        self.header("Content-Length")?.parse().ok()
    }

    /// The first byte and the file's length. Another origin may hide them.
    fn content_range(&self) -> Option<(Option<u64>, u64)> {
        let header = self.header("Content-Range")?;
        let (range, total) = header.strip_prefix("bytes ")?.split_once('/')?;
        Some((range.split('-').next()?.parse().ok(), total.parse().ok()?))
    }

    fn version(&self) -> [Option<String>; 2] {
        ["ETag", "Last-Modified"].map(|name| self.header(name))
    }

    /// Hands the body to `take` as it arrives, until that gives `false`.
    async fn stream(&self, on_read: fn(u64), mut take: impl FnMut(Uint8Array) -> bool) -> Result<(), Failure> {
        let Some(body) = self.response.body() else { return Ok(()) };
        let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
        loop {
            let step = JsFuture::from(reader.read())
                .await
                .map_err(|_| Failure::Passing(unavailable("the connection broke during a read")))?;
            let Some(piece) =
                Reflect::get(&step, &"value".into()).ok().and_then(|value| value.dyn_into::<Uint8Array>().ok())
            else {
                return Ok(());
            };
            on_read(piece.length().into());
            if !take(piece) {
                return Ok(());
            }
        }
    }
}

async fn with_retries<T>(attempt: impl AsyncFn() -> Result<T, Failure>) -> Result<T> {
    let mut pauses = RETRY_PAUSES_MS.into_iter();
    loop {
        match (attempt().await, pauses.next()) {
            (Ok(value), _) => return Ok(value),
            (Err(Failure::Passing(_)), Some(pause)) => TimeoutFuture::new(pause).await,
            (Err(Failure::Passing(error) | Failure::Final(error)), _) => return Err(error),
        }
    }
}

/// Learns the file's length with a GET, since a signed link is seldom valid for HEAD.
pub async fn connect(source: UrlSource, on_read: fn(u64)) -> Result<Box<dyn Source>> {
    with_retries(async || {
        let first = Download::start(&source, Some(&(0..1))).await?;
        let size = match (first.response.status(), first.content_range()) {
            (200, _) => return download_whole(&first, source.allow_whole_download, on_read).await,
            (416, _) => Some(0),
            (_, Some((_, size))) => Some(size),
            // Content-Length is visible to every origin; the body is never read.
            (_, None) => Download::start(&source, None).await?.content_length(),
        };
        let size = size.ok_or_else(|| {
            Failure::Final(unavailable("the server hides the file's length; its CORS rules must expose Content-Range"))
        })?;
        Ok(Box::new(Ranged { source: source.clone(), size, version: first.version(), on_read }) as Box<dyn Source>)
    })
    .await
}

async fn download_whole(download: &Download, is_allowed: bool, on_read: fn(u64)) -> Result<Box<dyn Source>, Failure> {
    let (pieces, mut size) = (Array::new(), 0);
    let fits = |size: u64| is_allowed || size <= SMALL_DOWNLOAD;
    if fits(download.content_length().unwrap_or(0)) {
        let keep = |piece: Uint8Array| {
            size += u64::from(piece.length());
            pieces.push(&piece);
            fits(size)
        };
        download.stream(on_read, keep).await?;
    }
    if !fits(size.max(download.content_length().unwrap_or(0))) {
        return Err(Failure::Final(InspectError::WholeDownload(download.content_length())));
    }
    let blob = Blob::new_with_u8_array_sequence(&pieces)
        .map_err(|_| Failure::Final(unavailable("the browser has no room for the download")))?;
    Ok(Box::new(BlobSource::new(blob, |_| ())))
}

struct Ranged {
    source: UrlSource,
    size: u64,
    version: [Option<String>; 2],
    on_read: fn(u64),
}

impl Ranged {
    async fn fetch(&self, range: &Range<u64>) -> Result<Bytes, Failure> {
        let (download, len) = (Download::start(&self.source, Some(range)).await?, (range.end - range.start) as usize);
        let is_same_file = download.version() == self.version
            && download.content_range().is_none_or(|found| found == (Some(range.start), self.size));
        match download.response.status() {
            206 if is_same_file => {}
            200 if is_same_file && download.content_length() == Some(len as u64) && len as u64 == self.size => {}
            200 if is_same_file => {
                return Err(Failure::Passing(unavailable("the server stopped honouring Range requests")));
            }
            _ => return Err(Failure::Final(InspectError::FileChanged)),
        }
        let mut bytes = Vec::with_capacity(len);
        let keep = |piece: Uint8Array| {
            bytes.extend(piece.to_vec());
            bytes.len() <= len
        };
        download.stream(self.on_read, keep).await?;
        if bytes.len() == len {
            Ok(bytes.into())
        } else {
            Err(Failure::Passing(unavailable("the server sent another number of bytes than was asked for")))
        }
    }
}

impl Source for Ranged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let fetches = ranges.iter().map(move |range| with_retries(async move || self.fetch(range).await));
        Box::pin(stream::iter(fetches).buffered(CONCURRENT_REQUESTS).try_collect())
    }

    fn range_cost(&self) -> u64 {
        512 << 10
    }
}
