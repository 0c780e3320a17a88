//! The structs of the footer, as `parquet.thrift` defines them.

use super::thrift::TType;

/// A field of a struct.
#[derive(Clone, Copy)]
pub struct FieldType {
    pub name: &'static str,
    /// A struct, an enum or a scalar; of a list, that of its items.
    pub type_name: &'static str,
    pub is_list: bool,
}

const ENUMS: [&str; 6] = ["Type", "Repetition", "ConvertedType", "Encoding", "Codec", "PageType"];

/// The fields in order of id, from 1. A field without a type is a struct whose content does not matter here.
fn fields_of(struct_name: &str) -> &'static str {
    match struct_name {
        "FileMetaData" => {
            "version:int schema:[SchemaElement num_rows:int row_groups:[RowGroup key_value_metadata:[KeyValue \
            created_by:binary column_orders:[ColumnOrder encryption_algorithm footer_signing_key_metadata:binary"
        }
        "SchemaElement" => {
            "type:Type type_length:int repetition_type:Repetition name:binary num_children:int \
            converted_type:ConvertedType scale:int precision:int field_id:int logicalType:LogicalType"
        }
        "LogicalType" => {
            "STRING MAP LIST ENUM DECIMAL:DecimalType DATE TIME:TimeType TIMESTAMP:TimeType - INTEGER:IntType UNKNOWN \
            JSON BSON UUID FLOAT16 VARIANT:VariantType GEOMETRY:GeoType GEOGRAPHY:GeoType FILE"
        }
        "DecimalType" => "scale:int precision:int",
        "TimeType" => "isAdjustedToUTC:bool unit:TimeUnit",
        "TimeUnit" => "MILLIS MICROS NANOS",
        "IntType" => "bitWidth:byte isSigned:bool",
        "VariantType" => "specification_version:byte",
        "GeoType" => "crs:binary algorithm:int",
        "RowGroup" => {
            "columns:[ColumnChunk total_byte_size:int num_rows:int sorting_columns:[SortingColumn file_offset:int \
            total_compressed_size:int ordinal:int"
        }
        "SortingColumn" => "column_idx:int descending:bool nulls_first:bool",
        "ColumnChunk" => {
            "file_path:binary file_offset:int meta_data:ColumnMetaData offset_index_offset:int offset_index_length:int \
            column_index_offset:int column_index_length:int crypto_metadata encrypted_column_metadata:binary"
        }
        "ColumnMetaData" => {
            "type:Type encodings:[Encoding path_in_schema:[binary codec:Codec num_values:int \
            total_uncompressed_size:int total_compressed_size:int key_value_metadata:[KeyValue data_page_offset:int \
            index_page_offset:int dictionary_page_offset:int statistics:Statistics encoding_stats:[PageEncodingStats \
            bloom_filter_offset:int bloom_filter_length:int size_statistics:SizeStatistics \
            geospatial_statistics:GeospatialStatistics"
        }
        "Statistics" => {
            "max:binary min:binary null_count:int distinct_count:int max_value:binary min_value:binary \
            is_max_value_exact:bool is_min_value_exact:bool nan_count:int"
        }
        "PageEncodingStats" => "page_type:PageType encoding:Encoding count:int",
        "SizeStatistics" => {
            "unencoded_byte_array_data_bytes:int repetition_level_histogram:[int definition_level_histogram:[int"
        }
        "GeospatialStatistics" => "bbox:BoundingBox geospatial_types:[int",
        "BoundingBox" => {
            "xmin:double xmax:double ymin:double ymax:double zmin:double zmax:double mmin:double mmax:double"
        }
        "KeyValue" => "key:binary value:binary",
        "ColumnOrder" => "TYPE_ORDER IEEE_754_TOTAL_ORDER INT96_TIMESTAMP_ORDER",
        _ => "",
    }
}

/// `None` for a field that is newer than this code.
pub fn field(struct_name: &str, id: i16) -> Option<FieldType> {
    let entry = fields_of(struct_name).split(' ').nth(usize::try_from(id).ok()?.checked_sub(1)?)?;
    let (name, declared) = entry.split_once(':').unwrap_or((entry, ""));
    let field = FieldType { name, type_name: declared.trim_start_matches('['), is_list: declared.starts_with('[') };
    (!name.is_empty()).then_some(field)
}

/// Whether a value of this type can be stored as `kind`. Whole numbers of 16 bits and more are all stored alike.
pub fn fits(type_name: &str, kind: TType) -> bool {
    match type_name {
        "bool" => kind == TType::Bool,
        "byte" => kind == TType::I08,
        "double" => kind == TType::Double,
        "binary" => kind == TType::String,
        _ if type_name == "int" || ENUMS.contains(&type_name) => matches!(kind, TType::I16 | TType::I32 | TType::I64),
        _ => kind == TType::Struct,
    }
}

/// Gives each struct a module with the ids of those fields that are read without arrow-rs.
macro_rules! field_ids {
    ($($struct:ident { $($field:ident = $id:literal),+ })+) => {
        $(pub mod $struct { $(pub const $field: i16 = $id;)+ })+
    };
}

field_ids! {
    file_metadata {
        VERSION = 1, SCHEMA = 2, NUM_ROWS = 3, ROW_GROUPS = 4, KEY_VALUE_METADATA = 5, CREATED_BY = 6, COLUMN_ORDERS = 7,
        ENCRYPTION_ALGORITHM = 8, FOOTER_SIGNING_KEY_METADATA = 9
    }
    file_crypto { ENCRYPTION_ALGORITHM = 1, KEY_METADATA = 2 }
    encryption_algorithm { AES_GCM_V1 = 1, AES_GCM_CTR_V1 = 2 }
    aes { AAD_PREFIX = 1, AAD_FILE_UNIQUE = 2, SUPPLY_AAD_PREFIX = 3 }
    column_crypto { WITH_COLUMN_KEY = 2 }
    with_column_key { KEY_METADATA = 2 }
    key_value { KEY = 1 }
    page_location { OFFSET = 1 }
    row_group { COLUMNS = 1, TOTAL_BYTE_SIZE = 2, NUM_ROWS = 3, ORDINAL = 7 }
    column_chunk { FILE_OFFSET = 2, META_DATA = 3, CRYPTO_METADATA = 8, ENCRYPTED_COLUMN_METADATA = 9 }
    column_metadata {
        TYPE = 1, ENCODINGS = 2, PATH_IN_SCHEMA = 3, CODEC = 4, NUM_VALUES = 5, TOTAL_UNCOMPRESSED_SIZE = 6,
        TOTAL_COMPRESSED_SIZE = 7, DATA_PAGE_OFFSET = 9, DICTIONARY_PAGE_OFFSET = 11, STATISTICS = 12
    }
    statistics {
        MAX = 1, MIN = 2, NULL_COUNT = 3, DISTINCT_COUNT = 4, MAX_VALUE = 5, MIN_VALUE = 6, IS_MAX_VALUE_EXACT = 7,
        IS_MIN_VALUE_EXACT = 8, NAN_COUNT = 9
    }
    schema_element {
        TYPE = 1, TYPE_LENGTH = 2, REPETITION_TYPE = 3, NAME = 4, NUM_CHILDREN = 5, CONVERTED_TYPE = 6, SCALE = 7,
        PRECISION = 8, FIELD_ID = 9, LOGICAL_TYPE = 10
    }
    logical_type {
        STRING = 1, MAP = 2, LIST = 3, ENUM = 4, DECIMAL = 5, DATE = 6, TIME = 7, TIMESTAMP = 8, INTEGER = 10,
        UNKNOWN = 11, JSON = 12, BSON = 13, UUID = 14, FLOAT16 = 15, VARIANT = 16, GEOMETRY = 17, GEOGRAPHY = 18
    }
    decimal_type { SCALE = 1, PRECISION = 2 }
    time_type { IS_ADJUSTED_TO_UTC = 1, UNIT = 2 }
    int_type { BIT_WIDTH = 1, IS_SIGNED = 2 }
    geometry_type { CRS = 1 }
    page_header {
        TYPE = 1, UNCOMPRESSED_PAGE_SIZE = 2, COMPRESSED_PAGE_SIZE = 3, CRC = 4, DATA_PAGE_HEADER = 5,
        DICTIONARY_PAGE_HEADER = 7, DATA_PAGE_HEADER_V2 = 8
    }
    data_page {
        NUM_VALUES = 1, ENCODING = 2, DEFINITION_LEVEL_ENCODING = 3, REPETITION_LEVEL_ENCODING = 4, STATISTICS = 5
    }
    dictionary_page { NUM_VALUES = 1, ENCODING = 2 }
    data_page_v2 {
        NUM_VALUES = 1, NUM_NULLS = 2, NUM_ROWS = 3, ENCODING = 4, DEFINITION_LEVELS_BYTE_LENGTH = 5,
        REPETITION_LEVELS_BYTE_LENGTH = 6, IS_COMPRESSED = 7, STATISTICS = 8
    }
    bloom_header { NUM_BYTES = 1, ALGORITHM = 2, HASH = 3, COMPRESSION = 4 }
}
