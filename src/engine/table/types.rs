//! The columns of a table, apart from how any one file stores them. All may be null.

use parquet::basic::{Repetition, Type as Physical};

use crate::engine::Result;
use crate::engine::format::{Annotation, Content, Element, Form, Meaning, Schema, Shape, Unit, ValueKind};
use crate::model::Spelling;

/// A column, or a member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    /// The log's field id.
    pub id: Option<i64>,
    /// What it may be called in a file.
    pub stored_names: Vec<String>,
    /// What it is in a file that lacks it.
    pub fallback: Fallback,
    pub kind: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fallback {
    Null,
    Value(Vec<u8>),
    /// The table has a default that cannot be applied here.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(ValueKind),
    Struct(Vec<Member>),
    List(Box<Type>),
    Map(Box<[Type; 2]>),
    /// With the parts that it is stored as.
    Variant(Vec<Member>),
}

impl Member {
    pub fn new(name: &str, kind: Type) -> Self {
        Self { name: name.to_owned(), id: None, stored_names: vec![name.to_owned()], fallback: Fallback::Null, kind }
    }
}

impl Type {
    pub fn plain(physical: Physical) -> Self {
        Self::Scalar(ValueKind::plain(physical))
    }

    pub fn annotated(physical: Physical, annotation: Annotation) -> Self {
        Self::Scalar(ValueKind { annotation, ..ValueKind::plain(physical) })
    }

    pub fn fixed(length: usize, annotation: Annotation) -> Self {
        Self::Scalar(ValueKind { length, annotation, ..ValueKind::plain(Physical::FIXED_LEN_BYTE_ARRAY) })
    }

    pub fn text() -> Self {
        Self::annotated(Physical::BYTE_ARRAY, Annotation::String)
    }

    pub fn binary() -> Self {
        Self::Scalar(ValueKind { meaning: Meaning::MaybeText, ..ValueKind::plain(Physical::BYTE_ARRAY) })
    }

    pub fn date() -> Self {
        Self::annotated(Physical::INT32, Annotation::Date)
    }

    pub fn timestamp(unit: Unit, utc: bool) -> Self {
        Self::annotated(Physical::INT64, Annotation::Timestamp { unit, utc })
    }

    pub fn null() -> Self {
        Self::annotated(Physical::INT32, Annotation::Null)
    }

    pub fn integer(bits: i64, signed: bool) -> Self {
        match (bits, signed) {
            (32, true) => Self::plain(Physical::INT32),
            (64, true) => Self::plain(Physical::INT64),
            (64, false) => Self::annotated(Physical::INT64, Annotation::Integer { bits, signed }),
            _ => Self::annotated(Physical::INT32, Annotation::Integer { bits, signed }),
        }
    }

    pub fn decimal(precision: i64, scale: i64) -> Self {
        let annotation = Annotation::Decimal { precision, scale };
        match precision {
            ..=9 => Self::annotated(Physical::INT32, annotation),
            10..=18 => Self::annotated(Physical::INT64, annotation),
            19..=38 => Self::fixed(16, annotation),
            _ => Self::annotated(Physical::BYTE_ARRAY, annotation),
        }
    }

    /// `decimal(9, 2)`, as both Delta and Iceberg write it.
    pub fn named_decimal(name: &str) -> Option<Self> {
        let (precision, scale) = name.strip_prefix("decimal(")?.strip_suffix(')')?.split_once(',')?;
        let [precision, scale] = [precision, scale].map(|number| number.trim().parse::<u8>().ok().map(i64::from));
        Some(Self::decimal(precision?, scale?))
    }

    /// One that is not shredded.
    pub fn variant() -> Self {
        Self::Variant(["metadata", "value"].map(|name| Member::new(name, Self::plain(Physical::BYTE_ARRAY))).into())
    }

    /// `meanings` are those of the file's stored columns, if they matter.
    pub fn of(schema: &Schema, shape: &Shape, meanings: &[Meaning]) -> Self {
        let members = |shape: &Shape| -> Vec<Member> {
            shape.members().iter().map(|(name, shape)| Member::new(name, Self::of(schema, shape, meanings))).collect()
        };
        match &shape.form {
            Form::Leaf => {
                let meaning = meanings.get(shape.leaves.start).cloned().unwrap_or_default();
                Self::Scalar(ValueKind { meaning, ..schema.leaves[shape.leaves.start].kind.clone() })
            }
            Form::Struct(_) => Self::Struct(members(shape)),
            Form::Variant(stored) => Self::Variant(members(stored)),
            Form::List { item, is_map: true, .. } => {
                Self::Map(Box::new([0, 1].map(|index| Self::of(schema, &item.members()[index].1, meanings))))
            }
            Form::List { item, .. } => Self::List(Box::new(Self::of(schema, item, meanings))),
        }
    }

    pub fn scalar(&self) -> Option<&ValueKind> {
        if let Self::Scalar(kind) = self { Some(kind) } else { None }
    }

    /// The types of its stored columns, in order.
    pub fn leaves(&self) -> Vec<&ValueKind> {
        match self {
            Self::Scalar(kind) => vec![kind],
            Self::Struct(members) | Self::Variant(members) => {
                members.iter().flat_map(|member| member.kind.leaves()).collect()
            }
            Self::List(item) => item.leaves(),
            Self::Map(pair) => pair.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Scalar(kind) => match &kind.meaning {
                Meaning::Duration(digits) => format!("DURATION with {digits} decimals"),
                _ => kind.label(),
            },
            Self::Struct(members) => {
                let members: Vec<_> =
                    members.iter().map(|member| format!("{}: {}", member.name, member.kind.label())).collect();
                format!("STRUCT<{}>", members.join(", "))
            }
            Self::List(item) => format!("LIST<{}>", item.label()),
            Self::Map(pair) => format!("MAP<{}, {}>", pair[0].label(), pair[1].label()),
            Self::Variant(_) => "VARIANT".to_owned(),
        }
    }

    fn declare<'a>(&'a self, name: &'a str, field_id: Option<i64>, elements: &mut Vec<Element<'a>>) {
        let optional = |content| Element { name, repetition: Repetition::OPTIONAL, field_id, content };
        let group = |annotation, children| optional(Content::Group { annotation, children });
        let repeated = |name, children| Element {
            name,
            repetition: Repetition::REPEATED,
            field_id: None,
            ..group(Annotation::None, children)
        };
        match self {
            Self::Scalar(kind) => elements.push(optional(Content::Value(kind))),
            Self::Struct(members) | Self::Variant(members) => {
                let annotation = if matches!(self, Self::Variant(_)) { Annotation::Variant } else { Annotation::None };
                elements.push(group(annotation, members.len()));
                members.iter().for_each(|member| member.kind.declare(&member.name, member.id, elements));
            }
            Self::List(item) => {
                elements.extend([group(Annotation::List, 1), repeated("list", 1)]);
                item.declare("element", None, elements);
            }
            Self::Map(pair) => {
                elements.extend([group(Annotation::Map, 1), repeated("key_value", 2)]);
                pair[0].declare("key", None, elements);
                pair[1].declare("value", None, elements);
            }
        }
    }
}

/// Each step down adds one definition level, so a column has the same levels in every table that it is in.
pub fn schema_of(columns: &[Member], spelling: Spelling) -> Result<Schema> {
    let content = Content::Group { annotation: Annotation::None, children: columns.len() };
    let mut elements = vec![Element { name: "table", repetition: Repetition::REQUIRED, field_id: None, content }];
    columns.iter().for_each(|column| column.kind.declare(&column.name, column.id, &mut elements));
    let mut schema = Schema::declare(&elements)?;
    if spelling == Spelling::Meant {
        for (leaf, kind) in schema.leaves.iter_mut().zip(columns.iter().flat_map(|column| column.kind.leaves())) {
            leaf.kind.meaning = kind.meaning.clone();
        }
    }
    Ok(schema)
}
