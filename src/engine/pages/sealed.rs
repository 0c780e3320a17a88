//! Reads the parts of an encrypted chunk. Each must fit whole, since its tag comes last.

use std::ops::Range;

use bytes::Bytes;

use super::store::PageStore;
use crate::engine::Result;
use crate::engine::format::{Header, Module, PageKind, SEAL_LENGTH, Unseal, sealed_len};
use crate::engine::io::{Step, length};
use crate::model::{ChunkId, InspectError};

impl PageStore {
    /// The keys, if the chunk needs any.
    pub(super) fn keys_for(&self, id: ChunkId) -> Result<Option<&dyn Unseal>> {
        let metadata = self.metadata();
        match metadata.lock(id.leaf) {
            Some(lock) => Err(lock),
            None => Ok(metadata.footer().keys().filter(|_| metadata.is_encrypted(id.leaf))),
        }
    }

    /// The bytes of an index or a bloom filter, decrypted if they need it.
    pub(super) fn in_the_clear(&self, id: ChunkId, module: Module, stored: Bytes) -> Result<Bytes> {
        self.keys_for(id)?.map_or(Ok(stored.clone()), |keys| keys.open(id, module, &stored).map(Bytes::from))
    }

    /// Where the encrypted part at `offset` lies.
    pub(super) async fn sealed_range(&self, offset: u64) -> Result<Range<u64>> {
        let length = self.input().read(offset..offset + SEAL_LENGTH as u64).await?;
        Ok(offset..offset + sealed_len(&length).unwrap_or(0))
    }

    /// As [`Header::parse`]. `page` is the number of data pages before it.
    pub(super) fn unseal_header(
        &self,
        keys: &dyn Unseal,
        (id, page): (ChunkId, usize),
        held: &[u8],
        room: Range<u64>,
    ) -> Result<Step<Header>> {
        let offset = room.start;
        let len = sealed_len(held).unwrap_or(SEAL_LENGTH as u64);
        if len > length(&room) {
            return Err(InspectError::FailedTag);
        }
        if len > held.len() as u64 {
            return Ok(Step::Need(offset..room.end.min(offset + len.max(super::HEADER_GUESS))));
        }
        let is_first = offset == self.metadata().chunk_range(id).start;
        let plain = keys.open(id, Module::DataPageHeader(page), held).or_else(|failure| {
            if is_first { keys.open(id, Module::DictionaryPageHeader, held) } else { Err(failure) }
        })?;
        let header = Header::parse(&plain, offset)?;
        let header = header.ok_or_else(|| InspectError::undecodable("the page header", "it has no end"))?;
        let body = offset + len..offset + len + length(&header.body);
        Ok(Step::Ready(Header { body, sealed_as: Some(page), ..header }))
    }

    /// The decrypted body of a page, with the levels of a v2 page.
    pub(super) async fn unseal_body(&self, id: ChunkId, header: &Header, page: usize) -> Result<Bytes> {
        let stored = self.input().read(header.body.clone()).await?;
        let module = if header.kind == PageKind::Dictionary { Module::DictionaryPage } else { Module::DataPage(page) };
        let starts_at =
            |start: &usize| stored.get(*start..).is_some_and(|rest| sealed_len(rest) == Some(rest.len() as u64));
        // parquet-java leaves the levels of a v2 page outside.
        let start = [0, header.raw_levels() as usize].into_iter().find(starts_at).ok_or(InspectError::FailedTag)?;
        let opened = self.in_the_clear(id, module, stored.slice(start..))?;
        Ok(if start == 0 { opened } else { [stored.slice(..start), opened].concat().into() })
    }
}
