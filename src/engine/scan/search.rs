//! Tests rows for text in any of some fields, as those are shown.

use parquet::basic::Type as Physical;

use super::levels::Slots;
use super::per_entry::PerEntry;
use super::relation::Relation;
use super::row_set::RowSet;
use super::rows::RowReader;
use super::stream::BatchStream;
use crate::engine::Result;
use crate::engine::format::{Form, Meaning, Schema, ValueKind};
use crate::engine::value::with_spelling;
use crate::model::{Cell, FieldId, Needle, Search};

pub struct SearchTest {
    needle: Needle,
    /// The stored columns that are shown as they are, each with its verdicts on a dictionary.
    scalars: Vec<(usize, PerEntry<bool>)>,
    /// The fields that are shown as JSON.
    nested: Vec<FieldId>,
}

/// Whether a value of this type could be spelled with all the needle's characters.
fn could_hold(kind: &ValueKind, needle: &Needle) -> bool {
    let alphabet = match kind.physical {
        _ if kind.meaning != Meaning::None => return true,
        _ if kind.is_float() => "0123456789.+-e[]nafity",
        _ if kind.is_temporal() => "0123456789.+-:tz",
        Physical::BOOLEAN => "truefals",
        Physical::INT32 | Physical::INT64 | Physical::FIXED_LEN_BYTE_ARRAY if kind.is_numeric() => "0123456789.-",
        _ => return true,
    };
    needle.text().chars().all(|letter| alphabet.contains(letter))
}

fn any_text(cell: Cell, holds: &impl Fn(&[u8]) -> bool) -> bool {
    if cell.is_nested() { cell.items().any(|item| any_text(item, holds)) } else { holds(cell.text().as_bytes()) }
}

impl SearchTest {
    /// `None` for empty text.
    pub fn new(schema: &Schema, search: &Search) -> Result<Option<Self>> {
        let Some(needle) = Needle::new(&search.text) else { return Ok(None) };
        let mut test = Self { needle, scalars: Vec::new(), nested: Vec::new() };
        for &id in &search.fields {
            let field = schema.field(id)?;
            let leaf = field.leaves.start;
            match schema.columns[field.column].project(&field.route).form {
                Form::Leaf if could_hold(&schema.leaves[leaf].kind, &test.needle) => {
                    test.scalars.push((leaf, PerEntry::default()))
                }
                Form::Leaf => {}
                _ => test.nested.push(id),
            }
        }
        Ok(Some(test))
    }

    /// The stored columns that it reads.
    pub fn leaves(&self, schema: &Schema) -> Vec<usize> {
        let nested = self.nested.iter().flat_map(|id| schema.fields[id.0].leaves.clone());
        self.scalars.iter().map(|(leaf, _)| *leaf).chain(nested).collect()
    }

    /// Whether each row holds the text.
    pub async fn verdicts(&mut self, relation: &dyn Relation, rows: &RowSet) -> Result<Vec<bool>> {
        let holds = |text: &[u8]| self.needle.find(text).is_some();
        // JSON shows these otherwise than they are.
        let has_escapes =
            self.needle.text().contains(|letter: char| matches!(letter, '"' | '\\') || letter.is_control());
        let mut found = vec![false; rows.len() as usize];
        let mut add =
            |verdicts: Vec<bool>| found.iter_mut().zip(verdicts).for_each(|(found, verdict)| *found |= verdict);
        let schema = relation.schema();
        for (leaf, per_entry) in &mut self.scalars {
            let kind = &schema.leaves[*leaf].kind;
            let slots = Slots::of(schema, *leaf);
            let mut stream = BatchStream::coded(relation, *leaf, rows.clone());
            let mut verdicts = Vec::new();
            while let Some((batch, _)) = stream.next().await? {
                let hits = per_entry.map(&batch, |value| with_spelling(kind, value, holds));
                slots.any_in_row(&batch, &hits, false, &mut verdicts);
            }
            add(verdicts);
        }
        for &field in &self.nested {
            let mut reader = RowReader::new(relation, &[field], rows.clone())?;
            let mut verdicts = Vec::new();
            while let Some(table) = reader.next().await? {
                verdicts.extend(
                    table.columns[0]
                        .cells
                        .iter()
                        .map(|cell| holds(cell.text().as_bytes()) || (has_escapes && any_text(cell, &holds))),
                );
            }
            add(verdicts);
        }
        Ok(found)
    }
}
