//! A folder without a log as a table: its files joined by name, and then the keys of its Hive partitions.

use std::collections::HashMap;

use futures::StreamExt;
use indexmap::{IndexMap, IndexSet};
use parquet::basic::Type as Physical;

use super::partitions::{Partition, commonest_keys, partition_of};
use super::shelf::{CONCURRENT_READS, FileId, Shelf};
use super::snapshot::{Snapshot, TablePart};
use super::supply::Matching;
use super::types::{Member, Type};
use super::widen::widen;
use crate::engine::Result;
use crate::engine::format::Metadata;
use crate::engine::io::Task;
use crate::engine::value::{Spelled, literal, read_meanings};
use crate::model::InspectError;
use crate::model::dataset::is_other_kind;
use crate::model::units::{count, join};

/// Of the files with each type, a message names this many.
const NAMED_FILES: usize = 3;

/// The readable files, grouped by their columns.
#[derive(Default)]
struct Survey {
    layouts: IndexSet<Vec<Member>>,
    /// Each with the position of its layout.
    parts: Vec<(TablePart, usize)>,
    unreadable: Vec<InspectError>,
}

impl Survey {
    fn add(&mut self, file: FileId, metadata: &Metadata) -> Result<()> {
        if let Some(problem) = metadata.problems().into_iter().next() {
            return Err(problem);
        }
        let (layout, _) = self.layouts.insert_full(columns_of(metadata));
        self.parts.push((TablePart::new(file, metadata.file_size(), metadata.rows()), layout));
        Ok(())
    }

    /// Those of files without rows count only if all are such. Writers often give them types at random.
    fn telling_layouts(&self) -> IndexSet<usize> {
        let has_rows = self.parts.iter().any(|(part, _)| part.rows > 0);
        self.parts.iter().filter(|(part, _)| part.rows > 0 || !has_rows).map(|(_, layout)| *layout).collect()
    }

    fn conflict(&self, shelf: &Shelf, name: &str) -> String {
        let mut paths: IndexMap<&Type, Vec<&str>> = IndexMap::new();
        for (part, layout) in self.parts.iter().filter(|(part, _)| part.rows > 0) {
            if let Some(column) = self.layouts[*layout].iter().find(|column| column.name == name) {
                paths.entry(&column.kind).or_default().push(shelf.path(part.file));
            }
        }
        let uses = paths.iter().map(|(kind, paths)| {
            let named = join(paths.iter().take(NAMED_FILES).map(|path| format!("“{path}”")));
            let more = paths.len().saturating_sub(NAMED_FILES) as u64;
            let more = if more > 0 { format!(" and {} more", count(more)) } else { String::new() };
            format!("{} in {named}{more}", kind.label())
        });
        format!("no one type holds its values exactly: it is {}", uses.collect::<Vec<_>>().join("; "))
    }
}

fn columns_of(metadata: &Metadata) -> Vec<Member> {
    let schema = metadata.schema();
    let meanings: Vec<_> = read_meanings(metadata).into_iter().map(|said| said.meaning).collect();
    schema.top_level().map(|(name, shape)| Member::new(name, Type::of(schema, shape, &meanings))).collect()
}

/// Of the first file of a shelf, alone.
pub fn single_snapshot(metadata: &Metadata) -> Snapshot {
    let obstacles = metadata.obstacles();
    let columns = metadata.schema().columns.iter().enumerate();
    let obstacles = columns
        .filter_map(|(column, shape)| Some((column, obstacles[shape.leaves.clone()].iter().flatten().next()?.clone())));
    let part = TablePart::new(0, metadata.file_size(), metadata.rows());
    Snapshot { obstacles: obstacles.collect(), ..Snapshot::new(columns_of(metadata), Matching::Name, vec![part]) }
}

/// `files` are in the order of their rows.
pub async fn plain_snapshot(shelf: &Shelf, files: &[FileId], task: &dyn Task) -> Result<Snapshot> {
    let mut survey = Survey::default();
    let opened = files.iter().map(async |file| (*file, shelf.store(*file).await));
    let mut opened = futures::stream::iter(opened).buffered(CONCURRENT_READS).enumerate();
    while let Some((done, (file, store))) = opened.next().await {
        task.progress(done as u64, files.len() as u64).await;
        match store.and_then(|store| survey.add(file, store.metadata())) {
            Err(error) if !is_other_kind(shelf.path(file), &error) => {
                survey.unreadable.push(error.in_file(shelf.path(file)))
            }
            _ => {}
        }
    }
    if survey.parts.is_empty() {
        let nothing = || InspectError::Invalid("the folder holds no Parquet file".to_owned());
        return Err(survey.unreadable.into_iter().next().unwrap_or_else(nothing));
    }
    let mut snapshot = join_columns(shelf, &survey);
    add_partitions(shelf, &survey, &mut snapshot);
    Ok(Snapshot { unreadable: survey.unreadable, ..snapshot })
}

fn join_columns(shelf: &Shelf, survey: &Survey) -> Snapshot {
    let mut columns: IndexMap<&str, Member> = IndexMap::new();
    let mut conflicts = IndexSet::new();
    for column in survey.telling_layouts().into_iter().flat_map(|layout| &survey.layouts[layout]) {
        let entry = columns.entry(&column.name);
        let position = entry.index();
        let joined = entry.or_insert_with(|| column.clone());
        match widen(&joined.kind, &column.kind) {
            Some(kind) => joined.kind = kind,
            None => _ = conflicts.insert(position),
        }
    }
    let obstacles =
        conflicts.into_iter().map(|column| (column, survey.conflict(shelf, &columns[column].name))).collect();
    let parts = survey.parts.iter().map(|(part, _)| part.clone()).collect();
    Snapshot { obstacles, ..Snapshot::new(columns.into_values().collect(), Matching::Name, parts) }
}

/// A file that has a column of a key's name keeps its own values.
fn add_partitions(shelf: &Shelf, survey: &Survey, snapshot: &mut Snapshot) {
    let partitions: Vec<Partition> = snapshot.parts.iter().map(|part| partition_of(shelf.path(part.file))).collect();
    for key in commonest_keys(&partitions) {
        let text_in = |part: usize| partitions[part].iter().rfind(|(own, _)| *own == key)?.1.as_deref();
        let lacks_it: Vec<_> =
            survey.layouts.iter().map(|columns| columns.iter().all(|column| column.name != key)).collect();
        let parts = (0..partitions.len()).filter(|part| lacks_it[survey.parts[*part].1]);
        let column = snapshot.columns.iter().position(|column| column.name == key).unwrap_or_else(|| {
            snapshot.columns.push(Member::new(&key, infer_type(parts.clone().filter_map(text_in))));
            snapshot.columns.len() - 1
        });
        let kind = snapshot.columns[column].kind.scalar();
        let mut values = HashMap::new();
        for (part, text) in parts.map(|part| (part, text_in(part))) {
            let value = text.map(|text| values.entry(text).or_insert_with(|| literal::exact(kind?, text)).clone());
            if let (Some(text), Some(None)) = (text, &value) {
                let path = shelf.path(snapshot.parts[part].file);
                snapshot.obstacles.push((column, format!("“{text}” in the path of “{path}” does not fit its type")));
                break;
            }
            snapshot.parts[part].constants.push((column, value.flatten()));
        }
    }
}

/// Numbers or dates, if each text is just how such a value is spelled. So `007` and `1.10` stay text.
fn infer_type<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Type {
    let spells_all = |kind: &Type| {
        let spelled = |text: &str| Some(Spelled(kind.scalar()?, &literal::exact(kind.scalar()?, text)?).brief());
        // Months, days and hours are padded to two digits.
        let is_kept =
            |text: &str| spelled(text).is_some_and(|spelled| format!("{spelled:0>2}") == text || spelled == text);
        texts.clone().next().is_some() && texts.clone().all(is_kept)
    };
    [Type::integer(64, true), Type::plain(Physical::DOUBLE), Type::date()]
        .into_iter()
        .find(spells_all)
        .unwrap_or_else(Type::text)
}
