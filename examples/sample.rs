//! Writes the sample file: `sample FILE`. The orders are made up, and the same on every run.
//!
//! Its flaws are on purpose: a dictionary abandoned mid-chunk, one that saves nothing, an identifier stored
//! as a float, a column without compression, and one without statistics.

use std::error::Error;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, MapBuilder, StringBuilder};
use arrow_array::*;
use arrow_schema::Field;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::{KeyValue, SortingColumn};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

const GROUP_ROWS: [i64; 5] = [3000, 3000, 4500, 1500, 3000];
const NEW_YEAR_MICROS: i64 = 1_767_225_600_000_000;
const CITIES: [(&str, &str); 7] = [
    ("Oslo", "NO"),
    ("Zürich", "CH"),
    ("São Paulo", "BR"),
    ("Kraków", "PL"),
    ("Nairobi", "KE"),
    ("Toronto", "CA"),
    ("Lyon", "FR"),
];
const NOTES: [Option<&str>; 8] = [
    None,
    None,
    None,
    None,
    Some(""),
    Some("Leave at the door"),
    Some("Call first, then ring twice"),
    Some("Fragile: \"glass\""),
];

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn orders(rows: Range<i64>, rng: &mut Rng) -> Result<RecordBatch, Box<dyn Error>> {
    let mut tags =
        ListBuilder::new(StringBuilder::new()).with_field(Field::new("element", arrow_schema::DataType::Utf8, true));
    let mut options = MapBuilder::new(None, StringBuilder::new(), StringBuilder::new());
    for _ in rows.clone() {
        (0..rng.u8(..3))
            .for_each(|_| tags.values().append_value(pick(rng, &["books", "garden", "kitchen", "toys", "sale"])));
        tags.append(true);
        if rng.bool() {
            options.keys().append_value("delivery");
            options.values().append_value(pick(rng, &["standard", "express", "pickup"]));
        }
        options.append(true)?;
    }
    let places: Vec<_> = rows.clone().map(|_| pick(rng, &CITIES)).collect();
    let address = StructArray::try_from(vec![
        ("city", Arc::new(StringArray::from_iter_values(places.iter().map(|place| place.0))) as ArrayRef),
        ("country", Arc::new(StringArray::from_iter_values(places.iter().map(|place| place.1)))),
    ])?;
    let placed: Vec<_> =
        rows.clone().map(|row| NEW_YEAR_MICROS + row * 600_000_000 + rng.i64(0..600_000_000)).collect();
    let shipped = placed.iter().map(|micros| (rng.u8(..10) > 0).then_some((micros / 86_400_000_000) as i32 + 2));
    let shipped: Date32Array = shipped.collect();
    let totals =
        Decimal128Array::from_iter_values(rows.clone().map(|_| rng.i128(2..300) * 100 + pick(rng, &[0, 50, 70, 99])));
    // Tracking came in gradually, which makes the later row groups heavier.
    let url = |row| (rng.i64(0..12_000) < row).then(|| format!("https://parcels.example/track/{:016x}", rng.u64(..)));
    let urls: StringArray = rows.clone().map(url).collect();
    let columns: [(&str, ArrayRef); 15] = [
        ("order_id", Arc::new(Int64Array::from_iter_values(rows.clone().map(|row| 9_007_199_254_740_993 + row)))),
        ("placed_at", Arc::new(TimestampMicrosecondArray::from(placed).with_timezone("+00:00"))),
        (
            "status",
            Arc::new(StringArray::from_iter_values(
                rows.clone().map(|_| pick(rng, &["placed", "paid", "shipped", "shipped", "returned"])),
            )),
        ),
        ("total", Arc::new(totals.with_precision_and_scale(9, 2)?)),
        ("quantity", Arc::new(UInt8Array::from_iter_values(rows.clone().map(|_| rng.u8(1..9))))),
        (
            "weight_kg",
            Arc::new(
                rows.clone()
                    .map(|row| {
                        (row % 11 != 4).then(|| if row % 97 == 7 { f32::NAN } else { f32::from(rng.u8(1..)) / 10.0 })
                    })
                    .collect::<Float32Array>(),
            ),
        ),
        ("is_gift", Arc::new(rows.clone().map(|_| Some(rng.u8(..10) == 0)).collect::<BooleanArray>())),
        ("note", Arc::new(rows.clone().map(|_| pick(rng, &NOTES)).collect::<StringArray>())),
        ("address", Arc::new(address)),
        ("tags", Arc::new(tags.finish())),
        ("options", Arc::new(options.finish())),
        ("shipped_on", Arc::new(shipped)),
        (
            "customer_id",
            Arc::new(
                rows.clone()
                    .map(|row| (row % 13 != 5).then(|| f64::from(rng.u32(100_000..100_900))))
                    .collect::<Float64Array>(),
            ),
        ),
        ("tracking_url", Arc::new(urls)),
        ("signature", Arc::new(FixedSizeBinaryArray::try_from_iter(rows.map(|_| rng.u32(..).to_le_bytes()))?)),
    ];
    Ok(RecordBatch::try_from_iter_with_nullable(columns.map(|(name, values)| (name, values, name != "order_id")))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: sample FILE")?;
    let about = r#"{"description":"Made-up orders of a web shop","currency":"EUR","flaws":["on purpose"]}"#;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_data_page_row_count_limit(750)
        .set_write_batch_size(750)
        .set_sorting_columns(Some(vec![SortingColumn { column_idx: 0, descending: false, nulls_first: false }]))
        .set_key_value_metadata(Some(vec![KeyValue::new("about".to_owned(), about.to_owned())]))
        .set_column_dictionary_enabled("order_id".into(), false)
        .set_column_encoding("order_id".into(), Encoding::DELTA_BINARY_PACKED)
        .set_column_dictionary_page_size_limit("tracking_url".into(), 16 << 10)
        .set_column_compression("tracking_url".into(), Compression::UNCOMPRESSED)
        .set_column_compression("total".into(), Compression::ZSTD(Default::default()))
        .set_column_statistics_enabled("shipped_on".into(), EnabledStatistics::None)
        .set_column_bloom_filter_enabled("customer_id".into(), true);
    let mut rng = Rng::with_seed(2026);
    let schema = orders(0..1, &mut rng)?.schema();
    let (mut writer, mut first) = (ArrowWriter::try_new(File::create(path)?, schema, Some(properties.build()))?, 0);
    for rows in GROUP_ROWS {
        writer.write(&orders(first..first + rows, &mut rng)?)?;
        writer.flush()?;
        first += rows;
    }
    writer.close()?;
    Ok(())
}
