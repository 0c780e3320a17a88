//! Makes a plain footer of an encrypted or signed one, with the metadata of each column whose key is known.

use crate::engine::format::idl::{column_chunk, file_metadata, row_group};
use std::collections::HashMap;
use std::rc::Rc;

use super::cipher::{Cipher, SIGNATURE};
use super::keyring::{Bindings, Keyring, contents, try_key};
use crate::engine::Result;
use crate::engine::format::thrift::{TType, Value};
use crate::engine::format::{
    ColumnKey, Footer, Module, NewChunk, RawField, Schema, Scheme, StructWriter, Unseal, find_field, leading_fields,
    raw_fields, thrift,
};
use crate::engine::io::Input;
use crate::model::{ChunkId, InspectError, KeyState, Keys};

/// The footer of a file, opened as far as the keys allow. That of a file without encryption needs none.
pub async fn unlock_footer(input: &Input, keys: &Keys) -> Result<Rc<Footer>> {
    let stored = Footer::read_stored(input).await?;
    let Some((scheme, body)) = stored.scheme()? else { return Ok(Rc::new(stored)) };
    let no_keys = Keys::default();
    let (prefix, keys) = match (&scheme.stored_prefix, &keys.aad_prefix) {
        (Some(stored), Some(given)) if stored != given => {
            return Err(InspectError::Invalid("the file stores another AAD prefix than the one given".to_owned()));
        }
        (Some(prefix), _) => (&prefix[..], keys),
        (None, Some(prefix)) if scheme.needs_prefix => (&prefix[..], keys),
        (None, None) if scheme.needs_prefix => (&[][..], &no_keys),
        (None, Some(_)) => return Err(InspectError::Invalid("the file was written without an AAD prefix".to_owned())),
        (None, None) => (&[][..], keys),
    };
    let bindings = Bindings { file: [prefix, &scheme.file_id].concat(), ordinals: Vec::new() };
    let (plain, mut keyring) = open_footer(&scheme, body, keys, bindings)?;
    let schema = Schema::read(&plain)?;
    let with_columns = open_columns(&plain, &schema, keys, &mut keyring)
        .map_err(|error| InspectError::undecodable("the footer", thrift::describe(&error)))?;
    Ok(Rc::new(stored.unlocked(with_columns, scheme, Box::new(keyring))))
}

fn open_footer(scheme: &Scheme, body: &[u8], keys: &Keys, bindings: Bindings) -> Result<(Vec<u8>, Keyring)> {
    let aad = bindings.of_footer();
    let mut plain = None;
    let footer = if scheme.has_encrypted_footer {
        try_key(keys.footer.as_ref(), |cipher| {
            plain = contents(body).and_then(|sealed| cipher.open_gcm(sealed, &aad));
            plain.is_some()
        })
    } else {
        let (signed, signature) = body.split_at(body.len().saturating_sub(SIGNATURE));
        plain = Some(signed.to_vec());
        try_key(keys.footer.as_ref(), |cipher| cipher.has_signed(signed, signature, &aad))
    };
    let keyring = Keyring { bindings, has_ctr_pages: scheme.has_ctr_pages, footer, columns: HashMap::new() };
    match (plain, keyring.state(None)) {
        (Some(plain), KeyState::Right | KeyState::Missing) => Ok((plain, keyring)),
        (_, state) => Err(scheme.shut(state)),
    }
}

/// The fields of each struct in one of the lists among `fields`.
fn structs_in<'a>(fields: &[RawField<'a>], id: i16) -> thrift::Result<Vec<Vec<RawField<'a>>>> {
    let Some(list) = find_field(fields, id) else { return Ok(Vec::new()) };
    list.items()?.1.into_iter().map(raw_fields).collect()
}

/// A copy of a struct, in which `write` gives the field `id`.
fn replaced(fields: &[RawField], id: i16, write: impl FnOnce(&mut StructWriter) -> &mut StructWriter) -> Vec<u8> {
    let mut copy = StructWriter::default();
    fields.iter().filter(|field| field.id < id).for_each(|field| _ = copy.copy(*field));
    write(&mut copy);
    fields.iter().filter(|field| field.id > id).for_each(|field| _ = copy.copy(*field));
    copy.finish()
}

fn open_columns(footer: &[u8], schema: &Schema, keys: &Keys, keyring: &mut Keyring) -> thrift::Result<Vec<u8>> {
    let file = raw_fields(footer)?;
    let mut groups = Vec::new();
    for (group, fields) in structs_in(&file, file_metadata::ROW_GROUPS)?.iter().enumerate() {
        keyring.bindings.ordinals.push(
            match find_field(fields, row_group::ORDINAL).map(RawField::value).transpose()? {
                Some(Value::Int(ordinal)) => ordinal as usize,
                _ => group,
            },
        );
        let chunks = structs_in(fields, row_group::COLUMNS)?;
        let chunks = chunks.iter().take(schema.leaves.len()).enumerate();
        let chunks = chunks.map(|(leaf, fields)| open_chunk(fields, ChunkId { group, leaf }, schema, keys, keyring));
        let chunks = chunks.collect::<thrift::Result<Vec<_>>>()?;
        groups.push(replaced(fields, row_group::COLUMNS, |copy| copy.list(row_group::COLUMNS, TType::Struct, &chunks)));
    }
    Ok(replaced(&file, file_metadata::ROW_GROUPS, |copy| copy.list(file_metadata::ROW_GROUPS, TType::Struct, &groups)))
}

/// parquet-java puts zeros after a chunk's metadata before it encrypts that.
fn without_padding(mut metadata: Vec<u8>) -> thrift::Result<Vec<u8>> {
    metadata.truncate(leading_fields(&metadata).1?);
    Ok(metadata)
}

/// The chunk's entry with its metadata in the clear, or with empty metadata where it has no other.
fn open_chunk(
    fields: &[RawField],
    id: ChunkId,
    schema: &Schema,
    keys: &Keys,
    keyring: &mut Keyring,
) -> thrift::Result<Vec<u8>> {
    let mut opened = None;
    if let Some(crypto) = find_field(fields, column_chunk::CRYPTO_METADATA) {
        let sealed = find_field(fields, column_chunk::ENCRYPTED_COLUMN_METADATA).map(RawField::value).transpose()?;
        let aad = keyring.bindings.of(id, Module::ColumnMetadata).unwrap_or_default();
        let mut opens = |cipher: &dyn Cipher| {
            let Some(Value::Bytes(sealed)) = &sealed else { return true };
            opened = contents(sealed).and_then(|sealed| cipher.open_gcm(sealed, &aad));
            opened.is_some()
        };
        let known = match ColumnKey::of(&crypto.value()?) {
            ColumnKey::Footer => keyring.columns.get(&id.leaf).or(Some(&keyring.footer)),
            ColumnKey::Own(_) => keyring.columns.get(&id.leaf),
        };
        let tried = match known.cloned() {
            Some(Ok(cipher)) if !opens(&*cipher) => Err(KeyState::Wrong),
            Some(known) => known,
            None => try_key(keys.of_column(&schema.leaves[id.leaf].path), opens),
        };
        keyring.columns.insert(id.leaf, tried);
    }
    let in_the_clear = || Some(find_field(fields, column_chunk::META_DATA)?.bytes.to_vec());
    let metadata = opened
        .map(without_padding)
        .transpose()?
        .or_else(in_the_clear)
        .unwrap_or_else(|| NewChunk::default().encode(schema, id.leaf));
    Ok(replaced(fields, column_chunk::META_DATA, |copy| copy.put(column_chunk::META_DATA, TType::Struct, &metadata)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_keeps_its_own_zeros_and_loses_those_after_it() {
        let metadata = StructWriter::default().small(1, 0).finish();

        assert_eq!(without_padding([&metadata[..], &[0; 30]].concat()).unwrap(), metadata);
    }
}
