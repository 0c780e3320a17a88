//! Answers the page's requests. Several can be under way at once.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use super::Result;
use super::analysis::{FirstLook, SecondLook};
use super::file::ParquetFile;
use super::format::{Footer, Metadata};
use super::io::{Budget, Input, Memory, Source, Task};
use super::keys::unlock_footer;
use super::pages::PageStore;
use super::present::{dataset_view, footer_nodes, footer_view};
use super::records::Records;
use super::recovery::recover;
use super::scan::{Chore, Errand, FindMatches, FirstRows, ReadFields, WriteRows};
use super::table::{Dataset, Inventory, add_parts};
use super::tables::{Files, Pair, ParquetTable};
use crate::model::{
    Ask, ColumnsExport, DEFAULT_BUDGET, ExportRequest, InspectError, Preview, PreviewRequest, Query, ReportOptions,
    Role, Spelling, Summary, Written, ask,
};

/// What one worker holds: an open file or table, a dataset, or two of them to compare.
#[derive(Default)]
pub struct Session(RefCell<Held>);

#[derive(Default)]
struct Held {
    /// It is kept even if it cannot be parsed, so that its raw tree can be shown.
    footer: Option<Rc<Footer>>,
    file: Option<Rc<ParquetFile>>,
    /// The same file with its meanings, once it has been asked for.
    meant_file: Option<Rc<ParquetFile>>,
    /// Those of the file, of the table, or of the differences.
    records: Option<Records>,
    /// A table, a dataset or a pair. It is of no named type, so that a first preview downloads none of their code.
    other: Option<Rc<dyn Any>>,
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

pub fn nothing_open() -> InspectError {
    InspectError::Invalid("no file is open".to_owned())
}

impl Held {
    fn get<T>(&self, pick: impl FnOnce(&Self) -> Option<T>) -> Result<T> {
        let misfit = "a table cannot be asked what only a file can tell, nor a file what only a table can";
        let is_open = self.file.is_some() || self.other.is_some();
        pick(self).ok_or_else(|| if is_open { InspectError::Invalid(misfit.to_owned()) } else { nothing_open() })
    }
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

    /// Does what a [`Crew`](super::Crew) was sent. A worker has routes for that instead, so that their code can come later.
    pub async fn help(&self, name: &str, request: &[u8], spelling: Spelling, task: &dyn Task) -> Option<Vec<u8>> {
        macro_rules! one_of {
            ($($chore:ty),+) => {$(
                if name == <$chore>::NAME {
                    let errand: Errand<$chore> = postcard::from_bytes(request).ok()?;
                    return postcard::to_stdvec(&self.ask_spelled(errand, spelling, Vec::new(), task).await.ok()?).ok();
                }
            )+};
        }
        one_of!(FindMatches, FirstRows, ReadFields, WriteRows, FirstLook, SecondLook);
        None
    }

    /// Forgets the open files.
    pub fn close(&self) {
        self.0.take();
    }
}

impl Context<'_> {
    fn held(&self) -> RefMut<'_, Held> {
        self.session.0.borrow_mut()
    }

    fn footer(&self) -> Result<Rc<Footer>> {
        self.held().get(|held| held.footer.clone())
    }

    /// For what judges how the file is stored, or is read by programs.
    fn stored_file(&self) -> Result<Rc<ParquetFile>> {
        self.held().get(|held| held.file.clone())
    }

    fn file(&self) -> Result<Rc<ParquetFile>> {
        let stored = self.stored_file()?;
        let meant = &mut self.held().meant_file;
        match (self.spelling, &*meant) {
            (Spelling::Stored, _) => Ok(stored),
            (Spelling::Meant, Some(file)) => Ok(file.clone()),
            (Spelling::Meant, None) => Ok(meant.insert(Rc::new(stored.spelled(Spelling::Meant)?)).clone()),
        }
    }

    fn records(&self) -> Result<Records> {
        self.held().get(|held| held.records.clone())?.spelled(self.spelling)
    }

    fn noted(&self, request: &PreviewRequest, preview: Preview) -> Preview {
        self.held().file.iter().for_each(|file| file.note_failures(request, &preview));
        preview
    }

    fn other<T: 'static>(&self) -> Result<Rc<T>> {
        self.held().get(|held| held.other.clone()?.downcast().ok())
    }

    /// Takes the next of the attached files.
    fn files(&mut self, chosen: ask::Chosen) -> Files {
        let sources = self.sources.drain(..chosen.paths.len().min(self.sources.len())).collect();
        Files { chosen, sources }
    }

    /// Takes the next of the attached files.
    fn source(&mut self) -> Result<Box<dyn Source>> {
        let missing = || InspectError::Invalid("no file came with the request".to_owned());
        (!self.sources.is_empty()).then(|| self.sources.remove(0)).ok_or_else(missing)
    }

    async fn open(
        mut self,
        ask::Open { name, budget }: ask::Open,
        read_footer: impl AsyncFnOnce(&Input) -> Result<Rc<Footer>>,
    ) -> Result<Summary> {
        let input = Input::new(self.source()?);
        let footer = read_footer(&input).await?;
        self.held().footer = Some(footer.clone());
        let file =
            Rc::new(ParquetFile::new(PageStore::new(Metadata::parse(&name, footer)?, input, Budget::new(budget))));
        self.held().records = Some(Records::clone(&file));
        self.held().file = Some(file.clone());
        Ok(file.summary())
    }

    async fn open_table(mut self, ask::OpenTable { folder, budget }: ask::OpenTable) -> Result<Summary> {
        let table = Rc::new(ParquetTable::open(self.files(folder), budget, self.task).await?);
        self.held().records = Some(Records::clone(&table));
        self.held().other = Some(table.clone());
        Ok(table.summary())
    }

    async fn open_dataset(mut self, folder: ask::Chosen) -> Result<Vec<ask::PartName>> {
        let version = folder.version;
        let shelf = self.files(folder).shelve(&Budget::new(DEFAULT_BUDGET), &Memory::default());
        let inventory = Inventory::take(shelf.clone(), version, self.task).await?;
        let name = |position| ask::PartName { position, path: shelf.path(position).to_owned() };
        let names = inventory.files_to_read().into_iter().map(name).collect();
        self.held().other = Some(Rc::new(RefCell::new(Dataset::new(inventory))));
        Ok(names)
    }

    async fn open_pair(&mut self, ask::Compare { sides, budget }: ask::Compare) -> Result<Rc<Pair>> {
        let pair = Rc::new(Pair::open(sides.map(|side| self.files(side)), budget, self.task).await?);
        self.held().other = Some(pair.clone());
        Ok(pair)
    }

    async fn open_differences(mut self, request: ask::OpenDifferences) -> Result<Summary> {
        let pair = self.open_pair(request.compare).await?;
        pair.allow(request.allowance);
        let (summary, records) = pair.differences(&request.key, self.task).await?;
        self.held().records = Some(records);
        Ok(summary)
    }
}

impl<C: Chore> Respond for Errand<C> {
    async fn respond(self, context: Context<'_>) -> Result<C::Outcome> {
        context.records()?.run(&self, context.task).await
    }
}

/// Implements [`Respond`] for each request, from the expression that answers it.
macro_rules! respond {
    ($($request:ty: |$asked:pat_param, $context:ident| $answer:expr,)+) => {$(
        impl Respond for $request {
            #[allow(unused_mut, reason = "only some take files from it")]
            async fn respond(self, mut $context: Context<'_>) -> Result<Self::Answer> {
                let $asked = self;
                $answer
            }
        }
    )+};
}

respond! {
    ask::Open: |request, context| context.open(request, Footer::read).await,
    ask::OpenWithKeys: |Self(request, keys), context| {
        context.open(request, async |input| unlock_footer(input, &keys).await).await
    },
    ask::Allow: |Self(bytes), context| {
        context.records()?.allow(bytes);
        Ok(())
    },
    ask::FooterNodes: |Self(position), context| Ok(footer_nodes(&*context.footer()?, position)),
    Query: |query, context| match query {
        Query::Footer => Ok(footer_view(&*context.footer()?)),
        Query::Schema | Query::Readers | Query::Verify => context.stored_file()?.view(&query, context.task).await,
        _ => context.file()?.view(&query, context.task).await,
    },

    ask::PlainPreview: |Self(request), context| Ok(context.noted(&request, context.records()?.window(&request).await?)),
    PreviewRequest: |request, context| {
        Ok(context.noted(&request, context.records()?.preview_with(&request, context.task).await?))
    },
    ExportRequest: |request, context| context.records()?.export(&request, context.task).await,
    ColumnsExport: |request, context| context.records()?.export_columns(&request, context.task).await,
    ReportOptions: |options, context| context.stored_file()?.report(&options, context.task).await.map(|()| Written::default()),
    ask::WholeValue: |Self { origin, row }, context| context.records()?.value(origin, row).await,
    ask::GroupRows: |Self(group), context| context.file()?.group_rows(group),

    ask::CheckConditions: |Self(conditions), context| context.records()?.check_conditions(&conditions),
    ask::CountMatches: |Self(filter), context| context.records()?.count_matches(&filter, context.task).await,
    ask::CountFurther: |Self(filter), context| context.records()?.count_further(&filter, context.task).await,
    ask::Positions: |Self(listing, window), context| context.records()?.positions(&listing, window, context.task).await,
    ask::ProfileOf: |request, context| context.records()?.profile_of(&request, context.task).await,

    ask::Columns: |_, context| context.file()?.columns(context.task).await,
    ask::Chunks: |Self(group), context| context.file()?.chunks(group),
    ask::Pages: |Self(chunk), context| context.file()?.pages(chunk, context.task).await,
    ask::Layout: |Self(bytes), context| context.stored_file()?.layout(bytes, context.task).await,
    ask::Skipping: |Self(conditions), context| context.file()?.skipping(&conditions, context.task).await,
    ask::Readers: |_, context| context.stored_file()?.readers(context.task).await,
    ask::Verify: |_, context| context.stored_file()?.verify(context.task).await,
    ask::Findings: |_, context| context.stored_file()?.findings_so_far(context.task).await,
    ask::TrySizes: |_, context| context.stored_file()?.size_trial(context.task).await,
    ask::Recover: |_, context| recover(context.source()?.into(), context.source().ok(), context.task).await,

    ask::OpenTable: |request, context| context.open_table(request).await,
    ask::TableSchema: |_, context| Ok(context.other::<ParquetTable>()?.schema_view()),
    ask::HomeOf: |Self(row), context| context.other::<ParquetTable>()?.home_of(row).await,
    ask::Versions: |Self(folder), context| context.files(folder).versions(context.task).await,

    ask::OpenDataset: |Self(folder), context| context.open_dataset(folder).await,
    ask::AddParts: |Self(names), context| {
        add_parts(&*context.other()?, names, context.sources).await;
        Ok(())
    },
    ask::AddFailedPart: |Self(name, error), context| {
        let size = context.sources.iter().map(|source| source.size()).sum();
        context.other::<RefCell<Dataset>>()?.borrow_mut().add(name, size, Err(error));
        Ok(())
    },
    ask::DatasetView: |_, context| Ok(dataset_view(&context.other::<RefCell<Dataset>>()?.borrow())),

    ask::Compare: |request, context| context.open_pair(request).await?.overview().await,
    ask::SuggestKey: |_, context| context.other::<Pair>()?.suggest_key(context.task).await,
    ask::WhyLarger: |_, context| context.other::<Pair>()?.why_larger(context.task).await,
    ask::OpenDifferences: |request, context| context.open_differences(request).await,
}
