use serde::{Deserialize, Serialize};

use super::units;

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

/// Splits a typed list at semicolons, or else at commas. Double quotes keep an item whole.
///
/// Among numbers, `1,000, 2,000` is two, and `100,200` gets a message, since it could be one.
pub fn split_list(typed: &str, is_numeric: bool) -> Result<Vec<String>, String> {
    let text = typed.trim();
    let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    let text = text.trim_end_matches([',', ' ']);
    let mut is_quoted = false;
    let unquoted: String = text.split('"').step_by(2).collect();
    let separator = if unquoted.contains(';') { ';' } else { ',' };
    let items: Vec<&str> = match separator {
        ',' if is_numeric && text.contains(", ") => text.split(", ").collect(),
        ',' if is_numeric && text.contains(',') && units::ungroup(text.trim_start_matches('-')).is_some() => {
            return Err(format!(
                "“{text}” could be one number or several; put a space after each comma that separates."
            ));
        }
        _ => text
            .split(|c| {
                is_quoted ^= c == '"';
                c == separator && !is_quoted
            })
            .collect(),
    };
    Ok(items.into_iter().map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_split_as_people_type_them() {
        assert_eq!(split_list("1,000, 2,000,", true).unwrap(), ["1,000", "2,000"]);
        assert_eq!(split_list("(1,2,3)", true).unwrap(), ["1", "2", "3"]);
        assert_eq!(split_list("a, \"b; c, d\",", false).unwrap(), ["a", "\"b; c, d\""]);
        assert_eq!(split_list("a, b; c", false).unwrap(), ["a, b", "c"]);
        assert!(split_list("100,200", true).is_err());
    }
}
