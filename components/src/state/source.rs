use std::sync::Arc;

use parquet_inspector::model::dataset::Aside;
use parquet_inspector::model::{Keys, Recovery, Summary, UrlSource, ask, units};
use send_wrapper::SendWrapper;
use web_sys::{Blob, File};

use super::job::Run;
use crate::browser;
use crate::client::{Attached, Ending};

/// A file to open: a `File`, a `Blob`, bytes, or a URL. A [folder](Self::folder) opens as one table.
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
    keys: Keys,
    /// How it was made of a file without a footer.
    recovery: Option<Arc<Recovery>>,
}

#[derive(Clone, Debug)]
enum Content {
    Blob(SendWrapper<Blob>),
    Bytes(Arc<Vec<u8>>),
    Url(UrlSource),
    Folder { files: Arc<SendWrapper<Vec<(String, File)>>>, version: Option<i64> },
    Differences { sides: Box<[FileSource; 2]>, key: Vec<String>, allowance: u64 },
}

const UNNAMED: &str = "data.parquet";

impl FileSource {
    fn new(name: &str, content: Content) -> Self {
        Self { name: name.to_owned(), content, keys: Keys::default(), recovery: None }
    }

    /// The files of a folder, each with its path inside it. A Delta or Iceberg log among them is applied.
    pub fn folder(mut files: Vec<(String, File)>) -> Self {
        let name = files.first().and_then(|(_, file)| browser::folder_of(file));
        let name = name.unwrap_or_else(|| units::counted(files.len() as u64, "file"));
        files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self::new(&name, Content::Folder { files: Arc::new(SendWrapper::new(files)), version: None })
    }

    /// A folder at a version of its Delta table, or at a snapshot of its Iceberg table.
    pub fn at_version(mut self, wanted: i64) -> Self {
        if let Content::Folder { version, .. } = &mut self.content {
            *version = Some(wanted);
        }
        self
    }

    pub(crate) fn at_latest(mut self) -> Self {
        if let Content::Folder { version, .. } = &mut self.content {
            *version = None;
        }
        self
    }

    pub(crate) fn differences(sides: [Self; 2], key: Vec<String>, allowance: u64) -> Self {
        Self::new("differences", Content::Differences { sides: Box::new(sides), key, allowance })
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder { .. })
    }

    pub(crate) fn version(&self) -> Option<i64> {
        if let Content::Folder { version, .. } = self.content { version } else { None }
    }

    /// Those of a folder, in path order.
    pub(crate) fn files(&self) -> &[(String, File)] {
        if let Content::Folder { files, .. } = &self.content { files } else { &[] }
    }

    /// The file of a folder behind a [`Place::File`](crate::model::Place::File) or a [`RowHome`](crate::model::RowHome).
    pub fn part(&self, position: usize) -> Option<Self> {
        self.files().get(position).map(|(path, file)| Self::from(file.clone()).with_name(path))
    }

    pub(crate) fn parts_matching(&self, text: &str, most: usize) -> Vec<Self> {
        let matching =
            self.files().iter().enumerate().filter(|(_, (path, _))| path.contains(text) && Aside::of(path).is_none());
        matching.filter_map(|(position, _)| self.part(position)).take(most).collect()
    }

    /// The files on either side of one of a folder's.
    pub(crate) fn neighbours(&self, path: &str) -> Vec<Self> {
        let Some(own) = self.files().iter().position(|(other, _)| other == path) else { return Vec::new() };
        let is_part = |position: &usize| Aside::of(&self.files()[*position].0).is_none();
        let nearest = [(0..own).rfind(is_part), (own + 1..self.files().len()).find(is_part)];
        nearest.into_iter().filter_map(|position| self.part(position?)).collect()
    }

    /// Sets the keys of an encrypted file. They are held for as long as this source is.
    pub fn with_keys(self, keys: Keys) -> Self {
        Self { keys, ..self }
    }

    pub(crate) fn keys(&self) -> &Keys {
        &self.keys
    }

    pub(crate) fn has_keys(&self) -> bool {
        self.keys != Keys::default()
    }

    /// The browser joins the kept bytes and the new footer without a copy.
    pub(crate) fn repaired(&self, recovery: Recovery) -> Option<Self> {
        let repair = recovery.repair.as_ref()?;
        let kept = self.blob()?.slice_with_f64_and_f64(0.0, repair.kept_bytes as f64).ok()?;
        let parts = js_sys::Array::of2(&kept, &js_sys::Uint8Array::from(&repair.ending[..]));
        let copy = Self::from(Blob::new_with_blob_sequence(&parts).ok()?).with_name(&self.name);
        Some(Self { recovery: Some(Arc::new(recovery)), ..copy })
    }

    pub(crate) fn recovery(&self) -> Option<Arc<Recovery>> {
        self.recovery.clone()
    }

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

    /// The content, as [`Comparison`](crate::Comparison) takes it. `None` for a URL or a folder.
    pub fn blob(&self) -> Option<Blob> {
        match &self.content {
            Content::Blob(blob) => Some(Blob::clone(blob)),
            Content::Bytes(bytes) => Some(gloo_file::Blob::new(&bytes[..]).into()),
            _ => None,
        }
    }

    pub(crate) fn chosen(&self) -> (ask::Chosen, Vec<Blob>) {
        if !self.is_folder() {
            return (ask::Chosen::file(self.name.clone()), self.blob().into_iter().collect());
        }
        let (paths, blobs) = self.files().iter().map(|(path, file)| (path.clone(), Blob::from(file.clone()))).unzip();
        (ask::Chosen { version: self.version(), ..ask::Chosen::folder(self.name.clone(), paths) }, blobs)
    }

    pub(crate) fn compare_request(sides: &[Self; 2], budget: u64) -> (ask::Compare, Attached) {
        let [(first, first_blobs), (second, second_blobs)] = sides.each_ref().map(Self::chosen);
        (ask::Compare { sides: [first, second], budget }, [first_blobs, second_blobs].concat().into())
    }

    /// Opens it in the job's worker.
    pub(crate) async fn open_in(&self, job: Run, budget: u64) -> Ending<Summary> {
        let url = match &self.content {
            Content::Folder { .. } => {
                let (folder, blobs) = self.chosen();
                return job.ask_with(ask::OpenTable { folder, budget }, blobs.into()).await;
            }
            Content::Differences { sides, key, allowance } => {
                let (compare, attached) = Self::compare_request(sides, budget);
                return job
                    .ask_with(ask::OpenDifferences { compare, key: key.clone(), allowance: *allowance }, attached)
                    .await;
            }
            Content::Url(source) => Some(UrlSource { url: browser::absolute(&source.url), ..source.clone() }),
            Content::Blob(_) | Content::Bytes(_) => None,
        };
        let attached = Attached { blobs: self.blob().into_iter().collect(), url, ..Attached::default() };
        let open = ask::Open { name: self.name.clone(), budget };
        match self.has_keys() {
            true => job.ask_with(ask::OpenWithKeys(open, self.keys.clone()), attached).await,
            false => job.ask_with(open, attached).await,
        }
    }
}

impl From<File> for FileSource {
    fn from(file: File) -> Self {
        Self::from(Blob::from(file.clone())).with_name(file.name())
    }
}

impl From<Blob> for FileSource {
    fn from(blob: Blob) -> Self {
        Self::new(UNNAMED, Content::Blob(SendWrapper::new(blob)))
    }
}

impl From<Vec<u8>> for FileSource {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(UNNAMED, Content::Bytes(Arc::new(bytes)))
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
        Self::new(name.unwrap_or(UNNAMED), Content::Url(source.clone()))
    }
}
