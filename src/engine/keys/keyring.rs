//! The keys that fit a file, and the data that binds each encrypted part to its place.

use std::collections::HashMap;
use std::rc::Rc;

use super::cipher::{Cipher, ciphers};
use crate::engine::Result;
use crate::engine::format::{Module, SEAL_LENGTH, Unseal, sealed_len};
use crate::model::{ChunkId, InspectError, Key, KeyState};

const FOOTER_MODULE: u8 = 0;

/// A key that fits, or why there is none.
pub type Tried = Result<Rc<dyn Cipher>, KeyState>;

/// The first reading of a key that passes a test.
pub fn try_key(key: Option<&Key>, mut fits: impl FnMut(&dyn Cipher) -> bool) -> Tried {
    let readings = ciphers(key.ok_or(KeyState::Missing)?);
    let failure = if readings.is_empty() { KeyState::Malformed } else { KeyState::Wrong };
    readings.into_iter().find(|cipher| fits(&**cipher)).map(Rc::from).ok_or(failure)
}

/// What follows the length of the encrypted part at the start of `sealed`.
pub fn contents(sealed: &[u8]) -> Option<&[u8]> {
    sealed.get(SEAL_LENGTH..usize::try_from(sealed_len(sealed)?).ok()?)
}

/// The additional authenticated data of each part.
pub struct Bindings {
    /// The AAD prefix and the file's id.
    pub file: Vec<u8>,
    /// The position that each row group was written at.
    pub ordinals: Vec<usize>,
}

impl Bindings {
    pub fn of_footer(&self) -> Vec<u8> {
        [&self.file[..], &[FOOTER_MODULE]].concat()
    }

    /// `None` for a position that the format has no room for.
    pub fn of(&self, chunk: ChunkId, module: Module) -> Option<Vec<u8>> {
        let (code, page) = match module {
            Module::ColumnMetadata => (1, None),
            Module::DataPage(page) => (2, Some(page)),
            Module::DictionaryPage => (3, None),
            Module::DataPageHeader(page) => (4, Some(page)),
            Module::DictionaryPageHeader => (5, None),
            Module::ColumnIndex => (6, None),
            Module::OffsetIndex => (7, None),
            Module::BloomBits => (9, None),
        };
        let mut binding = [&self.file[..], &[code]].concat();
        for position in [*self.ordinals.get(chunk.group)?, chunk.leaf].into_iter().chain(page) {
            binding.extend(u16::try_from(position).ok()?.to_le_bytes());
        }
        Some(binding)
    }
}

pub struct Keyring {
    pub bindings: Bindings,
    pub has_ctr_pages: bool,
    pub footer: Tried,
    /// Of the encrypted columns.
    pub columns: HashMap<usize, Tried>,
}

impl Unseal for Keyring {
    fn state(&self, leaf: Option<usize>) -> KeyState {
        match leaf.map_or(Some(&self.footer), |leaf| self.columns.get(&leaf)) {
            Some(Ok(_)) => KeyState::Right,
            Some(Err(state)) => *state,
            None => KeyState::Missing,
        }
    }

    fn open(&self, chunk: ChunkId, module: Module, sealed: &[u8]) -> Result<Vec<u8>> {
        let Some(Ok(cipher)) = self.columns.get(&chunk.leaf) else { return Err(InspectError::Locked) };
        let opened = contents(sealed).and_then(|contents| match module {
            Module::DataPage(_) | Module::DictionaryPage if self.has_ctr_pages => cipher.open_ctr(contents),
            _ => cipher.open_gcm(contents, &self.bindings.of(chunk, module)?),
        });
        opened.ok_or(InspectError::FailedTag)
    }
}
