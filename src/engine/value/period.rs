//! pandas' periods, which are stored as how many of their kind have passed since 1970.

use super::spell::date;
use crate::engine::format::Frequency;

const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// Reads pandas' name for one, such as `Q-DEC` or `15min`. A multiple starts where a single one does.
pub fn frequency(name: &str) -> Option<Frequency> {
    let name = name.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (unit, anchor) = name.split_once('-').unwrap_or((name, "SUN"));
    Some(match unit {
        "Y" | "A" => Frequency::Year,
        "Q" => Frequency::Quarter,
        "M" => Frequency::Month,
        "W" => Frequency::Week(WEEKDAYS.iter().position(|day| *day == anchor)? as i64),
        "B" => Frequency::BusinessDay,
        "D" => Frequency::Day,
        "h" | "H" => Frequency::Hour,
        "min" | "T" => Frequency::Minute,
        "s" | "S" => Frequency::Second(0),
        "ms" | "L" => Frequency::Second(3),
        "us" | "U" => Frequency::Second(6),
        "ns" | "N" => Frequency::Second(9),
        _ => return None,
    })
}

/// The ordinals of the years 1000 to 9999, or a little less. Their spellings sort as they do.
fn spelled_range(frequency: Frequency) -> [i64; 2] {
    let in_a_year: i128 = match frequency {
        Frequency::Year => 1,
        Frequency::Quarter => 4,
        Frequency::Month => 12,
        Frequency::Week(_) => 52,
        Frequency::BusinessDay => 260,
        Frequency::Day => 365,
        Frequency::Hour => 365 * 24,
        Frequency::Minute => 365 * 1440,
        Frequency::Second(digits) => 365 * 86_400 * 10i128.pow(digits),
    };
    [-970, 8029].map(|years| (years * in_a_year).clamp((i64::MIN + 1).into(), i64::MAX.into()) as i64)
}

/// As pandas prints it. `None` outside the years that have four digits.
pub fn period(frequency: Frequency, ordinal: i64) -> Option<String> {
    let [first, last] = spelled_range(frequency);
    if !(first..=last).contains(&ordinal) {
        return None;
    }
    let split = |parts: i64| (ordinal.div_euclid(parts), ordinal.rem_euclid(parts));
    let clock = |(day, minute): (i64, i64)| format!("{} {:02}:{:02}", date(day), minute / 60, minute % 60);
    Some(match frequency {
        Frequency::Year => (1970 + ordinal).to_string(),
        Frequency::Quarter => format!("{}Q{}", 1970 + split(4).0, split(4).1 + 1),
        Frequency::Month => format!("{}-{:02}", 1970 + split(12).0, split(12).1 + 1),
        // Week 0 ends on the last Sunday of 1969, or that many days later.
        Frequency::Week(last_day) => [10, 4].map(|back| date(7 * ordinal + last_day - back)).join("/"),
        // 1970 starts on a Thursday.
        Frequency::BusinessDay => date((ordinal + 3).div_euclid(5) * 7 + (ordinal + 3).rem_euclid(5) - 3),
        Frequency::Day => date(ordinal),
        Frequency::Hour => clock((split(24).0, split(24).1 * 60)),
        Frequency::Minute => clock(split(1440)),
        Frequency::Second(digits) => {
            let (seconds, fraction) = split(10i64.pow(digits));
            let minutes = seconds.div_euclid(60);
            let whole = format!(
                "{}:{:02}",
                clock((minutes.div_euclid(1440), minutes.rem_euclid(1440))),
                seconds.rem_euclid(60)
            );
            if digits == 0 { whole } else { format!("{whole}.{fraction:0width$}", width = digits as usize) }
        }
    })
}

/// The ordinal that is spelled so.
pub fn find_period(frequency: Frequency, text: &str) -> Option<i64> {
    let text = text.trim().to_uppercase().replace("-Q", "Q").replace(" Q", "Q").replace('T', " ");
    let [mut low, mut high] = spelled_range(frequency);
    while low < high {
        let middle = ((i128::from(low) + i128::from(high)) >> 1) as i64;
        if period(frequency, middle)? < text { low = middle + 1 } else { high = middle }
    }
    Some(low).filter(|ordinal| period(frequency, *ordinal) == Some(text))
}
