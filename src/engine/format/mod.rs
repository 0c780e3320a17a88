//! The format's own structures: Thrift, the footer, the schema, page headers, statistics and bloom filters.

mod bloom;
mod bounds;
mod encryption;
mod extras;
mod footer;
mod header;
pub mod idl;
mod metadata;
mod misfits;
mod new_chunk;
mod page_counts;
mod rewrite;
mod schema;
mod skip;
mod sniff;
pub mod thrift;
mod verbatim;

pub use bloom::{Bloom, BloomHeader};
pub use bounds::{Bounds, PageBounds};
pub use encryption::{ColumnKey, Module, SEAL_LENGTH, Scheme, Unseal, sealed_len};
pub use footer::{Footer, MAGIC, MAX_FOOTER, TRAILER};
pub use header::{Header, PageKind, is_dictionary};
pub use metadata::{Metadata, Sizes, unsigned};
pub use new_chunk::NewChunk;
pub use page_counts::{PageCounts, PageStyle};
pub use rewrite::{RawField, StructWriter, encoded_text, find_field, leading_fields, raw_fields};
pub use schema::{
    Annotation, Content, Element, Field, Form, Frequency, Leaf, MAX_NESTING, Meaning, SHREDDED, Schema, Shape, Unit,
    ValueKind, bare_type,
};
