//! AES in the format's two modes, under a key of any of its three sizes.

use aes_gcm::aead::consts::{U12, U16};
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::cipher::{BlockCipherEncrypt, InnerIvInit, StreamCipher};
use aes_gcm::aes::{Aes128, Aes192, Aes256};
use aes_gcm::{AesGcm, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use ctr::{Ctr32BE, CtrCore};

use crate::model::Key;

const NONCE: usize = 12;
const TAG: usize = 16;
/// The nonce and the tag after a plain footer.
pub const SIGNATURE: usize = NONCE + TAG;
/// What follows the nonce in the first counter block of a CTR page.
const FIRST_COUNT: [u8; 4] = [0, 0, 0, 1];

/// Each takes a nonce, followed by what was encrypted with it.
pub trait Cipher {
    /// `None` if the tag fails.
    fn open_gcm(&self, sealed: &[u8], aad: &[u8]) -> Option<Vec<u8>>;

    fn open_ctr(&self, sealed: &[u8]) -> Option<Vec<u8>>;

    fn has_signed(&self, plain: &[u8], signature: &[u8], aad: &[u8]) -> bool;
}

struct Aes<Block> {
    block: Block,
    gcm: AesGcm<Block, U12>,
}

impl<Block: BlockCipherEncrypt<BlockSize = U16> + Clone> Cipher for Aes<Block> {
    fn open_gcm(&self, sealed: &[u8], aad: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE>()?;
        self.gcm.decrypt(nonce.into(), Payload { msg, aad }).ok()
    }

    fn open_ctr(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, encrypted) = sealed.split_at_checked(NONCE)?;
        let counter = CtrCore::inner_iv_slice_init(self.block.clone(), &[nonce, &FIRST_COUNT].concat()).ok()?;
        let mut bytes = encrypted.to_vec();
        Ctr32BE::from_core(counter).try_apply_keystream(&mut bytes).ok()?;
        Some(bytes)
    }

    fn has_signed(&self, plain: &[u8], signature: &[u8], aad: &[u8]) -> bool {
        let Some((nonce, tag)) = signature.split_first_chunk::<NONCE>() else { return false };
        self.gcm.encrypt(nonce.into(), Payload { msg: plain, aad }).is_ok_and(|sealed| sealed[plain.len()..] == *tag)
    }
}

fn cipher<Block>(key: &[u8]) -> Option<Box<dyn Cipher>>
where
    Block: BlockCipherEncrypt<BlockSize = U16> + KeyInit + Clone + 'static,
{
    let block = Block::new_from_slice(key).ok()?;
    Some(Box::new(Aes { gcm: block.clone().into(), block }))
}

/// One for each way of reading the key that gives 16, 24 or 32 bytes.
pub fn ciphers(key: &Key) -> Vec<Box<dyn Cipher>> {
    let readings = match key {
        Key::Bytes(bytes) => vec![Some(bytes.clone())],
        Key::Typed(typed) => {
            let trimmed = typed.trim();
            let digits = trimmed.trim_start_matches("0x").trim_start_matches("0X").replace([' ', ':', '-'], "");
            let standard = trimmed.trim_end_matches('=').replace('-', "+").replace('_', "/");
            let texts = [typed, trimmed].map(|text| Some(text.into()));
            [hex::decode(digits).ok(), BASE64_STANDARD_NO_PAD.decode(standard).ok()].into_iter().chain(texts).collect()
        }
    };
    let of_any_size = |key: Vec<u8>| cipher::<Aes128>(&key).or(cipher::<Aes192>(&key)).or(cipher::<Aes256>(&key));
    readings.into_iter().flatten().filter_map(of_any_size).collect()
}
