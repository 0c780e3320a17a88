//! Where to send a request: a redirect is followed once, and again when its target stops answering.

use std::cell::RefCell;

use futures::lock::Mutex;
use web_sys::Url;

use super::download::{Download, Wanted};
use super::retry::Failure;
use crate::model::UrlSource;

pub struct Route {
    source: UrlSource,
    target: RefCell<Option<String>>,
    /// Held while an expired target is replaced, so that requests which fail together ask only once.
    renewal: Mutex<()>,
}

fn origin(url: &str) -> Option<String> {
    Url::new(url).ok().map(|url| url.origin())
}

impl Route {
    pub fn new(source: UrlSource) -> Self {
        Self { source, target: RefCell::default(), renewal: Mutex::default() }
    }

    pub async fn start(&self, wanted: Wanted) -> Result<Download, Failure> {
        let Some(target) = self.target.borrow().clone() else { return self.start_at_source(&wanted).await };
        if let Some(outcome) = self.start_at_target(&target, &wanted).await {
            return outcome;
        }
        let renewal = self.renewal.lock().await;
        let renewed = self.target.borrow().clone().filter(|renewed| *renewed != target);
        let Some(renewed) = renewed else { return self.start_at_source(&wanted).await };
        drop(renewal);
        match self.start_at_target(&renewed, &wanted).await {
            Some(outcome) => outcome,
            None => self.start_at_source(&wanted).await,
        }
    }

    async fn start_at_source(&self, wanted: &Wanted) -> Result<Download, Failure> {
        let download = Download::start(&self.source.url, &self.source.headers, wanted).await?;
        self.target.replace(download.target());
        Ok(download)
    }

    /// `None` if the target may have expired. Servers say so with many statuses, or without CORS headers.
    async fn start_at_target(&self, target: &str, wanted: &Wanted) -> Option<Result<Download, Failure>> {
        // A browser that follows a redirect to another origin leaves the credential behind, and so must we.
        let is_elsewhere = origin(target) != origin(&self.source.url);
        let mut headers = self.source.headers.clone();
        headers.retain(|(name, _)| !(is_elsewhere && name.eq_ignore_ascii_case("Authorization")));
        match Download::start(target, &headers, wanted).await {
            Err(Failure::Passing(_) | Failure::Final(_)) => None,
            outcome => Some(outcome),
        }
    }
}
