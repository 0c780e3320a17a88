//! A chunk's data pages, counted by how they are written.

use parquet::basic::{Encoding, PageType};
use parquet::file::metadata::PageEncodingStats;

use super::header::is_dictionary;

/// How a data page is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PageStyle {
    pub encoding: Encoding,
    pub is_v2: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PageCounts(Vec<(PageStyle, u64)>);

impl PageCounts {
    /// `None` if the footer counts no data page.
    pub fn declared(stats: &[PageEncodingStats]) -> Option<Self> {
        let mut counts = Self::default();
        for stats in stats.iter().filter(|stats| stats.count > 0) {
            if let PageType::DATA_PAGE | PageType::DATA_PAGE_V2 = stats.page_type {
                let style = PageStyle { encoding: stats.encoding, is_v2: stats.page_type == PageType::DATA_PAGE_V2 };
                counts.add(style, stats.count as u64);
            }
        }
        Some(counts).filter(|counts| counts.total() > 0)
    }

    pub fn add(&mut self, style: PageStyle, pages: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == style) {
            Some((_, count)) => *count += pages,
            None => self.0.push((style, pages)),
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|(style, pages)| self.add(*style, *pages));
    }

    /// In the order in which they first occur.
    pub fn styles(&self) -> impl Iterator<Item = PageStyle> {
        self.0.iter().map(|(style, _)| *style)
    }

    /// With the page version of `seen`, if that has a page. parquet-cpp lists v2 pages as DATA_PAGE.
    pub fn with_version_of(mut self, seen: &Self) -> Self {
        if let Some(seen) = seen.styles().next() {
            self.0.iter_mut().for_each(|(style, _)| style.is_v2 = seen.is_v2);
        }
        self
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|(_, pages)| pages).sum()
    }

    pub fn uses_dictionary(&self) -> bool {
        self.styles().any(|style| is_dictionary(style.encoding))
    }

    pub fn abandons_dictionary(&self) -> bool {
        self.uses_dictionary() && self.styles().any(|style| !is_dictionary(style.encoding))
    }

    /// Each once, and the dictionary's first.
    pub fn encodings(&self) -> Vec<Encoding> {
        let mut encodings: Vec<_> = self.styles().map(|style| style.encoding).collect();
        encodings.sort_by_key(|encoding| (!is_dictionary(*encoding), *encoding));
        encodings.dedup();
        encodings
    }
}
