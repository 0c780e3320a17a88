use serde::{Deserialize, Serialize};

/// A file on a server, read with Range requests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UrlSource {
    /// The address.
    pub url: String,
    /// Headers to send with every request.
    pub headers: Vec<(String, String)>,
    /// Whether a large file may be downloaded whole from a server that ignores Range.
    pub allow_whole_download: bool,
}

impl UrlSource {
    /// The file at `url`, which may be relative to the page.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), headers: Vec::new(), allow_whole_download: false }
    }

    /// Adds a header, such as `Authorization`.
    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}
