//! The columns of a Delta table, how its files call them, and its partition values.

use std::collections::HashMap;

use parquet::basic::Type as Physical;
use serde_json::Value;

use super::actions::TableMetadata;
use crate::engine::Result;
use crate::engine::format::Unit;
use crate::engine::table::supply::Matching;
use crate::engine::table::types::{Member, Type};
use crate::engine::value::literal;
use crate::model::InspectError;

pub struct DeltaSchema {
    pub columns: Vec<Member>,
    pub matching: Matching,
    partition_columns: Vec<usize>,
}

fn malformed(detail: impl ToString) -> InspectError {
    InspectError::undecodable("the schema in the Delta log", detail)
}

impl DeltaSchema {
    pub fn read(metadata: &TableMetadata) -> Result<Self> {
        if let Some(format) = metadata.format.as_ref().filter(|format| !format.provider.eq_ignore_ascii_case("parquet"))
        {
            return Err(InspectError::Unsupported(format!("the table's files are {}, not Parquet", format.provider)));
        }
        let mode =
            metadata.configuration.as_ref().and_then(|settings| settings.get("delta.columnMapping.mode")?.as_ref());
        let (matching, is_mapped) = match mode.map(|mode| mode.to_lowercase()).as_deref() {
            None | Some("none") => (Matching::NameInAnyCase, false),
            Some("name") => (Matching::NameInAnyCase, true),
            Some("id") => (Matching::Id, true),
            Some(other) => {
                return Err(InspectError::Unsupported(format!("column mapping by “{other}” is unknown here")));
            }
        };
        let schema = serde_json::from_str(metadata.schema_string.as_deref().unwrap_or_default()).map_err(malformed)?;
        let columns = members(&schema, is_mapped)?;
        let position = |name: &String| {
            let found = columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
            found.ok_or_else(|| malformed(format!("it lacks the partition column “{name}”")))
        };
        let partition_columns = metadata.partition_columns.iter().flatten().map(position).collect::<Result<_>>()?;
        Ok(Self { columns, matching, partition_columns })
    }

    /// Empty text is null, whatever the type.
    pub fn constants(&self, partition: &HashMap<String, Option<String>>) -> Result<Vec<(usize, Option<Vec<u8>>)>> {
        let constant = |&position: &usize| {
            let Member { name, stored_names, kind, .. } = &self.columns[position];
            let entry = partition.iter().find(|(key, _)| key.eq_ignore_ascii_case(&stored_names[0]));
            let (_, text) =
                entry.ok_or_else(|| InspectError::Inconsistent(format!("the log gives it no value of “{name}”")))?;
            let Some(text) = text.as_deref().filter(|text| !text.is_empty()) else {
                return Ok((position, None));
            };
            let misfit =
                || InspectError::Inconsistent(format!("its value of “{name}”, “{text}”, is no {}", kind.label()));
            Ok((position, Some(kind.scalar().and_then(|kind| literal::exact(kind, text)).ok_or_else(misfit)?)))
        };
        self.partition_columns.iter().map(constant).collect()
    }
}

fn members(of: &Value, is_mapped: bool) -> Result<Vec<Member>> {
    let member = |field: &Value| {
        let name = field["name"].as_str().ok_or_else(|| malformed("a field has no name"))?;
        let member = Member::new(name, kind(&field["type"], is_mapped)?);
        if !is_mapped {
            return Ok(member);
        }
        let stored_name = field["metadata"]["delta.columnMapping.physicalName"].as_str();
        let stored_name = stored_name.ok_or_else(|| malformed(format!("“{name}” has no physical name")))?;
        let id = field["metadata"]["delta.columnMapping.id"].as_i64();
        Ok(Member { id, stored_names: vec![stored_name.to_owned()], ..member })
    };
    of["fields"].as_array().ok_or_else(|| malformed("a struct has no fields"))?.iter().map(member).collect()
}

fn kind(declared: &Value, is_mapped: bool) -> Result<Type> {
    let inner = |name: &str| kind(&declared[name], is_mapped);
    let name = declared.as_str().or(declared["type"].as_str()).ok_or_else(|| malformed("a field has no type"))?;
    Ok(match name {
        "struct" => Type::Struct(members(declared, is_mapped)?),
        "array" => Type::List(Box::new(inner("elementType")?)),
        "map" => Type::Map(Box::new([inner("keyType")?, inner("valueType")?])),
        "udt" => inner("sqlType")?,
        "variant" => Type::variant(),
        "boolean" => Type::plain(Physical::BOOLEAN),
        "byte" => Type::integer(8, true),
        "short" => Type::integer(16, true),
        "integer" => Type::integer(32, true),
        "long" => Type::integer(64, true),
        "float" => Type::plain(Physical::FLOAT),
        "double" => Type::plain(Physical::DOUBLE),
        "string" => Type::text(),
        "binary" => Type::binary(),
        "date" => Type::date(),
        "timestamp" => Type::timestamp(Unit::Micros, true),
        "timestamp_ntz" => Type::timestamp(Unit::Micros, false),
        "void" => Type::null(),
        _ => Type::named_decimal(name)
            .ok_or_else(|| InspectError::Unsupported(format!("the Delta type “{name}” is unknown here")))?,
    })
}
