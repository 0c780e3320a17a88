//! The features that come from a writer's habits and notes, not from a column's type or encoding.

use arrow_schema::DataType;
use parquet::basic::{CompressionCodec, Encoding, Type as Physical};

use super::features::{Certainty, Used, is_from_pandas, possible, sure};
use crate::engine::Result;
use crate::engine::analysis::survey::{ColumnSurvey, spread};
use crate::engine::decode::{DataPage, Values, measure_deltas};
use crate::engine::format::{Annotation, Form, Metadata, is_dictionary};
use crate::engine::pages::{Chunk, PageStore, Walker};
use crate::engine::value::Trust;
use crate::model::ChunkId;

const SAMPLED_GROUPS: u64 = 8;

/// What the stored Arrow schema says of a column, where readers act on it.
pub fn hint_feature(hinted: &DataType, is_from_pandas: bool) -> Option<&'static str> {
    match hinted {
        DataType::Duration(_) if is_from_pandas => Some("arrow_hint.pandas_duration"),
        DataType::Duration(_) => Some("arrow_hint.duration"),
        DataType::Timestamp(_, Some(zone)) if zone.starts_with(['+', '-']) => {
            Some(if zone.ends_with("00") { "arrow_hint.offset_of_hours" } else { "arrow_hint.offset_with_minutes" })
        }
        _ => None,
    }
}

pub async fn habit_features(store: &PageStore, survey: &ColumnSurvey, is_categorical: bool) -> Result<Used> {
    let metadata = store.metadata();
    let leaf = &metadata.leaf(survey.leaf);
    let is_padded = leaf.kind.physical == Physical::INT96 && metadata.is_written_by("fastparquet");
    let has_v2_pages = survey.pages.styles().any(|style| style.is_v2);
    let is_flat_text = leaf.kind.annotation == Annotation::String && leaf.max_repetition == 0;
    let is_mixed = survey.pages.uses_dictionary() && survey.pages.encodings().contains(&Encoding::PLAIN);
    let has_empty_dictionary =
        !is_categorical && metadata.chunks_of(survey.leaf).any(|id| has_bare_empty_dictionary(metadata, id));
    let is_pandas_date = leaf.kind.annotation == Annotation::Date && is_from_pandas(metadata, survey.leaf);
    let is_fixed_bytes = leaf.kind.physical == Physical::FIXED_LEN_BYTE_ARRAY
        && !matches!(leaf.kind.annotation, Annotation::Decimal { .. });
    let surely_with_nulls = |name| if survey.nulls > Some(0) { sure(name) } else { possible(name) };
    let features = [
        (is_padded && survey.nulls != Some(0)).then(|| surely_with_nulls("writer.padded_int96")),
        (is_categorical && has_v2_pages && is_from_pandas(metadata, survey.leaf))
            .then(|| surely_with_nulls("writer.pandas_categories_v2")),
        (is_flat_text && is_mixed).then(|| sure("writer.mixed_text")),
        metadata.schema().nodes[leaf.node].lacks_scale.then(|| sure("writer.decimal_without_scale")),
        has_empty_dictionary.then(|| sure("writer.empty_dictionary")),
        is_fixed_bytes.then(|| possible("fixed_ending_in_zero")),
        metadata.schema().nodes[leaf.node].name.is_empty().then(|| sure("names.empty")),
        (leaf.max_repetition > 0 && has_v2_pages).then(|| possible("writer.full_lists_v2")),
        long_time(metadata, survey.leaf),
        is_pandas_date.then(|| sure("writer.pandas_date")),
    ];
    Ok(features
        .into_iter()
        .flatten()
        .chain(mask_features(metadata, survey, has_v2_pages))
        .chain(wide_deltas(store, survey).await?)
        .collect())
}

/// fastparquet stores durations as times of day.
fn long_time(metadata: &Metadata, leaf: usize) -> Option<(String, Certainty)> {
    const FEATURE: &str = "writer.time_beyond_a_day";
    const MICROS_IN_DAY: i128 = 86_400_000_000;
    let is_time = matches!(metadata.leaf(leaf).kind.annotation, Annotation::Time { .. });
    match Trust::new(metadata, leaf).integer_range() {
        _ if !is_time || !metadata.is_written_by("fastparquet") => None,
        Some([min, max]) => (min < 0 || max > MICROS_IN_DAY).then(|| sure(FEATURE)),
        None => Some(possible(FEATURE)),
    }
}

/// pyarrow gives a chunk of nulls a dictionary page of no bytes.
fn has_bare_empty_dictionary(metadata: &Metadata, id: ChunkId) -> bool {
    let chunk = metadata.chunk(id);
    let is_null_type = metadata.leaf(id.leaf).kind.annotation == Annotation::Null;
    let is_empty = chunk.num_values() > 0 && (is_null_type || metadata.present_values(id) == Some(0));
    is_empty && chunk.compression_codec() == CompressionCodec::UNCOMPRESSED && chunk.encodings().any(is_dictionary)
}

/// For whole numbers with nulls, fastparquet needs a mask, which goes wrong in two ways.
fn mask_features(metadata: &Metadata, survey: &ColumnSurvey, has_v2_pages: bool) -> Used {
    use Annotation::{Integer, Null, Time};
    let leaf = &metadata.leaf(survey.leaf);
    let is_whole_number = matches!(leaf.kind.physical, Physical::BOOLEAN | Physical::INT32 | Physical::INT64)
        && matches!(leaf.kind.annotation, Annotation::None | Integer { .. } | Null | Time { .. });
    if !is_whole_number || leaf.max_repetition > 0 || survey.nulls == Some(0) {
        return Vec::new();
    }
    // Once it has flattened a struct, it looks up the null counts of other columns.
    let is_renumbered =
        metadata.schema().columns.iter().any(|shape| matches!(shape.form, Form::Struct(_)) || shape.leaves.len() > 1);
    // It takes a v2 page's nulls for those of the whole chunk.
    let has_several_pages = has_v2_pages && survey.pages.total() > metadata.groups() as u64;
    let is_sure = metadata.groups() == 1 && survey.nulls.is_some() && !is_from_pandas(metadata, survey.leaf);
    let features = [
        is_renumbered.then(|| possible("nested.nulls_beside_struct")),
        has_several_pages.then_some("writer.several_v2_pages").map(if is_sure { sure } else { possible }),
    ];
    features.into_iter().flatten().collect()
}

/// DuckDB takes the deltas of 32-bit values in 64 bits. A few pages are looked at, and others may differ.
async fn wide_deltas(store: &PageStore, survey: &ColumnSurvey) -> Result<Used> {
    let metadata = store.metadata();
    const FEATURE: &str = "writer.wide_deltas";
    let is_delta = survey.pages.encodings().contains(&Encoding::DELTA_BINARY_PACKED);
    let is_narrow = metadata.leaf(survey.leaf).kind.physical == Physical::INT32;
    let may_overflow =
        || Trust::new(metadata, survey.leaf).integer_range().is_none_or(|[min, max]| max - min > i32::MAX.into());
    if !(is_delta && is_narrow && metadata.is_written_by("DuckDB") && may_overflow()) {
        return Ok(Vec::new());
    }
    for group in spread(metadata.groups() as u64, SAMPLED_GROUPS) {
        if let Ok(33..) = first_delta_width(store, ChunkId { group: group as usize, leaf: survey.leaf }).await {
            return Ok(vec![sure(FEATURE)]);
        }
    }
    Ok(vec![possible(FEATURE)])
}

/// The most bits that a delta takes in the chunk's first page.
async fn first_delta_width(store: &PageStore, id: ChunkId) -> Result<u8> {
    let chunk = Chunk::alone(store, id);
    let first = Walker::new(store, id).next(store).await?;
    let Some(header) = first.filter(|header| header.encoding == Encoding::DELTA_BINARY_PACKED) else {
        return Ok(0);
    };
    let mut page = DataPage::read(&chunk, header, 1.0).await?;
    Values::read_some(&chunk, page.count_values()?.min(1), async |most, sink| {
        page.read_values(&chunk, 0, most, sink).await
    })
    .await?;
    Ok(measure_deltas(page.stored_values(), true).map_or(0, |stream| stream.widest))
}
