//! A chunk's dictionary. A small one is decoded as far as the indices in use reach.
//! Of a large one, only the entries that a batch uses are held.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};

use super::library::Library;
use super::plain::Plain;
use super::values::{Sink, Values};
use crate::engine::Result;
use crate::engine::format::{Header, PageKind, is_dictionary};
use crate::engine::io::Charge;
use crate::engine::pages::{Body, Chunk};
use crate::model::{InspectError, Spot};

/// A dictionary of up to this part of the budget counts as small.
const SMALL_SHARE: u64 = 3;

pub struct Dictionary {
    header: Header,
    /// The page, until all its entries are held.
    page: Option<(Body, Plain)>,
    /// Shared only once all are held.
    entries: Rc<Values>,
    /// Of a large dictionary: the index of each of `entries`, in order. A small one holds its first entries.
    picked: Option<Vec<u32>>,
    charge: Charge,
}

fn share(header: &Header, entries: usize) -> f64 {
    entries as f64 / f64::from(header.values.max(1))
}

impl Dictionary {
    /// The header of the chunk's first page, if that is a dictionary.
    pub async fn header(chunk: &Chunk<'_>) -> Result<Option<Header>> {
        let key = chunk.dictionary_key();
        if let Some(header) = chunk.budget().peek(key, |cached: &Self| cached.header.clone()) {
            return Ok(Some(header));
        }
        let header = chunk.store().header(chunk.id(), 0, key.offset).await?;
        if header.kind != PageKind::Dictionary {
            return Ok(None);
        }
        let kind = &chunk.leaf().kind;
        let least_bits = if kind.physical == Physical::BOOLEAN { 1 } else { 8 * kind.width().unwrap_or(4) as u64 };
        if u64::from(header.values).saturating_mul(least_bits) > 8 * u64::from(header.uncompressed) {
            let text = format!("the dictionary claims {} entries in {} bytes", header.values, header.uncompressed);
            return Err(InspectError::Inconsistent(text));
        }
        Ok(Some(header))
    }

    pub fn is_cached(chunk: &Chunk) -> bool {
        chunk.budget().peek(chunk.dictionary_key(), |_: &Self| ()).is_some()
    }

    /// What to read ahead for these entries.
    pub fn reads_for(chunk: &Chunk, header: &Header, entries: Range<usize>) -> Option<Range<u64>> {
        let cached = chunk.budget().peek(chunk.dictionary_key(), |cached: &Self| {
            let (body, _) = cached.page.as_ref()?;
            let position = |entry| (body.len() as f64 * share(header, entry)) as u64;
            let start = if cached.picked.is_some() { position(entries.start) } else { body.position() };
            body.reads_for(start..position(entries.end))
        });
        cached.unwrap_or_else(|| Some(chunk.reads_for(header, share(header, entries.end))))
    }

    /// The chunk's dictionary, of which about the first `needed` entries will be asked for.
    pub async fn open(chunk: &Chunk<'_>, needed: usize) -> Result<Self> {
        if let Some(mut cached) = chunk.budget().take::<Self>(chunk.dictionary_key()) {
            cached.page.iter_mut().try_for_each(|(body, _)| body.resume(chunk))?;
            return cached.charge.resume(chunk.account()).map(|()| cached);
        }
        let missing = || InspectError::undecodable("the page", "it needs a dictionary, and the chunk has none");
        let header = Self::header(chunk).await?.ok_or_else(missing)?;
        Self::read(chunk, header, needed).await.map_err(|error| Self::locate(chunk, error))
    }

    async fn read(chunk: &Chunk<'_>, header: Header, needed: usize) -> Result<Self> {
        if header.encoding != Encoding::PLAIN && !is_dictionary(header.encoding) {
            return Err(InspectError::Unsupported(format!("its entries are encoded as {}", header.encoding)));
        }
        let kind = &chunk.leaf().kind;
        let mut body = chunk.open(&header, share(&header, needed)).await?;
        let mut entries = Values::new(kind);
        let mut charge = chunk.account().open();
        if kind.physical == Physical::BOOLEAN {
            let (bits, count): (Bytes, _) = (body.take_rest(chunk).await?, header.values as usize);
            Library::new(kind, Encoding::PLAIN, bits, count)?
                .read(count, &mut Sink::unlimited(&mut entries, &mut charge))?;
            return Ok(Self { header, page: None, entries: entries.into(), picked: None, charge });
        }
        let is_small = body.len() <= chunk.budget().size() / SMALL_SHARE;
        let plain = Plain::new(&body, kind.width());
        Ok(Self {
            header,
            page: Some((body, plain)),
            entries: entries.into(),
            picked: (!is_small).then(Vec::new),
            charge,
        })
    }

    pub fn no_entry(index: u32) -> InspectError {
        InspectError::undecodable("the page", format!("the dictionary has no entry {index}"))
    }

    fn locate(chunk: &Chunk, error: InspectError) -> InspectError {
        error.at(|| chunk.metadata().location(Spot::Dictionary(chunk.id())))
    }

    /// Gives it to the cache.
    pub fn keep(mut self, chunk: &Chunk) {
        let page_bytes = self.page.as_mut().map_or(0, |(body, _)| body.suspend());
        let bytes = page_bytes + self.charge.suspend();
        let is_large = chunk.is_large(&self.header);
        chunk.budget().keep(chunk.dictionary_key(), self, bytes, is_large);
    }

    pub fn len(&self) -> usize {
        self.header.values as usize
    }

    /// Decodes all that has not been, so that any damage in it is found.
    pub async fn check(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        let len = self.len();
        if self.picked.is_none() {
            return self.grow_to(chunk, len).await;
        }
        let Some((body, plain)) = &mut self.page else { return Ok(()) };
        plain.seek(body, chunk, len).await?;
        body.check_rest(chunk).await
    }

    /// All entries of a small dictionary. `None` for a large one.
    pub async fn whole(&mut self, chunk: &Chunk<'_>) -> Result<Option<Rc<Values>>> {
        if self.picked.is_some() {
            return Ok(None);
        }
        self.grow_to(chunk, self.len()).await.map_err(|error| Self::locate(chunk, error))?;
        Ok(Some(self.entries.clone()))
    }

    /// Adds the entries at `indices`, and gives how many the sink had room for.
    pub async fn expand(&mut self, chunk: &Chunk<'_>, indices: &[u32], sink: &mut Sink<'_>) -> Result<usize> {
        let Some(highest) = indices.iter().copied().max() else { return Ok(0) };
        if highest as usize >= self.len() {
            return Err(Self::no_entry(highest));
        }
        if self.picked.is_some() {
            return self.expand_large(chunk, indices, sink).await.map_err(|error| Self::locate(chunk, error));
        }
        self.grow_to(chunk, highest as usize + 1).await.map_err(|error| Self::locate(chunk, error))?;
        sink.gather(&self.entries, indices)
    }

    /// Decodes a small dictionary as far as its first `needed` entries.
    async fn grow_to(&mut self, chunk: &Chunk<'_>, needed: usize) -> Result<()> {
        let len = self.len();
        let Some((body, plain)) = &mut self.page else { return Ok(()) };
        let count = needed.saturating_sub(self.entries.len());
        let entries = Rc::get_mut(&mut self.entries).expect("the page is closed before its entries are shared");
        plain.read(body, chunk, count, &mut Sink::unlimited(entries, &mut self.charge)).await?;
        if self.entries.len() == len {
            body.check_rest(chunk).await?;
            self.page = None;
        }
        Ok(())
    }

    async fn expand_large(&mut self, chunk: &Chunk<'_>, indices: &[u32], sink: &mut Sink<'_>) -> Result<usize> {
        let mut done = 0;
        while done < indices.len() {
            let slots = self.slots(&indices[done..]);
            if !slots.is_empty() {
                let added = sink.gather(&self.entries, &slots)?;
                done += added;
                if added < slots.len() {
                    break;
                }
            } else if !self.pick(chunk, &indices[done..]).await? {
                // An entry that is a batch by itself is held only once.
                let Some((body, plain)) = &mut self.page else { break };
                plain.seek(body, chunk, indices[done] as usize).await?;
                if plain.read(body, chunk, 1, sink).await? == 0 {
                    break;
                }
                done += 1;
            }
        }
        Ok(done)
    }

    /// Where the first of `indices` are among the picked entries, up to one that is not.
    fn slots(&self, indices: &[u32]) -> Vec<u32> {
        let picked = self.picked.as_deref().unwrap_or_default();
        indices.iter().map_while(|index| picked.binary_search(index).ok()).map(|slot| slot as u32).collect()
    }

    /// Fetches a batch of the entries that `indices` start with, in one pass. Gives whether the first is among them.
    async fn pick(&mut self, chunk: &Chunk<'_>, indices: &[u32]) -> Result<bool> {
        let room = chunk.budget().batch();
        let likely_to_fit = (room as f64 / f64::from(self.header.uncompressed) * self.len() as f64) as usize;
        let mut wanted = indices[..likely_to_fit.clamp(1, indices.len())].to_vec();
        wanted.sort_unstable();
        wanted.dedup();

        let (Some((body, plain)), Some(picked)) = (&mut self.page, &mut self.picked) else { return Ok(false) };
        let mut entries = Values::new(&chunk.leaf().kind);
        let mut charge = chunk.account().open();
        // Twice the room, since the entries may be longer than most.
        let mut sink = Sink { values: &mut entries, charge: &mut charge, limit: 2 * room };
        for &index in &wanted {
            // Going back in the page for an entry that recurs may mean starting over.
            let added = match picked.binary_search(&index) {
                Ok(slot) => sink.gather(&self.entries, &[slot as u32])?,
                Err(_) => {
                    plain.seek(body, chunk, index as usize).await?;
                    plain.read(body, chunk, 1, &mut sink).await?
                }
            };
            if added == 0 {
                break;
            }
        }
        wanted.truncate(entries.len());
        charge.add(size_of_val(&wanted[..]) as u64)?;
        let has_first = wanted.binary_search(&indices[0]).is_ok();
        (*picked, self.entries, self.charge) = (wanted, entries.into(), charge);
        Ok(has_first)
    }
}
