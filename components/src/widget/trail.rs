//! Where the user has been, so that every link has a way back.

use leptos::prelude::*;
use parquet_inspector::model::Place;

use super::Panel;
use crate::{Inspector, browser};

#[derive(Clone, Copy, PartialEq)]
struct Visit {
    panel: Panel,
    /// What the panel showed.
    place: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Trail {
    inspector: Inspector,
    visits: RwSignal<Vec<Visit>>,
    /// The present one.
    at: RwSignal<usize>,
    uses_history: bool,
}

impl Trail {
    pub fn new(inspector: Inspector, uses_history: bool) -> Self {
        let visits = RwSignal::new(vec![Visit { panel: Panel::Preview, place: None }]);
        let trail = Self { inspector, visits, at: RwSignal::new(0), uses_history };
        if uses_history {
            Effect::new(move |_| browser::history::listen(move |number| trail.return_to(number)));
        }
        trail
    }

    pub fn panel(self) -> Panel {
        self.visits.read()[self.at.get()].panel
    }

    /// The panel that Back leads to.
    pub fn previous(self) -> Option<Panel> {
        Some(self.visits.read()[self.at.get().checked_sub(1)?].panel)
    }

    /// Goes to a panel as it was left.
    pub fn open(self, panel: Panel) {
        let earlier = self.visits.read_untracked()[..=self.at.get_untracked()]
            .iter()
            .rfind(|visit| visit.panel == panel)
            .copied();
        self.push(earlier.unwrap_or(Visit { panel, place: panel.home() }));
    }

    /// Notes that a link was followed. The rows and Skipping stay as the user leaves them.
    pub fn follow(self, panel: Panel, place: Place) {
        self.push(Visit { panel, place: Some(place).filter(|_| !matches!(panel, Panel::Preview | Panel::Skipping)) });
    }

    /// Starts with another file, in which the places of the last mean nothing.
    pub fn restart(self, panel: Panel) {
        self.visits.write().iter_mut().for_each(|visit| visit.place = visit.panel.home());
        self.open(panel);
    }

    fn push(self, visit: Visit) {
        let next = self.at.get_untracked() + 1;
        if self.visits.read_untracked()[next - 1] == visit {
            return;
        }
        self.visits.update(|visits| visits.splice(next.., [visit]).for_each(drop));
        self.at.set(next);
        if self.uses_history {
            browser::history::push(next);
        }
    }

    pub fn back(self) {
        match self.at.get_untracked().checked_sub(1) {
            Some(_) if self.uses_history => browser::history::back(),
            Some(previous) => self.return_to(previous),
            None => {}
        }
    }

    fn return_to(self, number: usize) {
        let Some(visit) = self.visits.try_with_untracked(|visits| visits.get(number).copied()).flatten() else {
            return;
        };
        self.at.set(number);
        visit.place.inspect(|place| self.inspector.show(*place));
    }
}
