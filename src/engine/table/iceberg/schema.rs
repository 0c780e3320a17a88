//! The columns of an Iceberg table.

use parquet::basic::Type as Physical;
use serde_json::Value;

use crate::engine::Result;
use crate::engine::format::{Annotation, Unit, ValueKind};
use crate::engine::table::types::{Fallback, Member, Type};
use crate::engine::value::literal;
use crate::model::InspectError;

fn malformed(detail: impl ToString) -> InspectError {
    InspectError::undecodable("the schema in the Iceberg metadata", detail)
}

/// The entry for a field id in a name mapping, which tells what files without ids call it.
fn mapped(mapping: &Value, id: Option<i64>) -> &Value {
    mapping.as_array().into_iter().flatten().find(|entry| entry["field-id"].as_i64() == id).unwrap_or(&Value::Null)
}

pub fn members(of: &Value, mapping: &Value) -> Result<Vec<Member>> {
    let member = |field: &Value| {
        let name = field["name"].as_str().ok_or_else(|| malformed("a field has no name"))?;
        let id = Some(field["id"].as_i64().ok_or_else(|| malformed(format!("“{name}” has no id")))?);
        let mapped = mapped(mapping, id);
        let names = mapped["names"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let kind = kind(&field["type"], &mapped["fields"])?;
        let fallback = match &field["initial-default"] {
            Value::Null => Fallback::Null,
            default => kind.scalar().and_then(|kind| stored(kind, default)).map_or(Fallback::Unknown, Fallback::Value),
        };
        Ok(Member { name: name.to_owned(), id, stored_names: names.map(str::to_owned).collect(), fallback, kind })
    };
    of["fields"].as_array().ok_or_else(|| malformed("a struct has no fields"))?.iter().map(member).collect()
}

/// A value in Iceberg's JSON, where bytes are hexadecimal.
fn stored(kind: &ValueKind, value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::String(digits) if kind.is_bytes() && kind.annotation == Annotation::None => {
            literal::from_hex(digits).filter(|bytes| kind.width().is_none_or(|width| width == bytes.len()))
        }
        Value::String(text) => literal::exact(kind, text),
        other => literal::exact(kind, &other.to_string()),
    }
}

fn kind(declared: &Value, mapping: &Value) -> Result<Type> {
    let inner = |name: &str| kind(&declared[name], &mapped(mapping, declared[format!("{name}-id")].as_i64())["fields"]);
    let name = declared.as_str().or(declared["type"].as_str()).ok_or_else(|| malformed("a field has no type"))?;
    let fixed =
        || Some(Type::fixed(name.strip_prefix("fixed[")?.strip_suffix(']')?.trim().parse().ok()?, Annotation::None));
    Ok(match name {
        "struct" => Type::Struct(members(declared, mapping)?),
        "list" => Type::List(Box::new(inner("element")?)),
        "map" => Type::Map(Box::new([inner("key")?, inner("value")?])),
        "variant" => Type::variant(),
        "unknown" => Type::null(),
        "boolean" => Type::plain(Physical::BOOLEAN),
        "int" => Type::integer(32, true),
        "long" => Type::integer(64, true),
        "float" => Type::plain(Physical::FLOAT),
        "double" => Type::plain(Physical::DOUBLE),
        "date" => Type::date(),
        "time" => Type::annotated(Physical::INT64, Annotation::Time { unit: Unit::Micros, utc: false }),
        "timestamp" => Type::timestamp(Unit::Micros, false),
        "timestamptz" => Type::timestamp(Unit::Micros, true),
        "timestamp_ns" => Type::timestamp(Unit::Nanos, false),
        "timestamptz_ns" => Type::timestamp(Unit::Nanos, true),
        "string" => Type::text(),
        "uuid" => Type::fixed(16, Annotation::Uuid),
        "binary" => Type::binary(),
        _ if name.starts_with("geometry") => Type::annotated(Physical::BYTE_ARRAY, Annotation::Geometry(crs_in(name))),
        _ if name.starts_with("geography") => {
            Type::annotated(Physical::BYTE_ARRAY, Annotation::Geography(crs_in(name)))
        }
        _ => Type::named_decimal(name)
            .or_else(fixed)
            .ok_or_else(|| InspectError::Unsupported(format!("the Iceberg type “{name}” is unknown here")))?,
    })
}

/// Of `geography(srid:4269, spherical)`.
fn crs_in(name: &str) -> Option<String> {
    Some(name.split(['(', ',', ')']).nth(1)?.trim().trim_matches('\'').to_owned())
}
