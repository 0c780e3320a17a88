//! A repaired file, read from its original without a copy.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures::future::LocalBoxFuture;

use super::template::ending;
use super::walk::FoundFooter;
use crate::engine::Result;
use crate::engine::io::{Budget, Input, Source};
use crate::engine::pages::PageStore;
use crate::engine::scan::usable;
use crate::model::{DEFAULT_BUDGET, Repair};

/// The file that a [`Repair`] describes.
pub struct Repaired {
    original: Rc<dyn Source>,
    kept_bytes: u64,
    ending: Bytes,
}

impl Repaired {
    /// `original` is only read.
    pub fn new(original: Rc<dyn Source>, repair: &Repair) -> Self {
        Self { original, kept_bytes: repair.kept_bytes, ending: repair.ending.clone().into() }
    }

    fn kept_parts(&self, ranges: &[Range<u64>]) -> Vec<Range<u64>> {
        let parts = ranges.iter().map(|range| range.start..range.end.min(self.kept_bytes));
        parts.filter(|part| part.start < self.kept_bytes).collect()
    }

    pub(super) async fn open(self) -> Result<PageStore> {
        PageStore::open("", Input::new(Box::new(self)), Budget::new(DEFAULT_BUDGET)).await
    }
}

impl Source for Repaired {
    fn size(&self) -> u64 {
        self.kept_bytes + self.ending.len() as u64
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let kept = self.kept_bytes;
        Box::pin(async move {
            let mut starts = self.original.read(&self.kept_parts(ranges)).await?.into_iter();
            let joined = |range: &Range<u64>| {
                let start = starts.next().unwrap_or_default();
                let [from, to] = [range.start, range.end].map(|offset| offset.saturating_sub(kept) as usize);
                if to == 0 { start } else { [start, self.ending.slice(from..to)].concat().into() }
            };
            Ok(ranges.iter().map(joined).collect())
        })
    }

    fn expect(&self, ranges: &[Range<u64>]) {
        self.original.expect(&self.kept_parts(ranges));
    }

    fn range_cost(&self) -> u64 {
        self.original.range_cost()
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        self.original.pulse()
    }
}

/// `None` if too little of the footer is left, or if it does not describe these pages.
pub async fn with_own_footer(original: &Rc<dyn Source>, footer: &FoundFooter) -> Result<Option<Repair>> {
    let repair = Repair { kept_bytes: footer.start, ending: ending(&footer.fields), rows: 0, row_groups: 0 };
    let store = usable(Repaired::new(original.clone(), &repair).open().await.map(Some))?;
    let metadata = store.as_ref().map(PageStore::metadata).filter(|metadata| metadata.problems().is_empty());
    Ok(metadata.map(|metadata| Repair { rows: metadata.rows(), row_groups: metadata.groups() as u64, ..repair }))
}
