//! Has arrow-rs encode a sample, and measures the pages under each codec.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding, Repetition};
use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl, get_column_writer};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result as ArrowResult};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{ColumnDescriptor, ColumnPath};
use structured_zstd::encoding::{CompressionLevel, compress_slice_to_vec};

use crate::engine::decode::{Batch, Values};
use crate::engine::pages::is_dictionary;
use crate::engine::schema::{Leaf, ValueKind, bare_type};
use crate::engine::{Result, guard};

pub const CODECS: [CompressionCodec; 2] = [CompressionCodec::SNAPPY, CompressionCodec::ZSTD];
/// A page header without statistics.
const HEADER_BYTES: f64 = 22.0;
/// pyarrow leaves longer bounds out.
const LONGEST_BOUND: usize = 4096;
/// Above this, pyarrow and arrow-rs abandon a dictionary by default.
const DICTIONARY_LIMIT: f64 = 1024.0 * 1024.0;

/// Bytes under each of [`CODECS`].
pub type Sizes = [f64; 2];

#[derive(Default)]
struct Measured {
    data: Sizes,
    dictionary: Sizes,
    raw_dictionary: f64,
    data_pages: f64,
}

thread_local!(static SNAPPY: RefCell<snap::raw::Encoder> = RefCell::new(snap::raw::Encoder::new()));

impl PageWriter for &mut Measured {
    fn write_page(&mut self, page: CompressedPage) -> ArrowResult<PageWriteSpec> {
        let snappy = SNAPPY
            .with_borrow_mut(|encoder| encoder.compress_vec(page.data()))
            .map_err(|error| ParquetError::General(error.to_string()))?;
        let stored = [snappy.len(), compress_slice_to_vec(page.data(), CompressionLevel::Level(1)).len()];
        let is_dictionary = page.compressed_page().is_dictionary_page();
        let sums = if is_dictionary { &mut self.dictionary } else { &mut self.data };
        sums.iter_mut().zip(stored).for_each(|(sum, len)| *sum += len as f64 + HEADER_BYTES);
        self.raw_dictionary += if is_dictionary { page.data().len() as f64 } else { 0.0 };
        self.data_pages += f64::from(!is_dictionary);
        Ok(PageWriteSpec { page_type: page.page_type(), ..PageWriteSpec::new() })
    }

    fn close(&mut self) -> ArrowResult<()> {
        Ok(())
    }
}

/// Some rows of one chunk, to be written as `kind`.
pub struct Sample<'a> {
    pub leaf: &'a Leaf,
    pub kind: &'a ValueKind,
    pub decoded: &'a Batch,
    /// How many such samples make up its row group.
    pub per_group: f64,
    /// The entries of the dictionary that the chunk has now, if that holds all its values.
    pub known_distinct: Option<f64>,
    /// Without a page index, the bounds of each page go into its header.
    pub has_page_index: bool,
}

impl Sample<'_> {
    /// The size of the sample's whole chunk. `None` where a dictionary would be abandoned.
    pub fn chunk_size(&self, encoding: Encoding) -> Result<Option<Sizes>> {
        let (mut dictionary_growth, mut index_growth) = (1.0, 1.0);
        if is_dictionary(encoding) && self.decoded.values.len() > 0 {
            let (seen, expected) = distinct(&self.decoded.values, self.per_group);
            let expected = self.known_distinct.unwrap_or(expected);
            let bits = |entries: f64| entries.log2().ceil().max(1.0);
            (dictionary_growth, index_growth) = (expected / seen, bits(expected) / bits(seen));
        }
        let measured = guard("a sample", || self.encode(encoding))?;
        let bounds = if self.has_page_index { 0.0 } else { measured.data_pages * self.header_bounds() };
        let size = |codec: usize| {
            (measured.data[codec] * index_growth + bounds) * self.per_group
                + measured.dictionary[codec] * dictionary_growth
        };
        Ok((measured.raw_dictionary * dictionary_growth <= DICTIONARY_LIMIT).then(|| [0, 1].map(size)))
    }

    /// The bytes of one page's statistics. Signed types have their bounds twice, for older readers.
    fn header_bounds(&self) -> f64 {
        let lengths = self.decoded.values.iter().map(<[u8]>::len).filter(|len| *len <= LONGEST_BOUND);
        let field = lengths.map(|len| len + 2).sum::<usize>() as f64 / self.decoded.values.len().max(1) as f64;
        4.0 + field * if self.kind.sorts_as_signed() { 4.0 } else { 2.0 }
    }

    fn encode(&self, encoding: Encoding) -> ArrowResult<Measured> {
        let properties = WriterProperties::builder()
            .set_statistics_enabled(EnabledStatistics::None)
            .set_dictionary_enabled(is_dictionary(encoding));
        let properties = if is_dictionary(encoding) {
            properties.set_dictionary_page_size_limit(usize::MAX / 2)
        } else {
            properties.set_encoding(encoding)
        };
        let bare = bare_type(self.kind, Repetition::OPTIONAL)?;
        let descriptor = ColumnDescriptor::new(
            bare,
            self.leaf.max_definition,
            self.leaf.max_repetition,
            ColumnPath::new(Vec::new()),
        );
        let mut measured = Measured::default();
        let owned = |bytes: &[u8]| ByteArray::from(Bytes::copy_from_slice(bytes));
        match get_column_writer(Arc::new(descriptor), Arc::new(properties.build()), Box::new(&mut measured)) {
            ColumnWriter::BoolColumnWriter(writer) => self.write(writer, |bytes| Some(*bytes.first()? != 0)),
            ColumnWriter::Int32ColumnWriter(writer) => {
                self.write(writer, |bytes| bytes.try_into().ok().map(i32::from_le_bytes))
            }
            ColumnWriter::Int64ColumnWriter(writer) => {
                self.write(writer, |bytes| bytes.try_into().ok().map(i64::from_le_bytes))
            }
            ColumnWriter::FloatColumnWriter(writer) => {
                self.write(writer, |bytes| bytes.try_into().ok().map(f32::from_le_bytes))
            }
            ColumnWriter::DoubleColumnWriter(writer) => {
                self.write(writer, |bytes| bytes.try_into().ok().map(f64::from_le_bytes))
            }
            ColumnWriter::ByteArrayColumnWriter(writer) => self.write(writer, |bytes| Some(owned(bytes))),
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
                self.write(writer, |bytes| Some(owned(bytes).into()))
            }
            ColumnWriter::Int96ColumnWriter(_) => Err(ParquetError::General("INT96 is tried as INT64".to_owned())),
        }?;
        Ok(measured)
    }

    fn write<T: DataType>(
        &self,
        mut writer: ColumnWriterImpl<T>,
        convert: impl Fn(&[u8]) -> Option<T::T>,
    ) -> ArrowResult<()> {
        let values: Vec<_> = self.decoded.values.iter().filter_map(convert).collect();
        let [definitions, repetitions] = [&self.decoded.definitions, &self.decoded.repetitions]
            .map(|levels| Some(&levels[..]).filter(|levels| !levels.is_empty()));
        writer.write_batch(&values, definitions, repetitions)?;
        writer.close().map(drop)
    }
}

/// The distinct values of a sample, and how many to expect in `scale` times as much data.
///
/// Values seen once or twice tell how many are unseen (the Chao1 estimate). A run counts as one
/// sighting, so that sorted data keeps bringing new values.
fn distinct(values: &Values, scale: f64) -> (f64, f64) {
    let (mut sightings, mut last) = (HashMap::<&[u8], u32>::new(), None);
    for value in values.iter().filter(|value| last.replace(*value) != Some(*value)) {
        *sightings.entry(value).or_default() += 1;
    }
    let [once, twice] = [1, 2].map(|times| sightings.values().filter(|seen| **seen == times).count() as f64);
    let (seen, unseen) = (sightings.len() as f64, once * (once - 1.0) / (2.0 * (twice + 1.0)));
    (seen, seen + if unseen > 0.0 { unseen * (1.0 - (-(scale - 1.0) * once / unseen).exp()) } else { 0.0 })
}
