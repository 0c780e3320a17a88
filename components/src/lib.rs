//! Leptos components that inspect a Parquet file of any size, in the browser.
//!
//! Serve the asset folder (see `docs/embedding.md`), and then:
//!
//! ```no_run
//! use leptos::prelude::*;
//! use leptos_parquet_inspector::ParquetInspector;
//!
//! leptos::mount::mount_to_body(|| view! { <ParquetInspector /> });
//! ```
//!
//! For a layout of your own, make an [`Inspector`] and hand it to any of the panels, or to none:
//!
//! ```no_run
//! use leptos::prelude::*;
//! use leptos_parquet_inspector::{FilePicker, Inspector, Options, PreviewPanel};
//!
//! #[component]
//! fn Page() -> impl IntoView {
//!     let inspector = Inspector::new(Options::default());
//!     let rows = move || inspector.summary().get().map(|summary| summary.rows);
//!     view! {
//!         <FilePicker inspector />
//!         <p>"Rows: " {rows}</p>
//!         <PreviewPanel inspector />
//!     }
//! }
//! ```
//!
//! # Server-side rendering
//!
//! The crate has no features to choose: it follows those of `leptos`. On the server, every component renders
//! its state before a file is open. The methods of the handles need a browser, so call them from event
//! handlers and effects.

mod browser;
mod client;
mod panels;
mod state;
mod ui;
mod widget;

pub use panels::*;
pub use parquet_inspector::model;
pub use state::{
    Comparison, Dataset, FileSource, Inspector, KeyProvider, Options, PreviewState, ProfileScope, Status, Theme,
};
pub use widget::{Panel, ParquetInspector, ParquetInspectorProps};
