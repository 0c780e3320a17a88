//! One comparison, one spelling and one parser for each type, and what statistics can be trusted to say of values.

mod bloom;
mod key;
pub mod literal;
mod order;
pub mod spell;
mod trust;

pub use bloom::may_hold;
pub use key::{Amount, Keying, ValueKey, value_length};
pub use literal::Literal;
pub use order::{Order, Ordered};
pub use spell::{Fidelity, LABEL_CHARS, Spelled, big_integer, days_from, float, integer, with_spelling};
pub use trust::{Trust, ValueRange};
