//! The frame of the widget: one header line, one navigation, and the present view.

use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::Summary;
use web_sys::File;

use super::panel::{Panel, TABS};
use super::trail::Trail;
use crate::panels::*;
use crate::ui::{button, fresh, region};
use crate::{Comparison, Dataset, FileSource, Inspector, Status, browser};

#[derive(Clone, Copy)]
pub struct Workspace {
    pub inspector: Inspector,
    pub dataset: Option<Dataset>,
    pub comparison: Option<Comparison>,
    /// The panels that the host wants. `None` for all.
    pub panels: StoredValue<Option<Vec<Panel>>>,
    pub trail: Trail,
    pub is_comparing: RwSignal<bool>,
    #[cfg(feature = "split")]
    pub later: super::later::LaterCode,
}

impl Workspace {
    pub fn shows(self, panel: Panel) -> bool {
        self.panels.read_value().as_ref().is_none_or(|panels| panels.contains(&panel))
    }

    fn has_dataset(self) -> bool {
        self.dataset.is_some_and(|dataset| dataset.is_open().get())
    }

    fn offers(self, panel: Panel) -> bool {
        match panel {
            Panel::Dataset => self.has_dataset(),
            Panel::Compare => self.is_comparing.get(),
            _ => {
                let fits = |summary: &Arc<Summary>| summary.is_file() || panel.shows_tables();
                self.shows(panel) && self.inspector.summary().read().as_ref().is_some_and(fits)
            }
        }
    }

    pub fn view(self) -> AnyView {
        let Self { inspector, dataset, trail, .. } = self;
        let offered = Memo::new(move |_| {
            TABS.iter().map(|(panel, ..)| *panel).filter(|panel| self.offers(*panel)).collect::<Vec<_>>()
        });
        // A file that is still opening, or was refused, has no tabs yet.
        let current = Memo::new(move |_| {
            let offered = offered.get();
            let first =
                offered.iter().find(|panel| !matches!(panel, Panel::Dataset | Panel::Compare)).or(offered.first());
            let first = first.filter(|_| inspector.status().get() != Status::Opening);
            Some(trail.panel()).filter(|panel| offered.contains(panel)).or(first.copied())
        });
        Effect::new(move |_| {
            dataset.map(if current.get() == Some(Panel::Dataset) { Dataset::catch_up } else { Dataset::defer })
        });
        let stage = NodeRef::<Div>::new();
        self.follow_changes(stage);
        let is_refused = Memo::new(move |_| {
            let is_folder = inspector.source().with(|source| source.as_ref().is_some_and(FileSource::is_folder));
            inspector.summary().with(Option::is_none) && inspector.status().with(Status::has_footer) && !is_folder
        });
        let refused = fresh(move || {
            (is_refused.get() && self.shows(Panel::Layout))
                .then(|| region("Footer", view! { <RawFooter inspector /> }.into_any()))
        });
        let compare =
            self.comparison.map(|comparison| button("Compare", "pqi-button", move || self.compare(comparison)));
        let summary = self.shows(Panel::Summary).then(|| view! { <FileSummary inspector /> });
        let pages = TABS.map(|(panel, _, name)| self.page(panel, name, current));
        view! {
            <div class="pqi-app" class:pqi-vacant=move || offered.read().is_empty() && !is_refused.get()>
                <div class="pqi-bar"><FilePicker inspector dataset status_only=!self.shows(Panel::Picker)>{compare}</FilePicker> {summary}</div>
                <div class="pqi-main">
                    {self.navigation(offered, current)}
                    <div class="pqi-stage pqi-target" tabindex="-1" node_ref=stage>{refused} {Vec::from(pages)}</div>
                </div>
            </div>
        }
        .into_any()
    }

    fn follow_changes(self, stage: NodeRef<Div>) {
        let Self { inspector, trail, is_comparing, .. } = self;
        let opened = move |has_file: &bool, _: Option<&_>, _| {
            is_comparing.set(false);
            if *has_file {
                trail.restart(Panel::Preview)
            }
        };
        Effect::watch(move || inspector.source().with(Option::is_some), opened, false);
        Effect::new(move |_| {
            self.comparison.filter(|_| !is_comparing.get()).map(|comparison| untrack(|| comparison.clear()))
        });
        follow_places(inspector, move |place| {
            if let Some(panel) = Panel::of(place).filter(|panel| self.shows(*panel)) {
                trail.follow(panel, place);
                browser::reveal(stage);
            }
        });
    }

    fn compare(self, comparison: Comparison) {
        let open =
            self.inspector.source().get_untracked().filter(|open| !self.is_comparing.get_untracked() && !open.is_url());
        let previous = self.inspector.summary().get_untracked().and_then(|summary| summary.table()?.previous);
        match (open, previous) {
            (Some(table), Some(previous)) => comparison.set_sides(table.clone().at_version(previous), table),
            (Some(first), None) if first.version().is_some() => comparison.set_sides(first.clone(), first.at_latest()),
            (Some(open), None) => comparison.set_side(0, open),
            (None, _) => {}
        }
        self.is_comparing.set(true);
        self.trail.open(Panel::Compare);
    }

    fn navigation(self, offered: Memo<Vec<Panel>>, current: Memo<Option<Panel>>) -> AnyView {
        let list = NodeRef::<Div>::new();
        Effect::watch(
            move || current.get(),
            move |_, _, _| browser::scroll_sideways_to(list, "[aria-selected='true']"),
            false,
        );
        let on_key = move |event: KeyboardEvent| {
            let offered = offered.get_untracked();
            let at = offered.iter().position(|panel| Some(*panel) == current.get_untracked()).unwrap_or(0);
            let next = match event.key().as_str() {
                "ArrowDown" | "ArrowRight" => (at + 1) % offered.len(),
                "ArrowUp" | "ArrowLeft" => (at + offered.len() - 1) % offered.len(),
                "Home" => 0,
                "End" => offered.len() - 1,
                _ => return,
            };
            event.prevent_default();
            self.trail.open(offered[next]);
            browser::focus_inside(list, "[aria-selected='true']");
        };
        let tab = move |(panel, _, name): &(Panel, &str, &'static str)| {
            let panel = *panel;
            let is_current = move || current.get() == Some(panel);
            view! {
                <button type="button" role="tab" hidden=move || !offered.read().contains(&panel) aria-selected=move || is_current().to_string()
                    tabindex=move || if is_current() { 0 } else { -1 } on:click=move |_| self.trail.open(panel)>{*name}</button>
            }
        };
        let section = |tabs: &'static [(Panel, &'static str, &'static str)]| {
            let is_empty = move || !tabs.iter().any(|(panel, ..)| offered.read().contains(panel));
            view! { <span class="pqi-section" aria-hidden="true" hidden=is_empty>{tabs[0].1}</span> {tabs.iter().map(tab).collect_view()} }
        };
        let previous = move || {
            TABS.iter().find(|(panel, ..)| Some(*panel) == self.trail.previous() && offered.read().contains(panel))
        };
        view! {
            <div class="pqi-rail" hidden=move || offered.read().len() < 2>
                <button type="button" class="pqi-quiet pqi-back" aria-disabled=move || previous().is_none().then_some("true")
                    title=move || previous().map(|(.., name)| format!("Back to {name}"))
                    on:click=move |_| if untrack(previous).is_some() { self.trail.back() }>"‹ Back"</button>
                <div class="pqi-tabs" role="tablist" aria-label="Views" aria-orientation="vertical" node_ref=list on:keydown=on_key>
                    {TABS.chunk_by(|a, b| a.1 == b.1).map(section).collect_view()}
                </div>
            </div>
        }
        .into_any()
    }

    /// A view is made when it is first shown, and then kept with all that the user has arranged in it.
    fn page(self, panel: Panel, name: &'static str, current: Memo<Option<Panel>>) -> AnyView {
        let is_offered = Memo::new(move |_| self.offers(panel));
        #[cfg(feature = "split")]
        let make = move || self.later.content(self, panel);
        #[cfg(not(feature = "split"))]
        let make = move || self.content(panel);
        let content = fresh(move || {
            if !matches!(panel, Panel::Dataset | Panel::Compare) {
                self.inspector.summary().track();
            }
            let was_shown = Memo::new(move |was| was == Some(&true) || current.get() == Some(panel));
            is_offered.get().then(|| (move || was_shown.get().then(|| untrack(make))).into_any())
        });
        view! { <div role="tabpanel" aria-label=name tabindex=(panel != Panel::Preview).then_some(0) hidden=move || current.get() != Some(panel)><h2 class="pqi-unseen">{name}</h2> {content}</div> }.into_any()
    }

    pub(super) fn content(self, panel: Panel) -> AnyView {
        let Self { inspector, dataset, .. } = self;
        match (panel, dataset, self.comparison) {
            (Panel::Dataset, Some(dataset), _) => {
                let open = Callback::new(move |(path, file): (String, File)| {
                    inspector.open_part(FileSource::from(file).with_name(path), 0)
                });
                view! { <DatasetPanel dataset on_open=open on_version=move |folder| inspector.open(folder) /> }
                    .into_any()
            }
            (Panel::Compare, _, Some(comparison)) => {
                let close = button("Close the comparison", "pqi-link", move || self.is_comparing.set(false));
                view! { <div class="pqi-stack"><div>{close}</div> <ComparePanel comparison dataset /></div> }.into_any()
            }
            _ => panel.view(inspector),
        }
    }
}
