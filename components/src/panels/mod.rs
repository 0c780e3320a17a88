//! One component for each panel. Each takes a handle, and works alone or beside the others.

mod answers;
mod chunks;
mod columns;
mod compare;
mod condition_editor;
mod dataset;
mod drop_zone;
mod duplicates;
mod export;
mod filter_bar;
mod findings;
mod footer;
mod keys;
mod layout;
mod match_count;
mod picker;
mod preview;
mod profile;
mod profile_detail;
mod rescue;
mod skipping;
mod structure;
mod summary;

pub use answers::*;
pub use chunks::*;
pub use columns::*;
pub use compare::*;
pub use dataset::*;
pub use drop_zone::*;
pub use export::*;
pub use filter_bar::{FilterBar, FilterBarProps};
pub use findings::*;
pub use footer::*;
pub use layout::*;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Place, Summary};
pub use picker::*;
pub use preview::*;
pub use profile::*;
pub use skipping::*;
pub use structure::*;
pub use summary::*;

use crate::Inspector;
use crate::ui::{Scope, frame, fresh, note};

/// Declares a panel about the open file or table from its docs and its content.
macro_rules! rows_panel {
    ($(#[$doc:meta])* $name:ident, $content:expr) => {
        $(#[$doc])*
        ///
        /// On the server, and until a file is inspected, it is empty.
        #[component]
        pub fn $name(
            /// The state to show. Several panels can share one.
            inspector: $crate::Inspector,
            /// Extra classes for the root element.
            #[prop(optional, into)]
            class: MaybeProp<String>,
        ) -> impl IntoView {
            $crate::panels::for_each_file(inspector, class, $content)
        }
    };
}
use rows_panel;

/// As [`rows_panel`], for one that has nothing to show of a table.
macro_rules! file_panel {
    ($(#[$doc:meta])* $name:ident, $content:expr) => {
        $crate::panels::rows_panel! {
            $(#[$doc])* $name, |scope, inspector, summary| $crate::panels::if_file(scope, inspector, summary, $content)
        }
    };
}
use file_panel;

type Content = fn(Scope, Inspector, &Arc<Summary>) -> AnyView;

/// Makes the content afresh for each file, so that nothing of the last one stays.
fn for_each_file(inspector: Inspector, class: MaybeProp<String>, content: Content) -> AnyView {
    frame(inspector.remote, class, move || {
        fresh(move || {
            inspector.summary().get().map(|summary| untrack(|| content(inspector.into(), inspector, &summary)))
        })
    })
}

fn if_file(scope: Scope, inspector: Inspector, summary: &Arc<Summary>, content: Content) -> AnyView {
    match summary.is_file() {
        true => content(scope, inspector, summary),
        false => note("pqi-hint", "This is about one file. Open one of the table’s files to see it."),
    }
}

/// Calls `arrive` with the present place, and with each later one.
pub(crate) fn follow_places(inspector: Inspector, arrive: impl Fn(Place) + 'static) {
    Effect::watch(move || inspector.place().get(), move |place, _, _| place.map(&arrive), true);
}
