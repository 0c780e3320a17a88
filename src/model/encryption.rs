//! The keys that an encrypted file wants, and those that are given for it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An AES key of 128, 192 or 256 bits. Its `Debug` form hides it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Key {
    /// The key itself.
    Bytes(Vec<u8>),
    /// Hex, base64 or text. The file's own tags tell which reading is right.
    Typed(String),
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Key(…)")
    }
}

/// What is known to open a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// For the footer, and for the columns that have no key of their own.
    pub footer: Option<Key>,
    /// By the path of a stored column, or of a group around it. The last that fits counts.
    pub columns: Vec<(String, Key)>,
    /// For a file that does not store its own.
    pub aad_prefix: Option<Vec<u8>>,
}

impl Keys {
    /// Gives one of the keys that a file wants.
    pub fn set(&mut self, wanted: &WantedKey, key: Key) {
        if wanted.is_for_footer() {
            self.footer = Some(key);
        } else {
            self.columns.extend(wanted.columns.iter().map(|path| (path.clone(), key.clone())));
        }
    }

    /// That of a stored column.
    pub fn of_column(&self, path: &str) -> Option<&Key> {
        let holds = |name: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let exact = self.columns.iter().rfind(|(name, _)| name == path);
        exact.or_else(|| self.columns.iter().rfind(|(name, _)| holds(name))).map(|(_, key)| key)
    }
}

/// How a key has fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KeyState {
    /// It was not given, or cannot be tried without the AAD prefix.
    Missing,
    /// It does not have 16, 24 or 32 bytes.
    Malformed,
    /// A tag failed. So it does for a wrong AAD prefix, and for changed bytes.
    Wrong,
    /// It passed.
    Right,
}

impl KeyState {
    /// What is amiss with a key that was given, to follow "the key".
    pub fn fault(self) -> Option<&'static str> {
        match self {
            Self::Malformed => Some("does not have 16, 24 or 32 bytes"),
            Self::Wrong => Some("is wrong, or the file was changed"),
            Self::Missing | Self::Right => None,
        }
    }
}

/// One key that a file is encrypted with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WantedKey {
    /// The paths of the stored columns that it is for. None for the footer key.
    pub columns: Vec<String>,
    /// What the writer stored to find it again. It is no secret.
    pub metadata: Vec<u8>,
    /// How the one that was given has fared.
    pub state: KeyState,
}

impl WantedKey {
    /// Whether it is the footer key.
    pub fn is_for_footer(&self) -> bool {
        self.columns.is_empty()
    }

    /// Whether its metadata is that of Parquet's key tools, which wrap each data key by a key service.
    pub fn is_wrapped(&self) -> bool {
        memchr::memmem::find(&self.metadata, b"\"keyMaterialType\"").is_some()
    }
}

/// How a file is encrypted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Encryption {
    /// If not, the footer is plain and signed.
    pub has_encrypted_footer: bool,
    /// Whether its pages are in AES-CTR, which does not authenticate them.
    pub has_ctr_pages: bool,
    /// Whether an AAD prefix must be supplied.
    pub needs_aad_prefix: bool,
    /// The footer key.
    pub footer: WantedKey,
    /// The column keys. An encrypted footer hides them until its own key is given.
    pub columns: Vec<WantedKey>,
}

impl Encryption {
    /// The footer key, and then the others.
    pub fn keys(&self) -> impl Iterator<Item = &WantedKey> {
        [&self.footer].into_iter().chain(&self.columns)
    }

    pub(super) fn why_shut(&self) -> String {
        match self.footer.state.fault() {
            Some(fault) if self.needs_aad_prefix => format!("the footer key {fault}; the AAD prefix may be wrong too"),
            Some(fault) => format!("the footer key {fault}"),
            None if self.needs_aad_prefix => {
                "the footer is encrypted, so nothing can be read without its key and its AAD prefix".to_owned()
            }
            None => "the footer is encrypted, so nothing can be read without its key".to_owned(),
        }
    }
}
