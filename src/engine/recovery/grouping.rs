//! Shares the pages among row groups and columns.
//!
//! A *reading* explains all the pages: as whole row groups, and perhaps the start of one more. A row group is kept
//! only if every reading has it.

use super::habits;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use parquet::basic::Encoding;

use super::fit::Fits;
use super::template::{NewGroup, Template};
use super::walk::{Start, Walk};
use crate::engine::format::{NewChunk, PageKind, is_dictionary};
use crate::engine::io::length;
use crate::model::RecoveryEnd;

/// Past this many looks at a page, for each page and in all, the rest counts as ambiguous.
const LOOKS_PER_PAGE: usize = 200;
const FREE_LOOKS: usize = 10_000_000;

pub struct Grouping {
    pub groups: Vec<NewGroup>,
    pub end: RecoveryEnd,
}

/// The pages from one on, as a row group.
#[derive(Clone, PartialEq)]
enum Reading {
    /// With the page after each of its chunks.
    Whole { rows: u64, ends: Vec<usize> },
    /// The file ends inside it.
    Unfinished,
}

impl Reading {
    fn next_group(&self) -> Option<usize> {
        if let Self::Whole { ends, .. } = self { ends.last().copied() } else { None }
    }
}

struct Grouper<'a> {
    walk: &'a Walk,
    fits: &'a Fits,
    /// Whether the last row of the last page may go on in the page that is lost.
    may_lack_row_end: bool,
    looks_left: Cell<usize>,
}

pub fn group_pages(walk: &Walk, fits: &Fits, template: &Template) -> Grouping {
    let looks_left = Cell::new(FREE_LOOKS + LOOKS_PER_PAGE * walk.pages.len());
    let may_lack_row_end = walk.next_start != Start::Surely && habits::may_split_last_row(template);
    let grouper = Grouper { walk, fits, may_lack_row_end, looks_left };
    let mut readings = grouper.all_readings();
    let fits_schema = drop_dead_ends(&mut readings);

    let (mut groups, mut start) = (Vec::new(), 0);
    let end = loop {
        let Some(page) = walk.pages.get(start) else { break walk.end };
        match readings.get(&start).map(Vec::as_slice) {
            Some([Reading::Whole { rows, ends }]) => {
                groups.push(grouper.group(start, *rows, ends));
                start = ends[ends.len() - 1];
            }
            Some([Reading::Unfinished]) => break walk.end,
            Some([]) => break RecoveryEnd::Misfit(page.header.offset),
            _ => break RecoveryEnd::Ambiguous(page.header.offset),
        }
    };
    // The groups before a misfit count only if they show that the schema is right: its pattern has come again.
    let has_pattern = fits.classes.iter().any(|class| *class > 0);
    if !(fits_schema || (has_pattern && groups.len() >= 2)) {
        return Grouping { groups: Vec::new(), end: RecoveryEnd::Misfit(walk.pages[0].header.offset) };
    }
    Grouping { groups, end }
}

/// Removes the readings after which the rest cannot be explained. If that is all, it removes none and gives `false`.
fn drop_dead_ends(readings: &mut BTreeMap<usize, Vec<Reading>>) -> bool {
    let mut dead = BTreeSet::new();
    let leads_on =
        |reading: &Reading, dead: &BTreeSet<usize>| reading.next_group().is_none_or(|next| !dead.contains(&next));
    for (start, own) in readings.iter().rev() {
        if !own.iter().any(|reading| leads_on(reading, &dead)) {
            dead.insert(*start);
        }
    }
    if dead.contains(&0) {
        return false;
    }
    readings.values_mut().for_each(|own| own.retain(|reading| leads_on(reading, &dead)));
    true
}

impl Grouper<'_> {
    fn len(&self) -> usize {
        self.walk.pages.len()
    }

    fn start_of(&self, page: usize) -> Start {
        self.walk.pages.get(page).map_or(self.walk.next_start, |page| page.start)
    }

    /// By each page that a row group may start at, as far as the looks last.
    fn all_readings(&self) -> BTreeMap<usize, Vec<Reading>> {
        let mut all = BTreeMap::new();
        let mut starts = BTreeSet::from([0]);
        while let Some(start) = starts.pop_first().filter(|start| *start < self.len()) {
            let readings = self.readings_from(start);
            if self.looks_left.get() == 0 {
                break;
            }
            starts.extend(readings.iter().filter_map(Reading::next_group));
            all.insert(start, readings);
        }
        all
    }

    fn readings_from(&self, start: usize) -> Vec<Reading> {
        let mut firsts: Vec<_> = self.chunks_from(0, start).collect();
        // With one column, all ways of grouping give the same rows.
        if self.fits.classes.len() == 1 {
            firsts.drain(..firsts.len().saturating_sub(1));
        }
        let mut readings: Vec<_> = firsts.into_iter().filter_map(|(end, rows)| self.reading(rows, end)).collect();
        readings.dedup();
        readings
    }

    /// Each run of pages from `start` on that can be a chunk of this column, or the start of one that the file ends
    /// in: where it ends, and its rows.
    fn chunks_from(&self, leaf: usize, start: usize) -> impl Iterator<Item = (usize, u64)> {
        let has_dictionary = self.walk.pages[start].header.kind == PageKind::Dictionary;
        let (mut rows, mut codec) = (0, None);
        let runs = (start..self.len()).map_while(move |page| {
            self.looks_left.set(self.looks_left.get().checked_sub(1)?);
            let (header, fit) = (&self.walk.pages[page].header, &self.fits.pages[page]);
            let count = fit.rows[self.fits.classes[leaf]]?;
            codec = codec.or(fit.codec);
            let is_placed = if page == start { !count.continues } else { self.start_of(page) != Start::Surely };
            let is_decodable =
                (has_dictionary || !is_dictionary(header.encoding)) && fit.codec.is_none_or(|own| Some(own) == codec);
            rows += count.rows;
            (is_placed && is_decodable).then_some((page + 1, rows))
        });
        runs.filter(|(end, rows)| *end == self.len() || (*rows > 0 && self.start_of(*end) != Start::Never))
    }

    /// That in which the first chunk has these rows, and ends before this page.
    fn reading(&self, rows: u64, first_end: usize) -> Option<Reading> {
        let unfinished = || (!self.walk.is_closed).then_some(Reading::Unfinished);
        let mut ends = vec![first_end];
        for leaf in 1..self.fits.classes.len() {
            if ends[leaf - 1] == self.len() {
                return unfinished();
            }
            match self.chunks_from(leaf, ends[leaf - 1]).take_while(|(_, own)| *own <= rows).last()? {
                (end, own) if own == rows => ends.push(end),
                (end, own) if end == self.len() && (own == 0 || self.walk.next_start != Start::Surely) => {
                    return unfinished();
                }
                _ => return None,
            }
        }
        let is_doubtful = rows == 0 || (self.may_lack_row_end && ends.last() == Some(&self.len()));
        Some(if is_doubtful { Reading::Unfinished } else { Reading::Whole { rows, ends } })
    }

    fn group(&self, start: usize, rows: u64, ends: &[usize]) -> NewGroup {
        let starts = [start].into_iter().chain(ends.iter().copied());
        let chunks = starts.zip(ends).map(|(start, end)| self.chunk(start..*end)).collect();
        NewGroup { bytes: self.bytes(start..ends[ends.len() - 1]), rows, chunks }
    }

    fn bytes(&self, pages: Range<usize>) -> Range<u64> {
        self.walk.pages[pages.start].header.offset..self.walk.pages[pages.end - 1].header.body.end
    }

    fn chunk(&self, pages: Range<usize>) -> NewChunk {
        let headers = self.walk.pages[pages.clone()].iter().map(|page| &page.header);
        let data = headers.clone().filter(|header| header.is_data());
        let level_encodings = [Encoding::RLE];
        NewChunk {
            codec: self.fits.pages[pages.clone()].iter().find_map(|fit| fit.codec),
            encodings: headers.clone().map(|header| header.encoding).chain(level_encodings).collect(),
            levels: data.clone().map(|header| u64::from(header.values)).sum(),
            raw_bytes: headers.clone().map(|page| page.body.start - page.offset + u64::from(page.uncompressed)).sum(),
            stored_bytes: length(&self.bytes(pages)),
            dictionary_offset: headers.clone().find(|header| !header.is_data()).map(|header| header.offset),
            data_offset: data.map(|header| header.offset).next().unwrap_or(0),
        }
    }
}
