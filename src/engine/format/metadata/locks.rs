//! Which columns are encrypted, and which of them the keys open.

use super::Metadata;
use crate::model::{Encryption, InspectError, KeyState};

impl Metadata {
    pub fn is_encrypted(&self, leaf: usize) -> bool {
        self.extras.column_keys.contains_key(&leaf)
    }

    fn key_state(&self, leaf: Option<usize>) -> KeyState {
        self.footer.keys().map_or(KeyState::Missing, |keys| keys.state(leaf))
    }

    /// Why a stored column cannot be decrypted.
    pub fn lock(&self, leaf: usize) -> Option<InspectError> {
        match self.is_encrypted(leaf).then(|| self.key_state(Some(leaf)))? {
            KeyState::Right => None,
            KeyState::Missing => Some(InspectError::Locked),
            state => Some(InspectError::WrongKey(state)),
        }
    }

    /// Whether not even its size and its codec are known.
    pub fn is_hidden(&self, leaf: usize) -> bool {
        self.footer.is_encrypted() && self.lock(leaf).is_some()
    }

    pub fn encryption(&self) -> Option<Encryption> {
        if self.extras.column_keys.is_empty() && self.footer.keys().is_none() {
            return None;
        }
        let (scheme, _) = self.footer.scheme().ok()??;
        Some(scheme.describe(self.leaves(), &self.extras.column_keys, |leaf| self.key_state(leaf)))
    }
}
