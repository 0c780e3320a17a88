//! What a column's bloom filters say of a typed value.

use std::collections::BTreeMap;

use super::words::quoted;
use crate::engine::Result;
use crate::engine::format::Bloom;
use crate::engine::io::Task;
use crate::engine::pages::PageStore;
use crate::engine::value::{Spelled, literal, may_hold};
use crate::model::Format::{Count, Plain, Size};
use crate::model::units::join;
use crate::model::{Block, InspectError, Place, Table, View, units};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Absent,
    MayBePresent,
    NoFilter,
    Unreadable,
}

impl Answer {
    fn words(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::MayBePresent => "may be present",
            Self::NoFilter => "no filter",
            Self::Unreadable => "filter unreadable",
        }
    }
}

/// Spaces and quotes around text may be part of the value, so both readings are answered.
pub async fn probe_view(store: &PageStore, leaf: usize, typed: &str, task: &dyn Task) -> Result<View> {
    let metadata = store.metadata();
    let kind = &metadata.leaf(leaf).kind;
    let understood = literal::parse(kind, typed).and_then(|literal| match literal.is_exact() {
        true => Ok(literal.value),
        false => Err(format!("“{}” is not a value that the column's type can hold", literal.typed)),
    });
    let readings: Vec<_> = match (understood, literal::verbatim(kind, typed)) {
        (Err(why), None) => return Err(InspectError::Invalid(why)),
        (understood, verbatim) => verbatim.into_iter().chain(understood).collect(),
    };
    let headers: &[_] = if readings.len() == 1 { &["Answer"] } else { &["Answer", "Without spaces and quotes"] };
    let answers = headers.iter().map(|header| (*header, Plain));
    let columns: Vec<_> = [("Row group", Count)].into_iter().chain(answers).chain([("Filter size", Size)]).collect();
    let mut table = Table::new("Bloom filter answers", &columns);
    let mut counts = vec![BTreeMap::<Answer, u64>::new(); readings.len()];
    let mut failure = None;

    store.input().prefetch_some(metadata.chunks_of(leaf).filter_map(|id| store.bloom_range(id))).await?;
    for id in metadata.chunks_of(leaf) {
        task.progress(id.group as u64, metadata.groups() as u64).await;
        let bloom = match store.bloom(id).await {
            Err(error) if error.is_read_failure() => return Err(error),
            bloom => bloom,
        };
        let mut row = table.row();
        row.cell(id.group);
        for (value, counts) in readings.iter().zip(&mut counts) {
            let answer = match &bloom {
                Ok(Some(bloom)) if may_hold(bloom, kind, value) => Answer::MayBePresent,
                Ok(Some(_)) => Answer::Absent,
                Ok(None) => Answer::NoFilter,
                Err(_) => Answer::Unreadable,
            };
            *counts.entry(answer).or_default() += 1;
            row.cell(answer.words());
        }
        row.cell(bloom.iter().flatten().map(Bloom::size).next()).link(Place::from(id));
        // One bad filter must not hide what the others say.
        failure = failure.or(bloom.err());
    }

    let mut view = View { blocks: failure.map(Block::Failure).into_iter().collect() };
    for (value, counts) in readings.iter().zip(counts) {
        let answers = counts
            .into_iter()
            .map(|(answer, groups)| format!("{} in {}", answer.words(), units::counted(groups, "group")));
        view.verdict(format!("Probed for {}: {}.", quoted(kind, &Spelled(kind, value).owned()), join(answers)));
    }
    view.table(table);
    Ok(view)
}
