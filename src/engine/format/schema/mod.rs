//! The schema as the file declares it. arrow-rs gets a copy without annotations, so that none can block a read.

mod annotation;
mod declared;
mod meaning;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub use annotation::{Annotation, Unit, ValueKind};
pub use declared::{Content, Element};
pub use meaning::{Frequency, Meaning};
use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};
pub use shape::{Field, Form, Shape};

use super::footer::MAX_FOOTER;
use super::thrift::{TType, Value};
use super::{idl, thrift};
use crate::engine::Result;
use crate::engine::io::guard;
use crate::model::{FieldId, InspectError, text_or_bytes, unique_names, units};

/// A list takes two levels.
pub const MAX_NESTING: usize = 250;
/// The part of a Variant that is stored in columns.
pub const SHREDDED: &str = "typed_value";

/// One element of the schema. The root is the first.
#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub repetition: Repetition,
    /// The annotation as declared, even where it does not fit.
    pub annotation: Annotation,
    /// A decimal that leaves its scale out, which then is 0.
    pub lacks_scale: bool,
    /// Whether it has no `LogicalType`, but at most the older `ConvertedType`.
    pub has_old_annotation: bool,
    pub field_id: Option<i64>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub depth: usize,
    /// The definition level at which this node is present.
    pub definition: i16,
    /// The number of repeated nodes from the root to this one.
    pub repetitions: i16,
    /// The stored columns at or below it.
    pub leaves: Range<usize>,
    pub is_leaf: bool,
}

/// A stored column.
#[derive(Debug)]
pub struct Leaf {
    pub node: usize,
    /// Dotted, and unique in the file.
    pub path: String,
    pub kind: ValueKind,
    pub max_definition: i16,
    pub max_repetition: i16,
}

pub struct Schema {
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// The top-level columns as values.
    pub columns: Vec<Shape>,
    pub fields: Vec<Field>,
    pub physical: SchemaDescPtr,
}

fn malformed(detail: impl ToString) -> InspectError {
    InspectError::undecodable("the schema in the footer", detail)
}

impl Schema {
    pub fn read(footer: &[u8]) -> Result<Self> {
        let mut builder = Builder::default();
        let mut refusal = None;
        let read = thrift::with_reader(footer, |reader| {
            reader.fields(|reader, id, kind| {
                if (id, kind) != (idl::file_metadata::SCHEMA, TType::List) {
                    return reader.skip(kind).map(|()| true);
                }
                for _ in 0..reader.list()?.1 {
                    let element = reader.value(TType::Struct)?;
                    refusal = builder.add(&element, Annotation::of(&element)).err();
                    if refusal.is_some() {
                        break;
                    }
                }
                Ok(false)
            })
        });
        read.map_err(|error| malformed(thrift::describe(&error)))?;
        refusal.map_or_else(|| builder.finish(), Err)
    }

    /// The top-level columns with their names.
    pub fn top_level(&self) -> impl Iterator<Item = (&str, &Shape)> + Clone {
        let fields = self.fields.iter().filter(|field| field.route.is_empty());
        fields.map(|field| (field.name.as_str(), &self.columns[field.column]))
    }

    /// For an id that came from outside.
    pub fn field(&self, id: FieldId) -> Result<&Field> {
        self.fields.get(id.0).ok_or_else(|| InspectError::Invalid(format!("there is no field {}", id.0)))
    }

    /// For a position that came from outside.
    pub fn leaf(&self, leaf: usize) -> Result<&Leaf> {
        self.leaves.get(leaf).ok_or_else(|| InspectError::Invalid(format!("there is no column {leaf}")))
    }

    /// The names from below the root down to `node`.
    pub fn names(&self, node: usize) -> Vec<&str> {
        self.lineage(node).into_iter().map(|node| self.nodes[node].name.as_str()).collect()
    }

    /// The nodes from below the root down to `node`.
    pub fn lineage(&self, node: usize) -> Vec<usize> {
        let mut lineage: Vec<_> = std::iter::successors(Some(node), |node| self.nodes[*node].parent).collect();
        lineage.pop();
        lineage.reverse();
        lineage
    }

    /// Whether a stored column has levels to tell of more than its own nulls.
    pub fn is_nested(&self, leaf: usize) -> bool {
        let leaf = &self.leaves[leaf];
        leaf.max_repetition > 0 || (self.nodes[leaf.node].depth > 1 && leaf.max_definition > 0)
    }

    /// Whether a column's annotation does not fit its physical type, and so is not honoured.
    pub fn ignores_annotation(&self, leaf: usize) -> bool {
        let leaf = &self.leaves[leaf];
        self.nodes[leaf.node].annotation != leaf.kind.annotation
    }
}

/// Rebuilds the tree from the depth-first list.
#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    /// The groups that still await children, and how many.
    open: Vec<(usize, i64)>,
    /// The length of all dotted paths, in which a group's name repeats for everything below it.
    path_bytes: u64,
}

impl Builder {
    fn add(&mut self, element: &Value, annotation: Annotation) -> Result<()> {
        use idl::schema_element::*;
        let index = self.nodes.len();
        let name = element.bytes(NAME).ok_or_else(|| malformed(format!("element {index} has no name")))?;
        let name = text_or_bytes(name).into_owned();
        let parent = self.open.last().map(|(parent, _)| *parent);
        if index > 0 && parent.is_none() {
            return Err(malformed(format!("“{name}” lies outside the root, which counts too few children")));
        }
        if self.open.len() > MAX_NESTING {
            let found = format!("“{name}” is nested {} levels deep", self.open.len());
            return Err(InspectError::OverLimit { found, limit: format!("{MAX_NESTING} levels") });
        }
        let groups = self.open.iter().skip(1).map(|(group, _)| self.nodes[*group].name.len() as u64);
        self.path_bytes += groups.sum::<u64>() + name.len() as u64;
        if self.path_bytes > MAX_FOOTER {
            let found = format!("the columns' paths take at least {} bytes", units::count(self.path_bytes));
            return Err(InspectError::OverLimit { found, limit: units::bytes(MAX_FOOTER) });
        }
        // Other readers take a missing repetition for the enum's first.
        let declared = element.int(REPETITION_TYPE).filter(|_| parent.is_some()).unwrap_or(0);
        let repetition = Repetition::VARIANTS.iter().copied().find(|known| *known as i64 == declared);
        let repetition = repetition.ok_or_else(|| malformed(format!("“{name}” has no valid repetition")))?;
        let children = element.int(NUM_CHILDREN).unwrap_or(0);
        if children < 0 {
            return Err(malformed(format!("“{name}” counts {children} children")));
        }
        let above = parent.map_or((0, 0), |parent| (self.nodes[parent].definition, self.nodes[parent].repetitions));
        let has_old_annotation = element.field(LOGICAL_TYPE).is_none();
        let mut node = Node {
            name,
            repetition,
            annotation,
            lacks_scale: has_old_annotation
                && element.int(CONVERTED_TYPE) == Some(ConvertedType::DECIMAL as i64)
                && element.int(SCALE).is_none(),
            has_old_annotation,
            field_id: element.int(FIELD_ID),
            parent,
            children: Vec::new(),
            depth: self.open.len(),
            definition: above.0 + i16::from(repetition != Repetition::REQUIRED),
            repetitions: above.1 + i16::from(repetition == Repetition::REPEATED),
            leaves: self.leaves.len()..self.leaves.len(),
            is_leaf: parent.is_some() && children == 0 && element.int(TYPE).is_some(),
        };
        if node.is_leaf {
            let (max_definition, max_repetition) = (node.definition, node.repetitions);
            self.leaves.push(Leaf {
                node: index,
                path: String::new(),
                kind: kind_of(&node, element)?,
                max_definition,
                max_repetition,
            });
            node.leaves.end += 1;
        }
        self.nodes.push(node);
        if let Some((parent, awaited)) = self.open.last_mut() {
            self.nodes[*parent].children.push(index);
            *awaited -= 1;
        }
        self.open.push((index, children));
        while let Some((group, _)) = self.open.pop_if(|(_, awaited)| *awaited == 0) {
            self.nodes[group].leaves.end = self.leaves.len();
        }
        Ok(())
    }

    fn finish(self) -> Result<Schema> {
        if let Some((group, awaited)) = self.open.last() {
            return Err(malformed(format!("“{}” lacks {awaited} of its children", self.nodes[*group].name)));
        }
        if self.nodes.is_empty() {
            return Err(malformed("there is none"));
        }
        let physical = Arc::new(SchemaDescriptor::new(guard("the schema in the footer", || self.physical(0))?));
        let mut schema =
            Schema { nodes: self.nodes, leaves: self.leaves, columns: Vec::new(), fields: Vec::new(), physical };
        // As with fields, a nested `a.b` must not take the name of a top-level `a.b`.
        let mut by_depth: Vec<_> = (0..schema.leaves.len()).collect();
        by_depth.sort_by_key(|leaf| schema.nodes[schema.leaves[*leaf].node].depth > 1);
        let paths: Vec<_> = by_depth.iter().map(|leaf| schema.names(schema.leaves[*leaf].node).join(".")).collect();
        for (leaf, path) in by_depth.into_iter().zip(unique_names(paths.iter().map(String::as_str))) {
            schema.leaves[leaf].path = path;
        }
        (schema.columns, schema.fields) = shape::interpret(&schema);
        Ok(schema)
    }

    fn physical(&self, index: usize) -> parquet::errors::Result<TypePtr> {
        let node = &self.nodes[index];
        if node.is_leaf {
            return bare_type(&self.leaves[node.leaves.start].kind, node.repetition);
        }
        let fields = node.children.iter().map(|child| self.physical(*child)).collect::<parquet::errors::Result<_>>()?;
        Type::group_type_builder("").with_repetition(node.repetition).with_fields(fields).build().map(Arc::new)
    }
}

/// A nameless, unannotated leaf for arrow-rs.
pub fn bare_type(kind: &ValueKind, repetition: Repetition) -> parquet::errors::Result<TypePtr> {
    Type::primitive_type_builder("", kind.physical)
        .with_repetition(repetition)
        .with_length(kind.length as i32)
        .build()
        .map(Arc::new)
}

fn kind_of(node: &Node, element: &Value) -> Result<ValueKind> {
    use idl::schema_element::{TYPE, TYPE_LENGTH};
    let physical = Physical::VARIANTS.iter().copied().find(|physical| Some(*physical as i64) == element.int(TYPE));
    let physical = physical.ok_or_else(|| malformed(format!("“{}” has an unknown physical type", node.name)))?;
    let length = match physical {
        Physical::FIXED_LEN_BYTE_ARRAY => {
            element.int(TYPE_LENGTH).and_then(|length| i32::try_from(length).ok()?.try_into().ok())
        }
        _ => Some(0),
    };
    let length = length.ok_or_else(|| malformed(format!("“{}” has no valid length", node.name)))?;
    let annotation = if node.annotation.fits(physical, length) { node.annotation.clone() } else { Annotation::None };
    Ok(ValueKind { physical, length, annotation, meaning: Meaning::None })
}
