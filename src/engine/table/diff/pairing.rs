//! Which column of one side is held against which of the other.

use std::collections::HashMap;

use super::Sides;
use crate::engine::Result;
use crate::engine::format::{Form, Shape, ValueKind};
use crate::engine::scan::Relation;
use crate::engine::table::types::Type;
use crate::model::{Differences, InspectError, folded};

/// A stored column of each side. Both have the same levels.
#[derive(Clone, PartialEq)]
pub struct LeafPair {
    pub name: String,
    pub leaves: [usize; 2],
    /// With their meanings.
    pub kinds: [ValueKind; 2],
    pub is_repeated: bool,
}

pub struct ColumnPair {
    pub name: String,
    pub columns: [usize; 2],
    pub leaves: Vec<LeafPair>,
}

#[derive(Default)]
pub struct Pairing {
    pub columns: Vec<ColumnPair>,
    /// The top-level columns that the other side lacks.
    pub own_columns: [Vec<usize>; 2],
    /// Those, and the members of structs that it lacks.
    own_names: [Vec<String>; 2],
    uncompared: Vec<(String, String)>,
}

type Named<'a> = (&'a str, &'a Shape);

/// For each of the first, its place among the second: by name, or else in another case.
/// Between versions of one table, field ids count instead, since names can move from one column to another.
fn counterparts([first, second]: &[Vec<Named>; 2], sides: &Sides) -> Vec<Option<usize>> {
    type Mark = fn(&Named) -> Option<String>;
    let is_one_table = sides[0].snapshot().version.is_some() && sides[0].shelf().has_files_of(sides[1].shelf());
    let marks: &[Mark] = if is_one_table && first.iter().chain(second).all(|(_, shape)| shape.field_id.is_some()) {
        &[|(_, shape)| shape.field_id.map(|id| id.to_string())]
    } else {
        &[|(name, _)| Some((*name).to_owned()), |(name, _)| Some(folded(name))]
    };
    let mut found = vec![None; first.len()];
    let mut is_taken = vec![false; second.len()];
    for mark in marks {
        let free = second.iter().enumerate().rev().filter(|(place, _)| !is_taken[*place]);
        let mut free: HashMap<_, _> = free.filter_map(|(place, member)| Some((mark(member)?, place))).collect();
        for (member, found) in first.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = mark(member).and_then(|mark| free.remove(&mark)).inspect(|place| is_taken[*place] = true);
        }
    }
    found
}

/// The places of a side that have no counterpart.
fn left_over(side: usize, len: usize, counterparts: &[Option<usize>]) -> Vec<usize> {
    let mut is_paired = vec![false; len];
    for (first, second) in counterparts.iter().enumerate().filter_map(|(first, second)| Some((first, (*second)?))) {
        is_paired[[first, second][side]] = true;
    }
    (0..len).filter(|place| !is_paired[*place]).collect()
}

/// Goes down two columns together.
struct Walk<'a> {
    sides: &'a Sides,
    kinds: [Vec<&'a ValueKind>; 2],
    pairing: Pairing,
    leaves: Vec<LeafPair>,
}

impl Walk<'_> {
    fn note_own(&mut self, prefix: &str, members: &[Vec<Named>; 2], counterparts: &[Option<usize>]) -> [Vec<usize>; 2] {
        [0, 1].map(|side| {
            let own = left_over(side, members[side].len(), counterparts);
            self.pairing.own_names[side].extend(own.iter().map(|place| format!("{prefix}{}", members[side][*place].0)));
            own
        })
    }

    fn pair(&mut self, name: &str, shapes: [&Shape; 2]) {
        let kind = |side: usize| Type::of(self.sides[side].schema(), shapes[side], &[]);
        let obstacle = (0..2).find_map(|side| self.sides[side].obstacle(shapes[side].leaves.clone().next()?));
        if let Some(why) = obstacle {
            return self.pairing.uncompared.push((name.to_owned(), why.to_owned()));
        }
        match shapes.map(|shape| &shape.form) {
            [Form::Leaf, Form::Leaf] => {
                let leaves = shapes.map(|shape| shape.leaves.start);
                let kinds = [0, 1].map(|side| self.kinds[side][leaves[side]].clone());
                let is_repeated = self.sides[0].schema().leaves[leaves[0]].max_repetition > 0;
                self.leaves.push(LeafPair { name: name.to_owned(), leaves, kinds, is_repeated });
            }
            [Form::List { item: first, is_map: a, .. }, Form::List { item: second, is_map: b, .. }] if a == b => {
                self.pair(&format!("{name}[]"), [first, second])
            }
            [Form::Struct(_), Form::Struct(_)] => self.pair_members(name, shapes),
            [Form::Variant(_), Form::Variant(_)] if kind(0) == kind(1) => self.pair_members(name, shapes),
            [Form::Variant(_), Form::Variant(_)] => {
                self.pairing.uncompared.push((name.to_owned(), "the two shred it in different ways".to_owned()))
            }
            _ => {
                let why = format!("it is {} in the first, and {} in the second", kind(0).label(), kind(1).label());
                self.pairing.uncompared.push((name.to_owned(), why));
            }
        }
    }

    fn pair_members(&mut self, name: &str, shapes: [&Shape; 2]) {
        let members = shapes.map(|shape| shape.members().iter().map(|(name, shape)| (name.as_str(), shape)).collect());
        let counterparts = counterparts(&members, self.sides);
        self.note_own(&format!("{name}."), &members, &counterparts);
        for ((_, first), second) in members[0].iter().zip(counterparts) {
            if let Some((member, second)) = second.map(|place| members[1][place]) {
                self.pair(&format!("{name}.{member}"), [first, second]);
            }
        }
    }
}

impl Pairing {
    /// A pair has the name that the second side gives it.
    pub fn of(sides: &Sides) -> Self {
        let kinds = sides
            .each_ref()
            .map(|side| side.snapshot().columns.iter().flat_map(|column| column.kind.leaves()).collect());
        let mut walk = Walk { sides, kinds, pairing: Self::default(), leaves: Vec::new() };
        let columns = sides.each_ref().map(|side| side.schema().top_level().collect());
        let counterparts = counterparts(&columns, sides);
        walk.pairing.own_columns = walk.note_own("", &columns, &counterparts);
        for (first, second) in counterparts.into_iter().enumerate().filter_map(|(first, second)| Some((first, second?)))
        {
            let name = columns[1][second].0;
            walk.pair(name, [columns[0][first].1, columns[1][second].1]);
            let leaves = std::mem::take(&mut walk.leaves);
            if !leaves.is_empty() {
                walk.pairing.columns.push(ColumnPair { name: name.to_owned(), columns: [first, second], leaves });
            }
        }
        walk.pairing
    }

    /// Those with one value in each row.
    pub fn key_leaves(&self) -> impl Iterator<Item = &LeafPair> {
        self.columns.iter().flat_map(|column| &column.leaves).filter(|leaf| !leaf.is_repeated)
    }

    pub fn key_leaf(&self, name: &str) -> Result<&LeafPair> {
        let in_any_case = || self.key_leaves().find(|leaf| folded(&leaf.name) == folded(name));
        let refusal =
            || InspectError::Invalid(format!("“{name}” is no column that both have, with one value in each row"));
        self.key_leaves().find(|leaf| leaf.name == name).or_else(in_any_case).ok_or_else(refusal)
    }

    /// What is known before any row is read.
    pub fn remarks(&self, sides: &Sides) -> Differences {
        Differences {
            changes: self.columns.iter().map(|column| (column.name.clone(), 0)).collect(),
            own_columns: self.own_names.clone(),
            uncompared: self.uncompared.clone(),
            unreadable_files: sides.iter().map(|side| side.snapshot().unreadable.len() as u64).sum(),
            ..Differences::default()
        }
    }
}
