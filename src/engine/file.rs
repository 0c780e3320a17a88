//! An open file: its schema, its row groups, and what is remembered between requests.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use parquet::basic::CompressionCodec;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::footer::{self, Extras, Footer, MAGIC};
use super::format::Verbatim;
use super::io::{Budget, Input, Source};
use super::pages::PageMaps;
use super::profile::{Survey, join};
use super::schema::Schema;
use super::views::Extent;
use super::{Result, spell};
use crate::model::{self, FieldId, Finding, InspectError, Summary, units};

/// Problems of one kind are listed up to here, then counted.
const LISTED_PROBLEMS: usize = 3;

/// One column in one row group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChunkId {
    pub group: usize,
    pub leaf: usize,
}

/// A Parquet file whose footer has been read.
pub struct ParquetFile {
    pub(crate) name: String,
    pub(crate) footer: Rc<Footer>,
    pub(crate) schema: Schema,
    pub(crate) extras: Extras,
    /// The footer without statistics.
    pub(crate) outline: ParquetMetaData,
    detail: OnceCell<Result<ParquetMetaData>>,
    verbatim: OnceCell<Vec<Verbatim>>,
    pub(crate) extents: OnceCell<Vec<Extent>>,
    /// The first row of each group, then the number of rows.
    group_starts: Vec<u64>,
    pub(crate) budget: Budget,
    pub(crate) maps: PageMaps,
    /// The offsets of the large pages that have passed their checksums.
    pub(crate) checked_pages: RefCell<HashSet<u64>>,
    pub(crate) surveys: RefCell<HashMap<ChunkId, Survey>>,
    /// The first damage that a preview or Verify has met.
    pub(crate) met_damage: OnceCell<Finding>,
}

impl ParquetFile {
    /// Reads the footer. Later reads hold at most `budget` bytes of payload at a time.
    pub async fn open(name: &str, source: impl Source + 'static, budget: u64) -> Result<Self> {
        Self::from_footer(name, Footer::read(Box::new(source)).await?, budget)
    }

    pub(crate) fn from_footer(name: &str, footer: Rc<Footer>, budget: u64) -> Result<Self> {
        if footer.head_magic != MAGIC {
            let head = model::spell_bytes(&footer.head_magic);
            return Err(InspectError::Inconsistent(format!(
                "the file ends with Parquet's marker, PAR1, but starts with “{head}”"
            )));
        }
        let schema = Schema::read(&footer.bytes)?;
        let (outline, extras) = footer.parse(&schema, footer::outline())?;
        let mut group_starts = vec![0u64];
        for (index, group) in outline.row_groups().iter().enumerate() {
            let end = u64::try_from(group.num_rows()).ok().and_then(|rows| rows.checked_add(group_starts[index]));
            let refusal = || InspectError::Inconsistent(format!("row group {index} claims {} rows", group.num_rows()));
            group_starts.push(end.filter(|end| i64::try_from(*end).is_ok()).ok_or_else(refusal)?);
        }
        Ok(Self {
            name: name.to_owned(),
            extras: extras.unwrap_or_else(|| Extras::of(&outline)),
            footer,
            schema,
            outline,
            detail: OnceCell::new(),
            verbatim: OnceCell::new(),
            extents: OnceCell::new(),
            group_starts,
            budget: Budget::new(budget),
            maps: PageMaps::default(),
            checked_pages: RefCell::default(),
            surveys: RefCell::default(),
            met_damage: OnceCell::new(),
        })
    }

    /// Lets one value, or one page that cannot be streamed, take this many bytes. All else stays within the budget.
    pub fn allow(&self, budget: u64) {
        self.budget.set_limit(budget);
    }

    /// The rows of all row groups.
    pub fn rows(&self) -> u64 {
        self.group_starts[self.groups()]
    }

    pub(crate) fn input(&self) -> &Input {
        &self.footer.input
    }

    pub(crate) fn groups(&self) -> usize {
        self.outline.num_row_groups()
    }

    pub(crate) fn group_rows(&self, group: usize) -> Range<u64> {
        self.group_starts[group]..self.group_starts[group + 1]
    }

    pub(crate) fn rows_in(&self, group: usize) -> u64 {
        self.group_starts[group + 1] - self.group_starts[group]
    }

    /// The groups that hold some of `rows`, each with those rows counted from its own first.
    pub(crate) fn groups_of(&self, rows: Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> + Clone {
        let first = self.group_starts.partition_point(|start| *start <= rows.start) - 1;
        let groups = (first..self.groups()).take_while(move |group| self.group_starts[*group] < rows.end);
        let local = move |group| {
            let Range { start, end } = self.group_rows(group);
            (group, rows.start.max(start) - start..rows.end.min(end) - start)
        };
        groups.map(local).filter(|(_, rows)| !rows.is_empty())
    }

    pub(crate) fn chunk(&self, id: ChunkId) -> &ColumnChunkMetaData {
        self.outline.row_group(id.group).column(id.leaf)
    }

    pub(crate) fn chunks_in(&self, group: usize) -> impl Iterator<Item = ChunkId> + Clone + use<> {
        (0..self.schema.leaves.len()).map(move |leaf| ChunkId { group, leaf })
    }

    pub(crate) fn chunks_of(&self, leaf: usize) -> impl Iterator<Item = ChunkId> + Clone + use<> {
        (0..self.groups()).map(move |group| ChunkId { group, leaf })
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkId> + Clone {
        (0..self.groups()).flat_map(|group| self.chunks_in(group))
    }

    /// The compressed and uncompressed bytes of these chunks.
    pub(crate) fn sizes(&self, chunks: impl IntoIterator<Item = ChunkId>) -> [u64; 2] {
        chunks.into_iter().map(|id| self.chunk(id)).fold([0, 0], |[stored, raw], chunk| {
            [
                stored.saturating_add(unsigned(chunk.compressed_size())),
                raw.saturating_add(unsigned(chunk.uncompressed_size())),
            ]
        })
    }

    /// Checks positions that came from outside.
    pub(crate) fn check(&self, group: Option<usize>, leaf: Option<usize>) -> Result<()> {
        match (group, leaf) {
            (Some(group), _) if group >= self.groups() => {
                Err(InspectError::Invalid(format!("there is no row group {group}")))
            }
            (_, Some(leaf)) if leaf >= self.schema.leaves.len() => {
                Err(InspectError::Invalid(format!("there is no column {leaf}")))
            }
            _ => Ok(()),
        }
    }

    /// The footer with its statistics, parsed on first use.
    pub(crate) fn detail(&self) -> std::result::Result<&ParquetMetaData, &InspectError> {
        self.detail
            .get_or_init(|| self.footer.parse(&self.schema, footer::everything()).map(|(metadata, _)| metadata))
            .as_ref()
    }

    pub(crate) fn has_detail(&self) -> bool {
        self.detail.get().is_some()
    }

    /// Parses the detail if the footer is so small that this is quicker than a round of reads.
    pub(crate) fn parse_detail_if_small(&self) {
        if self.footer.bytes.len() as u64 <= footer::FIRST_READ {
            _ = self.detail();
        }
    }

    /// A chunk with its statistics, or without where they cannot be parsed.
    pub(crate) fn detailed(&self, id: ChunkId) -> &ColumnChunkMetaData {
        self.detail().unwrap_or(&self.outline).row_group(id.group).column(id.leaf)
    }

    /// What arrow-rs would tell wrongly of a chunk. The footer is read once more for it, on first use.
    pub(crate) fn verbatim(&self, id: ChunkId) -> Option<&Verbatim> {
        let all = self.verbatim.get_or_init(|| Verbatim::read_all(&self.footer.bytes).unwrap_or_default());
        all.get(id.group * self.schema.leaves.len() + id.leaf)
    }

    /// The encodings that the footer lists for a chunk, in its order.
    pub(crate) fn declared_encodings(&self, id: ChunkId) -> String {
        self.verbatim(id).map_or_else(|| join(self.chunk(id).encodings()), Verbatim::encodings)
    }

    /// Whether the footer calls a chunk's minimum and maximum exact, where it says.
    pub(crate) fn exactness(&self, id: ChunkId) -> [Option<bool>; 2] {
        self.verbatim(id).map(|chunk| chunk.exact).unwrap_or_default()
    }

    /// The bytes of a chunk. Some writers record a dictionary offset of 0 for none.
    pub(crate) fn chunk_range(&self, id: ChunkId) -> Range<u64> {
        let chunk = self.chunk(id);
        let offsets = chunk.dictionary_page_offset().into_iter().chain([chunk.data_page_offset()]);
        let start = offsets.map(unsigned).filter(|offset| *offset > 0).min().unwrap_or(0);
        start..start + unsigned(chunk.compressed_size())
    }

    /// The bytes of a chunk from its first data page on, as far as the footer tells.
    pub(crate) fn data_range(&self, id: ChunkId) -> Range<u64> {
        let chunk = self.chunk_range(id);
        unsigned(self.chunk(id).data_page_offset()).clamp(chunk.start, chunk.end)..chunk.end
    }

    pub(crate) fn place(&self, id: ChunkId, page: Option<usize>) -> String {
        let page = page.map_or(String::new(), |page| format!(", page {page}"));
        format!("column “{}”, row group {}{page}", self.schema.leaves[id.leaf].path, id.group)
    }

    pub(crate) fn created_by(&self) -> Option<String> {
        self.extras.created_by.as_deref().map(|name| spell::text_or_bytes(name).into_owned())
    }

    /// Why a chunk cannot be decoded here, whatever its pages hold.
    pub(crate) fn obstacle(&self, id: ChunkId) -> Option<String> {
        let chunk = self.chunk(id);
        if let Some(path) = chunk.file_path().filter(|path| !path.is_empty()) {
            return Some(format!("its pages are kept in another file, “{path}”"));
        }
        if chunk.compression_codec() == CompressionCodec::LZO {
            return Some("it is compressed with LZO, which cannot be decoded here".to_owned());
        }
        if let Some(codec) = self.extras.unknown_codecs.get(&id) {
            return Some(format!("it is compressed with codec {codec}, which is unknown here"));
        }
        self.extras.encrypted_leaves.contains(&id.leaf).then(|| InspectError::Locked.to_string())
    }

    pub(crate) fn is_written_by(&self, name: &str) -> bool {
        self.extras.created_by.as_ref().is_some_and(|writer| writer.starts_with(name.as_bytes()))
    }

    /// The first obstacle of each stored column.
    pub(crate) fn obstacles(&self) -> Vec<Option<String>> {
        let mut obstacles = vec![None; self.schema.leaves.len()];
        for id in self.chunks() {
            if obstacles[id.leaf].is_none() {
                obstacles[id.leaf] = self.obstacle(id);
            }
        }
        obstacles
    }

    pub(crate) fn misplacement(&self, id: ChunkId) -> Option<InspectError> {
        let (Range { start, end }, chunk) = (self.chunk_range(id), self.chunk(id));
        let is_inside = start >= MAGIC.len() as u64 && end <= self.footer.start;
        (!is_inside && chunk.num_values() != 0 && chunk.file_path().is_none_or(str::is_empty)).then(|| {
            let [start, end, limit] = [start, end, self.footer.start].map(units::count);
            let text = format!("the chunk claims bytes {start} to {end}, outside the data region (4 to {limit})");
            InspectError::Inconsistent(text).at(|| self.place(id, None))
        })
    }

    pub(crate) fn problems(&self) -> Vec<InspectError> {
        let mut misplaced = self.chunks().filter_map(|id| self.misplacement(id));
        let mut problems: Vec<_> = misplaced.by_ref().take(LISTED_PROBLEMS).collect();
        if let more @ 1.. = misplaced.count() {
            let chunks = units::counted(more as u64, "more chunk");
            problems.push(InspectError::Inconsistent(format!("the data region does not hold {chunks}")));
        }
        problems.extend(self.extras.oddities.iter().take(LISTED_PROBLEMS).map(|(id, error)| match id {
            Some(id) if self.check(Some(id.group), Some(id.leaf)).is_ok() => error.clone().at(|| self.place(*id, None)),
            _ => error.clone(),
        }));
        problems.extend(self.row_count_problem());
        problems
    }

    pub(crate) fn row_count_problem(&self) -> Option<InspectError> {
        let (claimed, rows) = (self.outline.file_metadata().num_rows(), self.rows());
        let text = format!("the footer counts {claimed} rows, but its row groups add up to {rows}");
        (u64::try_from(claimed) != Ok(rows)).then_some(InspectError::Inconsistent(text))
    }

    /// A chunk's codec, or its number where that is unknown here.
    pub(crate) fn codec(&self, id: ChunkId) -> Result<CompressionCodec, i64> {
        self.extras.unknown_codecs.get(&id).map_or(Ok(self.chunk(id).compression_codec()), |number| Err(*number))
    }

    pub(crate) fn codec_name(&self, id: ChunkId) -> String {
        self.codec(id).map_or_else(|number| format!("UNKNOWN({number})"), |codec| codec.to_string())
    }

    /// The codecs of these chunks, each named once.
    pub(crate) fn codecs(&self, chunks: impl IntoIterator<Item = ChunkId>) -> Vec<String> {
        let mut firsts: Vec<(_, ChunkId)> = Vec::new();
        for (codec, id) in chunks.into_iter().map(|id| (self.codec(id), id)) {
            if firsts.len() < 16 && firsts.iter().all(|(known, _)| *known != codec) {
                firsts.push((codec, id));
            }
        }
        firsts.into_iter().map(|(_, id)| self.codec_name(id)).collect()
    }

    /// What the first screen needs.
    pub fn summary(&self) -> Summary {
        let obstacles = self.obstacles();
        let fields = self.schema.fields.iter().map(|field| model::Field {
            name: field.name.clone(),
            type_label: field.type_label.clone(),
            depth: field.route.len() as u8,
            unsupported: obstacles[field.leaves.clone()].iter().flatten().next().cloned(),
        });
        let columns = self.schema.fields.iter().enumerate().filter(|(_, field)| field.route.is_empty());
        let columns = columns.flat_map(|(id, field)| field.leaves.clone().map(move |_| FieldId(id)));
        let leaves = self.schema.leaves.iter().zip(columns).map(|(leaf, column)| model::Leaf {
            path: leaf.path.clone(),
            type_label: leaf.kind.label(),
            is_repeated: leaf.max_repetition > 0,
            is_numeric: leaf.kind.is_numeric(),
            column,
        });
        Summary {
            name: self.name.clone(),
            size: self.input().size,
            rows: self.rows(),
            row_groups: self.groups(),
            created_by: self.created_by(),
            codecs: self.codecs(self.chunks()),
            fields: fields.collect(),
            leaves: leaves.collect(),
            problems: self.problems(),
        }
    }
}

/// A size or count from the footer, where a negative one counts as nothing.
pub(crate) fn unsigned(number: i64) -> u64 {
    number.try_into().unwrap_or(0)
}
