//! What the first screen needs of a table, and its columns.

use super::differences::differences_view;
use super::summary::summary_of_columns;
use crate::engine::format::Schema;
use crate::engine::scan::Relation;
use crate::engine::table::{DifferingRows, JoinedTable, Member};
use crate::engine::value::Said;
use crate::model::Format::Plain;
use crate::model::{Origin, Summary, Table, TableFacts, TableFormat, View};

/// Of the files that cannot be read, this many are named on the first screen.
const NAMED_FILES: usize = 3;

fn meanings(columns: &[Member]) -> Vec<Said> {
    let kinds = columns.iter().flat_map(|column| column.kind.leaves());
    kinds.map(|kind| Said { meaning: kind.meaning.clone(), ..Said::default() }).collect()
}

pub fn table_summary(name: &str, format: TableFormat, table: &JoinedTable) -> Summary {
    let snapshot = table.snapshot();
    let obstacles: Vec<_> =
        (0..table.schema().leaves.len()).map(|leaf| table.obstacle(leaf).map(str::to_owned)).collect();
    let facts = TableFacts {
        format,
        version: snapshot.version,
        previous: snapshot.previous,
        is_latest: snapshot.is_latest,
        files: snapshot.parts.len() as u64,
        unreadable_files: snapshot.unreadable.len() as u64,
    };
    Summary {
        size: table.size(),
        rows: table.rows(),
        problems: snapshot.unreadable.iter().take(NAMED_FILES).chain(&snapshot.doubt).cloned().collect(),
        origin: Origin::Table(facts),
        ..summary_of_columns(name, table.schema(), &obstacles, &meanings(&snapshot.columns))
    }
}

pub fn differences_summary(name: &str, rows: &DifferingRows) -> Summary {
    let obstacles = vec![None; rows.schema().leaves.len()];
    Summary {
        size: rows.sides().iter().map(JoinedTable::size).fold(0, u64::saturating_add),
        rows: rows.rows(),
        origin: Origin::Differences(Box::new(rows.counts().clone()), differences_view(rows.counts())),
        ..summary_of_columns(name, rows.schema(), &obstacles, &meanings(rows.columns()))
    }
}

pub fn table_schema_view(table: &JoinedTable) -> View {
    let Schema { fields, columns: shapes, .. } = table.schema();
    let columns = &table.snapshot().columns;
    let headers = ["Name", "Type", "Support", "Values from", "Field id", "Called in the files"];
    let mut catalog = Table::new("Schema catalog", &headers.map(|header| (header, Plain)));
    let mut constant_in = vec![0; columns.len()];
    table.parts().iter().flat_map(|part| &part.constants).for_each(|(column, _)| constant_in[*column] += 1);
    for field in fields {
        let obstacle = field.leaves.clone().find_map(|leaf| table.obstacle(leaf));
        let source = match constant_in[field.column] {
            0 => "the files",
            parts if parts == table.parts().len() => "the partition",
            _ => "the partition or the files",
        };
        let top_level = Some(&columns[field.column]).filter(|_| field.route.is_empty());
        catalog.depths.push(field.route.len() as u8);
        let mut row = catalog.row();
        row.cell(&field.name).cell(&field.type_label);
        row.cell(obstacle.map_or("Supported".to_owned(), |why| format!("Unsupported: {why}"))).cell(source);
        row.cell(top_level.and(shapes[field.column].field_id));
        row.cell(top_level.and_then(|column| column.stored_names.iter().find(|name| **name != column.name)));
    }
    catalog.without_blank_columns_after(4).into()
}
