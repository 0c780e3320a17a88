//! Dates, times and durations as people type them. An error is a clause that says what is wrong.

use super::spell::{NANOS_PER_DAY, days_from, hybrid_days_from, julian_date, year_month_day};
use super::zone::{fixed_offset, offset_of_local};
use crate::engine::format::Meaning;

type Parsed<T> = Result<T, &'static str>;

const SECOND: i128 = 1_000_000_000;
const NOT_A_DATE: &str = "is not a date with the year first, such as 2027-01-31";
const NOT_A_TIME: &str = "has no valid time of day, such as 23:59:59.5";
const NOT_A_DURATION: &str = "is not a duration, such as 26:00:00.5, 90 min or 2 days";
const HAS_A_ZONE: &str = "has a time zone, and the column has none; leave it out";

/// Nanoseconds from 1970. Without an offset, it is in the column's zone.
pub fn instant(text: &str, is_utc: bool, meaning: &Meaning) -> Parsed<i128> {
    let text = text.trim().to_uppercase();
    let bare = ["Z", "UTC", "GMT"].iter().find_map(|zone| text.strip_suffix(zone));
    let (day, time) =
        bare.unwrap_or(&text).trim().split_once(['T', ' ']).unwrap_or((bare.unwrap_or(&text).trim(), "0:00"));
    let (time, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let local = i128::from(date(day, meaning).ok_or(NOT_A_DATE)?) * NANOS_PER_DAY + clock(time)?;
    let offset = match (offset, meaning) {
        ("", Meaning::Zone(zone)) if bare.is_none() => offset_of_local(zone, local.div_euclid(SECOND) as i64)?,
        ("", _) if bare.is_none() => 0,
        _ if !is_utc && !matches!(meaning, Meaning::Zone(_)) => return Err(HAS_A_ZONE),
        ("", _) => 0,
        _ => fixed_offset(offset.trim()).ok_or("has no valid offset, such as +05:30")?,
    };
    Ok(local - i128::from(offset) * SECOND)
}

fn date(text: &str, meaning: &Meaning) -> Option<i64> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let parts: Vec<_> = match text.len() {
        8 if text.bytes().all(|digit| digit.is_ascii_digit()) => vec![&text[..4], &text[4..6], &text[6..]],
        _ => text.split(['-', '/', '.']).collect(),
    };
    let [year, month, day] = parts[..] else { return None };
    let year = i64::from(year.parse::<u32>().ok().filter(|_| year.len() >= 4)?) * sign;
    let (month, day) = (month.parse::<u8>().ok()?.into(), day.parse::<u8>().ok()?.into());
    if *meaning == Meaning::Julian && (year, month, day) < (1582, 10, 15) {
        let days = hybrid_days_from(year, month, day);
        return Some(days)
            .filter(|_| julian_date(days).is_some_and(|date| date.ends_with(&format!("-{month:02}-{day:02}"))));
    }
    Some(days_from(year, month, day)).filter(|days| year_month_day(*days) == (year, month, day))
}

/// The hours, and the nanoseconds past them, of `h:mm`, `h:mm:ss` or `h:mm:ss.f`.
fn hours_and_rest(text: &str) -> Option<(u64, i128)> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let parts = whole.split(':').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()?;
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes] if whole == text => (hours, minutes, 0),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let is_valid = minutes < 60 && seconds < 60 && fraction.len() <= 9 && !fraction.starts_with('+');
    let nanos: u32 = format!("{fraction:0<9}").parse().ok().filter(|_| is_valid)?;
    Some((hours, i128::from(minutes * 60 + seconds) * SECOND + i128::from(nanos)))
}

/// Nanoseconds from midnight, up to 24:00.
pub fn clock(text: &str) -> Parsed<i128> {
    let text = text.trim().to_uppercase();
    let half = [("AM", 0), ("PM", 12)].iter().find_map(|(mark, hours)| Some((text.strip_suffix(mark)?.trim(), *hours)));
    let (hours, rest) = hours_and_rest(half.map_or(&*text, |(bare, _)| bare)).ok_or(NOT_A_TIME)?;
    let hours = match half {
        Some((_, added)) if hours <= 12 => hours % 12 + added,
        None if hours < 24 || (hours, rest) == (24, 0) => hours,
        _ => return Err(NOT_A_TIME),
    };
    Ok(i128::from(hours) * 3600 * SECOND + rest)
}

/// Nanoseconds, of `-26:00:00.5`, `1 days 02:00:00` or `1h 30min`.
pub fn typed_duration(text: &str) -> Parsed<i128> {
    let text = text.trim().to_lowercase().replace(", ", " ");
    let (sign, mut rest) = text.strip_prefix(['-', '−']).map_or((1, &*text), |rest| (-1, rest));
    let mut total = 0;
    let mut is_first = true;
    loop {
        if let Some((hours, past)) = hours_and_rest(rest.trim_start_matches('+')) {
            let clock = i128::from(hours) * 3600 * SECOND + past;
            // pandas and Python print a negative one as whole days back and a time forward.
            return Ok(if is_first { sign * clock } else { sign * total + clock });
        }
        let (number, after) =
            rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit() && letter != '.').ok_or(NOT_A_DURATION)?);
        let after = after.trim_start();
        let (unit, after) = after.split_at(after.find(|letter: char| !letter.is_alphabetic()).unwrap_or(after.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u64 =
            [whole, fraction].concat().parse().ok().filter(|_| fraction.len() <= 9).ok_or(NOT_A_DURATION)?;
        total += i128::from(digits) * nanos_of(unit).ok_or(NOT_A_DURATION)? / 10i128.pow(fraction.len() as u32);
        rest = after.trim_start();
        is_first = false;
        if rest.is_empty() {
            return Ok(sign * total);
        }
    }
}

fn nanos_of(unit: &str) -> Option<i128> {
    Some(match unit {
        "d" | "day" | "days" => NANOS_PER_DAY,
        "h" | "hr" | "hour" | "hours" => 3600 * SECOND,
        "m" | "min" | "mins" | "minute" | "minutes" => 60 * SECOND,
        "s" | "sec" | "second" | "seconds" => SECOND,
        "ms" => 1_000_000,
        "us" | "µs" => 1000,
        "ns" => 1,
        _ => return None,
    })
}
