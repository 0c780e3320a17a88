//! Random files with their expected JSON. Each value is made together with its spelling, without the engine.

use std::fmt::Write;
use std::sync::Arc;

use bytes::Bytes;
use fastrand::Rng;
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;

use crate::value::Value;

/// A physical type, an annotation, and what makes plain bytes and their JSON from 64 random bits.
type Scalar = (&'static str, &'static str, fn(i64) -> (Vec<u8>, String));

fn quoted(text: impl ToString) -> String {
    serde_json::to_string(&text.to_string()).unwrap()
}

/// A day of 1900 to 2155, as days from 1970 and as text.
fn day(bits: i64) -> (i64, String) {
    let (year, day) = (1900 + (bits & 255), (bits >> 8 & 255) % 28);
    let leap_days = |year: i64| year / 4 - year / 100 + year / 400;
    ((year - 1970) * 365 + leap_days(year) - leap_days(1969) + 59 + day, format!("{year}-03-{:02}", day + 1))
}

fn clock(bits: i64, digits: usize) -> (i64, String) {
    let ([hour, minute, second], unit) = ([24, 60, 59].map(|limit| bits.rem_euclid(limit)), 10i64.pow(digits as u32));
    let fraction = (bits >> 16).rem_euclid(unit);
    let ticks = (hour * 3600 + minute * 60 + second) * unit + fraction;
    (ticks, format!("{hour:02}:{minute:02}:{second:02}.{fraction:0digits$}"))
}

fn instant(bits: i64, digits: usize, zone: &str) -> (Vec<u8>, String) {
    let ((days, date), (ticks, time)) = (day(bits), clock(bits, digits));
    ((days * 86_400 * 10i64.pow(digits as u32) + ticks).to_le_bytes().into(), quoted(format!("{date}T{time}{zone}")))
}

fn cents(number: i128) -> String {
    quoted(format!("{}{}.{:02}", if number < 0 { "-" } else { "" }, number.abs() / 100, number.abs() % 100))
}

fn bytes(bytes: &[u8]) -> (Vec<u8>, String) {
    let spell = |&byte: &u8| match byte {
        32..127 if byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    (bytes.into(), quoted(bytes.iter().map(spell).collect::<String>()))
}

fn text(text: String) -> (Vec<u8>, String) {
    (text.clone().into(), quoted(text))
}

const SCALARS: [Scalar; 23] = [
    ("INT64", "", |n| (n.to_le_bytes().into(), quoted(n))),
    ("BINARY", "(STRING)", |n| text(format!("{n:x}é\"").repeat((n & 7) as usize))),
    // Most are short, and a few are hundreds of times as long.
    ("BINARY", "(STRING)", |n| text(format!("{n:x}").repeat((1 << (n as u64).leading_zeros().min(9)) - 1))),
    ("DOUBLE", "", |n| match f64::from(n as i32) / 4.0 {
        _ if n % 17 == 0 => (f64::NAN.to_le_bytes().into(), quoted("[NaN]")),
        number => (number.to_le_bytes().into(), format!("{number:?}")),
    }),
    ("FIXED_LEN_BYTE_ARRAY (16)", "(UUID)", |n| {
        let hex = format!("{n:016x}");
        let id = format!("{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..], &hex[..4], &hex[4..]);
        (n.to_be_bytes().repeat(2), quoted(id))
    }),
    ("INT96", "", |n| {
        let julian = (day(n).0 + 2_440_588) as i32;
        ([&clock(n, 9).0.to_le_bytes()[..], &julian.to_le_bytes()].concat(), instant(n, 9, "").1)
    }),
    ("BOOLEAN", "", |n| (vec![n as u8 & 1], (n & 1 == 1).to_string())),
    ("INT32", "", |n| ((n as i32).to_le_bytes().into(), (n as i32).to_string())),
    ("INT32", "(UINT_32)", |n| ((n as u32).to_le_bytes().into(), (n as u32).to_string())),
    ("INT32", "(INT_8)", |n| (i32::from(n as i8).to_le_bytes().into(), (n as i8).to_string())),
    ("INT32", "(DATE)", |n| ((day(n).0 as i32).to_le_bytes().into(), quoted(day(n).1))),
    ("INT32", "(TIME_MILLIS)", |n| ((clock(n, 3).0 as i32).to_le_bytes().into(), quoted(clock(n, 3).1))),
    ("INT32", "(DECIMAL(9,2))", |n| (i32::from(n as i16).to_le_bytes().into(), cents((n as i16).into()))),
    ("INT64", "(UINT_64)", |n| (n.to_le_bytes().into(), quoted(n as u64))),
    ("INT64", "(TIME(NANOS,false))", |n| (clock(n, 9).0.to_le_bytes().into(), quoted(clock(n, 9).1))),
    ("INT64", "(TIMESTAMP(MICROS,true))", |n| instant(n, 6, "Z")),
    ("INT64", "(TIMESTAMP(NANOS,false))", |n| instant(n, 9, "")),
    ("FLOAT", "", |n| ((f32::from(n as i16) / 10.0).to_le_bytes().into(), format!("{:?}", f32::from(n as i16) / 10.0))),
    ("BINARY", "", |n| bytes(&n.to_le_bytes()[..(n & 7) as usize])),
    ("BINARY", "(DECIMAL(30,2))", |n| (n.to_be_bytes().into(), cents(n.into()))),
    ("FIXED_LEN_BYTE_ARRAY (3)", "", |n| bytes(&n.to_le_bytes()[..3])),
    ("FIXED_LEN_BYTE_ARRAY (16)", "(DECIMAL(38,2))", |n| {
        ((i128::from(n) << 40).to_be_bytes().into(), cents(i128::from(n) << 40))
    }),
    ("FIXED_LEN_BYTE_ARRAY (2)", "(FLOAT16)", |n| {
        let (high, json) = [(0x3E, "1.5"), (0x80, "-0.0"), (0xFC, "\"[-Infinity]\""), (0x49, "10.0")][(n & 3) as usize];
        (vec![0, high], json.to_owned())
    }),
];

enum Form {
    /// With the number of distinct values.
    Scalar(Scalar, u64),
    Struct(Vec<(String, Node)>),
    List(Box<Node>),
    /// Holds the struct of key and value.
    Map(Box<Node>),
}

struct Node {
    is_optional: bool,
    form: Form,
}

#[derive(Clone, Default)]
struct Stored {
    repetitions: Vec<i16>,
    definitions: Vec<i16>,
    values: Vec<Vec<u8>>,
    /// The values and nulls of the row that is being made.
    row: Vec<Option<Value>>,
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

impl Node {
    fn random(rng: &mut Rng, depth: u32, scalars: &[Scalar]) -> Self {
        let (choice, is_optional, members) = (if depth == 0 { 0 } else { rng.u8(..6) }, rng.bool(), rng.usize(1..4));
        let scalar = Form::Scalar(pick(rng, scalars), pick(rng, &[1, 5, 300, 20_000, u64::MAX, u64::MAX]));
        let mut child = || Self::random(rng, depth - 1, scalars);
        let form = match choice {
            0..3 => scalar,
            3 => Form::Struct((0..members).map(|index| (format!("f{index}"), child())).collect()),
            4 => Form::List(Box::new(child())),
            _ => {
                let pair = vec![("key".into(), Self { is_optional: false, form: scalar }), ("value".into(), child())];
                Form::Map(Box::new(Self { is_optional: false, form: Form::Struct(pair) }))
            }
        };
        Self { is_optional, form }
    }

    fn leaves(&self) -> usize {
        match &self.form {
            Form::Scalar(..) => 1,
            Form::Struct(members) => members.iter().map(|(_, member)| member.leaves()).sum(),
            Form::List(item) | Form::Map(item) => item.leaves(),
        }
    }

    fn declare(&self, name: &str) -> String {
        let repetition = if self.is_optional { "OPTIONAL" } else { "REQUIRED" };
        let body = match &self.form {
            Form::Scalar((physical, annotation, _), _) => {
                return format!("{repetition} {physical} {name} {annotation};");
            }
            Form::Struct(members) => {
                format!("{{ {} }}", members.iter().map(|(name, member)| member.declare(name)).collect::<String>())
            }
            Form::List(item) => format!("(LIST) {{ REPEATED group list {{ {} }} }}", item.declare("element")),
            Form::Map(entry) => {
                format!("(MAP) {{ {} }}", entry.declare("key_value").replacen("REQUIRED", "REPEATED", 1))
            }
        };
        format!("{repetition} group {name} {body}")
    }

    /// Adds one value to `leaves` and to `json`. `lists` is the number of lists around it.
    fn make(&self, rng: &mut Rng, [repetition, definition, lists]: [i16; 3], leaves: &mut [Stored], json: &mut String) {
        let mark = |leaves: &mut [Stored], definition| {
            for leaf in leaves {
                leaf.repetitions.push(repetition);
                leaf.definitions.push(definition);
            }
        };
        if self.is_optional && rng.u8(..5) == 0 {
            json.push_str("null");
            leaves.iter_mut().for_each(|leaf| leaf.row.push(None));
            return mark(leaves, definition);
        }
        let definition = definition + i16::from(self.is_optional);
        match &self.form {
            Form::Scalar((physical, annotation, make), distinct) => {
                let (bytes, spelling) = make(Rng::with_seed(rng.u64(..*distinct)).i64(..));
                mark(leaves, definition);
                leaves[0].row.push(Some(Value::new(physical, annotation, &bytes, &spelling)));
                leaves[0].values.push(bytes);
                json.push_str(&spelling);
            }
            Form::Struct(members) => {
                let mut rest = leaves;
                for (index, (name, member)) in members.iter().enumerate() {
                    write!(json, "{}\"{name}\":", if index == 0 { '{' } else { ',' }).unwrap();
                    member.make(
                        rng,
                        [repetition, definition, lists],
                        rest.split_off_mut(..member.leaves()).unwrap(),
                        json,
                    );
                }
                json.push('}');
            }
            Form::List(item) | Form::Map(item) => {
                let len = pick(rng, &[0, 0, 1, 1, 2, 3, 6]);
                json.push('[');
                for index in 0..len {
                    json.push_str(if index == 0 { "" } else { "," });
                    item.make(
                        rng,
                        [if index == 0 { repetition } else { lists + 1 }, definition + 1, lists + 1],
                        leaves,
                        json,
                    );
                }
                json.push(']');
                if len == 0 {
                    mark(leaves, definition);
                }
            }
        }
    }
}

impl Stored {
    fn write(&self, writer: &mut ColumnWriter) {
        macro_rules! write_as {
            ($writer:ident, $convert:expr) => {{
                let values: Vec<_> = self.values.iter().map($convert).collect();
                $writer.write_batch(&values, Some(&self.definitions), Some(&self.repetitions)).unwrap();
            }};
        }
        let word = |bytes: &[u8], index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        match writer {
            ColumnWriter::BoolColumnWriter(w) => write_as!(w, |v| v[0] == 1),
            ColumnWriter::Int32ColumnWriter(w) => write_as!(w, |v| word(v, 0) as i32),
            ColumnWriter::Int64ColumnWriter(w) => write_as!(w, |v| i64::from_le_bytes(v.as_chunks().0[0])),
            ColumnWriter::Int96ColumnWriter(w) => write_as!(w, |v| Int96::from([0, 1, 2].map(|n| word(v, n)).to_vec())),
            ColumnWriter::FloatColumnWriter(w) => write_as!(w, |v| f32::from_bits(word(v, 0))),
            ColumnWriter::DoubleColumnWriter(w) => write_as!(w, |v| f64::from_le_bytes(v.as_chunks().0[0])),
            ColumnWriter::ByteArrayColumnWriter(w) => write_as!(w, |v| ByteArray::from(v.clone())),
            ColumnWriter::FixedLenByteArrayColumnWriter(w) => write_as!(w, |v| ByteArray::from(v.clone()).into()),
        }
    }
}

fn settings(rng: &mut Rng, schema: &SchemaDescriptor, has_large_pages: bool) -> WriterProperties {
    use {Compression::*, Encoding::*};
    let (zstd, gzip, brotli) = (ZSTD(Default::default()), GZIP(Default::default()), BROTLI(Default::default()));
    let has_index = rng.bool();
    let mut settings = WriterProperties::builder()
        .set_writer_version(if rng.u8(..3) == 0 { WriterVersion::PARQUET_2_0 } else { WriterVersion::PARQUET_1_0 })
        .set_offset_index_disabled(!has_index)
        .set_statistics_enabled(if has_index { EnabledStatistics::Page } else { EnabledStatistics::Chunk })
        .set_write_page_header_statistics(rng.bool());
    settings = match has_large_pages {
        true => settings.set_data_page_row_count_limit(usize::MAX).set_dictionary_page_size_limit(4 << 20),
        false => settings
            .set_write_batch_size(pick(rng, &[1, 3, 64]))
            .set_data_page_row_count_limit(pick(rng, &[1, 7, 50, 10_000]))
            .set_dictionary_page_size_limit(pick(rng, &[20, 400, 1 << 20])),
    };
    for column in schema.columns() {
        let encodings: &[_] = match column.physical_type() {
            Physical::BOOLEAN => &[PLAIN, RLE],
            Physical::INT32 | Physical::INT64 => &[PLAIN, DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT],
            Physical::INT96 => &[PLAIN],
            Physical::FLOAT | Physical::DOUBLE => &[PLAIN, BYTE_STREAM_SPLIT],
            Physical::BYTE_ARRAY => &[PLAIN, DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY],
            Physical::FIXED_LEN_BYTE_ARRAY => &[PLAIN, DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT],
        };
        let codecs = [UNCOMPRESSED, SNAPPY, zstd, gzip, brotli, LZ4, LZ4_RAW];
        // Large pages favour what can be read in part.
        let encoding = if has_large_pages && rng.bool() { PLAIN } else { pick(rng, encodings) };
        settings = settings
            .set_column_encoding(column.path().clone(), encoding)
            .set_column_dictionary_enabled(column.path().clone(), rng.bool())
            .set_column_compression(column.path().clone(), pick(rng, &codecs[..if has_large_pages { 4 } else { 7 }]));
    }
    settings.build()
}

pub struct Sample {
    pub bytes: Bytes,
    /// The JSON of each value, column by column.
    pub columns: Vec<Vec<String>>,
    /// For each stored column and each row, its values and nulls.
    pub leaves: Vec<Vec<Vec<Option<Value>>>>,
}

/// A file with row groups of these sizes. Thousands of rows get few columns and large pages.
pub fn sample(rng: &mut Rng, groups: &[usize]) -> Sample {
    let is_large = groups.iter().any(|rows| *rows > 5000);
    let (count, depth, scalars) = if is_large { (2, 1, &SCALARS[..7]) } else { (rng.usize(1..4), 3, &SCALARS[..]) };
    let nodes: Vec<_> = (0..count).map(|_| Node::random(rng, depth, scalars)).collect();
    let fields: String = nodes.iter().enumerate().map(|(index, node)| node.declare(&format!("c{index}"))).collect();
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let settings = settings(rng, &SchemaDescriptor::new(schema.clone()), is_large);
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(settings)).unwrap();
    let mut columns = vec![Vec::new(); count];
    let mut written = vec![Vec::new(); nodes.iter().map(Node::leaves).sum()];
    for &rows in groups {
        let mut group = writer.next_row_group().unwrap();
        let mut unfilled = &mut written[..];
        for (node, column) in nodes.iter().zip(&mut columns) {
            let mut leaves = vec![Stored::default(); node.leaves()];
            let written = unfilled.split_off_mut(..node.leaves()).unwrap();
            for _ in 0..rows {
                let mut json = String::new();
                node.make(rng, [0; 3], &mut leaves, &mut json);
                column.push(json);
                written.iter_mut().zip(&mut leaves).for_each(|(rows, leaf)| rows.push(std::mem::take(&mut leaf.row)));
            }
            for leaf in leaves {
                let mut chunk = group.next_column().unwrap().unwrap();
                leaf.write(chunk.untyped());
                chunk.close().unwrap();
            }
        }
        group.close().unwrap();
    }
    Sample { bytes: writer.into_inner().unwrap().into(), columns, leaves: written }
}
