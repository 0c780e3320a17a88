//! Tables as JSON, CSV and tab-separated text.

use serde::{Deserialize, Serialize};

use super::cells::write_json_text;
use super::{Column, Table};

/// What to do with text that a spreadsheet would run as a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Formulas {
    /// Put an apostrophe before it.
    #[default]
    Guard,
    /// Leave it as it is.
    Keep,
}

/// Writes tables as delimited text. Null and empty text are both an empty field.
pub struct Delimited {
    delimiter: u8,
    formulas: Formulas,
    /// How many fields have got an apostrophe.
    pub guarded: u64,
}

impl Delimited {
    /// Comma-separated values.
    pub fn csv(formulas: Formulas) -> Self {
        Self { delimiter: b',', formulas, guarded: 0 }
    }

    /// Tab-separated values, which spreadsheets split when pasted.
    pub fn tsv(formulas: Formulas) -> Self {
        Self { delimiter: b'\t', ..Self::csv(formulas) }
    }

    /// Appends the header line.
    pub fn write_header(&mut self, table: &Table, out: &mut Vec<u8>) {
        let mut writer = self.writer(out);
        table.readable().for_each(|column| self.write_text(&mut writer, &column.name));
        end_record(&mut writer);
    }

    /// Appends these rows.
    pub fn write_rows(&mut self, table: &Table, rows: impl Iterator<Item = usize>, out: &mut Vec<u8>) {
        let mut writer = self.writer(out);
        for row in rows {
            for cell in table.readable().map(|column| column.cells.get(row)) {
                if cell.is_number() {
                    writer.write_field(cell.bytes()).expect(INFALLIBLE);
                } else {
                    self.write_text(&mut writer, &cell.text());
                }
            }
            end_record(&mut writer);
        }
    }

    fn writer<'a>(&self, out: &'a mut Vec<u8>) -> Writer<'a> {
        csv::WriterBuilder::new().delimiter(self.delimiter).terminator(csv::Terminator::CRLF).from_writer(out)
    }

    fn write_text(&mut self, writer: &mut Writer, text: &str) {
        if self.formulas == Formulas::Guard && is_formula(text) {
            self.guarded += 1;
            writer.write_field(format!("'{text}"))
        } else {
            writer.write_field(text)
        }
        .expect(INFALLIBLE);
    }
}

type Writer<'a> = csv::Writer<&'a mut Vec<u8>>;
const INFALLIBLE: &str = "a vector takes every write, and all records have one length";

fn end_record(writer: &mut Writer) {
    writer.write_record(None::<&[u8]>).expect(INFALLIBLE);
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

impl Table {
    /// The columns that exports hold: all that did not fail.
    pub fn readable(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.failure.is_none())
    }

    /// Appends each row as a JSON object between `before` and `after`.
    pub fn write_json_rows(&self, rows: impl Iterator<Item = usize>, [before, after]: [&str; 2], out: &mut Vec<u8>) {
        let keyed = |(index, column): (usize, &'_ Column)| {
            let mut key = if index == 0 { vec![] } else { vec![b','] };
            write_json_text(&mut key, &column.name);
            key.push(b':');
            key
        };
        let keys: Vec<_> = self.readable().enumerate().map(keyed).collect();
        for row in rows {
            out.extend(before.bytes().chain(*b"{"));
            for (key, column) in keys.iter().zip(self.readable()) {
                out.extend(key);
                column.cells.get(row).write_json(out);
            }
            out.extend(b"}".iter().chain(after.as_bytes()));
        }
    }

    /// Appends rows to a JSON array that has been opened with `[`.
    pub fn write_json_items(&self, rows: impl Iterator<Item = usize>, out: &mut Vec<u8>) {
        self.write_json_rows(rows, ["\n", ","], out);
    }

    /// Ends an array that [`Self::write_json_items`] filled.
    pub fn close_json(mut json: Vec<u8>) -> String {
        json.pop_if(|last| *last == b',');
        json.extend(b"\n]\n");
        String::from_utf8(json).unwrap_or_default()
    }

    /// All rows as a JSON array of objects, one to a line.
    pub fn to_json(&self) -> String {
        let mut json = vec![b'['];
        self.write_json_items(0..self.rows, &mut json);
        Self::close_json(json)
    }

    /// All rows as CSV with a header.
    pub fn to_csv(&self, formulas: Formulas) -> String {
        let (mut writer, mut csv) = (Delimited::csv(formulas), Vec::new());
        writer.write_header(self, &mut csv);
        writer.write_rows(self, 0..self.rows, &mut csv);
        String::from_utf8(csv).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Format, InspectError};

    fn table() -> Table {
        let mut table = Table::new("t", &[("=name", Format::Data), ("n", Format::Data), ("lost", Format::Data)]);
        table.row().cell(" =1+1").cell(-5);
        table.row().cell("a,\"b\"\nc");
        table.row().cell("");
        table.columns[2].failure = Some(InspectError::FileChanged);
        table
    }

    #[test]
    fn csv_guards_text_but_never_numbers() {
        assert_eq!(table().to_csv(Formulas::Guard), "'=name,n\r\n' =1+1,-5\r\n\"a,\"\"b\"\"\nc\",\r\n,\r\n");
        assert!(table().to_csv(Formulas::Keep).starts_with("=name,n\r\n =1+1,-5\r\n"));
    }

    #[test]
    fn json_leaves_a_failed_column_out() {
        let json = table().to_json();

        assert!(json.starts_with("[\n{\"=name\":\" =1+1\",\"n\":-5},\n"));
        assert!(json.ends_with(",\n{\"=name\":\"\",\"n\":null}\n]\n"));
        assert_eq!(Table::default().to_json(), "[\n]\n");
    }
}
