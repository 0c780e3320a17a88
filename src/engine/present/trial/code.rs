//! A plan as code. Columns go by position, so a name only ever appears escaped, in a comment.

use parquet::basic::CompressionCodec;

use crate::engine::analysis::{BLOOM_BITS_PER_VALUE, Choice, Kept, ZSTD_LEVEL};
use crate::engine::format::Metadata;

const PYTHON: &str = include_str!("rewrite.py");

const RUST: &str = r#"use parquet::basic::{Compression, Encoding, Type, ZstdLevel};
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::schema::types::SchemaDescriptor;

/// Adds the encodings and codecs to the settings that you write with now.
/// For an `ArrowWriter`, get `schema` from `ArrowSchemaConverter::new().convert(&arrow_schema)`.
fn with_plan(mut builder: WriterPropertiesBuilder, schema: &SchemaDescriptor) -> WriterPropertiesBuilder {
    let level = ZstdLevel::try_new(@LEVEL@).expect("it is a level");
    let plan = [
@PLAN@    ];
    for (column, (tried_as, encoding, codec)) in schema.columns().iter().zip(plan) {
        let path = || column.path().clone();
        builder = builder.set_column_compression(path(), codec);
        if encoding == Encoding::RLE_DICTIONARY {
            builder = builder.set_column_dictionary_enabled(path(), true);
        } else {
            // arrow-rs may store a decimal or a timestamp in another physical type, which needs another encoding.
            let encoding = if column.physical_type() == tried_as { encoding } else { Encoding::PLAIN };
            builder = builder.set_column_dictionary_enabled(path(), false).set_column_encoding(path(), encoding);
        }
    }
    builder
}
"#;

/// One line for each column, with its path in a comment that `line` has begun.
fn lines(metadata: &Metadata, choices: &[Choice], line: impl Fn(usize, &Choice) -> String) -> String {
    let with_path =
        |(leaf, choice)| format!("{} \"{}\"\n", line(leaf, choice), metadata.leaf(leaf).path.escape_default());
    choices.iter().enumerate().map(with_path).collect()
}

pub fn python(metadata: &Metadata, kept: &Kept, choices: &[Choice]) -> String {
    let flag = |flag| if flag { "True" } else { "False" };
    let plan = lines(metadata, choices, |leaf, Choice { encoding, codec, .. }| {
        let column = &kept.columns[leaf];
        // A little under what fills the bit set, since pyarrow rounds up to a power of two.
        let capacity = column.bloom_bytes.map_or(0, |bytes| (bytes as f64 * 8.0 * 0.99 / BLOOM_BITS_PER_VALUE) as u64);
        format!("    (\"{encoding}\", \"{codec}\", {}, {capacity}),  #", flag(column.has_statistics))
    });
    let mut options = [
        ("write_page_index", flag(kept.has_page_index)),
        ("write_page_checksum", flag(kept.has_checksums)),
        ("store_decimal_as_integer", flag(kept.has_integer_decimals)),
        ("use_deprecated_int96_timestamps", flag(kept.has_int96)),
        ("write_time_adjusted_to_utc", flag(kept.has_utc_times)),
    ]
    .to_vec();
    if kept.hints.has_categoricals() {
        // A categorical column must never fall back from its dictionary.
        options.push(("dictionary_pagesize_limit", "1 << 30"));
    }
    let options: String = options.iter().map(|(name, value)| format!("    \"{name}\": {value},\n")).collect();
    // The plan goes in last, so that no name can be taken for a place to fill.
    let script = PYTHON.replacen("ZSTD_LEVEL = 0", &format!("ZSTD_LEVEL = {ZSTD_LEVEL}"), 1);
    script.replacen("Any] = {}", &format!("Any] = {{\n{options}}}"), 1).replacen(
        "]] = []",
        &format!("]] = [\n{plan}]"),
        1,
    )
}

pub fn rust(metadata: &Metadata, choices: &[Choice]) -> String {
    let plan = lines(metadata, choices, |leaf, Choice { encoding, codec, .. }| {
        let physical = metadata.leaf(leaf).kind.physical;
        let level = if *codec == CompressionCodec::ZSTD { "(level)" } else { "" };
        format!("        (Type::{physical}, Encoding::{encoding}, Compression::{codec}{level}), //")
    });
    RUST.replace("@LEVEL@", &ZSTD_LEVEL.to_string()).replace("@PLAN@", &plan)
}
