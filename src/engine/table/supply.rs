//! Where each stored column of a table comes from, in one of its files.

use std::collections::HashMap;

use super::convert::Conversion;
use super::shredding::as_stored_in;
use super::types::{Fallback, Member, Type};
use crate::engine::format::{Annotation, Form, Schema, Shape};
use crate::model::{InspectError, folded};

/// How the members of a table are found in a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Matching {
    Name,
    /// Or else the name in another case.
    NameInAnyCase,
    /// By field id, or by name where the file has none.
    Id,
}

#[derive(Clone)]
pub enum Supply {
    Stored {
        leaf: usize,
        milestones: Milestones,
        conversion: Conversion,
    },
    /// The file lacks it, but another of its columns tells which lists and structs around it are there.
    Absent {
        witness: usize,
        milestones: Milestones,
        repetitions: i16,
        value: Option<Vec<u8>>,
    },
    /// The same in every row.
    Constant(Option<Vec<u8>>),
    Failed(InspectError),
}

/// For each definition level of the table from 1 on, the level of the file that reaches it.
pub type Milestones = Vec<i16>;

/// One for each stored column of the table.
pub fn supplies(columns: &[Member], matching: Matching, file: &Schema) -> Vec<Supply> {
    let mut binder = Binder { file, matching, milestones: Vec::new(), repetitions: 0, supplies: Vec::new() };
    binder.bind_members(columns, file.top_level().collect(), None);
    binder.supplies
}

/// Walks the types of a table and the schema of a file side by side.
struct Binder<'a> {
    file: &'a Schema,
    matching: Matching,
    /// Of the way down to here.
    milestones: Milestones,
    repetitions: i16,
    supplies: Vec<Supply>,
}

impl Binder<'_> {
    fn fill(&mut self, kind: &Type, supply: Supply) {
        self.supplies.extend(std::iter::repeat_n(supply, kind.leaves().len()));
    }

    fn refuse(&mut self, kind: &Type, why: String) {
        self.fill(kind, Supply::Failed(InspectError::Unsupported(why)));
    }

    fn bind_members(&mut self, members: &[Member], stored: Vec<(&str, &Shape)>, around: Option<&Shape>) {
        let ids = stored.iter().filter_map(|(_, shape)| Some((shape.field_id?, *shape)));
        let ids: HashMap<_, _> = ids.filter(|_| self.matching == Matching::Id).collect();
        let uses_ids = !ids.is_empty() && members.iter().any(|member| member.id.is_some());
        let names: HashMap<_, _> = stored.iter().copied().collect();
        let ignores_case = self.matching == Matching::NameInAnyCase;
        let by_name = |name: &String| {
            let in_any_case = || stored.iter().find(|(other, _)| ignores_case && folded(other) == folded(name));
            names.get(name.as_str()).copied().or_else(|| Some(in_any_case()?.1))
        };
        let has_no_clue = !uses_ids && members.iter().all(|member| member.stored_names.is_empty());
        for member in members {
            let found = match uses_ids {
                true => member.id.and_then(|id| ids.get(&id).copied()),
                false => member.stored_names.iter().find_map(by_name),
            };
            match (found, &member.fallback) {
                (Some(shape), _) => self.bind(&member.kind, shape),
                (None, _) if has_no_clue => {
                    self.refuse(&member.kind, "the file has no field ids, and the table no name mapping".to_owned())
                }
                (None, Fallback::Null) => self.leave_out(&member.kind, around, None),
                (None, Fallback::Value(value)) => self.leave_out(&member.kind, around, Some(value.clone())),
                (None, Fallback::Unknown) => self.refuse(
                    &member.kind,
                    format!("the file lacks “{}”, whose default cannot be read here", member.name),
                ),
            }
        }
    }

    fn leave_out(&mut self, kind: &Type, around: Option<&Shape>, value: Option<Vec<u8>>) {
        match around.map(|around| around.leaves.clone().next()) {
            None => self.fill(kind, Supply::Constant(value)),
            Some(None) => self.refuse(kind, "the file has a struct without members in its place".to_owned()),
            Some(Some(witness)) => {
                let milestones = self.milestones.clone();
                self.fill(kind, Supply::Absent { witness, milestones, repetitions: self.repetitions, value });
            }
        }
    }

    fn bind(&mut self, kind: &Type, shape: &Shape) {
        let stored_kind = matches!(shape.form, Form::Leaf).then(|| &self.file.leaves[shape.leaves.start].kind);
        if stored_kind.is_some_and(|kind| kind.annotation == Annotation::Null) {
            return self.leave_out(kind, Some(shape), None);
        }
        let depth = self.milestones.len();
        self.milestones.push(shape.definition);
        if self.bind_present(kind, shape).is_none() {
            let how = match Type::of(self.file, shape, &[]) {
                Type::Variant(_) if matches!(kind, Type::Variant(_)) => {
                    "one that is shredded inside another column".to_owned()
                }
                stored => stored.label(),
            };
            self.refuse(kind, format!("the table has {}, but the file stores {how}", kind.label()));
        }
        self.milestones.truncate(depth);
    }

    /// `None`, with nothing added, if the two do not fit.
    fn bind_present(&mut self, kind: &Type, shape: &Shape) -> Option<()> {
        let stored_members = || shape.members().iter().map(|(name, shape)| (name.as_str(), shape)).collect();
        match (kind, &shape.form) {
            (Type::Scalar(kind), Form::Leaf) => {
                let leaf = shape.leaves.start;
                let conversion = Conversion::between(&self.file.leaves[leaf].kind, kind)?;
                self.supplies.push(Supply::Stored { leaf, milestones: self.milestones.clone(), conversion });
            }
            (Type::Struct(members), Form::Struct(_)) => self.bind_members(members, stored_members(), Some(shape)),
            // Some writers leave the annotation out.
            (Type::Variant(parts), Form::Variant(_) | Form::Struct(_)) => {
                let (Type::Variant(stored) | Type::Struct(stored)) = Type::of(self.file, shape, &[]) else {
                    return None;
                };
                self.bind_members(&as_stored_in(parts, &stored)?, stored_members(), Some(shape));
            }
            (Type::List(item), Form::List { item: stored, is_map: false, .. }) => {
                self.bind_items(shape, &[(item, stored)])
            }
            (Type::Map(pair), Form::List { item, is_map: true, .. }) => {
                self.bind_items(shape, &[0, 1].map(|index| (&pair[index], &item.members()[index].1)))
            }
            _ => return None,
        }
        Some(())
    }

    fn bind_items(&mut self, list: &Shape, items: &[(&Type, &Shape)]) {
        self.milestones.push(list.definition + 1);
        self.repetitions += 1;
        items.iter().for_each(|(kind, shape)| self.bind(kind, shape));
        self.repetitions -= 1;
    }
}
