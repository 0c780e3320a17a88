//! What a column's bloom filters say of a typed value.

use crate::engine::file::ParquetFile;
use crate::engine::profile::join;
use crate::engine::spell::Spelled;
use crate::engine::{Result, Task, literal};
use crate::model::Format::{Count, Plain, Size};
use crate::model::{Block, InspectError, Place, Table, View, units};

const ANSWERS: [&str; 4] = ["absent", "may be present", "no filter", "filter unreadable"];

impl ParquetFile {
    /// Spaces and quotes around text may be part of the value, so both readings are answered.
    pub(super) async fn probe_view(&self, leaf: usize, typed: &str, task: &dyn Task) -> Result<View> {
        let kind = &self.schema.leaves[leaf].kind;
        let understood = literal::parse(kind, typed).map(|literal| literal.value);
        let readings: Vec<_> = match (understood, literal::verbatim(kind, typed)) {
            (Err(why), None) => return Err(InspectError::Invalid(why)),
            (understood, verbatim) => verbatim.into_iter().chain(understood).collect(),
        };
        let headers: &[_] = if readings.len() == 1 { &["Answer"] } else { &["Answer", "Without spaces and quotes"] };
        let answers = headers.iter().map(|header| (*header, Plain));
        let columns: Vec<_> =
            [("Row group", Count)].into_iter().chain(answers).chain([("Filter size", Size)]).collect();
        let mut table = Table::new("Bloom filter answers", &columns);
        let mut counts = vec![[0; ANSWERS.len()]; readings.len()];
        let mut failure = None;

        self.input().prefetch_some(self.chunks_of(leaf).filter_map(|id| self.bloom_range(id))).await?;
        for id in self.chunks_of(leaf) {
            task.progress(id.group as u64, self.groups() as u64).await;
            let bloom = match self.bloom(id).await {
                Err(error) if error.is_read_failure() => return Err(error),
                bloom => bloom,
            };
            let mut row = table.row();
            row.cell(id.group);
            for (value, counts) in readings.iter().zip(&mut counts) {
                let answer = match &bloom {
                    Ok(Some(bloom)) => bloom.may_hold(kind, value).into(),
                    Ok(None) => 2,
                    Err(_) => 3,
                };
                counts[answer] += 1;
                row.cell(ANSWERS[answer]);
            }
            row.cell(bloom.iter().flatten().map(|bloom| bloom.len).next()).link(Place::Chunk { group: id.group, leaf });
            // One bad filter must not hide what the others say.
            failure = failure.or(bloom.err());
        }

        let mut view = View { blocks: failure.map(Block::Failure).into_iter().collect() };
        for (value, counts) in readings.iter().zip(counts) {
            let given = ANSWERS.iter().zip(counts).filter(|(_, groups)| *groups > 0);
            let answers = given.map(|(answer, groups)| format!("{answer} in {}", units::counted(groups, "group")));
            view.verdict(format!("Probed for {}: {}.", Spelled(kind, value).quoted(), join(answers)));
        }
        view.table(table);
        Ok(view)
    }
}
