//! What a filter could skip, and what to change so that it could skip more.

use super::ranges::{Ranged, ranged_group, strips};
use super::statistics::statistics_view;
use super::words::{REWRITE_BOUNDS, SHORTEN_BOUNDS, distrust_words, quoted};
use crate::engine::analysis::{Hindrance, SkipAnalysis};
use crate::engine::format::Metadata;
use crate::engine::io::length;
use crate::engine::scan::{Predicate, Subject};
use crate::engine::value::{Literal, Spelled};
use crate::model::Format::{Count, Plain, Size};
use crate::model::units::{bytes, count, counted, percent};
use crate::model::{Block, GroupSkipping, Place, SkipReason, Table, View};

pub fn skipping_view(metadata: &Metadata, analysis: &SkipAnalysis) -> View {
    let mut view = statistics_view(metadata);
    view.verdict(headline(metadata, analysis.groups()));
    let conditions: Vec<_> =
        analysis.predicates().iter().map(|predicate| predicate_words(metadata, predicate)).collect();
    view.text(format!("Understood as: {}.", conditions.join(" AND ")));
    view.hint("This is what the file permits. Engines differ: not all use page indexes or bloom filters. NaN counts as above every number.");
    for (condition, words) in conditions.into_iter().enumerate() {
        view.heading(words);
        explain(metadata, analysis, condition, &mut view);
    }
    view.heading("Row groups").table(groups_table(metadata, analysis));
    let pages = pages_table(metadata, analysis);
    if pages.rows > 0 {
        view.heading("Pages of the groups that remain").table(pages);
    }
    view
}

fn rows_to_read(group: &GroupSkipping) -> u64 {
    group.rows_to_read.iter().map(length).sum()
}

fn headline(metadata: &Metadata, groups: &[GroupSkipping]) -> String {
    let skipped = groups.iter().filter(|group| group.rows_to_read.is_empty()).count();
    let rows_left = groups.iter().map(rows_to_read).sum();
    let bytes_left = groups.iter().fold(0u64, |sum, group| sum.saturating_add(group.bytes_to_read));
    format!(
        "{} of {} can be skipped. Still to read: {} ({}) and {} ({}) across all columns.",
        count(skipped as u64),
        counted(groups.len() as u64, "row group"),
        counted(rows_left, "row"),
        percent(rows_left, metadata.rows()),
        bytes(bytes_left),
        percent(bytes_left, metadata.sizes(metadata.chunks()).stored),
    )
}

fn predicate_words(metadata: &Metadata, predicate: &Predicate) -> String {
    let kind = predicate.kind();
    let words = |literal: &Literal| match literal.is_exact() {
        true => quoted(kind, &Spelled(kind, &literal.value).owned()),
        false => literal.typed.clone(),
    };
    let values: Vec<_> = predicate.literals().iter().map(words).collect();
    let values = values.join(if predicate.operator().arity() == Some(2) { " and " } else { ", " });
    format!("{} {} {values}", metadata.leaf(predicate.leaf()).path, predicate.operator().label()).trim_end().to_owned()
}

fn reason_words(reason: SkipReason) -> String {
    let words = match reason {
        SkipReason::Empty => "no rows",
        SkipReason::OutsideBounds => "bounds exclude it",
        SkipReason::OnlyNulls => "null count shows only nulls",
        SkipReason::NoNulls => "null count is 0",
        SkipReason::OnlyNan => "NaN count shows no numbers",
        SkipReason::NotInBloom => "bloom filter says absent",
        SkipReason::WithinBounds => "bounds allow it",
        SkipReason::HasNulls => "null count shows nulls",
        SkipReason::HasValues => "null count shows values",
        SkipReason::MayHoldNan => "bounds exclude it, but a NaN would match and no NaN count rules one out",
        SkipReason::NotTold => "statistics tell nothing about this test",
        SkipReason::NoStatistics => "no statistics",
        SkipReason::BoundsTooLong => "no bounds, since the values are too long for this writer to keep",
        SkipReason::Untrusted(why) => return format!("untrusted statistics ({})", distrust_words(why)),
    };
    words.to_owned()
}

fn groups_table(metadata: &Metadata, analysis: &SkipAnalysis) -> Table {
    let columns = [
        ("Row group", Count),
        ("Verdict", Plain),
        ("Why", Plain),
        ("First row", Count),
        ("Rows", Count),
        ("Rows to read", Count),
        ("Bytes to read", Size),
    ];
    let mut table = Table::new("Skipping by row group", &columns);
    let predicates = analysis.predicates();
    for (index, group) in analysis.groups().iter().enumerate() {
        let left = rows_to_read(group);
        let has_skipping_reason = group.reasons.iter().any(|reason| reason.skips());
        let deciding =
            predicates.iter().zip(&group.reasons).filter(|(_, reason)| reason.skips() == has_skipping_reason);
        let why = deciding
            .map(|(predicate, reason)| format!("{}: {}", metadata.leaf(predicate.leaf()).path, reason_words(*reason)));
        let why = match left {
            0 if !has_skipping_reason => "the page index excludes every row".to_owned(),
            _ => why.collect::<Vec<_>>().join("; "),
        };
        let verdict = match left {
            0 => "skip",
            _ if left < length(&group.rows) => "read some pages",
            _ => "read",
        };
        let mut row = table.row();
        row.cell(index).cell(verdict).cell(why).cell(group.rows.start).cell(length(&group.rows));
        row.cell(left).cell(group.bytes_to_read).link(Place::from(predicates[0].chunk(index)));
        row.jump(group.rows_to_read.first().map(|rows| Place::Rows(rows.start)));
    }
    table
}

fn pages_table(metadata: &Metadata, analysis: &SkipAnalysis) -> Table {
    let columns = [
        ("Row group", Count),
        ("Column", Plain),
        ("Page", Count),
        ("Verdict", Plain),
        ("Why", Plain),
        ("First row", Count),
        ("Rows", Count),
    ];
    let mut table = Table::new("Skipping by page", &columns);
    for (index, group) in analysis.groups().iter().enumerate() {
        for page in &group.pages {
            let leaf = analysis.predicates()[page.condition].leaf();
            let why = match page.is_skipped && !page.reason.skips() {
                true => "another condition excludes its rows".to_owned(),
                false => reason_words(page.reason),
            };
            let first = page.rows.start;
            let mut row = table.row();
            row.cell(index).cell(&metadata.leaf(leaf).path).cell(page.page);
            row.cell(if page.is_skipped { "skip" } else { "read" }).cell(why);
            row.cell(first).cell(length(&page.rows)).jump(Some(Place::RowsOf { leaf, first }));
        }
    }
    table
}

fn explain(metadata: &Metadata, analysis: &SkipAnalysis, condition: usize, view: &mut View) {
    let predicate = &analysis.predicates()[condition];
    let leaf = predicate.leaf();
    let path = &metadata.leaf(leaf).path;
    let advice = analysis.hindrances(condition).into_iter().map(|hindrance| advice(hindrance, path));
    let advice = advice.reduce(|all, next| all + " " + &next);
    view.text(advice.unwrap_or("The statistics do their work: what remains may hold matching rows.".to_owned()));

    let ranged = |(id, group): (_, &GroupSkipping)| Ranged {
        is_skipped: group.rows_to_read.is_empty(),
        ..ranged_group(metadata, id)
    };
    let groups: Vec<_> = metadata.chunks_of(leaf).zip(analysis.groups()).map(ranged).collect();
    let pages = analysis.pages(condition).map(|(group, page, range)| Ranged {
        label: format!("Group {group}, page {}", page.page),
        range: range.clone(),
        is_skipped: page.is_skipped,
        place: Place::RowsOf { leaf, first: page.rows.start },
    });
    let pages: Vec<_> = pages.collect();
    let marks = predicate.literals().iter().filter(|_| predicate.subject() == Subject::Value);
    let marks: Vec<_> = marks.map(|literal| literal.value.clone()).collect();
    let draw = |title, items| {
        strips(format!("{title} of {path}"), &metadata.leaf(leaf).kind, items, &marks).map(Block::Strips)
    };
    view.blocks.extend(draw("Row group ranges", &groups));
    view.blocks.extend(draw("Page ranges", &pages).filter(|_| pages.len() > 1));
}

fn advice(hindrance: Hindrance, path: &str) -> String {
    let some = |groups| counted(groups, "row group");
    match hindrance {
        Hindrance::AllMatch => {
            "By their bounds, every value in the remaining groups matches, so no order would skip more.".to_owned()
        }
        Hindrance::NoStatistics { groups } => {
            format!("The writer left statistics out of {}. Write the file with statistics for “{path}”.", some(groups))
        }
        Hindrance::BoundsTooLong { groups } => {
            format!(
                "The writer left the bounds out of {}, since it keeps none over 4 KiB. {SHORTEN_BOUNDS}",
                some(groups)
            )
        }
        Hindrance::Untrusted { groups, why } => {
            format!("The statistics of {} cannot be trusted: {}. {REWRITE_BOUNDS}", some(groups), distrust_words(why))
        }
        Hindrance::NotTold => {
            "Bounds and counts tell nothing about this kind of test, so the values must be read.".to_owned()
        }
        Hindrance::SameRanges => "All groups have the same range, so a filter skips all of them or none.".to_owned(),
        Hindrance::PossibleNan { groups } => format!(
            "Only a possible NaN keeps {}. A writer that counts NaNs would settle it, as would a query that excludes NaN.",
            some(groups)
        ),
        Hindrance::SpreadNulls { groups } => {
            format!("There are nulls in {}. Sorting by “{path}” would bring them together.", some(groups))
        }
        Hindrance::Scattered => format!(
            "The data is not clustered by “{path}”: the statistics are there, but the ranges overlap. Sort by it before writing."
        ),
        Hindrance::NoBloom => "A bloom filter would let a lookup of rare values skip without sorting.".to_owned(),
        Hindrance::OneGroup => "The file is one row group, so only pages can be skipped.".to_owned(),
        Hindrance::NothingLeft => {
            "No row meets the conditions, and the file shows that without its data being read.".to_owned()
        }
        Hindrance::NoPageIndex => "There is no page index, so a group is read whole or not at all.".to_owned(),
    }
}
