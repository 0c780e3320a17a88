//! The dataset's first screen.

use std::collections::BTreeMap;

use super::Dataset;
use crate::engine::profile::join;
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::dataset::Aside;
use crate::model::units::{bytes, count, counted};
use crate::model::{Block, Place, Table, View};

const SMALL_FILE: u64 = 4 << 20;
const MANY_FILES: usize = 20;
const GOOD_FILE: u64 = 128 << 20;

impl Dataset {
    /// `aside` has the paths of the files that were not read.
    pub fn view(&self, aside: &[String]) -> View {
        let total = |figure: fn(&super::Facts) -> u64| {
            self.readable().fold(0, |sum: u64, (_, facts)| sum.saturating_add(figure(facts)))
        };
        let mut kinds: BTreeMap<Aside, u64> = BTreeMap::new();
        aside.iter().filter_map(|path| Aside::of(path)).for_each(|kind| *kinds.entry(kind).or_default() += 1);
        let unreadable = self.parts.len() - self.readable().count();
        let listed = join(kinds.iter().map(|(kind, files)| format!("{} {}", count(*files), kind.label())));
        let mut view = View::default();
        view.facts([
            ("Files", count(self.parts.len() as u64)),
            ("Size", bytes(self.parts.iter().map(|part| part.size).sum())),
            ("Rows", count(total(|facts| facts.rows))),
            ("Row groups", count(total(|facts| facts.groups as u64))),
            ("Unreadable", count(unreadable as u64)),
            (
                "Set aside",
                if aside.is_empty() { "0".to_owned() } else { format!("{} ({listed})", count(aside.len() as u64)) },
            ),
        ]);
        for (_, format) in [(Aside::DeltaLog, "a Delta"), (Aside::IcebergLog, "an Iceberg")]
            .iter()
            .filter(|(kind, _)| kinds.contains_key(kind))
        {
            view.text(format!(
                "This is {format} table. Its log is not applied, so the totals may include removed files."
            ));
        }
        let regions = [
            ("Schema drift", Some(self.drift_view())),
            ("Unreadable files", (unreadable > 0).then(|| self.unreadable_view())),
            ("Too many small files", self.small_files_view()),
            ("Files", Some(self.files_view())),
            ("Partitions", self.partitions_view()),
            ("Columns", Some(self.columns_view())),
        ];
        view.blocks
            .extend(regions.into_iter().filter_map(|(title, region)| Some(Block::Region(title.to_owned(), region?))));
        view
    }

    fn unreadable_view(&self) -> View {
        let mut table = Table::new("Unreadable files", &[("Path", Plain), ("Kind", Plain), ("Error", Plain)]);
        for (part, error) in self.parts.iter().filter_map(|part| Some((part, part.facts.as_ref().err()?))) {
            table
                .row()
                .cell(&part.path)
                .cell(error.kind().title())
                .cell(error.sentence())
                .link(Place::File(part.position));
        }
        table.into()
    }

    fn small_files_view(&self) -> Option<View> {
        let small: Vec<_> = self.readable().map(|(part, _)| part.size).filter(|size| *size < SMALL_FILE).collect();
        let (all, size) = (self.readable().count(), small.iter().sum::<u64>());
        (small.len() >= MANY_FILES && 2 * small.len() > all).then(|| {
            let mut view = View::default();
            view.verdict(format!("{} of {} are under {}; they hold {} together.", count(small.len() as u64), counted(all as u64, "file"), bytes(SMALL_FILE), bytes(size)));
            let compacted = counted(size.div_ceil(GOOD_FILE), "file");
            view.text(format!("Each file costs a listing, a request and a footer before any row. Compacted to {} each, they would make {compacted}; coarser partitions help too.", bytes(GOOD_FILE)));
            view
        })
    }

    fn files_view(&self) -> View {
        let columns = [
            ("Path", Plain),
            ("Size", Size),
            ("Rows", Count),
            ("Row groups", Count),
            ("Writer", Plain),
            ("Codecs", Plain),
            ("Error", Plain),
        ];
        let mut table = Table::new("Files", &columns);
        for part in &self.parts {
            let (facts, mut row) = (part.facts.as_ref().ok(), table.row());
            row.cell(&part.path)
                .cell(part.size)
                .cell(facts.map(|facts| facts.rows))
                .cell(facts.map(|facts| facts.groups));
            row.cell(facts.map(|facts| facts.writer.as_deref().unwrap_or("Not recorded")))
                .cell(facts.map(|facts| &facts.codecs));
            row.cell(part.facts.as_ref().err().map(|error| error.sentence())).link(Place::File(part.position));
        }
        table.without_blank_columns_after(6).into()
    }

    fn columns_view(&self) -> View {
        let mut ranked: Vec<_> = self.columns.iter().collect();
        ranked.sort_by_key(|(path, totals)| (std::cmp::Reverse(totals.stored), *path));
        let columns = [
            ("Column", Plain),
            ("Share of bytes", Share),
            ("Compressed", Size),
            ("Uncompressed", Size),
            ("Files", Count),
            ("Codecs", Plain),
            ("Declared encodings", Plain),
        ];
        let (mut table, all) = (
            Table::new("Dataset columns", &columns),
            ranked.iter().fold(0, |sum: u64, (_, totals)| sum.saturating_add(totals.stored)),
        );
        for (path, totals) in ranked {
            let mut row = table.row();
            row.cell(path)
                .share(totals.stored, all)
                .cell(totals.stored)
                .cell(totals.raw)
                .cell(totals.files)
                .cell(join(&totals.codecs))
                .cell(join(&totals.encodings));
        }
        table.into()
    }
}
