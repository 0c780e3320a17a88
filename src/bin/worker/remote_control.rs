//! The page's end of a worker, for a benchmark that has no page.

use futures::future::LocalBoxFuture;
use std::rc::Rc;
use wasm_split_helpers::wasm_split;

use js_sys::Promise;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use parquet_inspector::model::{Ask, ExportRequest, PreviewRequest, Spelling, ask};
use parquet_inspector::worker::{Attached, Connection, Fate, Message, unpack};

const WATCHDOG_MS: u32 = 7_000;

/// Starts a worker, and sends it requests that are given as JSON.
#[wasm_bindgen]
pub struct RemoteControl(Rc<Connection>);

#[wasm_bindgen]
impl RemoteControl {
    /// `url` is that of `loader.js`.
    #[wasm_bindgen(constructor)]
    pub fn new(url: String) -> Result<RemoteControl, JsError> {
        let connection = Connection::new(url, WATCHDOG_MS, Box::new(|_| ()));
        connection.start_worker()?;
        Ok(Self(connection))
    }

    /// Gives the answer as JSON: of a preview, its rows; of an export, its file's size.
    pub fn ask(&self, name: String, request: String, file: Option<Blob>) -> Promise {
        let exchange = Exchange { connection: self.0.clone(), request, file };
        wasm_bindgen_futures::future_to_promise(async { Ok(answer(name, exchange).await.await?.into()) })
    }
}

/// Split off, so that a first preview does not wait for it.
#[wasm_split(seldom)]
fn answer(name: String, exchange: Exchange) -> LocalBoxFuture<'static, Result<String, JsError>> {
    Box::pin(async move {
        match name.as_str() {
            ask::Open::NAME => json(&exchange.run::<ask::Open>().await?.0),
            ask::CountMatches::NAME => json(&exchange.run::<ask::CountMatches>().await?.0),
            ask::ProfileOf::NAME => json(&exchange.run::<ask::ProfileOf>().await?.0),
            PreviewRequest::NAME => Ok(exchange.run::<PreviewRequest>().await?.0.table.to_json()),
            ExportRequest::NAME => json(&exchange.run::<ExportRequest>().await?.1.map(|file| file.size())),
            _ => Err(JsError::new("there is no such request")),
        }
    })
}

fn json(answer: &impl Serialize) -> Result<String, JsError> {
    Ok(serde_json::to_string(answer)?)
}

struct Exchange {
    connection: Rc<Connection>,
    request: String,
    file: Option<Blob>,
}

impl Exchange {
    async fn run<R: Ask>(self) -> Result<(R::Answer, Option<Blob>), JsError> {
        let attached = Attached { blobs: self.file.into_iter().collect(), url: None, spelling: Spelling::Stored };
        let message = Message::new(&serde_json::from_str::<R>(&self.request)?, attached);
        let lost = || JsError::new("the worker went down");
        match self.connection.send(&message, Rc::new(|_| ())).await.ok_or_else(lost)? {
            Fate::Answered(answer, file) => Ok((unpack(&answer?).ok_or_else(lost)?, file)),
            Fate::Downfall(error, _) => Err(error.into()),
            Fate::Bystander => Err(lost()),
        }
    }
}
