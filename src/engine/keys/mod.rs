//! Parquet Modular Encryption: tries the given keys on a footer, and decrypts the parts of its chunks.

mod cipher;
mod keyring;
mod unlock;

pub use unlock::unlock_footer;
