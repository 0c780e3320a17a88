//! Tables as JSON, CSV and tab-separated text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::append::has_any;
use super::cells::write_json_text;
use super::{Cell, Cells, Column, FieldId, Kind, Listing, PreviewRequest, Table, append};

/// What to do with text that a spreadsheet would run as a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Formulas {
    /// Put an apostrophe before it.
    #[default]
    Guard,
    /// Leave it as it is.
    Keep,
}

/// The text that rows are written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportFormat {
    /// CSV with a header. Null and empty text are both an empty field.
    Csv(Formulas),
    /// As CSV, after a byte order mark, without which Excel does not take it for UTF-8.
    ExcelCsv(Formulas),
    /// One JSON object to a line.
    JsonLines,
    /// A JSON array of objects, one to a line.
    Json,
    /// As CSV with tabs, which spreadsheets split when pasted.
    Tsv(Formulas),
}

impl ExportFormat {
    /// What the name of such a file ends with, after the dot.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Csv(_) | Self::ExcelCsv(_) => "csv",
            Self::JsonLines => "jsonl",
            Self::Json => "json",
            Self::Tsv(_) => "tsv",
        }
    }

    /// The MIME type.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv(_) | Self::ExcelCsv(_) => "text/csv;charset=utf-8",
            Self::JsonLines => "application/jsonl",
            Self::Json => "application/json",
            Self::Tsv(_) => "text/tab-separated-values;charset=utf-8",
        }
    }
}

/// Any number of rows to export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    /// The columns.
    pub fields: Vec<FieldId>,
    /// Zero-based positions among the rows of the listing. A range that passes the end gives the remaining rows.
    pub rows: Range<u64>,
    /// Which rows there are, and in which order.
    pub listing: Listing,
    /// The format.
    pub format: ExportFormat,
}

impl ExportRequest {
    /// Asks for these columns and rows of the file.
    pub fn new(fields: Vec<FieldId>, rows: Range<u64>, format: ExportFormat) -> Self {
        Self { fields, rows, listing: Listing::default(), format }
    }
}

/// The whole values of a table that holds only the starts of some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnsExport {
    /// Each column's name, and where its values are.
    pub columns: Vec<(String, FieldId)>,
    /// Zero-based row positions, of which no two are the same.
    pub rows: Vec<u64>,
    /// The format.
    pub format: ExportFormat,
}

/// What the report holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportOptions {
    /// The rows to include.
    pub preview: Option<PreviewRequest>,
    /// Leaves out rows, bounds and metadata values, for sharing.
    pub omit_values: bool,
}

/// What there is to say about a finished export.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    /// How many fields got an apostrophe.
    pub guarded: u64,
    /// The columns with values that are not valid for their type, which were written as bytes.
    pub as_bytes: Vec<String>,
    /// How many files of a table cannot be read. With any, this is incomplete.
    pub unreadable_files: u64,
}

/// Writes the [readable](Table::readable) columns of a table, or of several with the same columns.
pub struct TableWriter {
    format: ExportFormat,
    /// For the formats that are not JSON.
    csv: Option<csv_core::Writer>,
    /// For JSON: what comes before each value.
    keys: Vec<Vec<u8>>,
    has_rows: bool,
    guarded: u64,
}

impl TableWriter {
    /// Appends what comes before the rows.
    pub fn begin(table: &Table, format: ExportFormat, out: &mut Vec<u8>) -> Self {
        let mut writer = Self { format, csv: delimited(format), keys: Vec::new(), has_rows: false, guarded: 0 };
        if matches!(format, ExportFormat::ExcelCsv(_)) {
            out.extend("\u{feff}".as_bytes());
        }
        if writer.csv.is_some() {
            let mut names = Cells::default();
            table.readable().for_each(|column| names.push_text(&column.name));
            writer.write_record(&mut names.iter(), out);
            return writer;
        }
        for column in table.readable() {
            let mut key = if writer.keys.is_empty() { Vec::new() } else { vec![b','] };
            write_json_text(&mut key, &column.name);
            key.push(b':');
            writer.keys.push(key);
        }
        if format == ExportFormat::Json {
            out.push(b'[');
        }
        writer
    }

    /// For rows that follow those of another writer.
    pub fn resume(table: &Table, format: ExportFormat) -> Self {
        Self { has_rows: true, guarded: 0, ..Self::begin(table, format, &mut Vec::new()) }
    }

    /// Appends these rows.
    pub fn write_rows(&mut self, table: &Table, rows: impl Iterator<Item = usize>, out: &mut Vec<u8>) {
        let columns: Vec<_> = table.readable().map(|column| &column.cells).collect();
        if self.csv.is_some() {
            return rows.for_each(|row| self.write_record(&mut columns.iter().map(|cells| cells.get(row)), out));
        }
        rows.for_each(|row| self.write_object(&columns, row, out));
    }

    /// Appends what comes after the rows, and gives how many fields got an apostrophe.
    pub fn end(self, out: &mut Vec<u8>) -> u64 {
        if self.format == ExportFormat::Json {
            out.extend(b"\n]\n");
        }
        self.guarded
    }

    fn write_object(&mut self, columns: &[&Cells], row: usize, out: &mut Vec<u8>) {
        let (before, after): (&[u8], &[u8]) = match self.format {
            ExportFormat::Json if self.has_rows => (b",\n{", b"}"),
            ExportFormat::Json => (b"\n{", b"}"),
            _ => (b"{", b"}\n"),
        };
        self.has_rows = true;
        out.extend(before);
        for (key, cells) in self.keys.iter().zip(columns) {
            append(out, key);
            cells.get(row).write_json(out);
        }
        out.extend(after);
    }

    fn write_record<'a>(&mut self, cells: &mut impl Iterator<Item = Cell<'a>>, out: &mut Vec<u8>) {
        let Some(csv) = &self.csv else { return };
        let start = out.len();
        for cell in cells {
            if cell.is_number() || is_plain_text(cell) {
                append(out, cell.bytes());
            } else {
                let text = cell.text();
                let guarded = guard(self.format, &text);
                self.guarded += u64::from(guarded.is_some());
                write_field(csv, guarded.as_deref().unwrap_or(&text).as_bytes(), out);
            }
            out.push(csv.get_delimiter());
        }
        out.truncate(start.max(out.len().saturating_sub(1)));
        // Readers would skip an empty line.
        append(out, if out.len() == start { b"\"\"\r\n" } else { b"\r\n" });
    }
}

fn delimited(format: ExportFormat) -> Option<csv_core::Writer> {
    let delimiter = match format {
        ExportFormat::Csv(_) | ExportFormat::ExcelCsv(_) => b',',
        ExportFormat::Tsv(_) => b'\t',
        ExportFormat::JsonLines | ExportFormat::Json => return None,
    };
    Some(csv_core::WriterBuilder::new().delimiter(delimiter).terminator(csv_core::Terminator::CRLF).build())
}

fn write_field(csv: &csv_core::Writer, field: &[u8], out: &mut Vec<u8>) {
    if csv.should_quote(field) { write_quoted(csv.get_quote(), field, out) } else { append(out, field) }
}

fn write_quoted(quote: u8, field: &[u8], out: &mut Vec<u8>) {
    let start = out.len() + 1;
    // The first and the last of these stay.
    out.resize(start + field.len() + memchr::memchr_iter(quote, field).count() + 1, quote);
    csv_core::quote(field, &mut out[start..], quote, quote, true);
}

/// Whether its bytes are its text, and nothing in them needs quotes or could start a formula.
#[inline(always)]
fn is_plain_text(cell: Cell) -> bool {
    let bytes = cell.bytes();
    matches!(cell.kind(), Kind::Null | Kind::Bool | Kind::Text)
        && bytes.first().is_none_or(u8::is_ascii_alphanumeric)
        && !has_any(bytes, |byte| (byte < b' ') | (byte == b'"') | (byte == b',') | (byte == b';'))
}

fn guard(format: ExportFormat, text: &str) -> Option<String> {
    match format {
        ExportFormat::Csv(Formulas::Guard) | ExportFormat::ExcelCsv(Formulas::Guard) => guard_for_csv(text),
        ExportFormat::Tsv(Formulas::Guard) => is_formula(text).then(|| format!("'{text}")),
        _ => None,
    }
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Where the decimal mark is a comma, a spreadsheet takes no notice of our quotes. Each semicolon then starts a cell,
/// and so does each line break.
fn guard_for_csv(text: &str) -> Option<String> {
    const BREAKS: [char; 3] = [';', '\n', '\r'];
    if !has_any(text.as_bytes(), |byte| BREAKS.iter().fold(false, |found, mark| found | (byte == *mark as u8))) {
        return is_formula(text).then(|| format!("'{text}"));
    }
    let mut guarded = String::with_capacity(text.len());
    for cell in text.split_inclusive(BREAKS) {
        let content = cell.trim_matches(['"', '\n', '\r']).trim_start();
        let needs_guard = match guarded.chars().next_back() {
            None => is_formula(text),
            Some(';') => is_formula(content),
            // An item of a list in prose calls nothing.
            Some(_) => is_formula(content) && (!content.starts_with("- ") || content.contains(['(', '|'])),
        };
        guarded.extend([if needs_guard { "'" } else { "" }, cell]);
    }
    (guarded.len() > text.len()).then_some(guarded)
}

impl Table {
    /// The columns whose values are all here. That leaves out those that failed, and those that hold only the
    /// starts of large values.
    pub fn readable(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.failure.is_none() && column.cells.are_whole())
    }

    /// Whether no cell holds only the start of its value.
    pub fn is_whole(&self) -> bool {
        self.columns.iter().all(|column| column.cells.are_whole())
    }

    /// The request that writes a file's rows whole, without the columns that failed.
    pub fn whole_export(&self, format: ExportFormat) -> Option<ColumnsExport> {
        let read = self.columns.iter().filter(|column| column.failure.is_none());
        let columns = read.map(|column| Some((column.name.clone(), column.origin?))).collect::<Option<_>>()?;
        Some(ColumnsExport {
            columns,
            rows: (0..self.rows).map(|row| self.position(row)).collect::<Option<_>>()?,
            format,
        })
    }

    /// The [readable](Self::readable) columns as a JSON array of objects, one to a line.
    pub fn to_json(&self) -> String {
        self.to_text(ExportFormat::Json)
    }

    /// The [readable](Self::readable) columns as CSV with a header.
    pub fn to_csv(&self, formulas: Formulas) -> String {
        self.to_text(ExportFormat::Csv(formulas))
    }

    fn to_text(&self, format: ExportFormat) -> String {
        let mut text = Vec::new();
        let mut writer = TableWriter::begin(self, format, &mut text);
        writer.write_rows(self, 0..self.rows, &mut text);
        writer.end(&mut text);
        String::from_utf8(text).unwrap_or_default()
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
    fn a_formula_after_a_semicolon_or_a_line_break_is_guarded() {
        assert_eq!(guard_for_csv("a;=1+1; @b;\"=2").as_deref(), Some("a;'=1+1;' @b;'\"=2"));
        assert_eq!(guard_for_csv("int a;\nint b; c-d\n- item"), None);
        assert_eq!(guard_for_csv("x\r\n=1+1;").as_deref(), Some("x\r\n'=1+1;"));
    }

    #[test]
    fn csv_for_excel_differs_only_by_its_mark() {
        let marked = table().to_text(ExportFormat::ExcelCsv(Formulas::Guard));

        assert_eq!(marked.strip_prefix('\u{feff}'), Some(&*table().to_csv(Formulas::Guard)));
    }

    #[test]
    fn json_leaves_a_failed_column_out() {
        let json = table().to_json();

        assert!(json.starts_with("[\n{\"=name\":\" =1+1\",\"n\":-5},\n"));
        assert!(json.ends_with(",\n{\"=name\":\"\",\"n\":null}\n]\n"));
        assert_eq!(Table::default().to_json(), "[\n]\n");
    }
}
