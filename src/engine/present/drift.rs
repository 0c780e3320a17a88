//! The majority schema, and how each group of other files differs from it.

use std::collections::BTreeSet;

use crate::engine::table::{Change, Dataset, SchemaGroup, schema_groups};
use crate::model::Format::{Count, Plain};
use crate::model::units::{count, counted, join};
use crate::model::{Place, Table, View};

/// Differences beyond this many rows are left out, so that thousands of unrelated files stay cheap.
const LISTED: usize = 50_000;
const NAMED_DIFFERENCES: usize = 20;

pub fn change_words(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Missing => "missing",
        Change::Reordered => "reordered",
        Change::Retyped => "retyped",
        Change::Nullability => "changed in nullability",
        Change::Unit => "changed in unit",
        Change::Zone => "changed in zone",
        Change::Scale => "changed in scale",
        Change::Precision => "changed in precision",
        Change::Case => "renamed by case",
    }
}

fn effect_on_readers(change: Change) -> &'static str {
    match change {
        Change::Added => "A reader that takes its schema from another file drops this column or fails.",
        Change::Missing => "A reader fills these rows with nulls or fails.",
        Change::Reordered => "A reader that matches columns by position mixes them up or fails.",
        Change::Retyped => "A reader fails, or casts to the first file's type, which can round values silently.",
        Change::Nullability => "Most readers cope; a strict concatenation fails.",
        Change::Unit => "A reader fails, or casts and loses the finer digits.",
        Change::Zone => "A reader fails, or takes local times for UTC, so that times shift.",
        Change::Scale => "A reader fails, or rounds to the first file's scale.",
        Change::Precision => "A reader fails on the type, or on values that do not fit the narrower one.",
        Change::Case => "Spark and DuckDB ignore case; pyarrow and polars see two different columns.",
    }
}

pub fn drift_view(dataset: &Dataset) -> View {
    let groups = schema_groups(dataset);
    let mut view = View::default();
    let Some((majority, outliers)) = groups.split_first() else {
        view.text("No file has been read, so there is no schema to compare.");
        return view;
    };
    let columns = [
        ("File", Plain),
        ("Column", Plain),
        ("Difference", Plain),
        ("Majority has", Plain),
        ("This file has", Plain),
        ("Group", Count),
        ("What it does to a reader", Plain),
    ];
    let mut files = Table::new("Outlier files", &columns);
    let mut summary = Table::new(
        "Outlier groups",
        &[("Group", Count), ("Files", Count), ("Differences", Plain), ("First file", Plain)],
    );
    let mut changes = BTreeSet::new();
    for (group, SchemaGroup { outline, parts, .. }) in (1usize..).zip(outliers) {
        let differences = majority.outline.differences(outline);
        changes.extend(differences.iter().map(|difference| difference.change));
        let described = join(
            differences
                .iter()
                .take(NAMED_DIFFERENCES)
                .map(|difference| format!("{} {}", difference.path, change_words(difference.change))),
        );
        summary
            .row()
            .cell(group)
            .cell(parts.len())
            .cell(described)
            .cell(&parts[0].name.path)
            .link(Place::File(parts[0].name.position));
        for (part, difference) in parts
            .iter()
            .flat_map(|part| differences.iter().map(move |difference| (part, difference)))
            .take(LISTED.saturating_sub(files.rows))
        {
            let mut row = files.row();
            row.cell(&part.name.path)
                .cell(&difference.path)
                .cell(change_words(difference.change))
                .cell(&difference.sides[0])
                .cell(&difference.sides[1]);
            row.cell(group).cell(effect_on_readers(difference.change)).link(Place::File(part.name.position));
        }
    }
    let drifting = outliers.iter().map(|group| group.parts.len() as u64).sum::<u64>();
    let all = dataset.readable().count() as u64;
    if outliers.is_empty() {
        view.verdict(format!("No drift: one schema in {}.", counted(all, "readable file")));
    } else {
        let verb = if drifting == 1 { "differs" } else { "differ" };
        view.verdict(format!(
            "{} of {} {verb} from the majority schema, in {}.",
            count(drifting),
            counted(all, "file"),
            counted(outliers.len() as u64, "group")
        ));
        if files.rows > summary.rows {
            view.table(summary);
        }
        if files.rows == LISTED {
            view.text(format!("Only the first {} differences are listed.", count(LISTED as u64)));
        }
        view.table(files);
        changes.into_iter().for_each(|change| {
            _ = view.text(format!("Where a column is {}: {}", change_words(change), effect_on_readers(change)))
        });
    }
    let mut schema = Table::new("Majority schema", &[("Column", Plain), ("Type", Plain), ("Nullability", Plain)]);
    for (path, label, is_nullable) in majority.outline.fields() {
        schema.row().cell(path).cell(label).cell(if is_nullable { "optional" } else { "required" });
    }
    view.heading(format!("Majority schema, in {}", counted(majority.parts.len() as u64, "file"))).table(schema);
    view
}
