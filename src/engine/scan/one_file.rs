//! A file as what a scan reads.

use std::rc::Rc;

use super::plan::SkipPlanner;
use super::predicate::Predicate;
use super::relation::{Candidates, Coding, Pending, Plan, Relation};
use super::row_set::RowSet;
use super::stored::{StoredColumn, declared_row_bytes};
use crate::engine::Result;
use crate::engine::format::Schema;
use crate::engine::io::{Budget, Crew};
use crate::engine::pages::PageStore;
use crate::engine::value::Trust;
use crate::model::{ChunkId, Spelling};

impl Relation for PageStore {
    fn schema(&self) -> &Schema {
        self.metadata().schema()
    }

    fn rows(&self) -> u64 {
        self.metadata().rows()
    }

    fn budget(&self) -> &Budget {
        PageStore::budget(self)
    }

    fn spelled(&self, spelling: Spelling) -> Result<Rc<dyn Relation>> {
        Ok(Rc::new(PageStore::spelled(self, spelling)?))
    }

    fn row_bytes(&self, leaf: usize, row: u64) -> u64 {
        let group = self.metadata().groups_of(row..u64::MAX).next();
        group.map_or(1, |(group, _)| declared_row_bytes(self.metadata(), ChunkId { group, leaf }))
    }

    fn crew(&self) -> Option<(&dyn Crew, Spelling)> {
        Some((self.input().crew()?, self.spelling()))
    }

    fn likely_ends(&self, leaf: usize) -> Option<[Vec<u8>; 2]> {
        let trust = Trust::new(self.metadata(), leaf);
        Some(trust.declared_range(&trust.column_range()?)?.map(Vec::from))
    }

    fn plan<'a: 'b, 'b>(&'a self, leaves: &'b [usize], rows: &'b RowSet, coding: Coding) -> Pending<'b, Plan<'a>> {
        Box::pin(async move {
            let columns = StoredColumn::plan(self, leaves, rows, coding).await?;
            Ok(Plan { rows: rows.len(), columns: columns.into_iter().map(|column| Box::new(column) as _).collect() })
        })
    }

    fn candidates<'a>(&'a self, predicates: &'a [Predicate], from: u64, enough: u64) -> Pending<'a, Candidates> {
        Box::pin(async move {
            let metadata = self.metadata();
            let mut planner = SkipPlanner::new(self, predicates);
            let mut rows = RowSet::default();
            for (group, _) in metadata.groups_of(from..u64::MAX) {
                if rows.len() >= enough {
                    return Ok(Candidates { rows, end: metadata.group_rows(group).start });
                }
                self.input().pulse().await;
                planner.plan(group).await?.rows.runs().for_each(|run| rows.push(run));
            }
            Ok(Candidates { rows, end: metadata.rows() })
        })
    }
}
