use leptos::prelude::*;

use super::{ExportPanel, PreviewPanel};
use crate::state::Phase;
use crate::ui::{
    Picking, Scope, blocks, button, disclosure, file_button, frame, fresh, job_status, job_view, note, region, select,
    text_field,
};
use crate::{Comparison, Dataset, FileSource};

/// Picks two files, folders or versions of a table, and tells which rows differ, why one is larger, and how their
/// schemas and storage differ.
///
/// On the server it renders as it is before files are chosen.
#[component]
pub fn ComparePanel(
    /// The state to show.
    comparison: Comparison,
    /// A dataset whose files can be picked by path.
    #[prop(optional_no_strip, into)]
    dataset: Option<Dataset>,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
) -> impl IntoView {
    let scope = Scope { remote: comparison.overview.remote, go: Callback::new(|_| ()), inspector: None };
    frame(scope.remote, class, move || {
        let sides = view! { <div class="pqi-sides">{[0, 1].map(|side| side_picker(comparison, dataset, side))}</div> };
        let results = fresh(move || {
            let overview = comparison.overview.answer()?;
            Some(untrack(|| {
                let rows = region("Rows", rows(scope, comparison, overview.key_choices.clone()));
                let growth = region("Why is it larger?", job_view(scope, comparison.growth, "Reading footers"));
                (rows, growth, blocks(scope, &overview.view, None)).into_any()
            }))
        });
        (region("Compare", sides.into_any()), job_status(scope, *comparison.overview, "Opening both"), results)
            .into_any()
    })
}

fn side_picker(comparison: Comparison, dataset: Option<Dataset>, side: usize) -> AnyView {
    let no_intent = Callback::new(|()| ());
    let label = ["Choose first file", "Choose second file"][side];
    let file = file_button(label, "pqi-button", Picking::OneFile, no_intent, move |mut files| {
        comparison.set_side(side, files.swap_remove(0).1.into())
    });
    let label = ["Choose first folder", "Choose second folder"][side];
    let folder = file_button(label, "pqi-button", Picking::Folder, no_intent, move |files| {
        comparison.set_side(side, FileSource::folder(files))
    });
    let name = move || {
        comparison.names().get()[side]
            .clone()
            .map_or_else(|| note("pqi-hint", "None chosen"), |name| note("pqi-lead", name))
    };
    view! {
        <div class="pqi-stack" role="group" aria-label=["First file", "Second file"][side]>
            {name}
            <div class="pqi-row">{file} {folder}</div>
            {fresh(move || version_menu(comparison, side))}
            {move || dataset.and_then(|dataset| part_finder(comparison, dataset, side))}
        </div>
    }
    .into_any()
}

fn version_menu(comparison: Comparison, side: usize) -> Option<AnyView> {
    let versions = Some(comparison.versions.answer()?[side].clone()).filter(|versions| !versions.is_empty())?;
    let (ids, lines): (Vec<_>, _) = versions.into_iter().unzip();
    let ids = StoredValue::new(ids);
    let chosen = Signal::derive(move || {
        let version = comparison.sides[side].with(|source| source.as_ref()?.version());
        ids.read_value().iter().position(|id| Some(*id) == version).unwrap_or(0)
    });
    let choose = Callback::new(move |place: usize| comparison.set_version(side, ids.read_value()[place]));
    Some(select(["First version", "Second version"][side], lines, chosen, choose))
}

fn part_finder(comparison: Comparison, dataset: Dataset, side: usize) -> Option<AnyView> {
    const LISTED: usize = 6;
    let folder = dataset.folder().get()?;
    let search = RwSignal::new(String::new());
    let matches = move || {
        let pick = |part: FileSource| {
            button(part.name().to_owned(), "pqi-link", move || comparison.set_side(side, part.clone()))
        };
        let typed = Some(search.get()).filter(|typed| !typed.trim().is_empty())?;
        Some(folder.parts_matching(typed.trim(), LISTED).into_iter().map(pick).collect_view())
    };
    let label = ["Or find the first in the open folder", "Or find the second in the open folder"][side];
    Some(
        view! { {text_field(label, search, "Part of a file’s path")} <div class="pqi-matches">{matches}</div> }
            .into_any(),
    )
}

fn rows(scope: Scope, comparison: Comparison, key_choices: Vec<String>) -> AnyView {
    let inspector = comparison.differing;
    let outcome = fresh(move || {
        let (_, words) = comparison.outcome()?;
        let has_rows = inspector.summary().get()?.rows > 0;
        Some(untrack(|| {
            let export = Callback::new(move |()| view! { <ExportPanel inspector /> }.into_any());
            let rows = has_rows.then(|| {
                view! { <PreviewPanel inspector class="pqi-differences" /> {disclosure("pqi-fold", "Export the differences".into_any(), false, export)} }
            });
            (blocks(scope, &words, None), rows).into_any()
        }))
    });
    let suggesting = job_status(scope, *comparison.suggesting, "Looking for a key");
    let comparing = job_status(inspector.into(), *inspector.opening, "Comparing all rows");
    (key_picker(comparison, key_choices), suggesting, comparing, outcome).into_any()
}

fn key_picker(comparison: Comparison, choices: Vec<String>) -> AnyView {
    let key = move || comparison.key().get().unwrap_or_default();
    let chip = move |name: String| {
        let label = format!("Remove {name} from the key");
        let text = name.clone();
        let remove = move |_| comparison.set_key(untrack(key).into_iter().filter(|other| *other != name).collect());
        view! { <span class="pqi-chip"><span>{text}</span> <button type="button" aria-label=label on:click=remove>"×"</button></span> }
    };
    let options: Vec<_> = ["Add a column…".to_owned()].into_iter().chain(choices.iter().cloned()).collect();
    let add = Callback::new(move |place: usize| {
        let mut key = untrack(key);
        key.extend(place.checked_sub(1).map(|place| choices[place].clone()).filter(|name| !key.contains(name)));
        comparison.set_key(key);
    });
    // It shows its first line again after each choice.
    let first_line = Signal::derive(move || comparison.key().with(|_| 0));
    let remark = move || {
        let suggested = comparison.suggesting.answer();
        let words = match (suggested.as_deref(), &key()[..]) {
            (Some(Some(suggested)), [only]) if suggested == only => "Suggested, since it is unique in both.",
            (Some(None), []) => "No unique column was found, so whole rows are matched.",
            _ if comparison.suggesting.phase() == Phase::Running || comparison.key().with(Option::is_none) => {
                return None;
            }
            (_, []) => "With none, whole rows are matched.",
            _ => return None,
        };
        Some(note("pqi-hint", words))
    };
    view! {
        <div class="pqi-row pqi-matching" role="group" aria-label="Key">
            {select("Key columns", options, first_line, add)} {move || key().into_iter().map(chip).collect_view()} {remark}
        </div>
    }
    .into_any()
}
