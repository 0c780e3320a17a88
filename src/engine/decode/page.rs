//! An open data page. It remembers where it was, so that reading on costs nothing extra.

use std::ops::Range;

use parquet::basic::{Encoding, Type as Physical};

use super::batch::{Batch, level_cost};
use super::delta_strings::DeltaStrings;
use super::dictionary::Dictionary;
use super::indices::Indices;
use super::levels::Levels;
use super::library::Library;
use super::plain::Plain;
use super::values::Sink;
use crate::engine::Result;
use crate::engine::format::{Annotation, Header, is_dictionary};
use crate::engine::io::length;
use crate::engine::pages::{Body, Chunk, PageEntry, RowCount};
use crate::model::InspectError;

pub struct DataPage {
    header: Header,
    body: Body,
    /// Where the values start in the body.
    values_start: u64,
    first_level: Levels,
    next_level: Levels,
    row_count: Option<RowCount>,
    /// Made when a value is first asked for. A page of nulls may have no value stream at all.
    decoder: Option<Decoder>,
}

enum Decoder {
    Plain(Plain),
    Indices(Box<Indices>),
    DeltaStrings(DeltaStrings),
    Library(Box<Library>),
}

fn miscounted() -> InspectError {
    InspectError::Inconsistent("the page's repetition levels disagree with its row count".to_owned())
}

impl DataPage {
    /// The chunk's data page number `page`, at `offset`, from the cache if it is there. About its first `share` will be asked for.
    pub async fn open(chunk: &Chunk<'_>, page: usize, offset: u64, share: f64) -> Result<Self> {
        match chunk.budget().take::<Self>(chunk.page_key(offset)) {
            Some(mut cached) => cached.body.resume(chunk).map(|()| cached),
            None => Self::read(chunk, chunk.store().header(chunk.id(), page, offset).await?, share).await,
        }
    }

    /// As [`Self::open`], from the file.
    pub async fn read(chunk: &Chunk<'_>, header: Header, share: f64) -> Result<Self> {
        // The bounds of pictures are pictures, which nothing here needs or charges.
        let header = Header { statistics: None, ..header };
        let mut body = chunk.open(&header, share).await?;
        let first_level = Levels::open(chunk, &header, &mut body).await?;
        let next_level = first_level.clone();
        Ok(Self {
            header,
            values_start: body.position(),
            body,
            first_level,
            next_level,
            row_count: None,
            decoder: None,
        })
    }

    /// Gives it to the cache.
    pub fn keep(mut self, chunk: &Chunk) {
        self.body.rest();
        self.pause(chunk);
    }

    /// As [`Self::keep`], for a reader that will go on at once.
    pub fn pause(mut self, chunk: &Chunk) {
        let bytes = self.body.suspend() + size_of::<Self>() as u64;
        let key = chunk.page_key(self.header.offset);
        let is_large = chunk.is_large(&self.header);
        chunk.budget().keep(key, self, bytes, is_large);
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What would have to be read of the file for these rows, by a guess that they are all of one size.
    pub fn reads_for(&self, entry: &PageEntry, rows: &Range<u64>) -> Option<Range<u64>> {
        let values = (self.body.len() - self.values_start) as f64;
        let here = entry.rows.start + self.next_level.rows();
        let (known_row, known_position) =
            if rows.start >= here { (here, self.body.position()) } else { (entry.rows.start, self.values_start) };
        let position =
            |row| known_position + (values * (entry.share_before(row) - entry.share_before(known_row))) as u64;
        self.body.reads_for(position(rows.start)..position(rows.end))
    }

    pub fn count_rows(&mut self) -> Result<RowCount> {
        let count = self.row_count.map_or_else(|| self.first_level.count_rows(), Ok)?;
        Ok(*self.row_count.insert(count))
    }

    /// How many values are present.
    pub fn count_values(&self) -> Result<usize> {
        self.first_level.count_values()
    }

    /// How often each repetition level and each definition level occurs.
    pub fn histograms(&self) -> Result<[Vec<u64>; 2]> {
        self.first_level.histograms()
    }

    pub fn begins_inside_row(&self) -> Result<bool> {
        self.first_level.is_inside_row()
    }

    /// Fails unless the page is what the map says, as far as `rows` depend on it.
    fn check(&mut self, chunk: &Chunk, entry: &PageEntry, rows: &Range<u64>) -> Result<()> {
        let is_flat = chunk.leaf().max_repetition == 0;
        if self.header.range() != entry.bytes || (is_flat && u64::from(self.header.values) != length(&entry.rows)) {
            return Err(InspectError::Inconsistent("the page's header disagrees with the offset index".to_owned()));
        }
        let may_continue = entry.continues && entry.rows.start > 0;
        // A claimed count is checked to the page's end, since a wrong one shifts every row.
        let must_count = entry.is_claimed || rows.end >= entry.rows.end;
        if (self.begins_inside_row()? && !may_continue)
            || (must_count && self.count_rows()?.rows != length(&entry.rows))
        {
            return Err(miscounted());
        }
        Ok(())
    }

    /// Appends the page's part of `rows` to `batch`, which has the part of earlier pages.
    ///
    /// It stops after the row that fills `room`, but never before the first. Gives where the batch now ends.
    pub async fn read_rows(
        &mut self,
        chunk: &Chunk<'_>,
        entry: &PageEntry,
        rows: Range<u64>,
        room: u64,
        batch: &mut Batch,
    ) -> Result<u64> {
        self.check(chunk, entry, &rows)?;
        let in_page = |row: u64| row.saturating_sub(entry.rows.start);
        self.seek_row(rows.start.checked_sub(entry.rows.start))?;
        let start = self.next_level.clone();
        let least = in_page(rows.start + u64::from(batch.levels == 0));
        let most = in_page(rows.end);
        let whole_rows = |levels| start.levels_before_row(start.row_after(levels, most)?.max(least), usize::MAX);

        let levels_before = batch.levels;
        let cost = level_cost(chunk.metadata().schema(), chunk.id().leaf);
        let free = room.saturating_sub((levels_before as u64 * cost).max(batch.charge.bytes()));
        self.next_level.read(whole_rows((free / cost) as usize)?, batch)?;
        let present = self.next_level.values() - start.values();
        let read = if self.read_codes(chunk, start.values(), present, batch).await? {
            present
        } else {
            let mut sink = Sink { values: &mut batch.values, charge: &mut batch.charge, limit: room };
            self.read_values(chunk, start.values(), present, &mut sink).await?
        };

        if read < present {
            // The values filled the room first. The levels are cut to match, and the row in hand is finished.
            let levels = levels_of_values(batch, levels_before, chunk.leaf().max_definition, read);
            batch.truncate_levels(levels_before);
            self.next_level = start.clone();
            self.next_level.read(whole_rows(levels)?, batch)?;
            let first = start.values() + read;
            let mut sink = Sink::unlimited(&mut batch.values, &mut batch.charge);
            self.read_values(chunk, first, self.next_level.values() - first, &mut sink).await?;
        }
        match self.next_level.left() {
            0 if self.next_level.rows() != length(&entry.rows) => Err(miscounted()),
            0 => Ok(rows.end),
            _ => Ok(entry.rows.start + self.next_level.rows()),
        }
    }

    /// Appends the indices of `count` present values from `first` on, if the batch can take them. Gives whether it can.
    async fn read_codes(&mut self, chunk: &Chunk<'_>, first: usize, count: usize, batch: &mut Batch) -> Result<bool> {
        let has_codes =
            is_dictionary(self.header.encoding) && count > 0 && chunk.leaf().kind.annotation != Annotation::Null;
        let Some(codes) = batch.codes.as_mut().filter(|_| has_codes && batch.values.len() == 0) else {
            return Ok(false);
        };
        if codes.entries.is_none() {
            let mut dictionary = Dictionary::open(chunk, usize::MAX).await?;
            codes.entries = dictionary.whole(chunk).await?;
            dictionary.keep(chunk);
        }
        let Some(entries) = &codes.entries else { return Ok(false) };
        let indices = self.indices(chunk, first, count).await?;
        if let Some(highest) = indices.iter().copied().max().filter(|highest| *highest as usize >= entries.len()) {
            return Err(Dictionary::no_entry(highest));
        }
        batch.charge.add(size_of_val(indices) as u64)?;
        codes.indices.extend_from_slice(indices);
        Ok(true)
    }

    /// Moves to the start of one of the page's rows, or with `None` to its very first level.
    fn seek_row(&mut self, row: Option<u64>) -> Result<()> {
        if row.is_none_or(|row| row < self.next_level.rows()) {
            self.next_level = self.first_level.clone();
        }
        row.map_or(Ok(()), |row| self.next_level.skip_to_row(row))
    }

    /// Reads up to `count` of the present values from `first` on, and gives how many the sink had room for.
    pub async fn read_values(
        &mut self,
        chunk: &Chunk<'_>,
        first: usize,
        count: usize,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        // Some writers mark values of the null type as present, and store none.
        if count == 0 || chunk.leaf().kind.annotation == Annotation::Null {
            return Ok(count);
        }
        let (decoder, body) = self.decoder_at(chunk, first).await?;
        match decoder {
            Decoder::Plain(plain) => plain.read(body, chunk, count, sink).await,
            Decoder::DeltaStrings(strings) => strings.read(body, chunk, count, sink).await,
            Decoder::Library(library) => library.read(count, sink),
            Decoder::Indices(indices) => {
                let wanted = indices.peek(body, chunk, count).await?;
                let highest = wanted.iter().copied().max().unwrap_or(0);
                let mut dictionary = Dictionary::open(chunk, highest as usize + 1).await?;
                let read = dictionary.expand(chunk, wanted, sink).await?;
                dictionary.keep(chunk);
                indices.consume(read);
                Ok(read)
            }
        }
    }

    /// The dictionary indices of `count` present values from `first` on. Empty if the page has none.
    pub async fn indices(&mut self, chunk: &Chunk<'_>, first: usize, count: usize) -> Result<&[u32]> {
        match self.decoder_at(chunk, first).await? {
            (Decoder::Indices(indices), body) => indices.peek(body, chunk, count).await,
            _ => Ok(&[]),
        }
    }

    /// The length of each prefix of a DELTA_BYTE_ARRAY page, once a value has been read.
    pub fn prefixes(&self) -> &[u32] {
        if let Some(Decoder::DeltaStrings(strings)) = &self.decoder { strings.prefixes() } else { &[] }
    }

    /// The values as stored, once one has been read, where they are held all at once.
    pub fn stored_values(&self) -> &[u8] {
        if let Some(Decoder::Library(library)) = &self.decoder { library.data() } else { &[] }
    }

    /// Decompresses what is left, so that any damage in it is found.
    pub async fn check_rest(mut self, chunk: &Chunk<'_>) -> Result<()> {
        self.body.check_rest(chunk).await
    }

    async fn decoder_at(&mut self, chunk: &Chunk<'_>, value: usize) -> Result<(&mut Decoder, &mut Body)> {
        let decoder = match self.decoder.take() {
            Some(decoder) => decoder,
            None => self.new_decoder(chunk).await?,
        };
        let decoder = self.decoder.insert(decoder);
        let body = &mut self.body;
        match decoder {
            Decoder::Plain(plain) => plain.seek(body, chunk, value).await,
            Decoder::Indices(indices) => indices.seek(body, chunk, value).await,
            Decoder::DeltaStrings(strings) => strings.seek(body, chunk, value).await,
            Decoder::Library(library) => library.seek(value),
        }?;
        Ok((decoder, body))
    }

    async fn new_decoder(&mut self, chunk: &Chunk<'_>) -> Result<Decoder> {
        let kind = &chunk.leaf().kind;
        let body = &mut self.body;
        Ok(match self.header.encoding {
            Encoding::PLAIN if kind.physical != Physical::BOOLEAN => Decoder::Plain(Plain::new(body, kind.width())),
            encoding if is_dictionary(encoding) => Decoder::Indices(Box::new(Indices::new(body, chunk).await?)),
            encoding @ (Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY) if kind.is_bytes() => {
                Decoder::DeltaStrings(DeltaStrings::new(body, chunk, encoding, self.header.values as usize).await?)
            }
            encoding => {
                let count = self.first_level.count_values()?;
                Decoder::Library(Box::new(Library::new(kind, encoding, body.take_rest(chunk).await?, count)?))
            }
        })
    }
}

/// How many of the batch's levels from `first` on come before its next `values` are used up and another is due.
fn levels_of_values(batch: &Batch, first: usize, present: i16, values: usize) -> usize {
    let Some(definitions) = batch.definitions.get(first..).filter(|_| present > 0) else { return values };
    let mut positions = (0..definitions.len()).filter(|level| definitions[*level] == present);
    positions.nth(values).unwrap_or(definitions.len())
}
