//! Figures as people read and type them, the same in every locale.

/// `1234567` as `1,234,567`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::with_capacity(digits.len() * 4 / 3);
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `3 rows`, or `1 row`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `a, b, c`.
pub fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `1536` as `1.5 KiB`.
pub fn bytes(number: u64) -> String {
    let mut tenths = u128::from(number) * 10;
    let mut units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].into_iter().peekable();
    while let Some(unit) = units.next() {
        if tenths < 10_240 || units.peek().is_none() {
            return match tenths % 10 {
                0 => format!("{} {unit}", tenths / 10),
                tenth => format!("{}.{tenth} {unit}", tenths / 10),
            };
        }
        tenths = (tenths + 512) / 1024;
    }
    unreachable!("the last unit always returns")
}

/// `part` of `total` in millionths, rounded down. Zero where there is no total.
pub fn millionths(part: u64, total: u64) -> u64 {
    let share = (u128::from(part) * 1_000_000).checked_div(total.into()).unwrap_or(0);
    u64::try_from(share).unwrap_or(u64::MAX)
}

/// `part` of `total` in thousandths, rounded to the nearest. Only all is 1,000.
pub fn thousandths(part: u64, total: u64) -> u64 {
    let nearest = millionths(part, total).saturating_add(500) / 1000;
    if part < total { nearest.min(999) } else { nearest }
}

/// `part` of `total` as `12.5%`. Only none reads `0%`, and only all reads `100%`.
pub fn percent(part: u64, total: u64) -> String {
    match thousandths(part, total) {
        0 if part > 0 && total > 0 => "<0.1%".to_owned(),
        tenths if tenths.is_multiple_of(10) => format!("{}%", tenths / 10),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

/// Removes the separators from digits grouped in threes (or the Indian way), such as `1,000`.
///
/// Gives `None` where the text is not such digits: `1,5` could be a fraction.
pub fn ungroup(text: &str) -> Option<String> {
    let groups: Vec<&str> = text.split([',', '_', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2009}']).collect();
    let digits = |group: &&str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    let well_grouped = match groups.as_slice() {
        [first, middle @ .., last] => {
            let all = |len| middle.iter().all(|group| group.len() == len);
            first.len() <= 3 && !first.starts_with('0') && last.len() == 3 && (all(3) || all(2))
        }
        _ => true,
    };
    (well_grouped && groups.iter().all(digits)).then(|| groups.concat())
}

/// Reads a typed row position or count.
///
/// ```
/// use parquet_inspector::model::units::parse_count;
///
/// assert_eq!(parse_count(" 1,000 "), Ok(1000));
/// assert!(parse_count("1.000").is_err()); // One, or a thousand?
/// ```
pub fn parse_count(typed: &str) -> Result<u64, String> {
    let text = typed.trim().trim_start_matches('+');
    let refuse = |why: &str| format!("“{}” {why}.", typed.trim());
    if text.is_empty() {
        return Err("Enter a whole number.".to_owned());
    }
    if text.starts_with(['-', '−']) {
        return Err(refuse("is negative; enter 0 or more"));
    }
    let (digits, zeros) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<u32>().ok()),
        None => (text, Some(0)),
    };
    let whole = match digits.split_once('.') {
        None => ungroup(digits),
        Some((_, rest)) if rest.contains('.') => ungroup(&digits.replace('.', ",")),
        Some((_, rest)) if rest.len() == 3 => {
            return Err(refuse("could be a fraction or thousands; leave out the point"));
        }
        Some((whole, fraction)) => ungroup(whole).filter(|_| fraction.bytes().all(|digit| digit == b'0')),
    };
    let (whole, zeros) = whole.zip(zeros).ok_or_else(|| refuse("is not a whole number"))?;
    let scaled = |number: u64| number.checked_mul(10u64.checked_pow(zeros)?);
    whole.parse().ok().and_then(scaled).ok_or_else(|| refuse("is too large"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_type_them() {
        for typed in ["1000000", " 1,000,000 ", "1 000 000", "1_000_000", "10,00,000", "1.000.000", "1e6", "+1000000.0"]
        {
            assert_eq!(parse_count(typed), Ok(1_000_000), "{typed}");
        }
        for typed in ["", "1,5", "1.5", "1.000", "0,100", "-1", "ten", "1,,000", "99999999999999999999"] {
            assert!(parse_count(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn figures_round_without_misleading() {
        assert_eq!(
            [0, 1023, 1536, (1 << 20) - 1, u64::MAX].map(bytes),
            ["0 B", "1023 B", "1.5 KiB", "1 MiB", "16 EiB"]
        );
        assert_eq!([0, 1, 99_999, 100_000].map(|part| percent(part, 100_000)), ["0%", "<0.1%", "99.9%", "100%"]);
        assert_eq!(count(1_234_567), "1,234,567");
    }
}
