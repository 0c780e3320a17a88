//! Thrift's own readers skip a field that has another type than they expect. arrow-rs misreads it, so it gets a
//! copy of the footer without such fields.

use super::idl::FieldType;
use super::thrift::{Reader, TType, Value};
use super::{idl, thrift};

/// The footer without the fields whose type is not the format's.
pub fn without_misfits(footer: &[u8]) -> thrift::Result<Vec<u8>> {
    let mut copier = Copier { footer, copy: Vec::with_capacity(footer.len()) };
    thrift::with_reader(footer, |reader| copier.copy_struct(reader, "FileMetaData"))?;
    Ok(copier.copy)
}

struct Copier<'a> {
    footer: &'a [u8],
    copy: Vec<u8>,
}

/// The compact protocol's number for a type. A boolean field has its value here instead.
fn compact(kind: TType) -> u8 {
    match kind {
        TType::I08 => 3,
        TType::I16 => 4,
        TType::I32 => 5,
        TType::I64 => 6,
        TType::Double => 7,
        TType::String => 8,
        TType::List => 9,
        _ => 12,
    }
}

impl Copier<'_> {
    fn copy_struct(&mut self, reader: &mut Reader, struct_name: &str) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match idl::field(struct_name, id) {
            Some(field) if field.is_list && kind == TType::List => self.copy_list(reader, id, field),
            Some(field) if !field.is_list && idl::fits(field.type_name, kind) => {
                if kind == TType::Bool {
                    let is_true = reader.value(kind)? == Value::Bool(true);
                    self.begin_field(id, if is_true { 1 } else { 2 });
                    return Ok(());
                }
                self.begin_field(id, compact(kind));
                self.copy_value(reader, kind, field.type_name)
            }
            // The newer members of a union must stay, or it would have none.
            None if kind == TType::Struct && (1..64).contains(&id) => {
                self.begin_field(id, compact(kind));
                self.copy_unchanged(reader, kind)
            }
            _ => reader.skip(kind),
        })?;
        self.copy.push(0);
        Ok(())
    }

    fn copy_list(&mut self, reader: &mut Reader, id: i16, field: FieldType) -> thrift::Result<()> {
        let start = reader.position();
        let (kind, len) = reader.list()?;
        if len > 0 && !idl::fits(field.type_name, kind) {
            return (0..len).try_for_each(|_| reader.skip(kind));
        }
        self.begin_field(id, compact(TType::List));
        self.copy.extend(&self.footer[start..reader.position()]);
        (0..len).try_for_each(|_| self.copy_value(reader, kind, field.type_name))
    }

    fn copy_value(&mut self, reader: &mut Reader, kind: TType, type_name: &str) -> thrift::Result<()> {
        let is_known_struct = kind == TType::Struct && !type_name.is_empty();
        if is_known_struct { self.copy_struct(reader, type_name) } else { self.copy_unchanged(reader, kind) }
    }

    fn copy_unchanged(&mut self, reader: &mut Reader, kind: TType) -> thrift::Result<()> {
        let start = reader.position();
        reader.skip(kind)?;
        self.copy.extend(&self.footer[start..reader.position()]);
        Ok(())
    }

    /// In the long form, which does not depend on the field before. An id below 64 takes one byte.
    fn begin_field(&mut self, id: i16, compact_type: u8) {
        self.copy.extend([compact_type, (id << 1) as u8]);
    }
}
