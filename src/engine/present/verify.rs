//! What Verify has found.

use super::words::{end_words, quoted, sort_columns};
use crate::engine::format::Metadata;
use crate::model::Format::{Count, Plain};
use crate::model::units::{bytes, count, counted};
use crate::model::{
    Block, ChunkId, Claimant, Coverage, Fault, FaultCounts, FaultKind, Figure, GapReason, Harm, InspectError, Place,
    RowWriter, Spot, Table, Verification, View,
};

pub fn verify_view(metadata: &Metadata, found: &Verification) -> View {
    let mut view = View::default();
    view.verdict(headline(found));
    if found.coverage.pages > 0 {
        view.text(about_checksums(found.coverage));
    }
    view.blocks.extend(found.refusal.clone().map(Block::Failure));

    let mut faults = placed_table("Faults", &["Fault", "Harm"]);
    for fault in &found.faults {
        placed_row(metadata, &mut faults, fault.spot).cell(fault_words(metadata, fault)).cell(harm_words(fault.harm));
    }
    let mut gaps = placed_table("Not checked", &["Why"]);
    for gap in &found.gaps {
        placed_row(metadata, &mut gaps, Some(gap.spot)).cell(gap_words(&gap.reason));
    }
    for (table, all) in [(faults, found.fault_counts.total()), (gaps, found.gap_count)] {
        let listed = table.rows as u64;
        if listed > 0 {
            let heading = if listed < all {
                format!("{}: the first {}", table.title, count(listed))
            } else {
                table.title.clone()
            };
            view.heading(heading).table(table);
        }
    }
    view.heading("What was covered").table(coverage_table(metadata, found.coverage));
    view.text("Not checked: distinct counts, geospatial bounds, untrusted bounds, the inside of Variant and geometry values, and whether the columns of one nested field agree with each other.");
    view
}

/// A fault in a chunk as the error that a reader of it would get.
pub fn fault_as_error(metadata: &Metadata, fault: &Fault, chunk: ChunkId) -> InspectError {
    let words = fault_words(metadata, fault);
    InspectError::Inconsistent(words.trim_end_matches('.').to_owned()).at(|| metadata.location(chunk))
}

fn placed_table(title: &str, headers: &[&str]) -> Table {
    let place = [("Column", Plain), ("Row group", Count), ("Page", Count)];
    Table::new(title, &place.into_iter().chain(headers.iter().map(|header| (*header, Plain))).collect::<Vec<_>>())
}

fn placed_row<'a>(metadata: &Metadata, table: &'a mut Table, spot: Option<Spot>) -> RowWriter<'a> {
    let chunk = spot.map(Spot::chunk);
    let mut row = table.row();
    row.cell(chunk.map_or("(footer)", |id| &metadata.leaf(id.leaf).path)).cell(chunk.map(|id| id.group));
    match spot {
        Some(Spot::Page(_, page)) => row.cell(page),
        Some(Spot::Dictionary(_)) => row.cell("dictionary"),
        Some(Spot::Chunk(_)) | None => row.cell(None::<u64>),
    };
    row.link(chunk.map_or(Place::Footer, Place::from));
    row
}

fn headline(found: &Verification) -> String {
    let FaultCounts { lost, invalid, .. } = found.fault_counts;
    let values = match () {
        () if lost > 0 => "Not all values can be read.",
        () if found.has_unread_values => "It is not known whether all values can be read.",
        () if invalid > 0 => "All values can be read, but some are not valid for their type.",
        () => "All values can be read.",
    };
    let faults = match found.fault_counts.total() {
        0 => "No faults found".to_owned(),
        all if lost + invalid == 0 => format!("{} found, only in counts, statistics or indexes", counted(all, "fault")),
        all => format!("{} found", counted(all, "fault")),
    };
    match found.gap_count {
        0 => format!("{values} {faults}."),
        gaps => format!("{values} {faults}, and {} could not be checked.", counted(gaps, "part")),
    }
}

fn about_checksums(Coverage { pages, checksums, .. }: Coverage) -> String {
    let risk = "a changed value goes unseen if it still decodes and lies within the bounds";
    match checksums {
        0 => format!("No page has a checksum, so {risk}."),
        _ if checksums == pages => "Every page has a checksum, so a changed value would have been found.".to_owned(),
        _ => format!("{} of {} have a checksum. In the others, {risk}.", count(checksums), counted(pages, "page")),
    }
}

fn coverage_table(metadata: &Metadata, coverage: Coverage) -> Table {
    let total = metadata.sizes(metadata.chunks()).stored;
    let mut table = Table::new("Coverage", &[("Checked", Plain), ("Count", Count)]);
    for (what, count) in [
        (format!("Pages examined, of {} of data", bytes(total)).as_str(), coverage.pages),
        ("Pages with a checksum", coverage.checksums),
        ("Values and nulls counted", coverage.values),
        ("Sets of statistics compared with the values", coverage.statistics),
        ("Page indexes", coverage.indexes),
        ("Bloom filters", coverage.blooms),
        ("Claims of sort order", coverage.orders),
    ] {
        table.row().cell(what).cell(count);
    }
    table
}

fn harm_words(harm: Harm) -> &'static str {
    match harm {
        Harm::Lost => "values are lost",
        Harm::Invalid => "a value is invalid",
        Harm::Claim => "only a claim is wrong",
    }
}

fn claimant_words(claimant: Claimant) -> &'static str {
    match claimant {
        Claimant::Footer => "footer",
        Claimant::Statistics => "statistics",
        Claimant::SizeStatistics => "size statistics",
        Claimant::OffsetIndex => "offset index",
        Claimant::ColumnIndex => "column index",
        Claimant::PageHeader => "page header",
    }
}

fn figure_words(figure: Figure) -> String {
    let words = match figure {
        Figure::Rows => "row count",
        Figure::Values => "value count",
        Figure::PresentValues => "count of present values",
        Figure::Nulls => "null count",
        Figure::Nans => "NaN count",
        Figure::Pages => "page count",
        Figure::PageOffset => "page offset",
        Figure::PageSize => "page size",
        Figure::UnencodedSize => "unencoded size",
        Figure::DefinitionLevel(level) => return format!("count of definition level {level}"),
        Figure::RepetitionLevel(level) => return format!("count of repetition level {level}"),
    };
    words.to_owned()
}

fn fault_words(metadata: &Metadata, fault: &Fault) -> String {
    let chunk = || fault.spot.expect("the footer's faults are all errors").chunk();
    let kind = || &metadata.leaf(chunk().leaf).kind;
    let wrong = |claimant: &Claimant, what: &str, [declared, real]: [String; 2]| {
        format!("By the {}, the {what} is {declared}, but it is really {real}.", claimant_words(*claimant))
    };
    match &fault.kind {
        FaultKind::Error(error) => error.sentence(),
        FaultKind::WrongFigure { claimant, figure, declared, real } => {
            wrong(claimant, &figure_words(*figure), [*declared, *real].map(count))
        }
        FaultKind::WrongBound { claimant, end, declared, real } => {
            wrong(claimant, end_words(*end), [declared, real].map(|value| quoted(kind(), value)))
        }
        FaultKind::MissingFromBloom => "The bloom filter calls a value absent that is present.".to_owned(),
        FaultKind::InvalidText => "A text value is not valid UTF-8.".to_owned(),
        FaultKind::OutsideType(value) => {
            format!("A value lies outside its declared type: {} is no {}.", quoted(kind(), value), kind().label())
        }
        FaultKind::BeginsInsideRow => "The page begins inside a row, which an offset index forbids.".to_owned(),
        FaultKind::MisplacedIndex(index) => {
            format!("The {} is empty or lies outside the file's data.", claimant_words(*index))
        }
        FaultKind::PageOutOfOrder { is_ascending } => {
            let order = if *is_ascending { "ascend" } else { "descend" };
            format!("By the column index, the bounds of the pages {order}, but this page breaks that order.")
        }
        FaultKind::RowOutOfOrder(row) => {
            let order = sort_columns(metadata, chunk().group).unwrap_or_default();
            format!("By the footer, the rows are sorted by {order}, but row {} is out of order.", count(*row))
        }
    }
}

fn gap_words(reason: &GapReason) -> String {
    match reason {
        GapReason::Refused(error) => error.sentence(),
        GapReason::AfterBadHeader(rest) => {
            format!("The pages after a header that cannot be read ({}) cannot be found.", bytes(*rest))
        }
        GapReason::NeedsDictionary => "The data pages depend on a dictionary that could not be read.".to_owned(),
        GapReason::LargeIndex(index) => format!("The {} is over the budget.", claimant_words(*index)),
        GapReason::UnsortableColumn => {
            "The row group claims an order by a column that is repeated, has no order, or does not exist.".to_owned()
        }
        GapReason::UnreadSortKey => "The claim of sort order depends on values that could not be read.".to_owned(),
    }
}
