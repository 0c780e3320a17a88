//! What Verify has found, and how it is told.

use crate::engine::file::ChunkId;
use crate::engine::{ParquetFile, Result};
use crate::model::Format::{Count, Plain};
use crate::model::units::{bytes, count, counted};
use crate::model::{Block, ErrorKind, InspectError, Place, Table, View};

/// Faults beyond these are counted, so that memory stays flat.
const LISTED: usize = 1000;

/// What a fault costs, worst first.
#[derive(Clone, Copy, PartialEq)]
pub enum Harm {
    /// Values cannot be read.
    Lost,
    /// A value can be read, but is not valid for its type.
    Invalid,
    /// A count, a statistic, an index or a claim of order is wrong.
    Claim,
}

/// A place in a chunk.
#[derive(Clone, Copy)]
pub enum Spot {
    Chunk(ChunkId),
    Dictionary(ChunkId),
    Page(ChunkId, usize),
}

impl Spot {
    pub fn chunk(self) -> ChunkId {
        let (Self::Chunk(id) | Self::Dictionary(id) | Self::Page(id, _)) = self;
        id
    }
}

/// How much was checked.
#[derive(Default)]
pub struct Coverage {
    pub pages: u64,
    pub checksums: u64,
    pub values: u64,
    pub statistics: u64,
    pub indexes: u64,
    pub blooms: u64,
    pub orders: u64,
}

pub struct Ledger<'a> {
    file: &'a ParquetFile,
    faults: Table,
    /// By [`Harm`].
    fault_counts: [u64; 3],
    gaps: Table,
    gap_count: u64,
    has_unread_values: bool,
    /// The first refusal that a larger budget would end.
    refusal: Option<InspectError>,
    pub coverage: Coverage,
}

impl<'a> Ledger<'a> {
    pub fn new(file: &'a ParquetFile) -> Self {
        let place = [("Column", Plain), ("Row group", Count), ("Page", Count)];
        Self {
            file,
            faults: Table::new("Faults", &[&place[..], &[("Fault", Plain), ("Harm", Plain)]].concat()),
            fault_counts: [0; 3],
            gaps: Table::new("Not checked", &[&place[..], &[("Why", Plain)]].concat()),
            gap_count: 0,
            has_unread_values: false,
            refusal: None,
            coverage: Coverage::default(),
        }
    }

    /// `None` is the footer.
    pub fn fault(&mut self, spot: impl Into<Option<Spot>>, harm: Harm, text: String) {
        let spot = spot.into();
        if let (Harm::Lost, Some(id)) = (harm, spot.map(Spot::chunk)) {
            let error =
                InspectError::Inconsistent(text.trim_end_matches('.').to_owned()).at(|| self.file.place(id, None));
            self.file.note_damage(&error, Place::Chunk { group: id.group, leaf: id.leaf });
        }
        self.fault_counts[harm as usize] += 1;
        let harm = ["values are lost", "a value is invalid", "only a claim is wrong"][harm as usize];
        list(self.file, &mut self.faults, spot, &[&text, harm]);
    }

    /// Lists what could not be checked. `holds_values` tells pages from indexes and filters.
    pub fn gap(&mut self, spot: Spot, holds_values: bool, why: &str) {
        self.gap_count += 1;
        self.has_unread_values |= holds_values;
        list(self.file, &mut self.gaps, Some(spot), &[why]);
    }

    /// Lists an error as a fault of this harm, or as something that could not be checked.
    pub fn record<T>(&mut self, spot: Spot, harm: Harm, result: Result<T>) -> Result<Option<T>> {
        let error = match result {
            Err(error) if !error.is_read_failure() => error,
            result => return result.map(Some),
        };
        match error.kind() {
            ErrorKind::Damaged => self.fault(spot, harm, error.cause().sentence()),
            _ => self.gap(spot, harm == Harm::Lost, &error.cause().sentence()),
        }
        if error.needed_budget().is_some() && self.refusal.is_none() {
            self.refusal = Some(error.at(|| self.file.place(spot.chunk(), None)));
        }
        Ok(None)
    }

    fn verdict(&self) -> String {
        let [lost, invalid, _] = self.fault_counts;
        let values = match () {
            () if lost > 0 => "Not all values can be read.",
            () if self.has_unread_values => "It is not known whether all values can be read.",
            () if invalid > 0 => "All values can be read, but some are not valid for their type.",
            () => "All values can be read.",
        };
        let faults = match self.fault_counts.iter().sum() {
            0 => "No faults found".to_owned(),
            all if lost + invalid == 0 => {
                format!("{} found, only in counts, statistics or indexes", counted(all, "fault"))
            }
            all => format!("{} found", counted(all, "fault")),
        };
        match self.gap_count {
            0 => format!("{values} {faults}."),
            gaps => format!("{values} {faults}, and {} could not be checked.", counted(gaps, "part")),
        }
    }

    fn about_checksums(&self) -> String {
        let Coverage { pages, checksums, .. } = self.coverage;
        let risk = "a changed value goes unseen if it still decodes and lies within the bounds";
        match checksums {
            0 => format!("No page has a checksum, so {risk}."),
            _ if checksums == pages => {
                "Every page has a checksum, so a changed value would have been found.".to_owned()
            }
            _ => format!("{} of {} have a checksum. In the others, {risk}.", count(checksums), counted(pages, "page")),
        }
    }

    pub fn into_view(self) -> View {
        let mut view = View::default();
        view.verdict(self.verdict());
        if self.coverage.pages > 0 {
            view.text(self.about_checksums());
        }
        view.blocks.extend(self.refusal.map(Block::Failure));
        for (table, all) in [(self.faults, self.fault_counts.iter().sum()), (self.gaps, self.gap_count)] {
            match all {
                0 => continue,
                _ if all > LISTED as u64 => {
                    view.heading(format!("{}: the first {}", table.title, count(LISTED as u64)))
                }
                _ => view.heading(table.title.clone()),
            }
            .table(table);
        }
        let [total, _] = self.file.sizes(self.file.chunks());
        let mut covered = Table::new("Coverage", &[("Checked", Plain), ("Count", Count)]);
        for (what, count) in [
            (format!("Pages examined, of {} of data", bytes(total)).as_str(), self.coverage.pages),
            ("Pages with a checksum", self.coverage.checksums),
            ("Values and nulls counted", self.coverage.values),
            ("Sets of statistics compared with the values", self.coverage.statistics),
            ("Page indexes", self.coverage.indexes),
            ("Bloom filters", self.coverage.blooms),
            ("Claims of sort order", self.coverage.orders),
        ] {
            covered.row().cell(what).cell(count);
        }
        view.heading("What was covered").table(covered);
        view.hint("Not checked: distinct counts, geospatial bounds, untrusted bounds, the inside of Variant and geometry values, and whether the columns of one nested field agree with each other.");
        view
    }
}

fn list(file: &ParquetFile, table: &mut Table, spot: Option<Spot>, texts: &[&str]) {
    if table.rows >= LISTED {
        return;
    }
    let chunk = spot.map(Spot::chunk);
    let mut row = table.row();
    row.cell(chunk.map_or("(footer)", |id| &file.schema.leaves[id.leaf].path)).cell(chunk.map(|id| id.group));
    match spot {
        Some(Spot::Page(_, page)) => row.cell(page),
        Some(Spot::Dictionary(_)) => row.cell("dictionary"),
        _ => row.cell(None::<u64>),
    };
    texts.iter().for_each(|text| _ = row.cell(*text));
    row.link(chunk.map_or(Place::Footer, |id| Place::Chunk { group: id.group, leaf: id.leaf }));
}
