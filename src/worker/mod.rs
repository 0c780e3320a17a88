//! The gloo worker. The `bridge` feature has what the page needs to talk to it; `worker` adds the rest.

#[cfg(feature = "worker")]
mod activity;
#[cfg(feature = "worker")]
mod blob_source;
#[cfg(feature = "worker")]
mod blob_stream;
mod bridge;
mod connection;
#[cfg(feature = "worker")]
mod flow;
#[cfg(feature = "worker")]
mod helpers;
mod outbox;
#[cfg(feature = "worker")]
mod routes;
#[cfg(feature = "worker")]
mod running;
#[cfg(feature = "worker")]
mod server;
mod spawn;
#[cfg(feature = "worker")]
mod url;
#[cfg(feature = "worker")]
mod zones;

#[cfg(feature = "worker")]
pub use activity::Activity;
#[cfg(feature = "worker")]
pub use blob_source::BlobSource;
pub use bridge::{Bridge, Command, Envelope, Event, Handler, Notice, ObjectCodec, pack, unpack};
pub use connection::{Attached, Check, Connection, Ending, Fate, Message, other_build};
pub use serde_bytes::ByteBuf;
#[cfg(feature = "worker")]
pub use server::serve;
