//! Answers the page's requests. Several can be under way at once.

use std::cell::RefCell;
use std::rc::Rc;

use super::Result;
use super::file::ParquetFile;
use super::format::{Footer, Metadata};
use super::io::{Input, Source, Task};
use super::pages::PageStore;
use super::present::{dataset_view, footer_nodes, footer_view, footers_view, rows_view};
use super::scan::{export_columns, whole_value};
use super::table::{Dataset, add_parts, compare_rows};
use crate::model::{
    Ask, ColumnsExport, ExportRequest, InspectError, Location, PreviewRequest, Query, ReportOptions, Role, Spelling,
    Summary, View, Written, ask,
};

/// What one worker holds: an open file, a dataset, or two files to compare.
#[derive(Default)]
pub struct Session {
    /// It is kept even if it cannot be parsed, so that its raw tree can be shown.
    footer: RefCell<Option<Rc<Footer>>>,
    file: RefCell<Option<Rc<ParquetFile>>>,
    /// The same file with its meanings, once it has been asked for.
    meant_file: RefCell<Option<Rc<ParquetFile>>>,
    /// The pages of the open file, or of the two that are compared.
    stores: RefCell<Vec<Rc<PageStore>>>,
    dataset: RefCell<Dataset>,
}

/// All that a request is answered from.
pub struct Context<'a> {
    session: &'a Session,
    sources: Vec<Box<dyn Source>>,
    spelling: Spelling,
    task: &'a dyn Task,
}

/// A request that the engine answers. A program links the code of only those that it asks.
pub trait Respond: Ask {
    /// See [`Session::ask`].
    fn respond(self, context: Context) -> impl Future<Output = Result<Self::Answer>>;
}

fn nothing_open() -> InspectError {
    InspectError::Invalid("no file is open".to_owned())
}

impl Session {
    /// Answers a request. `sources` are the files that came with it.
    pub async fn ask<R: Respond>(
        &self,
        request: R,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<R::Answer> {
        self.ask_spelled(request, Spelling::Stored, sources, task).await
    }

    /// As [`Self::ask`], with the values in the answer spelled this way.
    pub async fn ask_spelled<R: Respond>(
        &self,
        request: R,
        spelling: Spelling,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<R::Answer> {
        if R::ROLE == Role::Opens {
            self.close();
        }
        request.respond(Context { session: self, sources, spelling, task }).await
    }

    /// Forgets the open files.
    pub fn close(&self) {
        self.footer.take();
        self.file.take();
        self.meant_file.take();
        self.stores.take();
    }
}

impl Context<'_> {
    fn footer(&self) -> Result<Rc<Footer>> {
        self.session.footer.borrow().clone().ok_or_else(nothing_open)
    }

    /// For what judges how the file is stored, or is read by programs.
    fn stored_file(&self) -> Result<Rc<ParquetFile>> {
        self.session.file.borrow().clone().ok_or_else(nothing_open)
    }

    fn file(&self) -> Result<Rc<ParquetFile>> {
        let mut meant = self.session.meant_file.borrow_mut();
        match (self.spelling, &*meant) {
            (Spelling::Stored, _) => self.stored_file(),
            (Spelling::Meant, Some(file)) => Ok(file.clone()),
            (Spelling::Meant, None) => Ok(meant.insert(Rc::new(self.stored_file()?.spelled(Spelling::Meant)?)).clone()),
        }
    }

    /// At least one.
    fn stores(&self) -> Result<Vec<Rc<PageStore>>> {
        let stores = self
            .session
            .stores
            .borrow()
            .iter()
            .map(|store| store.spelled(self.spelling))
            .collect::<Result<Vec<_>>>()?;
        Some(stores).filter(|stores| !stores.is_empty()).ok_or_else(nothing_open)
    }

    fn pair(&self) -> Result<[Rc<PageStore>; 2]> {
        self.stores()?.try_into().map_err(|_| nothing_open())
    }

    async fn open(mut self, ask::Open { name, budget }: ask::Open) -> Result<Summary> {
        let source =
            self.sources.pop().ok_or_else(|| InspectError::Invalid("no file came with the request".to_owned()))?;
        let input = Input::new(source);
        let footer = Footer::read(&input).await?;
        self.session.footer.replace(Some(footer.clone()));
        let store = Rc::new(PageStore::new(Metadata::parse(&name, footer)?, input, budget));
        self.session.stores.replace(vec![store.clone()]);
        self.session.file.replace(Some(Rc::new(ParquetFile::new(store))));
        Ok(self.stored_file()?.summary())
    }

    async fn compare(mut self, ask::Compare { names, budget }: ask::Compare) -> Result<View> {
        let mut stores = Vec::new();
        for (name, source) in names.into_iter().zip(self.sources.drain(..)) {
            let opened = PageStore::open(&name, source, budget).await;
            stores.push(Rc::new(opened.map_err(|error| error.at(|| Location::File(name)))?));
        }
        self.session.stores.replace(stores);
        Ok(footers_view(self.pair()?.each_ref().map(|store| store.metadata())))
    }
}

/// Implements [`Respond`] for each request, from the expression that answers it.
macro_rules! respond {
    ($($request:ty: |$asked:pat_param, $context:ident| $answer:expr,)+) => {$(
        impl Respond for $request {
            async fn respond(self, $context: Context<'_>) -> Result<Self::Answer> {
                let $asked = self;
                $answer
            }
        }
    )+};
}

respond! {
    ask::Open: |request, context| context.open(request).await,
    ask::Allow: |Self(bytes), context| {
        context.stores()?.iter().for_each(|store| store.budget().set_limit(bytes));
        Ok(())
    },
    ask::FooterNodes: |Self(position), context| Ok(footer_nodes(&*context.footer()?, position)),
    Query: |query, context| match query {
        Query::Footer => Ok(footer_view(&*context.footer()?)),
        Query::Schema | Query::Readers | Query::Verify => context.stored_file()?.view(&query, context.task).await,
        _ => context.file()?.view(&query, context.task).await,
    },

    PreviewRequest: |request, context| context.file()?.preview_with(&request, context.task).await,
    ExportRequest: |request, context| context.file()?.export(&request, context.task).await,
    ColumnsExport: |request, context| export_columns(&context.stores()?, &request, context.task).await,
    ReportOptions: |options, context| context.stored_file()?.report(&options, context.task).await.map(|()| Written::default()),
    ask::WholeValue: |Self { origin, row }, context| {
        whole_value(context.stores()?.get(origin.side).ok_or_else(nothing_open)?, origin.field, row).await
    },
    ask::GroupRows: |Self(group), context| context.file()?.group_rows(group),

    ask::CheckConditions: |Self(conditions), context| context.file()?.check_conditions(&conditions),
    ask::CountMatches: |Self(filter), context| context.file()?.count_matches(&filter, context.task).await,
    ask::CountFurther: |Self(filter), context| context.file()?.count_further(&filter, context.task).await,
    ask::Positions: |Self(listing, window), context| context.file()?.positions(&listing, window, context.task).await,
    ask::ProfileOf: |Self { leaf, filter }, context| context.file()?.profile(leaf, &filter, context.task).await,

    ask::Columns: |_, context| context.file()?.columns(context.task).await,
    ask::Chunks: |Self(group), context| context.file()?.chunks(group),
    ask::Pages: |Self(chunk), context| context.file()?.pages(chunk, context.task).await,
    ask::Layout: |Self(bytes), context| context.stored_file()?.layout(bytes, context.task).await,
    ask::Skipping: |Self(conditions), context| context.file()?.skipping(&conditions, context.task).await,
    ask::Readers: |_, context| context.stored_file()?.readers(context.task).await,
    ask::Verify: |_, context| context.stored_file()?.verify(context.task).await,
    ask::Findings: |_, context| context.stored_file()?.findings_so_far(context.task).await,
    ask::TrySizes: |_, context| context.stored_file()?.size_trial(context.task).await,

    ask::AddParts: |Self(names), context| {
        add_parts(&context.session.dataset, names, context.sources).await;
        Ok(())
    },
    ask::AddFailedPart: |Self(name, error), context| {
        let size = context.sources.iter().map(|source| source.size()).sum();
        context.session.dataset.borrow_mut().add(name, size, Err(error));
        Ok(())
    },
    ask::DatasetView: |Self { aside }, context| Ok(dataset_view(&context.session.dataset.borrow(), &aside)),
    ask::Compare: |request, context| context.compare(request).await,
    ask::CompareRows: |Self(window), context| {
        Ok(rows_view(compare_rows(context.pair()?.each_ref().map(Rc::as_ref), window).await?))
    },
}
