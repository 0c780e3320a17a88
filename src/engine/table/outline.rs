//! What a schema means, apart from how a writer spelled it, and how two such differ.

use std::collections::{HashMap, HashSet};

use parquet::basic::Type as Physical;

use crate::engine::format::{Annotation, Form, Schema, Shape, ValueKind};
use crate::model::unique_names;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Meaning {
    Value(ValueKind),
    Nested(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Member {
    /// Such as `items[].price`, whatever the writer called the levels of the list.
    path: String,
    parent: Option<usize>,
    meaning: Meaning,
    is_nullable: bool,
    leaf: Option<usize>,
}

/// Every field, parents first.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Outline(Vec<Member>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Added,
    Missing,
    Reordered,
    Retyped,
    Nullability,
    Unit,
    Zone,
    Scale,
    Precision,
    Case,
}

pub struct Difference {
    pub path: String,
    pub change: Change,
    /// What each side has.
    pub sides: [String; 2],
}

/// The same type in one spelling: a decimal in any physical type, an INT32 with or without its annotation.
fn canonical(kind: &ValueKind) -> ValueKind {
    match kind.annotation {
        Annotation::Integer { bits: 32 | 64, signed: true } => ValueKind::plain(kind.physical),
        Annotation::Decimal { .. } => {
            ValueKind { annotation: kind.annotation.clone(), ..ValueKind::plain(Physical::BYTE_ARRAY) }
        }
        _ => kind.clone(),
    }
}

impl Meaning {
    fn label(&self) -> String {
        match self {
            Self::Value(kind) if kind.annotation == Annotation::Null => "UNKNOWN (all null)".to_owned(),
            Self::Value(kind) => kind.label(),
            Self::Nested(label) => (*label).to_owned(),
        }
    }

    fn changes_to(&self, other: &Self) -> Vec<Change> {
        use Annotation::{Decimal, Time, Timestamp};
        let listed = |changes: [(bool, Change); 2]| {
            changes.into_iter().filter(|(differs, _)| *differs).map(|(_, change)| change).collect()
        };
        match (self, other) {
            _ if self == other => Vec::new(),
            (Self::Value(a), Self::Value(b)) => match (&a.annotation, &b.annotation) {
                (Time { unit, utc }, Time { unit: to_unit, utc: to_utc })
                | (Timestamp { unit, utc }, Timestamp { unit: to_unit, utc: to_utc }) => {
                    listed([(unit != to_unit, Change::Unit), (utc != to_utc, Change::Zone)])
                }
                (Decimal { scale, .. }, Decimal { scale: to_scale, .. }) => {
                    listed([(scale != to_scale, Change::Scale), (scale == to_scale, Change::Precision)])
                }
                _ => vec![Change::Retyped],
            },
            _ => vec![Change::Retyped],
        }
    }
}

impl Outline {
    pub fn of(schema: &Schema) -> Self {
        let mut outline = Self::default();
        for field in schema.fields.iter().filter(|field| field.route.is_empty()) {
            outline.add(schema, &schema.columns[field.column], field.name.clone(), None, 0);
        }
        let paths = unique_names(outline.0.iter().map(|member| member.path.as_str()));
        outline.0.iter_mut().zip(paths).for_each(|(member, path)| member.path = path);
        outline
    }

    /// `present` is the definition level that the fields around this one have reached.
    fn add(&mut self, schema: &Schema, shape: &Shape, path: String, parent: Option<usize>, present: i16) {
        let meaning = match &shape.form {
            Form::Leaf => Meaning::Value(canonical(&schema.leaves[shape.leaves.start].kind)),
            Form::Struct(_) => Meaning::Nested("STRUCT"),
            Form::Variant(_) => Meaning::Nested("VARIANT"),
            Form::List { is_map, .. } => Meaning::Nested(if *is_map { "MAP" } else { "LIST" }),
        };
        let own = Some(self.0.len());
        let leaf = matches!(shape.form, Form::Leaf).then_some(shape.leaves.start);
        self.0.push(Member { path: path.clone(), parent, meaning, is_nullable: shape.definition > present, leaf });
        match &shape.form {
            Form::Leaf => {}
            Form::List { item, .. } => self.add(schema, item, path + "[]", own, shape.definition + 1),
            Form::Variant(stored) => self.add_members(schema, stored, &path, own),
            Form::Struct(_) => self.add_members(schema, shape, &path, own),
        }
    }

    fn add_members(&mut self, schema: &Schema, shape: &Shape, path: &str, parent: Option<usize>) {
        if let Form::Struct(members) = &shape.form {
            members.iter().for_each(|(name, member)| {
                self.add(schema, member, format!("{path}.{name}"), parent, shape.definition)
            });
        }
    }

    /// The path and position of each stored column.
    pub fn leaves(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().filter_map(|member| Some((member.path.as_str(), member.leaf?)))
    }

    /// Each field's path, type and whether it is nullable.
    pub fn fields(&self) -> impl Iterator<Item = (&str, String, bool)> {
        self.0.iter().map(|member| (member.path.as_str(), member.meaning.label(), member.is_nullable))
    }

    /// For each of its members, the position of the one in `other` with that path, or else with that path but for case.
    fn counterparts(&self, other: &Self) -> Vec<Option<usize>> {
        let exact: HashMap<_, _> =
            other.0.iter().enumerate().map(|(index, member)| (member.path.as_str(), index)).collect();
        let own: HashSet<_> = self.0.iter().map(|member| member.path.as_str()).collect();
        let unmatched = other.0.iter().enumerate().filter(|(_, member)| !own.contains(member.path.as_str()));
        let mut folded: HashMap<_, _> = unmatched.map(|(index, member)| (member.path.to_lowercase(), index)).collect();
        self.0
            .iter()
            .map(|member| {
                exact.get(member.path.as_str()).copied().or_else(|| folded.remove(&member.path.to_lowercase()))
            })
            .collect()
    }

    /// The stored columns that both have: the path, and the position in each.
    pub fn shared_leaves<'a>(&'a self, other: &Self) -> Vec<(&'a str, [usize; 2])> {
        self.0
            .iter()
            .zip(self.counterparts(other))
            .filter_map(|(member, found)| Some((member.path.as_str(), [member.leaf?, other.0[found?].leaf?])))
            .collect()
    }

    /// How `other` differs from this one. What lies inside an added, missing or retyped field is not listed again.
    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        let counterparts = self.counterparts(other);
        let mut found = Vec::new();
        let mut note =
            |member: &Member, change, sides| found.push(Difference { path: member.path.clone(), change, sides });
        let is_alike = |index: usize| {
            counterparts[index].is_some_and(|counterpart| self.0[index].meaning == other.0[counterpart].meaning)
        };
        let mut last_sibling: HashMap<Option<usize>, (usize, &Member)> = HashMap::new();
        for (member, counterpart) in
            self.0.iter().zip(&counterparts).filter(|(member, _)| member.parent.is_none_or(is_alike))
        {
            let Some((position, theirs)) = counterpart.map(|position| (position, &other.0[position])) else {
                note(member, Change::Missing, [member.meaning.label(), "absent".to_owned()]);
                continue;
            };
            let own_name = |outline: &Self, member: &Member| {
                member.path.get(member.parent.map_or(0, |parent| outline.0[parent].path.len())..).map(str::to_owned)
            };
            if own_name(self, member) != own_name(other, theirs) {
                note(member, Change::Case, [member.path.clone(), theirs.path.clone()]);
            }
            for change in member.meaning.changes_to(&theirs.meaning) {
                note(member, change, [member.meaning.label(), theirs.meaning.label()]);
            }
            if member.is_nullable != theirs.is_nullable {
                note(
                    member,
                    Change::Nullability,
                    [member, theirs].map(|side| if side.is_nullable { "optional" } else { "required" }.to_owned()),
                );
            }
            if let Some((_, before)) =
                last_sibling.insert(member.parent, (position, member)).filter(|(earlier, _)| *earlier > position)
            {
                note(member, Change::Reordered, ["after", "before"].map(|side| format!("{side} {}", before.path)));
            }
        }
        let alike: HashSet<_> =
            (0..self.0.len()).filter(|index| is_alike(*index)).filter_map(|index| counterparts[index]).collect();
        let matched: HashSet<_> = counterparts.iter().flatten().collect();
        for (_, member) in other.0.iter().enumerate().filter(|(index, member)| {
            !matched.contains(index) && member.parent.is_none_or(|parent| alike.contains(&parent))
        }) {
            note(member, Change::Added, ["absent".to_owned(), member.meaning.label()]);
        }
        found
    }
}
