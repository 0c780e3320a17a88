//! The encodings that arrow-rs decodes: booleans, deltas, split bytes and ALP. It needs a page's values all at once.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Encoding, Repetition, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType, SliceAsBytes};
use parquet::errors::Result as ArrowResult;
use parquet::schema::types::{ColumnDescriptor, ColumnPath};

use super::ensure_present;
use super::values::{Sink, Values};
use crate::engine::Result;
use crate::engine::format::{ValueKind, bare_type};
use crate::engine::io::guard;
use crate::model::InspectError;

/// How many bytes of values arrow-rs decodes at a time.
const STEP_BYTES: usize = 64 << 10;
const PART: &str = "the page";

pub struct Library {
    kind: ValueKind,
    encoding: Encoding,
    data: Bytes,
    count: usize,
    reader: ColumnReader,
    next: usize,
}

impl Library {
    /// For `count` values without levels.
    pub fn new(kind: &ValueKind, encoding: Encoding, data: Bytes, count: usize) -> Result<Self> {
        let Some(width) = kind.width() else {
            return Err(InspectError::undecodable(PART, format!("{encoding} is not an encoding of strings")));
        };
        // arrow-rs allocates by the width, and takes a stream's length from the page's.
        if encoding == Encoding::BYTE_STREAM_SPLIT && (data.is_empty() || !data.len().is_multiple_of(width)) {
            return Err(InspectError::undecodable(PART, format!("it does not hold whole values of {width} bytes")));
        }
        // DuckDB takes the deltas of 32-bit values in 64 bits. The low bits of the sums are the same either way.
        let is_widened = (kind.physical, encoding) == (Physical::INT32, Encoding::DELTA_BINARY_PACKED);
        let read_as = if is_widened { &ValueKind::plain(Physical::INT64) } else { kind };
        let bare = guard(PART, || bare_type(read_as, Repetition::REQUIRED))?;
        let page = Page::DataPage {
            buf: data.clone(),
            num_values: count as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let descriptor = Arc::new(ColumnDescriptor::new(bare, 0, 0, ColumnPath::new(Vec::new())));
        let reader = get_column_reader(descriptor, Box::new(OnePage(Some(page))));
        Ok(Self { kind: kind.clone(), encoding, data, count, reader, next: 0 })
    }

    pub fn data(&self) -> &Bytes {
        &self.data
    }

    /// Moves to the value at `index`. Values are decoded on the way, since skipping overflows on large deltas.
    pub fn seek(&mut self, index: usize) -> Result<()> {
        if index < self.next {
            *self = Self::new(&self.kind, self.encoding, self.data.clone(), self.count)?;
        }
        self.decode(index - self.next, None)
    }

    /// Reads up to `count` values, and gives how many the sink had room for.
    pub fn read(&mut self, count: usize, sink: &mut Sink) -> Result<usize> {
        let count = (sink.room() / self.width().max(1) as u64).min(count as u64);
        sink.charge.add(count * self.width() as u64)?;
        self.decode(count as usize, Some(sink.values)).map(|()| count as usize)
    }

    fn width(&self) -> usize {
        self.kind.width().unwrap_or(0)
    }

    fn decode(&mut self, count: usize, output: Option<&mut Values>) -> Result<()> {
        let decoding = Decoding { count, step: (STEP_BYTES / self.width().max(8)).max(1), output };
        self.next += count;
        match &mut self.reader {
            ColumnReader::Int64ColumnReader(reader) if self.kind.physical == Physical::INT32 => {
                decoding.run(reader, store_narrowed)
            }
            ColumnReader::Int64ColumnReader(reader) => decoding.run(reader, store_all),
            ColumnReader::Int32ColumnReader(reader) => decoding.run(reader, store_all),
            ColumnReader::FloatColumnReader(reader) => decoding.run(reader, store_all),
            ColumnReader::DoubleColumnReader(reader) => decoding.run(reader, store_all),
            ColumnReader::BoolColumnReader(reader) => decoding.run(reader, store_booleans),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => decoding.run(reader, store_each),
            ColumnReader::Int96ColumnReader(_) | ColumnReader::ByteArrayColumnReader(_) => {
                Err(InspectError::undecodable(
                    PART,
                    format!("{} is not an encoding of {}", self.encoding, self.kind.physical),
                ))
            }
        }
    }
}

struct Decoding<'a> {
    count: usize,
    step: usize,
    output: Option<&'a mut Values>,
}

impl Decoding<'_> {
    #[inline(never)]
    fn run<T: DataType>(mut self, reader: &mut ColumnReaderImpl<T>, store: fn(&[T::T], &mut Values)) -> Result<()> {
        let mut decoded = Vec::new();
        while self.count > 0 {
            decoded.clear();
            let (done, ..) = guard(PART, || reader.read_records(self.count.min(self.step), None, None, &mut decoded))?;
            ensure_present(done > 0 && decoded.len() == done)?;
            self.output.iter_mut().for_each(|output| store(&decoded, output));
            self.count -= done;
        }
        Ok(())
    }
}

fn store_all<T: SliceAsBytes>(decoded: &[T], output: &mut Values) {
    output.push_piece(T::slice_as_bytes(decoded));
    output.end_values(decoded.len());
}

fn store_narrowed(decoded: &[i64], output: &mut Values) {
    store_all(&decoded.iter().map(|number| *number as i32).collect::<Vec<_>>(), output);
}

fn store_booleans(decoded: &[bool], output: &mut Values) {
    store_all(&decoded.iter().map(|value| u8::from(*value)).collect::<Vec<_>>(), output);
}

fn store_each<T: AsBytes>(decoded: &[T], output: &mut Values) {
    decoded.iter().for_each(|value| output.push(value.as_bytes()));
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = ArrowResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> ArrowResult<Option<Page>> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> ArrowResult<Option<PageMetadata>> {
        Ok(self.0.as_ref().map(|_| PageMetadata { num_rows: None, num_levels: None, is_dict: false }))
    }

    fn skip_next_page(&mut self) -> ArrowResult<()> {
        self.0 = None;
        Ok(())
    }
}
