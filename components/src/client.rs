//! The page's end of one worker, and all that is done when that goes down.
//! No handle or panel has to know that one did.
//!
//! | What was lost | What is done |
//! | --- | --- |
//! | The open files, an allowance, a dataset's parts | The next worker is sent the same requests first |
//! | A job that was not at fault | It is run again |
//! | A job that crashed on a column | It is run again without that column if it can be, and else names it |
//! | A batch of a dataset's files | Each is sent alone, and the one at fault is listed with its error |

use std::cell::RefCell;
use std::rc::Rc;

use parquet_inspector::model::ask::{AddFailedPart, AddParts, PartName};
use parquet_inspector::model::{Ask, InspectError, Progress, Role};
pub use parquet_inspector::worker::{Attached, Ending};
use parquet_inspector::worker::{ByteBuf, Connection, Fate, Message, other_build, unpack};
use web_sys::Blob;

/// Asks a worker, and starts one whenever there is none.
pub struct Client {
    connection: Rc<Connection>,
    /// The requests that bring a new worker to where the last one was.
    setup: RefCell<Vec<Rc<Message>>>,
    /// What opening gave at first. If it gives something else later, the file has changed.
    opened: RefCell<Option<ByteBuf>>,
}

impl Client {
    pub fn new(url: String, watchdog_ms: u32, on_read: impl Fn(u64) + 'static) -> Self {
        Self {
            connection: Connection::new(url, watchdog_ms, Box::new(on_read)),
            setup: RefCell::default(),
            opened: RefCell::default(),
        }
    }

    /// Starts a worker, unless one runs.
    pub fn start(&self) -> Result<(), InspectError> {
        if self.connection.has_worker() {
            return Ok(());
        }
        self.connection.start_worker()?;
        for message in self.setup.borrow().iter() {
            let first = self.opened.borrow().clone().filter(|_| message.role == Role::Opens);
            let check = move |again: Result<ByteBuf, InspectError>| match first {
                Some(first) if again? != first => Err(InspectError::FileChanged),
                _ => Ok(()),
            };
            self.connection.replay(message, Box::new(check));
        }
        Ok(())
    }

    /// The answer, and the file that was written for it.
    pub async fn ask<R: Ask>(
        &self,
        mut request: R,
        attached: Attached,
        on_progress: Rc<dyn Fn(Progress)>,
    ) -> Ending<(R::Answer, Option<Blob>)> {
        loop {
            let message = Rc::new(Message::new(&request, attached.clone()));
            return Some(match self.deliver(message, on_progress.clone()).await? {
                Fate::Answered(answer, file) => {
                    answer.and_then(|answer| Ok((unpack(&answer).ok_or_else(other_build)?, file)))
                }
                Fate::Bystander => continue,
                Fate::Downfall(crash, Some(field)) if request.leave_out(field, &crash) => continue,
                Fate::Downfall(crash, Some(field)) => Err(InspectError::InField(field, Box::new(crash))),
                Fate::Downfall(error, None) => Err(error),
            });
        }
    }

    async fn deliver(&self, message: Rc<Message>, on_progress: Rc<dyn Fn(Progress)>) -> Option<Fate> {
        if message.role == Role::Opens {
            self.forget();
        }
        if let Err(error) = self.start() {
            return Some(Fate::Downfall(error, None));
        }
        if message.role != Role::Asks {
            self.setup.borrow_mut().push(message.clone());
        }
        let fate = self.connection.send(&message, on_progress).await?;
        match (&fate, message.role) {
            (Fate::Answered(answer, _), Role::Opens) => _ = self.opened.replace(answer.as_ref().ok().cloned()),
            (Fate::Downfall(..) | Fate::Bystander, Role::Prepares) => {
                self.setup.borrow_mut().retain(|known| !Rc::ptr_eq(known, &message))
            }
            _ => {}
        }
        Some(fate)
    }

    /// Adds files to the worker's dataset. One that brings the worker down stops nothing.
    pub async fn add_parts(&self, parts: &[(PartName, Blob)]) -> Ending<()> {
        let is_downfall = |error: &InspectError| matches!(error, InspectError::Crashed(_) | InspectError::Timeout(_));
        match self.add_batch(parts).await? {
            Err(error) if is_downfall(&error) => {}
            added => return Some(added),
        }
        for part @ (name, file) in parts {
            let added = match self.add_batch(std::slice::from_ref(part)).await? {
                Err(error) if is_downfall(&error) => {
                    self.prepare(AddFailedPart(name.clone(), error), vec![file.clone()]).await?
                }
                added => added,
            };
            if added.is_err() {
                return Some(added);
            }
        }
        Some(Ok(()))
    }

    async fn add_batch(&self, parts: &[(PartName, Blob)]) -> Ending<()> {
        let (names, files) = parts.iter().cloned().unzip();
        self.prepare(AddParts(names), files).await
    }

    /// For a request that has nothing to tell.
    pub async fn prepare(&self, request: impl Ask<Answer = ()>, files: Vec<Blob>) -> Ending<()> {
        Some(self.ask(request, files.into(), Rc::new(|_| ())).await?.map(drop))
    }

    /// Cancels all jobs, and sees to it that no new worker opens the present files.
    pub fn forget(&self) {
        self.connection.cancel_all();
        self.setup.take();
        self.opened.take();
    }

    /// Ends the worker and forgets its files.
    pub fn shut_down(&self) {
        self.connection.shut_down();
        self.forget();
    }
}
