use serde::{Deserialize, Serialize};

/// How a [`Condition`] compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// Equal to one value.
    #[default]
    Equal,
    /// Below one value.
    Less,
    /// At most one value.
    AtMost,
    /// Above one value.
    Greater,
    /// At least one value.
    AtLeast,
    /// Between two values, both included.
    Between,
    /// Equal to any of the values.
    In,
    /// Missing.
    IsNull,
    /// Present.
    IsNotNull,
}

impl Operator {
    /// Every operator, in menu order.
    pub const ALL: [Self; 9] = {
        use Operator::*;
        [Equal, Less, AtMost, Greater, AtLeast, Between, In, IsNull, IsNotNull]
    };

    /// The sign or words for it.
    pub fn label(self) -> &'static str {
        ["=", "<", "≤", ">", "≥", "between", "in", "is null", "is not null"][self as usize]
    }

    /// How many values it takes; `None` for one or more.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::IsNull | Self::IsNotNull => Some(0),
            Self::Between => Some(2),
            Self::In => None,
            _ => Some(1),
        }
    }
}

/// One test on a stored column. Several are joined by AND.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
    /// How to compare.
    pub operator: Operator,
    /// The values as typed. They are read by the column's type.
    pub values: Vec<String>,
}
