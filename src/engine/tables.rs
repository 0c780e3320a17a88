//! Folders as tables, and comparisons. Each method only joins the layers that answer it.

use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;

use super::Result;
use super::io::{Budget, Memory, Source, Task, list_folder};
use super::present::{
    differences_summary, footers_view, growth_view, table_schema_view, table_summary, tables_view, version_choices,
};
use super::records::Records;
use super::table::{
    JoinedTable, Shelf, Sides, differences, explain_growth, key_choices, open_folder, open_single, read_history,
    suggest_key, table_format,
};
use crate::model::ask::{Chosen, Overview};
use crate::model::{InspectError, RowHome, Summary, View};

/// A file, or the files of a folder, with their bytes.
pub struct Files {
    /// What they are called.
    pub chosen: Chosen,
    /// One for each of its paths.
    pub sources: Vec<Box<dyn Source>>,
}

impl Files {
    /// A file or a folder on a disk.
    pub fn on_disk(path: &Path) -> std::io::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !path.metadata()?.is_dir() {
            return Ok(Self { chosen: Chosen::file(name), sources: vec![Box::new(path.to_owned())] });
        }
        let paths = list_folder(path)?;
        let sources = paths.iter().map(|inner| Box::new(path.join(inner)) as _).collect();
        Ok(Self { chosen: Chosen::folder(name, paths), sources })
    }

    pub(super) fn shelve(self, budget: &Budget, memory: &Memory) -> Rc<Shelf> {
        Rc::new(Shelf::new(self.chosen.paths, self.sources, budget.clone(), memory.clone()))
    }

    async fn open(self, budget: &Budget, memory: &Memory, task: &dyn Task) -> Result<JoinedTable> {
        let Chosen { is_folder, version, .. } = self.chosen;
        if !is_folder && self.sources.is_empty() {
            return Err(InspectError::Invalid("no file came with the request".to_owned()));
        }
        let shelf = self.shelve(budget, memory);
        if is_folder { open_folder(shelf, version, task).await } else { open_single(shelf).await }
    }

    /// The versions of a table that can be opened, the latest first, each with a line for a menu.
    pub async fn versions(self, task: &dyn Task) -> Result<Vec<(i64, String)>> {
        let shelf = self.shelve(&Budget::new(crate::model::DEFAULT_BUDGET), &Memory::default());
        Ok(read_history(&shelf, task).await?.as_ref().map(version_choices).unwrap_or_default())
    }
}

/// A folder as one table: its Parquet files, or those that its Delta or Iceberg log calls live.
pub struct ParquetTable {
    table: JoinedTable,
    summary: Summary,
    records: Records,
}

impl Deref for ParquetTable {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl ParquetTable {
    /// Reads the log, or else every footer. Later reads hold at most `budget` bytes of payload at a time.
    pub async fn open(files: Files, budget: u64, task: &dyn Task) -> Result<Self> {
        let name = files.chosen.name.clone();
        let table = files.open(&Budget::new(budget), &Memory::default(), task).await?;
        let summary = table_summary(&name, table_format(table.shelf())?, &table);
        let records = Records::new(Rc::new(table.clone()), table.snapshot().unreadable.len() as u64);
        Ok(Self { table, summary, records })
    }

    /// What the first screen needs.
    pub fn summary(&self) -> Summary {
        self.summary.clone()
    }

    /// The file that holds a row.
    pub async fn home_of(&self, row: u64) -> Result<RowHome> {
        self.table.home_of(row).await
    }

    /// Its columns, and where their values come from.
    pub fn schema_view(&self) -> View {
        table_schema_view(&self.table)
    }
}

/// Two files or tables, which share one budget.
pub struct Pair {
    names: [String; 2],
    are_files: bool,
    sides: Sides,
}

impl Pair {
    /// Opens both.
    pub async fn open([first, second]: [Files; 2], budget: u64, task: &dyn Task) -> Result<Self> {
        let names = [&first, &second].map(|files| files.chosen.title());
        let are_files = !first.chosen.is_folder && !second.chosen.is_folder;
        let budget = Budget::new(budget);
        let memory = Memory::default();
        let open = async |files: Files| {
            let folder = files.chosen.is_folder.then(|| files.chosen.title());
            let opened = files.open(&budget, &memory, task).await;
            opened.map_err(|error| folder.iter().fold(error, |error, name| error.in_file(name)))
        };
        Ok(Self { names, are_files, sides: [open(first).await?, open(second).await?] })
    }

    /// Lets one value or page take this many bytes.
    pub fn allow(&self, budget: u64) {
        self.sides[0].shelf().budget().set_limit(budget);
    }

    /// How they differ as far as footers and logs tell.
    pub async fn overview(&self) -> Result<Overview> {
        let view = if self.are_files {
            let stores = [self.sides[0].open(0).await?.0, self.sides[1].open(0).await?.0];
            footers_view(stores.each_ref().map(|store| store.metadata()))
        } else {
            tables_view(&self.names, &self.sides)
        };
        let size = self.sides.iter().map(JoinedTable::size).fold(0, u64::saturating_add);
        Ok(Overview { view, key_choices: key_choices(&self.sides), size })
    }

    /// A column that is unique in both, if one is found.
    pub async fn suggest_key(&self, task: &dyn Task) -> Result<Option<String>> {
        suggest_key(&self.sides, task).await
    }

    /// The causes of the difference in size, ranked by bytes.
    pub async fn why_larger(&self, task: &dyn Task) -> Result<View> {
        Ok(growth_view(&explain_growth(&self.sides, task).await?))
    }

    /// Compares all rows, matched by these columns, or by all their values if none is named.
    /// Gives the counts, as the summary's [origin](crate::model::Origin::Differences), and the rows that differ.
    pub async fn differences(&self, key: &[String], task: &dyn Task) -> Result<(Summary, Records)> {
        let rows = differences(self.sides.clone(), key, task).await?;
        let unreadable_files = rows.counts().unreadable_files;
        Ok((differences_summary("differences", &rows), Records::new(Rc::new(rows), unreadable_files)))
    }
}
