//! The same rows of two files, with the cells that differ marked.

use std::collections::HashMap;
use std::ops::Range;

use parquet::basic::Type as Physical;

use crate::engine::Result;
use crate::engine::format::{Annotation, Form, Shape, ValueKind};
use crate::engine::pages::PageStore;
use crate::engine::scan::{RowReader, read_window};
use crate::engine::value::{Order, Ordered};
use crate::model::units::{count, counted};
use crate::model::{Cell, Cells, Column, ColumnOrigin, FieldId, InspectError, Kind, RowWindow};

pub const MOST_COMPARED_COLUMNS: usize = 200;

/// A number as all its decimal digits. A float's shortest spelling only stands for them.
fn exact_digits(cell: Cell, kind: &ValueKind) -> Option<String> {
    let text = cell.text();
    let digits = match kind.physical {
        _ if !kind.is_float() => text.into_owned(),
        Physical::DOUBLE => format!("{:.1074}", text.parse::<f64>().ok()?),
        _ => format!("{:.149}", text.parse::<f32>().ok()?),
    };
    Some(match without_trailing_zeros(&digits) {
        "-0" => "0".to_owned(),
        digits => digits.to_owned(),
    })
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// Whether two values are exactly the same number, time or bytes, whatever their types. The two zeros are one number.
pub fn same_scalar([a, b]: [Cell; 2], kinds: [&ValueKind; 2]) -> bool {
    let is_string =
        |side: usize| kinds[side].order() == Some(Order::Bytes) && kinds[side].annotation != Annotation::Uuid;
    match () {
        () if a == b && kinds[0] == kinds[1] => true,
        () if a.is_number() && b.is_number() => exact_digits(a, kinds[0]) == exact_digits(b, kinds[1]),
        () if is_string(0) && is_string(1) => a.bytes() == b.bytes(),
        () if kinds.iter().all(|kind| kind.is_temporal()) => {
            let a = a.text();
            let b = b.text();
            // INT96 does not say whether it is in UTC.
            let zones_agree =
                a.ends_with('Z') == b.ends_with('Z') || kinds.iter().any(|kind| kind.physical == Physical::INT96);
            zones_agree
                && without_trailing_zeros(a.trim_end_matches('Z')) == without_trailing_zeros(b.trim_end_matches('Z'))
        }
        () => a == b && kinds[0].is_temporal() == kinds[1].is_temporal(),
    }
}

fn same(files: [&PageStore; 2], shapes: [&Shape; 2], [a, b]: [Cell; 2]) -> bool {
    match (&shapes[0].form, &shapes[1].form) {
        _ if a.is_null() || b.is_null() => a == b,
        (Form::Leaf, Form::Leaf) => {
            same_scalar([a, b], [0, 1].map(|side| &files[side].metadata().leaf(shapes[side].leaves.start).kind))
        }
        (Form::List { item: first, .. }, Form::List { item: second, .. }) => {
            a.items().count() == b.items().count()
                && a.items().zip(b.items()).all(|(a, b)| same(files, [first, second], [a, b]))
        }
        (Form::Struct(first), Form::Struct(second)) if a.kind() == Kind::Object && first.len() == second.len() => {
            let theirs: HashMap<_, _> =
                second.iter().zip(b.entries()).map(|((name, shape), (_, b))| (name, (shape, b))).collect();
            first.iter().zip(a.entries()).all(|((name, shape), (_, a))| {
                theirs.get(name).is_some_and(|&(other, b)| same(files, [shape, other], [a, b]))
            })
        }
        _ => a == b,
    }
}

/// The positions at which two columns differ.
fn differing(files: [&PageStore; 2], shapes: [&Shape; 2], [a, b]: [&Cells; 2]) -> impl Iterator<Item = u32> {
    (0..).zip(a.iter().zip(b.iter())).filter(move |(_, (a, b))| !same(files, shapes, [*a, *b])).map(|(row, _)| row)
}

/// As [`differing`], for values too large to hold together: they are read again, a few at a time.
async fn differing_whole(
    files: [&PageStore; 2],
    fields: [FieldId; 2],
    shapes: [&Shape; 2],
    rows: Range<u64>,
) -> Result<Vec<u32>> {
    let mut reader = RowReader::new(files.into_iter().zip(fields), rows.into())?;
    let mut marked = Vec::new();
    let mut done = 0;
    while let Some(table) = reader.next().await? {
        let cells = [&table.columns[0].cells, &table.columns[1].cells];
        marked.extend(differing(files, shapes, cells).map(|row| done + row));
        done += table.rows as u32;
    }
    Ok(marked)
}

/// The top-level columns of the first file, each with the second's of that name, or of that name but for case.
fn shared_columns(files: [&PageStore; 2]) -> Vec<[FieldId; 2]> {
    let [first, second] = files
        .map(|file| file.metadata().schema().fields.iter().enumerate().filter(|(_, field)| field.route.is_empty()));
    let mut unpaired: HashMap<_, _> = second.clone().map(|(id, field)| (field.name.as_str(), id)).collect();
    let exact: Vec<_> = first.clone().map(|(_, field)| unpaired.remove(field.name.as_str())).collect();
    let rest = second.rev().filter(|(_, field)| unpaired.contains_key(field.name.as_str()));
    let mut folded: HashMap<_, _> = rest.map(|(id, field)| (field.name.to_lowercase(), id)).collect();
    let pairs = first.zip(exact).filter_map(|((id, field), exact)| {
        Some([id, exact.or_else(|| folded.remove(&field.name.to_lowercase()))?].map(FieldId))
    });
    pairs.take(MOST_COMPARED_COLUMNS + 1).collect()
}

/// The same rows of the columns that two files share.
pub struct RowComparison {
    pub rows: Range<u64>,
    /// Each file's column, with the cells that differ marked. None is marked if either failed.
    pub pairs: Vec<[Column; 2]>,
    pub has_more_columns: bool,
}

pub async fn compare_rows(files: [&PageStore; 2], window: RowWindow) -> Result<RowComparison> {
    let mut shared = shared_columns(files);
    if shared.is_empty() {
        return Err(InspectError::Invalid("the files have no column name in common".to_owned()));
    }
    let has_more_columns = shared.len() > MOST_COMPARED_COLUMNS;
    shared.truncate(MOST_COMPARED_COLUMNS);
    let rows = shared_rows(files, window)?;
    let read = async |side: usize| {
        let fields: Vec<_> = shared.iter().map(|pair| pair[side]).collect();
        read_window(files[side], &fields, &rows.clone().into(), &[]).await.map(|window| window.table.columns)
    };
    let mut pairs: Vec<[Column; 2]> = read(0).await?.into_iter().zip(read(1).await?).map(Into::into).collect();
    for (columns, fields) in pairs.iter_mut().zip(shared) {
        let shapes = [0, 1].map(|side| {
            let schema = files[side].metadata().schema();
            &schema.columns[schema.fields[fields[side].0].column]
        });
        let marked = match () {
            () if columns.iter().any(|column| column.failure.is_some()) => Vec::new(),
            () if columns.iter().all(|column| column.cells.are_whole()) => {
                differing(files, shapes, [&columns[0].cells, &columns[1].cells]).collect()
            }
            () => differing_whole(files, fields, shapes, rows.clone()).await?,
        };
        for (side, column) in columns.iter_mut().enumerate() {
            column.marked = marked.clone();
            column.origin = Some(ColumnOrigin { side, field: fields[side] });
        }
    }
    Ok(RowComparison { rows, pairs, has_more_columns })
}

fn shared_rows(files: [&PageStore; 2], window: RowWindow) -> Result<Range<u64>> {
    let first = window.first();
    let total = files[0].metadata().rows().min(files[1].metadata().rows());
    if first >= total {
        let rows = counted(total, "row");
        return Err(InspectError::Invalid(format!(
            "row {} is beyond the shorter file, which has {rows}",
            count(first)
        )));
    }
    Ok(first..total.min(first + window.rows()))
}
