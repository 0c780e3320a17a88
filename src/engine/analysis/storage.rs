//! How columns and chunks are stored.

use std::cmp::{Ordering, Reverse};

use super::hint::ArrowHints;
use super::survey::{ColumnSurvey, Surveyor};
use crate::engine::Result;
use crate::engine::format::{Bounds, Metadata, ValueKind};
use crate::engine::io::Task;
use crate::engine::value::{HINT_KEY, Ordered, Spelled, Trust, ValueRange};
use crate::model::{AxisRange, Cardinality, ChunkId, ChunkStorage, ColumnStorage, OwnedCell, Statistics};

/// All stored columns, largest first.
pub async fn columns_by_size(surveyor: &Surveyor, task: &dyn Task) -> Result<Vec<ColumnStorage>> {
    let mut surveys = surveyor.survey_columns(task).await?;
    surveys.sort_by_key(|survey| Reverse(survey.stored));
    let hints = ArrowHints::of(surveyor.metadata());
    Ok(surveys.iter().map(|survey| column_storage(surveyor.metadata(), survey, &hints)).collect())
}

pub fn column_storage(metadata: &Metadata, survey: &ColumnSurvey, hints: &ArrowHints) -> ColumnStorage {
    let leaf = survey.leaf;
    ColumnStorage {
        leaf,
        path: metadata.leaf(leaf).path.clone(),
        compressed_bytes: survey.stored,
        uncompressed_bytes: survey.raw,
        unencoded_bytes: metadata.total(leaf, Metadata::unencoded_size),
        codecs: metadata.codecs(metadata.chunks_of(leaf)),
        encodings: survey.pages.encodings().iter().map(ToString::to_string).collect(),
        dictionary: survey.dictionary_use(),
        cardinality: cardinality(metadata, survey, hints),
        pages: (survey.unknown_chunks == 0).then(|| survey.pages.total()),
        nulls: survey.nulls,
    }
}

/// Dictionaries prove it if they hold every value and no more, and no two row groups can share one.
fn cardinality(metadata: &Metadata, survey: &ColumnSurvey, hints: &ArrowHints) -> Option<Cardinality> {
    let kind = &metadata.leaf(survey.leaf).kind;
    let present = metadata.total(survey.leaf, Metadata::present_values)?;
    // A dictionary of categories also has those that no row uses.
    let may_be_unmarked =
        metadata.is_written_by("parquet-cpp") && metadata.entry(HINT_KEY).is_none() && kind.width().is_none();
    let may_be_categorical = hints.is_categorical(survey.leaf) || may_be_unmarked;
    let holds_all = survey.complete_dictionary_values == present && !may_be_categorical;
    let chunks: Vec<_> = metadata.chunks_of(survey.leaf).filter(|id| metadata.present_values(*id) != Some(0)).collect();
    let are_apart = || {
        let trust = Trust::new(metadata, survey.leaf);
        let mut ranges: Vec<_> = chunks.iter().map(|id| trust.group_range(id.group)).collect::<Option<_>>()?;
        ranges.sort_by(|[a, _], [b, _]| kind.compare(a, b).unwrap_or(Ordering::Equal));
        let is_below = |[_, max]: &ValueRange, [min, _]: &ValueRange| kind.compare(max, min) == Some(Ordering::Less);
        // Bounds leave out NaN, which every group may have.
        Some(!kind.is_float() && ranges.is_sorted_by(is_below))
    };
    let is_proven = holds_all && (chunks.len() == 1 || are_apart()?);
    (is_proven && (1..=present).contains(&survey.entries)).then_some(Cardinality { distinct: survey.entries, present })
}

/// The chunks of one row group, or of all.
pub fn list_chunks(metadata: &Metadata, group: Option<usize>) -> Result<impl Iterator<Item = ChunkStorage>> {
    let groups = match group {
        Some(group) => metadata.checked_group(group)?..group + 1,
        None => 0..metadata.groups(),
    };
    Ok(groups.flat_map(|group| metadata.chunks_in(group)).map(|id| chunk_storage(metadata, id)))
}

pub fn chunk_storage(metadata: &Metadata, id: ChunkId) -> ChunkStorage {
    let chunk = metadata.chunk(id);
    ChunkStorage {
        id,
        codec: metadata.codec_name(id),
        encodings: metadata.declared_encodings(id),
        values: chunk.num_values(),
        compressed_bytes: chunk.compressed_size(),
        uncompressed_bytes: chunk.uncompressed_size(),
        data_offset: chunk.data_page_offset(),
        dictionary_offset: chunk.dictionary_page_offset(),
        has_offset_index: chunk.offset_index_offset().is_some(),
        has_column_index: chunk.column_index_offset().is_some(),
        has_bloom_filter: chunk.bloom_filter_offset().is_some(),
        bloom_filter_bytes: chunk.bloom_filter_length(),
        statistics: chunk_statistics(metadata, id),
    }
}

pub fn chunk_statistics(metadata: &Metadata, id: ChunkId) -> Statistics {
    let bounds = metadata.bounds(id).unwrap_or_default();
    let trust = Trust::new(metadata, id.leaf);
    let [min, max] = spelled_bounds(&metadata.leaf(id.leaf).kind, &bounds);
    let [is_min_exact, is_max_exact] = metadata.exactness(id);
    Statistics {
        min,
        max,
        is_min_exact,
        is_max_exact,
        nulls: bounds.nulls,
        distinct: bounds.distinct,
        nans: bounds.nans,
        is_deprecated: bounds.is_deprecated,
        distrust: trust.distrust(&bounds),
        are_bounds_too_long: metadata.present_values(id) != Some(0) && trust.drops_long_bounds(&bounds),
        area: area(metadata, id).unwrap_or_default(),
    }
}

pub fn spelled_bounds(kind: &ValueKind, bounds: &Bounds) -> [Option<OwnedCell>; 2] {
    [&bounds.min, &bounds.max].map(|bound| bound.as_ref().map(|bytes| Spelled(kind, bytes).owned()))
}

fn area(metadata: &Metadata, id: ChunkId) -> Option<Vec<AxisRange>> {
    let area = metadata.detailed(id).geo_statistics()?.bounding_box()?;
    let axes = [
        ('x', Some((area.get_xmin(), area.get_xmax()))),
        ('y', Some((area.get_ymin(), area.get_ymax()))),
        ('z', area.get_zmin().zip(area.get_zmax())),
        ('m', area.get_mmin().zip(area.get_mmax())),
    ];
    Some(axes.into_iter().filter_map(|(axis, range)| range.map(|(min, max)| AxisRange { axis, min, max })).collect())
}
