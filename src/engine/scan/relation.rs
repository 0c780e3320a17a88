//! What a scan reads: one file, many files as one table, or the differences between two.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::predicate::Predicate;
use super::row_set::RowSet;
use super::stored::StoredColumn;
use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::format::Schema;
use crate::engine::io::{Budget, Crew};
use crate::model::{FieldId, Spelling};

pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T>>;

/// What a batch does with the values of a dictionary.
#[derive(Clone, Copy, PartialEq)]
pub enum Coding {
    Expanded,
    /// It has [`Batch::codes`].
    Kept,
}

/// The batches of one stored column, over rows that were planned.
pub trait Batches {
    /// The next rows, and how many they are: at least one, at most `most_rows`, and no more once they fill `room`.
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>>;

    /// The pages behind it, to read ahead for.
    fn stored(&self) -> Option<&StoredColumn> {
        None
    }
}

/// The first of some rows, ready to be read.
pub struct Plan<'a> {
    /// How many. It is at least one, if any was asked for.
    pub rows: u64,
    pub columns: Vec<Box<dyn Batches + 'a>>,
}

/// The rows that may meet some conditions, in a stretch that has been looked through.
pub struct Candidates {
    pub rows: RowSet,
    /// The first row after that stretch.
    pub end: u64,
}

pub trait Relation {
    fn schema(&self) -> &Schema;

    fn rows(&self) -> u64;

    fn budget(&self) -> &Budget;

    /// The same rows, whose values are spelled this way. This one must spell them as they are stored.
    fn spelled(&self, spelling: Spelling) -> Result<Rc<dyn Relation>>;

    /// About how much room a row near this one takes in a batch of this stored column.
    fn row_bytes(&self, leaf: usize, row: u64) -> u64;

    /// Finds the pages of these stored columns together, for as many of the first rows as lie in one file.
    fn plan<'a: 'b, 'b>(&'a self, leaves: &'b [usize], rows: &'b RowSet, coding: Coding) -> Pending<'b, Plan<'a>>;

    /// Looks on from a row, or from the start of its row group, until it has about `enough` candidates, or sooner.
    fn candidates<'a>(&'a self, predicates: &'a [Predicate], from: u64, enough: u64) -> Pending<'a, Candidates>;

    /// The helpers that have the same rows, and the spelling to ask them for.
    fn crew(&self) -> Option<(&dyn Crew, Spelling)> {
        None
    }

    /// The least and the greatest value of a stored column, by a guess that costs nothing.
    fn likely_ends(&self, _leaf: usize) -> Option<[Vec<u8>; 2]> {
        None
    }

    /// The places, among these rows, of the cells of a field that are to be highlighted.
    fn marks<'a>(&'a self, _field: FieldId, _rows: &'a RowSet) -> Pending<'a, Vec<u32>> {
        Box::pin(async { Ok(Vec::new()) })
    }
}
