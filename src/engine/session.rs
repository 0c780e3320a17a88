//! Answers the page's requests. Several can be under way at once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::dataset::{self, Dataset};
use super::footer::Footer;
use super::scan::export_columns;
use super::{ParquetFile, Result, Source, Task};
use crate::model::{InspectError, Query, Reply, Request, View, Written};

/// What one worker holds: an open file, a dataset, or two files to compare.
#[derive(Default)]
pub struct Session {
    footer: RefCell<Option<Rc<Footer>>>,
    file: RefCell<Option<Rc<ParquetFile>>>,
    dataset: RefCell<Dataset>,
    pair: RefCell<Option<Rc<[ParquetFile; 2]>>>,
}

fn held<T>(slot: &RefCell<Option<Rc<T>>>) -> Result<Rc<T>> {
    slot.borrow().clone().ok_or_else(|| InspectError::Invalid("no file is open".to_owned()))
}

fn misdirected() -> InspectError {
    InspectError::Invalid("the request went to the wrong worker".to_owned())
}

fn shown(view: View) -> Reply {
    Reply::View(Arc::new(view))
}

/// Answers what can be asked of one file and of a pair alike.
async fn answer_any(files: &[ParquetFile], request: Request, task: &dyn Task) -> Result<Reply> {
    Ok(match request {
        Request::Allow(budget) => {
            files.iter().for_each(|file| file.allow(budget));
            Reply::Done
        }
        Request::ExportColumns(request) => Reply::Written(export_columns(files, &request, task).await?),
        Request::Value(origin, row) => {
            let file = files.get(origin.side).ok_or_else(misdirected)?;
            Reply::Value(Arc::new(file.value(origin.field, row).await?))
        }
        _ => return Err(misdirected()),
    })
}

impl Session {
    /// Answers any request. `sources` are the files that came with it.
    ///
    /// Each worker binary calls only one of the three methods below, and so links only that part of the engine.
    pub async fn answer(&self, request: Request, sources: Vec<Box<dyn Source>>, task: &dyn Task) -> Result<Reply> {
        use Request::{AddFailedPart, AddParts, Compare, CompareRows};
        match request {
            AddParts(_) | AddFailedPart(..) | Request::Dataset(_) | Compare(..) | CompareRows(_) => {
                self.answer_dataset(request, sources, task).await
            }
            Request::Allow(_) | Request::ExportColumns(_) | Request::Value(..) if self.pair.borrow().is_some() => {
                self.answer_dataset(request, sources, task).await
            }
            Request::View(Query::SizeTrial) => self.answer_trial(request, sources, task).await,
            _ => self.answer_file(request, sources, task).await,
        }
    }

    /// Answers what is asked about one file, except the size trial.
    pub async fn answer_file(&self, request: Request, sources: Vec<Box<dyn Source>>, task: &dyn Task) -> Result<Reply> {
        let file = || held(&self.file);
        Ok(match request {
            Request::Open { name, budget, .. } => self.open(&name, sources, budget).await?,
            Request::Preview(request) => Reply::Preview(Arc::new(file()?.preview(&request).await?)),
            Request::View(Query::Footer) => shown(held(&self.footer)?.view()),
            Request::View(query) => shown(file()?.view(&query, task).await?),
            Request::Findings => Reply::Findings(Arc::new(file()?.findings_so_far(task).await?)),
            Request::Layout(bytes) => Reply::Parts(file()?.layout(bytes, task).await?),
            Request::FooterNodes(position) => Reply::FooterNodes(held(&self.footer)?.nodes(position)),
            Request::GroupRows(group) => {
                let file = file()?;
                Reply::Rows(file.check(Some(group), None).map(|()| file.group_rows(group))?)
            }
            Request::FindRow(conditions, from) => {
                Reply::Rows(file()?.find_row(&conditions, from, task).await?.map_or(0..0, |row| row..row + 1))
            }
            Request::Export(request) => Reply::Written(file()?.export(&request, task).await?),
            Request::Report(options) => {
                file()?.report(&options, task).await.map(|()| Reply::Written(Written::default()))?
            }
            _ => answer_any(std::slice::from_ref(&*file()?), request, task).await?,
        })
    }

    /// Answers what is asked about a dataset, or about two files.
    pub async fn answer_dataset(
        &self,
        request: Request,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<Reply> {
        Ok(match request {
            Request::AddParts(paths) => dataset::add_parts(&self.dataset, paths, sources).await,
            Request::AddFailedPart(position, path, error) => {
                let size = sources.iter().map(|source| source.size()).sum();
                self.dataset.borrow_mut().add_failed(position, path, size, error);
                Reply::Done
            }
            Request::Dataset(aside) => shown(self.dataset.borrow().view(&aside)),
            Request::Compare(names, budget) => {
                self.pair.take();
                let mut files = Vec::new();
                for (name, source) in names.iter().zip(sources) {
                    let opened = async { ParquetFile::from_footer(name, Footer::read(source).await?, budget) };
                    files.push(opened.await.map_err(|error| error.at(|| format!("in “{name}”")))?);
                }
                self.pair.replace(files.try_into().ok().map(Rc::new));
                shown(dataset::compare(&*held(&self.pair)?))
            }
            Request::CompareRows(window) => shown(dataset::compare_rows(&*held(&self.pair)?, window).await?),
            _ => answer_any(&*held(&self.pair)?, request, task).await?,
        })
    }

    /// Answers the size trial, and the opening before it.
    pub async fn answer_trial(
        &self,
        request: Request,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<Reply> {
        match request {
            Request::Open { name, budget, .. } => self.open(&name, sources, budget).await,
            Request::Allow(budget) => held(&self.file).map(|file| file.allow(budget)).map(|()| Reply::Done),
            _ => held(&self.file)?.size_trial(task).await.map(shown),
        }
    }

    /// Forgets the open file.
    pub fn close(&self) {
        drop((self.file.take(), self.footer.take(), self.pair.take()));
    }

    async fn open(&self, name: &str, mut sources: Vec<Box<dyn Source>>, budget: u64) -> Result<Reply> {
        self.close();
        let source = sources.pop().ok_or_else(|| InspectError::Invalid("no file came with the request".to_owned()))?;
        let footer = Footer::read(source).await?;
        self.footer.replace(Some(footer.clone()));
        let file = Rc::new(ParquetFile::from_footer(name, footer, budget)?);
        self.file.replace(Some(file.clone()));
        Ok(Reply::Summary(Arc::new(file.summary())))
    }
}
