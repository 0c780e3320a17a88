//! Where the grid's rows and columns lie, in pixels.

use std::ops::Range;

use parquet_inspector::model::{Format, Table, units};

use super::sheet::{Gutter, Head};
use crate::ui::media::picture_in;
use crate::ui::named;

pub const ROW: i32 = 26;
pub const PICTURE_ROW: i32 = 64;
pub const INDENT: i32 = 15;
pub const NARROWEST: i32 = 48;
const WIDEST_AT_FIRST: i32 = 300;
const PADDING: i32 = 24;
/// What a header of a file's rows needs for its sketch and its menu.
const SKETCH: [i32; 2] = [84, 20];
const MENU: i32 = 14;
/// Browsers cap an element's height, so a taller table scrolls faster than its scroll bar.
const TALLEST: i64 = 8_000_000;

pub fn header_height(heads: &[Head], has_tools: bool) -> i32 {
    match has_tools {
        true => 42 + SKETCH[1],
        false if heads.iter().any(|head| !head.type_label.is_empty()) => 42,
        false => 32,
    }
}

pub fn gutter_width(gutter: Gutter) -> i32 {
    match gutter {
        Gutter::Positions(last) => units::count(last).len().max("Row ".len()) as i32 * 8 + 22,
        Gutter::Jumps => 104,
        Gutter::None => 0,
    }
}

/// An estimate, since measuring text would need a layout for each sample.
fn width_of(text: &str, is_monospace: bool) -> i32 {
    let tenths = |c: char| match c {
        '\u{1100}'.. => 130,
        _ if is_monospace => 76,
        'm' | 'w' | '%' => 112,
        'A'..='Z' => 95,
        '0'..='9' => 83,
        ' ' | ',' | '.' | 'i' | 'l' | '(' | ')' => 42,
        _ => 76,
    };
    text.chars().take(120).map(tenths).sum::<i32>() / 10
}

/// What the values of a column would need, judged by rows from all over the table.
pub fn wanted_width(table: &Table, index: usize) -> i32 {
    let column = &table.columns[index];
    let samples = (4000 / table.columns.len()).clamp(2, 100);
    let rows = (0..table.rows).step_by(table.rows.div_ceil(samples).max(1)).chain(table.rows.checked_sub(1));
    let indent =
        |row: usize| if index == 0 { INDENT * i32::from(table.depths.get(row).copied().unwrap_or(0)) } else { 0 };
    let width = |row| match column.cells.get(row) {
        _ if column.failure.is_some() => 64,
        cell if column.format == Format::Data && picture_in(cell).is_some() => 2 * PICTURE_ROW,
        cell if column.format == Format::Data && cell.is_null() => 40,
        cell if column.format == Format::Data && cell.bytes().is_empty() => 84,
        _ => width_of(&column.display(row, 120), matches!(column.format, Format::Data | Format::Bound)) + indent(row),
    };
    rows.map(width).max().unwrap_or(0) + if column.format == Format::Share { 40 } else { 0 }
}

/// The width for values that need this much, under this header.
pub fn column_width(head: &Head, values: i32, has_tools: bool) -> i32 {
    let name = width_of(named(&head.name), false) + 10;
    let name = if has_tools { (name + MENU).max(SKETCH[0]) } else { name };
    values.max(name).max(head.type_label.chars().count() as i32 * 67 / 10).max(NARROWEST) + PADDING
}

/// Cuts wide columns, but only as far as the room demands.
pub fn fitted(wanted: &[i32], room: i32) -> Vec<i32> {
    let cut = |width: &i32| (*width).min(WIDEST_AT_FIRST);
    let spare = room - wanted.iter().map(cut).sum::<i32>();
    let lacking = wanted.iter().map(|width| width - cut(width)).sum::<i32>();
    wanted
        .iter()
        .map(|width| {
            cut(width)
                + (i64::from(width - cut(width)) * i64::from(spare.clamp(0, lacking)) / i64::from(lacking.max(1)))
                    as i32
        })
        .collect()
}

/// The left edge of each column, then the right edge of the last.
pub fn edges(start: i32, widths: impl Iterator<Item = i32>) -> Vec<i32> {
    let ends = widths.scan(start, |edge, width| {
        *edge += width;
        Some(*edge)
    });
    std::iter::once(start).chain(ends).collect()
}

/// The columns that can be seen.
pub fn columns_at(edges: &[i32], left: i32, width: i32) -> Range<usize> {
    let [first, end] = [left, left + width].map(|x| edges.partition_point(|edge| *edge <= x).min(edges.len() - 1));
    first.saturating_sub(1)..end
}

/// The columns to render. Each step of the range is a few columns, so that scrolling seldom changes it.
pub fn columns_in_view(edges: &[i32], left: i32, width: i32) -> Range<usize> {
    let count = edges.len() - 1;
    if count <= 24 {
        return 0..count;
    }
    let [first, last] = [left, left + width].map(|x| edges.partition_point(|edge| *edge <= x));
    (first.saturating_sub(2) / 3 * 3).min(count)..(last + 1).next_multiple_of(3).min(count)
}

/// An *offset* is how far into the rows the view starts. It is the scroll position, unless they are very many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows {
    pub count: u64,
    /// The height of one.
    pub each: i32,
    /// The height that shows rows.
    pub view: i32,
}

impl Rows {
    pub fn height(self) -> i32 {
        self.offset_of(self.count).min(TALLEST) as i32
    }

    pub fn offset_of(self, row: u64) -> i64 {
        i64::try_from(row).unwrap_or(i64::MAX).saturating_mul(self.each.into())
    }

    pub fn clamped(self, offset: i64) -> i64 {
        offset.min(self.offset_of(self.count) - i64::from(self.view)).max(0)
    }

    pub fn is_scaled(self) -> bool {
        self.offset_of(self.count) > TALLEST
    }

    fn scale(self) -> f64 {
        self.clamped(i64::MAX).max(1) as f64 / f64::from((self.height() - self.view).max(1))
    }

    pub fn scroll_at(self, offset: i64) -> i32 {
        (offset as f64 / self.scale()).round() as i32
    }

    pub fn offset_at(self, scroll: i32) -> i64 {
        match self.is_scaled() {
            false => self.clamped(scroll.into()),
            true if scroll + 1 >= self.height() - self.view => self.clamped(i64::MAX),
            true => self.offset_of(self.top_row((f64::from(scroll.max(0)) * self.scale()) as i64)),
        }
    }

    /// The first row of which at least half shows.
    pub fn top_row(self, offset: i64) -> u64 {
        (offset.saturating_add(i64::from(self.each / 2)) / i64::from(self.each)) as u64
    }

    /// The offset nearest to this one that shows `row`.
    pub fn revealing(self, row: u64, offset: i64) -> i64 {
        let top = self.offset_of(row);
        self.clamped(offset.max(top.saturating_add((self.each - self.view).into())).min(top))
    }

    pub fn in_view(self, offset: i64) -> Range<u64> {
        let first = (offset / i64::from(self.each)) as u64;
        first.min(self.count)..(first + (self.view / self.each + 2) as u64).min(self.count)
    }

    /// The rows to render. The range moves a few rows at a time, so that scrolling seldom changes it.
    pub fn rendered(self, offset: i64) -> Range<u64> {
        const STEP: u64 = 4;
        let first = (self.in_view(offset).start.saturating_sub(2) / STEP * STEP).min(self.count);
        first..(first + (self.view.max(20 * ROW) / self.each) as u64 + 2 * STEP + 2).min(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_any_table_can_be_reached_by_the_scroll_bar() {
        for count in [1, 30, 1000, 5_000_000, 90_000_000_000] {
            let rows = Rows { count, each: ROW, view: 400 };
            let end = rows.offset_at((rows.height() - 400).max(0));

            assert_eq!((rows.offset_at(0), end), (0, rows.revealing(count - 1, 0)));
            assert!(rows.rendered(end).contains(&(count - 1)));
            assert_eq!(rows.scroll_at(end), (rows.height() - 400).max(0));
        }
    }

    #[test]
    fn wide_columns_get_the_spare_room() {
        assert_eq!(fitted(&[100, 900], 700), [100, 600]);
        assert_eq!(fitted(&[100, 900], 200), [100, 300]);
        assert_eq!(fitted(&[100, 900], 2000), [100, 900]);
    }
}
