//! The stored Arrow schema. It is walked as it lies, since arrow-rs refuses all of it for one type of polars'.

use arrow_ipc::Field;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::Claims;
use crate::engine::format::Meaning;
use crate::engine::value::period::frequency;
use crate::engine::value::zone::is_other_than_utc;

pub const HINT_KEY: &str = "ARROW:schema";
/// An IPC message may start with this, and then with its length.
const CONTINUATION: [u8; 4] = [0xFF; 4];

pub(super) fn read(claims: &mut Claims) -> Option<()> {
    let message = BASE64_STANDARD.decode(claims.metadata.entry(HINT_KEY)?).ok()?;
    let body = message.strip_prefix(&CONTINUATION).unwrap_or(&message).get(size_of::<u32>()..)?;
    let columns = arrow_ipc::root_as_message(body).ok()?.header_as_schema()?.fields()?;
    let schema = claims.metadata.schema();
    for (column, node) in columns.iter().zip(schema.nodes[0].children.iter().map(|node| &schema.nodes[*node])) {
        let mut leaves = Vec::new();
        list_leaves(column, &mut leaves);
        // A tool that copies the entry may have changed the columns.
        if column.name() == Some(&node.name) && leaves.len() == node.leaves.len() {
            node.leaves.clone().zip(leaves).for_each(|(leaf, field)| read_field(claims, leaf, field));
        }
    }
    Some(())
}

fn list_leaves<'a>(field: Field<'a>, leaves: &mut Vec<Field<'a>>) {
    match field.children().filter(|children| !children.is_empty()) {
        Some(children) => children.iter().for_each(|child| list_leaves(child, leaves)),
        None => leaves.push(field),
    }
}

fn read_field(claims: &mut Claims, leaf: usize, field: Field) {
    let entry = |key| field.custom_metadata()?.iter().find(|entry| entry.key() == Some(key))?.value();
    let details = || serde_json::from_str::<serde_json::Value>(entry("ARROW:extension:metadata")?).ok();
    claims.said[leaf].is_category |= field.dictionary().is_some();
    match entry("ARROW:extension:name") {
        Some("pandas.period") => {
            let name = details().and_then(|details| Some(details["freq"].as_str()?.to_owned()));
            if let Some(frequency) = name.as_deref().and_then(frequency) {
                claims.claim(leaf, Meaning::Period(frequency), name);
            }
        }
        Some("geoarrow.wkb" | "ogc.wkb") => {
            claims.claim(
                leaf,
                Meaning::Geometry,
                details().and_then(|details| super::entries::crs_name(&details["crs"])),
            );
        }
        _ => {}
    }
    if let Some(unit @ 0..=3) = field.type_as_duration().map(|duration| duration.unit().0) {
        claims.claim(leaf, Meaning::Duration(3 * unit as u32), None);
    }
    if let Some(zone) =
        field.type_as_timestamp().and_then(|stamp| stamp.timezone()).filter(|zone| is_other_than_utc(zone))
    {
        claims.claim(leaf, Meaning::Zone(zone.into()), None);
    }
    if let Some(integer) = field.type_as_int().filter(|integer| integer.bitWidth() == 128) {
        claims.claim(leaf, Meaning::Int128 { signed: integer.is_signed() }, None);
    }
}
