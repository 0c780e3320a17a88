//! The footer as raw Thrift, a level at a time. It needs nothing from arrow-rs, so it shows what that refuses.

use crate::engine::footer::Footer;
use crate::engine::thrift::{self, Reader, TType, Value};
use crate::model::{FooterNode, FooterPosition, View, spell_bytes, units};

const ITEMS_AT_ONCE: usize = 100;
const SHOWN_BYTES: usize = 200;

/// The fields of `parquet.thrift` in order of id, each with its struct or enum after a colon.
fn fields_of(name: &str) -> &'static str {
    match name {
        "FileMetaData" => {
            "version schema:SchemaElement num_rows row_groups:RowGroup key_value_metadata:KeyValue created_by column_orders:ColumnOrder encryption_algorithm footer_signing_key_metadata"
        }
        "SchemaElement" => {
            "type:Type type_length repetition_type:Repetition name num_children converted_type:ConvertedType scale precision field_id logicalType:LogicalType"
        }
        "LogicalType" => {
            "STRING MAP LIST ENUM DECIMAL:DecimalType DATE TIME:TimeType TIMESTAMP:TimeType - INTEGER:IntType UNKNOWN JSON BSON UUID FLOAT16 VARIANT:VariantType GEOMETRY:GeoType GEOGRAPHY:GeoType FILE"
        }
        "DecimalType" => "scale precision",
        "TimeType" => "isAdjustedToUTC unit:TimeUnit",
        "TimeUnit" => "MILLIS MICROS NANOS",
        "IntType" => "bitWidth isSigned",
        "VariantType" => "specification_version",
        "GeoType" => "crs algorithm",
        "RowGroup" => {
            "columns:ColumnChunk total_byte_size num_rows sorting_columns:SortingColumn file_offset total_compressed_size ordinal"
        }
        "SortingColumn" => "column_idx descending nulls_first",
        "ColumnChunk" => {
            "file_path file_offset meta_data:ColumnMetaData offset_index_offset offset_index_length column_index_offset column_index_length crypto_metadata encrypted_column_metadata"
        }
        "ColumnMetaData" => {
            "type:Type encodings:Encoding path_in_schema codec:Codec num_values total_uncompressed_size total_compressed_size key_value_metadata:KeyValue data_page_offset index_page_offset dictionary_page_offset statistics:Statistics encoding_stats:PageEncodingStats bloom_filter_offset bloom_filter_length size_statistics:SizeStatistics geospatial_statistics:GeospatialStatistics"
        }
        "Statistics" => {
            "max min null_count distinct_count max_value min_value is_max_value_exact is_min_value_exact nan_count"
        }
        "PageEncodingStats" => "page_type:PageType encoding:Encoding count",
        "SizeStatistics" => "unencoded_byte_array_data_bytes repetition_level_histogram definition_level_histogram",
        "GeospatialStatistics" => "bbox:BoundingBox geospatial_types",
        "BoundingBox" => "xmin xmax ymin ymax zmin zmax mmin mmax",
        "KeyValue" => "key value",
        "ColumnOrder" => "TYPE_ORDER IEEE_754_TOTAL_ORDER INT96_TIMESTAMP_ORDER",
        _ => "",
    }
}

fn enum_name(type_name: &str, number: i64) -> Option<String> {
    use parquet::basic::{CompressionCodec, ConvertedType, Encoding, PageType, Repetition, Type};
    macro_rules! name_in {
        ($type:ty) => {
            <$type>::VARIANTS.iter().find(|variant| **variant as i64 == number).map(ToString::to_string)
        };
    }
    match type_name {
        "Type" => name_in!(Type),
        "Repetition" => name_in!(Repetition),
        "ConvertedType" => name_in!(ConvertedType),
        "Encoding" => name_in!(Encoding),
        "Codec" => name_in!(CompressionCodec),
        "PageType" => name_in!(PageType),
        _ => None,
    }
}

impl Footer {
    pub(crate) fn view(&self) -> View {
        let mut view = View::default();
        view.facts([
            ("Opening marker", spell_bytes(&self.head_magic)),
            ("Closing marker", spell_bytes(crate::engine::footer::MAGIC)),
            ("Footer length", units::counted(self.bytes.len() as u64, "byte")),
            ("Footer offset", units::count(self.start)),
        ]);
        view
    }

    /// The children of a node, or of the root. Where decoding fails, the last one says so.
    pub(crate) fn nodes(&self, position: Option<FooterPosition>) -> Vec<FooterNode> {
        let at =
            position.unwrap_or(FooterPosition { offset: 0, type_name: "FileMetaData".to_owned(), first_item: None });
        let mut nodes = Vec::new();
        let read = thrift::with_reader(self.bytes.get(at.offset..).unwrap_or_default(), |reader| {
            let Some(first) = at.first_item else {
                return reader.fields(|reader, id, kind| {
                    let field = usize::try_from(id)
                        .ok()
                        .and_then(|id| fields_of(&at.type_name).split_whitespace().nth(id.checked_sub(1)?))
                        .unwrap_or("(unknown)");
                    let (name, type_name) = field.split_once(':').unwrap_or((field, ""));
                    add_node(reader, at.offset, format!("{id}: {name}"), kind, type_name, &mut nodes)
                        .map(|()| nodes.len() < 10 * ITEMS_AT_ONCE)
                });
            };
            let (kind, len) = reader.list()?;
            let end = len.min(first.saturating_add(ITEMS_AT_ONCE));
            for index in 0..end {
                if index < first {
                    reader.skip(kind)
                } else {
                    add_node(reader, at.offset, format!("[{index}]"), kind, &at.type_name, &mut nodes)
                }?;
            }
            if end < len {
                let children = Some(FooterPosition { first_item: Some(end), ..at.clone() });
                nodes.push(FooterNode {
                    label: format!("[{end}…]"),
                    value: units::counted((len - end) as u64, "more item"),
                    children,
                });
            }
            Ok(())
        });
        nodes.extend(read.err().map(|error| FooterNode {
            label: "Decoding stops here".to_owned(),
            value: thrift::describe(&error),
            children: None,
        }));
        nodes
    }
}

/// A container is listed before it is skipped, so that a fault inside it can be followed down.
fn add_node(
    reader: &mut Reader,
    base: usize,
    label: String,
    kind: TType,
    type_name: &str,
    nodes: &mut Vec<FooterNode>,
) -> thrift::Result<()> {
    let offset = base + reader.position();
    let children = |first_item| Some(FooterPosition { offset, type_name: type_name.to_owned(), first_item });
    match kind {
        TType::Struct => {
            nodes.push(FooterNode {
                label,
                value: if type_name.is_empty() { "struct" } else { type_name }.to_owned(),
                children: children(None),
            });
            reader.skip(kind)
        }
        TType::List => {
            let (item, len) = reader.list()?;
            nodes.push(FooterNode {
                label,
                value: units::counted(len as u64, "item"),
                children: children(Some(0)).filter(|_| len > 0),
            });
            (0..len).try_for_each(|_| reader.skip(item))
        }
        _ => {
            let value = match reader.value(kind)? {
                Value::Bool(flag) => flag.to_string(),
                Value::Int(number) => {
                    enum_name(type_name, number).map_or(number.to_string(), |name| format!("{name} ({number})"))
                }
                Value::Double(number) => number.to_string(),
                Value::Bytes(bytes) => {
                    let shown = &bytes[..bytes.len().min(SHOWN_BYTES)];
                    let text = str::from_utf8(shown)
                        .ok()
                        .filter(|text| !text.contains(char::is_control))
                        .map_or_else(|| spell_bytes(shown), str::to_owned);
                    if shown.len() < bytes.len() {
                        format!("\"{text}…\" ({} bytes)", units::count(bytes.len() as u64))
                    } else {
                        format!("\"{text}\"")
                    }
                }
                _ => format!("a {kind}"),
            };
            nodes.push(FooterNode { label, value, children: None });
            Ok(())
        }
    }
}
