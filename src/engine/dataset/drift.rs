//! The majority schema, and how each group of other files differs from it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::outline::Outline;
use super::{Dataset, Part};
use crate::engine::profile::join;
use crate::model::Format::{Count, Plain};
use crate::model::units::{count, counted};
use crate::model::{Place, Table, View};

/// Differences beyond this many rows are left out, so that thousands of unrelated files stay cheap.
const LISTED: usize = 50_000;

impl Dataset {
    /// The parts of each schema: the most files first, then the most rows, then the first path.
    fn schema_groups(&self) -> Vec<(&Outline, Vec<&Part>)> {
        let mut groups: HashMap<*const Outline, (&Outline, Vec<&Part>, u64)> = HashMap::new();
        for (part, facts) in self.readable() {
            let (_, parts, rows) = groups.entry(Rc::as_ptr(&facts.outline)).or_insert((&facts.outline, Vec::new(), 0));
            parts.push(part);
            *rows = rows.saturating_add(facts.rows);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|(_, parts, rows)| (std::cmp::Reverse((parts.len(), *rows)), &parts[0].path));
        groups.into_iter().map(|(outline, parts, _)| (outline, parts)).collect()
    }

    pub(super) fn drift_view(&self) -> View {
        let (groups, mut view) = (self.schema_groups(), View::default());
        let Some(((majority, majority_parts), outliers)) = groups.split_first() else {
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
        for (group, (outline, parts)) in (1usize..).zip(outliers) {
            let differences = majority.differences(outline);
            changes.extend(differences.iter().map(|difference| difference.change));
            let described = join(
                differences
                    .iter()
                    .take(20)
                    .map(|difference| format!("{} {}", difference.path, difference.change.label())),
            );
            summary
                .row()
                .cell(group)
                .cell(parts.len())
                .cell(described)
                .cell(&parts[0].path)
                .link(Place::File(parts[0].position));
            for (part, difference) in parts
                .iter()
                .flat_map(|part| differences.iter().map(move |difference| (part, difference)))
                .take(LISTED.saturating_sub(files.rows))
            {
                let mut row = files.row();
                row.cell(&part.path)
                    .cell(&difference.path)
                    .cell(difference.change.label())
                    .cell(&difference.sides[0])
                    .cell(&difference.sides[1]);
                row.cell(group).cell(difference.change.effect()).link(Place::File(part.position));
            }
        }
        let (drifting, all) =
            (outliers.iter().map(|(_, parts)| parts.len() as u64).sum::<u64>(), self.readable().count() as u64);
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
                view.hint(format!("Only the first {} differences are listed.", count(LISTED as u64)));
            }
            view.table(files);
            changes
                .into_iter()
                .for_each(|change| _ = view.text(format!("Where a column is {}: {}", change.label(), change.effect())));
        }
        let mut schema = Table::new("Majority schema", &[("Column", Plain), ("Type", Plain), ("Nullability", Plain)]);
        for (path, label, is_nullable) in majority.fields() {
            schema.row().cell(path).cell(label).cell(if is_nullable { "optional" } else { "required" });
        }
        view.heading(format!("Majority schema, in {}", counted(majority_parts.len() as u64, "file"))).table(schema);
        view
    }
}
