//! Files that the user picks or drops, with their paths inside the folder.

use js_sys::{Array, Function, Promise, Reflect};
use parquet_inspector::model::dataset::{Aside, MAX_FILES};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement,
};

fn listed(files: Option<FileList>) -> Vec<(String, File)> {
    let inner_path = |file: &File| {
        Some(Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string()?.split_once('/')?.1.to_owned())
    };
    let files = files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index)));
    files.map(|file| (inner_path(&file).unwrap_or_else(|| file.name()), file)).collect()
}

/// Empties the input, so that the same file can be chosen again.
pub fn chosen_files(input: &HtmlInputElement) -> Vec<(String, File)> {
    let files = listed(input.files());
    input.set_value("");
    files
}

pub enum Dropped {
    Files(Vec<(String, File)>),
    /// At least one of them is a folder.
    Entries(Vec<FileSystemEntry>),
}

async fn called_back(call: impl Fn(&Function, &Function)) -> Option<JsValue> {
    JsFuture::from(Promise::new(&mut |resolve, reject| call(&resolve, &reject))).await.ok()
}

/// Entries come in batches, until an empty one.
async fn read_folder(folder: &FileSystemDirectoryEntry, entries: &mut Vec<FileSystemEntry>) -> Option<()> {
    let reader = folder.create_reader();
    loop {
        let batch: Array = called_back(|done, failed| _ = reader.read_entries_with_callback_and_callback(done, failed))
            .await?
            .unchecked_into();
        if batch.length() == 0 {
            return Some(());
        }
        entries.extend(batch.iter().map(JsCast::unchecked_into));
    }
}

impl Dropped {
    /// Must be called during the drop event, after which the browser empties the transfer.
    pub fn of(transfer: &DataTransfer) -> Self {
        let items = transfer.items();
        let entries: Vec<_> =
            (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect();
        if entries.iter().any(FileSystemEntry::is_directory) {
            Self::Entries(entries)
        } else {
            Self::Files(listed(transfer.files()))
        }
    }

    /// The folder's name, if it is one folder.
    pub fn name(&self) -> Option<String> {
        let Self::Entries(entries) = self else { return None };
        (entries.len() == 1).then(|| entries[0].name())
    }

    /// All the files. It stops early once there are more than a dataset may have.
    pub async fn list(self) -> Vec<(String, File)> {
        let mut waiting = match self {
            Self::Files(files) => return files,
            Self::Entries(entries) => entries,
        };
        let root = if let [only] = &waiting[..] { only.full_path().len() } else { 0 };
        let mut files = Vec::new();
        let mut data_files = 0;
        while let Some(entry) = waiting.pop().filter(|_| data_files <= MAX_FILES) {
            if entry.is_directory() && read_folder(entry.unchecked_ref(), &mut waiting).await.is_some() {
                continue;
            }
            let path = entry.full_path().get(root + 1..).map_or_else(|| entry.name(), str::to_owned);
            let file = match entry.is_file() {
                true => {
                    called_back(|done, failed| {
                        entry.unchecked_ref::<FileSystemFileEntry>().file_with_callback_and_callback(done, failed)
                    })
                    .await
                }
                false => None,
            };
            // A file or folder that cannot be had stays in the list, empty, so that it shows as unreadable.
            let file = file
                .map(JsCast::unchecked_into)
                .or_else(|| File::new_with_str_sequence(&Array::new(), &entry.name()).ok());
            data_files += usize::from(Aside::of(&path).is_none());
            files.extend(file.map(|file| (path, file)));
        }
        files
    }
}

/// The folder that was chosen with a file.
pub fn folder_of(file: &File) -> Option<String> {
    let path = js_sys::Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string()?;
    Some(path.split_once('/')?.0.to_owned())
}
