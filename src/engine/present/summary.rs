//! What the first screen needs.

use super::meaning::meant_label;
use crate::engine::format::{Meaning, Metadata, Schema};
use crate::engine::value::{Ordered, Said, read_meanings};
use crate::model::{Field, FieldId, Leaf, Origin, Summary};

pub fn summary(metadata: &Metadata) -> Summary {
    Summary {
        size: metadata.file_size(),
        rows: metadata.rows(),
        row_groups: metadata.groups(),
        created_by: metadata.created_by(),
        codecs: metadata.codecs(metadata.chunks()),
        problems: metadata.problems(),
        encryption: metadata.encryption(),
        ..summary_of_columns(metadata.name(), metadata.schema(), &metadata.obstacles(), &read_meanings(metadata))
    }
}

/// That of a file with no rows. `obstacles` and `said` are of its stored columns.
pub fn summary_of_columns(name: &str, schema: &Schema, obstacles: &[Option<String>], said: &[Said]) -> Summary {
    let fields = schema.fields.iter().map(|field| Field {
        name: field.name.clone(),
        type_label: field.type_label.clone(),
        meant_label: meant_label(schema, field, said),
        depth: field.route.len() as u8,
        leaves: field.leaves.clone(),
        unsupported: obstacles[field.leaves.clone()].iter().flatten().next().cloned(),
    });
    let columns = schema.fields.iter().enumerate().filter(|(_, field)| field.route.is_empty());
    let columns = columns.flat_map(|(id, field)| field.leaves.clone().map(move |_| FieldId(id)));
    // A field comes after those around it.
    let mut innermost = vec![FieldId(0); schema.leaves.len()];
    schema.fields.iter().enumerate().for_each(|(id, field)| innermost[field.leaves.clone()].fill(FieldId(id)));
    let leaves = schema.leaves.iter().zip(columns).zip(innermost).map(|((leaf, column), field)| Leaf {
        path: leaf.path.clone(),
        type_label: leaf.kind.label(),
        is_repeated: leaf.max_repetition > 0,
        is_numeric: leaf.kind.is_numeric(),
        is_ordered: leaf.kind.order().is_some(),
        field,
        column,
    });
    Summary {
        name: name.to_owned(),
        size: 0,
        rows: 0,
        row_groups: 0,
        created_by: None,
        codecs: Vec::new(),
        fields: fields.collect(),
        leaves: leaves.collect(),
        has_meanings: said.iter().any(|said| said.meaning != Meaning::None),
        problems: Vec::new(),
        origin: Origin::File,
        encryption: None,
    }
}
