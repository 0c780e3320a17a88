//! Manifest lists and manifests, which are Avro.

use apache_avro::types::Value;
use apache_avro::validator::{RecordFieldNameValidator, set_record_field_name_validator};
use apache_avro::{AvroResult, Reader};
use parquet::basic::Type as Physical;

use super::metadata::{IcebergSnapshot, TableMetadata};
use crate::engine::Result;
use crate::engine::format::ValueKind;
use crate::engine::table::shelf::{FileId, Shelf};
use crate::engine::value::{Measure, integer, literal};
use crate::model::InspectError;

/// The status of an entry that only records a removal.
const DELETED: i64 = 2;
/// The Avro reader allocates by the sizes that a file declares, up to this.
const MOST_ALLOCATED: usize = 128 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Manifest {
    path: String,
    spec_id: Option<i64>,
    /// What its entries inherit.
    sequence: i64,
    live_entries: Option<i64>,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Data,
    PositionDeletes,
    /// With the field ids to compare.
    EqualityDeletes(Vec<i64>),
    /// In a Puffin file, for the data file at a path.
    Vector {
        of: String,
        offset: u64,
        size: u64,
    },
}

pub struct Entry {
    pub is_live: bool,
    pub content: Content,
    pub path: String,
    pub size: u64,
    pub rows: u64,
    pub sequence: i64,
    pub spec_id: Option<i64>,
    pub partition: Vec<PartitionValue>,
    format: String,
    is_encrypted: bool,
}

/// In a form that stays the same when its column is widened.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PartitionValue {
    Null,
    Whole(i128),
    /// The bits of a double.
    Float(u64),
    Bytes(Vec<u8>),
}

impl PartitionValue {
    fn of(value: &Value) -> Option<Self> {
        use Value::*;
        Some(match value {
            Null => Self::Null,
            Union(_, value) => Self::of(value)?,
            Boolean(flag) => Self::Whole((*flag).into()),
            Int(number) | Date(number) => Self::Whole((*number).into()),
            Long(number) | TimeMicros(number) | TimestampMicros(number) | TimestampNanos(number) => {
                Self::Whole((*number).into())
            }
            LocalTimestampMicros(number) | LocalTimestampNanos(number) => Self::Whole((*number).into()),
            Decimal(number) => {
                Self::Whole(integer(&ValueKind::plain(Physical::BYTE_ARRAY), &Vec::try_from(number).ok()?)?)
            }
            Float(number) => Self::Float(f64::from(*number).to_bits()),
            Double(number) => Self::Float(number.to_bits()),
            String(text) => Self::Bytes(text.clone().into()),
            Bytes(bytes) | Fixed(_, bytes) => Self::Bytes(bytes.clone()),
            Uuid(id) => Self::Bytes(id.as_bytes().into()),
            _ => return None,
        })
    }

    /// As a value of this type, or null. `None` if it is none.
    pub fn as_stored(&self, kind: &ValueKind) -> Option<Option<Vec<u8>>> {
        Some(Some(match (self, kind.physical) {
            (Self::Null, _) => return Some(None),
            (Self::Whole(flag), Physical::BOOLEAN) => vec![u8::from(*flag != 0)],
            (Self::Whole(number), _) if Measure::of(kind).is_some() => {
                literal::with_whole(kind, *number, <[u8]>::to_vec)?
            }
            (Self::Float(bits), Physical::DOUBLE) => bits.to_le_bytes().into(),
            (Self::Float(bits), Physical::FLOAT) => (f64::from_bits(*bits) as f32).to_le_bytes().into(),
            (Self::Bytes(bytes), _) if kind.is_bytes() && Measure::of(kind).is_none() => {
                Some(bytes.clone()).filter(|bytes| kind.width().is_none_or(|width| width == bytes.len()))?
            }
            _ => return None,
        }))
    }
}

impl Entry {
    pub fn file(&self, shelf: &Shelf, metadata: &TableMetadata) -> Result<FileId> {
        metadata.find(shelf, &self.path, Some(self.size))
    }

    pub fn readable_file(&self, shelf: &Shelf, metadata: &TableMetadata) -> Result<FileId> {
        let fits = self.format.eq_ignore_ascii_case("parquet") || matches!(self.content, Content::Vector { .. });
        match () {
            () if self.is_encrypted => Err(encrypted()),
            () if fits => self.file(shelf, metadata),
            () => Err(InspectError::Unsupported(format!("“{}” is {}, not Parquet", self.path, self.format))),
        }
    }

    fn read(entry: Record, manifest: &Manifest) -> Option<Self> {
        let file = Record(entry.get("data_file")?);
        let size = |name| u64::try_from(file.number(name)?).ok();
        let format = file.text("file_format")?;
        let content = match file.number("content").unwrap_or(0) {
            0 => Content::Data,
            1 if format.eq_ignore_ascii_case("puffin") => Content::Vector {
                of: file.text("referenced_data_file")?,
                offset: size("content_offset")?,
                size: size("content_size_in_bytes")?,
            },
            1 => Content::PositionDeletes,
            2 => match file.get("equality_ids")? {
                Value::Array(ids) if !ids.is_empty() => {
                    Content::EqualityDeletes(ids.iter().map(number).collect::<Option<_>>()?)
                }
                _ => return None,
            },
            _ => return None,
        };
        let Value::Record(partition) = file.get("partition")? else { return None };
        Some(Self {
            is_live: entry.number("status")? != DELETED,
            content,
            path: file.text("file_path")?,
            size: size("file_size_in_bytes")?,
            rows: size("record_count")?,
            sequence: entry.number("sequence_number").unwrap_or(manifest.sequence),
            spec_id: manifest.spec_id,
            partition: partition.iter().map(|(_, value)| PartitionValue::of(value)).collect::<Option<_>>()?,
            format,
            is_encrypted: file.get("key_metadata").is_some(),
        })
    }
}

fn encrypted() -> InspectError {
    InspectError::Unsupported("this Iceberg table uses table encryption, which cannot be read here".to_owned())
}

#[derive(Clone, Copy)]
struct Record<'a>(&'a Value);

fn number(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Long(number) => Some(*number),
        _ => None,
    }
}

impl<'a> Record<'a> {
    /// `None` for null too.
    fn get(self, name: &str) -> Option<&'a Value> {
        let Value::Record(fields) = self.0 else { return None };
        let (_, value) = fields.iter().find(|(own, _)| own == name)?;
        let value = if let Value::Union(_, inner) = value { inner } else { value };
        (*value != Value::Null).then_some(value)
    }

    fn number(self, name: &str) -> Option<i64> {
        number(self.get(name)?)
    }

    fn text(self, name: &str) -> Option<String> {
        if let Value::String(text) = self.get(name)? { Some(text.clone()) } else { None }
    }
}

/// Avro allows only ASCII names, but writers of manifests use those of the partition columns as they are.
struct AnyName;

impl RecordFieldNameValidator for AnyName {
    fn validate(&self, _: &str) -> AvroResult<()> {
        Ok(())
    }
}

async fn read_avro<T>(shelf: &Shelf, file: FileId, read: impl Fn(Record) -> Option<T>) -> Result<Vec<T>> {
    apache_avro::util::max_allocation_bytes(MOST_ALLOCATED);
    _ = set_record_field_name_validator(Box::new(AnyName));
    let bytes = shelf.read_whole(file).await?;
    let fault = |error: apache_avro::Error| match error.details() {
        apache_avro::error::Details::CodecNotSupported(codec) => {
            InspectError::Unsupported(format!("“{}” is Avro in {codec}, which cannot be read here", shelf.path(file)))
        }
        _ => shelf.damaged(file, error),
    };
    let lacking = || shelf.damaged(file, "a record lacks what Iceberg requires of it");
    let records = Reader::new(&bytes[..]).map_err(fault)?;
    records.map(|record| read(Record(&record.map_err(fault)?)).ok_or_else(lacking)).collect()
}

pub async fn read_manifests(
    shelf: &Shelf,
    metadata: &TableMetadata,
    snapshot: &IcebergSnapshot,
) -> Result<Vec<Manifest>> {
    if snapshot.key_id.is_some() {
        return Err(encrypted());
    }
    let Some(list) = &snapshot.manifest_list else {
        let lacking = || InspectError::Inconsistent(format!("snapshot {} names no manifests", snapshot.snapshot_id));
        let listed = |path: &String| Manifest { path: path.clone(), spec_id: None, sequence: 0, live_entries: None };
        return Ok(snapshot.manifests.as_ref().ok_or_else(lacking)?.iter().map(listed).collect());
    };
    let manifest = |record: Record| {
        // Some writers have `data_` in these names.
        let files = |state| {
            record.number(&format!("{state}_files_count")).or(record.number(&format!("{state}_data_files_count")))
        };
        Some(Manifest {
            path: record.text("manifest_path")?,
            spec_id: Some(record.number("partition_spec_id")?),
            sequence: record.number("sequence_number").unwrap_or(0),
            live_entries: files("added").zip(files("existing")).map(|(added, existing)| added.saturating_add(existing)),
        })
    };
    let file = metadata.find(shelf, list, None)?;
    let manifests = read_avro(shelf, file, manifest).await?;
    // Avro does not show that it was cut between two blocks.
    let counted: Option<i128> = manifests.iter().map(|manifest| manifest.live_entries.map(i128::from)).sum();
    let promised = snapshot.total("data-files");
    if counted.zip(promised).is_some_and(|(counted, promised)| counted == 0 && promised > 0) {
        return Err(shelf.damaged(file, "it lists no files, but its snapshot has some"));
    }
    Ok(manifests)
}

pub async fn read_entries(shelf: &Shelf, metadata: &TableMetadata, manifest: &Manifest) -> Result<Vec<Entry>> {
    let file = metadata.find(shelf, &manifest.path, None)?;
    let entries = read_avro(shelf, file, |record| Entry::read(record, manifest)).await?;
    let live = entries.iter().filter(|entry| entry.is_live).count() as i64;
    match manifest.live_entries {
        Some(listed) if listed > live => Err(shelf.damaged(file, format!("it has {live} of its {listed} files"))),
        _ => Ok(entries),
    }
}
