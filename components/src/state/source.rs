use std::sync::Arc;

use parquet_inspector::model::{UrlSource, ask};
use send_wrapper::SendWrapper;
use web_sys::{Blob, File};

use crate::browser;
use crate::client::Attached;

/// A file to open: a `File`, a `Blob`, bytes, or a URL.
///
/// ```
/// use leptos_parquet_inspector::FileSource;
/// use leptos_parquet_inspector::model::UrlSource;
///
/// let in_memory = FileSource::from(vec![0u8; 12]).with_name("orders.parquet");
/// let on_a_server = FileSource::from(UrlSource::new("/data/orders.parquet").with_header("Authorization", "Bearer …"));
/// assert_eq!(on_a_server.name(), in_memory.name());
/// ```
#[derive(Clone, Debug)]
pub struct FileSource {
    name: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Blob(SendWrapper<Blob>),
    Bytes(Arc<Vec<u8>>),
    Url(UrlSource),
}

const UNNAMED: &str = "data.parquet";

impl FileSource {
    /// Sets the name that is shown, and that downloads are named after.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The name that is shown.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_url(&self) -> bool {
        matches!(self.content, Content::Url(_))
    }

    pub(crate) fn allowing_whole_download(mut self) -> Self {
        if let Content::Url(url) = &mut self.content {
            url.allow_whole_download = true;
        }
        self
    }

    /// The content, as [`Comparison`](crate::Comparison) takes it. `None` for a URL.
    pub fn blob(&self) -> Option<Blob> {
        match &self.content {
            Content::Blob(blob) => Some(Blob::clone(blob)),
            Content::Bytes(bytes) => Some(gloo_file::Blob::new(&bytes[..]).into()),
            Content::Url(_) => None,
        }
    }

    pub(crate) fn open_request(&self, budget: u64) -> (ask::Open, Attached) {
        let url = match &self.content {
            Content::Url(source) => Some(UrlSource { url: browser::absolute(&source.url), ..source.clone() }),
            Content::Blob(_) | Content::Bytes(_) => None,
        };
        (
            ask::Open { name: self.name.clone(), budget },
            Attached { blobs: self.blob().into_iter().collect(), url, ..Attached::default() },
        )
    }
}

impl From<File> for FileSource {
    fn from(file: File) -> Self {
        Self::from(Blob::from(file.clone())).with_name(file.name())
    }
}

impl From<Blob> for FileSource {
    fn from(blob: Blob) -> Self {
        Self { name: UNNAMED.to_owned(), content: Content::Blob(SendWrapper::new(blob)) }
    }
}

impl From<Vec<u8>> for FileSource {
    fn from(bytes: Vec<u8>) -> Self {
        Self { name: UNNAMED.to_owned(), content: Content::Bytes(Arc::new(bytes)) }
    }
}

impl From<UrlSource> for FileSource {
    /// Named after the last part of the path, without the query, which may be a secret.
    fn from(source: UrlSource) -> Self {
        let name = source
            .url
            .split(['?', '#'])
            .next()
            .and_then(|path| path.rsplit('/').next())
            .filter(|name| !name.is_empty());
        Self { name: name.unwrap_or(UNNAMED).to_owned(), content: Content::Url(source) }
    }
}
