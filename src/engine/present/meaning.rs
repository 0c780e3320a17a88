//! A field's type, with what other metadata says of it.

use crate::engine::format::{Annotation, Field, Meaning, Schema};
use crate::engine::value::{Said, crs_name};

/// `None` where that adds nothing.
pub fn meant_label(schema: &Schema, field: &Field, said: &[Said]) -> Option<String> {
    let [said] = &said[field.leaves.clone()] else { return None };
    let kind = &schema.leaves[field.leaves.start].kind;
    let own = match &said.meaning {
        Meaning::Duration(digits) => {
            Some(format!("DURATION({})", ["SECONDS", "MILLIS", "MICROS", "NANOS"][*digits as usize / 3]))
        }
        Meaning::Zone(zone) if kind.annotation == Annotation::None => Some(format!("INT96({zone})")),
        Meaning::Zone(zone) => Some(kind.label().replace("UTC", zone)),
        Meaning::Period(_) => Some("PERIOD".to_owned()),
        Meaning::Geometry => Some("GEOMETRY".to_owned()),
        Meaning::Int128 { signed } => Some(if *signed { "INT128" } else { "UINT128" }.to_owned()),
        Meaning::Labels(_) => Some("CLASS LABEL".to_owned()),
        Meaning::None | Meaning::MaybeText | Meaning::Unbounded | Meaning::Julian => None,
    };
    let detail = match &kind.annotation {
        Annotation::Geometry(crs) | Annotation::Geography(crs) => Some(crs_words(crs.as_deref())),
        _ => said.detail.clone(),
    };
    let marks = [
        (said.is_index, "index"),
        (said.is_category, "category"),
        (said.meaning == Meaning::Julian, "legacy calendar"),
    ];
    let marks = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark.to_owned());
    let label = own.map_or(field.type_label.clone(), |own| field.type_label.replace(&kind.label(), &own));
    let parts: Vec<_> = [label].into_iter().chain(detail).chain(marks).collect();
    Some(parts.join(" · ")).filter(|label| *label != field.type_label)
}

fn crs_words(crs: Option<&str>) -> String {
    let named =
        |crs: &str| serde_json::from_str(crs).ok().as_ref().and_then(crs_name).unwrap_or_else(|| crs.to_owned());
    crs.map_or("OGC:CRS84".to_owned(), named)
}
