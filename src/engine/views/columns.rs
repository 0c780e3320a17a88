//! Stored columns: all by size, and one across its row groups.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::groups::STATISTICS_COLUMNS;
use super::{Arrangement, ratio, strips};
use crate::engine::answers::HINT_KEY;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::profile::{Profile, join};
use crate::engine::{Result, Task};
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::{Block, Place, Table, View, units};

impl Profile {
    fn page_count(&self) -> Option<u64> {
        (self.unknown_chunks == 0).then(|| self.pages.total())
    }
}

impl ParquetFile {
    pub(super) async fn columns_view(&self, task: &dyn Task) -> Result<View> {
        let mut profiles = self.profiles(task).await?;
        profiles.sort_by_key(|profile| std::cmp::Reverse(profile.stored));
        let columns = [
            ("Column", Plain),
            ("Share of bytes", Share),
            ("Compressed", Size),
            ("Ratio", Plain),
            ("Unencoded", Size),
            ("Codec", Plain),
            ("Data page encodings", Plain),
            ("Dictionary", Plain),
            ("Cardinality", Share),
            ("Pages", Count),
            ("Nulls", Count),
            ("Type", Plain),
        ];
        let (mut table, [total, _]) = (Table::new("Columns", &columns), self.sizes(self.chunks()));
        let categoricals = self.categorical_leaves().unwrap_or_default();
        for profile in &profiles {
            let (leaf, mut row) = (&self.schema.leaves[profile.leaf], table.row());
            row.cell(&leaf.path)
                .share(profile.stored, total)
                .cell(profile.stored)
                .cell(ratio(profile.stored, profile.raw))
                .cell(profile.unencoded);
            row.cell(self.codecs(self.chunks_of(profile.leaf)).join(", "))
                .cell(join(profile.pages.encodings()))
                .cell(profile.dictionary_state());
            let [distinct, values] = self.cardinality(profile, &categoricals).unwrap_or_default();
            row.share(distinct, values).cell(profile.page_count()).cell(profile.nulls).cell(leaf.kind.label());
            row.link(Place::Column(profile.leaf));
        }
        let mut view = self.statistics_view();
        view.table(table).hint("Ratio is compressed ÷ uncompressed. Cardinality is distinct ÷ present values, where dictionaries show it: they hold every value, and no two row groups can share one. A blank is unknown.");
        self.note_sampling(profiles.len(), &mut view);
        Ok(view)
    }

    /// The distinct values of a column and its present values, where its dictionaries prove the first.
    fn cardinality(&self, profile: &Profile, categoricals: &HashSet<usize>) -> Option<[u64; 2]> {
        let kind = &self.schema.leaves[profile.leaf].kind;
        let values =
            self.chunks_of(profile.leaf).try_fold(0u64, |sum, id| sum.checked_add(self.present_values(id)?))?;
        // A dictionary of categories also has those that no row uses.
        let may_be_unmarked =
            self.is_written_by("parquet-cpp") && self.extras.value(HINT_KEY).is_none() && kind.width().is_none();
        let may_be_categorical = categoricals.contains(&profile.leaf) || may_be_unmarked;
        let holds_all = profile.complete_dictionary_values == values && !may_be_categorical;
        let chunks: Vec<_> = self.chunks_of(profile.leaf).filter(|id| self.present_values(*id) != Some(0)).collect();
        let are_apart = || {
            let mut ranges: Vec<_> = chunks.iter().map(|id| self.ranged_group(*id).range).collect::<Option<_>>()?;
            ranges.sort_by(|[a, _], [b, _]| kind.compare(a, b).unwrap_or(Ordering::Equal));
            let is_below =
                |[_, max]: &[Vec<u8>; 2], [min, _]: &[Vec<u8>; 2]| kind.compare(max, min) == Some(Ordering::Less);
            // Bounds leave out NaN, which every group may have.
            Some(!kind.is_float() && ranges.is_sorted_by(is_below))
        };
        let is_proven = holds_all && (chunks.len() == 1 || are_apart()?);
        (is_proven && (1..=values).contains(&profile.entries)).then_some([profile.entries, values])
    }

    fn note_sampling(&self, leaves: usize, view: &mut View) {
        let surveyed = self.surveyed_groups(leaves).count();
        if surveyed < self.groups() {
            let groups = units::count(self.groups() as u64);
            view.hint(format!(
                "What only page headers tell, such as the size of dictionaries, comes from {surveyed} of the {groups} row groups."
            ));
        }
    }

    /// Where a chunk's page statistics come from, if that is known.
    pub(super) fn page_statistics_source(&self, id: ChunkId) -> Option<&'static str> {
        if self.chunk(id).column_index_offset().is_some() {
            return Some("column index");
        }
        self.surveys
            .borrow()
            .get(&id)
            .map(|survey| if survey.has_inline_statistics { "inline, in page headers" } else { "none" })
    }

    pub(super) async fn column_view(&self, index: usize, task: &dyn Task) -> Result<View> {
        self.survey(self.surveyed_groups(1).map(|group| ChunkId { group, leaf: index }), task).await?;
        let (leaf, profile, chunks) = (&self.schema.leaves[index], self.profile(index, 1), self.chunks_of(index));
        let mut sources: Vec<_> = chunks.clone().filter_map(|id| self.page_statistics_source(id)).collect();
        sources.sort_unstable();
        sources.dedup();
        let source = match sources[..] {
            [] => "unknown".to_owned(),
            [source] => source.to_owned(),
            _ => format!("mixed across groups: {}", sources.join("; ")),
        };
        let cardinality = self.cardinality(&profile, &self.categorical_leaves().unwrap_or_default());
        let cardinality =
            cardinality.map(|[distinct, values]| format!(", cardinality {}", units::percent(distinct, values)));
        let blooms = chunks.clone().filter(|id| self.chunk(*id).bloom_filter_offset().is_some()).count();
        let mut view = self.statistics_view();
        let refusal = chunks.clone().find_map(|id| self.check_readable(id).err());
        view.blocks.extend(refusal.map(Block::Failure));
        view.facts([
            ("Type", leaf.kind.label()),
            ("Stored as", leaf.kind.physical_label()),
            (
                "Compressed",
                format!(
                    "{}, {} of the data",
                    units::bytes(profile.stored),
                    units::percent(profile.stored, self.sizes(self.chunks())[0])
                ),
            ),
            ("Uncompressed", units::bytes(profile.raw)),
            ("Dictionary", profile.dictionary_state() + &cardinality.unwrap_or_default()),
            ("Page statistics", source),
            (
                "Bloom filters",
                if blooms == 0 { "none".to_owned() } else { format!("in {blooms} of {} groups", self.groups()) },
            ),
        ]);
        self.note_sampling(1, &mut view);

        let ranges: Vec<_> = chunks.clone().map(|id| self.ranged_group(id)).collect();
        if let Some(strips) = strips(format!("Value ranges of {}", leaf.path), &leaf.kind, &ranges, &[]) {
            view.heading("Value ranges");
            view.blocks.extend(
                Arrangement::of(&leaf.kind, &ranges).map(|arrangement| Block::Text(arrangement.describe().to_owned())),
            );
            view.push(Block::Strips(strips));
        }
        view.heading("Row groups").table(self.column_groups_table(index));
        self.add_levels(index, chunks.clone(), &mut view);
        if let Some(first) = chunks.clone().find(|id| self.present_values(*id) != Some(0) && self.rows_in(id.group) > 0)
        {
            self.add_encodings(first, &profile.pages.encodings(), &mut view).await?;
        }
        Ok(view)
    }

    fn column_groups_table(&self, leaf: usize) -> Table {
        let columns = [
            ("Row group", Count),
            ("Compressed", Size),
            ("Ratio", Plain),
            ("Pages", Count),
            ("Data page encodings", Plain),
            ("Bloom filter", Size),
        ];
        let mut table = Table::new("Row groups of the column", &[&columns[..], &STATISTICS_COLUMNS].concat());
        for id in self.chunks_of(leaf) {
            let ([stored, raw], pages, mut row) = (self.sizes([id]), self.page_counts(id), table.row());
            row.cell(id.group).cell(stored).cell(ratio(stored, raw)).cell(pages.as_ref().map(|pages| pages.total()));
            row.cell(pages.map(|pages| join(pages.encodings())));
            self.write_bloom_size(id, &mut row);
            self.write_statistics(id, &mut row);
            row.link(Place::Chunk { group: id.group, leaf });
        }
        table.without_blank_columns_after(columns.len())
    }
}
