//! Tells what kind of table a folder is, and opens it.

use std::rc::Rc;

use super::joined::JoinedTable;
use super::plain::{plain_snapshot, single_snapshot};
use super::shelf::{FileId, Shelf};
use super::shredding::learn_ways;
use super::snapshot::History;
use super::streaming::committed_files;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::dataset::{Aside, check_file_count};
use crate::model::{InspectError, TableFormat};

/// The folder that a table of this format starts at, if this path is a sign of one.
fn table_root(path: &str) -> Option<(&'static str, &str)> {
    let (folder, name) = path.rsplit_once('/')?;
    let root_of = |inner: &str| folder.strip_suffix(inner).filter(|root| root.is_empty() || root.ends_with('/'));
    let before = |inner: &str| {
        path.match_indices(inner).map(|(start, _)| &path[..start]).find(|root| root.is_empty() || root.ends_with('/'))
    };
    let is_numbered = |stem: &str| name.strip_prefix(stem).is_some_and(|number| number.parse::<u64>().is_ok());
    let is_iceberg = super::iceberg::is_metadata(name) || name.ends_with(".avro") || name == super::iceberg::HINT;
    let signs = [
        ("Delta", before("_delta_log/")),
        ("Hudi", before(".hoodie/")),
        ("Paimon", root_of("snapshot").filter(|_| is_numbered("snapshot-"))),
        ("Paimon", root_of("schema").filter(|_| is_numbered("schema-"))),
        ("Iceberg", root_of("metadata").filter(|_| is_iceberg)),
    ];
    signs.into_iter().find_map(|(format, root)| Some((format, root?)))
}

/// Fails for a folder whose files are not simply its rows, and whose log cannot be applied here.
pub fn table_format(shelf: &Shelf) -> Result<TableFormat> {
    let roots: Vec<_> = shelf.files().filter_map(|(_, path)| table_root(path)).collect();
    let is_itself = |format| roots.contains(&(format, ""));
    let refusal = match roots.iter().min_by_key(|(_, root)| root.len()) {
        _ if is_itself("Delta") => return Ok(TableFormat::Delta),
        _ if is_itself("Iceberg") => return Ok(TableFormat::Iceberg),
        None => return Ok(TableFormat::Folder),
        Some((format, "")) => format!("this is a {format} table, whose log cannot be applied here"),
        Some((format, root)) => {
            format!("“{}” holds a table of its own ({format}); open that folder", root.trim_end_matches('/'))
        }
    };
    Err(InspectError::Unsupported(refusal))
}

/// The files that are not set aside, in path order.
pub fn data_files(shelf: &Shelf) -> Result<Vec<FileId>> {
    let mut files: Vec<_> = shelf.files().filter(|(_, path)| Aside::of(path).is_none()).collect();
    check_file_count(files.len())?;
    files.sort_by_key(|(_, path)| *path);
    Ok(files.into_iter().map(|(file, _)| file).collect())
}

/// A version of the table, or its latest.
pub async fn open_folder(shelf: Rc<Shelf>, version: Option<i64>, task: &dyn Task) -> Result<JoinedTable> {
    let files = data_files(&shelf)?;
    let mut snapshot = match table_format(&shelf)? {
        TableFormat::Folder if version.is_some() => {
            return Err(InspectError::Invalid("only a Delta or an Iceberg table has versions".to_owned()));
        }
        TableFormat::Folder => {
            let files = committed_files(&shelf).await?.unwrap_or(files);
            return JoinedTable::new(shelf.clone(), plain_snapshot(&shelf, &files, task).await?);
        }
        TableFormat::Delta => super::delta::snapshot(&shelf, version, task).await?,
        TableFormat::Iceberg => super::iceberg::snapshot(&shelf, version, task).await?,
    };
    snapshot.parts.sort_by_key(|part| shelf.path(part.file));
    if let Some([twice, _]) = snapshot.parts.windows(2).find(|pair| pair[0].file == pair[1].file) {
        return Err(InspectError::Inconsistent(format!("the log lists “{}” twice", shelf.path(twice.file))));
    }
    learn_ways(&shelf, &mut snapshot, task).await;
    JoinedTable::new(shelf, snapshot)
}

/// The only file of a shelf, whatever its name, as a table.
pub async fn open_single(shelf: Rc<Shelf>) -> Result<JoinedTable> {
    let store = shelf.store(0).await.map_err(|error| error.in_file(shelf.path(0)))?;
    JoinedTable::new(shelf.clone(), single_snapshot(store.metadata()))
}

/// `None` for a plain folder.
pub async fn read_history(shelf: &Shelf, task: &dyn Task) -> Result<Option<History>> {
    Ok(match table_format(shelf)? {
        TableFormat::Folder => None,
        TableFormat::Delta => Some(super::delta::history(shelf, task).await?),
        TableFormat::Iceberg => Some(super::iceberg::history(shelf, task).await?),
    })
}
