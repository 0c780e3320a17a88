//! Shares work on many rows between this worker and its helpers.

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use roaring::RoaringTreemap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::pass::Pass;
use super::relation::{Pending, Relation};
use crate::engine::Result;
use crate::engine::io::{Task, length};
use crate::model::{Ask, DEFAULT_BUDGET};

/// By the bytes that it decodes: less work is done sooner alone, and more is worth waiting for a helper to start.
const LEAST_SHARED: u64 = 2 << 20;
const LEAST_LONG: u64 = 48 << 20;

/// Work that can be done on any part of the rows, by any worker.
pub trait Chore: Clone + Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;

    type Outcome: Serialize + DeserializeOwned + Send + Sync + 'static;

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Self::Outcome>;
}

/// A chore, and the rows that a helper is to do it on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Errand<C> {
    pub chore: C,
    pub span: Range<u64>,
    /// `None` for all in the span.
    pub rows: Option<Rc<RoaringTreemap>>,
}

impl<C: Chore> Ask for Errand<C> {
    type Answer = C::Outcome;
    const NAME: &'static str = C::NAME;
}

/// An errand under way, which gives its outcome and what it wrote. Dropping it calls it off.
pub type Sent<C> = LocalBoxFuture<'static, Option<(<C as Chore>::Outcome, Option<Box<dyn Any>>)>>;

impl<C: Chore> Errand<C> {
    pub async fn run(&self, relation: &dyn Relation, task: &dyn Task) -> Result<C::Outcome> {
        self.chore.run(&Pass::new(relation, self.rows.clone(), task).within(self.span.clone())).await
    }

    pub fn send(&self, relation: &dyn Relation, helper: usize) -> Sent<C> {
        let request = relation.crew().zip(postcard::to_stdvec(self).ok());
        let sent = request.map(|((crew, spelling), request)| crew.send(helper, C::NAME, request, spelling));
        Box::pin(async move {
            let brought = sent?.await?;
            Some((postcard::from_bytes(&brought.answer).ok()?, brought.output))
        })
    }
}

/// How many helpers to give a share of work that decodes this much.
pub fn helpers_for(relation: &dyn Relation, bytes: u64) -> usize {
    // Scaled, so that small files under a small budget take the same way as large ones.
    let scaled = bytes.saturating_mul(DEFAULT_BUDGET / relation.budget().size().max(1)).max(bytes);
    // Helpers have no allowance for large values, and each would hold one.
    let has_allowance = relation.budget().limit() > relation.budget().size();
    let crew = relation.crew().filter(|_| scaled >= LEAST_SHARED && !has_allowance);
    crew.map_or(0, |(crew, _)| crew.muster(scaled >= LEAST_LONG))
}

/// Equal shares of some rows: this worker's, and then one for each helper.
pub fn shares(rows: Range<u64>, helpers: usize) -> Vec<Range<u64>> {
    let share = length(&rows).div_ceil(helpers as u64 + 1);
    let edge = |index: u64| rows.end.min(rows.start + index * share);
    (0..=helpers as u64).map(|index| edge(index)..edge(index + 1)).collect()
}

/// Sends all but the first, which is this worker's. Each that gives `None` is to be done here.
pub fn send_all<C: Chore>(relation: &dyn Relation, errands: &[Errand<C>]) -> Vec<Sent<C>> {
    let own: Sent<C> = Box::pin(async { None });
    let others = errands.iter().skip(1).enumerate().map(|(helper, errand)| errand.send(relation, helper));
    [own].into_iter().chain(others).collect()
}

/// Does the first errand here and the others elsewhere, and gives the outcomes in their order.
pub async fn run_together<C: Chore>(
    relation: &dyn Relation,
    errands: Vec<Errand<C>>,
    task: &dyn Task,
) -> Result<Vec<C::Outcome>> {
    let mut outcomes = Vec::new();
    for (errand, sent) in errands.iter().zip(send_all(relation, &errands)) {
        outcomes.push(match sent.await {
            Some((outcome, _)) => outcome,
            None => errand.run(relation, task).await?,
        });
    }
    Ok(outcomes)
}
