//! A schema that no footer holds: that of a table.

use parquet::basic::Repetition;

use super::annotation::{Annotation, ValueKind};
use super::{Builder, Schema};
use crate::engine::Result;
use crate::engine::format::idl;
use crate::engine::format::thrift::Value;

/// One element of a schema, which its children follow.
pub struct Element<'a> {
    pub name: &'a str,
    pub repetition: Repetition,
    pub field_id: Option<i64>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Value(&'a ValueKind),
    Group { annotation: Annotation, children: usize },
}

impl Schema {
    /// Its types have no meanings.
    pub fn declare(elements: &[Element]) -> Result<Self> {
        use idl::schema_element::*;
        let mut builder = Builder::default();
        for element in elements {
            let mut numbers = vec![(REPETITION_TYPE, element.repetition as i64)];
            numbers.extend(element.field_id.map(|id| (FIELD_ID, id)));
            let annotation = match &element.content {
                Content::Value(kind) => {
                    numbers.extend([(TYPE, kind.physical as i64), (TYPE_LENGTH, kind.length as i64)]);
                    &kind.annotation
                }
                Content::Group { annotation, children } => {
                    numbers.push((NUM_CHILDREN, *children as i64));
                    annotation
                }
            };
            let numbers = numbers.into_iter().map(|(id, number)| (id, Value::Int(number)));
            let fields = numbers.chain([(NAME, Value::Bytes(element.name.into()))]).collect();
            builder.add(&Value::Struct(fields), annotation.clone())?;
        }
        builder.finish()
    }
}
