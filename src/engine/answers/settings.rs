//! The size trial's choices as code. Columns go by position, so a name only ever appears escaped, in a comment.

use parquet::basic::{CompressionCodec, Encoding, Type as Physical};

use super::trial::Choice;
use crate::engine::ParquetFile;
use crate::engine::profile::join;
use crate::engine::schema::Annotation;
use crate::model::{Block, View};

const PYTHON: &str = r#"import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq

SOURCE, TARGET = sys.argv[1:3] or ("input.parquet", "smaller.parquet")
# The encoding and codec of each stored column, in schema order.
PLAN = [
@PLAN@]

source = pq.ParquetFile(SOURCE, page_checksum_verification=True@READ@)
options = dict(@OPTIONS@)
# Ask pyarrow what it calls each column, since it renames the inside of lists.
probe = pa.BufferOutputStream()
pq.write_table(source.schema_arrow.empty_table(), probe, **options)
paths = [column.path for column in pq.ParquetFile(pa.BufferReader(probe.getvalue())).schema]
plan = dict(zip(paths, PLAN, strict=True))
options.update(
    use_dictionary=[path for path, (encoding, _) in plan.items() if encoding == "RLE_DICTIONARY"],
    column_encoding={path: encoding for path, (encoding, _) in plan.items() if encoding != "RLE_DICTIONARY"},
    compression={path: codec for path, (_, codec) in plan.items()},
)

target = open(TARGET, "xb")
try:
    with target, pq.ParquetWriter(target, source.schema_arrow, **options) as writer:
        for index in range(source.num_row_groups):
            group = source.read_row_group(index)
@CHECK@            writer.write_table(group, row_group_size=max(group.num_rows, 1))
except BaseException:
    os.remove(TARGET)  # It would be a valid file that lacks rows.
    raise
"#;

const MICROS_CHECK: &str = r#"            # INT96 becomes microseconds. Stop if that would drop digits.
            fine = pq.ParquetFile(SOURCE, coerce_int96_timestamp_unit="ns").read_row_group(index)
            for ours, exact in zip(group.columns, fine.columns):
                if ours.type != exact.type and not ours.cast(exact.type, safe=False).equals(exact):
                    sys.exit("An INT96 value has nanoseconds, which this rewrite would lose.")
"#;

const NANOS_CHECK: &str = r#"            # INT96 becomes nanoseconds. This cast fails for a year that they cannot hold.
            pq.ParquetFile(SOURCE, coerce_int96_timestamp_unit="us").read_row_group(index).cast(group.schema)
"#;

const RUST: &str = r#"use parquet::basic::{Compression, Encoding};
use parquet::file::properties::WriterProperties;
use parquet::schema::types::SchemaDescriptor;

/// For an `ArrowWriter`, get `schema` from `ArrowSchemaConverter::new().convert(&arrow_schema)`.
fn properties(schema: &SchemaDescriptor) -> WriterProperties {
    let plan = [
@PLAN@    ];
    let mut builder = WriterProperties::builder().set_max_row_group_row_count(Some(@ROWS@));
    for (column, (encoding, codec)) in schema.columns().iter().zip(plan) {
        let path = || column.path().clone();
        builder = builder.set_column_compression(path(), codec);
        if encoding != Encoding::RLE_DICTIONARY {
            builder = builder.set_column_dictionary_enabled(path(), false).set_column_encoding(path(), encoding);
        }
    }
    builder.build()
}
"#;

impl ParquetFile {
    pub(super) fn add_settings(&self, choices: &[Option<Choice>], view: &mut View) {
        let plan = |line: fn(Encoding, CompressionCodec) -> String| {
            let lines = choices.iter().zip(&self.schema.leaves).map(|(choice, leaf)| {
                let (encoding, codec) = choice
                    .as_ref()
                    .map_or((Encoding::PLAIN, CompressionCodec::ZSTD), |choice| (choice.encoding, choice.codec));
                format!("{} \"{}\"\n", line(encoding, codec), leaf.path.escape_default())
            });
            lines.collect::<String>()
        };
        let has_int96 = self.schema.leaves.iter().any(|leaf| leaf.kind.physical == Physical::INT96);
        let (read, check) = match choices.iter().flatten().any(|choice| choice.needs_nanos) {
            _ if !has_int96 => ("", ""),
            true => (", coerce_int96_timestamp_unit=\"ns\"", NANOS_CHECK),
            false => (", coerce_int96_timestamp_unit=\"us\"", MICROS_CHECK),
        };
        let flag = |flag| if flag { "True" } else { "False" };
        // The readers' verdicts on the change are for v1 pages, which not every pyarrow writes by default.
        let options = format!(
            "data_page_version=\"1.0\", write_page_index={}, store_decimal_as_integer={}",
            flag(self.has_page_index()),
            flag(self.has_integer_decimals())
        );
        let rows = (0..self.groups()).map(|group| self.rows_in(group)).max().unwrap_or(1);

        // The plan goes in last, so that no name can be taken for a placeholder.
        let python = PYTHON.replace("@READ@", read).replace("@OPTIONS@", &options).replace("@CHECK@", check);
        let python =
            python.replace("@PLAN@", &plan(|encoding, codec| format!("    (\"{encoding}\", \"{codec}\"),  #")));
        let rust = RUST.replace("@ROWS@", &rows.to_string()).replace(
            "@PLAN@",
            &plan(|encoding, codec| {
                let level = if codec == CompressionCodec::ZSTD { "(Default::default())" } else { "" };
                format!("        (Encoding::{encoding}, Compression::{codec}{level}), //")
            }),
        );
        view.heading("Settings");
        let fragile = self.schema.nodes.iter().enumerate().filter(|(_, node)| {
            use Annotation::*;
            matches!(node.annotation, Variant | Geometry(_) | Geography(_) | Enum | Bson | Interval | Unrecognized(_))
        });
        let fragile = join(fragile.map(|(node, _)| self.schema.names(node).join(".")));
        if !fragile.is_empty() {
            view.verdict(format!("pyarrow may drop the logical type of these, and keep only their bytes: {fragile}."));
        }
        view.push(Block::Code("pyarrow".to_owned(), python)).push(Block::Code("arrow-rs".to_owned(), rust));
        view.hint("Run the script as: python rewrite.py SOURCE TARGET. It never overwrites a file.");
        if has_int96 {
            view.hint("INT96 columns become INT64 timestamps without a time zone.");
        }
    }
}
