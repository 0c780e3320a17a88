//! Has arrow-rs encode a batch as one page, and measures pages under each codec.

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding, Repetition};
use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl, get_column_writer};
use parquet::data_type::{ByteArray, DataType, Int96};
use parquet::errors::Result as ArrowResult;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{ColumnDescriptor, ColumnPath};
use structured_zstd::encoding::{CompressionLevel, compress_slice_to_vec};

use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::format::{Leaf, ValueKind, bare_type};
use crate::engine::io::guard;

pub const CODECS: [CompressionCodec; 2] = [CompressionCodec::SNAPPY, CompressionCodec::ZSTD];

/// Zstandard's own default. At level 1, what two encoders make of the same numbers can differ by half.
pub const ZSTD_LEVEL: i32 = 3;

/// The bytes of some pages, without their headers.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub raw: f64,
    /// Under each of [`CODECS`].
    pub stored: [f64; 2],
}

thread_local!(static SNAPPY: RefCell<snap::raw::Encoder> = RefCell::new(snap::raw::Encoder::new()));

impl Measure {
    pub fn of(page: &[u8]) -> Self {
        let snappy =
            SNAPPY.with_borrow_mut(|encoder| encoder.compress_vec(page)).map_or(page.len(), |packed| packed.len());
        let zstd = compress_slice_to_vec(page, CompressionLevel::Level(ZSTD_LEVEL)).len();
        Self { raw: page.len() as f64, stored: [snappy as f64, zstd as f64] }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { raw: self.raw * factor, stored: self.stored.map(|bytes| bytes * factor) }
    }

    pub fn add(&mut self, other: Self) {
        self.raw += other.raw;
        self.stored = [0, 1].map(|codec| self.stored[codec] + other.stored[codec]);
    }
}

impl PageWriter for &mut Measure {
    fn write_page(&mut self, page: CompressedPage) -> ArrowResult<PageWriteSpec> {
        self.add(Measure::of(page.data()));
        Ok(PageWriteSpec { page_type: page.page_type(), ..PageWriteSpec::new() })
    }

    fn close(&mut self) -> ArrowResult<()> {
        Ok(())
    }
}

/// For any encoding but the dictionary's. The batch's values are of `kind`.
pub fn encode(leaf: &Leaf, kind: &ValueKind, batch: &Batch, encoding: Encoding) -> Result<Measure> {
    let properties = WriterProperties::builder()
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(false)
        .set_encoding(encoding)
        .set_data_page_size_limit(usize::MAX / 2)
        .set_data_page_row_count_limit(usize::MAX / 2);
    let mut measure = Measure::default();
    guard("a sample", || {
        let bare = bare_type(kind, Repetition::OPTIONAL)?;
        let descriptor =
            ColumnDescriptor::new(bare, leaf.max_definition, leaf.max_repetition, ColumnPath::new(Vec::new()));
        let owned = |bytes: &[u8]| ByteArray::from(Bytes::copy_from_slice(bytes));
        let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect::<Vec<_>>();
        match get_column_writer(Arc::new(descriptor), Arc::new(properties.build()), Box::new(&mut measure)) {
            ColumnWriter::BoolColumnWriter(writer) => write(writer, batch, |bytes| Some(*bytes.first()? != 0)),
            ColumnWriter::Int32ColumnWriter(writer) => {
                write(writer, batch, |bytes| bytes.try_into().ok().map(i32::from_le_bytes))
            }
            ColumnWriter::Int64ColumnWriter(writer) => {
                write(writer, batch, |bytes| bytes.try_into().ok().map(i64::from_le_bytes))
            }
            ColumnWriter::Int96ColumnWriter(writer) => write(writer, batch, |bytes| Some(Int96::from(words(bytes)))),
            ColumnWriter::FloatColumnWriter(writer) => {
                write(writer, batch, |bytes| bytes.try_into().ok().map(f32::from_le_bytes))
            }
            ColumnWriter::DoubleColumnWriter(writer) => {
                write(writer, batch, |bytes| bytes.try_into().ok().map(f64::from_le_bytes))
            }
            ColumnWriter::ByteArrayColumnWriter(writer) => write(writer, batch, |bytes| Some(owned(bytes))),
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
                write(writer, batch, |bytes| Some(owned(bytes).into()))
            }
        }
    })?;
    Ok(measure)
}

fn write<T: DataType>(
    mut writer: ColumnWriterImpl<T>,
    batch: &Batch,
    convert: impl Fn(&[u8]) -> Option<T::T>,
) -> ArrowResult<()> {
    let values: Vec<_> = batch.values.iter().filter_map(convert).collect();
    let [definitions, repetitions] =
        [&batch.definitions, &batch.repetitions].map(|levels| Some(&levels[..]).filter(|levels| !levels.is_empty()));
    writer.write_batch(&values, definitions, repetitions)?;
    writer.close().map(drop)
}
