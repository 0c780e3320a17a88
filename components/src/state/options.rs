use std::time::Duration;

use leptos::prelude::*;
use parquet_inspector::model::{DEFAULT_BUDGET, RowWindow, VERSION};

/// Which colours to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// Those of the user's system.
    #[default]
    Auto,
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

/// The settings of an [`Inspector`](crate::Inspector), a [`Dataset`](crate::Dataset) or a
/// [`Comparison`](crate::Comparison).
///
/// ```
/// # leptos::prelude::Owner::new().with(|| {
/// use leptos_parquet_inspector::Options;
///
/// let options = Options { assets: "/static/inspector".into(), budget: 64 << 20, ..Options::default() };
/// # });
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    /// The URL of the asset folder, on the page's origin. A relative one counts from the document's base URL.
    /// The default is `parquet-inspector`.
    pub assets: String,
    /// The first row window. The default is the first 100 rows.
    pub window: RowWindow,
    /// The most payload bytes to hold at a time. The default is 32 MiB.
    pub budget: u64,
    /// How long work may go without progress. The default is seven seconds.
    pub watchdog: Duration,
    /// The colours.
    pub theme: Signal<Theme>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            assets: "parquet-inspector".to_owned(),
            window: RowWindow::default(),
            budget: DEFAULT_BUDGET,
            watchdog: Duration::from_secs(7),
            theme: Signal::stored(Theme::Auto),
        }
    }
}

impl Options {
    /// The files carry no hash in their names, so the version keeps an old copy out of the cache.
    pub(crate) fn asset(&self, file: &str) -> String {
        format!("{}/{file}?v={VERSION}", if self.assets.is_empty() { "." } else { self.assets.trim_end_matches('/') })
    }
}
