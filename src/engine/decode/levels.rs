//! A page's repetition and definition levels, and a place in them.

use bytes::Bytes;
use parquet::basic::Encoding;

use super::batch::Batch;
use super::runs::{Run, Runs};
use crate::engine::Result;
use crate::engine::format::{Header, PageKind};
use crate::engine::pages::{Body, Chunk, RowCount};
use crate::model::InspectError;

fn too_long() -> InspectError {
    InspectError::undecodable("the page", "its levels are longer than the page")
}

/// One kind of level.
#[derive(Clone)]
struct Sequence {
    name: &'static str,
    max: u32,
    runs: Runs,
    data: Bytes,
    read: usize,
}

impl Sequence {
    fn width(max: i16) -> u8 {
        max.checked_ilog2().map_or(0, |log| log as u8 + 1)
    }

    fn hybrid(name: &'static str, max: i16, data: Bytes) -> Option<Self> {
        (max > 0).then(|| Self { name, max: max as u32, runs: Runs::new(Self::width(max)), data, read: 0 })
    }

    /// Takes the levels of a v1 page from its body.
    async fn of_v1(
        name: &'static str,
        max: i16,
        encoding: Encoding,
        count: u32,
        body: &mut Body,
        chunk: &Chunk<'_>,
    ) -> Result<Option<Self>> {
        let (len, runs) = match encoding {
            // An empty page may leave out even the lengths of its levels.
            _ if max == 0 || count == 0 => return Ok(Self::hybrid(name, max, Bytes::new())),
            Encoding::RLE => {
                body.fill(chunk, size_of::<u32>()).await?;
                let len = u32::from_le_bytes(*body.held().first_chunk().ok_or_else(too_long)?);
                body.consume(size_of::<u32>());
                (len.into(), Runs::new(Self::width(max)))
            }
            #[expect(deprecated, reason = "old files use it")]
            Encoding::BIT_PACKED => {
                let len = (u64::from(count) * u64::from(Self::width(max))).div_ceil(8);
                (len, Runs::packed(Self::width(max), count as usize))
            }
            other => {
                return Err(InspectError::undecodable("the page", format!("{other} is not an encoding of levels")));
            }
        };
        let data = body.take(chunk, len).await?.ok_or_else(too_long)?;
        Ok(Some(Self { name, max: max as u32, runs, data, read: 0 }))
    }

    /// Shows `visit` up to `most` levels, a run at a time. It says how many it takes, and fewer than all is the end.
    #[inline]
    fn visit(&mut self, most: usize, mut visit: impl FnMut(Run) -> usize) -> Result<usize> {
        let invalid = || InspectError::undecodable("the page", format!("its {} levels are invalid", self.name));
        let mut input = &self.data[self.read..];
        let mut done = 0;
        while done < most {
            let run = self.runs.peek(&mut input, true).ok_or_else(invalid)?.start(most - done);
            if run.max() > self.max {
                return Err(invalid());
            }
            let (offered, taken) = (run.len(), visit(run));
            self.runs.consume(taken);
            done += taken;
            if taken < offered {
                break;
            }
        }
        self.read = self.data.len() - input.len();
        Ok(done)
    }

    /// Passes `count` levels, and gives how many of them are `wanted`. They are appended to any `output`.
    #[inline(never)]
    fn pass(&mut self, count: usize, wanted: u32, mut output: Option<&mut Vec<i16>>) -> Result<usize> {
        let mut found = 0;
        self.visit(count, |run| {
            found += run.count(wanted);
            output.iter_mut().for_each(|output| run.append_to(output, |level| level as i16));
            run.len()
        })?;
        Ok(found)
    }

    /// Passes up to `most` repetition levels, but starts no more than `rows`. Gives the levels and the rows passed.
    #[inline(never)]
    fn pass_rows(&mut self, most: usize, rows: u64) -> Result<(usize, u64)> {
        let mut rows_left = rows;
        let levels = self.visit(most, |run| {
            let starts = run.count(0) as u64;
            let taken = match run {
                _ if starts <= rows_left => run.len(),
                Run::Same { .. } => rows_left as usize,
                Run::Mixed(levels) => {
                    let mut starts = (0..levels.len()).filter(|index| levels[*index] == 0);
                    starts.nth(rows_left as usize).unwrap_or(levels.len())
                }
            };
            rows_left = rows_left.saturating_sub(starts);
            taken
        })?;
        Ok((levels, rows - rows_left))
    }

    #[inline(never)]
    fn histogram(mut self, count: usize) -> Result<Vec<u64>> {
        let mut counts = vec![0; self.max as usize + 1];
        self.visit(count, |run| {
            match run {
                Run::Same { value, len } => counts[value as usize] += len as u64,
                Run::Mixed(levels) => levels.iter().for_each(|level| counts[*level as usize] += 1),
            }
            run.len()
        })?;
        Ok(counts)
    }
}

/// A place in a page. A copy costs little, and is how to look ahead or go back.
#[derive(Clone)]
pub struct Levels {
    /// `None` unless the column is repeated.
    repetitions: Option<Sequence>,
    /// `None` if the column is required.
    definitions: Option<Sequence>,
    /// The levels after this place.
    left: usize,
    /// The rows that start before this place.
    rows: u64,
    /// The present values before this place.
    values: usize,
}

impl Levels {
    /// The start of a data page, which leaves `body` at its first value.
    pub async fn open(chunk: &Chunk<'_>, header: &Header, body: &mut Body) -> Result<Self> {
        let (leaf, count) = (chunk.leaf(), header.values);
        let (repetitions, definitions) = match header.kind {
            PageKind::DataV1 { repetition, definition } => (
                Sequence::of_v1("repetition", leaf.max_repetition, repetition, count, body, chunk).await?,
                Sequence::of_v1("definition", leaf.max_definition, definition, count, body, chunk).await?,
            ),
            PageKind::DataV2 { repetition_bytes, .. } => {
                body.reserve(header.raw_levels())?;
                let mut levels = body.take_raw_levels(chunk, header).await?;
                let repetitions = levels.split_to(repetition_bytes as usize);
                (
                    Sequence::hybrid("repetition", leaf.max_repetition, repetitions),
                    Sequence::hybrid("definition", leaf.max_definition, levels),
                )
            }
            _ => {
                return Err(InspectError::Inconsistent(format!(
                    "a data page was expected, not {}",
                    header.page_type().label()
                )));
            }
        };
        Ok(Self { repetitions, definitions, left: count as usize, rows: 0, values: 0 })
    }

    pub fn left(&self) -> usize {
        self.left
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn values(&self) -> usize {
        self.values
    }

    /// Whether the next level continues a row.
    pub fn is_inside_row(&self) -> Result<bool> {
        Ok(self.levels_before_row(self.rows, 1)? > 0)
    }

    /// How many levels lie between here and the start of the page's row `row`, up to `most`.
    pub fn levels_before_row(&self, row: u64, most: usize) -> Result<usize> {
        Ok(self.look_ahead(row, most)?.0)
    }

    /// The first row that starts after the next `levels`, or else `row`.
    pub fn row_after(&self, levels: usize, row: u64) -> Result<u64> {
        Ok(self.rows + self.look_ahead(row, levels)?.1)
    }

    fn look_ahead(&self, row: u64, most: usize) -> Result<(usize, u64)> {
        let (rows, most) = (row.saturating_sub(self.rows), most.min(self.left));
        match self.repetitions.clone() {
            Some(mut repetitions) => repetitions.pass_rows(most, rows),
            None => Ok((rows.min(most as u64) as usize, rows.min(most as u64))),
        }
    }

    /// The rows from here to the page's end.
    pub fn count_rows(&self) -> Result<RowCount> {
        let (_, rows) = self.look_ahead(u64::MAX, self.left)?;
        Ok(RowCount { rows, continues: self.left == 0 || self.is_inside_row()? })
    }

    /// Moves on to the start of the page's row `row`, or to its end.
    pub fn skip_to_row(&mut self, row: u64) -> Result<()> {
        let (levels, rows) = match &mut self.repetitions {
            Some(repetitions) => repetitions.pass_rows(self.left, row.saturating_sub(self.rows))?,
            None => self.look_ahead(row, self.left)?,
        };
        self.rows += rows;
        self.pass_definitions(levels, None)
    }

    /// Appends the next `count` levels to `batch`.
    pub fn read(&mut self, count: usize, batch: &mut Batch) -> Result<()> {
        let kinds = u64::from(self.repetitions.is_some()) + u64::from(self.definitions.is_some());
        batch.charge.add(kinds * count as u64 * size_of::<i16>() as u64)?;
        batch.levels += count;
        self.rows += match &mut self.repetitions {
            Some(repetitions) => repetitions.pass(count, 0, Some(&mut batch.repetitions))?,
            None => count,
        } as u64;
        self.pass_definitions(count, Some(&mut batch.definitions))
    }

    fn pass_definitions(&mut self, count: usize, output: Option<&mut Vec<i16>>) -> Result<()> {
        self.left -= count;
        self.values += match &mut self.definitions {
            Some(definitions) => definitions.pass(count, definitions.max, output)?,
            None => count,
        };
        Ok(())
    }

    /// How many values are present from here to the page's end.
    pub fn count_values(&self) -> Result<usize> {
        let mut end = self.clone();
        end.pass_definitions(self.left, None).map(|()| end.values - self.values)
    }

    /// How often each repetition level and each definition level occurs from here to the page's end.
    pub fn histograms(&self) -> Result<[Vec<u64>; 2]> {
        let of = |sequence: &Option<Sequence>| match sequence.clone() {
            Some(sequence) => sequence.histogram(self.left),
            None => Ok(vec![self.left as u64]),
        };
        Ok([of(&self.repetitions)?, of(&self.definitions)?])
    }
}
