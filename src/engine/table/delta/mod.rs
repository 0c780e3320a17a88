//! Delta Lake: the live files of a version, by replaying its log from the nearest checkpoint.

mod actions;
mod log;
mod replay;
mod schema;

use futures::StreamExt;
use log::Log;
use replay::Replay;

use super::shelf::{CONCURRENT_READS, Shelf};
use super::snapshot::{History, Snapshot, Version};
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::InspectError;

pub async fn snapshot(shelf: &Shelf, version: Option<i64>, task: &dyn Task) -> Result<Snapshot> {
    let log = Log::list(shelf)?;
    let version = match version {
        Some(version) if (0..=log.latest()).contains(&version) => version,
        Some(version) => return Err(InspectError::Invalid(format!("the table has no version {version}"))),
        None => log.checked_latest().await?,
    };
    let checkpoint = log.checkpoint_up_to(version);
    let commits = log.commits(checkpoint.map_or(0, |checkpoint| checkpoint + 1)..=version)?;
    let mut replay = Replay::new(shelf);
    if let Some(checkpoint) = checkpoint {
        log.read_checkpoint(checkpoint, &mut |action| replay.restore(action), task).await?;
    }
    let reads = commits.iter().map(|file| actions::read_json(shelf, *file));
    let mut reads = futures::stream::iter(reads).buffered(CONCURRENT_READS).enumerate();
    while let Some((done, actions)) = reads.next().await {
        task.progress(done as u64, commits.len() as u64).await;
        replay.commit(actions?);
    }
    let previous = Some(version - 1).filter(|previous| *previous >= 0);
    let snapshot = replay.into_snapshot(task).await?;
    Ok(Snapshot { version: Some(version), previous, is_latest: version == log.latest(), ..snapshot })
}

pub async fn history(shelf: &Shelf, task: &dyn Task) -> Result<History> {
    let log = Log::list(shelf)?;
    let ids = log.versions();
    let mut versions = Vec::new();
    let mut replay = Replay::new(shelf);
    // The version that the replay is at, or why it is at none.
    let mut reached = Ok(-1);
    let read = async |id: &i64| actions::read_json(shelf, log.commits(*id..=*id)?[0]).await;
    let mut commits = futures::stream::iter(ids.iter().map(read)).buffered(CONCURRENT_READS);
    for (done, &id) in ids.iter().enumerate() {
        task.progress(done as u64, ids.len() as u64).await;
        let actions = commits.next().await.expect("there is one for each version");
        let info = actions.iter().flatten().find_map(|action| action.commit_info.clone()).unwrap_or_default();
        reached = reached.and_then(|last: i64| log.commits(last + 1..=id)).map(|_| id);
        match actions {
            Ok(actions) => replay.commit(actions),
            Err(error) => reached = Err(error),
        }
        if reached.is_err() && log.checkpoint_up_to(id) == Some(id) {
            replay.start_over();
            reached = log.read_checkpoint(id, &mut |action| replay.restore(action), task).await.map(|()| id);
        }
        let size = reached.clone().and_then(|_| replay.size());
        let obstacle = size.clone().err().or_else(|| replay.first_missing());
        versions.push(Version { id, time: info.time(), operation: info.operation(), size: size.ok(), obstacle });
    }
    Ok(History { versions, listed: replay.into_listed(), ..History::default() })
}
