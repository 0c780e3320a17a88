//! What every request to a worker has in common. [`ask`](super::ask) lists them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{FieldId, InspectError};

/// A request, which names the type of its answer.
pub trait Ask: Clone + Serialize + DeserializeOwned + 'static {
    /// What it gives when all goes well.
    type Answer: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What a worker knows it by. No two requests have the same.
    const NAME: &'static str;

    /// What it does to its worker.
    const ROLE: Role = Role::Asks;

    /// Has it do without a column that crashed a worker. Gives whether it can.
    fn leave_out(&mut self, _field: FieldId, _crash: &InspectError) -> bool {
        false
    }
}

/// A request about the open file that changes nothing, and so can be asked at any time.
pub trait Question: Ask {}

/// What a request does to its worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It replaces all that the worker holds, and ends all other requests.
    Opens,
    /// It adds to what the worker holds. Later requests wait for it.
    Prepares,
    /// It leaves the worker as it was.
    Asks,
}

/// How far a long job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The work done, in any unit.
    pub done: u64,
    /// All the work, in the same unit; 0 while unknown.
    pub total: u64,
}
