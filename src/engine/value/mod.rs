//! One comparison, one spelling and one parser for each type, and what statistics can be trusted to say of values.

mod bloom;
mod key;
pub mod literal;
mod meaning;
mod measure;
mod order;
mod period;
pub mod spell;
mod trust;
mod typed_time;
mod zone;

pub use bloom::may_hold;
pub use key::{Amount, Keying, ValueKey, value_length};
pub use literal::Literal;
pub use meaning::{CalendarSign, HINT_KEY, Said, calendar_sign, crs_name, read_meanings};
pub use measure::{Exactly, Measure};
pub use order::{Order, Ordered, compare_bytes};
pub use spell::{Fidelity, LABEL_CHARS, Spelled, big_integer, days_from, float, integer, timestamp, with_spelling};
pub use trust::{Trust, ValueRange};
pub use zone::{ZoneRules, fixed_offset, use_zone_rules};
