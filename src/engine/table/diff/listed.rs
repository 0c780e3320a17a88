//! The rows that differ as a table of their own, which is shown, filtered, sorted and exported as any other.

use std::cell::RefCell;
use std::rc::Rc;

use roaring::RoaringTreemap;

use super::matcher::Matcher;
use super::pairing::{ColumnPair, LeafPair, Pairing};
use super::prints::prints;
use super::reordered::Reordered;
use super::{Outcome, Sides};
use crate::engine::Result;
use crate::engine::decode::{Batch, level_cost};
use crate::engine::format::{Leaf, Schema};
use crate::engine::io::{Budget, Collector};
use crate::engine::scan::{
    BatchStream, Batches, Candidates, Coding, Pending, Plan, Predicate, Relation, RowSet, in_file_order,
};
use crate::engine::table::adapt::Constant;
use crate::engine::table::types::{Member, Type, schema_of};
use crate::model::{Differences, FieldId, InspectError, Spelling};

/// What the headers call the two sides.
const SIDE_NAMES: [&str; 2] = ["old", "new"];
/// The partners of changed rows are found for as many at a time as fill this part of the budget.
const PARTNER_SHARE: u64 = 32;

#[derive(Clone)]
pub struct DifferingRows {
    schema: Rc<Schema>,
    shared: Rc<Shared>,
}

struct Shared {
    sides: Sides,
    pairing: Pairing,
    key: Vec<LeafPair>,
    counts: Differences,
    members: Vec<Member>,
    /// One for each of `members`.
    origins: Vec<Origin>,
    /// The changed rows come first.
    sections: Vec<Section>,
    /// The changed rows of the second side.
    changed: RoaringTreemap,
    /// A rank among the changed rows, and the second side's rows from there on.
    partners: RefCell<(u64, Vec<u64>)>,
}

struct Section {
    label: &'static str,
    side: usize,
    rows: RoaringTreemap,
    first_rank: u64,
}

#[derive(Clone, Copy)]
enum Origin {
    Label,
    Position {
        side: usize,
    },
    /// A top-level column of one side. `pair` is set if it differs from the other side's in some rows.
    Side {
        side: usize,
        column: usize,
        pair: Option<usize>,
    },
    /// One that is the same on both sides of any changed row.
    Either([usize; 2]),
}

/// The label, the key, the changed columns with the most changed first, the others, and where the rows are.
fn lay_out(sides: &Sides, pairing: &Pairing, key: &[LeafPair], counts: &Differences) -> Vec<(Member, Origin)> {
    let member = |side: usize, column: usize| &sides[side].snapshot().columns[column];
    let of_side = |name: &str, side: usize, column: usize, pair| {
        let kind = member(side, column).kind.clone();
        (Member::new(&format!("{name} ({})", SIDE_NAMES[side]), kind), Origin::Side { side, column, pair })
    };
    let changes = |pair: usize| counts.changes[pair].1;
    let is_key = |pair: usize| pairing.columns[pair].leaves.iter().any(|leaf| key.contains(leaf));
    let mut pairs: Vec<_> = (0..pairing.columns.len()).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse((is_key(*pair), changes(*pair))));

    let mut columns = vec![(Member::new("difference", Type::text()), Origin::Label)];
    for pair in pairs {
        let ColumnPair { name, columns: own, .. } = &pairing.columns[pair];
        let [first, second] = [0, 1].map(|side| &member(side, own[side]).kind);
        if changes(pair) == 0 && first == second {
            columns.push((Member::new(name, first.clone()), Origin::Either(*own)));
        } else {
            columns.extend(
                [0, 1].map(|side| of_side(name, side, own[side], Some(pair).filter(|pair| changes(*pair) > 0))),
            );
        }
    }
    for (side, own) in pairing.own_columns.iter().enumerate() {
        let readable =
            own.iter().filter(|own| sides[side].snapshot().obstacles.iter().all(|(column, _)| column != *own));
        columns.extend(readable.map(|column| of_side(&member(side, *column).name, side, *column, None)));
    }
    let position = |side: usize| Member::new(&format!("row ({})", SIDE_NAMES[side]), Type::integer(64, true));
    columns.extend([0, 1].map(|side| (position(side), Origin::Position { side })));
    columns
}

impl DifferingRows {
    pub(super) fn new(sides: Sides, pairing: Pairing, key: Vec<LeafPair>, outcome: Outcome) -> Result<Self> {
        let Outcome { counts, changed: [old, changed], alone: [removed, added], unpaired: [first, second] } = outcome;
        let sections = [
            ("changed", 0, old),
            ("removed", 0, removed),
            ("added", 1, added),
            ("repeated key (old)", 0, first),
            ("repeated key (new)", 1, second),
        ];
        let mut end = 0;
        let sections = sections.map(|(label, side, rows)| {
            end += rows.len();
            Section { label, side, first_rank: end - rows.len(), rows }
        });
        let (members, origins): (Vec<_>, _) = lay_out(&sides, &pairing, &key, &counts).into_iter().unzip();
        let schema = Rc::new(schema_of(&members, Spelling::Stored)?);
        let sections = sections.into();
        let shared =
            Shared { sides, pairing, key, counts, members, origins, sections, changed, partners: RefCell::default() };
        Ok(Self { schema, shared: Rc::new(shared) })
    }

    pub fn counts(&self) -> &Differences {
        &self.shared.counts
    }

    pub fn sides(&self) -> &Sides {
        &self.shared.sides
    }

    pub fn columns(&self) -> &[Member] {
        &self.shared.members
    }

    fn partners_at_once(&self) -> u64 {
        (self.budget().size() / PARTNER_SHARE / size_of::<u64>() as u64).max(1)
    }

    /// The section of the first of these rows, and the ranks in it that can be read together.
    fn first_stretch(&self, rows: &RowSet) -> (&Section, RowSet) {
        let sections = &self.shared.sections;
        let first = rows.first().unwrap_or(0);
        let section = &sections[sections.partition_point(|section| section.first_rank <= first) - 1];
        let start = section.first_rank;
        let end = (start + section.rows.len()).min((first + 1).next_multiple_of(self.partners_at_once()));
        (section, rows.within(first..end).map(|run| run.start - start..run.end - start).collect())
    }

    /// Where the rows of one stretch are on a side. `None` if that side lacks them.
    async fn positions(&self, section: &Section, ranks: &RowSet, side: usize) -> Result<Option<Vec<u64>>> {
        if side == section.side {
            return Ok(Some(select(&section.rows, ranks)));
        }
        let Some(first) = ranks.first().filter(|_| std::ptr::eq(section, &self.shared.sections[0])) else {
            return Ok(None);
        };
        let start = first - first % self.partners_at_once();
        let Shared { sides, key, changed, partners, .. } = &*self.shared;
        if !matches!(&*partners.borrow(), (known, rows) if *known == start && !rows.is_empty()) {
            let ranks = (start..section.rows.len().min(start + self.partners_at_once())).into();
            let rows = [select(&section.rows, &ranks).into_iter().collect(), changed.clone()];
            let found = Matcher { sides, key, values: Vec::new() }.partners(rows, &Collector::default()).await?;
            if found.len() as u64 != ranks.len() {
                return Err(InspectError::FileChanged);
            }
            partners.replace((start, found));
        }
        Ok(Some(ranks.iter().map(|rank| partners.borrow().1[(rank - start) as usize]).collect()))
    }

    /// The top-level column of a stored one, and its place among that column's.
    fn column_of(&self, leaf: usize) -> (Origin, usize) {
        let column = self.schema.columns.partition_point(|shape| shape.leaves.end <= leaf);
        (self.shared.origins[column], leaf - self.schema.columns[column].leaves.start)
    }

    async fn column(
        &self,
        leaf: usize,
        section: &Section,
        ranks: &RowSet,
        coding: Coding,
    ) -> Result<Box<dyn Batches + '_>> {
        let (origin, place) = self.column_of(leaf);
        let leaf = &self.schema.leaves[leaf];
        let budget = self.budget();
        let constant = |value| Box::new(Constant { leaf, value, rows: ranks.len(), coding, budget });
        let (side, column) = match origin {
            Origin::Label => return Ok(constant(Some(section.label.into()))),
            Origin::Position { side } => (side, None),
            Origin::Side { side, column, .. } => (side, Some(column)),
            Origin::Either(columns) => (section.side, Some(columns[section.side])),
        };
        let Some(positions) = self.positions(section, ranks, side).await? else { return Ok(constant(None)) };
        let table = &self.shared.sides[side];
        Ok(match column.map(|column| table.schema().columns[column].leaves.start + place) {
            None => Box::new(Positions { leaf, budget, positions }),
            Some(leaf) if positions.is_sorted() => {
                Box::new(BatchStream::new(table, leaf, positions.into_iter().collect()))
            }
            Some(leaf) => Box::new(Reordered::new(table, leaf, positions)),
        })
    }

    /// Whether a column differs in each of the changed rows of one stretch.
    async fn differs(&self, pair: usize, ranks: &RowSet) -> Result<Vec<bool>> {
        let Shared { sides, pairing, sections, .. } = &*self.shared;
        let mut both = Vec::new();
        for side in 0..2 {
            let (rows, places) = in_file_order(&self.positions(&sections[0], ranks, side).await?.unwrap_or_default());
            let prints = prints(sides, side, &pairing.columns[pair].leaves, &rows).await?;
            both.push(places.into_iter().map(|place| prints[place]).collect::<Vec<_>>());
        }
        Ok(both[0].iter().zip(&both[1]).map(|(first, second)| first != second).collect())
    }
}

/// The rows of these ranks.
fn select(rows: &RoaringTreemap, ranks: &RowSet) -> Vec<u64> {
    let Some((first_rank, first)) = ranks.first().and_then(|rank| Some((rank, rows.select(rank)?))) else {
        return Vec::new();
    };
    let mut rows = rows.iter();
    rows.advance_to(first);
    let mut ranked = (first_rank..).zip(rows);
    ranks.iter().filter_map(|rank| Some(ranked.find(|(own, _)| *own == rank)?.1)).collect()
}

/// Row positions as the values of a column.
struct Positions<'a> {
    leaf: &'a Leaf,
    budget: &'a Budget,
    positions: Vec<u64>,
}

impl Batches for Positions<'_> {
    fn next(&mut self, most_rows: u64, _: u64) -> Pending<'_, Option<(Batch, u64)>> {
        let rows = most_rows.min(self.positions.len() as u64);
        let mut batch = Batch::new(&self.leaf.kind, &self.budget.account());
        batch.levels = rows as usize;
        batch.definitions = vec![self.leaf.max_definition; batch.levels];
        self.positions.drain(..batch.levels).for_each(|row| batch.values.push(&row.to_le_bytes()));
        Box::pin(async move { Ok((rows > 0).then_some((batch, rows))) })
    }
}

impl Relation for DifferingRows {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn rows(&self) -> u64 {
        self.shared.sections.iter().map(|section| section.rows.len()).sum()
    }

    fn budget(&self) -> &Budget {
        self.shared.sides[0].budget()
    }

    fn spelled(&self, spelling: Spelling) -> Result<Rc<dyn Relation>> {
        Ok(Rc::new(Self { schema: Rc::new(schema_of(&self.shared.members, spelling)?), shared: self.shared.clone() }))
    }

    fn row_bytes(&self, leaf: usize, _: u64) -> u64 {
        level_cost(&self.schema, leaf)
    }

    fn plan<'a: 'b, 'b>(&'a self, leaves: &'b [usize], rows: &'b RowSet, coding: Coding) -> Pending<'b, Plan<'a>> {
        Box::pin(async move {
            let (section, ranks) = self.first_stretch(rows);
            let mut columns = Vec::new();
            for &leaf in leaves {
                columns.push(self.column(leaf, section, &ranks, coding).await?);
            }
            Ok(Plan { rows: ranks.len(), columns })
        })
    }

    fn candidates<'a>(&'a self, _: &'a [Predicate], from: u64, _: u64) -> Pending<'a, Candidates> {
        Box::pin(async move { Ok(Candidates { rows: (from..self.rows()).into(), end: self.rows() }) })
    }

    fn marks<'a>(&'a self, field: FieldId, rows: &'a RowSet) -> Pending<'a, Vec<u32>> {
        Box::pin(async move {
            let mut differs = Vec::new();
            if let Origin::Side { pair: Some(pair), .. } = self.shared.origins[self.schema.field(field)?.column] {
                let mut changed: RowSet = rows.within(0..self.counts().changed).collect();
                while !changed.is_empty() {
                    let (_, ranks) = self.first_stretch(&changed);
                    differs.extend(self.differs(pair, &ranks).await?);
                    changed.take(ranks.len());
                }
            }
            Ok((0..).zip(differs).filter(|(_, differs)| *differs).map(|(place, _)| place).collect())
        })
    }
}
