//! Thrift's own readers skip a field that has another type than they expect. arrow-rs misreads it, so it gets a
//! copy of the footer without such fields.

use super::rewrite::{StructWriter, raw_fields};
use super::thrift::TType;
use super::{idl, thrift};

/// A struct of the format, without the fields whose type is not the format's.
pub fn without_misfits(bytes: &[u8], struct_name: &str) -> thrift::Result<Vec<u8>> {
    let cleaned = |bytes: &[u8], kind, type_name: &str| {
        let is_known_struct = kind == TType::Struct && !type_name.is_empty();
        if is_known_struct { without_misfits(bytes, type_name) } else { Ok(bytes.to_vec()) }
    };
    let mut copy = StructWriter::default();
    for stored in raw_fields(bytes)? {
        match idl::field(struct_name, stored.id) {
            Some(field) if field.is_list && stored.kind == TType::List => {
                let (kind, items) = stored.items()?;
                if items.is_empty() {
                    copy.copy(stored);
                } else if idl::fits(field.type_name, kind) {
                    let items = items.iter().map(|item| cleaned(item, kind, field.type_name));
                    copy.list(stored.id, kind, &items.collect::<thrift::Result<Vec<_>>>()?);
                }
            }
            Some(field) if field.is_list || !idl::fits(field.type_name, stored.kind) => {}
            Some(field) if stored.kind == TType::Struct => {
                copy.put(stored.id, stored.kind, &cleaned(stored.bytes, stored.kind, field.type_name)?);
            }
            Some(_) => _ = copy.copy(stored),
            // The newer members of a union must stay, or it would have none.
            None if stored.kind == TType::Struct && stored.id > 0 => _ = copy.copy(stored),
            None => {}
        }
    }
    Ok(copy.finish())
}
