//! A window of rows, with a warning for each column that is not shown as its type promises.

use std::sync::Arc;

use super::schema::ignored_annotation;
use crate::engine::format::Schema;
use crate::engine::scan::Window;
use crate::model::units::counted;
use crate::model::{FieldId, Preview};

pub fn preview_of(schema: &Schema, fields: &[FieldId], window: Window) -> Preview {
    let mut warnings = Vec::new();
    for ((id, column), demoted) in fields.iter().zip(&window.table.columns).zip(window.demoted) {
        if column.failure.is_some() {
            continue;
        }
        let name = &column.name;
        if demoted > 0 {
            let values = counted(demoted, "value");
            warnings.push(format!(
                "Column “{name}” has {values} not valid for its type (text must be UTF-8), shown as bytes."
            ));
        }
        let ignored = schema.fields[id.0].leaves.clone().filter_map(|leaf| ignored_annotation(schema, leaf));
        warnings.extend(ignored.map(|reason| format!("Column “{name}”: {reason}.")));
    }
    Preview { fields: fields.to_vec(), table: Arc::new(window.table), warnings }
}
