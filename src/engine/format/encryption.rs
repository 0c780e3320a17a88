//! What an encrypted file says of itself without a key, and what the rest of the engine needs of its keys.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::idl;
use super::schema::Leaf;
use super::thrift::Value;
use crate::engine::Result;
use crate::model::{ChunkId, Encryption, InspectError, KeyState, WantedKey};

/// Each encrypted part starts with the length of its rest.
pub const SEAL_LENGTH: usize = 4;

/// An encrypted part of a chunk. A data page has its position among the chunk's.
#[derive(Clone, Copy, PartialEq)]
pub enum Module {
    ColumnMetadata,
    DataPage(usize),
    DictionaryPage,
    DataPageHeader(usize),
    DictionaryPageHeader,
    ColumnIndex,
    OffsetIndex,
    BloomBits,
}

/// The keys of one file. It is a trait so that a program without keys links no cipher.
pub trait Unseal {
    /// Of the footer key, or of the key of a stored column.
    fn state(&self, leaf: Option<usize>) -> KeyState;

    /// Decrypts the part at the start of `sealed`.
    fn open(&self, chunk: ChunkId, module: Module, sealed: &[u8]) -> Result<Vec<u8>>;
}

/// All the bytes of the encrypted part that starts with these.
pub fn sealed_len(start: &[u8]) -> Option<u64> {
    start.first_chunk().map(|length| SEAL_LENGTH as u64 + u64::from(u32::from_le_bytes(*length)))
}

/// Which key a column is encrypted with.
#[derive(Clone, PartialEq)]
pub enum ColumnKey {
    Footer,
    /// With its metadata.
    Own(Vec<u8>),
}

impl ColumnKey {
    pub fn of(crypto_metadata: &Value) -> Self {
        match crypto_metadata.field(idl::column_crypto::WITH_COLUMN_KEY) {
            Some(own) => Self::Own(own.bytes(idl::with_column_key::KEY_METADATA).unwrap_or_default().to_vec()),
            None => Self::Footer,
        }
    }
}

/// How a file is encrypted as a whole.
#[derive(Clone)]
pub struct Scheme {
    pub has_encrypted_footer: bool,
    pub has_ctr_pages: bool,
    pub stored_prefix: Option<Vec<u8>>,
    pub needs_prefix: bool,
    /// It binds each part to this file.
    pub file_id: Vec<u8>,
    footer_key_metadata: Vec<u8>,
}

impl Scheme {
    pub fn of(algorithm: Option<&Value>, key_metadata: Option<&[u8]>, has_encrypted_footer: bool) -> Result<Self> {
        use idl::aes::{AAD_FILE_UNIQUE, AAD_PREFIX, SUPPLY_AAD_PREFIX};
        use idl::encryption_algorithm::{AES_GCM_CTR_V1, AES_GCM_V1};
        let unsupported = |why: &str| InspectError::Unsupported(format!("the file is encrypted {why}"));
        let Some((name @ (AES_GCM_V1 | AES_GCM_CTR_V1), settings)) = algorithm.and_then(Value::member) else {
            return Err(unsupported("with an algorithm that is unknown here"));
        };
        if *settings == Value::Struct(Vec::new()) {
            return Err(unsupported("in DuckDB's own way, which is not the format's; only DuckDB can read it"));
        }
        Ok(Self {
            has_encrypted_footer,
            has_ctr_pages: name == AES_GCM_CTR_V1,
            stored_prefix: settings.bytes(AAD_PREFIX).map(Vec::from),
            needs_prefix: settings.bool(SUPPLY_AAD_PREFIX) == Some(true),
            file_id: settings.bytes(AAD_FILE_UNIQUE).unwrap_or_default().to_vec(),
            footer_key_metadata: key_metadata.unwrap_or_default().to_vec(),
        })
    }

    /// For a file whose footer is not open.
    pub fn shut(&self, footer: KeyState) -> InspectError {
        InspectError::NeedsKeys(Box::new(self.describe(&[], &BTreeMap::new(), |_| footer)))
    }

    /// Columns with the same key metadata are taken to have the same key.
    pub fn describe(
        &self,
        leaves: &[Leaf],
        column_keys: &BTreeMap<usize, ColumnKey>,
        state: impl Fn(Option<usize>) -> KeyState,
    ) -> Encryption {
        let mut columns = IndexMap::new();
        for (&position, key) in column_keys {
            let (ColumnKey::Own(metadata), Some(leaf)) = (key, leaves.get(position)) else { continue };
            let state = state(Some(position));
            let wanted = || WantedKey { columns: Vec::new(), metadata: metadata.clone(), state };
            let mark = (metadata, state, metadata.is_empty().then_some(position));
            columns.entry(mark).or_insert_with(wanted).columns.push(leaf.path.clone());
        }
        Encryption {
            has_encrypted_footer: self.has_encrypted_footer,
            has_ctr_pages: self.has_ctr_pages,
            needs_aad_prefix: self.needs_prefix,
            footer: WantedKey { columns: Vec::new(), metadata: self.footer_key_metadata.clone(), state: state(None) },
            columns: columns.into_values().collect(),
        }
    }
}
