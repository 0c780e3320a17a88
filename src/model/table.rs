use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Cell, Cells, FieldId, InspectError, Kind, Needle, OwnedCell, Place, units};

/// How the grid shows a column. Exports always hold the exact value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Values from the file, where null and empty text are shown as such.
    Data,
    /// Values from the file, where null is blank, because none was recorded.
    Bound,
    /// Words or figures about the file, where null is blank.
    Plain,
    /// Whole numbers, with separators.
    Count,
    /// Byte counts, in KiB, MiB and so on.
    Size,
    /// Percentages, with a bar.
    Share,
}

/// One column of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The header, and the key in exports.
    pub name: String,
    /// The type that is shown under the header, or nothing.
    pub type_label: String,
    /// How the grid shows the values.
    pub format: Format,
    /// The values; none if the column failed.
    pub cells: Cells,
    /// Why the column has no values. Exports leave such a column out.
    pub failure: Option<InspectError>,
    /// The rows whose cell is highlighted, in order.
    pub marked: Vec<u32>,
    /// Where to fetch the whole of a value, if the rows are a file's.
    pub origin: Option<FieldId>,
}

impl Column {
    /// A column with no values yet.
    pub fn new(name: &str, format: Format) -> Self {
        Self {
            name: name.to_owned(),
            type_label: String::new(),
            format,
            cells: Cells::default(),
            failure: None,
            marked: Vec::new(),
            origin: None,
        }
    }

    /// The cell as the grid shows it, cut after `limit` characters.
    pub fn display(&self, row: usize, limit: usize) -> String {
        let cell = self.cells.get(row);
        let number = || cell.text().parse().ok();
        match self.format {
            Format::Count if cell.is_number() => number().map(units::count),
            Format::Size if cell.is_number() => number().map(units::bytes),
            Format::Share if cell.is_number() => Some(format!("{}%", cell.text())),
            _ => None,
        }
        .unwrap_or_else(|| cell.brief(limit))
    }
}

/// Rows and columns: the preview, and nearly everything else that is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The accessible name, and the stem of download names.
    pub title: String,
    /// The number of rows.
    pub rows: usize,
    /// The columns.
    pub columns: Vec<Column>,
    /// Where each row leads; empty if none does.
    pub links: Vec<Option<Place>>,
    /// The file rows that each row offers to preview; empty if none does.
    pub jumps: Vec<Option<Place>>,
    /// How deep each row lies in a tree; empty for a flat table.
    pub depths: Vec<u8>,
    /// The file position of the first row, where the rows are the file's.
    pub first_row: Option<u64>,
    /// The file position of each row; empty if they simply follow the first.
    pub positions: Vec<u64>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(title: impl Into<String>, columns: &[(&str, Format)]) -> Self {
        let columns = columns.iter().map(|(name, format)| Column::new(name, *format)).collect();
        Self { title: title.into(), columns, ..Self::default() }
    }

    /// Starts a row. Cells that are not written stay null.
    pub fn row(&mut self) -> RowWriter<'_> {
        self.rows += 1;
        RowWriter { table: self, column: 0 }
    }

    /// Removes the columns that hold nothing but nulls, except among the first `kept`.
    pub fn without_blank_columns_after(mut self, kept: usize) -> Self {
        self.columns.extract_if(kept.., |column| column.cells.iter().all(Cell::is_null)).for_each(drop);
        self
    }

    /// Where a row is in the file, if the rows are the file's.
    pub fn position(&self, row: usize) -> Option<u64> {
        self.positions.get(row).copied().or_else(|| Some(self.first_row? + row as u64))
    }

    /// Some rows of a file's table, in this order.
    pub fn pick(&self, rows: &[usize]) -> Self {
        let pick = |column: &Column| {
            let mut picked =
                Column { type_label: column.type_label.clone(), ..Column::new(&column.name, column.format) };
            match &column.failure {
                Some(failure) => picked.failure = Some(failure.clone()),
                None => rows.iter().for_each(|row| picked.cells.push_cell(column.cells.get(*row))),
            }
            let is_marked = |row: usize| column.marked.binary_search(&(row as u32)).is_ok();
            let marked = (0..).zip(rows).filter(|(_, row)| is_marked(**row)).map(|(place, _)| place).collect();
            Column { origin: column.origin, marked, ..picked }
        };
        let positions: Vec<_> = rows.iter().filter_map(|row| self.position(*row)).collect();
        Self {
            title: self.title.clone(),
            rows: rows.len(),
            columns: self.columns.iter().map(pick).collect(),
            first_row: positions.first().copied().or(self.first_row),
            positions,
            ..Self::default()
        }
    }

    /// The column with this header.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Whether any cell of `row` holds `needle`.
    pub fn row_matches(&self, row: usize, needle: &Needle) -> bool {
        let holds = |text: &[u8]| needle.find(text).is_some();
        let has_figure = needle.text().bytes().any(|byte| byte.is_ascii_digit());
        let has_separator = has_figure && needle.text().contains([',', ' ', '%', '.']);
        self.columns.iter().any(|column| {
            let cell = column.cells.get(row);
            if cell.is_number() && has_separator && holds(column.display(row, 64).as_bytes()) {
                return true;
            }
            match cell.kind() {
                Kind::Bytes | Kind::List | Kind::Object => holds(cell.text().as_bytes()),
                _ => holds(cell.bytes()),
            }
        })
    }

    /// Sorts row numbers by a column: numbers by value, then text, and nulls last either way.
    pub fn sort(&self, rows: &mut [u32], column: usize, descending: bool) {
        let Some(column) = self.columns.get(column) else { return };
        let mut keyed: Vec<_> = rows.iter().map(|&row| (SortKey::of(column.cells.get(row as usize)), row)).collect();
        keyed.sort_by(|(a, _), (b, _)| match (a, b) {
            (Some(a), Some(b)) if descending => b.compare(a),
            (Some(a), Some(b)) => a.compare(b),
            _ => a.is_none().cmp(&b.is_none()),
        });
        for (row, (_, sorted)) in rows.iter_mut().zip(keyed) {
            *row = sorted;
        }
    }
}

struct SortKey<'a> {
    /// NaN for anything but a number, which sorts it after them.
    number: f64,
    text: &'a [u8],
}

impl<'a> SortKey<'a> {
    fn of(cell: Cell<'a>) -> Option<Self> {
        // The sign of a parsed NaN is not promised, and would decide where it sorts.
        let number = cell.as_f64().filter(|number| !number.is_nan()).unwrap_or(f64::NAN);
        (!cell.is_null()).then_some(Self { number, text: cell.bytes() })
    }

    fn compare(&self, other: &Self) -> Ordering {
        // Long integers can share a double; their digits tell them apart.
        let by_digits = |a: &Self, b: &Self| {
            let whole = |key: &Self| key.text.iter().take_while(|byte| **byte != b'.').count();
            whole(a).cmp(&whole(b)).then(a.text.cmp(b.text))
        };
        self.number.total_cmp(&other.number).then_with(|| match self.number {
            number if number.is_nan() => self.text.cmp(other.text),
            number if number < 0.0 => by_digits(other, self),
            _ => by_digits(self, other),
        })
    }
}

/// Fills one row of a [`Table`] from left to right.
pub struct RowWriter<'a> {
    table: &'a mut Table,
    column: usize,
}

impl RowWriter<'_> {
    /// Writes the next cell.
    pub fn cell(&mut self, value: impl IntoCell) -> &mut Self {
        let cells = &mut self.table.columns[self.column].cells;
        value.push_to(cells);
        // Most columns about chunks repeat themselves, and a table may have a million rows to send.
        cells.share_repeat();
        self.column += 1;
        self
    }

    /// Writes `part` of `total` as a percentage with one decimal.
    pub fn share(&mut self, part: u64, total: u64) -> &mut Self {
        self.cell((total > 0).then(|| units::thousandths(part, total) as f64 / 10.0))
    }

    /// Offers to preview the file at `rows`.
    pub fn jump(&mut self, rows: Option<Place>) -> &mut Self {
        self.table.jumps.resize(self.table.rows - 1, None);
        self.table.jumps.push(rows);
        self
    }

    /// Makes the row lead to `place`.
    pub fn link(&mut self, place: impl Into<Option<Place>>) -> &mut Self {
        self.table.links.resize(self.table.rows - 1, None);
        self.table.links.push(place.into());
        self
    }
}

impl Drop for RowWriter<'_> {
    fn drop(&mut self) {
        self.table.columns[self.column..].iter_mut().for_each(|column| column.cells.push_null());
    }
}

/// A value that can be a cell.
pub trait IntoCell {
    /// Pushes exactly one value.
    fn push_to(self, cells: &mut Cells);
}

macro_rules! into_cell {
    ($kind:ident: $($type:ty),+) => {$(
        impl IntoCell for $type {
            fn push_to(self, cells: &mut Cells) {
                cells.push(Kind::$kind, itoa::Buffer::new().format(self).as_bytes());
            }
        }
    )+};
    ($($type:ty),+) => {$(
        impl IntoCell for $type {
            fn push_to(self, cells: &mut Cells) {
                cells.push_text(&self);
            }
        }
    )+};
}

into_cell!(Number: u32, u64, usize, i16, i32, i64);
into_cell!(&str, String, &String, Cow<'_, str>);

impl IntoCell for bool {
    fn push_to(self, cells: &mut Cells) {
        cells.push(Kind::Bool, if self { b"true" } else { b"false" });
    }
}

impl IntoCell for f64 {
    fn push_to(self, cells: &mut Cells) {
        cells.push(if self.is_finite() { Kind::Number } else { Kind::NotFinite }, self.to_string().as_bytes());
    }
}

impl IntoCell for Cell<'_> {
    fn push_to(self, cells: &mut Cells) {
        cells.push_cell(self);
    }
}

impl IntoCell for &OwnedCell {
    fn push_to(self, cells: &mut Cells) {
        cells.push_cell(self.cell());
    }
}

impl<T: IntoCell> IntoCell for Option<T> {
    fn push_to(self, cells: &mut Cells) {
        match self {
            Some(value) => value.push_to(cells),
            None => cells.push_null(),
        }
    }
}

/// Gives a repeated name the suffix ` (2)`, ` (3)` and so on, never taking another real name.
pub fn unique_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let real: HashSet<&str> = names.clone().collect();
    let mut uses: HashMap<&str, u32> = HashMap::new();
    let unique = |name: &'a str| {
        let uses = uses.entry(name).or_default();
        loop {
            *uses += 1;
            if *uses == 1 {
                return name.to_owned();
            }
            let candidate = format!("{name} ({uses})");
            if !real.contains(candidate.as_str()) {
                return candidate;
            }
        }
    };
    names.map(unique).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_integers_sort_exactly_and_nulls_come_last() {
        let mut table = Table::new("t", &[("n", Format::Data)]);
        table.columns[0].cells.push_null();
        for digits in ["9007199254740993", "9007199254740992", "-9007199254740992", "-9007199254740993", "10"] {
            table.columns[0].cells.push(Kind::Digits, digits.as_bytes());
        }
        let mut rows = [0, 1, 2, 3, 4, 5];

        table.sort(&mut rows, 0, false);
        assert_eq!(rows, [4, 3, 5, 2, 1, 0]);
        table.sort(&mut rows, 0, true);
        assert_eq!(rows, [1, 2, 5, 3, 4, 0]);
    }

    #[test]
    fn search_finds_what_is_shown_and_what_is_exported() {
        let mut table = Table::new("t", &[("name", Format::Plain), ("rows", Format::Count)]);
        table.row().cell("Größe").cell(12_345u64);

        for needle in ["größe", "gr", "12,345", "12345"] {
            assert!(table.row_matches(0, &Needle::new(needle).unwrap()), "{needle}");
        }
        assert!(!table.row_matches(0, &Needle::new("e1").unwrap()));
    }

    #[test]
    fn repeated_cells_are_kept_once_and_read_back_each() {
        let values = [Some("same"), Some("same"), None, None, Some("same"), Some("sam"), Some("sam"), Some("sam")];
        let mut table = Table::new("t", &[("text", Format::Plain)]);
        values.into_iter().for_each(|value| _ = table.row().cell(value));

        let cells = &table.columns[0].cells;
        assert!(cells.iter().map(|cell| cell.text()).eq(values.map(Option::unwrap_or_default)));
        assert_eq!(cells.size(), 4 * values.len() + 6 + 2 + 6 + 5);
    }

    #[test]
    fn repeated_names_never_take_a_real_one() {
        assert_eq!(unique_names(["id", "id", "id (2)", "id"].into_iter()), ["id", "id (3)", "id (2)", "id (4)"]);
    }
}
