//! The options that say how a path is opened: at a version, with keys, or by recovering its rows.

use std::rc::Rc;

use parquet_inspector::engine::{ParquetFile, ParquetTable, Records, Repaired, recover};
use parquet_inspector::model::{DEFAULT_BUDGET, InspectError, Key, Keys, Repair, Summary};

use super::{Failure, Printer, file_name, files, open_file, source, version};

pub const OPTIONS: &str =
    "[--version N] [--footer-key HEX] [--column-key COLUMN HEX]... [--aad-prefix TEXT] [--recover [--like FILE]]";

#[derive(Default)]
pub struct Opening {
    version: Option<i64>,
    keys: Keys,
    recovers: bool,
    like: Option<String>,
}

impl Opening {
    /// These options, and the arguments that are none of them.
    pub fn split_off(mut arguments: &[String]) -> Result<(Self, Vec<String>), Failure> {
        let (mut opening, mut others) = (Self::default(), Vec::new());
        while let Some(flag) = arguments.split_off_first() {
            let mut next = || arguments.split_off_first().cloned().ok_or(Failure::Usage);
            match flag.as_str() {
                "--version" => opening.version = Some(version(Some(&next()?))?),
                "--footer-key" => opening.keys.footer = Some(Key::Typed(next()?)),
                "--column-key" => opening.keys.columns.push((next()?, Key::Typed(next()?))),
                "--aad-prefix" => opening.keys.aad_prefix = Some(next()?.into_bytes()),
                "--recover" => opening.recovers = true,
                "--like" => opening.like = Some(next()?),
                // Its text may look like an option.
                "--search" => others.extend([flag.clone(), next()?]),
                _ => others.push(flag.clone()),
            }
        }
        Ok((opening, others))
    }

    pub async fn open(&self, path: &str) -> Result<(Summary, Records), Failure> {
        let mut files = files(path)?;
        let has_keys = self.keys != Keys::default();
        match (files.chosen.is_folder, self.version) {
            _ if self.like.is_some() && !self.recovers => return Err(Failure::Usage),
            (true, _) if has_keys || self.recovers => {
                return Err("Keys and recovery are for a file.".to_owned().into());
            }
            (false, Some(_)) => return Err("A file has no versions.".to_owned().into()),
            (true, version) => {
                files.chosen.version = version;
                let table = ParquetTable::open(files, DEFAULT_BUDGET, &Printer).await?;
                return Ok((table.summary(), Records::clone(&table)));
            }
            (false, None) => {}
        }
        let opened = if has_keys { self.unlock(path).await } else { open_file(path).await };
        let file = match opened {
            Err(Failure::File(error)) if self.recovers && error.may_be_recovered() => self.recover(path).await?,
            other => other?,
        };
        Ok((file.summary(), Records::clone(&file)))
    }

    async fn unlock(&self, path: &str) -> Result<ParquetFile, Failure> {
        Ok(ParquetFile::open_with_keys(&file_name(path), source(path)?, DEFAULT_BUDGET, &self.keys).await?)
    }

    async fn recover(&self, path: &str) -> Result<ParquetFile, Failure> {
        let repair = repair(path, self.like.as_ref()).await?;
        Ok(ParquetFile::open(&file_name(path), Repaired::new(Rc::new(source(path)?), &repair), DEFAULT_BUDGET).await?)
    }
}

/// Tells what it has found, and fails if that is no row.
pub async fn repair(path: &str, like: Option<&String>) -> Result<Repair, Failure> {
    let like = like.map(|like| source(like)).transpose()?.map(|like| Box::new(like) as _);
    let recovery = recover(Rc::new(source(path)?), like, &Printer).await?;
    let account = recovery.account();
    let repair = recovery.repair.ok_or_else(|| InspectError::Inconsistent(account.clone()))?;
    eprintln!("recovered: {account}");
    Ok(repair)
}
