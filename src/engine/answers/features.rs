//! The features that a file really uses, by their names in `readers/verdicts.json`.

use arrow_schema::DataType;
use parquet::basic::{CompressionCodec, Encoding, Repetition, Type as Physical};

use super::habits::hint_feature;
use super::meaning::Collision;
use crate::engine::profile::{PageStyle, Profile};
use crate::engine::schema::{Annotation, Form, Shape, ValueKind};
use crate::engine::spell::time::days_from;
use crate::engine::{ParquetFile, Result};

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

impl ParquetFile {
    pub(super) async fn features(&self, profiles: &[Profile]) -> Result<Vec<Feature>> {
        let mut features = Vec::new();
        let mut add = |leaf, used: Used| {
            features.extend(used.into_iter().map(|(name, certainty)| Feature { name, certainty, leaf }))
        };
        add(None, (self.rows() == 0).then(|| sure("zero_rows")).into_iter().collect());
        let (collisions, categoricals) = (self.collisions(), self.categorical_leaves());
        add(None, categoricals.is_err().then(|| possible("arrow_hint.malformed")).into_iter().collect());
        let (categoricals, hinted) = (categoricals.unwrap_or_default(), self.hinted_types().unwrap_or_default());
        for profile in profiles {
            let name = collisions.get(&profile.leaf).map(|collision| match collision {
                Collision::Exact => sure("names.duplicate"),
                Collision::Case => sure("names.differ_by_case"),
                Collision::Dotted => sure("names.dot_beside_struct"),
            });
            if self.extras.encrypted_leaves.contains(&profile.leaf) {
                add(Some(profile.leaf), vec![sure("writer.encrypted_column")]);
                continue;
            }
            let has_obstacle = self.chunks_of(profile.leaf).any(|id| self.obstacle(id).is_some());
            let obstacle = has_obstacle.then(|| sure("chunks in another file or of an unknown codec"));
            let hint = hinted.get(profile.leaf);
            let is_categorical = categoricals.contains(&profile.leaf);
            let categorical = profile.pages.encodings().into_iter().filter(|encoding| {
                is_categorical && matches!(encoding, Encoding::DELTA_BYTE_ARRAY | Encoding::DELTA_LENGTH_BYTE_ARRAY)
            });
            let used = [
                categorical.map(|encoding| sure(format!("arrow_hint.dictionary.{encoding}").to_lowercase())).collect(),
                self.storage_features(profile),
                self.type_features(profile.leaf, hint),
                self.habit_features(profile, is_categorical).await?,
                hint.and_then(|hint| hint_feature(hint, self.is_from_pandas(profile.leaf)))
                    .map(sure)
                    .into_iter()
                    .collect(),
                name.into_iter().chain(obstacle).collect(),
            ];
            add(Some(profile.leaf), used.concat());
        }
        for shape in self.schema.columns.iter().filter(|shape| !shape.leaves.is_empty()) {
            let mut used = Vec::new();
            nesting_features(shape, None, &mut used);
            let is_legacy = shape
                .leaves
                .clone()
                .flat_map(|leaf| self.schema.lineage(self.schema.leaves[leaf].node))
                .any(|node| self.is_legacy_repetition(node));
            used.extend(is_legacy.then(|| sure("nonstandard list or map layout")));
            add(Some(shape.leaves.start), used);
        }
        Ok(features)
    }

    /// pandas notes the types of top-level columns in the footer.
    pub(super) fn is_from_pandas(&self, leaf: usize) -> bool {
        self.extras.value("pandas").is_some() && self.schema.nodes[self.schema.leaves[leaf].node].parent == Some(0)
    }

    /// A repeated node that is not the middle level of a standard list or map.
    pub(super) fn is_legacy_repetition(&self, node: usize) -> bool {
        let node = &self.schema.nodes[node];
        let is_standard = match self.schema.nodes[node.parent.unwrap_or(0)].annotation {
            Annotation::List => node.name == "list" && node.children.len() == 1,
            Annotation::Map => match node.children[..] {
                [key, _] => self.schema.nodes[key].repetition == Repetition::REQUIRED,
                _ => false,
            },
            _ => false,
        };
        node.repetition == Repetition::REPEATED && !is_standard
    }

    fn storage_features(&self, profile: &Profile) -> Used {
        let (leaf, physical) = (profile.leaf, self.schema.leaves[profile.leaf].kind.physical);
        let is_hadoop = self.is_written_by("parquet-mr");
        let mut codecs: Vec<_> = self.chunks_of(leaf).map(|id| self.chunk(id).compression_codec()).collect();
        codecs.dedup();
        let codec = |codec| {
            sure(if codec == CompressionCodec::LZ4 && is_hadoop {
                "codec.lz4_hadoop".to_owned()
            } else {
                codec_feature(codec)
            })
        };
        let mut used: Used = codecs.into_iter().map(codec).collect();
        for &(style, _) in profile.pages.0.iter().filter(|_| physical != Physical::INT96) {
            if self.schema.leaves[leaf].max_repetition > 0 {
                used.push((list_page_feature(style, physical), Certainty::ByType));
            }
            let (name, has_nulls) = (page_feature(style, physical), profile.nulls.map(|nulls| nulls > 0));
            // The encoding files were measured with nulls, and these verdicts hang on them.
            let hangs_on_nulls =
                style.encoding == Encoding::RLE || (style.encoding == Encoding::DELTA_BINARY_PACKED && style.is_v2);
            used.push(match has_nulls {
                Some(false) if style.encoding == Encoding::RLE && style.is_v2 => sure(name + "_no_nulls"),
                Some(false) | None if hangs_on_nulls => possible(name),
                _ => (name, Certainty::ByType),
            });
            if style.encoding == Encoding::DELTA_BINARY_PACKED
                && self.integer_range(leaf).is_none_or(|[min, max]| max - min > 100_000)
            {
                used.push(possible(page_feature(PageStyle { is_v2: false, ..style }, physical) + "_large_steps"));
            }
        }
        used
    }

    fn type_features(&self, leaf: usize, hint: Option<&DataType>) -> Used {
        let ValueKind { physical, annotation, .. } = &self.schema.leaves[leaf].kind;
        let timed = |name, unit: &crate::engine::schema::Unit, utc: &bool| {
            let unit = ["ms", "us", "ns"][*unit as usize];
            (format!("{name}.{unit}.{}", if *utc { "utc" } else { "local" }), Certainty::ByType)
        };
        let by_type = |name: &str| (name.to_owned(), Certainty::ByType);
        match annotation {
            _ if *physical == Physical::INT96 => {
                vec![sure("int96.us"), possible("int96.ns"), possible("int96.year_1"), possible("int96.year_9999")]
            }
            Annotation::Date => self.date_features(leaf),
            Annotation::Time { unit, utc } => vec![timed("time", unit, utc)],
            Annotation::Timestamp { unit, utc: true } if self.is_from_pandas(leaf) => {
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

    fn date_features(&self, leaf: usize) -> Used {
        let (range, day) = (self.integer_range(leaf), |year, month, day| i128::from(days_from(year, month, day)));
        // Spark knows the calendar of its own files, which was not what was measured.
        let is_foreign = self.extras.value("org.apache.spark.version").is_none();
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
