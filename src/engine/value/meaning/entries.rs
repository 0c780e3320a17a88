//! The key/value entries of GeoParquet, Hugging Face, pandas and Spark.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::Claims;
use crate::engine::format::{Form, Meaning, Metadata, Shape};
use crate::engine::value::zone::is_other_than_utc;

const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

fn json(metadata: &Metadata, key: &str) -> Value {
    metadata.entry(key).and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default()
}

/// Each top-level column's name, with its stored columns.
fn columns(metadata: &Metadata) -> impl Iterator<Item = (&str, Range<usize>)> {
    let nodes = &metadata.schema().nodes;
    nodes[0].children.iter().map(|node| (nodes[*node].name.as_str(), nodes[*node].leaves.clone()))
}

/// Of PROJJSON, or of text that names one.
pub fn crs_name(crs: &Value) -> Option<String> {
    let code = &crs["id"]["code"];
    match (crs["id"]["authority"].as_str(), code.as_str()) {
        (Some(authority), Some(code)) => Some(format!("{authority}:{code}")),
        (Some(authority), None) => Some(format!("{authority}:{code}")),
        (None, _) => crs["name"].as_str().or(crs.as_str()).map(str::to_owned),
    }
}

pub(super) fn read_geo(claims: &mut Claims) {
    let geo = json(claims.metadata, "geo");
    for (name, leaves) in columns(claims.metadata).filter(|(_, leaves)| leaves.len() == 1) {
        let column = &geo["columns"][name];
        if column["encoding"] == "WKB" {
            // A missing one is the default, and null says that it is not known.
            let crs = column.get("crs").map_or(Some("OGC:CRS84".to_owned()), crs_name);
            claims.claim(leaves.start, Meaning::Geometry, crs);
        }
    }
}

pub(super) fn read_labels(claims: &mut Claims) {
    let entry = json(claims.metadata, "huggingface");
    for ((name, _), shape) in columns(claims.metadata).zip(&claims.metadata.schema().columns) {
        read_feature(claims, &entry["info"]["features"][name], shape);
    }
}

fn read_feature(claims: &mut Claims, feature: &Value, shape: &Shape) {
    // A list is an array of one feature, or names it. A sequence of structs is stored as a struct of lists.
    let inner = feature.get(0).or(feature.get("feature").filter(|_| feature["_type"].is_string())).unwrap_or(feature);
    match &shape.form {
        _ if feature.is_null() => {}
        Form::List { item, .. } => read_feature(claims, inner, item),
        Form::Struct(members) => members.iter().for_each(|(name, member)| read_feature(claims, &inner[name], member)),
        Form::Leaf if feature["_type"] == "ClassLabel" => {
            let names = feature["names"].as_array().and_then(|names| {
                names.iter().map(|name| name.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
            });
            // One name for two numbers would make a filter for it miss rows.
            if let Some(names) = names.filter(|names| names.iter().collect::<HashSet<_>>().len() == names.len()) {
                claims.claim(shape.leaves.start, Meaning::Labels(names.into()), None);
            }
        }
        Form::Leaf | Form::Variant(_) => {}
    }
}

pub(super) fn read_pandas(claims: &mut Claims) {
    let pandas = json(claims.metadata, "pandas");
    let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
    let described: HashMap<_, _> =
        listed("columns").filter_map(|column| Some((column["field_name"].as_str()?, column))).collect();
    for (name, leaves) in columns(claims.metadata).filter(|(_, leaves)| leaves.len() == 1) {
        let Some(column) = described.get(name) else { continue };
        claims.said[leaves.start].is_index = listed("index_columns").any(|index| index == name);
        claims.said[leaves.start].is_category = column["pandas_type"] == "categorical";
        // fastparquet has no Arrow schema to say this.
        if let Some(zone) = column["metadata"]["timezone"].as_str().filter(|zone| is_other_than_utc(zone)) {
            claims.claim(leaves.start, Meaning::Zone(zone.into()), None);
        }
    }
}

/// What shows that a file uses Spark's legacy calendar.
#[derive(Clone, Copy)]
pub enum CalendarSign {
    Entry(&'static str),
    OldVersion,
    NoVersion,
}

/// Spark rebased without a marker before 3.0, and INT96 before 3.1.
pub fn calendar_sign(metadata: &Metadata, is_int96: bool) -> Option<CalendarSign> {
    let (key, first_marked) = match is_int96 {
        true => ("org.apache.spark.legacyINT96", "3.1"),
        false => ("org.apache.spark.legacyDateTime", "3.0"),
    };
    match metadata.entry("org.apache.spark.version") {
        _ if metadata.entry(key).is_some() => Some(CalendarSign::Entry(key)),
        Some(version) => (version < first_marked.as_bytes()).then_some(CalendarSign::OldVersion),
        None => metadata.entry(SPARK_SCHEMA_KEY).map(|_| CalendarSign::NoVersion),
    }
}
