//! Saves the whole row groups of a file that has lost its footer.
//!
//! The pages are walked, each is tried as every kind of column, and a row group is kept only where they can be
//! shared among the columns in just one way.

mod fit;
mod grouping;
mod habits;
mod repaired;
mod template;
mod walk;

use std::rc::Rc;

use fit::fit_pages;
use grouping::{Grouping, group_pages};
pub use repaired::Repaired;
use template::Template;
use walk::{Walk, walk};

use crate::engine::Result;
use crate::engine::analysis::verify;
use crate::engine::format::{Footer, PageKind};
use crate::engine::io::{Input, Source, Stage, Task};
use crate::model::{InspectError, Recovery, RecoveryEnd, Repair};

/// `like` is a healthy file of the same schema. It is not needed if enough of the file's own footer is left.
pub async fn recover(source: Rc<dyn Source>, like: Option<Box<dyn Source>>, task: &dyn Task) -> Result<Recovery> {
    let stage = |percents| Stage { task, percents };
    let walk = walk(&Input::sharing(source.clone(), &Default::default()), &stage(0..10)).await?;
    let dictionary_pages = walk.pages.iter().filter(|page| page.header.kind == PageKind::Dictionary).count() as u64;
    let data_pages = walk.pages.len() as u64 - dictionary_pages;
    let outcome = |repair: Option<Repair>, used: u64, end| {
        Ok(Recovery { data_pages, dictionary_pages, left_over: source.size() - used, repair, end })
    };
    if let Some(footer) = &walk.footer
        && let Some(repair) = repaired::with_own_footer(&source, footer).await?
    {
        return outcome(Some(repair), footer.end, RecoveryEnd::OwnFooter);
    }
    let template = match (like, &walk.footer) {
        (Some(like), _) => Some(template_of(like).await?),
        (None, footer) => footer.as_ref().and_then(|footer| Template::of(&footer.fields).ok()),
    };
    let Some(template) = template else { return outcome(None, 0, RecoveryEnd::NeedsSchema) };
    let (repair, end) = rebuild(&source, &template, walk, task).await?;
    let used = repair.as_ref().map_or(0, |repair| repair.kept_bytes);
    outcome(repair, used, end)
}

async fn template_of(like: Box<dyn Source>) -> Result<Template> {
    let template = Footer::read(&Input::new(like)).await.and_then(|footer| Template::of(footer.bytes()));
    template
        .map_err(|error| InspectError::Invalid(format!("the file that should give the schema is not healthy: {error}")))
}

async fn rebuild(
    source: &Rc<dyn Source>,
    template: &Template,
    mut walk: Walk,
    task: &dyn Task,
) -> Result<(Option<Repair>, RecoveryEnd)> {
    let stage = |percents| Stage { task, percents };
    let fits = fit_pages(source, template, &mut walk, &stage(10..50)).await?;
    let Grouping { mut groups, mut end } =
        habits::settle(&mut walk, template, |walk| group_pages(walk, &fits, template));
    if let Some(repair) = template.repair(&groups) {
        let store = Repaired::new(source.clone(), &repair).open().await?;
        if let Some(loss) = verify(&store, &stage(50..100)).await?.first_loss {
            let group = loss.spot.map_or(0, |spot| spot.chunk().group);
            end = RecoveryEnd::Damaged(groups[group].bytes.start);
            groups.truncate(group);
        }
    }
    Ok((template.repair(&groups), end))
}
