//! Writers shred the Variants of each file by its own content. So a table's Variant has one `typed_value` for each
//! way that its files have, and all but one of them are null in any file.

use super::shelf::Shelf;
use super::snapshot::Snapshot;
use super::types::{Member, Type};
use crate::engine::format::SHREDDED;
use crate::engine::io::Task;

fn ways(parts: &[Member]) -> impl Iterator<Item = &Member> {
    parts.iter().filter(|part| part.name.starts_with(SHREDDED))
}

/// The parts of a Variant that holds the values of both.
pub fn with_ways_of(parts: &[Member], other: &[Member]) -> Vec<Member> {
    let mut joined = parts.to_vec();
    for way in ways(other) {
        if ways(&joined).all(|known| known.kind != way.kind) {
            let name = match ways(&joined).count() {
                0 => SHREDDED.to_owned(),
                earlier => format!("{SHREDDED}_{}", earlier + 1),
            };
            joined.push(Member::new(&name, way.kind.clone()));
        }
    }
    joined
}

/// The parts, with the names that they have in a file with these. `None` if they lack that file's way.
pub fn as_stored_in(parts: &[Member], stored: &[Member]) -> Option<Vec<Member>> {
    let own = ways(stored).next();
    if own.is_some_and(|own| ways(parts).all(|way| way.kind != own.kind)) {
        return None;
    }
    let named = |part: &Member| match own {
        _ if !part.name.starts_with(SHREDDED) => part.clone(),
        Some(own) if own.kind == part.kind => Member::new(SHREDDED, part.kind.clone()),
        _ => Member { stored_names: Vec::new(), id: None, ..part.clone() },
    };
    Some(parts.iter().map(named).collect())
}

/// A log does not say how its Variants are shredded, so a table that has some needs all its footers.
pub async fn learn_ways(shelf: &Shelf, snapshot: &mut Snapshot, task: &dyn Task) {
    if !snapshot.columns.iter().any(|column| matches!(column.kind, Type::Variant(_))) {
        return;
    }
    for (done, part) in snapshot.parts.iter().enumerate() {
        task.progress(done as u64, snapshot.parts.len() as u64).await;
        // Reading its rows will tell what is wrong with it.
        let Ok(store) = shelf.store(part.file).await else { continue };
        let schema = store.metadata().schema();
        for Member { kind, id, stored_names, .. } in &mut snapshot.columns {
            let Type::Variant(parts) = kind else { continue };
            let stored = schema.top_level().find(|(name, shape)| {
                (id.is_some() && shape.field_id == *id) || stored_names.iter().any(|own| own == name)
            });
            let stored = stored.map(|(_, shape)| Type::of(schema, shape, &[]));
            if let Some(Type::Variant(stored) | Type::Struct(stored)) = stored {
                *parts = with_ways_of(parts, &stored);
            }
        }
    }
}
