//! Reads every page, and holds what the file declares against what it contains.

use std::cmp::Ordering;

use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::io::length;
use crate::engine::pages::{Header, PageEntry, PageKind};
use crate::engine::scan::{Scanner, Tally};
use crate::engine::spell::Spelled;
use crate::engine::statistics::Bounds;
use crate::engine::{Result, Task};
use crate::model::Format::{Count, Plain};
use crate::model::units::{bytes, count, counted};
use crate::model::{Block, ErrorKind, InspectError, Place, Table, View};

/// Faults beyond these are counted, so that memory stays flat.
const LISTED: usize = 1000;
const AHEAD: u64 = 1 << 20;

struct Verifier<'a> {
    file: &'a ParquetFile,
    faults: Table,
    fault_count: u64,
    unchecked: Table,
    unchecked_count: u64,
    pages: u64,
    checksums: u64,
    values: u64,
    statistics: u64,
    indexes: u64,
    blooms: u64,
    /// The first refusal that a larger budget would end.
    refusal: Option<InspectError>,
}

/// A chunk, and maybe one of its data pages.
type Spot = (ChunkId, Option<usize>);

impl ParquetFile {
    pub(crate) async fn verify(&self, task: &dyn Task) -> Result<View> {
        let table =
            |title, what| Table::new(title, &[("Column", Plain), ("Row group", Count), ("Page", Count), (what, Plain)]);
        let (faults, unchecked) = (table("Faults", "Fault"), table("Not checked", "Why"));
        let mut verifier = Verifier {
            file: self,
            faults,
            unchecked,
            fault_count: 0,
            unchecked_count: 0,
            pages: 0,
            checksums: 0,
            values: 0,
            statistics: 0,
            indexes: 0,
            blooms: 0,
            refusal: None,
        };
        // A misplaced chunk is listed when its turn comes.
        for problem in self.row_count_problem().into_iter().chain(self.detail().err().cloned()) {
            verifier
                .faults
                .row()
                .cell("(footer)")
                .cell(None::<u64>)
                .cell(None::<u64>)
                .cell(problem.sentence())
                .link(Place::Footer);
            verifier.fault_count += 1;
        }
        let ([total, _], mut done) = (self.sizes(self.chunks()), 0u64);
        for id in self.chunks() {
            let start = self.chunk_range(id).start;
            let outcome = verifier
                .chunk(id, &async |offset| task.progress(done.saturating_add(offset - start), total).await)
                .await;
            verifier.record((id, None), outcome)?;
            done = done.saturating_add(self.sizes([id])[0]);
        }
        Ok(verifier.view(total))
    }
}

impl Verifier<'_> {
    fn list(&mut self, (id, page): Spot, is_fault: bool, text: String) {
        let (table, count) = if is_fault {
            (&mut self.faults, &mut self.fault_count)
        } else {
            (&mut self.unchecked, &mut self.unchecked_count)
        };
        *count += 1;
        if table.rows < LISTED {
            let place = Place::Chunk { group: id.group, leaf: id.leaf };
            table.row().cell(&self.file.schema.leaves[id.leaf].path).cell(id.group).cell(page).cell(text).link(place);
        }
    }

    /// Lists an error as a fault, or as something that could not be checked.
    fn record<T>(&mut self, spot: Spot, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !error.is_read_failure() => {
                self.list(spot, error.kind() == ErrorKind::Damaged, error.cause().sentence());
                if error.needed_budget().is_some() && self.refusal.is_none() {
                    self.refusal = Some(error.at(|| self.file.place(spot.0, spot.1)));
                }
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    fn expect(&mut self, spot: Spot, source: &str, what: &str, declared: Option<u64>, real: u64) {
        if let Some(declared) = declared.filter(|declared| *declared != real) {
            self.list(
                spot,
                true,
                format!("By {source}, the {what} is {}, but it is really {}.", count(declared), count(real)),
            );
        }
    }

    async fn chunk(&mut self, id: ChunkId, progress: &impl AsyncFn(u64)) -> Result<()> {
        let (file, whole) = (self.file, (id, None));
        let leaf = &file.schema.leaves[id.leaf];
        file.check_readable(id)?;
        // Small chunks lie side by side, and so do indexes, so one read serves many.
        let parts = [Some(file.chunk_range(id)), file.offset_index_range(id), file.column_index_range(id)];
        let unread =
            parts.into_iter().flatten().filter(|part| !part.is_empty() && file.input().held(part.start).is_empty());
        file.input().prefetch(unread.map(|part| part.start..part.start + AHEAD).collect::<Vec<_>>()).await?;
        let offsets = self.record(whole, file.offset_index(id).await)?.flatten();
        let bounds = self.record(whole, file.column_index(id).await)?.flatten();
        self.index_places(id);
        let mut scanner = Scanner::new(file, id);
        scanner.bloom = self.record(whole, file.bloom(id).await)?.flatten();
        self.blooms += u64::from(scanner.bloom.is_some());
        self.indexes += u64::from(offsets.is_some()) + u64::from(bounds.is_some());

        let (mut total, mut is_complete) = (Tally::new(leaf), true);
        while let Some(header) = scanner.walker.next(file).await? {
            (self.pages, self.checksums) = (self.pages + 1, self.checksums + u64::from(header.crc.is_some()));
            let page = header.is_data().then(|| scanner.walker.data_pages - 1);
            let Some(tally) = self.record((id, page), scanner.tally(&header, progress).await)? else {
                if header.kind == PageKind::Dictionary {
                    return Err(InspectError::Unsupported(
                        "the data pages depend on a dictionary that could not be read".to_owned(),
                    ));
                }
                is_complete = false;
                continue;
            };
            let Some((tally, index)) = tally.zip(page) else { continue };
            self.values += tally.levels();
            self.page((id, page), &header, &tally, bounds.as_ref().and_then(|bounds| bounds.get(index)));
            if let Some(entry) = offsets.as_ref().and_then(|entries| entries.get(index)) {
                self.location((id, page), entry, &header, &tally);
            }
            total.add(&leaf.kind, &tally);
        }
        let pages = scanner.walker.data_pages as u64;
        self.expect(whole, "the offset index", "page count", offsets.map(|entries| entries.len() as u64), pages);
        self.expect(whole, "the column index", "page count", bounds.map(|bounds| bounds.len() as u64), pages);
        if is_complete {
            self.totals(id, &total);
        }
        Ok(())
    }

    /// Readers here treat an index that they cannot reach as none, which must not pass for a check.
    fn index_places(&mut self, id: ChunkId) {
        let (file, chunk) = (self.file, self.file.chunk(id));
        for (name, offset, len) in [
            ("offset", chunk.offset_index_offset(), chunk.offset_index_length()),
            ("column", chunk.column_index_offset(), chunk.column_index_length()),
        ] {
            let Some((start, len)) = offset.zip(len).filter(|_| file.index_range(offset, len).is_none()) else {
                continue;
            };
            let is_inside = start >= 0 && len > 0 && unsigned(start) + unsigned(len.into()) <= file.footer.start;
            let why = if is_inside { "is over the budget" } else { "is empty or lies outside the file's data" };
            self.list((id, None), !is_inside, format!("The {name} index {why}."));
        }
    }

    fn page(&mut self, spot: Spot, header: &Header, tally: &Tally, indexed: Option<&Bounds>) {
        if let PageKind::DataV2 { nulls, rows, .. } = header.kind {
            self.expect(spot, "the page header", "null count", Some(nulls.into()), tally.nulls());
            self.expect(spot, "the page header", "row count", Some(rows.into()), tally.rows());
        }
        for (source, bounds) in [("the page header", header.statistics.as_deref()), ("the column index", indexed)] {
            bounds.inspect(|bounds| self.bounds(spot, source, bounds, tally));
        }
        if tally.has_invalid_text {
            self.list(spot, true, "A text value is not valid UTF-8.".to_owned());
        }
        if tally.misses_bloom {
            self.list(spot, true, "The bloom filter calls a value absent that is present.".to_owned());
        }
    }

    fn location(&mut self, spot: Spot, entry: &PageEntry, header: &Header, tally: &Tally) {
        self.expect(spot, "the offset index", "page offset", Some(entry.bytes.start), header.offset);
        self.expect(spot, "the offset index", "page size", Some(length(&entry.bytes)), length(&header.range()));
        self.expect(spot, "the offset index", "row count", Some(length(&entry.rows)), tally.rows());
        if tally.continues {
            self.list(spot, true, "The page begins inside a row, which an offset index forbids.".to_owned());
        }
    }

    fn totals(&mut self, id: ChunkId, total: &Tally) {
        let (file, spot) = (self.file, (id, None));
        let (chunk, leaf) = (file.detailed(id), &file.schema.leaves[id.leaf]);
        self.expect(spot, "the footer", "row count", Some(file.rows_in(id.group)), total.rows());
        self.expect(spot, "the footer", "value count", Some(unsigned(chunk.num_values())), total.levels());
        let unencoded = chunk.unencoded_byte_array_data_bytes().filter(|_| leaf.kind.width().is_none());
        self.expect(spot, "the size statistics", "unencoded size", unencoded.map(unsigned), total.value_bytes);
        for (name, declared, real) in [
            ("definition", chunk.definition_level_histogram(), &total.definitions),
            ("repetition", chunk.repetition_level_histogram(), &total.repetitions),
        ] {
            for (level, (declared, real)) in
                declared.iter().flat_map(|histogram| histogram.values()).zip(real).enumerate()
            {
                self.expect(
                    spot,
                    "the size statistics",
                    &format!("count of {name} level {level}"),
                    Some(unsigned(*declared)),
                    *real,
                );
            }
        }
        file.bounds(id).inspect(|bounds| self.bounds(spot, "the statistics", bounds, total));
    }

    fn bounds(&mut self, spot: Spot, source: &str, bounds: &Bounds, tally: &Tally) {
        let (file, leaf) = (self.file, &self.file.schema.leaves[spot.0.leaf]);
        self.statistics += 1;
        // In a repeated column, writers differ on whether missing and empty lists count as nulls.
        let is_tolerated = |nulls: &u64| leaf.max_repetition > 0 && *nulls <= tally.nulls();
        self.expect(spot, source, "null count", bounds.nulls.filter(|nulls| !is_tolerated(nulls)), tally.nulls());
        self.expect(spot, source, "NaN count", bounds.nans, tally.nans);
        self.expect(
            spot,
            source,
            "count of present values",
            bounds.is_all_null.then_some(0),
            tally.levels() - tally.nulls(),
        );
        let Some(extremes) = tally.extremes.as_ref().filter(|_| file.distrust(spot.0.leaf, bounds).is_none()) else {
            return;
        };
        let sides = [("minimum", &bounds.min, Ordering::Greater), ("maximum", &bounds.max, Ordering::Less)];
        for (((name, declared, wrong_side), real), is_exact) in sides.into_iter().zip(extremes).zip(bounds.exact) {
            let Some((declared, order)) =
                declared.as_ref().and_then(|declared| Some((declared, leaf.kind.compare(declared, real)?)))
            else {
                continue;
            };
            // arrow-rs calls every bound of a number exact, so only bytes are held to that.
            if order == wrong_side || (order.is_ne() && is_exact && leaf.kind.is_bytes()) {
                let [declared, real] = [declared, real].map(|value| Spelled(&leaf.kind, value).brief());
                self.list(spot, true, format!("By {source}, the {name} is {declared}, but it is really {real}."));
            }
        }
    }

    fn view(self, total: u64) -> View {
        let mut view = View::default();
        let gaps = if self.unchecked_count == 0 {
            String::new()
        } else {
            format!(", but {} could not be checked", counted(self.unchecked_count, "part"))
        };
        view.verdict(format!(
            "{} found{gaps}.",
            if self.fault_count == 0 { "No faults".to_owned() } else { counted(self.fault_count, "fault") }
        ));
        view.blocks.extend(self.refusal.map(Block::Failure));
        let mut covered = Table::new("Coverage", &[("Checked", Plain), ("Count", Count)]);
        for (what, count) in [
            (format!("Pages examined, of {} of data", bytes(total)), self.pages),
            ("Pages with a checksum".to_owned(), self.checksums),
            ("Values and nulls counted".to_owned(), self.values),
            ("Sets of statistics compared with the values".to_owned(), self.statistics),
            ("Page indexes".to_owned(), self.indexes),
            ("Bloom filters".to_owned(), self.blooms),
        ] {
            covered.row().cell(what).cell(count);
        }
        for (table, all) in [(self.faults, self.fault_count), (self.unchecked, self.unchecked_count)]
            .into_iter()
            .filter(|(_, all)| *all > 0)
        {
            view.heading(if all > LISTED as u64 {
                format!("{}: the first {}", table.title, count(LISTED as u64))
            } else {
                table.title.clone()
            })
            .table(table);
        }
        view.heading("What was covered").table(covered);
        if self.checksums < self.pages {
            view.hint("In a page without a checksum, a changed value goes unseen if it still decodes and lies within the bounds.");
        }
        view.hint("Not checked: distinct counts, geospatial bounds, untrusted bounds, claims of sort order, the inside of Variant and geometry values, and whether the columns of one nested field agree with each other.");
        view
    }
}
