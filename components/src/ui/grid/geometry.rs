//! Where the grid's rows and columns lie, in pixels.

use std::ops::Range;

use parquet_inspector::model::{Column, Format, Table, units};

pub const ROW: i32 = 28;
pub const INDENT: i32 = 15;
pub const NARROWEST: i32 = 48;
const WIDEST_AT_FIRST: i32 = 300;
/// What a header needs for its sketch.
pub const SKETCH: i32 = 22;
const NARROWEST_SKETCH: i32 = 84;
const FUNNEL: i32 = 14;
const PADDING: i32 = 24;
/// Browsers cap an element's height, so a taller table scrolls faster than its scroll bar.
const TALLEST: i64 = 15_000_000;

pub fn header_height(table: &Table) -> i32 {
    if table.columns.iter().any(|column| !column.type_label.is_empty()) { 44 } else { 32 }
}

/// The width of the column that stays in view with row numbers or preview buttons; 0 if there is none.
pub fn gutter_width(table: &Table) -> i32 {
    match table.positions.iter().copied().max().or(table.position(table.rows)) {
        Some(last) => units::count(last).len().max("Row ".len()) as i32 * 8 + 18,
        None if table.jumps.is_empty() => 0,
        None => 104,
    }
}

/// An estimate, since measuring text would need a layout for each sample.
fn width_of(text: &str, is_monospace: bool) -> i32 {
    let tenths = |c: char| match c {
        '\u{1100}'.. => 130,
        _ if is_monospace => 76,
        'm' | 'w' | '%' => 112,
        'A'..='Z' => 88,
        '0'..='9' => 83,
        ' ' | ',' | '.' | 'i' | 'l' | '(' | ')' => 42,
        _ => 76,
    };
    text.chars().take(120).map(tenths).sum::<i32>() / 10
}

/// What each column would need, judged by rows from all over the table.
pub fn wanted_widths(table: &Table, has_tools: bool) -> Vec<i32> {
    let samples = (4000 / table.columns.len().max(1)).clamp(2, 100);
    let rows = (0..table.rows).step_by(table.rows.div_ceil(samples).max(1)).chain(table.rows.checked_sub(1));
    let wanted = |(index, column): (usize, &Column)| {
        let indent =
            |row: usize| if index == 0 { INDENT * i32::from(table.depths.get(row).copied().unwrap_or(0)) } else { 0 };
        let width = |row| match column.display(row, 120) {
            text if text.is_empty() && column.format == Format::Data => {
                if column.cells.get(row).is_null() {
                    40
                } else {
                    84
                }
            }
            text => width_of(&text, matches!(column.format, Format::Data | Format::Bound)) + indent(row),
        };
        let header =
            (width_of(crate::ui::named(&column.name), false) + 10).max(column.type_label.len() as i32 * 67 / 10);
        let header = if has_tools { (header + FUNNEL).max(NARROWEST_SKETCH) } else { header };
        let bar = if column.format == Format::Share { 40 } else { 0 };
        (rows.clone().map(width).max().unwrap_or(0) + bar).max(header).max(NARROWEST) + PADDING
    };
    table.columns.iter().enumerate().map(wanted).collect()
}

/// Cuts wide columns, but only as far as the room demands.
pub fn fitted(wanted: &[i32], room: i32) -> Vec<i32> {
    let cut = |width: &i32| (*width).min(WIDEST_AT_FIRST);
    let spare = room - wanted.iter().map(cut).sum::<i32>();
    let lacking = wanted.iter().map(|width| width - cut(width)).sum::<i32>();
    wanted.iter().map(|width| cut(width) + (width - cut(width)) * spare.clamp(0, lacking) / lacking.max(1)).collect()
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows {
    pub count: usize,
    /// The height that shows rows.
    pub view: i32,
}

impl Rows {
    pub fn height(self) -> i32 {
        self.true_height().min(TALLEST) as i32
    }

    fn true_height(self) -> i64 {
        self.count as i64 * i64::from(ROW)
    }

    fn scale(self) -> f64 {
        let reach = |height: i64| (height - i64::from(self.view)).max(1) as f64;
        reach(self.true_height()) / reach(self.height().into())
    }

    /// How far into the rows a scroll position is.
    pub fn offset(self, scroll: i32) -> i64 {
        (f64::from(scroll) * self.scale()) as i64
    }

    /// The scroll position nearest to `scroll` that shows `row`.
    pub fn scroll_to(self, row: usize, scroll: i32) -> i32 {
        let top = row as i64 * i64::from(ROW);
        let [latest, earliest] = [top, top + i64::from(ROW - self.view)].map(|offset| offset as f64 / self.scale());
        scroll.max(earliest.ceil() as i32).min(latest as i32)
    }

    pub fn in_view(self, scroll: i32) -> Range<usize> {
        let first = (self.offset(scroll) / i64::from(ROW)) as usize;
        let shown = (self.view.max(20 * ROW) / ROW) as usize;
        let first = (first.saturating_sub(4) / 6 * 6).min(self.count);
        first..(first + shown + 14).min(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_row_of_any_table_can_be_reached() {
        for count in [1, 30, 1000, 5_000_000] {
            let rows = Rows { count, view: 400 };
            let scroll = rows.scroll_to(count - 1, 0);

            assert!(scroll <= (rows.height() - 400).max(0) + 1);
            assert!(rows.in_view(scroll).contains(&(count - 1)));
        }
    }

    #[test]
    fn wide_columns_get_the_spare_room() {
        assert_eq!(fitted(&[100, 900], 700), [100, 600]);
        assert_eq!(fitted(&[100, 900], 200), [100, 300]);
        assert_eq!(fitted(&[100, 900], 2000), [100, 900]);
    }
}
