//! Ascending values of every orderable type. A test compares their ranks, and so needs none of the engine's ordering.

use arrow_array::types::*;
use arrow_array::{ArrayRef, BinaryArray, BooleanArray, FixedSizeBinaryArray, PrimitiveArray, StringArray};
use arrow_buffer::i256;
use arrow_schema::{DataType, TimeUnit};

use crate::fixtures::array;

pub type Ranks = [Option<usize>];

pub struct Domain {
    /// Each value as a person would type it.
    pub literals: Vec<String>,
    /// The column with the value of each rank.
    pub column: Box<dyn Fn(&Ranks) -> ArrayRef>,
    /// Whether truncation makes different values share a bound.
    pub is_truncated: bool,
}

fn domain<T: Clone + 'static>(
    values: impl IntoIterator<Item = (T, String)>,
    collect: impl Fn(Vec<Option<T>>) -> ArrayRef + 'static,
) -> Domain {
    let (values, literals): (Vec<_>, _) = values.into_iter().unzip();
    let column = move |ranks: &Ranks| collect(ranks.iter().map(|rank| rank.map(|rank| values[rank].clone())).collect());
    Domain { literals, column: Box::new(column), is_truncated: false }
}

fn typed<T: ArrowPrimitiveType>(kind: DataType, values: impl IntoIterator<Item = (T::Native, String)>) -> Domain {
    domain(values, move |values| array(PrimitiveArray::<T>::from_iter(values).with_data_type(kind.clone())))
}

fn numbers<T: ArrowPrimitiveType<Native: ToString>>(values: &[T::Native]) -> Domain {
    typed::<T>(T::DATA_TYPE, values.iter().map(|value| (*value, value.to_string())))
}

/// Stores negative zero and negative NaN in every other row, under the rank of the positive one.
fn floats<T: ArrowPrimitiveType>(narrow: fn(f64) -> T::Native) -> Domain {
    let values = [f64::NEG_INFINITY, -300.0, -0.5, 0.0, 0.25, 2.0, 1000.0, f64::INFINITY, f64::NAN];
    let store = move |(row, value): (usize, Option<f64>)| {
        value.map(|value| narrow(if row % 2 == 0 && (value == 0.0 || value.is_nan()) { -value } else { value }))
    };
    domain(values.map(|value| (value, value.to_string())), move |values| {
        array(PrimitiveArray::<T>::from_iter(values.into_iter().enumerate().map(store)))
    })
}

fn cents(digits: u32) -> [(i128, String); 8] {
    let most = 10i128.pow(digits) - 1;
    [-most, -256, -1, 0, 127, 128, 65_536, most].map(|cents| (cents, format!("{cents}e-2")))
}

fn strings(prefix: &str) -> Domain {
    let ends = ["", " ", "A", "a", "aa", "z", "é", "\u{ffff}", "🙂", "\u{10ffff}\u{10ffff}"];
    let values = ends.map(|end| (format!("{prefix}{end}"), format!("\"{prefix}{end}\"")));
    Domain { is_truncated: prefix.len() > 50, ..domain(values, |values| array(StringArray::from(values))) }
}

fn byte_strings(prefix: &[u8]) -> [(Vec<u8>, String); 6] {
    [[0, 0], [0, 0xFF], [0x7F, 0], [0x80, 0], [0xFF, 0], [0xFF, 0xFF]].map(|end| {
        let bytes = [prefix, &end].concat();
        (bytes.clone(), bytes.iter().map(|byte| format!("\\x{byte:02X}")).collect())
    })
}

fn spelled<T, const N: usize>(values: [(T, &str); N]) -> [(T, String); N] {
    values.map(|(value, text)| (value, text.to_owned()))
}

pub fn domains() -> Vec<Domain> {
    let binary = |values: Vec<Option<Vec<u8>>>| array(BinaryArray::from_iter(values));
    let fixed = |width| {
        move |values: Vec<Option<Vec<u8>>>| {
            array(FixedSizeBinaryArray::try_from_sparse_iter_with_size(values.into_iter(), width).unwrap())
        }
    };
    let days = [(-719_162, "0001-01-01"), (-1, "1969-12-31"), (0, "1970-01-01"), (19_782, "2024-02-29")];
    let millis = [(0, "00:00"), (1, "00:00:00.001"), (43_200_000, "12:00"), (86_399_999, "23:59:59.999")];
    let nanos = [(-1, "1969-12-31 23:59:59.999999999"), (0, "1970-01-01"), (1, "1970-01-01 00:00:00.000000001")];
    let micros = [(-3_600_000_000, "1970-01-01T00:00+01:00"), (0, "1970-01-01"), (1_000_000, "1970-01-01T00:00:01Z")];
    vec![
        domain(spelled([(false, "false"), (true, "true")]), |values| array(BooleanArray::from(values))),
        numbers::<Int8Type>(&[-128, -1, 0, 1, 127]),
        numbers::<Int32Type>(&[i32::MIN, -256, -1, 0, 255, 256, i32::MAX]),
        numbers::<Int64Type>(&[i64::MIN, -1, 0, 1 << 53, (1 << 53) + 1, i64::MAX]),
        numbers::<UInt8Type>(&[0, 127, 128, 255]),
        numbers::<UInt32Type>(&[0, 1, (1 << 31) - 1, 1 << 31, u32::MAX]),
        numbers::<UInt64Type>(&[0, 1, (1 << 63) - 1, 1 << 63, u64::MAX - 1, u64::MAX]),
        floats::<Float16Type>(half::f16::from_f64),
        floats::<Float32Type>(|value| value as f32),
        floats::<Float64Type>(|value| value),
        typed::<Decimal128Type>(DataType::Decimal128(9, 2), cents(9)),
        typed::<Decimal128Type>(DataType::Decimal128(18, 2), cents(18)),
        typed::<Decimal128Type>(DataType::Decimal128(30, 2), cents(30)),
        typed::<Decimal256Type>(DataType::Decimal256(50, 2), cents(38).map(|(n, text)| (i256::from_i128(n), text))),
        typed::<Date32Type>(DataType::Date32, spelled(days)),
        typed::<Time32MillisecondType>(DataType::Time32(TimeUnit::Millisecond), spelled(millis)),
        typed::<TimestampNanosecondType>(DataType::Timestamp(TimeUnit::Nanosecond, None), spelled(nanos)),
        typed::<TimestampMicrosecondType>(
            DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            spelled(micros),
        ),
        strings(""),
        strings(&"p".repeat(62)),
        strings(&"é".repeat(100)),
        domain(byte_strings(&[]), binary),
        domain(byte_strings(&[]), fixed(2)),
        Domain { is_truncated: true, ..domain(byte_strings(&[0xFF; 63]), binary) },
        Domain { is_truncated: true, ..domain(byte_strings(&[7; 63]), fixed(65)) },
    ]
}
