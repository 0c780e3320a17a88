//! One request and its response.

use std::ops::Range;

use js_sys::{Date, Reflect, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, RequestCache, RequestInit, Response, WorkerGlobalScope,
};

use super::retry::{Failure, unavailable};
use crate::worker::activity::{Activity, note_turn};

const UNREACHABLE: &str = "the server could not be reached, or does not allow this site to read the file. \
    For another origin, its CORS rules must allow GET with the Range header, and this page's connect-src must allow the server";

/// Which bytes to ask for.
#[derive(Clone)]
pub enum Wanted {
    Range(Range<u64>),
    From(u64),
    /// No Range header at all.
    All,
}

/// What tells one version of a file from another.
#[derive(Clone, PartialEq)]
pub struct Version {
    etag: Option<String>,
    last_modified: Option<String>,
}

impl Version {
    /// Replicas of one file have the same strong ETag, and each its own time.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_strong = self.etag.as_ref().is_some_and(|etag| !etag.starts_with("W/"));
        if is_strong { self.etag == other.etag } else { self == other }
    }
}

/// A response. Dropping it stops the download.
pub struct Download {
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
    pub async fn start(url: &str, extra_headers: &[(String, String)], wanted: &Wanted) -> Result<Self, Failure> {
        let invalid = |_| Failure::Final(unavailable("a request header for the file is not valid"));
        let headers = Headers::new().map_err(invalid)?;
        extra_headers.iter().try_for_each(|(name, value)| headers.set(name, value)).map_err(invalid)?;
        match wanted {
            Wanted::Range(range) => headers.set("Range", &format!("bytes={}-{}", range.start, range.end - 1)),
            Wanted::From(start) => headers.set("Range", &format!("bytes={start}-")),
            Wanted::All => Ok(()),
        }
        .map_err(invalid)?;
        let abort = AbortOnDrop(AbortController::new().map_err(invalid)?);
        let init = RequestInit::new();
        init.set_headers(&headers);
        init.set_cache(RequestCache::NoStore);
        init.set_signal(Some(&abort.0.signal()));
        let request = js_sys::global().unchecked_into::<WorkerGlobalScope>().fetch_with_str_and_init(url, &init);
        let response = JsFuture::from(request).await.map_err(|_| Failure::Passing(unavailable(UNREACHABLE)))?;
        Self { response: response.unchecked_into(), _abort: abort }.checked()
    }

    fn checked(self) -> Result<Self, Failure> {
        Err(match (self.status(), self.retry_after_ms()) {
            (200 | 206 | 416, _) => return Ok(self),
            (status @ (401 | 403), _) => Failure::Final(unavailable(format!(
                "the server denied access ({status}); a signed link may have expired, or a credential is missing"
            ))),
            (404 | 410, _) => Failure::Final(unavailable("the server has no such file (404)")),
            (status @ 429, wait_ms) | (status @ 503, wait_ms @ Some(_)) => Failure::Throttled { status, wait_ms },
            (status @ (408 | 500..), _) => {
                Failure::Passing(unavailable(format!("the server keeps failing ({status}); try again later")))
            }
            (status, _) => Failure::Final(unavailable(format!("the server answered with status {status}"))),
        })
    }

    pub fn status(&self) -> u16 {
        self.response.status()
    }

    /// Where a redirect led.
    pub fn target(&self) -> Option<String> {
        self.response.redirected().then(|| self.response.url())
    }

    fn header(&self, name: &str) -> Option<String> {
        self.response.headers().get(name).ok().flatten()
    }

    /// The header holds seconds, or a date.
    fn retry_after_ms(&self) -> Option<f64> {
        let header = self.header("Retry-After")?;
        let ms = header
            .parse::<u32>()
            .map_or_else(|_| Date::parse(&header) - Date::now(), |seconds| f64::from(seconds) * 1000.0);
        (!ms.is_nan()).then_some(ms)
    }

    pub fn content_length(&self) -> Option<u64> {
        self.header("Content-Length")?.parse().ok()
    }

    /// The first byte and the file's length. Another origin may hide them.
    pub fn content_range(&self) -> Option<(Option<u64>, u64)> {
        let header = self.header("Content-Range")?;
        let (range, total) = header.strip_prefix("bytes ")?.split_once('/')?;
        Some((range.split('-').next()?.parse().ok(), total.parse().ok()?))
    }

    pub fn version(&self) -> Version {
        Version { etag: self.header("ETag"), last_modified: self.header("Last-Modified") }
    }

    /// Hands the body to `take` as it arrives, until that gives `false`.
    pub async fn stream(&self, mut take: impl FnMut(Uint8Array) -> bool) -> Result<(), Failure> {
        let Some(body) = self.response.body() else { return Ok(()) };
        let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
        let broken = |_| Failure::Passing(unavailable("the connection broke during a read"));
        loop {
            let step = JsFuture::from(reader.read()).await.map_err(broken)?;
            let piece = Reflect::get(&step, &"value".into()).and_then(JsCast::dyn_into::<Uint8Array>);
            let Ok(piece) = piece else { return Ok(()) };
            Activity::Counted.note_read(piece.length().into());
            note_turn();
            if !take(piece) {
                return Ok(());
            }
        }
    }
}
