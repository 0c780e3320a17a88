//! The rows that the grid holds. Those in view are read first, and then those that scrolling would reach next.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{FieldId, Kind, Listing, Preview, PreviewRequest, RowWindow};

use crate::Inspector;
use crate::client::Ending;
use crate::state::{Job, Phase};
use crate::ui::{Piece, Spot, picture_in, wanted_width};

/// How many rows are kept ready on each side of the view, and how many more are read when those run out.
const READY: u64 = 60;
const STEP: u64 = 200;
/// The same where rows are so large that a step would not fit the budget.
const FEW: u64 = 4;
const LARGE_ROW_BYTES: usize = 20_000;
/// While the scroll bar is dragged faster than rows can be read, a read waits this long for it to rest.
const RUSHING_MS: u32 = 40;
const MOST_PIECES: usize = 40;
const MOST_BYTES: usize = 48 << 20;

struct Held {
    rows: Range<u64>,
    preview: Arc<Preview>,
    piece: Arc<Piece>,
    bytes: usize,
}

impl Held {
    fn spot(&self, row: u64, field: FieldId) -> Option<Spot> {
        let column = self.rows.contains(&row).then(|| self.preview.fields.binary_search(&field).ok())??;
        Some(Spot { piece: self.piece.clone(), row: (row - self.rows.start) as usize, column })
    }
}

/// The rows that can be seen, and the fields that are near the view, in order.
type View = (Range<u64>, Vec<FieldId>);

#[derive(Clone, Copy)]
pub struct Pieces {
    inspector: Inspector,
    /// The listing on show, which lacks its order until the sort is done.
    pub listing: Memo<Listing>,
    pub view: RwSignal<View>,
    /// The newest last.
    held: RwSignal<Vec<Held>>,
    pub job: Job<()>,
    /// The rows that are being read.
    underway: StoredValue<Range<u64>>,
    /// What the values of each field have needed so far.
    pub widths: RwSignal<BTreeMap<FieldId, i32>>,
    pub has_pictures: RwSignal<bool>,
    has_large_rows: StoredValue<bool>,
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Whether only the start of a picture is there, or of something that holds one.
fn is_cut_picture(spot: &Spot) -> bool {
    let start = spot.cell().start().map_or("", |(_, start)| start);
    ["x89PNG", "xFF\\xD8", "xFF\\\\xD8", "WEBP", "GIF8", "ftypavif"].iter().any(|signature| start.contains(signature))
}

impl Pieces {
    pub fn new(inspector: Inspector) -> Self {
        let listing = Memo::new(move |_| {
            let listing = inspector.listing().get();
            Listing { order: listing.order.filter(|_| inspector.listing.sorting.is_done()), ..listing }
        });
        let pieces = Self {
            inspector,
            listing,
            view: RwSignal::default(),
            held: RwSignal::default(),
            job: Job::new(inspector.remote),
            underway: StoredValue::default(),
            widths: RwSignal::default(),
            has_pictures: RwSignal::default(),
            has_large_rows: StoredValue::default(),
        };
        // One effect, so that rows are never taken in before the outdated ones have gone.
        let last_view = StoredValue::new(View::default());
        let basis = Memo::new(move |_| (listing.get(), inspector.remote.spelling.get(), inspector.budget().get()));
        Effect::new(move |last: Option<_>| {
            if last.is_some_and(|last| last != basis.get()) {
                pieces.job.reset();
                pieces.held.write().clear();
            }
            if let Some(preview) = inspector.previews.main.answer().filter(|_| inspector.previews_as_shown()) {
                untrack(|| pieces.add(inspector.window().get().first(), preview));
            }
            let view = pieces.view.get();
            let has_moved = std::mem::replace(&mut *last_view.write_value(), view.clone()) != view;
            inspector.previews.main.phase();
            untrack(|| pieces.read_on(has_moved));
            basis.get()
        });
        pieces
    }

    /// A cell that was read well is preferred to one that failed or is cut.
    pub fn spot(self, row: u64, field: FieldId) -> Option<Spot> {
        let flaw = |spot: &Spot| (spot.column().failure.is_some(), spot.cell().kind() == Kind::Start);
        self.held.with(|held| held.iter().rev().filter_map(|held| held.spot(row, field)).min_by_key(flaw))
    }

    pub fn position(self, row: u64) -> Option<u64> {
        if self.listing.read().is_whole_file() {
            return Some(row);
        }
        self.held.with(|held| {
            held.iter()
                .find(|held| held.rows.contains(&row))
                .and_then(|held| held.piece.table.position((row - held.rows.start) as usize))
        })
    }

    /// The reads that hold this row, the newest first.
    pub fn previews_with(self, row: u64) -> Vec<Arc<Preview>> {
        self.held.with(|held| {
            held.iter().rev().filter(|held| held.rows.contains(&row)).map(|held| held.preview.clone()).collect()
        })
    }

    fn add(self, first: u64, preview: Arc<Preview>) {
        let table = &preview.table;
        if table.rows == 0 || self.held.read_untracked().iter().any(|held| Arc::ptr_eq(&held.preview, &preview)) {
            return;
        }
        let piece = Arc::new(Piece::new(table.clone()));
        self.measure(&preview, &piece);
        let bytes = table.columns.iter().map(|column| column.cells.size()).sum();
        if !table.is_whole() || bytes / table.rows / table.columns.len().div_ceil(32).max(1) > LARGE_ROW_BYTES {
            self.has_large_rows.set_value(true);
        }
        // What would be missed at once stays, or it would be read again and again.
        let (seen, fields) = self.view.get_untracked();
        let wanted = seen.start.saturating_sub(self.reach().0)..seen.end.saturating_add(self.reach().0);
        let is_wanted = |held: &Held| {
            overlap(&held.rows, &wanted) && held.preview.fields.iter().any(|field| fields.contains(field))
        };
        let mut held = self.held.write();
        held.push(Held { rows: first..first + table.rows as u64, preview, piece, bytes });
        while held.len() > MOST_PIECES || held.iter().map(|held| held.bytes).sum::<usize>() > MOST_BYTES {
            let Some(oldest) = held[..held.len() - 1].iter().position(|held| !is_wanted(held)) else { break };
            held.remove(oldest);
        }
    }

    /// Columns only ever grow, so that they do not shake while the rows scroll.
    fn measure(self, preview: &Preview, piece: &Arc<Piece>) {
        const LOOKED_AT: usize = 20;
        self.widths.maybe_update(|widths| {
            let mut has_grown = false;
            for (column, field) in preview.fields.iter().enumerate() {
                let wanted = wanted_width(&piece.table, column);
                let width = widths.entry(*field).or_default();
                has_grown |= wanted > *width;
                *width = wanted.max(*width);
            }
            has_grown
        });
        let spots = (0..preview.fields.len())
            .flat_map(|column| (0..LOOKED_AT).map(move |row| Spot { piece: piece.clone(), row, column }));
        if !self.has_pictures.get_untracked()
            && spots.into_iter().any(|spot| picture_in(spot.cell()).is_some() || is_cut_picture(&spot))
        {
            self.has_pictures.set(true);
        }
    }

    /// Starts to read what is missing, and gives up a read that the view has left behind.
    fn read_on(self, has_moved: bool) {
        let main = self.inspector.previews.main;
        let (seen, _) = self.view.get();
        let is_coming =
            main.is_running() && self.inspector.previews_as_shown() && !self.inspector.listing.sorting.is_running();
        let is_near =
            overlap(&self.underway.get_value(), &(seen.start.saturating_sub(STEP)..seen.end.saturating_add(STEP)));
        let is_rushing = self.job.is_running() && !is_near;
        if is_rushing {
            self.job.reset();
        }
        let is_stopped = main.phase() == Phase::Cancelled
            || (self.job.phase() == Phase::Cancelled && !has_moved)
            || (main.error().is_some() && self.inspector.listing.sorting.error().is_none());
        if !(is_coming || is_stopped || self.job.is_running())
            && let Some(request) = self.missing()
        {
            self.underway.set_value(request.window.range());
            self.job.start_repeatable(move || self.read(if is_rushing { RUSHING_MS } else { 0 }));
        }
    }

    async fn read(self, delay_ms: u32) -> Ending<()> {
        if delay_ms > 0 {
            TimeoutFuture::new(delay_ms).await;
        }
        while let Some(request) = untrack(|| self.missing()) {
            let rows = request.window.range();
            self.underway.set_value(rows.clone());
            match self.job.ask(request).await? {
                Ok(preview) if preview.table.rows == 0 => break,
                Ok(preview) => {
                    self.inspector.note_damage(&preview);
                    self.add(rows.start, Arc::new(preview));
                }
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(()))
    }

    /// How many rows are kept ready, and how many more are read at a time.
    fn reach(self) -> (u64, u64) {
        if self.has_large_rows.get_value() { (FEW, FEW) } else { (READY, STEP) }
    }

    /// The next thing to read.
    fn missing(self) -> Option<PreviewRequest> {
        let (seen, fields) = self.view.get();
        let total = self.inspector.listed_rows();
        let (ready, step) = self.reach();
        let most_with_pictures = seen.end - seen.start + 2 * FEW;
        let held = self.held.read();
        let lacks = |row: u64, field: FieldId| {
            let is_good = |held: &Held| {
                let Some(spot) = held.spot(row, field) else { return false };
                // Fewer rows at a time may leave room for whole pictures.
                let is_worth_another_try =
                    held.rows.end - held.rows.start > most_with_pictures && is_cut_picture(&spot);
                !is_worth_another_try
            };
            !held.iter().any(is_good)
        };
        let is_missing = |row: &u64| fields.iter().any(|field| lacks(*row, *field));
        let rows = match (seen.start..seen.end.saturating_add(ready).min(total)).find(is_missing) {
            Some(first) => first..(first.max(seen.end) + step).min(total),
            None => {
                let last = (seen.start.saturating_sub(ready)..seen.start.min(total)).rfind(is_missing)?;
                last.saturating_sub(step)..last + 1
            }
        };
        let fields = fields.iter().copied().filter(|field| rows.clone().any(|row| lacks(row, *field)));
        let window = RowWindow::new(rows.start, (rows.end - rows.start).min(RowWindow::MAX_ROWS.into())).ok()?;
        Some(PreviewRequest {
            listing: self.listing.get(),
            takes_first_matches: true,
            ..PreviewRequest::new(fields, window)
        })
    }
}
