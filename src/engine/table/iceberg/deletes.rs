//! Works out which rows Iceberg's three kinds of deletes remove. Delete files are read as tables of their own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use roaring::RoaringTreemap;

use super::manifest::{Content, Entry, PartitionValue};
use super::metadata::TableMetadata;
use super::part;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::engine::scan::{KeyCursor, Pass, Relation, RowSet, check_key_columns, join_keys};
use crate::engine::table::deletions::Deletions;
use crate::engine::table::joined::JoinedTable;
use crate::engine::table::shelf::{FileId, Shelf};
use crate::engine::table::snapshot::{Snapshot, TablePart};
use crate::engine::table::supply::Matching;
use crate::engine::table::types::{Member, Type};
use crate::model::{InspectError, units};

/// The reserved field ids of a file of position deletes.
const PATH_ID: i64 = 2_147_483_546;
const POSITION_ID: i64 = 2_147_483_545;
/// The keys of equality deletes are all held at once.
const MOST_KEY_BYTES: usize = 256 << 20;
const KEY_BOOKKEEPING: usize = 48;

/// Sets the deletions of `parts`, which are the files of `data`. Gives the delete files.
pub async fn apply(
    shelf: &Rc<Shelf>,
    metadata: &TableMetadata,
    data: &[Entry],
    deletes: &[Entry],
    parts: &mut [TablePart],
    task: &dyn Task,
) -> Result<HashSet<FileId>> {
    let files = deletes.iter().map(|entry| entry.readable_file(shelf, metadata)).collect::<Result<_>>()?;
    let by_path = data.iter().map(|entry| entry.path.as_str()).zip(0..).collect();
    let by_file = parts.iter().map(|part| part.file).zip(0..).collect();
    let resolver = Resolver { shelf, metadata, data, by_path, by_file, task };
    let mut deleted = vec![RoaringTreemap::new(); data.len()];
    let mut positional = Vec::new();
    let mut by_key: BTreeMap<&[i64], Vec<&Entry>> = BTreeMap::new();
    for entry in deletes {
        match &entry.content {
            Content::Vector { of, offset, size } => {
                let file = entry.file(shelf, metadata)?;
                if let Some(index) = resolver.data_file(of).filter(|index| data[*index].sequence <= entry.sequence) {
                    parts[index].deletions = Deletions::Stored { file, offset: *offset, size: *size, rows: entry.rows };
                }
            }
            Content::EqualityDeletes(ids) => by_key.entry(ids).or_default().push(entry),
            Content::PositionDeletes | Content::Data => positional.push(entry),
        }
    }
    resolver.delete_positions(&positional, &mut deleted).await?;
    // A vector has taken in all earlier position deletes.
    for (rows, _) in deleted.iter_mut().zip(&*parts).filter(|(_, part)| part.deletions.file().is_some()) {
        rows.clear();
    }
    for (ids, entries) in by_key {
        resolver.delete_equal(ids, &entries, &mut deleted).await?;
    }
    for (part, rows) in parts.iter_mut().zip(deleted).filter(|(_, rows)| !rows.is_empty()) {
        part.deletions = Deletions::Known(Rc::new(rows | &*part.deletions.load(shelf).await?));
    }
    Ok(files)
}

struct Resolver<'a> {
    shelf: &'a Rc<Shelf>,
    metadata: &'a TableMetadata,
    data: &'a [Entry],
    /// Positions in `data`.
    by_path: HashMap<&'a str, usize>,
    by_file: HashMap<FileId, usize>,
    task: &'a dyn Task,
}

/// A partition, or `None` for the whole table.
type Scope<'a> = Option<(Option<i64>, &'a [PartitionValue])>;

impl Resolver<'_> {
    fn data_file(&self, path: &str) -> Option<usize> {
        // A table that was moved may have had its manifests rewritten, and its delete files not.
        let moved = || self.by_file.get(&self.metadata.find(self.shelf, path, None).ok()?);
        self.by_path.get(path).or_else(moved).copied()
    }

    /// Shows `visit` each row of these files, as a position among them and a row in that file, with its keys.
    async fn each_row(
        &self,
        columns: &[Member],
        entries: &[&Entry],
        visit: &mut impl FnMut(usize, u64, &mut [KeyCursor]) -> ControlFlow<()>,
    ) -> Result<bool> {
        let parts =
            entries.iter().map(|entry| part(self.shelf, self.metadata, columns, entry)).collect::<Result<_>>()?;
        let table = JoinedTable::new(self.shelf.clone(), Snapshot::new(columns.to_vec(), Matching::Id, parts))?;
        let leaves: Vec<_> = (0..table.schema().leaves.len()).collect();
        check_key_columns(table.schema(), &leaves)?;
        let mut visit_run = |rows: &RowSet, cursors: &mut [KeyCursor]| {
            rows.iter().map(|row| table.part_of(row)).try_for_each(|(file, row)| visit(file, row, cursors))
        };
        Pass::new(&table, None, self.task).each_run(&leaves, &mut visit_run).await
    }

    async fn delete_positions(&self, entries: &[&Entry], deleted: &mut [RoaringTreemap]) -> Result<()> {
        let column = |name, id, kind| Member { id: Some(id), ..Member::new(name, kind) };
        let columns =
            [column("file_path", PATH_ID, Type::text()), column("pos", POSITION_ID, Type::integer(64, false))];
        let mut last: Option<(Vec<u8>, Option<usize>)> = None;
        let mut faulty = None;
        let mut visit = |file: usize, _, cursors: &mut [KeyCursor]| {
            let [paths, positions] = cursors else { unreachable!("there are two columns") };
            let Some((path, position)) = paths.next_key().zip(positions.next_key()) else {
                faulty = Some(file);
                return ControlFlow::Break(());
            };
            last.take_if(|(known, _)| known != path.bytes);
            let (_, index) =
                last.get_or_insert_with(|| (path.bytes.to_vec(), self.data_file(&String::from_utf8_lossy(path.bytes))));
            let applies = |index: &usize| {
                self.data[*index].sequence <= entries[file].sequence && position.word < self.data[*index].rows
            };
            index.filter(applies).map(|index| deleted[index].insert(position.word));
            ControlFlow::Continue(())
        };
        self.each_row(&columns, entries, &mut visit).await?;
        let lacking =
            |file: usize| InspectError::Inconsistent(format!("“{}” lacks a path or a position", entries[file].path));
        faulty.map(lacking).map_or(Ok(()), Err)
    }

    async fn delete_equal(&self, ids: &[i64], entries: &[&Entry], deleted: &mut [RoaringTreemap]) -> Result<()> {
        let columns = self.key_columns(ids)?;
        let mut scopes: HashMap<Scope, usize> = HashMap::new();
        // For each scope: its latest sequence number, and the latest for each key.
        let mut keys: Vec<(i64, HashMap<Vec<u8>, i64>)> = Vec::new();
        let mut scope_of_file = Vec::new();
        for entry in entries {
            let scope =
                (!self.metadata.is_unpartitioned(entry.spec_id)).then_some((entry.spec_id, &entry.partition[..]));
            let scope = *scopes.entry(scope).or_insert(keys.len());
            keys.resize_with(scopes.len(), Default::default);
            keys[scope].0 = keys[scope].0.max(entry.sequence);
            scope_of_file.push(scope);
        }

        let mut key = Vec::new();
        let mut held = 0;
        let mut collect = |file: usize, _, cursors: &mut [KeyCursor]| {
            join_keys(cursors, &mut key);
            let sequence = keys[scope_of_file[file]].1.entry(key.clone()).or_insert_with(|| {
                held += key.len() + KEY_BOOKKEEPING;
                i64::MIN
            });
            *sequence = entries[file].sequence.max(*sequence);
            if held > MOST_KEY_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        if !self.each_row(&columns, entries, &mut collect).await? {
            let found = "the keys of the table's equality deletes take too much room".to_owned();
            return Err(InspectError::OverLimit { found, limit: units::bytes(MOST_KEY_BYTES as u64) });
        }

        let later_keys = |entry: &Entry| -> Vec<_> {
            let own = [None, Some((entry.spec_id, &entry.partition[..]))].map(|scope| scopes.get(&scope).copied());
            own.into_iter().flatten().filter(|scope| keys[*scope].0 > entry.sequence).collect()
        };
        let affected = self.data.iter().map(later_keys).enumerate().filter(|(_, scopes)| !scopes.is_empty());
        let affected: Vec<_> = affected.collect();
        let mut test = |file: usize, row, cursors: &mut [KeyCursor]| {
            join_keys(cursors, &mut key);
            let (index, scopes) = &affected[file];
            if scopes
                .iter()
                .any(|scope| keys[*scope].1.get(&key).is_some_and(|sequence| *sequence > self.data[*index].sequence))
            {
                deleted[*index].insert(row);
            }
            ControlFlow::Continue(())
        };
        let files: Vec<_> = affected.iter().map(|(index, _)| &self.data[*index]).collect();
        self.each_row(&columns, &files, &mut test).await.map(drop)
    }

    /// Each as the table last had it, since deletes still apply when their column has been dropped.
    fn key_columns(&self, ids: &[i64]) -> Result<Vec<Member>> {
        let column = |id: &i64| {
            let found = self.metadata.past_columns().flatten().find_map(|columns| leading_to(&columns, *id));
            found.ok_or_else(|| {
                InspectError::Inconsistent(format!("a delete file compares field {id}, which no schema has"))
            })
        };
        ids.iter().map(column).collect()
    }
}

/// The member that is this field, or a struct around it with nothing else in it.
fn leading_to(members: &[Member], id: i64) -> Option<Member> {
    members.iter().find_map(|member| match &member.kind {
        _ if member.id == Some(id) => Some(member.clone()),
        Type::Struct(inner) => Some(Member { kind: Type::Struct(vec![leading_to(inner, id)?]), ..member.clone() }),
        _ => None,
    })
}
