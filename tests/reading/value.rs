//! A written value, with an order that owes nothing to the engine.

use std::cmp::Ordering;

use parquet_inspector::model::quote;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Rank {
    /// Of a decimal: without its point.
    Whole(i128),
    Real(f64),
    Nan,
    /// Of a date or a time: its spelling, which sorts as it does.
    Spelled(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub rank: Rank,
    /// As the grid shows it.
    pub text: String,
    /// As a person would type it.
    pub typed: String,
    /// Of text and bytes.
    pub length: Option<usize>,
}

impl Value {
    pub fn new(physical: &str, annotation: &str, bytes: &[u8], json: &str) -> Self {
        let text = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
        let plain =
            |rank| Self { rank, typed: text.trim_matches(['[', ']']).to_owned(), text: text.clone(), length: None };
        let string = |typed, length| Self { typed, length: Some(length), ..plain(Rank::Bytes(bytes.to_vec())) };
        let says = |words: &[&str]| words.iter().any(|word| physical.contains(word) || annotation.contains(word));
        match () {
            () if says(&["FLOAT", "DOUBLE"]) => match text.trim_matches(['[', ']']).parse::<f64>().unwrap() {
                number if number.is_nan() => plain(Rank::Nan),
                number => plain(Rank::Real(number)),
            },
            () if says(&["TIME", "DATE", "INT96", "BOOLEAN", "UUID"]) => plain(Rank::Spelled(text.clone())),
            () if says(&["INT", "DECIMAL"]) => plain(Rank::Whole(text.replace('.', "").parse().unwrap())),
            () if says(&["STRING"]) => string(quote(&text), text.chars().count()),
            () => string(
                format!("x'{}'", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
                bytes.len(),
            ),
        }
    }

    /// NaN is none.
    pub fn number(&self) -> Option<f64> {
        match self.rank {
            Rank::Whole(_) => self.text.parse().ok(),
            Rank::Real(number) => Some(number),
            _ => None,
        }
    }

    /// What “contains” looks into.
    pub fn content(&self) -> &[u8] {
        if let Rank::Bytes(bytes) = &self.rank { bytes } else { self.text.as_bytes() }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank.partial_cmp(&other.rank).unwrap()
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Value {}
