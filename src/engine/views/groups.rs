//! Row groups, their chunks, and how bytes spread over them.

use super::yes_no;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::profile::join;
use crate::engine::spell::Spelled;
use crate::model::Format::{self, Bound, Count, Plain, Share, Size};
use crate::model::{Place, RowWriter, Table, View, units};

pub const STATISTICS_COLUMNS: [(&str, Format); 9] = [
    ("Min", Bound),
    ("Max", Bound),
    ("Min exact", Plain),
    ("Max exact", Plain),
    ("Nulls", Count),
    ("Distinct", Count),
    ("NaNs", Count),
    ("Bounds note", Plain),
    ("Geospatial bounds", Plain),
];

/// The running shares of two totals after each item, as percentages with four exact decimals.
pub fn cumulative_shares(items: &[[u64; 2]]) -> Vec<[f64; 2]> {
    let add = |sums: [u64; 2], item: &[u64; 2]| [0, 1].map(|axis| sums[axis].saturating_add(item[axis]));
    let (totals, mut sums) = (items.iter().fold([0, 0], add), [0, 0]);
    let point = |item| {
        sums = add(sums, item);
        [0, 1].map(|axis| units::millionths(sums[axis], totals[axis]) as f64 / 10_000.0)
    };
    items.iter().map(point).collect()
}

impl ParquetFile {
    /// The columns that the writer says a group is sorted by.
    pub(crate) fn sort_columns(&self, group: usize) -> Option<String> {
        let columns = self.outline.row_group(group).sorting_columns().filter(|columns| !columns.is_empty())?;
        Some(join(columns.iter().map(|column| {
            let path = self.schema.leaves.get(column.column_idx as usize).map_or("(no such column)", |leaf| &leaf.path);
            let direction = if column.descending { "descending" } else { "ascending" };
            format!("{path} {direction} (nulls {})", if column.nulls_first { "first" } else { "last" })
        })))
    }

    pub(super) fn groups_view(&self) -> View {
        let columns = [
            ("Row group", Count),
            ("First row", Count),
            ("Last row", Count),
            ("Rows", Count),
            ("Compressed bytes", Count),
            ("Uncompressed bytes", Count),
            ("Share of bytes", Share),
            ("Sorted by", Plain),
        ];
        let (mut table, [total, _]) = (Table::new("Row groups", &columns), self.sizes(self.chunks()));
        for group in 0..self.groups() {
            let ([stored, raw], rows) =
                (self.sizes(self.chunks_in(group)), Some(self.group_rows(group)).filter(|rows| !rows.is_empty()));
            let mut row = table.row();
            row.cell(group)
                .cell(rows.as_ref().map(|rows| rows.start))
                .cell(rows.as_ref().map(|rows| rows.end - 1))
                .cell(self.rows_in(group));
            row.cell(stored).cell(raw).share(stored, total).cell(self.sort_columns(group));
            row.link(Place::RowGroup(group)).jump(rows.map(|rows| Place::Rows(rows.start)));
        }
        let mut view = View::default();
        view.table(table.without_blank_columns_after(7))
            .hint("Uncompressed size is the encoded pages before the codec, not memory use.");
        view
    }

    /// Fills the cells under [`STATISTICS_COLUMNS`].
    pub(super) fn write_statistics(&self, id: ChunkId, row: &mut RowWriter) {
        let (bounds, kind) = (self.bounds(id).unwrap_or_default(), &self.schema.leaves[id.leaf].kind);
        let limits = [&bounds.min, &bounds.max];
        for limit in limits {
            row.cell(limit.as_ref().map(|bytes| Spelled(kind, bytes)));
        }
        for is_exact in self.exactness(id) {
            row.cell(is_exact.map(yes_no));
        }
        let distrust = bounds.min.as_ref().and_then(|_| self.distrust(id.leaf, &bounds));
        let note = match (bounds.is_deprecated, distrust) {
            (false, None) if self.present_values(id) != Some(0) && self.drops_long_bounds(id.leaf, &bounds) => {
                Some("left out, since this writer keeps none over 4 KiB".to_owned())
            }
            (false, None) => None,
            (true, None) => Some("deprecated fields".to_owned()),
            (is_deprecated, Some(why)) => {
                Some(format!("{}untrusted: {why}", if is_deprecated { "deprecated fields; " } else { "" }))
            }
        };
        row.cell(bounds.nulls).cell(bounds.distinct).cell(bounds.nans).cell(note).cell(self.geospatial_bounds(id));
    }

    pub(crate) fn geospatial_bounds(&self, id: ChunkId) -> Option<String> {
        let area = self.detailed(id).geo_statistics()?.bounding_box()?;
        let axes = [
            ("x", Some((area.get_xmin(), area.get_xmax()))),
            ("y", Some((area.get_ymin(), area.get_ymax()))),
            ("z", area.get_zmin().zip(area.get_zmax())),
            ("m", area.get_mmin().zip(area.get_mmax())),
        ];
        Some(join(axes.iter().filter_map(|(axis, range)| range.map(|(min, max)| format!("{axis} {min} to {max}")))))
    }

    pub(super) fn chunks_view(&self, group: Option<usize>) -> View {
        let columns = [
            ("Column", Plain),
            ("Row group", Count),
            ("Codec", Plain),
            ("Encodings", Plain),
            ("Values", Count),
            ("Compressed bytes", Count),
            ("Uncompressed bytes", Count),
            ("Data offset", Count),
            ("Dictionary offset", Count),
            ("Page index", Plain),
            ("Bloom filter", Size),
        ];
        let mut table = Table::new("Column chunks", &[&columns[..], &STATISTICS_COLUMNS].concat());
        for id in group.map_or(0..self.groups(), |group| group..group + 1).flat_map(|group| self.chunks_in(group)) {
            let (chunk, mut row) = (self.chunk(id), table.row());
            row.cell(&self.schema.leaves[id.leaf].path)
                .cell(id.group)
                .cell(self.codec_name(id))
                .cell(self.declared_encodings(id));
            row.cell(chunk.num_values()).cell(chunk.compressed_size()).cell(chunk.uncompressed_size());
            row.cell(chunk.data_page_offset()).cell(chunk.dictionary_page_offset()).cell(self.page_index_label(id));
            self.write_bloom_size(id, &mut row);
            self.write_statistics(id, &mut row);
            row.link(Place::Chunk { group: id.group, leaf: id.leaf });
        }
        let mut view = self.statistics_view();
        view.table(table.without_blank_columns_after(columns.len()));
        if self.schema.leaves.iter().any(|leaf| leaf.max_repetition > 0) {
            view.hint("A nested column's value count is not a row count: it counts items, nulls and empty lists.");
        }
        view
    }

    pub(super) fn page_index_label(&self, id: ChunkId) -> &'static str {
        match (self.chunk(id).offset_index_offset(), self.chunk(id).column_index_offset()) {
            (Some(_), Some(_)) => "yes",
            (Some(_), None) => "offsets only",
            (None, Some(_)) => "bounds only",
            (None, None) => "no",
        }
    }

    /// A size where the footer gives one, so that it sorts and exports as a number.
    pub(super) fn write_bloom_size(&self, id: ChunkId, row: &mut RowWriter) {
        let chunk = self.chunk(id);
        match (chunk.bloom_filter_offset(), chunk.bloom_filter_length()) {
            (Some(_), None) => row.cell("size not recorded"),
            (_, len) => row.cell(len),
        };
    }

    pub(super) fn distribution_view(&self) -> View {
        let groups: Vec<_> =
            (0..self.groups()).map(|group| [self.rows_in(group), self.sizes(self.chunks_in(group))[0]]).collect();
        let mut view = View::default();
        if self.rows() == 0 || groups.iter().all(|[_, bytes]| *bytes == 0) {
            let lack = if self.rows() == 0 { "the file has no rows" } else { "the file's chunks take no bytes" };
            view.text(format!("There is no curve, because {lack}, so there are no shares to add up."));
            return view;
        }
        let axes = ["Cumulative row share", "Cumulative byte share"];
        let mut table = Table::new(
            "Storage distribution",
            &[("Row group", Count), ("Rows", Count), ("Compressed bytes", Count), (axes[0], Share), (axes[1], Share)],
        );
        let points = cumulative_shares(&groups);
        for (group, ([rows, bytes], [x, y])) in groups.iter().zip(&points).enumerate() {
            table.row().cell(group).cell(*rows).cell(*bytes).cell(*x).cell(*y).link(Place::RowGroup(group));
        }
        view.push(super::curve("Cumulative byte share against cumulative row share", axes, "Row groups", points));
        view.hint(
            "Above the diagonal, the groups so far hold more than their share of bytes, which says nothing of health.",
        )
        .table(table);
        view
    }
}
