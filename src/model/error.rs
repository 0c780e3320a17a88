use serde::{Deserialize, Serialize};

use super::units::{bytes, count};
use super::{Encryption, FieldId, KeyState, Location, MAX_BUDGET};

/// What an error means for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The file is something else.
    NotParquet,
    /// The file breaks the format.
    Damaged,
    /// The file may be valid, but cannot be read here.
    Unsupported,
    /// The file may be valid, but passes a limit.
    Limit,
}

impl ErrorKind {
    /// The heading of an alert.
    pub fn title(self) -> &'static str {
        match self {
            Self::NotParquet => "Not Parquet",
            Self::Damaged => "Damaged",
            Self::Unsupported => "Unsupported",
            Self::Limit => "Over a limit",
        }
    }

    /// The name that command lines and reports use.
    pub fn code(self) -> &'static str {
        match self {
            Self::NotParquet => "not-parquet",
            Self::Damaged => "damaged",
            Self::Unsupported => "unsupported",
            Self::Limit => "limit",
        }
    }
}

/// Why an operation failed. Its `Display` form is a sentence without the capital and full stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum InspectError {
    /// The file is of another kind. Holds what it seems to be.
    #[error("the file {0}")]
    NotParquet(String),
    /// The file starts as Parquet but has no end marker. Holds its length.
    #[error(
        "the file starts as Parquet but ends after {} bytes with no footer; it is truncated, or still being written",
        count(*.0)
    )]
    Truncated(u64),
    /// The footer is longer than the file.
    #[error("the footer claims {} bytes but the file has {}", count(*claimed), count(*file_len))]
    FooterOutOfBounds {
        /// The footer's declared length.
        claimed: u64,
        /// The file's length.
        file_len: u64,
    },
    /// A part of the file cannot be decoded.
    #[error("{part} cannot be decoded: {detail}")]
    Undecodable {
        /// Which part, such as "the page header".
        part: String,
        /// What the decoder said.
        detail: String,
    },
    /// Parts of the file disagree with each other. Holds the disagreement.
    #[error("{0}")]
    Inconsistent(String),
    /// A page does not match its checksum.
    #[error("the page's checksum is {stored:08x}, but its bytes give {computed:08x}")]
    Checksum {
        /// The CRC-32 in the page header.
        stored: u32,
        /// The CRC-32 of the page as it is now.
        computed: u32,
    },
    /// The file uses a feature that cannot be read here. Holds the reason.
    #[error("{0}")]
    Unsupported(String),
    /// A column is encrypted.
    #[error("it is encrypted")]
    Locked,
    /// A column is encrypted, and the key that was given does not open it.
    #[error("it is encrypted, and its key {}", .0.fault().unwrap_or_default())]
    WrongKey(KeyState),
    /// The footer cannot be decrypted, or its signature fails. Holds what the file wants.
    #[error("{}", .0.why_shut())]
    NeedsKeys(Box<Encryption>),
    /// An encrypted part is not as it was written.
    #[error("its encrypted bytes fail their check, so they were changed or moved")]
    FailedTag,
    /// Reading would hold more payload than the budget allows.
    #[error("reading needs at least {}, over the budget of {}", bytes(*needed), bytes(*budget))]
    OverBudget {
        /// What one value, or one page that cannot be streamed, was found to need.
        needed: u64,
        /// The budget in force.
        budget: u64,
    },
    /// A fixed limit is passed.
    #[error("{found}, over the limit of {limit}")]
    OverLimit {
        /// What was found, with its figure.
        found: String,
        /// The limit, with its unit.
        limit: String,
    },
    /// The watchdog ended the operation. Holds its patience in milliseconds.
    #[error("the work made no progress for {} seconds and was stopped; you can try again", f64::from(*.0) / 1000.0)]
    Timeout(u32),
    /// A decoder panicked, or the worker died. Holds the last words, which are for developers and not in the message.
    #[error("the reader crashed on bytes that it could not make sense of")]
    Crashed(String),
    /// The worker could not be loaded. Holds its URL.
    #[error("the reader could not be loaded from {0}; check the connection and try again, or reload the page")]
    WorkerLoad(String),
    /// The asset folder was built for another version of the library.
    #[error("the page is version {page} but its worker is version {worker}; reload, or rebuild the asset folder")]
    WorkerVersion {
        /// The library's version.
        page: String,
        /// The worker's version.
        worker: String,
    },
    /// The bytes could not be fetched or stored. Holds the reason.
    #[error("{0}")]
    Unavailable(String),
    /// The file changed after it was opened.
    #[error("the file was changed or moved after it was opened; open it again")]
    FileChanged,
    /// The server sends only whole files. Holds the length, if the server gave one.
    #[error(
        "the server ignores Range requests, so reading means downloading the whole file ({})",
        .0.map_or("of unknown size".to_owned(), bytes)
    )]
    WholeDownload(Option<u64>),
    /// A request makes no sense for this file. Holds what to change.
    #[error("{0}")]
    Invalid(String),
    /// An error that belongs to one place in the file.
    #[error("{place}: {cause}")]
    At {
        /// Where it happened.
        place: Box<Location>,
        /// The error itself.
        cause: Box<InspectError>,
    },
    /// An error that ended an export, which could go on without this field.
    #[error("{1}")]
    InField(FieldId, Box<InspectError>),
}

impl InspectError {
    /// Which of the four kinds of alert this is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NotParquet(_) => ErrorKind::NotParquet,
            Self::Truncated(_)
            | Self::FooterOutOfBounds { .. }
            | Self::Undecodable { .. }
            | Self::Inconsistent(_)
            | Self::Checksum { .. }
            | Self::FailedTag
            | Self::Crashed(_)
            | Self::FileChanged => ErrorKind::Damaged,
            Self::Unsupported(_)
            | Self::Locked
            | Self::WrongKey(_)
            | Self::NeedsKeys(_)
            | Self::WorkerLoad(_)
            | Self::WorkerVersion { .. }
            | Self::Unavailable(_)
            | Self::Invalid(_) => ErrorKind::Unsupported,
            Self::OverBudget { .. } | Self::OverLimit { .. } | Self::Timeout(_) | Self::WholeDownload(_) => {
                ErrorKind::Limit
            }
            Self::At { cause, .. } | Self::InField(_, cause) => cause.kind(),
        }
    }

    /// The error without its place.
    pub fn cause(&self) -> &Self {
        match self {
            Self::At { cause, .. } | Self::InField(_, cause) => cause.cause(),
            other => other,
        }
    }

    /// Where the error happened, if that is known.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::At { place, .. } => Some(place),
            Self::InField(_, cause) => cause.location(),
            _ => None,
        }
    }

    /// The field that ended an export.
    pub fn field(&self) -> Option<FieldId> {
        if let Self::InField(field, _) = self { Some(*field) } else { None }
    }

    /// Whether the cause is an encrypted column.
    pub fn is_locked(&self) -> bool {
        matches!(self.cause(), Self::Locked | Self::WrongKey(_))
    }

    /// Whether it says that a file starts as Parquet, but has no footer that can be used.
    pub fn may_be_recovered(&self) -> bool {
        matches!(self, Self::Truncated(_) | Self::FooterOutOfBounds { .. } | Self::Undecodable { .. })
    }

    /// The budget that would let the operation through, if the budget stopped it.
    ///
    /// That is at least [`MAX_BUDGET`], since a larger value may follow the one that was refused.
    /// Allowing it costs no memory by itself.
    pub fn needed_budget(&self) -> Option<u64> {
        match self.cause() {
            Self::OverBudget { needed, .. } => Some(MAX_BUDGET.max(*needed)),
            _ => None,
        }
    }

    /// Whether the bytes could not be had at all, which says nothing about their content.
    pub fn is_read_failure(&self) -> bool {
        matches!(self.cause(), Self::Unavailable(_) | Self::FileChanged)
    }

    /// The message as a sentence.
    pub fn sentence(&self) -> String {
        let mut text = self.to_string();
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        text + "."
    }

    /// Names the place of the error, unless it has one already.
    pub fn at(self, place: impl FnOnce() -> Location) -> Self {
        if matches!(self, Self::At { .. } | Self::InField(..)) || self.is_read_failure() {
            return self;
        }
        Self::At { place: Box::new(place()), cause: Box::new(self) }
    }

    /// Names the file that it happened in, which is one of several.
    pub fn in_file(self, path: &str) -> Self {
        match self {
            Self::InField(field, cause) => Self::InField(field, Box::new(cause.in_file(path))),
            cause => Self::At { place: Box::new(Location::File(path.to_owned())), cause: Box::new(cause) },
        }
    }

    /// Shorthand for [`Self::Undecodable`].
    pub fn undecodable(part: &str, detail: impl ToString) -> Self {
        Self::Undecodable { part: part.to_owned(), detail: detail.to_string() }
    }
}
