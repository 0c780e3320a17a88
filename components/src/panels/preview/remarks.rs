//! What there is to say about the columns of the rows on show.

use leptos::prelude::*;
use parquet_inspector::model::{InspectError, units};

use super::sheet::FileSheet;
use crate::ui::{Scope, alert, fresh, note};

const LISTED_FAILURES: usize = 4;
const NAMED_COLUMNS: usize = 40;
const LISTED_WARNINGS: usize = 20;

#[derive(Clone, Default, PartialEq)]
struct Remarks {
    /// With each column's name.
    failures: Vec<(String, InspectError)>,
    warnings: Vec<String>,
}

pub fn remarks(scope: Scope, sheet: FileSheet) -> AnyView {
    let inspector = sheet.inspector;
    let remarks = Memo::new(move |_| {
        let of_window = inspector.previews.main.answer();
        let previews = of_window
            .map_or_else(|| sheet.pieces.previews_with(inspector.window().get().first()), |preview| vec![preview]);
        let selection = inspector.selection().get();
        let mut remarks = Remarks::default();
        let mut seen = std::collections::HashSet::new();
        for preview in &previews {
            let columns = preview.fields.iter().zip(&preview.table.columns);
            let columns = columns.filter(|(field, _)| selection.binary_search(field).is_ok() && seen.insert(**field));
            remarks
                .failures
                .extend(columns.filter_map(|(_, column)| Some((column.name.clone(), column.failure.clone()?))));
        }
        remarks
            .warnings
            .extend(previews.iter().take(1).flat_map(|preview| preview.warnings.iter().take(LISTED_WARNINGS).cloned()));
        remarks
    });
    fresh(move || {
        Some(remarks.get()).filter(|remarks| *remarks != Remarks::default()).map(|remarks| told(scope, &remarks))
    })
}

fn told(scope: Scope, remarks: &Remarks) -> AnyView {
    let about = |is_locked: bool, class, sentence: fn(String) -> String| {
        let failed = remarks.failures.iter().filter(|(_, error)| error.is_locked() == is_locked);
        let names: Vec<_> = failed.map(|(name, _)| name.as_str()).collect();
        let start = sentence(units::counted(names.len() as u64, "column"));
        (!names.is_empty())
            .then(|| note(class, format!("{start}: {}.", names[..names.len().min(NAMED_COLUMNS)].join(", "))))
    };
    let left_out = about(false, "pqi-text", |columns| format!("Exports and copy leave out {columns} that failed"));
    let locked = about(true, "pqi-alert pqi-note", |columns| {
        format!("Encrypted values need their keys. Exports and copy leave out {columns}")
    });
    let failures: Vec<_> = remarks.failures.iter().map(|(_, error)| error).filter(|error| !error.is_locked()).collect();
    let alerts = |errors: &[&InspectError]| errors.iter().map(|error| alert(scope, error, None)).collect_view();
    let (first, rest) = failures.split_at(failures.len().min(LISTED_FAILURES));
    let rest = (!rest.is_empty()).then(|| view! { <details class="pqi-fold"><summary>{format!("{} more failed", rest.len())}</summary><div class="pqi-inside">{alerts(rest)}</div></details> });
    let warnings = remarks.warnings.iter().map(|warning| note("pqi-alert pqi-note", warning)).collect_view();
    view! { <div class="pqi-stack pqi-remarks" tabindex="0" role="group" aria-label="About these rows">{alerts(first)} {rest} {left_out} {locked} {warnings}</div> }.into_any()
}
