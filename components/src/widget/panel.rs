//! The parts of the widget, and their places in its navigation.

use leptos::prelude::*;
use parquet_inspector::model::Place;

use crate::Inspector;
use crate::panels::*;

/// A part of [`ParquetInspector`](crate::ParquetInspector).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Panel {
    /// [`FilePicker`], and dropping files. Without it, the status and errors still show.
    Picker,
    /// [`FileSummary`].
    Summary,
    /// [`PreviewPanel`].
    Preview,
    /// [`SchemaCatalog`].
    Schema,
    /// [`Columns`].
    Columns,
    /// [`RowGroups`].
    RowGroups,
    /// [`ColumnChunks`].
    Chunks,
    /// [`FileMetadata`].
    Metadata,
    /// [`StorageDistribution`].
    Distribution,
    /// [`FileLayout`] and [`RawFooter`].
    Layout,
    /// [`Findings`].
    Findings,
    /// [`ProfilePanel`].
    Profile,
    /// [`Skipping`].
    Skipping,
    /// [`SizeTrial`].
    SizeTrial,
    /// [`ReaderVerdicts`].
    Readers,
    /// [`VerifyFile`].
    Verify,
    /// [`ExportPanel`].
    Export,
    /// [`DatasetPanel`], and "Open folder".
    Dataset,
    /// [`ComparePanel`].
    Compare,
}

/// Each tab, with its section and its name.
pub(super) static TABS: [(Panel, &str, &str); 17] = [
    (Panel::Dataset, "Files", "Dataset"),
    (Panel::Compare, "Files", "Comparison"),
    (Panel::Preview, "Data", "Preview"),
    (Panel::Profile, "Data", "Profile"),
    (Panel::Export, "Data", "Export"),
    (Panel::Schema, "Schema", "Schema catalog"),
    (Panel::Metadata, "Schema", "File metadata"),
    (Panel::Columns, "Storage", "Columns"),
    (Panel::RowGroups, "Storage", "Row groups"),
    (Panel::Chunks, "Storage", "Column chunks"),
    (Panel::Distribution, "Storage", "Storage distribution"),
    (Panel::Layout, "Storage", "Layout"),
    (Panel::Skipping, "Storage", "Skipping"),
    (Panel::SizeTrial, "Storage", "Size trial"),
    (Panel::Findings, "Health", "Findings"),
    (Panel::Readers, "Health", "Readers"),
    (Panel::Verify, "Health", "Verify"),
];

impl Panel {
    /// The panel that shows a place.
    pub fn of(place: Place) -> Option<Self> {
        Some(match place {
            Place::Schema => Self::Schema,
            Place::Columns | Place::Column(_) => Self::Columns,
            Place::RowGroups => Self::RowGroups,
            Place::RowGroup(_) | Place::Chunk { .. } => Self::Chunks,
            Place::Metadata | Place::Entry(_) => Self::Metadata,
            Place::Footer => Self::Layout,
            Place::Findings => Self::Findings,
            Place::Profiles | Place::Profile(_) => Self::Profile,
            Place::Skipping => Self::Skipping,
            Place::Preview | Place::Rows(_) | Place::RowsOf { .. } => Self::Preview,
            _ => return None,
        })
    }

    /// Whether it has anything to show of a table.
    pub(super) fn shows_tables(self) -> bool {
        matches!(self, Self::Preview | Self::Profile | Self::Export | Self::Schema)
    }

    /// The place that it starts at, if it has others to go on to.
    pub(super) fn home(self) -> Option<Place> {
        match self {
            Self::Profile => Some(Place::Profiles),
            Self::Columns => Some(Place::Columns),
            Self::Metadata => Some(Place::Metadata),
            _ => None,
        }
    }

    pub(super) fn view(self, inspector: Inspector) -> AnyView {
        match self {
            Self::Summary => view! { <FileSummary inspector /> }.into_any(),
            Self::Preview => view! { <PreviewPanel inspector /> }.into_any(),
            Self::Schema => view! { <SchemaCatalog inspector /> }.into_any(),
            Self::Columns => view! { <Columns inspector /> }.into_any(),
            Self::RowGroups => view! { <RowGroups inspector /> }.into_any(),
            Self::Chunks => view! { <ColumnChunks inspector /> }.into_any(),
            Self::Metadata => view! { <FileMetadata inspector /> }.into_any(),
            Self::Distribution => view! { <StorageDistribution inspector /> }.into_any(),
            Self::Layout => view! { <div class="pqi-stack"><FileLayout inspector /> <h3>"Footer"</h3> <RawFooter inspector /></div> }.into_any(),
            Self::Findings => view! { <Findings inspector /> }.into_any(),
            Self::Profile => view! { <ProfilePanel inspector /> }.into_any(),
            Self::Skipping => view! { <Skipping inspector /> }.into_any(),
            Self::SizeTrial => view! { <SizeTrial inspector /> }.into_any(),
            Self::Readers => view! { <ReaderVerdicts inspector /> }.into_any(),
            Self::Verify => view! { <VerifyFile inspector /> }.into_any(),
            Self::Export => view! { <ExportPanel inspector /> }.into_any(),
            Self::Picker | Self::Dataset | Self::Compare => ().into_any(),
        }
    }
}
