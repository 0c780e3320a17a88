//! The engine and Web Worker behind the Parquet inspector.
//!
//! To embed the inspector in a Leptos site, depend on `leptos-parquet-inspector` instead.
//!
//! | Module | Feature | Job |
//! | --- | --- | --- |
//! | [`model`] | always | Plain data that crosses between page and worker |
//! | `engine` | `engine` | All Parquet logic; runs natively too |
//! | `worker` | `bridge`, `worker` | The gloo worker, its codec and its sources |

#[cfg(feature = "engine")]
pub mod engine;
pub mod model;
#[cfg(feature = "bridge")]
pub mod worker;
