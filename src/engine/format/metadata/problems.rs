//! Where the footer disagrees with itself or with the file, and which chunks cannot be read.

use std::ops::Range;

use parquet::basic::CompressionCodec;

use super::Metadata;
use crate::engine::Result;
use crate::engine::format::footer::MAGIC;
use crate::model::{ChunkId, InspectError, units};

/// Problems of one kind are listed up to here, then counted.
const LISTED_PROBLEMS: usize = 3;

impl Metadata {
    /// Why a chunk cannot be decoded here, whatever its pages hold.
    pub fn obstacle(&self, id: ChunkId) -> Option<String> {
        if let Some(path) = self.chunk(id).file_path().filter(|path| !path.is_empty()) {
            return Some(format!("its pages are kept in another file, “{path}”"));
        }
        match self.codec(id) {
            Ok(CompressionCodec::LZO) => Some("it is compressed with LZO, which cannot be decoded here".to_owned()),
            Err(codec) => Some(format!("it is compressed with codec {codec}, which is unknown here")),
            Ok(_) => self.lock(id.leaf).map(|lock| lock.to_string()),
        }
    }

    /// The first obstacle of each stored column.
    pub fn obstacles(&self) -> Vec<Option<String>> {
        let mut obstacles = vec![None; self.leaves().len()];
        for id in self.chunks() {
            if obstacles[id.leaf].is_none() {
                obstacles[id.leaf] = self.obstacle(id);
            }
        }
        obstacles
    }

    /// Fails where a chunk's pages cannot be reached or decoded.
    pub fn check_readable(&self, id: ChunkId) -> Result<()> {
        let Some(reason) = self.obstacle(id) else { return self.misplacement(id).map_or(Ok(()), Err) };
        let refusal = self.lock(id.leaf).unwrap_or(InspectError::Unsupported(reason));
        Err(refusal.at(|| self.location(id)))
    }

    pub fn misplacement(&self, id: ChunkId) -> Option<InspectError> {
        let Range { start, end } = self.chunk_range(id);
        let chunk = self.chunk(id);
        let is_inside = start >= MAGIC.len() as u64 && end <= self.footer.start();
        (!is_inside && chunk.num_values() != 0 && chunk.file_path().is_none_or(str::is_empty)).then(|| {
            let [start, end, limit] = [start, end, self.footer.start()].map(units::count);
            let text = format!("the chunk claims bytes {start} to {end}, outside the data region (4 to {limit})");
            InspectError::Inconsistent(text).at(|| self.location(id))
        })
    }

    pub fn problems(&self) -> Vec<InspectError> {
        let mut misplaced = self.chunks().filter_map(|id| self.misplacement(id));
        let mut problems: Vec<_> = misplaced.by_ref().take(LISTED_PROBLEMS).collect();
        if let more @ 1.. = misplaced.count() {
            let chunks = units::counted(more as u64, "more chunk");
            problems.push(InspectError::Inconsistent(format!("the data region does not hold {chunks}")));
        }
        problems.extend(self.extras.oddities.iter().take(LISTED_PROBLEMS).map(|(id, error)| match *id {
            Some(id) if self.checked_chunk(id).is_ok() => error.clone().at(|| self.location(id)),
            _ => error.clone(),
        }));
        problems.extend(self.row_count_problem());
        problems
    }

    pub fn row_count_problem(&self) -> Option<InspectError> {
        let claimed = self.bare.file_metadata().num_rows();
        let text = format!("the footer counts {claimed} rows, but its row groups add up to {}", self.rows());
        (u64::try_from(claimed) != Ok(self.rows())).then_some(InspectError::Inconsistent(text))
    }
}
