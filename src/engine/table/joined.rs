//! Many files, read as one. A file is opened only when its rows are wanted.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use futures::future::join_all;
use hashlink::LruCache;
use roaring::RoaringTreemap;

use super::adapt::{Adapted, Constant, Failing};
use super::deletions::{live_before, stored_rows};
use super::shelf::{CONCURRENT_READS, Shelf};
use super::snapshot::{Snapshot, TablePart};
use super::supply::{Supply, supplies};
use super::types::schema_of;
use crate::engine::Result;
use crate::engine::decode::level_cost;
use crate::engine::format::Schema;
use crate::engine::io::Budget;
use crate::engine::pages::PageStore;
use crate::engine::scan::{Batches, Candidates, Coding, Pending, Plan, Predicate, Relation, RowSet, StoredColumn};
use crate::model::units::counted;
use crate::model::{InspectError, RowHome, Spelling};

/// A search for candidates opens at most this many files before the first of them are tested.
const PARTS_IN_STEP: usize = 32;
const KEPT_BINDINGS: usize = 2 * PARTS_IN_STEP;
/// Only files below this size are opened ahead. Waiting for a footer costs little beside reading a larger one.
const SMALL_PART: u64 = 16 << 20;

#[derive(Clone)]
pub struct JoinedTable {
    schema: Rc<Schema>,
    shared: Rc<Shared>,
}

/// All that does not depend on how values are spelled.
struct Shared {
    shelf: Rc<Shelf>,
    snapshot: Snapshot,
    /// The first live row of each part, then the number of rows.
    starts: Vec<u64>,
    /// The top-level column of each stored column.
    columns: Vec<usize>,
    bindings: RefCell<LruCache<usize, Rc<Binding>>>,
    meant: OnceCell<Result<Rc<Schema>>>,
}

/// How one part stands to the table.
pub struct Binding {
    pub supplies: Vec<Supply>,
    deleted: Rc<RoaringTreemap>,
}

impl JoinedTable {
    pub fn new(shelf: Rc<Shelf>, snapshot: Snapshot) -> Result<Self> {
        let schema = Rc::new(schema_of(&snapshot.columns, Spelling::Stored)?);
        let mut starts = vec![0u64];
        for (index, part) in snapshot.parts.iter().enumerate() {
            let end = starts[index].checked_add(part.live_rows()).filter(|end| i64::try_from(*end).is_ok());
            let refusal = || InspectError::Inconsistent(format!("the log gives it {}", counted(part.rows, "row")));
            let end = end.filter(|_| part.deletions.len() <= part.rows);
            starts.push(end.ok_or_else(|| refusal().in_file(shelf.path(part.file)))?);
        }
        let columns =
            schema.columns.iter().enumerate().flat_map(|(index, shape)| shape.leaves.clone().map(move |_| index));
        let bindings = RefCell::new(LruCache::new(KEPT_BINDINGS));
        let shared = Shared { shelf, snapshot, starts, columns: columns.collect(), bindings, meant: OnceCell::new() };
        Ok(Self { schema, shared: Rc::new(shared) })
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shared.shelf
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.shared.snapshot
    }

    pub fn parts(&self) -> &[TablePart] {
        &self.shared.snapshot.parts
    }

    /// Of the live files.
    pub fn size(&self) -> u64 {
        self.parts().iter().fold(0, |sum, part| sum.saturating_add(part.size))
    }

    /// The part that has a row, and the row's rank in it. The row must exist.
    pub fn part_of(&self, row: u64) -> (usize, u64) {
        let part = self.shared.starts.partition_point(|start| *start <= row) - 1;
        (part, row - self.shared.starts[part])
    }

    /// Why a stored column cannot be read in any part.
    pub fn obstacle(&self, leaf: usize) -> Option<&str> {
        let found = self.snapshot().obstacles.iter().find(|(column, _)| *column == self.shared.columns[leaf]);
        found.map(|(_, why)| why.as_str())
    }

    pub async fn home_of(&self, row: u64) -> Result<RowHome> {
        if row >= self.rows() {
            return Err(InspectError::Invalid(format!("there is no row {row}")));
        }
        let (part, rank) = self.part_of(row);
        let (_, binding) = self.open(part).await?;
        let row = stored_rows(&binding.deleted, &(rank..rank + 1).into()).first().unwrap_or(rank);
        let file = self.parts()[part].file;
        Ok(RowHome { file, path: self.shelf().path(file).to_owned(), row })
    }

    pub async fn open(&self, index: usize) -> Result<(PageStore, Rc<Binding>)> {
        let part = &self.parts()[index];
        let path = self.shelf().path(part.file);
        let store = self.shelf().store(part.file).await.map_err(|error| error.in_file(path))?;
        if let Some(binding) = self.shared.bindings.borrow_mut().get(&index) {
            return Ok((store, binding.clone()));
        }
        let deleted = part.deletions.load(self.shelf()).await?;
        let fault = |text: String| Err(InspectError::Inconsistent(text).in_file(path));
        if store.rows() != part.rows {
            return fault(format!("the file has {}, but the table counts {}", counted(store.rows(), "row"), part.rows));
        }
        if let Some(row) = deleted.max().filter(|row| *row >= part.rows) {
            return fault(format!("row {row} is deleted, but the file has {}", counted(part.rows, "row")));
        }
        let supplies = supplies(&self.snapshot().columns, self.snapshot().matching, store.schema());
        let binding = Rc::new(Binding { supplies, deleted });
        self.shared.bindings.borrow_mut().insert(index, binding.clone());
        Ok((store, binding))
    }

    /// Reads the footers of the next few of these parts together. A fault is left for when its part is wanted.
    async fn open_ahead(&self, parts: impl Iterator<Item = usize>) {
        let mut parts = parts.map(|index| &self.parts()[index]).take_while(|part| part.size < SMALL_PART).peekable();
        if parts.peek().is_some_and(|part| self.shelf().held_store(part.file).is_none()) {
            join_all(parts.take(CONCURRENT_READS).map(|part| self.shelf().store(part.file))).await;
        }
    }

    /// What is known of a stored column without opening the part.
    fn known_supply(&self, part: usize, leaf: usize) -> Option<Supply> {
        if let Some(why) = self.obstacle(leaf) {
            return Some(Supply::Failed(InspectError::Unsupported(why.to_owned())));
        }
        self.constant(part, leaf).map(|value| Supply::Constant(value.clone()))
    }

    fn constant(&self, part: usize, leaf: usize) -> Option<&Option<Vec<u8>>> {
        let constants = &self.parts()[part].constants;
        constants.iter().find(|(column, _)| *column == self.shared.columns[leaf]).map(|(_, value)| value)
    }

    /// The parts that have any of these rows, in order.
    fn parts_touching<'a>(&'a self, rows: &'a RowSet) -> impl Iterator<Item = usize> + 'a {
        let first_from = |row: u64| Some(self.part_of(rows.within(row..u64::MAX).next()?.start).0);
        std::iter::successors(first_from(0), move |part| first_from(self.shared.starts[part + 1]))
    }

    async fn plan_first_part(&self, leaves: &[usize], rows: &RowSet, coding: Coding) -> Result<Plan<'_>> {
        let Some(part) = self.parts_touching(rows).next() else { return Ok(Plan { rows: 0, columns: Vec::new() }) };
        let start = self.shared.starts[part];
        let own = rows.within(start..self.shared.starts[part + 1]);
        let ranks: RowSet = own.map(|run| run.start - start..run.end - start).collect();
        let path = self.shelf().path(self.parts()[part].file);

        let known: Vec<_> = leaves.iter().map(|leaf| self.known_supply(part, *leaf)).collect();
        let mut stored = Vec::new();
        let supplies: Vec<_> = if known.iter().all(Option::is_some) {
            known.into_iter().flatten().collect()
        } else {
            self.open_ahead(self.parts_touching(rows)).await;
            let (store, binding) = self.open(part).await?;
            let of_file = |leaf: usize| match &binding.supplies[leaf] {
                Supply::Failed(error) => Supply::Failed(error.clone().in_file(path)),
                supply => supply.clone(),
            };
            let supplies: Vec<_> =
                leaves.iter().zip(known).map(|(leaf, known)| known.unwrap_or_else(|| of_file(*leaf))).collect();
            let read: Vec<_> = supplies.iter().filter_map(read_leaf).collect();
            let planned = StoredColumn::plan(&store, &read, &stored_rows(&binding.deleted, &ranks), coding).await;
            stored = planned.map_err(|error| error.in_file(path))?;
            supplies
        };

        let mut stored = stored.into_iter();
        let column = |(leaf, supply): (&usize, Supply)| -> Box<dyn Batches> {
            let leaf = &self.schema.leaves[*leaf];
            match supply {
                Supply::Constant(value) => {
                    Box::new(Constant { leaf, value, rows: ranks.len(), coding, budget: self.budget() })
                }
                Supply::Failed(error) => Box::new(Failing(error)),
                read => Box::new(Adapted::new(stored.next().expect("it was planned"), read, &leaf.kind, path)),
            }
        };
        Ok(Plan { rows: ranks.len(), columns: leaves.iter().zip(supplies).map(column).collect() })
    }

    /// Whether the part's constants leave any row a chance.
    fn may_match(&self, part: usize, predicates: &[Predicate]) -> bool {
        let admits = |predicate: &Predicate| {
            self.constant(part, predicate.leaf()).is_none_or(|value| predicate.admits(value.as_deref()))
        };
        self.parts()[part].live_rows() > 0 && predicates.iter().all(admits)
    }

    /// The ranks in a part that its statistics do not rule out.
    async fn candidates_in(&self, part: usize, predicates: &[Predicate]) -> Result<RowSet> {
        let on_stored: Vec<_> =
            predicates.iter().filter(|test| self.known_supply(part, test.leaf()).is_none()).collect();
        if on_stored.is_empty() {
            return Ok((0..self.parts()[part].live_rows()).into());
        }
        let (store, binding) = self.open(part).await?;
        let moved = |predicate: &Predicate| {
            let Supply::Stored { leaf, conversion, .. } = &binding.supplies[predicate.leaf()] else { return None };
            predicate.moved_to(*leaf, &conversion.kind_for_literals(&self.schema.leaves[predicate.leaf()].kind)?)
        };
        let moved: Vec<_> = on_stored.into_iter().filter_map(moved).collect();
        let found = store.candidates(&moved, 0, u64::MAX).await?;
        let rank = |row| live_before(&binding.deleted, row);
        Ok(found.rows.runs().map(|run| rank(run.start)..rank(run.end)).collect())
    }
}

/// The column of the file that has to be read for it.
fn read_leaf(supply: &Supply) -> Option<usize> {
    match supply {
        Supply::Stored { leaf, .. } | Supply::Absent { witness: leaf, .. } => Some(*leaf),
        Supply::Constant(_) | Supply::Failed(_) => None,
    }
}

impl Relation for JoinedTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn rows(&self) -> u64 {
        self.shared.starts[self.parts().len()]
    }

    fn budget(&self) -> &Budget {
        self.shelf().budget()
    }

    fn spelled(&self, spelling: Spelling) -> Result<Rc<dyn Relation>> {
        let meant = || schema_of(&self.snapshot().columns, Spelling::Meant).map(Rc::new);
        let schema = match spelling {
            Spelling::Stored => self.schema.clone(),
            Spelling::Meant => self.shared.meant.get_or_init(meant).clone()?,
        };
        Ok(Rc::new(Self { schema, shared: self.shared.clone() }))
    }

    /// A guess that needs no footer: a column of text has its even share of the file.
    fn row_bytes(&self, leaf: usize, row: u64) -> u64 {
        let part = self.parts().get(self.part_of(row).0).filter(|_| self.schema.leaves[leaf].kind.width().is_none());
        let share = part.map_or(0, |part| part.size / part.rows.max(1) / self.schema.leaves.len() as u64);
        level_cost(&self.schema, leaf) + share
    }

    fn plan<'a: 'b, 'b>(&'a self, leaves: &'b [usize], rows: &'b RowSet, coding: Coding) -> Pending<'b, Plan<'a>> {
        Box::pin(self.plan_first_part(leaves, rows, coding))
    }

    fn candidates<'a>(&'a self, predicates: &'a [Predicate], from: u64, enough: u64) -> Pending<'a, Candidates> {
        Box::pin(async move {
            let parts = (self.part_of(from).0..self.parts().len()).filter(|part| self.may_match(*part, predicates));
            let parts: Vec<_> = parts.take(PARTS_IN_STEP + 1).collect();
            let mut rows = RowSet::default();
            for (step, &part) in parts.iter().enumerate() {
                let start = self.shared.starts[part];
                if rows.len() >= enough || step == PARTS_IN_STEP {
                    return Ok(Candidates { rows, end: start });
                }
                if predicates.iter().any(|predicate| self.known_supply(part, predicate.leaf()).is_none()) {
                    self.open_ahead(parts[step..].iter().copied()).await;
                }
                let ranks = self.candidates_in(part, predicates).await?;
                ranks.runs().for_each(|run| rows.push(start + run.start..start + run.end));
            }
            Ok(Candidates { rows, end: self.rows() })
        })
    }
}
