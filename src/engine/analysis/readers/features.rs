//! The features that a file really uses, by their names in `verdicts.json`.

use arrow_schema::DataType;
use parquet::basic::{CompressionCodec, Encoding, Repetition, Type as Physical};

use super::habits::{habit_features, hint_feature};
use crate::engine::Result;
use crate::engine::analysis::collisions::{Collision, name_collisions};
use crate::engine::analysis::hint::ArrowHints;
use crate::engine::analysis::survey::ColumnSurvey;
use crate::engine::format::{Annotation, Form, Metadata, PageStyle, Shape, Unit, ValueKind};
use crate::engine::pages::PageStore;
use crate::engine::value::{Trust, days_from};

/// How surely what was measured applies to this file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Sure,
    /// A refusal or change of type applies, but a change of values depends on the values.
    ByType,
    /// It applies only if certain values occur.
    Possible,
}

pub struct Feature {
    pub name: String,
    pub certainty: Certainty,
    /// `None` for the file as a whole.
    pub leaf: Option<usize>,
}

pub type Used = Vec<(String, Certainty)>;

pub fn sure(name: impl Into<String>) -> (String, Certainty) {
    (name.into(), Certainty::Sure)
}

pub fn possible(name: impl Into<String>) -> (String, Certainty) {
    (name.into(), Certainty::Possible)
}

pub fn codec_feature(codec: CompressionCodec) -> String {
    format!("codec.{codec}").to_lowercase().replace("uncompressed", "none")
}

pub fn page_feature(style: PageStyle, physical: Physical) -> String {
    let physical = physical.to_string().replace("FIXED_LEN_BYTE_ARRAY", "fixed");
    format!("page_v{}.{}.{physical}", 1 + u8::from(style.is_v2), style.encoding).to_lowercase()
}

pub fn list_page_feature(style: PageStyle, physical: Physical) -> String {
    format!("list_{}", page_feature(style, physical))
}

pub async fn features(store: &PageStore, surveys: &[ColumnSurvey]) -> Result<Vec<Feature>> {
    let metadata = store.metadata();
    let mut features = Vec::new();
    let mut add =
        |leaf, used: Used| features.extend(used.into_iter().map(|(name, certainty)| Feature { name, certainty, leaf }));
    add(None, (metadata.rows() == 0).then(|| sure("zero_rows")).into_iter().collect());
    let collisions = name_collisions(metadata.schema());
    let hints = ArrowHints::of(metadata);
    add(None, hints.is_malformed().then(|| possible("arrow_hint.malformed")).into_iter().collect());
    for survey in surveys {
        let name = collisions.get(&survey.leaf).map(|collision| match collision {
            Collision::Exact => sure("names.duplicate"),
            Collision::Case => sure("names.differ_by_case"),
            Collision::Dotted => sure("names.dot_beside_struct"),
        });
        if metadata.is_encrypted(survey.leaf) {
            add(Some(survey.leaf), vec![sure("writer.encrypted_column")]);
            continue;
        }
        let has_obstacle = metadata.chunks_of(survey.leaf).any(|id| metadata.obstacle(id).is_some());
        let obstacle = has_obstacle.then(|| sure("chunks in another file or of an unknown codec"));
        let hint = hints.arrow_type(survey.leaf);
        let is_categorical = hints.is_categorical(survey.leaf);
        let categorical = survey.pages.encodings().into_iter().filter(|encoding| {
            is_categorical && matches!(encoding, Encoding::DELTA_BYTE_ARRAY | Encoding::DELTA_LENGTH_BYTE_ARRAY)
        });
        let used = [
            categorical.map(|encoding| sure(format!("arrow_hint.dictionary.{encoding}").to_lowercase())).collect(),
            storage_features(metadata, survey),
            type_features(metadata, survey.leaf, hint),
            habit_features(store, survey, is_categorical).await?,
            hint.and_then(|hint| hint_feature(hint, is_from_pandas(metadata, survey.leaf)))
                .map(sure)
                .into_iter()
                .collect(),
            name.into_iter().chain(obstacle).collect(),
        ];
        add(Some(survey.leaf), used.concat());
    }
    for shape in metadata.schema().columns.iter().filter(|shape| !shape.leaves.is_empty()) {
        let mut used = Vec::new();
        nesting_features(shape, None, &mut used);
        let is_legacy = shape
            .leaves
            .clone()
            .flat_map(|leaf| metadata.schema().lineage(metadata.leaf(leaf).node))
            .any(|node| is_legacy_repetition(metadata, node));
        used.extend(is_legacy.then(|| sure("nonstandard list or map layout")));
        add(Some(shape.leaves.start), used);
    }
    Ok(features)
}

/// pandas notes the types of top-level columns in the footer.
pub fn is_from_pandas(metadata: &Metadata, leaf: usize) -> bool {
    metadata.entry("pandas").is_some() && metadata.schema().nodes[metadata.leaf(leaf).node].parent == Some(0)
}

/// A repeated node that is not the middle level of a standard list or map.
pub fn is_legacy_repetition(metadata: &Metadata, node: usize) -> bool {
    let node = &metadata.schema().nodes[node];
    let is_standard = match metadata.schema().nodes[node.parent.unwrap_or(0)].annotation {
        Annotation::List => node.name == "list" && node.children.len() == 1,
        Annotation::Map => match node.children[..] {
            [key, _] => metadata.schema().nodes[key].repetition == Repetition::REQUIRED,
            _ => false,
        },
        _ => false,
    };
    node.repetition == Repetition::REPEATED && !is_standard
}

fn storage_features(metadata: &Metadata, survey: &ColumnSurvey) -> Used {
    let leaf = survey.leaf;
    let physical = metadata.leaf(survey.leaf).kind.physical;
    let is_hadoop = metadata.is_written_by("parquet-mr");
    let mut codecs: Vec<_> = metadata.chunks_of(leaf).map(|id| metadata.chunk(id).compression_codec()).collect();
    codecs.dedup();
    let codec = |codec| {
        sure(if codec == CompressionCodec::LZ4 && is_hadoop {
            "codec.lz4_hadoop".to_owned()
        } else {
            codec_feature(codec)
        })
    };
    let mut used: Used = codecs.into_iter().map(codec).collect();
    for style in survey.pages.styles().filter(|_| physical != Physical::INT96) {
        if metadata.leaf(leaf).max_repetition > 0 {
            used.push((list_page_feature(style, physical), Certainty::ByType));
        }
        let name = page_feature(style, physical);
        let has_nulls = survey.nulls.map(|nulls| nulls > 0);
        // The encoding files were measured with nulls, and these verdicts hang on them.
        let hangs_on_nulls =
            style.encoding == Encoding::RLE || (style.encoding == Encoding::DELTA_BINARY_PACKED && style.is_v2);
        used.push(match has_nulls {
            Some(false) if style.encoding == Encoding::RLE && style.is_v2 => sure(name + "_no_nulls"),
            Some(false) | None if hangs_on_nulls => possible(name),
            _ => (name, Certainty::ByType),
        });
        if style.encoding == Encoding::DELTA_BINARY_PACKED
            && Trust::new(metadata, leaf).integer_range().is_none_or(|[min, max]| max - min > 100_000)
        {
            used.push(possible(page_feature(PageStyle { is_v2: false, ..style }, physical) + "_large_steps"));
        }
    }
    used
}

fn type_features(metadata: &Metadata, leaf: usize, hint: Option<&DataType>) -> Used {
    let ValueKind { physical, annotation, .. } = &metadata.leaf(leaf).kind;
    let timed = |name, unit: &Unit, utc: &bool| {
        let unit = ["ms", "us", "ns"][*unit as usize];
        (format!("{name}.{unit}.{}", if *utc { "utc" } else { "local" }), Certainty::ByType)
    };
    let by_type = |name: &str| (name.to_owned(), Certainty::ByType);
    match annotation {
        _ if *physical == Physical::INT96 => {
            vec![sure("int96.us"), possible("int96.ns"), possible("int96.year_1"), possible("int96.year_9999")]
        }
        Annotation::Date => date_features(metadata, leaf),
        Annotation::Time { unit, utc } => vec![timed("time", unit, utc)],
        Annotation::Timestamp { unit, utc: true } if is_from_pandas(metadata, leaf) => {
            vec![timed("pandas_timestamp", unit, &true)]
        }
        Annotation::Timestamp { unit, utc } => vec![timed("timestamp", unit, utc)],
        Annotation::Decimal { precision: 39.., .. } => vec![by_type("decimal.precision_50")],
        Annotation::Decimal { .. } => vec![
            sure("decimal.short"),
            by_type(match physical {
                Physical::INT32 => "decimal.int32",
                Physical::INT64 => "decimal.int64",
                Physical::FIXED_LEN_BYTE_ARRAY => "decimal.fixed",
                _ => "DECIMAL as BYTE_ARRAY",
            }),
        ],
        Annotation::Integer { bits, signed: false } => vec![by_type(&format!("uint{bits}.max"))],
        Annotation::Integer { bits: bits @ (8 | 16), .. } => vec![sure(format!("int{bits}"))],
        Annotation::None if *physical == Physical::BYTE_ARRAY => vec![sure("binary")],
        Annotation::None | Annotation::String | Annotation::Integer { .. } => Vec::new(),
        Annotation::Null if hint == Some(&DataType::Null) => vec![sure("arrow_hint.null")],
        Annotation::Null => vec![sure("unknown.all_null")],
        other => other.label().map(|label| sure(label.to_lowercase())).into_iter().collect(),
    }
}

fn date_features(metadata: &Metadata, leaf: usize) -> Used {
    let (range, day) =
        (Trust::new(metadata, leaf).integer_range(), |year, month, day| i128::from(days_from(year, month, day)));
    // Spark knows the calendar of its own files, which was not what was measured.
    let is_foreign = metadata.entry("org.apache.spark.version").is_none();
    // Between the measured dates and the reach of nanoseconds, nothing is settled.
    let early = match range {
        Some([min, _]) if min > day(1677, 9, 22) => None,
        Some([min, _]) if min < day(1582, 10, 15) && is_foreign => Some(sure("date.before_1582")),
        _ => Some(possible("date.before_1582")),
    };
    let late = match range {
        Some([_, max]) if max < day(2262, 4, 11) => None,
        Some([_, max]) if max == day(9999, 12, 31) => Some(sure("date.year_9999")),
        _ => Some(possible("date.year_9999")),
    };
    [Some(sure("date.modern")), early, late].into_iter().flatten().collect()
}

fn nesting_features(shape: &Shape, outer: Option<&str>, used: &mut Used) {
    fn members(shape: &Shape) -> Vec<&Shape> {
        if let Form::Struct(fields) = &shape.form {
            fields.iter().map(|(_, member)| member).collect()
        } else {
            Vec::new()
        }
    }
    let (name, inner) = match &shape.form {
        Form::Leaf => return,
        Form::Variant(_) => ("variant", Vec::new()),
        Form::Struct(_) => ("struct", members(shape)),
        Form::List { item, is_map: true, .. } => {
            used.push(possible("nested.map_repeated_key"));
            ("map", members(item))
        }
        Form::List { item, .. } => ("list", vec![&**item]),
    };
    used.push(sure(outer.map_or(format!("nested.{name}"), |outer| format!("nested.{outer}_of_{name}"))));
    inner.iter().for_each(|shape| nesting_features(shape, Some(name), used));
}
