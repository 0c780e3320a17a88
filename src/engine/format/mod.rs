//! The format's own structures: Thrift, the footer, the schema, page headers, statistics and bloom filters.

mod bloom;
mod bounds;
mod extras;
mod footer;
mod header;
pub mod idl;
mod metadata;
mod misfits;
mod page_counts;
mod schema;
mod sniff;
pub mod thrift;
mod verbatim;

pub use bloom::{Bloom, BloomHeader};
pub use bounds::{Bounds, PageBounds};
pub use footer::{Footer, MAGIC};
pub use header::{Header, PageKind, is_dictionary};
pub use metadata::{Metadata, Sizes, unsigned};
pub use page_counts::{PageCounts, PageStyle};
pub use schema::{
    Annotation, Content, Element, Field, Form, Frequency, Leaf, MAX_NESTING, Meaning, Schema, Shape, Unit, ValueKind,
    bare_type,
};
